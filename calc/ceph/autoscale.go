package ceph

import (
	"cmp"
	"math"
)

// Ceph's defaults for the PG autoscaler.
const (
	minPGs             = 32
	targetPGsPerOSD    = 100
	autoscaleThreshold = 3
)

// growingPools is how many pools are taken to share the free space: those of ephemeral disks and of volumes.
const growingPools = 2

// Autoscale is a pool's settings for the PG autoscaler. The zero value is Ceph's default.
type Autoscale struct {
	Off             bool
	Bulk            bool
	Bias            float64
	MinPGs          int
	TargetSizeRatio float64
	TargetSizeGB    float64
}

// demand is what the pools on some OSDs ask of them, in parts of their raw space.
type demand struct {
	pools, bulk  float64 // counts
	used, target float64
	targetRatios float64 // not yet scaled to add up to 1
}

func (d *demand) add(p *PoolSpec, sizeGB float64) {
	d.pools++
	if d.targetRatios += p.Autoscale.TargetSizeRatio; p.Autoscale.Bulk {
		d.bulk++
	}
	if sizeGB > 0 {
		if d.used += p.StoredGB * p.Overhead() / sizeGB; p.Autoscale.TargetSizeRatio == 0 {
			d.target += p.Autoscale.TargetSizeGB * p.Overhead() / sizeGB
		}
	}
}

// targeted is the part of the space that some of all the pools are expected to take.
func (d demand) targeted(all demand) float64 {
	return min(d.target+max(1-all.target, 0)*d.targetRatios/cmp.Or(all.targetRatios, 1), 1)
}

// autoscale is the pg_num of a pool that has grown until its OSDs are nearfull. It has its data and
// a part of the free space. The autoscaler acts only when its aim is more than threefold, so the pool may have half the aim.
func (e *estimate) autoscale(pool int) int {
	p, spec := e.pools[pool], &e.cluster.Pools[pool]
	osds, sizeGB := p.size()
	var own, earlier, all demand
	own.add(spec, sizeGB)
	for i, other := range e.pools {
		if i == pool {
			earlier = all
		}
		if i == pool || p.overlaps(other.reach) {
			_, otherGB := other.size()
			all.add(&e.cluster.Pools[i], max(sizeGB, otherGB))
		}
	}
	// Each pool's aim is its part of the PGs that the pools before it have left.
	aim := func(part, before float64) int {
		perOSD := float64(cmp.Or(e.cluster.TargetPGPerOSD, targetPGsPerOSD)) * cmp.Or(spec.Autoscale.Bias, 1)
		return nearestPowerOfTwo(part * max(1-before, 0) * osds * perOSD / float64(spec.Width()))
	}
	pgs, step := cmp.Or(spec.Autoscale.MinPGs, minPGs), 4 // the first power of two past the threshold
	first := aim(own.targeted(all), earlier.targeted(all))
	if spec.Autoscale.Bulk {
		first = aim(1/all.bulk, all.targeted(all)-own.targeted(all))
	}
	if spec.Autoscale.Bulk || own.targeted(all) > 0 {
		step = 2 // it may have begun at any power of two
	}
	if first > autoscaleThreshold*pgs {
		pgs = first
	}
	for osds > 0 {
		full := e.cluster.Ratios.Nearfull * p.evenness(p.spread(pgs, p.deviation))
		free, kept := max(full-all.used, 0)/min(all.pools, growingPools), min(full/max(all.used, 1e-9), 1)
		before := max(earlier.used*kept+free*min(earlier.pools, growingPools-1), earlier.targeted(all))
		if aim(own.used*kept+free, before) <= autoscaleThreshold*pgs {
			break
		}
		pgs = nearestPowerOfTwo(float64(pgs * step))
	}
	return pgs
}

func nearestPowerOfTwo(n float64) int { return 1 << int(max(math.Floor(math.Log2(n/0.75)), 0)) }

func (r *reach) size() (osds, sizeGB float64) {
	for i := range r.kinds {
		k := &r.kinds[i]
		osds, sizeGB = osds+r.count(k), sizeGB+r.count(k)*k.sizeGB
	}
	return osds, sizeGB
}

func (r *reach) overlaps(other *reach) bool {
	for a, b := r.members, other.members; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0].osd == b[0].osd:
			return true
		case a[0].osd < b[0].osd:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return false
}

// evenness is the mean fill of the OSDs over that of the fullest.
func (r *reach) evenness(loads []load) float64 {
	var pgs, weight, fullest float64
	for i, l := range loads {
		k := &r.kinds[i]
		pgs, weight, fullest = pgs+r.count(k)*l.mean, weight+r.count(k)*k.weight, max(fullest, l.fullest/k.weight)
	}
	return pgs / weight / fullest
}
