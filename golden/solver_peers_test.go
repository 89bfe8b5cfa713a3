//go:build peers

package golden

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// pulpModel is the Solver Scheduler's model of an identicalCase, worked out
// from its description and with no help from the solver under test.
type pulpModel struct {
	guests int
	room   []int
	cost   func(host, taken int) float64
}

func newPulpModel(cloud *inventory.Cloud, multiplier float64) pulpModel {
	m := pulpModel{guests: cloud.Requests[0].Count}
	for _, host := range cloud.Hosts {
		m.room = append(m.room, int(host.MemoryMB/identicalRAMMB))
	}
	most, least := float64(slices.Max(m.room)), float64(slices.Min(m.room))
	m.cost = func(host, taken int) float64 {
		ramCost := multiplier * float64(taken-m.room[host]) / most
		if multiplier > 0 {
			return math.Pow(ramCost-min(-multiplier, -multiplier*least/most), 2)
		}
		return -math.Pow(ramCost-max(-multiplier, -multiplier*least/most), 2)
	}
	return m
}

// text has a binary for each host and count. PulpSolver pins the forbidden ones to 0; lean leaves them out.
func (m pulpModel) text(lean bool) []byte {
	var objective, total, rows, binaries bytes.Buffer
	for host, room := range m.room {
		var choice bytes.Buffer
		for taken := 0; taken <= m.guests && (!lean || taken <= room); taken++ {
			name := fmt.Sprintf("x_%d_%d", host, taken)
			fmt.Fprintf(&objective, " %+.15f %s\n", m.cost(host, taken), name)
			fmt.Fprintf(&total, " + %d %s\n", taken, name)
			fmt.Fprintf(&choice, " + %s\n", name)
			fmt.Fprintf(&binaries, " %s\n", name)
			if taken > room {
				fmt.Fprintf(&rows, " no_%s: %s = 0\n", name, name)
			}
		}
		fmt.Fprintf(&rows, " one_%d:%s = 1\n", host, &choice)
	}
	return fmt.Appendf(nil, "Minimize\n cost:%sSubject To\n all:%s = %d\n%sBinaries\n%sEnd\n", &objective, &total, m.guests, &rows, &binaries)
}

// judge gives a solution's cost in the model, and that of placing nothing.
func (m pulpModel) judge(cloud *inventory.Cloud, solution *scheduler.Solution) (cost, idle float64) {
	taken := map[string]int{}
	for _, host := range solution.Hosts {
		taken[host.Name] = host.NewGuests
	}
	for i, host := range cloud.Hosts {
		cost, idle = cost+m.cost(i, taken[host.Name]), idle+m.cost(i, 0)
	}
	return cost, idle
}

// cbcOptimum runs CBC on a program, and gives the optimum and CBC's CPU time.
func cbcOptimum(tb testing.TB, program []byte) (float64, time.Duration) {
	tb.Helper()
	dir := tb.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "model.lp"), program, 0o600); err != nil {
		tb.Fatal(err)
	}
	cbc := exec.CommandContext(tb.Context(), "cbc", "model.lp", "-solve", "-solution", "answer")
	cbc.Dir = dir
	log, err := cbc.CombinedOutput()
	answer, _ := os.ReadFile(filepath.Join(dir, "answer"))
	var optimum float64
	if _, unread := fmt.Sscanf(string(answer), "Optimal - objective value %f", &optimum); err != nil || unread != nil {
		tb.Fatalf("cbc: %v, %v\n%s", err, unread, log)
	}
	return optimum, cbc.ProcessState.UserTime() + cbc.ProcessState.SystemTime()
}

func checkAgainstPulp(tb testing.TB, m pulpModel, cloud *inventory.Cloud, solution *scheduler.Solution, optimum float64) {
	tb.Helper()
	cost, idle := m.judge(cloud, solution)
	if math.Abs(cost-optimum) > 1e-6 || math.Abs(cost-idle-*solution.Value) > 1e-6 || solution.Unplaced > 0 || !solution.Optimal {
		tb.Errorf("the plan costs %v (reported: %v above %v), optimal %t; CBC's optimum is %v", cost, *solution.Value, idle, solution.Optimal, optimum)
	}
}

func TestSolverEqualsCBCOnPulpModel(t *testing.T) {
	for _, c := range []struct {
		guests, hosts int
		multiplier    float64
	}{{500, 1000, 1}, {90, 12, 2.5}, {90, 12, -1}, {333, 40, -0.5}} {
		cloud := identicalCase(t, c.guests, c.hosts, c.multiplier)
		m := newPulpModel(cloud, c.multiplier)
		optimum, _ := cbcOptimum(t, m.text(true))
		checkAgainstPulp(t, m, cloud, solverSolve(t, cloud, scheduler.SolveOptions{Fast: true, TimeLimit: time.Minute}), optimum)
	}
}

// BenchmarkFastAgainstCBC sets all of Solve against CBC alone, without the time to build its model.
func BenchmarkFastAgainstCBC(b *testing.B) {
	cloud := identicalCase(b, 500, 1000, 1)
	m := newPulpModel(cloud, 1)
	for _, form := range []string{"original", "lean"} {
		b.Run(form, func(b *testing.B) {
			optimum, theirs := cbcOptimum(b, m.text(form == "lean"))
			var solution *scheduler.Solution
			before := solverCPUTime()
			for b.Loop() {
				solution = solverSolve(b, cloud, scheduler.SolveOptions{Fast: true})
			}
			ours := (solverCPUTime() - before).Seconds() / float64(b.N)
			checkAgainstPulp(b, m, cloud, solution, optimum)
			b.ReportMetric(ours*1000, "cpu-ms/op")
			b.ReportMetric(theirs.Seconds()*1000, "cbc-cpu-ms")
			b.ReportMetric(theirs.Seconds()/ours, "times-faster")
		})
	}
}

const peersHosts = `
hosts:
  - {name: small, count: 3, cores: 8, ram_gb: 32, cpu_allocation_ratio: 1}
  - {name: "wide\nEnd", cores: 16, ram_gb: 24, cpu_allocation_ratio: 1}
instances: [{name: old, host: small-2, flavor: m1.small}]
`

func TestSolverPeersAgree(t *testing.T) {
	for _, large := range []int{1, 6} { // with 6, not all fit
		cloud := solverLoad(t, peersHosts, fmt.Sprintf(`
server_groups: [{name: ha, policy: anti-affinity}]
requests: [{flavor: m1.xlarge, count: %d}, {flavor: m1.medium, count: 2, group: ha, priority: 1}, {flavor: m1.large, count: 2}]`, large), "")
		for _, objective := range []string{"pack", "spread", "cost"} {
			options := scheduler.SolveOptions{Objective: objective, TimeLimit: 5 * time.Minute}
			ours := solverSolve(t, cloud, options)
			var program bytes.Buffer
			if err := ours.WriteLP(&program); err != nil {
				t.Fatal(err)
			}
			if optimum, _ := cbcOptimum(t, program.Bytes()); math.Abs(optimum-*ours.Value) > 1e-6 || !ours.Optimal {
				t.Errorf("%s, %d: the saved program's optimum is %v, not %v (optimal: %t)", objective, large, optimum, *ours.Value, ours.Optimal)
			}
			for _, options.Solver = range []string{"cbc", "highs"} {
				if theirs := solverSolve(t, cloud, options); theirs.Placed != ours.Placed || math.Abs(*theirs.Value-*ours.Value) > 1e-6 || !theirs.Optimal {
					t.Errorf("%s, %d: %s places %d at %v, not %d at %v", objective, large, options.Solver, theirs.Placed, *theirs.Value, ours.Placed, *ours.Value)
				}
			}
		}
	}
}

func TestSolverPeersGiveAPlanWhenTimeRunsOut(t *testing.T) {
	cloud, best := packingCase(t, "testdata/packing/cloud-old-new-2000")
	for _, name := range strings.Fields("cbc highs") {
		solution := solverSolve(t, cloud, scheduler.SolveOptions{Objective: "pack", Solver: name, TimeLimit: time.Second})
		used := hostsOfPacking(t, cloud, solution)
		if *solution.LowerBound > float64(best) || used > solution.NovaOrder.HostsUsed || used > best && solution.Stopped != "clock" {
			t.Errorf("%s: %d hosts, bound %v, stopped by %s; the optimum is %d", name, used, *solution.LowerBound, solution.Stopped, best)
		}
	}
}
