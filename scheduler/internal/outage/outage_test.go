package outage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

func newChecker(t *testing.T, cloud *inventory.Cloud, losses int, domainType string) *Checker {
	t.Helper()
	e, err := engine.New(cloud, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	checker, err := New(t.Context(), e, losses, domainType)
	if err != nil {
		t.Fatal(err)
	}
	return checker
}

func TestChoicesAndTheirLikesAreEveryCombinationOnce(t *testing.T) {
	var classes []*class
	domains := 0
	for _, size := range []int{3, 1, 4, 2} {
		c := &class{}
		for range size {
			c.domains, domains = append(c.domains, &Domain{index: domains}), domains+1
		}
		classes = append(classes, c)
	}
	for n, want := range []int{1, 10, 45, 120, 210, 252, 210, 120, 45, 10, 1} {
		seen, listed := map[int]bool{}, 0
		for c := range everyChoice(classes, n) {
			for lost := range c.alike(classes) {
				set := 0
				for _, domain := range lost {
					set |= 1 << domain.index
				}
				seen[set], listed = true, listed+1
			}
		}
		if len(seen) != want || listed != want || combinations(domains, n) != float64(want) {
			t.Errorf("%d of 10: %d listed, %d distinct, %g counted; want %d", n, listed, len(seen), combinations(domains, n), want)
		}
	}
}

// twins is a tight cloud of a few kinds of host, some of which differ only in a monitor, a trait or a name.
func twins(t *testing.T, seed uint64) *inventory.Cloud {
	random := rand.New(rand.NewPCG(seed, 7))
	var hosts, guests strings.Builder
	for i := range 7 {
		fmt.Fprintf(&hosts, "- {name: h%d, ram_gb: %d, cores: 32, reserved_host_memory_mb: 0, cpu_allocation_ratio: 4, osds: 1, rack: r%d, traits: [%s]}\n",
			i, 32+16*random.IntN(2), i%4, []string{"", "CUSTOM_GOLD"}[min(1, random.IntN(3))])
		for j, flavor := range [][]string{{"m1.large", "m1.xlarge"}, {"gold", "m1.medium", "m1.medium"}}[random.IntN(2)] {
			fmt.Fprintf(&guests, "- {name: g%d-%d, host: h%[1]d, flavor: %[3]s}\n", i, j, flavor)
		}
	}
	conf := []string{"", "[filter_scheduler]\nenabled_filters = ComputeFilter,IsolatedHostsFilter\nisolated_hosts = h1,h4\n"}[random.IntN(2)]
	return testcloud.Load(t, fmt.Sprintf(`ceph: {replicas: 4, min_size: 2, mons: [h0, h2, h5], failure_domain: %s}
flavors: [{name: gold, vcpus: 1, ram_mb: 20480, extra_specs: {"trait:CUSTOM_GOLD": required}}]
hosts:
%sinstances:
%s`, []string{"host", "rack"}[random.IntN(2)], &hosts, &guests), conf, "")
}

func TestLikeCasesEndAsIfJudgedThemselves(t *testing.T) {
	borrowed, failing := 0, 0
	for seed := range uint64(30) {
		checker := newChecker(t, twins(t, seed), 1+int(seed%2), "host")
		err := checker.TryAll(func(report *Report) {
			if float64(len(report.Cases)) != report.Possible || !report.Complete {
				t.Errorf("seed %d: %d of %g cases", seed, len(report.Cases), report.Possible)
			}
			for _, c := range report.Cases {
				if c.Like == nil {
					continue
				}
				hosts := HostsOf(c.Domains)
				own, err := checker.try(hosts, withSearch)
				if err != nil || (len(own.Stranded) > 0) != (len(c.Stranded) > 0) || !cmp.Equal(checker.engine.Cloud.CephAvailability().Lose(cephHostsOf(c.Domains...)), c.Ceph) {
					t.Errorf("seed %d, %s: %v, %+v on its own, and %+v by its like", seed, without(c.Domains), err, own, c)
				}
				for _, stranded := range c.Stranded {
					if !slices.Contains(hosts, checker.engine.Guests[stranded.Guest].Host) {
						t.Errorf("seed %d, %s: a stranded guest is not on a lost host", seed, without(c.Domains))
					}
				}
				borrowed, failing = borrowed+1, failing+min(1, len(c.Stranded))
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if failing == 0 || failing == borrowed {
		t.Errorf("%d of %d like cases fail: the clouds test too little", failing, borrowed)
	}
}

func TestCheckAgreesWithTryAllAndChangesNothing(t *testing.T) {
	for seed := range uint64(40) {
		checker := newChecker(t, testcloud.Random(t, seed, 7), int(seed%3), []string{"host", "rack"}[seed/3%2])
		before := checker.engine.Instances()
		survives, err := checker.Survives()
		if err != nil {
			t.Fatal(err)
		}
		err = checker.TryAll(func(report *Report) {
			lacksRoom := func(s migration.Stranded) bool { return s.Limit != LimitUnmovable }
			fails := func(c Case) bool {
				return slices.ContainsFunc(c.Stranded, lacksRoom) || !checker.rebuiltCeph().Lose(cephHostsOf(c.Domains...)).IOContinues
			}
			if all := !slices.ContainsFunc(report.First.Stranded, lacksRoom) && !slices.ContainsFunc(report.Cases, fails); all != survives {
				t.Errorf("seed %d: Check says %t and TryAll %t", seed, survives, all)
			}
		})
		sameHost := func(a, b inventory.Instance) bool { return a.Host == b.Host }
		if err != nil || !slices.EqualFunc(before, checker.engine.Instances(), sameHost) {
			t.Errorf("seed %d: error %v, or guests have moved", seed, err)
		}
	}
}

// The monitors are on the smallest hosts, which the gravest losses for guests never reach.
func TestTooManyLossesStillFindTheMonitors(t *testing.T) {
	var text strings.Builder
	text.WriteString("ceph: {replicas: 5, min_size: 2, mons: [h0, h1, h2, h3, h4]}\nhosts:\n")
	for i := range 200 {
		fmt.Fprintf(&text, "- {name: h%d, ram_gb: %d, cores: 16, osds: 1}\n", i, 64+i)
	}
	checker := newChecker(t, testcloud.Load(t, text.String(), "", ""), 3, "host")
	err := checker.TryAll(func(report *Report) {
		if worst := report.Cases[0]; report.Complete || report.Possible != 1313400 || worst.Ceph.IOContinues || worst.Ceph.Quorum.Left != 2 {
			t.Errorf("complete %t of %g; worst %+v", report.Complete, report.Possible, worst)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
