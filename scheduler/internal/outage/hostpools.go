package outage

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Links joins hosts into sets between which no guest can move.
type Links struct {
	checker *Checker
	sets    Sets
	used    []bool           // some guest runs or could run there
	reaches map[string][]int // by what a shape asks of a host
	joined  map[*int]bool    // the reaches whose hosts are one set already
}

// Sets is a union-find over small numbers.
type Sets []int

// NewSets has each of n numbers in a set of its own.
func NewSets(n int) Sets {
	sets := make(Sets, n)
	for i := range sets {
		sets[i] = i
	}
	return sets
}

// Of is the lowest number in the set.
func (s Sets) Of(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join makes the numbers' sets one.
func (s Sets) Join(numbers ...int) {
	for _, n := range numbers {
		a, b := s.Of(numbers[0]), s.Of(n)
		s[max(a, b)] = min(a, b)
	}
}

// Link follows the evacuations of the running guests, and of a new guest of each flavor from wherever it can boot.
// Where every running guest is held in its zone, the new ones are taken to be so too.
func (c *Checker) Link() *Links {
	e := c.engine
	l := &Links{checker: c, sets: NewSets(len(e.Hosts)), used: make([]bool, len(e.Hosts)), reaches: map[string][]int{}, joined: map[*int]bool{}}
	held, free, reaches := false, false, map[*state.Shape][]int{}
	for _, h := range e.Hosts {
		for _, id := range h.Guests {
			ev, err := c.evacuationOf(id) // the question itself reports a faulty guest
			if err != nil || ev.shape == nil {
				continue
			}
			if _, known := reaches[ev.shape]; !known {
				reaches[ev.shape] = l.reach(ev.shape)
			}
			l.join(h.Index, reaches[ev.shape])
			tied := e.Guests[id].ZoneTie != state.FreeToLeave
			held, free = held || tied, free || !tied
		}
	}
	for _, flavor := range e.Cloud.ListedFlavors() {
		l.linkNewGuests(inventory.Spec{Flavor: flavor, Project: "default"}, held && !free)
	}
	l.linkUnused()
	return l
}

func (l *Links) linkNewGuests(spec inventory.Spec, heldInZone bool) {
	e := l.checker.engine
	boot, err := e.Shape(spec)
	if err != nil {
		return
	}
	reaches := map[state.Move][]int{}
	for _, host := range l.reach(boot) {
		move := state.MoveOf(&state.Guest{Request: boot.Request}, e.Hosts[host], state.Evacuate)
		if heldInZone {
			move.Zone = e.Hosts[host].Zone
		}
		if _, known := reaches[move]; !known {
			shape, err := e.Rules.Bind(boot.Request, move)
			if err != nil {
				return
			}
			reaches[move] = l.reach(shape)
		}
		l.join(host, reaches[move])
	}
}

// linkUnused puts a host that no known guest can use with those that stand where it does.
func (l *Links) linkUnused() {
	first := map[string]int{}
	for _, used := range []bool{true, false} {
		for _, h := range l.checker.engine.ListHosts(func(h *state.Host) bool { return l.used[h.Index] == used && !h.StorageOnly() }) {
			place := h.Cell
			for _, aggregate := range h.Aggregates {
				place += "\n" + aggregate.Name
			}
			if peer, known := first[place]; !known {
				first[place] = h.Index
			} else if !used {
				l.sets.Join(peer, h.Index)
			}
		}
	}
}

func (l *Links) join(host int, reach []int) {
	if l.used[host] = true; len(reach) == 0 {
		return
	}
	if !l.joined[&reach[0]] {
		l.joined[&reach[0]] = true
		l.sets.Join(reach...)
		for _, i := range reach {
			l.used[i] = true
		}
	}
	l.sets.Join(host, reach[0])
}

// SetOf is the same number for hosts that are linked.
func (l *Links) SetOf(host int) int { return l.sets.Of(host) }

// Reach lists the hosts on which such a guest could boot, if they were in service and had room.
func (l *Links) Reach(spec inventory.Spec) []int {
	shape, err := l.checker.engine.Shape(spec)
	if err != nil {
		return nil
	}
	return l.reach(shape)
}

func (l *Links) reach(shape *state.Shape) []int {
	facts := slices.DeleteFunc(slices.Clone(shape.Tests), func(test state.Test) bool {
		return test.Reads() != state.Facts || slices.Contains([]string{"compute_status", "ComputeFilter", "host_down"}, test.Name)
	})
	key := fmt.Append(nil, slices.Sorted(maps.Keys(shape.Total)), shape.Fallback != nil, shape.Hardware.HasDevices())
	for _, test := range facts {
		key = binary.LittleEndian.AppendUint32(key, l.checker.checks.of(test.Check))
	}
	hosts, known := l.reaches[string(key)]
	if !known {
		for _, h := range l.checker.engine.Hosts {
			if !h.StorageOnly() && state.Passes(facts, h) && offers(h, shape) {
				hosts = append(hosts, h.Index)
			}
		}
		l.reaches[string(key)] = hosts
	}
	return hosts
}

// offers reports that the host has any of each resource that the guest takes.
func offers(h *state.Host, shape *state.Shape) bool {
	for class := range shape.On(h).Total {
		if !slices.ContainsFunc(h.Accounts, func(a *state.Account) bool { return a.Class == class && a.Capacity > 0 }) {
			return false
		}
	}
	return !shape.Hardware.HasDevices() || len(h.PCI) > 0
}
