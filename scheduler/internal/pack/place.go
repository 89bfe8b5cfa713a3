// Package pack places a whole batch of guests at once. It derives a model from
// the engine's shapes, searches that, and replays the plan through the
// scheduler's own checks, so that nothing illegal can come out.
package pack

import (
	"context"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/pack/search"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Guest is one guest to place: a boot, or a move if its shape is one.
type Guest struct {
	Shape *state.Shape
	Name  string        // of a boot
	ID    state.GuestID // of a move; the guest may be released already
	// Atomic, if not 0, is shared by the boots of one all-or-nothing request.
	// They stand next to each other and have one shape.
	Atomic int
}

// Objective is what a plan is judged by once it places as many guests as it can.
type Objective int

// The objectives.
const (
	AnyPlan Objective = iota
	Pack              // the fewest hosts in use
	Spread            // the most even use of CPUs and RAM
	Cost              // the least scheduler_solver_costs
)

// Steps to give a search.
const (
	StepsPerSecond = model.StepsPerSecond // of a time limit
	FewSteps       = 20_000_000           // some tens of milliseconds
)

// Options steer Place.
type Options struct {
	Objective Objective
	Steps     int64 // 0 is FewSteps
	Seed      uint64
	// Quick places one kind of guest after another, and does not search further.
	Quick bool
	// AllOrNothing ends the search as soon as Result.Impossible is known.
	AllOrNothing bool
	// External, if set, does the search, starting from a quick result.
	External func(context.Context, *model.Problem, search.Result) (result search.Result, cut bool, err error)
}

// Outcome measures a plan.
type Outcome struct {
	Placed    int
	HostsUsed int     // hosts that hold any guest afterwards
	Value     float64 // of the objective
}

// Result is a plan and what is proved about it.
type Result struct {
	Outcome
	Hosts []*state.Host // by guest; nil where it is unplaced
	Order []int         // the placed guests, in the order that the checks passed them
	// Greedy is what Nova does with the guests in their given order. The plan is never worse.
	Greedy Outcome

	Impossible bool    // proved: not all the guests can be placed
	PlacesMost bool    // proved: no plan places more, by priority
	Optimal    bool    // proved: no plan is better
	Bounded    bool    // Value and Bound are known
	Bound      float64 // no plan that places as many has a lower Value
	Cut        bool    // ctx ended the search

	// Problem is the model, or nil if the batch was too large for one. Then the plan is Nova's.
	Problem     *model.Problem
	Score       model.Score // in Problem's terms
	FirstOfKind []int       // a guest for each of Problem's kinds
}

// Place puts as many of the guests as it can on the available hosts, the higher
// priority first, and leaves them there: take a Mark first to undo that. No
// other guest is moved. The same input and Steps give the same plan, unless ctx
// ends first; then the plan is the best so far.
func Place(ctx context.Context, e *engine.Engine, guests []Guest, options Options) (*Result, error) {
	if options.Steps == 0 {
		options.Steps = FewSteps
	}
	job := &job{Engine: e, ctx: ctx, guests: guests, options: options, budget: model.NewBudget(ctx, options.Steps)}
	greedy := job.attempt(func(r *run) { r.asNova(model.Indexes(len(guests))) })
	result := &Result{Greedy: greedy.Outcome}
	best := greedy
	if options.Objective != AnyPlan || greedy.Placed < len(guests) {
		var err error
		if best, err = job.improve(greedy, result); err != nil {
			return nil, err
		}
	}
	if best.Placed == len(guests) {
		result.PlacesMost = true
		result.Optimal = result.Optimal || options.Objective == AnyPlan
	}
	final := job.commit(best)
	final.Value = best.Value
	result.Outcome, result.Hosts, result.Order = final.Outcome, final.hosts, final.order
	result.Cut = !result.Optimal && (job.cut || job.budget.Cut())
	return result, e.Err()
}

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
	followed := j.attempt(func(r *run) { r.follow(b, found.Plan) })
	best := b.better(greedy, followed)
	asPlanned := followed.Placed == len(j.guests) && !followed.breaksHint && !found.Score.Better(b.judge(followed))
	if entangled := b.entangled(); len(entangled) > 0 && !asPlanned {
		around := j.attempt(func(r *run) { err = r.placeAround(entangled) })
		if err != nil {
			return nil, err
		}
		best = b.better(best, around)
	}
	if builtIn := !j.options.Quick && j.options.External == nil; builtIn && (b.relaxed != b.problem || found.Score.Better(b.judge(best))) {
		best = b.exhaust(best, j.budget.Share(0.4))
	}
	result.Problem, result.Score = b.problem, b.judge(best)
	for _, kind := range b.kinds {
		result.FirstOfKind = append(result.FirstOfKind, kind.guests[0])
	}
	j.prove(b, best, found, result)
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

// placeAround boots some guests as Nova would, and then solves for the others.
func (r *run) placeAround(first []int) error {
	r.asNova(first)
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
