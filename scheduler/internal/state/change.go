package state

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/hardware"
)

// Claim boots a guest on the host if every test of the shape allows it.
func (s *State) Claim(shape *Shape, h *Host, name string) (GuestID, bool) {
	if !shape.Admits(h) {
		return 0, false
	}
	return s.boot(shape, h, name), true
}

// Reserve is the scheduler's part of a multi-create, for a host that ReachesClaim: it
// lasts only until the Rollback that must follow.
func (s *State) Reserve(shape *Shape, h *Host) {
	wanted := s.Fitted(shape.Hardware)
	assignment := h.Hardware.Tentative(wanted)
	id := s.add(Guest{Request: shape.Request, tentative: true, fitted: wanted.After(assignment)})
	s.place(id, h, func(*hardware.Request) *hardware.Assignment { return assignment })
}

// Fitted gives the hardware request as a multi-create under way has changed it. The scheduler uses that for the next guest.
func (s *State) Fitted(wanted *hardware.Request) *hardware.Request {
	if last := len(s.Guests) - 1; last >= 0 && s.Guests[last].tentative {
		return s.Guests[last].fitted
	}
	return wanted
}

// Confirm boots a guest of a multi-create where the scheduler put it. The filters are not asked again.
func (s *State) Confirm(shape *Shape, h *Host, name string) (GuestID, bool) {
	if !shape.Builds(h) {
		return 0, false
	}
	return s.boot(shape, h, name), true
}

// Move takes a guest to another host if the shape, compiled for that move,
// allows it. The guest still counts on its source meanwhile, as in Nova, so a
// series of moves is safe in its order. A released guest may be moved too, but not a deleted one.
func (s *State) Move(id GuestID, shape *Shape, to *Host) bool {
	if guest := &s.Guests[id]; to == guest.Host || guest.deleted || !shape.Admits(to) {
		return false
	}
	s.Release(id)
	s.record(undo{guest: id})
	s.place(id, to, to.Hardware.Claim)
	if s.Guests[id].bootCPU = nil; shape.Move.Kind == Live && shape.Move.CPU.Mode == "custom" {
		s.Guests[id].bootCPU = shape.Move.CPU
	}
	return true
}

// Release frees all that a guest holds, on its host and in the accounts. It keeps its number and its name.
func (s *State) Release(id GuestID) {
	guest := &s.Guests[id]
	if guest.Host == nil {
		return
	}
	if s.openMarks > 0 {
		s.record(undo{guest: id, released: new(*guest), position: lastIndex(guest.Host.Guests, id)})
	}
	s.vacate(id)
}

// SetAvailable lets guests come to a host, or keeps them away. Those that are there stay.
func (s *State) SetAvailable(h *Host, available bool) {
	if h.Available != available {
		s.recordFlags(h)
		h.Available = available
	}
}

// FailBuild counts a failed claim against a host, until it next builds a guest.
func (s *State) FailBuild(h *Host) {
	s.recordFlags(h)
	h.FailedBuilds++
}

func (s *State) boot(shape *Shape, h *Host, name string) GuestID {
	if h.FailedBuilds != 0 { // one success clears the count: ResourceTracker.build_succeeded
		s.recordFlags(h)
		h.FailedBuilds = 0
	}
	id := s.add(Guest{Request: shape.Request, Name: name})
	s.place(id, h, h.Hardware.Claim)
	return id
}

// place chooses what the guest holds on the host, and charges it.
func (s *State) place(id GuestID, h *Host, fit func(*hardware.Request) *hardware.Assignment) {
	guest := &s.Guests[id]
	guest.Host, guest.draws, guest.assignment = h, h.drawsFor(guest.On(h)), nil
	if guest.Hardware != nil {
		guest.assignment = fit(guest.Hardware)
	}
	h.Guests = append(h.Guests, id)
	s.charge(guest, +1)
}

func (s *State) vacate(id GuestID) {
	guest := &s.Guests[id]
	h := guest.Host
	s.charge(guest, -1)
	i := lastIndex(h.Guests, id)
	h.Guests, guest.Host = slices.Delete(h.Guests, i, i+1), nil
}

// lastIndex searches from the end, where a rollback finds its guest.
func lastIndex(guests []GuestID, id GuestID) int {
	i := len(guests) - 1
	for guests[i] != id {
		i--
	}
	return i
}

// charge adds a guest to every count, or with sign -1 takes it off.
func (s *State) charge(guest *Guest, sign int64) {
	h, flavor := guest.Host, guest.Flavor
	s.touch(h)
	s.chargePlacement(guest, sign)
	h.UsedVCPUs += sign * flavor.VCPUs
	h.FreeRAMMB -= sign * flavor.RAMMB
	if guest.tentative { // HostState.consume_from_request: root even from a volume, never swap
		h.FreeDiskGB -= sign * (flavor.DiskGB + flavor.EphemeralGB)
		h.ScheduledDiskGB += sign * (flavor.DiskGB + flavor.EphemeralGB)
		if !guest.assignment.LacksDevices() { // or else it fails before this step
			h.IOOps += int(sign)
		}
		if h.candidate = guest.draws; h.IOOps == h.Host.IOOps {
			h.candidate = nil
		}
	} else {
		h.FreeDiskGB -= sign * guest.TrackedDiskGB
	}
	guest.chargeAccounts(h.Host, sign)

	if members := guest.Members; members != nil {
		if members.ByHost[h.Index] += int(sign); members.ByHost[h.Index] == 0 {
			delete(members.ByHost, h.Index)
		}
	}
	switch {
	case guest.assignment == nil:
	case sign > 0:
		h.Hardware.Take(guest.assignment)
	default:
		h.Hardware.Release(guest.assignment)
	}
}

func (s *State) chargePlacement(guest *Guest, sign int64) {
	allocation := guest.On(guest.Host)
	guest.Host.sharedPins += sign * allocation.sharedPins
	if guest.draws == nil {
		for i, amount := range allocation.standard {
			guest.Host.Standard[i].Used += sign * amount
		}
	}
	for _, d := range guest.draws {
		d.account.Used += sign * d.amount
		for _, sharer := range d.account.Provider.Sharers {
			s.touch(sharer)
		}
	}
}
