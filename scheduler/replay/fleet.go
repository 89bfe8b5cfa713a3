package replay

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
)

// fleet is a cloud whose size varies: by n more hosts like a node or, for n below 0, with that many of its like out of service.
type fleet struct {
	setup
	node  *inventory.Host
	zones []string
	spare []*inventory.Host // those that may go, in that order
	// tried counts a question's trials for its progress.
	tried *atomic.Int64
}

func newFleet(s setup, nodes Nodes) (f fleet, err error) {
	f = fleet{setup: s, node: nodes.Like, zones: nodes.Zones, tried: new(atomic.Int64)}
	if f.trace, err = s.trace.Held(); err != nil {
		return f, err
	}
	inUse := map[int]bool{}
	for _, guest := range s.cloud.Instances {
		inUse[guest.Host] = true
	}
	// The last go first, from each zone in turn.
	turn, inZone := map[*inventory.Host]int{}, map[string]int{}
	for _, h := range slices.Backward(s.cloud.Hosts) {
		if h.Usable() && !inUse[h.Index] && kindOf(h) == kindOf(f.node) {
			turn[h], f.spare = inZone[h.Zone], append(f.spare, h)
			inZone[h.Zone]++
		}
	}
	slices.SortStableFunc(f.spare, func(a, b *inventory.Host) int { return turn[a] - turn[b] })
	return f, nil
}

// kindOf tells hardware apart. Like machines report a little more or less RAM.
func kindOf(h *inventory.Host) [2]int64 { return [2]int64{(h.MemoryMB + 512) / 1024, h.Cores} }

// with is the setup at one size.
func (f fleet) with(n int) setup {
	s := f.setup
	switch {
	case n < 0:
		s.cloud, s.gone = s.cloud.WithDisabled(f.spare[:-n]), f.spare[:-n]
	case n > 0 && len(f.zones) == 0:
		s.cloud = s.cloud.WithAddedHosts(f.node, n)
	case n > 0:
		sites := make([]inventory.Site, n)
		for i := range sites {
			sites[i] = inventory.Site{Rack: f.node.Rack, Zone: f.zones[i%len(f.zones)]}
		}
		s.cloud = s.cloud.WithHostsAt(f.node, sites)
	}
	return s
}

// hosts counts those in service at one size.
func (f fleet) hosts(n int) int {
	for _, h := range f.cloud.Hosts {
		if h.Usable() {
			n++
		}
	}
	return n
}

// weighing is the fleet with these multipliers in place of its own.
func (f fleet) weighing(multipliers map[string]float64) fleet {
	f.cloud = new(*f.cloud)
	f.cloud.Conf = new(*f.cloud.Conf)
	filter := &f.cloud.Conf.Filter
	filter.Multipliers = maps.Clone(filter.Multipliers)
	maps.Copy(filter.Multipliers, multipliers)
	return f
}

// trial is a replay that ends at its first refusal. One by the API does not count, as no host would help.
type trial struct {
	n       int
	refusal *Refusal
	peak    amounts // of the trace's guests
}

func (f fleet) try(ctx context.Context, n int) (*trial, error) {
	s := f.with(n)
	s.options.Progress = nil
	p, err := s.newPlayer()
	if err != nil {
		return nil, err
	}
	t, load := &trial{n: n}, load{player: p}
	err = p.play(ctx, func(e *trace.Event, o outcome) bool {
		if o.forWantOfRoom() {
			refusals := newRefusals(p)
			t.refusal = new(refusals.inFull(refusals.brief(e, o), e, o))
		} else if o.host != nil {
			load.count(e)
		}
		return t.refusal == nil
	})
	if t.peak = load.peak; f.options.Progress != nil {
		f.options.Progress(int(f.tried.Add(1)), 0)
	}
	return t, err
}

// atOnce is how many trials run side by side. It does not follow the machine, since the answer would then too.
const atOnce = 2

// untilServed runs trials side by side, and gives those up to the first that serves the trace.
func untilServed(ctx context.Context, count int, try func(ctx context.Context, i int) (*trial, error)) (trials []*trial, err error) {
	for first := 0; first < count; first += atOnce {
		batch, errs := make([]*trial, min(atOnce, count-first)), make([]error, atOnce)
		later, cancel := context.WithCancel(ctx)
		var group sync.WaitGroup
		for i := range batch {
			group.Go(func() {
				if batch[i], errs[i] = try(later, first+i); i == 0 && (errs[i] != nil || batch[i].refusal == nil) {
					cancel()
				}
			})
		}
		group.Wait()
		cancel()
		for i, t := range batch {
			if trials = append(trials, t); errs[i] != nil || t.refusal == nil {
				return trials, errs[i]
			}
		}
	}
	return trials, nil
}
