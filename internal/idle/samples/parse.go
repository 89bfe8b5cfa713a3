package samples

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/textfile"
)

// file is one file as it is being parsed. Its other fields may be read once batches is closed.
type file struct {
	batches  chan []row
	owner    *idle.Guest // whom the whole file is about; nil if its rows say
	isLog    bool
	sizes    bool // are to be read
	warnings []diag.Problem
	err      error
}

type row struct {
	guest  idle.Guest
	sample idle.Sample
}

const rowsInBatch = 1024

type batch = [rowsInBatch]row

// batchPool recycles batches, which would otherwise keep the garbage collector busy.
var batchPool = sync.Pool{New: func() any { return new(batch) }}

// warn keeps only the first line of each cause, since a million rows may share it.
func (f *file) warn(warning diag.Problem) {
	if !slices.ContainsFunc(f.warnings, func(known diag.Problem) bool { return known.Cause == warning.Cause }) {
		f.warnings = append(f.warnings, warning)
	}
}

func (f *file) parse(ctx context.Context, name string, data io.Reader) error {
	t, err := textfile.OpenTable(name, data, func(cells []string) bool { return slices.ContainsFunc(cells, isTimeHeading) })
	if err != nil {
		return err
	}
	guest, _ := stem(name)
	f.owner = &idle.Guest{Name: guest}
	if f.isLog, err = readPreamble(t, f.owner); err != nil {
		return err
	}
	whole := diag.Position{File: name}
	if t.Header == nil {
		if slices.ContainsFunc(t.Preamble, func(line string) bool { return line != "" }) {
			return whole.Problemf("found no header with a column named time or timestamp").
				WithFix("start the file with one, such as time,cpu_idle,bytes_sent,bytes_received")
		}
		f.warn(whole.Problemf("the file is empty"))
		return nil
	}
	columns, err := newLayout(t.Header, f.sizes)
	if err != nil {
		return t.At.Problemf("%v", err)
	}
	columns.numbers.commaIsDecimal = t.Separator == ';'
	if f.sizes && slices.ContainsFunc(t.Header, isActiveMemory) {
		f.warn(whole.Problemf("%s", activeMemory))
	}
	if len(columns.unread) > 0 {
		f.warn(unreadColumns(whole, columns.unread))
	}
	if columns.name >= 0 || columns.id >= 0 {
		f.owner = nil
	}
	return f.parseRows(ctx, t, columns)
}

func unreadColumns(file diag.Position, headings []string) diag.Problem {
	if len(headings) > 1 {
		return file.Problemf("novacalc does not read the columns %s", diag.Few(headings, 10))
	}
	return file.Problemf("the column %s is not one that novacalc reads", diag.Quote(headings[0]))
}

func (f *file) parseRows(ctx context.Context, t *textfile.Table, columns *layout) error {
	latest := time.Now().AddDate(1, 0, 0).Unix() // a later sample has a wrong clock
	rows := batchPool.Get().(*batch)[:0]
	for cells, more := t.Row(); more; cells, more = t.Row() {
		next, err := f.parseRow(t, columns, cells)
		switch {
		case t.Unfinished && (f.isLog || err != nil && len(cells) < len(t.Header)):
			f.warn(t.At.Problemf("the last line is unfinished, and is left out"))
		case err != nil:
			return err
		case next.sample.Time > latest:
			f.warn(t.At.Problemf("samples dated more than a year ahead are left out"))
		default:
			rows = append(rows, next)
		}
		if len(rows) == rowsInBatch {
			if err := send(ctx, f.batches, rows); err != nil {
				return err
			}
			rows = batchPool.Get().(*batch)[:0]
		}
	}
	return cmp.Or(t.Err(), send(ctx, f.batches, rows))
}

func (f *file) parseRow(t *textfile.Table, columns *layout, cells []string) (r row, err error) {
	if f.isLog && len(cells) == 1+int(idle.IndexCount) { // a row from before logs had sizes
		cells = append(cells, make([]string, max(len(t.Header)-len(cells), 0))...)
	}
	if err := t.CheckWidth(cells); err != nil {
		return r, err
	}
	if f.owner != nil {
		r.guest = *f.owner
	}
	if columns.id >= 0 {
		r.guest.ID = cells[columns.id]
	}
	if columns.name >= 0 {
		r.guest.Name = cells[columns.name]
	}
	if r.guest.Name = cmp.Or(r.guest.Name, r.guest.ID); r.guest.Name == "" && f.owner == nil {
		return r, t.At.Problemf("the row names no guest")
	}
	const longestName = 1024 // Nova allows 255 characters
	if len(r.guest.Name)+len(r.guest.ID) > longestName {
		return r, t.At.Problemf("the guest's name and id are longer than the limit of %d bytes", longestName)
	}
	r.sample, err = columns.sample(t, cells)
	return r, err
}
