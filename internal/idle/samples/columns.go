package samples

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/textfile"
)

// A measure is a column that gives an index: offset + scale × the cell.
type measure struct {
	column        int
	index         idle.Index
	offset, scale float64
	share         bool // the cell runs from 0 to 1
}

// layout says what a file's columns hold. A column that is not there is -1.
type layout struct {
	numbers               numbers
	time, name, id, cores int
	measures              []measure
	readsSizes            bool
	sizes                 []sizeColumn
	unread                []string
}

func isTimeHeading(cell string) bool {
	name, _ := textfile.Heading(cell)
	return slices.Contains([]string{"time", "timestamp", "date", "datetime", "date_time"}, name)
}

func isNameHeading(name string) bool {
	return slices.Contains([]string{"guest", "name", "vm", "instance", "server"}, name)
}

func newLayout(header []string, readsSizes bool) (*layout, error) {
	l := &layout{readsSizes: readsSizes, time: -1, name: -1, id: -1, cores: -1}
	for column, cell := range header {
		if err := l.add(column, cell); err != nil {
			return nil, fmt.Errorf("column %s: %w", diag.Quote(cell), err)
		}
	}
	if !l.gives(idle.CPUIdle) {
		return nil, fmt.Errorf(`no column gives the CPU's use: name one "CPU usage [%%]" or %s`, idle.CPUIdle)
	}
	return l, nil
}

func (l *layout) gives(index idle.Index) bool {
	return slices.ContainsFunc(l.measures, func(m measure) bool { return m.index == index })
}

func (l *layout) add(column int, cell string) error {
	repeated := fmt.Errorf("an earlier column gives the same: keep one of them")
	name, unit := textfile.Heading(cell)
	size, isSize, err := sizeColumnOf(name, unit)
	if isSize && l.readsSizes {
		if err == nil && slices.ContainsFunc(l.sizes, func(c sizeColumn) bool { return c.gauge == size.gauge }) {
			err = repeated
		}
		if size.column = column; err != nil {
			return err
		}
		l.sizes = append(l.sizes, size)
	}
	var place *int
	switch {
	case isTimeHeading(cell):
		place = &l.time
	case isNameHeading(name):
		place = &l.name
	case name == "id" || name == "uuid":
		place = &l.id
	case name == "cpu_cores":
		place = &l.cores
	case name == "", isSize, strings.EqualFold(unit, "MHz"), strings.HasPrefix(name, "memory_") && !l.readsSizes:
		return nil // in the Bitbrains layout, and no sign of use
	}
	if place != nil {
		if *place >= 0 {
			return repeated
		}
		*place = column
		return nil
	}
	m, known, err := measureOf(name, unit)
	switch {
	case err != nil:
		return err
	case !known:
		l.unread = append(l.unread, cell)
	case l.gives(m.index):
		return repeated
	default:
		m.column = column
		l.measures = append(l.measures, m)
	}
	return nil
}

func measureOf(name, unit string) (m measure, known bool, err error) {
	index := idle.Index(slices.Index(idle.IndexNames(), name))
	isShare := index == idle.CPUIdle || index == idle.IOWait
	isUse := name == "cpu" || name == "cpu_usage" || name == "cpu_util"
	switch {
	case index >= 0 && unit == "":
		return measure{index: index, scale: 1, share: isShare}, true, nil
	case isShare && unit == "%":
		return measure{index: index, scale: 0.01}, true, nil
	case index >= 0:
		return m, true, fmt.Errorf("%s has a fixed unit: see `novacalc idle classify --help`", name)
	case isUse && unit == "%", name == "cpu_percent":
		return measure{index: idle.CPUIdle, offset: 1, scale: -0.01}, true, nil
	case isUse:
		return m, true, fmt.Errorf(`its unit is unclear: call it "CPU usage [%%]" if it is a percentage, or give %s from 0 to 1`, idle.CPUIdle)
	}
	return throughputOf(strings.TrimSuffix(name, "_throughput"), unit)
}

func throughputOf(name, unit string) (m measure, known bool, err error) {
	m.index, known = map[string]idle.Index{
		"disk_read": idle.PagingIn, "disk_write": idle.PagingOut,
		"network_received": idle.BytesReceived, "network_transmitted": idle.BytesSent, "network_sent": idle.BytesSent,
	}[name]
	if !known {
		return m, false, nil
	}
	m.scale = 60 * map[string]float64{"b/s": 1, "kb/s": 1 << 10, "kib/s": 1 << 10, "mb/s": 1 << 20, "mib/s": 1 << 20}[strings.ToLower(unit)]
	if m.scale == 0 {
		return m, true, fmt.Errorf("give its unit as [B/s], [KB/s] or [MB/s]")
	}
	if m.index == idle.PagingIn || m.index == idle.PagingOut {
		m.scale /= 1 << 10
	}
	return m, true, nil
}

// sample reads a row. Its error names the column at fault.
func (l *layout) sample(t *textfile.Table, cells []string) (idle.Sample, error) {
	fail := func(column int, err error) (idle.Sample, error) {
		return idle.Sample{}, t.At.Problemf("%s: %v", t.Header[column], err)
	}
	moment, err := ParseTime(cells[l.time])
	if err != nil {
		return fail(l.time, err)
	}
	sample := idle.Sample{Time: moment.Unix(), Values: idle.Unmeasured()}
	if l.readsSizes {
		sample.Sizes = idle.UnknownSizes()
	}
	if l.cores >= 0 {
		cores, err := l.numbers.read(cells[l.cores])
		if err != nil {
			return fail(l.cores, err)
		}
		if cores == 0 { // the guest was off, and its zeros measure nothing
			return sample, nil
		}
	}
	for _, c := range l.sizes {
		if sample.Sizes[c.gauge], err = c.read(&l.numbers, cells[c.column]); err != nil {
			return fail(c.column, err)
		}
	}
	for _, m := range l.measures {
		cell := cells[m.column]
		value, err := l.numbers.read(strings.TrimSuffix(cell, "%"))
		if err != nil {
			return fail(m.column, err)
		}
		if m.share && strings.HasSuffix(cell, "%") {
			value /= 100
		}
		if m.share && value > 1.1 && !math.IsInf(value, 1) {
			return fail(m.column, fmt.Errorf("%s is no share from 0 to 1: if it is a percentage, add [%%] to the heading", diag.Quote(cell)))
		}
		sample.Values[m.index] = m.offset + float64(m.scale*value)
	}
	return sample, nil
}
