// Package roll divides hosts into batches that can each be emptied and stopped at once.
package roll

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// Batch is hosts that stop together, and the moves that empty them.
type Batch struct {
	Hosts []*state.Host
	Steps []migration.Step
	// Exposure is what one more host's failure would do to the guests, and Exhaustive says that every host's was tried.
	Exposure   outage.Exposure
	Exhaustive bool
}

// Blocked is a host that cannot be stopped even alone.
type Blocked struct {
	Host     *state.Host
	Ceph     string // why Ceph cannot do without it; or else:
	Stranded []migration.Stranded
}

// Plan is the batches in their order, and the hosts that are in none.
type Plan struct {
	Batches []Batch
	Blocked []Blocked
	Moves   int
	// LowerBound is a number of batches below which the same hosts cannot be done.
	LowerBound int
	LimitedBy  string // what sets it, if it is above 1
	GaveUp     bool
	// ReserveLimits says that some batch is smaller to keep room for one more failure.
	ReserveLimits bool
	Unprotected   []outage.Unprotected

	lastResorts int
}

func (p *Plan) add(batch Batch, lastResorts int) {
	slices.SortFunc(batch.Hosts, func(a, b *state.Host) int { return a.Index - b.Index })
	p.Batches, p.Moves = append(p.Batches, batch), p.Moves+len(batch.Steps)
	p.lastResorts += lastResorts
}

func (p *Plan) better(than *Plan) bool {
	return cmp.Or(len(p.Blocked)-len(than.Blocked), p.lastResorts-than.lastResorts, len(p.Batches)-len(than.Batches), p.Moves-than.Moves) < 0
}

// Small clouds get several passes, each with the hosts in another order. The passes stop once they have
// covered sizeOfAllPasses guests and hosts, or their searches for room have cost workOfAllPasses.
const (
	sizeOfAllPasses = 30_000
	workOfAllPasses = 10_000_000
	randomOrders    = 6
)

// Search plans the batches, of at most mostHosts each, and leaves the state as it was. The hosts must be up.
func Search(p *drain.Planner, stops *inventory.CephStops, hosts []*state.Host, mostHosts int, keepReserve bool) (*Plan, error) {
	reserve, err := newReserve(p, len(hosts))
	if err != nil {
		return nil, err
	}
	s := &search{Planner: p, ceph: newCephLimits(stops), mostHosts: mostHosts, reserve: reserve, keepReserve: keepReserve}
	s.passesLeft = sizeOfAllPasses / (len(p.Guests) + len(p.Hosts) + 1)
	// The first batch's guests have no patched host to go to and move twice, so it should be light.
	lightest := s.ordered(hosts, func(a, b *state.Host) int { return len(a.Guests) - len(b.Guests) })
	s.try(lightest, mostHosts)
	s.try(s.ordered(lightest, func(a, b *state.Host) int { return cmp.Compare(ram(b), ram(a)) }), mostHosts)
	if newest := s.ordered(lightest, func(a, b *state.Host) int { return cmp.Compare(b.HypervisorVersion, a.HypervisorVersion) }); !slices.Equal(newest, lightest) {
		s.try(newest, mostHosts) // a guest that comes to a newer host cannot go back live
	}
	random := rand.New(rand.NewPCG(0, 0))
	for range randomOrders {
		if len(s.best.Batches) > s.best.LowerBound {
			shuffled := slices.Clone(hosts)
			random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			s.try(s.ordered(shuffled, func(_, _ *state.Host) int { return 0 }), mostHosts)
		}
	}
	s.shrinkFirstBatch()
	s.best.Unprotected = reserve.Unprotected()
	return s.best, cmp.Or(s.err, s.expose(s.best), p.Err())
}

type search struct {
	*drain.Planner
	ceph        *cephLimits
	reserve     *reserve
	keepReserve bool
	mostHosts   int
	passesLeft  int
	work        int

	best      *Plan
	bestOrder []*state.Host
	err       error
}

func ram(h *state.Host) int64 { return h.Standard[state.StandardIndex(inventory.MemoryMB)].Capacity }

// ordered puts first the hosts that Ceph lets stop least often, so that every batch has one of them.
func (s *search) ordered(hosts []*state.Host, compare func(a, b *state.Host) int) []*state.Host {
	return slices.SortedStableFunc(slices.Values(hosts), func(a, b *state.Host) int {
		return cmp.Or(s.ceph.priority(b)-s.ceph.priority(a), compare(a, b))
	})
}

// try makes one pass if there is time for it, and reports whether that is the best so far.
func (s *search) try(order []*state.Host, mostInFirst int) bool {
	if s.best != nil && (s.passesLeft <= 0 || s.work >= workOfAllPasses) {
		return false
	}
	s.passesLeft--
	p := &pass{Planner: &drain.Planner{Log: migration.Log{Engine: s.Engine}, LiveOnly: s.LiveOnly}, ceph: s.ceph, waiting: slices.Clone(order)}
	if s.keepReserve {
		p.reserve = s.reserve
	}
	plan := p.run(mostInFirst, s.mostHosts)
	s.err, s.work = cmp.Or(s.err, p.err, p.Err()), s.work+p.Work+p.checks*s.reserve.size*workOfCheck
	if s.best != nil && !plan.better(s.best) {
		return false
	}
	plan.LowerBound, plan.LimitedBy = s.lowerBound(plan)
	plan.ReserveLimits = plan.ReserveLimits || s.best != nil && s.best.ReserveLimits
	s.best, s.bestOrder = plan, order
	return true
}

// shrinkFirstBatch bisects for the smallest first batch that costs no further batch.
func (s *search) shrinkFirstBatch() {
	if len(s.best.Batches) < 2 {
		return
	}
	for low, high := 1, len(s.best.Batches[0].Hosts); low < high; {
		if middle := (low + high) / 2; s.try(s.bestOrder, middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
}
