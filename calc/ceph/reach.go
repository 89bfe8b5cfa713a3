package ceph

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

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

// take is a rule's steps from one take to its emit.
type take struct {
	bucket    int
	outer     crush.Step // Num is 0 unless the rule chooses twice
	inner     crush.Step
	leafTries int
	surplus   int // the OSDs that it chooses beyond the pool's size
}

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

// domainType is the type of bucket that holds at most one copy, where no CRUSH map says.
func (p *PoolSpec) domainType() string {
	if p.PerOSD {
		return "osd"
	}
	return cmp.Or(p.FailureDomain, "host")
}

// candidate is an OSD under a take, with the names of its buckets of the types that the rule chooses.
type candidate struct {
	osd          int
	outer, inner string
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

// ownTake is the rule that a pool's settings describe.
func (p *PoolSpec) ownTake() take {
	width := p.Width()
	t := take{inner: crush.Step{Num: width, Type: p.domainType()}, leafTries: 1}
	if p.K > 0 {
		t.leafTries = erasureLeafTries
	}
	if p.PerDomain > 1 && !p.PerOSD {
		t.outer = crush.Step{Num: (width + p.PerDomain - 1) / p.PerDomain, Type: t.inner.Type}
		if t.inner = (crush.Step{Num: p.PerDomain, Type: "host"}); t.outer.Type == "host" {
			t.inner.Type = "osd"
		}
	}
	t.surplus = t.inner.Num*max(t.outer.Num, 1) - width
	return t
}

var errNotEstimated = errors.New("cannot be estimated; it needs both of Ceph's maps, with every OSD and pool in them")

// takesOf reads the pool's rule, with each count made positive and cut to the pool's size.
func takesOf(c *Cluster, pool *PoolSpec) ([]take, error) {
	width := pool.Width()
	if c.Crush == nil {
		return []take{pool.ownTake()}, nil
	}
	at := slices.IndexFunc(c.Crush.Rules, func(r crush.Rule) bool { return r.ID == pool.CrushRule })
	if at < 0 {
		return nil, fmt.Errorf("pool %s uses CRUSH rule %d, which the map does not have", pool.Name, pool.CrushRule)
	}
	rule := c.Crush.Rules[at]
	var takes []take
	t, left := take{leafTries: 1}, width
	for _, step := range rule.Steps {
		switch {
		case step.Op == "take":
			t = take{bucket: step.Item, leafTries: t.leafTries}
		case step.Op == "set_chooseleaf_tries" && step.Num > 0:
			t.leafTries = step.Num
		case strings.HasPrefix(step.Op, "choose") && t.outer.Num == 0 && !strings.Contains(step.Op, "msr"):
			if step.Num <= 0 {
				step.Num += width
			}
			t.outer, t.inner = t.inner, step
		case step.Op == "emit":
			if t.inner.Num = min(t.inner.Num, left); t.inner.Num > 0 {
				t.outer.Num = min(t.outer.Num, (left+t.inner.Num-1)/t.inner.Num)
				left -= t.inner.Num * max(t.outer.Num, 1)
				t.surplus = max(-left, 0)
				takes = append(takes, t)
			}
		case !strings.HasPrefix(step.Op, "set_"):
			return nil, fmt.Errorf("pool %s: the step %s of CRUSH rule %s %w", pool.Name, step.Op, rule.Name, errNotEstimated)
		}
	}
	return takes, nil
}

// erasureLeafTries is the set_chooseleaf_tries of the rule that Ceph makes for an erasure code.
const erasureLeafTries = 5

// candidates lists the OSDs under the take, in the cluster's order.
func (t take) candidates(c *Cluster, pool *PoolSpec) []candidate {
	rootType, root, class := "root", pool.Root, pool.Class
	mapped := map[int]candidate{}
	if c.Crush != nil {
		buckets := bucketsByID(c.Crush)
		if top := buckets[t.bucket]; top != nil {
			rootType = top.Type
			root, class, _ = strings.Cut(top.Name, "~")
			t.walk(buckets, t.bucket, candidate{}, mapped)
		}
	}
	list := make([]candidate, 0, len(c.OSDs))
	for i := range c.OSDs {
		o := &c.OSDs[i]
		switch found, ok := mapped[o.ID]; {
		case ok:
			found.osd = i
			list = append(list, found)
		case c.Crush != nil && !o.Planned:
		case (class == "" || o.Class == class) && (root == "" || o.under(rootType, root)):
			list = append(list, candidate{i, o.Location[t.outer.Type], o.Location[t.inner.Type]})
		}
	}
	return list
}

// defaultRoot is where Ceph puts a new host.
const defaultRoot = "default"

func (o *OSD) under(bucketType, name string) bool {
	if bucketType == "root" && cmp.Or(o.Location["root"], defaultRoot) == name {
		return true
	}
	return o.Location[bucketType] == name
}

func bucketsByID(m *crush.Map) map[int]*crush.Bucket {
	buckets := make(map[int]*crush.Bucket, len(m.Buckets))
	for i := range m.Buckets {
		buckets[m.Buckets[i].ID] = &m.Buckets[i]
	}
	return buckets
}

// walk notes, by ID, the OSDs under an item that lie in buckets of the types that the rule chooses.
func (t take) walk(buckets map[int]*crush.Bucket, id int, at candidate, found map[int]candidate) {
	b := buckets[id]
	if b == nil {
		if id >= 0 && (at.inner != "" || t.inner.Type == "osd") && (at.outer != "" || t.outer.Num == 0) {
			found[id] = at
		}
		return
	}
	delete(buckets, id) // so that a loop ends
	name, _, _ := strings.Cut(b.Name, "~")
	if b.Type == t.outer.Type {
		at.outer = name
	}
	if b.Type == t.inner.Type {
		at.inner = name
	}
	for _, item := range b.Items {
		t.walk(buckets, item.ID, at, found)
	}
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
