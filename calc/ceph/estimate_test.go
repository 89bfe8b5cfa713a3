package ceph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
)

func plannedCluster(pools ...ceph.PoolSpec) *ceph.Cluster {
	for i := range pools {
		pools[i].ID, pools[i].Name = i+1, fmt.Sprint("pool-", i)
	}
	return &ceph.Cluster{Ratios: ceph.DefaultRatios, Pools: pools}
}

// withHosts is the cluster with more planned hosts, each with these disks.
func withHosts(c *ceph.Cluster, hosts int, rack, class string, sizesGB ...float64) *ceph.Cluster {
	more := *c
	more.OSDs = slices.Clone(c.OSDs)
	for range hosts {
		location := ceph.Location{"host": fmt.Sprint("host-", len(more.OSDs)), "rack": rack}
		for _, gb := range sizesGB {
			more.OSDs = append(more.OSDs, ceph.OSD{ID: len(more.OSDs), Class: class, Location: location, SizeGB: gb, Reweight: crush.One, Planned: true})
		}
	}
	return &more
}

func disks(count int, sizeGB float64) []float64 { return slices.Repeat([]float64{sizeGB}, count) }

func mustLayOut(t testing.TB, c *ceph.Cluster) ceph.Layout {
	t.Helper()
	layout, err := ceph.NewLayout(c)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func nearfullGB(t *testing.T, c *ceph.Cluster, pool int) float64 {
	t.Helper()
	return ceph.NewRoom(mustLayOut(t, c)).Pool(pool).FitsGB.Nearfull
}

func loseIn(t *testing.T, c *ceph.Cluster, outage ceph.Outage) ceph.PoolLoss {
	t.Helper()
	layout := mustLayOut(t, c)
	return layout.Lose(outage, ceph.NewRoom(layout).StoredGB)[0]
}

// installed is the cluster with maps of its own, as import would give it.
func installed(t *testing.T, c *ceph.Cluster) *ceph.Cluster {
	t.Helper()
	m, err := ceph.Build(mustLayOut(t, c))
	if err != nil {
		t.Fatal(err)
	}
	built := *m.Cluster()
	built.OSDs, built.NoBalancer, built.UpmapMaxDeviation = slices.Clone(built.OSDs), false, 0
	for i := range built.OSDs {
		built.OSDs[i].Planned = false
	}
	return &built
}

func TestEstimateAllowsForTheBalancersDeviation(t *testing.T) {
	// 1024 PGs of 3 copies on 96 OSDs are 32 each.
	c := withHosts(plannedCluster(ceph.PoolSpec{PGNum: 1024}), 8, "", "ssd", disks(12, 1000)...)
	if got, want := nearfullGB(t, c, 0), 0.85*1000*1024/(32+5); math.Abs(got-want) > 1e-3 {
		t.Errorf("%g GiB fit, want %g", got, want)
	}
}

func TestAutoscalersPGCounts(t *testing.T) {
	for _, c := range []struct {
		hosts     int
		autoscale ceph.Autoscale
		want      int
	}{
		// Nearfull, 10 OSDs a host aim at about 0.75 x 1000 / 3 = 250 PGs a host. A pool of 32 goes to 128, 512 and 2048.
		{3, ceph.Autoscale{}, 512},
		{5, ceph.Autoscale{}, 512}, // the aim of 1024 is only twofold
		{8, ceph.Autoscale{}, 2048},
		{4, ceph.Autoscale{Bulk: true}, 1024}, // the aim is 1333 from the start
		{4, ceph.Autoscale{TargetSizeRatio: 0.3}, 1024},
		{4, ceph.Autoscale{Bias: 4}, 2048},
		{3, ceph.Autoscale{MinPGs: 1024}, 1024},
	} {
		cluster := withHosts(plannedCluster(ceph.PoolSpec{Autoscale: c.autoscale}), c.hosts, "", "ssd", disks(10, 1000)...)
		if got := loseIn(t, cluster, ceph.Outage{}).PGs; got != c.want {
			t.Errorf("%d hosts, %+v: %d PGs, want %d", c.hosts, c.autoscale, got, c.want)
		}
	}
}

func randomPools(rng *rand.Rand) (pools []ceph.PoolSpec) {
	for range 1 + rng.IntN(3) {
		rules := []ceph.Rule{{}, {}, {Replicas: 2}, {K: 2, M: 1}, {K: 4, M: 2}, {PerOSD: true}}
		pools = append(pools, ceph.PoolSpec{Rule: rules[rng.IntN(len(rules))], StoredGB: float64(rng.IntN(3) * rng.IntN(1000))})
	}
	return pools
}

func TestAnotherLikeHostNeverGivesLessSpace(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		sizes := append(disks(1+rng.IntN(10), 1000), disks(rng.IntN(2)*rng.IntN(4), 4000)...)
		c := withHosts(plannedCluster(randomPools(rng)...), 5, "", "ssd", sizes...)
		c.NoBalancer = rng.IntN(5) == 0
		before := make([]float64, len(c.Pools))
		for hosts := 6; hosts < 60; hosts++ {
			c = withHosts(c, 1, "", "ssd", sizes...)
			room := ceph.NewRoom(mustLayOut(t, c))
			for i := range c.Pools {
				now := room.Pool(i).FitsGB.Nearfull
				if now < before[i] {
					t.Errorf("host %d of %v takes pool %d (%+v) from %g to %g GiB", hosts, sizes, i, c.Pools[i].Rule, before[i], now)
				}
				before[i] = now
			}
		}
	}
}

func TestEstimateIgnoresNamesAndOrderAndStaysUnderTheIdeal(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		pools := randomPools(rng)
		c, hosts := plannedCluster(pools...), []ceph.Host{}
		for i := range 6 + rng.IntN(10) {
			hosts = append(hosts, ceph.Host{Domain: fmt.Sprint(i), OSDs: 1 + rng.IntN(6), OSDSizeGB: 1024 * float64(1+rng.IntN(4))})
			c = withHosts(c, 1, "", "ssd", disks(hosts[i].OSDs, hosts[i].OSDSizeGB)...)
		}
		shuffled := plannedCluster(pools...)
		for _, i := range rng.Perm(len(hosts)) {
			shuffled = withHosts(shuffled, 1, "", "ssd", disks(hosts[i].OSDs, hosts[i].OSDSizeGB)...)
		}
		for i, pool := range pools {
			got, ideal := nearfullGB(t, c, i), ceph.New(pool.Rule, hosts).Space().NearfullGB
			if other := nearfullGB(t, shuffled, i); got != other || got > ideal || got <= 0 {
				t.Errorf("%+v on %+v: %g GiB, %g in another order, and %g with the ideal spread", pool.Rule, hosts, got, other, ideal)
			}
		}
	}
}

func TestEstimatedVerdictsAreTheWorstCase(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		pool := randomPools(rng)[0]
		pool.FailureDomain = "rack"
		c, racks := plannedCluster(pool), 2+rng.IntN(8)
		var hosts []ceph.Host
		var lost, osds []int
		for i := range racks * 2 {
			hosts = append(hosts, ceph.Host{Domain: fmt.Sprint(i % racks), OSDs: 2, OSDSizeGB: 1000})
			if c = withHosts(c, 1, hosts[i].Domain, "ssd", 1000, 1000); rng.IntN(4) == 0 {
				lost, osds = append(lost, i), append(osds, 2*i, 2*i+1)
			}
		}
		want, got := ceph.New(pool.Rule, hosts).Lose(lost, 0), loseIn(t, c, ceph.Outage{Out: osds})
		if got.Lost == 0 != want.DataKept || got.Inactive == 0 != want.IOContinues || got.Undersized == 0 != (want.CopiesLeft == pool.Width()) ||
			got.StayUndersized == 0 != (want.DomainsLeft >= pool.Width()) || (mustLayOut(t, c).Spare(osds) < 0) != (len(osds) > 0 && !want.IOContinues) {
			t.Fatalf("%+v on %d racks without hosts %v: %+v, want %+v", pool.Rule, racks, lost, got, want)
		}
	}
}

func TestEstimatedCounts(t *testing.T) {
	four := withHosts(plannedCluster(ceph.PoolSpec{PGNum: 128, StoredGB: 1280}), 4, "", "ssd", 1000, 1000)
	byRack := plannedCluster(ceph.PoolSpec{PGNum: 128, FailureDomain: "rack"})
	for _, rack := range []string{"a", "b", "c", ""} {
		byRack = withHosts(byRack, 2, rack, "ssd", 1000)
	}
	twoChunksAHost := withHosts(plannedCluster(ceph.PoolSpec{PGNum: 128, Rule: ceph.Rule{K: 4, M: 2}, PerDomain: 2}), 3, "", "hdd", disks(4, 1000)...)
	for name, c := range map[string]struct {
		cluster *ceph.Cluster
		outage  ceph.Outage
		want    [5]int // undersized, inactive, lost, stay undersized, moved
	}{
		"one host of four":        {four, ceph.Outage{Out: []int{0, 1}}, [5]int{96, 0, 0, 0, 96}},
		"two hosts of four":       {four, ceph.Outage{Down: []int{0, 1, 2, 3}}, [5]int{128, 64, 0, 0, 0}},
		"one rack":                {byRack, ceph.Outage{Down: []int{0, 1}}, [5]int{96, 0, 0, 0, 0}},
		"two chunks on one host":  {twoChunksAHost, ceph.Outage{Down: []int{0, 1, 2, 3}}, [5]int{128, 128, 0, 0, 0}},
		"one OSD with its chunks": {twoChunksAHost, ceph.Outage{Down: []int{0}}, [5]int{64, 0, 0, 0, 0}},
		// The rule chooses hosts first, and does not choose again for one that is out. Of four hosts, each has 3 in 4 PGs.
		"two chunks out, of three hosts": {twoChunksAHost, ceph.Outage{Out: []int{0, 1, 2, 3}}, [5]int{128, 128, 0, 128, 0}},
		"two chunks out, of four hosts":  {withHosts(twoChunksAHost, 1, "", "hdd", disks(4, 1000)...), ceph.Outage{Out: []int{0, 1, 2, 3}}, [5]int{96, 96, 0, 96, 0}},
		"no OSD of the class":            {withHosts(plannedCluster(ceph.PoolSpec{Class: "nvme"}), 3, "", "ssd", 1000), ceph.Outage{}, [5]int{32, 32, 32, 32, 0}},
	} {
		l := loseIn(t, c.cluster, c.outage)
		if got := [5]int{l.Undersized, l.Inactive, l.Lost, l.StayUndersized, l.Moved}; got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
	twoRacks := plannedCluster(ceph.PoolSpec{PGNum: 128, FailureDomain: "rack"})
	for _, rack := range []string{"a", "b", "", ""} {
		twoRacks = withHosts(twoRacks, 1, rack, "ssd", 1000)
	}
	if l := loseIn(t, twoRacks, ceph.Outage{Out: []int{0}}); l.Undersized != 128 || l.StayUndersized != 128 {
		t.Errorf("the hosts of no known rack may share the third, so every PG may lose a copy for good: %+v", l)
	}
	if mustLayOut(t, byRack).Spare([]int{6, 7}) >= 0 {
		t.Error("two hosts of no known rack may hold two copies, and yet may stop together")
	}
	// The three hosts left hold a copy of everything on 2,000 GiB each.
	for storedGB, want := range map[float64]bool{1280: true, 1790: false} {
		if l := mustLayOut(t, four).Lose(ceph.Outage{Out: []int{0, 1}}, []float64{storedGB})[0]; l.RecoveryFits != want || l.MovedGB != 0.75*storedGB {
			t.Errorf("with %g GiB stored: %+v", storedGB, l)
		}
	}
}

func TestEstimateFollowsTheFullestOSD(t *testing.T) {
	c := withHosts(plannedCluster(ceph.PoolSpec{StoredGB: 3200}), 6, "", "ssd", disks(4, 1000)...)
	for i := range c.OSDs {
		c.OSDs[i].Planned, c.OSDs[i].Weight, c.OSDs[i].UsedGB = false, crush.One, new(400.0)
	}
	if got, want := nearfullGB(t, c, 0), 0.85*24*1000/3; math.Abs(got-want) > 1e-3 {
		t.Errorf("%g GiB fit on OSDs that have filled evenly, want %g", got, want)
	}
	c.OSDs[0].UsedGB, c.OSDs[1].UsedGB = new(600.0), new(200.0)
	// 3,200 GiB have filled osd.0 to 600, and it is nearfull at 850.
	room := ceph.NewRoom(mustLayOut(t, c)).Pool(0)
	if want := 3200.0 * 250 / 600; math.Abs(room.LeftGB.Nearfull-want) > 1e-3 || room.OSD.ID != 0 {
		t.Errorf("%g GiB are left until osd.%d is nearfull, want %g until osd.0", room.LeftGB.Nearfull, room.OSD.ID, want)
	}
	if more := nearfullGB(t, withHosts(c, 1, "", "ssd", disks(4, 1000)...), 0) / room.FitsGB.Nearfull; more < 1.1 || more > 1.25 {
		t.Errorf("a seventh host multiplies the space by %g", more)
	}
}

func TestAHostAddedToARealMapAddsItsShare(t *testing.T) {
	for _, deviation := range []int{0, 1, 5} {
		c := withHosts(plannedCluster(ceph.PoolSpec{PGNum: 512, Class: "ssd"}), 12, "", "ssd", disks(4, 1000)...)
		c.NoBalancer, c.UpmapMaxDeviation = deviation == 0, deviation
		c = installed(t, c)
		before := nearfullGB(t, c, 0)
		withPool := *c
		withPool.Pools = append(slices.Clone(c.Pools), ceph.PoolSpec{ID: 9, Name: "new"})
		for name, same := range map[string]*ceph.Cluster{"a new pool": &withPool, "a host of another class": withHosts(c, 1, "", "hdd", 1000)} {
			if got := nearfullGB(t, same, 0); math.Abs(got-before) > 1e-3 {
				t.Errorf("deviation %d: %s takes the space from %g to %g", deviation, name, before, got)
			}
		}
		least := 0.4 // without a balancer, chance may take all that a host gives
		if deviation == 0 {
			least = 0
		}
		for hosts := 13.0; hosts < 60; hosts++ {
			c = withHosts(c, 1, "", "ssd", disks(4, 1000)...)
			now := nearfullGB(t, c, 0)
			if gain := (now/before - 1) * (hosts - 1); gain < 0 || hosts < 20 && (gain < least || gain > 1.2) {
				t.Errorf("deviation %d: host %g adds %.2f of a host's space", deviation, hosts, gain)
			}
			before = now
		}
	}
}

func TestAHostAddedToOneOfThreeRacksGivesNothing(t *testing.T) {
	c := plannedCluster(ceph.PoolSpec{PGNum: 1024, FailureDomain: "rack"})
	for _, rack := range []string{"a", "b", "c"} {
		c = withHosts(c, 2, rack, "ssd", disks(6, 1000)...)
	}
	c = installed(t, c)
	// Each of the other two racks still holds a copy of everything, and the balancer no longer
	// evens them out: with such a host, `ceph/plain 16 16 DIR` in golden loses 6%.
	if before, after := nearfullGB(t, c, 0), nearfullGB(t, withHosts(c, 1, "a", "ssd", disks(6, 1000)...), 0); after < 0.85*before || after > before {
		t.Errorf("the space goes from %g to %g", before, after)
	}
}

func TestBuiltMapsKeepTheRules(t *testing.T) {
	c := plannedCluster(ceph.PoolSpec{Class: "ssd", FailureDomain: "rack"}, ceph.PoolSpec{Class: "hdd", Rule: ceph.Rule{K: 2, M: 2}})
	for rack := range 4 {
		c = withHosts(withHosts(c, 2, fmt.Sprint(rack), "ssd", disks(4, 1000)...), 2, fmt.Sprint(rack), "hdd", disks(6, 4000)...)
	}
	grown := withHosts(installed(t, c), 1, "0", "ssd", disks(4, 1000)...)
	untouched := installed(t, c).Crush
	for _, c := range []*ceph.Cluster{c, grown} {
		m, err := ceph.Build(mustLayOut(t, c))
		if err != nil {
			t.Fatal(err)
		}
		for pool, domain := range []string{"rack", "host"} {
			for pg, up := range m.Up(pool) {
				domains := map[string]bool{}
				for _, osd := range up {
					if c.OSDs[osd].Class == c.Pools[pool].Class {
						domains[c.OSDs[osd].Location[domain]] = true
					}
				}
				if len(domains) != c.Pools[pool].Width() {
					t.Fatalf("PG %d.%x lies on %v", pool, pg, up)
				}
			}
			if got, want := len(m.Shares(pool)), len(mustLayOut(t, c).Shares(pool)); got != want {
				t.Errorf("pool %d lies on %d OSDs, want %d", pool, got, want)
			}
		}
	}
	if !reflect.DeepEqual(grown.Crush, untouched) {
		t.Error("the real map was changed")
	}
}

func TestAdvice(t *testing.T) {
	c := withHosts(plannedCluster(ceph.PoolSpec{PGNum: 512, StoredGB: 1000}), 8, "", "ssd", disks(6, 1000)...)
	c.NoBalancer = true
	for _, c := range []*ceph.Cluster{c, installed(t, c)} {
		room := ceph.NewRoom(mustLayOut(t, c))
		all, err := ceph.Advise(room)
		if err != nil {
			t.Fatal(err)
		}
		advice := map[ceph.Change]ceph.Advice{}
		for _, a := range all[0] {
			if advice[a.Change] = a; math.Abs(a.LeftGB.Nearfull-a.GainGB-room.Pool(0).LeftGB.Nearfull) > 1e-3 {
				t.Errorf("the gain is not what is added: %+v", a)
			}
		}
		// Each OSD's share is 32 PGs, and the balancer may find no move for the last one or two.
		for change, pgs := range map[ceph.Change][2]float64{ceph.StartBalancer: {34, 38}, ceph.TightenBalancer: {32, 35}} {
			if got := math.Round(0.85 * 1000 * 512 / advice[change].FitsGB.Nearfull); got < pgs[0] || got > pgs[1] {
				t.Errorf("%s leaves an OSD %g PGs, want %v", change, got, pgs)
			}
		}
		if a := advice[ceph.AddHost]; advice[ceph.AddPGs].PGNum != 2048 || a.OSDs != 6 || a.Class != "ssd" {
			t.Errorf("%+v", all)
		}
	}
}

func largeEstimate() *ceph.Cluster {
	c := plannedCluster(ceph.PoolSpec{Class: "ssd", StoredGB: 1e6}, ceph.PoolSpec{FailureDomain: "rack", StoredGB: 1e6})
	for rack := range 100 {
		c = withHosts(c, 50, fmt.Sprint(rack), "ssd", disks(10, float64(1000+1000*(rack%3)))...)
	}
	return c
}

func BenchmarkEstimate50000OSDs(b *testing.B) {
	c := largeEstimate()
	for b.Loop() {
		mustLayOut(b, c)
	}
}

func BenchmarkEstimatedLossOfAHost(b *testing.B) {
	layout, outage := mustLayOut(b, largeEstimate()), ceph.Outage{Out: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}
	layout.Lose(outage, []float64{1e6, 1e6})
	for b.Loop() {
		layout.Lose(outage, []float64{1e6, 1e6})
	}
}
