package state

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// A libvirt host with neither cpu_shared_set nor cpu_dedicated_set has no PCPU, and
// pins guests to the CPUs that it offers as VCPU. Nova finds such hosts with a second query.

// pinsSharedCPUs says which hosts do so. Placement does not show whether a host has a
// cpu_shared_set, so a host is taken to have one if the cloud has PCPU or the host lists numa, unless a
// pinned guest shows otherwise.
func (s *State) pinsSharedCPUs() []bool {
	cloud := s.Cloud
	pins, somePinned := make([]bool, len(cloud.Hosts)), false
	for i := range s.Guests {
		if host := cloud.Instances[i].Host; host != inventory.NoHost && s.Guests[i].Fallback != nil {
			pins[host], somePinned = true, true
		}
	}
	noSets := cloud.Conf.CPUSharedSet == "" && cloud.Conf.CPUDedicatedSet == "" &&
		!slices.ContainsFunc(cloud.AllHosts(), func(h *inventory.Host) bool { return h.DedicatedCPUs > 0 })
	for i, h := range cloud.Hosts {
		pins[i] = h.DedicatedCPUs == 0 && (pins[i] || cloud.Conf.VCPUPinSet != "" || noSets && (somePinned || len(h.NUMA) == 0))
	}
	return pins
}

// On is the allocation that the guest has on this host.
func (a *Allocation) On(h *Host) *Allocation {
	if a.Fallback != nil && h.PinsSharedCPUs {
		return a.Fallback
	}
	return a
}

// FreeSharedPins is how many of its shared CPUs the host can still pin.
func (h *Host) FreeSharedPins() int64 {
	if !h.PinsSharedCPUs {
		return 0
	}
	return max(0, h.SharedCPUs-h.sharedPins)
}

// discountPinned keeps pinned guests from counting twice in a file that holds their VCPU as other_usage.
func (s *State) discountPinned(h *Host) {
	if h.sharedPins == 0 {
		return
	}
	var vcpus int64
	for _, id := range h.Guests {
		if guest := &s.Guests[id]; guest.Fallback != nil {
			vcpus += guest.Flavor.VCPUs
		}
	}
	if h.OtherUsage[inventory.VCPU] >= vcpus {
		h.Standard[StandardIndex(inventory.VCPU)].Used -= vcpus
	}
}
