package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// planted cuts each of some hosts exactly into guests, so that the optimum is
// known at sizes that brute force cannot reach. Sizes are multiples of unit.
func planted(seed uint64, hosts, perHost int, unit int64, spare int) *model.Problem {
	const capacity = 120
	random := rand.New(rand.NewPCG(seed, 4))
	p := &model.Problem{Goal: model.FewestHosts, Hosts: slices.Repeat([]model.Host{{Free: []int64{capacity, capacity}}}, hosts+spare)}
	for range hosts {
		free := []int64{capacity, capacity}
		for left := int64(perHost); left > 0; left-- {
			demand := slices.Clone(free)
			for r := range demand {
				if mean := free[r] / unit / left; left > 1 {
					demand[r] = unit * (mean - mean/2 + random.Int64N(mean))
				}
				free[r] -= demand[r]
			}
			if k := slices.IndexFunc(p.Kinds, func(k model.Kind) bool { return slices.Equal(k.Demand, demand) }); k >= 0 {
				p.Kinds[k].Count++
			} else {
				p.Kinds = append(p.Kinds, model.Kind{Count: 1, Group: model.NoGroup, Demand: demand})
			}
		}
	}
	for k, kind := range p.Kinds {
		p.Kinds[k].Limit = slices.Repeat([]int32{int32(model.Fitting(kind.Demand, p.Hosts[0].Free, kind.Count))}, len(p.Hosts))
	}
	return p
}

func TestSolveFindsPlantedPackings(t *testing.T) {
	for seed := range uint64(24) {
		hosts, perHost, unit, spare := 20, 2+int(seed%3), []int64{1, 10}[seed/3%2], 10*int(seed/6%2)
		p := planted(seed, hosts, perHost, unit, spare)
		result := Solve(p, Options{}, model.NewBudget(t.Context(), 2*model.StepsPerSecond))
		if p.Check(result.Plan) != nil || result.Plan.Placed() != p.Guests() || result.Score.Value != float64(hosts) || !result.Optimal() {
			t.Errorf("seed %d: placed %d of %d on %v hosts, bound %v; want all on %d",
				seed, result.Plan.Placed(), p.Guests(), result.Score.Value, result.Bound, hosts)
		}
	}
}

// With no room to spare, any overstatement in the pattern program would show.
func TestPatternBoundsNeverExceedPlantedPackings(t *testing.T) {
	for seed := range uint64(24) {
		const hosts = 20
		p := planted(seed, hosts, 2+int(seed%3), []int64{1, 10}[seed/3%2], 10*int(seed/6%2))
		budget := model.NewBudget(t.Context(), 300_000<<(seed%8))
		s := start(p, Options{}, budget)
		if s.PlacesMost() {
			s.useFewerHosts(budget)
		} else {
			s.placeByPatterns(s.withoutGoal(), 0, budget)
		}
		if s.Most[0] != p.Guests() || s.Bound > hosts {
			t.Errorf("seed %d: at most %d of %d guests, on at least %v hosts; all fit on %d", seed, s.Most[0], p.Guests(), s.Bound, hosts)
		}
	}
}
