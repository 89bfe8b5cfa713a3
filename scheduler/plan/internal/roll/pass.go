package roll

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// pass fills one batch after another with the first hosts that fit. Between
// batches the waiting hosts are closed, so that guests go to those that are done.
type pass struct {
	*drain.Planner
	ceph    *cephLimits
	reserve *reserve // nil if none is kept
	waiting []*state.Host
	plan    Plan
	checks  int // of the reserve
	err     error
}

func (p *pass) run(mostInFirst, mostHosts int) *Plan {
	defer p.Rollback(p.Mark())
	p.waiting = slices.DeleteFunc(p.waiting, p.blockIfCannotStop)
	p.Close(p.waiting...)
	total := len(p.waiting)
	for most := mostInFirst; len(p.waiting) > 0 && cmp.Or(p.err, p.Err()) == nil; most = mostHosts {
		p.ReportProgress(total-len(p.waiting), total)
		next := p.nextBatch
		if p.reserve != nil {
			next = p.batchWithReserve
		}
		batch := next(most)
		p.Open(batch.Hosts...)
		p.waiting = slices.DeleteFunc(p.waiting, func(h *state.Host) bool { return h.Available })
		if len(batch.Hosts) > 0 {
			p.plan.add(batch, p.LastResorts(batch.Steps))
		}
	}
	slices.SortFunc(p.plan.Blocked, func(a, b Blocked) int { return a.Host.Index - b.Host.Index })
	p.plan.GaveUp = p.GaveUp()
	return &p.plan
}

// nextBatch makes the moves of a batch. It is empty if the first waiting host proves blocked.
func (p *pass) nextBatch(most int) Batch {
	if batch, ok := p.batchOntoDone(most); ok {
		return batch
	}
	return p.batchOntoAny(most)
}

func (p *pass) blockIfCannotStop(h *state.Host) bool {
	blocked := Blocked{Host: h, Ceph: p.ceph.WhyNot([]int{h.Index})}
	if blocked.Ceph == "" {
		blocked.Stranded = p.WhyStranded(slices.DeleteFunc(slices.Clone(h.Guests), func(id state.GuestID) bool { return !p.Immovable(id) }))
	}
	if blocked.Ceph == "" && len(blocked.Stranded) == 0 {
		return false
	}
	p.plan.Blocked = append(p.plan.Blocked, blocked)
	return true
}

// batchOntoDone makes the moves of the largest batch that Ceph and most allow. It fails
// unless all of the batch's guests fit on hosts that are done.
func (p *pass) batchOntoDone(most int) (Batch, bool) {
	batch, stopped := p.NewBatch(), p.ceph.noneStopped(p.reserve != nil)
	for _, h := range p.waiting {
		if len(batch.Hosts) == most {
			break
		}
		if !stopped.allows(h) {
			continue
		}
		if !batch.Add(h) {
			batch.Abandon()
			return Batch{}, false
		}
		stopped.add(h)
	}
	steps := batch.End()
	p.Replay(steps)
	p.plan.ReserveLimits = p.plan.ReserveLimits || stopped.forReserve
	return Batch{Hosts: batch.Hosts, Steps: steps}, len(batch.Hosts) > 0
}

// batchOntoAny uses the room on waiting hosts too. It is empty if the first waiting host proves blocked.
func (p *pass) batchOntoAny(most int) Batch {
	mark := p.Mark()
	p.Open(p.waiting...)
	batch, stopped := p.NewBatch(), p.ceph.noneStopped(p.reserve != nil)
	for _, h := range p.waiting {
		if len(batch.Hosts) < most && stopped.allows(h) && (batch.Add(h) || batch.AddByReplanning(h)) {
			stopped.add(h)
		}
		if len(batch.Hosts) == 0 {
			break
		}
	}
	steps := batch.End()
	p.Rollback(mark)
	if len(batch.Hosts) == 0 {
		p.plan.Blocked = append(p.plan.Blocked, Blocked{Host: p.waiting[0], Stranded: batch.Stranded})
		p.Open(p.waiting[0]) // it will not be emptied, so a guest that comes to it can stay
		return Batch{}
	}
	steps = p.fewestMoves(batch.Hosts, steps)
	p.closeOnly(batch.Hosts)
	p.Replay(steps)
	p.Close(p.waiting...)
	p.plan.ReserveLimits = p.plan.ReserveLimits || stopped.forReserve
	return Batch{Hosts: batch.Hosts, Steps: steps}
}

func (p *pass) closeOnly(hosts []*state.Host) {
	p.Open(p.waiting...)
	p.Close(hosts...)
}

// fewestMoves plans a batch's moves again, to have few of them and to leave few guests on hosts that are yet to be emptied.
func (p *pass) fewestMoves(hosts []*state.Host, best []migration.Step) []migration.Step {
	guests := p.GuestsOf(hosts...)
	for range 2 { // the largest first, then the smallest
		if costOf(best) == len(guests) {
			break
		}
		mark := p.Mark()
		for _, id := range guests {
			p.SendPreferred(id) // to a host that is done
		}
		p.closeOnly(hosts)
		left := p.Empty(hosts, drain.Brief)
		if steps := p.shortened(hosts, p.Rollback(mark)); len(left) == 0 && costOf(steps) <= costOf(best) {
			best = steps
		}
		slices.Reverse(guests)
	}
	return best
}

func (p *pass) shortened(hosts []*state.Host, steps []migration.Step) []migration.Step {
	defer p.Rollback(p.Mark())
	p.closeOnly(hosts)
	return p.Shortened(steps)
}

// costOf counts twice a move to a closed host, which is a waiting one: the guest will have to move again.
func costOf(steps []migration.Step) (cost int) {
	for _, step := range steps {
		if cost++; !step.To.Available {
			cost++
		}
	}
	return cost
}
