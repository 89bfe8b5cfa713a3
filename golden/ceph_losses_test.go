package golden

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"gopkg.in/yaml.v3"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
	"github.com/novacalc/novacalc/cmd"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// cephCloud imports a case, and gives the flags that ask about it with room for guests on every host.
func cephCloud(t *testing.T, dir string, c *ceph.Cluster) []string {
	t.Helper()
	var imported, messages bytes.Buffer
	if status := cmd.Main([]string{"import", dir}, nil, &imported, &messages); status != 0 {
		t.Fatal(&messages)
	}
	hosts, seen := "hosts:\n", map[string]bool{"": true}
	for _, o := range c.OSDs {
		if !seen[o.Host] {
			seen[o.Host], hosts = true, hosts+fmt.Sprintf("- {name: %s, ram_gb: 512, cores: 128}\n", o.Host)
		}
	}
	path := filepath.Join(t.TempDir(), "cloud.yaml")
	if err := os.WriteFile(path, []byte(hosts+"---\n"+imported.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{"-i", path, "-o", "json"}
}

func answerOf(t *testing.T, into any, args ...string) {
	t.Helper()
	var out, messages bytes.Buffer
	cmd.Main(args, nil, &out, &messages)
	if err := json.Unmarshal(out.Bytes(), into); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, &messages)
	}
}

type judgedLoss struct {
	Domains []string `json:"domains"`
	Ceph    struct {
		Pools []ceph.PoolLoss `json:"pools"`
	} `json:"ceph"`
}

// failoverOf finds a loss among failover's cases. It is nil unless the loss is one of whole hosts.
func failoverOf(t *testing.T, flags []string, c *ceph.Cluster, lost []string) *judgedLoss {
	osds, hosts := osdsUnder(c, lost...), []string{}
	for _, osd := range osds {
		if !slices.Contains(hosts, c.OSDs[osd].Host) {
			hosts = append(hosts, c.OSDs[osd].Host)
		}
	}
	for i, o := range c.OSDs {
		if slices.Contains(hosts, o.Host) != slices.Contains(osds, i) || o.Host == "" && slices.Contains(osds, i) {
			return nil
		}
	}
	wanted, how := "", []string{"--tolerate", "0"}
	for _, host := range hosts {
		how = append(how, "--down", host)
	}
	inRacks := !slices.ContainsFunc(c.OSDs, func(o ceph.OSD) bool { return o.Location["rack"] == "" })
	switch {
	case len(hosts) == 1:
		wanted, how = hosts[0], nil
	case inRacks && len(lost) == 1 && c.OSDs[osds[0]].Location["rack"] == lost[0]:
		wanted, how = lost[0], []string{"--domain", "rack"}
	}
	var answer struct {
		Cases []judgedLoss `json:"cases"`
	}
	answerOf(t, &answer, slices.Concat([]string{"failover"}, flags, how)...)
	at := slices.IndexFunc(answer.Cases, func(c judgedLoss) bool { return wanted == "" || c.Domains[0] == wanted })
	if at < 0 {
		t.Fatalf("no case for %v", lost)
	}
	return &answer.Cases[at]
}

// checkCephLosses holds failover to osdmaptool, and counts the losses that it compared.
func checkCephLosses(t *testing.T, dir string) (compared int) {
	var expected struct {
		Scenarios []struct {
			State string                `json:"state"`
			Lost  []string              `json:"lost"`
			Pools map[string]placedPool `json:"pools"`
		} `json:"scenarios"`
	}
	readCephJSON(t, dir, "expected.json", &expected)
	c := mapCeph(t, dir, cephCaseFiles...).Cluster()
	flags := cephCloud(t, dir, c)
	// failover also rebuilds the OSDs that are down already, which osdmaptool leaves in.
	degraded := slices.ContainsFunc(c.OSDs, func(o ceph.OSD) bool { return o.Down && o.Reweight > 0 })
	for _, scenario := range expected.Scenarios[1:] {
		loss := failoverOf(t, flags, c, scenario.Lost)
		if loss == nil || scenario.State == "out" && degraded {
			continue
		}
		for _, got := range loss.Ceph.Pools {
			want := scenario.Pools[got.Pool]
			if scenario.State == "down" && (got.Undersized != want.Undersized || got.Inactive != want.Inactive) ||
				scenario.State == "out" && (got.Moved != want.Moved || got.StayUndersized != want.Undersized) {
				t.Errorf("%v %s: %+v; osdmaptool has %d undersized, %d inactive and %d moved", scenario.Lost, scenario.State, got, want.Undersized, want.Inactive, want.Moved)
			}
		}
		compared += min(len(loss.Ceph.Pools), 1)
	}
	return compared
}

func TestFailoverAgreesWithOsdmaptool(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/ceph/cases/*")
	compared := 0
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { compared += checkCephLosses(t, dir) })
	}
	if t.Logf("%d scenarios compared", compared); compared < max(len(dirs), 1) {
		t.Error("too few")
	}
}

// The racks case has four or five racks. One host of it is in Nova, and the map alone lists the others.
func TestHostsThatOnlyTheMapListsAreLostToo(t *testing.T) {
	const dir = "testdata/ceph/cases/racks"
	c := mapCeph(t, dir, cephCaseFiles...).Cluster()
	all := cephCloud(t, dir, c)
	var stored struct {
		Ceph yaml.Node `yaml:"ceph"`
	}
	text, _ := os.ReadFile(all[1])
	_, imported, _ := bytes.Cut(text, []byte("---\n"))
	if err := yaml.Unmarshal(imported, &stored); err != nil {
		t.Fatal(err)
	}
	text, _ = yaml.Marshal(&stored)
	path := filepath.Join(t.TempDir(), "one.yaml")
	text = fmt.Appendf(text, "hosts: [{name: %s, rack: %s, ram_gb: 512, cores: 128}]\n", c.OSDs[0].Host, c.OSDs[0].Location["rack"])
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	last := c.OSDs[len(c.OSDs)-1]
	for _, lost := range []string{last.Host, last.Location["rack"], c.OSDs[0].Location["rack"]} {
		got, want := failoverOf(t, []string{"-i", path, "-o", "json"}, c, []string{lost}), failoverOf(t, all, c, []string{lost})
		if !slices.Equal(got.Ceph.Pools, want.Ceph.Pools) || got.Ceph.Pools[0].Undersized == 0 {
			t.Errorf("without %s: %+v, and with every host listed %+v", lost, got, want)
		}
	}
}

// Every batch, and the worst further failure, is checked against the PGs' up sets.
func TestRollGoesByEachHostsOwnPGs(t *testing.T) {
	shared := 0
	for _, kind := range []string{"racks", "split-roots", "ec42", "twelve-hosts"} {
		dir := "testdata/ceph/cases/" + kind
		m, monitors := mapCeph(t, dir, cephCaseFiles...), filepath.Join(t.TempDir(), "mons.yaml")
		if err := os.WriteFile(monitors, []byte("ceph: {mons: [m-0, m-1, m-2]}"), 0o600); err != nil {
			t.Fatal(err)
		}
		var rollout plan.Rollout
		answerOf(t, &rollout, slices.Concat([]string{"roll"}, cephCloud(t, dir, m.Cluster()), []string{"-i", monitors})...)
		inactive := func(hosts ...string) (pgs int) {
			for p, pool := range m.Cluster().Pools {
				for _, up := range m.Up(p) {
					if len(slices.DeleteFunc(up, func(id int) bool { return id == crush.None || slices.Contains(hosts, m.Cluster().OSDs[id].Host) })) < pool.CopiesForIO() {
						pgs++
					}
				}
			}
			return pgs
		}
		for _, batch := range rollout.Batches {
			worst := 0
			for _, o := range m.Cluster().OSDs {
				worst = max(worst, inactive(append([]string{o.Host}, batch.Hosts...)...))
			}
			if shared += len(batch.Hosts) - 1; inactive(batch.Hosts...) > 0 || batch.OneMore.Inactive != worst {
				t.Errorf("%s: %v stop %d PGs, and one more host %d; roll says %+v", kind, batch.Hosts, inactive(batch.Hosts...), worst, batch.OneMore)
			}
		}
	}
	if shared == 0 {
		t.Error("no two hosts stop together")
	}
}
