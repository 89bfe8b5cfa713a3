package nova

import (
	"cmp"
	"slices"
	"strings"
)

// This file follows LibvirtDriver's capabilities and static_traits.

// Libvirt holds the nova.conf options by which the libvirt driver decides a host's traits.
type Libvirt struct {
	ImagesType           string
	ForceRawImages       bool     // [DEFAULT]
	ImageTypeExcludeList []string // [compute]
	CPU                  CPUConfig
	VirtType             string
	SkipCPUCompareOnDest bool // [workarounds]
	SWTPMEnabled         bool
}

// Machine is what the libvirt driver finds on a host.
type Machine struct {
	CPUConfig          // the host's own, or else nova.conf's
	QEMUVersion        int64
	Vendor, Model      string
	Arch               string   // empty: that of SupportedInstances
	Features           []string // of the CPU, by libvirt's names
	Threads            bool     // its cores have more than one
	SupportedInstances [][3]string
}

func (m Machine) arch() string {
	arch := m.Arch
	for _, triple := range m.SupportedInstances {
		if triple[1] == "kvm" && triple[0] != "i686" {
			arch = cmp.Or(arch, triple[0])
		}
	}
	return arch
}

func prefixed(prefix, words string) []string {
	names := strings.Fields(words)
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}

var (
	// COMPUTE_ACCELERATORS is left out: with it, guests would fit on hosts that have no Cyborg device.
	alwaysReported = slices.Concat(
		[]string{"OWNER_NOVA"},
		prefixed("COMPUTE_", `DEVICE_TAGGING NET_ATTACH_INTERFACE NET_ATTACH_INTERFACE_WITH_TAG NET_VIRTIO_PACKED
			RESCUE_BFV SOCKET_PCI_NUMA_AFFINITY TRUSTED_CERTS VIOMMU_MODEL_AUTO VOLUME_ATTACH_WITH_TAG VOLUME_EXTEND VOLUME_MULTI_ATTACH`),
		prefixed("COMPUTE_NET_VIF_MODEL_", "E1000 E1000E NE2K_PCI PCNET RTL8139 SPAPR_VLAN VIRTIO VMXNET3"),
		prefixed("COMPUTE_SOUND_MODEL_", "AC97 ES1370 ICH6 ICH9 PCSPK SB16 USB"))
	// These depend on how QEMU was built, and on the firmware installed.
	usuallyReported = slices.Concat(
		prefixed("COMPUTE_", "SECURITY_UEFI_SECURE_BOOT VIOMMU_MODEL_VIRTIO"),
		prefixed("COMPUTE_STORAGE_BUS_", "FDC IDE SATA SCSI USB VIRTIO"),
		prefixed("COMPUTE_GRAPHICS_MODEL_", "BOCHS CIRRUS NONE QXL VGA VIRTIO VMVGA"))
)

// CertainTraits are those that the driver reports on any host with this nova.conf.
func (libvirt *Libvirt) CertainTraits() []string {
	traits := slices.Clone(alwaysReported)
	rawOnly := !libvirt.ForceRawImages && (libvirt.ImagesType == "rbd" || libvirt.ImagesType == "lvm")
	for _, format := range []string{"aki", "ami", "ari", "iso", "qcow2", "raw"} {
		if !slices.Contains(libvirt.ImageTypeExcludeList, format) && (format != "qcow2" || !rawOnly) {
			traits = append(traits, "COMPUTE_IMAGE_TYPE_"+strings.ToUpper(format))
		}
	}
	if libvirt.SWTPMEnabled {
		traits = append(traits, prefixed("COMPUTE_SECURITY_TPM_", "1_2 2_0 TIS CRB SECRET_SECURITY_USER SECRET_SECURITY_HOST SECRET_SECURITY_DEPLOYMENT")...)
	}
	return traits
}

// UsualTraits follow from the host's processor and its QEMU, with a libvirt of the same age.
func (m Machine) UsualTraits() []string {
	traits := slices.Clone(usuallyReported)
	for _, since := range []struct {
		version int64
		traits  string
	}{
		{7001000, "ADDRESS_SPACE_EMULATED ADDRESS_SPACE_PASSTHROUGH SECURITY_STATELESS_FIRMWARE"},
		{8000000, "NET_VIF_MODEL_IGB"},
		{8002000, "SOUND_MODEL_VIRTIO"},
	} {
		if m.QEMUVersion >= since.version {
			traits = append(traits, prefixed("COMPUTE_", since.traits)...)
		}
	}
	for _, triple := range m.SupportedInstances {
		traits = append(traits, "COMPUTE_ARCH_"+strings.ToUpper(triple[0]))
	}
	switch arch := m.arch(); arch {
	case "":
	case "x86_64":
		traits = append(traits, "HW_ARCH_X86_64", "COMPUTE_VIOMMU_MODEL_INTEL", "HW_CPU_X86_MMX", "HW_CPU_X86_SSE", "HW_CPU_X86_SSE2")
	default:
		traits = append(traits, "HW_ARCH_"+strings.ToUpper(arch))
	}
	if m.Threads {
		traits = append(traits, ThreadsTrait)
	}
	// With a named CPU model, Nova reports that model's features instead.
	if m.Mode != "custom" && m.Mode != "none" {
		for _, name := range m.Features {
			traits = append(traits, prefixed("HW_CPU_X86_", featureTraits[name])...)
		}
	}
	return traits
}

// featureTraits maps libvirt's CPU features to the ends of their traits' names.
var featureTraits = func() map[string]string {
	traits := map[string]string{
		"aes": "AESNI", "bmi1": "BMI", "fma": "FMA3", "gfni": "AVX512GFNI", "pclmuldq": "CLMUL", "sha-ni": "SHA",
		"svm": "SVM AMD_SVM", "vaes": "AVX512VAES", "vmx": "VMX INTEL_VMX", "vpclmulqdq": "AVX512VPCLMULQDQ",
	}
	for name := range strings.FieldsSeq(`3dnow abm amx-bf16 amx-int8 amx-tile avx avx2 avx512-vpopcntdq avx512bitalg avx512bw avx512cd
		avx512dq avx512er avx512f avx512ifma avx512pf avx512vbmi avx512vbmi2 avx512vl avx512vnni bmi2 f16c fma4 mmx mpx
		sse sse2 sse3 sse4.1 sse4.2 sse4a ssse3 tbm xop`) {
		traits[name] = strings.ToUpper(notAlphanumericPattern.ReplaceAllString(name, ""))
	}
	return traits
}()
