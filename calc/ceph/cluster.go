package ceph

import (
	"cmp"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// Cluster is what is known of a Ceph cluster, from its own output or from a list of hardware.
// It does not change once a Layout is made of it.
type Cluster struct {
	OSDs   []OSD // in order of ID
	Pools  []PoolSpec
	Ratios Ratios
	Crush  *crush.Map // nil: not known
	// HasOSDMap says that the pools' PG counts and upmaps are the cluster's own, from `ceph osd dump`.
	HasOSDMap bool
	// UpmapMaxDeviation is how many PGs from its share the balancer leaves an OSD. 0 means Ceph's 5.
	UpmapMaxDeviation int
	NoBalancer        bool
	TargetPGPerOSD    int // what the autoscaler aims at; 0 means Ceph's 100
	// StretchType is the bucket type that divides a cluster in stretch mode, such as datacenter.
	StretchType string
}

// Ratios are the fill limits of each OSD.
type Ratios struct {
	Nearfull     float64 `json:"nearfull"`
	Backfillfull float64 `json:"backfillfull"`
	Full         float64 `json:"full"`
}

// DefaultRatios are those of a new cluster.
var DefaultRatios = Ratios{Nearfull, Backfillfull, Full}

// OSD is one disk.
type OSD struct {
	ID       int
	Host     string // the machine that runs it, whose bucket may have another name; empty: not known
	Class    string
	Location Location // shared by the OSDs of a host
	SizeGB   float64  // 0: unknown
	UsedGB   *float64 // as `ceph osd df` measured it; nil: what the pools' data comes to

	Weight          crush.Weight // its CRUSH weight; 0 with Planned means its size
	Reweight        crush.Weight // 0: out
	PrimaryAffinity crush.Weight
	Down            bool
	// Planned says that no output of Ceph lists it, so that its ID is made up.
	Planned bool
}

// DownAndIn reports that it is down, and its data yet to be rebuilt.
func (o *OSD) DownAndIn() bool { return o.Down && o.Reweight > 0 }

// HostName is the machine that runs it or, where that is not known, its host bucket.
func (o *OSD) HostName() string { return cmp.Or(o.Host, o.Location["host"]) }

// Location names the buckets above an OSD by their type, such as host, rack and root.
type Location map[string]string

// PoolSpec is a pool's settings and contents.
type PoolSpec struct {
	ID   int
	Name string
	Rule // its size and min_size

	// CrushRule is an ID in Cluster.Crush. Without that, the next three say where the pool lies.
	CrushRule     int
	Root          string // empty: any
	Class         string // empty: any
	FailureDomain string // a key of Location, or osd
	PerDomain     int    // the most copies or chunks that the rule puts in one failure domain; 0 means 1

	PGNum, PGPNum int  // 0: the autoscaler decides
	LegacyHash    bool // the pool lacks the hashpspool flag
	Upmaps        []Upmap
	Autoscale     Autoscale

	StoredGB   float64  // before replication
	MaxAvailGB *float64 // as `ceph df` printed it
	QuotaGB    float64  // 0: none
}

// Upmap is what overrides CRUSH for one PG.
type Upmap struct {
	PG      int
	OSDs    []int    // pg_upmap
	Items   [][2]int // pg_upmap_items: from and to
	Primary *int     // pg_upmap_primaries
}
