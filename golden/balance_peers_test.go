//go:build peers

package golden

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/scheduler/plan"
)

// hbalInput is the case in the text format of Ganeti's htools. A node's CPUs are
// its schedulable vCPUs at a ratio of 1, so that hbal sees the same fractions.
func (c balanceCase) hbalInput() string {
	var nodes, guests strings.Builder
	usedRAM := make([]float64, len(c.cloud.Hosts))
	for _, guest := range c.cloud.Instances {
		tag := ""
		if guest.Group != nil {
			tag = "group:" + guest.Group.Name
		}
		usedRAM[guest.Host] += float64(guest.Flavor.RAMMB)
		fmt.Fprintf(&guests, "%s|%d|0|%d|running|Y|%s||sharedfile|%s|0|-|N\n",
			guest.Name, guest.Flavor.RAMMB, guest.Flavor.VCPUs, c.cloud.Hosts[guest.Host].Name, tag)
	}
	role := "M"
	for i, h := range c.cloud.Hosts {
		capacity := balanceCapacity(h)
		fmt.Fprintf(&nodes, "%s|%.0f|0|%.0f|1000|1000|%.0f|%s|uuid|1||N|1|0|1.0\n", h.Name, capacity[0], capacity[0]-usedRAM[i], capacity[1], role)
		role = "N"
	}
	const policy = "|1,1,0,0,0,0|1,1,0,0,0,0;99999999,9999,99999999,16,8,12|sharedfile|1.0|32.0\n"
	return strings.Join([]string{"default|uuid|preferred||\n", nodes.String(), guests.String(), "", policy + "default" + policy}, "\n")
}

// hbal gives the score that Debian's ganeti-htools reaches in so many moves, their number, and its CPU time.
func (c balanceCase) hbal(tb testing.TB, mostMoves int) (float64, int, time.Duration) {
	path := filepath.Join(tb.TempDir(), "cluster.data")
	if err := os.WriteFile(path, []byte(c.hbalInput()), 0o600); err != nil {
		tb.Fatal(err)
	}
	command := exec.Command("hbal", "-t", path, "--ignore-dynu", "--static-kvm-node-memory=0", "--exclusion-tags=group",
		"--min-gain=0.000001", "--max-length="+strconv.Itoa(mostMoves))
	output, err := command.Output()
	if err != nil {
		tb.Fatalf("hbal: %v\n%s", err, output)
	}
	var moves []plan.Move
	var own float64
	for _, step := range regexp.MustCompile(`(?m)^\s*\d+\.\s+(\S+)\s+(\S+)\s+=>\s+(\S+)\s+([\d.]+)`).FindAllStringSubmatch(string(output), -1) {
		moves = append(moves, plan.Move{Guest: step[1], From: step[2], To: step[3]})
		own, _ = strconv.ParseFloat(step[4], 64)
	}
	score := c.scoreAfter(tb, moves)
	if math.Abs(score-own) > 1e-5 {
		tb.Fatalf("hbal scores its moves %f, and we %f: the two do not solve the same problem", own, score)
	}
	return score, len(moves), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

func TestBalanceBeatsHbalItself(t *testing.T) {
	for _, name := range []string{"new-10", "tight-20"} {
		c := readBalanceCase(t, name)
		peer, moves, _ := c.hbal(t, 1000)
		if score := c.scoreAfter(t, c.balance(t, moves)); score > 0.8*peer {
			t.Errorf("%s: in %d moves we reach %f, and hbal %f", name, moves, score, peer)
		}
	}
}

// BenchmarkBalanceAgainstHbal times whole processes on 200 hosts. hbal makes one move, which takes
// half a minute; each of its moves costs about the same. novacalc plans one, and then all 214.
func BenchmarkBalanceAgainstHbal(b *testing.B) {
	c := readBalanceCase(b, "hot-200")
	ours := func(moves int) float64 {
		command := exec.Command("novacalc", "balance", "-i", "testdata/balance/hot-200/inventory.yaml", "--max-moves", strconv.Itoa(moves))
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	}
	for b.Loop() {
		_, _, perMove := c.hbal(b, 1)
		b.ReportMetric(perMove.Seconds(), "hbal-s/move")
		b.ReportMetric(perMove.Seconds()/ours(1), "x-faster-for-1-move")
		b.ReportMetric(perMove.Seconds()*float64(c.Moves)/ours(c.Moves), "x-faster-per-move")
	}
}
