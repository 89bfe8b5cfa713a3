package plan

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// sizing is the search for the fewest nodes of one kind.
type sizing struct {
	*sizer
	expansion *expansion
	least     int // fewer lack the RAM, the CPUs or the OSDs

	best      *trial
	order     bootOrder       // the order in which best was booted
	reordered bool            // an earlier order needed more nodes
	why       *outage.Failure // why one node fewer fails, or why any number does
	small     *trial          // a trial with few nodes, for the warnings and risks if no number is enough
}

// fewest quotes one kind of node.
func (z *sizer) fewest(x *expansion, fits []fit) (q SizeQuote, err error) {
	s, fewest := &sizing{sizer: z, expansion: x}, 0
	if len(x.cloud.Hosts) == 0 {
		fewest = 1
	}
	s.least = max(fewest, z.boundsOf(x, fits).fewest())
	for _, order := range z.orders {
		if err := s.search(order); err != nil {
			return q, err
		}
		if s.best == nil { // the first order is the likeliest to find every guest a host
			q = notEnough(x, s.small)
			q.LimitedBy, q.Reason = s.why.Limit, whyNeverEnough(x.node, s.why)
			return q, nil
		}
	}
	spared, err := s.withSpares(fits)
	if err != nil {
		return q, err
	}
	if spared != nil && z.LargeGuests {
		s, spared = spared, nil
	}
	if s.why == nil && s.best.added > fewest {
		t, err := s.try(s.best.added-1, s.order, anyPlan)
		if err != nil {
			return q, err
		}
		s.why = t.check.Failure
	}
	if q = z.describe(s.best, s.order, s.why); spared != nil {
		q.WithLargeGuests = q.cheaper(spared.expansion.orderLines(spared.best))
	}
	if s.reordered {
		q.BootOrder = s.order.steps()
		return q, nil
	}
	q.BootOrder, err = z.neededOrder(s.best, s.order, func(order bootOrder) (*trial, error) { return s.try(s.best.added, order, anyPlan) })
	return q, err
}

// neededOrder gives the order that works, unless others are seen to work too. Guests in no order cost a look at
// every host each, so where that is too many, it gives the order untried.
func (z *sizer) neededOrder(t *trial, works bootOrder, try func(bootOrder) (*trial, error)) ([]BootStep, error) {
	const mostLooks = 20_000_000
	if len(works)*len(t.Hosts) > mostLooks {
		return works.steps(), nil
	}
	return neededOrder(works, z.requests, try)
}

// notEnough is the quote of nodes of which no number is enough. shown gives its warnings and risks.
func notEnough(x *expansion, shown *trial) SizeQuote {
	quote := x.quote(nil)
	quote.Node = kindNames(x.nodes, x.enlarged.nodes)
	return SizeQuote{
		Quote: quote, Order: []OrderLine{}, Hosts: len(x.cloud.Hosts), Left: []Leftover{},
		Unprotected: shown.checker.Unprotected(), risks: shown.checker.Risks(), warnings: shown.Warnings(),
	}
}

// describe gives the quote of a trial that passed. why is what fewer nodes lack, if that is known.
func (z *sizer) describe(t *trial, order bootOrder, why *outage.Failure) SizeQuote {
	q := SizeQuote{
		Quote: t.of.quote(t), Order: t.of.orderLines(t), Hosts: len(t.Hosts), Left: t.leftovers(z.Losses),
		Unprotected: t.checker.Unprotected(), risks: t.checker.Risks(), cloud: z.saved(t, order),
	}
	if q.LimitedBy = tightest(q.Left).Resource; why != nil {
		q.LimitedBy, q.Reason = why.Limit, why.Reason
	}
	if lost, loss := t.checker.WorstForCeph(); loss != nil {
		q.Ceph = &WorstCephLoss{outage.NamesOf(lost), *loss}
	}
	q.warnings = append(t.warnings(fmt.Sprintf("with %d more %s", t.added, q.Node)), t.ramWarnings(z.Losses)...)
	return q
}

// search tries one boot order. Once a number is known, another order need only be tried with fewer.
func (s *sizing) search(order bootOrder) (err error) {
	if s.best != nil {
		if s.best.added == s.least {
			return nil
		}
		if t, err := s.try(s.best.added-1, order, anyPlan); err != nil || t.check.Failure != nil {
			return err
		}
	}
	try := func(n int, verify verification) (*trial, error) {
		if s.best != nil { // that many are known to pass, though more may fail
			n = min(n, s.best.added-1)
		}
		t, err := s.try(n, order, verify)
		// Keep the first trial, since later ones may be unrealistically large. A new cloud needs a few nodes before Ceph works.
		if s.small == nil || len(s.expansion.cloud.Hosts) == 0 && n <= fewNodes {
			s.small = t
		}
		if err == nil && t.check.Failure == nil {
			s.small = t // some number is enough, and a large trial takes much memory
		}
		return t, err
	}
	var best *trial
	if x := s.expansion; x.isLarge() {
		large := &interpolation{hosts: len(x.cloud.Hosts)}
		best, s.why, err = large.fewestNodes(s.least, s.stepsOf(order).share(order.guests()), func(n int) (*trial, error) { return try(n, nil) })
		if best != nil && err == nil {
			err = best.checkAsNova()
		}
	} else {
		best, s.why, err = fewestNodes(s.least, try)
	}
	s.best, s.order, s.reordered = best, order, s.best != nil
	return err
}

func (s *sizing) try(n int, order bootOrder, verify verification) (*trial, error) {
	if !s.expansion.isLarge() {
		return s.sizer.try(s.expansion, counts{n}, order, verify)
	}
	load := s.stepsOf(order)
	t, err := s.expansion.measure(n, load)
	if err != nil {
		return nil, err
	}
	if t.check.Failure == nil && s.Headroom > 0 { // no more load counts than would leave the headroom
		t.took = min(t.took, (1+load.share(order.guests()))*(1-s.Headroom)/(1-tightest(t.leftovers(s.Losses)).Share())-1)
	}
	s.judge(t, everything)
	return t, nil
}

// try is the test that every purchase must pass.
func (z *sizer) try(x *expansion, nodes counts, order bootOrder, verify verification) (*trial, error) {
	t, err := x.tryOrder(nodes, func(t *trial) (*outage.Failure, error) { return z.bootAll(t, order) }, verify)
	if err == nil {
		z.judge(t, everything)
	}
	return t, err
}

func everything(Leftover) bool { return true }

// judge adds what size asks for besides the losses. The headroom is asked of the resources that count.
func (z *sizer) judge(t *trial, counts func(Leftover) bool) {
	switch {
	case (z.DataGB > 0 || z.buysOSDs && t.Storage().Used() > 0) && len(t.Cloud.CephCluster().OSDs) == 0:
		t.check.Failure = &outage.Failure{Limit: t.Storage().Limit, Reason: "no host has OSDs to store the data"}
	case t.check.Failure == nil && z.Headroom > 0:
		t.check.Failure = lacksHeadroom(slices.DeleteFunc(t.leftovers(z.Losses), func(left Leftover) bool { return !counts(left) }), z.Headroom)
		t.lacksHeadroom = t.check.Failure != nil
	}
}

// stepsOf makes each guest a step. A multi-create boots in the step of its first guest. After the last, the order starts again.
func (z *sizer) stepsOf(order bootOrder) stepwise {
	p := z.planner
	var runningMB int64
	for _, h := range p.today.Hosts {
		runningMB += max(h.GuestRAMMB(), h.MemoryMB/4) // an empty cloud has no load to compare with
	}
	ends := make([]int, len(order)) // each batch's last step
	for i, steps := 0, 0; i < len(order); i++ {
		steps += order[i].to - order[i].from
		ends[i] = steps
	}
	on := func(t *trial) (outage.Growth, error) {
		t.Expect(order.guests())
		for _, b := range order { // on another trial, since a hint warns if the guest that it names has not booted yet
			if _, err := p.today.shapeOf(b); err != nil {
				return nil, err
			}
		}
		return func(step int) *outage.Failure {
			if len(order) == 0 {
				return nil
			}
			step = (step-1)%ends[len(ends)-1] + 1
			i, _ := slices.BinarySearch(ends, step)
			b := order[i]
			if n := b.to - 1 - (ends[i] - step); !b.Atomic {
				b.from, b.to = n, n+1
			} else if n > b.from {
				return nil
			}
			shape, err := t.shapeOf(b)
			if err != nil { // a hint's name has come to mean two guests
				return &outage.Failure{Limit: "hints", Reason: err.Error()}
			}
			return z.boot(t, shape, b)
		}, nil
	}
	return stepwise{on, order.guests(), func(steps int) (share float64) {
		for steps > 0 && len(order) > 0 {
			head, _ := order.split(steps)
			for _, b := range head {
				share += float64(b.to-b.from) * float64(b.Flavor.RAMMB) / float64(max(1, runningMB))
			}
			steps -= head.guests()
		}
		return share
	}}
}

func (t *trial) shapeOf(b batch) (*state.Shape, error) {
	shape, err := t.Shape(b.Spec)
	if err != nil {
		return nil, fmt.Errorf("%srequest %s: %w", state.Prefix(b.At), b.Name, err)
	}
	return shape, nil
}

func (z *sizer) bootAll(t *trial, order bootOrder) (failure *outage.Failure, err error) {
	t.Expect(order.guests())
	for _, b := range order {
		if failure != nil && b.Hints == nil && b.Group == nil {
			continue // it compiled when it was sized up
		}
		shape, err := t.shapeOf(b) // also after a failure, since bad input comes first
		if err != nil {
			return nil, err
		}
		if failure == nil {
			failure = z.boot(t, shape, b)
		}
	}
	return failure, nil
}

func (t *trial) boot(shape *state.Shape, b batch) *outage.Failure {
	if b.Atomic && b.Count > 1 {
		_, refusal := t.BootAll(shape, b.Count, b.GuestName)
		if refusal != nil {
			t.partly = refusal.Before
		}
		return noValidHost(b.Name, refusal)
	}
	for n := b.from; n < b.to; n++ {
		if name := b.GuestName(n); t.Boot(shape, name) == nil {
			return noValidHost(name, t.Refuse(shape))
		}
	}
	return nil
}
