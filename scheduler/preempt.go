package scheduler

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Preemption is a Placement for which running guests give way.
type Preemption struct {
	*Placement
	Evicted []EvictedGuest `json:"evicted"`
	// Spared are guests that may not be evicted, although a guest of higher priority is left unplaced.
	Spared []SparedGuest `json:"spared"`
}

// SparedGuest is a running guest that keeps its place, and why.
type SparedGuest struct {
	Name   string `json:"name"`
	ID     string `json:"id,omitempty"`
	Host   string `json:"host"`
	Reason string `json:"reason"`
}

// EvictedGuest is a running guest that gives way to a new one.
type EvictedGuest struct {
	Name     string `json:"name"`
	ID       string `json:"id,omitempty"`
	Host     string `json:"host"`
	Priority int    `json:"priority"`
	For      string `json:"for"`
}

// Preempt is Place, except that a guest that fits nowhere evicts the fewest guests of lower
// priority from one host, within each server group's disruption budget. It never evicts a guest
// that is not movable, that Nova cannot shelve or that would lose data by it. An earlier guest of
// the same requests that has to give way ends up unplaced.
func Preempt(cloud *inventory.Cloud, requests []inventory.Request, options Options) (*Preemption, error) {
	options.Quotas = true
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, err
	}
	total, err := checkRequests(e, requests)
	if err != nil {
		return nil, err
	}
	p := preemptionRun{Preemptor: engine.NewPreemptor(e), evicted: []EvictedGuest{}, guests: make([]PlacedGuest, 0, total)}
	for i := range requests {
		shape, err := e.Shape(requests[i].Spec)
		if err != nil {
			return nil, requestError(&requests[i], err)
		}
		p.placeRequest(&requests[i], shape, total)
	}
	placement, err := newPlacement(e, requests, p.guests)
	if err != nil {
		return nil, err
	}
	hasPriority := func(r inventory.Request) bool { return r.Priority != 0 }
	if !slices.ContainsFunc(requests, hasPriority) && placement.Unplaced > 0 && len(p.evicted) == 0 {
		placement.Warnings = append(placement.Warnings, "--preempt evicts only guests of lower priority, and no request has a priority")
	}
	return &Preemption{placement, p.evicted, p.spared()}, placement.noteQuotas(func(free *inventory.Cloud) (*Placement, error) {
		again, err := Preempt(free, requests, options)
		if err != nil {
			return nil, err
		}
		return again.Placement, nil
	})
}

// preemptionRun is one call of Preempt.
type preemptionRun struct {
	*engine.Preemptor
	guests   []PlacedGuest
	evicted  []EvictedGuest
	unplaced []*state.Shape // of the requests for which no eviction made room
	boots    []boot         // the new guests, in the order of their GuestIDs
}

// boot ties a new guest to its entry in guests, and to the other boots of its all-or-nothing request.
type boot struct {
	index      int
	first, end int
}

func (p *preemptionRun) placeRequest(request *inventory.Request, shape *state.Shape, total int) {
	together := 1
	if request.Atomic {
		together = request.Count
	}
	var refused *refusal // nothing changes after it, so it holds for the rest
	for n := 0; n < request.Count; n += together {
		name := func(i int) string { return request.GuestName(n + i) }
		if refused == nil {
			refused = p.boot(shape, together, name)
		}
		for i := 0; i < together && refused != nil; i++ {
			p.guests = append(p.guests, refused.of(name(i)))
		}
		if len(p.guests)%256 == 0 {
			p.ReportProgress(len(p.guests), total)
		}
	}
	if refused != nil && p.Denial(shape, together) == nil {
		p.unplaced = append(p.unplaced, shape)
	}
}

func (p *preemptionRun) boot(shape *state.Shape, count int, name func(int) string) *refusal {
	if denial := p.Denial(shape, count); denial != nil { // an evicted guest is shelved, and keeps its quota
		return newRefusal(denial)
	}
	var hosts []*state.Host
	var why *engine.Refusal
	var evictions [][]engine.Eviction
	if count > 1 {
		hosts, why = p.BootAll(shape, count, name)
	}
	if hosts == nil {
		hosts, evictions = p.Preempt(shape, count, name)
	}
	if hosts == nil {
		if why == nil {
			why = p.Refuse(shape)
		}
		return &refusal{why.Limit(), why.String() + "; no eviction that is allowed makes room"}
	}
	first := len(p.boots)
	for i, host := range hosts {
		p.boots = append(p.boots, boot{len(p.guests), first, first + count})
		p.guests = append(p.guests, placedOn(host, name(i)))
	}
	for i, victims := range evictions {
		for _, victim := range victims {
			p.recordEviction(victim, name(i))
		}
	}
	return nil
}

// recordEviction lists a running guest as evicted. A new guest becomes unplaced instead, with the rest of its all-or-nothing request.
func (p *preemptionRun) recordEviction(victim engine.Eviction, winner string) {
	if guest := p.Instance(victim.Guest); guest != nil {
		p.evicted = append(p.evicted, EvictedGuest{guest.Name, guest.ID, victim.Host.Name, guest.Priority, winner})
		return
	}
	running := len(p.Cloud.Instances)
	displaced := p.boots[int(victim.Guest)-running]
	gaveWay := &refusal{"priority", "it gave way to " + winner + ", whose priority is higher"}
	for i := displaced.first; i < displaced.end; i++ {
		p.Release(state.GuestID(running + i))
		guest := &p.guests[p.boots[i].index]
		*guest = gaveWay.of(guest.Name)
	}
}

func (p *preemptionRun) spared() []SparedGuest {
	spared := []SparedGuest{}
	for i := range p.Cloud.Instances {
		guest := &p.Cloud.Instances[i]
		why := engine.WhySpared(guest)
		inTheWay := func(shape *state.Shape) bool { return guest.Priority < shape.Priority && shape.Hosts.Has(guest.Host) }
		if why != "" && guest.Host != inventory.NoHost && slices.ContainsFunc(p.unplaced, inTheWay) {
			spared = append(spared, SparedGuest{guest.Name, guest.ID, p.Hosts[guest.Host].Name, why})
		}
	}
	return spared
}
