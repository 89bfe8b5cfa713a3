package rules

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// bindKnownDevices keeps one imported GPU guest from spoiling the answer about all the others.
func bindKnownDevices(b *binding) (state.Check, error) {
	err := b.Hardware.DevicesErr()
	if err == nil {
		return nil, nil
	}
	b.Warn("guests of this flavor are taken to have nowhere to go: %v", state.FlavorError(b.Flavor, err))
	return b.fact(nil, noHost, because("give the nova.conf that defines it with --nova-conf", "its PCI alias is not known"))
}

func bindSameStorage(b *binding) (state.Check, error) {
	if rebuilt := b.move.Kind == state.Evacuate && !b.move.FromCeph; rebuilt || !hasOwnDisks(b.Spec) {
		return nil, nil
	}
	fromCeph, pool := b.move.FromCeph, b.move.FromPool
	key := [2]any{fromCeph, pool}
	same := func(h *state.Host) bool { return h.OnCeph == fromCeph && (!fromCeph || h.CephPool == pool) }
	if !share(b, [1]any{key}, func() bool { return slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return !same(h) }) }) {
		return nil, nil
	}
	why := because("", "it keeps disks in Ceph, and the guest's are local")
	switch pools := b.state.Cloud.Ceph.Pools; {
	case fromCeph && share(b, key[1], func() bool {
		return slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.OnCeph && !same(h) })
	}):
		why = because("", "the guest's disks are in the pool %s, which is not its images_rbd_pool", pools[pool].Name)
	case fromCeph:
		why = because("", "it keeps disks locally, and the guest's are in Ceph")
	}
	return b.fact(key, same, why)
}

// bindSameCell holds for a cold move too: by default, policy lets nobody resize across cells.
func bindSameCell(b *binding) (state.Check, error) {
	cell := b.move.Cell
	return b.fact(cell, func(h *state.Host) bool { return h.Cell == cell }, because("", "in another cell"))
}

func bindSameZone(b *binding) (state.Check, error) {
	zone := b.move.Zone
	if zone == "" || !b.HasZones() && b.state.Hosts[0].Zone == zone {
		return nil, nil
	}
	if b.ZoneTie == state.Pinned && b.conf.Scheduler.QueryPlacementForZone && zone != b.conf.DefaultAvailabilityZone {
		return nil, nil // Nova's own rule says it
	}
	tie := map[state.ZoneTie]state.Reason{
		state.MaybePinned:    {Detail: ", to which the guest may be pinned; zone_pins_known: true says that it is not", Fix: "add zone_pins_known: true to the inventory, if each pinned guest has its availability_zone"},
		state.ByVolumes:      {Detail: ", where cross_az_attach = false keeps the guest's volumes"},
		state.MaybeByVolumes: {Detail: ", to which the guest's volumes may be tied; give --nova-conf, whose cross_az_attach tells", Fix: "give --nova-conf, which has cross_az_attach"},
	}[b.ZoneTie]
	return b.fact([2]any{zone, b.ZoneTie}, func(h *state.Host) bool { return h.Zone == zone }, because(tie.Fix, "not in zone %s%s", zone, tie.Detail))
}

// HasZones reports that the hosts are in more than one zone.
func (s *Set) HasZones() bool {
	return shareAs(s, "has zones", nil, func() bool {
		return slices.ContainsFunc(s.state.Hosts, func(h *state.Host) bool { return h.Zone != s.state.Hosts[0].Zone })
	})
}

// bindHypervisor is LiveMigrationTask._check_compatible_with_source_hypervisor.
func bindHypervisor(b *binding) (state.Check, error) {
	from := b.move
	if from.Kind != state.Live {
		return nil, nil
	}
	return b.fact(from, func(h *state.Host) bool { return b.hypervisorSuits(from, h) },
		because("move the guest cold", "its hypervisor is not %s %d or later", from.HypervisorType, from.HypervisorVersion))
}

func (s *Set) hypervisorSuits(from state.Move, h *state.Host) bool {
	return h.HypervisorType == from.HypervisorType && (s.conf.SkipHypervisorVersionCheck || h.HypervisorVersion >= from.HypervisorVersion)
}

// bindPageSize is MoveClaim._test_live_migration_page_size. It looks at the size that the target picks, not at those it could.
func bindPageSize(b *binding) (state.Check, error) {
	wanted, pageKB := b.Hardware, b.move.PageKB
	if pageKB == 0 {
		return nil, nil
	}
	return b.stepwise([2]any{wanted, pageKB},
		func(h *state.Host) bool {
			assignment := h.Hardware.Claim(wanted)
			return assignment == nil || assignment.PageKB() == pageKB // a claim that fails is reported by compute_claim
		},
		because("move the guest cold", "it would not give the guest pages of %d KiB", pageKB))
}

func bindMoveClaim(b *binding) (state.Check, error) {
	moved := b.Hardware.AsMoved()
	if moved == nil {
		return nil, nil
	}
	return b.stepwise(b.Hardware, func(h *state.Host) bool { return h.Hardware.Admits(moved) },
		because("set numa_policy in the PCI alias", "no cell and device suit the alias's own numa_policy, which binds on a move"))
}
