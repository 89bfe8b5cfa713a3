package crush

import (
	"cmp"
	"slices"
)

// upmapCheck is what a monitor asks of a set of OSDs before it keeps the upmap that led to it.
type upmapCheck struct {
	weighted map[int32]bool // the OSDs under the rule's takes that have a CRUSH weight
	spreads  []spread
	runs     []run
}

// spread is a choose step's demand on the buckets that a set lies in.
type spread struct {
	step
	bucketOf map[int32]*node
}

// run is the positions from one take to its emit.
type run struct {
	positions int
	under     map[int32]bool
}

// Allows says whether a monitor would keep an upmap that gives a PG these OSDs, if they are all in.
func (p *Placer) Allows(osds []int32) bool {
	check := p.check()
	if slices.ContainsFunc(osds, func(osd int32) bool { return !check.weighted[osd] }) {
		return false
	}
	for _, s := range check.spreads {
		if !s.allows(osds) {
			return false
		}
	}
	for _, r := range check.runs {
		n := min(r.positions, len(osds))
		if slices.ContainsFunc(osds[:n], func(osd int32) bool { return !r.under[osd] }) {
			return false
		}
		osds = osds[n:]
	}
	return true
}

func (s spread) allows(osds []int32) bool {
	buckets := make([]*node, 0, 16)
	for i, osd := range osds {
		switch b := s.bucketOf[osd]; {
		case b == nil || slices.Contains(osds[:i], osd):
		case !slices.Contains(buckets, b):
			buckets = append(buckets, b)
		case s.leaf:
			return false
		}
	}
	return s.leaf || len(buckets) <= s.count
}

func newUpmapCheck(steps []step) *upmapCheck {
	check := &upmapCheck{weighted: map[int32]bool{}}
	var roots []*node
	for _, s := range steps {
		if s.op == take {
			roots = append(roots, s.from)
			check.addWeighted(s.from)
		}
	}
	slices.SortFunc(roots, func(a, b *node) int { return cmp.Compare(a.id, b.id) })
	var root *node
	counts := map[int]int{} // by kind, of its first step since the last emit
	for _, s := range steps {
		switch s.op {
		case take:
			root = s.from
		case emit:
			if root != nil && root.id < 0 {
				check.runs = append(check.runs, newRun(root, counts))
			}
			root, counts = nil, map[int]int{}
		default:
			if _, seen := counts[s.kind]; !seen {
				counts[s.kind] = s.count
			}
			if s.kind != osdKind {
				check.spreads = append(check.spreads, spread{s, bucketsOfKind(roots, s.kind)})
			}
		}
	}
	return check
}

func (check *upmapCheck) addWeighted(root *node) {
	if root.id >= 0 {
		check.weighted[root.id] = true
	}
	root.walk(map[*node]bool{}, func(b *node) {
		for _, item := range b.weights {
			if item.ID >= 0 && item.Weight > 0 {
				check.weighted[int32(item.ID)] = true
			}
		}
	})
}

func newRun(root *node, counts map[int]int) run {
	r := run{positions: 1, under: map[int32]bool{}}
	for _, count := range counts {
		r.positions = min(r.positions*max(count, 0), MaxSize)
	}
	root.walk(map[*node]bool{}, func(n *node) { r.under[n.id] = true })
	return r
}

// bucketsOfKind gives each OSD the first bucket of a kind above it.
func bucketsOfKind(roots []*node, kind int) map[int32]*node {
	bucketOf, seen, claimed := map[int32]*node{}, map[*node]bool{}, map[*node]bool{}
	for _, root := range roots {
		root.walk(seen, func(b *node) {
			if b.kind == kind {
				b.walk(claimed, func(n *node) { bucketOf[n.id] = b })
			}
		})
	}
	return bucketOf
}

// walk visits a node and all below it, but for those already seen.
func (b *node) walk(seen map[*node]bool, visit func(*node)) {
	if seen[b] {
		return
	}
	seen[b] = true
	visit(b)
	for _, child := range b.children {
		child.walk(seen, visit)
	}
}
