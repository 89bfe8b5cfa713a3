package state

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/hardware"
)

// GuestID indexes State.Guests. The cloud's instance number i is always guest i.
// A new guest gets the next number, unless Delete has freed one.
type GuestID int32

// Guest is a guest and what it holds.
type Guest struct {
	*Request
	Name string
	Host *Host // nil once released

	draws      []draw
	assignment *hardware.Assignment
	fitted     *hardware.Request // of a tentative guest: see State.Fitted
	bootCPU    *CPU              // with a named model, which the guest keeps through live moves
	tentative  bool
	deleted    bool
}

// Holds reports whether the guest draws on this account of its host.
func (g *Guest) Holds(account *Account) bool {
	if g.draws == nil {
		for i, amount := range g.On(g.Host).standard {
			if account == &g.Host.Standard[i] {
				return amount > 0
			}
		}
	}
	return slices.ContainsFunc(g.draws, func(d draw) bool { return d.account == account && d.amount > 0 })
}

// Instance is the inventory's entry for a guest, or nil for a guest that this state has booted.
func (s *State) Instance(id GuestID) *inventory.Instance {
	if int(id) >= len(s.Cloud.Instances) {
		return nil
	}
	return &s.Cloud.Instances[id]
}

// Expect makes room for this many more guests at once, which saves copying them as they come.
func (s *State) Expect(guests int) { s.Guests = slices.Grow(s.Guests, guests) }

// add gives the guest a slot. A tentative guest always comes last, where Fitted looks for it.
func (s *State) add(guest Guest) GuestID {
	id := GuestID(len(s.Guests))
	if last := len(s.freeSlots) - 1; last >= 0 && !guest.tentative {
		id, s.freeSlots = s.freeSlots[last], s.freeSlots[:last]
		deleted := s.Guests[id]
		s.onRollback(func() {
			s.forgetNames(id)
			s.Guests[id], s.freeSlots = deleted, append(s.freeSlots, id)
		})
		s.Guests[id] = guest
		s.record(undo{guest: id})
	} else {
		s.Guests = append(s.Guests, guest)
		s.record(undo{guest: id, appended: true})
	}
	s.indexNames(id)
	return id
}

// Delete releases a guest for good. No name finds it any more, and the next new
// guest may get its number, so memory follows the guests that are alive.
func (s *State) Delete(id GuestID) {
	if s.Guests[id].deleted {
		return
	}
	s.Release(id)
	s.setDeleted(id, true)
	s.onRollback(func() { s.setDeleted(id, false) })
}

func (s *State) setDeleted(id GuestID, deleted bool) {
	guest, sign := &s.Guests[id], int64(+1)
	if guest.deleted = deleted; deleted {
		sign = -1
		s.forgetNames(id)
	} else {
		s.indexNames(id)
	}
	switch instance := s.Instance(id); {
	case instance == nil && deleted:
		s.freeSlots = append(s.freeSlots, id)
	case instance == nil:
		s.freeSlots = s.freeSlots[:len(s.freeSlots)-1]
	case instance.Host == inventory.NoHost:
		guest.chargeAccounts(nil, sign)
	}
}

// Named gives the guests with this name or id, lowest number first.
func (s *State) Named(ref string) []GuestID {
	if s.byRef == nil {
		s.byRef = make(map[string][]GuestID, len(s.Guests))
		for i := range s.Guests {
			if !s.Guests[i].deleted {
				s.indexNames(GuestID(i))
			}
		}
	}
	return s.byRef[ref]
}

// refs are a guest's name and its id. Either may be empty.
func (s *State) refs(id GuestID) [2]string {
	if instance := s.Instance(id); instance != nil && instance.ID != instance.Name {
		return [2]string{instance.Name, instance.ID}
	}
	return [2]string{s.Guests[id].Name}
}

func (s *State) indexNames(id GuestID) {
	if s.byRef == nil {
		return
	}
	for _, ref := range s.refs(id) {
		if ref != "" {
			i, _ := slices.BinarySearch(s.byRef[ref], id)
			s.byRef[ref] = slices.Insert(s.byRef[ref], i, id)
		}
	}
}

func (s *State) forgetNames(id GuestID) {
	if s.byRef == nil {
		return
	}
	for _, ref := range s.refs(id) {
		if i, found := slices.BinarySearch(s.byRef[ref], id); found && len(s.byRef[ref]) > 1 {
			s.byRef[ref] = slices.Delete(s.byRef[ref], i, i+1)
		} else if found {
			delete(s.byRef, ref)
		}
	}
}
