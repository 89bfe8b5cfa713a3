package golden

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"
)

const (
	speedHosts  = 5000
	speedGuests = 100_000
)

type speedEntry = map[string]any

func writeSpeedFile(b *testing.B, document speedEntry) string {
	b.Helper()
	text, err := json.Marshal(document)
	if err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "input.json")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// unlikeHosts writes an inventory of hosts that nearly all differ, with flavors f0 to f19.
func unlikeHosts(b *testing.B, count int) string {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	hosts := make([]speedEntry, count)
	for i := range hosts {
		hosts[i] = speedEntry{
			"name":      fmt.Sprint("host-", i),
			"memory_mb": pick(192, 256, 384, 512, 768)*1024 - random.IntN(4096),
			"cores":     pick(32, 48, 56, 64, 96, 128),
			"disk_gb":   pick(1800, 3500, 7000) - random.IntN(100),
		}
	}
	flavors := make([]speedEntry, 20)
	for i := range flavors {
		vcpus := []int{1, 2, 2, 4, 8}[i%5]
		flavors[i] = speedEntry{
			"name": fmt.Sprint("f", i), "vcpus": vcpus, "ram_mb": []int{2, 4, 8, 8, 16}[i%5] * 1024 * (1 + i/5), "disk_gb": 20 * (1 + i%5),
		}
	}
	return writeSpeedFile(b, speedEntry{"hosts": hosts, "flavors": flavors})
}

// inRuns writes a workload with one request for each of five flavors.
func inRuns(b *testing.B, guests int) string {
	requests := make([]speedEntry, 5)
	for i := range requests {
		requests[i] = speedEntry{"flavor": fmt.Sprint("f", i), "count": guests / 5}
	}
	return writeSpeedFile(b, speedEntry{"requests": requests})
}

// interleaved writes a workload with a request for each guest, the five flavors in random order.
func interleaved(b *testing.B, guests int) string {
	random := rand.New(rand.NewPCG(2, 2))
	requests := make([]speedEntry, guests)
	for i := range requests {
		requests[i] = speedEntry{"name": fmt.Sprint("guest-", i), "flavor": fmt.Sprint("f", random.IntN(5))}
	}
	return writeSpeedFile(b, speedEntry{"requests": requests})
}

// buildNovacalc gives the program as users run it; the test binary starts more slowly.
func buildNovacalc(b *testing.B) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "novacalc")
	if output, err := exec.Command("go", "build", "-o", program, "..").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return program
}

// timeProcess is timeAnswer with JSON out.
func timeProcess(b *testing.B, program string, args ...string) (clock, cpu time.Duration) {
	b.Helper()
	return timeAnswer(b, program, append(args, "-o", "json")...)
}

// timeAnswer runs a whole process that must answer yes or no, and gives its mean time by the clock and of CPU.
func timeAnswer(b *testing.B, program string, args ...string) (clock, cpu time.Duration) {
	b.Helper()
	answer := filepath.Join(b.TempDir(), "answer.json")
	var peakBytes int64
	for b.Loop() {
		process := exec.Command(program, args...)
		file, err := os.Create(answer)
		if err != nil {
			b.Fatal(err)
		}
		process.Stdout = file
		if err := errors.Join(process.Run(), file.Close()); err != nil && process.ProcessState.ExitCode() != 1 {
			b.Fatalf("%v: %v", process, err)
		}
		cpu += process.ProcessState.UserTime() + process.ProcessState.SystemTime()
		peakBytes = max(peakBytes, peakMemory(process.ProcessState))
	}
	clock, cpu = b.Elapsed()/time.Duration(b.N), cpu/time.Duration(b.N)
	b.ReportMetric(cpu.Seconds()*1000, "cpu-ms/op")
	b.ReportMetric(float64(peakBytes)/1e6, "peak-MB")
	return clock, cpu
}

// peakMemory is an upper bound: on Linux a child's figure starts at its parent's.
func peakMemory(state *os.ProcessState) (bytes int64) {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

var speedWorkloads = []struct {
	name  string
	write func(*testing.B, int) string
}{{"runs", inRuns}, {"interleaved", interleaved}}

func BenchmarkWholeProcess(b *testing.B) {
	program, cloud := buildNovacalc(b), unlikeHosts(b, speedHosts)
	b.Run("usage", func(b *testing.B) { timeProcess(b, program, "usage", "-i", cloud) })
	b.Run("fit-20-flavors", func(b *testing.B) {
		args := []string{"fit", "-i", cloud}
		for i := range 20 {
			args = append(args, fmt.Sprint("f", i))
		}
		timeProcess(b, program, args...)
	})
	for _, guests := range []int{speedGuests / 10, speedGuests} {
		for _, workload := range speedWorkloads {
			b.Run(fmt.Sprintf("place-%d-%s", guests, workload.name), func(b *testing.B) {
				clock, _ := timeProcess(b, program, "place", "-i", cloud, workload.write(b, guests))
				b.ReportMetric(float64(guests)/clock.Seconds(), "boots/s")
			})
		}
	}
}
