package convert

import (
	"cmp"
	"fmt"
	"math"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/internal/format"
	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
)

// applyFacts fills in what OpenStack has not said. It reports false if it had
// to leave out a NUMA layout that would change the host's CPUs.
func (h *host) applyFacts(facts *records.HostFacts) bool {
	fits := h.fitsNUMA(facts.NUMA)
	if fits {
		h.setNUMA(facts.NUMA)
	}
	h.MemoryMB = cmp.Or(h.MemoryMB, facts.MemoryMB)
	h.Cores = cmp.Or(h.Cores, facts.Cores)
	h.DiskGB = cmp.Or(h.DiskGB, facts.DiskGB)
	h.OSDs, h.OSDType, h.OSDSizeGB = widen(facts.OSDs), facts.OSDType, facts.OSDSizeGB
	h.OSDRAMGB, h.OSDCores, h.Storage = facts.OSDRAMGB, facts.OSDCores, facts.Storage
	h.ReservedMemoryMB = cmp.Or(h.ReservedMemoryMB, facts.ReservedMemoryMB)
	h.ReservedCPUs = cmp.Or(h.ReservedCPUs, facts.ReservedCPUs)
	h.ReservedDiskMB = cmp.Or(h.ReservedDiskMB, facts.ReservedDiskMB)
	h.CPURatio = cmp.Or(h.CPURatio, facts.CPURatio)
	h.RAMRatio = cmp.Or(h.RAMRatio, facts.RAMRatio)
	h.DiskRatio = cmp.Or(h.DiskRatio, facts.DiskRatio)
	h.Enabled, h.Up = cmp.Or(h.Enabled, facts.Enabled), cmp.Or(h.Up, facts.Up)
	h.IP, h.zone = cmp.Or(h.IP, validIP(facts.IP)), cmp.Or(h.zone, facts.Zone)
	h.Rack, h.Labels, h.Price, h.Watts = facts.Rack, unlessEmpty(facts.Labels), facts.Price, facts.Watts
	if h.Traits == nil && len(facts.Traits) > 0 {
		h.Traits = facts.Traits
	}
	if h.CPUInfo == nil {
		h.CPUInfo = unlessEmpty(facts.CPUInfo)
	}
	return fits
}

func (h *host) fitsNUMA(cells []records.NUMACell) bool {
	if len(cells) == 0 || h.Cores == nil {
		return true
	}
	var shared, dedicated int64
	for _, cell := range cells {
		shared += int64(cell.SharedCPUs)
		dedicated += int64(cell.DedicatedCPUs)
	}
	return dedicated == h.Resources[inventory.PCPU] && shared == *h.Cores
}

func (h *host) setNUMA(cells []records.NUMACell) {
	if dedicated := h.Resources[inventory.PCPU]; len(cells) > 0 && dedicated > 0 {
		h.Cores = new(*h.Cores + dedicated) // with cells, cores counts both kinds
	}
	for _, cell := range cells {
		h.NUMA = append(h.NUMA, &format.NUMACell{
			SharedCPUs:     new(int64(cell.SharedCPUs)),
			DedicatedCPUs:  unlessZero(int64(cell.DedicatedCPUs)),
			ThreadsPerCore: unlessZero(int64(cell.ThreadsPerCore)),
			MemoryMB:       new(cell.MemoryMB),
			HugePages:      unlessEmpty(cell.HugePages),
		})
	}
}

func (c *conversion) addCeph() {
	known := c.set.Ceph
	ceph := &format.Ceph{
		UsedGB: known.UsedGB, Replicas: widen(known.Replicas), MinSize: widen(known.MinSize),
		FailureDomain: known.FailureDomain,
	}
	if known.ECData != nil {
		ceph.EC = &format.ErasureCode{K: widen(known.ECData), M: widen(known.ECParity)}
	}
	if ceph.UsedGB != nil || cmp.Or(ceph.Replicas, ceph.MinSize) != nil || ceph.EC != nil || ceph.FailureDomain != "" {
		c.doc.Ceph = ceph
	}
}

// decideStorage says where guests' disks live only on a flag's or a Ceph file's
// word. Like hosts have like disks, so equal totals prove nothing.
func (c *conversion) decideStorage(stated string) {
	var doubtful []string
	undecided := map[int64][]string{}
	for _, h := range c.hosts {
		h.Storage = cmp.Or(h.Storage, stated)
		if h.Storage != "" || positive(h.DiskGB) == nil {
			continue
		}
		// Nova's rbd driver reports the whole cluster's raw size as each host's DISK_GB.
		const tolerance = 0.005
		switch raw := c.set.Ceph.RawGB; {
		case raw != nil && math.Abs(*raw-float64(*h.DiskGB)) <= max(1, *raw*tolerance):
			h.Storage = "ceph"
		case raw != nil && positive(h.OSDs) != nil && h.tree != nil:
			doubtful = append(doubtful, h.Name)
		case raw == nil && positive(h.OSDs) == nil && h.tree != nil:
			undecided[*h.DiskGB] = append(undecided[*h.DiskGB], h.Name)
		}
	}
	c.note("some hosts have OSDs, so their guests' disks are taken to be in Ceph, but their DISK_GB is not Ceph's raw size", doubtful,
		"settle it with --storage ceph or --storage local")
	var commonest int64
	for size, names := range undecided {
		if cmp.Or(cmp.Compare(len(names), len(undecided[commonest])), cmp.Compare(size, commonest)) > 0 {
			commonest = size
		}
	}
	if names := undecided[commonest]; len(names) > 1 {
		c.note(fmt.Sprintf("%d hosts report the same %d GiB of disk, which is taken to be each one's own", len(names), commonest), names,
			"if it is one Ceph pool, add the output of `ceph osd df tree -f json` or --storage ceph; if not, --storage local")
	}
}
