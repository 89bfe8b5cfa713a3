package ceph

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// Build maps every PG of a layout. For an estimate it makes maps such as Ceph would, with the estimate's PG
// counts and a balancer's upmaps. They are one of many that the hardware may get, so they most often give more space than the estimate.
func Build(layout Layout) (*Mapping, error) {
	if m, exact := layout.(*Mapping); exact {
		return m, nil
	}
	e, ok := layout.(*estimate)
	if !ok || len(e.cluster.OSDs) == 0 {
		return nil, errors.New("PGs cannot be mapped, since no OSDs are known")
	}
	c := *e.cluster
	c.OSDs, c.Pools, c.HasOSDMap = slices.Clone(c.OSDs), slices.Clone(c.Pools), true
	for i := range c.OSDs {
		if o := &c.OSDs[i]; o.Planned {
			o.Weight, o.PrimaryAffinity = o.crushWeight(), crush.One
		}
	}
	b := newMapBuilder(c.Crush)
	deviations := make([]float64, len(c.Pools))
	for i, p := range e.pools {
		spec := &c.Pools[i]
		if deviations[i] = p.deviation; spec.PGNum != p.pgs {
			spec.PGNum, spec.PGPNum, spec.Upmaps = p.pgs, p.pgs, nil
		}
		takes, err := takesOf(e.cluster, spec)
		if err != nil {
			return nil, err
		}
		for _, t := range takes {
			osds := t.candidates(e.cluster, spec)
			if c.Crush == nil {
				t.bucket = b.root(spec, t)
				spec.AddRule(b.Map, t.bucket)
			}
			b.addOSDs(&c, t, osds)
		}
	}
	c.Crush = b.Map
	return balanced(&c, deviations)
}

// AddRule gives a pool the rule that Ceph would make for it under this bucket.
func (p *PoolSpec) AddRule(m *crush.Map, bucket int) {
	rule, mode := crush.Rule{Name: p.Name}, "_firstn"
	if p.K > 0 {
		rule.Steps, mode = []crush.Step{{Op: "set_chooseleaf_tries", Num: erasureLeafTries}, {Op: "set_choose_tries", Num: 100}}, "_indep"
	}
	t := p.ownTake()
	rule.Steps = append(rule.Steps, crush.Step{Op: "take", Item: bucket})
	if t.outer.Num > 0 {
		t.outer.Op = "choose" + mode
		rule.Steps = append(rule.Steps, t.outer)
	}
	if t.inner.Op = "chooseleaf" + mode; t.inner.Type == "osd" {
		t.inner.Op = "choose" + mode
	}
	rule.Steps = append(rule.Steps, t.inner, crush.Step{Op: "emit"})
	for _, other := range m.Rules {
		rule.ID = max(rule.ID, other.ID+1)
	}
	p.CrushRule, m.Rules = rule.ID, append(m.Rules, rule)
}

// bucketTypes are Ceph's, the widest first.
var bucketTypes = []string{"region", "zone", "datacenter", "room", "pod", "pdu", "row", "rack", "chassis", "host"}

// mapBuilder adds OSDs to its own copy of a CRUSH map.
type mapBuilder struct {
	*crush.Map
	at      map[int]int   // by bucket ID: its index
	parents map[int][]int // by bucket ID
	roots   map[[4]string]int
	lowest  int // of the IDs
}

func newMapBuilder(from *crush.Map) *mapBuilder {
	from = cmp.Or(from, &crush.Map{Tunables: crush.Optimal})
	b := &mapBuilder{
		Map: &crush.Map{Tunables: from.Tunables, Rules: slices.Clone(from.Rules), ChooseArgs: map[int][]crush.ChooseArg{}},
		at:  map[int]int{}, parents: map[int][]int{}, roots: map[[4]string]int{},
	}
	for _, bucket := range from.Buckets {
		bucket.Items = slices.Clone(bucket.Items)
		b.add(bucket)
	}
	for pool, args := range from.ChooseArgs {
		for _, arg := range args {
			arg.IDs, arg.WeightSet = slices.Clone(arg.IDs), slices.Clone(arg.WeightSet)
			for i, row := range arg.WeightSet {
				arg.WeightSet[i] = slices.Clone(row)
			}
			b.ChooseArgs[pool] = append(b.ChooseArgs[pool], arg)
		}
	}
	return b
}

func (b *mapBuilder) add(bucket crush.Bucket) int {
	b.at[bucket.ID], b.Buckets, b.lowest = len(b.Buckets), append(b.Buckets, bucket), min(b.lowest, bucket.ID)
	for _, item := range bucket.Items {
		b.parents[item.ID] = append(b.parents[item.ID], bucket.ID)
	}
	return bucket.ID
}

// root gives each class and failure domain a tree of its own, since an inventory's racks and zones need not nest.
func (b *mapBuilder) root(p *PoolSpec, t take) int {
	key := [4]string{p.Root, p.Class, t.outer.Type, t.inner.Type}
	if b.roots[key] == 0 {
		name := strings.TrimSuffix(cmp.Or(p.Root, defaultRoot)+"~"+p.Class, "~")
		b.roots[key] = b.add(crush.Bucket{ID: b.lowest - 1, Name: name, Type: "root", Alg: "straw2"})
	}
	return b.roots[key]
}

// below lists the buckets under one by their type and name, and notes the OSDs there.
func (b *mapBuilder) below(id int, buckets map[[2]string]int, seen map[int]bool) {
	at, isBucket := b.at[id]
	if was := seen[id]; was || !isBucket {
		seen[id] = true
		return
	}
	name, _, _ := strings.Cut(b.Buckets[at].Name, "~")
	seen[id], buckets[[2]string{b.Buckets[at].Type, name}] = true, id
	for _, item := range b.Buckets[at].Items {
		b.below(item.ID, buckets, seen)
	}
}

// addOSDs puts under a take those of its OSDs that are not there yet, with the buckets above them.
func (b *mapBuilder) addOSDs(c *Cluster, t take, osds []candidate) {
	if len(osds) == 0 {
		return
	}
	buckets, present := map[[2]string]int{}, map[int]bool{}
	b.below(t.bucket, buckets, present)
	top := b.Buckets[b.at[t.bucket]]
	_, class, _ := strings.Cut(top.Name, "~")
	used := map[string]bool{"host": true}
	for key := range buckets {
		used[key[0]] = true
	}
	types := slices.Clone(bucketTypes)
	for _, chosen := range []string{t.outer.Type, t.inner.Type} {
		if used[chosen] = true; chosen != "" && chosen != "osd" && !slices.Contains(types, chosen) {
			types = slices.Insert(types, len(types)-1, chosen)
		}
	}
	for _, candidate := range osds {
		o, parent := &c.OSDs[candidate.osd], t.bucket
		if present[o.ID] {
			continue
		}
		for _, bucketType := range types[slices.Index(types, top.Type)+1:] {
			name := o.Location[bucketType]
			if !used[bucketType] || name == "" && bucketType != t.outer.Type && bucketType != t.inner.Type {
				continue
			}
			key := [2]string{bucketType, cmp.Or(name, "unknown-"+bucketType)}
			if buckets[key] == 0 {
				buckets[key] = b.add(crush.Bucket{ID: b.lowest - 1, Name: strings.TrimSuffix(key[1]+"~"+class, "~"), Type: bucketType, Alg: "straw2"})
				b.parents[buckets[key]] = []int{parent}
			}
			parent = buckets[key]
		}
		b.weigh(parent, crush.Item{ID: o.ID, Weight: o.Weight})
	}
}

// weigh adds an item's weight to a bucket and to those above it. An item that the bucket lacks is added.
func (b *mapBuilder) weigh(id int, item crush.Item) {
	bucket := &b.Buckets[b.at[id]]
	at := slices.IndexFunc(bucket.Items, func(other crush.Item) bool { return other.ID == item.ID })
	if at < 0 {
		at, bucket.Items = len(bucket.Items), append(bucket.Items, crush.Item{ID: item.ID})
	}
	bucket.Items[at].Weight += item.Weight
	for _, args := range b.ChooseArgs {
		if i := slices.IndexFunc(args, func(arg crush.ChooseArg) bool { return arg.Bucket == id }); i >= 0 {
			weighArg(&args[i], at, item)
		}
	}
	for _, parent := range b.parents[id] {
		b.weigh(parent, crush.Item{ID: id, Weight: item.Weight})
	}
}

func weighArg(arg *crush.ChooseArg, at int, item crush.Item) {
	if len(arg.IDs) > 0 && len(arg.IDs) == at {
		arg.IDs = append(arg.IDs, item.ID)
	}
	for i := range arg.WeightSet {
		if len(arg.WeightSet[i]) == at {
			arg.WeightSet[i] = append(arg.WeightSet[i], 0)
		}
		arg.WeightSet[i][at] += item.Weight
	}
}
