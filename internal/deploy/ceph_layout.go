package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/inventory"
)

// command is one line for a shell.
func command(format string, names ...string) string {
	words := make([]any, len(names))
	for i, name := range names {
		words[i] = render.ShellWord(render.Printable(name))
	}
	return fmt.Sprintf(format+"\n", words...)
}

// CephLocations puts new hosts into their racks or zones, where a pool's rule goes by those.
func CephLocations(cloud *inventory.Cloud, added []*inventory.Host) string {
	cluster, text := cloud.CephCluster(), ""
	i := slices.IndexFunc(cluster.Pools, func(p ceph.PoolSpec) bool { return p.FailureDomain == "rack" || p.FailureDomain == "zone" })
	if i < 0 {
		return ""
	}
	kind, root, made := cluster.Pools[i].FailureDomain, cmp.Or(cluster.Pools[i].Root, "default"), map[string]bool{}
	bucketOf := func(h *inventory.Host) string { return map[string]string{"rack": h.Rack, "zone": h.Zone}[kind] }
	for _, h := range cloud.Hosts[:len(cloud.Hosts)-len(added)] {
		made[bucketOf(h)] = made[bucketOf(h)] || h.OSDs > 0
	}
	for _, h := range added {
		bucket := bucketOf(h)
		if h.OSDs == 0 || bucket == "" {
			continue
		}
		if !made[bucket] {
			text, made[bucket] = text+command("ceph osd crush add-bucket %s %s %s", bucket, kind, "root="+root), true
		}
		text += command("ceph osd crush add-bucket %s host %s", shortName(h.Name), kind+"="+bucket)
	}
	if text == "" {
		return ""
	}
	return "\n# Give the new hosts their place, before they get OSDs.\n" + text
}

// NewCeph sets up a new cluster as it was counted: its pools, and whatever is not Ceph's default.
func NewCeph(cloud *inventory.Cloud) string {
	cluster, usual, text := cloud.CephCluster(), ceph.DefaultRatios, ""
	if r := cluster.Ratios; r != usual {
		text += fmt.Sprintf("ceph osd set-full-ratio %g\nceph osd set-backfillfull-ratio %g\nceph osd set-nearfull-ratio %g\n", r.Full, r.Backfillfull, r.Nearfull)
	}
	if cluster.NoBalancer {
		text += "ceph balancer off\n"
	}
	if n := cluster.UpmapMaxDeviation; n > 0 {
		text += fmt.Sprintf("ceph config set mgr mgr/balancer/upmap_max_deviation %d\n", n)
	}
	if n := cluster.TargetPGPerOSD; n > 0 {
		text += fmt.Sprintf("ceph config set global mon_target_pg_per_osd %d\n", n)
	}
	for i := range cluster.Pools {
		pool := &cluster.Pools[i]
		text += "\n# The pool " + inComment(pool.Name) + ", once the OSDs are there.\n" + createPool(pool) + poolSettings(pool)
		if len(cloud.Ceph.Pools[i].Use) > 0 {
			text += command("ceph osd pool application enable %s rbd", pool.Name)
		}
	}
	return text
}

func createPool(pool *ceph.PoolSpec) string {
	name, root := pool.Name, cmp.Or(pool.Root, "default")
	rule := regexp.MustCompile(`[^\w.-]`).ReplaceAllString(name, "_") // a rule's name takes fewer characters than a pool's
	if pool.K == 0 {
		return withClass(command("ceph osd crush rule create-replicated %s %s %s", rule, root, pool.FailureDomain), "", pool.Class) +
			command("ceph osd pool create %s replicated %s", name, rule) + command("ceph osd pool set %s size %s", name, fmt.Sprint(pool.Width()))
	}
	profile := command("ceph osd erasure-code-profile set %s %s %s %s %s",
		rule, fmt.Sprint("k=", pool.K), fmt.Sprint("m=", pool.M), "crush-root="+root, "crush-failure-domain="+pool.FailureDomain)
	return "# RBD takes it as the rbd_default_data_pool of a small replicated pool.\n" + withClass(profile, "crush-device-class=", pool.Class) +
		command("ceph osd pool create %s erasure %s", name, rule) + command("ceph osd pool set %s allow_ec_overwrites true", name)
}

func withClass(line, key, class string) string {
	if class == "" {
		return line
	}
	return strings.TrimSuffix(line, "\n") + command(" %s", key+class)
}

func poolSettings(pool *ceph.PoolSpec) (text string) {
	set := func(applies bool, key string, value any) {
		if applies {
			text += command("ceph osd pool set %s %s %s", pool.Name, key, fmt.Sprint(value))
		}
	}
	scale := pool.Autoscale
	set(true, "min_size", pool.CopiesForIO())
	set(scale.Off || pool.PGNum > 0, "pg_autoscale_mode", "off")
	set(pool.PGNum > 0, "pg_num", max(pool.PGNum, scale.MinPGs))
	set(pool.PGNum == 0 && scale.MinPGs > 0, "pg_num", scale.MinPGs) // Ceph takes no pg_num_min above it
	set(scale.MinPGs > 0, "pg_num_min", scale.MinPGs)
	set(scale.Bulk, "bulk", true)
	set(scale.Bias > 0 && scale.Bias != 1, "pg_autoscale_bias", scale.Bias)
	set(scale.TargetSizeRatio > 0, "target_size_ratio", scale.TargetSizeRatio)
	set(scale.TargetSizeGB > 0, "target_size_bytes", int64(scale.TargetSizeGB*(1<<30)))
	if pool.QuotaGB > 0 {
		text += command("ceph osd pool set-quota %s max_bytes %s", pool.Name, fmt.Sprint(int64(pool.QuotaGB*(1<<30))))
	}
	return text
}
