package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// offer is a small random case: three or four kinds of node that state their own settings, and two kinds of guest.
type offer struct {
	hosts             []string // each with a %d for its count
	prices            []int
	present, workload string
}

func randomOffer(seed uint64) offer {
	random := rand.New(rand.NewPCG(seed, 15))
	between := func(least, most int) int { return least + random.IntN(most-least+1) }
	const settings = "reserved_host_memory_mb: 0, cpu_allocation_ratio: 2, storage: ceph"
	var o offer
	add := func(price int, format string, args ...any) {
		o.prices = append(o.prices, price)
		o.hosts = append(o.hosts, fmt.Sprintf("- {name: %c, count: %%d, price: %d, ", 'a'+len(o.hosts), price)+fmt.Sprintf(format, args...)+"}\n")
	}
	add(between(12, 20), "ram_gb: %d, cores: 16, osds: 2, osd_size_gb: %d, %s", 32*between(1, 3), 500*between(1, 3), settings)
	add(between(5, 10), "ram_gb: 64, cores: 0, enabled: false, osds: 3, osd_size_gb: %d", 500*between(1, 3))
	add(between(6, 12), "ram_gb: %d, cores: %d, %s", 32*between(1, 4), 8*between(1, 3), settings)
	if seed%4 == 3 {
		add(between(10, 16), "ram_gb: 160, cores: 12, %s", settings)
	}
	if seed%3 == 2 {
		o.present = fmt.Sprintf("- {name: old, count: 3, ram_gb: 32, cores: 8, osds: 2, osd_size_gb: 500, %s}\n", settings) +
			"instances: [{name: web, count: 5, host: old-0, flavor: m1.medium}]\n"
	}
	o.workload = fmt.Sprintf(`server_groups: [{name: apart, policy: anti-affinity}]
requests:
- {name: db, count: %d, volume_gb: %d, flavor: {name: db, vcpus: 8, ram_mb: %d}%s}
- {name: app, count: %d, flavor: {name: app, vcpus: 2, ram_mb: 4096, disk_gb: %d}}
`, between(1, 4), 50*between(1, 6), 4096*between(3, 6), []string{"", ", group: apart"}[seed%2], between(10, 30), 10*between(1, 5))
	return o
}

func (o offer) cloud(t *testing.T, counts []int) *inventory.Cloud {
	var text strings.Builder
	for i, host := range o.hosts {
		fmt.Fprintf(&text, host, counts[i])
	}
	return testcloud.Load(t, "hosts:\n"+text.String()+o.present, "", o.workload)
}

// isEnough asks place and failover, and shares no code with the search.
func isEnough(t *testing.T, cloud *inventory.Cloud, requests []inventory.Request) bool {
	if len(cloud.CephCluster().OSDs) == 0 {
		return false
	}
	placement := resultOf(scheduler.Place(cloud, requests, scheduler.Options{}))
	if placement.Unplaced > 0 {
		return false
	}
	after := failover(t, placement.Cloud(), oneHost.Tolerance)
	return after.Survives && !slices.ContainsFunc(after.Cases, func(c plan.FailoverCase) bool { return !c.Ceph.HealFits })
}

// cheaperOrders calls try with every order below a price.
func (o offer) cheaperOrders(price int, counts []int, try func([]int)) {
	if len(counts) == len(o.prices) {
		try(counts)
		return
	}
	for n := 0; n*o.prices[len(counts)] < price; n++ {
		o.cheaperOrders(price-n*o.prices[len(counts)], append(counts, n), try)
	}
}

func TestNoCheaperOrderIsEnough(t *testing.T) {
	mixed := 0
	for seed := range uint64(8) {
		o := randomOffer(seed)
		counts := make([]int, len(o.prices))
		cloud := o.cloud(t, counts)
		goal := plan.Goal{Tolerance: oneHost.Tolerance, Heal: plan.HealAlways}
		result := resultOf(plan.Size(t.Context(), cloud, plan.SizeOptions{Goal: goal, Requests: cloud.Requests, Combine: true}))
		if result.Add == nil || !result.Combined.Proved || !isEnough(t, reread(t, result.Cloud()), nil) {
			t.Fatalf("seed %d: %+v is not proved, or its saved cloud fails", seed, result.Order)
		}
		price := 0
		for _, line := range result.Order {
			price += line.Add * o.prices[line.Node[0]-'a']
		}
		if mixed += min(1, len(result.Order)-1); float64(price) != *result.Price {
			t.Errorf("seed %d: the order costs %d, not %g", seed, price, *result.Price)
		}
		o.cheaperOrders(price, nil, func(counts []int) {
			bought := o.cloud(t, counts)
			if isEnough(t, bought, bought.Requests) {
				t.Errorf("seed %d: %v is enough, and cheaper than %+v", seed, counts, result.Order)
			}
		})
	}
	if mixed == 0 {
		t.Error("no order was mixed")
	}
}

func TestGuestsThatDifferInVolumesKeepThem(t *testing.T) {
	random, text, totalGB := rand.New(rand.NewPCG(1, 16)), "requests:\n", 0.0
	volumes := map[string]int64{}
	for i := range 60 {
		name, gb := fmt.Sprint("vm", i), 1+random.Int64N(400)
		text += fmt.Sprintf("- {name: %s, flavor: m1.%s, boot_from_volume: true, volume_gb: %d}\n", name, []string{"small", "large"}[i%2], gb)
		volumes[name], totalGB = gb, totalGB+float64(gb)
	}
	for _, ceph := range []string{"", "ceph: {used_gb: 0}"} {
		cloud := testcloud.Load(t, "hosts: [{name: n, count: 0, ram_gb: 256, cores: 64, osds: 4, osd_size_gb: 1000}]\n"+ceph, "", text)
		result := resultOf(plan.Size(t.Context(), cloud, plan.SizeOptions{Goal: oneHost, Requests: cloud.Requests}))
		saved := reread(t, result.Cloud())
		for _, guest := range saved.Instances {
			if guest.VolumeGB != volumes[guest.Name] {
				t.Errorf("%s has %d GiB, not %d", guest.Name, guest.VolumeGB, volumes[guest.Name])
			}
		}
		fewer := cloud.WithAddedHosts(cloud.Templates[0], *result.Add-1)
		if saved.StoredGB() != totalGB || !isEnough(t, saved, nil) || isEnough(t, fewer, cloud.Requests) {
			t.Errorf("%d nodes with %g of %g GiB are not the fewest", *result.Add, saved.StoredGB(), totalGB)
		}
	}
}
