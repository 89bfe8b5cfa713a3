package golden

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// boughtCluster is a line that ceph/hardware prints. A fill is the part of each class's raw space that its pools take.
type boughtCluster struct {
	Seed  int `json:"seed"`
	Hosts []struct {
		Rack  int `json:"rack"`
		Disks []struct {
			Class string  `json:"class"`
			TB    float64 `json:"tb"`
		} `json:"disks"`
	} `json:"hosts"`
	Pools []struct {
		Class  string  `json:"class"`
		Domain string  `json:"domain"`
		K      int     `json:"k"`
		Size   int     `json:"size"`
		RawGB  float64 `json:"raw_gb"` // at a fill of 1
		PGNum  int     `json:"pg_num"`
	} `json:"pools"`
	FillNow float64 `json:"fill_now"`
	Fullest float64 `json:"fullest"` // the fullest OSD at a fill of 1
	// From ceph/plain: the same with the autoscaler's aim for all the space, and how many of the last hosts were added.
	FullestAtAim float64 `json:"fullest_at_aim"`
	Added        int     `json:"added"`
	Losses       []struct {
		OSDs       []int   `json:"osds"`
		Fullest    float64 `json:"fullest"`
		Undersized []int   `json:"undersized"`
		Moved      []int   `json:"moved"`
	} `json:"losses"`
}

func boughtClusters(t *testing.T, lines []byte) (all []boughtCluster) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		all = append(all, boughtCluster{})
		if err := json.Unmarshal(line, &all[len(all)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// layout is the estimate from the hardware alone or with the PG counts too, and what the pools store at a fill of 1.
func (b *boughtCluster) layout(t *testing.T, withPGs bool) (layout ceph.Layout, storedGB []float64) {
	t.Helper()
	c := &ceph.Cluster{Ratios: ceph.DefaultRatios}
	for i, host := range b.Hosts {
		location := ceph.Location{"host": fmt.Sprint("hci-", i), "rack": fmt.Sprint("rack-", host.Rack)}
		for _, d := range host.Disks {
			c.OSDs = append(c.OSDs, ceph.OSD{ID: len(c.OSDs), Class: d.Class, Location: location, SizeGB: d.TB * 1e12 / (1 << 30), Reweight: crush.One, Planned: true})
		}
	}
	for i, p := range b.Pools {
		spec := ceph.PoolSpec{ID: i + 1, Name: fmt.Sprint("p", i), Rule: ceph.Rule{Replicas: p.Size, K: p.K, M: p.Size - p.K}, Class: p.Class, FailureDomain: p.Domain}
		storedGB = append(storedGB, p.RawGB/spec.Overhead())
		if spec.StoredGB = storedGB[i] * b.FillNow; withPGs {
			spec.PGNum = p.PGNum
		}
		c.Pools = append(c.Pools, spec)
	}
	layout, err := ceph.NewLayout(c)
	if err != nil {
		t.Fatalf("seed %d: %v", b.Seed, err)
	}
	return layout, storedGB
}

func fullestOSD(layout ceph.Layout, storedGB []float64) (fill float64) {
	room := ceph.NewRoom(layout).With(storedGB)
	for i := range layout.Cluster().OSDs {
		fill = max(fill, room.OSD(i).Fill)
	}
	return fill
}

// againstCeph is figures of ours, each divided by real Ceph's.
type againstCeph []float64

// check wants the median between two bounds, and at most a part of the figures above 1.
func (r againstCeph) check(t *testing.T, what string, low, high, mayExceed float64) {
	t.Helper()
	slices.Sort(r)
	const rounding = 1.0002
	within, _ := slices.BinarySearch(r, rounding)
	median := r[len(r)/2]
	t.Logf("%s: %d of %d above Ceph's; least %.3f, 10%% %.3f, median %.3f, 90%% %.3f, most %.3f", what, len(r)-within, len(r), r[0], r[len(r)/10], median, r[len(r)*9/10], r[len(r)-1])
	if median < low || median > high || float64(len(r)-within) > mayExceed*float64(len(r)) {
		t.Errorf("%s: want a median from %g to %g, and at most %g of them above Ceph's", what, low, high, mayExceed)
	}
}

func checkEstimates(t *testing.T, clusters []boughtCluster, mayExceed float64) {
	t.Helper()
	var space, spaceWithPGs, afterLoss, built, undersized, moved againstCeph
	for _, b := range clusters {
		layout, stored := b.layout(t, false)
		withPGs, _ := b.layout(t, true)
		mapping, err := ceph.Build(withPGs)
		if err != nil {
			t.Fatalf("seed %d: %v", b.Seed, err)
		}
		space, spaceWithPGs = append(space, b.Fullest/fullestOSD(layout, stored)), append(spaceWithPGs, b.Fullest/fullestOSD(withPGs, stored))
		built = append(built, b.Fullest/fullestOSD(mapping, stored))
		for _, want := range b.Losses {
			fullest := 0.0
			for _, loss := range layout.Lose(ceph.Outage{Out: want.OSDs}, stored) {
				fullest = max(fullest, loss.FullestFill)
			}
			afterLoss = append(afterLoss, want.Fullest/fullest)
			for i, loss := range withPGs.Lose(ceph.Outage{Out: want.OSDs}, stored) {
				if want.Undersized[i] > 0 && loss.Undersized == 0 {
					t.Errorf("seed %d without %v: no PG of %s is undersized, and Ceph has %d", b.Seed, want.OSDs, loss.Pool, want.Undersized[i])
				}
				if want.Undersized[i] > 0 && want.Moved[i] > 0 {
					undersized, moved = append(undersized, float64(loss.Undersized)/float64(want.Undersized[i])), append(moved, float64(loss.Moved)/float64(want.Moved[i]))
				}
			}
		}
	}
	space.check(t, "space", 0.9, 1, mayExceed)
	spaceWithPGs.check(t, "space, given pg_num", 0.93, 1, 2*mayExceed)
	afterLoss.check(t, "space after a loss", 0.8, 1, 2*mayExceed)
	built.check(t, "space on a built map", 0.99, 1.01, 1)
	undersized.check(t, "undersized PGs", 0.95, 1.05, 1)
	moved.check(t, "copies moved", 0.9, 1.1, 1)
}

// The recording is `ceph/hardware 2001 2120 | gzip -9n`. The estimate was fitted on seeds below 2000.
func TestRecordedCephHardware(t *testing.T) {
	t.Parallel()
	checkEstimates(t, boughtClusters(t, cephFile(t, "testdata/ceph", "hardware.jsonl")), 0.05)
}

// With the OSD map held back, no rule may get a better verdict than its PGs do. The cases in which CRUSH
// runs out of tries are left out, since the estimate does not know of that.
func TestEstimatesOfRealRules(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"classes", "ec21", "ec42-three-hosts", "racks", "racks-uneven", "reweights", "split-roots", "stretch", "three-hosts", "unequal"} {
		dir := "testdata/ceph/cases/" + kind
		exact := mapCeph(t, dir, cephCaseFiles...)
		c := *exact.Cluster()
		c.HasOSDMap = false
		estimate, err := ceph.NewLayout(&c)
		if err != nil {
			t.Fatalf("%s: %v", dir, err)
		}
		var described struct {
			Losses [][]string `json:"losses"`
		}
		readCephJSON(t, dir, "case.json", &described)
		stored := make([]float64, len(c.Pools))
		for _, names := range described.Losses {
			outage := ceph.Outage{Down: osdsUnder(&c, names...)}
			got := estimate.Lose(outage, stored)
			for i, want := range exact.Lose(outage, stored) {
				if want.Inactive > 0 && got[i].Inactive == 0 || want.Lost > 0 && got[i].Lost == 0 || want.Undersized > 0 && got[i].Undersized == 0 {
					t.Errorf("%s without %v: %+v, and really %+v", dir, names, got[i], want)
				}
			}
		}
	}
}
