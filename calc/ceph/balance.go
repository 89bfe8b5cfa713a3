package ceph

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// balancer moves the PGs of one pool by the rules of Ceph's upmap balancer. It reaches
// the same spread, though not by the same upmaps, which Ceph picks at random.
type balancer struct {
	*reach
	pool      *mappedPool
	mapper    *pgMapper
	deviation float64
	osds      []*balancedOSD // the fullest first
	byID      map[int32]*balancedOSD
	placed    [][]int32
	raw       [][]int32 // by PG, once asked for: what CRUSH chooses
	upmaps    map[int]Upmap
}

type balancedOSD struct {
	id             int32
	choice, domain int
	over           float64 // PGs beyond its target
	pgs            []int
	stuck          bool
}

// balance gives the upmaps of a pool once no OSD is more than the deviation from its target, or no move helps.
func (m *Mapping) balance(pool int, r *reach, deviation float64) []Upmap {
	m.mapAll()
	p := m.pools[pool]
	b := &balancer{reach: r, pool: p, mapper: p.mapper(m.now), deviation: deviation, byID: map[int32]*balancedOSD{}, upmaps: map[int]Upmap{}}
	for _, member := range r.members {
		k, id := &r.kinds[member.kind], int32(m.cluster.OSDs[member.osd].ID)
		if b.byID[id] == nil {
			b.byID[id] = &balancedOSD{id: id, choice: k.choice, domain: member.domain}
			b.osds = append(b.osds, b.byID[id])
		}
		b.byID[id].over -= float64(p.PGNum) * r.choices[k.choice].target * k.weight
	}
	for pg := range p.PGNum {
		b.placed = append(b.placed, slices.Clone(p.osdsOf(pg)))
		for _, id := range b.placed[pg] {
			if o := b.byID[id]; o != nil {
				o.over, o.pgs = o.over+1, append(o.pgs, pg)
			}
		}
		if u := p.upmaps[pg]; u != nil {
			b.upmaps[pg] = *u
		}
	}
	b.raw = make([][]int32, p.PGNum)
	slices.SortStableFunc(b.osds, fullestFirst)
	for moved := len(b.osds) > 0; moved; {
		moved = false
		for _, o := range b.osds {
			o.stuck = false
		}
		for b.step() {
			moved = true
		}
	}
	return slices.SortedFunc(maps.Values(b.upmaps), func(a, b Upmap) int { return a.PG - b.PG })
}

func fullestFirst(a, b *balancedOSD) int { return cmp.Compare(b.over, a.over) }

// step moves one PG from the fullest OSD that can give one up.
func (b *balancer) step() bool {
	least := b.deviation
	if b.osds[0].over <= b.deviation {
		if b.osds[len(b.osds)-1].over >= -b.deviation {
			return false
		}
		least = 0 // any OSD above its target gives to those far below theirs
	}
	for _, from := range b.osds {
		if from.over <= least {
			break
		}
		if !from.stuck && b.relieve(from) {
			return true
		}
		from.stuck = true
	}
	return false
}

// relieve tries the emptiest OSDs first. A PG leaves its failure domain only for an OSD that is beyond the deviation.
func (b *balancer) relieve(from *balancedOSD) bool {
	for _, to := range slices.Backward(b.osds) {
		if to.over >= 0 || from.over-to.over <= 1 {
			break
		}
		if to.choice != from.choice || to.domain != from.domain && to.over >= -b.deviation && !b.choices[to.choice].ofOSDs {
			continue
		}
		for at, pg := range from.pgs {
			if b.move(pg, from, to) {
				from.pgs, to.pgs = slices.Delete(from.pgs, at, at+1), append(to.pgs, pg)
				b.shift(from, -1)
				b.shift(to, 1)
				return true
			}
		}
	}
	return false
}

func (b *balancer) shift(o *balancedOSD, pgs float64) {
	at := slices.Index(b.osds, o)
	b.osds, o.over = slices.Delete(b.osds, at, at+1), o.over+pgs
	at, _ = slices.BinarySearchFunc(b.osds, o, fullestFirst)
	b.osds = slices.Insert(b.osds, at, o)
}

// move changes a PG's upmap, if the rule allows the result.
func (b *balancer) move(pg int, from, to *balancedOSD) bool {
	inTheWay := func(id int32) bool {
		o := b.byID[id]
		return o == nil || o != from && o.choice == to.choice && o.domain == to.domain
	}
	u := b.upmaps[pg]
	if len(u.OSDs) > 0 || slices.ContainsFunc(b.placed[pg], inTheWay) { // Ceph leaves a pg_upmap alone
		return false
	}
	u.PG, u.Items = pg, slices.Clone(u.Items)
	if at := slices.IndexFunc(u.Items, func(pair [2]int) bool { return pair[1] == int(from.id) }); at >= 0 {
		u.Items[at][1] = int(to.id)
	} else {
		u.Items = append(u.Items, [2]int{int(from.id), int(to.id)})
	}
	u.Items = slices.DeleteFunc(u.Items, func(pair [2]int) bool { return pair[0] == pair[1] })
	want := slices.Clone(b.placed[pg])
	want[slices.Index(want, from.id)] = to.id
	if b.raw[pg] == nil {
		b.raw[pg] = slices.Clone(b.mapper.raw(pg, nil))
	}
	if !slices.Equal(b.mapper.upmapped(b.raw[pg], &u), want) || !b.pool.placer.Allows(want) {
		return false
	}
	if b.placed[pg], b.upmaps[pg] = want, u; len(u.named()) == 0 {
		delete(b.upmaps, pg)
	}
	return true
}

// balanced maps a cluster after the balancer has kept each pool within its deviation, which is +Inf for none.
func balanced(c *Cluster, deviations []float64) (*Mapping, error) {
	m, err := NewMapping(c)
	if err != nil {
		return nil, err
	}
	after := *c
	after.Pools = slices.Clone(c.Pools)
	for _, p := range m.pools {
		p.PoolSpec = new(*p.PoolSpec)
		p.dropInvalidUpmaps(m.now)
	}
	for i, p := range m.pools {
		if after.Pools[i].Upmaps = p.Upmaps; !math.IsInf(deviations[i], 1) {
			r, err := newReach(c, p.PoolSpec)
			if err != nil {
				return nil, err
			}
			after.Pools[i].Upmaps = m.balance(i, r, deviations[i])
		}
	}
	return NewMapping(&after)
}
