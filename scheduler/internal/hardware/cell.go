package hardware

import "github.com/novacalc/novacalc/internal/nova"

// shortage is what a host cell lacks, in the order that Nova checks.
type shortage int

const (
	nothingShort shortage = iota
	noSuchPages
	unevenPages
	fewPages
	fewSmallPages
	fewSharedCPUs
	fewPins
	wrongThreads
	overCPURatio
	overRAMRatio
)

// shortfall is a Reason without words, cheap enough for the inner loop.
type shortfall struct {
	shortage
	wanted, free int64
	pageKB       int64
}

// fitCell is _numa_fit_instance_cell. As there, a page size that fits and the
// id of a cell that can pin are written to the guest even if a later check fails.
func (h *Host) fitCell(cell *hostCell, guest *guestCell, r *Request, ratios bool) shortfall {
	byPages := r.pinned && r.release.Has(nova.PinnedSmallPages)
	if short := cell.fitMemory(guest, byPages); short.shortage != nothingShort {
		return short
	}
	if guest.shared > cell.sharedCPUs {
		return shortfall{shortage: fewSharedCPUs, wanted: int64(guest.shared), free: int64(cell.sharedCPUs)}
	}
	if r.pinned {
		if wanted := guest.pinned + guest.emulator; wanted > cell.freePins {
			return shortfall{shortage: fewPins, wanted: int64(wanted), free: int64(cell.freePins)}
		}
		if free := cell.memoryMB - cell.usedMemoryMB; !byPages && guest.memoryMB > free {
			return shortfall{shortage: fewSmallPages, wanted: guest.memoryMB, free: free}
		}
		if cell.threadsToUse(guest, r.threadPolicy) == 0 || guest.pinned == 0 && !r.release.Has(nova.UnpinnedMixedCells) {
			return shortfall{shortage: wrongThreads, wanted: int64(guest.pinned)}
		}
		guest.id = cell.id
	}
	if !ratios || r.dedicated {
		return shortfall{}
	}
	if limit := int(float64(cell.sharedCPUs) * h.cpuRatio); cell.usedSharedCPUs+guest.shared > limit {
		return shortfall{shortage: overCPURatio, wanted: int64(guest.shared), free: int64(limit - cell.usedSharedCPUs)}
	}
	if limit := int64(float64(cell.memoryMB) * h.ramRatio); cell.usedMemoryMB+guest.memoryMB > limit {
		return shortfall{shortage: overRAMRatio, wanted: guest.memoryMB, free: limit - cell.usedMemoryMB}
	}
	return shortfall{}
}

func (c *hostCell) fitMemory(guest *guestCell, pinned bool) shortfall {
	wantedKB := guest.memoryMB * 1024
	if guest.pageKB == 0 {
		// Unpinned guests may overcommit small pages, but one alone may not.
		availableKB := c.pages[0].totalKB
		if pinned {
			availableKB = c.pages[0].freeKB
		}
		if wantedKB > availableKB {
			return shortfall{shortage: fewSmallPages, wanted: guest.memoryMB, free: availableKB / 1024}
		}
		return shortfall{}
	}
	nearest := shortfall{shortage: noSuchPages, pageKB: guest.pageKB}
	for i := len(c.pages) - 1; i >= 0; i-- {
		pages := &c.pages[i]
		if !acceptsPages(guest.pageKB, pages.sizeKB, i == 0) {
			continue
		}
		short := shortfall{fewPages, guest.memoryMB, pages.freeKB / 1024, pages.sizeKB}
		if wantedKB%pages.sizeKB != 0 {
			short.shortage = unevenPages
		} else if wantedKB <= pages.freeKB {
			guest.pageKB = pages.sizeKB
			return shortfall{}
		}
		if short.nearerThan(nearest) {
			nearest = short
		}
	}
	return nearest
}

func acceptsPages(askedKB, sizeKB int64, smallest bool) bool {
	switch askedKB {
	case nova.SmallPages:
		return smallest
	case nova.LargePages:
		return !smallest
	}
	return askedKB == nova.AnyPages || askedKB == sizeKB
}

func (s shortfall) nearerThan(other shortfall) bool {
	return s.shortage > other.shortage || s.shortage == other.shortage && s.free > other.free
}

// anyThreads stands for Nova's last resort: every free CPU, core by core.
const anyThreads = -1

// threadsToUse is the decision of _pack_instance_onto_cores: the guest takes
// this many threads of each core that has as many free. 0: it cannot be pinned.
// The cell is known to have enough free CPUs.
func (c *hostCell) threadsToUse(guest *guestCell, policy threadPolicy) int {
	if guest.pinned == 0 && (guest.emulator > 0 || policy == isolateThreads) {
		return 0
	}
	if policy == isolateThreads {
		// Only hosts that pin their shared CPUs leave a core's other threads idle.
		if c.threads > 1 && (!c.pinsShared || c.wholeCores() < guest.pinned+guest.emulator) {
			return 0
		}
		return 1
	}
	for threads := c.threads; threads > 1; threads-- {
		cores := 0
		for _, free := range c.freeThreads {
			if free >= threads {
				cores++
			}
		}
		if cores > 0 && cores*threads >= guest.pinned {
			return threads
		}
	}
	if policy == requireThreads {
		return 0
	}
	if c.freeCores() >= guest.pinned {
		return 1
	}
	return anyThreads
}

// wholeCores counts the cores whose threads are all free.
func (c *hostCell) wholeCores() (cores int) {
	for _, free := range c.freeThreads {
		if free == c.threads {
			cores++
		}
	}
	return cores
}

// freeCores counts the cores with at least one free thread.
func (c *hostCell) freeCores() (cores int) {
	for _, free := range c.freeThreads {
		if free > 0 {
			cores++
		}
	}
	return cores
}

// pin gives the threads to take of each core; where too few are free, all there are.
func (c *hostCell) pin(guest *guestCell, policy threadPolicy) []int {
	if guest.pinned+guest.emulator == 0 {
		return nil
	}
	taken := make([]int, len(c.freeThreads))
	left, emulator, threads := guest.pinned, guest.emulator, c.threadsToUse(guest, policy)
	if policy == isolateThreads && threads > 0 { // each takes a whole core
		left, emulator, threads = (left+emulator)*c.threads, 0, c.threads
	}
	if threads > 0 {
		for core, free := range c.freeThreads {
			if free >= threads {
				taken[core] = min(threads, left)
				left -= taken[core]
			}
		}
	}
	// The emulator thread gets the first CPU that is left.
	left += emulator
	for core, free := range c.freeThreads {
		more := max(0, min(free-taken[core], left))
		taken[core] += more
		left -= more
	}
	return taken
}
