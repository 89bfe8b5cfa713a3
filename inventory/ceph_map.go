package inventory

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// storedMap is ceph.map while it is checked and converted.
type storedMap struct {
	*document.CephMap
	problems *diag.Problems
	crush    *crush.Map // nil without the tunables, when the buckets are only the tree

	buckets  map[int]*crush.Bucket
	bucketID map[string]int
	parents  map[int]*crush.Bucket // leaving out the buckets of device classes
	weights  map[int]crush.Weight  // of each item in that parent
	rules    map[string]crushRule
	newRules map[int]bool // the ids of pools that an overlay has given another rule
}

func newStoredMap(given *document.CephMap, problems *diag.Problems) *storedMap {
	m := &storedMap{
		CephMap: given, problems: problems, buckets: map[int]*crush.Bucket{}, bucketID: map[string]int{},
		parents: map[int]*crush.Bucket{}, weights: map[int]crush.Weight{}, rules: map[string]crushRule{}, newRules: map[int]bool{},
	}
	buckets := m.readBuckets()
	m.checkTree()
	if t := given.Tunables; t != nil {
		m.crush = &crush.Map{Buckets: buckets, ChooseArgs: m.chooseArgs(), Tunables: crush.Tunables{
			ChooseLocalTries: int(t.ChooseLocalTries), ChooseLocalFallbackTries: int(t.ChooseLocalFallbackTries), ChooseTotalTries: int(t.ChooseTotalTries),
			ChooseleafDescendOnce: int(t.ChooseleafDescendOnce), ChooseleafVaryR: int(t.ChooseleafVaryR), ChooseleafStable: int(t.ChooseleafStable),
			StrawCalcVersion: int(t.StrawCalcVersion),
		}}
	}
	m.readRules()
	return m
}

func fixedPoint(weight float64) crush.Weight {
	return crush.Weight(min(math.Round(weight*float64(crush.One)), math.MaxUint32))
}

func (m *storedMap) readBuckets() []crush.Bucket {
	buckets := make([]crush.Bucket, 0, len(m.Buckets)) // never grown, so pointers into it hold
	for _, e := range m.Buckets {
		id := int(or(e.ID, 0))
		switch {
		case e.Flawed():
			continue
		case m.buckets[id] != nil || m.bucketID[e.Name] != 0:
			m.problems.Addf(e.At(), "bucket %s has the name or the id of another", diag.Quote(e.Name))
			continue
		case len(e.Items) != len(e.Weights):
			m.problems.Addf(e.At(), "bucket %s has %d items and %d weights", diag.Quote(e.Name), len(e.Items), len(e.Weights))
			continue
		}
		buckets = append(buckets, crush.Bucket{ID: id, Name: e.Name, Type: e.Type, Alg: cmp.Or(e.Alg, "straw2"), Items: make([]crush.Item, len(e.Items))})
		b := &buckets[len(buckets)-1]
		m.buckets[id], m.bucketID[e.Name] = b, id
		for i, item := range e.Items {
			b.Items[i] = crush.Item{ID: int(*item), Weight: fixedPoint(*e.Weights[i])}
			if m.parents[int(*item)] == nil && !strings.Contains(e.Name, "~") {
				m.parents[int(*item)], m.weights[int(*item)] = b, b.Items[i].Weight
			}
		}
	}
	return buckets
}

// checkTree refuses a bucket that holds one that is not listed, or itself.
func (m *storedMap) checkTree() {
	if len(m.buckets) < len(m.Buckets) {
		clear(m.parents)
		return // the cause has been reported
	}
	done := map[int]bool{} // false while its items are being visited
	var visit func(id int) bool
	visit = func(id int) bool {
		if finished, seen := done[id]; seen || id >= 0 {
			return finished || id >= 0
		}
		done[id] = false
		done[id] = m.buckets[id] != nil && !slices.ContainsFunc(m.buckets[id].Items, func(item crush.Item) bool { return !visit(item.ID) })
		return done[id]
	}
	for _, e := range m.Buckets {
		if !visit(int(*e.ID)) {
			m.problems.Addf(e.At(), "under bucket %s is one that is not listed, or that holds itself", diag.Quote(e.Name))
			clear(m.parents)
			return
		}
	}
}

func (m *storedMap) chooseArgs() (args map[int][]crush.ChooseArg) {
	for _, e := range m.ChooseArgs {
		arg := crush.ChooseArg{Bucket: int(or(e.Bucket, 0))}
		b := m.buckets[arg.Bucket]
		fits := b != nil && (len(e.IDs) == 0 || len(e.IDs) == len(b.Items))
		for _, id := range e.IDs {
			arg.IDs = append(arg.IDs, int(*id))
		}
		for _, row := range e.WeightSet {
			weights := make([]crush.Weight, len(row))
			for i, weight := range row {
				weights[i] = fixedPoint(*weight)
			}
			arg.WeightSet, fits = append(arg.WeightSet, weights), fits && len(row) == len(b.Items)
		}
		if !fits && !e.Flawed() {
			m.problems.Addf(e.At(), "the weight set of bucket %d does not have one number for each item of such a bucket", arg.Bucket)
		}
		if args == nil {
			args = map[int][]crush.ChooseArg{}
		}
		pool := int(or(e.Pool, -1))
		args[pool] = append(args[pool], arg)
	}
	return args
}

func (m *storedMap) osds() []ceph.OSD {
	osds, seen := make([]ceph.OSD, 0, len(m.OSDs)), make(map[int]bool, len(m.OSDs))
	locations := map[*crush.Bucket]ceph.Location{}
	for _, e := range m.OSDs {
		o := ceph.OSD{
			ID: int(or(e.ID, 0)), Host: e.Host, Class: e.Class, UsedGB: e.UsedGB, Down: !or(e.Up, true),
			Reweight: fixedPoint(or(e.Reweight, 1)), PrimaryAffinity: fixedPoint(or(e.PrimaryAffinity, 1)),
		}
		if seen[o.ID] && !e.Flawed() {
			m.problems.Addf(e.At(), "osd.%d is listed twice", o.ID)
		}
		o.Weight, seen[o.ID] = m.weights[o.ID], true
		o.SizeGB = or(e.SizeGB, float64(o.Weight)/float64(crush.One)*1024)
		switch parent := m.parents[o.ID]; {
		case parent != nil:
			if locations[parent] == nil {
				locations[parent] = m.location(parent)
			}
			o.Location = locations[parent]
		case len(m.Buckets) == 0: // as a new cluster would have it, with disks of unknown size alike
			o.Weight, o.Location = fixedPoint(cmp.Or(o.SizeGB/1024, 1)), ceph.Location{"host": cmp.Or(o.Host, "osd."+strconv.Itoa(o.ID)), "root": "default"}
		}
		osds = append(osds, o)
	}
	slices.SortFunc(osds, func(a, b ceph.OSD) int { return a.ID - b.ID })
	return osds
}

func (m *storedMap) location(b *crush.Bucket) ceph.Location {
	location := ceph.Location{}
	for ; b != nil; b = m.parents[b.ID] {
		location[b.Type] = cmp.Or(location[b.Type], b.Name)
	}
	return location
}

// addUpmaps leaves out those that a monitor would drop: of a PG that is gone, or under a new rule.
func (m *storedMap) addUpmaps(pools []ceph.PoolSpec) {
	byPool := map[int]map[int]*ceph.Upmap{}
	read := func(key string, lines []string, set func(*ceph.Upmap, []int) bool) {
		for _, line := range lines {
			pool, pg, osds := parseUpmap(line)
			if byPool[pool] == nil {
				byPool[pool] = map[int]*ceph.Upmap{}
			}
			if byPool[pool][pg] == nil {
				byPool[pool][pg] = &ceph.Upmap{PG: pg}
			}
			if len(osds) == 0 || !set(byPool[pool][pg], osds) {
				m.problems.Addf(m.KeyAt(key), "%s: %s is not a PG and its OSDs, as in `ceph osd %s`", key, diag.Quote(line),
					strings.NewReplacer("_", "-", "ies", "y").Replace(key))
			}
		}
	}
	read("pg_upmap", m.PGUpmap, func(u *ceph.Upmap, osds []int) bool { u.OSDs = osds; return true })
	read("pg_upmap_primaries", m.PGUpmapPrimaries, func(u *ceph.Upmap, osds []int) bool { u.Primary = &osds[0]; return len(osds) == 1 })
	read("pg_upmap_items", m.PGUpmapItems, func(u *ceph.Upmap, osds []int) bool {
		for ; len(osds) > 1; osds = osds[2:] {
			u.Items = append(u.Items, [2]int(osds))
		}
		return len(osds) == 0
	})
	for i := range pools {
		p := &pools[i]
		for _, pg := range slices.Sorted(maps.Keys(byPool[p.ID])) {
			if pg < p.PGNum && !m.newRules[p.ID] {
				p.Upmaps = append(p.Upmaps, *byPool[p.ID][pg])
			}
		}
	}
}

// parseUpmap reads a line such as 3.1c 7 9. It gives no OSDs for a bad one.
func parseUpmap(line string) (pool, pg int, osds []int) {
	id, rest, _ := strings.Cut(line, " ")
	poolText, pgText, _ := strings.Cut(id, ".")
	poolNumber, poolErr := strconv.ParseUint(poolText, 10, 31)
	pgNumber, pgErr := strconv.ParseUint(pgText, 16, 31)
	for word := range strings.FieldsSeq(rest) {
		osd, err := strconv.ParseUint(word, 10, 31)
		if cmp.Or(poolErr, pgErr, err) != nil {
			return 0, 0, nil
		}
		osds = append(osds, int(osd))
	}
	return int(poolNumber), int(pgNumber), osds
}
