package ceph

import (
	"cmp"
	"reflect"
	"slices"

	model "github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

type totalSpace struct {
	Bytes       amount `json:"total_bytes"`
	PerPoolOSDs amount `json:"num_per_pool_osds"`
}

// poolSpace is one pool's figures in `ceph df`.
type poolSpace struct {
	Stored    *amount `json:"stored"`
	StoredRaw amount  `json:"stored_raw"` // only in `df detail`
	Used      amount  `json:"bytes_used"`
	MaxAvail  *amount `json:"max_avail"`
	Quota     amount  `json:"quota_bytes"`
	// usedIsRaw says that USED counts every copy, as on BlueStore. Otherwise it is STORED again, and neither is ever inflated.
	usedIsRaw bool
}

// poolStats is one pool's figures in `ceph report`. Its counters can be negative for a while.
type poolStats struct {
	ID  int64 `json:"poolid"`
	Sum struct {
		Bytes     float64 `json:"num_bytes"`
		OmapBytes float64 `json:"num_omap_bytes"`
		Copies    float64 `json:"num_object_copies"`
		Degraded  float64 `json:"num_objects_degraded"`
	} `json:"stat_sum"`
	Store struct {
		Data float64 `json:"data_stored"`
		Omap float64 `json:"omap_allocated"`
	} `json:"store_stats"`
}

// report is the one with the newest maps, or nil.
func (c *cluster) report() *output {
	for _, o := range c.parts[reportKind] {
		if o.OSDMap != nil && c.osdMap != nil && o.OSDMap.Epoch != nil && *o.OSDMap.Epoch == *c.osdMap.Epoch {
			return o
		}
	}
	return newest(c.parts[reportKind])
}

func (c *cluster) recovering() bool {
	return slices.ContainsFunc(c.parts[statusKind], func(o *output) bool { return o.PGMap != nil && o.PGMap.Degraded > 0 }) ||
		slices.ContainsFunc(c.pools, func(p *pool) bool { return p.stats != nil && p.stats.Sum.Degraded > 0 })
}

// rawGB is the size that Nova reports as each host's disk. It is nil if no file gives a total.
func (c *cluster) rawGB() *float64 {
	for _, o := range exactFirst(slices.Concat(c.parts[spaceKind], c.parts[treeKind], c.parts[reportKind])) {
		total := gibibytes(cmp.Or(or(o.Total, totalSpace{}).Bytes, o.Summary.KB*1024, o.OSDSum.KB*1024))
		if total == 0 {
			continue
		}
		var sum float64
		for _, osd := range c.inOrder {
			if osd.isIn() {
				sum += or(osd.SizeGB, 0)
			}
		}
		if o.plain && printsAs(sum, total) {
			return &sum
		}
		return &total
	}
	return nil
}

// joinSpace gives the pools their figures, and lists the pools if only `ceph df` does.
func (c *cluster) joinSpace(named map[string]*pool) error {
	if report := c.report(); report != nil {
		for _, p := range c.pools {
			if i := slices.IndexFunc(report.PoolStats, func(s poolStats) bool { return s.ID == or(p.ID, -1) }); i >= 0 {
				p.stats = &report.PoolStats[i]
			}
		}
	}
	all := exactFirst(c.parts[spaceKind])
	if len(all) == 0 {
		return nil
	}
	df := all[0]
	if df.Total.Bytes == 0 || df.Pools == nil {
		return df.at.Problemf("the pools or stats.total_bytes are missing").WithFix("save `" + records.CephDF + "`")
	}
	for _, other := range all[1:] {
		if other.plain == df.plain && !slices.EqualFunc(df.Pools, other.Pools, sameUse) {
			c.into.WarnAbout(other.at.File, "left out, since %s has `ceph df` with other figures", df.at.File)
		}
	}
	return c.joinPoolSpace(df, named)
}

func sameUse(a, b *row) bool {
	return reflect.DeepEqual(a, b) || a != nil && b != nil && a.Space != nil && b.Space != nil && a.Space.Used == b.Space.Used
}

func (c *cluster) joinPoolSpace(df *output, named map[string]*pool) error {
	listed := len(named) > 0
	usedIsRaw := df.Total.PerPoolOSDs > 0 ||
		slices.ContainsFunc(df.Pools, func(r *row) bool {
			return r != nil && r.Space != nil && r.Space.Used != or(r.Space.Stored, r.Space.Used)
		})
	for _, r := range df.Pools {
		if r == nil || r.Name == "" || r.Space == nil {
			return df.at.Problemf("a pool lacks its name or its stats")
		}
		p := named[r.Name]
		switch {
		case p == nil && listed:
			c.into.WarnAbout(r.Name, "left out, since only %s lists this pool; save the files at one time", df.at.File)
			continue
		case p == nil:
			p = &pool{CephPool: document.CephPool{Name: r.Name, PGNum: unless(min(r.PGNum, maxPGs), 0), QuotaGB: unless(gibibytes(r.Space.Quota), 0)}}
			named[r.Name], c.pools = p, append(c.pools, p)
		case r.ID != nil && p.ID != nil && int64(*r.ID) != *p.ID:
			return df.at.Problemf("the pool %s has the id %d here and %d in another file", diag.Quote(r.Name), *r.ID, *p.ID).WithFix(oneCluster)
		}
		p.space, r.Space.usedIsRaw = r.Space, usedIsRaw
	}
	for _, p := range c.pools {
		if p.space == nil && p.stats == nil {
			c.into.WarnAbout(p.Name, "taken to be empty, since %s lacks this pool; save the whole output, with the other files", df.at.File)
		}
	}
	return nil
}

// completePools works out what the files leave unsaid of each pool, and how much it stores.
func (c *cluster) completePools(resolved *model.Cluster) {
	places := c.places()
	for i, p := range c.pools {
		spec := resolved.Pools[i]
		where, overhead := c.newPlace(spec.Root, spec.Class), float64(spec.Width())/float64(max(spec.K, 1))
		if !p.placed {
			where, overhead = c.infer(p, resolved, places, overhead)
		}
		if stored, known := p.storedBytes(overhead, where.up < 1); known {
			p.StoredGB = new(rounded(min(gibibytes(amount(stored)), 1e12), 6))
			c.into.Ceph.HasGuestsDisks = c.into.Ceph.HasGuestsDisks || stored > 0 && useOf(p.Name) == "ephemeral"
		}
		if p.space != nil && p.space.MaxAvail != nil {
			avail := gibibytes(*p.space.MaxAvail)
			// Many releases divide by the copies that are up, which inflates it.
			if where.up < 1 && where.availGB >= 0 {
				avail = min(avail, where.availGB/overhead)
			} else {
				avail *= where.up
			}
			p.MaxAvailGB = new(rounded(avail, 2))
		}
	}
	c.markDataPools()
}

// storedBytes is STORED of `ceph df` as a healthy cluster would print it. BlueStore's is the bytes on all
// OSDs over the copies that are not degraded, and an OSD that is down still counts its bytes.
func (p *pool) storedBytes(overhead float64, degraded bool) (bytes float64, known bool) {
	if s := p.space; s != nil && (p.stats == nil || p.stats.Sum.Degraded <= 0) {
		stored := float64(or(s.Stored, s.Used)) // before Nautilus, USED did not count the replicas
		if raw := float64(cmp.Or(s.StoredRaw, s.Used)); degraded && s.usedIsRaw {
			stored = min(stored, raw/overhead)
		}
		return stored, true
	}
	if p.stats == nil {
		return 0, false
	}
	sum, onOSDs := p.stats.Sum, (p.stats.Store.Data+p.stats.Store.Omap)/overhead
	logical := max(sum.Bytes+sum.OmapBytes, 0) // with the holes in sparse objects
	switch {
	case onOSDs <= 0:
		return logical, true
	case sum.Degraded <= 0:
		return onOSDs, true
	}
	// An OSD that is out no longer counts its bytes, so the truth lies between the two.
	return max(onOSDs, min(logical, onOSDs/max(1-sum.Degraded/max(sum.Copies, 1), 0.01))), true
}
