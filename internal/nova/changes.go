package nova

import (
	"cmp"
	"strings"
)

// Change is something that Nova or Placement does only from a certain release on.
type Change Release

// What changed, and when. A fix that was backported counts from the oldest release that got it.
const (
	// ZonesByPlacement turns query_placement_for_availability_zone on, and AvailabilityZoneFilter off, by default.
	ZonesByPlacement = Change(xena)

	// SpreadCells turns packing_host_numa_cells_allocation_strategy off by default.
	SpreadCells = Change(zed)
	// EncryptionTraits are required for hw:ephemeral_encryption.
	EncryptionTraits = Change(zed)

	// LowerRatios are the default ratios 4 and 1, in place of 16 and 1.5.
	LowerRatios = Change(antelope)
	// PCIInPlacement is the option pci_in_placement.
	PCIInPlacement = Change(antelope)
	// UnpinnedMixedCells lets a guest with hw:cpu_policy=mixed have a cell without a pinned CPU.
	UnpinnedMixedCells = Change(antelope)

	// VersionAndCountWeighers are HypervisorVersionWeigher and NumInstancesWeigher.
	VersionAndCountWeighers = Change(bobcat)
	// ZonesOnlyByPlacement removes AvailabilityZoneFilter and query_placement_for_availability_zone.
	ZonesOnlyByPlacement = Change(bobcat)

	// LiveVGPUs lets a guest with mediated devices move live, given QEMU 8.1.
	LiveVGPUs = Change(caracal)
	// AddressBits are hw:maxphysaddr_mode and hw:maxphysaddr_bits.
	AddressBits = Change(caracal)
	// PackedRingTrait is required for hw:virtio_packed_ring.
	PackedRingTrait = Change(caracal)

	// TenantKeyPrefix has AggregateMultiTenancyIsolation read every key that starts with filter_tenant_id.
	TenantKeyPrefix = Change(dalmatian)
	// PinnedSmallPages holds a pinned guest to the free pages of its size. Before, any free RAM of the cell counted.
	PinnedSmallPages = Change(dalmatian)
	// FirmwareAndTPMModelTraits are required for hw_firmware_stateless, and for a vTPM's model.
	FirmwareAndTPMModelTraits = Change(dalmatian)

	// ImageWeigher is ImagePropertiesWeigher.
	ImageWeigher = Change(epoxy)
	// LivePCI lets a guest move live if its PCI aliases are live_migratable.
	LivePCI = Change(epoxy)
	// OptionalLimits lets a unified limit be -1, or not be registered. Before, either refused every boot that asked for the resource.
	OptionalLimits = Change(epoxy)

	// LeavingOverfullHosts has Placement let a guest move off a host that is over capacity.
	LeavingOverfullHosts = Change(flamingo)
	// SEVAndSoundTraits are required for hw:mem_encryption, and for hw:sound_model=virtio.
	SEVAndSoundTraits = Change(flamingo)

	// TPMSecrets is hw:tpm_secret_security: its trait is required for every vTPM, and some may move live.
	TPMSecrets = Change(gazpacho)

	// ClaimAvoidsDevices has the compute node, like the scheduler, keep a guest without PCI devices off the cells with free ones.
	ClaimAvoidsDevices = Change(hibiscus)
)

// String names the first release with the change.
func (c Change) String() string { return Release(c).String() }

// Has reports whether the release has the change. One that is not stated has them all.
func (r Release) Has(change Change) bool { return cmp.Or(r, Newest) >= Release(change) }

// OptionSince gives the change that brought a scheduler's option. It is 0, which every release has, for an older one.
func OptionSince(option string) Change {
	switch option {
	case "pci_in_placement":
		return PCIInPlacement
	case "hypervisor_version_weight_multiplier", "num_instances_weight_multiplier":
		return VersionAndCountWeighers
	case "image_props_weight_multiplier", "image_props_weight_setting":
		return ImageWeigher
	case "unified_limits_resource_strategy", "unified_limits_resource_list":
		return OptionalLimits
	}
	return 0
}

// TraitSince gives the change from which Nova requires a trait for a feature of the guest, or 0 as in OptionSince.
func TraitSince(trait string) Change {
	starts := func(prefix string) bool { return strings.HasPrefix(trait, prefix) }
	switch {
	case starts("COMPUTE_EPHEMERAL_ENCRYPTION"):
		return EncryptionTraits
	case starts("COMPUTE_ADDRESS_SPACE_"):
		return AddressBits
	case trait == "COMPUTE_NET_VIRTIO_PACKED":
		return PackedRingTrait
	case isOneOf(trait, "COMPUTE_SECURITY_STATELESS_FIRMWARE COMPUTE_SECURITY_TPM_TIS COMPUTE_SECURITY_TPM_CRB"):
		return FirmwareAndTPMModelTraits
	case starts("HW_CPU_X86_AMD_SEV"), starts("COMPUTE_SOUND_MODEL_"):
		return SEVAndSoundTraits
	case starts("COMPUTE_SECURITY_TPM_SECRET_"):
		return TPMSecrets
	}
	return 0
}

// DefaultRatios are the defaults of initial_cpu_allocation_ratio and initial_ram_allocation_ratio.
func (r Release) DefaultRatios() (cpu, ram float64) {
	if r.Has(LowerRatios) {
		return 4, 1
	}
	return 16, 1.5
}
