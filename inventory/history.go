package inventory

import (
	"cmp"
	"slices"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/units"
)

// DeletedInstance is a guest that ran in the past. It holds no room.
type DeletedInstance struct {
	*Spec
	Name             string
	ID               string // may be empty
	Host             string // where it last ran; may be empty, or name a host that is gone
	Created, Deleted time.Time
}

// HistorySpan is the period in which the cloud's guests are all known: the running ones from their Created,
// and the Deleted ones. Both times are zero if there is no such period. Creation times alone are no history,
// since the guests that are left of any past would show only growth.
func (c *Cloud) HistorySpan() (from, until time.Time) {
	if c.historySkipped {
		return from, until
	}
	whole := c
	if c.outside != nil {
		whole = c.outside.whole
	}
	from, until = c.HistorySince, c.CapturedAt
	if from.IsZero() && len(whole.Deleted) > 0 {
		// Nova's archiving removes the guests that were deleted longest ago.
		from = slices.MinFunc(whole.Deleted, func(a, b DeletedInstance) int { return a.Deleted.Compare(b.Deleted) }).Deleted
	}
	later := func(t time.Time) {
		if t.After(until) {
			until = t
		}
	}
	if until.IsZero() {
		for i := range whole.Deleted {
			later(whole.Deleted[i].Deleted)
		}
		for i := range whole.Instances {
			later(whole.Instances[i].Created)
		}
	}
	if from.IsZero() || !until.After(from) {
		return time.Time{}, time.Time{}
	}
	return from, until
}

// joinHistories says from when the files' deleted guests are complete, and warns of two imports of one cloud.
func (r *resolver) joinHistories(inventory []*document.Document) {
	var last *document.Document // the last import
	var lastCaptured time.Time
	withGuests := 0
	for _, d := range inventory {
		withGuests += min(1, len(d.Instances)+len(d.Deleted))
	}
	for _, d := range inventory {
		if d.Skipped != nil && withGuests > min(1, len(d.Instances)+len(d.Deleted)) { // another file may list them as running
			d.Deleted, d.Skipped = d.Skipped(&r.problems), nil
		}
		r.cloud.historySkipped = r.cloud.historySkipped || d.Skipped != nil
		since, known := r.date(&d.Entry, "history_since", d.HistorySince), r.cloud.HistorySince
		captured, _ := units.Date(d.CapturedAt) // readHeader reports a bad one
		again := last != nil && !captured.IsZero() && !captured.Equal(lastCaptured) && sharesHost(last, d)
		if again {
			r.warnf("%s and %s are imports of one cloud at two times, and -i merges them; to compare them, run `novacalc usage -i NEW --since OLD`",
				last.At().File, d.At().File)
		}
		switch {
		case since.IsZero():
		case known.IsZero(), captured.IsZero():
			r.cloud.HistorySince = since
		case again && !since.After(lastCaptured) && !known.After(captured): // no gap between them
			r.cloud.HistorySince = slices.MinFunc([]time.Time{since, known}, time.Time.Compare)
		case since.After(known):
			r.cloud.HistorySince = since
		}
		if !captured.IsZero() {
			last, lastCaptured = d, captured
		}
	}
}

func sharesHost(a, b *document.Document) bool {
	names := map[string]bool{}
	for _, h := range a.Hosts {
		names[h.Name] = true
	}
	return slices.ContainsFunc(b.Hosts, func(h *document.Host) bool { return names[h.Name] })
}

// date reads the time under a key. It is zero if the key is left out or bad.
func (r *resolver) date(e *document.Entry, key, text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	moment, err := time.Parse(time.RFC3339, text) // what import writes, and many times faster
	if err != nil {
		if moment, err = units.Date(text); err != nil {
			r.problems.Addf(e.KeyAt(key), "%s: %v", key, err)
		}
	}
	return moment
}

// dateText is the reverse of date.
func dateText(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format(time.RFC3339Nano)
}

func (r *guestResolver) addDeleted(entries []*document.DeletedInstance) {
	r.cloud.Deleted = slices.Grow(r.cloud.Deleted, len(entries))
	for _, e := range entries {
		guest := DeletedInstance{
			Spec: r.shared(r.spec(&e.Entry, &e.Spec)), ID: e.ID, Host: e.Host,
			Created: r.date(&e.Entry, "created", e.Created), Deleted: r.date(&e.Entry, "deleted", e.Deleted),
		}
		guest.Name = cmp.Or(e.Name, e.ID, guest.Flavor.Name)
		if !guest.Deleted.IsZero() && guest.Deleted.Before(guest.Created) {
			r.problems.Addf(e.KeyAt("deleted"), "guest %s is deleted at %s, before it is created at %s", diag.Quote(guest.Name), e.Deleted, e.Created)
		}
		r.cloud.Deleted = append(r.cloud.Deleted, guest)
	}
}

func (c *Cloud) deletedEntries(refs references) []*document.DeletedInstance {
	entries := make([]*document.DeletedInstance, len(c.Deleted))
	for i, guest := range c.Deleted {
		entries[i] = &document.DeletedInstance{
			Name: textUnless(guest.Name, cmp.Or(guest.ID, guest.Flavor.Name)), ID: guest.ID, Host: guest.Host, Spec: refs.entry(guest.Spec),
			Created: dateText(guest.Created), Deleted: dateText(guest.Deleted),
		}
	}
	return entries
}
