package storage

import (
	"errors"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// Options say what to suppose, and what to add to the answer.
type Options struct {
	Down, Out []string // hosts, buckets or osd.N
	PGs       bool     // give every PG's up set
	// A cluster that is not large gets these two unasked.
	EveryHost, Advise bool
}

// Result is the cluster with the named OSDs down, or out and recovered from.
type Result struct {
	// Estimated is empty if the figures come from Ceph's own maps. Otherwise it says what is not known.
	Estimated string `json:"estimated"`
	// IOContinues is false if a PG is inactive or lost, or the monitors have no quorum.
	IOContinues bool        `json:"io_continues"`
	Inactive    int         `json:"inactive"` // in all pools
	Undersized  int         `json:"undersized"`
	Hosts       int         `json:"hosts"` // with OSDs
	OSDs        int         `json:"osds"`
	Ratios      ceph.Ratios `json:"ratios"`
	Pools       []Pool      `json:"pools"`
	// Loss is that of all the names or, with none, of the OSDs that are down. It is nil if there is neither.
	Loss *Loss `json:"loss"`
	// HostLosses come on top of Loss, the worst first. A named loss has them only with EveryHost.
	HostLosses []Loss `json:"host_losses"`
	EveryHost  bool   `json:"every_host"` // false: HostLosses leaves hosts out
	Advised    bool   `json:"advised"`    // false: no change was tried

	Notes    []string `json:"notes"`
	Warnings []string `json:"-"`
}

// Pool is one pool's room and PGs.
type Pool struct {
	ceph.PoolRoom
	// Counts is "stored", or "provisioned" where the full size of the guests' disks stands in for StoredGB.
	Counts     string `json:"counts"`
	PGs        int    `json:"pgs"`
	Undersized int    `json:"undersized"`
	Inactive   int    `json:"inactive"`
	Moved      int    `json:"moved"` // copies or chunks, for the OSDs that are named as out
	// PGsPerOSD is by ID. An estimate gives each OSD the count of the fullest of its kind, unless it has Up.
	PGsPerOSD PGCounts      `json:"pgs_per_osd"`
	Advice    []ceph.Advice `json:"advice"`
	NewHostIn string        `json:"new_host_in,omitzero"` // such as "rack r2", where the pool is spread over more than hosts
	Up        UpSets        `json:"up,omitzero"`
}

// Ask answers for a cluster. An error is a name that it does not know, or a map that cannot be run.
func (c *Cluster) Ask(options Options) (*Result, error) {
	spec := c.spec()
	if len(spec.OSDs) == 0 {
		return nil, errors.New("no OSDs are listed: give each host its osds and osd_size_gb, or import the output of `ceph report`")
	}
	down, downErr := c.findAll("--down", options.Down)
	out, outErr := c.findAll("--out", options.Out)
	if err := errors.Join(downErr, outErr); err != nil {
		return nil, err
	}
	down.osds = slices.DeleteFunc(down.osds, func(i int) bool { _, isOut := slices.BinarySearch(out.osds, i); return isOut })
	after, err := c.after(down, out)
	if err != nil {
		return nil, err
	}
	r := &Result{Estimated: c.room.Layout.Estimated(), OSDs: len(spec.OSDs), Ratios: spec.Ratios, Notes: c.notes()}
	for _, h := range c.hosts {
		r.Hosts += min(len(h.osds), 1)
	}
	outage, names := ceph.Outage{Down: down.osds, Out: out.osds}, slices.Concat(options.Down, options.Out)
	r.addPools(c, after, outage)
	lost := down.and(out).and(c.downAndIn())
	if err := r.countMissingCopies(c, lost); err != nil {
		return nil, err
	}
	if len(names)+len(lost.osds) > 0 || c.quorum(nil).Lost() {
		r.Loss = new(c.lose(lost, names...))
		if stillIn := after.downAndIn().osds; len(stillIn) > 0 {
			r.Loss.StaysIn = c.staysIn(stillIn)
		} else if len(out.osds) > 0 {
			r.Loss.StaysIn = c.staysIn(out.osds)
		}
	}
	r.IOContinues = r.Inactive == 0 && (r.Loss == nil || r.Loss.Lost == 0 && !r.Loss.Quorum.Lost())
	if len(names) == 0 || options.EveryHost {
		var hosts int
		r.HostLosses, hosts = after.HostLosses(options.EveryHost)
		r.EveryHost = len(r.HostLosses) == hosts
		for i := 1; i < len(r.HostLosses); i++ {
			r.HostLosses[i].Pools = nil
		}
	}
	if options.Advise || !c.large() {
		if len(down.osds) > 0 { // they may come back, so nothing is bought for them
			after = c
		}
		r.advise(after)
	}
	if options.PGs {
		err = r.addUpSets(c, outage)
	}
	return r, err
}

// after is the cluster once recovery from those that are out has ended.
func (c *Cluster) after(down, out selection) (*Cluster, error) {
	after := *c
	after.monitors = slices.Clone(c.monitors)
	for i, m := range c.monitors {
		after.monitors[i].down = m.down || slices.Contains(down.hosts, m.host) || slices.Contains(out.hosts, m.host)
	}
	if len(down.osds)+len(out.osds) == 0 {
		return &after, nil
	}
	if m, exact := c.room.Layout.(*ceph.Mapping); exact {
		after.room = ceph.NewRoom(m.After(ceph.Outage{Down: down.osds, Out: out.osds})).With(c.room.StoredGB)
		return &after, nil
	}
	spec := *c.spec()
	spec.OSDs, spec.Pools = slices.Clone(spec.OSDs), slices.Clone(spec.Pools)
	for _, i := range down.osds {
		spec.OSDs[i].Down = true
	}
	for _, i := range out.osds {
		spec.OSDs[i].Down, spec.OSDs[i].Reweight = true, 0
	}
	for i, now := range c.room.Layout.Lose(ceph.Outage{}, c.room.StoredGB) {
		if spec.Crush == nil || !spec.HasOSDMap { // a loss does not make the autoscaler merge PGs
			spec.Pools[i].PGNum = now.PGs
		}
		if len(out.osds) > 0 {
			spec.Pools[i].MaxAvailGB = nil
		}
	}
	room, err := ceph.RoomOf(&spec)
	if err != nil {
		return nil, err
	}
	after.room = room.With(c.room.StoredGB)
	return &after, nil
}

func (r *Result) addPools(before, after *Cluster, outage ceph.Outage) {
	moves := before.room.Layout.Lose(outage, before.room.StoredGB)
	for i, state := range after.room.Layout.Lose(ceph.Outage{}, after.room.StoredGB) {
		pool := Pool{
			PoolRoom: after.room.Pool(i), Counts: "stored", PGs: state.PGs, Undersized: state.Undersized, Inactive: state.Inactive,
			Moved: moves[i].Moved, PGsPerOSD: pgCounts(after.room.Layout, i),
		}
		if len(outage.Out) == 0 { // Ceph still counts the OSDs that are down
			pool.MaxAvailGB = before.room.Pool(i).MaxAvailGB
		}
		if before.cloud != nil {
			pool.Counts = before.cloud.Ceph.Pools[i].Counts()
		}
		r.Pools, r.Inactive, r.Undersized = append(r.Pools, pool), r.Inactive+pool.Inactive, r.Undersized+pool.Undersized
	}
}

func pgCounts(layout ceph.Layout, pool int) (counts PGCounts) {
	for _, share := range layout.Shares(pool) {
		counts = append(counts, [2]int{layout.Cluster().OSDs[share.OSD].ID, share.PGs})
	}
	return counts
}

func (r *Result) advise(c *Cluster) {
	advice, err := ceph.Advise(c.room)
	if r.Advised = err == nil; err != nil {
		r.Warnings = append(r.Warnings, "no advice: "+err.Error())
	}
	for i := range advice {
		r.Pools[i].Advice, r.Pools[i].NewHostIn = advice[i], c.newHostIn(i, advice[i])
	}
}

func (r *Result) addUpSets(c *Cluster, outage ceph.Outage) error {
	m, err := ceph.Build(c.room.Layout)
	if err != nil {
		return err
	}
	if r.Estimated != "" {
		r.Notes = append(r.Notes, "the up sets are those of a map such as Ceph would build, not the cluster's own")
	}
	m = m.After(outage)
	for i := range r.Pools {
		r.Pools[i].PGsPerOSD, r.Pools[i].Up = pgCounts(m, i), m.Up(i)
	}
	return nil
}

func (c *Cluster) notes() (notes []string) {
	if c.cloud == nil {
		return notes
	}
	if unsized := c.cloud.CephUnsized(); unsized != "" {
		notes = append(notes, "space is not counted: give osd_size_gb for "+unsized)
	} else if guess := c.cloud.CephGuess(); guess != "" && len(c.cloud.Instances) > 0 {
		notes = append(notes, guess)
	}
	if rackless := c.cloud.CephRackless(); rackless != "" {
		notes = append(notes, "the failure domain is rack: give a rack for "+rackless)
	}
	return notes
}
