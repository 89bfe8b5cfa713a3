package anonymize

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/inventory"
)

// Ceph's own words, and the names that every cloud has, tell nothing of one.
var (
	commonPools = []string{"vms", "volumes", "images", "backups", "rbd", ".mgr", "device_health_metrics"}
	commonWords = strings.Fields(`default replicated_rule hdd ssd nvme rbd rgw cephfs mgr mgr_devicehealth
		osd host chassis rack row pdu pod room datacenter zone region root`)
)

func (r *renamer) ceph(c *document.Ceph, hosts []*document.Host) {
	c.Mons, c.MonsDown = each(c.Mons, r.hostName), each(c.MonsDown, r.hostName)
	c.DownOutSubtreeLimit = r.cephWords.of(c.DownOutSubtreeLimit)
	keepUses(c.Pools)
	bucketName := r.bucketNamer(c.Map, hosts)
	for _, p := range c.Pools {
		p.Name, p.CrushRule, p.Applications = r.cephPools.of(p.Name), r.cephWords.of(p.CrushRule), each(p.Applications, r.cephWords.of)
		p.Root, p.DeviceClass, p.FailureDomain = bucketName(p.Root), r.cephWords.of(p.DeviceClass), r.cephWords.of(p.FailureDomain)
	}
	m := c.Map
	if m == nil {
		return
	}
	m.FSID, m.StretchMode = r.ids.of(m.FSID), r.cephWords.of(m.StretchMode)
	for _, o := range m.OSDs {
		o.Host, o.Class = r.hostName(o.Host), r.cephWords.of(o.Class)
	}
	for _, b := range m.Buckets {
		b.Name, b.Type = bucketName(b.Name), r.cephWords.of(b.Type)
	}
	for _, rule := range m.Rules {
		rule.Name, rule.Steps = r.cephWords.of(rule.Name), each(rule.Steps, func(step string) string {
			words := strings.Fields(step)
			if len(words) == 2 && words[0] == "take" {
				words[1] = bucketName(words[1])
			} else if len(words) == 3 {
				words[2] = r.cephWords.of(words[2])
			}
			return strings.Join(words, " ")
		})
	}
}

// keepUses writes out each use that only a pool's name tells.
func keepUses(pools []*document.CephPool) {
	for _, use := range []string{inventory.UseEphemeral, inventory.UseVolumes, inventory.UseImages} {
		stated := slices.ContainsFunc(pools, func(p *document.CephPool) bool { return slices.Contains(p.Use, use) })
		if i := inventory.CustomaryPool(pools, use); i >= 0 && !stated && !slices.Contains(commonPools, pools[i].Name) {
			pools[i].Use = []string{use}
		}
	}
}

// bucketNamer gives a bucket the alias of the host or rack that it is named after. CRUSH hashes ids, never names.
func (r *renamer) bucketNamer(m *document.CephMap, hosts []*document.Host) func(string) string {
	kinds := map[string]*aliases{}
	if m != nil {
		for _, b := range m.Buckets {
			if b.Type == "rack" {
				kinds[b.Name] = r.racks
			}
		}
	}
	for _, h := range hosts {
		kinds[h.Rack], kinds[h.Name] = r.racks, r.hosts
	}
	return func(name string) string {
		bucket, class, isShadow := strings.Cut(name, "~")
		switch {
		case kinds[bucket] != nil:
			bucket = kinds[bucket].of(bucket)
		case !slices.Contains(commonWords, bucket) && strings.TrimRight(bucket, "0123456789") != "osd.":
			bucket = r.buckets.of(bucket)
		}
		if isShadow {
			return bucket + "~" + r.cephWords.of(class)
		}
		return bucket
	}
}
