package scheduler_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

const preemptionRAMMB, preemptionCores = 32768, 16

func cloudToPreempt(t testing.TB, random *rand.Rand, hosts, requests int) *inventory.Cloud {
	var text, workload strings.Builder
	fmt.Fprintf(&text, "hosts: [{name: h, count: %d, memory_mb: %d, cores: %d, cpu_allocation_ratio: 1, reserved_host_memory_mb: 0}]\n"+
		"server_groups: [{name: few, policy: soft-affinity, disruption_budget: %d}]\ninstances:\n", hosts, preemptionRAMMB, preemptionCores, random.IntN(3))
	for g := range 8 * hosts {
		fmt.Fprintf(&text, "  - {name: g%d, host: h-%d, flavor: {vcpus: %d, ram_mb: %d}, priority: %d, movable: %t%s}\n", g, g%hosts,
			1+random.IntN(3), 1024*(1+random.IntN(7)), random.IntN(4), random.IntN(10) > 0, []string{"", "", ", group: few"}[random.IntN(3)])
	}
	fmt.Fprintf(&workload, "flavors: [{name: new, vcpus: %d, ram_mb: %d}]\nrequests: [{flavor: new, count: %d, priority: 3}]",
		2+random.IntN(6), 1024*(4+random.IntN(10)), requests)
	cloud, err := inventory.Load(inventory.Input{
		Inventory: []inventory.File{{Name: "cloud.yaml", Data: strings.NewReader(text.String())}},
		Workload:  []inventory.File{{Name: "workload.yaml", Data: strings.NewReader(workload.String())}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return cloud
}

// fewestVictims tries every set of guests on every host. It is -1 if none will do.
func fewestVictims(guests []inventory.Instance, hosts int, wanted *inventory.Request, budget int) int {
	fewest := -1
	for host := range hosts {
		var here []inventory.Instance
		for _, guest := range guests {
			if guest.Host == host {
				here = append(here, guest)
			}
		}
		for set := range uint(1) << len(here) {
			ram, vcpus, left, allowed := wanted.Flavor.RAMMB, wanted.Flavor.VCPUs, budget, true
			for i, guest := range here {
				if set>>i&1 == 0 {
					ram, vcpus = ram+guest.Flavor.RAMMB, vcpus+guest.Flavor.VCPUs
					continue
				}
				if guest.Group != nil {
					left--
				}
				allowed = allowed && guest.Movable && guest.Priority < wanted.Priority && left >= 0
			}
			if size := bits.OnesCount(set); allowed && ram <= preemptionRAMMB && vcpus <= preemptionCores && (fewest < 0 || size < fewest) {
				fewest = size
			}
		}
	}
	return fewest
}

// evict gives what is then left of the budget.
func evict(t *testing.T, guest *inventory.Instance, winner *inventory.Request, budget int) int {
	if guest.Host = inventory.NoHost; guest.Group != nil {
		budget--
	}
	if budget < 0 || !guest.Movable || guest.Priority >= winner.Priority {
		t.Fatalf("%s may not be evicted", guest.Name)
	}
	return budget
}

func TestPreemptEvictsTheFewestThatTryingEverySetFinds(t *testing.T) {
	evictions := 0
	for seed := range uint64(200) {
		cloud := cloudToPreempt(t, rand.New(rand.NewPCG(seed, 0)), 3, 4)
		result, err := scheduler.Preempt(cloud, cloud.Requests, scheduler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		guests, budget, request := append([]inventory.Instance{}, cloud.Instances...), cloud.Groups[0].DisruptionBudget, &cloud.Requests[0]
		for _, placed := range result.Guests {
			want, got := fewestVictims(guests, len(cloud.Hosts), request, budget), -1
			if placed.Host != nil {
				got = 0
			}
			for _, victim := range result.Evicted {
				if i, _ := cloud.Instance(victim.Name); victim.For == placed.Name {
					got, evictions, budget = got+1, evictions+1, evict(t, &guests[i], request, budget)
				}
			}
			if got != want {
				t.Fatalf("seed %d: %s evicts %d guests, want %d", seed, placed.Name, got, want)
			}
			if placed.Host != nil {
				host, _ := cloud.Host(*placed.Host)
				guests = append(guests, inventory.Instance{Spec: &request.Spec, Host: host.Index})
			}
		}
	}
	if evictions < 200 {
		t.Errorf("the cases made only %d evictions", evictions)
	}
}

func BenchmarkPreempt5000Hosts(b *testing.B) {
	cloud := cloudToPreempt(b, rand.New(rand.NewPCG(1, 0)), 5000, 5000)
	for b.Loop() {
		if _, err := scheduler.Preempt(cloud, cloud.Requests, scheduler.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
