package tune

import (
	"fmt"
	"math"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// cpuLayout is how a host's CPUs are dealt out.
type cpuLayout struct {
	shared  int64 // unpinned guests run on these
	outside int64 // no guest runs on these
}

func layoutOf(host *inventory.Host, conf *novaconf.Config) cpuLayout {
	cores := host.Cores
	if conf.CPUSets.Shared == host.SharedCPUs {
		// An import counts only the CPUs in the sets, whose numbers tell of more.
		cores = max(cores, conf.CPUSets.Needed)
	}
	return cpuLayout{host.SharedCPUs, max(cores-host.SharedCPUs-host.DedicatedCPUs, 0)}
}

// ratio is the formula's CPU ratio for the shared CPUs alone, of which Ceph
// needs only as many as it does not find outside them.
func (l cpuLayout) ratio(advice Group, cpuUtil float64) float64 {
	held := max(advice.Cores.Ceph+advice.Cores.System-float64(l.outside), 0)
	return math.Round(max(float64(l.shared)-held, 0)/cpuUtil/float64(l.shared)*1e6) / 1e6
}

// checkCPU compares vCPUs, not ratios: a reserve of CPUs with a higher ratio is
// another way to the same capacity.
func (h hostAudit) checkCPU() {
	layout := layoutOf(h.host, h.conf)
	if layout.shared == 0 {
		h.remarks.add(h.host.Name, "every guest's CPUs are pinned, so the CPU ratio is not compared.")
		return
	}
	formula, forShared := h.advice.CPUAllocationRatio, layout.ratio(h.advice, h.Guest.CPUUtil)
	uncapped := formula
	if layout.outside > 0 && forShared > 0 {
		uncapped = forShared
	}
	actual := h.host.Stock(inventory.VCPU)
	advised := inventory.Stock{Total: layout.shared, Ratio: min(uncapped, h.advice.Constants.MaxCPURatio)}
	effective := actual.Ratio * float64(actual.Total-actual.Reserved) / float64(actual.Total)

	switch {
	case actual.Reserved > 0 && h.near(actual.Ratio, advised.Ratio) && actual.Capacity() < advised.Capacity()-1:
		h.reportReservedCPUs(actual, advised)
	case h.near(effective, advised.Ratio), h.near(effective, uncapped), h.near(effective, forShared):
	default:
		finding := h.cpuRatioFinding(actual, advised)
		if layout.outside > 0 && h.near(actual.Ratio, formula) && actual.Ratio < advised.Ratio {
			finding.Kind = ReservedTwice
			finding.Risk = fmt.Sprintf("Ceph's cores are reserved twice: the ratio leaves it %g, and %d more are outside the guests' CPU sets. %s",
				h.advice.Cores.Ceph, layout.outside, finding.Risk)
		}
		h.add(finding)
		h.checkNewLimit(inventory.VCPU, advised.Capacity())
	}
}

func (h hostAudit) reportReservedCPUs(actual, advised inventory.Stock) {
	h.add(Finding{
		Kind: ReservedTwice, Severity: Low, Setting: "reserved_host_cpus", Actual: actual.Reserved, Recommended: int64(0),
		Source:  sourceOf(h.host.Settings.ReservedCPUs),
		Summary: fmt.Sprintf("reserved_host_cpus is %d, and should be 0", actual.Reserved),
		Risk: fmt.Sprintf("Ceph's cores are reserved twice, since the CPU ratio already leaves it %g. Nova admits %s, not %d.",
			h.advice.Cores.Ceph, count(actual.Capacity(), "vCPU"), advised.Capacity()),
		Fix: setInNovaConf, Snippet: "[DEFAULT]\nreserved_host_cpus = 0\n",
		size: float64(advised.Capacity() - actual.Capacity()),
	})
}

func (h hostAudit) cpuRatioFinding(actual, advised inventory.Stock) Finding {
	const option = "cpu_allocation_ratio"
	admitted, wanted := actual.Capacity(), advised.Capacity()
	finding := Finding{
		Kind: CPURatio, Severity: Low, Setting: option, Actual: actual.Ratio, Recommended: advised.Ratio,
		Source:  sourceOf(h.host.Settings.CPURatio),
		Summary: fmt.Sprintf("%s is %s, and should be %s", option, Ratio(actual.Ratio), Ratio(advised.Ratio)),
		Risk:    fmt.Sprintf("Nova admits %s where the cores allow %d.", count(admitted, "vCPU"), wanted),
		Fix:     setInNovaConf, Snippet: fmt.Sprintf("[DEFAULT]\n%s = %s\n", option, Ratio(advised.Ratio)),
		size: math.Abs(float64(admitted-wanted)) / float64(actual.Total),
	}
	if admitted > wanted {
		finding.Severity = High
		finding.Risk = fmt.Sprintf("Nova admits %s, not %d. At %s busy they take %s cores, and Ceph needs %g of the host's %d.",
			count(admitted, "vCPU"), wanted, percent(h.Guest.CPUUtil), decimal(float64(admitted)*h.Guest.CPUUtil), h.advice.Cores.Ceph, h.host.Cores)
	}
	if actual.Reserved > 0 {
		finding.Risk += fmt.Sprintf(" That counts reserved_host_cpus = %d, which the calculated ratio replaces.", actual.Reserved)
		finding.Snippet += "reserved_host_cpus = 0\n"
	}
	finding.Risk += h.cause(option)
	return finding
}
