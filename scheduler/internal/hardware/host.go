package hardware

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// Host is the use of one host's cells and devices. All of it is counts, which
// is why grants can be given back in any order.
type Host struct {
	cells       []hostCell
	pools       []devicePool
	freeDevices int

	cpuRatio, ramRatio float64
	pack               bool // fill one cell before the next
	hasThreads         bool
}

// hostCell is Nova's NUMACell. Which thread of a core is pinned never matters
// to a later fit, so it keeps only how many each core has free.
type hostCell struct {
	id                         int
	sharedCPUs, usedSharedCPUs int
	memoryMB, usedMemoryMB     int64
	threads                    int   // of the largest core
	freeThreads                []int // by dedicated core
	freePins                   int   // their sum
	freeDevices                int
	pages                      []pagePool // smallest first
}

type pagePool struct {
	sizeKB, totalKB, freeKB int64
}

type devicePool struct {
	inventory.PCIPool
	free int
}

const smallPageKB = 4

// NewHost never gives nil; a host without cells or devices is cheap.
func NewHost(facts *inventory.Host, conf *novaconf.Config) *Host {
	h := &Host{
		cpuRatio: facts.Settings.CPURatio.Value,
		ramRatio: facts.Settings.RAMRatio.Value,
		pack:     conf.PackNUMACells,
	}
	for id, cell := range facts.NUMA {
		built := newHostCell(id, cell)
		h.cells = append(h.cells, built)
		h.hasThreads = h.hasThreads || built.threads > 1
	}
	// Nova sorts pools by how many keys they have, and SR-IOV pools have one more.
	for _, plain := range []bool{true, false} {
		for _, pool := range facts.PCI {
			if (pool.DeviceType == "type-PCI") == plain && pool.Count > 0 {
				h.pools = append(h.pools, devicePool{PCIPool: pool})
				h.addDevices(len(h.pools)-1, pool.Count)
			}
		}
	}
	return h
}

func newHostCell(id int, facts inventory.NUMACell) hostCell {
	threads := max(1, min(facts.ThreadsPerCore, max(facts.SharedCPUs, facts.DedicatedCPUs)))
	cell := hostCell{id: id, sharedCPUs: facts.SharedCPUs, memoryMB: facts.MemoryMB, threads: threads, freePins: facts.DedicatedCPUs}
	for left := facts.DedicatedCPUs; left > 0; left -= threads {
		cell.freeThreads = append(cell.freeThreads, min(threads, left))
	}
	smallKB := facts.MemoryMB * 1024
	for sizeKB, count := range facts.HugePages {
		if sizeKB != smallPageKB {
			cell.pages = append(cell.pages, pagePool{sizeKB, sizeKB * count, sizeKB * count})
			smallKB -= sizeKB * count
		}
	}
	cell.pages = append(cell.pages, pagePool{smallPageKB, smallKB, smallKB})
	slices.SortFunc(cell.pages, func(a, b pagePool) int { return cmp.Compare(a.sizeKB, b.sizeKB) })
	return cell
}

func (c *hostCell) pagesOf(sizeKB int64) *pagePool {
	for i := range c.pages {
		if c.pages[i].sizeKB == sizeKB {
			return &c.pages[i]
		}
	}
	return nil
}

func (h *Host) addDevices(index, count int) {
	pool := &h.pools[index]
	pool.free += count
	h.freeDevices += count
	if pool.NUMANode >= 0 && pool.NUMANode < len(h.cells) {
		h.cells[pool.NUMANode].freeDevices += count
	}
}

// FreeDevices is the PCI weigher's count.
func (h *Host) FreeDevices() int { return h.freeDevices }

// Clone gives a copy that shares nothing that changes. A grant of one holds for the other.
func (h *Host) Clone() *Host {
	clone := *h
	clone.pools, clone.cells = slices.Clone(h.pools), slices.Clone(h.cells)
	for i := range clone.cells {
		cell := &clone.cells[i]
		cell.freeThreads, cell.pages = slices.Clone(cell.freeThreads), slices.Clone(cell.pages)
	}
	return &clone
}
