package golden

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// steadyTrace writes a boot a second, of five flavors in random order, with about this many guests alive.
func steadyTrace(b *testing.B, events, alive int) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "trace.csv")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	random, w := rand.New(rand.NewPCG(3, 3)), bufio.NewWriter(file)
	at := func(second int) string { return time.Unix(1_700_000_000+int64(second), 0).UTC().Format(time.RFC3339) }
	_, _ = w.WriteString("name,flavor,created,deleted\n") // Flush reports any failure
	for i := range events / 2 {
		_, _ = fmt.Fprintf(w, "guest-%d,f%d,%s,%s\n", i, random.IntN(5), at(i), at(i+int(random.ExpFloat64()*float64(alive))))
	}
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkReplay compares an event with one of place's interleaved boots, on the same hosts and with as many guests.
// The last trace asks for more than the cloud holds.
func BenchmarkReplay(b *testing.B) {
	const hosts, guests = 1000, 20_000
	program, cloud := buildNovacalc(b), unlikeHosts(b, hosts)
	var perBoot float64
	b.Run("place", func(b *testing.B) {
		_, cpu := timeProcess(b, program, "place", "-i", cloud, interleaved(b, guests))
		perBoot = float64(cpu) / guests
		b.ReportMetric(perBoot, "cpu-ns/boot")
	})
	for _, run := range []struct {
		name          string
		events, alive int
	}{{"1M", 1_000_000, guests}, {"10M", 10_000_000, guests}, {"1M-overfull", 1_000_000, 5 * guests}} {
		b.Run(run.name, func(b *testing.B) {
			_, cpu := timeProcess(b, program, "replay", steadyTrace(b, run.events, run.alive), "-i", cloud)
			perEvent := float64(cpu) / float64(run.events)
			if b.ReportMetric(perEvent, "cpu-ns/event"); perBoot > 0 {
				b.ReportMetric(perEvent/perBoot, "boots/event")
			}
		})
	}
}
