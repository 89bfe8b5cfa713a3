package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

// Separated reads CSV, with whichever separator shows the most known headings.
func Separated(name, text string, known Known) ([]*Table, error) {
	at := diag.Position{File: name}
	for line := range strings.Lines(text) {
		if at.Line++; len(line) > textfile.MiB {
			return nil, at.Problemf("the line is longer than the limit of 1 MiB")
		}
	}
	separator, top := known.separator(text[:min(len(text), textfile.MiB)])
	if _, score := known.header(top); score == 0 {
		return nil, nil
	}
	all := &grid{name: name}
	if err := csvRows(name, strings.NewReader(text), separator, all.addCopy); err != nil {
		return nil, err
	}
	tables := all.tables("", known)
	for _, t := range tables {
		t.Separator = separator
	}
	return tables, nil
}

// separator goes by the start of a file, and gives its first rows too.
func (known Known) separator(start string) (separator rune, top []Row) {
	best := -1
	for _, candidate := range ",;\t|" {
		rows, _ := topRows(func(each func(Row) error) error { // an error shows again when all is read
			return csvRows("", strings.NewReader(start), candidate, each)
		})
		if _, score := known.header(rows); score > best {
			separator, top, best = candidate, rows, score
		}
	}
	return separator, top
}

func csvRows(name string, text io.Reader, separator rune, each func(Row) error) error {
	const end = "\n\x00" // a last row of its own, unless an open quote swallows it
	in := &csvText{text: text}
	reader := csv.NewReader(io.MultiReader(in, strings.NewReader(end)))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true // 3.5" disks
	reader.TrimLeadingSpace = separator != '\t'
	reader.ReuseRecord = true
	for at := (diag.Position{File: name}); ; in.inRow = 0 {
		cells, err := reader.Read()
		if len(cells) > 0 {
			at.Line, _ = reader.FieldPos(0)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return at.Problemf("%v", err)
		case len(cells) == 1 && cells[0] == end[1:]:
			continue
		case strings.HasSuffix(cells[len(cells)-1], end):
			return at.Problemf("a quote is never closed")
		}
		if err := each(Row{at.Line, cells}); err != nil {
			return err
		}
	}
}

// csvText ends every line in \n, and bounds the memory that one row takes.
type csvText struct {
	text    io.Reader
	inRow   int
	afterCR bool
}

func (t *csvText) Read(into []byte) (int, error) {
	n, err := t.text.Read(into)
	if t.inRow += n; t.inRow > 2*textfile.MiB {
		return 0, errors.New("a quote is never closed, or the row is longer than the limit of 1 MiB")
	}
	if !t.afterCR && bytes.IndexByte(into[:n], '\r') < 0 {
		return n, err
	}
	kept := into[:0]
	for _, c := range into[:n] {
		if c == '\r' {
			kept = append(kept, '\n')
		} else if c != '\n' || !t.afterCR {
			kept = append(kept, c)
		}
		t.afterCR = c == '\r'
	}
	return len(kept), err
}
