package table

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/textfile"
)

// tags walks a sheet's XML. It is written by hand for speed: on an export of 100,000 guests, excelize, which uses
// encoding/xml, takes over a minute more of CPU only to list the rows. See BenchmarkWorkbook in package rvtools.
type tags struct {
	in    *bufio.Reader
	text  []byte // what stands before the tag, still escaped
	name  []byte // without its prefix
	attrs []byte
	// An empty element both opens and closes.
	opens, closes bool
	err           error
}

var errLongText = errors.New("a cell is longer than the limit of 1 MiB")

func newTags(in io.Reader) *tags { return &tags{in: bufio.NewReaderSize(in, textfile.MiB)} }

func (t *tags) next() bool {
	for t.text = t.text[:0]; t.err == nil; {
		piece := t.piece()
		text, tag, isTag := bytes.Cut(piece, []byte("<"))
		switch t.text = append(t.text, text...); {
		case t.err != nil:
		case len(t.text) > textfile.MiB:
			t.err = errLongText
		case !isTag:
		case bytes.HasPrefix(tag, []byte("![CDATA[")):
			t.text = append(t.text, html.EscapeString(t.until(tag[len("![CDATA["):], "]]>"))...)
		case bytes.HasPrefix(tag, []byte("!--")):
			t.until(tag, "-->")
		default:
			t.split(tag[:len(tag)-1])
			return true
		}
	}
	if errors.Is(t.err, io.EOF) {
		t.err = nil
	}
	return false
}

func (t *tags) piece() (piece []byte) {
	if piece, t.err = t.in.ReadSlice('>'); t.err != nil && errors.Is(t.err, bufio.ErrBufferFull) {
		t.err = errLongText
	}
	return piece
}

func (t *tags) until(start []byte, end string) string {
	text := bytes.Clone(start)
	for t.err == nil && !bytes.HasSuffix(text, []byte(end)) {
		if text = append(text, t.piece()...); len(text) > textfile.MiB {
			t.err = errLongText
		}
	}
	return strings.TrimSuffix(string(text), end)
}

func (t *tags) split(tag []byte) {
	if t.opens, t.closes = true, false; len(tag) > 0 && tag[0] == '/' {
		t.opens, t.closes, tag = false, true, tag[1:]
	} else if len(tag) > 0 && tag[len(tag)-1] == '/' {
		t.closes = true
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' ' && tag[end] != '/'; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	t.name, t.attrs = tag[start:end], tag[end:]
}

// attr is an attribute's value, still escaped.
func (t *tags) attr(name string) []byte {
	for rest := t.attrs; ; {
		equals := bytes.IndexByte(rest, '=')
		if equals < 0 {
			return nil
		}
		key, quoted := bytes.TrimSpace(rest[:equals]), bytes.TrimSpace(rest[equals+1:])
		if len(quoted) == 0 {
			return nil
		}
		value, after, _ := bytes.Cut(quoted[1:], quoted[:1])
		if rest = after; string(key) == name {
			return value
		}
	}
}

// content gives the texts in the element that has just opened: its value or strings, or else its formula.
func (t *tags) content(element string, into []byte) (text []byte, isFormula bool) {
	var formula []byte
	for phonetic, done := false, t.closes; !done && t.next(); {
		switch name := t.name; {
		case string(name) == "rPh":
			phonetic = !t.closes
		case t.opens || phonetic:
		case string(name) == "v" || string(name) == "t":
			if into = append(into, t.text...); len(into) > textfile.MiB {
				t.err = errLongText
			}
		case string(name) == "f":
			formula = append([]byte("="), t.text...)
		default:
			done = string(name) == element
		}
	}
	if len(into) == 0 && formula != nil {
		return formula, true
	}
	return into, false
}

// officeEscape is how a workbook spells a character that XML cannot hold.
var officeEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(escaped []byte) string {
	text := html.UnescapeString(string(escaped))
	if strings.Contains(text, "_x") {
		text = officeEscape.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern has checked it
			return string(rune(code))
		})
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
