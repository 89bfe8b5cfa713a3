package outage

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// class is a set of failure domains that no rule can tell apart, so that the loss of one stands for the loss of any.
type class struct {
	domains []*Domain
	// size and used are shares of the cloud's CPUs and RAM. A loss takes the guests and the free room alike.
	size, used float64
}

// numbering gives like things the same small number.
type numbering[T comparable] map[T]uint32

func (n numbering[T]) of(thing T) uint32 {
	number, known := n[thing]
	if !known {
		number = uint32(len(n))
		n[thing] = number
	}
	return number
}

// classify sorts the domains into classes, the worst loss first.
func (c *Checker) classify(domains []*Domain, cephKey func(*Domain) string) ([]*class, error) {
	hostClass, err := c.classifyHosts(HostsOf(domains))
	if err != nil {
		return nil, err
	}
	classes := groupDomains(domains, func(domain *Domain) string {
		key := binary.AppendUvarint(nil, uint64(len(domain.Hosts)))
		for _, h := range domain.Hosts {
			key = binary.LittleEndian.AppendUint32(key, hostClass[h.Index])
		}
		return string(key) + cephKey(domain)
	})
	c.measure(classes)
	slices.SortStableFunc(classes, func(a, b *class) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(b.used, a.used)) })
	return classes, nil
}

func groupDomains(domains []*Domain, key func(*Domain) string) (classes []*class) {
	keys := numbering[string]{}
	for _, domain := range domains {
		number := int(keys.of(key(domain)))
		if number == len(classes) {
			classes = append(classes, &class{})
		}
		classes[number].domains = append(classes[number].domains, domain)
	}
	return classes
}

func (c *Checker) measure(classes []*class) {
	for _, resource := range []string{inventory.VCPU, inventory.PCPU, inventory.MemoryMB} {
		i, total := state.StandardIndex(resource), 1.0
		for _, h := range c.engine.Hosts {
			total += float64(h.Standard[i].Capacity)
		}
		for _, class := range classes {
			for _, h := range class.domains[0].Hosts {
				size := h.Standard[i].Used
				if h.Usable() {
					size += h.Standard[i].Free()
				}
				class.size += float64(size) / total
				class.used += float64(h.Standard[i].Used) / total
			}
		}
	}
}

// classifyHosts numbers the hosts, by index. Two get the same number only if they have the same
// facts and guests, and every check that an evacuation asks gives both the same room.
func (c *Checker) classifyHosts(hosts []*state.Host) ([]uint32, error) {
	keys, shapes, err := c.keysByGuests(hosts)
	if err != nil {
		return nil, err
	}
	// Each step costs more than the one before, and is only for hosts that still look like another.
	checks, symmetric := checksOf(shapes)
	for _, extend := range []func([]byte, *state.Host) []byte{
		func(key []byte, h *state.Host) []byte {
			if !symmetric || !c.usageFollowsGuests(h) {
				return append(key, h.Name...)
			}
			return append(key, c.factsOf(h)...)
		},
		func(key []byte, h *state.Host) []byte {
			for _, check := range checks {
				key = binary.AppendVarint(key, int64(check.Room(h)))
			}
			return key
		},
	} {
		sharing := make(map[string]int, len(keys))
		for _, key := range keys {
			sharing[string(key)]++
		}
		for i, h := range hosts {
			if sharing[string(keys[i])] > 1 {
				keys[i] = extend(keys[i], h)
			}
		}
	}
	hostClass, numbers := make([]uint32, len(c.engine.Hosts)), numbering[string]{}
	for i, h := range hosts {
		hostClass[h.Index] = numbers.of(string(keys[i]))
	}
	return hostClass, nil
}

// keysByGuests lists each host's guests, and gives the shapes of their evacuations.
func (c *Checker) keysByGuests(hosts []*state.Host) (keys [][]byte, shapes []*state.Shape, err error) {
	exemptions := numbering[exemption]{}
	for _, h := range hosts {
		key := binary.AppendVarint(make([]byte, 0, 2*len(h.Guests)+4), int64(len(h.Guests)))
		for _, id := range h.Guests {
			ev, err := c.evacuationOf(id)
			if err != nil {
				return nil, nil, err
			}
			if key = binary.AppendUvarint(key, uint64(ev.number)); len(c.unprotected) > 0 {
				key = binary.AppendUvarint(key, uint64(exemptions.of(c.unprotected[id])))
			}
			if ev.shape != nil && ev.listed != c.state {
				ev.listed, shapes = c.state, append(shapes, ev.shape)
			}
		}
		keys = append(keys, key)
	}
	return keys, shapes, nil
}

// checksOf lists the shapes' checks, each once. symmetric reports that none can come to treat like hosts differently.
func checksOf(shapes []*state.Shape) (checks []state.Check, symmetric bool) {
	seen := map[state.Check]bool{}
	for _, shape := range shapes {
		for _, test := range shape.Tests {
			if seen[test.Check] {
				continue
			}
			switch seen[test.Check] = true; test.Change {
			case state.Unpredictable, state.ByNamedGuests, state.ByProjectRacks:
				return nil, false
			case state.ByAntiAffinity: // a host's guests tell its groups, which may be thousands
			default:
				checks = append(checks, test.Check)
			}
		}
	}
	return checks, true
}

// usageFollowsGuests reports that the list of a host's guests says all about its usage. It does not say which cells or providers they hold.
func (c *Checker) usageFollowsGuests(h *state.Host) bool {
	return h.Plain() && !slices.ContainsFunc(h.Guests, func(id state.GuestID) bool { return c.engine.Guests[id].Hardware != nil })
}

// factsOf encodes all that the inventory says of a host, but for what only names it.
func (c *Checker) factsOf(h *state.Host) string {
	if known, ok := c.facts[h]; ok {
		return known
	}
	facts := *h.Host
	facts.Name, facts.Nodename, facts.Index, facts.At, facts.IP, facts.Labels = "", "", 0, diag.Position{}, "", nil
	facts.Settings, facts.Aggregates, facts.Rack = inventory.Settings{}, nil, ""
	s := &h.Settings
	all := []any{
		&facts,
		s.ReservedMemoryMB.Value, s.ReservedCPUs.Value, s.ReservedDiskMB.Value, s.CPURatio.Value, s.RAMRatio.Value, s.DiskRatio.Value,
	}
	for _, aggregate := range h.Aggregates {
		all = append(all, aggregate.Name)
	}
	if !reflect.DeepEqual(all, c.lastFacts.values) { // new nodes come in long runs, and to compare is cheaper than to encode
		text, err := json.Marshal(all, json.Deterministic(true))
		if err != nil { // a metric that is not a number: the host stands alone
			return h.Name
		}
		c.lastFacts.values, c.lastFacts.text = all, string(text)
	}
	c.facts[h] = c.lastFacts.text
	return c.facts[h]
}
