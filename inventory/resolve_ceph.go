package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// customaryNames are how the names start that deployment tools give to the pool for each use.
var customaryNames = map[string][]string{
	UseEphemeral: {"vms", "nova", "ephemeral"}, UseVolumes: {"volumes", "cinder"}, UseImages: {"images", "glance"},
}

// ceph reads the ceph section, ahead of the hosts.
func (r *resolver) ceph(given *document.Ceph) {
	section, c := *given, &r.cloud.Ceph
	if len(section.Pools) == 0 {
		only := OnlyPool(given, r.cloud.Conf.ImagesRBDPool)
		if section.Pools = []*document.CephPool{only}; only.Root+only.DeviceClass != "" {
			c.Assumed = append(c.Assumed, fmt.Sprintf("no pool is listed, so only the smallest class of OSDs is counted (%s); import `ceph df` too, or write ceph.pools",
				strings.Trim(only.Root+"~"+only.DeviceClass, "~")))
		}
	}
	c.External, c.source = or(given.External, false), &cephSource{given: CephCluster(&section, &r.problems), mapped: map[string]*mappedHost{}}
	for _, p := range section.Pools {
		pool := CephPool{Name: p.Name, StoredGB: p.StoredGB}
		switch {
		case p.AddedGB == nil:
		case p.StoredGB == nil:
			r.problems.Addf(p.KeyAt("added_gb"), "added_gb needs stored_gb, to which it is added")
		default:
			pool.StoredGB = new(max(0, *p.StoredGB+*p.AddedGB))
		}
		if c.Pools = append(c.Pools, pool); given.Map != nil {
			continue
		}
		if !slices.Contains([]string{"", "osd", "host", "rack", "zone"}, p.FailureDomain) {
			r.problems.Addf(p.KeyAt("failure_domain"), "failure_domain: %s needs ceph.map; without it, choose osd, host, rack or zone", diag.Quote(p.FailureDomain))
		}
		if p.Root != "" && p.Root != "default" && p.MaxAvailGB == nil {
			r.problems.Addf(p.KeyAt("root"), "root: %s needs ceph.map; without it, give the pool a device_class, and its disks that class", diag.Quote(p.Root))
		}
	}
	r.dropStaleUse(given)
	r.choosePools(section.Pools)
}

// dropStaleUse leaves out what Ceph measured, if another file has since changed where a pool's data lies or how much there is.
func (r *resolver) dropStaleUse(given *document.Ceph) {
	source := r.cloud.Ceph.source
	for _, p := range given.Pools {
		imported := p.KeyAt("max_avail_gb").File
		if given.Map != nil {
			imported = given.Map.At().File
		}
		keys := []string{"replicas", "ec", "crush_rule", "device_class", "root", "failure_domain", "pg_num", "stored_gb"}
		for i, set := range []bool{p.Replicas != nil, p.EC != nil, p.CrushRule != "", p.DeviceClass != "", p.Root != "", p.FailureDomain != "", p.PGNum != nil, p.MaxAvailGB != nil} {
			if at := p.KeyAt(keys[i]); set && p.StoredGB != nil && at.File != imported && source.measured() {
				r.warnf("%s: %s changes the pool %s, so the OSDs' fill is worked out from each pool's stored_gb, and not taken as measured", at, keys[i], p.Name)
				source.dropMeasured()
			}
		}
	}
}

// measured reports that Ceph has said how full it was with the data that its pools state.
func (s *cephSource) measured() bool {
	return slices.ContainsFunc(s.given.OSDs, func(o ceph.OSD) bool { return o.UsedGB != nil }) ||
		slices.ContainsFunc(s.given.Pools, func(p ceph.PoolSpec) bool { return p.MaxAvailGB != nil })
}

func (s *cephSource) dropMeasured() {
	s.stale = true
	for i := range s.given.OSDs {
		s.given.OSDs[i].UsedGB = nil
	}
	for i := range s.given.Pools {
		s.given.Pools[i].MaxAvailGB = nil
	}
}

// choosePools finds the pool for each use: by the pools' own keys, then nova.conf, then the customary names.
func (r *resolver) choosePools(pools []*document.CephPool) {
	c := &r.cloud.Ceph
	chosen, assumed := map[string]int{}, []string{}
	for i, p := range slices.Backward(pools) {
		for _, use := range p.Use {
			if later, taken := chosen[use]; taken && later != i && use != UseEphemeral {
				r.warnf("%s: new %s all go to the pool %s, the first with that use, and none to %s", pools[later].KeyAt("use"), use, p.Name, pools[later].Name)
			}
			chosen[use] = i
		}
	}
	if name := r.cloud.Conf.ImagesRBDPool; name != "" && !slices.ContainsFunc(pools, func(p *document.CephPool) bool { return slices.Contains(p.Use, UseEphemeral) }) {
		at, _ := r.cloud.Conf.Origin("libvirt", "images_rbd_pool")
		chosen[UseEphemeral] = r.poolNamed(at, name)
	}
	uses := []string{UseEphemeral, UseVolumes, UseImages}
	for _, use := range uses {
		if _, known := chosen[use]; !known && len(pools) > 1 {
			if i := CustomaryPool(pools, use); i >= 0 {
				chosen[use], assumed = i, append(assumed, fmt.Sprintf("%s to %s", useInWords(use), pools[i].Name))
			}
		}
	}
	if len(assumed) > 0 {
		c.Assumed = append(c.Assumed, "by the pools' names, "+strings.Replace(strings.Join(assumed, ", "), " to ", " go to ", 1)+"; if not, give each pool its `use`")
	}
	r.chooseTheRest(pools, chosen)
	c.MainPool, c.VolumesPool, c.ImagesPool = chosen[UseEphemeral], chosen[UseVolumes], chosen[UseImages]
}

// chooseTheRest puts what has no pool of its own with the other disks, or else in the first pool that may be for RBD.
func (r *resolver) chooseTheRest(pools []*document.CephPool, chosen map[string]int) {
	c := &r.cloud.Ceph
	fallback, found := chosen[UseVolumes]
	if !found {
		fallback, found = chosen[UseEphemeral]
	}
	if !found {
		fallback = max(0, slices.IndexFunc(pools, mayBeRBD))
		if slices.ContainsFunc(pools[fallback+1:], mayBeRBD) {
			r.warnf("%s: no pool has a use or a customary name, so guests' disks are taken to go to %s; give one `use: [ephemeral, volumes]`",
				pools[fallback].At(), pools[fallback].Name)
		}
	}
	var rest []string
	for _, use := range []string{UseEphemeral, UseVolumes, UseImages} {
		if _, known := chosen[use]; !known {
			chosen[use], rest = fallback, append(rest, useInWords(use))
		}
	}
	if len(rest) > 0 && len(pools) > 1 {
		c.Assumed = append(c.Assumed, fmt.Sprintf("no pool is named for %s, so %s is taken to hold them", strings.Join(rest, " or "), pools[fallback].Name))
	}
}

func useInWords(use string) string { return strings.Replace(use, UseEphemeral, "ephemeral disks", 1) }

func mayBeRBD(p *document.CephPool) bool {
	return slices.Contains(p.Applications, "rbd") || len(p.Applications) == 0 && !strings.HasPrefix(p.Name, ".") && p.Name != "device_health_metrics"
}

// CustomaryPool is the index of the pool whose name tells this use, or -1. It prefers the shortest, as volumes to volumes-archive.
func CustomaryPool(pools []*document.CephPool, use string) int {
	best := -1
	for i, p := range pools {
		starts := func(start string) bool { return strings.HasPrefix(strings.ToLower(p.Name), start) }
		if mayBeRBD(p) && p.Use == nil && !strings.Contains(p.Name, "backup") && slices.ContainsFunc(customaryNames[use], starts) &&
			(best < 0 || len(p.Name) < len(pools[best].Name)) {
			best = i
		}
	}
	return best
}

func (r *resolver) poolNamed(at diag.Position, name string) int {
	var names []string
	for i, pool := range r.cloud.Ceph.Pools {
		if names = append(names, pool.Name); pool.Name == name {
			return i
		}
	}
	r.unknown(at, "Ceph pool", name, func() []string { return names })
	return 0
}

// settlePools runs once the hosts and their guests are known. The main pool becomes that of most hosts.
func (r *resolver) settlePools(given *document.Ceph) {
	c := &r.cloud.Ceph
	hosts := make([]int, len(c.Pools))
	for _, h := range r.hosts {
		if h.OnCeph {
			hosts[h.CephPool]++
		}
	}
	for p := range c.Pools {
		if hosts[p] > 0 {
			c.Pools[p].Use = []string{UseEphemeral}
		}
		if hosts[p] > hosts[c.MainPool] {
			c.MainPool = p
		}
	}
	if hosts[c.MainPool] == 0 {
		c.MainPool = c.VolumesPool
	}
	c.Pools[c.VolumesPool].Use = append(c.Pools[c.VolumesPool].Use, UseVolumes)
	c.Pools[c.ImagesPool].Use = append(c.Pools[c.ImagesPool].Use, UseImages)

	main := &c.source.given.Pools[c.MainPool]
	c.Replicas, c.MinSize, c.ECData, c.ECParity, c.FailureDomain = main.Replicas, main.MinSize, main.K, main.M, main.FailureDomain
	if given.UsedGB != nil {
		c.Pools[c.MainPool].StoredGB = given.UsedGB
	}
	if len(given.Pools) > 0 {
		r.checkSectionKeys(given, main)
	}
	if c.source.measured() { // what was measured includes the data of the pools that do not state theirs
		for p, gb := range r.cloud.StoredByPool() {
			if len(given.Pools) == 0 || given.Pools[p].StoredGB == nil {
				c.source.given.Pools[p].StoredGB = gb
			}
		}
	}
}

// checkSectionKeys warns of keys that describe the one pool of an inventory, where it lists pools with keys of their own.
func (r *resolver) checkSectionKeys(given *document.Ceph, main *ceph.PoolSpec) {
	keys := []string{"replicas", "ec", "min_size", "failure_domain"}
	for i, differs := range []bool{
		given.Replicas != nil && (main.K > 0 || int(*given.Replicas) != main.Replicas), given.EC != nil && int(or(given.EC.K, 0)) != main.K,
		given.MinSize != nil && int(*given.MinSize) != main.MinSize, given.FailureDomain != "" && given.FailureDomain != main.FailureDomain,
	} {
		if differs {
			r.warnf("%s: %s does not apply to the pool %s, which has its own; to change that, write it under ceph.pools", given.KeyAt(keys[i]), keys[i], main.Name)
		}
	}
	if given.UsedGB != nil && len(given.Pools) > 1 {
		r.warnf("%s: used_gb is taken for the data of the pool %s alone; give each pool's stored_gb instead", given.KeyAt("used_gb"), main.Name)
	}
}
