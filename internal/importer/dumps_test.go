package importer

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/inventory"
)

// dumps reads what the real client printed for the lab.
func dumps(t testing.TB, patterns ...string) texts {
	t.Helper()
	files := texts{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob("testdata/dumps/" + pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no dumps match %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[strings.TrimPrefix(path, "testdata/dumps/")] = string(data)
		}
	}
	return files
}

func (files texts) with(name, text string) texts {
	files[name] = text
	return files
}

func mustImport(t *testing.T, files []inventory.File) (yaml, notes string) {
	t.Helper()
	yaml, notes, err := imported(files, &records.Set{})
	if err != nil {
		t.Fatal(err)
	}
	return yaml, notes
}

func TestAllFourFormsAgree(t *testing.T) {
	files := dumps(t, "*-list.json", "inventory/hci-0*.json")
	delete(files, "project-list.json") // it was saved in one form only
	want, _ := mustImport(t, files.open())
	for _, form := range []string{"yaml", "csv", "txt"} {
		got, _ := mustImport(t, dumps(t, "*-list."+form, "inventory/hci-0*."+form).open())
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s differs from JSON:\n%s", form, diff)
		}
	}
}

// describe lists what saved files can show of a cloud.
func describe(t *testing.T, yaml string) (lines []string) {
	t.Helper()
	cloud, err := inventory.Load(inventory.Input{Inventory: texts{"cloud.yaml": yaml}.open(), Precedence: inventory.AsConfigured})
	if err != nil {
		t.Fatal(err)
	}
	add := func(parts ...any) { lines = append(lines, fmt.Sprintln(parts...)) }
	for _, h := range cloud.Hosts {
		s, vgpus := h.Settings, h.Resources["VGPU"]
		for _, nested := range h.Providers {
			vgpus += nested.Resources["VGPU"]
		}
		add(h.Name, h.MemoryMB, h.Cores, h.DiskGB, h.Enabled, h.Up, h.Zone, h.IP, vgpus, h.Resources["CUSTOM_FPGA"], len(h.OtherUsage),
			s.ReservedMemoryMB.Value, s.ReservedCPUs.Value, s.ReservedDiskMB.Value, s.CPURatio.Value, s.RAMRatio.Value, s.DiskRatio.Value)
	}
	for _, a := range cloud.Aggregates {
		add(a.Name, a.Hosts, a.Metadata)
	}
	for _, f := range cloud.Flavors {
		add(f.Name, f.VCPUs, f.RAMMB, f.DiskGB, f.EphemeralGB, f.SwapMB, f.ExtraSpecs)
	}
	for _, i := range cloud.Instances {
		if i.Host != inventory.NoHost {
			add(i.ID, i.Name, cloud.Hosts[i.Host].Name, i.Flavor.Name, i.Image.Name)
		}
		if i.Group != nil {
			add(i.ID, i.Group.Name, i.Group.Policy, i.Group.MaxPerHost)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestDumpsGiveTheLabsTrueState(t *testing.T) {
	// The two further files are those that the notes ask for.
	files := dumps(t, "*.json", "inventory/*").
		with("deleted.csv", "Flavor,vCPUs,RAM (MB),Disk,Extra specs\nlegacy.medium,3,6144,30,hw:watchdog_action=reset\n").
		with("webs.json", `{"id": "d5895fa7-9d9f-400b-aa9a-45a826969eea", "name": "webs", "policy": "anti-affinity", "members": [], "rules": {"max_server_per_host": 3}}`)
	yaml, _ := mustImport(t, files.open())
	if diff := cmp.Diff(describe(t, dumps(t, "expected.yaml")["expected.yaml"]), describe(t, yaml)); diff != "" {
		t.Error(diff)
	}
}

func TestOrderOfFilesDoesNotMatter(t *testing.T) {
	files := dumps(t, "*.json", "*.csv", "inventory/*").with("tree", osdTree).with("facts", ansibleConsole).with("racks.csv", "Host,Rack\nHCI-4,r9\n")
	wantYAML, wantNotes := mustImport(t, files.open())
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		shuffled := files.open()
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		if yaml, notes := mustImport(t, shuffled); yaml != wantYAML || notes != wantNotes {
			t.Fatal(cmp.Diff(wantYAML+wantNotes, yaml+notes))
		}
	}
}

func TestGapsNameTheirCommands(t *testing.T) {
	inventoryOf := func(name string) string { return dumps(t, "inventory/"+name)["inventory/"+name] }
	runCases(t, []importCase{
		{name: "one page", files: dumps(t, "hypervisor-list.json", "flavor-list.json", "*-one-page.json"),
			notes: []string{"cut off at one page", "--limit -1", "--offset 20"}},
		{name: "one page by its usage", files: dumps(t, "hypervisor-list.json", "flavor-list.json", "server-list-one-page.json"),
			notes: []string{"vCPUs in use, so their list may be cut off"}},
		{name: "a whole list of round length", files: dumps(t, "*-list.json"), without: []string{"cut off"},
			notes: []string{"flavor is not listed: legacy", "reserves, ratios, disk and devices are not known"}},
		{name: "2.88", files: dumps(t, "hypervisor-list-2.88.json"), without: []string{"memory_mb"}, notes: []string{"2.87 hypervisor list --long"}},
		{name: "2.88 with Placement", files: dumps(t, "hypervisor-list-2.88.json", "inventory/*.json"), without: []string{"2.88"},
			want: []string{"name: old-0.lab.test, memory_mb: 128711, cores: 32", "resources: {VGPU: 4}"}},
		{name: "Placement alone", files: texts{"inventory-hci-0.json": inventoryOf("hci-0.lab.test.json")},
			want: []string{"name: hci-0, memory_mb: 262144", "reserved_host_memory_mb: 75000"}},
		{name: "inventory named by UUID", want: []string{"cpu_allocation_ratio: 8.214286"},
			files: dumps(t, "hypervisor-list.csv", "resource-provider-list.csv").with("5bf845e2-164f-4abf-bd20-6febe04d6a2f.json", inventoryOf("hci-0.lab.test.json"))},
		{name: "inventory of no provider", files: dumps(t, "hypervisor-list.csv").with("out.json", inventoryOf("hci-0.lab.test.json")),
			problem: "out.json: this list does not say which resource provider"},
		{name: "traits and a shared pool", want: []string{"traits: [CUSTOM_GOLD]", "{name: nfs-pool, hosts: [old-0]"}, without: []string{"shares with no"},
			files: dumps(t, "*-list.csv", "inventory/*.json").with("traits/hci-0.json", `[{"name": "CUSTOM_GOLD"}]`).
				with("traits/nfs-pool.csv", "name\nMISC_SHARES_VIA_AGGREGATE\n").
				with("aggregates/nfs-pool.json", `[{"uuid": "00000000-0000-4000-8000-000000000001"}]`).
				with("aggregates/old-0.json", `[{"uuid": "00000000-0000-4000-8000-000000000001"}]`)},
		{name: "a provider with nothing", without: []string{"no rows", "3b_00_0: a nested"}, notes: []string{"d8_00_0: a nested provider"},
			files: dumps(t, "*-list.csv", "inventory/gpu-0.lab.test.json").with("inventory/gpu-0.lab.test_pci_0000_3b_00_0.json", "[]\n")},
		{name: "servers without --long", files: dumps(t, "hypervisor-list.csv").with("s", "ID,Name,Status,Networks,Image,Flavor\n1,a,ACTIVE,,i,f\n"),
			notes: []string{"s: the list does not show where guests run"}},
		{name: "only dedicated CPUs", files: texts{"h": "Hypervisor Hostname,State,vCPUs Used,vCPUs,Memory MB\npin-0,up,30,0,65536\n"},
			want: []string{"{name: pin-0, memory_mb: 65536, cores: 0, up: true, resources: {PCPU: 30}}"}, notes: []string{"only dedicated CPUs"}},
		{name: "a deleted flavor is sized by Placement", files: dumps(t, "*-list.json", "inventory/*.json"), without: []string{"other_usage"},
			want: []string{"host: hci-2, flavor: {name: deleted, vcpus: 3, ram_mb: 6144, disk_gb: 0, ephemeral_gb: 30}"}},
		{name: "running guests show a group's rule and a host's trait", files: dumps(t, "*.json", "inventory/*.json"),
			want: []string{"policy: anti-affinity, max_server_per_host: 3}", "traits: [CUSTOM_GOLD]"}},
		{name: "but a group that is shown to have no rule is broken", without: []string{"max_server_per_host"}, files: dumps(t, "*.json").
			with("webs", `{"id": "d5895fa7-9d9f-400b-aa9a-45a826969eea", "name": "webs", "policy": "anti-affinity", "members": [], "rules": {}}`)},
		{name: "a flavor is not sized from one page of servers", files: dumps(t, "hypervisor-list.json", "flavor-list.json", "server-list-one-page.json", "inventory/*.json"),
			without: []string{"name: deleted"}},
		{name: "a newer client's server list", want: []string{"host: hci-0.lab.test, flavor: db, project: p1", "hints: {different_host: [a]}"},
			files: dumps(t, "hypervisor-list.csv", "flavor-list.csv").with("s", `[
{"ID": "a", "Name": "a", "Status": "ACTIVE", "Networks": {}, "Flavor": "db", "Host": "hci-0.lab.test", "Scheduler Hints": {}, "Project ID": "p1"},
{"ID": "b", "Name": "b", "Status": "ACTIVE", "Networks": {}, "Flavor": "db", "Host": "hci-1.lab.test", "Scheduler Hints": {"different_host": ["a"]}}]`)},
		{name: "servers without projects", notes: []string{"no column Project ID", "-c 'Project ID'"}, files: dumps(t, "hypervisor-list.csv", "flavor-list.csv").
			with("s", "ID,Name,Status,Flavor,Host\n1,a,ACTIVE,db,hci-0\n")},
		{name: "servers with projects", without: []string{"projects are not known"}, files: dumps(t, "hypervisor-list.csv", "flavor-list.csv").
			with("s", "ID,Name,Status,Flavor,Host,Project ID\n1,a,ACTIVE,db,hci-0,p1\n")},
		{name: "booted from a volume", want: []string{"boot_from_volume: true"}, files: dumps(t, "hypervisor-list.csv", "flavor-list.csv").
			with("s", "ID,Name,Status,Image Name,Flavor,Host\n1,a,ACTIVE,N/A (booted from volume),db,hci-0\n")},
		{name: "wrapped table", problem: "h:5: State is empty", files: texts{"h": `+---------------------+-------+
| Hypervisor Hostname | State |
+---------------------+-------+
| a-very-long-name.la | up    |
| b.test              |       |
+---------------------+-------+`}},
	})
}

func TestJoiningByName(t *testing.T) {
	const twoSites = "Hypervisor Hostname,vCPUs,Memory MB\nn1.east.test,8,8192\nn1.west.test,8,8192\n"
	runCases(t, []importCase{
		{name: "short name of two hosts", files: texts{"h": twoSites, "r": "Host,Rack\nn1,r1\n"}, problem: `r:2: "n1" could be any of n1.east.test, n1.west.test`},
		{name: "full name in any case", files: texts{"h": twoSites, "r": "Host,Rack\nN1.West.Test.,r1\n"}, want: []string{"n1.west.test, memory_mb: 8192, cores: 8, rack: r1"}},
		{name: "short name of two new hosts", files: texts{"a": "Host,Rack\nn1,r1\n", "b": "Host,Cores\nn1.east,4\nn1.west,4\n"}, problem: "could be any of"},
		{name: "another domain", files: texts{"a": "Host,Cores\nn1.east,4\nn1.west,8\n"}, want: []string{"n1.east, cores: 4", "n1.west, cores: 8"}, notes: []string{"two hosts"}},
		{name: "addresses", files: texts{"a": "Host,Cores\n10.0.0.1,4\n10.0.0.2,8\n"}, want: []string{"10.0.0.2, cores: 8"}, without: []string{"two hosts"}},
		{name: "Ansible's full name decides", want: []string{"n1.west.test, memory_mb: 8192, cores: 8, ip: 192.0.2.1"}, files: texts{"h": twoSites,
			"f": `{"hostname": "n1", "fqdn": "n1.west.test", "memtotal_mb": 8192, "processor_vcpus": 8, "default_ipv4": {"address": "192.0.2.1"}}`}},
		{name: "OpenStack wins", files: texts{"h": twoSites, "r": "Host,Cores\nn1.east,4\n"}, notes: []string{"Cores is 8 by OpenStack and 4 by a spreadsheet"}, without: []string{"cores: 4"}},
		{name: "a count meets its hosts", files: texts{"s": "Node type,Count,RAM (GB),Cores\nhci,2,256,56\n", "t": osdTree},
			want: []string{"hci-0, memory_mb: 262144, cores: 56, osds: 2", "hci-1, memory_mb: 262144, cores: 56, osds: 1"}},
		{name: "storage-only host", files: texts{"h": twoSites, "t": osdTree, "s": "Host,RAM (GB),Cores\nhci-0,64,8\n"},
			want: []string{"hci-0, memory_mb: 65536, cores: 0, osds: 2", "hci-1, cores: 0, osds: 1"}, notes: []string{"hci-1: holds OSDs but is no hypervisor, so it is written as storage only"}},
	})
}

func TestCephAddsToALiveImport(t *testing.T) {
	set := &records.Set{CapturedAt: time.Unix(1e9, 0), Hypervisors: []*records.Hypervisor{
		{Nodename: "hci-0.lab.test", Host: "compute-a", VCPUs: new(int64(56)), MemoryMB: new(int64(262144))},
	}}
	yaml, notes, err := imported(texts{"tree": osdTree}.open(), set)
	if err != nil {
		t.Fatal(err)
	}
	holds(t, yaml, "name: compute-a", "osds: 2", "rack: r1")
	if strings.Contains(notes, "openstack ") {
		t.Errorf("the notes ask for what the live import has:\n%s", notes)
	}
}

func BenchmarkServerList(b *testing.B) {
	var hosts, servers strings.Builder
	hosts.WriteString("Hypervisor Hostname,State,vCPUs,Memory MB\n")
	for i := range 5000 {
		fmt.Fprintf(&hosts, "hci-%d.lab.test,up,56,262144\n", i)
	}
	for i := range 100_000 {
		fmt.Fprintf(&servers, `,{"ID": "%036d", "Name": "guest-%d", "Status": "ACTIVE", "Task State": null, "Power State": 1, "Networks": {"n": ["192.0.2.1"]},
"Image Name": "debian", "Image ID": "1", "Flavor Name": "m1.small", "Flavor ID": "2", "Availability Zone": "nova", "Host": "hci-%d", "Properties": {}}`, i, i, i%5000)
	}
	files := dumps(b, "flavor-list.json").with("hosts", hosts.String()).with("servers", "["+servers.String()[1:]+"]")
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := imported(files.open(), &records.Set{}); err != nil {
			b.Fatal(err)
		}
	}
}

// The true figures are in expected.yaml: hci-0 reserves 75000 MiB and its guests hold 79872; hci-4 reserves 512.
func TestTheHypervisorListsUsedFiguresStandInForPlacement(t *testing.T) {
	runCases(t, []importCase{{
		name: "with the guests, they give the reserve", files: dumps(t, "hypervisor-list.csv", "server-list.csv", "flavor-list.csv"),
		want: []string{
			"hci-0.lab.test, memory_mb: 262144, cores: 56, reserved_host_memory_mb: 75000,",
			"hci-4.lab.test, memory_mb: 262144, cores: 56, reserved_host_memory_mb: 512,",
			"hci-2.lab.test, memory_mb: 262144, cores: 56, up: true, ip: 127.0.0.1, other_usage: {MEMORY_MB: 80632, VCPU: 3}", // a guest has lost its flavor: 6144 + 75000 - 512
		},
		notes: []string{"is kept as other_usage: hci-2, gpu-0"},
	}, {
		name: "alone, they keep a busy host from looking empty", files: dumps(t, "hypervisor-list.txt"),
		want: []string{"other_usage: {MEMORY_MB: 154360, VCPU: 23}", "other_usage: {MEMORY_MB: 110592, VCPU: 54}"}, notes: []string{"counts twice"},
	}})
}

func TestTheCalculatorsReserveIsNotCountedTwice(t *testing.T) {
	yaml, _ := mustImport(t, dumps(t, "hypervisor-list.json").with("osds.csv", "Host,OSDs\nhci-0,10\n").open())
	cloud, err := inventory.Load(inventory.Input{Inventory: texts{"cloud.yaml": yaml}.open()})
	if err != nil {
		t.Fatal(err)
	}
	if h := cloud.Hosts[0]; h.Settings.ReservedMemoryMB.Value+h.OtherUsage[inventory.MemoryMB] != 75000+79872 {
		t.Errorf("%s reserves %d MiB beside %v", h.Name, h.Settings.ReservedMemoryMB.Value, h.OtherUsage)
	}
}

func TestHypervisorShowTellsThatAHostIsDisabled(t *testing.T) {
	runCases(t, []importCase{{
		name: "JSON", want: []string{"enabled: false, up: true"}, without: []string{"taken to be enabled"},
		files: texts{"h": `{"hypervisor_hostname": "a", "id": 1, "memory_mb": 8192, "vcpus": 4, "state": "up", "status": "disabled"}`},
	}})
}

func TestAListThatIsNotUTF8IsNeverSkipped(t *testing.T) {
	for _, test := range []struct {
		name, text string
		skipped    bool
	}{
		{"guests.CSV", "M\xfcller\n", false},
		{"servers.json", "{\"a\": \"\xfc\"}", false},
		{"guests.txt", "Guest;Flavor;Host\r\nm\xfcller;m1.small;a\r\n", false},
		{"servers", "[{\"Name\": \"m\xfcller\"}]", false},
		{"servers.txt", "+------+\n| Name |\n+------+\n| \xfc |\n+------+\n", false},
		{"README", "Gr\xfc\xdfe\n", true},
		{"rack.png", "\x89PNG\r\n\x1a\n\x00\x00", true},
	} {
		path := filepath.Join(t.TempDir(), test.name)
		if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, skipped, err := readFiles(nil, []string{path}, false, readers)
		if (err == nil) != test.skipped || !strings.Contains(fmt.Sprint(skipped, err), "not UTF-8") {
			t.Errorf("%s: skipped %v, error %v", test.name, skipped, err)
		}
	}
}
