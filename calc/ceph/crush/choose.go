package crush

import "slices"

// Chooser runs a rule, on one goroutine.
type Chooser struct {
	// Accepted lists the OSDs that passed the reweight test in the last call of Choose, whether or not the rule
	// emitted them. Taking any other OSD out leaves that call's result as it is.
	Accepted []int32
	// Descents lists the first descents of the last call of Choose that were not known to it.
	Descents []Descent

	placer    *Placer
	reweights []Weight
	ln        *lnTables
	x         uint32
	known     []Descent

	working, chosen, leaves []*node
	result                  []int32
}

// Descent is where one way down from a bucket ended. Reweights have no say in that.
type Descent struct {
	way uint64
	end int32
}

// hole is a position that indep could not fill.
var hole = &node{id: None}

// Chooser starts choosing among OSDs with these reweights, by OSD id. An OSD beyond them is out.
func (p *Placer) Chooser(reweights []Weight) *Chooser {
	return &Chooser{
		placer: p, reweights: reweights, ln: tables(),
		working: make([]*node, p.size), chosen: make([]*node, p.size), leaves: make([]*node, p.size),
	}
}

// Choose gives the OSDs for the input x, with None for a position that an indep step could not fill.
// The next call overwrites the result. The Descents of an earlier call with this Placer and x save most of the work.
func (c *Chooser) Choose(x uint32, known ...Descent) []int32 {
	c.x, c.known = x, known
	c.result, c.Accepted, c.Descents = c.result[:0], c.Accepted[:0], c.Descents[:0]
	n := 0
	for i := range c.placer.steps {
		switch s := &c.placer.steps[i]; s.op {
		case take:
			c.working[0], n = s.from, 1
		case emit:
			for _, item := range c.working[:min(n, c.placer.size-len(c.result))] {
				c.result = append(c.result, item.id)
			}
			n = 0
		default:
			n = c.chooseInEach(s, c.working[:n])
		}
	}
	return c.result
}

// chooseInEach replaces the working items by what a step chooses in each, and counts those.
func (c *Chooser) chooseInEach(s *step, buckets []*node) (n int) {
	for _, b := range buckets {
		switch {
		case b.id >= 0 || s.count <= 0:
		case s.op == firstn:
			n += c.firstn(s, b, c.chosen[n:], c.leaves[n:])
		default:
			end := min(n+s.count, len(c.chosen))
			c.indep(s, b, c.chosen[n:end], c.leaves[n:end])
			n = end
		}
	}
	if s.leaf {
		c.working, c.leaves = c.leaves, c.working
	} else {
		c.working, c.chosen = c.chosen, c.working
	}
	return n
}

// descend draws its way down to an item of a kind. It gives nil at an empty bucket, which fails one try,
// and hole at an OSD met too early, which ends the search for that position.
func (c *Chooser) descend(b *node, kind, r, position int) *node {
	way := uint64(r)<<40 | uint64(position)<<32 | uint64(kind)<<24 | uint64(b.index)
	fits := r < 1<<24 && kind < 1<<8 && b.index < 1<<24
	for _, known := range c.known {
		if known.way == way && fits {
			return c.placer.nodes[known.end]
		}
	}
	for len(b.children) > 0 {
		b = c.draw(b, uint32(r), position)
		if b.kind == kind {
			if fits && len(c.Descents) < 4*c.placer.size {
				c.Descents = append(c.Descents, Descent{way, b.index})
			}
			return b
		}
		if b.kind == osdKind {
			return hole
		}
	}
	return nil
}

// accepts is the reweight test, which every bucket passes.
func (c *Chooser) accepts(item *node) bool {
	if item.id < 0 {
		return true
	}
	if int(item.id) >= len(c.reweights) {
		return false
	}
	if w := c.reweights[item.id]; w < One && (w == 0 || Weight(uint16(Hash(c.x, uint32(item.id)))) >= w) {
		return false
	}
	c.Accepted = append(c.Accepted, item.id)
	return true
}

// firstn finishes one replica after another, and leaves out those that it cannot place.
func (c *Chooser) firstn(s *step, b *node, chosen, leaves []*node) (n int) {
	for replica := 0; replica < s.count && n < len(chosen); replica++ {
		for r := replica; r < replica+s.tries; r++ {
			item := c.descend(b, s.kind, r, n)
			if item == hole {
				break
			}
			if item == nil || slices.Contains(chosen[:n], item) || !c.accepts(item) {
				continue
			}
			leaf := item
			if s.leaf && item.id < 0 {
				leaf = c.firstnLeaf(s, item, r, leaves[:n])
			}
			if leaf != nil {
				chosen[n], leaves[n] = item, leaf
				n++
				break
			}
		}
	}
	return n
}

func (c *Chooser) firstnLeaf(s *step, b *node, outerR int, placed []*node) *node {
	first := 0
	if s.varyR > 0 {
		first = outerR >> (s.varyR - 1)
	}
	if !s.stable {
		first += len(placed)
	}
	for r := first; r < first+s.leafTries; r++ {
		if osd := c.descend(b, osdKind, r, len(placed)); osd != nil && !slices.Contains(placed, osd) && c.accepts(osd) {
			return osd
		}
	}
	return nil
}

// indep tries every open position once a round, so that one position's failure seldom moves another.
func (c *Chooser) indep(s *step, b *node, chosen, leaves []*node) {
	for i := range chosen {
		chosen[i], leaves[i] = nil, hole
	}
	for round, open := 0, len(chosen); open > 0 && round < s.tries; round++ {
		for i := range chosen {
			if chosen[i] == nil && c.tryPosition(s, b, i, i+s.count*round, chosen, leaves) {
				open--
			}
		}
	}
	for i := range chosen {
		if chosen[i] == nil {
			chosen[i] = hole
		}
	}
}

func (c *Chooser) tryPosition(s *step, b *node, i, r int, chosen, leaves []*node) (settled bool) {
	item := c.descend(b, s.kind, r, 0)
	switch {
	case item == hole:
		leaves[i] = hole
	case item == nil || slices.Contains(chosen, item):
		return false
	case item.id >= 0:
		// As in Ceph, a rejected OSD stays as the leaf if no later try succeeds.
		if leaves[i] = item; !c.accepts(item) {
			return false
		}
	case s.leaf:
		if leaves[i] = c.indepLeaf(s, item, i, r); leaves[i] == hole {
			return false
		}
	}
	chosen[i] = item
	return true
}

func (c *Chooser) indepLeaf(s *step, b *node, position, outerR int) *node {
	for round := range s.leafTries {
		if osd := c.descend(b, osdKind, position+outerR+s.count*round, position); osd != nil && c.accepts(osd) {
			return osd
		}
	}
	return hole
}
