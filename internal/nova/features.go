package nova

import (
	"cmp"
	"regexp"
	"strings"
)

// addFeatures adds the traits and resources that stand for a guest's optional
// features, from ResourceRequest and from the request filters that are always on.
func (p *parser) addFeatures(group *DemandGroup) {
	require := func(trait string) { p.require(group, trait) }
	p.addMemoryEncryption(group)
	p.addTPM(group)
	for class, amount := range p.persistentMemory() {
		group.Resources[class] = amount
	}
	if p.pciPolicy() == "socket" {
		require("COMPUTE_SOCKET_PCI_NUMA_AFFINITY")
	}
	if p.agreedChoice("os:secure_boot", "required", "optional", "disabled") == "required" {
		require("COMPUTE_SECURITY_UEFI_SECURE_BOOT")
	}
	switch p.agreedChoice("hw:maxphysaddr_mode", "passthrough", "emulate") {
	case "passthrough":
		require("COMPUTE_ADDRESS_SPACE_PASSTHROUGH")
	case "emulate":
		require("COMPUTE_ADDRESS_SPACE_EMULATED")
	}
	if p.statelessFirmware() {
		require("COMPUTE_SECURITY_STATELESS_FIRMWARE")
	}
	if p.HasAccelerators() {
		require("COMPUTE_ACCELERATORS")
	}
	if p.agreedFlag("hw:virtio_packed_ring") {
		require("COMPUTE_NET_VIRTIO_PACKED")
	}
	if p.agreedFlag("hw:ephemeral_encryption") {
		require("COMPUTE_EPHEMERAL_ENCRYPTION")
		if format := p.agreedChoice("hw:ephemeral_encryption_format", "plain", "luks", "luksv2"); format != "" {
			require("COMPUTE_EPHEMERAL_ENCRYPTION_" + strings.ToUpper(format))
		}
	}
	if p.agreedChoice("hw:sound_model", "sb16", "es1370", "pcspk", "ac97", "ich6", "ich9", "usb", "virtio") == "virtio" {
		require("COMPUTE_SOUND_MODEL_VIRTIO")
	}
	// These ask nothing of a host, but the API refuses a conflict.
	p.agreedFlag("hw:pmu")
	if p.VCPUs > 1 {
		p.agreedFlag("hw:vif_multiqueue_enabled")
	}
}

// require leaves out the traits that the release does not ask for yet.
func (p *parser) require(group *DemandGroup, traits ...string) {
	for _, trait := range traits {
		if p.Release.Has(TraitSince(trait)) {
			group.Required = append(group.Required, trait)
		}
	}
}

func (p *parser) pciPolicy() string {
	return p.agreedChoice("hw:pci_numa_affinity_policy", "required", "legacy", "preferred", "socket")
}

func (p *parser) bootsWithUEFI() bool { return p.Properties["hw_firmware_type"] == "uefi" }

func (p *parser) statelessFirmware() bool {
	return p.bootsWithUEFI() && IsTrue(p.Properties["hw_firmware_stateless"])
}

func (p *parser) addMemoryEncryption(group *DemandGroup) {
	if !p.agreedFlag("hw:mem_encryption") {
		return
	}
	model := cmp.Or(p.agreedChoice("hw:mem_encryption_model", "amd-sev", "amd-sev-es", "amd-sev-snp"), "amd-sev")
	machine := p.Properties["hw_machine_type"]
	switch {
	case !p.HasImage:
	case !p.bootsWithUEFI():
		p.refuse("hw:mem_encryption needs an image with hw_firmware_type=uefi")
	case machine != "" && !strings.Contains(machine, "q35"):
		p.refuse("hw:mem_encryption does not work with hw_machine_type=%s; use q35", machine)
	case model == "amd-sev-snp" && !p.statelessFirmware():
		p.refuse("hw:mem_encryption_model=amd-sev-snp needs an image with hw_firmware_stateless=true")
	}
	group.Resources["MEM_ENCRYPTION_CONTEXT"] = 1
	p.require(group, "HW_CPU_X86_"+toPlacementName(model))
}

func (p *parser) addTPM(group *DemandGroup) {
	version := p.agreedChoice("hw:tpm_version", "1.2", "2.0")
	if version == "" {
		return
	}
	model := cmp.Or(p.agreedChoice("hw:tpm_model", "tpm-tis", "tpm-crb"), "tpm-tis")
	if model == "tpm-crb" && version != "2.0" {
		p.refuse("hw:tpm_model=tpm-crb needs hw:tpm_version=2.0")
	}
	secret := cmp.Or(p.flavorChoice("hw:tpm_secret_security", "user", "host", "deployment"), "user")
	p.require(group,
		"COMPUTE_SECURITY_TPM_"+toPlacementName(version),
		"COMPUTE_SECURITY_"+toPlacementName(model),
		"COMPUTE_SECURITY_TPM_SECRET_SECURITY_"+toPlacementName(secret))
}

// persistentMemory counts the namespaces of hw:pmem by resource class.
func (p *parser) persistentMemory() map[string]int64 {
	amounts := map[string]int64{}
	for label := range strings.SplitSeq(p.ExtraSpecs["hw:pmem"], ",") {
		if label = strings.TrimSpace(label); label != "" {
			amounts["CUSTOM_"+toPlacementName("PMEM_NAMESPACE_"+label)]++
		}
	}
	return amounts
}

var notAlphanumericPattern = regexp.MustCompile(`[^0-9A-Za-z]+`)

// toPlacementName turns amd-sev into AMD_SEV.
func toPlacementName(text string) string {
	return strings.ToUpper(notAlphanumericPattern.ReplaceAllString(text, "_"))
}
