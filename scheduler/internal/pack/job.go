package pack

import (
	"context"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/pack/search"
)

// job is one call of Place.
type job struct {
	*engine.Engine
	ctx     context.Context
	guests  []Guest
	options Options
	budget  model.Budget
	cut     bool
}

// improve searches for a better run than Nova's, and notes what it proves in result.
func (j *job) improve(greedy *run, result *Result) (*run, error) {
	b, err := j.derive(model.Indexes(len(j.guests)))
	if b == nil {
		if len(j.guests) == 0 || len(j.Hosts) == 0 {
			result.Impossible, result.PlacesMost, result.Optimal = len(j.guests) > 0, true, true
			result.Bounded, result.Bound = true, greedy.Value
		}
		return greedy, err
	}
	result.Greedy.Value = b.judge(greedy).Value
	searching := j.budget
	if b.relaxed != b.problem || len(b.entangled()) > 0 {
		searching = j.budget.Share(0.6)
	}
	found, err := j.search(b, greedy, searching)
	if err != nil {
		return nil, err
	}
	best, err := j.carryOut(b, found, greedy)
	if err != nil {
		return nil, err
	}
	if builtIn := !j.options.Quick && j.options.External == nil; builtIn && (b.relaxed != b.problem || found.Score.Better(b.judge(best))) {
		best = b.exhaust(best, j.budget.Share(0.4))
	}
	result.Problem, result.Score = b.problem, b.judge(best)
	result.PlacesMore = !slices.Equal(result.Score.Placed, b.judge(greedy).Placed)
	for _, kind := range b.kinds {
		result.FirstOfKind = append(result.FirstOfKind, kind.guests[0])
	}
	j.prove(b, best, found, result)
	return best, nil
}

// carryOut gives the best of the runs that a plan leads to, or best if none is better.
func (j *job) carryOut(b *batch, found search.Result, best *run) (*run, error) {
	followed := j.attempt(func(r *run) { r.follow(b, found.Plan) })
	best = b.better(best, followed)
	if followed.Placed == len(j.guests) && !followed.breaksHint && !found.Score.Better(b.judge(followed)) {
		return best, nil
	}
	var openings []func(*run)
	if entangled := b.entangled(); len(entangled) > 0 {
		openings = append(openings, func(r *run) { r.asNova(entangled) })
	}
	if followed.strayed {
		openings = append(openings, func(r *run) { r.replay(b, found.Plan) })
	}
	for _, open := range openings {
		var err error
		other := j.attempt(func(r *run) {
			open(r)
			err = r.solveRest()
			r.breaksHint = b.breaksHint(r)
		})
		if err != nil {
			return nil, err
		}
		best = b.better(best, other)
	}
	return best, nil
}

func (j *job) search(b *batch, start *run, budget model.Budget) (search.Result, error) {
	options := search.Options{Seed: j.options.Seed, AllOrNothing: j.options.AllOrNothing && !b.tightened}
	if start != nil && !b.problem.HasOpaque() {
		options.Starts = []model.Plan{b.planOf(start)}
	}
	switch {
	case j.options.External != nil:
		found, cut, err := j.options.External(j.ctx, b.problem, search.Quick(b.problem, options, budget))
		j.cut = j.cut || cut
		return found, err
	case j.options.Quick:
		return search.Quick(b.problem, options, budget), nil
	}
	return search.Solve(b.problem, options, budget), nil
}

// solveRest plans anew for the guests that a run has not placed.
func (r *run) solveRest() error {
	others := slices.DeleteFunc(model.Indexes(len(r.guests)), func(guest int) bool { return r.hosts[guest] != nil })
	b, err := r.derive(others)
	if b == nil {
		return err
	}
	found, err := r.search(b, nil, r.budget.Share(0.7))
	if err == nil {
		r.follow(b, found.Plan)
	}
	return err
}

// prove fills in the claims. Each rests on a problem that allows all that the scheduler does.
func (j *job) prove(b *batch, best *run, found search.Result, result *Result) {
	plan := b.planOf(best)
	if b.freesRoom || b.relaxed.Check(plan) != nil {
		return
	}
	proof := search.Judge(b.relaxed, plan, j.budget)
	adopt := func(other search.Result) {
		result.Impossible = result.Impossible || search.Impossible(b.relaxed, &other)
		if slices.Equal(other.Score.Placed, proof.Score.Placed) {
			proof.Bound = max(proof.Bound, other.Bound)
			for i, most := range other.Most {
				proof.Most[i] = min(proof.Most[i], most)
			}
		}
	}
	adopt(proof)
	if !b.tightened {
		adopt(found)
	}
	if b.relaxed != b.problem && !proof.Optimal() && !j.options.Quick && j.options.External == nil {
		adopt(search.Solve(b.relaxed, search.Options{Starts: []model.Plan{plan}, AllOrNothing: j.options.AllOrNothing}, j.budget))
	}
	result.PlacesMost, result.Optimal = proof.PlacesMost(), proof.Optimal()
	result.Bounded, result.Bound = true, min(proof.Bound, best.Value)
}
