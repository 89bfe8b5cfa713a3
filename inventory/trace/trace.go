// Package trace gives guests' boots, deletes and resizes in time order, from a CSV file or a cloud's own history.
package trace

import (
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/inventory"
)

// Op is what happens to a guest.
type Op uint8

// The operations.
const (
	Boot Op = iota
	Delete
	Resize
)

func (o Op) String() string { return [...]string{"boot", "delete", "resize"}[o] }

// Event is one operation on one guest.
type Event struct {
	Nanos int64 // Unix time
	Name  string
	// Guest numbers the guests that are alive, from 0. The number of a deleted one is used again.
	Guest int32
	// Spec indexes Trace.Specs: the guest as it boots, is deleted or is resized to. From is what it was before a resize.
	Spec, From int32
	Line       int32 // 0 in a cloud's history
	Op         Op
}

// Time is when the event happens, in UTC.
func (e *Event) Time() time.Time { return time.Unix(0, e.Nanos).UTC() }

// Trace is a series of events that has been checked. Several goroutines may read it at once.
type Trace struct {
	Name string
	// Start and End bound the time in which every guest is known. A history's boots before Start are its starting load.
	Start, End time.Time
	Specs      []inventory.Spec
	Events     int
	// Listed counts the inventory's running guests that the trace boots itself.
	Listed int
	// Recorded marks a cloud's history, whose guests all passed the quotas of their day.
	Recorded bool
	Warnings []string

	listed []bool // by instance of the cloud that the trace was read for
	each   func(yield func(*Event) bool) error
}

// Each gives the events in time order until yield returns false. An event is valid until the next.
// At one instant deletes come first, then boots and then resizes, each in the file's order.
// A guest with no lifetime is deleted right after its boot.
func (t *Trace) Each(yield func(*Event) bool) error { return t.each(yield) }

// Base is the cloud without those of its running guests that the trace boots itself.
// The cloud must have the instances of the one that the trace was read for.
func (t *Trace) Base(cloud *inventory.Cloud) *inventory.Cloud {
	if t.Listed == 0 {
		return cloud
	}
	var others []inventory.Instance
	for i, guest := range cloud.Instances {
		if !t.listed[i] {
			others = append(others, guest)
		}
	}
	return cloud.WithInstances(others)
}

// mostHeld bounds the events in memory to about 150 MB.
const mostHeld = 2 << 20

// Held is the trace in memory, for a caller that reads it many times. Its deletes have no names. A very long one stays in its file.
func (t *Trace) Held() (*Trace, error) {
	if t.Events > mostHeld {
		return t, nil
	}
	events := make([]Event, 0, t.Events)
	err := t.Each(func(e *Event) bool {
		event := *e
		if event.Name = ""; e.Op != Delete {
			event.Name = strings.Clone(e.Name) // or else it would keep its whole line
		}
		events = append(events, event)
		return true
	})
	held := *t
	held.each = inMemory(events)
	return &held, err
}

// Split cuts the trace at the instant of its middle boot. The later part begins by booting the guests that are then
// alive, in their order. Both are nil if there is no such cut, as when all guests boot at once.
func (t *Trace) Split() (earlier, later *Trace, err error) {
	cut, err := t.middle()
	if cut == 0 || err != nil {
		return nil, nil, err
	}
	// By guest, the position of its boot, or -1 once it is deleted.
	var bootAt []int
	before := 0
	err = t.Each(func(e *Event) bool {
		switch {
		case e.Nanos >= cut:
			return false
		case e.Op == Boot && int(e.Guest) == len(bootAt):
			bootAt = append(bootAt, before)
		case e.Op == Boot:
			bootAt[e.Guest] = before
		case e.Op == Delete:
			bootAt[e.Guest] = -1
		}
		before++
		return true
	})
	earlier, later = new(*t), new(*t)
	earlier.End, earlier.Events = time.Unix(0, cut).UTC(), before
	earlier.each = func(yield func(*Event) bool) error {
		return t.Each(func(e *Event) bool { return e.Nanos < cut && yield(e) })
	}
	later.Start, later.Events = earlier.End, t.Events-before+len(slices.DeleteFunc(slices.Clone(bootAt), func(at int) bool { return at < 0 }))
	later.each = func(yield func(*Event) bool) error {
		position := -1
		return t.Each(func(e *Event) bool {
			position++
			return position < before && (bootAt[e.Guest] < 0 || position < bootAt[e.Guest]) || yield(e)
		})
	}
	return earlier, later, err
}

// middle is the first instant after Start with a boot that half of the boots since Start precede, or else the last with a boot, or 0.
func (t *Trace) middle() (cut int64, err error) {
	start, boots, seen := t.Start.UnixNano(), 0, 0
	err = t.Each(func(e *Event) bool {
		if e.Op == Boot && e.Nanos >= start {
			boots++
		}
		return true
	})
	if err != nil {
		return 0, err
	}
	err = t.Each(func(e *Event) bool {
		if e.Op == Boot && e.Nanos >= start {
			if seen++; e.Nanos > start {
				cut = e.Nanos
			}
		}
		return cut == 0 || seen <= boots/2
	})
	return cut, err
}
