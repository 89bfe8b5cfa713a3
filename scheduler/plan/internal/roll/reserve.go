package roll

import (
	"cmp"
	"context"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// reserve asks whether the guests restart if one more host fails during a batch.
type reserve struct {
	*outage.Checker
	size, hosts int           // the cloud's hosts and guests, and the hosts to patch
	likeliest   []*state.Host // to strand a guest, before any batch
}

// To try every host's loss costs as much as the cloud is large. A batch gets that if sizeOfAllChecks would cover
// a plan of such batches. Otherwise it gets the likeliest hosts, and mostReceivers of those that took its guests.
const (
	sizeOfAllChecks = 1_000_000
	mostReceivers   = 4
	// workOfCheck is what a check costs for each host and guest, in the unit of Planner.Work.
	workOfCheck = 20
)

func newReserve(p *drain.Planner, hosts int) (*reserve, error) {
	checker, err := outage.New(context.Background(), p.Engine, 1, "host")
	if err != nil {
		return nil, err
	}
	r := &reserve{Checker: checker, size: len(p.Hosts) + len(p.Guests), hosts: hosts}
	r.likeliest, err = r.Likeliest()
	return r, err
}

// suspects are the hosts whose loss to try during a batch; nil for all.
func (r *reserve) suspects(batch Batch) []*state.Host {
	if len(batch.Hosts)*sizeOfAllChecks/r.size >= r.hosts {
		return nil
	}
	hosts := append([]*state.Host{}, r.likeliest...)
	for _, step := range batch.Steps {
		if len(hosts) < len(r.likeliest)+mostReceivers && !slices.Contains(hosts, step.To) {
			hosts = append(hosts, step.To)
		}
	}
	return hosts
}

// batchWithReserve is nextBatch, cut short until one more host's loss strands no guest.
// A loss that does so even with the first host alone is no reason for that.
func (p *pass) batchWithReserve(most int) Batch {
	excused := map[*state.Host]bool{}
	var full Batch
	// try plans a batch, and says whether it keeps the reserve.
	try := func(most int, keepIfSafe bool) (batch Batch, safe bool) {
		mark := p.Mark()
		batch = p.partOf(full, most)
		if safe = len(batch.Hosts) <= 1 || !p.exposes(batch, excused); safe && keepIfSafe {
			p.Keep()
		} else {
			p.Rollback(mark)
		}
		return batch, safe
	}
	full, safe := try(most, true)
	if safe {
		return full
	}
	mark := p.Mark()
	alone := p.nextBatch(1)
	p.during(alone, func() error {
		exposure, err := p.reserve.Exposed(p.reserve.suspects(full))
		for _, h := range append(exposure.Hosts, alone.Hosts...) {
			excused[h] = len(exposure.Hosts) > 0
		}
		return err
	})
	p.Rollback(mark)
	good, bad := 1, len(full.Hosts)
	if len(alone.Hosts) > 0 && excused[alone.Hosts[0]] {
		bad++
	}
	// Room for one host mostly costs a host or two, so the search starts from the top. A large batch may stay 2% short.
	for step := 1 + bad/50; bad-good > 1+bad/50; step *= 2 {
		size := max(bad-step, (good+bad)/2)
		if _, safe := try(size, false); safe {
			good = size
		} else {
			bad = size
		}
	}
	p.plan.ReserveLimits = p.plan.ReserveLimits || good < len(full.Hosts)
	return p.partOf(full, good)
}

// mostReplanned is the most moves of a batch whose parts are planned afresh, which finds them better moves.
const mostReplanned = 1000

// partOf makes the moves of a batch's first hosts. A large batch lends its own.
func (p *pass) partOf(full Batch, most int) Batch {
	if len(full.Steps) <= mostReplanned {
		return p.nextBatch(most)
	}
	part, stay := Batch{Hosts: full.Hosts[:most]}, map[*state.Host]bool{}
	for _, h := range full.Hosts[most:] {
		stay[h] = true
	}
	part.Steps = slices.DeleteFunc(slices.Clone(full.Steps), func(step migration.Step) bool { return stay[step.From] })
	p.closeOnly(part.Hosts)
	made := p.Apply(part.Steps...)
	if p.Close(p.waiting...); !made {
		return p.nextBatch(most)
	}
	return part
}

func (p *pass) exposes(batch Batch, excused map[*state.Host]bool) (exposes bool) {
	p.during(batch, func() (err error) {
		exposes, err = p.reserve.Exposes(p.reserve.suspects(batch), excused)
		return err
	})
	return exposes
}

// during asks about the time when a batch is out, and the waiting hosts take guests like any other.
func (p *pass) during(batch Batch, ask func() error) {
	defer p.Rollback(p.Mark())
	p.closeOnly(batch.Hosts)
	p.checks++
	p.err = cmp.Or(p.err, ask())
}

// expose makes a plan's moves again, and notes for each batch what one more failure would do.
func (s *search) expose(plan *Plan) (err error) {
	defer s.Rollback(s.Mark())
	for i := range plan.Batches {
		batch := &plan.Batches[i]
		s.ReportProgress(i, len(plan.Batches))
		s.Close(batch.Hosts...)
		s.Replay(batch.Steps)
		suspects := s.reserve.suspects(*batch)
		if batch.Exposure, err = s.reserve.Exposed(suspects); err != nil {
			return err
		}
		batch.Exhaustive = suspects == nil
		s.Open(batch.Hosts...)
	}
	return nil
}
