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
	scanOnly bool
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
	key := f.key(shape)
	if f.byKey[key] == nil {
		f.byKey[key] = &family{scanOnly: e.needsScan(shape)}
	}
	f.byShape[shape] = f.byKey[key]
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
		slices.ContainsFunc(shape.Measures, func(m *state.Measure) bool { return m.Reads == state.AllHosts || m.Missing != nil })
}

// pickByTree is not sure of an answer where only the scan can give it, or gives it sooner.
func (e *Engine) pickByTree(f *family, shape *state.Shape) (host *state.Host, sure bool) {
	if f.scanOnly {
		return nil, false
	}
	soon := e.forest.soon
	if f.streak++; e.Version()-f.lastPick > soon {
		f.streak = 0
	}
	f.lastPick = e.Version()
	switch {
	case f.tree != nil && e.Version()-f.tree.version <= 4*soon:
		f.tree.catchUp()
	case f.streak < streakForTree:
		return nil, false
	default:
		e.forest.plant(f, e.State, shape)
	}
	best, first := f.tree.pick()
	if best == nil {
		return nil, true
	}
	return first, state.Passes(shape.Late, best) && state.Passes(shape.Late, first)
}

// plant builds the family's tree afresh, felling the least recently used one if there are too many.
func (f *forest) plant(owner *family, s *state.State, shape *state.Shape) {
	if owner.tree == nil {
		if len(f.planted) == f.mostTrees {
			oldest := slices.MinFunc(f.planted, func(a, b *family) int { return a.lastPick - b.lastPick })
			oldest.tree, oldest.streak = nil, 0
			f.planted = slices.DeleteFunc(f.planted, func(other *family) bool { return other == oldest })
		}
		owner.tree, f.planted = newTree(s, shape), append(f.planted, owner)
	}
	owner.tree.rebuild()
}
