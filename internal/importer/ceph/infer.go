package ceph

import (
	"math"
	"slices"
	"strings"

	model "github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// place is the OSDs of a class, or of any, under a root.
type place struct {
	root, class string
	// availGB is their raw MAX AVAIL; negative if their use is not known.
	availGB float64
	// up is the share of their weight that is not missed.
	up float64
}

func (c *cluster) newPlace(root, class string) place {
	p := place{root: root, class: class, availGB: math.Inf(1), up: 1}
	var weight, missed float64
	for _, o := range c.inOrder {
		if class != "" && o.Class != class || o.weight == 0 || root != "" && !isUnder(o.location, root) {
			continue
		}
		if weight += o.weight; o.isMissed() {
			missed += o.weight
		}
		if o.UsedGB != nil && o.isIn() {
			p.availGB = min(p.availGB, max(or(o.SizeGB, 0)*or(c.section.FullRatio, model.Full)-*o.UsedGB, 0)/o.weight)
		}
	}
	if weight > 0 {
		p.up = 1 - missed/weight
	}
	if math.IsInf(p.availGB, 1) {
		p.availGB = -1
	} else {
		p.availGB *= weight
	}
	return p
}

func isUnder(location model.Location, bucket string) bool {
	for _, name := range location {
		if name == bucket {
			return true
		}
	}
	return false
}

// places lists each root with any class, and with each class that is only a part of it.
func (c *cluster) places() (places []place) {
	const most = 64
	classes := map[string][]string{}
	var roots []string
	for _, o := range c.inOrder {
		if root := o.location["root"]; o.weight > 0 && !slices.Contains(classes[root], o.Class) && len(roots)+len(classes[root]) < most {
			if classes[root] == nil {
				roots = append(roots, root)
			}
			classes[root] = append(classes[root], o.Class)
		}
	}
	for _, root := range roots {
		places = append(places, c.newPlace(root, ""))
		for _, class := range classes[root] {
			if class != "" && len(classes[root]) > 1 {
				places = append(places, c.newPlace(root, class))
			}
		}
	}
	return places
}

// schemes are the usual ways to keep data, the commonest first. Replicas have a k of 1.
var schemes = []struct{ k, m int64 }{{1, 2}, {1, 1}, {4, 2}, {2, 1}, {1, 3}, {8, 3}, {3, 2}, {1, 0}}

// tolerance is how far a figure may be off: plain output has as few as two digits.
const tolerance = 0.12

// infer finds the place, and if need be the scheme, that gives the MAX AVAIL and USED that Ceph printed.
func (c *cluster) infer(p *pool, resolved *model.Cluster, places []place, overhead float64) (place, float64) {
	best, bestScheme, least := c.newPlace("", ""), -1, tolerance
	sized, hosts := p.Replicas != nil || p.EC != nil, int64(c.countHosts())
	for i, scheme := range schemes {
		tried := float64(scheme.k+scheme.m) / float64(scheme.k)
		if sized {
			tried = overhead
		} else if i > 0 && scheme.k+scheme.m > hosts {
			continue
		}
		for _, where := range places {
			// The commoner scheme wins a near tie.
			if miss := p.space.miss(where, tried) + 0.005*float64(i); miss < least {
				best, bestScheme, least = where, i, miss
			}
		}
	}
	if scheme := schemes[max(bestScheme, 0)]; !sized {
		if overhead = float64(scheme.k+scheme.m) / float64(scheme.k); scheme.k > 1 {
			p.EC = &document.ErasureCode{K: &scheme.k, M: &scheme.m}
		} else {
			p.Replicas = new(1 + scheme.m)
		}
		c.into.WarnAbout(p.Name, "the pool's size is not given, so it is worked out from `ceph df`, or else 3; add `%s`", records.PoolList)
	}
	guess := "the root and class that fit its MAX AVAIL"
	if bestScheme < 0 || best.availGB <= 0 || p.space == nil || or(p.space.MaxAvail, 0) == 0 { // no place's free space matches
		best, guess = c.smallestPlace(p, resolved, places, overhead), "the smallest root and class that may hold it"
	}
	p.Root, p.DeviceClass = best.root, best.class
	if len(places) > 0 && places[0].root == places[len(places)-1].root {
		p.Root = ""
	}
	c.adoptRule(p, best)
	c.into.WarnAbout(p.Name, "the pool's rule is not given, so it is taken to be spread over the hosts of %s; add `%s`", guess, records.CephReport)
	return best, overhead
}

// smallestPlace has room for the pool's data and its MAX AVAIL. Ceph's first rule takes every OSD.
func (c *cluster) smallestPlace(p *pool, resolved *model.Cluster, places []place, overhead float64) place {
	if p.space == nil && !p.ownRule {
		return c.newPlace("", "")
	}
	var rawGB float64
	if s := p.space; s != nil {
		up := 1.0 // both figures are inflated while OSDs are down
		for _, where := range places {
			up = min(up, where.up)
		}
		rawGB = gibibytes(or(s.Stored, 0)+or(s.MaxAvail, 0)) * overhead * up * (1 - tolerance)
	}
	code := or(p.EC, document.ErasureCode{})
	root, class := resolved.SmallestClass(int(or(p.Replicas, or(code.K, 0)+or(code.M, 0))), rawGB)
	if root == "" && class != "" {
		root = resolved.OSDs[slices.IndexFunc(resolved.OSDs, func(o model.OSD) bool { return o.Class == class && o.Weight > 0 })].Location["root"]
	}
	return c.newPlace(root, class)
}

// miss is how far, as a share, a pool with this place and overhead would be from the figures.
func (s *poolSpace) miss(where place, overhead float64) float64 {
	if s == nil {
		return math.Inf(1)
	}
	off := func(copies float64) float64 {
		ofUsed := math.Inf(1)
		if stored := or(s.Stored, 0); stored > 0 && s.usedIsRaw {
			ofUsed = math.Abs(math.Log(float64(s.Used/stored) / copies))
		}
		if or(s.MaxAvail, 0) == 0 || where.availGB <= 0 {
			return ofUsed
		}
		// Compression and small objects move USED, so it only decides between places that fit.
		return math.Abs(math.Log(where.availGB/copies/gibibytes(*s.MaxAvail))) + min(ofUsed, 0.04)
	}
	return min(off(overhead), off(overhead*where.up))
}

// adoptRule gives a pool the first known rule that starts at its place, and so a failure domain.
func (c *cluster) adoptRule(p *pool, where place) {
	for _, rule := range c.section.Map.Rules {
		take := "take " + strings.TrimSuffix(where.root+"~"+where.class, "~")
		if slices.Contains(rule.Steps, take) || len(c.rules) == 1 && where.root == "" {
			p.CrushRule, p.Root, p.DeviceClass = rule.Name, "", ""
			return
		}
	}
}
