//go:build oracle

package migration

import (
	"flag"
	"fmt"
	"os/exec"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 7001, "the first seed of the generated cases")
	seedCount = flag.Int("seeds", 1, "how many seeds to try in each family")
)

// TestNewMovesAgainstNova needs Debian's python3-nova and python3-placement.
func TestNewMovesAgainstNova(t *testing.T) {
	run := func(script string, args ...string) {
		if output, err := exec.Command("../../../golden/oracle/"+script, args...).CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%s", script, args, err, output)
		}
	}
	folders := map[string]string{}
	record := []string{"--record"}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		for _, family := range []string{"zones", "aggregates", "anti-affinity", "affinity", "overfull", "volumes", "numa", "states", "churn", "mixed"} {
			folder := t.TempDir()
			run("generate.py", fmt.Sprint(seed), "moves-"+family, folder)
			folders[fmt.Sprint(family, "-", seed)], record = folder, append(record, folder)
		}
	}
	run("moves.py", record...)
	for name, folder := range folders {
		t.Run(name, func(t *testing.T) { compareWithNova(t, folder) })
	}
}
