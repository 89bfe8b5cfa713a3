package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

const (
	maxSheets = 100
	// maxScanned allows a million formatted rows of some hundred cells.
	maxScanned      = 4096 * textfile.MiB
	maxSharedText   = 256 * textfile.MiB
	maxSharedCells  = 16_000_000
	lastSheetRow    = 1 << 20
	lastSheetColumn = 1 << 14

	zipStart = "PK\x03\x04"
	oleStart = "\xd0\xcf\x11\xe0"
)

// IsWorkbook reports whether a file starts as xlsx does, or as the older xls.
func IsWorkbook(data []byte) bool {
	return bytes.HasPrefix(data, []byte(zipStart)) || bytes.HasPrefix(data, []byte(oleStart))
}

// book is an xlsx file, of which only the shared strings are held in memory.
type book struct {
	at      diag.Position
	parts   map[string]*zip.File // by their path in lower case
	scanned uint64

	sharedPath string // empty once they are read
	shared     string
	ends       []int32 // of each string in shared
}

// bookSheets lists the sheets of an xlsx file, in their order.
func bookSheets(name string, data io.ReaderAt, size int64) ([]*Sheet, error) {
	b := &book{at: diag.Position{File: name}, parts: map[string]*zip.File{}}
	start := make([]byte, len(oleStart))
	if _, err := data.ReadAt(start, 0); err == nil && string(start) == oleStart {
		return nil, b.at.Problemf("this is an old .xls workbook, or one with a password").WithFix("open it and save it as .xlsx, without a password")
	}
	archive, err := zip.NewReader(data, size)
	if err != nil {
		return nil, b.damaged(err)
	}
	for _, part := range archive.File {
		b.parts[strings.ToLower(part.Name)] = part
	}
	sheets, err := b.sheets()
	return sheets, b.damaged(err)
}

func (b *book) damaged(err error) error {
	if err == nil {
		return nil
	}
	return b.at.Problemf("cannot be read as a workbook: %v", err).WithFix("save it as xlsx or CSV")
}

func (b *book) sheets() (sheets []*Sheet, err error) {
	var workbook struct {
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	root, err := b.relations("")
	if err != nil {
		return nil, err
	}
	paths, err := b.relations(root["officeDocument"])
	if err == nil {
		err = b.decode(root["officeDocument"], &workbook)
	}
	if n := len(workbook.Sheets); err == nil && (n == 0 || n > maxSheets) {
		err = fmt.Errorf("it has %d sheets, not 1 to %d", n, maxSheets)
	}
	b.sharedPath = paths["sharedStrings"]
	for _, listed := range workbook.Sheets {
		sheet := &Sheet{Name: b.at.File + "[" + listed.Name + "]", Title: listed.Name, hidden: strings.HasSuffix(strings.ToLower(listed.State), "hidden")}
		sheet.rows = func(each func(Row) error) error { return b.readRows(sheet, paths[listed.ID], each) }
		sheets = append(sheets, sheet)
	}
	return sheets, err
}

// relations gives the paths of the parts that a part refers to, by id and by type.
func (b *book) relations(of string) (map[string]string, error) {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	folder, name := path.Split(of)
	err, paths := b.decode(folder+"_rels/"+name+".rels", &list), map[string]string{}
	for _, r := range list.Relationship {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		paths[r.ID], paths[path.Base(r.Type)] = target, target
	}
	return paths, err
}

func (b *book) decode(name string, into any) error {
	return b.read(name, func(part io.Reader) error {
		return xml.NewDecoder(io.LimitReader(part, 8*textfile.MiB)).Decode(into)
	})
}

// read refuses a huge part unread, since zip holds each to its stated size.
func (b *book) read(name string, read func(io.Reader) error) error {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("it lacks its part %s", diag.Quote(name))
	} else if part.UncompressedSize64 > maxScanned-b.scanned {
		return fmt.Errorf("unpacked, it is past the limit of %d MiB", maxScanned/textfile.MiB)
	}
	in, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // only read
	counted := &io.LimitedReader{R: in, N: maxScanned}
	err = read(counted)
	b.scanned += uint64(maxScanned - counted.N)
	return err
}

func (b *book) readShared(part io.Reader) error {
	var all strings.Builder
	var text []byte
	t := newTags(part)
	for b.ends = nil; t.next(); {
		if !t.opens || string(t.name) != "si" {
			continue
		}
		text, _ = t.content("si", text[:0])
		if all.WriteString(unescape(text)); all.Len() > maxSharedText || len(b.ends) == maxSharedCells {
			return fmt.Errorf("its texts are past the limit of %d MiB or %d different ones", maxSharedText/textfile.MiB, maxSharedCells)
		}
		b.ends = append(b.ends, int32(all.Len()))
	}
	b.shared = all.String()
	return t.err
}

func (b *book) readRows(sheet *Sheet, name string, each func(Row) error) error {
	if b.sharedPath != "" {
		if err := b.read(b.sharedPath, b.readShared); err != nil {
			return b.damaged(err)
		}
		b.sharedPath = ""
	}
	r := &rowReader{book: b, sheet: sheet, each: each}
	if err := b.read(name, r.read); r.stopped == nil {
		return b.damaged(err)
	}
	return r.stopped
}

// rowReader reads one sheet's part.
type rowReader struct {
	*tags
	book    *book
	sheet   *Sheet
	each    func(Row) error
	stopped error // by each

	row     Row
	column  int // of the last cell, from 1
	value   []byte
	inCells bool
}

func (r *rowReader) read(part io.Reader) error {
	r.tags, r.sheet.merged = newTags(part), nil
	for r.stopped == nil && r.next() {
		switch string(r.name) {
		case "c":
			if r.opens && r.inCells {
				r.cell()
			}
		case "row":
			if r.inCells {
				r.rowTag()
			}
		case "sheetData":
			r.inCells = !r.closes
		case "mergeCell":
			if r.opens && len(r.sheet.merged) < maxRows {
				r.sheet.merged = append(r.sheet.merged, areaOf(r.attr("ref")))
			}
		}
	}
	if r.err == nil && r.inCells {
		return errors.New("a sheet is cut off")
	}
	return r.err
}

func (r *rowReader) rowTag() {
	if r.opens {
		r.row.Line, r.row.Cells, r.column = r.row.Line+1, r.row.Cells[:0], 0
		if _, line := coordinates(r.attr("r")); line > 0 {
			r.row.Line = line
		}
	}
	if r.row.Line > lastSheetRow {
		r.err = fmt.Errorf("a sheet has more than %d rows", lastSheetRow)
	} else if r.closes && len(r.row.Cells) > 0 {
		r.stopped = r.each(r.row)
	}
}

// cell places a cell by its reference, since empty ones may be left out.
func (r *rowReader) cell() {
	r.column++
	if column, _ := coordinates(r.attr("r")); column > 0 {
		r.column = column
	}
	if r.closes {
		return
	}
	isShared, isFormula := string(r.attr("t")) == "s", false
	if r.value, isFormula = r.content("c", r.value[:0]); len(r.value) == 0 || r.err != nil {
		return
	}
	if r.column > lastSheetColumn {
		r.err = fmt.Errorf("row %d has more than %d columns", r.row.Line, lastSheetColumn)
		return
	}
	for len(r.row.Cells) < r.column {
		r.row.Cells = append(r.row.Cells, "")
	}
	if isShared && !isFormula {
		r.row.Cells[r.column-1] = r.sharedText()
	} else {
		r.row.Cells[r.column-1] = unescape(r.value)
	}
}

func (r *rowReader) sharedText() string {
	ends := r.book.ends
	switch i, err := strconv.Atoi(string(bytes.TrimSpace(r.value))); {
	case err != nil || i < 0 || i >= len(ends):
		r.err = fmt.Errorf("row %d refers to a text that it lacks", r.row.Line)
		return ""
	case i == 0:
		return r.book.shared[:ends[0]]
	default:
		return r.book.shared[ends[i-1]:ends[i]]
	}
}

// coordinates gives 28 and 3 for AB3, and 0 for what is left out.
func coordinates(reference []byte) (column, row int) {
	for _, c := range reference {
		if letter := c | ' '; letter >= 'a' && letter <= 'z' {
			column = min(column*26+int(letter-'a')+1, lastSheetColumn+1)
		} else if c >= '0' && c <= '9' {
			row = min(row*10+int(c-'0'), lastSheetRow+1)
		}
	}
	return column, row
}

// area is the first column of some merged cells.
type area struct{ column, top, bottom int }

func areaOf(reference []byte) (a area) {
	first, last, _ := bytes.Cut(reference, []byte(":"))
	a.column, a.top = coordinates(first)
	_, a.bottom = coordinates(last)
	return a
}
