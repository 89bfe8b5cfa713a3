package replay

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// refusals describes refusals. A trace on too few hosts has very many, so each must be cheap.
type refusals struct {
	*player
	canRefuse map[*state.Shape][]*state.Test

	free    Room
	freeOn  []Room // by host
	version int    // of the state that they show
}

func newRefusals(p *player) *refusals {
	return &refusals{player: p, canRefuse: map[*state.Shape][]*state.Test{}, freeOn: make([]Room, len(p.Hosts)), version: -len(p.Hosts) - 1}
}

var vcpu, pcpu, memory = state.StandardIndex(inventory.VCPU), state.StandardIndex(inventory.PCPU), state.StandardIndex(inventory.MemoryMB)

func (r *refusals) recount(host int) {
	if h, was := r.Hosts[host], r.freeOn[host]; h.Usable() {
		now := Room{h.Standard[vcpu].Free() + h.Standard[pcpu].Free(), h.Standard[memory].Free()}
		r.freeOn[host], r.free = now, Room{r.free.VCPUs + now.VCPUs - was.VCPUs, r.free.RAMMB + now.RAMMB - was.RAMMB}
	}
}

// brief is the refusal of the event that was just played, without MostFree and Reason.
func (r *refusals) brief(e *trace.Event, o outcome) Refusal {
	if r.Version()-r.version > len(r.Hosts) {
		for host := range r.Hosts {
			r.recount(host)
		}
	} else {
		for host := range r.ChangedSince(r.version) {
			r.recount(host)
		}
	}
	r.version = r.Version()
	flavor := o.refused.Flavor
	refusal := Refusal{
		Time: e.Time(), Op: e.Op.String(), Guest: e.Name, Line: int(e.Line), Flavor: flavor.Name, Project: o.refused.Project,
		Wanted: Room{flavor.VCPUs, flavor.RAMMB}, Free: r.free,
	}
	if o.early != nil {
		refusal.LimitedBy = o.early.Name
	} else {
		r.asScheduled(e, func() { refusal.LimitedBy = r.limit(o.refused) })
	}
	refusal.Cause = causeOf(refusal.LimitedBy)
	return refusal
}

func causeOf(limit string) Cause {
	if cause := Cause(limit); cause == Quota || cause == FlavorAccess || cause == Ceph {
		return cause
	}
	return NoValidHost
}

func (r *refusals) asScheduled(e *trace.Event, ask func()) {
	if e.Op == trace.Resize {
		r.AsResizing(r.guests[e.Guest], ask)
	} else {
		ask()
	}
}

// limit is the Limit of Engine.Refuse. It stops at the first host that gets as far as any can.
func (r *refusals) limit(shape *state.Shape) string {
	tests, known := r.canRefuse[shape]
	if !known {
		for i := range shape.Tests {
			test := &shape.Tests[i]
			if test.Reads() != state.Facts || slices.ContainsFunc(r.Hosts, func(h *state.Host) bool { return test.Room(h) <= 0 && h.Enabled }) {
				tests = append(tests, test)
			}
		}
		r.canRefuse[shape] = tests
	}
	furthest := -1
	for _, h := range r.Hosts {
		if !h.Available || !h.Enabled {
			continue
		}
		passed := 0
		for passed < len(tests) && tests[passed].Room(h) > 0 {
			passed++
		}
		if furthest = max(furthest, passed); furthest >= len(tests)-1 && shape.Hardware == nil {
			break
		}
	}
	if furthest < 0 || furthest == len(tests) { // no host is in service, or one passed and Nova gave up
		return r.Refuse(shape).Limit()
	}
	return tests[furthest].Name
}

func (r *refusals) mostFree() (most Room) {
	for _, free := range r.freeOn {
		most = Room{max(most.VCPUs, free.VCPUs), max(most.RAMMB, free.RAMMB)}
	}
	return most
}

// fitsAnEmptyHost is false for a guest that no arrangement of the others would make room for.
func (r *refusals) fitsAnEmptyHost(wanted Room) bool {
	most := func(a *state.Account) int64 { return min(a.Capacity, a.MaxUnit) }
	return slices.ContainsFunc(r.Hosts, func(h *state.Host) bool {
		return h.Usable() && wanted.RAMMB <= most(&h.Standard[memory]) && wanted.VCPUs <= most(&h.Standard[vcpu])+most(&h.Standard[pcpu])
	})
}

// inFull adds what brief leaves out.
func (r *refusals) inFull(refusal Refusal, e *trace.Event, o outcome) Refusal {
	if refusal.MostFree = r.mostFree(); o.early != nil {
		host := r.Hosts[0]
		if e.Op == trace.Resize {
			host = r.Guests[r.guests[e.Guest]].Host
		}
		why := o.early.Why(host)
		refusal.Reason, refusal.Fix = why.Detail, why.Fix
		return refusal
	}
	r.asScheduled(e, func() {
		why := r.Refuse(o.refused)
		if refusal.Reason = why.String(); len(why.Steps) > 0 {
			refusal.Fix = why.Steps[len(why.Steps)-1].Nearest.Fix
		}
	})
	if e.Op == trace.Resize && !r.Cloud.Conf.AllowResizeToSameHost {
		id := r.guests[e.Guest]
		r.AsOwnHost(id, func() {
			if o.refused.Admits(r.Guests[id].Host) {
				refusal.Fix = "set allow_resize_to_same_host = true, as its own host has room"
			}
		})
	}
	return refusal
}
