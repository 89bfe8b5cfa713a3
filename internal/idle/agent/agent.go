// Package agent reads FermiCloud's indexes inside a Linux guest.
package agent

import (
	_ "embed" // for the unit
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/novacalc/novacalc/internal/idle"
)

//go:embed novacalc-idle-sample.service
var unit string

// SystemdUnit is the service that samples from boot on.
func SystemdUnit() string { return unit }

// Read takes one reading of the system whose /proc, /run and /dev are under root.
// Only the CPU's counters must be there.
func Read(root string, now time.Time) (idle.Counters, error) {
	counters := idle.Counters{At: now, Totals: idle.Unmeasured()}
	proc, err := procfs.NewFS(filepath.Join(root, "proc"))
	if err != nil {
		return counters, fmt.Errorf("sampling needs Linux's /proc: %w", err)
	}
	stat, err := proc.Stat()
	if err != nil {
		return counters, fmt.Errorf("cannot read the CPU's counters: %w", err)
	}
	cpu := stat.CPUTotal // its user and nice include guest time
	counters.CPUSeconds = cpu.User + cpu.Nice + cpu.System + cpu.Idle + cpu.Iowait + cpu.IRQ + cpu.SoftIRQ + cpu.Steal
	if counters.CPUSeconds == 0 {
		return counters, errors.New("/proc/stat counts no CPU time: sample a real guest, not a sandbox")
	}
	totals := &counters.Totals
	totals[idle.CPUIdle], totals[idle.IOWait] = cpu.Idle, cpu.Iowait
	totals[idle.ContextSwitches] = float64(stat.ContextSwitches)
	if devices, err := proc.NetDev(); err == nil {
		delete(devices, "lo")
		sum := devices.Total()
		totals[idle.BytesSent], totals[idle.BytesReceived] = float64(sum.TxBytes), float64(sum.RxBytes)
	}
	if vmstat, err := os.ReadFile(filepath.Join(root, "proc/vmstat")); err == nil { // procfs has no reader for it
		totals[idle.PagingIn], totals[idle.PagingOut] = counter(string(vmstat), "pgpgin"), counter(string(vmstat), "pgpgout")
	}
	totals[idle.PtyIdle] = ptyIdle(root, now, time.Unix(int64(stat.BootTime), 0))
	counters.Sizes[idle.VCPUs] = float32(len(stat.CPU))
	if ram, err := proc.Meminfo(); err == nil && ram.MemTotal != nil && ram.MemAvailable != nil {
		counters.Sizes[idle.RAMMB] = float32(*ram.MemTotal) / 1024
		counters.Sizes[idle.UsedRAMMB] = counters.Sizes[idle.RAMMB] - float32(*ram.MemAvailable)/1024
	}
	return counters, nil
}

func counter(vmstat, name string) float64 {
	for line := range strings.Lines(vmstat) {
		if digits, found := strings.CutPrefix(line, name+" "); found {
			if value, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 64); err == nil {
				return float64(value)
			}
		}
	}
	return math.NaN()
}
