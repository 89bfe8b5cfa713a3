// Package search finds a good plan for a batch, and proves how good it is.
package search

import (
	"math/rand/v2"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// Result is a plan and what is proved about it.
type Result struct {
	Plan  model.Plan
	Score model.Score
	// Most is, for each priority, the most guests that any plan can place if it
	// places as many of each higher priority as this one.
	Most []int
	// Bound is at most the value of any plan that places as many as this one.
	Bound float64
}

// PlacesMost reports whether no plan can place more, by priority.
func (r *Result) PlacesMost() bool { return slices.Equal(r.Most, r.Score.Placed) }

// Optimal reports whether no plan is better.
func (r *Result) Optimal() bool { return r.PlacesMost() && !model.Below(r.Bound, r.Score.Value) }

// Options steer Solve.
type Options struct {
	Seed   uint64
	Starts []model.Plan // plans to improve on; illegal ones are ignored
	// AllOrNothing stops the search once it is proved that not every guest fits.
	AllOrNothing bool
}

type solver struct {
	*model.Problem
	Result
	levels       [][]int
	random       *rand.Rand
	allOrNothing bool
}

// Quick places one kind after another, each in the best way that the earlier
// ones leave. That is optimal for a single kind.
func Quick(problem *model.Problem, options Options, budget model.Budget) Result {
	return start(problem, options, budget).Result
}

// Solve improves on Quick until the plan is proved optimal or the budget is spent.
func Solve(problem *model.Problem, options Options, budget model.Budget) Result {
	s := start(problem, options, budget)
	// Most batches are easy, so every method gets a short round before any gets a long one.
	const firstRound, growth = 1_200_000, 30
	for steps := int64(firstRound); !s.settled() && budget.Left() > 0; steps *= growth {
		if budget.Left()/2 < steps {
			s.round(budget)
			break
		}
		if steps > int64(200*len(s.Kinds)*len(s.Hosts)) {
			s.round(budget.AtMost(steps))
		}
	}
	return s.Result
}

func (s *solver) settled() bool { return s.Optimal() || s.hopeless() }

func (s *solver) hopeless() bool { return s.allOrNothing && Impossible(s.Problem, &s.Result) }

func (s *solver) round(budget model.Budget) {
	exhaustive := 0.01
	if s.Guests() <= 30 {
		exhaustive = 0.8
	} else if s.Guests() <= 60 {
		exhaustive = 0.2
	}
	branching, heuristics := int64(exhaustive*float64(budget.Left())), budget.Share(1-exhaustive)
	switch {
	case s.PlacesMost():
	case s.Goal == model.AnyPlan:
		s.placeMore(heuristics)
	default:
		s.placeMore(heuristics.Share(0.75))
	}
	switch {
	case s.settled():
	case s.Goal == model.FewestHosts:
		s.useFewerHosts(heuristics)
	case s.Goal == model.LeastCost:
		s.lowerCost(heuristics)
	}
	if !s.settled() {
		s.branch(budget.AtMost(branching))
	}
}

// Judge gives the quick bounds for a plan found by other means.
func Judge(problem *model.Problem, plan model.Plan, budget model.Budget) Result {
	s := &solver{Problem: problem, levels: problem.Levels()}
	s.Plan, s.Result.Score = plan, problem.Score(plan)
	s.rebound(budget)
	return s.Result
}

// Impossible reports whether a result proves that some guest must stay unplaced.
func Impossible(problem *model.Problem, result *Result) bool {
	for i, level := range problem.Levels() {
		if wanted := countOf(problem, level); result.Score.Placed[i] < wanted {
			return result.Most[i] < wanted
		}
	}
	return false
}

func countOf(problem *model.Problem, kinds []int) int {
	total := 0
	for _, kind := range kinds {
		total += problem.Kinds[kind].Count
	}
	return total
}

func start(problem *model.Problem, options Options, budget model.Budget) *solver {
	s := &solver{Problem: problem, levels: problem.Levels(), random: rand.New(rand.NewPCG(options.Seed, 0)), allOrNothing: options.AllOrNothing}
	plan, exact := greedy(problem, problem.Goal, largestFirst, budget)
	s.Plan, s.Result.Score = plan, problem.Score(plan)
	if len(problem.Kinds) == 1 && exact && !problem.HasOpaque() {
		s.Most, s.Bound = s.Result.Score.Placed, s.Result.Score.Value
		return s
	}
	if plan.Placed() < problem.Guests() {
		if problem.Goal != model.FewestHosts {
			plan, _ = greedy(problem, model.FewestHosts, largestFirst, budget)
			s.keep(plan)
		}
		plan, _ = greedy(problem, model.FewestHosts, smallestFirst, budget)
		s.keep(plan)
	}
	for _, plan := range options.Starts {
		s.keep(plan)
	}
	s.rebound(budget)
	return s
}

// keep adopts a plan that is legal and better, and reports whether it did.
func (s *solver) keep(plan model.Plan) bool {
	score := s.Problem.Score(plan)
	if !score.Better(s.Result.Score) || s.Check(plan) != nil {
		return false
	}
	s.Plan, s.Result.Score = plan, score
	return true
}

// offer is keep, with the bounds kept true: they hold only for given numbers placed.
func (s *solver) offer(plan model.Plan, budget model.Budget) {
	before, most := s.Result.Score.Placed, s.Most
	budget.Spend(60*len(s.Hosts) + 150*plan.Placed())
	if !s.keep(plan) || slices.Equal(before, s.Result.Score.Placed) {
		return
	}
	s.rebound(budget)
	for i := range most {
		s.Most[i] = min(s.Most[i], most[i])
		if before[i] != s.Result.Score.Placed[i] {
			break
		}
	}
}

func (s *solver) rebound(budget model.Budget) {
	budget.Spend(10 * len(s.Kinds) * len(s.Hosts))
	s.Most = s.mostPlaced()
	switch s.Goal {
	case model.FewestHosts:
		s.Bound = float64(s.fewestHosts(budget))
	case model.LeastCost:
		s.Bound = s.leastCost(budget.AtMost(0))
	}
}

func (s *solver) placedByKind() []int {
	counts := make([]int, len(s.Kinds))
	for kind, hosts := range s.Plan {
		counts[kind] = len(hosts)
	}
	return counts
}
