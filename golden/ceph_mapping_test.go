package golden

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/textfile"
)

// cephFile reads one of a case's files, which may be gzipped.
func cephFile(t testing.TB, dir, name string) []byte {
	t.Helper()
	path := filepath.Join(dir, name)
	if data, err := os.ReadFile(path); err == nil {
		return data
	}
	packed, err := os.ReadFile(path + ".gz")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readCephJSON(t testing.TB, dir, name string, into any) {
	t.Helper()
	if err := json.Unmarshal(cephFile(t, dir, name), into); err != nil {
		t.Fatal(err)
	}
}

// mapCeph reads Ceph's files as the product does.
func mapCeph(t testing.TB, dir string, names ...string) *ceph.Mapping {
	t.Helper()
	var files []textfile.File
	for _, name := range names {
		files = append(files, textfile.File{Name: name, Data: bytes.NewReader(cephFile(t, dir, name))})
	}
	read, err := importer.ReadCeph(files, nil)
	if err != nil {
		t.Fatal(err)
	}
	layout, err := ceph.NewLayout(read.Cluster)
	if err != nil {
		t.Fatal(err)
	}
	mapping, exact := layout.(*ceph.Mapping)
	if !exact {
		t.Fatalf("both maps gave an estimate: %s", layout.Estimated())
	}
	return mapping
}

var cephCaseFiles = []string{"osd-dump.json", "crush-dump.json", "osd-df.json"}

// osdsUnder lists the OSDs that bear one of these names, or lie in a bucket that does.
func osdsUnder(c *ceph.Cluster, names ...string) (osds []int) {
	for i, o := range c.OSDs {
		own := append(slices.Collect(maps.Values(o.Location)), fmt.Sprint("osd.", o.ID))
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(own, name) }) {
			osds = append(osds, i)
		}
	}
	return osds
}

// placedPool is what osdmaptool says of a pool, as golden/ceph/README.md describes it.
type placedPool struct {
	UpSHA256   string         `json:"up_sha256"`
	FirstUp    [][]int        `json:"first_up"`
	Undersized int            `json:"undersized"`
	Inactive   int            `json:"inactive"`
	PGsPerOSD  map[string]int `json:"pgs_per_osd"`
	Moved      int            `json:"moved"`
}

func placed(m *ceph.Mapping, pool int, loss ceph.PoolLoss) placedPool {
	up, sum := m.Up(pool), sha256.New()
	for _, osds := range up {
		ids := make([]string, len(osds))
		for i, id := range osds {
			ids[i] = strconv.Itoa(id)
		}
		sum.Write([]byte(strings.Join(ids, ",") + "\n"))
	}
	counts := map[string]int{}
	for _, share := range m.Shares(pool) {
		counts[strconv.Itoa(m.Cluster().OSDs[share.OSD].ID)] = share.PGs
	}
	return placedPool{fmt.Sprintf("%x", sum.Sum(nil)), up[:min(8, len(up))], loss.Undersized, loss.Inactive, counts, loss.Moved}
}

func checkCephCase(t *testing.T, dir string) {
	var expected struct {
		Scenarios []struct {
			State string   `json:"state"`
			Lost  []string `json:"lost"`
			Pools map[string]struct {
				placedPool
				Fits       ceph.Sizes  `json:"fits_bytes"`
				FitsByHash *ceph.Sizes `json:"fits_bytes_by_hash"`
			} `json:"pools"`
		} `json:"scenarios"`
	}
	readCephJSON(t, dir, "expected.json", &expected)
	now := mapCeph(t, dir, cephCaseFiles...)
	c := now.Cluster()
	if len(expected.Scenarios) == 0 || len(expected.Scenarios[0].Pools) != len(c.Pools) {
		t.Fatalf("read %d pools, which expected.json does not list", len(c.Pools))
	}
	stored := make([]float64, len(c.Pools))
	for _, scenario := range expected.Scenarios {
		outage := ceph.Outage{Down: osdsUnder(c, scenario.Lost...)}
		if scenario.State == "out" {
			outage = ceph.Outage{Out: outage.Down}
		}
		after, losses := now.After(outage), now.Lose(outage, stored)
		settled, room := after.Lose(ceph.Outage{}, stored), ceph.NewRoom(after)
		for i, pool := range c.Pools {
			want, loss := scenario.Pools[pool.Name], losses[i]
			if scenario.State == "out" {
				loss.Undersized, loss.Inactive = settled[i].Undersized, settled[i].Inactive
			}
			if diff := cmp.Diff(want.placedPool, placed(after, i, loss)); diff != "" {
				t.Errorf("%s with %v %s (-osdmaptool +novacalc):\n%s", pool.Name, scenario.Lost, scenario.State, diff)
			}
			if want.FitsByHash != nil {
				want.Fits = *want.FitsByHash
			}
			if got := room.Pool(i).FitsGB.Full; want.Fits.Full > 0 && math.Abs(got*(1<<30)/want.Fits.Full-1) > 1e-6 {
				t.Errorf("%s with %v %s holds %v GiB, want %v", pool.Name, scenario.Lost, scenario.State, got, want.Fits.Full/(1<<30))
			}
		}
	}
}

func TestRecordedCephCases(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/ceph/cases/*")
	if len(dirs) == 0 {
		t.Fatal("no cases")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { checkCephCase(t, dir) })
	}
}

// checkLiveCeph predicts, from the healthy maps alone, what a real cluster did when hci-1 went down and then out.
func checkLiveCeph(t *testing.T, dir string) {
	healthy := mapCeph(t, filepath.Join(dir, "healthy"), "osd-dump.json", "crush-dump.json")
	c := healthy.Cluster()
	lost := osdsUnder(c, "hci-1")
	for state, outage := range map[string]ceph.Outage{"healthy": {}, "hci-1-down": {Down: lost}, "hci-1-out": {Out: lost}} {
		dir, predicted := filepath.Join(dir, state), healthy.After(outage)
		var live struct {
			PGs []struct {
				ID string `json:"pgid"`
				Up []int  `json:"up"`
			} `json:"pg_stats"`
		}
		readCephJSON(t, dir, "pgs-brief.json", &live)
		want := map[string][]int{}
		for _, pg := range live.PGs {
			want[pg.ID] = pg.Up
		}
		for how, m := range map[string]*ceph.Mapping{"predicted": predicted, "read": mapCeph(t, dir, "osd-dump.json", "crush-dump.json")} {
			got := map[string][]int{}
			for i, pool := range m.Cluster().Pools {
				for pg, up := range m.Up(i) {
					got[fmt.Sprintf("%d.%x", pool.ID, pg)] = up
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, %s (-Ceph +novacalc):\n%s", state, how, diff)
			}
			checkOKToStop(t, dir, m, "hci-2")
			checkOKToStop(t, dir, m, "hci-2", "hci-3")
		}
	}
}

func checkOKToStop(t *testing.T, dir string, m *ceph.Mapping, hosts ...string) {
	t.Helper()
	var answer struct {
		OK       bool     `json:"ok_to_stop"`
		Inactive []string `json:"bad_become_inactive"`
	}
	readCephJSON(t, dir, "ok-to-stop-"+strings.Join(hosts, "-")+".json", &answer)
	down, inactive := osdsUnder(m.Cluster(), hosts...), 0
	for _, loss := range m.Lose(ceph.Outage{Down: down}, make([]float64, len(m.Cluster().Pools))) {
		inactive += loss.Inactive
	}
	if m.Stops(down) == answer.OK || inactive != len(answer.Inactive) {
		t.Errorf("%s: stopping %v stops PGs: %v, %d of them; Ceph says %d", dir, hosts, m.Stops(down), inactive, len(answer.Inactive))
	}
}

func TestRecordedLiveCeph(t *testing.T) { checkLiveCeph(t, "testdata/ceph/live") }
