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
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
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

// BenchmarkAgainstOsdmaptool runs both programs as whole processes, on 1,000 OSDs and 32,768 PGs.
func BenchmarkAgainstOsdmaptool(b *testing.B) {
	dir := b.TempDir()
	osdmap := filepath.Join(dir, "osdmap")
	mustRunCeph(b, exec.Command("ceph/generate", "1", "large", dir))
	mustRunCeph(b, exec.Command("ceph/oracle", "--map", dir, osdmap))
	binary, dumps := filepath.Join(dir, "novacalc"), []string{}
	mustRunCeph(b, exec.Command("go", "build", "-o", binary, ".."))
	for _, name := range cephCaseFiles {
		dumps = append(dumps, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), cephFile(b, dir, name), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	ask := slices.Concat([]string{binary, "ceph", "-o", "json"}, dumps)
	for _, job := range []struct {
		name  string
		words []string
	}{
		{"osdmaptool", []string{"osdmaptool", osdmap, "--test-map-pgs"}},
		{"ceph", ask},
		{"pgs", append(slices.Clip(ask), "--pgs")},
		{"every-host", append(slices.Clip(ask), "--every-host")},
		{"advise", append(slices.Clip(ask), "--advise")},
	} {
		b.Run(job.name, func(b *testing.B) {
			start := spentCPU(b)
			for b.Loop() {
				if err := exec.Command(job.words[0], job.words[1:]...).Run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric((spentCPU(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
