package hardware

import (
	"cmp"
	"slices"
)

// Assignment is the cells, CPUs, pages and devices that one guest holds. It never changes.
type Assignment struct {
	cells   []cellShare
	devices []int // by pool
	short   bool
}

// cellShare is a guest's cell, fitted to the host cell with its id.
type cellShare struct {
	guestCell
	threads []int // pinned, by core
}

// assign chooses the threads and devices for fitted cells. It gives nil if the devices are not free.
func (h *Host) assign(r *Request, cells []guestCell) *Assignment {
	assignment := &Assignment{cells: h.shares(r, cells)}
	if r.HasDevices() {
		assignment.devices = make([]int, len(h.pools))
		if !h.takeAllDevices(r, cells, assignment.devices) {
			return nil
		}
	}
	return assignment
}

func (h *Host) shares(r *Request, cells []guestCell) []cellShare {
	shares := make([]cellShare, len(cells))
	for i := range cells {
		shares[i] = cellShare{cells[i], h.cells[cells[i].id].pin(&cells[i], r.threadPolicy)}
	}
	return shares
}

// overfill finds a place for a running guest that fits nowhere: the emptiest
// cells, the CPUs and devices that are left, and its full memory.
func (h *Host) overfill(r *Request) *Assignment {
	order := appendIndexes(nil, len(h.cells))
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := &h.cells[i], &h.cells[j]
		if r.pinned && a.freePins != b.freePins {
			return b.freePins - a.freePins
		}
		return cmp.Compare(b.memoryMB-b.usedMemoryMB, a.memoryMB-a.usedMemoryMB)
	})
	cells := slices.Clone(r.cells[:min(len(r.cells), len(h.cells))])
	for i := range cells {
		cells[i].id = order[i]
		if short := h.cells[order[i]].fitMemory(&cells[i], r.pinned); short.shortage == fewPages {
			cells[i].pageKB = short.pageKB
		}
	}
	assignment := &Assignment{cells: h.shares(r, cells), devices: make([]int, len(h.pools))}
	for i := range r.devices {
		h.takeDevices(&r.devices[i], cells, inOtherCell, assignment.devices)
	}
	return assignment
}

// PageKB is the size of the pages that the guest holds; 0 if none was chosen.
func (a *Assignment) PageKB() int64 {
	if a == nil || len(a.cells) == 0 {
		return 0
	}
	return max(0, a.cells[0].pageKB)
}

// LacksDevices reports a Tentative assignment without all the devices that the guest wants.
func (a *Assignment) LacksDevices() bool { return a != nil && a.short }

// Take marks an assignment as used.
func (h *Host) Take(assignment *Assignment) { h.count(assignment, 1) }

// Release undoes Take exactly, in any order.
func (h *Host) Release(assignment *Assignment) { h.count(assignment, -1) }

// count is numa_usage_from_instance_numa, with the devices.
func (h *Host) count(assignment *Assignment, sign int) {
	if assignment == nil {
		return
	}
	for i := range assignment.cells {
		share := &assignment.cells[i]
		cell := &h.cells[share.id]
		memoryMB := int64(sign) * share.memoryMB
		cell.usedMemoryMB += memoryMB
		cell.usedSharedCPUs += sign * share.shared
		if pages := cell.pagesOf(cmp.Or(share.pageKB, cell.pages[0].sizeKB)); pages != nil {
			pages.freeKB -= memoryMB * 1024
		}
		for core, threads := range share.threads {
			cell.freeThreads[core] -= sign * threads
			cell.freePins -= sign * threads
		}
	}
	for pool, devices := range assignment.devices {
		h.addDevices(pool, -sign*devices)
	}
}
