package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/pack"
	"github.com/novacalc/novacalc/scheduler/internal/pack/mip"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// SolveOptions configure Solve.
type SolveOptions struct {
	Options
	// Objective ranks the plans that place the most guests: "cost" (the default;
	// nova.conf's scheduler_solver_costs), "spread" or "pack" (the fewest hosts).
	Objective string
	// Fast places one kind of guest after another and does not search further.
	Fast bool
	// Solver is "builtin" (the default), or the installed program "cbc" or "highs".
	Solver string
	// TimeLimit is by default pulp_solver_timeout_seconds where nova.conf sets
	// it or the solver is not the built-in one, and otherwise 2 s.
	TimeLimit time.Duration
}

const (
	builtinSolver    = "builtin"
	defaultTimeLimit = 2 * time.Second
)

// Solve places all the requests at once: as many guests as possible, the higher
// priority first, and then at the least value of the objective. The plan is
// never worse than Place's. If ctx ends, the result is the best plan so far.
func Solve(ctx context.Context, cloud *inventory.Cloud, requests []inventory.Request, options SolveOptions) (*Solution, error) {
	options.setDefaults(cloud)
	options.Quotas = true
	searching, cancel := context.WithTimeout(ctx, options.TimeLimit)
	defer cancel()
	packing, err := options.forPack()
	if err != nil {
		return nil, err
	}
	e, err := engine.New(cloud, options.Options)
	if err != nil {
		return nil, err
	}
	if err := e.Rules.EnableSolver(); err != nil {
		return nil, err
	}
	guests, err := batchOf(e, requests)
	if err != nil {
		return nil, err
	}
	result, err := pack.Place(searching, e, guests, packing)
	if err != nil {
		return nil, err
	}
	placement, err := newPlacement(e, requests, placedGuests(e, guests, result.Hosts))
	if err != nil {
		return nil, err
	}
	solution := newSolution(placement, guests, result, options, ctx.Err() != nil)
	return solution, placement.noteQuotas(func(free *inventory.Cloud) (*Placement, error) {
		again, err := Solve(ctx, free, requests, options)
		if err != nil {
			return nil, err
		}
		return again.Placement, nil
	})
}

func (o *SolveOptions) setDefaults(cloud *inventory.Cloud) {
	o.Objective, o.Solver = cmp.Or(o.Objective, "cost"), cmp.Or(o.Solver, builtinSolver)
	if _, set := cloud.Conf.Origin("solver_scheduler", "pulp_solver_timeout_seconds"); !o.Fast && (set || o.Solver != builtinSolver) {
		o.TimeLimit = cmp.Or(o.TimeLimit, time.Duration(cloud.Conf.Solver.PulpTimeoutSeconds)*time.Second)
	}
	o.TimeLimit = cmp.Or(o.TimeLimit, defaultTimeLimit)
}

func (o *SolveOptions) forPack() (pack.Options, error) {
	objective, known := map[string]pack.Objective{"cost": pack.Cost, "spread": pack.Spread, "pack": pack.Pack}[o.Objective]
	packing := pack.Options{Objective: objective, Quick: o.Fast, Steps: 1 + int64(o.TimeLimit.Seconds()*pack.StepsPerSecond)}
	if o.Seed != nil {
		packing.Seed = *o.Seed
	}
	switch {
	case !known:
		return packing, fmt.Errorf("unknown objective %q: choose cost, spread or pack", o.Objective)
	case o.TimeLimit < 0:
		return packing, fmt.Errorf("the time limit %s is negative", o.TimeLimit)
	case o.Solver == builtinSolver:
		return packing, nil
	case o.Fast:
		return packing, fmt.Errorf("the fast engine does not use %s: choose the exact engine", o.Solver)
	}
	solver, err := mip.Find(o.Solver)
	packing.External = solver.Solve
	return packing, err
}

// batchOf lists the guests in request order.
func batchOf(e *engine.Engine, requests []inventory.Request) ([]pack.Guest, error) {
	total, err := checkRequests(e, requests)
	if err != nil {
		return nil, err
	}
	// A hint may name an earlier guest of the batch. It is read with that guest in place, as Place reads it.
	hinted := slices.ContainsFunc(requests, func(r inventory.Request) bool { return r.Hints != nil })
	defer e.Rollback(e.Mark())
	guests := make([]pack.Guest, 0, total)
	for i := range requests {
		request := &requests[i]
		guest := pack.Guest{}
		if guest.Shape, err = e.Shape(request.Spec); err != nil {
			return nil, requestError(request, err)
		}
		if group := request.Group; group != nil && (group.Policy == inventory.SoftAffinity || group.Policy == inventory.SoftAntiAffinity) {
			e.Rules.WarnOf("server group", group.Name, "a soft policy has no effect on this plan: only the filter engine weighs soft groups")
		}
		if request.Atomic && request.Count > 1 {
			guest.Atomic = i + 1
		}
		for n := range request.Count {
			guest.Name = request.GuestName(n)
			if guests = append(guests, guest); hinted {
				e.Boot(guest.Shape, guest.Name)
			}
		}
	}
	return guests, nil
}

// placedGuests explains each unplaced guest by the cloud as the plan leaves it.
func placedGuests(e *engine.Engine, guests []pack.Guest, hosts []*state.Host) []PlacedGuest {
	type requestKey struct {
		shape  *state.Shape
		atomic int
	}
	placed, refused := make([]PlacedGuest, len(guests)), map[requestKey]*refusal{}
	for i, guest := range guests {
		if hosts[i] != nil {
			placed[i] = placedOn(hosts[i], guest.Name)
			continue
		}
		key := requestKey{guest.Shape, guest.Atomic}
		if refused[key] == nil {
			refused[key] = newRefusal(whyLeftOut(e, guests[i:]))
		}
		placed[i] = refused[key].of(guest.Name)
	}
	return placed
}

// whyLeftOut explains the first of these guests.
func whyLeftOut(e *engine.Engine, guests []pack.Guest) *engine.Refusal {
	first, count := guests[0], 1
	if first.Atomic == 0 {
		return e.Refuse(first.Shape)
	}
	for count < len(guests) && guests[count].Atomic == first.Atomic {
		count++
	}
	defer e.Rollback(e.Mark())
	if _, why := e.BootAll(first.Shape, count, func(i int) string { return guests[i].Name }); why != nil {
		return why
	}
	return e.Refuse(first.Shape)
}
