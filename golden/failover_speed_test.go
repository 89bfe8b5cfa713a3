package golden

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkFailover compares the loss of each of 5,000 unlike hosts with placing their 100,000 guests.
func BenchmarkFailover(b *testing.B) {
	program, hosts := buildNovacalc(b), unlikeHosts(b, speedHosts)
	for _, order := range []struct {
		name  string
		write func(*testing.B, int) string
	}{{"runs", inRuns}, {"interleaved", interleaved}} {
		workload, full := order.write(b, speedGuests), filepath.Join(b.TempDir(), "full.json")
		if output, err := exec.Command(program, "place", "-i", hosts, workload, "--save", full).CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		var placing time.Duration
		b.Run(order.name+"/place", func(b *testing.B) { _, placing = timeProcess(b, program, "place", "-i", hosts, workload) })
		b.Run(order.name+"/failover", func(b *testing.B) {
			if _, cpu := timeProcess(b, program, "failover", "-i", full); placing > 0 {
				b.ReportMetric(float64(cpu)/float64(placing), "times-placing")
			}
		})
	}
}
