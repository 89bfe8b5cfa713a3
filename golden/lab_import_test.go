//go:build lab

package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/novacalc/novacalc/golden/lab"
	"github.com/novacalc/novacalc/inventory"
)

// labUser runs novacalc in a directory of its own, with no OS_* variables but these.
type labUser struct {
	dir string
	env []string
}

func (u labUser) run(t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	command := exec.Command("novacalc", args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = u.dir, append([]string{"HOME=" + u.dir}, u.env...), &out, &errs
	if err := command.Run(); command.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("novacalc %s: %v, want status %d\n%s", strings.Join(args, " "), err, wantStatus, &errs)
	}
	return out.String(), errs.String()
}

func (u labUser) ask(t *testing.T, wantStatus int, answer any, args ...string) {
	t.Helper()
	stdout, _ := u.run(t, wantStatus, append(args, "-o", "json")...)
	decodeLabJSON(t, []byte(stdout), answer)
}

// imports makes cloud.yaml, and gives it with the warnings.
func (u labUser) imports(t *testing.T, args ...string) (*inventory.Cloud, string) {
	t.Helper()
	_, stderr := u.run(t, 0, append([]string{"import", "--file", "cloud.yaml"}, args...)...)
	return loadLabCloud(t, filepath.Join(u.dir, "cloud.yaml")), stderr
}

func decodeLabJSON(t *testing.T, data []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
}

func loadLabCloud(t *testing.T, path string) *inventory.Cloud {
	t.Helper()
	file := inventory.File{Name: path, Data: strings.NewReader(readText(t, path))}
	cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{file}, Precedence: inventory.AsConfigured})
	if err != nil {
		t.Fatal(err)
	}
	return cloud
}

// TestLabImport's parts share one lab, and those that change it come last.
func TestLabImport(t *testing.T) {
	l := lab.Start(t, "")
	for _, part := range []struct {
		name string
		run  func(*testing.T, *lab.Lab, labUser)
	}{
		{"equals the true state", labEqualsTrueState},
		{"other ways to sign in", labSignsIn},
		{"names the missing role", labNamesMissingRole},
		{"audit flags the mis-tuned host", labAudits},
		{"a Ceph file adds the OSDs", labJoinsCeph},
		{"anonymized answers are the same", labAnonymizes},
		{"fit keeps to quotas as the API does", labKeepsToQuotas},
		{"a migration's hold is carried", labCarriesMigration},
		{"fit predicts what Nova boots", labPredictsFill},
		{"deleted guests are a history", labKeepsHistory},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(t, l, labUser{t.TempDir(), l.Env(t, "admin")}) })
	}
}

// describeLabCloud gives all that both expected.yaml and the APIs know, by the thing's name.
func describeLabCloud(cloud *inventory.Cloud) map[string]string {
	facts := map[string]string{}
	add := func(name string, values ...any) { facts[name] = fmt.Sprintln(values...) }
	sizes := func(f *inventory.Flavor) string {
		return fmt.Sprintln(f.Name, f.VCPUs, f.RAMMB, f.DiskGB, f.EphemeralGB, f.SwapMB, f.ExtraSpecs)
	}
	for _, h := range cloud.Hosts {
		resources := map[string]int64{}
		for _, provider := range append([]inventory.Provider{{Resources: h.Resources}}, h.Providers...) {
			for class, amount := range provider.Resources {
				resources[class] += amount
			}
		}
		traits := slices.DeleteFunc(h.AllTraits(), func(trait string) bool { return strings.HasPrefix(trait, "COMPUTE_") })
		add("host "+h.Name, h.Stock(inventory.VCPU), h.Stock(inventory.MemoryMB), h.Stock(inventory.DiskGB), resources, h.OtherUsage,
			h.Enabled, h.Up, h.Zone, h.IP, traits, h.HypervisorType, h.HypervisorVersion)
	}
	for _, a := range cloud.Aggregates {
		add("aggregate "+a.Name, slices.Sorted(slices.Values(a.Hosts)), a.Metadata)
	}
	for _, p := range cloud.Pools {
		add("pool "+p.Name, p.Hosts, p.Resources)
	}
	for _, f := range cloud.Flavors {
		add("flavor "+f.Name, sizes(f))
	}
	for _, g := range cloud.Groups {
		add("group "+g.Name, g.Policy, g.MaxPerHost)
	}
	for _, i := range cloud.Instances {
		host, group := "none", "none"
		if i.Host != inventory.NoHost {
			host = cloud.Hosts[i.Host].Name
		}
		if i.Group != nil {
			group = i.Group.Name
		}
		add("guest "+i.ID, i.Name, host, i.Status, i.Project, group, i.Image.Name, i.Image.Properties, sizes(i.Flavor))
	}
	return facts
}

func labEqualsTrueState(t *testing.T, l *lab.Lab, admin labUser) {
	began := time.Now().Truncate(time.Second)
	cloud, _ := admin.imports(t)
	want := describeLabCloud(loadLabCloud(t, filepath.Join(l.Dir, "expected.yaml")))
	if diff := cmp.Diff(want, describeLabCloud(cloud)); diff != "" {
		t.Error(diff)
	}
	if cloud.Release.String() != "zed" { // Debian 12 has Nova 26
		t.Errorf("the release is %s", cloud.Release)
	}
	// Pages hold 20, so each of these lists has more than one.
	if len(cloud.Flavors) != 22 || len(cloud.Groups) != 23 || len(cloud.Instances) != 40 || cloud.CapturedAt.Before(began) {
		t.Errorf("%d flavors, %d groups and %d guests at %s", len(cloud.Flavors), len(cloud.Groups), len(cloud.Instances), cloud.CapturedAt)
	}
}

func labSignsIn(t *testing.T, l *lab.Lab, admin labUser) {
	var users struct{ Users []struct{ ID string } }
	decodeLabJSON(t, l.API(t, "keystone", "GET", "/users?name=admin", ""), &users)
	var made struct {
		Credential struct{ ID, Secret string } `json:"application_credential"`
	}
	body := fmt.Sprintf(`{"application_credential": {"name": "import-%d"}}`, os.Getpid())
	decodeLabJSON(t, l.API(t, "keystone", "POST", "/users/"+users.Users[0].ID+"/application_credentials", body), &made)
	authURL := admin.env[slices.IndexFunc(admin.env, func(setting string) bool { return strings.HasPrefix(setting, "OS_AUTH_URL=") })]

	want, _ := admin.imports(t)
	for name, env := range map[string][]string{
		"clouds.yaml": {"OS_CLIENT_CONFIG_FILE=" + filepath.Join(l.Dir, "clouds.yaml"), "OS_CLOUD=lab-admin"},
		"application credential": {
			strings.TrimSuffix(authURL, "/v3"), "OS_AUTH_TYPE=v3applicationcredential",
			"OS_APPLICATION_CREDENTIAL_ID=" + made.Credential.ID, "OS_APPLICATION_CREDENTIAL_SECRET=" + made.Credential.Secret,
		},
	} {
		got, _ := labUser{admin.dir, env}.imports(t, "--os-interface", "internal")
		if diff := cmp.Diff(describeLabCloud(want), describeLabCloud(got)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func labNamesMissingRole(t *testing.T, l *lab.Lab, admin labUser) {
	path := filepath.Join(admin.dir, "cloud.yaml")
	writeText(t, path, "version: 1 # yesterday's")
	_, stderr := labUser{admin.dir, l.Env(t, "demo")}.run(t, 2, "import", "--file", path)
	if want := "import needs the admin role, and user demo has member, reader on project shop"; !strings.Contains(stderr, want) {
		t.Errorf("%q is not in %q", want, stderr)
	}
	if now := readText(t, path); now != "version: 1 # yesterday's" {
		t.Errorf("the file is now %q", now)
	}
}

func labAudits(t *testing.T, _ *lab.Lab, admin labUser) {
	admin.imports(t)
	writeText(t, filepath.Join(admin.dir, "osds.yaml"), `{guest: {ram_gb: 2, cpu_util: 0.1}, hosts: [{name: "hci-*", osds: 10}]}`)
	type finding struct {
		Host, Setting       string
		Actual, Recommended any
	}
	var audit struct{ Findings []finding }
	admin.ask(t, 1, &audit, "audit", "-i", "cloud.yaml", "-i", "osds.yaml")
	want := []finding{{"hci-4", "reserved_host_memory_mb", 512.0, 75000.0}, {"hci-4", "cpu_allocation_ratio", 4.0, 8.214286}}
	got := slices.DeleteFunc(audit.Findings, func(f finding) bool { return !strings.HasPrefix(f.Host, "hci-") })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// labJoinsCeph has five hosts of ten 80 GiB OSDs: the 4000 GiB that each of them reports.
func labJoinsCeph(t *testing.T, _ *lab.Lab, admin labUser) {
	type node = map[string]any
	nodes := []node{{"id": -1, "name": "default", "type": "root", "children": []int{-2, -3, -4, -5, -6}}}
	for host := range 5 {
		var osds []int
		for id := host * 10; id < host*10+10; id++ {
			osds = append(osds, id)
			nodes = append(nodes, node{
				"id": id, "name": fmt.Sprint("osd.", id), "type": "osd", "device_class": "hdd", "status": "up",
				"crush_weight": 80.0 / 1024, "reweight": 1, "kb": 80 << 20, "kb_used": 1 << 20,
			})
		}
		nodes = append(nodes, node{"id": -2 - host, "name": fmt.Sprint("hci-", host), "type": "host", "children": osds})
	}
	tree, err := json.Marshal(node{"nodes": nodes, "stray": []node{}, "summary": node{"total_kb": 4000 << 20}})
	if err != nil {
		t.Fatal(err)
	}
	writeText(t, filepath.Join(admin.dir, "osd-df-tree.json"), string(tree))
	cloud, warnings := admin.imports(t, "--live", "osd-df-tree.json")
	for _, h := range cloud.Hosts {
		if isHCI := strings.HasPrefix(h.Name, "hci-"); h.OnCeph != isHCI || (h.OSDs == 10 && h.OSDSizeGB == 80) != isHCI {
			t.Errorf("%s has %d OSDs of %g GiB; on Ceph: %v", h.Name, h.OSDs, h.OSDSizeGB, h.OnCeph)
		}
	}
	if len(cloud.Hosts) != 7 || strings.Contains(warnings, "--storage") {
		t.Errorf("%d hosts; %s", len(cloud.Hosts), warnings)
	}
}

// labRoom is fit's answer.
type labRoom struct {
	Flavors []struct {
		Count  int
		Groups []struct {
			Name  string
			Count int
		}
	}
}

func labAnonymizes(t *testing.T, _ *lab.Lab, admin labUser) {
	cloud, _ := admin.imports(t)
	admin.run(t, 0, "import", "--anonymize", "--file", "anonymous.yaml")
	anonymous := readText(t, filepath.Join(admin.dir, "anonymous.yaml"))
	for _, secret := range []string{"hci-", "lab.test", "127.0.0.1", "shop", "Ana", "az1", "gold", "GOLD", "rhel9", "dbs", cloud.Instances[0].ID} {
		if strings.Contains(anonymous, secret) {
			t.Errorf("%q is left", secret)
		}
	}
	var want, got labRoom
	admin.ask(t, 0, &want, "fit", "-i", "cloud.yaml", "--by", "zone")
	admin.ask(t, 0, &got, "fit", "-i", "anonymous.yaml", "--by", "zone")
	isName := func(path cmp.Path) bool { return path.Last().String() == ".Name" }
	if diff := cmp.Diff(want, got, cmp.FilterPath(isName, cmp.Ignore())); diff != "" || len(want.Flavors) != 23 { // the 22 listed, and a guest's deleted one
		t.Errorf("%d flavors: %s", len(want.Flavors), diff)
	}
}

// labCarriesMigration leaves a cold migration unconfirmed, so that it holds room on both hosts.
func labCarriesMigration(t *testing.T, l *lab.Lab, admin labUser) {
	cloud, _ := admin.imports(t)
	index, err := cloud.Instance("search") // 6 vCPUs, 12 GiB and 60 GiB of disk, on hci-1
	if err != nil {
		t.Fatal(err)
	}
	path := "/servers/" + cloud.Instances[index].ID
	l.API(t, "nova", "POST", path+"/action", `{"migrate": {"host": "hci-0"}}`)
	for deadline := time.Now().Add(5 * time.Minute); !bytes.Contains(l.API(t, "nova", "GET", path, ""), []byte("VERIFY_RESIZE")); {
		if time.Now().After(deadline) {
			t.Fatal("the migration never ended")
		}
	}
	cloud, warnings := admin.imports(t)
	got := map[string]map[string]int64{}
	for _, h := range cloud.Hosts {
		if len(h.OtherUsage) > 0 {
			got[h.Name] = h.OtherUsage
		}
	}
	want := map[string]map[string]int64{"hci-1": {"VCPU": 6, "MEMORY_MB": 12288, "DISK_GB": 60}}
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(warnings, "hci-1 (DISK_GB +60, MEMORY_MB +12288, VCPU +6)") {
		t.Error(diff, warnings)
	}
}

// labPredictsFill fills by nested providers, then by RAM, then by a trait in what is left.
func labPredictsFill(t *testing.T, l *lab.Lab, admin labUser) {
	for _, flavor := range []string{"gpu.small", "r1.xlarge", "gold.large"} {
		admin.imports(t)
		var room labRoom
		admin.ask(t, 0, &room, "fit", "-i", "cloud.yaml", "--by", "host", flavor)
		predicted, booted := map[string]int{}, map[string]int{}
		for _, host := range room.Flavors[0].Groups {
			predicted[host.Name] = host.Count
		}
		hosts := l.Fill(t, flavor)
		for _, host := range hosts {
			booted[host]++
		}
		t.Logf("%s: fit says %d, Nova booted %d: %v", flavor, room.Flavors[0].Count, len(hosts), booted)
		diff := cmp.Diff(booted, predicted, cmpopts.IgnoreMapEntries(func(_ string, count int) bool { return count == 0 }))
		if diff != "" || room.Flavors[0].Count != len(hosts) || len(hosts) == 0 {
			t.Errorf("%s: %s", flavor, diff)
		}
	}
}

// labKeepsHistory deletes a guest whose flavor is gone, and one that never booted.
func labKeepsHistory(t *testing.T, l *lab.Lab, admin labUser) {
	before, _ := admin.imports(t)
	began := time.Now().Truncate(time.Second)
	for _, guest := range before.Instances {
		if guest.Name != "legacy" && guest.Name != "too-big" {
			continue
		}
		l.API(t, "nova", "DELETE", "/servers/"+guest.ID, "")
		for !bytes.Contains(l.API(t, "nova", "GET", "/servers?all_tenants=1&deleted=true&uuid="+guest.ID, ""), []byte(guest.ID)) {
			if time.Since(began) > 5*time.Minute {
				t.Fatal("the deletion never ended")
			}
		}
	}
	after, warnings := admin.imports(t)
	i := slices.IndexFunc(after.Deleted, func(guest inventory.DeletedInstance) bool { return guest.Name == "legacy" })
	if i < 0 || len(after.Instances) != len(before.Instances)-2 || !strings.Contains(warnings, "deleted guests that never had a host") {
		t.Fatalf("%d guests of %d, and %v deleted; %s", len(after.Instances), len(before.Instances), after.Deleted, warnings)
	}
	if g := after.Deleted[i]; g.Host != "hci-2" || g.Project != "shop" || g.Flavor.RAMMB != 6144 || !g.Created.Before(began) || g.Deleted.Before(began) {
		t.Errorf("%+v of %+v", g, g.Flavor)
	}
}
