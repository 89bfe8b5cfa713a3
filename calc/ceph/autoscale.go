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

const (
	// leastGrowth is the part of the free space that any pool is taken to fill, since any may be the next to grow.
	leastGrowth = 0.2
	// otherPoolsExcess is how much more than its mean share of the other pools the fullest OSD holds. It is fitted to osdmaptool.
	otherPoolsExcess = 0.6
)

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

// autoscale is the pg_num of a pool that has grown until its OSDs are nearfull.
// The autoscaler acts only when its aim is more than threefold, so the pool may have half the aim.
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
	// Pools grow in proportion to what they hold, and empty ones alike.
	const little = 0.005
	grows := max((own.used+little)/(all.used+little*all.pools), leastGrowth)
	others := (earlier.used + little*earlier.pools) / max(all.used-own.used+little*(all.pools-1), little)
	at := func(fill float64) (part, before float64) {
		free, kept := max(fill-all.used, 0), min(fill/max(all.used, little), 1)
		return own.used*kept + free*grows, max(earlier.used*kept+free*(1-grows)*others, earlier.targeted(all))
	}
	nearfull := e.cluster.Ratios.Nearfull
	for osds > 0 {
		part, _ := at(nearfull)
		lasting, chance := p.excess(p.spread(pgs, p.deviation))
		fill := nearfull / (1 + lasting + math.Hypot(chance*part/nearfull, otherPoolsExcess*(1-part/nearfull)))
		if aim(at(fill)) <= autoscaleThreshold*pgs {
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

// excess is how much fuller than the mean the fullest OSD is: the part that uneven failure domains cause, and the part left to chance.
func (r *reach) excess(loads []load) (lasting, chance float64) {
	var pgs, weight, mean, fullest float64
	for i, l := range loads {
		k := &r.kinds[i]
		pgs, weight = pgs+r.count(k)*l.mean, weight+r.count(k)*k.weight
		mean, fullest = max(mean, min(l.mean, l.fullest)/k.weight), max(fullest, l.fullest/k.weight)
	}
	return mean*weight/pgs - 1, (fullest - mean) * weight / pgs
}
