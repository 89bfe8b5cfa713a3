package ceph

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Room is how full a cluster is with so much stored in each pool. It never changes, so goroutines may share it.
type Room struct {
	Layout   Layout
	StoredGB []float64 // by pool, before replication

	cluster    *Cluster
	shares     [][]Share // by pool
	unlike     [][]Share // by pool: its shares, less those of OSDs that fill just as the one before
	sizesKnown []bool    // by pool
	// moving says that data has yet to reach new OSDs or to leave those that are out, so that what was measured no longer holds.
	moving  bool
	otherGB []float64 // by OSD: its measured use less the pools' data; it may be negative
	usedGB  []float64 // by OSD
}

// Sizes are amounts of data, before replication, at each of the fill limits.
type Sizes struct {
	Nearfull     float64 `json:"nearfull"`
	Backfillfull float64 `json:"backfillfull"`
	Full         float64 `json:"full"`
}

// PoolRoom is the space of one pool. A pool is full when its fullest OSD is.
type PoolRoom struct {
	Name     string  `json:"name"`
	StoredGB float64 `json:"stored_gb"`
	// Known is false where an OSD's size is missing and Ceph's MAX AVAIL too. The sizes below are then 0.
	Known bool `json:"known"`
	// FitsGB is what the pool holds alone on empty OSDs, whatever its quota.
	FitsGB Sizes `json:"fits_gb"`
	// LeftGB is how much more it takes, beside all that its OSDs hold already and within its quota.
	LeftGB  Sizes   `json:"left_gb"`
	QuotaGB float64 `json:"quota_gb"` // 0: none
	// MaxAvailGB is what `ceph df` would print, which goes by CRUSH weights and not by PGs.
	MaxAvailGB float64 `json:"max_avail_gb"`

	LimitedBy LimitKind `json:"limited_by"` // up to nearfull; empty unless Known
	OSD       *OSDFill  `json:"osd"`        // the first to reach nearfull as the pool grows; nil if none is known
}

// OSDFill is how full one OSD is. In an estimate without measured use, it is the fill of the fullest of its kind.
type OSDFill struct {
	ID       int     `json:"id"`
	Host     string  `json:"host"`
	Class    string  `json:"class"`
	SizeGB   float64 `json:"size_gb"`
	UsedGB   float64 `json:"used_gb"`
	Fill     float64 `json:"fill"` // 0.5 is half full
	Measured bool    `json:"measured"`
	Planned  bool    `json:"planned"` // its ID is made up
}

// String names the OSD in a sentence. One that is planned has no number yet.
func (f *OSDFill) String() string {
	if f.Planned {
		return fmt.Sprintf("the fullest %s on %s", strings.TrimSpace(f.Class+" OSD"), f.Host)
	}
	return fmt.Sprintf("osd.%d (%s)", f.ID, strings.TrimSpace(f.Class+" on "+f.Host))
}

// RoomOf lays a cluster out and fills it. Its error is NewLayout's.
func RoomOf(c *Cluster) (*Room, error) {
	layout, err := NewLayout(c)
	if err != nil {
		return nil, err
	}
	return NewRoom(layout), nil
}

// NewRoom fills a layout with the data that its cluster's pools state.
func NewRoom(layout Layout) *Room {
	c := layout.Cluster()
	r := &Room{Layout: layout, cluster: c, otherGB: make([]float64, len(c.OSDs))}
	for p := range c.Pools {
		r.shares, r.StoredGB = append(r.shares, layout.Shares(p)), append(r.StoredGB, c.Pools[p].StoredGB)
	}
	r.moving = slices.ContainsFunc(c.OSDs, func(o OSD) bool {
		return o.Planned != c.OSDs[0].Planned || o.Reweight == 0 && o.UsedGB != nil && *o.UsedGB > 0
	})
	if slices.ContainsFunc(c.OSDs, func(o OSD) bool { return o.UsedGB != nil }) {
		r.findOtherUse()
	}
	return r.With(r.StoredGB)
}

// With is the room with this much stored in each pool. Measured use follows the change.
func (r *Room) With(storedGB []float64) *Room {
	changed := *r
	changed.StoredGB, changed.usedGB = storedGB, r.dataOnOSDs(storedGB)
	for i, other := range r.otherGB {
		changed.usedGB[i] = max(0, changed.usedGB[i]+other)
	}
	changed.findUnlike()
	return &changed
}

func (r *Room) dataOnOSDs(storedGB []float64) []float64 {
	data := make([]float64, len(r.cluster.OSDs))
	for p, shares := range r.shares {
		for _, share := range shares {
			data[share.OSD] += float64(storedGB[p] * share.GB)
		}
	}
	return data
}

// findOtherUse keeps each OSD's own measure while its data stays in place. Otherwise
// what the pools' data does not explain is spread over the OSDs of its class.
func (r *Room) findOtherUse() {
	osds, data := r.cluster.OSDs, r.dataOnOSDs(r.StoredGB)
	unexplained, sizeGB := map[string]float64{}, map[string]float64{}
	for i, o := range osds {
		if o.UsedGB != nil {
			r.otherGB[i] = *o.UsedGB - data[i]
			unexplained[o.Class] += *o.UsedGB
		}
		if o.Reweight > 0 {
			sizeGB[o.Class] += o.SizeGB
		}
	}
	if !r.moving {
		return
	}
	for p, shares := range r.shares {
		var all float64 // an estimate's shares add up to more than the pool takes
		for _, share := range shares {
			all += share.GB
		}
		for _, share := range shares {
			unexplained[osds[share.OSD].Class] -= r.StoredGB[p] * r.cluster.Pools[p].Overhead() * share.GB / all
		}
	}
	grows := slices.ContainsFunc(osds, func(o OSD) bool { return o.Planned })
	for i, o := range osds {
		var spread float64
		if o.Reweight > 0 && o.SizeGB > 0 {
			spread = max(0, unexplained[o.Class]) * o.SizeGB / sizeGB[o.Class]
		}
		if grows || o.Reweight == 0 || spread > r.otherGB[i] { // without new OSDs, none that stays gets emptier
			r.otherGB[i] = spread
		}
	}
}

// findUnlike spares every later search the many OSDs that an estimate takes to be alike.
func (r *Room) findUnlike() {
	osds := r.cluster.OSDs
	differs := make([]bool, len(osds)+1) // from the OSD before
	for i := range osds {
		differs[i] = i == 0 || osds[i].SizeGB != osds[i-1].SizeGB || r.otherGB[i] != r.otherGB[i-1]
	}
	for _, shares := range r.shares {
		last := Share{OSD: -1}
		for _, share := range shares {
			if share.OSD != last.OSD+1 || share.GB != last.GB {
				differs[share.OSD], differs[last.OSD+1] = true, true
			}
			last = share
		}
		differs[last.OSD+1] = true
	}
	r.unlike, r.sizesKnown = nil, nil
	for _, shares := range r.shares {
		var unlike []Share
		sized := len(shares) > 0
		for _, share := range shares {
			if differs[share.OSD] {
				unlike, sized = append(unlike, share), sized && osds[share.OSD].SizeGB > 0
			}
		}
		r.unlike, r.sizesKnown = append(r.unlike, unlike), append(r.sizesKnown, sized)
	}
}

// Overhead is the raw space that each GiB of data takes.
func (r Rule) Overhead() float64 { return float64(r.Width()) / float64(r.needed()) }

// Shares is the layout's, worked out once.
func (r *Room) Shares(pool int) []Share { return r.shares[pool] }

// OSD gives the fill of the OSD at this index in the cluster's list.
func (r *Room) OSD(index int) OSDFill {
	o := &r.cluster.OSDs[index]
	fill := OSDFill{
		ID: o.ID, Host: o.HostName(), Class: o.Class, SizeGB: o.SizeGB, UsedGB: round(r.usedGB[index]),
		Measured: o.UsedGB != nil && !r.moving, Planned: o.Planned,
	}
	if o.SizeGB > 0 {
		fill.Fill = round(r.usedGB[index] / o.SizeGB)
	}
	return fill
}

// Pool gives the space of the pool at this index in the cluster's list.
func (r *Room) Pool(pool int) PoolRoom {
	spec := &r.cluster.Pools[pool]
	room := PoolRoom{Name: spec.Name, StoredGB: r.StoredGB[pool], QuotaGB: spec.QuotaGB}
	if room.Known = r.Sized(pool) || r.hasMaxAvail(pool); !room.Known {
		return room
	}
	ratios := r.cluster.Ratios
	at := func(size func(ratio float64) float64) Sizes {
		return Sizes{round(size(ratios.Nearfull)), round(size(ratios.Backfillfull)), round(size(ratios.Full))}
	}
	usableGB := r.usableGB(pool)
	room.FitsGB = at(func(ratio float64) float64 { return ratio * usableGB })
	room.LeftGB = at(func(ratio float64) float64 { return max(0, r.LeftGB(pool, ratio)) })
	room.LimitedBy, room.MaxAvailGB = r.tightest(pool, ratios.Nearfull).Kind, round(r.MaxAvailGB(pool))
	if r.Sized(pool) {
		room.OSD = new(r.OSD(r.firstToFill(pool, ratios.Nearfull)))
	}
	return room
}

// LeftGB is how much more a pool takes before an OSD is this full. It is negative
// if the pool is past that, and infinite if its space is not known.
func (r *Room) LeftGB(pool int, ratio float64) float64 {
	limit := r.tightest(pool, ratio)
	if limit.Kind == "" {
		return math.Inf(1)
	}
	return limit.Free(r.StoredGB) / limit.PerGB[pool]
}

// Sized reports that the pool has OSDs, and that the size of each is known.
func (r *Room) Sized(pool int) bool { return r.sizesKnown[pool] }

// usableGB is what a pool holds alone when its fullest OSD has no byte left.
func (r *Room) usableGB(pool int) float64 {
	spec := &r.cluster.Pools[pool]
	if !r.Sized(pool) {
		gb := *spec.MaxAvailGB
		for p, perGB := range r.Overlap(pool) {
			gb += perGB * r.cluster.Pools[p].StoredGB
		}
		return gb / r.cluster.Ratios.Full
	}
	least := math.Inf(1)
	for _, share := range r.unlike[pool] {
		least = min(least, r.cluster.OSDs[share.OSD].SizeGB/share.GB)
	}
	return least
}

func (r *Room) firstToFill(pool int, ratio float64) (osd int) {
	least := math.Inf(1)
	for _, share := range r.unlike[pool] {
		if left := (ratio*r.cluster.OSDs[share.OSD].SizeGB - r.usedGB[share.OSD]) / share.GB; left < least {
			least, osd = left, share.OSD
		}
	}
	return osd
}

// MaxAvailGB is what `ceph df` would print for a pool, and so what Nova takes for its free space. It is 0 if that is not known.
func (r *Room) MaxAvailGB(pool int) float64 {
	spec, osds := &r.cluster.Pools[pool], r.cluster.OSDs
	if spec.MaxAvailGB != nil && !r.moving {
		limit := r.maxAvailLimit(pool, r.cluster.Ratios.Full)
		return max(0, limit.Free(r.StoredGB))
	}
	if !r.Sized(pool) {
		return 0
	}
	var weights float64
	least := math.Inf(1)
	for _, share := range r.shares[pool] {
		o := &osds[share.OSD]
		weight := o.SizeGB / 1024
		if o.Weight > 0 {
			weight = float64(o.Weight) / 0x10000
		}
		weights, least = weights+weight, min(least, (r.cluster.Ratios.Full*o.SizeGB-r.usedGB[share.OSD])/weight)
	}
	return max(0, least*weights/spec.Overhead())
}
