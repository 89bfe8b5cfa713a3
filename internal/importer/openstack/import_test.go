package openstack_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/importer/openstack"
)

// testLogin is a Login with the shell's variables.
type testLogin struct {
	Cloud, Region, CACert string
	Timeout               time.Duration
	Parallel              int
	Environ               []string
}

// connect signs in, with retries that hardly wait.
func connect(t testing.TB, l testLogin) (*openstack.Client, error) {
	t.Helper()
	openstack.SetEnviron(t, l.Environ...)
	login := openstack.Login{Cloud: l.Cloud, Region: l.Region, CACert: l.CACert, Timeout: l.Timeout, Parallel: l.Parallel}
	return openstack.Connect(t.Context(), login.WithFirstWait(time.Millisecond))
}

func importFrom(t testing.TB, login testLogin) (*importer.Result, error) {
	t.Helper()
	client, err := connect(t, login)
	if err != nil {
		return nil, err
	}
	return importer.Import(t.Context(), importer.Options{Live: client})
}

// importYAML gives a cloud's inventory without the time of its capture.
func importYAML(t *testing.T, cloud *fakeCloud) string {
	t.Helper()
	imported, err := importFrom(t, testLogin{Environ: cloud.Start(t).Environ()})
	if err != nil {
		t.Fatal(err)
	}
	imported.CapturedAt = ""
	var text strings.Builder
	if err := imported.WriteYAML(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func wantNoParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestImportAtEachMicroversion(t *testing.T) {
	for _, offer := range [][2]int{{1, 53}, {1, 64}, {1, 93}, {1, 104}, {88, 120}} {
		t.Run(fmt.Sprintf("2.%d to 2.%d", offer[0], offer[1]), func(t *testing.T) {
			cloud := newCloud(3, 7) // a full last page of hosts, and a part page of servers
			cloud.OldestCompute, cloud.NewestCompute = offer[0], offer[1]
			text := importYAML(t, cloud)
			wantParts(t, text,
				"{name: compute-2, nodename: compute-2.example.net, memory_mb: 262144, cores: 64, disk_gb: 2002, reserved_host_memory_mb: 75000,",
				"cpu_allocation_ratio: 8.214286,",
				`{name: small, vcpus: 2, ram_mb: 4096, disk_gb: 20, extra_specs: {"hw:cpu_sockets": "1"}}`,
				"host: compute-0, flavor: small, project: shop, image: debian, status: active, created: \"2025-01-02T03:04:05Z\"}")
			wantNoParts(t, text, "warning", "other_usage")
			if known := strings.Contains(text, "zone_pins_known: true"); known != (offer[1] >= 96) {
				t.Errorf("zone_pins_known is %t, and servers show their pins from 2.96 on", known)
			}
			if guests := strings.Count(text, "name: web-"); guests != 7 {
				t.Errorf("%d guests, want 7", guests)
			}
		})
	}
}

func TestImportRefusesTooOldACloud(t *testing.T) {
	cloud := newCloud(1, 0)
	cloud.NewestCompute = 42
	_, err := importFrom(t, testLogin{Environ: cloud.Start(t).Environ()})
	wantParts(t, fmt.Sprint(err), "Nova offers API 2.42 at most, and this needs 2.53")
}

func TestImportReadsWhatNewServersShow(t *testing.T) {
	cloud := newCloud(2, 4)
	cloud.Aggregates = []Object{{"name": "east", "hosts": []string{"compute-0"}, "metadata": Object{"availability_zone": "az1"}}}
	cloud.Servers[0].Keys = Object{
		"pinned_availability_zone": "az1",
		"scheduler_hints":          Object{"different_host": []string{cloud.Servers[1].ID, "deleted"}, "group": "g", "own": Object{"a": 1}},
	}
	cloud.Servers[1].Keys = Object{"image": ""}
	cloud.Hosts[1].Usages["DISK_GB"] -= 20
	cloud.Servers[2].Keys = Object{"image": Object{"id": "gone", "properties": Object{"hw_architecture": "aarch64"}}}
	cloud.Servers[3].Keys = Object{"image": Object{"id": "hidden"}}
	cloud.UnlistedImages = []Object{{"id": "hidden", "name": "old", "os_type": "windows", "direct_url": "swift://user:key@store"}}
	text := importYAML(t, cloud)
	wantParts(t, text,
		"availability_zone: az1, hints: {different_host: ["+cloud.Servers[1].ID+"]}",
		"project: shop, boot_from_volume: true",
		"{name: gone, id: gone, properties: {hw_architecture: aarch64}}",
		"{name: old, id: hidden, properties: {os_type: windows}}")
	wantNoParts(t, text, "warning", "swift")
}

func TestImportReadsGroupsPastTheFirstPage(t *testing.T) {
	cloud := newCloud(1, 1)
	for i := range 6 {
		cloud.Groups = append(cloud.Groups, Object{"id": fmt.Sprint("g", i), "name": "same", "policies": []string{"affinity"}})
	}
	cloud.Groups = append(cloud.Groups, Object{
		"id": "g6", "name": "same", "policy": "anti-affinity", "rules": Object{"max_server_per_host": "2"},
		"members": []string{cloud.Servers[0].ID},
	})
	wantParts(t, importYAML(t, cloud),
		"{name: same, id: g5, policy: affinity}", "{name: same, id: g6, policy: anti-affinity, max_server_per_host: 2}", "group: g6,")
}

func TestImportReadsOnPastAShortPage(t *testing.T) {
	build := func(short bool) string {
		cloud := newCloud(5, 11)
		for i := range 5 {
			cloud.Flavors = append(cloud.Flavors, Object{"id": fmt.Sprint("f", i), "name": fmt.Sprint("f", i), "vcpus": 1, "ram": 512, "extra_specs": Object{}})
			cloud.Images = append(cloud.Images, Object{"id": fmt.Sprint("i", i), "name": fmt.Sprint("image-", i)})
		}
		cloud.ShortPages = short
		return importYAML(t, cloud)
	}
	short := build(true)
	wantParts(t, short, "name: compute-4", "name: web-10", "name: f4", "name: image-4")
	if full := build(false); short != full {
		t.Errorf("short pages give:\n%s\nand full ones:\n%s", short, full)
	}
}

func TestImportDoesWithoutNames(t *testing.T) {
	cloud := newCloud(1, 1)
	cloud.Roles = []string{"reader"}
	cloud.Fault = func(w http.ResponseWriter, r *http.Request) bool {
		withheld := strings.HasSuffix(r.URL.Path, "/projects") || strings.HasSuffix(r.URL.Path, "/images")
		if withheld {
			Refuse(w, http.StatusForbidden, "No.")
		}
		return withheld
	}
	wantParts(t, importYAML(t, cloud), "project: project-id, image: image-id",
		"warning: projects are given by id", "warning: images have no names", "Nova may leave out other projects' server groups")
}

func TestImportReadsNamesPastAListsLimit(t *testing.T) {
	replies := map[string]string{
		"/v3/projects":                                           `{"projects": [{"id": "other", "name": "ci"}]}`,
		"/v3/projects/project-id":                                `{"project": {"id": "project-id", "name": "cut-off"}}`,
		"/one/public/image/v2/images?limit=1000":                 `{"images": [{"id": "a", "name": "first"}], "next": "/v2/images?limit=1&marker=a"}`,
		"/one/public/image/v2/images?limit=1000&marker=a":        `{"images": [{"id": "image-id", "name": "second"}]}`,
		"/one/public/image/v2/images?limit=1000&marker=image-id": `{"images": []}`,
	}
	cloud := newCloud(1, 1)
	cloud.Fault = func(w http.ResponseWriter, r *http.Request) bool {
		reply, found := replies[r.URL.String()]
		return found && faultAt("", answering(reply))(w, r)
	}
	wantParts(t, importYAML(t, cloud), "{name: first, id: a}", "project: cut-off, image: second")
}

func TestImportFindsNovaAtEachFormOfAddress(t *testing.T) {
	const compute = "/one/public/compute/"
	for _, path := range []string{"", "v2.1", "v2.1/0123abcd"} {
		cloud := newCloud(1, 1)
		cloud.Fault = func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == compute {
				answering(`{"versions": [{"id": "v2.0", "version": ""}, {"id": "v2.1", "min_version": "2.1", "version": "2.96"}]}`)(w, r)
				return true
			}
			r.URL.Path = strings.Replace(r.URL.Path, "/0123abcd/", "/", 1)
			return false
		}
		running := cloud.Start(t)
		environ := append(running.Environ(), "OS_COMPUTE_ENDPOINT_OVERRIDE="+running.URL+compute+path)
		if imported, err := importFrom(t, testLogin{Environ: environ}); err != nil || len(imported.Instances) != 1 {
			t.Errorf("at %q: %v", path, err)
		}
	}
}
