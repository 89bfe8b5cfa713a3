//go:build oracle

package golden

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 7001, "the first seed of the generated cases")
	seedCount = flag.Int("seeds", 1, "how many seeds to try in each family")
)

// realNova is a release of Nova, and the program in oracle/ that runs a script on it, if one is needed.
type realNova struct{ release, launcher string }

// realNovas are those of Debian 12 and Debian 13.
var realNovas = []realNova{{"26", ""}, {"31", "debian13"}}

func (n realNova) run(t testing.TB, script string, args ...string) string {
	t.Helper()
	if n.launcher == "" {
		return runOracleScript(t, script, args...)
	}
	return runOracleScript(t, n.launcher, append([]string{"oracle/" + script}, args...)...)
}

// generate writes a case whose inventory states this release.
func (n realNova) generate(t *testing.T, seed int, family string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	runOracleScript(t, "generate.py", strconv.Itoa(seed), family, folder)
	inventory := filepath.Join(folder, "inventory.yaml")
	writeText(t, inventory, readText(t, inventory)+"release: "+n.release+"\n")
	if n.release != "26" && strings.Contains(readText(t, filepath.Join(folder, "nova.conf")), "AvailabilityZoneFilter") {
		t.Skip("this Nova has no AvailabilityZoneFilter")
	}
	return folder
}

// runOracleScript needs Debian's python3-nova and python3-placement.
func runOracleScript(t testing.TB, script string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("oracle/"+script, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", script, args, err, output, &stderr)
	}
	return string(output) + stderr.String() // in this order, so that a warning cannot break the JSON
}

func TestNewCasesAgainstNova(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		for _, family := range []string{"capacity", "weighers", "aggregates", "groups", "traits", "numa", "pci", "mixed", "nested", "libvirt", "retries"} {
			for _, nova := range realNovas {
				t.Run(fmt.Sprint("nova", nova.release, "-", family, "-", seed), func(t *testing.T) {
					t.Parallel()
					folder := nova.generate(t, seed, family)
					nova.run(t, "oracle.py", "--record", folder)
					compareWithNova(t, folder)
				})
			}
		}
	}
}

var novaRatesPattern = regexp.MustCompile(`([\d.]+) boots/s by the clock .* ([\d.]+) boots/s by CPU time`)

// BenchmarkAgainstNova sets novacalc's whole process on 5,000 hosts against
// Nova's scheduling alone on the first 1,000 of them.
func BenchmarkAgainstNova(b *testing.B) {
	const novaHosts, novaGuests = 1000, 20
	output := runOracleScript(b, "oracle.py", "--timing", unlikeHosts(b, novaHosts), inRuns(b, novaGuests))
	var novaByClock, novaByCPU float64
	rates := novaRatesPattern.FindStringSubmatch(output)
	if rates == nil {
		b.Fatalf("no timing in:\n%s", output)
	}
	if _, err := fmt.Sscan(rates[1]+" "+rates[2], &novaByClock, &novaByCPU); err != nil {
		b.Fatal(err)
	}
	program, cloud := buildNovacalc(b), unlikeHosts(b, speedHosts)
	for _, workload := range speedWorkloads {
		b.Run(workload.name, func(b *testing.B) {
			clock, cpu := timeProcess(b, program, "place", "-i", cloud, workload.write(b, speedGuests))
			b.ReportMetric(speedGuests/clock.Seconds(), "boots/s")
			b.ReportMetric(novaByClock, "nova-boots/s")
			b.ReportMetric(speedGuests/clock.Seconds()/novaByClock, "times-nova")
			b.ReportMetric(speedGuests/cpu.Seconds()/novaByCPU, "times-nova-by-cpu")
		})
	}
}
