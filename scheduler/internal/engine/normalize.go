package engine

import (
	"slices"
	"sort"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// The ways to scale a weigher's values to 0..1.
const (
	normalizeNova = "nova" // against the other candidates' extremes
	normalizeRank = "rank" // by place in the order alone, as oVirt does
	normalizeHost = "host" // against the host's own size, as Kubernetes does
)

// shares gives what one weigher adds to each host's weight. The next call reuses the slice.
func (s *scan) shares(measure *state.Measure, normalize string) []float64 {
	s.values = s.values[:0]
	for _, h := range s.hosts {
		s.values = append(s.values, measure.Raw(h))
	}
	if len(s.hosts) == 0 {
		return nil
	}
	switch {
	case normalize == normalizeRank:
		scaleByRank(s.values)
	case normalize == normalizeHost && measure.Full != nil:
		for i, h := range s.hosts {
			s.values[i] = span{0, max(measure.Full(h), 0)}.scale(s.values[i])
		}
	default:
		extremes := span{slices.Min(s.values), slices.Max(s.values)}.of(measure)
		for i, raw := range s.values {
			s.values[i] = extremes.scale(raw)
		}
	}
	for i, h := range s.hosts {
		s.values[i] *= measure.Multipliers[h.Index]
	}
	return s.values
}

// span is the lowest and highest value of a weigher.
type span struct{ low, high float64 }

// of is the span that Nova scales this measure by.
func (s span) of(measure *state.Measure) span {
	if measure.FromZero {
		s.low = 0
	}
	return s
}

// scale is nova.weights.normalize.
func (s span) scale(raw float64) float64 {
	if s.low == s.high {
		return 0
	}
	return (raw - s.low) / (s.high - s.low)
}

// scaleByRank replaces each value by the share of the others that are below it.
func scaleByRank(values []float64) {
	sorted := slices.Sorted(slices.Values(values))
	places := span{0, float64(len(values) - 1)}
	for i, value := range values {
		values[i] = places.scale(float64(sort.SearchFloat64s(sorted, value)))
	}
}
