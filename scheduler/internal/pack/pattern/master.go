// Package pattern solves the linear program whose columns are the ways to fill
// one host (Gilmore and Gomory, 1961). It gives strong bounds, the right mix of
// host kinds, and plans by rounding.
package pattern

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// mostRows keeps the dense inverse within a few megabytes.
const mostRows = 700

// filling is one way to fill a host of a class.
type filling struct {
	class  int
	shares []model.Share
}

// Master has a row for each kind of guest and each class of host. It leaves out
// the pool, all-or-nothing requests, togetherness and Problem.Refused, which
// only makes its bounds lower.
type Master struct {
	problem *model.Problem
	classes [][]int
	miss    []float64 // by kind: the cost of leaving a guest out
	wanted  []int     // by kind: guests still to place
	spare   []int     // by class: hosts still empty
	units   []int64
	lp      *simplex
	dear    float64 // more than any sensible column costs

	memo      memo
	knapsacks uint64 // made so far

	// With a catalogue, columns come from it alone.
	catalogue []*column
}

// New states the program. Leaving out a guest costs its kind's miss, and where
// the goal is the fewest hosts, each host not yet in use costs 1. It returns nil
// if the program is too large for the budget.
func New(problem *model.Problem, miss []float64, budget model.Budget) *Master {
	if len(problem.Kinds) >= mostRows || !budget.Spend(8*len(problem.Kinds)*len(problem.Hosts)) {
		return nil
	}
	m := &Master{problem: problem, classes: problem.Classes(), miss: miss, dear: 8 * slices.Max(miss)}
	rows := len(problem.Kinds) + len(m.classes)
	if rows > mostRows || int64(rows*rows*rows) > budget.Left() {
		return nil
	}
	m.lp, m.units = newSimplex(rows), problem.Units()
	for k, kind := range problem.Kinds {
		m.lp.basis[k].cost = miss[k]
		m.wanted = append(m.wanted, kind.Count)
		m.lp.columns = append(m.lp.columns, &column{entries: []entry{{int32(k), -1}}})
	}
	for _, hosts := range m.classes {
		m.spare = append(m.spare, len(hosts))
	}
	return m
}

// Steps is roughly what Bound takes when hosts hold so many guests each. The
// more they hold, the denser the inverse and the harder the knapsacks.
func (m *Master) Steps(guestsPerHost float64) int64 {
	size := float64(len(m.lp.basis)) * (min(max(guestsPerHost, 2), 4) - 1.75)
	return int64(30 * size * size * size)
}

// Learn adds the fillings of a plan, as a start.
func (m *Master) Learn(plan model.Plan) {
	load := m.problem.Load(plan)
	for class, hosts := range m.classes {
		var last []model.Share
		for _, host := range hosts {
			if held := load.Held(host); len(held) > 0 && !slices.Equal(held, last) {
				m.lp.columns = append(m.lp.columns, m.column(class, held))
				last = held
			}
		}
	}
}

func (m *Master) hostCost(class int) float64 {
	if m.problem.Goal == model.FewestHosts && !m.problem.Hosts[m.classes[class][0]].InUse {
		return 1
	}
	return 0
}

func (m *Master) column(class int, shares []model.Share) *column {
	c := &column{cost: m.hostCost(class), filling: &filling{class, shares}, entries: make([]entry, 0, len(shares)+1)}
	for _, share := range shares {
		c.entries = append(c.entries, entry{int32(share.Kind), float32(share.Count)})
	}
	c.entries = append(c.entries, entry{int32(len(m.wanted) + class), 1})
	return c
}

// usable reports whether a filling holds only guests that are still to be placed.
func (m *Master) usable(f *filling) bool {
	for _, share := range f.shares {
		if share.Count > m.wanted[share.Kind] {
			return false
		}
	}
	return m.spare[f.class] > 0
}

// restate tells the simplex what is left to place.
func (m *Master) restate(budget model.Budget) {
	sides := make([]float64, 0, len(m.lp.basis))
	for row, count := range slices.Concat(m.wanted, m.spare) {
		// Slightly uneven sides keep the simplex from stalling.
		nudge := 1e-7 * (1 + float64(row*7919%1009)/1009)
		if row >= len(m.wanted) {
			nudge = 1e-5
		} else if count == 0 {
			nudge = -nudge
		}
		sides = append(sides, float64(count)+nudge)
	}
	for _, c := range m.lp.columns {
		if c.filling != nil {
			if c.cost = m.hostCost(c.filling.class); !m.usable(c.filling) {
				c.cost = m.dear
			}
		}
	}
	budget.Spend(10 * len(m.lp.columns))
	m.lp.reset(sides, m.dear, budget)
}

// Bound is a whole number that the cost of no plan is below. It stops early on reaching enough.
func (m *Master) Bound(enough int, budget model.Budget) int {
	m.restate(budget)
	bound := 0
	for m.lp.optimize(0, budget) {
		added, proved := m.generate(true, budget)
		bound = max(bound, int(math.Ceil(proved-1e-6)))
		if !added || bound >= enough || float64(bound) >= m.lp.objective()-slack {
			break
		}
	}
	return bound
}

// Reached is the cost of the program's present solution, rounded up. It is above the bound if Bound ended early.
func (m *Master) Reached() int { return int(math.Ceil(m.lp.objective() - slack)) }

// slack covers the nudges and the rounding in the simplex's objective.
const slack = 2e-3
