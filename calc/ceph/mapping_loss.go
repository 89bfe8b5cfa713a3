package ceph

import (
	"encoding/binary"
	"slices"
	"sync"
)

// judgedPool is what an outage does to a pool, whatever it stores.
type judgedPool struct {
	pgCounts
	moved      int
	movedPerGB float64 // raw space, for each GiB stored
	movedOther float64 // GiB of measured use that the pools' data does not explain
	changes    []osdChange
}

// osdChange is what one OSD gains of a pool, or if negative gives up.
type osdChange struct {
	osd      int32
	receives bool
	perGB    float64
	otherGB  float64
}

type judgedOutage struct {
	states *osdStates
	pools  []judgedPool
}

// judgedOutages remembers outages, since plans ask about the same ones with other amounts stored.
type judgedOutages struct {
	sync.Mutex
	byOSDs map[string]*judgedOutage
	size   int
}

// maxRemembered bounds the osdChanges that are kept, at about 50 MB.
const maxRemembered = 1 << 21

// Lose judges an outage PG by PG. It remaps only the PGs that the outage touches, and each outage once.
func (m *Mapping) Lose(outage Outage, storedGB []float64) []PoolLoss {
	judged := m.judge(outage)
	used := m.usedAfter(judged, storedGB)
	losses := make([]PoolLoss, len(m.pools))
	for i, p := range m.pools {
		j := &judged.pools[i]
		losses[i] = PoolLoss{
			Pool: p.Name, PGs: p.PGNum, Undersized: j.undersized, Inactive: j.inactive, Lost: j.lost,
			StayUndersized: j.unplaced, Moved: j.moved, MovedGB: round(float64(j.movedPerGB*storedGB[i]) + j.movedOther),
		}
		m.findFullest(&losses[i], p, j, judged.states, used)
	}
	return losses
}

// findFullest names the fullest OSD that receives data if that one stops recovery, and else the pool's fullest.
func (m *Mapping) findFullest(loss *PoolLoss, p *mappedPool, j *judgedPool, states *osdStates, used []float64) {
	loss.FullestOSD = -1
	consider := func(osd int) {
		o := &m.cluster.OSDs[osd]
		if o.SizeGB > 0 && states.up[o.ID] && (loss.FullestOSD < 0 || used[osd] > loss.FullestFill*o.SizeGB) {
			loss.FullestOSD, loss.FullestFill = o.ID, used[osd]/o.SizeGB
		}
	}
	for _, change := range j.changes {
		if change.receives {
			consider(int(change.osd))
		}
	}
	if loss.RecoveryFits = loss.FullestFill <= m.cluster.Ratios.Backfillfull; loss.RecoveryFits {
		for _, share := range p.shares {
			consider(share.OSD)
		}
	}
	loss.FullestFill = round(loss.FullestFill)
}

// usedAfter is the use of each OSD once recovery has ended.
func (m *Mapping) usedAfter(judged *judgedOutage, storedGB []float64) []float64 {
	used := m.room().With(storedGB).usedGB
	for i := range judged.pools {
		for _, change := range judged.pools[i].changes {
			used[change.osd] += float64(change.perGB*storedGB[i]) + change.otherGB
		}
	}
	for i := range used {
		used[i] = max(used[i], 0)
	}
	return used
}

// Spare looks at each PG with a copy on these OSDs, in their order, until one is inactive.
func (m *Mapping) Spare(down []int) int {
	m.indexPGs()
	states, spare := m.statesIn(Outage{Down: down}), Unharmed
	stopped := func(osd int32) bool { return m.now.isUp(osd) && !states.up[osd] }
	for _, osd := range down {
		for _, p := range m.pools {
			for _, pg := range p.touches[osd] {
				osds := p.osdsOf(int(pg))
				switch copies, active := states.serving(p, osds); {
				case active && copies-p.CopiesForIO() >= spare || !slices.ContainsFunc(osds, stopped):
				case !active:
					return -1
				case m.cluster.StretchType != "": // its site may be down to one copy
					spare = 0
				default:
					spare = copies - p.CopiesForIO()
				}
			}
		}
	}
	return spare
}

// Kind is the OSDs themselves, since no two hold the same PGs.
func (m *Mapping) Kind(osds []int) string {
	return Outage{Out: slices.Sorted(slices.Values(osds))}.key()
}

// Weakest is the index of the host, given by its OSDs, whose loss on top of those down takes the most PGs below min_size.
// It is -1 if none takes any.
func (m *Mapping) Weakest(down []int, hosts [][]int) int {
	m.mapAll()
	states, hostOf, pgs := m.statesIn(Outage{Down: down}), make([]int, len(m.index)), make([]int, 1+len(hosts))
	for h, osds := range hosts {
		for _, osd := range osds {
			hostOf[m.cluster.OSDs[osd].ID] = 1 + h
		}
	}
	var serving []int // the hosts of a PG's copies
	for _, p := range m.pools {
		for pg := range p.PGNum {
			serving = serving[:0]
			for _, osd := range p.osdsOf(pg) {
				if states.isUp(osd) {
					serving = append(serving, hostOf[osd])
				}
			}
			countCritical(pgs, serving, p.CopiesForIO())
		}
	}
	pgs[0] = 0
	return slices.Index(pgs, slices.Max(pgs)) - 1
}

// countCritical counts an active PG for each host without which it has too few copies.
func countCritical(pgs, serving []int, minSize int) {
	for i, host := range serving {
		left := len(serving)
		for _, other := range serving[i:] {
			if other == host {
				left--
			}
		}
		if left < minSize && len(serving) >= minSize && !slices.Contains(serving[:i], host) {
			pgs[host]++
		}
	}
}

// indexPGs finds the PGs that depend on each OSD: those that it holds, those for which CRUSH
// chose it in vain, and those whose upmap names it.
func (m *Mapping) indexPGs() {
	m.indexed.Do(func() {
		m.mapAll()
		for _, p := range m.pools {
			p.indexPGs(m.now, len(m.cluster.OSDs))
		}
	})
}

func (p *mappedPool) indexPGs(now *osdStates, osdCount int) {
	p.touches = make([][]int32, osdCount)
	for _, share := range p.shares {
		p.touches[share.OSD] = make([]int32, 0, share.PGs)
	}
	mapper := p.mapper(now)
	var osds []int32
	for pg := range p.PGNum {
		placed := p.osdsOf(pg)
		p.counts.add(1, p, now, placed, placed)
		osds = append(append(osds[:0], placed...), p.pieces[pg/piecePGs].passedOver[pg]...)
		if u := p.upmaps[pg]; u != nil {
			for _, osd := range u.named() {
				osds = append(osds, int32(osd))
			}
			if mapper.kept(mapper.raw(pg, p.descentsOf(pg)), u) != u {
				p.stale = append(p.stale, int32(pg))
			}
		}
		for i, osd := range osds {
			if now.exists(osd) && !slices.Contains(osds[:i], osd) {
				p.touches[now.index[osd]] = append(p.touches[now.index[osd]], int32(pg))
			}
		}
	}
}

func (m *Mapping) judge(outage Outage) *judgedOutage {
	key := outage.key()
	m.judged.Lock()
	judged := m.judged.byOSDs[key]
	m.judged.Unlock()
	if judged != nil {
		return judged
	}
	m.indexPGs()
	judged = &judgedOutage{states: m.statesIn(outage)}
	size := len(m.index)/4 + 4*len(m.pools)
	for _, p := range m.pools {
		j := m.judgePool(p, outage, judged.states)
		judged.pools, size = append(judged.pools, j), size+len(j.changes)
	}
	m.judged.Lock()
	defer m.judged.Unlock()
	if m.judged.size += size; m.judged.byOSDs == nil || m.judged.size > maxRemembered {
		m.judged.byOSDs, m.judged.size = map[string]*judgedOutage{}, size
	}
	m.judged.byOSDs[key] = judged
	return judged
}

func (o Outage) key() string {
	key := binary.AppendUvarint(nil, uint64(len(o.Down)))
	for _, osd := range slices.Concat(o.Down, o.Out) {
		key = binary.AppendUvarint(key, uint64(osd))
	}
	return string(key)
}

func (m *Mapping) judgePool(p *mappedPool, outage Outage, states *osdStates) judgedPool {
	const recount, remap = 1, 2
	todo := make([]byte, p.PGNum)
	mark := func(pgs []int32, job byte) {
		for _, pg := range pgs {
			todo[pg] = job
		}
	}
	if states.sitesUp != m.now.sitesUp {
		todo = slices.Repeat([]byte{recount}, p.PGNum)
	}
	for _, osd := range outage.Down {
		mark(p.touches[osd], recount)
	}
	for _, osd := range outage.Out {
		mark(p.touches[osd], remap)
	}
	b := backfill{Mapping: m, pool: p, states: states, judgedPool: judgedPool{pgCounts: p.counts}}
	if len(outage.Out) > 0 {
		mark(p.stale, remap)
	}
	mapper := p.mapper(states)
	for pg, job := range todo {
		if job == 0 {
			continue
		}
		before := p.osdsOf(pg)
		after := before
		if job == remap {
			raw := mapper.raw(pg, p.descentsOf(pg))
			after = mapper.upmapped(raw, mapper.kept(raw, p.upmaps[pg]))
			b.move(pg, before, after)
		}
		b.add(-1, p, m.now, before, before)
		b.add(1, p, states, before, after)
	}
	return b.judgedPool
}

// backfill adds up the copies of one pool that change place.
type backfill struct {
	*Mapping
	judgedPool
	pool     *mappedPool
	states   *osdStates
	changeAt []int32 // by OSD index: 1 + its place in changes
	carried  []float64
}

// move records how a PG's copies get from one set of OSDs to another. Measured use that
// the pools' data does not explain goes with them, in equal parts.
func (b *backfill) move(pg int, before, after []int32) {
	perGB := b.pool.part(pg) / float64(b.pool.needed())
	among := func(set []int32, i int, osd int32) bool {
		if b.pool.erasure() {
			return i < len(set) && set[i] == osd
		}
		return slices.Contains(set, osd)
	}
	b.carried = b.carried[:0]
	for i, osd := range before {
		if b.now.isUp(osd) && !among(after, i, osd) {
			change, otherGB := b.change(osd), b.otherPerCopy()[b.index[osd]]
			change.perGB -= perGB
			change.otherGB -= otherGB
			b.carried = append(b.carried, otherGB)
		}
	}
	carried := b.carried
	for i, osd := range after {
		if !b.states.isUp(osd) || among(before, i, osd) {
			continue
		}
		change := b.change(osd)
		change.receives = true
		change.perGB += perGB
		b.moved++
		b.movedPerGB += perGB
		if len(carried) > 0 {
			change.otherGB += carried[0]
			b.movedOther += carried[0]
			carried = carried[1:]
		}
	}
}

func (b *backfill) change(osd int32) *osdChange {
	if b.changeAt == nil {
		b.changeAt = make([]int32, len(b.cluster.OSDs))
	}
	i := b.index[osd]
	if b.changeAt[i] == 0 {
		b.changes = append(b.changes, osdChange{osd: i})
		b.changeAt[i] = int32(len(b.changes))
	}
	return &b.changes[b.changeAt[i]-1]
}

// findOtherPerCopy divides what each OSD holds beyond the pools' data among its PGs.
// Without `ceph df`, that is all that it holds.
func (m *Mapping) findOtherPerCopy() []float64 {
	perCopy := make([]float64, len(m.cluster.OSDs))
	for pool := range m.pools {
		for _, share := range m.Shares(pool) {
			perCopy[share.OSD] += float64(share.PGs)
		}
	}
	for i, otherGB := range m.room().otherGB {
		perCopy[i] = max(otherGB, 0) / max(perCopy[i], 1)
	}
	return perCopy
}
