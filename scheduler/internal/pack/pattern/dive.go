package pattern

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// dive rounds the program's solution one filling at a time, solving again after each.
type dive struct {
	*Master
	budget  model.Budget
	fixed   []*filling
	deepest []*filling
	most    int // guests that deepest places
	placed  int
}

type candidate struct {
	filling *filling
	value   float64
}

// Dive looks for a plan that costs at most target. If
// it finds none it returns the most promising part of one.
func (m *Master) Dive(target int, budget model.Budget) model.Plan {
	d := &dive{Master: m, budget: budget}
	const mostDetours = 6
	for detours := 0; detours <= mostDetours && budget.Left() > 0; detours++ {
		if d.descend(float64(target), detours, nil) || d.most == 0 {
			break
		}
	}
	plan := make(model.Plan, len(m.wanted))
	taken := make([]int, len(m.classes))
	for _, f := range d.deepest {
		for _, share := range f.shares {
			for range share.Count {
				plan[share.Kind] = append(plan[share.Kind], m.classes[f.class][taken[f.class]])
			}
		}
		taken[f.class]++
	}
	return plan
}

// descend may pass over the program's favourite filling so many times.
func (d *dive) descend(allowed float64, detours int, passed []*filling) bool {
	done := d.placed == d.problem.Guests()
	if allowed < 0 || !done && !d.within(allowed) {
		return false
	}
	if d.placed > d.most {
		d.most, d.deepest = d.placed, slices.Clone(d.fixed)
	}
	if done {
		return true
	}
	candidates := d.candidates(passed)
	if len(candidates) == 0 && len(passed) == 0 {
		return true // the program leaves the other guests out
	}
	for i, first := range candidates[:min(len(candidates), detours+1)] {
		mark := len(d.fixed)
		cost := d.fix(first)
		for _, other := range candidates[i+1:] {
			if i == 0 && other.value > 1-slack {
				cost += d.fix(other)
			}
		}
		found := d.descend(allowed-cost, detours-i, passed)
		for len(d.fixed) > mark {
			d.apply(d.fixed[len(d.fixed)-1], -1)
			d.fixed = d.fixed[:len(d.fixed)-1]
		}
		if found || d.budget.Left() == 0 {
			return found
		}
		passed = append(slices.Clip(passed), first.filling)
	}
	return false
}

// within reports whether the program can place what is left at this cost.
func (d *dive) within(allowed float64) bool {
	d.restate(d.budget)
	for d.lp.optimize(0, d.budget) {
		if d.lp.objective() <= allowed+slack && d.catalogue != nil {
			return true
		}
		added, bound := d.generate(d.lp.objective() > allowed+slack, d.budget)
		if value := d.lp.objective(); !added || bound > allowed+slack || value <= allowed+slack && value-bound < 0.05 {
			return value <= allowed+slack
		}
	}
	return false
}

func (d *dive) candidates(passed []*filling) []candidate {
	var candidates []candidate
	for row, c := range d.lp.basis {
		if c.filling != nil && d.lp.values[row] > slack && d.usable(c.filling) && !slices.Contains(passed, c.filling) {
			candidates = append(candidates, candidate{c.filling, d.lp.values[row]})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.value, a.value) })
	return candidates
}

// fix uses a filling as often as the program does, rounded down, and at least once.
func (d *dive) fix(c candidate) (cost float64) {
	for range max(1, int(c.value+slack)) {
		if d.usable(c.filling) {
			d.apply(c.filling, 1)
			d.fixed = append(d.fixed, c.filling)
			cost += d.hostCost(c.filling.class)
		}
	}
	return cost
}

func (d *dive) apply(f *filling, times int) {
	d.spare[f.class] -= times
	for _, share := range f.shares {
		d.wanted[share.Kind] -= times * share.Count
		d.placed += times * share.Count
	}
}
