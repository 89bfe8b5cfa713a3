package testcloud

import (
	"math/rand/v2"
	"testing"

	"github.com/novacalc/novacalc/inventory"
)

// Running is a cloud in use: three sizes of host in twelve racks, about half full with small guests, a few large
// ones and anti-affinity groups. The seed also decides whether it has zones, whether CPUs or RAM run out
// first and whether Nova spreads or stacks. Its Requests are a small guest and a large one.
func Running(t testing.TB, seed uint64, hosts int) *inventory.Cloud {
	t.Helper()
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 2))}
	const groups = 8
	ratio := pick(d, "1.0", "4.0", "4.0")
	d.add("hosts:\n")
	for i := range hosts {
		d.add("  - {name: h%d, ram_gb: %d, cores: %d, rack: r%d, reserved_host_memory_mb: 0, cpu_allocation_ratio: %s, ram_allocation_ratio: 1.0}\n",
			i, 64+32*(i%3), 24+8*(i%3), i/3%12, ratio)
	}
	d.sometimes(2, "aggregates:\n  - {name: even, hosts: [h*0, h*2, h*4, h*6, h*8], metadata: {availability_zone: even}}\n")
	d.add("flavors:\n")
	for _, flavor := range [][2]int{{1, 2}, {2, 4}, {4, 4}, {2, 8}, {4, 16}, {8, 24}} {
		d.add("  - {name: c%d.r%d, vcpus: %[1]d, ram_mb: %[3]d}\n", flavor[0], flavor[1], 1024*flavor[1])
	}
	d.add("server_groups:\n")
	for i := range groups {
		d.add("  - {name: g%d, policy: %s}\n", i, pick(d, "anti-affinity", "anti-affinity", "soft-anti-affinity"))
	}
	d.add("instances:\n")
	for i := range hosts {
		for j := range 3 + i%3 {
			d.add("  - {name: vm%d-%d, host: h%[1]d, project: p%[3]d, flavor: %[4]s}\n", i, j, d.IntN(5), pick(d, "c1.r2", "c2.r4", "c4.r4", "c2.r8"))
		}
		d.add("  - {name: large%d, host: h%[1]d, flavor: %s", i, pick(d, "c2.r8", "c4.r16", "c4.r16", "c8.r24"))
		if i < 3*groups {
			d.add(", group: g%d", i%groups)
		}
		d.add("}\n")
	}
	text := d.take()
	d.sometimes(4, "[filter_scheduler]\nram_weight_multiplier = -1\ncpu_weight_multiplier = -1\n")
	return Load(t, text, d.take(), "requests: [{name: small, flavor: c2.r4}, {name: big, flavor: c4.r16}]\n")
}
