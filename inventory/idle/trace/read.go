// Package trace reads and writes guests' samples as CSV files: novacalc's own,
// and traces from elsewhere such as Bitbrains', gzipped or not.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/novacalc/novacalc/inventory/idle"
	"github.com/novacalc/novacalc/inventory/internal/source"
)

// Files is the source for these files and folders, of which "-" is stdin. A
// row's guest is the one that it names, else the one that the file declares,
// else the file's name without its endings. The error names each unreadable file.
func Files(paths []string, stdin io.Reader) idle.Source {
	return func(ctx context.Context, window idle.Window, visit func(*idle.History)) ([]string, error) {
		return newReader(window, samplesInMemory).readAll(ctx, paths, stdin, visit)
	}
}

type reader struct {
	pool     *pool
	horizon  int64 // a later sample has a wrong clock
	problems source.Problems
	warnings []string
	repeats  map[string]int // how often each kind of warning came up
}

func newReader(window idle.Window, budget int) *reader {
	return &reader{pool: newPool(window, budget), horizon: time.Now().AddDate(1, 0, 0).Unix(), repeats: map[string]int{}}
}

func (r *reader) readAll(ctx context.Context, paths []string, stdin io.Reader, visit func(*idle.History)) ([]string, error) {
	defer r.pool.close()
	for _, group := range groupFiles(paths, &r.problems) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.problems.Full() {
			break
		}
		r.finish(r.readGroup(group, stdin), visit)
	}
	r.finish(slices.SortedFunc(maps.Keys(r.pool.guests), idle.Guest.Compare), visit)
	return r.warnings, r.problems.Err()
}

func (r *reader) finish(guests []idle.Guest, visit func(*idle.History)) {
	for _, guest := range guests {
		r.problems.Add(r.pool.finish(guest, visit))
	}
}

// readGroup reads files of one stem, and gives the guests that have a whole file.
func (r *reader) readGroup(paths []string, stdin io.Reader) (owners []idle.Guest) {
	for _, path := range paths {
		name, data, err := open(path, stdin)
		if err != nil {
			r.problems.Add(err)
			continue
		}
		guest, _ := stem(path)
		owner, err := r.readFile(name, data, idle.Guest{Name: guest})
		_ = data.Close() // only read
		r.problems.Add(err)
		switch {
		case owner == nil:
		case slices.Contains(owners, *owner):
			r.warn("joined", "%s and an earlier file are read as one guest, %s", name, owner.Name)
		default:
			owners = append(owners, *owner)
		}
	}
	return owners
}

// readFile gives the guest that the whole file is about, or nil if its rows name theirs.
func (r *reader) readFile(name string, data io.Reader, owner idle.Guest) (*idle.Guest, error) {
	t, err := openTable(name, data, func(cells []string) bool { return slices.ContainsFunc(cells, isTimeHeading) })
	if err != nil {
		return nil, err
	}
	isLog, err := readPreamble(t, &owner)
	if err != nil {
		return nil, err
	}
	if t.header == nil {
		if slices.ContainsFunc(t.preamble, func(line string) bool { return line != "" }) {
			return nil, source.Position{File: name}.Problemf("found no header with a column named time or timestamp").
				WithFix("start the file with one, such as time,cpu_idle,bytes_sent,bytes_received")
		}
		r.warn("empty", "%s is empty", name)
		_, err := r.pool.guest(owner)
		return &owner, err
	}
	columns, err := newLayout(t.header)
	if err != nil {
		return nil, t.At.Problemf("%v", err)
	}
	for _, cell := range columns.unread {
		r.warn("column "+cell, "%s: the column %s is not one that novacalc reads", name, source.Quote(cell))
	}
	if columns.name >= 0 || columns.id >= 0 {
		return nil, r.readRows(t, columns, nil, isLog)
	}
	entry, err := r.pool.guest(owner)
	if err != nil {
		return nil, err
	}
	return &owner, r.readRows(t, columns, entry, isLog)
}

func (r *reader) readRows(t *table, columns *layout, owner *pooled, isLog bool) error {
	for {
		cells, more := t.row()
		if !more {
			return t.Err()
		}
		sample, err := idle.Sample{}, t.checkWidth(cells)
		if err == nil {
			sample, err = columns.sample(t, cells)
		}
		switch {
		case t.Unfinished && (isLog || err != nil && len(cells) < len(t.header)):
			r.warn("unfinished", "%s: the last line is unfinished, and is left out", t.At)
		case err != nil:
			return err
		case sample.Time > r.horizon:
			r.warn("future", "%s: a sample dated %d is left out", t.At, time.Unix(sample.Time, 0).UTC().Year())
		default:
			if err := r.keep(sample, owner, columns, cells); err != nil {
				return t.At.Problemf("%v", err)
			}
		}
	}
}

func (r *reader) keep(sample idle.Sample, entry *pooled, columns *layout, cells []string) (err error) {
	if entry == nil {
		var guest idle.Guest
		if columns.id >= 0 {
			guest.ID = cells[columns.id]
		}
		if columns.name >= 0 {
			guest.Name = cells[columns.name]
		}
		if guest.Name = cmp.Or(guest.Name, guest.ID); guest.Name == "" {
			return fmt.Errorf("the row names no guest")
		}
		if entry, err = r.pool.guest(guest); err != nil {
			return err
		}
	}
	return r.pool.add(entry, sample)
}

// warn keeps the first few warnings of each kind: 10,000 files may share a fault.
func (r *reader) warn(kind, format string, args ...any) {
	const most = 3
	switch r.repeats[kind]++; {
	case r.repeats[kind] <= most:
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
	case r.repeats[kind] == most+1:
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...)+" (further such warnings are not shown)")
	}
}
