package inventory

import (
	"cmp"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// CephCluster is the cluster that a ceph section describes: its settings, its pools in
// the order written, and the OSDs and maps that import stored. It is not whole if problems were added.
func CephCluster(given *document.Ceph, problems *diag.Problems) *ceph.Cluster {
	c := &ceph.Cluster{
		Ratios: cephRatios(given, problems), UpmapMaxDeviation: int(or(given.UpmapMaxDeviation, 0)), TargetPGPerOSD: int(or(given.TargetPGPerOSD, 0)),
		NoBalancer: given.Balancer == "off" || given.Balancer == "read", // the latter only moves primaries
	}
	var stored *storedMap
	if given.Map != nil {
		stored = newStoredMap(given.Map, problems)
		c.OSDs, c.Crush, c.HasOSDMap, c.StretchType = stored.osds(), stored.crush, given.Map.Epoch != nil, given.Map.StretchMode
	}
	ids, next := map[int]string{}, 1
	for _, p := range given.Pools {
		next = max(next, int(or(p.ID, 0))+1)
	}
	for _, p := range given.Pools {
		spec := poolSpec(given, p, problems)
		if p.ID == nil {
			spec.ID, next = next, next+1
		}
		if other, taken := ids[spec.ID]; taken {
			problems.Addf(p.KeyAt("pool_id"), "pool_id: %d is also that of the pool %s", spec.ID, diag.Quote(other))
		}
		if stored != nil {
			stored.placePool(&spec, p)
		} else if p.CrushRule != "" {
			problems.Addf(p.KeyAt("crush_rule"), "crush_rule needs ceph.map; without it, give failure_domain and device_class")
		}
		spec.FailureDomain = cmp.Or(spec.FailureDomain, given.FailureDomain, "host")
		spec.PerOSD = spec.FailureDomain == "osd"
		if stored != nil {
			stored.completeRule(&spec, p)
		}
		ids[spec.ID], c.Pools = p.Name, append(c.Pools, spec)
	}
	if stored != nil {
		stored.addUpmaps(c.Pools)
	}
	return c
}

// onlyPool names the pool of an inventory that lists none. It is Nova's default images_rbd_pool.
const onlyPool = "rbd"

// OnlyPool is the pool of a ceph section that lists none. On imported OSDs of several classes or roots, it lies on the smallest.
func OnlyPool(given *document.Ceph, name string) *document.CephPool {
	pool := &document.CephPool{Entry: given.Entry, Name: cmp.Or(name, onlyPool)}
	if given.Map != nil {
		var reportedLater diag.Problems
		rule := poolRule(&given.Entry, given.Replicas, given.EC, given.MinSize, &reportedLater)
		pool.Root, pool.DeviceClass = CephCluster(given, &reportedLater).SmallestClass(rule.Width(), or(given.UsedGB, 0)*rule.Overhead())
	}
	return pool
}

func cephRatios(given *document.Ceph, problems *diag.Problems) ceph.Ratios {
	r := ceph.Ratios{
		Nearfull:     or(given.NearfullRatio, ceph.Nearfull),
		Backfillfull: or(given.BackfillfullRatio, ceph.Backfillfull),
		Full:         or(given.FullRatio, ceph.Full),
	}
	// A real cluster can have them out of order, and runs with a health error.
	if given.Map == nil && (r.Nearfull > r.Backfillfull || r.Backfillfull > r.Full) {
		problems.Addf(given.At(), "nearfull_ratio %g, backfillfull_ratio %g and full_ratio %g must not fall in this order", r.Nearfull, r.Backfillfull, r.Full)
	}
	return r
}

func poolSpec(section *document.Ceph, p *document.CephPool, problems *diag.Problems) ceph.PoolSpec {
	replicas, ec, minSize := p.Replicas, p.EC, p.MinSize
	if replicas == nil && ec == nil {
		replicas, ec, minSize = section.Replicas, section.EC, cmp.Or(minSize, section.MinSize)
	}
	spec := ceph.PoolSpec{
		ID: int(or(p.ID, 0)), Name: p.Name, Rule: poolRule(&p.Entry, replicas, ec, minSize, problems),
		Root: p.Root, Class: p.DeviceClass, FailureDomain: p.FailureDomain,
		PGNum: int(or(p.PGNum, 0)), LegacyHash: !or(p.HashPSPool, true),
		StoredGB: or(p.StoredGB, 0), MaxAvailGB: p.MaxAvailGB, QuotaGB: or(p.QuotaGB, 0),
		Autoscale: ceph.Autoscale{
			Off: p.AutoscaleMode == "off" || p.AutoscaleMode == "warn", Bulk: or(p.Bulk, false), Bias: or(p.AutoscaleBias, 0), MinPGs: int(or(p.PGNumMin, 0)),
			TargetSizeRatio: or(p.TargetSizeRatio, 0), TargetSizeGB: or(p.TargetSizeGB, 0),
		},
	}
	if spec.PGPNum = int(or(p.PGPNum, int64(spec.PGNum))); spec.PGPNum > spec.PGNum && !p.Flawed() {
		problems.Addf(p.KeyAt("pgp_num"), "pgp_num: %d needs a pg_num that is as large", spec.PGPNum)
	}
	return spec
}

// poolRule checks the keys that the ceph section and each of its pools have alike.
func poolRule(e *document.Entry, replicas *int64, ec *document.ErasureCode, minSize *int64, problems *diag.Problems) ceph.Rule {
	rule := ceph.Rule{Replicas: int(or(replicas, defaultReplicas))}
	if ec != nil {
		if (ec.K == nil || ec.M == nil) && !ec.Flawed() {
			problems.Addf(ec.At(), "ec needs both k and m, as in {k: 4, m: 2}")
		}
		rule.K, rule.M = int(or(ec.K, 1)), int(or(ec.M, 1))
	}
	rule.MinSize = int(or(minSize, int64(rule.CopiesForIO())))
	if least, most := max(rule.K, 1), rule.Width(); (rule.MinSize < least || rule.MinSize > most) && !e.Flawed() {
		problems.Addf(e.KeyAt("min_size"), "min_size: %d must be from %d to %d in this pool", rule.MinSize, least, most)
	}
	return rule
}
