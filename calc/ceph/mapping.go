package ceph

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// maxCopies bounds the memory that a damaged map can claim. The largest clusters have a tenth as many.
const maxCopies = 1 << 25

// Mapping is the exact Layout: every PG lies where Ceph puts it. The PGs are mapped when first needed.
type Mapping struct {
	cluster *Cluster
	index   []int32 // by OSD ID: its place in the cluster's list, or -1
	now     *osdStates
	pools   []*mappedPool

	mapped, indexed sync.Once
	room            func() *Room
	otherPerCopy    func() []float64
	judged          judgedOutages
}

// mappedPool is a pool's PGs with the OSDs as they are now.
type mappedPool struct {
	*PoolSpec
	placer *crush.Placer
	upmaps map[int]*Upmap

	// placed has width entries for each PG: its OSDs after upmaps, down or not, and then noMore.
	placed []int32
	width  int
	pieces []pgPiece
	shares []Share

	touches [][]int32 // by OSD index: the PGs that may change if it stops
	stale   []int32   // the PGs with an upmap that monitors would drop as it is
	counts  pgCounts
}

const noMore = -1

// piecePGs is how many PGs one goroutine maps at a time.
const piecePGs = 1024

// pgPiece is what mapping a run of PGs leaves behind for remapping them.
type pgPiece struct {
	descents   []crush.Descent
	ends       [piecePGs + 1]int32 // of each PG's descents, after a 0
	passedOver map[int][]int32     // by PG: the OSDs that CRUSH accepted and that are not among those placed
}

func (p *mappedPool) descentsOf(pg int) []crush.Descent {
	piece := &p.pieces[pg/piecePGs]
	return piece.descents[piece.ends[pg%piecePGs]:piece.ends[pg%piecePGs+1]]
}

// NewMapping checks that a cluster's maps are sound, and that novacalc runs all that its pools use.
func NewMapping(c *Cluster) (*Mapping, error) {
	if c.Crush == nil {
		return nil, errors.New("PGs cannot be mapped without the CRUSH map")
	}
	m := &Mapping{cluster: c}
	for i, o := range c.OSDs {
		if o.ID < len(m.index) || o.ID > crush.MaxOSD {
			return nil, fmt.Errorf("osd.%d is listed twice or out of order, or its id is out of range", o.ID)
		}
		m.index = append(append(m.index, slices.Repeat([]int32{-1}, o.ID-len(m.index))...), int32(i))
	}
	copies := 0
	for i := range c.Pools {
		p, err := newMappedPool(c.Crush, &c.Pools[i])
		if err != nil {
			return nil, fmt.Errorf("pool %q: %w", c.Pools[i].Name, err)
		}
		if copies += p.PGNum * p.width; copies > maxCopies {
			return nil, fmt.Errorf("the pools' PGs have more than %d copies in all", maxCopies)
		}
		m.pools = append(m.pools, p)
	}
	m.start()
	return m, nil
}

func (m *Mapping) start() {
	m.now = m.statesNow()
	m.room = sync.OnceValue(func() *Room { return NewRoom(m) })
	m.otherPerCopy = sync.OnceValue(m.findOtherPerCopy)
}

func newMappedPool(crushMap *crush.Map, spec *PoolSpec) (*mappedPool, error) {
	if spec.PGNum < 1 || spec.PGNum > maxCopies || spec.PGPNum < 0 || spec.PGPNum > spec.PGNum {
		return nil, fmt.Errorf("no pool has pg_num %d and pgp_num %d", spec.PGNum, spec.PGPNum)
	}
	placer, err := crushMap.Compile(spec.CrushRule, spec.ID, spec.Width())
	if err != nil {
		return nil, err
	}
	p := &mappedPool{PoolSpec: spec, placer: placer, width: spec.Width(), upmaps: make(map[int]*Upmap, len(spec.Upmaps))}
	for i, u := range spec.Upmaps {
		if p.upmaps[u.PG] != nil || !u.sound() {
			return nil, fmt.Errorf("the upmap of PG %d.%x is listed twice, or names no possible OSDs", spec.ID, u.PG)
		}
		if u.PG >= 0 && u.PG < spec.PGNum { // any other has been merged away
			p.upmaps[u.PG], p.width = &spec.Upmaps[i], max(p.width, len(u.OSDs))
		}
	}
	return p, nil
}

// mapAll maps every PG, in pieces that keep all cores busy.
func (m *Mapping) mapAll() {
	m.mapped.Do(func() {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for _, p := range m.pools {
			p.placed, p.pieces = make([]int32, p.PGNum*p.width), make([]pgPiece, (p.PGNum+piecePGs-1)/piecePGs)
			for first := 0; first < p.PGNum; first += piecePGs {
				workers.Go(func() error {
					p.mapRange(m.now, first, min(first+piecePGs, p.PGNum))
					return nil
				})
			}
		}
		_ = workers.Wait() // no worker fails
		for _, p := range m.pools {
			p.shares = m.sharesOf(p)
		}
	})
}

func (p *mappedPool) mapRange(now *osdStates, first, end int) {
	mapper, piece := p.mapper(now), &p.pieces[first/piecePGs]
	piece.descents, piece.passedOver = make([]crush.Descent, 0, (end-first)*(2*p.width+1)), map[int][]int32{}
	for pg := first; pg < end; pg++ {
		placed := mapper.upmapped(mapper.raw(pg, nil), p.upmaps[pg])
		piece.descents = append(piece.descents, mapper.chooser.Descents...)
		piece.ends[pg-first+1] = int32(len(piece.descents))
		row := p.placed[pg*p.width:][:p.width]
		for i := copy(row, placed); i < len(row); i++ {
			row[i] = noMore
		}
		for _, osd := range mapper.chooser.Accepted {
			if !slices.Contains(placed, osd) {
				piece.passedOver[pg] = append(piece.passedOver[pg], osd)
			}
		}
	}
}

// osdsOf gives a PG's OSDs after upmaps, down or not.
func (p *mappedPool) osdsOf(pg int) []int32 {
	row := p.placed[pg*p.width:][:p.width]
	for len(row) > 0 && row[len(row)-1] == noMore {
		row = row[:len(row)-1]
	}
	return row
}

func (m *Mapping) sharesOf(p *mappedPool) []Share {
	shares := make([]Share, len(m.cluster.OSDs))
	for pg := range p.PGNum {
		part := p.part(pg)
		for _, osd := range p.osdsOf(pg) {
			if m.now.isUp(osd) {
				share := &shares[m.index[osd]]
				share.PGs++
				share.GB += part
			}
		}
	}
	for i := range shares {
		shares[i].OSD = i
		shares[i].GB /= float64(p.needed())
	}
	return slices.Clip(slices.DeleteFunc(shares, func(s Share) bool { return s.PGs == 0 }))
}

// Cluster is the cluster that was mapped.
func (m *Mapping) Cluster() *Cluster { return m.cluster }

// Estimated is empty, since nothing here is.
func (m *Mapping) Estimated() string { return "" }

// Shares lists the OSDs in a pool's up sets.
func (m *Mapping) Shares(pool int) []Share {
	m.mapAll()
	return m.pools[pool].shares
}

// Up gives the up set of each PG of a pool, as OSD IDs with crush.None for a missing shard.
func (m *Mapping) Up(pool int) [][]int {
	m.mapAll()
	p := m.pools[pool]
	sets, all := make([][]int, p.PGNum), make([]int, 0, len(p.placed))
	for pg := range sets {
		start := len(all)
		for _, osd := range p.osdsOf(pg) {
			if m.now.isUp(osd) {
				all = append(all, int(osd))
			} else if p.erasure() {
				all = append(all, crush.None)
			}
		}
		sets[pg] = slices.Clip(all[start:])
		if !p.erasure() {
			m.leadWithPrimary(p, pg, sets[pg])
		}
	}
	return sets
}

// leadWithPrimary moves to the front the first OSD that its primary affinity lets lead this PG.
func (m *Mapping) leadWithPrimary(p *mappedPool, pg int, up []int) {
	for i, osd := range up {
		affinity := m.cluster.OSDs[m.index[osd]].PrimaryAffinity
		if affinity >= crush.One || crush.Weight(crush.Hash(p.seed(pg), uint32(osd))>>16) < affinity {
			copy(up[1:], up[:i])
			up[0] = osd
			return
		}
	}
}

// After is the cluster once an outage's OSDs are down or out and recovery has ended. The balancer has not run again.
func (m *Mapping) After(outage Outage) *Mapping {
	if len(outage.Down)+len(outage.Out) == 0 {
		return m
	}
	c := *m.cluster
	c.OSDs, c.Pools = slices.Clone(c.OSDs), slices.Clone(c.Pools)
	if len(outage.Out) > 0 && slices.ContainsFunc(c.OSDs, func(o OSD) bool { return o.UsedGB != nil }) {
		for i, gb := range m.usedAfter(m.judge(outage), m.room().StoredGB) {
			if c.OSDs[i].UsedGB != nil {
				c.OSDs[i].UsedGB = &gb
			}
		}
	}
	for _, i := range outage.Down {
		c.OSDs[i].Down = true
	}
	for _, i := range outage.Out {
		c.OSDs[i].Down, c.OSDs[i].Reweight, c.OSDs[i].UsedGB = true, 0, nil
	}
	after := &Mapping{cluster: &c, index: m.index}
	after.start()
	after.now.sitesHalved = m.statesIn(outage).sitesHalved
	for i, p := range m.pools {
		q := &mappedPool{PoolSpec: &c.Pools[i], placer: p.placer, width: p.width, upmaps: p.upmaps}
		if len(outage.Out) > 0 {
			q.MaxAvailGB = nil
			q.dropInvalidUpmaps(after.now)
		}
		after.pools = append(after.pools, q)
	}
	return after
}
