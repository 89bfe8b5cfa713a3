package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// tie is how near the best a weight must be to count as equal. Of equals, the first in the inventory wins.
const tie = 1e-9

// scan is one weighing of some hosts. It is the definition of the right answer,
// which the tree must equal. Its slices are reused from pick to pick.
type scan struct {
	hosts   []*state.Host // in inventory order
	weights []float64
	values  []float64
}

func (e *Engine) pickByScan(shape *state.Shape) *state.Host {
	if retries(shape) {
		return e.pickWithAlternates(shape)
	}
	s := e.candidates(shape)
	return e.choose(s, shape, func(h *state.Host) bool { return state.Passes(shape.Late, h) }, false)
}

func (e *Engine) candidates(shape *state.Shape) *scan {
	s := &e.scanning
	s.hosts = s.hosts[:0]
	for i := range shape.Hosts.All() {
		if h := e.Hosts[i]; h.Available && state.Passes(shape.Filters, h) {
			s.hosts = append(s.hosts, h)
		}
	}
	return s
}

// choose weighs the scan's hosts and takes the best of those that can build the guest.
func (e *Engine) choose(s *scan, shape *state.Shape, builds func(*state.Host) bool, multiCreate bool) *state.Host {
	if !e.options.Chance && s.unweighable(shape) != nil {
		return nil
	}
	s.weights = slices.Grow(s.weights[:0], len(s.hosts))[:len(s.hosts)]
	clear(s.weights)
	for _, weigher := range shape.Weighers {
		if e.options.Chance || weigher.MultiCreateOnly && !multiCreate {
			continue
		}
		for i, share := range s.shares(weigher, e.options.Normalize) {
			s.weights[i] += share
		}
	}
	if e.random != nil {
		return e.chooseAtRandom(s, builds)
	}
	return s.best(builds)
}

// unweighable finds a weigher that makes Nova fail the boot. Nova does not weigh a lone host.
func (s *scan) unweighable(shape *state.Shape) *state.Weigher {
	for _, weigher := range shape.Weighers {
		if weigher.Missing != nil && len(s.hosts) > 1 &&
			slices.ContainsFunc(s.hosts, func(h *state.Host) bool { return weigher.Missing.Has(h.Index) }) {
			return weigher
		}
	}
	return nil
}

func (s *scan) best(builds func(*state.Host) bool) *state.Host {
	best := math.Inf(-1)
	for i, h := range s.hosts {
		if s.weights[i] > best && builds(h) {
			best = s.weights[i]
		}
	}
	for i, h := range s.hosts {
		if best-s.weights[i] <= tie && s.weights[i] <= best && builds(h) {
			return h
		}
	}
	return nil
}

// ranking lists the scan's positions, heaviest first.
func (s *scan) ranking() []int {
	order := make([]int, len(s.hosts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.weights[b], s.weights[a]) })
	return order
}

// chooseAtRandom follows SchedulerManager._get_sorted_hosts. The chance scheduler
// is the case where all weigh the same and are shuffled.
func (e *Engine) chooseAtRandom(s *scan, builds func(*state.Host) bool) *state.Host {
	if len(s.hosts) == 0 {
		return nil
	}
	conf, order := &e.Cloud.Conf.Filter, s.ranking()
	if conf.ShuffleBest || e.options.Chance {
		tied := 1
		for tied < len(order) && s.weights[order[0]]-s.weights[order[tied]] <= tie {
			tied++
		}
		e.random.Shuffle(tied, func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	chosen := s.hosts[order[e.random.IntN(int(min(max(conf.HostSubsetSize, 1), int64(len(order)))))]]
	if builds(chosen) {
		return chosen
	}
	for _, i := range order {
		if builds(s.hosts[i]) {
			return s.hosts[i]
		}
	}
	return nil
}
