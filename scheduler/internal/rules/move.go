package rules

import "github.com/novacalc/novacalc/scheduler/internal/state"

// moveRules are what a move asks of its target beyond a boot.
func moveRules() []rule {
	return []rule{
		{name: "same_storage", stage: state.Build, bind: bindSameStorage, about: "a guest's disks stay in Ceph, or stay local"},
		{name: "same_cell", stage: state.Placement, bind: bindSameCell, about: "only a cold move may leave the guest's cell"},
		{name: "hypervisor", stage: state.Build, bind: bindHypervisor, about: "a live move needs the same hypervisor, no older"},
	}
}

func bindSameStorage(b *binding) (state.Check, error) {
	if b.NovaDiskGB() == 0 && b.BootFromVolume {
		return nil, nil
	}
	fromCeph := b.move.FromCeph
	why := because("", "it keeps disks in Ceph, and the guest's are local")
	if fromCeph {
		why = because("", "it keeps disks locally, and the guest's are in Ceph")
	}
	return b.fact(fromCeph, func(h *state.Host) bool { return h.OnCeph == fromCeph }, why)
}

func bindSameCell(b *binding) (state.Check, error) {
	if b.move.Kind == state.Cold {
		return nil, nil
	}
	cell := b.move.Cell
	return b.fact(cell, func(h *state.Host) bool { return h.Cell == cell }, because("move the guest cold", "in another cell"))
}

// bindHypervisor is LiveMigrationTask._check_compatible_with_source_hypervisor.
func bindHypervisor(b *binding) (state.Check, error) {
	from := b.move
	if from.Kind != state.Live {
		return nil, nil
	}
	return b.fact(from,
		func(h *state.Host) bool {
			return h.HypervisorType == from.HypervisorType && h.HypervisorVersion >= from.HypervisorVersion
		},
		because("move the guest cold", "its hypervisor is not %s %d or later", from.HypervisorType, from.HypervisorVersion))
}
