package tune

import (
	"fmt"
	"math"
	"strings"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// convergedAutotuneRatio is what Ceph advises for hosts that also run guests.
const convergedAutotuneRatio = 0.2

func (a *auditor) findAutotuned() {
	hosts, ratio := a.cloud.Autotuned()
	a.autotuned = map[string]float64{}
	for _, host := range hosts {
		a.autotuned[host.Name] = ratio
	}
}

// checkAutotune passes any ratio up to Ceph's advice. The targets that it has led to are in checkMemory's sum.
func (h hostAudit) checkAutotune() {
	ratio := h.autotuned[h.host.Name]
	if ratio <= convergedAutotuneRatio {
		return
	}
	totalMB := h.host.MemoryMB
	cephMB, guestsMB := int64(ratio*float64(totalMB)), h.host.Stock(inventory.MemoryMB).Capacity()
	finding := Finding{
		Kind: CephAutotune, Severity: High, Setting: "autotune_memory_target_ratio", Actual: ratio, Recommended: convergedAutotuneRatio,
		Summary: fmt.Sprintf("osd_memory_target_autotune gives Ceph %s of the RAM of a host that runs guests", units.Percent(ratio)),
		Risk:    fmt.Sprintf("The OSDs grow towards %s, and Nova admits %s of guests, on a host of %s.", gib(cephMB), gib(guestsMB), gib(totalMB)),
		Fix:     "Set the ratio for hyper-converged hosts, or fixed targets with `novacalc tune -o ceph`:",
		Snippet: fmt.Sprintf("ceph config set mgr mgr/cephadm/autotune_memory_target_ratio %g\n", convergedAutotuneRatio),
	}
	if cephMB+guestsMB <= totalMB {
		finding.Severity, finding.Risk = Low, finding.Risk+" That fits, but it is RAM that guests could have."
	}
	h.add(finding)
}

func (a *Advice) warnOfAutotune(cloud *inventory.Cloud) {
	hosts, ratio := cloud.Autotuned()
	reservedMB, short := map[string]int64{}, []string{}
	for _, host := range a.Hosts {
		reservedMB[host.Name] = host.ReservedHostMemoryMB
	}
	for _, host := range hosts {
		if reserved, advised := reservedMB[host.Name]; advised && (ratio > convergedAutotuneRatio || ratio*float64(host.MemoryMB) > float64(reserved)) {
			short = append(short, host.Name)
		}
	}
	if len(short) > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("osd_memory_target_autotune gives Ceph %s of the RAM of %s, whatever is reserved; "+
			"the advice needs fixed targets, which `novacalc tune -o ceph` sets", units.Percent(ratio), names(short)))
	}
}

// checkMemoryTarget finds a stated target that is too large for the guests that run,
// or that alone makes the host fail once it is full.
func (h hostAudit) checkMemoryTarget() {
	const leastGB, stepGB = 2, 0.5 // Ceph discourages less than 2 GiB
	r, limit, targetGB := h.ram(), h.host.Stock(inventory.MemoryMB), h.host.OSDMemoryTargetGB
	if targetGB == 0 || h.autotuned[h.host.Name] > convergedAutotuneRatio || !h.fails(r, limit) {
		return
	}
	with := func(gb float64) hostRAM {
		changed := r
		changed.OSDGB = gb * calc.OSDHeadroom
		return changed
	}
	if !h.fails(with(targetGB), limit) { // another allowance for an OSD is what does not fit
		return
	}
	fitsGB := math.Floor(min(targetGB, r.totalGB/float64(r.osds))/stepGB) * stepGB
	for fitsGB >= calc.DefaultOSDMemoryTargetGB && !with(fitsGB).fits(limit) {
		fitsGB -= stepGB
	}
	use, when, fix := r.whenFull(limit), "Once Nova has filled it", "Raise the reserve, or lower the target of each such host, as in:"
	if !r.now().Fits(r.totalGB) {
		use, when, fix = r.now(), "With the guests that it runs now", "Move guests away, or lower the target of each such host, as in:"
	}
	if fitsGB < calc.DefaultOSDMemoryTargetGB {
		// Nova's settings or its guests are at fault, and have their own findings, unless Ceph is greedy or too large by itself.
		if r.now().Fits(r.totalGB) || targetGB <= calc.DefaultOSDMemoryTargetGB && r.emptied().now().Fits(r.totalGB) {
			return
		}
		if fitsGB, fix = calc.DefaultOSDMemoryTargetGB, "Lower the target of each such host, and then audit its reserve again:"; targetGB <= fitsGB {
			fitsGB = leastGB
		}
	}
	if fitsGB >= targetGB {
		return
	}
	bucket, _, _ := strings.Cut(h.host.Name, ".")
	snippet := fmt.Sprintf("ceph config set %s osd_memory_target %d\n", shellWord("osd/host:"+bucket), int64(fitsGB*(1<<30)))
	if h.autotuned[h.host.Name] > 0 {
		snippet = fmt.Sprintf("ceph config set %s osd_memory_target_autotune false\n", shellWord("osd/host:"+bucket)) + snippet
	}
	h.add(Finding{
		Kind: CephMemoryTarget, Severity: High, Setting: "osd_memory_target", Actual: int64(targetGB * (1 << 30)), Recommended: int64(fitsGB * (1 << 30)),
		Summary: fmt.Sprintf("an osd_memory_target of %s does not fit beside the guests", gibOf(targetGB)),
		Risk:    fmt.Sprintf("%s, the host needs %s, and has %s: %s.", when, gibOf(use.Total()), gibOf(r.totalGB), use),
		Fix:     fix, Snippet: snippet, size: use.Total() - r.totalGB,
	})
}
