package crush

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// Limits that no real map reaches. They bound the memory and time that a damaged one can take.
const (
	// MaxOSD is the highest OSD id.
	MaxOSD = 1<<20 - 1
	// MaxSize is the most copies or chunks of a pool.
	MaxSize  = 255
	maxTries = 1 << 20 // of one rule for one PG, if every try fails
)

// Placer is one rule, ready to place the PGs of one pool. Goroutines may share it.
type Placer struct {
	size  int
	steps []step
	nodes []*node
	check func() *upmapCheck
}

type operation int

const (
	take operation = iota
	firstn
	indep
	emit
)

// step is a Step with the settings that are in force where it stands.
type step struct {
	op               operation
	from             *node // take
	count, kind      int
	leaf             bool
	tries, leafTries int
	varyR            int
	stable           bool
}

type compiler struct {
	*Map
	size    int
	buckets map[int]*Bucket
	args    map[int]ChooseArg
	nodes   map[int]*node // nil while its children are compiled
	list    []*node
	kinds   map[string]int

	settings  Tunables // as the rule's set_ steps have left them
	tries     int
	leafTries int
}

// Compile readies a rule for a pool with this id and size. It refuses whatever the rule reaches
// that is malformed or that this package does not run, and looks at nothing else in the map.
func (m *Map) Compile(rule, pool, size int) (*Placer, error) {
	at := slices.IndexFunc(m.Rules, func(r Rule) bool { return r.ID == rule })
	if at < 0 {
		return nil, fmt.Errorf("the CRUSH map has no rule %d", rule)
	}
	if size < 1 || size > MaxSize {
		return nil, fmt.Errorf("size %d is not between 1 and %d", size, MaxSize)
	}
	c := compiler{
		Map: m, size: size, settings: m.Tunables, tries: m.Tunables.ChooseTotalTries + 1,
		buckets: map[int]*Bucket{}, args: map[int]ChooseArg{}, nodes: map[int]*node{}, kinds: map[string]int{"osd": osdKind},
	}
	for i, b := range m.Buckets {
		if c.buckets[b.ID] != nil {
			return nil, fmt.Errorf("the CRUSH map has two buckets with id %d", b.ID)
		}
		c.buckets[b.ID] = &m.Buckets[i]
	}
	args, own := m.ChooseArgs[pool]
	if !own {
		args = m.ChooseArgs[-1]
	}
	for _, arg := range args {
		c.args[arg.Bucket] = arg
	}
	steps, err := c.steps(m.Rules[at].Steps)
	if err != nil {
		return nil, fmt.Errorf("CRUSH rule %q: %w", m.Rules[at].Name, err)
	}
	return &Placer{size, steps, c.list, sync.OnceValue(func() *upmapCheck { return newUpmapCheck(steps) })}, nil
}

func (c *compiler) steps(rule []Step) (steps []step, err error) {
	tries := 0.0
	for _, line := range rule {
		var s step
		switch line.Op {
		case "noop":
			continue
		case "take":
			s.from, err = c.node(line.Item)
		case "emit":
			s.op = emit
		case "choose_firstn", "chooseleaf_firstn", "choose_indep", "chooseleaf_indep":
			s, err = c.choose(line)
		default:
			if !c.set(line) {
				return nil, fmt.Errorf("novacalc does not run the step %q", line.Op)
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		tries += 1 + float64(max(s.count, 0))*float64(s.tries)*float64(s.leafTries)
		steps = append(steps, s)
	}
	if tries > maxTries {
		return nil, fmt.Errorf("its counts and tries allow %.3g attempts for one PG, and novacalc stops at %d", tries, maxTries)
	}
	return steps, nil
}

// set applies a set_ step. Like Ceph, it passes over a value that is too low.
func (c *compiler) set(line Step) (known bool) {
	var setting *int
	least := 0
	switch line.Op {
	case "set_choose_tries":
		setting, least = &c.tries, 1
	case "set_chooseleaf_tries":
		setting, least = &c.leafTries, 1
	case "set_choose_local_tries":
		setting = &c.settings.ChooseLocalTries
	case "set_choose_local_fallback_tries":
		setting = &c.settings.ChooseLocalFallbackTries
	case "set_chooseleaf_vary_r":
		setting = &c.settings.ChooseleafVaryR
	case "set_chooseleaf_stable":
		setting = &c.settings.ChooseleafStable
	default:
		return false
	}
	if line.Num >= least {
		*setting = line.Num
	}
	return true
}

func (c *compiler) choose(line Step) (step, error) {
	t := c.settings
	s := step{
		op: indep, count: line.Num, kind: c.kind(line.Type), leaf: strings.HasPrefix(line.Op, "chooseleaf"),
		tries: c.tries, leafTries: 1, varyR: t.ChooseleafVaryR, stable: t.ChooseleafStable != 0,
	}
	if s.count <= 0 {
		s.count += c.size
	}
	if strings.HasSuffix(line.Op, "firstn") {
		s.op = firstn
	}
	if s.leaf {
		s.leafTries = cmp.Or(c.leafTries, 1)
		if s.op == firstn && t.ChooseleafDescendOnce == 0 {
			s.leafTries = cmp.Or(c.leafTries, c.tries)
		}
	}
	switch {
	case line.Type == "":
		return s, fmt.Errorf("its step %s names no type", line.Op)
	case s.tries < 1:
		return s, fmt.Errorf("choose_total_tries is %d", t.ChooseTotalTries)
	case s.op == indep:
	case t.ChooseLocalTries != 0 || t.ChooseLocalFallbackTries != 0:
		return s, errors.New("novacalc does not run choose_local_tries or choose_local_fallback_tries, which only the argonaut tunables set")
	case s.varyR < 0 || s.varyR > 32:
		return s, fmt.Errorf("chooseleaf_vary_r is %d, not between 0 and 32", s.varyR)
	}
	return s, nil
}

func (c *compiler) kind(name string) int {
	if _, known := c.kinds[name]; !known {
		c.kinds[name] = len(c.kinds)
	}
	return c.kinds[name]
}

// node compiles an item and all below it. An id has one node, so pointers can be compared.
func (c *compiler) node(id int) (*node, error) {
	n, seen := c.nodes[id]
	b := c.buckets[id]
	switch {
	case n != nil:
		return n, nil
	case seen:
		return nil, fmt.Errorf("bucket %q lies inside itself", b.Name)
	case id > MaxOSD || id < math.MinInt32:
		return nil, fmt.Errorf("the item id %d is out of range", id)
	case id >= 0:
		return c.add(&node{id: int32(id)}), nil
	case b == nil:
		return nil, fmt.Errorf("the map has no bucket %d", id)
	case b.Type == "osd":
		return nil, fmt.Errorf("bucket %q has the type of an OSD", b.Name)
	case len(b.Items) > maxItems:
		return nil, fmt.Errorf("bucket %q has more than %d items", b.Name, maxItems)
	}
	c.nodes[id] = nil
	n = &node{id: int32(id), kind: c.kind(b.Type), weights: b.Items, children: make([]*node, len(b.Items))}
	for i, item := range b.Items {
		var err error
		if n.children[i], err = c.node(item.ID); err != nil {
			return nil, err
		}
	}
	if err := n.prepare(b.Alg, c.args[id], c.Tunables.StrawCalcVersion); err != nil {
		return nil, fmt.Errorf("bucket %q: %w", b.Name, err)
	}
	return c.add(n), nil
}

func (c *compiler) add(n *node) *node {
	n.index = int32(len(c.list))
	c.nodes[int(n.id)], c.list = n, append(c.list, n)
	return n
}
