package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
	"github.com/novacalc/novacalc/scheduler/plan"
)

var poolNames = []string{"a", "b", "c"}

// pooledCloud has the named ones of three aggregates, each with a flavor that only it can run. An aggregate is
// the same whichever others are there. Some lack their reserve, have a host down, or run guests whose loss is accepted.
func pooledCloud(t *testing.T, seed uint64, names ...string) *inventory.Cloud {
	var hosts, aggregates, flavors, guests strings.Builder
	for i, name := range poolNames {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		fmt.Fprintf(&flavors, "- {name: %s, vcpus: 1, ram_mb: %d, extra_specs: {'trait:CUSTOM_%s': required}}\n", name, 2048<<random.IntN(3), strings.ToUpper(name))
		if !slices.Contains(names, name) {
			continue
		}
		fmt.Fprintf(&aggregates, "- {name: %s, hosts: ['%[1]s-*']}\n", name)
		for h := range 3 + random.IntN(2) {
			fmt.Fprintf(&hosts, "- {name: %s-%d, ram_gb: %d, cores: 32, reserved_host_memory_mb: 20480, ram_allocation_ratio: 1, traits: [CUSTOM_%s], up: %t}\n",
				name, h, 52+16*random.IntN(2), strings.ToUpper(name), h != 1 || random.IntN(4) > 0)
			fmt.Fprintf(&guests, "- {name: %s%d, count: %d, host: %[1]s-%[2]d, flavor: %[1]s, accept_loss: %[4]t}\n", name, h, 2+random.IntN(3), random.IntN(8) == 0)
		}
	}
	return testcloud.Load(t, fmt.Sprintf("hosts:\n%saggregates:\n%sflavors:\n%sinstances:\n%s", &hosts, &aggregates, &flavors, &guests), "", "")
}

func requestFor(cloud *inventory.Cloud, flavor string, count int) []inventory.Request {
	return []inventory.Request{{Spec: inventory.Spec{Flavor: resultOf(cloud.Flavor(flavor)), Project: "default"}, Name: "new-" + flavor, Count: count}}
}

func TestWithinEqualsACloudOfOnlyThoseHosts(t *testing.T) {
	answers := func(cloud *inventory.Cloud, flavor string) map[string]any {
		requests := requestFor(cloud, flavor, 5)
		room := resultOf(scheduler.FitTolerating(t.Context(), cloud, []inventory.Spec{requests[0].Spec}, "", oneHost.Tolerance, scheduler.Options{}))
		size := resultOf(plan.Size(t.Context(), cloud, plan.SizeOptions{Goal: oneHost, Requests: requests}))
		forecast := resultOf(plan.Forecast(t.Context(), cloud, plan.ForecastOptions{Goal: oneHost, Rate: 0.1, Horizon: 4}))
		lost := failover(t, cloud, oneHost.Tolerance)
		return map[string]any{
			"usage": resultOf(scheduler.Usage(cloud, scheduler.ByHost)).Groups, "failover": []any{lost.Survives, lost.Failed, lost.Restart},
			"fit": room.Flavors[0].Count, "size": []any{size.Node, size.Add}, "forecast": []any{forecast.ReserveLost, forecast.Orders},
			"balance": resultOf(plan.Balance(cloud, plan.BalanceOptions{})).Moves,
		}
	}
	for seed := range uint64(9) {
		name := poolNames[seed%3]
		part := resultOf(pooledCloud(t, seed, poolNames...).Within("aggregate=" + name))
		if diff := cmp.Diff(answers(pooledCloud(t, seed, name), name), answers(part, name), cmp.Comparer(func(a, b plan.Move) bool { return a.Guest == b.Guest && a.To == b.To })); diff != "" {
			t.Errorf("seed %d (-alone +within):\n%s", seed, diff)
		}
	}
}

func TestFailoverConfirmsTheAnswersByHostPool(t *testing.T) {
	short, refused := 0, 0
	for seed := range uint64(16) {
		cloud := pooledCloud(t, seed, poolNames...)
		requests, today := requestFor(cloud, "a", 1+int(seed)), failover(t, cloud, oneHost.Tolerance)
		verdicts := today.ByHostPool(cloud, scheduler.Options{})
		if len(verdicts) != len(poolNames) {
			t.Fatalf("seed %d: %d pools of hosts", seed, len(verdicts))
		}
		for _, pool := range verdicts {
			alone := pooledCloud(t, seed, strings.TrimPrefix(pool.Name, "aggregate "))
			if want := failover(t, alone, oneHost.Tolerance).Survives; pool.Survives != want {
				t.Errorf("seed %d: %s survives: %t, but alone %t", seed, pool.Name, pool.Survives, want)
			}
		}
		for _, nodes := range [][]*inventory.Host{nil, cloud.Hosts[:1]} {
			size, _, err := plan.SizeByHostPool(t.Context(), cloud, plan.SizeOptions{Goal: oneHost, Requests: requests, Nodes: nodes})
			switch {
			case err != nil:
				t.Fatal(err)
			case size.Add == nil && today.Survives:
				t.Errorf("seed %d: no number of nodes is enough for a sound cloud", seed)
			case size.Add == nil:
				refused++
			default:
				saved := reread(t, size.Cloud())
				if len(saved.Hosts) != len(cloud.Hosts)+*size.Add || !failover(t, saved, oneHost.Tolerance).Survives {
					t.Errorf("seed %d: failover does not confirm %d nodes like %s", seed, *size.Add, size.Node)
				}
			}
		}
		forecast, _, err := plan.ForecastByHostPool(t.Context(), cloud, plan.ForecastOptions{Goal: oneHost, Monthly: requests, Horizon: 1})
		if err != nil {
			t.Fatal(err)
		}
		if !today.Survives {
			short++
		}
		if lasts := today.Survives && placesAndSurvives(t, cloud, requests, oneHost.Tolerance); forecast.WithinHorizon == lasts {
			t.Errorf("seed %d: the reserve lasts a month: %t, but the forecast disagrees", seed, lasts)
		}
	}
	if short == 0 || short == 16 || refused == 0 {
		t.Errorf("%d clouds lack a reserve and %d purchases are refused: the seeds miss a case", short, refused)
	}
}
