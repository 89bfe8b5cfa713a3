// Package rounding rounds a workload's guests up to a catalogue of flavors, and proposes such a catalogue.
package rounding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
)

// Catalog is what guests are rounded to: a file's flavors, or else the best Propose flavors.
type Catalog struct {
	File     string
	Flavors  []*inventory.Flavor
	Propose  int
	Warnings []string // from reading the file
}

// Result is a workload on a catalogue's flavors, and what that costs.
type Result struct {
	Requests []inventory.Request `json:"-"` // one for each that was given, in order

	File     string `json:"file,omitempty"`
	Proposed bool   `json:"proposed"`
	Guests   int    `json:"guests"`
	Exact    Totals `json:"exact"`
	Rounded  Totals `json:"rounded"`
	// Flavors are those that got guests, the smallest first.
	Flavors []Use `json:"flavors"`
	// Unmatched are the requests that no flavor holds. They keep their shape.
	Unmatched []Unmatched `json:"unmatched"`
	// PassedOver are the flavors that are private or special, and that no guest could have.
	PassedOver []string `json:"passed_over"`
	Warnings   []string `json:"-"`
}

// Totals add up some guests. Disks include volumes.
type Totals struct {
	VCPUs  int64 `json:"vcpus"`
	RAMMB  int64 `json:"ram_mb"`
	DiskGB int64 `json:"disk_gb"`
}

// Add counts n like guests.
func (t *Totals) Add(spec *inventory.Spec, n int) {
	t.VCPUs += int64(n) * spec.Flavor.VCPUs
	t.RAMMB += int64(n) * spec.Flavor.RAMMB
	t.DiskGB += int64(n) * spec.CephGB(true)
}

// Use is a flavor, or a request's shape, and how many guests have it.
type Use struct {
	Name        string            `json:"name"`
	VCPUs       int64             `json:"vcpus"`
	RAMMB       int64             `json:"ram_mb"`
	DiskGB      int64             `json:"disk_gb"`
	EphemeralGB int64             `json:"ephemeral_gb,omitzero"`
	SwapMB      int64             `json:"swap_mb,omitzero"`
	ExtraSpecs  map[string]string `json:"extra_specs,omitempty"`
	Guests      int               `json:"guests"`
}

func useOf(name string, f *inventory.Flavor, guests int) Use {
	return Use{name, f.VCPUs, f.RAMMB, f.DiskGB, f.EphemeralGB, f.SwapMB, f.ExtraSpecs, guests}
}

// Unmatched is a request, by its name, that no flavor holds.
type Unmatched struct {
	Use
	Reason string `json:"reason"`
}

// Round gives each guest the flavor that holds it at the least cost, by Rate. Volumes keep their size.
func (c Catalog) Round(requests []inventory.Request) (*Result, error) {
	if c.Propose > 0 {
		var err error
		if c.Flavors, err = propose(requests, c.Propose); err != nil {
			return nil, err
		}
	}
	r := &Result{Requests: slices.Clone(requests), File: c.File, Proposed: c.Propose > 0, Warnings: c.Warnings}
	m := newMatcher(c.Flavors)
	for i := range r.Requests {
		request := &r.Requests[i]
		r.Guests += request.Count
		r.Exact.Add(&request.Spec, request.Count)
		if found := m.match(&request.Spec); found.offer == nil {
			r.Unmatched = append(r.Unmatched, Unmatched{useOf(request.Name, request.Flavor, request.Count), found.reason})
		} else {
			if request.BootFromVolume { // a root volume of no stated size would follow the flavor
				request.VolumeGB = request.CephGB(false)
			}
			request.Flavor = found.flavor
			found.guests += request.Count
		}
		r.Rounded.Add(&request.Spec, request.Count)
	}
	for _, o := range m.offers {
		if o.guests > 0 {
			r.Flavors = append(r.Flavors, useOf(o.flavor.Name, o.flavor, o.guests))
		} else if !o.open {
			r.PassedOver = append(r.PassedOver, o.flavor.Name)
		}
	}
	slices.Sort(r.PassedOver)
	if len(r.Unmatched) > 0 {
		names := make([]string, len(r.Unmatched))
		for i, u := range r.Unmatched {
			names[i] = u.Name
		}
		r.Warnings = append(slices.Clip(r.Warnings), fmt.Sprintf("no flavor of %s holds these, so they keep their shape: %s", c.File, diag.Few(names, 4)))
	}
	return r, nil
}

// offer is a flavor of the catalogue.
type offer struct {
	flavor *inventory.Flavor
	size   size
	specs  map[string]string
	open   bool // to some guest, whatever its size
	guests int
}

type match struct {
	*offer
	reason string // if there is none
}

// matcher remembers the match of each kind of guest.
type matcher struct {
	offers []*offer
	known  map[inventory.Spec]match
}

func newMatcher(flavors []*inventory.Flavor) *matcher {
	m := &matcher{known: map[inventory.Spec]match{}}
	for _, f := range flavors {
		m.offers = append(m.offers, &offer{flavor: f, size: sizeOf(f), specs: bindingSpecs(f)})
	}
	slices.SortFunc(m.offers, func(a, b *offer) int {
		return cmp.Or(cmp.Compare(a.size.cost(false), b.size.cost(false)),
			len(a.flavor.ExtraSpecs)-len(b.flavor.ExtraSpecs), cmp.Compare(a.flavor.Name, b.flavor.Name))
	})
	return m
}

func (m *matcher) match(spec *inventory.Spec) match {
	kind := inventory.Spec{Flavor: spec.Flavor, BootFromVolume: spec.BootFromVolume, Project: spec.Project}
	found, known := m.known[kind]
	if !known {
		found = m.cheapest(&kind)
		m.known[kind] = found
	}
	return found
}

// cheapest lets a guest keep its own flavor where the catalogue has it.
func (m *matcher) cheapest(guest *inventory.Spec) match {
	need, wanted := needOf(guest), bindingSpecs(guest.Flavor)
	var best *offer
	var largest size
	for _, o := range m.offers {
		if !serves(o.specs, wanted) {
			continue
		}
		if o.flavor.Name == guest.Flavor.Name && o.size == sizeOf(guest.Flavor) {
			return match{offer: o}
		}
		if o.flavor.Private && !slices.Contains(o.flavor.Projects, guest.Project) {
			continue
		}
		o.open, largest = true, largest.join(o.size)
		if o.size.holds(need) && (best == nil || o.size.cost(guest.BootFromVolume) < best.size.cost(guest.BootFromVolume)) {
			best = o
		}
	}
	if best == nil {
		return match{reason: whyNone(need, largest, len(wanted) > 0)}
	}
	return match{offer: best}
}

func whyNone(need, largest size, hasSpecs bool) string {
	switch {
	case largest != size{}:
	case hasSpecs:
		return "no flavor has its extra specs"
	default:
		return "every flavor is private or special"
	}
	words := [sides]string{vcpus: "so many vCPUs", ramMB: "so much RAM", rootGB: "so large a root disk", ephemeralGB: "so large an ephemeral disk", swapMB: "so much swap"}
	for _, side := range []int{vcpus, ramMB, rootGB, ephemeralGB, swapMB} {
		if need[side] > largest[side] {
			return "no flavor has " + words[side]
		}
	}
	return "no one flavor has enough of everything"
}
