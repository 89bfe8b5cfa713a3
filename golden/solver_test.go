package golden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

func solverLoad(tb testing.TB, hosts, workload, conf string) *inventory.Cloud {
	tb.Helper()
	file := func(name, text string) []inventory.File {
		return []inventory.File{{Name: name, Data: strings.NewReader(text)}}
	}
	cloud, err := inventory.Load(inventory.Input{Inventory: file("hosts", hosts), Workload: file("workload", workload), NovaConf: file("nova.conf", "[DEFAULT]\n"+conf)})
	if err != nil {
		tb.Fatal(err)
	}
	return cloud
}

func solverSolve(tb testing.TB, cloud *inventory.Cloud, options scheduler.SolveOptions) *scheduler.Solution {
	tb.Helper()
	solution, err := scheduler.Solve(tb.Context(), cloud, cloud.Requests, options)
	if err != nil {
		tb.Fatal(err)
	}
	return solution
}

// packingCase gives a case's cloud and the fewest hosts known.
func packingCase(tb testing.TB, dir string) (*inventory.Cloud, int) {
	tb.Helper()
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			tb.Fatal(err)
		}
		return string(text)
	}
	var best struct{ Hosts int }
	if err := json.Unmarshal([]byte(read("best.json")), &best); err != nil {
		tb.Fatal(err)
	}
	return solverLoad(tb, read("inventory.yaml"), read("workload.yaml"), ""), best.Hosts
}

// hostsOfPacking adds up a plan by plain arithmetic, and counts its hosts.
func hostsOfPacking(tb testing.TB, cloud *inventory.Cloud, solution *scheduler.Solution) int {
	tb.Helper()
	loads, members := map[string][3]int64{}, map[[2]string]int{}
	for _, tally := range solution.Requests {
		flavor, group := tally.Request.Flavor, tally.Request.Group
		for _, guest := range tally.Guests {
			if guest.Host == nil {
				tb.Fatalf("%s is unplaced", guest.Name)
			}
			load := loads[*guest.Host]
			loads[*guest.Host] = [3]int64{load[0] + flavor.VCPUs, load[1] + flavor.RAMMB, load[2] + flavor.DiskGB}
			if group != nil {
				if members[[2]string{*guest.Host, group.Name}]++; members[[2]string{*guest.Host, group.Name}] > group.MaxPerHost {
					tb.Errorf("%s has too many of group %s", *guest.Host, group.Name)
				}
			}
		}
	}
	for _, host := range cloud.Hosts {
		if load := loads[host.Name]; load[0] > host.Cores || load[1] > host.MemoryMB || host.HasDisk && load[2] > host.DiskGB {
			tb.Errorf("%s is overfull with %v", host.Name, load)
		}
	}
	return len(loads)
}

func TestSolverProvesCloudOptima(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/packing/cloud-*")
	if len(dirs) == 0 {
		t.Fatal("no cases")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			cloud, best := packingCase(t, dir)
			// The search ends at its proof; the long limit only keeps a busy machine's clock out of it.
			solution := solverSolve(t, cloud, scheduler.SolveOptions{Objective: "pack", TimeLimit: time.Minute})
			if used := hostsOfPacking(t, cloud, solution); used != best || solution.HostsUsed != best || *solution.LowerBound != float64(best) || !solution.Optimal {
				t.Errorf("got %d hosts (it says %d), bound %v, optimal %t; want %d", used, solution.HostsUsed, *solution.LowerBound, solution.Optimal, best)
			}
		})
	}
}

func solverCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPacking gives 2 s to each case in $NOVACALC_PACKING, a directory laid out like testdata/packing.
func BenchmarkPacking(b *testing.B) {
	root := os.Getenv("NOVACALC_PACKING")
	if root == "" {
		root = "../../shared/packing/cases"
	}
	cases, _ := filepath.Glob(filepath.Join(root, "*", "best.json"))
	if len(cases) == 0 {
		b.Skip("no packing cases in " + root)
	}
	for _, path := range cases {
		b.Run(filepath.Base(filepath.Dir(path)), func(b *testing.B) {
			cloud, best := packingCase(b, filepath.Dir(path))
			var solution *scheduler.Solution
			before := solverCPUTime()
			for b.Loop() {
				solution = solverSolve(b, cloud, scheduler.SolveOptions{Objective: "pack", TimeLimit: 2 * time.Second})
			}
			b.ReportMetric((solverCPUTime()-before).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(hostsOfPacking(b, cloud, solution)), "hosts")
			b.ReportMetric(float64(solution.HostsUsed-best), "over-best")
			b.ReportMetric(*solution.LowerBound, "bound")
			if solution.Stopped == "clock" {
				b.Log("the clock cut the search short")
			}
		})
	}
}

const identicalRAMMB = 4096

// identicalCase is one request on hosts whose RAM, all free, nearly all differs and is the only limit.
func identicalCase(tb testing.TB, guests, hosts int, multiplier float64) *inventory.Cloud {
	random := rand.New(rand.NewPCG(5, uint64(hosts)))
	var text strings.Builder
	text.WriteString("hosts:\n")
	for i := range hosts {
		fmt.Fprintf(&text, "  - {name: h%d, cores: 64, memory_mb: %d}\n", i, 16*1024+random.IntN(240*1024))
	}
	workload := fmt.Sprintf("flavors: [{name: f, vcpus: 1, ram_mb: %d}]\nrequests: [{flavor: f, count: %d}]\n", identicalRAMMB, guests)
	return solverLoad(tb, text.String(), workload, fmt.Sprintf(`reserved_host_memory_mb = 0
[solver_scheduler]
scheduler_solver_constraints = ActiveHostsConstraint, RamConstraint
ram_cost_multiplier = %v
`, multiplier))
}

// BenchmarkIdenticalGuests times all of Solve: the engine, Nova's own order, the model, the search and the replay.
func BenchmarkIdenticalGuests(b *testing.B) {
	for _, size := range [][2]int{{500, 1000}, {50_000, 5000}} {
		for _, multiplier := range []float64{1, -1} {
			b.Run(fmt.Sprintf("%d-on-%d/multiplier=%v", size[0], size[1], multiplier), func(b *testing.B) {
				cloud := identicalCase(b, size[0], size[1], multiplier)
				before := solverCPUTime()
				for b.Loop() {
					if solution := solverSolve(b, cloud, scheduler.SolveOptions{Fast: true, TimeLimit: time.Minute}); !solution.Optimal || solution.Unplaced > 0 {
						b.Fatalf("%d unplaced, optimal %t", solution.Unplaced, solution.Optimal)
					}
				}
				b.ReportMetric((solverCPUTime()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}
