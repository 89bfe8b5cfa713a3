package golden

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/cmd"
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
	dirs, _ := filepath.Glob(cmp.Or(os.Getenv("CEPH_CASES"), "testdata/ceph/cases") + "/*")
	compared := 0
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { compared += checkCephLosses(t, dir) })
	}
	if t.Logf("%d scenarios compared", compared); compared < max(len(dirs), 1) {
		t.Error("too few")
	}
}
