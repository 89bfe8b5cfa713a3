package state

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/hardware"
)

// Resize gives a guest the shape's flavor on a host, which may be its own, if the shape allows it.
// As in Nova, the guest still holds its old flavor meanwhile. Instances keeps the inventory's flavor for one of its own.
func (s *State) Resize(id GuestID, shape *Shape, to *Host) bool {
	admitted := false
	s.AsOwnHost(id, func() { admitted = shape.Admits(to) })
	if !admitted {
		return false
	}
	var assignment *hardware.Assignment
	if shape.Hardware != nil {
		assignment = to.Hardware.Claim(shape.Hardware)
	}
	s.Release(id)
	s.record(undo{guest: id})
	s.Guests[id].Request, s.Guests[id].bootCPU = shape.Request, nil
	s.place(id, to, func(*hardware.Request) *hardware.Assignment { return assignment })
	return true
}

// AsOwnHost asks a question for a guest that may stay on its host: anti-affinity does not keep it away from itself.
func (s *State) AsOwnHost(id GuestID, ask func()) {
	guest := &s.Guests[id]
	if guest.Group == nil || guest.Group.Policy != inventory.AntiAffinity {
		ask()
		return
	}
	guest.Members.ByHost[guest.Host.Index]--
	s.touch(guest.Host)
	ask()
	guest.Members.ByHost[guest.Host.Index]++
	s.touch(guest.Host)
}
