package rules

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// WhyNot says why the guest cannot move in this way, whatever the target. It is empty if it can. An evacuation assumes that its host is lost.
func (s *Set) WhyNot(id state.GuestID, kind state.MoveKind) string {
	ways := s.Ways(id, kind == state.Evacuate)
	switch allowed := slices.Contains(ways.Kinds, kind); {
	case kind != state.Evacuate && !s.state.Guests[id].Host.Up:
		return "its host is down"
	case allowed && s.HeldByAffinity(id):
		return s.WhyHeld(id)
	case allowed:
		return ""
	case ways.Why != "":
		return ways.Why
	case kind == state.Live:
		return "it is stopped"
	}
	return "Nova moves a paused guest only live"
}
