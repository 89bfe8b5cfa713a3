package state

import (
	"iter"
	"math/bits"
)

// HostSet is a set of hosts, by index.
type HostSet []uint64

// HostsWhere gives the hosts for which keep is true.
func (s *State) HostsWhere(keep func(*Host) bool) HostSet {
	set := make(HostSet, (len(s.Hosts)+63)/64)
	for i, host := range s.Hosts {
		if keep(host) {
			set[i/64] |= 1 << (i % 64)
		}
	}
	return set
}

// Has reports whether the host is in the set.
func (set HostSet) Has(host int) bool { return set[host/64]&(1<<(host%64)) != 0 }

// Intersect drops the hosts that other lacks.
func (set HostSet) Intersect(other HostSet) {
	for i := range set {
		set[i] &= other[i]
	}
}

// All yields the hosts in inventory order.
func (set HostSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range set {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
