package ceph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/calc/ceph"
)

// hostsOf gives one host, its own failure domain, for each OSD size.
func hostsOf(osds int, sizesGB ...float64) []ceph.Host {
	var hosts []ceph.Host
	for i, size := range sizesGB {
		hosts = append(hosts, ceph.Host{Domain: fmt.Sprint("h", i), OSDs: osds, OSDSizeGB: size})
	}
	return hosts
}

func with(hosts []ceph.Host, edit func(*ceph.Host), indexes ...int) []ceph.Host {
	hosts = slices.Clone(hosts)
	for _, i := range indexes {
		edit(&hosts[i])
	}
	return hosts
}

func down(h *ceph.Host)    { h.Down = true }
func osdDown(h *ceph.Host) { h.OSDsDown = 1 }
func mon(h *ceph.Host)     { h.Mon = true }

func inRacks(hosts []ceph.Host, perRack int) []ceph.Host {
	for i := range hosts {
		hosts[i].Domain = fmt.Sprint("r", i/perRack)
	}
	return hosts
}

func Example() {
	pool := ceph.New(ceph.Rule{Replicas: 3}, []ceph.Host{
		{Domain: "a", OSDs: 4, OSDSizeGB: 3500},
		{Domain: "b", OSDs: 4, OSDSizeGB: 3500},
		{Domain: "c", OSDs: 4, OSDSizeGB: 3500},
	})
	space := pool.Space()
	fmt.Println(space.UsableGB, space.NearfullGB, space.SafeGB)
	loss := pool.Lose([]int{0}, 5000)
	fmt.Println(loss.IOContinues, loss.Reasons)
	// Output:
	// 14000 11900 9450
	// true [it cannot heal: 3 copies need 3 failure domains and have 2]
}

func TestUsableSpace(t *testing.T) {
	for name, c := range map[string]struct {
		rule     ceph.Rule
		hosts    []ceph.Host
		usable   float64
		stranded []ceph.Stranded
	}{
		"a big node adds less than it holds": {ceph.Rule{}, hostsOf(10, 2000, 2000, 2000, 6000), 30000, []ceph.Stranded{{Domain: "h3", RawGB: 30000}}},
		"without the big node":               {ceph.Rule{}, hostsOf(10, 2000, 2000, 2000), 20000, nil},
		"the smallest of three limits":       {ceph.Rule{}, hostsOf(1, 10, 30, 20), 10, []ceph.Stranded{{Domain: "h1", RawGB: 20}, {Domain: "h2", RawGB: 10}}},
		"fewer domains than replicas":        {ceph.Rule{}, hostsOf(10, 2000, 2000), 0, nil},
		"4+2 keeps two thirds":               {ceph.Rule{K: 4, M: 2}, hostsOf(1, 9, 9, 9, 9, 9, 9, 9), 42, nil},
		"4+2 on five hosts":                  {ceph.Rule{K: 4, M: 2}, hostsOf(1, 9, 9, 9, 9, 9), 0, nil},
		"one host, replicas over OSDs":       {ceph.Rule{PerOSD: true}, hostsOf(6, 100), 200, nil},
		"racks":                              {ceph.Rule{}, inRacks(hostsOf(1, 5, 5, 5, 5, 5), 2), 5, []ceph.Stranded{{Domain: "r0", RawGB: 5}, {Domain: "r1", RawGB: 5}}},
		"a down host of four leaves":         {ceph.Rule{}, with(hostsOf(1, 30, 30, 30, 30), down, 1), 30, nil},
		"a down host of three stays":         {ceph.Rule{}, with(hostsOf(1, 30, 30, 30), down, 1), 30, nil},
		"one size unknown":                   {ceph.Rule{}, hostsOf(1, 30, 30, 30, 0), 0, nil},
	} {
		space := ceph.New(c.rule, c.hosts).Space()
		if space.UsableGB != c.usable || !slices.Equal(space.Stranded, c.stranded) {
			t.Errorf("%s: usable %g, stranded %v; want %g, %v", name, space.UsableGB, space.Stranded, c.usable, c.stranded)
		}
	}
}

func TestLoss(t *testing.T) {
	three, four, six := hostsOf(4, 3500, 3500, 3500), hostsOf(1, 300, 300, 300, 300), hostsOf(1, 9, 9, 9, 9, 9, 9)
	racks := inRacks(hostsOf(1, 10, 10, 10, 10, 10, 10), 2)
	type answers struct{ DataKept, IOContinues, CanHeal, HealFits bool }
	for name, c := range map[string]struct {
		rule   ceph.Rule
		hosts  []ceph.Host
		lost   []int
		usedGB float64
		want   answers
	}{
		"one of three":                 {ceph.Rule{}, three, []int{0}, 0, answers{true, true, false, false}},
		"one of three, named twice":    {ceph.Rule{}, three, []int{0, 0}, 0, answers{true, true, false, false}},
		"two of three":                 {ceph.Rule{}, three, []int{0, 2}, 0, answers{true, false, false, false}},
		"two of three at min_size 1":   {ceph.Rule{MinSize: 1}, three, []int{0, 2}, 0, answers{true, true, false, false}},
		"three of six":                 {ceph.Rule{}, six, []int{0, 1, 2}, 0, answers{}},
		"one of four, just fitting":    {ceph.Rule{}, four, []int{0}, 270, answers{true, true, true, true}},
		"one of four, too full":        {ceph.Rule{}, four, []int{0}, 271, answers{true, true, true, false}},
		"one more of a degraded three": {ceph.Rule{}, with(three, down, 1), []int{0}, 0, answers{true, false, false, false}},
		"one more of four":             {ceph.Rule{}, with(four, down, 1), []int{0}, 0, answers{true, false, false, false}},
		"beside a down OSD":            {ceph.Rule{}, with(three, osdDown, 1), []int{0}, 0, answers{true, false, false, false}},
		"the host of a down OSD":       {ceph.Rule{}, with(three, osdDown, 1), []int{1}, 0, answers{true, true, false, false}},
		"a down OSD in the same rack":  {ceph.Rule{}, with(racks, osdDown, 1), []int{0}, 0, answers{true, true, false, false}},
		"just under full":              {ceph.Rule{}, four, nil, 379, answers{true, true, true, true}},
		"full":                         {ceph.Rule{}, four, nil, 380, answers{true, false, true, true}},
		"a monitor without OSDs":       {ceph.Rule{}, with(hostsOf(0, 0, 0), mon, 0), []int{0}, 0, answers{true, false, true, true}},
		"one of two monitors":          {ceph.Rule{}, with(six, mon, 0, 1), []int{0}, 0, answers{true, false, true, true}},
		"one of three monitors":        {ceph.Rule{}, with(six, mon, 0, 1, 2), []int{0}, 0, answers{true, true, true, true}},
		"a monitor beside a down one":  {ceph.Rule{}, with(with(six, mon, 0, 1, 2), down, 1), []int{0}, 0, answers{true, false, true, true}},
		"4+2 less one":                 {ceph.Rule{K: 4, M: 2}, six, []int{0}, 0, answers{true, true, false, false}},
		"4+2 less two":                 {ceph.Rule{K: 4, M: 2}, six, []int{0, 1}, 0, answers{true, false, false, false}},
		"2+1 less one":                 {ceph.Rule{K: 2, M: 1}, six, []int{0}, 0, answers{true, true, true, true}},
		"half a rack":                  {ceph.Rule{}, racks, []int{0}, 9, answers{true, true, true, true}},
		"half a rack, too full":        {ceph.Rule{}, racks, []int{0}, 10, answers{true, true, true, false}},
		"a whole rack":                 {ceph.Rule{}, racks, []int{0, 1}, 0, answers{true, true, false, false}},
		"halves of two racks":          {ceph.Rule{}, racks, []int{0, 2}, 0, answers{true, false, true, true}},
		"a host, replicas over OSDs":   {ceph.Rule{PerOSD: true}, three, []int{0}, 0, answers{}},
		"no OSDs at all":               {ceph.Rule{}, hostsOf(0, 0, 0), []int{0, 1}, 0, answers{true, true, true, true}},
	} {
		loss := ceph.New(c.rule, c.hosts).Lose(c.lost, c.usedGB)
		got := answers{loss.DataKept, loss.IOContinues, loss.CanHeal, loss.HealFits}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if allWell := got == (answers{true, true, true, true}); allWell != (len(loss.Reasons) == 0) {
			t.Errorf("%s: reasons %q for %+v", name, loss.Reasons, got)
		}
	}
}

// bisect finds the usable space from its definition.
func bisect(rule ceph.Rule, hosts []ceph.Host) float64 {
	domains := map[string]float64{}
	for i, host := range hosts {
		for osd := range host.OSDs {
			name := host.Domain
			if rule.PerOSD {
				name = fmt.Sprint(i, "/", osd)
			}
			domains[name] += host.OSDSizeGB
		}
	}
	low, high := 0.0, 1e6
	for range 60 {
		middle, held := (low+high)/2, 0.0
		for _, size := range domains {
			held += min(size, middle)
		}
		if held >= float64(rule.Width())*middle*(1-1e-12) {
			low = middle
		} else {
			high = middle
		}
	}
	return low * float64(max(rule.K, 1))
}

func TestRandomPoolsMatchTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		rule := []ceph.Rule{{Replicas: 1}, {Replicas: 2}, {}, {K: 2, M: 2}, {K: 4, M: 2}, {PerOSD: true}}[random.IntN(6)]
		hosts := make([]ceph.Host, 1+random.IntN(12))
		for i := range hosts {
			hosts[i] = ceph.Host{Domain: fmt.Sprint(random.IntN(8)), OSDs: 1 + random.IntN(4), OSDSizeGB: math.Exp(random.Float64() * 8)}
		}
		pool := ceph.New(rule, hosts)
		check := func(what string, got, want float64) {
			if math.Abs(got-want) > 1e-4 {
				t.Fatalf("%s of %+v on %+v: %g, want %g", what, rule, hosts, got, want)
			}
		}
		space := pool.Space()
		check("usable space", space.UsableGB, bisect(rule, hosts))

		safe := 0.85 * space.UsableGB
		for i := range hosts {
			safe = min(safe, 0.9*bisect(rule, with(hosts, func(h *ceph.Host) { h.OSDs-- }, i)))
		}
		check("safe fill", space.SafeGB, safe)

		lost := []int{random.IntN(len(hosts)), random.IntN(len(hosts))}
		if loss := pool.Lose(lost, 0); loss.DataKept {
			check("heal limit", loss.HealLimitGB, 0.9*bisect(rule, with(hosts, func(h *ceph.Host) { h.OSDs = 0 }, lost...)))
		}
	}
}

func BenchmarkLoseEachOf5000Hosts(b *testing.B) {
	sizes := make([]float64, 5000)
	for i := range sizes {
		sizes[i] = float64(2000 + i%7*1000)
	}
	hosts := hostsOf(10, sizes...)
	for b.Loop() {
		pool := ceph.New(ceph.Rule{}, hosts)
		for i := range hosts {
			pool.Lose([]int{i}, 1e6)
		}
	}
}
