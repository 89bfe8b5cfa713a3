package engine

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// family is the shapes that have the same candidates and weights in every
// state, such as one flavor in many projects. They share a tree.
type family struct {
	shape    *state.Shape // any one of them
	scanOnly bool
	// wider is the family with the same hosts and weighers, and no tests of usage.
	// While the hosts that matter have room, its one tree answers for many flavors.
	wider  *family
	doubts int // picks to make before the wider family is asked again

	tree     *tree
	streak   int // picks in a row that came soon after the one before
	lastPick int // the state's version then

	refused   *state.Shape // the last shape that found no host, and when
	refusedAt int
}

// forest decides which families get a tree.
type forest struct {
	byShape   map[*state.Shape]*family
	byKey     map[string]*family
	numbers   map[any]uint32 // of checks and measures, for keys
	planted   []*family
	mostTrees int
	// soon is the number of changes past which catching up costs more than a scan.
	soon int
}

const (
	// leafBudget bounds all trees together to about 100 MB.
	leafBudget = 1 << 19
	// streakForTree is about what building a tree costs, in scans.
	streakForTree = 4
	// doubtsAfterMiss keeps a flavor that no longer fits the best hosts from asking the wider tree in vain.
	doubtsAfterMiss = 16
)

func newForest(hosts int) forest {
	return forest{
		byShape: map[*state.Shape]*family{}, byKey: map[string]*family{}, numbers: map[any]uint32{},
		mostTrees: max(4, leafBudget/(hosts+1)),
		soon:      hosts / 16,
	}
}

func (e *Engine) familyOf(shape *state.Shape) *family {
	f := &e.forest
	if known := f.byShape[shape]; known != nil {
		return known
	}
	own := f.family(shape)
	if own.scanOnly = e.needsScan(shape); own.wider == nil {
		own.wider = f.family(&state.Shape{Hosts: shape.Hosts, Measures: shape.Measures})
	}
	f.byShape[shape] = own
	return own
}

func (f *forest) family(shape *state.Shape) *family {
	key := f.key(shape)
	if f.byKey[key] == nil {
		f.byKey[key] = &family{shape: shape}
	}
	return f.byKey[key]
}

func (f *forest) key(shape *state.Shape) string {
	var key []byte
	add := func(part any) {
		if !reflect.ValueOf(part).Comparable() {
			part = shape
		}
		if f.numbers[part] == 0 {
			f.numbers[part] = uint32(len(f.numbers) + 1)
		}
		key = binary.LittleEndian.AppendUint32(key, f.numbers[part])
	}
	for _, word := range shape.Hosts {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	for _, test := range shape.Filters {
		add(test.Check)
	}
	for _, measure := range shape.Measures {
		add(measure)
	}
	return string(key)
}

// needsScan reports that a change on one host can alter the verdict on another, or that Nova's scaling is not in use.
func (e *Engine) needsScan(shape *state.Shape) bool {
	return e.random != nil || e.options.Normalize != "" && e.options.Normalize != normalizeNova ||
		slices.ContainsFunc(shape.Filters, func(t state.Test) bool { return t.Reads() == state.AllHosts }) ||
		slices.ContainsFunc(shape.Measures, func(m *state.Measure) bool { return m.Reads == state.AllHosts }) ||
		shape.WeighingMayFail()
}

// pickByTree is not sure of an answer where only the scan can give it, or gives it sooner.
func (e *Engine) pickByTree(f *family, shape *state.Shape) (host *state.Host, sure bool) {
	if f.scanOnly {
		return nil, false
	}
	if f.doubts--; f.doubts < 0 {
		if wide := e.treeOf(f.wider); wide != nil {
			if host, sure = wide.pickFor(shape); sure && wide.scalesHoldFor(shape) {
				return host, true
			}
			f.doubts = doubtsAfterMiss
		}
	}
	if own := e.treeOf(f); own != nil {
		return own.pickFor(shape)
	}
	return nil, false
}

// treeOf gives the family's tree up to date, or nil if it is asked too seldom to be worth one.
func (e *Engine) treeOf(f *family) *tree {
	soon := e.forest.soon
	if f.streak++; e.Version()-f.lastPick > soon {
		f.streak = 0
	}
	f.lastPick = e.Version()
	switch {
	case f.tree != nil && e.Version()-f.tree.version <= 4*soon:
		f.tree.catchUp()
	case f.streak < streakForTree:
		return nil
	default:
		e.forest.plant(f, e.State)
	}
	return f.tree
}

// plant builds the family's tree afresh, felling the least recently used one if there are too many.
func (f *forest) plant(owner *family, s *state.State) {
	if owner.tree == nil {
		if len(f.planted) == f.mostTrees {
			oldest := slices.MinFunc(f.planted, func(a, b *family) int { return a.lastPick - b.lastPick })
			oldest.tree, oldest.streak = nil, 0
			f.planted = slices.DeleteFunc(f.planted, func(other *family) bool { return other == oldest })
		}
		owner.tree, f.planted = newTree(s, owner.shape), append(f.planted, owner)
	}
	owner.tree.rebuild()
}
