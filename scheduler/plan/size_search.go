package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// sizing is the search for the fewest nodes of one kind.
type sizing struct {
	*SizeOptions
	expansion *expansion
	least     int

	best      *trial
	order     bootOrder       // the order in which best was booted
	reordered bool            // an earlier order needed more nodes
	why       *outage.Failure // why one node fewer fails, or why any number does
	small     *trial          // a trial with few nodes, for the warnings and risks if no number is enough
}

func (o *SizeOptions) quote(x *expansion) (q SizeQuote, err error) {
	s := &sizing{SizeOptions: o, expansion: x}
	if len(x.cloud.Hosts) == 0 {
		s.least = 1
	}
	for _, order := range bootOrders(o.Requests, len(x.cloud.Instances)) {
		if err := s.search(order); err != nil {
			return q, err
		}
		if s.best == nil { // the first order is the likeliest to find every guest a host
			break
		}
	}
	best, shown := s.best, cmp.Or(s.best, s.small)
	q = SizeQuote{Quote: x.quote(best), Hosts: len(x.cloud.Hosts), Left: []Leftover{}, Unprotected: shown.checker.Unprotected()}
	q.risks = shown.checker.Risks()
	if s.why != nil {
		q.LimitedBy, q.Reason = s.why.Limit, s.why.Reason
	}
	if best == nil {
		q.Reason, q.warnings = whyNeverEnough(x.node, s.why), shown.Warnings()
		return q, nil
	}
	q.Order = x.orderLines(best)
	q.Hosts, q.Left, q.cloud = len(best.Hosts), best.leftovers(o.Losses), best.Saved()
	if lost, loss := best.checker.WorstForCeph(); loss != nil {
		q.Ceph = &WorstCephLoss{outage.NamesOf(lost), *loss}
	}
	q.LimitedBy = cmp.Or(q.LimitedBy, tightest(q.Left).Resource)
	q.warnings = append(best.warnings(fmt.Sprintf("with %d more %s", best.added, q.Node)), best.ramWarnings(o.Losses)...)
	if s.reordered {
		q.BootOrder = s.order.steps()
		return q, nil
	}
	q.BootOrder, err = neededOrder(s.order, o.Requests, func(order bootOrder) (*trial, error) { return s.try(best.added, order, (*outage.Checker).Check) })
	return q, err
}

// search tries one boot order. Once a number is known, another order need only be tried with fewer.
func (s *sizing) search(order bootOrder) (err error) {
	if s.best != nil {
		if s.best.added == s.least {
			return nil
		}
		if t, err := s.try(s.best.added-1, order, (*outage.Checker).Check); err != nil || t.check.Failure != nil {
			return err
		}
	}
	try := func(n int, verify verification) (*trial, error) {
		if s.best != nil { // that many are known to pass, though more may fail
			n = min(n, s.best.added-1)
		}
		t, err := s.try(n, order, verify)
		// Keep the first trial, since later ones may be unrealistically large. A new cloud needs a few nodes before Ceph works.
		if n == s.least || s.least > 0 && n <= fewNodes {
			s.small = t
		}
		if err == nil && t.check.Failure == nil && s.expansion.isLarge() {
			s.small = nil // some number is enough
		}
		return t, err
	}
	var best *trial
	if x := s.expansion; x.isLarge() {
		large := &interpolation{hosts: len(x.cloud.Hosts)}
		best, s.why, err = large.fewestNodes(s.least, x.stepsOf(order).share(order.guests()), func(n int) (*trial, error) { return try(n, nil) })
		if best != nil && err == nil {
			best.checker.AnyPlan = false
			best.check, err = best.checker.Check() // for its warnings
		}
	} else {
		best, s.why, err = fewestNodes(s.least, try)
	}
	s.best, s.order, s.reordered = best, order, s.best != nil
	return err
}

func (s *sizing) try(n int, order bootOrder, verify verification) (t *trial, err error) {
	x := s.expansion
	if x.isLarge() {
		t, err = x.measure(n, x.stepsOf(order))
	} else {
		t, err = x.try(n, func(t *trial) (*outage.Failure, error) { return t.bootAll(order) }, verify)
	}
	switch {
	case err != nil:
	case s.DataGB > 0 && len(t.Cloud.CephCluster().OSDs) == 0:
		t.check.Failure = &outage.Failure{Limit: t.Storage().Limit, Reason: "no host has OSDs to store the data"}
	case t.check.Failure == nil && s.Headroom > 0:
		left := t.leftovers(s.Losses)
		t.check.Failure = lacksHeadroom(left, s.Headroom)
		// No more load counts than would leave the headroom.
		t.took = min(t.took, (1+x.stepsOf(order).share(order.guests()))*(1-s.Headroom)/(1-tightest(left).Share())-1)
	}
	return t, err
}

// stepsOf makes each guest a step. A multi-create boots in the step of its first guest. After the last, the order starts again.
func (p *planner) stepsOf(order bootOrder) stepwise {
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
			return t.boot(shape, b)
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

func (t *trial) bootAll(order bootOrder) (failure *outage.Failure, err error) {
	t.Expect(order.guests())
	for _, b := range order {
		shape, err := t.shapeOf(b) // also after a failure, since bad input comes first
		if err != nil {
			return nil, err
		}
		if failure == nil {
			failure = t.boot(shape, b)
		}
	}
	return failure, nil
}

func (t *trial) boot(shape *state.Shape, b batch) *outage.Failure {
	if b.Atomic && b.Count > 1 {
		_, refusal := t.BootAll(shape, b.Count, b.GuestName)
		return noValidHost(b.Name, refusal)
	}
	for n := b.from; n < b.to; n++ {
		if name := b.GuestName(n); t.Boot(shape, name) == nil {
			return noValidHost(name, t.Refuse(shape))
		}
	}
	return nil
}
