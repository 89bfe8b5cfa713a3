package engine

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// shapeClass is the shapes that have the same candidates and weights in every
// state, such as one flavor in many projects. They share a tree.
type shapeClass struct {
	shape    *state.Shape // any one of them
	scanOnly bool
	// wider is the class with the same hosts and weighers, and no tests of usage.
	// While the hosts that matter have room, its one tree answers for many flavors.
	wider *shapeClass
	skips int // picks to make before the wider class is asked again

	tree     *tree
	streak   int // picks in a row that came soon after the one before
	lastPick int // the state's version then

	refused   *state.Shape // the last shape that found no host, and when
	refusedAt int
}

// treeCache decides which classes get a tree.
type treeCache struct {
	byShape  map[*state.Shape]*shapeClass
	byKey    map[string]*shapeClass
	numbers  map[any]uint32 // of checks and weighers, for keys
	withTree []*shapeClass
	maxTrees int
	// soon is the number of changes past which catching up costs more than a scan.
	soon int
}

const (
	// leafBudget bounds all trees together to about 100 MB.
	leafBudget = 1 << 19
	// streakForTree is about what building a tree costs, in scans.
	streakForTree = 4
	// skipsAfterMiss keeps a flavor that no longer fits the best hosts from asking the wider tree in vain.
	skipsAfterMiss = 16
)

func newTreeCache(hosts int) treeCache {
	return treeCache{
		byShape: map[*state.Shape]*shapeClass{}, byKey: map[string]*shapeClass{}, numbers: map[any]uint32{},
		maxTrees: max(4, leafBudget/(hosts+1)),
		soon:     hosts / 16,
	}
}

func (e *Engine) classOf(shape *state.Shape) *shapeClass {
	c := &e.trees
	if known := c.byShape[shape]; known != nil {
		return known
	}
	own := c.class(shape)
	if own.scanOnly = e.needsScan(shape); own.wider == nil {
		own.wider = c.class(&state.Shape{Hosts: shape.Hosts, Weighers: shape.Weighers})
	}
	c.byShape[shape] = own
	return own
}

func (c *treeCache) class(shape *state.Shape) *shapeClass {
	key := c.key(shape)
	if c.byKey[key] == nil {
		c.byKey[key] = &shapeClass{shape: shape}
	}
	return c.byKey[key]
}

func (c *treeCache) key(shape *state.Shape) string {
	var key []byte
	add := func(part any) {
		if !reflect.ValueOf(part).Comparable() {
			part = shape
		}
		if c.numbers[part] == 0 {
			c.numbers[part] = uint32(len(c.numbers) + 1)
		}
		key = binary.LittleEndian.AppendUint32(key, c.numbers[part])
	}
	for _, word := range shape.Hosts {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	for _, test := range shape.Filters {
		add(test.Check)
	}
	for _, weigher := range shape.Weighers {
		add(weigher)
	}
	return string(key)
}

// needsScan reports that a change on one host can alter the verdict on another, or that Nova's scaling is not in use.
func (e *Engine) needsScan(shape *state.Shape) bool {
	return e.random != nil || e.options.Normalize != "" && e.options.Normalize != normalizeNova ||
		slices.ContainsFunc(shape.Filters, func(t state.Test) bool { return t.Reads() == state.AllHosts }) ||
		slices.ContainsFunc(shape.Weighers, func(w *state.Weigher) bool { return w.Reads == state.AllHosts }) ||
		shape.WeighingMayFail()
}

// pickByTree gives sure = false where the scan must answer, or is faster.
func (e *Engine) pickByTree(class *shapeClass, shape *state.Shape) (host *state.Host, sure bool) {
	if class.scanOnly {
		return nil, false
	}
	if class.skips--; class.skips < 0 {
		if wide := e.treeOf(class.wider); wide != nil {
			if host, sure = wide.pickFor(shape); sure && wide.scalesHoldFor(shape) {
				return host, true
			}
			class.skips = skipsAfterMiss
		}
	}
	if own := e.treeOf(class); own != nil {
		return own.pickFor(shape)
	}
	return nil, false
}

// treeOf gives the class's tree up to date, or nil if it is asked too seldom to be worth one.
func (e *Engine) treeOf(class *shapeClass) *tree {
	soon := e.trees.soon
	if class.streak++; e.Version()-class.lastPick > soon {
		class.streak = 0
	}
	class.lastPick = e.Version()
	switch {
	case class.tree != nil && e.Version()-class.tree.version <= 4*soon:
		class.tree.catchUp()
	case class.streak < streakForTree:
		return nil
	default:
		e.trees.build(class, e.State)
	}
	return class.tree
}

// build builds the class's tree afresh, dropping the least recently used one if there are too many.
func (c *treeCache) build(owner *shapeClass, s *state.State) {
	if owner.tree == nil {
		if len(c.withTree) == c.maxTrees {
			oldest := slices.MinFunc(c.withTree, func(a, b *shapeClass) int { return a.lastPick - b.lastPick })
			oldest.tree, oldest.streak = nil, 0
			c.withTree = slices.DeleteFunc(c.withTree, func(other *shapeClass) bool { return other == oldest })
		}
		owner.tree, c.withTree = newTree(s, owner.shape), append(c.withTree, owner)
	}
	owner.tree.rebuild()
}
