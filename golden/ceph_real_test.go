//go:build ceph

package golden

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/novacalc/novacalc/calc/ceph"
)

var (
	firstCephSeed = flag.Int("first-ceph-seed", 9001, "the first seed of the generated Ceph cases")
	cephSeeds     = flag.Int("ceph-seeds", 1, "how many seeds to try in each kind of Ceph case")
)

func mustRunCeph(t testing.TB, process *exec.Cmd) {
	t.Helper()
	if output, err := process.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", process, err, output)
	}
}

func TestNewCasesAgainstOsdmaptool(t *testing.T) {
	t.Parallel()
	usage, _ := exec.Command("ceph/generate").CombinedOutput()
	kinds := regexp.MustCompile(`(?m)^  (\S+)`).FindAllStringSubmatch(string(usage), -1)
	if len(kinds) == 0 {
		t.Fatalf("generate lists no kinds:\n%s", usage)
	}
	for _, match := range kinds {
		kind, seeds := match[1], *cephSeeds
		if kind == "odd" {
			seeds *= 20 // these differ the most from seed to seed
		}
		for seed := *firstCephSeed; seed < *firstCephSeed+seeds; seed++ {
			t.Run(fmt.Sprintf("%s/%d", kind, seed), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				mustRunCeph(t, exec.Command("ceph/generate", strconv.Itoa(seed), kind, dir))
				checkCephCase(t, dir)
			})
		}
	}
}

func TestLiveCeph(t *testing.T) {
	t.Parallel() // it mostly waits
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()
	dir := t.TempDir()
	lab := exec.Command("ceph/lab", "dumps", filepath.Join(dir, "lab"), filepath.Join(dir, "dumps"))
	lab.Env = append(os.Environ(), fmt.Sprint("LAB_PORT=", free.Addr().(*net.TCPAddr).Port))
	mustRunCeph(t, lab)
	checkLiveCeph(t, filepath.Join(dir, "dumps"))
}

// spentCPU is the time that this process and its ended children have used.
func spentCPU(b *testing.B) (spent time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		spent += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return spent
}

// BenchmarkAgainstOsdmaptool has 1,000 OSDs and 32,768 PGs. novacalc's times include reading the three dumps.
func BenchmarkAgainstOsdmaptool(b *testing.B) {
	dir := b.TempDir()
	osdmap := filepath.Join(dir, "osdmap")
	mustRunCeph(b, exec.Command("ceph/generate", "1", "large", dir))
	mustRunCeph(b, exec.Command("ceph/oracle", "--map", dir, osdmap))
	for _, name := range cephCaseFiles {
		if err := os.WriteFile(filepath.Join(dir, name), cephFile(b, dir, name), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	measure := func(name string, job func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			start := spentCPU(b)
			for b.Loop() {
				job(b)
			}
			b.ReportMetric((spentCPU(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
	measure("osdmaptool", func(b *testing.B) { mustRunCeph(b, exec.Command("osdmaptool", osdmap, "--test-map-pgs")) })
	measure("read", func(b *testing.B) { mapCeph(b, dir, cephCaseFiles...) })
	measure("map", func(b *testing.B) { mapCeph(b, dir, cephCaseFiles...).Shares(0) })
	measure("lose-each-host", func(b *testing.B) {
		m, hosts := mapCeph(b, dir, cephCaseFiles...), map[string][]int{}
		for i, o := range m.Cluster().OSDs {
			hosts[o.Location["host"]] = append(hosts[o.Location["host"]], i)
		}
		for _, osds := range hosts {
			m.Lose(ceph.Outage{Out: osds}, []float64{1e4, 1e5, 1e5})
		}
	})
}
