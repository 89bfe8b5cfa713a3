package search

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

func (s *solver) stacks() bool {
	return slices.ContainsFunc(s.Terms, func(t model.Term) bool { return slices.Min(t.Weight) < 0 })
}

// chords gives the slope of each stacking term from an empty host to the fullest possible.
func (s *solver) chords() [][]float64 {
	chords := make([][]float64, len(s.Terms))
	for t, term := range s.Terms {
		chords[t] = make([]float64, len(s.Hosts))
		for host, weight := range term.Weight {
			if weight < 0 {
				chords[t][host] = weight * (2*term.Start[host] + s.Highest(term, host))
			}
		}
	}
	return chords
}

// straightPrice is a guest's price with the stacking terms at their chords.
func (s *solver) straightPrice(chords [][]float64, kind, host int) float64 {
	price := 0.0
	if prices := s.Kinds[kind].Price; prices != nil {
		price = prices[host]
	}
	for t := range s.Terms {
		price += float64(chords[t][host] * s.Terms[t].Amount[kind])
	}
	return price
}
