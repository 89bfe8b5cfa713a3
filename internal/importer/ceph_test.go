package importer

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

// realCeph reads what Ceph printed.
//
// Ceph 16 on memstore is the manual's healthy cluster, and under testdata the same with hci-1 down or out.
// Each host has hdd OSDs of 100 + 100 GiB (hci-3: 200 + 200) and an ssd of 50, which alone holds the pool vms.
//
// Ceph 18 on BlueStore is in reef, and with hci-1 down in reef-down. Three hosts each have an hdd and an ssd
// of 10 GiB. 96 MiB were written to vms, on ssd, and 64 MiB to volumes-data, which is EC 2+1 on hdd.
func realCeph(t testing.TB, names ...string) texts {
	t.Helper()
	files := texts{}
	for _, name := range names {
		for _, path := range []string{"testdata/ceph/" + name, "testdata/ceph/" + name + ".gz", "../../docs/examples/saved/ceph/" + name} {
			if data, err := readBytes(textfile.File{Name: path}); err == nil {
				files[name] = string(data)
			}
		}
		if files[name] == "" {
			t.Fatalf("no file %s", name)
		}
	}
	return files
}

func cephText(t testing.TB, name string) string { return realCeph(t, name)[name] }

func reefDown(t testing.TB, names string) texts {
	return realCeph(t, strings.Fields(regexp.MustCompile(`\S+`).ReplaceAllString(names, "reef-down/$0"))...)
}

func TestTrees(t *testing.T) {
	var cases []importCase
	for _, form := range []string{"osd-df-tree.json", "osd-df-tree.txt", "osd-tree.json", "osd-tree.txt"} {
		cases = append(cases,
			importCase{name: "down in " + form, files: realCeph(t, "hci-1-down/"+form), notes: []string{"are estimates; add `ceph report`"},
				want: []string{"{id: 5, host: hci-1, class: ssd, size_gb: 50", "hci-1, osds: 3, osds_down: 3, osd_type: hdd, osd_size_gb: 83.3"}},
			importCase{name: "out in " + form, files: realCeph(t, "hci-1-out/"+form, "hci-1-out/status.json"), without: []string{"osds_down"},
				want: []string{"{id: 5, host: hci-1, class: ssd, size_gb: 50, up: false, reweight: 0}", "hci-3, osds: 3, osd_type: hdd, osd_size_gb: 150"}})
	}
	tree, roots := cephText(t, "osd-df-tree.json"), cephText(t, "split-roots.json")
	healthy := []string{"{name: hci-2, osds: 3, osd_type: hdd, osd_size_gb: 83.33}", "{name: hci-3, osds: 3, osd_type: hdd, osd_size_gb: 150}"}
	const byDatacenter = `[{"rule_id": 1, "steps": [{"op": "take", "item": -1}, {"op": "chooseleaf_firstn", "num": 0, "type": "datacenter"}]}]`
	runCases(t, append(cases, []importCase{
		{name: "classes and codes by MAX AVAIL", files: realCeph(t, "hci-1-down/osd-df-tree.txt", "hci-1-down/df.txt"), want: []string{
			"device_health_metrics, replicas: 3, pg_num: 1", "vms, replicas: 3, device_class: ssd", "backups, ec: {k: 2, m: 1}, device_class: hdd",
			"volumes, replicas: 3, device_class: hdd, pg_num: 64, stored_gb: 0.09375, max_avail_gb: 316."}},
		{name: "a report without sizes", files: realCeph(t, "hci-1-out/report.json"),
			want: []string{"stored_gb: 0.046875", "{id: 3, host: hci-1, class: hdd, size_gb: 100, up: false, reweight: 0}", "pg_upmap_items:"}},
		{name: "healthy", files: texts{"t": tree}, want: healthy},
		{name: "nan", files: texts{"t": strings.Replace(tree, `"var":1,`, `"var":-nan,`, 1)}, want: healthy},
		{name: "under cephadm's chatter", files: texts{"t": "Inferring fsid 1\n\n" + tree}, want: healthy},
		{name: "out and still recovering", files: realCeph(t, "hci-1-out/osd-df-tree.json", "hci-1-down/status.json"), want: []string{"hci-1, osds: 3, osds_down: 3"}},
		{name: "two roots", files: texts{"t": roots}, want: []string{"name: hci-0, osds:", "name: hci-7, osds:"}},
		{name: "a host in two roots", without: []string{"hci-4", "host: hci-0-fast"}, want: []string{"name: hci-5, osds:", "name: hci-0-fast, type: host"},
			files: texts{"t": strings.NewReplacer(`"hci-4"`, `"hci-0-fast"`, `"hci-5"`, `"hci-5-fast"`).Replace(roots)}},
		{name: "data centres", files: realCeph(t, "stretch.json").with("r", byDatacenter), want: []string{"crush_rule: rule-1", "rack: dc1", "rack: dc2"}},
		{name: "destroyed and stray", files: texts{"t": osdTree}, notes: []string{"osd.3: destroyed", "osd.9: on no host"},
			want: []string{"{name: hci-0, osds: 2, osd_type: ssd, osd_size_gb: 2048, rack: r1}", "{name: hci-1, osds: 1, osd_size_gb: 1024}"}},
		{name: "destroyed among unlike disks", want: []string{"{id: 0, class: hdd, size_gb: 100", "{name: hci-0, osds: 2,"},
			files: texts{"t": strings.Replace(cephText(t, "hci-1-down/osd-tree.txt"), "osd.0       up", "osd.0 destroyed", 1)}},
		{name: "pasted from a web page", files: texts{"t": strings.ReplaceAll(plainTree, " ", "\u00a0")}, want: []string{"rack: r1}"}},
		{name: "plain, without classes", files: texts{"t": plainTree}, want: []string{"rack: r1}", "{name: hci-1, osds: 1, osd_size_gb: 1024}"}},
		{name: "no hosts", files: reefDown(t, "osd-df.txt osd-dump.json").with("s", "Host,Cores\na,4\n"), want: []string{"ec: {k: 2, m: 1}"},
			without: []string{"  map:"}, notes: []string{"do not say which host has which OSD"}},
		{name: "NVMe", want: []string{"{name: hci-0.lab, memory_mb: 257536, osds: 1, osd_type: nvme, osd_size_gb: 1000}"}, files: texts{"m": `[{"id": 0,
"hostname": "hci-0.lab", "mem_total_kb": "263716864", "bluestore_bdev_type": "ssd", "bluestore_bdev_size": "1073741824000", "devices": "nvme0n1"}, {"id": 2}]`}},
		// 600 GiB of hdd over weights of 0.09766 and 0.19531 TiB.
		{name: "weights that are no sizes", want: []string{"{id: 0, host: hci-0, class: hdd, size_gb: 60}"}, files: texts{
			"t": strings.ReplaceAll(tree, `"kb":`, `"x":`), "d": `{"stats": {"total_bytes": 1e12}, "stats_by_class": {"hdd": {"total_bytes": 644245094400}}, "pools": []}`}},
	}...))
}

// Ceph prints a STORED of 144 and 96 MiB, and a MAX AVAIL of 14 and 28 GiB, for what is 9.38 and 18.89 when it is healthy.
func TestADegradedClusterGivesItsHealthyFigures(t *testing.T) {
	for _, names := range []string{
		"report.json", "report.json df.json osd-df-tree.json", "osd-dump.json osd-crush-dump.json osd-df-tree.json df-detail.json",
		"osd-pool-ls-detail.json osd-df-tree.json df.json", "osd-df-tree.json df.json", "osd-df-tree.txt df.txt", "osd-tree.txt osd-df.txt df-detail.txt",
	} {
		c, err := ReadCeph(reefDown(t, names).open(), nil)
		if err != nil {
			t.Fatalf("%s: %v", names, err)
		}
		type figures struct {
			Class    string
			Width, K int
			StoredGB float64
		}
		for i, want := range map[int]figures{0: {"ssd", 3, 0, 96.0 / 1024}, 2: {"hdd", 3, 2, 64.0 / 1024}} {
			p := c.Pools[i]
			if strings.HasSuffix(names, ".txt") { // two digits do not tell these classes apart
				want.Class = p.Class
			}
			if diff := cmp.Diff(want, figures{p.Class, p.Width(), p.K, p.StoredGB}); diff != "" {
				t.Errorf("%s: %s: %s", names, p.Name, diff)
			}
			if healthy := []float64{0: 9.38, 2: 18.89}[i]; names != "report.json" && !cmp.Equal(healthy, *p.MaxAvailGB, cmpopts.EquateApprox(0.01, 0)) {
				t.Errorf("%s: %s has a MAX AVAIL of %g, not %g", names, p.Name, *p.MaxAvailGB, healthy)
			}
		}
	}
}

// The ssds hold 50 GiB of vms up to nearfull as osdmaptool places it, and 42 with hci-1 out. All OSDs would hold four times that.
func TestNoMixOfFilesCountsAnotherClassOrStopsAHealthyCluster(t *testing.T) {
	for _, names := range []string{
		"osd-df-tree.json", "hci-1-out/osd-tree.txt", "osd-df-tree.json pool-ls-detail.json", "hci-1-down/osd-tree.json hci-1-down/df.txt",
		"hci-1-down/osd-tree.json pool-ls-detail.json df-detail.json",
	} {
		c, err := ReadCeph(realCeph(t, strings.Fields(names)...).open(), nil)
		if err != nil {
			t.Fatalf("%s: %v", names, err)
		}
		layout, err := ceph.NewLayout(c.Cluster)
		if err != nil {
			t.Fatalf("%s: %v", names, err)
		}
		vms := max(slices.IndexFunc(c.Pools, func(p ceph.PoolSpec) bool { return p.Name == "vms" }), 0)
		if fits := ceph.NewRoom(layout).Pool(vms).FitsGB.Nearfull; fits < 40 || fits > 55 {
			t.Errorf("%s: %g GiB fit", names, fits)
		}
	}
	// Without a tree or sizes, the metadata still tells the hosts.
	files := reefDown(t, "osd-dump.json osd-metadata.json")
	files["reef-down/osd-metadata.json"] = strings.ReplaceAll(files["reef-down/osd-metadata.json"], "bluestore_bdev_size", "x")
	c, err := ReadCeph(files.open(), nil)
	if err != nil {
		t.Fatal(err)
	}
	layout, err := ceph.NewLayout(c.Cluster)
	if err != nil {
		t.Fatal(err)
	}
	if loss := layout.Lose(ceph.Outage{}, make([]float64, len(c.Pools)))[0]; loss.Inactive > 0 || ceph.NewRoom(layout).Pool(0).Known {
		t.Errorf("with two hosts of three up, and no sizes: %+v", loss)
	}
}

func TestMaps(t *testing.T) {
	report := cephText(t, "reef-down/report.json") // its checksum comes first
	bare := report[strings.Index(report, "{"):]
	whole := []string{
		"nearfull_ratio: 0.8\n", "mons: [hci-0]", "quota_gb: 5", "name: volumes-data, use: [volumes], ec: {k: 2, m: 1}, min_size: 2", "bulk: true, target_size_ratio: 0.5",
		"{id: 3, host: hci-1, class: ssd, size_gb: 10, up: false, flags: [noout]}", "pg_upmap_primaries:\n      - \"2.0 3\"", "hci-1, osds: 2, osds_down: 2",
	}
	edited := func(old, replacement string) texts {
		text := regexp.MustCompile(old).ReplaceAllString(bare, replacement)
		if text == bare {
			t.Fatalf("no %s in the report", old)
		}
		return texts{"r": text}
	}
	parts := reefDown(t, "osd-dump.json osd-crush-dump.json osd-metadata.json mon-dump.json")
	runCases(t, []importCase{
		{name: "report", files: texts{"r": report}, want: whole, without: []string{"estimates"}},
		{name: "checksum after", files: texts{"r": bare + "report 2625288048\n"}, want: whole},
		{name: "checksum on the last line", files: texts{"r": strings.TrimSpace(bare) + "report 2625288048\n"}, want: whole},
		{name: "its parts", files: parts, want: whole},
		{name: "its parts in one file", want: whole, files: texts{"all": "$ ceph mon dump -f json\n" + parts["reef-down/mon-dump.json"] + "dumped monmap epoch 1\n" +
			parts["reef-down/osd-crush-dump.json"] + parts["reef-down/osd-metadata.json"] + parts["reef-down/osd-dump.json"]}},
		{name: "inf", files: edited(`"score_acting": [\d.]+`, `"score_acting": inf`), want: whole},
		{name: "MSR", files: edited(`chooseleaf_indep`, `choosemsr`), want: []string{`"choosemsr 0 host"`}},
		{name: "steps without a name", files: edited(`"op": "set_choose_tries",\s*"num"`, `"opcode": 12, "arg1"`), want: []string{`"set_chooseleaf_vary_r 100"`}},
		{name: "stretch mode", files: edited(`(?s)"stretch_mode_enabled": false(.*?)"stretch_mode_bucket": 0`, `"stretch_mode_enabled": true$1"stretch_mode_bucket": 8`),
			want: []string{"stretch_mode: datacenter"}},
		{name: "no CRUSH map", files: reefDown(t, "osd-dump.json osd-tree.json"), notes: []string{"estimates; add `ceph osd crush dump -f json`"}},
		{name: "no OSD map", files: reefDown(t, "osd-crush-dump.json osd-pool-ls-detail.json"), notes: []string{"estimates; add `ceph osd dump -f json`"}},

		{name: "two epochs", files: realCeph(t, "reef/report.json", "reef-down/report.json"), want: whole, notes: []string{"reef/report.json: the OSD map is older"}},
		{name: "a tree of another time", files: realCeph(t, "reef/report.json", "reef-down/osd-tree.json"), want: []string{"osds_down: 2"}, notes: []string{"the worse is taken"}},
		{name: "two clusters", files: realCeph(t, "reef/report.json", "hci-1-out/report.json"), problem: "this is of the cluster"},
		{name: "another cluster's tree", files: realCeph(t, "reef/report.json", "osd-df-tree.json"), problem: "osd.2 is on hci-0 here and on hci-1"},
		{name: "another cluster's df", files: realCeph(t, "reef/report.json", "df-detail.json"), problem: `the pool "vms" has the id 2 here and 1`},
		{name: "a rule that is not there", files: edited(`"crush_rule": 3`, `"crush_rule": 9`), problem: "has the rule 9, which is not in"},
		{name: "a bucket in itself", files: edited(`"id": 0,(\s*"weight")`, `"id": -1,$1`), problem: "holds itself"},
		{name: "a wrong first value", files: texts{"d": strings.Replace(parts["reef-down/osd-dump.json"], `"epoch":`, `"epoch":[],"x":`, 1)}, problem: "epoch cannot be a list"},
		{name: "a wrong value", files: edited(`"pg_num": 8,`, `"pg_num": [],`), problem: "osdmap.pools.1.pg_num cannot be a list"},
	})
}

// The figures are those of `ceph config get osd.N osd_memory_target`. The two clusters differ only in that
// osd_memory_target_autotune is set, which ends the hold of a mask over the setting of one OSD.
func TestMemoryTargets(t *testing.T) {
	target := func(host string, a, b float64) string {
		return fmt.Sprintf("name: %s, osds: 2, osd_type: ssd, osd_memory_target_gb: %g,", host, (a+b)/2)
	}
	cluster := realCeph(t, "reef/report.json")
	runCases(t, []importCase{
		{name: "masks win", files: cluster.with("c", cephText(t, "reef-down/config-dump.json")), want: []string{
			"  osd_memory_target_gb: 6\n", `balancer: "off"`, "upmap_max_deviation: 1", target("hci-0", 3, 8), target("hci-1", 6, 3), target("hci-2", 5, 5)}},
		{name: "OSDs win", files: realCeph(t, "reef/report.json", "reef/config-dump.json"), want: []string{
			"osd_memory_target_autotune: true", target("hci-0", 3, 3), target("hci-1", 6, 3), target("hci-2", 2, 5)}},
	})
}

// A file that ends early must never pass for a smaller cluster.
func TestACutFileIsRefused(t *testing.T) {
	for name, text := range reefDown(t, "report.json osd-dump.json osd-crush-dump.json osd-df-tree.json df.json config-dump.json osd-metadata.json osd-df-tree.txt osd-tree.txt") {
		end := len(strings.TrimSpace(text))
		if strings.HasSuffix(name, ".txt") {
			end = strings.LastIndex(text, "osd.5") - 8
		}
		for cut := 40; cut < end; cut += 1 + end/150 {
			if _, err := ReadCeph(texts{name: text[:cut]}.open(), nil); err == nil || !strings.HasPrefix(err.Error(), name+":") {
				t.Fatalf("%s cut at %d: %v", name, cut, err)
			}
		}
	}
}

// recordedCases are the folders of golden's cases, whose maps use all that CRUSH has.
func recordedCases(t testing.TB) (cases [][]string) {
	folders, _ := filepath.Glob("../../golden/testdata/ceph/cases/*")
	for _, folder := range folders {
		cases = append(cases, []string{folder + "/osd-dump.json.gz", folder + "/crush-dump.json.gz", folder + "/osd-df.json.gz"})
	}
	if len(cases) == 0 {
		t.Fatal("no recorded cases")
	}
	return cases
}

func storedCluster(t *testing.T, options Options) (*ceph.Cluster, string) {
	t.Helper()
	result, err := Import(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	var problems diag.Problems
	problems.Add(result.WriteYAML(&text))
	cluster := inventory.CephCluster(document.Read("inventory", bytes.NewReader(text.Bytes()), &problems)[0].Ceph, &problems)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return cluster, text.String()
}

func TestTheInventoryKeepsTheWholeCluster(t *testing.T) {
	for _, paths := range recordedCases(t) {
		read, err := ReadCeph(nil, paths)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := storedCluster(t, Options{Found: paths})
		if diff := cmp.Diff(read.Cluster, stored); diff != "" {
			t.Errorf("%s: %s", paths[0], diff)
		}
	}
}

func TestAnonymizeKeepsPlacementAndNoName(t *testing.T) {
	files := reefDown(t, "report.json config-dump.json")
	for name, text := range files {
		files[name] = strings.NewReplacer("hci-", "acme-", `"default`, `"acme`, "ssd", "acmeflash", "vms", "nova-acme", "-data", "-acme", `"host"`, `"acmebox"`).Replace(text)
	}
	plain, _ := storedCluster(t, Options{Files: files.open()})
	renamed, text := storedCluster(t, Options{Files: files.open(), Anonymize: true})
	if left := regexp.MustCompile(`\S*(acme|dfb9b6ca)\S*`).FindAllString(text, -1); left != nil {
		t.Errorf("%q are left in:\n%s", left, text)
	}
	holds(t, text, "use: [ephemeral]", "name: volumes, replicas") // the name no longer tells the use
	before, err := ceph.NewMapping(plain)
	after, errAfter := ceph.NewMapping(renamed)
	if err != nil || errAfter != nil {
		t.Fatal(err, errAfter)
	}
	for pool := range plain.Pools {
		if diff := cmp.Diff(before.Up(pool), after.Up(pool)); diff != "" {
			t.Error(diff)
		}
	}
}

// FuzzCeph holds that whatever is imported is also loaded again and laid out. Its input is an edit to one of a mix
// of real files: given whole files, the fuzzer spends its time on shrinking them and rarely gets past the syntax.
func FuzzCeph(f *testing.F) {
	var mixes [][]string
	for mix, names := range []string{
		"osd-dump.json osd-crush-dump.json config-dump.json mon-dump.json", "osd-df-tree.json df-detail.json osd-pool-ls-detail.json",
		"osd-df-tree.txt df-detail.txt", "osd-tree.txt osd-df.txt df.txt", "osd-metadata.json osd-dump.json df.json", "report.json osd-tree.json",
	} {
		mixes = append(mixes, nil)
		for file, name := range strings.Fields(names) {
			mixes[mix] = append(mixes[mix], cephText(f, "reef-down/"+name))
			f.Add(uint8(mix), uint8(file), uint16(40), uint8(1), "0")
		}
	}
	word := regexp.MustCompile(`[\w.~-]+`)
	f.Fuzz(func(t *testing.T, mix, file uint8, at uint16, words uint8, replacement string) {
		chosen, files := mixes[int(mix)%len(mixes)], texts{}
		for i, text := range chosen {
			if i == int(file)%len(chosen) {
				spans := word.FindAllStringIndex(text, -1)
				spans = spans[int(at)%len(spans):]
				text = text[:spans[0][0]] + replacement + text[spans[min(int(words/16), len(spans)-1)][1]:]
			}
			files[fmt.Sprint(i)] = text
		}
		c, err := ReadCeph(files.open(), nil)
		if err != nil {
			return
		}
		var text bytes.Buffer
		var problems diag.Problems
		if (&document.Document{Ceph: c.Section}).WriteYAML(&text) != nil {
			return
		}
		if document.Read("inventory", bytes.NewReader(text.Bytes()), &problems); problems.Err() != nil {
			t.Errorf("%v\n%s", problems.Err(), text.Bytes())
		}
		if layout, err := ceph.NewLayout(c.Cluster); err == nil {
			for pool := range c.Pools {
				if left := ceph.NewRoom(layout).Pool(pool).LeftGB.Full; !(left >= 0) || math.IsInf(left, 0) {
					t.Errorf("%s has %g GiB left", c.Pools[pool].Name, left)
				}
			}
		}
	})
}

// BenchmarkReadCeph reads the folder that CEPH_CASE names, such as the generator's large case, or else a small one.
func BenchmarkReadCeph(b *testing.B) {
	paths := recordedCases(b)[0]
	if folder := os.Getenv("CEPH_CASE"); folder != "" {
		paths, _ = filepath.Glob(folder + "/*-d*.json*")
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ReadCeph(nil, paths); err != nil {
			b.Fatal(err)
		}
	}
}

// The lab's hci hosts report 4000 GiB each, and gpu-0 2000.
func TestDiskTotalsTellWhereGuestsDisksAre(t *testing.T) {
	cloud := func(df string) texts {
		return dumps(t, "*-list.csv", "inventory/*.json").with("t", realCeph(t, "osd-df-tree.json")["osd-df-tree.json"]).with("d", df)
	}
	const local = "storage: local, disk_gb: 2000"
	runCases(t, []importCase{
		{name: "Ceph's raw size", files: cloud(`{"stats": {"total_bytes": 4294967296000}, "pools": []}`),
			want: []string{"cores: 56, storage: ceph", local}, without: []string{"storage: local, disk_gb: 4000", "--storage"}},
		{name: "Ceph for volumes alone", files: cloud(`{"stats": {"total_bytes": 1e14}, "pools": [{"name": "volumes", "stats": {"bytes_used": 9}}]}`),
			without: []string{"storage: ceph"}, notes: []string{"keep guests' disks locally"}},
		{name: "Nova's pool is in use", files: cloud(`{"stats": {"total_bytes": 1e14}, "pools": [{"name": "vms", "stats": {"bytes_used": 9}}]}`),
			want: []string{"storage: ceph, disk_gb: 4000", local}, notes: []string{"--storage local"}},
	})
}

func TestMonitorsAreMatchedToHosts(t *testing.T) {
	const dump = `{"fsid": "f", "quorum": [0, 1], "mons": [{"rank": 0, "name": "a", "addr": "192.0.2.10:6789/0"},
{"rank": 1, "name": "b", "addr": "[2001:db8::11]:6789/0"}, {"rank": 2, "name": "c", "addr": "192.0.2.12:6789/0"}]}`
	const metadata = `[{"id": 0, "hostname": "n0", "mem_total_kb": "8388608", "front_addr": "[v2:192.0.2.10:6800/5,v1:192.0.2.10:6801/5]"},
{"id": 1, "hostname": "n1", "mem_total_kb": "8388608", "front_addr": "v2:[2001:db8::11]:6800/5"}]`
	runCases(t, []importCase{
		{name: "by their OSDs' address or their own", files: texts{"m": dump, "o": metadata, "s": "Host,Cores,IP\nn2,4,192.0.2.12\n"},
			want: []string{"mons: [n0, n1, n2]", "mons_down: [n2]"}},
		{name: "not by a shared address", files: texts{"m": dump, "s": "Host,Cores,IP\nn0,4,192.0.2.10\nn1,4,192.0.2.10\n"}, want: []string{"mons: [a, b, c]"}},
		{name: "no quorum is given", files: texts{"m": strings.Replace(dump, `"quorum": [0, 1],`, "", 1), "o": metadata}, without: []string{"mons_down"}},
	})
}

func TestACloudWhoseOSDsAreNotKnownMayHaveSome(t *testing.T) {
	const mayHave = "external: false"
	runCases(t, []importCase{
		{name: "lists alone", files: dumps(t, "hypervisor-list.csv"), want: []string{mayHave}},
		{name: "with Ceph's tree", files: dumps(t, "hypervisor-list.csv").with("t", osdTree), without: []string{mayHave}},
		{name: "said to have none", files: dumps(t, "hypervisor-list.csv").with("s", "Host,OSDs\nhci-0,0\n"), without: []string{mayHave}},
	})
	for storage, want := range map[string]bool{"": true, "ceph": true, "local": false} {
		if text := built(t, liveSet(1), storage).text; strings.Contains(text, mayHave) != want {
			t.Errorf("--storage %q gives:\n%s", storage, text)
		}
	}
}
