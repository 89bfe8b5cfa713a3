package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
)

// ErrPoorHistory is in the error for a history from which no forecast can be made.
var ErrPoorHistory = errors.New("the history gives no forecast")

// record is when each guest came and went. Its times are days, and it ends on day 0.
type record struct {
	source string
	end    time.Time
	start  float64 // from then on it is complete
	whyCut string  // why it is not complete before
	stays  []stay
}

// stay is a guest at one size. It may be from or until infinity.
type stay struct {
	spec        *inventory.Spec
	host        string // may be empty
	from, until float64
	resized     bool // at until, and not deleted
}

func (s *stay) deleted() bool { return s.until <= 0 && !s.resized }

func daysFrom(end, at time.Time) float64 { return at.Sub(end).Hours() / 24 }

func dayAfter(start time.Time, days float64) time.Time {
	return start.Add(time.Duration(days * float64(units.Day))).UTC()
}

func (r *record) date(day float64) string { return dayAfter(r.end, day).Format(time.DateOnly) }

// recordOf is nil for a cloud without a history.
func recordOf(cloud *inventory.Cloud) (*record, error) {
	from, until := cloud.HistorySpan()
	if from.IsZero() {
		return nil, nil
	}
	r := &record{source: "deleted_guests", end: until, start: daysFrom(until, from)}
	if cloud.HistorySince.IsZero() {
		r.whyCut = noEarlierDelete
	}
	for _, guest := range cloud.Deleted {
		r.stays = append(r.stays, stay{spec: guest.Spec, host: guest.Host, from: daysFrom(until, guest.Created), until: min(0, daysFrom(until, guest.Deleted))})
	}
	for _, guest := range cloud.Instances {
		if guest.Host != inventory.NoHost {
			r.stays = append(r.stays, stay{spec: guest.Spec, host: cloud.Hosts[guest.Host].Name, from: min(0, daysFrom(until, guest.Created)), until: math.Inf(1)})
		}
	}
	return r, r.cutToComplete()
}

func recordOfTrace(t *trace.Trace) (*record, error) {
	r := &record{source: "trace", end: t.End, start: daysFrom(t.End, t.Start)}
	var open []int // by guest, its stay
	err := t.Each(func(e *trace.Event) bool {
		day := daysFrom(t.End, e.Time())
		if e.Op != trace.Boot {
			r.stays[open[e.Guest]].until, r.stays[open[e.Guest]].resized = day, e.Op == trace.Resize
		} else if int(e.Guest) == len(open) {
			open = append(open, 0)
		}
		if e.Op != trace.Delete {
			open[e.Guest], r.stays = len(r.stays), append(r.stays, stay{spec: &t.Specs[e.Spec], from: day, until: math.Inf(1)})
		}
		return true
	})
	if err == nil && !slices.ContainsFunc(r.stays, func(s stay) bool { return s.deleted() }) {
		err = fmt.Errorf("%w: %s deletes no guest, and creation dates alone show growth in any cloud", ErrPoorHistory, t.Name)
	}
	if err != nil {
		return nil, err
	}
	return r, r.cutToComplete()
}

const (
	leastRecordDays = trend.LeastForRange * trend.Week
	noEarlierDelete = "no delete is on record before then"
)

// cutToComplete leaves out the time of which guests are missing. The load climbs through that time, though the cloud's did not.
func (r *record) cutToComplete() (err error) {
	gone := slices.DeleteFunc(slices.Clone(r.stays), func(s stay) bool { return !s.deleted() })
	slices.SortFunc(gone, func(a, b stay) int { return cmp.Compare(a.until, b.until) })
	if len(gone) > 0 && r.start <= -leastRecordDays {
		if r.source == "trace" {
			r.cutAt(gone[0].until, noEarlierDelete)
		}
		r.cutAt(r.purgedUntil(gone), "most earlier deletes are missing, as after a purge")
		err = cmp.Or(r.checkEnd(gone), r.skipFilling(gone))
	}
	if err != nil || r.start <= -leastRecordDays {
		return err
	}
	why := ""
	if r.whyCut != "" {
		why = " (" + r.whyCut + ")"
	}
	return fmt.Errorf("%w: it is complete only for %s, from %s%s, and a trend takes %d days or more",
		ErrPoorHistory, units.Count(int(-r.start), "day"), r.date(r.start), why, leastRecordDays)
}

func (r *record) cutAt(day float64, why string) {
	if day > r.start+1 {
		r.whyCut = why
	}
	r.start = max(r.start, day)
}

// purgedUntil finds the week before which the guests were deleted at a small part of their later rate. A purge may leave a few.
func (r *record) purgedUntil(gone []stay) float64 {
	weeks := int(-r.start / trend.Week)
	weekOf := func(day float64) int { return int(min(max(0, -day)/trend.Week, float64(weeks))) } // counted back
	deletes, alive := make([]float64, weeks+1), make([]float64, weeks+2)
	for _, s := range gone {
		deletes[weekOf(s.until)]++
	}
	for _, s := range r.stays { // in the middle of each week
		alive[weekOf(s.until-trend.Week/2.0)]++
		alive[weekOf(s.from-trend.Week/2.0)]--
	}
	var allDeletes, allAlive, laterDeletes, laterAlive, best float64
	for w := range weeks {
		alive[w+1] += alive[w]
		allDeletes, allAlive = allDeletes+deletes[w], allAlive+alive[w]+1
	}
	likelihood := func(count, exposure float64) float64 { return count * math.Log(max(count, 1)/exposure) }
	const leastWeekly, rarer = 3, 5
	cut := r.start
	for w := 0; w < weeks-1; w++ {
		laterDeletes, laterAlive = laterDeletes+deletes[w], laterAlive+alive[w]+1
		earlierDeletes, earlierAlive := allDeletes-laterDeletes, allAlive-laterAlive
		usual := slices.Sorted(slices.Values(deletes[:w+1]))[w/2] // one mass delete is no rate
		gain := likelihood(laterDeletes, laterAlive) + likelihood(earlierDeletes, earlierAlive) - likelihood(allDeletes, allAlive)
		if w > 0 && usual >= leastWeekly && usual*float64(w+1)/laterAlive > rarer*earlierDeletes/earlierAlive && gain > max(best, 10) {
			cut, best = -float64(w*trend.Week), gain // the purge may have been in week w
		}
	}
	return cut
}

// checkEnd refuses a record whose deletes stop while its boots go on.
func (r *record) checkEnd(gone []stay) error {
	last, longest, since, before := gone[len(gone)-1].until, 0.0, 0, r.start
	for _, s := range gone {
		longest, before = max(longest, s.until-before), max(before, s.until)
	}
	for _, s := range r.stays {
		if s.from > last {
			since++
		}
	}
	const many = 20
	if len(gone) < many || since < many || -last < max(2*trend.Week, 4*longest) {
		return nil
	}
	return fmt.Errorf("%w: its deletes stop on %s, though %d guests were created since; list the running and the deleted guests on one day",
		ErrPoorHistory, r.date(last), since)
}

// skipFilling leaves out the start of a record that lacks the guests from before it, until hardly any of those can be left.
func (r *record) skipFilling(gone []stay) error {
	var atStart, guestDays float64
	first, lives := 0.0, make([]float64, len(gone))
	for i, s := range gone {
		if s.from <= r.start {
			atStart++
		}
		first, lives[i], guestDays = min(first, s.from), s.until-s.from, guestDays+max(0, s.until-max(s.from, r.start))
	}
	const few = 8 // so few are missing by chance
	if usual := guestDays / -r.start; usual < few || atStart >= usual/4 && !r.bootsEvenlyFrom(first, atStart) {
		return nil
	}
	filling := outlived(lives, 0.01)
	if first+filling <= r.start {
		return nil
	}
	if r.source != "trace" { // an import lists every running guest, so its climb is at least real
		filling = min(filling, -first/2)
	} else if filling > -first*2/3 {
		return fmt.Errorf("%w: the trace starts empty on %s and its guests live up to %s, so its load climbs whether or not the cloud grew; "+
			"add the guests that ran on that day", ErrPoorHistory, r.date(first), units.Count(int(filling), "day"))
	}
	r.cutAt(first+filling, "the record starts empty, and fills until then")
	return nil
}

// bootsEvenlyFrom reports that the guests from before the start came at the pace of those after it. They then are the record's
// own first, none of which was old enough to go, and not what is left of an earlier time.
func (r *record) bootsEvenlyFrom(first, guests float64) bool {
	days, after := r.start-first, 0.0
	for _, s := range r.stays {
		if s.from > r.start && s.from <= r.start+days {
			after++
		}
	}
	pace := after / min(days, -r.start) * days
	return guests > pace/2 && guests < 2*pace
}

// outlived is the age past which only this share of all the lives' days lies.
func outlived(lives []float64, share float64) float64 {
	slices.Sort(lives)
	var all, past float64
	for _, life := range lives {
		all += life
	}
	for i := len(lives) - 1; i > 0; i-- {
		older := float64(len(lives) - i)
		if past += older * (lives[i] - lives[i-1]); past > share*all {
			return lives[i-1] + (past-share*all)/older
		}
	}
	return lives[0]
}
