// Package hardware fits guests to NUMA cells, pinned CPUs, huge pages and PCI
// pools, as nova.virt.hardware and nova.pci do.
//
// Nova fits a guest up to three times: in the filters, in the scheduler's own
// bookkeeping, and in the compute node's claim. Only the last one lasts.
// Every method takes a nil Request as a guest that wants nothing.
package hardware

import (
	"slices"

	"github.com/novacalc/novacalc/internal/nova"
)

// PassesNUMAFilter is NUMATopologyFilter.
func (h *Host) PassesNUMAFilter(r *Request) bool {
	if !r.HasTopology() || h.CheckedByTotals(r) {
		return true
	}
	if r.filterNeedsThreads && !h.hasThreads {
		return false
	}
	var buffer [stackCells]guestCell
	return h.arrange(r, append(buffer[:0], r.cells...), fitRules{ratios: true, weighDevices: true})
}

// CheckedByTotals reports that the guest's cells cannot be checked. An imported host has a
// topology, as has one that pins, but Nova's API does not show it. Huge pages are never assumed.
func (h *Host) CheckedByTotals(r *Request) bool {
	return len(h.cells) == 0 && r.HasTopology() && (h.imported || h.takesPinned && r.pinned) &&
		(!r.TakesHugePages() || r.cells[0].pageKB == nova.AnyPages)
}

// PassesPCIFilter is PciPassthroughFilter.
func (h *Host) PassesPCIFilter(r *Request) bool {
	return !r.HasDevices() || h.hasDevicesFor(r, nil)
}

// Admits reports whether Claim would succeed, without allocating.
func (h *Host) Admits(r *Request) bool {
	if !h.PassesPCIFilter(r) {
		return false
	}
	// A compute node that reports no topology does not check the guest's.
	if !r.HasTopology() || len(h.cells) == 0 {
		return true
	}
	var buffer [stackCells]guestCell
	return h.arrange(r, append(buffer[:0], r.cells...), r.claimRules())
}

// Claim is the compute node's own choice. It changes nothing until Take. It gives nil if the guest does not fit.
func (h *Host) Claim(r *Request) *Assignment {
	if r == nil {
		return &Assignment{}
	}
	if !h.PassesPCIFilter(r) {
		return nil
	}
	return h.choose(r, r.claimRules())
}

// Tentative is the scheduler's choice within a multi-create (HostState.consume_from_request).
func (h *Host) Tentative(r *Request) *Assignment {
	if r == nil {
		return nil
	}
	if assignment := h.choose(r, fitRules{ratios: r.filtered, weighDevices: true}); assignment != nil {
		return assignment
	}
	// With no NUMA fit Nova still counts the devices, up to the first alias that it cannot serve.
	served := *r
	for {
		if assignment := h.assign(&served, nil); assignment != nil {
			assignment.short = len(served.devices) < len(r.devices)
			return assignment
		}
		served.devices = served.devices[:len(served.devices)-1]
	}
}

// Force is Claim for a guest that already runs: where it does not fit, it holds what it can. Never nil.
func (h *Host) Force(r *Request) *Assignment {
	if r == nil {
		return &Assignment{}
	}
	rules := r.claimRules()
	for _, rules.ratios = range []bool{true, false} {
		if assignment := h.choose(r, rules); assignment != nil {
			return assignment
		}
	}
	return h.overfill(r)
}

// claimRules are those of Claim._test_numa_topology. The allocation ratios
// reach the compute node only through NUMATopologyFilter.
func (r *Request) claimRules() fitRules {
	return fitRules{ratios: r.filtered, weighDevices: r.HasDevices() || r.release.Has(nova.ClaimAvoidsDevices)}
}

func (h *Host) choose(r *Request, rules fitRules) *Assignment {
	if !r.HasTopology() || len(h.cells) == 0 {
		return h.assign(r, nil)
	}
	cells := slices.Clone(r.cells)
	if !h.arrange(r, cells, rules) {
		return nil
	}
	return h.assign(r, cells)
}
