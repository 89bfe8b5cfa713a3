package yamlstream

import (
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Writer appends YAML to Text, value by value, or JSON in the same layout.
// Its caller may empty Text at any time. The zero value is ready for use.
type Writer struct {
	JSON bool
	Text []byte
	open []collection
}

// collection is a list or mapping that is being written.
type collection struct {
	list, block bool
	started     bool // it has an entry
}

func (w *Writer) write(text string) { w.Text = append(w.Text, text...) }

func (w *Writer) newLine(depth int) {
	w.write("\n")
	for range depth {
		w.write("  ")
	}
}

// Open starts a list with '[' or a mapping with '{'. A block has a line to each entry, and stands only in blocks.
func (w *Writer) Open(bracket byte, block bool) {
	bare := block && !w.JSON
	if w.startValue(!bare); !bare {
		w.Text = append(w.Text, bracket)
	}
	w.open = append(w.open, collection{list: bracket == '[', block: block})
}

// InBlock reports whether the innermost list or mapping is a block.
func (w *Writer) InBlock() bool { return w.open[len(w.open)-1].block }

// Close ends the innermost list or mapping.
func (w *Writer) Close() {
	depth := len(w.open) - 1
	c, brackets := w.open[depth], "{}"
	if w.open = w.open[:depth]; c.list {
		brackets = "[]"
	}
	switch {
	case !c.block, w.JSON && !c.started:
		w.write(brackets[1:])
	case w.JSON:
		w.newLine(depth)
		w.write(brackets[1:])
	case !c.started:
		w.write(strings.Repeat(" ", min(depth, 1)) + brackets)
	}
	if c.block && depth == 0 {
		w.write("\n")
	}
}

// Key starts an entry of a mapping.
func (w *Writer) Key(key string) {
	const longestImplicitKey = 100 // YAML allows 1,024 characters; an escape takes up to ten
	explicit, depth := len(key) > longestImplicitKey && !w.JSON, len(w.open)-1
	if w.startEntry(); explicit {
		w.write("? ")
	}
	if w.quote(key); explicit && w.open[depth].block {
		w.newLine(depth)
	}
	w.write(":")
}

// String writes text that every reader takes for text.
func (w *Writer) String(text string) {
	w.startValue(true)
	w.quote(text)
}

// Literal writes a number, true, false or null.
func (w *Writer) Literal(text string) {
	w.startValue(true)
	w.write(text)
}

func (w *Writer) quote(text string) {
	if !w.JSON && isPlain(text) {
		w.write(text)
	} else {
		w.Text = appendQuoted(w.Text, text)
	}
}

// startValue writes what comes before a value. A block brings its own space or line break.
func (w *Writer) startValue(spaced bool) {
	if len(w.open) == 0 {
		return
	}
	if c := w.open[len(w.open)-1]; c.list {
		if w.startEntry(); !c.block || w.JSON {
			return
		}
		w.write("-")
	}
	if spaced {
		w.write(" ")
	}
}

func (w *Writer) startEntry() {
	depth := len(w.open) - 1
	c := w.open[depth]
	switch w.open[depth].started = true; {
	case !c.block && c.started:
		w.write(", ")
	case !c.block:
	case w.JSON:
		if c.started {
			w.write(",")
		}
		w.newLine(depth + 1)
	case c.started || depth > 0 && !w.open[depth-1].list:
		w.newLine(depth)
	case depth > 0:
		w.write(" ")
	}
}

// FromJSON restates a JSON object as block YAML, token by token.
func FromJSON(to io.Writer, object io.Reader) error {
	var w Writer
	in := jsontext.NewDecoder(object, jsontext.AllowDuplicateNames(true))
	for done := false; !done; {
		parent, tokens := in.StackIndex(in.StackDepth())
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		w.token(token, parent == '{' && tokens%2 == 0)
		if done = in.StackDepth() == 0; done || len(w.Text) > 64<<10 {
			if _, err := to.Write(w.Text); err != nil {
				return err
			}
			w.Text = w.Text[:0]
		}
	}
	return nil
}

func (w *Writer) token(token jsontext.Token, isKey bool) {
	switch kind := token.Kind(); {
	case kind == '{' || kind == '[':
		w.Open(byte(kind), true)
	case kind == '}' || kind == ']':
		w.Close()
	case isKey:
		w.Key(token.String())
	case kind == '"':
		w.String(token.String())
	case kind == '0' && !strings.Contains(token.String(), "."):
		w.Literal(strings.Replace(token.String(), "e", ".0e", 1)) // YAML 1.1 takes 1e-07 for text
	default:
		w.Literal(token.String())
	}
}
