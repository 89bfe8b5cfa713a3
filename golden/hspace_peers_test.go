//go:build peers

package golden

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// hspaceRAMMB is what the calculator leaves to guests on a node of 256 GiB with 10 OSDs.
const hspaceRAMMB = 256*1024 - 75000

func hspaceInventory(hosts int) string {
	return fmt.Sprintf(`{"hosts": [{"name": "hci", "count": %d, "ram_gb": 256, "cores": 56, "osds": 10}]}`, hosts)
}

// hspace fills the like cluster on shared storage with guests of one vCPU, and keeps N+1.
func hspace(ctx context.Context, hosts int, ramMB int64) *exec.Cmd {
	guest := fmt.Sprintf("20g,%dm,1", ramMB)
	return exec.CommandContext(ctx, "hspace", "--simulate", fmt.Sprintf("p,%d,100000g,%dm,56,100", hosts, hspaceRAMMB),
		"--disk-template", "ext", "--standard-alloc", guest, "--tiered-alloc", guest, "--machine-readable")
}

func TestFitWithReserveEqualsHspace(t *testing.T) {
	for _, hosts := range []int{3, 4, 5} {
		for _, ramMB := range []int64{2048, 7000, 16384} {
			output, err := hspace(t.Context(), hosts, ramMB).Output()
			match := regexp.MustCompile(`HTS_ALLOC_INSTANCES=(\d+)`).FindSubmatch(output)
			if err != nil || match == nil {
				t.Fatalf("hspace (Debian's ganeti-htools): %v\n%s", err, output)
			}
			cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{{Name: "cloud", Data: strings.NewReader(hspaceInventory(hosts))}}})
			if err != nil {
				t.Fatal(err)
			}
			kinds := []inventory.Spec{{Flavor: &inventory.Flavor{Name: "guest", VCPUs: 1, RAMMB: ramMB, DiskGB: 20}}}
			room, err := scheduler.FitTolerating(t.Context(), cloud, kinds, "", scheduler.Tolerance{Losses: 1}, scheduler.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := strconv.Itoa(room.Flavors[0].Count); got != string(match[1]) {
				t.Errorf("%d hosts, guests of %d MiB: fit gives %s and hspace %s", hosts, ramMB, got, match[1])
			}
		}
	}
}

// BenchmarkFitAgainstHspace times both programs. hspace is stopped after three minutes, so that its
// figure may be a lower bound. It fills the cluster twice (tiered and standard), so half its time counts.
func BenchmarkFitAgainstHspace(b *testing.B) {
	program := buildNovacalc(b)
	for _, hosts := range []int{10, 100} {
		b.Run(fmt.Sprint(hosts, "_hosts"), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "cloud.json")
			if err := os.WriteFile(path, []byte(hspaceInventory(hosts)), 0o600); err != nil {
				b.Fatal(err)
			}
			_, ours := timeProcess(b, program, "fit", "-i", path, "m1.small", "--tolerate", "1", "--at-least", strconv.Itoa(91*(hosts-1)))
			ctx, cancel := context.WithTimeout(b.Context(), 3*time.Minute)
			defer cancel()
			peer, unit := hspace(ctx, hosts, 2048), "times-faster"
			if err := peer.Run(); ctx.Err() != nil {
				unit = "times-faster-at-least"
			} else if err != nil {
				b.Fatalf("hspace (Debian's ganeti-htools): %v", err)
			}
			theirs := peer.ProcessState.UserTime() + peer.ProcessState.SystemTime()
			b.ReportMetric(theirs.Seconds(), "hspace-cpu-s")
			b.ReportMetric(float64(theirs/2)/float64(ours), unit)
		})
	}
}
