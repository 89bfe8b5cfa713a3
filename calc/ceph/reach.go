package ceph

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// reach is the OSDs that a pool's rule may choose. Like OSDs in like failure
// domains are of one kind, so that the arithmetic does not grow with the cluster.
type reach struct {
	choices []choice
	kinds   []osdKind
	members []member // in order of OSD
	copies  int      // that the rule finds a place for
}

// choice is one step of a rule, which takes an OSD from each of several failure domains.
type choice struct {
	picks     int
	pgs       float64 // the part of the pool's PGs that come to this step
	leafTries int     // how often CRUSH looks inside a domain before it tries another
	target    float64 // the copies of each PG that the balancer wants for a unit of weight
	kinds     []domainKind
	kindOf    []int // by domain
	ofOSDs    bool  // each OSD is a domain
	unknown   int   // the domain that stands for hosts whose own is not known, or -1
}

// domainKind is failure domains with the same OSDs.
type domainKind struct {
	count    int
	weight   float64 // of each
	osds     int     // in each
	chosen   float64 // the chance that a PG which comes to the step has a copy in one
	from, to int     // its OSDs in reach.kinds
}

// osdKind is the like OSDs of one kind of failure domain.
type osdKind struct {
	disk
	choice, domainKind int
	count              int // in each domain
}

type disk struct{ weight, sizeGB float64 }

type member struct{ osd, domain, kind int }

// crushWeight is the OSD's weight in TiB. Disks of unknown size are taken to be alike.
func (o *OSD) crushWeight() crush.Weight {
	if o.Weight > 0 || !o.Planned {
		return o.Weight
	}
	return max(crush.Weight(cmp.Or(o.SizeGB, 1024)/1024*float64(crush.One)), 1)
}

func (o *OSD) disk() disk {
	return disk{float64(o.crushWeight()) * float64(o.Reweight) / float64(crush.One) / float64(crush.One), o.SizeGB}
}

func newReach(c *Cluster, pool *PoolSpec) (*reach, error) {
	takes, err := takesOf(c, pool)
	if err != nil {
		return nil, err
	}
	r := &reach{}
	for _, t := range takes {
		osds := slices.DeleteFunc(t.candidates(c, pool), func(o candidate) bool { return c.OSDs[o.osd].disk().weight == 0 })
		first := len(r.choices)
		r.addTake(c, t, osds)
		// The balancer gives every take the same number of copies.
		for i, total := first, weightOf(r.choices[first:]); i < len(r.choices); i++ {
			r.choices[i].target = float64(pool.Width()) / float64(len(takes)) / total
		}
	}
	copies := 0.0
	for _, ch := range r.choices {
		copies += ch.pgs * float64(min(ch.picks, len(ch.kindOf)))
	}
	r.copies = int(copies + 1e-6)
	if len(r.choices) > 1 {
		slices.SortStableFunc(r.members, func(a, b member) int { return a.osd - b.osd })
	}
	return r, nil
}

func weightOf(choices []choice) (weight float64) {
	for _, ch := range choices {
		for _, d := range ch.kinds {
			weight += float64(d.count) * d.weight
		}
	}
	return weight
}

// addTake adds the take's choice or, if it chooses twice, a choice for each outer bucket.
func (r *reach) addTake(c *Cluster, t take, osds []candidate) {
	if t.outer.Num == 0 {
		r.addChoice(c, t, osds)
		return
	}
	byOuter, first := map[string][]candidate{}, len(r.choices)
	for _, o := range osds {
		byOuter[o.outer] = append(byOuter[o.outer], o)
	}
	var outer []domainKind
	for i, name := range slices.Sorted(maps.Keys(byOuter)) {
		r.addChoice(c, t, byOuter[name])
		outer = append(outer, domainKind{count: 1, weight: weightOf(r.choices[first+i:])})
	}
	choose(t.outer.Num, outer)
	for i, d := range outer {
		r.choices[first+i].pgs = d.chosen * (1 - float64(t.surplus)/float64(t.outer.Num*t.inner.Num))
	}
}

func (r *reach) addChoice(c *Cluster, t take, osds []candidate) {
	ch := choice{picks: t.inner.Num, pgs: 1, leafTries: t.leafTries, ofOSDs: t.inner.Type == "osd", unknown: -1}
	first := len(r.members)
	r.members = slices.Grow(r.members, len(osds))
	var contents [][]osdKind // by domain
	byName, domain := map[string]int{}, 0
	for i, o := range osds {
		switch {
		case t.inner.Type == "osd":
			domain, contents = len(contents), append(contents, nil)
		case i == 0 || o.inner != osds[i-1].inner:
			var seen bool
			if domain, seen = byName[o.inner]; !seen {
				domain, byName[o.inner], contents = len(contents), len(contents), append(contents, nil)
			}
		}
		d := c.OSDs[o.osd].disk()
		at, found := slices.BinarySearchFunc(contents[domain], d, compareDisk)
		if !found {
			contents[domain] = slices.Insert(contents[domain], at, osdKind{disk: d})
		}
		contents[domain][at].count++
		r.members = append(r.members, member{osd: o.osd, domain: domain})
	}
	if at, ok := byName[""]; ok {
		ch.unknown = at
	}
	r.sortIntoKinds(&ch, contents)
	for i := first; i < len(r.members); i++ {
		m := &r.members[i]
		at, _ := slices.BinarySearchFunc(contents[m.domain], c.OSDs[m.osd].disk(), compareDisk)
		m.kind = ch.kinds[ch.kindOf[m.domain]].from + at
	}
	choose(ch.picks, ch.kinds)
	r.choices = append(r.choices, ch)
}

func compareDisk(k osdKind, d disk) int {
	return cmp.Or(cmp.Compare(k.weight, d.weight), cmp.Compare(k.sizeGB, d.sizeGB))
}

// sortIntoKinds orders the kinds by what they hold, so that no sum depends on the names or the order of hosts.
func (r *reach) sortIntoKinds(ch *choice, contents [][]osdKind) {
	alike := map[string]*[]int{}
	var key []byte
	for domain, osds := range contents {
		key = key[:0]
		for _, k := range osds {
			for _, n := range []float64{k.weight, k.sizeGB, float64(k.count)} {
				key = binary.BigEndian.AppendUint64(key, math.Float64bits(n))
			}
		}
		list := alike[string(key)]
		if list == nil {
			list = new([]int)
			alike[string(key)] = list
		}
		*list = append(*list, domain)
	}
	ch.kindOf = make([]int, len(contents))
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		domains := *alike[key]
		d := domainKind{count: len(domains), from: len(r.kinds)}
		for _, k := range contents[domains[0]] {
			k.choice, k.domainKind = len(r.choices), len(ch.kinds)
			d.weight, d.osds = d.weight+float64(k.count)*k.weight, d.osds+k.count
			r.kinds = append(r.kinds, k)
		}
		d.to = len(r.kinds)
		for _, domain := range domains {
			ch.kindOf[domain] = len(ch.kinds)
		}
		ch.kinds = append(ch.kinds, d)
	}
}

// membersOf gives an OSD's entries: one, or one for each take that it lies under.
func (r *reach) membersOf(osd int) []member {
	from, _ := slices.BinarySearchFunc(r.members, osd, func(m member, osd int) int { return m.osd - osd })
	to := from
	for to < len(r.members) && r.members[to].osd == osd {
		to++
	}
	return r.members[from:to]
}

// domainOf is the kind of failure domain that OSDs of a kind lie in.
func (r *reach) domainOf(k *osdKind) *domainKind { return &r.choices[k.choice].kinds[k.domainKind] }

// count is the number of OSDs of a kind.
func (r *reach) count(k *osdKind) float64 { return float64(k.count * r.domainOf(k).count) }

// chance is the chance that CRUSH gives one OSD of a kind a copy of a PG.
func (r *reach) chance(k *osdKind) float64 {
	d := r.domainOf(k)
	return r.choices[k.choice].pgs * d.chosen * k.weight / d.weight
}

// choose sets each domain's chance to be among those picked. CRUSH draws by weight and never picks
// a domain twice, which gives the large ones less than their weight: about 1 - exp(-draws * weight).
func choose(picks int, kinds []domainKind) {
	domains := 0
	for _, d := range kinds {
		if d.weight > 0 {
			domains += d.count
		}
	}
	draws := 0.0
	for range 100 { // Newton's method, from below
		sum, slope := 0.0, 0.0
		for i := range kinds {
			d := &kinds[i]
			switch {
			case d.weight <= 0:
				d.chosen = 0
			case domains <= picks:
				d.chosen = 1
			default:
				d.chosen = -math.Expm1(-draws * d.weight)
			}
			sum, slope = sum+float64(d.count)*d.chosen, slope+float64(d.count)*d.weight*(1-d.chosen)
		}
		if domains <= picks || float64(picks)-sum < 1e-12 {
			return
		}
		draws += (float64(picks) - sum) / slope
	}
}
