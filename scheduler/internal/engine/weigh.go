package engine

import "github.com/novacalc/novacalc/scheduler/internal/state"

// Weighed is a candidate's weight and where it comes from.
type Weighed struct {
	Host   *state.Host
	Weight float64
	Shares []Share
}

// Share is one weigher's part in a weight.
type Share struct {
	Weigher                 string
	Raw, Multiplier, Weight float64
}

// Weigh lists the candidates, heaviest first.
func (e *Engine) Weigh(shape *state.Shape) []Weighed {
	s := e.candidates(shape)
	s.weights = make([]float64, len(s.hosts))
	shares := make([][]Share, len(s.hosts))
	for _, measure := range shape.Measures {
		if measure.MultiCreateOnly {
			continue
		}
		for i, share := range s.shares(measure, e.options.Normalize) {
			h := s.hosts[i]
			s.weights[i] += share
			shares[i] = append(shares[i], Share{measure.Name, measure.Raw(h), measure.Multipliers[h.Index], share + 0}) // +0 turns -0 into 0
		}
	}
	weighed := make([]Weighed, len(s.hosts))
	for place, i := range s.ranking() {
		weighed[place] = Weighed{s.hosts[i], s.weights[i], shares[i]}
	}
	return weighed
}
