package rounding

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// MostProposed is the largest catalogue to propose.
const MostProposed = 500

// shape is a size with a set of binding extra specs. Only shapes of one class can share a flavor.
type shape struct {
	class int
	size  size
}

func (s shape) holds(other shape) bool { return s.class == other.class && s.size.holds(other.size) }

// demand is the guests that need one shape.
type demand struct {
	shape
	fromVolume bool
	guests     float64
}

// propose gives at most n flavors that hold every guest, at the least cost that the search finds.
func propose(requests []inventory.Request, n int) ([]*inventory.Flavor, error) {
	demands, classes := demandsOf(requests)
	if len(classes) > n {
		return nil, fmt.Errorf("the guests have %d different sets of extra specs, and each needs a flavor of its own: propose at least %[1]d flavors", len(classes))
	}
	var chosen []shape
	if len(demands) > n {
		coarse, candidates := candidatesFor(demands)
		chosen = search(coarse, candidates, n)
	}
	var flavors []*inventory.Flavor
	taken := map[string]int{}
	for _, s := range fitted(demands, chosen, n) {
		name := s.size.name()
		if taken[name]++; taken[name] > 1 {
			name += fmt.Sprintf(".%d", taken[name])
		}
		flavors = append(flavors, &inventory.Flavor{
			Name: name, VCPUs: s.size[vcpus], RAMMB: s.size[ramMB], DiskGB: s.size[rootGB],
			EphemeralGB: s.size[ephemeralGB], SwapMB: s.size[swapMB], ExtraSpecs: classes[s.class],
		})
	}
	return flavors, nil
}

func demandsOf(requests []inventory.Request) (demands []demand, classes []map[string]string) {
	classOf := map[string]int{}
	for i := range requests {
		r := &requests[i]
		if r.Count == 0 {
			continue
		}
		specs, text := bindingSpecs(r.Flavor), ""
		if len(specs) > 0 {
			text = fmt.Sprintf("%q", specs)
		}
		if _, known := classOf[text]; !known {
			classOf[text], classes = len(classes), append(classes, specs)
		}
		demands = append(demands, demand{shape{classOf[text], needOf(&r.Spec)}, r.BootFromVolume, float64(r.Count)})
	}
	return merged(demands), classes
}

// merged adds up like demands, and sorts them, so that the order of the guests does not matter.
func merged(demands []demand) (all []demand) {
	guests := map[demand]float64{}
	for _, d := range demands {
		guests[demand{shape: d.shape, fromVolume: d.fromVolume}] += d.guests
	}
	for d, count := range guests {
		all = append(all, demand{d.shape, d.fromVolume, count})
	}
	slices.SortFunc(all, func(a, b demand) int {
		if order := compareShapes(a.shape, b.shape); order != 0 {
			return order
		} else if a.fromVolume {
			return 1
		}
		return -1
	})
	return all
}

func compareShapes(a, b shape) int {
	return cmp.Or(a.class-b.class, slices.Compare(a.size[:], b.size[:]))
}

// candidatesFor lists every flavor worth having, which is the join of some demands. Where those
// are too many to search, it first moves the guests of rare values up to the next value.
func candidatesFor(demands []demand) (coarse []demand, candidates []shape) {
	const mostDemands, mostPairs = 2000, 12_000_000
	for len(demands) > mostDemands {
		demands = coarser(demands, 3)
	}
	for ; ; demands = coarser(demands, 8) {
		found := map[shape]bool{}
		if joins(slices.Clone(demands), -1, found, mostPairs/len(demands)) {
			return demands, slices.SortedFunc(maps.Keys(found), compareShapes)
		}
	}
}

// joins adds the joins of demands that differ from this side on, and gives up past a number of them. Side -1 is the class.
func joins(demands []demand, side int, found map[shape]bool, most int) bool {
	value := func(d demand) int64 {
		if side < 0 {
			return int64(d.class)
		}
		return d.size[side]
	}
	slices.SortFunc(demands, func(a, b demand) int { return cmp.Compare(value(a), value(b)) })
	first, all := 0, size{}
	for i, d := range demands {
		if all = all.join(d.size); i+1 < len(demands) && value(demands[i+1]) == value(d) {
			continue
		}
		if side == sides-1 {
			found[shape{d.class, all}] = true
		} else if !joins(slices.Clone(demands[first:i+1]), side+1, found, most) {
			return false
		}
		if side < 0 {
			first = i + 1
		}
	}
	return len(found) <= most
}

// coarser drops one in so many of all values: those whose guests waste the least on the next value up.
func coarser(demands []demand, oneIn int) []demand {
	type step struct {
		side     int
		from, to int64
		waste    float64
	}
	var steps []step
	for side := range sides {
		guests := map[int64]float64{}
		for _, d := range demands {
			guests[d.size[side]] += d.guests
		}
		values := slices.Sorted(maps.Keys(guests))
		for i, to := range values[1:] {
			steps = append(steps, step{side, values[i], to, guests[values[i]] * float64(to-values[i]) * unitCost[side]})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.waste, b.waste) })
	up, kept := map[[2]int64]int64{}, map[[2]int64]bool{}
	for _, s := range steps {
		from, to := [2]int64{int64(s.side), s.from}, [2]int64{int64(s.side), s.to}
		if len(up) <= len(steps)/oneIn && !kept[from] && up[to] == 0 {
			up[from], kept[to] = s.to, true
		}
	}
	demands = slices.Clone(demands)
	for i := range demands {
		for side, value := range demands[i].size {
			demands[i].size[side] = max(value, up[[2]int64{int64(side), value}])
		}
	}
	return merged(demands)
}

// fitted shrinks each flavor to the guests that it gets, and gives what is left of the n to the shapes that waste the most.
func fitted(demands []demand, chosen []shape, n int) []shape {
	needs := map[shape]shape{}
	waste := map[shape]float64{}
	for _, d := range demands {
		best, least := d.shape, math.Inf(1)
		for _, s := range chosen {
			if s.holds(d.shape) && s.size.cost(d.fromVolume) < least {
				best, least = s, s.size.cost(d.fromVolume)
			}
		}
		needs[best] = shape{d.class, needs[best].size.join(d.size)}
		waste[d.shape] += d.guests * (best.size.cost(d.fromVolume) - d.size.cost(d.fromVolume))
	}
	flavors := slices.Compact(slices.SortedFunc(maps.Values(needs), compareShapes))
	for _, s := range slices.SortedFunc(maps.Keys(waste), func(a, b shape) int { return cmp.Or(cmp.Compare(waste[b], waste[a]), compareShapes(a, b)) }) {
		if len(flavors) < n && waste[s] > 0 && !slices.Contains(flavors, s) {
			flavors = append(flavors, s)
		}
	}
	return flavors
}
