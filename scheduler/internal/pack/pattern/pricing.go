package pattern

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// generate adds columns that would lower the cost, and reports whether it found
// any. It also gives a bound on the cost of what is left to place.
func (m *Master) generate(thorough bool, budget model.Budget) (added bool, bound float64) {
	if m.catalogue != nil {
		return m.consultCatalogue(budget), 0
	}
	prices := make([]float64, len(m.wanted))
	for kind := range prices {
		prices[kind] = min(max(m.lp.prices[kind], 0), m.miss[kind])
	}
	ceilings := slices.Repeat([]float64{math.Inf(1)}, len(m.classes))
	// Large gains are found fastest by a search that ignores small ones.
	passes := []effort{{4_000, 3e-3}, {40_000, 2e-4}}
	if thorough {
		passes = append(passes, effort{8_000_000, m.decisiveMargin()})
	}
	for _, pass := range passes {
		pass.steps = int(min(int64(pass.steps*len(prices)), budget.Left()))
		for class := range m.classes {
			found, ceiling := m.price(class, prices, pass, budget)
			added, ceilings[class] = added || found, min(ceilings[class], ceiling)
		}
		if bound = m.boundAt(prices, ceilings); added || budget.Left() == 0 || math.Ceil(bound-1e-6) >= m.lp.objective()-slack {
			break
		}
	}
	return added, bound
}

// decisiveMargin is a gain for each host so small that, if no filling offers
// more, the objective cannot fall to the next whole number.
func (m *Master) decisiveMargin() float64 {
	hosts := 1.0
	for row, c := range m.lp.basis {
		if c.filling != nil {
			hosts += m.lp.values[row]
		}
	}
	return max(tolerance, 0.5*(m.lp.objective()-float64(m.Reached()-1))/hosts)
}

// effort is how hard a knapsack tries.
type effort struct {
	steps  int // for each kind
	margin float64
}

// price adds a class's columns. None is worth more than the ceiling at these prices.
func (m *Master) price(class int, prices []float64, pass effort, budget model.Budget) (found bool, ceiling float64) {
	if m.spare[class] == 0 {
		return false, 0
	}
	k := m.newKnapsack(m.classes[class][0], func(kind int) float64 { return prices[kind] })
	k.margin = pass.margin
	ceiling = k.solve(m.hostCost(class)-min(0, m.lp.prices[len(prices)+class])+tolerance, pass.steps, budget)
	budget.Spend(k.steps)
	for _, shares := range k.found {
		if c := m.column(class, shares); m.lp.reducedCost(c) < -tolerance {
			m.lp.columns, found = append(m.lp.columns, c), true
		}
	}
	return found, ceiling
}

// boundAt is the Lagrangian bound: what the guests are worth at these prices,
// less the most that each host could gain. It holds for any prices, so also for
// those scaled down until a class gains nothing.
func (m *Master) boundAt(prices, ceilings []float64) float64 {
	worth := 0.0
	for kind, price := range prices {
		worth += float64(price * float64(m.wanted[kind]))
	}
	best := 0.0
	for _, top := range append([]float64{1}, ceilings...) {
		scale := 1 / max(top, 1)
		bound := worth * scale
		for class, ceiling := range ceilings {
			bound -= float64(float64(m.spare[class]) * max(0, float64(ceiling*scale)-m.hostCost(class)))
		}
		best = max(best, bound)
	}
	return best
}
