package pack

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// refs are what a hint may call a guest.
func (j *job) refs(g *Guest) [2]string {
	switch {
	case !g.moves():
		return [2]string{g.Name}
	case int(g.ID) < len(j.Cloud.Instances):
		return [2]string{j.Guests[g.ID].Name, j.Cloud.Instances[g.ID].ID}
	}
	return [2]string{j.Guests[g.ID].Name}
}

// findSought notes which of these guests the hints of any of them name.
func (b *batch) findSought(guests []int) {
	named, seen := map[string]bool{}, map[*state.Shape]bool{}
	for _, guest := range guests {
		shape := b.guests[guest].Shape
		if shape.Hints == nil || seen[shape] {
			continue
		}
		seen[shape] = true
		for _, t := range shape.Filters {
			for _, ref := range rules.Named(t, shape.Request) {
				named[ref] = ref != ""
			}
		}
	}
	for _, guest := range guests {
		for _, ref := range b.refs(&b.guests[guest]) {
			if named[ref] {
				if b.sought == nil {
					b.sought = map[string][]int{}
				}
				b.sought[ref] = append(b.sought[ref], guest)
			}
		}
	}
}

// soughtBy lists the guests of the batch that a test looks for.
func (b *batch) soughtBy(t state.Test, shape *state.Shape) (guests []int) {
	for _, ref := range rules.Named(t, shape.Request) {
		guests = append(guests, b.sought[ref]...)
	}
	return guests
}

// breaksHint reports whether a run has got round a hint by placing a guest
// before an earlier one that it names. Nova would allow that; no user means it.
func (b *batch) breaksHint(r *run) bool {
	for _, kind := range b.kinds {
		for _, t := range kind.tests {
			if t.nature != rules.Beside {
				continue
			}
			last := slices.Max(b.soughtBy(t.Test, kind.shape))
			if slices.ContainsFunc(kind.guests, func(guest int) bool { return guest > last && r.hosts[guest] != nil && t.Room(r.hosts[guest]) == 0 }) {
				return true
			}
		}
	}
	return false
}

// entangled lists the guests whose rules look at where others of the batch go,
// the guests that they look for, and the rest of their atomic requests.
func (b *batch) entangled() (guests []int) {
	listed := map[int]bool{}
	for _, kind := range b.kinds {
		for _, t := range kind.tests {
			if t.nature == rules.Beside || t.nature == rules.Erratic && t.Reads() == state.AllHosts {
				for _, guest := range slices.Concat(kind.guests, b.soughtBy(t.Test, kind.shape)) {
					listed[guest] = true
				}
			}
		}
	}
	for _, kind := range b.kinds {
		if slices.ContainsFunc(kind.guests, func(guest int) bool { return listed[guest] }) {
			guests = append(guests, kind.guests...)
		}
	}
	slices.Sort(guests)
	return guests
}
