package ceph

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

func (p *mappedPool) erasure() bool { return p.K > 0 }

// seed is a PG's input to CRUSH. PGs beyond pgp_num share that of the PG that they split from.
func (p *mappedPool) seed(pg int) uint32 {
	n := cmp.Or(p.PGPNum, p.PGNum)
	mask := 1<<bits.Len(uint(n-1)) - 1
	if pg&mask >= n {
		mask >>= 1
	}
	if p.LegacyHash {
		return uint32(pg&mask + p.ID)
	}
	return crush.Hash(uint32(pg&mask), uint32(p.ID))
}

// part is the fraction of the pool's objects in a PG. Unless pg_num is a power of two, the PGs yet to split hold double.
func (p *mappedPool) part(pg int) float64 {
	whole := 1 << bits.Len(uint(p.PGNum-1))
	if sibling := pg + whole/2; sibling >= p.PGNum && sibling < whole {
		return 2 / float64(whole)
	}
	return 1 / float64(whole)
}

// pgMapper maps PGs of one pool, on one goroutine. Each method overwrites its own last result.
type pgMapper struct {
	pool    *mappedPool
	states  *osdStates
	chooser *crush.Chooser
	placed  []int32
}

func (p *mappedPool) mapper(states *osdStates) *pgMapper {
	return &pgMapper{pool: p, states: states, chooser: p.placer.Chooser(states.reweights)}
}

// raw is what CRUSH chooses, less any OSD that does not exist.
func (m *pgMapper) raw(pg int, known []crush.Descent) []int32 {
	osds, n := m.chooser.Choose(m.pool.seed(pg), known...), 0
	for _, osd := range osds {
		if m.states.exists(osd) {
			osds[n] = osd
			n++
		} else if m.pool.erasure() {
			osds[n] = crush.None
			n++
		}
	}
	return osds[:n]
}

// upmapped applies a PG's upmap, if it has one.
func (m *pgMapper) upmapped(raw []int32, u *Upmap) []int32 {
	if u == nil || slices.ContainsFunc(u.OSDs, m.states.isOut) {
		return raw
	}
	osds := append(m.placed[:0], raw...)
	if len(u.OSDs) > 0 {
		osds = osds[:0]
		for _, osd := range u.OSDs {
			osds = append(osds, int32(osd))
		}
	}
	for _, pair := range u.Items {
		from, to := int32(pair[0]), int32(pair[1])
		if at := slices.Index(osds, from); at >= 0 && !slices.Contains(osds, to) && !m.states.isOut(pair[1]) {
			osds[at] = to
		}
	}
	if u.Primary != nil && *u.Primary != crush.None && !m.states.isOut(*u.Primary) {
		if at := slices.Index(osds, int32(*u.Primary)); at > 0 {
			osds[0], osds[at] = osds[at], osds[0]
		}
	}
	m.placed = osds
	return osds
}

// kept is what monitors leave of an upmap when they check it, as they do whenever an OSD goes out.
// It is u itself if they leave it all.
func (m *pgMapper) kept(raw []int32, u *Upmap) *Upmap {
	if u == nil || len(u.OSDs)+len(u.Items) == 0 {
		return u
	}
	osds := m.upmapped(raw, u)
	valid := m.pool.placer.Allows(osds) && !slices.ContainsFunc(osds, func(osd int32) bool { return m.states.reweight(osd) == 0 })
	if valid && len(u.OSDs) > 0 {
		valid = len(u.OSDs) == m.pool.Width() && !slices.EqualFunc(u.OSDs, raw, func(a int, b int32) bool { return a == int(b) })
	}
	useless := func(pair [2]int) bool { return !slices.Contains(raw, int32(pair[0])) || m.states.isOut(pair[1]) }
	if valid && !slices.ContainsFunc(u.Items, useless) {
		return u
	}
	rest := &Upmap{PG: u.PG, Primary: u.Primary}
	if items := slices.DeleteFunc(slices.Clone(u.Items), useless); valid && len(items) > 0 {
		rest.OSDs, rest.Items = u.OSDs, items
	}
	return rest
}

// dropInvalidUpmaps leaves a pool the upmaps that monitors would.
func (p *mappedPool) dropInvalidUpmaps(states *osdStates) {
	mapper, upmaps, list := p.mapper(states), map[int]*Upmap{}, p.Upmaps
	p.Upmaps = nil
	for _, listed := range list {
		if u := p.upmaps[listed.PG]; u != nil {
			if u = mapper.kept(mapper.raw(u.PG, nil), u); len(u.named()) > 0 {
				upmaps[u.PG], p.Upmaps = u, append(p.Upmaps, *u)
			}
		}
	}
	p.upmaps = upmaps
}

// named lists every OSD that an upmap mentions.
func (u *Upmap) named() []int {
	osds := slices.Clone(u.OSDs)
	for _, pair := range u.Items {
		osds = append(osds, pair[:]...)
	}
	if u.Primary != nil {
		osds = append(osds, *u.Primary)
	}
	return osds
}

func (u *Upmap) sound() bool {
	return len(u.OSDs) <= crush.MaxSize && !slices.ContainsFunc(u.named(), func(osd int) bool { return osd < 0 || osd > crush.None })
}
