// Package crush runs Ceph's CRUSH algorithm, which picks the OSDs of a placement group.
package crush

// Weight is a number in 16.16 fixed point. A CRUSH weight of One is a TiB.
type Weight uint32

// One is the weight 1.0.
const One Weight = 0x10000

// None stands in an erasure-coded set for a shard that has no OSD.
const None = 0x7fffffff

// Map is a CRUSH map as `ceph osd crush dump` prints it.
type Map struct {
	Tunables   Tunables
	Buckets    []Bucket // the shadow buckets of device classes too, such as default~ssd
	Rules      []Rule
	ChooseArgs map[int][]ChooseArg // weight sets by pool id; -1 serves every other pool
}

// Tunables are the map's settings that change placement.
type Tunables struct {
	ChooseLocalTries         int
	ChooseLocalFallbackTries int
	ChooseTotalTries         int
	ChooseleafDescendOnce    int
	ChooseleafVaryR          int
	ChooseleafStable         int
	StrawCalcVersion         int
}

// Optimal are the tunables of a new cluster.
var Optimal = Tunables{ChooseTotalTries: 50, ChooseleafDescendOnce: 1, ChooseleafVaryR: 1, ChooseleafStable: 1, StrawCalcVersion: 1}

// Bucket is a host, a rack, a root or the like.
type Bucket struct {
	ID    int // negative
	Name  string
	Type  string // never that of an OSD
	Alg   string // straw2 or straw; others are refused by name
	Items []Item
}

// Item is an OSD, or with a negative ID a bucket.
type Item struct {
	ID     int
	Weight Weight
}

// Rule says how a pool's OSDs are chosen.
type Rule struct {
	ID    int
	Name  string
	Steps []Step
}

// Step is one line of a rule.
type Step struct {
	Op   string // as in the dump, such as take, chooseleaf_firstn, set_choose_tries or emit
	Item int    // where take starts
	Num  int
	Type string // the bucket type to choose, or osd
}

// ChooseArg replaces the weights, and perhaps the hashed ids, of one bucket's items.
type ChooseArg struct {
	Bucket    int
	WeightSet [][]Weight // by position, then by item
	IDs       []int
}
