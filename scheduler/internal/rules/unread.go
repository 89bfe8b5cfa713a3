package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// warnOfUnread names each hint and extra spec that was meant to steer the guest, and will not.
func (b *binding) warnOfUnread() {
	for i := range b.optional {
		r := &b.optional[i]
		if b.rule = r; b.hasFilter(r.name) || r.on != nil && r.on(b.Set) {
			continue
		}
		if r.ifOff != nil {
			r.ifOff(b)
		}
		if b.hints[r.hint] != nil {
			b.Warn("the hint %s has no effect: %s is not in enabled_filters", r.hint, r.name)
		}
	}
	b.warnOfHints()
	b.warnOfNewTraits()
	for _, fault := range b.Ask.Ignored {
		b.WarnOf("flavor", b.Flavor.Name, "Nova ignores an extra spec: %s", fault)
	}
	for _, key := range slices.Sorted(maps.Keys(b.Flavor.ExtraSpecs)) {
		if problem := b.unreadSpec(key); problem != "" {
			b.WarnOf("flavor", b.Flavor.Name, "%s", problem)
		}
	}
}

func warnZonesNotEnforced(b *binding) {
	if b.Zone != "" && !b.hasFilter(zoneFilter) {
		b.Warn("zones are not enforced: query_placement_for_availability_zone is off, and so is %s", zoneFilter)
	}
}

func (b *binding) warnOfHints() {
	hints := b.Hints
	if hints == nil {
		return
	}
	if hints.CIDR != "" && hints.BuildNearHostIP == "" {
		b.Warn("the hint cidr has no effect without build_near_host_ip")
	}
	if hints.SoftSameHost != nil && !b.hasCost("AffinityCost") {
		b.Warn("the hint soft_same_host has no effect: only the solver's AffinityCost reads it")
	}
	if hints.SoftDifferentHost != nil && !b.hasCost("AntiAffinityCost") {
		b.Warn("the hint soft_different_host has no effect: only the solver's AntiAffinityCost reads it")
	}
	for _, name := range slices.Sorted(maps.Keys(hints.Other)) {
		if !b.expressionReads(name) && !slices.ContainsFunc(b.filters, func(r rule) bool { return r.hint == name }) {
			b.Warn("the hint %s has no effect: no filter reads it", name)
		}
	}
}

// hardwareSpecs are the keys in Nova's hw: namespace, less any ".N".
const hardwareSpecs = `boot_menu cpu_cores cpu_dedicated_mask cpu_max_cores cpu_max_sockets cpu_max_threads cpu_policy
	cpu_realtime cpu_realtime_mask cpu_sockets cpu_thread_policy cpu_threads emulator_threads_policy ephemeral_encryption
	ephemeral_encryption_format hide_hypervisor_id locked_memory maxphysaddr_bits maxphysaddr_mode mem_encryption
	mem_encryption_model mem_page_size numa_cpus numa_mem numa_nodes pci_numa_affinity_policy pmem pmu redirected_usb_ports
	serial_port_count sound_model tpm_model tpm_secret_security tpm_version usb_model vif_multiqueue_enabled viommu_model
	virtio_packed_ring watchdog_action`

// unreadSpec says what is wrong with an extra spec. Those that only configure the guest, such as quota:, are fine.
func (b *binding) unreadSpec(key string) string {
	needs := func(filter string) string {
		if b.hasFilter(filter) {
			return ""
		}
		return "the extra spec " + key + " has no effect: " + filter + " is not in enabled_filters"
	}
	scope, name, scoped := strings.Cut(key, ":")
	name, _, _ = strings.Cut(name, ".")
	switch {
	case b.expressionReads(key), key == "group_policy", key == "hide_hypervisor_id", key == "pci_passthrough:alias":
		return ""
	case !scoped && isAttribute(key), scope == capabilitiesScope:
		return needs(capabilitiesFilter)
	case !scoped, scope == aggregateScope:
		return needs(aggregateSpecsFilter)
	case key == trustSpec:
		return needs(trustedFilter)
	case scope == "accel":
		return "the extra spec " + key + " is not simulated: Cyborg's devices are not counted"
	case scope == "hw" && !isWordOf(name, hardwareSpecs):
		known := strings.Fields(hardwareSpecs)
		for i := range known {
			known[i] = "hw:" + known[i]
		}
		return "Nova ignores the " + diag.UnknownName("extra spec", "hw:"+name, known).Error()
	case isWordOf(scope, "hw hw_rng hw_video os quota vmware powervm"), strings.HasPrefix(scope, "resources"), strings.HasPrefix(scope, "trait"):
		return ""
	}
	return "the extra spec " + key + " has no effect: no filter reads it"
}
