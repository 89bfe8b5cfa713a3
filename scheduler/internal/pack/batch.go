package pack

import (
	"encoding/binary"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// mostCells bounds kinds x hosts, and with it the memory of a model.
const mostCells = 10_000_000

// batch is some of a job's guests as a model.
type batch struct {
	*job
	kinds []*kind
	// problem is the one to search. relaxed allows all that the scheduler does, so
	// its bounds are true. They are one where the numbers tell the whole story.
	problem, relaxed *model.Problem
	tightened        bool // problem may forbid what the scheduler allows
	freesRoom        bool // a move frees room, on a host or in a shared pool, that others could use

	sought   map[string][]int // the guests that hints name, by name or id; nil if there are none
	refusals map[string]int
}

// kind is guests that the checks cannot tell apart.
type kind struct {
	kindKey
	shape  *state.Shape // of its first guest
	guests []int
	tests  []test // those that depend on usage
}

type kindKey struct {
	likeness int
	atomic   int
	name     string      // of a guest that a hint names
	source   *state.Host // of a move, if it is available to others
}

type test struct {
	state.Test
	nature rules.Nature
}

func (k *kind) find(nature rules.Nature) *test {
	for i := range k.tests {
		if k.tests[i].nature == nature {
			return &k.tests[i]
		}
	}
	return nil
}

// derive states the placing of these guests, in the state as it is now. It
// gives nil if there is nothing to choose, too much, or no time left.
func (j *job) derive(guests []int) (*batch, error) {
	b := &batch{job: j, problem: &model.Problem{}, refusals: map[string]int{}}
	b.findSought(guests)
	b.sort(guests)
	if len(b.kinds) == 0 || len(j.Hosts) == 0 {
		return nil, nil
	}
	if len(b.kinds)*len(j.Hosts) > mostCells {
		j.Rules.Warn("%d kinds of guest on %d hosts are too many to search (kinds x hosts may be %d): the plan is Nova's own; split the batch",
			len(b.kinds), len(j.Hosts), mostCells)
		return nil, nil
	}
	b.classify()
	b.addKinds()
	b.addResources()
	b.addGroups()
	b.addPool()
	if err := b.addObjective(); err != nil {
		return nil, err
	}
	if b.addLimits(); b.outOfTime() {
		return nil, nil
	}
	return b, nil
}

// outOfTime ends a derivation, unless it is a small one: then a quick plan is worth the wait.
func (b *batch) outOfTime() bool {
	const small = 20_000_000
	return b.budget.Cut() && b.budget.Spent() > small
}

func (b *batch) sort(guests []int) {
	known, likenessOf := map[kindKey]*kind{}, b.likenesses()
	for _, guest := range guests {
		g := &b.guests[guest]
		key := kindKey{likeness: likenessOf(g.Shape), atomic: g.Atomic}
		for _, ref := range b.refs(g) {
			if len(b.sought[ref]) > 0 && g.Atomic == 0 {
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
			known[key] = &kind{kindKey: key, shape: g.Shape}
			b.kinds = append(b.kinds, known[key])
		}
		known[key].guests = append(known[key].guests, guest)
	}
}

// likenesses numbers shapes. Those that differ only in a project that nothing
// but their fixed checks reads, to the same effect, get one number.
func (b *batch) likenesses() func(*state.Shape) int {
	type traits struct {
		spec  inventory.Spec
		move  state.Move
		hosts string
	}
	byShape, byTraits := map[*state.Shape]int{}, map[traits]int{}
	costsRead := b.options.Objective == Cost && b.Rules.CostReadsProject()
	mayRead := func(t state.Test) bool {
		return rules.NatureOf(t) == rules.Erratic || rules.NatureOf(t) == rules.Racked
	}
	return func(shape *state.Shape) int {
		if _, seen := byShape[shape]; !seen {
			hosts, _ := binary.Append(nil, binary.LittleEndian, []uint64(shape.Hosts)) // it fails only for other types
			key := traits{*shape.Spec, shape.Move, string(hosts)}
			if !costsRead && !slices.ContainsFunc(shape.Tests, mayRead) {
				key.spec.Project = ""
			}
			if _, seen := byTraits[key]; !seen {
				byTraits[key] = len(byTraits)
			}
			byShape[shape] = byTraits[key]
		}
		return byShape[shape]
	}
}

// classify learns the nature of each test. One that looks for guests outside the batch is as good as fixed.
func (b *batch) classify() {
	for _, kind := range b.kinds {
		for _, t := range slices.Concat(kind.shape.Filters, kind.shape.Late) {
			nature := rules.NatureOf(t)
			if nature == rules.Beside && len(b.soughtBy(t, kind.shape)) == 0 {
				nature = rules.Fixed
			}
			kind.tests = append(kind.tests, test{t, nature})
		}
	}
}
