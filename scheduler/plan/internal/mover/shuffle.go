package mover

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Limits of the search through all series of moves, which only a small cloud allows.
const (
	mostShufflePairs  = 1000 // guests x hosts
	mostShuffleTrials = 30_000
)

// shuffle is a best-first search for the shortest series of moves that takes some guests off their closed hosts.
type shuffle struct {
	*Mover
	leaving map[state.GuestID]*state.Host // where each of those guests starts
	guests  []state.GuestID               // they, and all that can step aside
	kinds   []uint64                      // by guest: like ones have the same number
	seen    map[uint64]bool
	queue   [][]*layout // by the moves made plus the least still needed
	trials  int
}

// layout is a state that the search has reached.
type layout struct {
	before *layout
	step   Step
	hash   uint64
	left   int
}

func (l *layout) steps() (steps []Step) {
	for ; l.before != nil; l = l.before {
		steps = append(steps, l.step)
	}
	slices.Reverse(steps)
	return steps
}

// shuffleOut moves all the guests or none. It finds the plans in which
// others must trade places before the first of these can move.
func (m *Mover) shuffleOut(guests []state.GuestID) {
	if len(m.Guests)*len(m.Hosts) > mostShufflePairs {
		return
	}
	s := newShuffle(m, guests)
	s.push(&layout{left: len(guests)}, len(guests))
	for cost := 0; cost < len(s.queue); cost++ {
		for len(s.queue[cost]) > 0 && s.trials < mostShuffleTrials {
			last := len(s.queue[cost]) - 1
			next := s.queue[cost][last]
			if s.queue[cost] = s.queue[cost][:last]; next.left == 0 {
				m.Redo(next.steps())
				return
			}
			s.expand(next)
		}
	}
}

func newShuffle(m *Mover, leaving []state.GuestID) *shuffle {
	s := &shuffle{Mover: m, leaving: map[state.GuestID]*state.Host{}, kinds: make([]uint64, len(m.Guests)), seen: map[uint64]bool{}}
	for _, id := range leaving {
		s.leaving[id] = m.Guests[id].Host
	}
	numbers := map[*state.Shape]uint64{}
	for i := range m.Guests {
		id := state.GuestID(i)
		if shape := s.shapeOf(id); shape != nil {
			if numbers[shape] == 0 {
				numbers[shape] = uint64(len(numbers) + 1)
			}
			s.guests, s.kinds[i] = append(s.guests, id), numbers[shape]
		}
	}
	return s
}

func (s *shuffle) shapeOf(id state.GuestID) *state.Shape {
	switch h := s.Guests[id].Host; {
	case h != nil && s.leaving[id] == h:
		return s.preferred(id)
	case h != nil && h.Available:
		return s.Unnoticed(id)
	}
	return nil
}

func (s *shuffle) push(l *layout, cost int) {
	for len(s.queue) <= cost {
		s.queue = append(s.queue, nil)
	}
	s.queue[cost] = append(s.queue[cost], l)
}

func (s *shuffle) expand(from *layout) {
	if s.seen[from.hash] {
		return
	}
	s.seen[from.hash] = true
	defer s.Rollback(s.Mark())
	steps := from.steps()
	s.Redo(steps)
	s.trials += len(steps) + len(s.guests)
	for _, id := range s.guests {
		source, shape := s.Guests[id].Host, s.shapeOf(id)
		for _, h := range s.Hosts {
			hash := from.hash + s.scramble(id, h) - s.scramble(id, source)
			if shape == nil || h == source || s.seen[hash] || !shape.Admits(h) {
				continue
			}
			next := &layout{from, Step{Guest: id, To: h, Kind: shape.Move.Kind, Note: "makes room"}, hash, from.left}
			if s.leaving[id] == source {
				next.left, next.step.Note = next.left-1, ""
			}
			s.trials++
			s.push(next, len(steps)+1+next.left)
		}
	}
}

// scramble is SplitMix64 of a kind of guest and a host. Its sum over the guests tells layouts apart.
func (s *shuffle) scramble(id state.GuestID, h *state.Host) uint64 {
	x := (s.kinds[id]<<32 | uint64(h.Index)) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
