package inventory

import (
	"cmp"

	"github.com/novacalc/novacalc/calc"
)

// Assumptions change what the calculator takes from the inventory. The zero
// value gives the settings that Load fills in.
type Assumptions struct {
	OSDType       string // in place of each host's own
	OSDsPerDevice int
	// Guest's fields, where not 0, replace those of the cloud's average guest.
	Guest calc.Guest
	// Adjust, if not nil, changes each host's constants after the profile and the inventory.
	Adjust func(*calc.Constants)
}

// GuestOf is the average guest under these assumptions.
func (a Assumptions) GuestOf(c *Cloud) calc.Guest {
	return calc.Guest{
		RAMGB: cmp.Or(a.Guest.RAMGB, c.Guest.RAMGB), CPUUtil: cmp.Or(a.Guest.CPUUtil, c.Guest.CPUUtil), VCPUs: cmp.Or(a.Guest.VCPUs, 1),
	}
}

// Advice is the calculator's answer for one host, with what went into it.
type Advice struct {
	Node      calc.Node      `json:"node"`
	Constants calc.Constants `json:"constants"`
	calc.Result
}

// GetsAdvice reports whether Nova and Ceph share the host. A monitor alone
// counts only under the auto profile.
func (c *Cloud) GetsAdvice(h *Host) bool {
	return (h.OSDs > 0 || h.Monitor && c.Profile == calc.AutoProfile) && !h.StorageOnly()
}

// Advise runs the calculator for one host, under the cloud's profile.
func (c *Cloud) Advise(h *Host, a Assumptions) (Advice, error) {
	constants, err := c.constants(h, a)
	if err != nil {
		return Advice{}, err
	}
	node := c.node(h)
	result, err := calc.Calculate(node, a.GuestOf(c), constants)
	return Advice{node, constants, result}, err
}

func (c *Cloud) constants(h *Host, a Assumptions) (calc.Constants, error) {
	constants, err := calc.Profile(c.Profile, cmp.Or(a.OSDType, h.OSDType), a.OSDsPerDevice)
	if err != nil {
		return constants, err
	}
	if a.OSDType == "" && h.OSDType == "mixed" && len(h.Disks) > 1 { // the formula takes one kind, so it gets their mean
		var ramGB, cores float64
		for _, disks := range h.Disks {
			kind, _ := calc.Profile(c.Profile, disks.Type, a.OSDsPerDevice) // the profile has passed, and reading checks the type
			ramGB, cores = ramGB+float64(kind.OSDRAMGB*float64(disks.Count)), cores+float64(kind.OSDCores*float64(disks.Count))
		}
		constants.OSDRAMGB, constants.OSDCores = ramGB/float64(h.OSDs), cores/float64(h.OSDs)
	}
	if h.Monitor && constants.Raise {
		constants.MonCores = calc.MonitorCores
	}
	constants.Footprint, constants.OSDMemoryTargetGB = h.Footprint(), h.OSDMemoryTargetGB
	if c.Profile == calc.CephProfile && h.OSDMemoryTargetGB > 0 {
		constants.OSDRAMGB = h.OSDMemoryTargetGB * calc.OSDHeadroom
	}
	constants.OSDRAMGB, constants.OSDCores = or(h.osdRAMGB, constants.OSDRAMGB), or(h.osdCores, constants.OSDCores)
	if a.Adjust != nil {
		a.Adjust(&constants)
	}
	if c.Ceph.monsPlaced() && !h.Monitor {
		constants.MonRAMGB, constants.MonCores, constants.Footprint.MonGB = 0, 0, 0
	}
	return constants, nil
}

// node is the host as the calculator sees it. The published formulas know neither CPU sets nor huge pages.
func (c *Cloud) node(h *Host) calc.Node {
	guestCPUs := h.SharedCPUs + h.DedicatedCPUs
	node := calc.Node{RAMGB: float64(h.MemoryMB) / 1024, Cores: cmp.Or(h.Cores, guestCPUs), OSDs: h.OSDs}
	if c.Profile != calc.AutoProfile {
		return node
	}
	node.HugePagesGB = float64(h.HugePagesMB()) / 1024
	if h.SharedCPUs > 0 {
		node.Cores = max(node.Cores, guestCPUs)
		if sets := c.Conf.CPUSets; sets.Shared == h.SharedCPUs {
			// An import counts only the CPUs in the sets, whose numbers tell of more.
			node.Cores = max(node.Cores, sets.Needed)
		}
		node.DedicatedCores, node.HostOnlyCores = h.DedicatedCPUs, node.Cores-guestCPUs
	}
	return node
}

// Footprint is what the host's daemons and guests really take, under any profile.
// osd_ram_gb can only raise an OSD's: allowing it less does not make it take less.
func (h *Host) Footprint() calc.Footprint {
	f := calc.DefaultFootprint()
	f.OSDGB = max(cmp.Or(h.OSDMemoryTargetGB*calc.OSDHeadroom, f.OSDGB), or(h.osdRAMGB, 0))
	if h.Monitor {
		f.MonGB = calc.MonitorRAMGB
	}
	return f
}

// AllowsOSDsTooLittle reports whether a written osd_ram_gb is less than the host's OSDs take.
func (h *Host) AllowsOSDsTooLittle() bool {
	const rounding = 1e-6
	return h.OSDs > 0 && h.osdRAMGB != nil && *h.osdRAMGB < h.Footprint().OSDGB-rounding
}

// HugePagesMB is the RAM that only guests with huge pages can use.
func (h *Host) HugePagesMB() int64 {
	var kib int64
	for _, cell := range h.NUMA {
		for sizeKiB, pages := range cell.HugePages {
			kib += sizeKiB * pages
		}
	}
	return kib / 1024
}
