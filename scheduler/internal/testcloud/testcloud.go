// Package testcloud makes clouds for tests: from text, or at random from a seed.
package testcloud

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
)

// Load reads an inventory and a nova.conf, and a workload unless that is empty.
func Load(t testing.TB, inventoryText, conf, workload string) *inventory.Cloud {
	t.Helper()
	files := func(name, text string) []inventory.File {
		if text == "" {
			return nil
		}
		return []inventory.File{{Name: name, Data: strings.NewReader(text)}}
	}
	cloud, err := inventory.Load(inventory.Input{
		Inventory: files("inventory.yaml", inventoryText), NovaConf: files("nova.conf", conf), Workload: files("workload.yaml", workload),
	})
	if err != nil {
		t.Fatalf("%v\n%s\n%s\n%s", err, inventoryText, conf, workload)
	}
	return cloud
}

type dice struct {
	*rand.Rand
	strings.Builder
}

func pick[T any](d *dice, options ...T) T { return options[d.IntN(len(options))] }

func (d *dice) add(format string, args ...any) { fmt.Fprintf(&d.Builder, format, args...) }

// sometimes adds the text one time in n.
func (d *dice) sometimes(n int, format string, args ...any) {
	if d.IntN(n) == 0 {
		d.add(format, args...)
	}
}

func (d *dice) take() string {
	defer d.Reset()
	return d.String()
}

// Random is a cloud that uses every kind of rule, with near ties and with negative
// and per-aggregate multipliers. Its Requests are one of each kind of guest.
func Random(t testing.TB, seed uint64, hosts int) *inventory.Cloud {
	t.Helper()
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 1))}
	d.hosts(hosts)
	d.aggregates(hosts)
	d.add(catalogue)
	for i := range hosts {
		d.add("  - {name: old%d, host: h%d, flavor: %s, count: %d}\n", i, d.IntN(hosts), pick(d, "m1.small", "m1.large", "swapper"), 1+d.IntN(3))
	}
	d.sometimes(4, "shared_pools: [{name: nfs, hosts: [h0, h1], resources: {DISK_GB: 900}}]\n")
	d.sometimes(4, "rules: {filters: [{name: own, expr: %q}]}\n", pick(d, "usage.guests < 9", "rack.guests < 30", "host.cores > 8 or guest.vcpus < 4"))
	text := d.take()
	d.conf()
	return Load(t, text, d.take(), workload)
}

func (d *dice) hosts(count int) {
	alike, withCeph := d.IntN(3) == 0, d.IntN(4) == 0
	d.add("hosts:\n")
	for i := range count {
		memory, cores := pick(d, 32768, 49152, 65536), pick(d, 8, 12, 16)
		if alike {
			memory, cores = 49152-d.IntN(3), 12
		}
		d.add("  - {name: h%d, memory_mb: %d, cores: %d, rack: r%d, ip: 192.0.2.%d, reserved_host_memory_mb: 512", i, memory, cores, i%3, i%250+1)
		d.add(", cpu_allocation_ratio: %s, ram_allocation_ratio: %s", pick(d, "2.0", "2.0", "3.3"), pick(d, "1.0", "1.0", "1.5"))
		if withCeph {
			d.add(", osds: 1, osd_size_gb: 1000, storage: %s", pick(d, "ceph", "ceph", "local"))
		}
		if !alike {
			d.extras(memory)
		}
		d.add("}\n")
	}
}

func (d *dice) extras(memory int) {
	d.sometimes(2, ", disk_gb: %d", pick(d, 300, 800, 2000))
	d.sometimes(12, ", enabled: false")
	d.sometimes(12, ", up: false")
	d.sometimes(3, ", traits: [CUSTOM_GOLD]")
	d.sometimes(8, ", io_ops: %d", 1+d.IntN(9))
	d.sometimes(10, ", failed_builds: %d", 1+d.IntN(3))
	d.sometimes(4, ", hypervisor: {type: QEMU, version: %d}", pick(d, 6002000, 8000000))
	d.sometimes(1, ", metrics: {cpu.percent: %d}", d.IntN(100))
	d.sometimes(4, ", pci: [{vendor_id: 10de, product_id: 1eb8, count: %d}]", 1+d.IntN(4))
	d.sometimes(4, ", providers: [{name: a%d, resources: {VGPU: 4}, traits: [CUSTOM_A]}, {name: b%[1]d, resources: {VGPU: 5}}]", d.Uint32())
	cell := fmt.Sprintf("{shared_cpus: 4, dedicated_cpus: %d, threads_per_core: 2, memory_mb: %d}", pick(d, 4, 6), memory/2)
	d.sometimes(3, ", numa: [%s, %[1]s]", cell)
}

func (d *dice) aggregates(hosts int) {
	d.add("aggregates:\n")
	for i, metadata := range []string{
		"availability_zone: az1", "tier: gold, max_instances_per_host: '7', ram_allocation_ratio: '0.9'",
		pick(d, "ram_weight_multiplier: '-2'", "cpu_weight_multiplier: '3'", "num_instances_weight_multiplier: '-1'", "note: none"),
		"filter_tenant_id: shop",
	} {
		var members []string
		for h := range hosts {
			if d.IntN(3) == 0 {
				members = append(members, fmt.Sprint("h", h))
			}
		}
		d.add("  - {name: a%d, hosts: [%s], metadata: {%s}}\n", i, strings.Join(members, ", "), metadata)
	}
}

func (d *dice) conf() {
	d.add("[filter_scheduler]\nenabled_filters = ComputeFilter,ComputeCapabilitiesFilter,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter")
	for filter := range strings.FieldsSeq(`NUMATopologyFilter PciPassthroughFilter JsonFilter SameHostFilter DifferentHostFilter
		AggregateInstanceExtraSpecsFilter AggregateMultiTenancyIsolation AggregateNumInstancesFilter IoOpsFilter SimpleCIDRAffinityFilter`) {
		d.sometimes(2, ",%s", filter)
	}
	for filter := range strings.FieldsSeq("CoreFilter RamFilter DiskFilter AggregateRamFilter TypeAffinityFilter NumInstancesFilter") {
		d.sometimes(6, ",%s", filter)
	}
	d.add("\nmax_instances_per_host = 12\n")
	for weigher := range strings.FieldsSeq("ram cpu disk num_instances hypervisor_version image_props") {
		d.sometimes(3, "%s_weight_multiplier = %s\n", weigher, pick(d, "-1", "0", "0.3", "5"))
	}
	d.add("[pci]\nalias = {\"name\": \"gpu\", \"vendor_id\": \"10de\", \"product_id\": \"1eb8\"}\n")
	d.sometimes(4, "[metrics]\nweight_setting = cpu.percent=-1.0\nrequired = %t\n", d.IntN(4) == 0)
}

const catalogue = `flavors:
  - {name: swapper, vcpus: 3, ram_mb: 1500, disk_gb: 10, ephemeral_gb: 5, swap_mb: 1536}
  - {name: gold, vcpus: 2, ram_mb: 4096, extra_specs: {"trait:CUSTOM_GOLD": required, "aggregate_instance_extra_specs:tier": gold}}
  - {name: roomy, vcpus: 1, ram_mb: 4096, extra_specs: {"capabilities:free_ram_mb": ">= 20000"}}
  - {name: pinned, vcpus: 2, ram_mb: 4096, extra_specs: {"hw:cpu_policy": dedicated}}
  - {name: gpu, vcpus: 2, ram_mb: 2048, extra_specs: {"pci_passthrough:alias": "gpu:1"}}
  - {name: vgpu, vcpus: 1, ram_mb: 1024, extra_specs: {"resources:VGPU": "2"}}
  - {name: vgpus, vcpus: 1, ram_mb: 1024, extra_specs: {"resources1:VGPU": "1", "resources2:VGPU": "2", group_policy: isolate}}
images: [{name: rhel, properties: {os_distro: rhel}}]
server_groups:
  - {name: apart, policy: anti-affinity, max_server_per_host: 2}
  - {name: together, policy: affinity}
  - {name: near, policy: soft-affinity}
  - {name: far, policy: soft-anti-affinity}
instances:
  - {name: anchor, host: h0, flavor: m1.tiny}
`

const workload = `requests:
  - {flavor: m1.small}
  - {flavor: m1.medium, project: shop, image: rhel}
  - {flavor: m1.large, boot_from_volume: true, volume_gb: 200}
  - {flavor: swapper, availability_zone: az1}
  - {flavor: gold}
  - {flavor: roomy}
  - {flavor: pinned}
  - {flavor: gpu}
  - {flavor: vgpu}
  - {flavor: vgpus}
  - {name: apart, flavor: m1.small, group: apart}
  - {name: together, flavor: m1.small, group: together}
  - {name: near, flavor: m1.medium, group: near}
  - {name: far, flavor: m1.medium, group: far}
  - {name: beside, flavor: m1.medium, hints: {same_host: [anchor]}}
  - {name: away, flavor: m1.medium, hints: {different_host: [anchor], build_near_host_ip: 192.0.2.1, cidr: /29}}
  - {name: asks, flavor: m1.medium, hints: {query: '["<", "$num_instances", 6]'}}
`
