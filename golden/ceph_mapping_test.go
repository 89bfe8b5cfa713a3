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
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/cmd"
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

// answeredPool is what the ceph command says of a pool.
type answeredPool struct {
	placedPool
	Name   string     `json:"name"`
	FitsGB ceph.Sizes `json:"fits_gb"`
	Up     [][]*int   `json:"up"`
}

// askCeph runs the ceph command, and puts the up sets as expected.json has them.
func askCeph(t *testing.T, args ...string) (pools []answeredPool, status int) {
	t.Helper()
	var out, messages bytes.Buffer
	var answer struct {
		Pools []answeredPool `json:"pools"`
	}
	status = cmd.Main(append([]string{"ceph", "--pgs", "-o", "json"}, args...), nil, &out, &messages)
	if err := json.Unmarshal(out.Bytes(), &answer); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, &messages)
	}
	for i := range answer.Pools {
		pool, sum := &answer.Pools[i], sha256.New()
		for pg, set := range pool.Up {
			ids, words := make([]int, len(set)), make([]string, len(set))
			for j, id := range set {
				if ids[j] = math.MaxInt32; id != nil {
					ids[j] = *id % math.MaxInt32 // a missing shard must be null
				}
				words[j] = strconv.Itoa(ids[j])
			}
			if sum.Write([]byte(strings.Join(words, ",") + "\n")); pg < 8 {
				pool.FirstUp = append(pool.FirstUp, ids)
			}
		}
		pool.UpSHA256 = fmt.Sprintf("%x", sum.Sum(nil))
	}
	return answer.Pools, status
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
	if len(expected.Scenarios) == 0 {
		t.Fatal("expected.json has no scenarios")
	}
	for _, scenario := range expected.Scenarios {
		args, inactive := []string{dir}, 0
		for _, name := range scenario.Lost {
			args = append(args, "--"+scenario.State, name)
		}
		pools, status := askCeph(t, args...)
		for _, got := range pools {
			want := scenario.Pools[got.Name]
			if diff := cmp.Diff(want.placedPool, got.placedPool); diff != "" {
				t.Errorf("%s with %v (-osdmaptool +novacalc):\n%s", got.Name, args, diff)
			}
			if inactive += want.Inactive; want.FitsByHash != nil {
				want.Fits = *want.FitsByHash
			}
			wantGB := ceph.Sizes{Nearfull: want.Fits.Nearfull / (1 << 30), Backfillfull: want.Fits.Backfillfull / (1 << 30), Full: want.Fits.Full / (1 << 30)}
			// An upmap may leave a PG on an OSD that is out, whose size the oracle takes to be 0.
			if unsized := wantGB.Full == 0 && len(want.PGsPerOSD) > 0; !unsized && !cmp.Equal(wantGB, got.FitsGB, cmpopts.EquateApprox(1e-6, 0)) {
				t.Errorf("%s with %v holds %v GiB, want %v", got.Name, args, got.FitsGB, wantGB)
			}
		}
		if len(pools) != len(scenario.Pools) || status != min(inactive, 1) {
			t.Errorf("%v: %d pools and exit status %d, want %d pools with %d inactive PGs", args, len(pools), status, len(scenario.Pools), inactive)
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
	if (m.Spare(down) < 0) == answer.OK || inactive != len(answer.Inactive) {
		t.Errorf("%s: stopping %v stops PGs: %v, %d of them; Ceph says %d", dir, hosts, (m.Spare(down) < 0), inactive, len(answer.Inactive))
	}
}

func TestRecordedLiveCeph(t *testing.T) { checkLiveCeph(t, "testdata/ceph/live") }
