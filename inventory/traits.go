package inventory

import (
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
)

// copiedFromPlacement is a trait that every driver reports and no flavor asks
// for. A host that lists it has its whole list from Placement.
const copiedFromPlacement = "COMPUTE_NET_ATTACH_INTERFACE"

// FromPlacement reports that the host's traits were copied from a real cloud's.
func (h *Host) FromPlacement() bool { return slices.Contains(h.Traits, copiedFromPlacement) }

// HostTraits gives each host's traits, sorted: those that it lists, and those that
// its libvirt driver would report. Like hosts share one slice.
//
// A trait that some hosts list by hand is taken to set them apart, so the others get
// it only if libvirt cannot lack it and they list no COMPUTE_ trait themselves.
func (c *Cloud) HostTraits() [][]string {
	byHand := map[string]bool{}
	for _, h := range c.AllHosts() {
		if !h.FromPlacement() {
			for _, trait := range h.Traits {
				byHand[trait] = true
			}
		}
	}
	traits, known := make([][]string, len(c.Hosts)), map[string][]string{}
	var key []byte
	for i, h := range c.Hosts {
		if !strings.EqualFold(h.HypervisorType, "QEMU") || h.FromPlacement() {
			traits[i] = h.AllTraits()
			continue
		}
		key = h.appendTraitsKey(key[:0])
		if known[string(key)] == nil {
			known[string(key)] = h.withAssumedTraits(&c.Conf.Libvirt, byHand)
		}
		traits[i] = known[string(key)]
	}
	return traits
}

// appendTraitsKey spells out all that decides the host's traits, so that like hosts have one key.
func (h *Host) appendTraitsKey(key []byte) []byte {
	add := func(words ...string) {
		for _, word := range words {
			key = append(append(key, word...), ' ')
		}
	}
	m := h.Machine()
	key = strconv.AppendInt(key, m.QEMUVersion, 10)
	add(strconv.FormatBool(m.Threads), m.Arch, m.Mode)
	add(h.AllTraits()...)
	add(m.Features...)
	for _, triple := range m.SupportedInstances {
		add(triple[:]...)
	}
	return key
}

// Machine reads cpu_info. Where numa is listed, that says whether there are threads.
func (h *Host) Machine() nova.Machine {
	m := nova.Machine{CPUConfig: h.CPUConfig, QEMUVersion: h.HypervisorVersion, SupportedInstances: h.SupportedInstances}
	m.Arch, _ = h.CPUInfo["arch"].(string)
	m.Vendor, _ = h.CPUInfo["vendor"].(string)
	m.Model, _ = h.CPUInfo["model"].(string)
	features, _ := h.CPUInfo["features"].([]any)
	for _, feature := range features {
		if name, isText := feature.(string); isText {
			m.Features = append(m.Features, name)
		}
	}
	topology, _ := h.CPUInfo["topology"].(map[string]any)
	perCore, _ := topology["threads"].(float64)
	m.Threads = perCore > 1 && len(h.NUMA) == 0
	return m
}

func (h *Host) withAssumedTraits(libvirt *nova.Libvirt, byHand map[string]bool) []string {
	lists := func(prefix string) bool {
		return slices.ContainsFunc(h.Traits, func(trait string) bool { return strings.HasPrefix(trait, prefix) })
	}
	certain, usual := libvirt.CertainTraits(), h.Machine().UsualTraits()
	if lists("COMPUTE_") {
		certain, usual = nil, append(usual, certain...)
	}
	usual = slices.DeleteFunc(usual, func(trait string) bool { return byHand[trait] })
	// A host that names some of its image types, buses or models names all of them.
	for _, family := range []string{"COMPUTE_IMAGE_TYPE_", "COMPUTE_STORAGE_BUS_", "COMPUTE_GRAPHICS_MODEL_", "COMPUTE_NET_VIF_MODEL_"} {
		if lists(family) {
			usual = slices.DeleteFunc(usual, func(trait string) bool { return strings.HasPrefix(trait, family) })
		}
	}
	all := slices.Concat(h.AllTraits(), certain, usual)
	slices.Sort(all)
	return slices.Compact(all)
}

// AllTraits adds to the listed traits those that follow from the host's other keys. See also Cloud.HostTraits.
func (h *Host) AllTraits() []string {
	traits := append(slices.Clone(h.Traits), "COMPUTE_NODE")
	if !h.Enabled {
		traits = append(traits, "COMPUTE_STATUS_DISABLED")
	}
	if slices.ContainsFunc(h.NUMA, func(c NUMACell) bool { return c.ThreadsPerCore > 1 }) {
		traits = append(traits, nova.ThreadsTrait)
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}
