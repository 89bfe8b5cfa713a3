package render

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Width is that of the narrowest terminal we serve.
const Width = 80

// Page is text for a person. It keeps the first write error, so callers need not check.
type Page struct {
	w      io.Writer
	colour bool
	err    error
	next   string
}

const (
	bold  = "1"
	green = "1;32"
	red   = "1;31"
)

// Line writes a sentence or a paragraph, wrapped. Further lines keep its indent, and hang under a "- ".
func (p *Page) Line(format string, args ...any) { p.paragraph("", format, args) }

// Heading is Line in bold.
func (p *Page) Heading(format string, args ...any) { p.paragraph(bold, format, args) }

// Section is Heading after an empty line.
func (p *Page) Section(format string, args ...any) {
	p.Blank()
	p.Heading(format, args...)
}

// Verdict is Line in green or red. Its words must carry the verdict too.
func (p *Page) Verdict(good bool, format string, args ...any) {
	style := red
	if good {
		style = green
	}
	p.paragraph(style, format, args)
}

// Blank writes an empty line.
func (p *Page) Blank() { p.write("\n") }

// Verbatim writes text to be pasted, unwrapped. It should end in a newline.
func (p *Page) Verbatim(text string) { p.write(text) }

// Next closes an answer with the command to try next.
func (p *Page) Next(format string, args ...any) {
	if line := "\nNext: " + Printable(fmt.Sprintf(format, args...)) + "\n"; !strings.Contains(p.next, line) {
		p.next += line
	}
}

func (p *Page) paragraph(style, format string, args []any) {
	for _, line := range wrap(Printable(fmt.Sprintf(format, args...)), Width) {
		if p.colour && style != "" {
			line = "\x1b[" + style + "m" + line + "\x1b[0m"
		}
		p.write(line + "\n")
	}
}

func (p *Page) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.w, text)
	}
}

// Warning is a warning's text for stderr. With a width, further lines hang under the first.
func Warning(text string, width int) string {
	line := "warning: " + Printable(text)
	if width == 0 {
		return line + "\n"
	}
	const hang = "  "
	return strings.Join(wrap(line, width-len(hang)), "\n"+hang) + "\n"
}

func wrap(text string, width int) []string {
	if utf8.RuneCountInString(text) <= width {
		return []string{text}
	}
	body := strings.TrimLeft(text, " ")
	indent := text[:len(text)-len(body)]
	words := strings.Fields(body)
	if len(words) == 0 {
		return []string{""}
	}
	line := indent + words[0]
	if words[0] == "-" {
		indent += "  "
	}
	var lines []string
	for _, word := range words[1:] {
		if utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > width {
			lines, line = append(lines, line), indent+word
		} else {
			line += " " + word
		}
	}
	return append(lines, line)
}
