//go:build lab

package golden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/golden/lab"
)

// labKeepsToQuotas has a member of the project shop boot guests until the API refuses, under each way of counting.
// One of the project's guests is shelved, so each way leaves it another number.
func labKeepsToQuotas(t *testing.T, l *lab.Lab, admin labUser) {
	cloud, _ := admin.imports(t)
	shop := ""
	for _, project := range cloud.Projects {
		if project.Name == "shop" {
			shop = project.ID
		}
	}
	compare := func(flavor, limit, refusal string, want int) {
		t.Helper()
		var room struct {
			Flavors []struct {
				Count     int
				LimitedBy string `json:"limited_by"`
			}
		}
		admin.ask(t, 0, &room, "fit", "-i", "cloud.yaml", "--project", shop, flavor)
		hosts, said := l.FillAs(t, "demo", flavor)
		if got := room.Flavors[0]; got.Count != len(hosts) || got.Count != want || got.LimitedBy != limit || !strings.Contains(said, refusal) {
			t.Errorf("%s: fit says %+v; Nova booted %d of the %d meant, and then said: %s", flavor, got, len(hosts), want, said)
		}
	}
	defer l.API(t, "nova", "PUT", "/lab-conf", `{"quota.driver": "nova.quota.DbQuotaDriver", "quota.count_usage_from_placement": false}`)

	// It uses 73 cores, of which the shelved guest has 4.
	l.API(t, "nova", "PUT", "/os-quota-sets/"+shop, `{"quota_set": {"cores": 76}}`)
	l.API(t, "nova", "POST", "/flavors", `{"flavor": {"name": "nobody", "vcpus": 1, "ram": 512, "disk": 1, "os-flavor-access:is_public": false}}`)
	admin.imports(t)
	compare("nobody", "flavor_access", "could not be found", 0)
	compare("m1.medium", "quota", "Quota exceeded for cores", 1)

	l.API(t, "nova", "PUT", "/lab-conf", `{"quota.count_usage_from_placement": true}`)
	admin.imports(t)
	compare("m1.medium", "quota", "Quota exceeded for cores", 2)

	var catalog struct {
		Endpoints []struct {
			ID, URL string
			Service string `json:"service_id"`
		}
	}
	decodeLabJSON(t, l.API(t, "keystone", "GET", "/endpoints", ""), &catalog)
	for _, endpoint := range catalog.Endpoints {
		if !strings.HasSuffix(endpoint.URL, "/v2.1") {
			continue
		}
		limit := func(resource, rest string) string {
			return fmt.Sprintf(`{"service_id": %q, "region_id": "RegionOne", "resource_name": %q, %s}`, endpoint.Service, resource, rest)
		}
		var registered []string
		for _, resource := range []string{"servers", "class:VCPU", "class:MEMORY_MB", "class:DISK_GB"} {
			registered = append(registered, limit(resource, `"default_limit": 1000000`))
		}
		l.API(t, "keystone", "POST", "/registered_limits", `{"registered_limits": [`+strings.Join(registered, ",")+`]}`)
		// Its guests had 1070 GiB of disk, and the three new ones have 40 each.
		l.API(t, "keystone", "POST", "/limits", `{"limits": [`+limit("class:DISK_GB", fmt.Sprintf(`"resource_limit": 1215, "project_id": %q`, shop))+`]}`)
		l.API(t, "nova", "PUT", "/lab-conf", fmt.Sprintf(`{"quota.driver": "nova.quota.UnifiedLimitsDriver", "oslo_limit.endpoint_id": %q}`, endpoint.ID))
		break
	}
	admin.imports(t)
	compare("gpu.small", "quota", "class:VGPU is over limit of 0", 0)
	compare("m1.small", "quota", "class:DISK_GB is over limit of 1215", 1)
}
