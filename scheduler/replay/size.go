package replay

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Nodes are the hosts to add.
type Nodes struct {
	Like  *inventory.Host // a host or template, whose settings they have
	Zones []string        // which they join in turn; by default, that of Like
}

// Sizing says how many hosts serve a trace with no refusal, but for those of Nova's API.
type Sizing struct {
	Node string `json:"node"`
	Add  *int   `json:"add"` // nil: no number is enough
	// Needed is the hosts in service with which a replay refuses nothing, while with one fewer it does.
	// Every number from there to ServesUpTo was tried, and serves. It is below the present number if hosts like the node can go.
	Needed     *int `json:"hosts_needed"`
	ServesUpTo int  `json:"serves_up_to"`
	// Lucky is a smaller number that serves although more hosts refuse again, or nil.
	Lucky *int `json:"lucky"`
	// LowerBound is the fewest hosts whose sum of BoundBy holds the peak.
	LowerBound int    `json:"lower_bound"`
	BoundBy    string `json:"bound_by"`
	// Proved says that every number below Lucky, or else Needed, refuses. If the present hosts refuse, fewer than those are not tried.
	Proved bool `json:"proved"`
	// Short is the first refusal on ShortHosts: one host fewer, or the most that were tried. It is nil if no host can go.
	Short      *Refusal `json:"short"`
	ShortHosts int      `json:"short_hosts"`
}

// Size finds how many hosts serve the trace, and replays it with those added. If no number does, it replays it as it is.
func Size(ctx context.Context, cloud *inventory.Cloud, t *trace.Trace, nodes Nodes, options scheduler.Options) (*Result, error) {
	f, err := newFleet(newSetup(cloud, t, options), nodes)
	if err != nil {
		return nil, err
	}
	b, err := f.enough(ctx)
	if err != nil {
		return nil, err
	}
	sizing, add := &Sizing{Node: nodes.Like.Name, Proved: b.proved}, 0
	if b.serves != nil {
		if err := b.confirm(ctx); err != nil {
			return nil, err
		}
		add, b.demand = max(0, b.serves.n), b.serves.peak
		sizing.Add, sizing.Needed, sizing.ServesUpTo, sizing.Lucky = &add, b.needed(), f.hosts(b.servesUpTo), b.lucky
	}
	if b.refuses != nil {
		sizing.Short, sizing.ShortHosts = b.refuses.refusal, f.hosts(b.refuses.n)
	}
	least, resource, err := f.lowerBound(b.demand)
	if err != nil {
		return nil, err
	}
	sizing.LowerBound, sizing.BoundBy = f.hosts(least), resource
	s := f.with(add)
	s.options.Progress = nil
	result, err := s.run(ctx)
	if err == nil {
		result.Sizing = sizing
	}
	return result, err
}

// bracket closes in on a size that serves while one fewer does not.
type bracket struct {
	fleet
	demand          amounts
	least           int    // no smaller size can serve
	refuses, serves *trial // nil until one is found
	refused         map[int]bool
	proved          bool // see Sizing.Proved
	servesUpTo      int  // a size
	lucky           *int // see Sizing.Lucky
}

func (f fleet) newBracket() (b *bracket, err error) {
	b = &bracket{fleet: f, refused: map[int]bool{}}
	if b.demand, err = f.demand(); err == nil {
		b.least, _, err = f.lowerBound(b.demand)
	}
	return b, err
}

// below is the greatest size that is known to refuse.
func (b *bracket) below() int {
	if b.refuses == nil {
		return b.least - 1
	}
	return max(b.least-1, b.refuses.n)
}

// probe tries sizes in rising order, up to the first that serves.
func (b *bracket) probe(ctx context.Context, sizes ...int) error {
	sizes = slices.Compact(sizes)
	trials, err := untilServed(ctx, len(sizes), func(ctx context.Context, i int) (*trial, error) { return b.try(ctx, sizes[i]) })
	if err != nil {
		return err
	}
	for _, t := range trials {
		if t.refusal == nil {
			b.serves = t
		} else {
			b.refuses, b.refused[t.n] = t, true
		}
	}
	return nil
}

// fewest starts with the present hosts, so that it never adds to a cloud that serves, nor takes from one that does not.
func (f fleet) fewest(ctx context.Context) (*bracket, error) {
	b, err := f.newBracket()
	if err == nil && b.least <= 0 {
		err = b.probe(ctx, 0)
	}
	if err != nil {
		return nil, err
	}
	return b, b.narrow(ctx)
}

// most is the greatest size to try. With a host for each event, more could only help Ceph.
func (f fleet) most() int {
	return max(0, min(plan.MostNodes, inventory.MaxHosts-len(f.cloud.Hosts), max(256, f.trace.Events)))
}

// needed is the hosts in service that serve, or nil.
func (b *bracket) needed() *int {
	if b.serves == nil {
		return nil
	}
	return new(b.hosts(b.serves.n))
}

// narrow strides up from the lower bound, which is often near, and then cuts what is left in three.
func (b *bracket) narrow(ctx context.Context) error {
	most := b.most()
	for stride := 1; ; stride *= 16 {
		low, high := b.below(), most+1
		if b.serves != nil {
			high = b.serves.n
		}
		if high-low <= 1 {
			return b.prove(ctx)
		}
		stride = min(stride, most+1)
		sizes := []int{min(low+stride, high-1), min(low+4*stride, high-1)}
		if b.serves != nil && high-low <= 8*stride {
			sizes = []int{low + (high-low+1)/3, low + 2*(high-low)/3}
		}
		if err := b.probe(ctx, sizes...); err != nil {
			return err
		}
	}
}

// prove tries every smaller size, where that is quick.
func (b *bracket) prove(ctx context.Context) error {
	const quickEvents = 1_000_000
	if b.serves == nil {
		return nil
	}
	var untried []int
	first := b.least
	if b.refused[0] {
		first = 1
	}
	for n := first; n < b.serves.n; n++ {
		if !b.refused[n] {
			untried = append(untried, n)
		}
	}
	// To set up a host takes about as long as ten events.
	if b.proved = len(untried)*(b.trace.Events+10*b.hosts(b.serves.n)) <= quickEvents; !b.proved {
		return nil
	}
	return b.probe(ctx, untried...)
}

// enough is fewest, raised until the next few sizes serve too. One more host changes every later choice,
// so the fewest may serve by luck, which a real cloud would not repeat.
func (f fleet) enough(ctx context.Context) (*bracket, error) {
	b, err := f.fewest(ctx)
	if err != nil || b.serves == nil {
		return b, err
	}
	const mostClimb = 64
	fewest := b.serves.n
	nextFew, last := min(8, 3+f.hosts(fewest)/50), min(fewest+mostClimb, f.most())
	if fewest <= 0 { // the present hosts serve, so none is added
		last = 0
	}
	var refused *trial // the latest, until a size after it serves
	b.servesUpTo = fewest
	for n := fewest; ; {
		goal := last
		if refused == nil {
			goal = min(last, b.serves.n+nextFew)
		}
		if n >= goal {
			return b, nil
		}
		trials, err := f.tryEach(ctx, n+1, min(atOnce, goal-n))
		if err != nil {
			return nil, err
		}
		for _, t := range trials {
			switch n = t.n; {
			case t.refusal != nil:
				refused = t
			case refused != nil:
				b.refuses, b.serves, b.servesUpTo, b.lucky, refused = refused, t, n, new(f.hosts(fewest)), nil
			default:
				b.servesUpTo = n
			}
		}
	}
}

// tryEach tries some sizes in a row, side by side.
func (f fleet) tryEach(ctx context.Context, first, count int) ([]*trial, error) {
	trials := make([]*trial, count)
	group, ctx := errgroup.WithContext(ctx)
	for i := range trials {
		group.Go(func() (err error) {
			trials[i], err = f.try(ctx, first+i)
			return err
		})
	}
	return trials, group.Wait()
}

// confirm finds the first refusal on one host fewer.
func (b *bracket) confirm(ctx context.Context) error {
	n := b.serves.n
	if b.refuses != nil && b.refuses.n == n-1 {
		return nil
	}
	if b.refuses = nil; n <= -len(b.spare) {
		return nil
	}
	return b.probe(ctx, n-1)
}
