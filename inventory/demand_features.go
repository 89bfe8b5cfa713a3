package inventory

import (
	"cmp"
	"regexp"
	"strings"
)

// addFeatures adds the traits and resources that stand for a guest's optional
// features, from ResourceRequest and from the request filters that are always on.
func (w *wishes) addFeatures(group *DemandGroup) {
	require := func(trait string) { group.Required = append(group.Required, trait) }
	w.addMemoryEncryption(group)
	w.addTPM(group)
	for class, amount := range w.persistentMemory() {
		group.Resources[class] = amount
	}
	if w.pciPolicy() == "socket" {
		require("COMPUTE_SOCKET_PCI_NUMA_AFFINITY")
	}
	if w.agreedChoice("os:secure_boot", "required", "optional", "disabled") == "required" {
		require("COMPUTE_SECURITY_UEFI_SECURE_BOOT")
	}
	switch w.agreedChoice("hw:maxphysaddr_mode", "passthrough", "emulate") {
	case "passthrough":
		require("COMPUTE_ADDRESS_SPACE_PASSTHROUGH")
	case "emulate":
		require("COMPUTE_ADDRESS_SPACE_EMULATED")
	}
	if w.statelessFirmware() {
		require("COMPUTE_SECURITY_STATELESS_FIRMWARE")
	}
	if w.flavor.ExtraSpecs["accel:device_profile"] != "" {
		require("COMPUTE_ACCELERATORS")
	}
	if w.agreedFlag("hw:virtio_packed_ring") {
		require("COMPUTE_NET_VIRTIO_PACKED")
	}
	if w.agreedFlag("hw:ephemeral_encryption") {
		require("COMPUTE_EPHEMERAL_ENCRYPTION")
		if format := w.agreedChoice("hw:ephemeral_encryption_format", "plain", "luks", "luksv2"); format != "" {
			require("COMPUTE_EPHEMERAL_ENCRYPTION_" + strings.ToUpper(format))
		}
	}
	if w.agreedChoice("hw:sound_model", "sb16", "es1370", "pcspk", "ac97", "ich6", "ich9", "usb", "virtio") == "virtio" {
		require("COMPUTE_SOUND_MODEL_VIRTIO")
	}
	// These ask nothing of a host, but the API refuses a conflict.
	w.agreedFlag("hw:pmu")
	if w.flavor.VCPUs > 1 {
		w.agreedFlag("hw:vif_multiqueue_enabled")
	}
}

func (w *wishes) pciPolicy() string {
	return w.agreedChoice("hw:pci_numa_affinity_policy", "required", "legacy", "preferred", "socket")
}

func (w *wishes) bootsWithUEFI() bool { return w.properties["hw_firmware_type"] == "uefi" }

func (w *wishes) statelessFirmware() bool {
	return w.bootsWithUEFI() && meansYes(w.properties["hw_firmware_stateless"])
}

func (w *wishes) addMemoryEncryption(group *DemandGroup) {
	if !w.agreedFlag("hw:mem_encryption") {
		return
	}
	model := cmp.Or(w.agreedChoice("hw:mem_encryption_model", "amd-sev", "amd-sev-es", "amd-sev-snp"), "amd-sev")
	machine := w.properties["hw_machine_type"]
	switch {
	case w.image == nil: // the question is about the flavor alone, with whatever image suits it
	case !w.bootsWithUEFI():
		w.refuse("hw:mem_encryption needs an image with hw_firmware_type=uefi")
	case machine != "" && !strings.Contains(machine, "q35"):
		w.refuse("hw:mem_encryption does not work with hw_machine_type=%s; use q35", machine)
	case model == "amd-sev-snp" && !w.statelessFirmware():
		w.refuse("hw:mem_encryption_model=amd-sev-snp needs an image with hw_firmware_stateless=true")
	}
	group.Resources["MEM_ENCRYPTION_CONTEXT"] = 1
	group.Required = append(group.Required, "HW_CPU_X86_"+placementName(model))
}

func (w *wishes) addTPM(group *DemandGroup) {
	version := w.agreedChoice("hw:tpm_version", "1.2", "2.0")
	if version == "" {
		return
	}
	model := cmp.Or(w.agreedChoice("hw:tpm_model", "tpm-tis", "tpm-crb"), "tpm-tis")
	if model == "tpm-crb" && version != "2.0" {
		w.refuse("hw:tpm_model=tpm-crb needs hw:tpm_version=2.0")
	}
	secret := cmp.Or(w.flavorChoice("hw:tpm_secret_security", "user", "host", "deployment"), "user")
	group.Required = append(group.Required,
		"COMPUTE_SECURITY_TPM_"+placementName(version),
		"COMPUTE_SECURITY_"+placementName(model),
		"COMPUTE_SECURITY_TPM_SECRET_SECURITY_"+placementName(secret))
}

// persistentMemory counts the namespaces of hw:pmem by resource class.
func (w *wishes) persistentMemory() map[string]int64 {
	amounts := map[string]int64{}
	for label := range strings.SplitSeq(w.flavor.ExtraSpecs["hw:pmem"], ",") {
		if label = strings.TrimSpace(label); label != "" {
			amounts["CUSTOM_"+placementName("PMEM_NAMESPACE_"+label)]++
		}
	}
	return amounts
}

var notAlphanumericPattern = regexp.MustCompile(`[^0-9A-Za-z]+`)

func placementName(text string) string {
	return strings.ToUpper(notAlphanumericPattern.ReplaceAllString(text, "_"))
}
