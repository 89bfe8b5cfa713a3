//go:build oracle

package replay

import (
	"flag"
	"fmt"
	"os/exec"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 8001, "the first seed of the generated traces")
	seedCount = flag.Int("seeds", 2, "how many traces to try")
)

// TestNewTracesAgainstNova needs Debian's python3-nova and python3-placement.
func TestNewTracesAgainstNova(t *testing.T) {
	run := func(script string, args ...string) {
		if output, err := exec.Command("../../golden/oracle/"+script, args...).CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%s", script, args, err, output)
		}
	}
	folders := make([]string, *seedCount)
	for i := range folders {
		folders[i] = t.TempDir()
		run("generate.py", fmt.Sprint(*firstSeed+i), "moves-trace", folders[i])
	}
	run("moves.py", append([]string{"--record"}, folders...)...)
	for i, folder := range folders {
		t.Run(fmt.Sprint(*firstSeed+i), func(t *testing.T) { compareWithNova(t, folder) })
	}
}
