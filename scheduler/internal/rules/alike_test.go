package rules

import (
	"fmt"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

func TestReadsProjectIsTrueWhereProjectsGetOtherHosts(t *testing.T) {
	const hosts = "hosts: [{name: a, ram_gb: 64, cores: 16}, {name: b, ram_gb: 64, cores: 16}]\ninstances: [{name: old, host: a, flavor: m1.tiny, project: shop}]\n"
	const tenant = "aggregates: [{name: own, hosts: [a], metadata: {filter_tenant_id: shop}}]\n"
	const filter, request = "[filter_scheduler]\nenabled_filters = AggregateMultiTenancyIsolation\n", "[scheduler]\nlimit_tenants_to_placement_aggregate = true\n"
	for _, c := range []struct {
		more, conf string
		want       bool
	}{
		{"", filter + request, false},
		{tenant, filter, true},
		{tenant, request, true},
		{`rules: {filters: [{name: own, expr: "usage.project_guests == 0"}]}`, "", true},
		{`rules: {filters: [{name: own, expr: "usage.guests == 0"}]}`, "", false},
	} {
		cloud := testcloud.Load(t, hosts+c.more, c.conf, "")
		s, err := state.New(cloud)
		if err != nil {
			t.Fatal(err)
		}
		set, err := New(s, nil)
		if err != nil {
			t.Fatal(err)
		}
		admitting := func(project string) string {
			request, _ := s.Request(inventory.Spec{Flavor: cloud.Instances[0].Flavor, Project: project})
			shape, err := set.Bind(request, state.Move{})
			if err != nil {
				t.Fatal(err)
			}
			return fmt.Sprint(s.HostsWhere(shape.Admits))
		}
		if differ := admitting("shop") != admitting("lab"); differ != c.want || set.ReadsProject() != c.want {
			t.Errorf("%s%s: the hosts differ: %t; ReadsProject: %t", c.more, c.conf, differ, set.ReadsProject())
		}
	}
}
