package ceph

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

const (
	maxCopies   = 100
	maxPGs      = 1 << 20
	erasureType = 3
)

// profile is an erasure code. `ceph osd erasure-code-profile get` does not say its name.
type profile struct {
	K      amount `json:"k"`
	M      amount `json:"m"`
	Plugin string `json:"plugin"`
	Root   string `json:"crush-root"`
	Class  string `json:"crush-device-class"`
	Domain string `json:"crush-failure-domain"`
}

// pool is what all the files say of one pool.
type pool struct {
	document.CephPool
	space *poolSpace // from `ceph df`
	stats *poolStats // from `ceph report`
	// placed is true if its rule or its profile says where it lies.
	placed bool
	// ownRule is true if it is known not to have the rule that a new cluster comes with.
	ownRule bool
}

func (c *cluster) joinPools() error {
	c.joinRules()
	listed := c.parts[poolKind]
	if c.osdMap != nil {
		if listed = rowsOf(c.osdMap.at, c.osdMap.Pools); len(listed) < len(c.osdMap.Pools) {
			return c.osdMap.at.Problemf("a pool lacks its pool_name or its size")
		}
	}
	named := map[string]*pool{}
	for _, o := range listed {
		if named[o.row.PoolName] != nil {
			continue
		}
		p, err := c.newPool(o.at, o.row)
		if err != nil {
			return err
		}
		named[p.Name], c.pools = p, append(c.pools, p)
	}
	if err := c.joinSpace(named); err != nil {
		return err
	}
	if len(c.pools) == 0 {
		c.assumePool()
	}
	for _, p := range c.pools {
		c.section.Pools = append(c.section.Pools, &p.CephPool)
	}
	return nil
}

// assumePool leaves the pool to the inventory's defaults, unless there is only one rule that it can have.
func (c *cluster) assumePool() {
	where := "on different hosts, in the smallest device class"
	if rules := c.section.Map.Rules; len(rules) == 1 {
		c.pools, where = []*pool{{CephPool: document.CephPool{Name: "rbd", CrushRule: rules[0].Name}, placed: true}}, "placed by its one rule"
	}
	c.into.WarnOfGap(true, "Ceph is taken to have one pool, with 3 replicas "+where, records.PoolList)
}

func (c *cluster) newPool(at diag.Position, r *row) (*pool, error) {
	if r.PoolName == "" || r.MinSize < 1 || r.MinSize > r.Size || r.Size > maxCopies {
		return nil, at.Problemf("the pool %s cannot have size %d and min_size %d", diag.Quote(r.PoolName), r.Size, r.MinSize)
	}
	if r.PGPNum < 0 || r.PGPNum > r.PGNum || r.PGNum > maxPGs || c.osdMap != nil && (r.PGNum == 0 || or(r.poolID(), -1) < 0) {
		return nil, at.Problemf("the pool %s lacks its id, or cannot have pg_num %d and pgp_num %d", diag.Quote(r.PoolName), r.PGNum, r.PGPNum)
	}
	flags, options := strings.Split(or(r.FlagNames, "hashpspool"), ","), r.Options
	p := &pool{CephPool: document.CephPool{
		Name: r.PoolName, ID: r.poolID(), MinSize: &r.MinSize, PGNum: unless(r.PGNum, 0), PGPNum: unless(cmp.Or(r.PGPNum, r.PGNum), r.PGNum),
		QuotaGB: unless(gibibytes(r.Quota), 0), AutoscaleMode: or(unless(r.Autoscale, "on"), ""), Applications: slices.Sorted(maps.Keys(r.Applications)),
		HashPSPool: unless(slices.Contains(flags, "hashpspool"), true), Bulk: unless(slices.Contains(flags, "bulk"), false),
		AutoscaleBias: unless(float64(options.Bias), 0), PGNumMin: unless(int64(options.PGNumMin), 0),
		TargetSizeRatio: unless(float64(options.TargetRatio), 0), TargetSizeGB: unless(gibibytes(options.TargetBytes), 0),
	}}
	p.ownRule = r.Rule != 0
	if rule := c.rules[r.Rule]; rule != nil {
		p.CrushRule, p.placed = rule.Name, true
	} else if c.crush != nil {
		return nil, at.Problemf("the pool %s has the rule %d, which is not in %s", diag.Quote(p.Name), r.Rule, c.crush.at.File).WithFix(oneCluster)
	}
	if r.Type != erasureType {
		p.Replicas = &r.Size
		return p, nil
	}
	code := c.profileOf(r)
	// The size may pass k + m: an LRC pool has local parity chunks too.
	if p.EC = (&document.ErasureCode{K: new(int64(code.K)), M: new(r.Size - int64(code.K))}); *p.EC.M < 1 || *p.EC.K > r.MinSize {
		return nil, at.Problemf("the pool %s cannot have k=%v with size %d and min_size %d", diag.Quote(p.Name), code.K, r.Size, r.MinSize)
	}
	if !p.placed && code.Domain != "" {
		p.FailureDomain, p.DeviceClass, p.Root, p.placed = code.Domain, code.Class, code.Root, true
	}
	return p, nil
}

func (c *cluster) profileOf(r *row) profile {
	if c.osdMap != nil && c.osdMap.Profiles[r.Profile] != nil && c.osdMap.Profiles[r.Profile].K >= 1 {
		return *c.osdMap.Profiles[r.Profile]
	}
	var fitting []profile
	for _, o := range c.parts[profileKind] {
		if o.K >= 1 && int64(o.K+o.M) == r.Size && int64(o.K) <= r.MinSize && !slices.Contains(fitting, o.profile) {
			fitting = append(fitting, o.profile)
		}
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	// A stripe is k units of 4 KiB unless the profile says otherwise, and min_size is k or k + 1.
	if k := r.StripeWidth / 4096; k > 0 && k < r.Size && (k == r.MinSize || k == r.MinSize-1) {
		return profile{K: amount(k)}
	}
	c.into.WarnAbout(r.PoolName, "its erasure code's k is taken to be min_size - 1; add `%s`", records.OSDDump)
	return profile{K: amount(max(r.MinSize-1, 1))}
}

// What deployment tools call each service's client and pool.
var services = []struct {
	use   string
	names *regexp.Regexp
}{
	{"ephemeral", regexp.MustCompile(`(?i)\b(nova|vms|ephemeral)\b`)},
	{"volumes", regexp.MustCompile(`(?i)\b(cinder|volumes)\b`)},
	{"images", regexp.MustCompile(`(?i)\b(glance|images)\b`)},
}

func useOf(name string) string {
	for _, service := range services {
		if service.names.MatchString(strings.ReplaceAll(name, "_", "-")) && !strings.Contains(name, "backup") {
			return service.use
		}
	}
	return ""
}

// markDataPools finds the pools that hold RBD's data for another, which keeps only the images'
// headers: those that a client's rbd_default_data_pool names, and erasure-coded ones named like a service's pool.
func (c *cluster) markDataPools() {
	taken := map[string]bool{}
	mark := func(p *pool, use string) {
		if use != "" && !taken[use] {
			taken[use], p.Use = true, append(p.Use, use)
		}
	}
	for _, o := range c.parts[optionKind] {
		if i := slices.IndexFunc(c.pools, func(p *pool) bool { return p.Name == o.row.Value }); i >= 0 && o.row.Name == "rbd_default_data_pool" {
			mark(c.pools[i], useOf(o.row.Section))
		}
	}
	for _, p := range c.pools {
		if p.EC != nil && p.Use == nil && slices.Contains(p.Applications, "rbd") {
			mark(p, useOf(p.Name))
		}
	}
}
