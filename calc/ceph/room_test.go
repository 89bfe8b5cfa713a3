package ceph_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// givenShares is a layout whose shares the test writes out.
type givenShares struct {
	ceph.Layout
	cluster   *ceph.Cluster
	shares    [][]ceph.Share
	estimated string
}

func (g givenShares) Cluster() *ceph.Cluster       { return g.cluster }
func (g givenShares) Estimated() string            { return g.estimated }
func (g givenShares) Shares(pool int) []ceph.Share { return g.shares[pool] }

// twoPools has two OSDs of 1000 GiB and one copy. Pool a has 3/4 of its 100 GiB on the first, and b 3/4 of its 400 on the second.
func twoPools() givenShares {
	osd := ceph.OSD{SizeGB: 1000, Reweight: crush.One}
	second, one := osd, ceph.Rule{Replicas: 1}
	second.ID = 7
	return givenShares{
		cluster: &ceph.Cluster{
			Ratios: ceph.DefaultRatios, OSDs: []ceph.OSD{osd, second},
			Pools: []ceph.PoolSpec{{Name: "a", Rule: one, StoredGB: 100}, {Name: "b", Rule: one, StoredGB: 400}},
		},
		shares: [][]ceph.Share{{{OSD: 0, GB: 0.75}, {OSD: 1, GB: 0.25}}, {{OSD: 0, GB: 0.25}, {OSD: 1, GB: 0.75}}},
	}
}

func TestAPoolIsFullWhenItsFullestOSDIs(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*givenShares)
		leftGB float64
		by     ceph.LimitKind
		osd    int
	}{
		"by the pools' data": {func(*givenShares) {}, (850 - 175) / 0.75, ceph.ByOSD, 0},
		"as measured":        {func(g *givenShares) { g.cluster.OSDs[1].UsedGB = new(800.0) }, 50 / 0.25, ceph.ByOSD, 7},
		"past nearfull":      {func(g *givenShares) { g.cluster.OSDs[1].UsedGB = new(860.0) }, 0, ceph.ByOSD, 7},
		"with a quota":       {func(g *givenShares) { g.cluster.Pools[0].QuotaGB = 300 }, 200, ceph.ByQuota, 0},
		"an estimate under MAX AVAIL": {
			func(g *givenShares) { g.estimated, g.cluster.Pools[0].MaxAvailGB = "no maps", new(500.0) }, 500 - 0.1*1000/0.75, ceph.ByMaxAvail, 0,
		},
		"the maps in spite of MAX AVAIL": {func(g *givenShares) { g.cluster.Pools[0].MaxAvailGB = new(500.0) }, 900, ceph.ByOSD, 0},
		// Of the 700 GiB measured, 200 are no pool's. Half of that goes to each OSD.
		"with a new OSD": {
			func(g *givenShares) { g.cluster.OSDs[0].UsedGB, g.cluster.OSDs[1].Planned = new(700.0), true }, (850 - 175 - 100) / 0.75, ceph.ByOSD, 0,
		},
	} {
		layout := twoPools()
		c.change(&layout)
		got := ceph.NewRoom(layout).Pool(0)
		if math.Abs(got.LeftGB.Nearfull-c.leftGB) > 1e-5 || got.LimitedBy != c.by || got.OSD.ID != c.osd || math.Abs(got.FitsGB.Full-950/0.75) > 1e-5 {
			t.Errorf("%s: got %+v on osd.%d, want %g left by %s on osd.%d", name, got, got.OSD.ID, c.leftGB, c.by, c.osd)
		}
	}
}

func TestMaxAvailGoesByWeightAndFollowsTheData(t *testing.T) {
	room := ceph.NewRoom(twoPools())
	if got := room.Pool(0).MaxAvailGB; got != (950-325)*2 {
		t.Errorf("MAX AVAIL is %g", got)
	}
	if got := room.With([]float64{100, 800}).OSD(1).Fill; got != 0.625 {
		t.Errorf("the second OSD is %g full", got)
	}
}

func TestTheFewLimitsAgreeWithEveryOSD(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	layout := givenShares{cluster: &ceph.Cluster{Ratios: ceph.DefaultRatios, Pools: make([]ceph.PoolSpec, 4)}, shares: make([][]ceph.Share, 4)}
	for i := range 200 {
		layout.cluster.OSDs = append(layout.cluster.OSDs, ceph.OSD{ID: i, SizeGB: 1000, Reweight: crush.One, UsedGB: new(400 + 100*random.Float64())})
		for p := range layout.shares {
			if layout.cluster.Pools[p].StoredGB = 5000; random.IntN(4) > 0 {
				layout.shares[p] = append(layout.shares[p], ceph.Share{OSD: i, GB: 0.01 + 0.01*random.Float64()})
			}
		}
	}
	room := ceph.NewRoom(layout)
	limits, verdicts := room.Limits(ceph.Nearfull, []bool{true, true, false, false}), map[bool]int{}
	for range 500 {
		others := 10000 * random.Float64()
		stored := []float64{20000 * random.Float64(), 20000 * random.Float64(), others, others}
		filled, nearfull := room.With(stored), false
		for i := range layout.cluster.OSDs {
			nearfull = nearfull || filled.OSD(i).UsedGB > 850
		}
		if verdicts[nearfull]++; nearfull != slices.ContainsFunc(limits, func(l ceph.Limit) bool { return l.Free(stored) < 0 }) {
			t.Fatalf("with %v stored, an OSD is nearfull: %v, and the limits say otherwise", stored, nearfull)
		}
	}
	if len(limits) > 50 || verdicts[true] < 50 || verdicts[false] < 50 {
		t.Errorf("%d limits for 200 OSDs, and verdicts %v", len(limits), verdicts)
	}
}
