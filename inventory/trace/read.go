package trace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

var errChanged = errors.New("the file changed while it was read; replay a copy")

// file is a CSV file that can be read many times. Once it is checked, nothing in it changes.
type file struct {
	*columns
	name   string
	data   *io.SectionReader
	header []string
	order  units.DateOrder
	cloud  *inventory.Cloud

	checked bool
	numbers specNumbers
	written map[string]int32 // specs, by the cells that give them
	flavors map[size]*inventory.Flavor
	listed  map[string]lookUp
}

type lookUp struct {
	flavor *inventory.Flavor
	err    error
}

// Read checks a CSV file, whose flavors and groups are the cloud's. The order of day and month is the file's own unless
// it is given. Rows in time order are not held but read again, so the file must stay open while the trace is in use.
func Read(in textfile.File, cloud *inventory.Cloud, order units.DateOrder) (*Trace, error) {
	data, err := Rereadable(in)
	if err != nil {
		return nil, err
	}
	t := &Trace{Name: in.Name, listed: make([]bool, len(cloud.Instances))}
	f := &file{
		name: in.Name, data: data, order: order, cloud: cloud, numbers: specNumbers{trace: t},
		written: map[string]int32{}, flavors: map[size]*inventory.Flavor{}, listed: map[string]lookUp{},
	}
	if err := f.readHeader(t); err != nil {
		return nil, err
	}
	found, err := f.check(t)
	if err != nil {
		return nil, err
	}
	source := rows(f.rows)
	if !found.inOrder {
		all := make([]row, 0, found.rows)
		if err := f.rows(func(r *row) bool { all = append(all, *r); return true }); err != nil {
			return nil, err
		}
		source = sorted(all)
	}
	var withFlavor func(guest, to int32) int32
	t.each = func(yield func(*Event) bool) error {
		return (&sequence{file: f.name, yield: yield, resized: withFlavor}).run(source)
	}
	if !found.resizes {
		return t, nil
	}
	withFlavor = func(guest, to int32) int32 {
		spec := t.Specs[guest]
		spec.Flavor = t.Specs[to].Flavor
		return f.numbers.of(spec)
	}
	// This pass finds each resize's guest, and adds the specs that the later ones need.
	return t, t.Each(func(*Event) bool { return true })
}

// Rereadable gives a file's bytes to be read many times. A long pipe is copied to a temporary file that has no name.
func Rereadable(in textfile.File) (*io.SectionReader, error) {
	if section, is := in.Data.(*io.SectionReader); is {
		return section, nil
	}
	if file, is := in.Data.(*os.File); is {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
	}
	const inMemory = 4 * textfile.MiB
	head, err := io.ReadAll(io.LimitReader(in.Data, inMemory))
	if err != nil {
		return nil, textfile.Error(in.Name, err)
	} else if len(head) < inMemory {
		return io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head))), nil
	}
	var size int64
	spool, err := os.CreateTemp("", "novacalc-trace-")
	if err == nil {
		_ = os.Remove(spool.Name()) // it lasts while it is open
		size, err = io.Copy(spool, io.MultiReader(bytes.NewReader(head), in.Data))
	}
	if err != nil {
		return nil, diag.Position{File: in.Name}.Problemf("cannot keep a temporary copy: %v", err).WithFix("give a file's name, or set TMPDIR")
	}
	return io.NewSectionReader(spool, 0, size), nil
}

var inventoryKey = regexp.MustCompile(`(?m)(^|[{,]\s*|^\s+)"?(version|captured_at|history_since|hosts|flavors|instances|deleted_instances)"?\s*:`)

// IsInventory tells an inventory from a CSV file, by a key that comes before any header.
func IsInventory(data *io.SectionReader) bool {
	head, _ := io.ReadAll(io.NewSectionReader(data, 0, 64<<10)) // a failure shows again when it is read
	table, err := textfile.OpenTable("", bytes.NewReader(head), isHeader)
	return err == nil && table.Header == nil && inventoryKey.Match(head)
}

func (f *file) open() (*textfile.Table, error) {
	return textfile.OpenTable(f.name, io.NewSectionReader(f.data, 0, f.data.Size()), isHeader)
}

func (f *file) readHeader(t *Trace) error {
	table, err := f.open()
	if err != nil {
		return err
	} else if table.Header == nil {
		return diag.Position{File: f.name}.Problemf("found no header with a column named created").WithFix("start a trace with name,vcpus,ram_gb,created,deleted, or give Nova's lists of guests to `novacalc import`")
	}
	if f.columns, err = newColumns(table.Header); err != nil {
		return table.At.Problemf("%v", err)
	}
	if f.header = table.Header; len(f.unread) > 0 {
		t.Warnings = append(t.Warnings, table.At.Problemf("these columns are not read: %s", diag.Few(f.unread, 10)).Error())
	}
	return nil
}

// scan gives each row, or what is wrong with it.
func (f *file) scan(yield func(r *row, at diag.Position, err error) bool) error {
	table, err := f.open()
	if err != nil {
		return err
	}
	reader := rowReader{file: f}
	var r row
	for cells, more := table.Row(); more; cells, more = table.Row() {
		if err = table.CheckWidth(cells); err == nil || f.lacksOnlyDates(cells) && !table.Unfinished {
			r, err = reader.read(cells, table.At.Line)
		}
		if !yield(&r, table.At, err) {
			break
		}
	}
	return table.Err()
}

// lacksOnlyDates allows a row that stops before its empty deleted and resized.
func (f *file) lacksOnlyDates(cells []string) bool {
	for i := len(cells); i < len(f.header); i++ {
		if i != f.of[deleted] && i != f.of[resized] {
			return false
		}
	}
	return len(cells) < len(f.header)
}

func (f *file) rows(yield func(*row) bool) error {
	var changed error
	err := f.scan(func(r *row, at diag.Position, err error) bool {
		if err != nil {
			changed = at.Problemf("%v", errChanged)
		}
		return err == nil && yield(r)
	})
	return cmp.Or(err, changed)
}

// findings are what a file's first pass learns.
type findings struct {
	rows             int
	inOrder, resizes bool
}

// check reads every row, and notes the trace's span, its specs and which running guests it lists.
func (f *file) check(t *Trace) (found findings, err error) {
	if f.order == units.AnyOrder {
		if f.order, err = f.findOrder(); err != nil {
			return found, err
		}
	}
	var problems diag.Problems
	first, last, lastBoot, running := int64(math.MaxInt64), int64(0), int64(0), newRunning(t, f.cloud)
	found.inOrder = true
	err = f.scan(func(r *row, at diag.Position, err error) bool {
		if err != nil {
			return note(&problems, at, err)
		}
		found.rows, found.inOrder, found.resizes = found.rows+1, found.inOrder && r.at >= lastBoot, found.resizes || r.resize
		if t.Events, last = t.Events+1, max(last, r.at); r.deleted != never {
			t.Events, last = t.Events+1, max(last, r.deleted)
		}
		if !r.resize {
			first, lastBoot = min(first, r.at), r.at
			t.list(running.take(r))
		}
		return true
	})
	if problems.Add(err); problems.Len() == 0 && first == math.MaxInt64 {
		problems.Addf(diag.Position{File: f.name}, "the trace has no guests; give a row for each under the header")
	}
	t.Start, t.End, f.checked = time.Unix(0, first).UTC(), time.Unix(0, last).UTC(), true
	return found, problems.Err()
}

// note records a row's problem, and reports whether to go on.
func note(problems *diag.Problems, at diag.Position, err error) bool {
	if ambiguous, is := errors.AsType[*units.AmbiguousDate](err); is {
		problems.Add(at.Problemf("the date %s is ambiguous: it could be %s or %s, and no other date in the file tells",
			diag.Quote(ambiguous.Text), ambiguous.DayFirst.Format("2 January"), ambiguous.MonthFirst.Format("2 January")).
			WithFix("write dates as " + ambiguous.DayFirst.Format(time.DateOnly) + ", or give replay --dates day-first or --dates month-first"))
		return false
	}
	if problem, is := errors.AsType[diag.Problem](err); is && problem.File != "" {
		problems.Add(problem)
	} else {
		problems.Addf(at, "%v", err)
	}
	return !problems.Full()
}

// findOrder reads up to the first date that can be read in only one order.
func (f *file) findOrder() (units.DateOrder, error) {
	table, err := f.open()
	if err != nil {
		return units.AnyOrder, err
	}
	for cells, more := table.Row(); more; cells, more = table.Row() {
		for _, column := range [...]field{created, deleted, resized} {
			text := f.cell(cells, column)
			if yearFirst := len(text) > 4 && strings.Trim(text[:4], "0123456789") == ""; text != "" && !yearFirst {
				if order := units.OrderOf(text); order != units.AnyOrder {
					return order, nil
				}
			}
		}
	}
	return units.AnyOrder, nil // check reports a failure to read, after the rows before it
}
