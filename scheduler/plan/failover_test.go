package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
	"github.com/novacalc/novacalc/scheduler/plan"
)

func resultOf[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func failover(t *testing.T, cloud *inventory.Cloud, tolerance scheduler.Tolerance) *plan.FailoverResult {
	return resultOf(plan.Failover(t.Context(), cloud, tolerance, scheduler.Options{}))
}

// placesAndSurvives asks the two questions that fit --tolerate, size and forecast must agree with.
func placesAndSurvives(t *testing.T, cloud *inventory.Cloud, requests []inventory.Request, tolerance scheduler.Tolerance) bool {
	placement := resultOf(scheduler.Place(cloud, requests, scheduler.Options{}))
	if placement.Unplaced > 0 {
		return false
	}
	// Only guests that were unprotected before may be stranded, and Ceph has rebuilt what hosts that are down held.
	before, after := failover(t, cloud, tolerance), failover(t, placement.Cloud(), tolerance)
	pool := placement.Cloud().CephAvailability().Rebuilt()
	return len(after.Unprotected) == len(before.Unprotected) && !slices.ContainsFunc(after.Cases, func(c plan.FailoverCase) bool {
		var lost []int
		for _, name := range c.Lost {
			lost = append(lost, resultOf(cloud.Host(name)).Index)
		}
		return c.LacksRoom || !pool.Lose(lost).IOContinues
	})
}

// tightCloud has four hosts of 32 GiB that only RAM limits. It also gives the GiB of each host's guests.
func tightCloud(t *testing.T, seed uint64) (*inventory.Cloud, [][]int) {
	random := rand.New(rand.NewPCG(seed, 3))
	var text strings.Builder
	text.WriteString("hosts: [{name: h, count: 4, ram_gb: 32, cores: 32, reserved_host_memory_mb: 0}]\ninstances:\n")
	sizes := make([][]int, 4)
	for h := range sizes {
		for used := 0; used < 19; {
			size := 2 + random.IntN(8)
			used, sizes[h] = used+size, append(sizes[h], size)
			fmt.Fprintf(&text, "- {name: g%d-%d, host: h-%[1]d, flavor: {name: f%[3]d, vcpus: 1, ram_mb: %d}}\n", h, used, size, size*1024)
		}
	}
	return testcloud.Load(t, text.String(), "", ""), sizes
}

func packsInto(guests, free []int) bool {
	if len(guests) == 0 {
		return true
	}
	for i := range free {
		left := slices.Clone(free)
		if left[i] -= guests[0]; left[i] >= 0 && packsInto(guests[1:], left) {
			return true
		}
	}
	return false
}

func TestFailoverEqualsTryingEveryAssignment(t *testing.T) {
	seen := map[plan.Restart]int{}
	for seed := range uint64(60) {
		cloud, sizes := tightCloud(t, seed)
		for _, c := range failover(t, cloud, scheduler.Tolerance{Losses: 1}).Cases {
			lost, free := resultOf(cloud.Host(c.Lost[0])).Index, []int{32, 32, 32, 32}
			for h := range sizes {
				for _, size := range sizes[h] {
					free[h] -= size
				}
			}
			free[lost] = 0
			if want := packsInto(sizes[lost], free); c.Survives != want {
				t.Errorf("seed %d: %v into %v: survives is %t", seed, sizes[lost], free, c.Survives)
			}
			if seen[c.Restart]++; c.Restart == plan.RestartPlanned && len(c.Like) == 0 {
				replayEvacuation(t, cloud, c)
			}
		}
	}
	if seen[plan.RestartByNova]*seen[plan.RestartPlanned]*seen[plan.RestartImpossible] == 0 {
		t.Errorf("the clouds test too little: %v", seen)
	}
}

func replayEvacuation(t *testing.T, cloud *inventory.Cloud, c plan.FailoverCase) {
	e := resultOf(engine.New(cloud.WithDown(resultOf(cloud.Select(c.Lost...))), engine.Options{}))
	for _, move := range c.Moves {
		id := state.GuestID(resultOf(cloud.Instance(move.Guest)))
		if !e.Move(id, resultOf(e.MoveShape(id, state.Evacuate)), e.Hosts[resultOf(cloud.Host(move.To)).Index]) {
			t.Errorf("%+v is refused", move)
		}
	}
	if len(c.Moves) != c.Guests {
		t.Errorf("%d moves for %d guests", len(c.Moves), c.Guests)
	}
}

func TestFitWithReserveIsTheLastCountThatSurvives(t *testing.T) {
	positive := 0
	for seed := range uint64(25) {
		cloud := testcloud.Random(t, seed, 6+int(seed%7))
		tolerance := scheduler.Tolerance{Losses: 1, Domain: []scheduler.Grouping{scheduler.ByHost, scheduler.ByRack}[seed%2]}
		for _, request := range []inventory.Request{cloud.Requests[1], cloud.Requests[int(seed)%len(cloud.Requests)]} {
			room := resultOf(scheduler.FitTolerating(t.Context(), cloud, []inventory.Spec{request.Spec}, "", tolerance, scheduler.Options{}))
			passes := func(count int) bool {
				request.Count = count
				return placesAndSurvives(t, cloud, []inventory.Request{request}, tolerance)
			}
			count := room.Flavors[0].Count
			if passes(count) == room.FailsAlready || !room.FailsAlready && passes(count+1) {
				t.Errorf("seed %d, %s: %d is not the edge", seed, request.Name, count)
			}
			positive += min(1, count)
		}
	}
	if positive < 10 {
		t.Errorf("only %d counts are above 0", positive)
	}
}
