package ceph

import (
	"math"
	"slices"
)

// LimitKind says what sets a limit.
type LimitKind string

// What may limit a pool.
const (
	ByOSD      LimitKind = "osd"
	ByQuota    LimitKind = "quota"
	ByMaxAvail LimitKind = "max_avail" // the figure that `ceph df` printed, where the layout is an estimate
)

// Limit is a linear bound on what the pools store: the sum of stored x PerGB stays within CapacityGB.
type Limit struct {
	Kind       LimitKind
	OSD        int       // an index in the cluster's list, if Kind is ByOSD
	PerGB      []float64 // by pool
	CapacityGB float64
}

// Free is what is left of the capacity with this much in each pool. It is negative past the limit.
func (l *Limit) Free(storedGB []float64) float64 {
	free := l.CapacityGB
	for p, perGB := range l.PerGB {
		free -= float64(perGB * storedGB[p])
	}
	return free
}

// Limits are the few bounds that keep every OSD within a ratio and every pool within its quota.
// They do so whatever is stored in the pools that vary, while the others keep their present proportions.
func (r *Room) Limits(ratio float64, varies []bool) []Limit {
	var limits []Limit
	var column []int // of each pool in a load; those that do not vary share the first
	width := 1
	for p := range r.shares {
		limits = append(limits, r.ownLimits(p, ratio)...)
		if column = append(column, 0); varies[p] {
			column[p], width = width, width+1
		}
	}
	// An OSD's load is the part of its capacity that each column takes. One that has no more of any than another cannot fill first.
	loads := make([]float64, width*len(r.otherGB))
	for p, shares := range r.unlike {
		if !r.Sized(p) {
			continue
		}
		gb := r.StoredGB[p]
		if varies[p] {
			gb = 1
		}
		for _, share := range shares {
			const nextToNothing = 1e-9
			loads[width*share.OSD+column[p]] += gb * share.GB / max(r.capacityGB(share.OSD, ratio), nextToNothing)
		}
	}
	return append(r.osdLimits(undominated(loads, width), ratio), limits...)
}

// undominated lists the rows of a table that are not all 0, and that no other row equals or exceeds in every column.
func undominated(table []float64, width int) (rows []int) {
	covers := func(a, b int) bool {
		for i := range width {
			if table[width*a+i] < table[width*b+i] {
				return false
			}
		}
		return true
	}
	for row := range len(table) / width {
		if slices.Max(table[width*row:][:width]) > 0 && !slices.ContainsFunc(rows, func(kept int) bool { return covers(kept, row) }) {
			rows = append(slices.DeleteFunc(rows, func(kept int) bool { return covers(row, kept) }), row)
		}
	}
	return rows
}

// capacityGB is the raw space that an OSD has for the pools' data.
func (r *Room) capacityGB(osd int, ratio float64) float64 {
	return ratio*r.cluster.OSDs[osd].SizeGB - r.otherGB[osd]
}

// osdLimits takes OSDs in rising order, each unlike the one before it.
func (r *Room) osdLimits(osds []int, ratio float64) []Limit {
	limits := make([]Limit, len(osds))
	for i, osd := range osds {
		limits[i] = Limit{ByOSD, osd, make([]float64, len(r.shares)), r.capacityGB(osd, ratio)}
	}
	for p, shares := range r.unlike {
		for _, share := range shares {
			if i, found := slices.BinarySearch(osds, share.OSD); found {
				limits[i].PerGB[p] = share.GB
			}
		}
	}
	return limits
}

// ownLimits are those of a pool that are on no one OSD.
func (r *Room) ownLimits(pool int, ratio float64) (limits []Limit) {
	if quota := r.cluster.Pools[pool].QuotaGB; quota > 0 {
		limits = append(limits, Limit{Kind: ByQuota, PerGB: make([]float64, len(r.shares)), CapacityGB: quota})
		limits[0].PerGB[pool] = 1
	}
	if r.hasMaxAvail(pool) {
		limits = append(limits, r.maxAvailLimit(pool, ratio))
	}
	return limits
}

// tightest has no Kind if nothing is known to limit the pool.
func (r *Room) tightest(pool int, ratio float64) (tightest Limit) {
	var limits []Limit
	if r.Sized(pool) {
		limits = r.osdLimits([]int{r.firstToFill(pool, ratio)}, ratio)
	}
	least := math.Inf(1)
	for _, limit := range append(limits, r.ownLimits(pool, ratio)...) {
		if left := round(limit.Free(r.StoredGB) / limit.PerGB[pool]); left < least {
			least, tightest = left, limit
		}
	}
	return tightest
}

// hasMaxAvail reports that Ceph's own figure still holds, and may know more than the layout does.
func (r *Room) hasMaxAvail(pool int) bool {
	return r.cluster.Pools[pool].MaxAvailGB != nil && !r.moving && (r.Layout.Estimated() != "" || !r.Sized(pool))
}

// maxAvailLimit counts in GiB of this pool. MAX AVAIL is the room up to the full ratio, when the pools held what they state.
func (r *Room) maxAvailLimit(pool int, ratio float64) Limit {
	pools := r.cluster.Pools
	limit := Limit{Kind: ByMaxAvail, PerGB: r.Overlap(pool)}
	limit.CapacityGB = *pools[pool].MaxAvailGB - (r.cluster.Ratios.Full-ratio)*r.usableGB(pool)
	for p, perGB := range limit.PerGB {
		limit.CapacityGB += perGB * pools[p].StoredGB
	}
	return limit
}

// Overlap gives, for each pool, how much of this pool's room a GiB in it takes on average.
// Without OSDs, pools are taken to share theirs unless their roots or classes differ.
func (r *Room) Overlap(pool int) []float64 {
	pools := r.cluster.Pools
	own := make([]bool, len(r.otherGB))
	for _, share := range r.shares[pool] {
		own[share.OSD] = true
	}
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	perGB := make([]float64, len(pools))
	for p := range pools {
		var all, shared float64
		for _, share := range r.shares[p] {
			if all += share.GB; own[share.OSD] {
				shared += share.GB
			}
		}
		switch ratio := pools[p].Overhead() / pools[pool].Overhead(); {
		case all > 0:
			perGB[p] = ratio * shared / all
		case !differ(pools[p].Class, pools[pool].Class) && !differ(pools[p].Root, pools[pool].Root):
			perGB[p] = ratio
		}
	}
	return perGB
}
