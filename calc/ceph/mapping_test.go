package ceph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// mappedCluster has racks of hosts of OSDs of 1,000 GiB, under the root -1, and no pools.
func mappedCluster(racks, hosts, osds int) *ceph.Cluster {
	c := &ceph.Cluster{Ratios: ceph.DefaultRatios, HasOSDMap: true, Crush: &crush.Map{Tunables: crush.Optimal}}
	c.Crush.Buckets = []crush.Bucket{{ID: -1, Name: "default", Type: "root", Alg: "straw2"}}
	add := func(parent int, kind string, weight int) int {
		at := len(c.Crush.Buckets)
		c.Crush.Buckets = append(c.Crush.Buckets, crush.Bucket{ID: -1 - at, Name: fmt.Sprint(kind, at), Type: kind, Alg: "straw2"})
		c.Crush.Buckets[parent].Items = append(c.Crush.Buckets[parent].Items, crush.Item{ID: -1 - at, Weight: crush.Weight(weight) * crush.One})
		return at
	}
	for range racks {
		rack := add(0, "rack", hosts*osds)
		for range hosts {
			host := add(rack, "host", osds)
			location := ceph.Location{"host": c.Crush.Buckets[host].Name, "rack": c.Crush.Buckets[rack].Name}
			for range osds {
				o := ceph.OSD{ID: len(c.OSDs), Location: location, SizeGB: 1000, Weight: crush.One, Reweight: crush.One, PrimaryAffinity: crush.One}
				c.OSDs = append(c.OSDs, o)
				c.Crush.Buckets[host].Items = append(c.Crush.Buckets[host].Items, crush.Item{ID: o.ID, Weight: o.Weight})
			}
		}
	}
	return c
}

// addMappedPool adds a pool with a rule of its own. Each step is "OP COUNT TYPE".
func addMappedPool(c *ceph.Cluster, pgs int, rule ceph.Rule, steps ...string) *ceph.PoolSpec {
	id := len(c.Pools)
	lines := []crush.Step{{Op: "take", Item: -1}}
	for _, text := range steps {
		var step crush.Step
		_, _ = fmt.Sscan(text, &step.Op, &step.Num, &step.Type)
		lines = append(lines, step)
	}
	c.Crush.Rules = append(c.Crush.Rules, crush.Rule{ID: id, Steps: append(lines, crush.Step{Op: "emit"})})
	c.Pools = append(c.Pools, ceph.PoolSpec{ID: id + 1, Name: fmt.Sprint("pool", id), Rule: rule, CrushRule: id, PGNum: pgs, PGPNum: pgs})
	return &c.Pools[id]
}

func mustMap(t testing.TB, c *ceph.Cluster) *ceph.Mapping {
	t.Helper()
	m, err := ceph.NewMapping(c)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func untidyCluster(t *testing.T, random *rand.Rand) *ceph.Cluster {
	c := mappedCluster(2+random.IntN(3), 1+random.IntN(3), 1+random.IntN(3))
	osd := func() int { return random.IntN(len(c.OSDs)) }
	for range random.IntN(4) {
		c.OSDs[osd()].Reweight = crush.One / 4 * crush.Weight(random.IntN(4))
	}
	c.OSDs[osd()].Down = random.IntN(2) == 0
	addMappedPool(c, 48, ceph.Rule{}, "chooseleaf_firstn 0 host")
	addMappedPool(c, 32, ceph.Rule{}, "choose_firstn 2 rack", "chooseleaf_firstn 2 host")
	addMappedPool(c, 32, ceph.Rule{K: 2, M: 2}, "chooseleaf_indep 0 host")
	addMappedPool(c, 32, ceph.Rule{K: 2, M: 1}, "choose_indep 2 host", "chooseleaf_indep 2 osd")
	addMappedPool(c, 16, ceph.Rule{Replicas: 2}, "choose_indep 0 rack", "choose_firstn 0 host", "choose_firstn 1 osd")
	plain := mustMap(t, c)
	sets := make([][][]int, len(c.Pools))
	for p := range c.Pools {
		sets[p] = plain.Up(p)
	}
	for p := range c.Pools {
		for pg, up := range sets[p] {
			upmap := ceph.Upmap{PG: pg, Items: [][2]int{{append(up, osd())[random.IntN(len(up)+1)], osd()}, {osd(), osd()}}[:1+random.IntN(2)]}
			switch random.IntN(8) {
			case 0:
				upmap.OSDs = random.Perm(len(c.OSDs))[:min(c.Pools[p].Width(), len(c.OSDs))]
			case 1:
				upmap.Primary = new(osd())
			case 2, 3:
			default:
				continue
			}
			c.Pools[p].Upmaps = append(c.Pools[p].Upmaps, upmap)
		}
	}
	return c
}

func copiesIn(up []int) int {
	return len(slices.DeleteFunc(slices.Clone(up), func(osd int) bool { return osd == crush.None }))
}

// remapAll works out a loss from the up sets of whole mappings, and says whether it stops a PG that it touches.
func remapAll(now *ceph.Mapping, outage ceph.Outage, pool int) (loss ceph.PoolLoss, stops bool) {
	spec := now.Cluster().Pools[pool]
	during := now.After(ceph.Outage{Down: slices.Concat(outage.Down, outage.Out)}).Up(pool)
	after := now.After(outage).Up(pool)
	for pg, before := range now.Up(pool) {
		left := copiesIn(during[pg])
		for counter, least := range map[*int]int{&loss.Undersized: spec.Width(), &loss.Inactive: spec.CopiesForIO(), &loss.Lost: max(spec.K, 1)} {
			if left < least {
				*counter++
			}
		}
		stops = stops || left < spec.CopiesForIO() && left < copiesIn(before)
		for i, osd := range after[pg] {
			stays := slices.Contains(before, osd)
			if spec.K > 0 {
				stays = i < len(before) && before[i] == osd
			}
			if osd != crush.None && !stays {
				loss.Moved++
			}
		}
	}
	return loss, stops
}

func TestRemappingTouchedPGsEqualsRemappingAll(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for trial := range 150 {
		c := untidyCluster(t, random)
		m, stored := mustMap(t, c), []float64{90, 70, 50, 30, 10}
		osds := random.Perm(len(c.OSDs))
		outage := ceph.Outage{Down: osds[:random.IntN(2)], Out: osds[1:min(1+random.IntN(4), len(osds))]}
		room, anyStops := ceph.NewRoom(m.After(outage)).With(stored), false
		for p, got := range m.Lose(outage, stored) {
			want, stops := remapAll(m, outage, p)
			anyStops = anyStops || stops
			if got.Undersized != want.Undersized || got.Inactive != want.Inactive || got.Lost != want.Lost || got.Moved != want.Moved {
				t.Fatalf("trial %d, %+v: got %+v, want %+v", trial, outage, got, want)
			}
			if got.FullestOSD >= 0 && math.Abs(got.FullestFill-room.OSD(got.FullestOSD).Fill) > 1e-5 {
				t.Fatalf("trial %d, %+v: got %+v, want %+v", trial, outage, got, room.OSD(got.FullestOSD))
			}
		}
		if got := m.Spare(slices.Concat(outage.Down, outage.Out)) < 0; got != anyStops {
			t.Fatalf("trial %d, %+v: Stops is %v", trial, outage, got)
		}
	}
}

// With four OSDs and three copies, the loss of one leaves everything on each of the others.
func TestRecoveryCountsAllPoolsAndMeasuredUse(t *testing.T) {
	for _, test := range []struct {
		name             string
		stated, measured float64 // GiB in each of two pools: as the cluster states it, and as the OSDs show it
		asked, wantFill  float64
	}{
		{"under backfillfull", 440, 0, 440, 0.88},
		{"each pool would fit alone", 460, 0, 460, 0.92},
		{"another amount", 100, 0, 460, 0.92},
		{"only the OSDs tell the use", 0, 460, 0, 0.92},
		{"growth on top of what was measured", 300, 400, 360, 0.92},
	} {
		c := mappedCluster(1, 4, 1)
		for range 2 {
			addMappedPool(c, 64, ceph.Rule{}, "chooseleaf_firstn 0 host").StoredGB = test.stated
		}
		lostGB := 0.0
		if full := ceph.NewRoom(mustMap(t, c)).With([]float64{test.measured, test.measured}); test.measured > 0 {
			for i := range c.OSDs {
				c.OSDs[i].UsedGB = new(full.OSD(i).UsedGB)
			}
		}
		m, asked := mustMap(t, c), []float64{test.asked, test.asked}
		m.Lose(ceph.Outage{Out: []int{0}}, []float64{1, 1})
		for _, loss := range m.Lose(ceph.Outage{Out: []int{0}}, asked) {
			lostGB += loss.MovedGB
			if math.Abs(loss.FullestFill-test.wantFill) > 1e-5 || loss.RecoveryFits != (test.wantFill < 0.9) || loss.StayUndersized > 0 {
				t.Errorf("%s: %+v", test.name, loss)
			}
		}
		if held := ceph.NewRoom(m).With(asked).OSD(0).UsedGB; math.Abs(lostGB-held) > 1e-3 {
			t.Errorf("%s: %v GiB move off an OSD that holds %v", test.name, lostGB, held)
		}
	}
}

func TestThreeHostsCannotHeal(t *testing.T) {
	c := mappedCluster(1, 3, 2)
	addMappedPool(c, 32, ceph.Rule{}, "chooseleaf_firstn 0 host")
	loss := mustMap(t, c).Lose(ceph.Outage{Out: []int{0, 1}}, []float64{100})[0]
	if loss.Undersized != 32 || loss.StayUndersized != 32 || loss.Inactive != 0 {
		t.Errorf("%+v", loss)
	}
}

func TestStretchMode(t *testing.T) {
	c := mappedCluster(2, 2, 2)
	c.StretchType = "rack"
	addMappedPool(c, 32, ceph.Rule{Replicas: 4, MinSize: 2}, "choose_firstn 0 rack", "chooseleaf_firstn 2 host")
	m := mustMap(t, c)
	onLast := m.Shares(0)[3].PGs
	for _, test := range []struct {
		name     string
		down     []int
		inactive int
	}{
		{"a host in each site", []int{0, 1, 4, 5}, 0},
		{"two copies left, both in one site", []int{0, 1, 2}, 32 - onLast},
		{"a site", []int{0, 1, 2, 3}, 0},
		{"a site, which halves min_size, and a host", []int{0, 1, 2, 3, 4, 5}, 0},
	} {
		outage := ceph.Outage{Down: test.down}
		got, after := m.Lose(outage, []float64{0})[0], m.After(outage).Lose(ceph.Outage{}, []float64{0})[0]
		if got.Inactive != test.inactive || after.Inactive != test.inactive || (m.Spare(test.down) < 0) != (test.inactive > 0) {
			t.Errorf("%s: %d and %d inactive, want %d", test.name, got.Inactive, after.Inactive, test.inactive)
		}
	}
}

func TestAnUpmappedPrimarySwapsWithTheFirst(t *testing.T) {
	c := mappedCluster(1, 4, 1)
	pool := addMappedPool(c, 1, ceph.Rule{}, "chooseleaf_firstn 0 host")
	was := mustMap(t, c).Up(0)[0]
	pool.Upmaps = []ceph.Upmap{{Primary: &was[2]}}
	if got := mustMap(t, c).Up(0)[0]; !slices.Equal(got, []int{was[2], was[1], was[0]}) {
		t.Errorf("%v became %v", was, got)
	}
}

func TestDamagedOSDMapsAreRefused(t *testing.T) {
	for want, damage := range map[string]func(*ceph.Cluster){
		"osd.0 is listed twice":     func(c *ceph.Cluster) { c.OSDs[1].ID = 0 },
		"osd.2147483647":            func(c *ceph.Cluster) { c.OSDs[2].ID = math.MaxInt32 },
		"pg_num -1":                 func(c *ceph.Cluster) { c.Pools[0].PGNum = -1 },
		"pgp_num 9":                 func(c *ceph.Cluster) { c.Pools[0].PGPNum = 9 },
		"copies in all":             func(c *ceph.Cluster) { c.Pools[0].PGNum = 1 << 24 },
		"size 999":                  func(c *ceph.Cluster) { c.Pools[0].Replicas = 999 },
		`"pool0": the CRUSH map ha`: func(c *ceph.Cluster) { c.Pools[0].CrushRule = 5 },
		"upmap of PG 1.0":           func(c *ceph.Cluster) { c.Pools[0].Upmaps = []ceph.Upmap{{OSDs: []int{-1}}} },
	} {
		c := mappedCluster(1, 3, 1)
		addMappedPool(c, 8, ceph.Rule{}, "chooseleaf_firstn 0 host")
		damage(c)
		if _, err := ceph.NewLayout(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// thousandOSDs has 100 hosts in 10 racks, and 32,768 PGs.
func thousandOSDs() (c *ceph.Cluster, hosts [][]int) {
	c = mappedCluster(10, 10, 10)
	addMappedPool(c, 8192, ceph.Rule{}, "chooseleaf_firstn 0 host")
	addMappedPool(c, 16384, ceph.Rule{}, "chooseleaf_firstn 0 rack")
	addMappedPool(c, 8192, ceph.Rule{K: 4, M: 2}, "set_chooseleaf_tries 5", "set_choose_tries 100", "chooseleaf_indep 0 host")
	hosts = make([][]int, 100)
	for i := range c.OSDs {
		hosts[i/10] = append(hosts[i/10], i)
	}
	return c, hosts
}

func BenchmarkMapping(b *testing.B) {
	c, hosts := thousandOSDs()
	stored := []float64{1e4, 1e5, 1e5}
	loseEach := func(m *ceph.Mapping) {
		for _, osds := range hosts {
			m.Lose(ceph.Outage{Out: osds}, stored)
		}
	}
	asked := mustMap(b, c)
	loseEach(asked)
	for _, job := range []struct {
		name string
		run  func()
	}{
		{"map every PG", func() { mustMap(b, c).Shares(0) }},
		{"map and lose each host", func() { loseEach(mustMap(b, c)) }},
		{"lose a host again", func() { asked.Lose(ceph.Outage{Out: hosts[0]}, stored) }},
		{"stop a host", func() { asked.Spare(hosts[0]) }},
	} {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				job.run()
			}
		})
	}
}
