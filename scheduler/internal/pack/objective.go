package pack

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func (b *batch) addObjective() error {
	switch b.options.Objective {
	case Pack:
		b.problem.Goal = model.FewestHosts
	case Spread:
		b.problem.Goal = model.LeastCost
		b.addUnevenness()
	case Cost:
		b.problem.Goal = model.LeastCost
		return b.addCosts()
	}
	return nil
}

func (b *batch) newTerm(weight float64) model.Term {
	return model.Term{
		Amount: make([]float64, len(b.kinds)), Start: make([]float64, len(b.Hosts)),
		Weight: slices.Repeat([]float64{weight}, len(b.Hosts)),
	}
}

func (b *batch) addTerm(term model.Term) {
	if slices.Max(term.Amount) > 0 {
		b.problem.Terms = append(b.problem.Terms, term)
	}
}

// addUnevenness sums capacity x (share used)^2 over the hosts, for CPUs and
// RAM, with capacity in mean hosts. It is least when all are equally full.
func (b *batch) addUnevenness() {
	for _, class := range []string{inventory.VCPU, inventory.PCPU, inventory.MemoryMB} {
		term, index, mean := b.newTerm(0), state.StandardIndex(class), 0.0
		for k, kind := range b.kinds {
			term.Amount[k] = float64(kind.shape.Total[class])
		}
		for _, h := range b.Hosts {
			mean += float64(h.Standard[index].Capacity) / float64(len(b.Hosts))
		}
		for i, h := range b.Hosts {
			if account := &h.Standard[index]; account.Capacity > 0 {
				term.Start[i], term.Weight[i] = float64(account.Used), 1/float64(account.Capacity)/mean
			}
		}
		b.addTerm(term)
	}
}

// addCosts follows PulpSolver, which squares each host's distance from the best
// cost (to spread) or from the worst (to stack). The square's cross term is a
// price for each guest. Guests of all kinds add up in the rest of it.
func (b *batch) addCosts() error {
	spreading, stacking := b.newTerm(1), b.newTerm(-1)
	for k, kind := range b.kinds {
		cost, err := b.Rules.Cost(kind.shape.Request)
		if b.budget.Spend(20 * len(b.Hosts)); err != nil || b.outOfTime() {
			return err
		}
		from, factor := slices.Min(cost.Base), 2*cost.Slope
		switch {
		case math.Abs(cost.Slope) < 1e-12:
			factor = 1 // PulpSolver would find all plans equal; FastSolver takes the cheapest hosts
		case cost.Slope > 0:
			spreading.Amount[k] = cost.Slope
		default:
			stacking.Amount[k], from, factor = -cost.Slope, slices.Max(cost.Base), -factor
		}
		for host, base := range cost.Base {
			cost.Base[host] = factor * (base - from)
		}
		b.problem.Kinds[k].Price = cost.Base
	}
	b.addTerm(spreading)
	b.addTerm(stacking)
	return nil
}
