package plan

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// largeCloud is the number of hosts from which a count of nodes is interpolated. There, a trial costs much,
// and the load that a cloud takes grows evenly with its nodes.
const largeCloud = 200

func (p *planner) isLarge() bool { return len(p.cloud.Hosts) >= largeCloud }

// stepwise is a load that comes in steps, and could go on after its last.
type stepwise struct {
	on    func(*trial) (outage.Growth, error)
	steps int
	// share is the load after some steps, as a share of what the cloud holds today.
	share func(steps int) float64
}

// grow adds n nodes, and as much of the load as keeps the reserve. expected is about how many steps that is.
func (x *expansion) grow(n int, load stepwise, expected int) (t *trial, grown outage.Grown, err error) {
	t, err = x.fill(n, func(t *trial) (*outage.Failure, error) {
		growth, err := load.on(t)
		if failure := t.lacksStorage(); failure != nil || err != nil {
			grown = outage.Grown{Next: failure, Already: true, Check: outage.Check{Failure: failure}}
			return nil, err
		}
		grown, err = t.checker.Grow(load.steps, expected, growth)
		return nil, err
	})
	return t, grown, err
}

// measure is try for a large cloud. It also finds how much load the nodes take, be that less than they must or more.
func (x *expansion) measure(n int, load stepwise) (*trial, error) {
	for {
		t, err := x.openWith(counts{n}, x.reserves)
		if err != nil {
			return nil, err
		}
		growth, err := load.on(t)
		if t.check.Failure = t.lacksStorage(); t.check.Failure != nil || err != nil {
			return t, err
		}
		t.checker.AnyPlan = true
		grown, err := t.checker.Grow(load.steps, load.steps, growth)
		if err != nil {
			return nil, err
		}
		t.check, t.took = grown.Check, load.share(grown.Steps)
		// The next trial starts from these reserves. With a little to spare, it seldom has to be made twice.
		const spare = 1.0 / 400
		raised := x.raise(&x.reserves, t, spare)
		if t.check.Failure = grown.Next; grown.Next != nil {
			return t, t.Err()
		}
		if !raised {
			more, err := t.checker.Further(load.steps/2+1, func(step int) *outage.Failure { return growth(load.steps + step) })
			t.took = load.share(load.steps + more)
			return t, err
		}
	}
}

// interpolation finds the fewest nodes from what its trials took.
type interpolation struct {
	hosts int
	// within is how many nodes more than the fewest will do.
	within int
	trials []measured
}

type measured struct {
	nodes int
	took  float64
}

// trustedEstimates is how many trials go just where the estimate says. Later ones take ever longer strides,
// so that poor estimates cost no more than halving would.
const trustedEstimates = 5

// fewestNodes is the function of that name, for a large cloud.
func (s *interpolation) fewestNodes(least int, load float64, try func(n int) (*trial, error)) (best *trial, why *outage.Failure, err error) {
	low, high, stride, passed := least-1, MostNodes+1, 1, false // low fails, and high passes
	var failures lastingFailure
	for tries := 0; high-low > 1; tries++ {
		estimate, known := s.nodesFor(load)
		if passed && known && s.within > 0 && float64(high)-estimate <= float64(s.within) {
			break
		}
		if tries > 0 && !known || tries >= trustedEstimates {
			stride *= 2
		}
		n, step := int(math.Ceil(estimate))+s.within/4, min(stride, (high-low)/2)
		if best == nil {
			n = min(max(n, low+stride), MostNodes)
		} else {
			n = min(max(n, low+step), high-step)
		}
		t, err := try(n)
		if err != nil {
			return nil, nil, err
		}
		s.trials = append(s.trials, measured{n, t.took})
		if passed = t.check.Failure == nil; passed {
			best, high = t, n
		} else if why, low = t.check.Failure, n; best == nil && failures.lasts(t) {
			break
		}
	}
	return best, why, nil
}

// nodesFor estimates the nodes that take a load, from the last trial. If nothing is known, it gives that trial's nodes.
func (s *interpolation) nodesFor(load float64) (nodes float64, known bool) {
	if len(s.trials) == 0 {
		return 0, false
	}
	last, more := s.trials[len(s.trials)-1], 0.0
	if known = len(s.trials) == 1; known { // as if a node were half as large again as the average host
		more = min((load-last.took)/(1+last.took), 1) * float64(s.hosts) / 1.5
	}
	for _, other := range slices.Backward(s.trials) {
		apart := float64(last.nodes - other.nodes)
		if slope := (last.took - other.took) / apart; slope > 0 && apart != 0 {
			more, known = (load-last.took)/slope, true
			if math.Abs(apart) > max(math.Abs(more), float64(s.hosts)/100) { // chance would sway the slope to a nearer one
				break
			}
		}
	}
	return min(max(0, float64(last.nodes)+more), MostNodes), known
}
