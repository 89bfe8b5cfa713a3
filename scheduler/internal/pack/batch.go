package pack

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// maxCells bounds kinds x hosts, and with it the memory of a model.
const maxCells = 10_000_000

// batch is the model of some of a job's guests.
type batch struct {
	*job
	kinds []*kind
	// problem is the one to search. relaxed allows all that the scheduler does, so
	// its bounds are true. They are the same problem if the model states every rule exactly.
	problem, relaxed *model.Problem
	tightened        bool // problem may forbid what the scheduler allows
	freesRoom        bool // a move frees room, on a host or in a sharing provider, that others could use

	named    map[string][]int      // the guests that hints name, by name or id
	tight    []*state.CloudAccount // the quotas that have no room for the whole batch
	refusals map[string]int        // the cache of batch.violations
}

// kind is guests that the checks cannot tell apart.
type kind struct {
	kindKey
	shape  *state.Shape // of its first guest
	guests []int
	tests  []state.Test // those that depend on usage
}

type kindKey struct {
	class  int
	atomic int
	name   string      // of a guest that a hint names
	source *state.Host // of a move, if it is available to others
}

// find gives the kind's first test whose Room changes in this way, or nil.
func (k *kind) find(change state.RoomChange) *state.Test {
	if i := slices.IndexFunc(k.tests, func(t state.Test) bool { return t.Change == change }); i >= 0 {
		return &k.tests[i]
	}
	return nil
}

// usageTests are a shape's tests that depend on usage. One that names only guests outside the batch counts as fixed.
func (b *batch) usageTests(shape *state.Shape) []state.Test {
	tests := slices.Concat(shape.Filters, shape.Late)
	for i, t := range tests {
		if t.Change == state.ByNamedGuests && len(b.namedBy(t)) == 0 {
			tests[i].Change = state.Fixed
		}
	}
	return tests
}

// newBatch builds the model of these guests in the present state. It gives nil
// if there are no guests or hosts, too many of them, or no time left.
func (j *job) newBatch(guests []int) (*batch, error) {
	b := &batch{job: j, problem: &model.Problem{}, named: map[string][]int{}, refusals: map[string]int{}}
	b.findNamed(guests)
	b.findTightQuotas(guests)
	b.addGuests(guests)
	if len(b.kinds) == 0 || len(j.Hosts) == 0 {
		return nil, nil
	}
	if len(b.kinds)*len(j.Hosts) > maxCells {
		j.Rules.Warn("%d kinds of guest on %d hosts are too many to search (kinds x hosts may be %d): the plan is Nova's own; split the batch",
			len(b.kinds), len(j.Hosts), maxCells)
		return nil, nil
	}
	b.addKinds()
	b.addResources()
	b.addGroups()
	b.addSharedLimits()
	if err := b.addObjective(); err != nil {
		return nil, err
	}
	if b.addLimits(); b.outOfTime() {
		return nil, nil
	}
	return b, nil
}

// outOfTime reports whether to stop building the model. A small one is always finished, since its greedy plan is quick.
func (b *batch) outOfTime() bool {
	const small = 20_000_000
	return b.budget.Canceled() && b.budget.Spent() > small
}

// addGuests sorts the guests into kinds.
func (b *batch) addGuests(guests []int) {
	known, classOf := map[kindKey]*kind{}, b.shapeClasses()
	for _, guest := range guests {
		g := &b.guests[guest]
		key := kindKey{class: classOf(g.Shape), atomic: g.Atomic}
		for _, ref := range b.refs(g) {
			if len(b.named[ref]) > 0 && g.Atomic == 0 {
				key.name = ref
			}
		}
		if g.moves() {
			source := b.Guests[g.ID].Host
			if source != nil && source.Available {
				key.source = source
			}
			b.freesRoom = b.freesRoom || source != nil && (source.Available || len(b.Cloud.Pools) > 0)
		}
		if known[key] == nil {
			known[key] = &kind{kindKey: key, shape: g.Shape, tests: b.usageTests(g.Shape)}
			b.kinds = append(b.kinds, known[key])
		}
		known[key].guests = append(known[key].guests, guest)
	}
}

// shapeClasses gives a function that numbers shapes. Shapes that differ only in their project
// get one number, if that leaves them the same hosts and accounts and nothing else reads it.
func (b *batch) shapeClasses() func(*state.Shape) int {
	type classKey struct {
		spec            inventory.Spec
		move            state.Move
		hosts, accounts string
	}
	byShape, byKey := map[*state.Shape]int{}, map[classKey]int{}
	tight := map[*state.CloudAccount]bool{}
	for _, account := range b.tight {
		tight[account] = true
	}
	costsRead := b.options.Objective == Cost && b.Rules.CostReadsProject()
	mayRead := func(t state.Test) bool { return t.Change == state.Unpredictable || t.Change == state.ByProjectRacks }
	return func(shape *state.Shape) int {
		if _, seen := byShape[shape]; !seen {
			hosts, _ := binary.Append(nil, binary.LittleEndian, []uint64(shape.Hosts)) // it fails only for other types
			key := classKey{spec: *shape.Spec, move: shape.Move, hosts: string(hosts)}
			for _, account := range shape.Accounts {
				if account.Quota == nil || tight[account] {
					key.accounts += fmt.Sprintf("%p", account)
				}
			}
			if !costsRead && !slices.ContainsFunc(shape.Tests, mayRead) {
				key.spec.Project = ""
			}
			if _, seen := byKey[key]; !seen {
				byKey[key] = len(byKey)
			}
			byShape[shape] = byKey[key]
		}
		return byShape[shape]
	}
}
