package convert

import (
	"fmt"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/inventory"
)

// useListedUsage reads the hypervisor list's used figures on hosts of which
// Placement is not known. They are the guests and the host's reserve together.
func (c *conversion) useListedUsage() {
	var derived, lumped, unexplained []string
	for _, h := range c.hosts {
		if h.tree != nil || h.listed == nil || h.listed.VCPUsUsed == nil || h.listed.MemoryMBUsed == nil {
			continue
		}
		vcpus := *h.listed.VCPUsUsed - h.demanded[inventory.VCPU] - h.demanded[inventory.PCPU]
		memoryMB := *h.listed.MemoryMBUsed - h.demanded[inventory.MemoryMB]
		switch {
		case vcpus == 0: // no guest is missing, so the rest is the reserve
			if h.ReservedMemoryMB == nil && memoryMB > 0 && memoryMB < *h.listed.MemoryMB {
				h.ReservedMemoryMB = &memoryMB
				derived = append(derived, h.Name)
			}
		case len(c.doc.Instances) == 0:
			h.OtherUsage = map[string]int64{inventory.VCPU: vcpus}
			if guestsMB := memoryMB - h.assumedReserveMB(); guestsMB > 0 {
				h.OtherUsage[inventory.MemoryMB] = guestsMB
			}
			lumped = append(lumped, h.Name)
		default:
			unexplained = append(unexplained, fmt.Sprintf("%s (%+d vCPUs, %+d MiB)", h.Name, vcpus, memoryMB))
		}
	}
	c.note("reserved_host_memory_mb is taken to be the hypervisor list's used memory less the guests'", derived, "")
	c.note("the hypervisor list's used figures are kept as other_usage", lumped,
		"they include the host's reserve, so one that is given later counts twice; the server and flavor lists tell the two apart")
	c.note("the hypervisor list's used figures differ from the listed guests' sum, and the difference is not counted", unexplained,
		"it is the host's reserve and any guests left out, which Placement's inventories tell apart")
}

// assumedReserveMB is the reserve that the host gets when the inventory is loaded on its own.
func (h *host) assumedReserveMB() int64 {
	const novasDefault = 512
	if h.ReservedMemoryMB != nil {
		return *h.ReservedMemoryMB
	}
	if positive(h.OSDs) == nil || h.Cores == nil {
		return novasDefault
	}
	node := calc.Node{RAMGB: float64(*h.MemoryMB) / 1024, Cores: *h.Cores, OSDs: int(*h.OSDs)}
	advice, err := calc.Calculate(node, calc.Guest{RAMGB: 2, CPUUtil: 0.1}, calc.RedHat())
	if err != nil {
		return novasDefault
	}
	return advice.ReservedHostMemoryMB
}
