package ceph

import (
	"math"
	"math/bits"
)

// DefaultUpmapMaxDeviation is how many PGs from its share Ceph's balancer leaves an OSD.
const DefaultUpmapMaxDeviation = 5

// These are fitted to osdmaptool; docs/fidelity.md has the method.
const (
	risk = 0.03 // the chance that CRUSH alone gives some OSD more PGs than the estimate allows for
	// withinMargin allows, in standard errors, for the few OSDs of one failure domain.
	withinMargin = 1.25
	// stuckPGs is how far beyond the deviation an OSD may be left that is alone in its failure domain.
	stuckPGs = 5
	// usableRoom is the part of a failure domain's free places that the balancer finds moves for.
	usableRoom = 0.25
)

// load is the PGs of one pool on an OSD of one kind.
type load struct {
	target     float64 // what the balancer aims at
	mean       float64 // what CRUSH gives
	sd         float64
	unbalanced float64 // what it gives the fullest
	fullest    float64 // what the fullest is left with
}

// spread gives the load on each kind of OSD. A deviation of +Inf stands for no balancer.
func (r *reach) spread(pgs int, deviation float64) []load {
	loads := make([]load, len(r.kinds))
	for i := range r.kinds {
		k := &r.kinds[i]
		p := r.chance(k)
		loads[i] = load{target: float64(pgs) * r.choices[k.choice].target * k.weight, mean: float64(pgs) * p, sd: math.Sqrt(float64(pgs) * p * max(1-p, 0))}
	}
	rivals := r.rivals(loads)
	z := sigmas(rivals)
	for i := range loads {
		l := &loads[i]
		l.unbalanced = min(l.mean+0.5+excess(l.sd, l.mean/float64(pgs), z), float64(pgs))
		l.fullest = l.unbalanced
	}
	if math.IsInf(deviation, 1) {
		return loads
	}
	for at := range r.choices {
		ch := &r.choices[at]
		across := r.levelAcross(ch, loads, pgs, deviation)
		for _, d := range ch.kinds {
			level := across
			if !ch.ofOSDs { // where any OSD may take the PG
				stuck := stuckPGs * math.Sqrt(1-d.chosen) / float64(d.osds)
				level = min(across+stuck, r.levelWithin(ch, d, loads, pgs, rivals))
			}
			level = max(level, deviation)
			for i := d.from; i < d.to; i++ {
				loads[i].fullest = min(loads[i].fullest, loads[i].target+level)
			}
		}
	}
	return loads
}

// sigmas is how many standard deviations above its mean the largest of n normal draws stays, but for the risk.
func sigmas(n float64) float64 { return math.Sqrt2 * math.Erfcinv(2*risk/max(n, 1)) }

// excess is how far a binomial count lies above its mean at z, allowing for its skew.
func excess(sd, p, z float64) float64 { return sd*z + min(sd, 1)*(1-2*p)*(z*z-1)/6 }

// rivals is the number of OSDs that stand a like chance of being the fullest.
func (r *reach) rivals(loads []load) (n float64) {
	const z = 2.5
	top := 0.0
	for i, l := range loads {
		top = max(top, (l.mean+z*l.sd)/r.kinds[i].weight)
	}
	for i, l := range loads {
		if k := &r.kinds[i]; l.sd > 0 {
			n += r.count(k) * above((top*k.weight-l.mean)/l.sd) / above(z)
		}
	}
	return n
}

// above is the chance that a standard normal draw exceeds z.
func above(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

// overshoot is the mean amount by which a normal draw exceeds 0.
func overshoot(mean, sd float64) float64 {
	if sd == 0 {
		return max(mean, 0)
	}
	z := mean / sd
	return mean*above(-z) + sd*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
}

// levelWithin is the deviation that the balancer reaches by moves inside a failure domain. Only
// OSDs below their target take PGs, so a domain that is d PGs an OSD too full is left at about 2d.
func (r *reach) levelWithin(ch *choice, d domainKind, loads []load, pgs int, rivals float64) float64 {
	over, variance, n := 0.0, 0.0, float64(d.osds)
	for i := d.from; i < d.to; i++ {
		over += float64(r.kinds[i].count) * (loads[i].mean - loads[i].target)
		variance += float64(r.kinds[i].count) * loads[i].sd * loads[i].sd
	}
	p := ch.pgs * d.chosen
	over += excess(math.Sqrt(float64(pgs)*p*max(1-p, 0)), p, sigmas(rivals/n))
	return 2*over/n + withinMargin*math.Sqrt(variance)/n
}

// levelAcross is the deviation that the balancer reaches by moves between failure domains. It takes
// from the fullest OSDs for as long as another lies more than the deviation below its target.
func (r *reach) levelAcross(ch *choice, loads []load, pgs int, deviation float64) float64 {
	var room, variance, osds, high float64
	for _, d := range ch.kinds {
		lacking, least := 0.0, deviation
		if ch.ofOSDs {
			least = 0
		}
		for i := d.from; i < d.to; i++ {
			l, k := loads[i], &r.kinds[i]
			lacking += float64(k.count) * overshoot(l.target-least-l.mean, l.sd)
			variance, osds, high = variance+r.count(k)*l.sd*l.sd, osds+r.count(k), max(high, l.fullest-l.target)
		}
		room += float64(d.count) * min(lacking, usableRoom*float64(pgs)*ch.pgs*(1-d.chosen))
	}
	low := deviation
	for high-low > 0.01 {
		level, surplus := (low+high)/2, 0.0
		for _, d := range ch.kinds {
			for i := d.from; i < d.to; i++ {
				surplus += r.count(&r.kinds[i]) * overshoot(loads[i].mean-loads[i].target-level, loads[i].sd)
			}
		}
		if surplus > room {
			low = level
		} else {
			high = level
		}
	}
	return high + math.Sqrt(variance)/osds
}

// dataIn is the part of a pool's data in so many of its PGs. Unless pg_num is a power of two, some
// hold double, which the balancer does not know.
func dataIn(held float64, pgs int) float64 {
	whole := float64(int(1) << bits.Len(uint(pgs-1)))
	double := whole/float64(pgs) - 1 // the part of the PGs that do
	const z = 2.5
	return min(held*(1+double)+z*math.Sqrt(held*double*(1-double)), 2*held, whole) / whole
}
