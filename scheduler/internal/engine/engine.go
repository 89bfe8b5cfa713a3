// Package engine compiles requests into shapes and picks hosts for them as
// Nova's filter scheduler does. It names no rule: those are in package rules.
package engine

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Options change how Nova's rules are applied. The zero value is Nova as the cloud's nova.conf sets it up.
type Options struct {
	// IgnoreFilters names filters and weighers to leave out, such as a site's own classes.
	IgnoreFilters []string
	// Normalize is how weighers' values are scaled: "nova" (the default), "rank" or "host".
	Normalize string
	// Chance picks at random among the hosts that pass, without weighing.
	Chance bool
	// Seed turns on host_subset_size and shuffling. Without it the best host always wins.
	Seed *uint64
	// EveryFlavor tells Fit and FitTolerating that the user named no flavor. Where guests
	// run, they then warn of short RAM only for the flavors in use.
	EveryFlavor bool
	// Quotas holds new guests to their projects' quotas and flavors. Place, Solve, Preempt
	// and Explain always do, and so does a count of guests that have a project.
	Quotas bool
	// Progress, if set, is called often in a long run. A total of 0 is unknown.
	Progress func(done, total int)
}

// Engine is a State with the rules that govern it.
type Engine struct {
	*state.State
	Rules *rules.Set

	options   Options
	random    *rand.Rand // nil: the best host always wins
	shapes    map[shapeKey]*state.Shape
	scheduled map[*state.Shape]*state.Shape // see asScheduled
	trees     treeCache
	scanning  scan
	tried     attempts
	picked    bool // warnOfChoice has run

	readsProject func() bool
}

type shapeKey struct {
	spec inventory.Spec
	move state.Move
}

// New loads the cloud and reads its scheduler's configuration.
func New(cloud *inventory.Cloud, options Options) (*Engine, error) {
	switch options.Normalize {
	case "", normalizeNova, normalizeRank, normalizeHost:
	default:
		return nil, fmt.Errorf("unknown way to normalize %q: choose nova, rank or host", options.Normalize)
	}
	s, err := state.New(cloud)
	if err != nil {
		return nil, err
	}
	if options.Quotas {
		s.EnforceQuotas()
	}
	set, err := rules.New(s, options.IgnoreFilters)
	if err != nil {
		return nil, err
	}
	e := &Engine{State: s, Rules: set, options: options, shapes: map[shapeKey]*state.Shape{}, scheduled: map[*state.Shape]*state.Shape{}}
	e.trees, e.readsProject = newTreeCache(len(s.Hosts)), sync.OnceValue(set.ReadsProject)
	conf := &cloud.Conf.Filter
	if options.Chance || options.Seed != nil && (conf.HostSubsetSize > 1 || conf.ShuffleBest) {
		e.random = rand.New(rand.NewPCG(*cmp.Or(options.Seed, new(uint64)), 0))
	}
	return e, nil
}

// warnOfChoice says why real Nova may pick other hosts. It is not called for a count that picks no host.
func (e *Engine) warnOfChoice() {
	if e.picked {
		return
	}
	e.picked = true
	conf := e.Cloud.Conf
	if e.random == nil && conf.Filter.HostSubsetSize > 1 {
		e.Rules.Warn("nova.conf has Nova choose at random among the best hosts (host_subset_size); " +
			"this answer takes the best one; give --seed N for one random outcome")
	}
	if limit := conf.Scheduler.MaxPlacementResults; int64(len(e.Hosts)) > limit {
		e.Rules.Warn("the cloud has %d hosts, but real Nova weighs at most max_placement_results = %d of them; "+
			"it picks the hosts shown here only with that option raised", len(e.Hosts), limit)
	}
}

// Warnings are the rules' warnings so far, each once.
func (e *Engine) Warnings() []string { return e.Rules.Warnings() }

// Err is the first failure of an operator's own expression. Check it before giving an answer.
func (e *Engine) Err() error { return e.Rules.Err() }

// ReportProgress tells the caller how far a long job is.
func (e *Engine) ReportProgress(done, total int) {
	if e.options.Progress != nil {
		e.options.Progress(done, total)
	}
}

// Shape compiles the boot of a guest. It is cheap for a spec seen before.
func (e *Engine) Shape(spec inventory.Spec) (*state.Shape, error) {
	spec.Zone = cmp.Or(spec.Zone, e.Cloud.Conf.DefaultScheduleZone) // Nova's API then pins the guest there
	return e.compile(shapeKey{spec: spec})
}

func (e *Engine) compile(key shapeKey) (*state.Shape, error) {
	if shape := e.shapes[key]; shape != nil {
		return shape, nil
	}
	request, err := e.Request(key.spec)
	if err != nil {
		return nil, err
	}
	shape, err := e.Rules.Bind(request, key.move)
	if err != nil {
		return nil, err
	}
	e.shapes[key] = shape
	return shape, nil
}

// Pick is the host that Nova would choose, after any failed claims, or nil. It changes nothing.
func (e *Engine) Pick(shape *state.Shape) *state.Host {
	e.warnOfChoice()
	e.tried.failed, e.tried.gaveUp = e.tried.failed[:0], nil
	if e.denies(shape, 1) != nil {
		return nil
	}
	offered := cmp.Or(shape.Offered, shape)
	class := e.classOf(offered)
	if class.refused == shape && class.refusedAt == e.Version() {
		return nil
	}
	host, sure := e.pickByTree(class, offered)
	if !sure || offered != shape && host != nil && !shape.Builds(host) {
		host = e.pickByScan(shape)
	}
	if host == nil && e.tried.gaveUp == nil {
		class.refused, class.refusedAt = shape, e.Version()
	}
	return host
}

// Boot places one guest where Nova would, and gives its host, or nil.
func (e *Engine) Boot(shape *state.Shape, name string) *state.Host {
	host := e.Pick(shape)
	if e.countFailures(); host == nil {
		return nil
	}
	if _, ok := e.Claim(shape, host, name); !ok {
		return nil
	}
	return host
}

// Relocate moves a guest where Nova would, by a shape from MoveShape, and gives its new host, or nil.
func (e *Engine) Relocate(id state.GuestID, shape *state.Shape) *state.Host {
	if source := e.Guests[id].Host; source != nil && source.Available {
		e.SetAvailable(source, false)
		defer e.SetAvailable(source, true)
	}
	host := e.Pick(shape)
	if host == nil || !e.Move(id, shape, host) {
		return nil
	}
	return host
}

// MoveShape compiles a move of the guest away from the host that it is on.
func (e *Engine) MoveShape(id state.GuestID, kind state.MoveKind) (*state.Shape, error) {
	return e.MoveShapeIn("", id, kind)
}

// MoveShapeIn is MoveShape to the hosts of one zone, even for a guest that is free to leave it. It may be empty.
func (e *Engine) MoveShapeIn(zone string, id state.GuestID, kind state.MoveKind) (*state.Shape, error) {
	guest := &e.Guests[id]
	move := state.MoveOf(guest, guest.Host, kind)
	move.Zone = cmp.Or(move.Zone, zone)
	key := shapeKey{*guest.Spec, move}
	if !e.readsProject() { // a move draws on no quota
		key.spec.Project = ""
	}
	return e.compile(key)
}

// Evacuate is Relocate for a guest of a host that is not available, when nobody names a target.
// Unlike a boot, it has no other host to try if the scheduler's choice fails the claim or lacks the guest's disks.
func (e *Engine) Evacuate(id state.GuestID, shape *state.Shape) bool {
	if len(shape.Late) == 0 {
		return e.Relocate(id, shape) != nil
	}
	// Nova keeps the guest in its zone only if it is pinned, so where that is unknown, both choices must work.
	if shape.Move.Zone != "" && shape.ZoneTie != state.Pinned {
		move := shape.Move
		move.Zone = ""
		if free, err := e.compile(shapeKey{*shape.Spec, move}); err == nil {
			if h := e.Pick(e.asScheduled(free)); h != nil && !free.Admits(h) {
				return false
			}
		}
	}
	host := e.Pick(e.asScheduled(shape))
	return host != nil && e.Move(id, shape, host)
}

// asScheduled is the shape without the tests that come after the scheduler's choice.
func (e *Engine) asScheduled(shape *state.Shape) *state.Shape {
	if e.scheduled[shape] == nil {
		early := *shape
		early.Late, early.Tests = nil, slices.DeleteFunc(slices.Clone(shape.Tests), func(test state.Test) bool { return test.Stage == state.Build })
		e.scheduled[shape] = &early
	}
	return e.scheduled[shape]
}
