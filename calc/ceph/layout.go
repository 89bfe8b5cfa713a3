package ceph

import "slices"

// Layout says where the pools' data lies: exactly, from the maps, or by estimate.
// Pools and OSDs are indexes in the Cluster's lists. Goroutines may share a Layout.
type Layout interface {
	Cluster() *Cluster
	// Estimated is empty if the layout is exact. Otherwise it says what is not known, and which command would tell.
	Estimated() string
	// Shares lists the OSDs that hold data of a pool, with the OSDs up and in as they are now.
	Shares(pool int) []Share
	// Lose judges an outage, on top of what is down or out now, with this much stored in each pool.
	Lose(outage Outage, storedGB []float64) []PoolLoss
	// Spare is how many more copies each PG with one on these OSDs could lose and stay active, if they were down too.
	// It is negative if such a PG would be inactive, and Unharmed if there is none. It is far cheaper than Lose.
	Spare(down []int) int
	// Kind is the same for two sets of OSDs only if their loss does the same.
	Kind(osds []int) string
}

// Unharmed is the Spare of an outage that takes no copy.
const Unharmed = 1 << 20

// Share is how much of a pool lies on one OSD. In an estimate it is what the OSD holds if it is the fullest of its kind.
type Share struct {
	OSD int
	PGs int
	// GB is the raw space that the OSD gives to each GiB stored in the pool.
	GB float64
}

// Outage is OSDs that stop together.
type Outage struct {
	Down []int // they keep their place, and no data moves
	Out  []int // their data is rebuilt elsewhere
}

// PoolLoss is what an outage does to one pool.
type PoolLoss struct {
	Pool string `json:"name"`
	PGs  int    `json:"pgs"`

	// While the OSDs are down, before any recovery:
	Undersized int `json:"undersized"` // PGs with fewer copies than size
	Inactive   int `json:"inactive"`   // with fewer than min_size
	Lost       int `json:"lost"`       // with too few to read the data from

	// Once the OSDs are out:
	StayUndersized int     `json:"stay_undersized"` // PGs that CRUSH finds no place for
	Moved          int     `json:"moved"`           // copies or chunks that go to another OSD
	MovedGB        float64 `json:"moved_gb"`
	// RecoveryFits says that no OSD that receives data passes backfillfull.
	RecoveryFits bool    `json:"recovery_fits"`
	FullestOSD   int     `json:"fullest_osd"` // its ID; -1 if no size is known
	FullestFill  float64 `json:"fullest_fill"`
	FullestName  string  `json:"fullest_name,omitzero"` // set by Room.Sum
}

// Heals reports that the pool gets all its copies back.
func (l PoolLoss) Heals() bool { return l.Lost == 0 && l.StayUndersized == 0 && l.RecoveryFits }

// NewLayout works out where a cluster's data lies: exactly, if it has both maps and they list every OSD and pool.
func NewLayout(c *Cluster) (Layout, error) {
	if c.Crush == nil || !c.HasOSDMap || hasPlanned(c) || slices.ContainsFunc(c.Pools, func(p PoolSpec) bool { return p.PGNum == 0 }) {
		e, err := newEstimate(c)
		if err != nil {
			return nil, err
		}
		return e, nil
	}
	m, err := NewMapping(c)
	if err != nil {
		return nil, err
	}
	return m, nil
}
