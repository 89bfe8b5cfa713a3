//go:build ceph

package golden

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
)

var (
	firstHardwareSeed = flag.Int("first-hardware-seed", 3001, "the first seed of the generated hardware")
	hardwareSeeds     = flag.Int("hardware-seeds", 40, "how many clusters to generate")
)

func generateHardware(t *testing.T, script string, count int, more ...string) []boughtCluster {
	t.Helper()
	generate := exec.Command(script, append([]string{strconv.Itoa(*firstHardwareSeed), strconv.Itoa(*firstHardwareSeed + count - 1)}, more...)...)
	generate.Stderr = os.Stderr
	lines, err := generate.Output()
	if err != nil {
		t.Fatal(err)
	}
	return boughtClusters(t, lines)
}

func TestEstimateAgainstCeph(t *testing.T) {
	checkEstimates(t, generateHardware(t, "ceph/hardware", *hardwareSeeds), 0.1) // twice the 1 in 20, since the sample is small
}

// The balancer's random search is slow and differs from run to run, so these samples are smaller still, and their bounds wide.
func TestPlainEstimateAgainstCeph(t *testing.T) {
	count, dir := max(*hardwareSeeds/4, 1), t.TempDir()
	checkPlainEstimates(t, generateHardware(t, "ceph/plain", count), 0.83, 0.3)
	checkAddedHosts(t, generateHardware(t, "ceph/plain", count, dir), dir, 0.3)
}

// extended is the estimate for the dumps under dir with the added hosts, and what the pool stores at a fill of 1.
func (b *boughtCluster) extended(t *testing.T, dir string) (layout ceph.Layout, storedGB []float64) {
	t.Helper()
	c := *mapCeph(t, filepath.Join(dir, fmt.Sprint(b.Seed)), "osd-dump.json", "crush-dump.json").Cluster()
	for i := len(b.Hosts) - b.Added; i < len(b.Hosts); i++ {
		location := ceph.Location{"host": fmt.Sprint("hci-", i), "rack": fmt.Sprint("rack-", b.Hosts[i].Rack), "root": "default"}
		for _, d := range b.Hosts[i].Disks {
			id := c.OSDs[len(c.OSDs)-1].ID + 1
			c.OSDs = append(c.OSDs, ceph.OSD{ID: id, Class: d.Class, Location: location, SizeGB: d.TB * 1e12 / (1 << 30), Reweight: crush.One, Planned: true})
		}
	}
	layout, err := ceph.NewLayout(&c)
	if err != nil {
		t.Fatalf("seed %d: %v", b.Seed, err)
	}
	return layout, []float64{b.Pools[0].RawGB / c.Pools[0].Overhead()}
}

func checkAddedHosts(t *testing.T, clusters []boughtCluster, dir string, mayExceed float64) {
	t.Helper()
	var space againstCeph
	for _, b := range clusters {
		space = append(space, b.Fullest/fullestOSD(b.extended(t, dir)))
	}
	space.check(t, "space with added hosts", 0.9, 1, mayExceed)
}
