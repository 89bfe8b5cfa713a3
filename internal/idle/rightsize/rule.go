package rightsize

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
)

// Rule is the default rule in words. docs/figures.md has the back-test that chose it.
const Rule = "RAM is the peak plus 15% and 512 MiB, and the CPU's peak takes at most 80% of the vCPUs"

const (
	fullestCPU = 0.8
	ramFactor  = 1.15
	// A share of a small guest's peak is too little for its next update or backup.
	spareMB = 512
	// A smaller saving is not worth the risk, or a restart.
	leastSavingMB = 1536
	// From this share of its size on, a guest may want more than it is seen to use.
	pressedShare = 0.9
)

func advisedRAM(peakMB float64, nowMB Amount) Amount {
	return settleRAM(peakMB*ramFactor+spareMB, nowMB)
}

func advisedVCPUs(peak float64, now Amount) Amount { return settleVCPUs(peak/fullestCPU, now) }

// settleRAM rounds a need up to whole GiB, and keeps the present size unless that saves enough.
func settleRAM(neededMB float64, nowMB Amount) Amount {
	if mb := 1024 * roundUp(neededMB/1024); nowMB-mb >= leastSavingMB {
		return mb
	}
	return nowMB
}

func settleVCPUs(needed float64, now Amount) Amount { return min(roundUp(needed), now) }

// roundUp gives at least 1, and forgives the error of floating point.
func roundUp(value float64) Amount { return Amount(max(math.Ceil(value-1e-6), 1)) }

// allowed is the smallest size from the wanted one up that the guest's extra specs and image allow.
func allowed(spec nova.Spec, wanted Size) Size {
	size := Size{Amount(spec.VCPUs), Amount(spec.RAMMB)}
	// No flavor needs larger steps, and a mistyped size must not take long.
	const mostSteps = 1024
	for n := wanted.VCPUs; n < min(size.VCPUs, wanted.VCPUs+mostSteps); n++ {
		if allowsVCPUs(spec, int64(n)) {
			size.VCPUs = n
		}
	}
	for mb := wanted.RAMMB; mb < min(size.RAMMB, wanted.RAMMB+mostSteps*1024); mb += 1024 - mb%1024 {
		if allowsRAM(spec, int64(mb)) {
			size.RAMMB = mb
		}
	}
	return size
}

func allowsVCPUs(spec nova.Spec, vcpus int64) bool {
	spec.VCPUs = vcpus
	topology, err := spec.Topology()
	if err != nil || asksFor(spec, nova.VCPU) || asksFor(spec, nova.PCPU) ||
		stated(spec, "cpu_dedicated_mask")+stated(spec, "cpu_realtime_mask") != "" { // these name vCPUs by number
		return false
	}
	step := int64(1)
	for _, key := range []string{"cpu_sockets", "cpu_cores", "cpu_threads"} {
		if n, err := strconv.ParseInt(stated(spec, key), 10, 16); err == nil && n > 0 {
			step *= n
		}
	}
	// Under require, each cell takes whole cores of two threads.
	splitsCore := func(cell nova.GuestCell) bool { return topology.ThreadPolicy == "require" && cell.PinnedCPUs%2 != 0 }
	return vcpus%step == 0 && !slices.ContainsFunc(topology.Cells, splitsCore)
}

func allowsRAM(spec nova.Spec, ramMB int64) bool {
	spec.RAMMB = ramMB
	topology, err := spec.Topology()
	pageKB := topology.PageSizeKB
	if pageKB == nova.LargePages || pageKB == nova.AnyPages {
		pageKB = 1 << 20 // the host may have only pages of 1 GiB
	}
	splitsPage := func(cell nova.GuestCell) bool { return pageKB > 0 && cell.MemoryMB*1024%pageKB != 0 }
	return err == nil && !asksFor(spec, nova.MemoryMB) && !slices.ContainsFunc(topology.Cells, splitsPage)
}

// stated is the value of a hw: extra spec, or else of its image property.
func stated(spec nova.Spec, key string) string {
	if value := spec.ExtraSpecs["hw:"+key]; value != "" {
		return value
	}
	return spec.Properties["hw_"+key]
}

// asksFor reports whether a resources: extra spec gives the amount of a class, whatever the flavor's size.
func asksFor(spec nova.Spec, class string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(spec.ExtraSpecs)), func(key string) bool {
		return strings.HasPrefix(key, "resources") && strings.HasSuffix(key, ":"+class)
	})
}
