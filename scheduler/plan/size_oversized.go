package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// fit is one kind of guest, and what is large enough for it.
type fit struct {
	*inventory.Request
	shape       *state.Shape // in the enlarged cloud, without its group and hints
	nodes       []bool       // by kind of node
	present     *state.Shape // the same in the cloud of today
	mustRestart bool
}

// lacks is the test of a resource of which the host has too little for the guest, or nil.
func lacks(shape *state.Shape, h *state.Host) *state.Test {
	for i := range shape.Tests {
		if test := &shape.Tests[i]; shape.Total[test.Name] > 0 && test.Room(h) <= 0 {
			return test
		}
	}
	return nil
}

// fitsOn reports that a present host has room for the guest now.
func (f *fit) fitsOn(h *state.Host) bool { return h.Usable() && lacks(f.present, h) == nil }

func (z *sizer) fitsOf(x *expansion) (fits []fit, err error) {
	domains := x.enlarged.checker.Domains()
	for i := range z.kinds {
		f, plain := fit{Request: &z.kinds[i]}, z.kinds[i]
		plain.Spec = asNewGuest(plain.Spec)
		if f.shape, err = x.enlarged.shapeOf(batch{Request: &plain}); err != nil {
			return nil, err
		}
		if f.present, err = x.today.shapeOf(batch{Request: &plain}); err != nil {
			return nil, err
		}
		for kind := range x.nodes {
			node := x.enlarged.newHosts(kind)[0]
			f.nodes = append(f.nodes, node.Usable() && lacks(f.shape, node) == nil)
		}
		f.mustRestart = x.mustRestart(&f, domains)
		fits = append(fits, f)
	}
	return fits, nil
}

// quote finds the nodes to buy. If some guests are too large for them, no number is enough, and it finds those for the others.
func (z *sizer) quote(x *expansion, find func(*sizer, *expansion, []fit) (SizeQuote, error)) (q SizeQuote, err error) {
	x.headroom = z.Headroom
	fits, err := z.fitsOf(x)
	if err != nil {
		return q, err
	}
	tooLarge := oversizedFor(x, fits)
	if len(tooLarge) == 0 {
		return find(z, x, fits)
	}
	q = notEnough(x, x.today)
	var others []inventory.Request
	for i, r := range z.Requests {
		if why, is := tooLarge[z.requests[i].Spec]; !is || r.Count == 0 {
			others = append(others, r)
		} else {
			q.Oversized = append(q.Oversized, Oversized{r.Name, r.Count, r.Flavor.VCPUs, r.Flavor.RAMMB, why.limit, why.reason})
		}
	}
	slices.SortStableFunc(q.Oversized, func(a, b Oversized) int { return cmp.Or(cmp.Compare(b.RAMMB, a.RAMMB), cmp.Compare(b.VCPUs, a.VCPUs)) })
	q.LimitedBy, q.Reason = q.Oversized[0].LimitedBy, q.Oversized[0].Guest+" finds no host: "+q.Oversized[0].Reason
	if len(others) == 0 {
		return q, nil
	}
	rest := z.of(others)
	if x, err = rest.planner.expand(x.sites...); err != nil {
		return q, err
	}
	quote, err := rest.quote(x, find)
	q.Oversized = append(q.Oversized, quote.Oversized...) // smaller guests make for a larger reserve
	if q.Rest = quote.Rest; quote.Add != nil {
		q.Rest = &quote
	}
	return q, err
}

type shortage struct{ limit, reason string }

// oversizedFor gives the guests that neither a new node nor a present host has the room for.
func oversizedFor(x *expansion, fits []fit) map[inventory.Spec]shortage {
	var nodes []*state.Host
	for kind, node := range x.nodes {
		if !node.StorageOnly() {
			nodes = append(nodes, x.enlarged.newHosts(kind)[0])
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	tooLarge, largest := map[inventory.Spec]shortage{}, slices.MaxFunc(nodes, func(a, b *state.Host) int { return cmp.Compare(a.MemoryMB, b.MemoryMB) })
	together := map[*inventory.ServerGroup][]fit{}
	for _, f := range fits {
		if !slices.Contains(f.nodes, true) && !slices.ContainsFunc(x.today.Hosts, f.fitsOn) {
			test := lacks(f.shape, largest)
			why := test.Why(largest)
			tooLarge[f.Spec] = shortage{test.Name, needs("it needs", test.Name, why.Wanted, why.Free)}
		} else if f.Group != nil && f.Group.Policy == inventory.Affinity {
			together[f.Group] = append(together[f.Group], f)
		}
	}
	for _, members := range together {
		if why, is := oversizedGroup(x, members, largest, slices.Concat(nodes, x.today.Hosts)); is {
			for _, f := range members {
				tooLarge[f.Spec] = why
			}
		}
	}
	return tooLarge
}

// oversizedGroup says why none of the hosts holds all the members of an affinity group.
func oversizedGroup(x *expansion, members []fit, largest *state.Host, hosts []*state.Host) (_ shortage, is bool) {
	spec := members[0].Spec
	spec.Hints = nil
	shape, err := x.enlarged.Shape(spec)
	if err != nil || !slices.ContainsFunc(shape.Filters, func(t state.Test) bool { return strings.HasSuffix(t.Name, "GroupAffinityFilter") }) {
		return shortage{}, false
	}
	for _, class := range []string{inventory.MemoryMB, inventory.VCPU} {
		var wanted int64
		for _, f := range members {
			wanted += int64(f.Count) * f.shape.Total[class]
		}
		if !slices.ContainsFunc(hosts, func(h *state.Host) bool { return roomOn(h, class, 0) >= float64(wanted) }) {
			return shortage{class, needs("its affinity group "+spec.Group.Name+" needs", class, wanted, int64(roomOn(largest, class, 0)))}, true
		}
	}
	return shortage{}, false
}

func needs(who, class string, wanted, has int64) string {
	if class == inventory.MemoryMB {
		gib := func(mb int64) string { return units.Decimal(float64(mb*10/1024) / 10) }
		return fmt.Sprintf("%s %s GiB of RAM, and a node has at most %s GiB for guests", who, gib(wanted), gib(has))
	}
	unit := map[string]string{inventory.VCPU: "vCPUs", inventory.PCPU: "pinned CPUs", inventory.DiskGB: "GiB of disk"}[class]
	return fmt.Sprintf("%s %d %s, and a node can give it %d", who, wanted, cmp.Or(unit, class), has)
}

// rankRests orders the quotes that are not enough, which come last: those that leave out the fewest guests first.
func rankRests(quotes []SizeQuote) {
	first := slices.IndexFunc(quotes, func(q SizeQuote) bool { return q.Add == nil })
	rank := func(q SizeQuote) []float64 {
		if q.Rest == nil {
			return []float64{1}
		}
		return []float64{0, float64(len(q.Oversized)), *cmp.Or(q.Rest.Price, new(0.0)), float64(*q.Rest.Add)}
	}
	if first >= 0 {
		slices.SortStableFunc(quotes[first:], func(a, b SizeQuote) int { return slices.Compare(rank(a), rank(b)) })
	}
}
