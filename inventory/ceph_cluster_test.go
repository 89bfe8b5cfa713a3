package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

const storedCeph = `ceph:
  mons_down: [a]
  pools:
    - {name: vms, replicas: 2, crush_rule: any, pg_num: 32, pool_id: 3}
    - {name: old, replicas: 2, crush_rule: any, pg_num: 1, pool_id: 4}
  map:
    epoch: 7
    osds:
      - {id: 0, host: a, class: ssd}
      - {id: 1, host: b, class: ssd, size_gb: 500, reweight: 0.5, up: false}
    tunables: {choose_total_tries: 50}
    buckets:
      - {id: -1, name: default, type: root, items: [-2, -3], weights: [2, 0.00002]}
      - {id: -2, name: a, type: host, items: [0], weights: [2]}
      - {id: -3, name: b, type: host, items: [1], weights: [0.00002]}
    rules:
      - {id: 0, name: any, steps: [take default, chooseleaf_firstn 0 host, emit]}
    pg_upmap_items: [3.1c 0 1]
`

func mergedCeph(files ...string) (*document.Ceph, *ceph.Cluster, error) {
	var problems diag.Problems
	var documents []*document.Document
	for i, text := range files {
		documents = append(documents, document.Read(fmt.Sprint("f", i), strings.NewReader(text), &problems)...)
	}
	merged, _ := document.Merge(documents, &problems)
	cluster := CephCluster(merged.Ceph, &problems)
	return merged.Ceph, cluster, problems.Err()
}

func TestAStoredMapBecomesACluster(t *testing.T) {
	_, c, err := mergedCeph(storedCeph, "ceph: {pools: [{name: vms, quota_gb: 9}]}")
	if err != nil {
		t.Fatal(err)
	}
	want := []ceph.OSD{
		{Host: "a", Class: "ssd", Location: ceph.Location{"host": "a", "root": "default"}, SizeGB: 2048, Weight: 2 * crush.One, Reweight: crush.One, PrimaryAffinity: crush.One},
		{ID: 1, Host: "b", Class: "ssd", Location: ceph.Location{"host": "b", "root": "default"}, SizeGB: 500, Weight: 1, Reweight: crush.One / 2, PrimaryAffinity: crush.One, Down: true},
	}
	if diff := cmp.Diff(want, c.OSDs) + cmp.Diff([]ceph.Upmap{{PG: 28, Items: [][2]int{{0, 1}}}}, c.Pools[0].Upmaps); diff != "" {
		t.Error(diff)
	}
	if p := c.Pools[0]; !c.HasOSDMap || len(c.Pools) != 2 || p.QuotaGB != 9 || p.Root != "default" || p.FailureDomain != "host" {
		t.Errorf("%+v", c)
	}
}

func TestAnOverlayGivesAPoolANewRule(t *testing.T) {
	_, c, err := mergedCeph(storedCeph, "ceph: {pools: [{name: vms, failure_domain: osd}]}")
	if err != nil {
		t.Fatal(err)
	}
	want := crush.Rule{ID: 1, Name: "vms", Steps: []crush.Step{{Op: "take", Item: -1}, {Op: "choose_firstn", Type: "osd"}, {Op: "emit"}}}
	if diff := cmp.Diff(want, c.Crush.Rules[1], cmpopts.IgnoreFields(crush.Step{}, "Num")); diff != "" || c.Pools[0].CrushRule != 1 || c.Pools[0].Upmaps != nil {
		t.Errorf("%s%+v", diff, c.Pools[0])
	}
}

func TestASecondImportReplacesTheFirstAndKeepsAnOverlay(t *testing.T) {
	second := strings.NewReplacer("name: old", "name: new", "    pg_upmap_items: [3.1c 0 1]\n", "", "  mons_down: [a]\n", "").Replace(storedCeph)
	section, c, err := mergedCeph(storedCeph, "ceph: {pools: [{name: vms, quota_gb: 9}]}", second)
	if err != nil || len(c.Pools) != 2 || c.Pools[1].Name != "new" || c.Pools[0].QuotaGB != 9 || c.Pools[0].Upmaps != nil || section.MonsDown != nil {
		t.Errorf("%v %+v", err, c.Pools)
	}
}

func TestASecondImportEndsAnOutage(t *testing.T) {
	var problems diag.Problems
	text := storedCeph + "hosts: [{name: a, osds: 1, osds_down: 1}]\n---\n" + storedCeph + "hosts: [{name: a, osds: 1}]\n"
	if merged, _ := document.Merge(document.Read("f", strings.NewReader(text), &problems), &problems); merged.Hosts[0].OSDsDown != nil {
		t.Errorf("%s, %v", document.Text(merged.Hosts[0]), problems.Err())
	}
}

func TestMistakesInAStoredMapHaveTheirLines(t *testing.T) {
	for _, test := range [][3]string{
		{"crush_rule: any, pg_num: 32", "crush_rule: anny", `f0:4: crush_rule: `},
		{"crush_rule: any, pg_num: 32", "device_class: hdd", `f0:4: the pool "vms" would lie under "default~hdd"`},
		{"crush_rule: any, pg_num: 32", "failure_domain: rack", `f0:4: the pool "vms" is spread over each rack`},
		{"pool_id: 4", "pool_id: 3", "f0:5: pool_id: 3 is also"},
		{"pg_num: 1,", "pg_num: 1, pgp_num: 2,", "f0:5: pgp_num: 2 needs"},
		{"{id: 1,", "{id: 0,", "f0:10: osd.0 is listed twice"},
		{"items: [0]", "items: [-1]", "f0:13: under bucket"},
		{"items: [0]", "items: [-9]", "f0:13: under bucket"},
		{"items: [0]", "items: [0, 1]", `f0:14: bucket "a" has 2 items and 1 weights`},
		{"take default", "take other", `f0:17: rule "any" takes "other"`},
		{"firstn 0 host", "firstn host", `f0:17: rule "any": "chooseleaf_firstn host" is no step`},
		{"3.1c 0 1", "3.1c 0", `f0:18: pg_upmap_items: "3.1c 0" is not`},
	} {
		if _, _, err := mergedCeph(strings.Replace(storedCeph, test[0], test[1], 1)); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s gives %v, not %s", test[1], err, test[2])
		}
	}
}

// BenchmarkStoredMap reads 1,000 OSDs and 10,000 upmaps.
func BenchmarkStoredMap(b *testing.B) {
	var text strings.Builder
	text.WriteString("ceph:\n  pools: [{name: vms, pg_num: 32768}]\n  map:\n    osds:\n")
	for id := range 1000 {
		fmt.Fprintf(&text, "      - {id: %d, host: hci-%d, class: hdd, size_gb: 3726.02, used_gb: 1203.117}\n", id, id/10)
	}
	text.WriteString("    pg_upmap_items:\n")
	for pg := range 10_000 {
		fmt.Fprintf(&text, "      - \"1.%x %d %d\"\n", pg, pg%1000, (pg+1)%1000)
	}
	for b.Loop() {
		if _, _, err := mergedCeph(text.String()); err != nil {
			b.Fatal(err)
		}
	}
}
