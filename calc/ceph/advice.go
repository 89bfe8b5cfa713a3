package ceph

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// Change is something that an operator may do for more space.
type Change string

// The changes that Advise tries.
const (
	StartBalancer   Change = "start_balancer"   // at the default deviation
	TightenBalancer Change = "tighten_balancer" // run it with upmap_max_deviation 1
	AddPGs          Change = "add_pgs"
	AddHost         Change = "add_host"
)

// Advice is the room that one change would give a pool. It is always an estimate.
type Advice struct {
	Change Change `json:"change"`
	PGNum  int    `json:"pg_num,omitzero"` // with AddPGs
	// With AddHost, the new host has the OSDs that the host Like has in this pool, and stands beside it.
	Like  string `json:"like,omitzero"`
	Class string `json:"class,omitzero"` // empty if they are of several
	OSDs  int    `json:"osds,omitzero"`

	FitsGB Sizes   `json:"fits_gb"`
	LeftGB Sizes   `json:"left_gb"`
	GainGB float64 `json:"gain_gb"` // what it adds to the room under nearfull, or takes from the excess
}

// maxPGsPerOSD leaves room for a loss under Ceph's mon_max_pg_per_osd of 250.
const maxPGsPerOSD = 200

// Advise lists, for each pool, the changes that would add at least 1% to its space, the best first.
// It has none for a map with a rule that cannot be estimated.
func Advise(room *Room) ([][]Advice, error) {
	all := slices.Repeat([][]Advice{{}}, len(room.shares))
	e, err := reachOfPools(room.cluster)
	if errors.Is(err, errNotEstimated) {
		return all, nil
	} else if err != nil {
		return nil, err
	}
	a := &adviser{room: room, model: e, withHost: map[string]*Room{}}
	a.settled = *room
	a.settled.moving, a.settled.otherGB = true, make([]float64, len(room.otherGB))
	a.settled.findOtherUse()
	for pool := range all {
		if room.Sized(pool) && len(e.pools[pool].members) > 0 {
			if all[pool], err = a.advise(pool); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

type adviser struct {
	room     *Room
	settled  Room      // with the measured use as it is once data has moved
	model    *estimate // for the pools' reach
	withHost map[string]*Room
}

func (a *adviser) advise(pool int) ([]Advice, error) {
	pgs, deviation := a.settings(pool)
	type trial struct {
		Advice
		deviation float64
	}
	var trials []trial
	if math.IsInf(deviation, 1) {
		trials = append(trials, trial{Advice{Change: StartBalancer}, DefaultUpmapMaxDeviation})
	}
	if deviation > 1 {
		trials = append(trials, trial{Advice{Change: TightenBalancer}, 1})
	}
	if more := a.morePGs(pool, pgs); more > pgs {
		trials = append(trials, trial{Advice{Change: AddPGs, PGNum: more}, deviation})
	}
	list, ratios := []Advice{}, a.room.cluster.Ratios
	nearfull := ratios.Nearfull
	// What MAX AVAIL or the measured use takes for no known cause, no change is known to give back.
	unexplainedGB := max(a.settled.With(a.room.StoredGB).LeftGB(pool, nearfull)-a.room.LeftGB(pool, nearfull), 0)
	note := func(advice Advice, after *Room) {
		if !after.Sized(pool) { // data would go to an OSD of unknown size
			return
		}
		left := func(ratio float64) float64 { return after.LeftGB(pool, ratio) - unexplainedGB }
		advice.FitsGB, advice.GainGB = after.Pool(pool).FitsGB, round(left(nearfull)-a.room.LeftGB(pool, nearfull))
		advice.LeftGB = Sizes{round(max(left(nearfull), 0)), round(max(left(ratios.Backfillfull), 0)), round(max(left(ratios.Full), 0))}
		if advice.GainGB >= 0.01*nearfull*a.room.usableGB(pool) {
			list = append(list, advice)
		}
	}
	for _, t := range trials {
		shares, err := a.shares(pool, cmp.Or(t.PGNum, pgs), t.deviation)
		if err != nil {
			return nil, err
		}
		after := a.settled
		after.shares = slices.Clone(after.shares)
		after.shares[pool] = shares
		note(t.Advice, after.With(a.room.StoredGB))
	}
	advice, after, err := a.addHost(pool)
	if err != nil {
		return nil, err
	}
	note(advice, after)
	slices.SortStableFunc(list, func(a, b Advice) int { return cmp.Compare(b.GainGB, a.GainGB) })
	return list, nil
}

// settings gives a pool's PG count and the deviation that its balancer keeps.
func (a *adviser) settings(pool int) (pgs int, deviation float64) {
	switch layout := a.room.Layout.(type) {
	case *Mapping:
		return layout.pools[pool].PGNum, layout.balancedTo(pool, a.model.pools[pool].reach)
	case *estimate:
		return layout.pools[pool].pgs, layout.pools[pool].deviation
	}
	return 0, 0
}

// morePGs is the autoscaler's aim for a pool that has its OSDs to itself, as far as the other pools leave room.
// A pool with fewer PGs than the autoscaler's least, such as .mgr, is meant to stay small.
func (a *adviser) morePGs(pool, pgs int) int {
	if pgs < minPGs {
		return pgs
	}
	r, width := a.model.pools[pool].reach, float64(a.room.cluster.Pools[pool].Width())
	osds, _ := r.size()
	spare := float64(maxPGsPerOSD)
	for i, other := range a.model.pools {
		if i != pool && r.overlaps(other.reach) {
			theirs, _ := a.settings(i)
			spare -= float64(theirs*a.room.cluster.Pools[i].Width()) / float64(len(other.members))
		}
	}
	more := max(nearestPowerOfTwo(osds*targetPGsPerOSD/width), nearestPowerOfTwo(1.5*float64(pgs)))
	for more > pgs && float64(more)*width > spare*osds {
		more /= 2
	}
	return more
}

// shares are those of a pool with other settings.
func (a *adviser) shares(pool, pgs int, deviation float64) ([]Share, error) {
	if a.room.Layout.Estimated() != "" {
		p := a.model.pools[pool]
		p.deviation = deviation
		a.model.spreadPool(pool, pgs)
		return p.shares, nil
	}
	c := *a.room.cluster
	c.Pools = slices.Clone(c.Pools[pool : pool+1])
	if spec := &c.Pools[0]; spec.PGNum != pgs {
		spec.PGNum, spec.PGPNum, spec.Upmaps = pgs, pgs, nil
	}
	m, err := balanced(&c, []float64{deviation})
	if err != nil {
		return nil, err
	}
	return m.Shares(0), nil
}

// addHost copies a host of the pool's smallest failure domain, where a host helps most, or else one of middle size.
func (a *adviser) addHost(pool int) (Advice, *Room, error) {
	c, r := *a.room.cluster, a.model.pools[pool].reach
	byHost, weights, domains := map[string][]int{}, map[string]float64{}, map[string]float64{}
	for _, m := range r.members {
		k, host := &r.kinds[m.kind], c.OSDs[m.osd].Location["host"]
		if !slices.Contains(byHost[host], m.osd) {
			byHost[host], weights[host] = append(byHost[host], m.osd), weights[host]+k.weight
		}
		if domains[host] = r.domainOf(k).weight; len(r.choices) > 1 {
			domains[host] = weightOf(r.choices[k.choice : k.choice+1])
		}
	}
	hosts := slices.SortedFunc(maps.Keys(byHost), func(a, b string) int { return cmp.Or(cmp.Compare(weights[a], weights[b]), cmp.Compare(a, b)) })
	like := hosts[len(hosts)/2]
	if spec := &c.Pools[pool]; !spec.PerOSD && spec.domainType() != "host" {
		like = slices.MinFunc(hosts, func(a, b string) int { return cmp.Compare(domains[a], domains[b]) })
	}
	advice := Advice{Change: AddHost, Like: like, Class: c.OSDs[byHost[like][0]].Class, OSDs: len(byHost[like])}
	location := Location{}
	maps.Copy(location, c.OSDs[byHost[like][0]].Location)
	location["host"] = "another " + like
	c.OSDs = slices.Clip(c.OSDs)
	for _, osd := range byHost[like] {
		o := c.OSDs[osd]
		if o.Class != advice.Class {
			advice.Class = ""
		}
		c.OSDs = append(c.OSDs, OSD{ID: c.OSDs[len(c.OSDs)-1].ID + 1, Class: o.Class, Location: location, SizeGB: o.SizeGB, Weight: o.Weight, Reweight: crush.One, Planned: true})
	}
	key := like + "~" + advice.Class
	if a.withHost[key] == nil {
		layout, err := NewLayout(&c)
		if err != nil {
			return advice, nil, err
		}
		a.withHost[key] = NewRoom(layout).With(a.room.StoredGB)
	}
	return advice, a.withHost[key], nil
}
