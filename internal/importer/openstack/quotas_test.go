package openstack_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/importer/openstack"
	"github.com/novacalc/novacalc/internal/units"
)

// quotaSets answers as the legacy driver does for a cloud on Nova's defaults.
func quotaSets(r *http.Request) Object {
	set := Object{"id": r.PathValue("id"), "instances": 10, "cores": 20, "ram": 51200, "metadata_items": 128}
	if strings.HasSuffix(r.URL.Path, "/detail") {
		set = Object{"ram": Object{"limit": 51200, "in_use": 0, "reserved": 0}}
	}
	return Object{"quota_set": set}
}

// replying replies to the paths that end so, with an Object or a status.
func replying(replies map[string]any) Fault {
	return func(w http.ResponseWriter, r *http.Request) bool {
		for ending, reply := range replies {
			if !strings.HasSuffix(r.URL.Path, ending) {
				continue
			}
			if status, refused := reply.(int); refused {
				Refuse(w, status, "No.")
			} else {
				_ = json.NewEncoder(w).Encode(reply)
			}
			return true
		}
		return false
	}
}

func registeredDefaults(region string) Object {
	var limits []Object
	for name, limit := range map[string]int{"servers": 10, "class:VCPU": 20, "class:MEMORY_MB": 51200, "server_metadata_items": 128, "class:VGPU": -1} {
		limits = append(limits, Object{"id": name, "region_id": region, "resource_name": name, "default_limit": limit})
	}
	return Object{"registered_limits": limits}
}

func TestImportTellsTheQuotaDriver(t *testing.T) {
	raised := Object{"quota_set": Object{"instances": 10, "cores": 64, "ram": 51200}}
	for name, c := range map[string]struct {
		replies map[string]any
		want    []string
	}{
		"legacy": {
			map[string]any{"sets/project-id": raised},
			[]string{"driver: legacy", "{name: shop, id: project-id, quota: {instances: 10, cores: 64, ram_mb: 51200}}"},
		},
		"none": {
			map[string]any{"project-id/detail": Object{"quota_set": Object{"ram": Object{"limit": -1, "in_use": -1, "reserved": -1}}}},
			[]string{"quotas: {driver: none}", "{name: shop, id: project-id}"},
		},
		"another region's limits": {map[string]any{"registered_limits": registeredDefaults("two")}, []string{"driver: legacy"}},
		"unified, with no token for the system": {
			map[string]any{"registered_limits": registeredDefaults("one"), "sets/project-id": raised},
			[]string{"driver: unified", "resources: {VGPU: -1}", "quota: {cores: 64}}", "warning: projects' own unified limits are known only for servers, VCPU and RAM"},
		},
		"forbidden": {
			map[string]any{"/defaults": 403, "sets/project-id": 403, "os-flavor-access": 403},
			[]string{"warning: quotas are left out", "warning: it is not known which projects may use", "private: true", "{name: shop, id: project-id}"},
		},
		"only the default is forbidden": {
			map[string]any{"/defaults": 403, "sets/project-id": raised},
			[]string{"warning: the default quota is not known", "quota: {instances: 10, cores: 64, ram_mb: 51200}}"},
		},
		"Nova cannot find Keystone":     {map[string]any{"sets/project-id": 400}, []string{"warning: 1 of 1 projects are given the default quota"}},
		"a project's is forbidden":      {map[string]any{"sets/project-id": 403}, []string{"warning: 1 of 1 projects are given the default quota"}},
		"no project may use the flavor": {map[string]any{"os-flavor-access": Object{"flavor_access": []Object{}}}, []string{"projects: []"}},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := newCloud(1, 1)
			cloud.Flavors[0]["os-flavor-access:is_public"], cloud.Fault = false, replying(c.replies)
			wantParts(t, importYAML(t, cloud), c.want...)
		})
	}
}

func TestImportNeedsNoQuotasOrHistory(t *testing.T) {
	optional := regexp.MustCompile(`os-quota-sets|limits|os-flavor-access|deleted=true`)
	for _, status := range []int{200, 400, 401, 403, 404, 405, 500, 501} {
		cloud := newCloud(2, 4)
		cloud.Flavors[0]["os-flavor-access:is_public"] = false
		cloud.Fault = func(w http.ResponseWriter, r *http.Request) bool {
			if !optional.MatchString(r.URL.String()) {
				return false
			}
			Refuse(w, status, "No.")
			return true
		}
		client, err := connect(t, testLogin{Environ: cloud.Start(t).Environ()})
		if err != nil {
			t.Fatal(err)
		}
		got, err := importer.Import(t.Context(), importer.Options{Live: client, History: openstack.History{Period: units.Year, Most: 10}})
		if err != nil || len(got.Instances) != 4 {
			t.Fatalf("%d: %v", status, err)
		}
		wantParts(t, strings.Join(got.Warnings, "\n"), "quotas are left out", "no history is kept")
	}
}

// BenchmarkImportManyProjects reads the legacy quotas of 5,000 projects, which take a call each.
func BenchmarkImportManyProjects(b *testing.B) {
	cloud := newCloud(10, 100)
	for i := 1; i < 5000; i++ {
		cloud.Projects = append(cloud.Projects, Object{"id": id(3, i), "name": fmt.Sprint("team-", i)})
	}
	var calls atomic.Int64
	cloud.Fault = func(http.ResponseWriter, *http.Request) bool { return calls.Add(1) < 0 }
	login := testLogin{Environ: cloud.Start(b).Environ()}
	for b.Loop() {
		imported, err := importFrom(b, login)
		if err != nil || len(imported.Projects) != 5000 || imported.WriteYAML(io.Discard) != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(calls.Load())/float64(b.N), "calls/op")
}
