package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

func TestRollReplays(t *testing.T) {
	batches, above := 0, 0
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			cloud, most := awkwardCloud(t, seed), int(seed%4)
			rollout, err := plan.Roll(cloud, cloud.Hosts, plan.RollOptions{MaxHosts: most})
			if err != nil {
				t.Fatal(err)
			}
			r, listed := rehearse(t, cloud), map[string]int{}
			for _, batch := range rollout.Batches {
				r.run(batch.Moves, batch.Hosts)
				var stopped []int
				for _, host := range batch.Hosts {
					listed[host], stopped = listed[host]+1, append(stopped, r.host(host).Index)
				}
				left, why := r.guestsOn(batch.Hosts), cloud.CephStops().WhyNot(stopped)
				if len(left) > 0 || why != "" || most > 0 && len(stopped) > most {
					t.Errorf("%v stop with the guests %v, and Ceph says %v", batch.Hosts, left, why)
				}
			}
			for _, blocked := range rollout.Blocked {
				listed[blocked.Host]++
				checkHasCause(t, blocked, cloud.CephStops().WhyNot([]int{r.host(blocked.Host).Index}) == "")
			}
			for _, h := range cloud.Hosts {
				if (listed[h.Name] == 1) != h.Up {
					t.Errorf("%s is listed %d times", h.Name, listed[h.Name])
				}
			}
			if rollout.LowerBound > len(rollout.Batches) {
				t.Errorf("%d batches are below the bound of %d", len(rollout.Batches), rollout.LowerBound)
			}
			batches, above = batches+len(rollout.Batches), above+len(rollout.Batches)-rollout.LowerBound
		})
	}
	t.Logf("%d batches, %d above the bounds", batches, above)
}

// Each host takes 8 guests. The first batch's guests move twice, the others once.
func TestRollMeetsArithmetic(t *testing.T) {
	for _, c := range []struct {
		name, ceph               string
		hosts, osds, guests      int
		maxHosts, batches, moves int
	}{
		{name: "half full: half at once", hosts: 10, guests: 4, batches: 2, moves: 60},
		{name: "three quarters full", hosts: 12, guests: 6, batches: 4, moves: 90},
		{name: "nearly empty: one host goes first", hosts: 8, guests: 1, batches: 2, moves: 9},
		{name: "at most 3", hosts: 10, guests: 1, maxHosts: 3, batches: 4, moves: 11},
		{name: "size 3, min_size 2", hosts: 6, osds: 2, guests: 2, batches: 6, moves: 14},
		{name: "size 4, min_size 2", ceph: "replicas: 4, min_size: 2, mons: [m0, m1, m2]", hosts: 6, osds: 2, guests: 2, batches: 3, moves: 16},
		{name: "quorum", ceph: "replicas: 4, min_size: 2, mons: [h0, h1, h2]", hosts: 4, osds: 2, guests: 0, batches: 3},
		{name: "a rack at once", ceph: "failure_domain: rack, mons: [h0, h1, h2]", hosts: 9, osds: 2, guests: 2, batches: 3, moves: 24},
		{name: "monitors unknown", ceph: "failure_domain: rack", hosts: 9, osds: 2, batches: 9},
	} {
		t.Run(c.name, func(t *testing.T) {
			cloud := evenCloud(t, c.ceph, c.hosts, c.osds, c.guests)
			rollout, err := plan.Roll(cloud, cloud.Hosts, plan.RollOptions{MaxHosts: c.maxHosts, SpendReserve: true})
			if err != nil {
				t.Fatal(err)
			}
			got := []int{len(rollout.Batches), rollout.LowerBound, rollout.MoveCount, len(rollout.Blocked)}
			if want := []int{c.batches, c.batches, c.moves, 0}; !slices.Equal(got, want) {
				t.Errorf("batches, bound, moves and blocked hosts are %v, want %v", got, want)
			}
		})
	}
}

// Each host takes 8 guests. To survive one more failure, the hosts that stay need room for all guests without one of them.
func TestRollKeepsRoomForOneMoreFailure(t *testing.T) {
	for _, c := range []struct {
		name, ceph                         string
		hosts, osds, guests, most, batches int
		survives                           bool
	}{
		{name: "40 guests need 5 hosts of 10, and a sixth", hosts: 10, guests: 4, most: 4, batches: 3, survives: true},
		{name: "72 guests need 9 hosts of 12, and a tenth", hosts: 12, guests: 6, most: 2, batches: 6, survives: true},
		{name: "24 guests need 3 hosts of 4", hosts: 4, guests: 6, most: 1, batches: 4},
		{name: "size 4 spares a second host", ceph: "replicas: 4, min_size: 2, mons: [m0, m1, m2]", hosts: 6, osds: 2, most: 1, batches: 6, survives: true},
		{name: "five monitors spare a second", ceph: "external: true, mons: [h0, h1, h2, h3, h4]", hosts: 5, most: 1, batches: 5, survives: true},
		{name: "size 3 spares none, so a rack goes at once", ceph: "failure_domain: rack, mons: [m0, m1, m2]", hosts: 9, osds: 2, most: 3, batches: 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			cloud := evenCloud(t, c.ceph, c.hosts, c.osds, c.guests)
			rollout, most := resultOf(plan.Roll(cloud, cloud.Hosts, plan.RollOptions{})), 0
			for _, batch := range rollout.Batches {
				if most = max(most, len(batch.Hosts)); batch.OneMore.Survives != c.survives {
					t.Errorf("%v: %+v", batch.Hosts, batch.OneMore)
				}
			}
			if most != c.most || len(rollout.Batches) != c.batches {
				t.Errorf("%d batches of up to %d hosts, want %d of %d", len(rollout.Batches), most, c.batches, c.most)
			}
		})
	}
}

func evenCloud(t *testing.T, ceph string, hostCount, osds, guestsOnEach int) *inventory.Cloud {
	hosts, guests := "", ""
	for h := range hostCount {
		hosts += fmt.Sprintf("{name: h%d, rack: r%d, ram_gb: 64, cores: 64, osds: %d, reserved_host_memory_mb: 0},", h, h%3, osds)
		guests += fmt.Sprintf("{name: on%d, count: %d, host: h%d, flavor: m1.large},", h, guestsOnEach, h)
	}
	return cloudToMoveIn(t, fmt.Sprintf("ceph: {%s}\nhosts: [%s]\ninstances: [%s]", ceph, hosts, guests))
}

func checkHasCause(t *testing.T, blocked plan.BlockedHost, cephGoesOn bool) {
	t.Helper()
	if len(blocked.Stranded) == 0 && cephGoesOn {
		t.Errorf("%s is left out for no guest, and not for Ceph", blocked.Host)
	}
}
