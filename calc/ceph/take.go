package ceph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// take is a rule's steps from one take to its emit.
type take struct {
	bucket    int
	outer     crush.Step // Num is 0 unless the rule chooses twice
	inner     crush.Step
	leafTries int
	surplus   int // the OSDs that it chooses beyond the pool's size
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
