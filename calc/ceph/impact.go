package ceph

import "slices"

// Impact is what an outage does to all pools together.
type Impact struct {
	Undersized     int     `json:"undersized"`
	Inactive       int     `json:"inactive"`
	Lost           int     `json:"lost"`
	StayUndersized int     `json:"stay_undersized"`
	Moved          int     `json:"moved"`
	MovedGB        float64 `json:"moved_gb"`
	RecoveryFits   bool    `json:"recovery_fits"`
	// Fullest is the OSD that stops recovery or else the fullest after it; nil if no size is known.
	Fullest *OSDFill   `json:"fullest"`
	Pools   []PoolLoss `json:"pools,omitzero"`
}

// Sum adds up what Layout.Lose says of some pools, and names the fullest OSD of each.
func (r *Room) Sum(pools []PoolLoss) Impact {
	sum := Impact{RecoveryFits: true, Pools: pools}
	for i := range pools {
		p := &pools[i]
		sum.Undersized, sum.Inactive, sum.Lost = sum.Undersized+p.Undersized, sum.Inactive+p.Inactive, sum.Lost+p.Lost
		sum.StayUndersized, sum.Moved, sum.MovedGB = sum.StayUndersized+p.StayUndersized, sum.Moved+p.Moved, round(sum.MovedGB+p.MovedGB)
		at, found := slices.BinarySearchFunc(r.cluster.OSDs, p.FullestOSD, func(o OSD, id int) int { return o.ID - id })
		if !found {
			continue
		}
		osd := r.OSD(at)
		osd.Fill, osd.UsedGB, osd.Measured, p.FullestName = p.FullestFill, round(p.FullestFill*osd.SizeGB), false, osd.String()
		if sum.Fullest == nil || sum.RecoveryFits && !p.RecoveryFits || sum.RecoveryFits == p.RecoveryFits && osd.Fill > sum.Fullest.Fill {
			sum.Fullest, sum.RecoveryFits = &osd, p.RecoveryFits
		}
	}
	return sum
}

// PoolsWith names the pools that have some PGs of a kind.
func (i *Impact) PoolsWith(count func(PoolLoss) int) (names []string) {
	for _, p := range i.Pools {
		if count(p) > 0 {
			names = append(names, p.Pool)
		}
	}
	return names
}

// FullOSD is the fullest OSD that has reached the full ratio, and so stops the writes to its pools. It is nil if none has.
// An estimate's margin for uneven PGs is no proof of that, so an OSD whose use is not measured counts with its even share.
func (r *Room) FullOSD() (fullest *OSDFill) {
	e, estimated := r.Layout.(*estimate)
	for pool, shares := range r.unlike {
		for _, share := range shares {
			o, usedGB := &r.cluster.OSDs[share.OSD], r.usedGB[share.OSD]
			if estimated && o.UsedGB == nil && usedGB >= r.cluster.Ratios.Full*o.SizeGB {
				usedGB = r.otherGB[share.OSD] + e.evenShareGB(share.OSD, r.StoredGB)
			}
			if fill := round(usedGB / o.SizeGB); r.Sized(pool) && fill >= r.cluster.Ratios.Full && (fullest == nil || fill > fullest.Fill) {
				fullest = new(r.OSD(share.OSD))
				fullest.UsedGB, fullest.Fill = round(usedGB), fill
			}
		}
	}
	return fullest
}

func (e *estimate) evenShareGB(osd int, storedGB []float64) (gb float64) {
	for i, p := range e.pools {
		for _, m := range p.membersOf(osd) {
			gb += storedGB[i] * p.loads[m.kind].mean / float64(p.pgs*e.cluster.Pools[i].needed())
		}
	}
	return gb
}

// Quorum counts the monitors.
type Quorum struct {
	Monitors int `json:"monitors"`
	Left     int `json:"left"`
	Needed   int `json:"needed"`
	// AtRisk is how many of those left may be among the lost, since their hosts are not known.
	AtRisk int `json:"at_risk"`
}

// NewQuorum is that of so many monitors, of which some are left. Of those, the unplaced may run on any of the hosts that are lost.
// It is nil without monitors.
func NewQuorum(monitors, left, unplaced, hostsLost int) *Quorum {
	if monitors == 0 {
		return nil
	}
	return &Quorum{Monitors: monitors, Left: left, Needed: monitors/2 + 1, AtRisk: min(unplaced, hostsLost)}
}

// Lost reports that too few monitors are left.
func (q *Quorum) Lost() bool { return q != nil && q.Left < q.Needed }
