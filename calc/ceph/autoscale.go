package ceph

import "math"

// Ceph's defaults for the PG autoscaler.
const (
	minPGs             = 32
	targetPGsPerOSD    = 100
	autoscaleThreshold = 3
)

// growingPools is how many pools are taken to share the free space: those of ephemeral disks and of volumes.
const growingPools = 2

// autoscale is the pg_num of a pool that was made with Ceph's defaults and has grown until its OSDs are nearfull.
// The autoscaler acts only when its aim is more than threefold, so the pool may have half the aim.
// One made with a target size or the bulk flag has at least as many.
func (e *estimate) autoscale(pool int) int {
	p, spec := e.pools[pool], &e.cluster.Pools[pool]
	osds, sizeGB := p.size()
	var own, earlier, all float64 // parts of the raw space that are in use
	sharing := 0.0
	for i, other := range e.pools {
		if i != pool && !p.overlaps(other.reach) {
			continue
		}
		sharing++
		used, stored := 0.0, &e.cluster.Pools[i]
		if _, otherGB := other.size(); sizeGB > 0 {
			used = stored.StoredGB * float64(stored.Width()) / float64(stored.needed()) / max(sizeGB, otherGB)
		}
		if all += used; i == pool {
			own, earlier = used, all-used
		}
	}
	pgs := minPGs
	for osds > 0 {
		full := e.cluster.Ratios.Nearfull * p.evenness(p.spread(pgs, e.deviation[pool]))
		free := max(full-all, 0) / min(sharing, growingPools)
		ratio, before := own*min(full/max(all, 1e-9), 1)+free, min(earlier, full)
		if sharing > 1 && p.follows(e.pools[:pool]) {
			before += free
		}
		// Each pool's aim is its part of the PGs that earlier pools have left.
		aim := nearestPowerOfTwo(ratio * (1 - before) * osds * targetPGsPerOSD / float64(spec.Width()))
		if aim <= autoscaleThreshold*pgs {
			break
		}
		pgs *= 4 // the first power of two past the threshold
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

func (r *reach) follows(earlier []*poolEstimate) bool {
	for _, other := range earlier {
		if r.overlaps(other.reach) {
			return true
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
