package rules

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func (b *binding) wantsCells() bool   { return b.Hardware != nil && b.Hardware.HasTopology() }
func (b *binding) wantsDevices() bool { return b.Hardware != nil && b.Hardware.HasDevices() }

// MissingFilter names a filter that is off, and would keep such a guest from hosts that fail its claim.
func (s *Set) MissingFilter(shape *state.Shape) string {
	hasCells := func(h *state.Host) bool { return len(h.NUMA) > 0 }
	switch {
	case shape.Hardware.HasTopology() && !s.hasFilter(numaFilter) && slices.ContainsFunc(s.state.Hosts, hasCells):
		return numaFilter
	case shape.Hardware.HasDevices() && !s.hasFilter(pciFilter) && !s.conf.Filter.PCIInPlacement:
		return pciFilter
	}
	return ""
}

// offeredByFallback adds the hosts of Nova's second query, for VCPU in place of PCPU. It is for
// NUMATopologyFilter to drop those that cannot pin; without it they are weighed, and fail the claim.
func (b *binding) offeredByFallback(shape *state.Shape) *state.Shape {
	i := slices.IndexFunc(shape.Filters, func(t state.Test) bool { return t.Name == inventory.PCPU })
	if i < 0 || b.move.Kind != "" || !b.fallsBack() || b.MissingFilter(shape) != numaFilter {
		return nil
	}
	offered := *shape
	offered.Filters = slices.Clone(shape.Filters)
	offered.Filters[i].Check = eitherCPUs{shape.Filters[i].Check.(resourceCheck)}
	return &offered
}

// eitherCPUs admits a pinned guest by PCPU or by VCPU.
type eitherCPUs struct{ resourceCheck }

func (c eitherCPUs) Room(h *state.Host) int {
	return max(c.resourceCheck.Room(h), c.fallback().Room(h))
}

func bindNUMA(b *binding) (state.Check, error) {
	if !b.wantsCells() {
		return nil, nil
	}
	wanted, s := b.Hardware, b.state
	return b.stepwise(wanted,
		func(h *state.Host) bool { return h.Hardware.PassesNUMAFilter(s.Fitted(wanted)) },
		func(h *state.Host) state.Reason { return h.Hardware.WhyNotNUMA(s.Fitted(wanted)) })
}

func bindPCI(b *binding) (state.Check, error) {
	if !b.wantsDevices() {
		return nil, nil
	}
	wanted := b.Hardware
	return b.stepwise(wanted,
		func(h *state.Host) bool { return h.Hardware.PassesPCIFilter(wanted) },
		func(h *state.Host) state.Reason { return h.Hardware.WhyNotPCI(wanted) })
}

// bindComputeClaim applies whether or not the filters are on.
func bindComputeClaim(b *binding) (state.Check, error) {
	if b.Hardware == nil {
		return nil, nil
	}
	wanted, s := b.Hardware, b.state
	return b.stepwise(wanted,
		func(h *state.Host) bool { return h.Hardware.Admits(s.Fitted(wanted)) },
		func(h *state.Host) state.Reason {
			if !h.Hardware.PassesPCIFilter(wanted) {
				return h.Hardware.WhyNotPCI(wanted)
			}
			return h.Hardware.WhyNotNUMA(s.Fitted(wanted))
		})
}
