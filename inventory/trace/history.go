package trace

import (
	"errors"
	"time"

	"github.com/novacalc/novacalc/inventory"
)

// ErrNoHistory is FromCloud's error for an inventory that records no past.
var ErrNoHistory = errors.New("the inventory has no history of deleted guests")

// HasHistory reports whether FromCloud has a trace for the cloud.
func HasHistory(cloud *inventory.Cloud) bool {
	from, _ := cloud.HistorySpan()
	return !from.IsZero()
}

// FromCloud is the history of one cloud, to be replayed on another or on itself. Its deleted guests come and go,
// and its running ones boot when they were created. One of unknown age stays on its host, or boots first where
// the other cloud lacks it. One that is on no host is left out.
func FromCloud(history, cloud *inventory.Cloud) (*Trace, error) {
	from, until := history.HistorySpan()
	if from.IsZero() {
		return nil, ErrNoHistory
	}
	t := &Trace{Name: "the inventory's history", Recorded: true, Start: from.UTC(), End: until.UTC(), listed: make([]bool, len(cloud.Instances))}
	var undated, all []row
	numbers, running := specNumbers{trace: t}, newRunning(t, cloud)
	for i := range history.Instances {
		guest := &history.Instances[i]
		if guest.Host == inventory.NoHost {
			continue
		}
		r := row{at: nanos(guest.Created), deleted: never, name: guest.Name, id: guest.ID, spec: numbers.of(*guest.Spec)}
		same := i
		if history != cloud {
			same = running.take(&r)
		}
		switch {
		case !guest.Created.IsZero():
			all = append(all, r)
			t.list(same)
		case same < 0:
			undated = append(undated, r)
		}
	}
	for _, guest := range history.Deleted {
		r := row{at: nanos(guest.Created), deleted: nanos(guest.Deleted), name: guest.Name, id: guest.ID, spec: numbers.of(*guest.Spec)}
		if all, t.Events = append(all, r), t.Events+1; history != cloud {
			t.list(running.take(&r))
		}
	}
	first := nanos(from)
	for _, r := range all {
		first, t.End = min(first, r.at), time.Unix(0, max(nanos(t.End), r.at, r.deleted%never)).UTC()
	}
	for i := range undated {
		undated[i].at = first
	}
	all = append(undated, all...)
	source := sorted(all)
	t.Events += len(all)
	t.each = func(yield func(*Event) bool) error { return (&sequence{yield: yield}).run(source) }
	return t, nil
}

// The times that a trace may hold. Nanoseconds between them fit an int64.
var earliest, latest = time.Unix(0, 0), time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

func nanos(moment time.Time) int64 {
	switch {
	case moment.Before(earliest):
		return 0
	case moment.After(latest):
		moment = latest
	}
	return moment.UnixNano()
}

// specNumbers gives equal specs one place in Trace.Specs.
type specNumbers struct {
	trace *Trace
	known map[inventory.Spec]int32
}

func (n *specNumbers) of(spec inventory.Spec) int32 {
	number, known := n.known[spec]
	if !known {
		if n.known == nil {
			n.known = map[inventory.Spec]int32{}
		}
		number, n.trace.Specs = int32(len(n.trace.Specs)), append(n.trace.Specs, spec)
		n.known[spec] = number
	}
	return number
}

// running finds the inventory's guests among a trace's rows, so that none counts twice.
type running struct {
	cloud *inventory.Cloud
	byRef map[string][]int // by id, and by name
	taken []bool
}

func newRunning(t *Trace, cloud *inventory.Cloud) *running {
	r := &running{cloud, map[string][]int{}, make([]bool, len(t.listed))}
	for i, guest := range cloud.Instances {
		if r.byRef[guest.Name] = append(r.byRef[guest.Name], i); guest.ID != "" && guest.ID != guest.Name {
			r.byRef[guest.ID] = append(r.byRef[guest.ID], i)
		}
	}
	return r
}

// take gives the instance that the row is about, or -1. No instance is given twice.
func (r *running) take(guest *row) int {
	for _, ref := range [...]string{guest.id, guest.name} {
		found := r.byRef[ref]
		for len(found) > 0 && r.taken[found[0]] {
			found = found[1:]
			r.byRef[ref] = found
		}
		for _, i := range found {
			if ref != "" && !r.taken[i] && r.same(&r.cloud.Instances[i], guest) {
				r.taken[i] = true
				return i
			}
		}
	}
	return -1
}

// same goes by the ids. A name alone may have been used again, so its guest must not be gone when the other is known to run.
func (r *running) same(instance *inventory.Instance, guest *row) bool {
	if instance.ID != "" && (guest.id != "" || guest.name == instance.ID) {
		return instance.ID == guest.id || instance.ID == guest.name
	}
	return guest.deleted > max(nanos(instance.Created), nanos(r.cloud.CapturedAt))
}

// list notes that the trace boots this instance, if it is one.
func (t *Trace) list(instance int) {
	if instance >= 0 {
		t.listed[instance], t.Listed = true, t.Listed+1
	}
}
