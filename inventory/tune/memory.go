package tune

import (
	"fmt"
	"math"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/inventory"
)

const setInNovaConf = "Set this in the host's nova.conf, and restart nova-compute:"

// checkSize reports a host that no setting can put right.
func (h hostAudit) checkSize() {
	for _, problem := range h.advice.Problems {
		// A ratio that is too high is not the host's fault: checkCPU caps it.
		if problem.Fatal && problem.Kind != calc.HighCPURatio {
			h.add(Finding{
				Kind: HostTooSmall, Severity: High, Setting: "osds", Actual: int64(h.host.OSDs),
				Summary: fmt.Sprintf("the host is too small for its %s", count(h.host.OSDs, "OSD")),
				Risk:    "The calculator says: " + problem.Message + ".",
				Fix:     "Change the hardware, or keep guests off the host by disabling its compute service.",
			})
		}
	}
}

func (h hostAudit) checkMemory() {
	actual := h.host.Stock(inventory.MemoryMB)
	advised := inventory.Stock{Total: actual.Total, Reserved: h.advice.ReservedHostMemoryMB, Ratio: h.advice.RAMAllocationRatio}
	before := len(h.Findings)
	if !h.near(float64(actual.Reserved), float64(advised.Reserved)) {
		h.reportReserve(actual, advised)
	}
	if !h.near(actual.Ratio, advised.Ratio) {
		h.reportRAMRatio(actual, advised)
	}
	if len(h.Findings) > before {
		h.checkNewLimit(inventory.MemoryMB, advised.Capacity())
	}
	h.checkHugePages()
}

func (h hostAudit) reportReserve(actual, advised inventory.Stock) {
	const option = "reserved_host_memory_mb"
	finding := Finding{
		Kind: ReservedMemory, Severity: High, Setting: option, Actual: actual.Reserved, Recommended: advised.Reserved,
		Source:  sourceOf(h.host.Settings.ReservedMemoryMB),
		Summary: fmt.Sprintf("%s is %d, and should be %d", option, actual.Reserved, advised.Reserved),
		Risk:    h.memoryRisk(actual, advised) + h.cause(option),
		Fix:     setInNovaConf, Snippet: fmt.Sprintf("[DEFAULT]\n%s = %d\n", option, advised.Reserved),
		size: math.Abs(float64(actual.Reserved-advised.Reserved)) / float64(actual.Total),
	}
	if actual.Reserved > advised.Reserved || actual.Capacity() <= advised.Capacity() {
		finding.Severity = Low
	}
	if actual.Reserved > advised.Reserved && actual.Capacity() > advised.Capacity() {
		finding.Risk = fmt.Sprintf("It holds back %s more than Ceph and the guests' overhead need.", gib(actual.Reserved-advised.Reserved))
	}
	h.add(finding)
}

func (h hostAudit) reportRAMRatio(actual, advised inventory.Stock) {
	const option = "ram_allocation_ratio"
	finding := Finding{
		Kind: RAMRatio, Severity: Low, Setting: option, Actual: actual.Ratio, Recommended: advised.Ratio,
		Source:  sourceOf(h.host.Settings.RAMRatio),
		Summary: fmt.Sprintf("%s is %s, and should be %s", option, Ratio(actual.Ratio), Ratio(advised.Ratio)),
		Fix:     setInNovaConf, Snippet: fmt.Sprintf("[DEFAULT]\n%s = %s\n", option, Ratio(advised.Ratio)),
		size: math.Abs(actual.Ratio - advised.Ratio),
	}
	beyond := actual.Capacity() - max(actual.Total-actual.Reserved, 0)
	if beyond > 0 {
		finding.Risk = fmt.Sprintf("The ratio eats the reserve: it promises guests %s that is not theirs, and the reserve is %s. %s",
			gib(beyond), gib(actual.Reserved), h.memoryRisk(actual, advised))
	} else {
		finding.Risk = fmt.Sprintf("It keeps %s from guests, on top of the reserve.", gib(-beyond))
	}
	if beyond > 0 && actual.Capacity() > advised.Capacity() {
		finding.Severity = High
	}
	finding.Risk += h.cause(option)
	h.add(finding)
}

// memoryRisk says what the host's memory settings, together, let Nova do.
func (h hostAudit) memoryRisk(actual, advised inventory.Stock) string {
	guestMB := h.Guest.RAMGB * 1024
	admitted, wanted := math.Floor(float64(actual.Capacity())/guestMB), math.Floor(float64(advised.Capacity())/guestMB)
	if admitted == wanted {
		return fmt.Sprintf("Nova gives guests %s, not %s.", gib(actual.Capacity()), gib(advised.Capacity()))
	}
	risk := fmt.Sprintf("Nova admits %s of %g GiB, not %.0f", count(int64(admitted), "guest"), h.Guest.RAMGB, wanted)
	if admitted < wanted {
		return risk + fmt.Sprintf(", and %s stays unused.", gib(advised.Capacity()-actual.Capacity()))
	}
	neededGB := admitted*(h.Guest.RAMGB+h.advice.Constants.GuestOverheadGB) + h.advice.RAMGB.Ceph + h.advice.RAMGB.System
	return risk + fmt.Sprintf(". With their overhead and Ceph they need %s, and the host has %s.", gib(int64(neededGB*1024)), gib(actual.Total))
}

// checkHugePages knows that OSDs, like all host processes, cannot use huge pages.
func (h hostAudit) checkHugePages() {
	var hugeKB int64
	for _, cell := range h.host.NUMA {
		for sizeKB, pages := range cell.HugePages {
			hugeKB += sizeKB * pages
		}
	}
	hugeMB, neededMB := hugeKB/1024, int64((h.advice.RAMGB.Ceph+h.advice.RAMGB.System)*1024)
	if leftMB := h.host.MemoryMB - hugeMB; hugeMB > 0 && leftMB < neededMB {
		h.add(Finding{
			Kind: HugePages, Severity: High, Setting: "hugepages_mb", Actual: hugeMB, Recommended: h.host.MemoryMB - h.advice.ReservedHostMemoryMB,
			Summary: "huge pages leave Ceph too little memory",
			Risk:    fmt.Sprintf("OSDs cannot use huge pages. They need %s, and %s is left beside the pages.", gib(neededMB), gib(leftMB)),
			Fix:     fmt.Sprintf("Boot the host with at most %s of huge pages.", gib(h.host.MemoryMB-h.advice.ReservedHostMemoryMB)),
			size:    float64(neededMB - leftMB),
		})
	}
}
