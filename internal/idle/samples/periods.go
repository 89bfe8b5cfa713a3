package samples

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/textfile"
)

const maxPeriods = 1_000_000

// Period is a stretch of one guest's time that someone has marked idle or busy.
type Period struct {
	Guest      string // name or id
	Start, End int64  // Unix seconds; End is not included
	Idle       bool
	Line       int
}

// periodColumns finds guest, status, start and end, each -1 if it is not there.
func periodColumns(header []string) (columns [4]int, unread []string) {
	columns = [4]int{-1, -1, -1, -1}
	for column, cell := range header {
		name, _ := textfile.Heading(cell)
		name = strings.TrimSuffix(strings.TrimSuffix(name, "_time"), "_date")
		kind := slices.Index([]bool{
			isNameHeading(name) || name == "id",
			name == "status" || name == "label" || name == "state",
			name == "start" || name == "from",
			name == "end" || name == "to" || name == "until",
		}, true)
		if kind >= 0 && columns[kind] < 0 {
			columns[kind] = column
		} else if cell != "" {
			unread = append(unread, cell)
		}
	}
	return columns, unread
}

// ReadPeriods reads a CSV file with the columns guest, start, end and status.
// A period without a start or an end is open on that side.
func ReadPeriods(name string, data io.Reader) (periods []Period, warnings []string, err error) {
	t, err := textfile.OpenTable(name, data, func(cells []string) bool {
		columns, _ := periodColumns(cells)
		return columns[0] >= 0 && columns[1] >= 0
	})
	if err != nil {
		return nil, nil, err
	}
	if t.Header == nil {
		return nil, nil, diag.Position{File: name}.Problemf("found no header").WithFix("start the file with guest,start,end,status")
	}
	columns, unread := periodColumns(t.Header)
	if len(unread) > 0 && (columns[2] < 0 || columns[3] < 0) { // its times would be lost, and each period left open
		return nil, nil, t.At.Problemf("the column %s is unknown, and start or end is missing", diag.Quote(unread[0])).
			WithFix("name the columns guest,start,end,status")
	}
	if len(unread) > 0 {
		warnings = []string{unreadColumns(diag.Position{File: name}, unread).Error()}
	}
	var problems diag.Problems
	for cells, more := t.Row(); more && !problems.Full(); cells, more = t.Row() {
		if len(periods) == maxPeriods {
			return nil, nil, t.At.Problemf("more periods than the limit of %d", maxPeriods)
		}
		if err := t.CheckWidth(cells); err != nil {
			problems.Add(err)
		} else if period, err := readPeriod(cells, columns); err != nil {
			problems.Addf(t.At, "%v", err)
		} else {
			period.Line = t.At.Line
			periods = append(periods, period)
		}
	}
	problems.Add(t.Err())
	checkOverlaps(name, periods, &problems)
	return periods, warnings, problems.Err()
}

func readPeriod(cells []string, columns [4]int) (Period, error) {
	period := Period{Guest: strings.Clone(cells[columns[0]]), End: math.MaxInt64}
	status := idle.Status(strings.ToLower(cells[columns[1]]))
	if period.Idle = status == idle.Idle; !period.Idle && status != idle.Busy {
		return period, fmt.Errorf("the status is %s: write idle or busy", diag.Quote(cells[columns[1]]))
	}
	for i, bound := range []*int64{&period.Start, &period.End} {
		if column := columns[2+i]; column >= 0 && cells[column] != "" {
			moment, err := ParseTime(cells[column])
			if err != nil {
				return period, err
			}
			*bound = moment.Unix()
		}
	}
	switch {
	case period.Guest == "":
		return period, fmt.Errorf("the row names no guest")
	case period.End <= period.Start:
		return period, fmt.Errorf("the period does not end after it starts")
	}
	return period, nil
}

// checkOverlaps also sorts the periods, by guest and start.
func checkOverlaps(name string, periods []Period, problems *diag.Problems) {
	slices.SortStableFunc(periods, func(a, b Period) int {
		return cmp.Or(cmp.Compare(a.Guest, b.Guest), cmp.Compare(a.Start, b.Start))
	})
	longest := map[bool]Period{} // of each status, the one so far that ends last
	for _, period := range periods {
		if other := longest[!period.Idle]; other.Guest == period.Guest && other.End > period.Start {
			problems.Addf(diag.Position{File: name, Line: period.Line},
				"%s is marked both idle and busy: this period overlaps that of line %d", period.Guest, other.Line)
		}
		if same := longest[period.Idle]; same.Guest != period.Guest || same.End < period.End {
			longest[period.Idle] = period
		}
	}
}
