package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// Table reads a CSV file row by row, however it was saved, and gzipped too.
type Table struct {
	*Lines
	Separator byte
	Header    []string
	Preamble  []string // the lines above the header
	cells     []string
	openQuote bool // in the last row
}

// OpenTable reads up to the first line that isHeader accepts. If there is none, Header is nil.
func OpenTable(name string, r io.Reader, isHeader func(cells []string) bool) (*Table, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" { // a failed read fails again below
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, diag.Position{File: name}.Problemf("cannot be read: %v", err)
		}
		r = unzipped
	}
	t := &Table{Lines: NewLines(name, r)}
	const maxTitleLines = 50
	for len(t.Preamble) < maxTitleLines {
		line, more := t.Next()
		if !more {
			break
		}
		for _, t.Separator = range []byte(";,\t|") {
			if cells := t.split(string(line)); len(cells) > 1 && isHeader(cells) {
				t.Header = slices.Clone(cells)
				return t, nil
			}
		}
		t.Preamble = append(t.Preamble, string(line))
	}
	return t, t.Err()
}

// Row gives the next row's cells, which are valid until the next call. It
// passes over empty rows, comments, a wiki's code fence, and the header's repeats in joined files.
func (t *Table) Row() ([]string, bool) {
	for {
		line, more := t.Next()
		if !more {
			return nil, false
		}
		if len(line) == 0 || bytes.HasPrefix(line, []byte("# ")) || string(line) == "```" {
			continue
		}
		cells := t.split(string(line))
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) && !slices.Equal(cells, t.Header) {
			return cells, true
		}
	}
}

func (t *Table) split(line string) []string {
	cells := t.cells[:0]
	quotes := strings.Count(line, `"`)
	if t.openQuote = quotes%2 == 1; quotes > 0 {
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma, quoted.LazyQuotes, quoted.TrimLeadingSpace = rune(t.Separator), true, t.Separator != '\t'
		record, _ := quoted.Read() // with lazy quotes, any line is a record
		for _, cell := range record {
			cells = append(cells, strings.TrimSpace(cell))
		}
	} else {
		// Without quotes a plain split will do, and a csv.Reader for each line would be slow.
		// BenchmarkClassify shows strings.SplitSeq to be slower than this loop.
		for end := strings.IndexByte(line, t.Separator); end >= 0; end = strings.IndexByte(line, t.Separator) {
			cells, line = append(cells, strings.TrimSpace(line[:end])), line[end+1:]
		}
		cells = append(cells, strings.TrimSpace(line))
	}
	t.cells = cells
	return cells
}

// CheckWidth refuses a row whose cells cannot be matched to the header's.
func (t *Table) CheckWidth(cells []string) error {
	shared := min(len(cells), len(t.Header))
	if strings.Join(cells[shared:], "")+strings.Join(t.Header[shared:], "") == "" {
		return nil
	}
	problem := t.At.Problemf("the row has %d cells and the header %d", len(cells), len(t.Header))
	if t.openQuote {
		return problem.WithFix("a quote is not closed on its line: remove any line break from its cell")
	}
	if len(cells) > len(t.Header) && t.Separator == ',' {
		return problem.WithFix("write decimals with a point, or quote cells that hold a comma")
	}
	return problem
}

// Heading splits "CPU usage [%]" into cpu_usage and %.
func Heading(cell string) (name, unit string) {
	name = strings.TrimLeft(cell, "# ")
	if open := strings.IndexAny(name, "[(%"); open >= 0 {
		name, unit = name[:open], strings.Trim(name[open:], "[]() ")
	}
	return diag.Fold(name), unit
}
