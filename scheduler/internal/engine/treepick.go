package engine

import "github.com/novacalc/novacalc/scheduler/internal/state"

// weight repeats the scan's arithmetic. The conversion keeps a CPU from fusing the product into the sum.
func (t *tree) weight(host int32) (sum float64) {
	for j, raw := range t.spansOf(t.leaves + int(host)) {
		sum += float64(t.scales[j].scale(raw.low) * t.measures[j].Multipliers[host])
	}
	return sum
}

// pickFor gives the first candidate that ties with the heaviest. It is sure if the shape admits both.
func (t *tree) pickFor(shape *state.Shape) (host *state.Host, sure bool) {
	winner := t.nodes[1].winner
	if winner == nobody {
		return nil, true
	}
	most, n := t.weight(winner), 1
	for n < t.leaves {
		n *= 2
		left := t.nodes[n].winner
		if left != t.nodes[n/2].winner && (left == nobody || most-t.weight(left) > tie) {
			n++
		}
	}
	best, first := t.state.Hosts[winner], t.state.Hosts[n-t.leaves]
	return first, shape.Admits(best) && (first == best || shape.Admits(first))
}

// scalesHoldFor reports that a shape with fewer candidates than the tree's has the same extremes.
func (t *tree) scalesHoldFor(shape *state.Shape) bool {
	if t.nodes[1].winner == nobody {
		return true
	}
	for j, measure := range t.measures {
		extremes := t.spansOf(1)[j]
		if !shape.Candidate(t.hostAt(j, extremes.high)) || !measure.FromZero && !shape.Candidate(t.hostAt(j, extremes.low)) {
			return false
		}
	}
	return true
}

// hostAt finds the first host at one of the two extremes of a measure.
func (t *tree) hostAt(measure int, extreme float64) *state.Host {
	n := 1
	for n < t.leaves {
		n *= 2
		if left := t.spans[n*len(t.measures)+measure]; left.high != extreme && left.low != extreme {
			n++
		}
	}
	return t.state.Hosts[n-t.leaves]
}
