package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

// Sheet is a workbook's sheet or a CSV file that is too large to hold, and is read a row at a time.
type Sheet struct {
	Name  string // the file's, and in a workbook the sheet's
	Title string // the sheet's name; empty for CSV

	rows   func(each func(Row) error) error // a row's cells are valid only during the call
	top    []Row                            // once known
	hidden bool
	merged []area // known once the rows are read
}

// Open lists a workbook's sheets, or takes any other file for CSV. It leaves file.Data
// so that another reader can still read all of it, as long as no sheet's rows are read.
func Open(file *textfile.File, known Known) ([]*Sheet, error) {
	const peeked = 256 << 10
	if file.Data == nil {
		return nil, diag.Position{File: file.Name}.Problemf("there is nothing to read")
	}
	start := make([]byte, peeked)
	whole := onDisk(file.Data)
	if whole != nil {
		n, _ := whole.ReadAt(start, 0) // an error shows again when all is read
		start = start[:n]
	} else {
		buffered := bufio.NewReaderSize(file.Data, peeked)
		start, _ = buffered.Peek(peeked)
		file.Data = buffered
	}
	switch {
	case !IsWorkbook(start):
		return []*Sheet{csvSheet(*file, start, known)}, nil
	case whole != nil:
		return bookSheets(file.Name, whole, whole.Size())
	}
	data, err := textfile.ReadBytes(file.Name, file.Data, 512*textfile.MiB)
	if file.Data = bytes.NewReader(data); err != nil {
		return nil, err
	}
	return bookSheets(file.Name, bytes.NewReader(data), int64(len(data)))
}

// HoldsWorkbook reports whether a file that Open has seen is a workbook, whatever its name.
func HoldsWorkbook(file textfile.File) bool {
	start := make([]byte, len(zipStart))
	if data, seeks := file.Data.(io.ReaderAt); seeks {
		_, _ = data.ReadAt(start, 0) // a pipe cannot, and Open has taken in any workbook from one
	}
	return IsWorkbook(start)
}

// onDisk is nil for all but a regular file.
func onDisk(data io.Reader) *io.SectionReader {
	if file, isFile := data.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size())
		}
	}
	return nil
}

func csvSheet(file textfile.File, start []byte, known Known) *Sheet {
	isPacked := bytes.HasPrefix(start, []byte("\x1f\x8b"))
	decoded := func(data io.Reader) io.Reader {
		if isPacked {
			if unpacked, err := gzip.NewReader(data); err == nil {
				data = io.LimitReader(unpacked, maxScanned)
			}
		}
		return transform.NewReader(data, unicode.BOMOverride(transform.Nop))
	}
	text, _ := io.ReadAll(io.LimitReader(decoded(bytes.NewReader(start)), textfile.MiB)) // it is cut off
	separator, top := known.separator(string(text))
	return &Sheet{Name: file.Name, top: append([]Row{}, top...), rows: func(each func(Row) error) error {
		return csvRows(file.Name, decoded(file.Data), separator, each)
	}}
}

var errEnough = errors.New("enough rows are read")

// topRows are the filled rows among which the header must be.
func topRows(rows func(each func(Row) error) error) ([]Row, error) {
	top := &grid{}
	err := rows(func(row Row) error {
		if len(top.rows) == headerWindow || top.addCopy(row) != nil {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return top.rows, err
}

// Header is the row that looks most like one. It has no cells if the sheet is empty.
func (s *Sheet) Header(known Known) (_ Row, err error) {
	if s.top == nil {
		s.top, err = topRows(s.rows)
	}
	if err != nil || len(s.top) == 0 {
		return Row{}, err
	}
	index, _ := known.header(s.top)
	return s.top[index], nil
}

// Each reads the rows below the header, and stops at the first error. A row is valid only during the call.
func (s *Sheet) Each(header Row, read func(Row) error) error {
	return s.rows(func(row Row) error {
		if row.Line <= header.Line {
			return nil
		}
		return read(row)
	})
}

// Text is a cell of a Sheet's row without outer spaces. Windows saves CSV in its own code page, so what is not UTF-8 is read as that.
func (r Row) Text(column int) string {
	cell := r.Cell(column)
	if !utf8.ValidString(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().String(cell) // every byte has a meaning
	}
	return strings.TrimSpace(cell)
}

func (g *grid) addCopy(row Row) error { return g.add(row.Line, slices.Clone(row.Cells)) }
