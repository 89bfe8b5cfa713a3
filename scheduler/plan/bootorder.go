package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
)

// A workload is a set of guests, but Nova takes them one by one and never moves one to make
// room. So plans boot it in orders of their own, which do not depend on how it was written.

// BootStep is one request in the order in which a workload must be booted.
type BootStep struct {
	Request string `json:"request"`
	Flavor  string `json:"flavor"`
	Count   int    `json:"count"`
}

// batch is the guests of a request from one number up to another. Mostly that is all of them.
type batch struct {
	*inventory.Request
	from, to int
}

type bootOrder []batch

func asWritten(requests []inventory.Request) (order bootOrder) {
	for i := range requests {
		if requests[i].Count > 0 {
			order = append(order, batch{&requests[i], 0, requests[i].Count})
		}
	}
	return order
}

func (o bootOrder) steps() (steps []BootStep) {
	for i, b := range o {
		if i == 0 || b.Name != o[i-1].Name || b.Spec != o[i-1].Spec || b.Atomic || o[i-1].Atomic {
			steps = append(steps, BootStep{b.Name, b.Flavor.Name, 0})
		}
		steps[len(steps)-1].Count += b.to - b.from
	}
	return steps
}

func (o bootOrder) guests() (count int) {
	for _, b := range o {
		count += b.to - b.from
	}
	return count
}

// split divides the order after its first n guests.
func (o bootOrder) split(n int) (head, tail bootOrder) {
	for _, b := range o {
		middle := min(b.from+n, b.to)
		if n -= middle - b.from; middle > b.from {
			head = append(head, batch{b.Request, b.from, middle})
		}
		if middle < b.to {
			tail = append(tail, batch{b.Request, middle, b.to})
		}
	}
	return head, tail
}

// likeRequests puts together the requests for like guests, so that it does not matter how a workload is
// divided into lines, and sorts those groups. A multi-create stays on its own.
func likeRequests(requests []inventory.Request, compare func(a, b *inventory.Request) int) (groups []bootOrder) {
	type kind struct {
		spec   inventory.Spec
		atomic bool
	}
	type keyed struct {
		batch
		key string
	}
	var order []keyed
	keys := map[kind]string{}
	for _, b := range asWritten(requests) {
		k := kind{b.Spec, b.Atomic}
		if keys[k] == "" {
			keys[k] = guestKey(b.Request)
		}
		order = append(order, keyed{b, keys[k]})
	}
	slices.SortFunc(order, func(a, b keyed) int {
		if bySize := compare(a.Request, b.Request); bySize != 0 {
			return bySize
		}
		return cmp.Or(cmp.Compare(a.key, b.key), b.Count-a.Count, cmp.Compare(a.Name, b.Name))
	})
	for i, b := range order {
		if i == 0 || b.Atomic || b.key != order[i-1].key {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], b.batch)
	}
	return groups
}

// bootOrders are the distinct orders worth trying, the likeliest to fit first. No one rule is best under Nova's
// spreading, so in a small cloud a few kinds of guest are tried in every order, and with half of one kind last.
func bootOrders(requests []inventory.Request, running int) (orders []bootOrder) {
	const mostKinds, mostGuests = 4, 2000
	first := likeRequests(requests, hardestFirst)
	byCPUs := likeRequests(requests, func(a, b *inventory.Request) int { return cmp.Or(hostChoice(a)-hostChoice(b), mostCPUs(a, b)) })
	all := [][]bootOrder{first, byCPUs, likeRequests(requests, mostRAM)}
	if len(first) <= mostKinds && slices.Concat(first...).guests()+running <= mostGuests {
		all = append(all, permutations(first)...)
		for i, group := range first {
			if !group[0].Atomic {
				head, tail := group.split(group.guests() / 2)
				all = append(all, slices.Concat(first[:i], []bootOrder{head}, first[i+1:], []bootOrder{tail}))
			}
		}
	}
	for _, groups := range all {
		if order := slices.Concat(groups...).namedFirst(); !slices.ContainsFunc(orders, order.sameRequests) {
			orders = append(orders, order)
		}
	}
	return orders
}

func permutations(groups []bootOrder) (all [][]bootOrder) {
	if len(groups) <= 1 {
		return [][]bootOrder{groups}
	}
	for i := range groups {
		for _, rest := range permutations(slices.Concat(groups[:i], groups[i+1:])) {
			all = append(all, slices.Concat(groups[i:i+1], rest))
		}
	}
	return all
}

// neededOrder gives the order that works if the workload fails as it was written, or backwards.
func neededOrder(works bootOrder, requests []inventory.Request, try func(bootOrder) (*trial, error)) ([]BootStep, error) {
	written := asWritten(requests)
	if !slices.Equal(written, written.namedFirst()) {
		return works.steps(), nil
	}
	backwards := slices.Clone(works)
	slices.Reverse(backwards)
	tried := []bootOrder{works}
	for _, order := range []bootOrder{backwards.namedFirst(), written} {
		if slices.ContainsFunc(tried, order.sameRequests) {
			continue
		}
		if t, err := try(order); err != nil || t.check.Failure != nil {
			return works.steps(), err
		}
		tried = append(tried, order)
	}
	return []BootStep{}, nil
}

// sameRequests reports that Nova gets the same requests in both orders, but for their names.
func (o bootOrder) sameRequests(other bootOrder) bool {
	type run struct {
		spec   inventory.Spec
		atomic bool
		count  int
	}
	runsOf := func(order bootOrder) (runs []run) {
		for i, b := range order {
			if i == 0 || b.Spec != order[i-1].Spec || b.Atomic || order[i-1].Atomic {
				runs = append(runs, run{b.Spec, b.Atomic, 0})
			}
			runs[len(runs)-1].count += b.to - b.from
		}
		return runs
	}
	return slices.Equal(runsOf(o), runsOf(other))
}

// guestKey is the same for requests of like guests, whatever their names and counts.
func guestKey(r *inventory.Request) string {
	flavor := *r.Flavor
	flavor.At = diag.Position{}
	var image string
	if r.Image != nil {
		image = r.Image.ID + r.Image.Name
	}
	return fmt.Sprintf("%v %q %v %v %q %q %t %d %d %t", flavor, image, r.Group, r.Hints, r.Project, r.Zone, r.BootFromVolume, r.VolumeGB, r.Priority, r.Atomic)
}

// hostChoice is lowest for the guests that have the fewest hosts to choose from.
func hostChoice(r *inventory.Request) int {
	switch {
	case r.Group != nil && r.Group.Policy == inventory.Affinity, r.Hints != nil && len(r.Hints.SameHost) > 0:
		return 0
	case r.Group != nil && r.Group.Policy == inventory.AntiAffinity, r.Hints != nil, r.Zone != "", len(r.Flavor.ExtraSpecs) > 0:
		return 1
	}
	return 2
}

func hardestFirst(a, b *inventory.Request) int {
	return cmp.Or(hostChoice(a)-hostChoice(b), mostRAM(a, b))
}

func mostRAM(a, b *inventory.Request) int {
	return cmp.Or(cmp.Compare(b.Flavor.RAMMB, a.Flavor.RAMMB), cmp.Compare(b.Flavor.VCPUs, a.Flavor.VCPUs), cmp.Compare(b.NovaDiskGB(), a.NovaDiskGB()))
}

func mostCPUs(a, b *inventory.Request) int {
	return cmp.Or(cmp.Compare(b.Flavor.VCPUs, a.Flavor.VCPUs), mostRAM(a, b))
}

func hintedGuests(h *inventory.Hints) []string {
	if h == nil {
		return nil
	}
	return slices.Concat(h.SameHost, h.DifferentHost, h.SoftSameHost, h.SoftDifferentHost)
}

// hinted finds, for each guest that a hint names, the batch that boots it.
func (o bootOrder) hinted() map[string]int {
	named, batches := map[string]bool{}, map[string]int{}
	for _, b := range o {
		for _, name := range hintedGuests(b.Hints) {
			named[name] = true
		}
	}
	for i := 0; i < len(o) && len(named) > 0; i++ {
		for n := o[i].from; n < o[i].to; n++ {
			if name := o[i].GuestName(n); named[name] {
				batches[name] = i
			}
		}
	}
	return batches
}

// namedFirst moves each batch ahead of those whose hints name its guests.
func (o bootOrder) namedFirst() (ordered bootOrder) {
	batches, taken := o.hinted(), make([]bool, len(o))
	var take func(i int)
	take = func(i int) {
		if taken[i] {
			return
		}
		taken[i] = true
		for _, name := range hintedGuests(o[i].Hints) {
			if earlier, found := batches[name]; found {
				take(earlier)
			}
		}
		ordered = append(ordered, o[i])
	}
	for i := range o {
		take(i)
	}
	return ordered
}
