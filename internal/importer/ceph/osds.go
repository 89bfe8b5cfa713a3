package ceph

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	model "github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// maxID bounds the ids of OSDs and buckets, as the inventory does.
const maxID = 1_000_000

// osdState is an OSD in `ceph osd dump`.
type osdState struct {
	ID       int      `json:"osd"`
	Up       amount   `json:"up"`
	Reweight amount   `json:"weight"`
	Affinity *amount  `json:"primary_affinity"`
	Address  string   `json:"public_addr"`
	State    []string `json:"state"`
}

// node is a bucket or an OSD in `ceph osd tree`, `osd df` or `osd df tree`.
type node struct {
	ID       *int     `json:"id"`
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Children []int    `json:"children"`
	Class    string   `json:"device_class"`
	Weight   amount   `json:"crush_weight"`
	Reweight *float64 `json:"reweight"` // -1 on a bucket
	Affinity *amount  `json:"primary_affinity"`
	Status   string   `json:"status"`
	KB       amount   `json:"kb"`
	UsedKB   *amount  `json:"kb_used"`
}

// osd is what all the files say of one OSD.
type osd struct {
	document.OSD
	at       diag.Position
	metadata row
	ip       string // on Ceph's public network
	state    []string

	inOSDMap, inTree bool
	destroyed        bool
	measured         *node // by `ceph osd df`
	rounded          bool  // in its plain output

	location model.Location
	weight   float64 // CRUSH's
}

func (o *osd) name() string { return "osd." + strconv.FormatInt(*o.ID, 10) }

func (o *osd) isUp() bool { return or(o.Up, true) }

func (o *osd) isIn() bool { return or(o.Reweight, 1) > 0 && o.weight > 0 }

// isMissed is true of an OSD that is down while PGs still have their place on it.
func (o *osd) isMissed() bool { return !o.isUp() && o.isIn() }

func (c *cluster) osd(id int, at diag.Position) *osd {
	if id < 0 || id > maxID {
		c.into.Problems.Addf(at, "an OSD cannot have the id %d", id)
		id = 0
	}
	if c.osds[id] == nil {
		c.osds[id] = &osd{OSD: document.OSD{ID: new(int64(id))}, at: at}
	}
	return c.osds[id]
}

func fraction(value float64) *float64 {
	return unless(min(max(rounded(value, weightDecimals), 0), 1), 1)
}

// joinOSDs believes the maps, and takes from the other files what those do not say.
func (c *cluster) joinOSDs() error {
	if c.osdMap != nil {
		for _, s := range c.osdMap.OSDs {
			o := c.osd(s.ID, c.osdMap.at)
			o.Up, o.Reweight, o.PrimaryAffinity = unless(s.Up > 0, true), fraction(float64(s.Reweight)), fraction(float64(or(s.Affinity, 1)))
			o.inOSDMap, o.ip, o.state, o.destroyed = true, addressIn(s.Address), s.State, slices.Contains(s.State, "destroyed")
		}
	}
	if err := c.joinDevices(); err != nil {
		return err
	}
	if err := c.joinTrees(); err != nil {
		return err
	}
	for _, part := range c.parts[metadataKind] {
		if part.row.ID == nil {
			return part.at.Problemf("an OSD's metadata has no id")
		}
		if c.osds[*part.row.ID] == nil && (c.osdMap != nil || len(c.buckets) > 0) {
			c.warnOfUnknownOSD(part, *part.row.ID)
			continue
		}
		o := c.osd(*part.row.ID, part.at)
		if known := o.metadata.Hostname; known != "" && known != part.row.Hostname {
			return part.at.Problemf("%s is on both %s and %s", o.name(), known, part.row.Hostname).WithFix(oneCluster)
		}
		o.metadata, o.ip = *part.row, cmp.Or(o.ip, addressIn(part.row.Address))
	}
	for _, id := range slices.Sorted(maps.Keys(c.osds)) {
		o := c.osds[id]
		if c.osdMap != nil && !o.inOSDMap { // CRUSH still lists it, and Ceph takes it for out
			if o.isUp() && o.inTree {
				c.warnOfOtherTime(c.osdMap, o)
			}
			o.Up, o.Reweight, o.destroyed = new(false), new(0.0), true
		}
		if o.SizeGB = o.knownSizeGB(); len(c.buckets) == 0 && o.Class == "" {
			o.Class = o.metadata.DefaultClass
		}
		c.inOrder, c.section.Map.OSDs = append(c.inOrder, o), append(c.section.Map.OSDs, &o.OSD)
	}
	return nil
}

func (c *cluster) warnOfUnknownOSD(in *output, id int) {
	c.into.WarnAbout("osd."+strconv.Itoa(id), "left out, since %s lists it and Ceph's maps or tree do not; save the files at one time", in.at.File)
}

func (c *cluster) warnOfOtherTime(other *output, o *osd) {
	c.into.WarnAbout(o.name(), "its state in %s is not that in another file, and the worse is taken; save the files at one time", other.at.File)
}

func (c *cluster) joinDevices() error {
	if c.crush == nil {
		return nil
	}
	var devices []struct {
		ID    int    `json:"id"`
		Class string `json:"class"`
	}
	if json.Unmarshal(c.crush.Devices, &devices, records.LenientJSON) != nil {
		return c.crush.at.Problemf("the CRUSH map lacks its list of devices").WithFix("save the whole output again")
	}
	for _, b := range c.crush.Buckets {
		for _, item := range b.Items {
			if item.ID >= 0 {
				c.osd(int(item.ID), c.crush.at)
			}
		}
	}
	for _, device := range devices {
		if o := c.osds[device.ID]; o != nil { // the list has a placeholder for each id that is free
			o.Class = device.Class
		}
	}
	return nil
}

// joinTrees takes JSON before plain text, whose figures are rounded.
func (c *cluster) joinTrees() error {
	trees := exactFirst(c.parts[treeKind])
	homes, weights := map[int]*output{}, map[int]float64{}
	hostOf := c.hostBuckets()
	for id := range hostOf {
		homes[id] = c.crush
	}
	for _, tree := range trees {
		nodes := slices.Concat(tree.Nodes, tree.Stray)
		for i := range nodes {
			n := &nodes[i]
			if n.Type = strings.ToLower(n.Type); n.ID == nil || n.Type == "" || *n.ID < 0 && n.Name == "" || *n.ID < -maxID {
				return tree.at.Problemf("entry %d of nodes lacks its id, name or type", i+1)
			}
			if *n.ID >= 0 {
				c.joinNode(tree, n)
				weights[*n.ID] = cmp.Or(weights[*n.ID], float64(n.Weight))
			} else if err := c.joinBucket(tree, n, hostOf, homes); err != nil {
				return err
			}
		}
	}
	if c.crush == nil {
		for _, b := range c.section.Map.Buckets {
			c.weigh(b, weights)
		}
	}
	return nil
}

func exactFirst(outputs []*output) []*output {
	exact := slices.DeleteFunc(slices.Clone(outputs), func(o *output) bool { return o.plain })
	return append(exact, slices.DeleteFunc(slices.Clone(outputs), func(o *output) bool { return !o.plain })...)
}

// hostBuckets gives the host buckets that the CRUSH map has each OSD in.
func (c *cluster) hostBuckets() map[int][]string {
	hosts := map[int][]string{}
	for _, b := range c.section.Map.Buckets {
		for _, item := range b.Items {
			if b.Type == "host" && !strings.Contains(b.Name, "~") {
				hosts[int(*item)] = append(hosts[int(*item)], b.Name)
			}
		}
	}
	return hosts
}

// joinBucket checks a tree's bucket against the other files, and keeps it if there is no CRUSH map.
func (c *cluster) joinBucket(tree *output, n *node, hostOf map[int][]string, homes map[int]*output) error {
	if strings.Contains(n.Name, "~") { // CRUSH's copy for a device class
		return nil
	}
	for _, id := range n.Children {
		switch {
		case n.Type != "host" || slices.Contains(hostOf[id], n.Name):
		case homes[id] == nil || homes[id] == tree:
			hostOf[id], homes[id] = append(hostOf[id], n.Name), tree
		default:
			return tree.at.Problemf("osd.%d is on %s here and on %s in %s", id, n.Name, hostOf[id][0], homes[id].at.File).WithFix(oneCluster)
		}
	}
	if c.crush != nil {
		return nil
	}
	b := c.buckets[*n.ID]
	if b == nil {
		b = &document.CrushBucket{ID: new(int64(*n.ID)), Name: n.Name, Type: n.Type}
		c.buckets[*n.ID], c.section.Map.Buckets = b, append(c.section.Map.Buckets, b)
	} else if b.Name != n.Name {
		return tree.at.Problemf("bucket %d is %s here and %s in another file", *n.ID, n.Name, b.Name).WithFix(oneCluster)
	}
	for _, id := range n.Children {
		b.Items = append(b.Items, new(int64(id)))
	}
	return nil
}

// weigh gives a tree's bucket the items that the tree lists, once each, with their weights. It returns their sum.
func (c *cluster) weigh(b *document.CrushBucket, weights map[int]float64) float64 {
	if sum, seen := weights[int(*b.ID)]; seen {
		return sum
	}
	weights[int(*b.ID)] = 0 // ends a cycle, which is refused later
	slices.SortFunc(b.Items, func(x, y *int64) int { return cmp.Compare(max(*x, -*x), max(*y, -*y)) })
	b.Items = slices.CompactFunc(b.Items, func(x, y *int64) bool { return *x == *y })
	b.Items = slices.DeleteFunc(b.Items, func(id *int64) bool { return c.osds[int(*id)] == nil && c.buckets[int(*id)] == nil })
	var sum float64
	for _, id := range b.Items {
		weight := weights[int(*id)]
		if *id < 0 {
			weight = c.weigh(c.buckets[int(*id)], weights)
		}
		sum, b.Weights = sum+weight, append(b.Weights, new(rounded(min(weight, math.MaxUint16), weightDecimals)))
	}
	weights[int(*b.ID)] = sum
	return sum
}

func (c *cluster) joinNode(tree *output, n *node) {
	if c.osds[*n.ID] == nil && c.crush != nil && n.Weight > 0 {
		c.warnOfUnknownOSD(tree, *n.ID)
		return
	}
	o, status := c.osd(*n.ID, tree.at), strings.ToLower(n.Status)
	known, down, out := o.inOSDMap || o.inTree, status != "" && status != "up", or(n.Reweight, 1) == 0
	if known && (status != "" && down == o.isUp() || n.Reweight != nil && out != (or(o.Reweight, 1) == 0)) {
		c.warnOfOtherTime(tree, o)
	}
	if down {
		o.Up = new(false)
	}
	if !o.inOSDMap && n.Reweight != nil && (!known || out) {
		o.Reweight = fraction(*n.Reweight)
	}
	if !o.inOSDMap && n.Affinity != nil {
		o.PrimaryAffinity = fraction(float64(*n.Affinity))
	}
	if o.measured == nil && n.KB > 0 {
		o.measured, o.rounded = n, tree.plain
	}
	o.Class, o.inTree, o.destroyed = cmp.Or(o.Class, n.Class), true, o.destroyed || status == "destroyed" || status == "dne"
}

// knownSizeGB is nil where only its weight tells, as for an OSD that is out, which `osd df` gives a size of 0.
func (o *osd) knownSizeGB() *float64 {
	const mostGB = 1e7
	gb := gibibytes(o.metadata.DeviceSize)
	if m := o.measured; m != nil {
		measured := gibibytes(m.KB * 1024)
		// Plain text has as few as two digits. A finer figure that is printed alike is the size.
		finer := cmp.Or(gb, float64(m.Weight)*1024)
		if gb = measured; o.rounded && printsAs(finer, measured) {
			gb = rounded(finer, 2)
		}
		if m.UsedKB != nil {
			o.UsedGB = new(rounded(min(float64(*m.UsedKB/m.KB)*gb, mostGB), 3))
		}
	}
	return unless(min(gb, mostGB), 0)
}

// completeSizes takes a CRUSH weight for TiB, unless Ceph's total for the device class says otherwise.
func (c *cluster) completeSizes() {
	totals, weights, partly := map[string]float64{}, map[string]float64{}, map[string]bool{}
	for _, part := range slices.Concat(c.parts[spaceKind], c.parts[reportKind]) {
		for class, total := range part.TotalByClass {
			totals[class] = gibibytes(total.Bytes)
		}
		for class, total := range part.OSDSumByClass {
			totals[class] = gibibytes(total.KB * 1024)
		}
	}
	for _, o := range c.inOrder {
		if or(o.Reweight, 1) > 0 { // the totals are of those that are in
			weights[o.Class] += o.weight * 1024
			partly[o.Class] = partly[o.Class] || o.SizeGB != nil || !o.isUp() || o.weight == 0
		}
	}
	for _, o := range c.inOrder {
		if o.SizeGB != nil || o.weight == 0 || len(c.buckets) == 0 {
			continue
		}
		gb := o.weight * 1024
		if scale := totals[o.Class] / weights[o.Class]; !partly[o.Class] && scale > 0 && weights[o.Class] > 0 && math.Abs(scale-1) > 0.01 {
			gb *= scale
			c.into.WarnOfGap(true, "CRUSH's weights are not the OSDs' sizes, so each class's total is shared out by weight", records.OSDTree)
		}
		o.SizeGB = new(min(rounded(gb, 2), 1e7))
	}
}
