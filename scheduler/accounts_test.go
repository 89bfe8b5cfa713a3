package scheduler_test

import (
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

// cloudWithQuotas has 850 GiB in Ceph below nearfull, of which two guests of project shop use 40.
// They also use 2 of its 8 instances and 2 of its 12 cores, although one of them is on no host.
func cloudWithQuotas(t *testing.T, requests string) *inventory.Cloud {
	t.Helper()
	return testcloud.Load(t, `
projects: [{name: shop, quota: {instances: 8, cores: 12}}]
hosts: [{name: h, count: 3, ram_gb: 256, cores: 56, osds: 1, osd_size_gb: 1000}]
instances:
  - {name: web, host: h-0, flavor: m1.small, project: shop}
  - {name: off, status: shelved_offloaded, flavor: m1.small, project: shop, boot_from_volume: true}`, "", "requests: ["+requests+"]")
}

func TestFitStopsAtTheTightestAccount(t *testing.T) {
	for _, c := range []struct {
		request, limit string
		count          int
	}{
		{"{flavor: m1.small, project: shop}", "quota", 6},                // instances
		{"{flavor: m1.large, project: shop}", "quota", 2},                // 10 cores, 4 each
		{"{flavor: m1.small, project: shop, volume_gb: 250}", "ceph", 3}, // 810 GiB, 270 each
		{"{flavor: m1.small, project: other}", "ceph", 40},               // 20 GiB each
	} {
		cloud := cloudWithQuotas(t, c.request)
		room, err := scheduler.Fit(cloud, []inventory.Spec{cloud.Requests[0].Spec}, scheduler.ByHost, scheduler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := room.Flavors[0]; got.Count != c.count || got.LimitedBy != c.limit || got.Groups[0].Count != c.count {
			t.Errorf("%s: got %+v, want %d, limited by %s", c.request, got, c.count, c.limit)
		}
	}
}

const overQuota = "{name: big, flavor: m1.large, project: shop, count: 3}, {name: small, flavor: m1.small, project: shop, count: 5}, " +
	"{name: free, flavor: m1.small, count: 4}"

func TestPlaceKeepsToAQuota(t *testing.T) {
	cloud := cloudWithQuotas(t, overQuota)
	p, err := scheduler.Place(cloud, cloud.Requests, scheduler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Two large guests take 8 of the 10 cores, and two small ones the rest.
	if got := [3]int{p.Requests[0].Placed, p.Requests[1].Placed, p.Requests[2].Placed}; got != [3]int{2, 2, 4} {
		t.Fatalf("placed %v, want 2, 2 and 4", got)
	}
	if refused := p.Guests[2]; refused.LimitedBy != "quota" || !strings.Contains(*refused.Reason, "wanted 4 cores; project shop uses 10 of its 12 cores") {
		t.Errorf("%s: %s", refused.LimitedBy, *refused.Reason)
	}
	if got := p.Cloud().QuotaUsage().Of("shop", "cores"); got.Used != 12 || *p.WithoutQuota != 12 {
		t.Errorf("afterwards %v; without the quota %d are placed", got, *p.WithoutQuota)
	}
}

func TestSolverKeepsToAQuota(t *testing.T) {
	cloud := cloudWithQuotas(t, overQuota)
	s, err := scheduler.Solve(t.Context(), cloud, cloud.Requests, scheduler.SolveOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// The most is the 6 instances that are left: five small guests and a large one, which take 9 of the 10 cores.
	if got := [3]int{s.Requests[0].Placed, s.Requests[1].Placed, s.Requests[2].Placed}; got != [3]int{1, 5, 4} {
		t.Errorf("placed %v, want 1, 5 and 4", got)
	}
}
