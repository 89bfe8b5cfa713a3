package deploy

import (
	"cmp"
	"fmt"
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
	return "# Give the new hosts their place, before they get OSDs.\n" + text
}

// CephPools makes the pools of a new cluster, as they were counted.
func CephPools(cloud *inventory.Cloud) string {
	var text strings.Builder
	cluster := cloud.CephCluster()
	for i := range cluster.Pools {
		pool := &cluster.Pools[i]
		name, root := pool.Name, cmp.Or(pool.Root, "default")
		text.WriteString("# The pool " + inComment(name) + ".\n")
		if pool.K > 0 {
			profile := command("ceph osd erasure-code-profile set %s %s %s %s %s", name, fmt.Sprint("k=", pool.K), fmt.Sprint("m=", pool.M), "crush-root="+root, "crush-failure-domain="+pool.FailureDomain)
			text.WriteString(withClass(profile, "crush-device-class=", pool.Class) +
				command("ceph osd pool create %s erasure %[1]s", name) + command("ceph osd pool set %s allow_ec_overwrites true", name))
		} else {
			text.WriteString(withClass(command("ceph osd crush rule create-replicated %s %s %s", name, root, pool.FailureDomain), "", pool.Class) +
				command("ceph osd pool create %s replicated %[1]s", name) + command("ceph osd pool set %s size %s", name, fmt.Sprint(pool.Width())))
		}
		text.WriteString(command("ceph osd pool set %s min_size %s", name, fmt.Sprint(pool.CopiesForIO())))
		if pool.PGNum > 0 {
			text.WriteString(command("ceph osd pool set %s pg_autoscale_mode off", name) + command("ceph osd pool set %s pg_num %s", name, fmt.Sprint(pool.PGNum)))
		} else if pool.Autoscale.Bulk {
			text.WriteString(command("ceph osd pool set %s bulk true", name))
		}
		if len(cloud.Ceph.Pools[i].Use) > 0 {
			text.WriteString(command("ceph osd pool application enable %s rbd", name))
		}
	}
	return text.String()
}

func withClass(line, key, class string) string {
	if class == "" {
		return line
	}
	return strings.TrimSuffix(line, "\n") + command(" %s", key+class)
}
