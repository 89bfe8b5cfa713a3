package balance

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

const hostsPerBlock = 64

// block is some hosts of one capacity and of similar use. A move to any of them gains
// no more than one to a host whose use is the floor, so most blocks need only one look.
type block struct {
	hosts        []*state.Host
	scale, floor load
	hasFloor     bool // without one, each host is looked at
}

// blocksOf sorts the hosts into blocks, the emptiest of each capacity first.
func (u *Utilization) blocksOf(hosts []*state.Host) (blocks []block) {
	sorted := slices.SortedFunc(slices.Values(hosts), func(a, b *state.Host) int {
		one, other := u.use[a.Index], u.use[b.Index]
		return cmp.Or(slices.Compare(u.scale[a.Index][:], u.scale[b.Index][:]), cmp.Compare(one[ofRAM]+one[ofCPU], other[ofRAM]+other[ofCPU]))
	})
	for len(sorted) > 0 {
		scale, count := u.scale[sorted[0].Index], 1
		for count < min(len(sorted), hostsPerBlock) && u.scale[sorted[count].Index] == scale {
			count++
		}
		blocks, sorted = append(blocks, block{sorted[:count], scale, u.floorOf(sorted[:count]), count > 1}), sorted[count:]
	}
	return blocks
}

func (u *Utilization) floorOf(hosts []*state.Host) load {
	floor := u.use[hosts[0].Index]
	for _, h := range hosts[1:] {
		floor = load{min(floor[ofRAM], u.use[h.Index][ofRAM]), min(floor[ofCPU], u.use[h.Index][ofCPU])}
	}
	return floor
}

// updateFloors must follow each move between hosts of the blocks.
func (u *Utilization) updateFloors(blocks []block, from, to *state.Host) {
	for i, b := range blocks {
		if slices.Contains(b.hosts, from) || slices.Contains(b.hosts, to) {
			blocks[i].floor = u.floorOf(b.hosts)
		}
	}
}

// bestHost is the host that admits the guest and gains the most above least, or nil. Of equals it is the first in the inventory.
func (s *search) bestHost(id state.GuestID, blocks []block, least float64) (best *state.Host, gain float64) {
	shape, from, size := s.Nondisruptive(id), s.Guests[id].Host, s.size[id]
	if shape == nil {
		return nil, least
	}
	for i := range blocks {
		b := &blocks[i]
		if b.hasFloor && s.score-s.scoreOf(s.after(size, from.Index, &b.floor, &b.scale)) < least {
			continue
		}
		for _, h := range b.hosts {
			if h == from || !shape.Hosts.Has(h.Index) {
				continue
			}
			gain := s.gain(size, from.Index, h.Index)
			better := gain > least || gain == least && best != nil && h.Index < best.Index
			if better && s.reserve.allows(s.Utilization, size, h.Index) && s.cpuSuits(shape, h) && shape.Admits(h) {
				best, least = h, gain
			}
		}
	}
	return best, least
}
