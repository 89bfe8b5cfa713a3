//go:build ceph

package golden

import (
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"
)

var (
	firstHardwareSeed = flag.Int("first-hardware-seed", 3001, "the first seed of the generated hardware")
	hardwareSeeds     = flag.Int("hardware-seeds", 40, "how many clusters to generate")
)

func TestEstimateAgainstCeph(t *testing.T) {
	generate := exec.Command("ceph/hardware", strconv.Itoa(*firstHardwareSeed), strconv.Itoa(*firstHardwareSeed+*hardwareSeeds-1))
	generate.Stderr = os.Stderr
	lines, err := generate.Output()
	if err != nil {
		t.Fatal(err)
	}
	checkEstimates(t, boughtClusters(t, lines), 0.1) // twice the 1 in 20, since the sample is small
}
