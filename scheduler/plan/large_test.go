package plan_test

import (
	"slices"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// These clouds are large enough for the shortcuts: a few losses decide, and nodes are interpolated.

func TestFailoverConfirmsTheFitOfARunningCloud(t *testing.T) {
	tolerances := []scheduler.Tolerance{{Losses: 1}, {Losses: 1, Domain: scheduler.ByRack}, {Losses: 2}}
	for seed := range uint64(9) {
		tolerance := tolerances[seed%3]
		cloud := testcloud.Running(t, seed, []int{90, 72, 24}[seed%3])
		kinds := []inventory.Spec{cloud.Requests[0].Spec, cloud.Requests[1].Spec}
		room := resultOf(scheduler.FitTolerating(t.Context(), cloud, kinds, "", tolerance, scheduler.Options{}))
		for i, request := range cloud.Requests {
			passes := func(count int) bool {
				request.Count = count
				return placesAndSurvives(t, cloud, []inventory.Request{request}, tolerance)
			}
			if count := room.Flavors[i].Count; count == 0 || !passes(count) || passes(count+1) {
				t.Errorf("seed %d, %s: %d is not the edge", seed, request.Name, count)
			}
		}
	}
}

func TestFailoverConfirmsThePurchasesOfALargeCloud(t *testing.T) {
	for seed := range uint64(4) {
		cloud := testcloud.Running(t, seed, 200)
		node, requests := cloud.Hosts[2], slices.Clone(cloud.Requests[seed%2:][:1])
		passes := func(nodes, months int) bool {
			return placesAndSurvives(t, cloud.WithAddedHosts(node, nodes), slices.Repeat(requests, months), oneHost.Tolerance)
		}
		requests[0].Count = 4800 >> (2 * (seed % 2))
		size := resultOf(plan.Size(t.Context(), cloud, plan.SizeOptions{Goal: oneHost, Nodes: []*inventory.Host{node}, Requests: requests}))
		if add := *size.Add; add == 0 || !passes(add, 1) || passes(add-1, 1) || !failover(t, size.Cloud(), oneHost.Tolerance).Survives {
			t.Errorf("seed %d: %d nodes are not the fewest that pass", seed, add)
		}

		requests[0].Count /= 12
		forecast := resultOf(plan.Forecast(t.Context(), cloud, plan.ForecastOptions{Goal: oneHost, Nodes: []*inventory.Host{node}, Monthly: requests}))
		if month := *forecast.RunsOut; passes(0, month) || !passes(0, month-1) {
			t.Errorf("seed %d: month %d is not the first that fails", seed, month)
		}
		if add := *forecast.Quotes[0].Add; add < *size.Add || add > *size.Add+2 { // a day's growth, and 0.5% of the hosts
			t.Errorf("seed %d: the forecast orders %d nodes, and size %d for the same guests", seed, add, *size.Add)
		}
	}
}
