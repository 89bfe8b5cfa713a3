package engine

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// BootAll is a MultiCreate that boots all the guests and gives their hosts, or changes nothing and says why.
func (e *Engine) BootAll(shape *state.Shape, count int, name func(int) string) ([]*state.Host, *Refusal) {
	mark := e.Mark()
	hosts, refusal := e.MultiCreate(shape, count, name)
	if refusal != nil {
		e.Rollback(mark)
		return nil, refusal
	}
	e.Keep()
	return hosts, nil
}

// MultiCreate is one request for several guests. The scheduler finds hosts for all or for none. After that
// each guest is on its own: one whose claims all fail has a nil host, and the others stay.
func (e *Engine) MultiCreate(shape *state.Shape, count int, name func(int) string) ([]*state.Host, *Refusal) {
	e.warnOfChoice()
	e.tried.failed, e.tried.gaveUp = e.tried.failed[:0], nil
	if denial := e.Denial(shape, count); denial != nil {
		return make([]*state.Host, count), denial
	}
	reaches := e.reachesClaim(shape)
	hosts, alternates, refusal := e.schedule(shape, count, reaches)
	if refusal != nil {
		return make([]*state.Host, count), refusal
	}
	for i, first := range hosts {
		if hosts[i] = e.build(shape, name(i), first, alternates[first.Cell], reaches); hosts[i] == nil && refusal == nil {
			e.tried.gaveUp = shape
			refusal = e.Refuse(shape)
		}
	}
	return hosts, refusal
}

// reachesClaim tells the hosts at which Placement accepts a guest of a multi-create.
// A host stays with the kind of CPUs by which it was offered at the start.
func (e *Engine) reachesClaim(shape *state.Shape) func(*state.Host) bool {
	if shape.Offered == nil {
		return shape.ReachesClaim
	}
	byPCPU := e.HostsWhere(shape.Candidate)
	return func(h *state.Host) bool {
		return shape.ReachesClaim(h) || !byPCPU.Has(h.Index) && shape.Offered.ReachesClaim(h)
	}
}

// schedule follows SchedulerManager._schedule. Placement is asked once, so a host that fills up
// is still weighed; a host that a filter drops never returns. The alternates are by cell.
func (e *Engine) schedule(shape *state.Shape, count int, reaches func(*state.Host) bool) (chosen []*state.Host, alternates map[string][]*state.Host, _ *Refusal) {
	defer e.Rollback(e.Mark())
	again := slices.DeleteFunc(slices.Clone(shape.Filters), func(t state.Test) bool { return t.Stage != state.FilterEach })
	offered := cmp.Or(shape.Offered, shape)
	s := e.candidates(offered)
	for len(chosen) < count {
		host := e.choose(s, shape, reaches, true)
		if host == nil {
			refusal := e.Refuse(shape)
			refusal.Before = len(chosen)
			return nil, nil, refusal
		}
		chosen = append(chosen, host)
		e.Reserve(shape, host)
		if len(chosen) < count {
			s.hosts = slices.DeleteFunc(s.hosts, func(h *state.Host) bool { return !state.Passes(again, h) })
		}
	}
	if !retries(shape) || count > 1 && !e.weighAgain(s, shape, again, chosen[count-1], reaches) {
		return chosen, nil, nil
	}
	alternates = map[string][]*state.Host{}
	for _, h := range chosen {
		if _, known := alternates[h.Cell]; !known {
			alternates[h.Cell] = e.alternates(s, offered, h, chosen)
		}
	}
	return chosen, alternates, nil
}

// weighAgain ranks the alternates, and reports whether any host is left. Nova asks in the name of the last guest,
// so the anti-affinity filter passes that guest's own host, which then counts in the weighers' scales.
func (e *Engine) weighAgain(s *scan, shape *state.Shape, filters []state.Test, last *state.Host, reaches func(*state.Host) bool) bool {
	s.hosts = slices.DeleteFunc(s.hosts, func(h *state.Host) bool {
		return slices.ContainsFunc(filters, func(t state.Test) bool {
			return (h != last || t.Change != state.ByAntiAffinity) && t.Room(h) <= 0
		})
	})
	return e.choose(s, shape, reaches, true) != nil
}

// build takes one guest of a multi-create to its host, and on to the alternates that it shares with the others.
func (e *Engine) build(shape *state.Shape, name string, first *state.Host, alternates []*state.Host, reaches func(*state.Host) bool) *state.Host {
	if _, ok := e.Confirm(shape, first, name); ok {
		return first
	}
	defer e.countFailures()
	for _, h := range append([]*state.Host{first}, alternates...) {
		// The compute node looks at the server group again, and that refusal is not held against it.
		breaksGroup := slices.ContainsFunc(shape.Filters, func(t state.Test) bool {
			return (t.Change == state.ByAntiAffinity || t.Change == state.ByAffinity) && t.Room(h) <= 0
		})
		switch {
		case !reaches(h):
		case !shape.Builds(h):
			e.tried.failed = append(e.tried.failed, h)
		case !breaksGroup:
			e.Confirm(shape, h, name)
			return h
		}
	}
	return nil
}
