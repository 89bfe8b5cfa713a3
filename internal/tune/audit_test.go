package tune_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/inventory"
)

func load(text, conf string, precedence inventory.Precedence) *inventory.Cloud {
	in := inventory.Input{Inventory: []inventory.File{{Name: "cloud.yaml", Data: strings.NewReader(text)}}, Precedence: precedence}
	if conf != "" {
		in.NovaConf = []inventory.File{{Name: "nova.conf", Data: strings.NewReader(conf)}}
	}
	cloud, err := inventory.Load(in)
	if err != nil {
		log.Panic(err)
	}
	return cloud
}

func ExampleAudit() {
	cloud := load("hosts: [{name: hci, ram_gb: 256, cores: 56, osds: 10, cpu_allocation_ratio: 8.2}]", "", inventory.AsConfigured)
	report, err := tune.Audit(cloud, tune.AuditOptions{Margin: tune.DefaultMargin})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Printf("%s: %s\n%s\n", finding.Host, finding.Summary, finding.Risk)
	}
	// Output:
	// hci: reserved_host_memory_mb is 512, and should be 75000
	// Nova admits 127 guests of 2 GiB. The host then needs 331.4 GiB, and has 256 GiB: 254 GiB for guests, 48 for OSDs, 4 for the operating system and 25.4 for the guests' overhead.
}

func TestFindings(t *testing.T) {
	const (
		node     = "ram_gb: 256, cores: 56, osds: 10"
		tuned    = node + ", reserved_host_memory_mb: 75000, cpu_allocation_ratio: 8.214286"
		plain    = "ram_gb: 256, cores: 56"
		pages    = ", numa: [{shared_cpus: 56, memory_mb: 262144, hugepages: {1GB: 180}}]"
		gpuGuest = `instances: [{name: g, host: a, flavor: {vcpus: 1, ram_mb: 2048, extra_specs: {"resources:VGPU": "2"}}}]`
		pair     = "hosts: [{name: a, ram_gb: 64, cores: 8}, {name: b, ram_gb: 64, cores: 8}]\n"
	)
	host := func(keys string) string { return "hosts: [{name: a, " + keys + "}]\n" }
	guests := func(n int, flavor string) string {
		return fmt.Sprintf("instances: [{name: g, count: %d, host: a, flavor: %s}]\n", n, flavor)
	}
	for name, c := range map[string]struct {
		cloud, conf string
		want        []string // severity, kind, host, setting, actual, recommended
	}{
		"tuned":                          {cloud: host(tuned)},
		"within tolerance":               {cloud: host(node + ", reserved_host_memory_mb: 73000, cpu_allocation_ratio: 8")},
		"no OSDs, and no settings known": {cloud: host(plain)},
		// 114 guests of 2.2 GiB fit in 252, and leave 22.8 + 4 GiB to reserve.
		"no OSDs, and Nova's reserve": {cloud: host(plain + ", reserved_host_memory_mb: 512"), want: []string{
			"high reserved-memory a reserved_host_memory_mb 512 27444"}},
		"no OSDs, and a RAM ratio": {cloud: host(plain + ", reserved_host_memory_mb: 32768, ram_allocation_ratio: 1.5"), want: []string{
			"high ram-ratio a ram_allocation_ratio 1.5 1"}},
		// 31 x 8.2 + 4 = 258.2 GiB; 30 guests take 10 GiB beside their own.
		"no OSDs, and only the overhead unreserved": {cloud: host(plain+", reserved_host_memory_mb: 4096") + guests(1, "m1.large"), want: []string{
			"low reserved-memory a reserved_host_memory_mb 4096 10240"}},
		// 91 x 2.2 + 48 + 4 + 9 = 261.2 GiB; 88 guests fit, and 56 - 14 cores are left. One host cannot hold three copies.
		"a monitor": {cloud: host(tuned) + "ceph: {mons: [a]}", want: []string{
			"high reserved-memory a reserved_host_memory_mb 75000 80487", "high ceph-cannot-heal  failure_domain host <nil>",
			"low cpu-ratio a cpu_allocation_ratio 8.214286 7.5"}},
		// (256 - 133.1) x 1.5 admits 92 guests, which need 254.4 GiB.
		"a reserve that makes up for the ratio": {cloud: host(node + ", reserved_host_memory_mb: 136300, ram_allocation_ratio: 1.5, cpu_allocation_ratio: 8.2"), want: []string{
			"low reserved-memory a reserved_host_memory_mb 136300 75000", "low ram-ratio a ram_allocation_ratio 1.5 1"}},
		// 91 guests of 1 vCPU take 9.1 cores, whatever the ratio.
		"RAM runs out before the cores": {cloud: host(node+", reserved_host_memory_mb: 75000, cpu_allocation_ratio: 16") + guests(5, "m1.small"), want: []string{
			"low cpu-ratio a cpu_allocation_ratio 16 8.214286"}},
		"OSDs with cores of their own": {cloud: host(node + ", reserved_host_memory_mb: 75000, cpu_allocation_ratio: 16"),
			conf: "[compute]\ncpu_shared_set = 10-55\n", want: []string{"low cpu-ratio a cpu_allocation_ratio 16 10"}},
		"NVMe on the ratio for disks": {cloud: host(tuned + ", osd_type: nvme"), want: []string{
			"high cpu-ratio a cpu_allocation_ratio 8.214286 2.857143"}},
		"huge pages that the guests use": {cloud: host(tuned+pages) + "instances: [{name: g, count: 5, host: a, flavor: {vcpus: 1, ram_mb: 2048, extra_specs: {'hw:mem_page_size': large}}}]"},
		"huge pages that they do not": {cloud: host(tuned+pages) + guests(5, "m1.small"), want: []string{
			"high huge-pages a hugepages_mb 184320 3891"}},
		"orphans": {cloud: host(tuned+", other_usage: {VCPU: 12, MEMORY_MB: 24576, DISK_GB: -1}") + guests(1, "m1.small"), want: []string{
			"medium orphaned-allocation a other_usage 12 vCPUs, 24576 MiB of RAM <nil>"}},
		"usage in place of a guest list": {cloud: host(tuned + ", other_usage: {VCPU: 12}")},
		"storage only":                   {cloud: host("cores: 0, osds: 24, enabled: false")},
		"Nova's defaults": {cloud: host(node), want: []string{
			"high reserved-memory a reserved_host_memory_mb 512 75000", "low cpu-ratio a cpu_allocation_ratio 4 8.214286"}},
		"too careful, too bold": {cloud: host(node + ", reserved_host_memory_mb: 100000, cpu_allocation_ratio: 16"), want: []string{
			"high cpu-ratio a cpu_allocation_ratio 16 8.214286", "low reserved-memory a reserved_host_memory_mb 100000 75000"}},
		"a RAM ratio eats the reserve": {cloud: host(tuned + ", ram_allocation_ratio: 1.5"), want: []string{
			"high ram-ratio a ram_allocation_ratio 1.5 1"}},
		"cores reserved twice": {cloud: host(tuned + ", reserved_host_cpus: 10"), want: []string{
			"low cores-reserved-twice a reserved_host_cpus 10 0"}},
		"cores reserved once": {cloud: host(node + ", reserved_host_memory_mb: 75000, reserved_host_cpus: 10, cpu_allocation_ratio: 10")},
		"cores outside the set too": {cloud: host(tuned), conf: "[compute]\ncpu_shared_set = 10-55\n", want: []string{
			"low cores-reserved-twice a cpu_allocation_ratio 8.214286 10"}},
		"cores outside the set alone": {cloud: host(node + ", reserved_host_memory_mb: 75000, cpu_allocation_ratio: 10"),
			conf: "[compute]\ncpu_shared_set = 10-55\n"},
		"an import counts only the set": {cloud: host("ram_gb: 256, cores: 46, osds: 10, reserved_host_memory_mb: 75000, cpu_allocation_ratio: 10"),
			conf: "[compute]\ncpu_shared_set = 10-55\n"},
		"no ratio above 16 is advised": {cloud: "guest: {cpu_util: 0.02}\n" + host(tuned), want: []string{
			"low cpu-ratio a cpu_allocation_ratio 8.214286 16"}},
		"too small": {cloud: host("ram_gb: 256, cores: 8, osds: 10, reserved_host_memory_mb: 75000, cpu_allocation_ratio: 1"), want: []string{
			"high host-too-small a osds 10 <nil>"}},
		"huge pages": {cloud: host(tuned + ", numa: [{shared_cpus: 56, memory_mb: 262144, hugepages: {1GB: 240}}]"), want: []string{
			"high huge-pages a hugepages_mb 245760 190259"}},
		"exactly full": {cloud: host(tuned) + "instances: [{name: g, count: 91, host: a, flavor: m1.small}]"},
		"overfull": {cloud: host(tuned) + "instances: [{name: g, count: 92, host: a, flavor: m1.small}]", want: []string{
			"high overfull a MEMORY_MB 188416 187144"}},
		"overfull without OSDs": {cloud: host("ram_gb: 64, cores: 1, disk_gb: 90") + "instances: [{name: g, count: 5, host: a, flavor: m1.small}]", want: []string{
			"medium overfull a DISK_GB 100 90", "medium overfull a VCPU 5 4"}},
		"devices that are not listed": {cloud: host(tuned) + gpuGuest},
		"too few devices":             {cloud: host(tuned+", resources: {VGPU: 1}") + gpuGuest, want: []string{"medium overfull a VGPU 2 1"}},
		"over the new reserve": {cloud: host(node+", cpu_allocation_ratio: 8.2") + "instances: [{name: g, count: 100, host: a, flavor: m1.small}]", want: []string{
			"high reserved-memory a reserved_host_memory_mb 512 75000", "medium over-new-limit a MEMORY_MB 204800 187144"}},
		"a ratio on an aggregate": {cloud: host(tuned) + "aggregates: [{name: x, hosts: [a], metadata: {ram_allocation_ratio: '2'}}]", want: []string{
			"medium aggregate-ratio a metadata.ram_allocation_ratio 2 <nil>"}},
		"broken groups": {cloud: pair + `
server_groups:
  - {name: apart, policy: anti-affinity}
  - {name: pairs, policy: anti-affinity, max_server_per_host: 2}
  - {name: soft, policy: soft-anti-affinity}
  - {name: close, policy: affinity}
instances:
  - {name: x, count: 2, host: a, flavor: m1.tiny, group: apart}
  - {name: p, count: 2, host: a, flavor: m1.tiny, group: pairs}
  - {name: s, count: 2, host: a, flavor: m1.tiny, group: soft}
  - {name: c, host: a, flavor: m1.tiny, group: close}
  - {name: d, count: 2, host: b, flavor: m1.tiny, group: close}`, want: []string{
			"medium broken-group a server_group.apart 2 1", "medium broken-group a server_group.close 2 1"}},
		"smaller, busier guests": {cloud: host(tuned) + "instances: [{name: g, count: 9, host: a, flavor: m1.tiny, cpu_util: 0.4}]", want: []string{
			"high reserved-memory a reserved_host_memory_mb 75000 143000", "high cpu-ratio a cpu_allocation_ratio 8.214286 2.053571"}}, // 30 + 226 / 2 GB; 46 / 0.4 / 56
		"larger guests": {cloud: host(tuned) + "instances: [{name: g, count: 5, host: a, flavor: m1.large}]", want: []string{
			"low reserved-memory a reserved_host_memory_mb 75000 58164"}}, // 24 guests: 52 + 4.8 GiB
		// 127 x 4.2 + 4 = 537.4 GiB now.
		"no OSDs, and over its RAM now": {cloud: host("ram_gb: 512, cores: 128, reserved_host_memory_mb: 512") + guests(127, "m1.medium"), want: []string{
			"high reserved-memory a reserved_host_memory_mb 512 28673", "medium over-new-limit a MEMORY_MB 520192 495615"}},
		"too few guests to tell": {cloud: host(tuned) + "instances: [{name: g, host: a, flavor: m1.large}]"},
	} {
		// However the cloud was loaded, only real settings count.
		for _, precedence := range []inventory.Precedence{inventory.AsConfigured, inventory.FillIn} {
			report, err := tune.Audit(load(c.cloud, c.conf, precedence), tune.AuditOptions{Margin: tune.DefaultMargin})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s %s %s %s %v %v", f.Severity, f.Kind, f.Host, f.Setting, f.Actual, f.Recommended))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}

func randomCloud(hosts, guestsEach int) string {
	random := rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	text.WriteString("guest: {ram_gb: 4, cpu_util: 0.14}\nhosts:\n")
	for i := range hosts {
		fmt.Fprintf(&text, "  - {name: h%d, memory_mb: %d, cores: %d, osds: %d, osd_ram_gb: %d}\n",
			i, 200000+random.IntN(800000), 32+random.IntN(200), 1+random.IntN(20), 3+i%3)
	}
	text.WriteString("instances:\n")
	for i := range hosts {
		fmt.Fprintf(&text, "  - {name: g%d, count: %d, host: h%[1]d, flavor: m1.medium}\n", i, guestsEach)
	}
	return text.String()
}

func TestAdviceIsWhatLoadFillsInAndWhatAuditWants(t *testing.T) {
	cloud := load(randomCloud(200, 1), "", inventory.Tuned)
	advice, err := tune.Advise(cloud, tune.Options{})
	if err != nil {
		t.Fatal(err)
	}
	applied := "guest: {ram_gb: 4, cpu_util: 0.14}\nhosts:\n"
	for i, host := range cloud.Hosts {
		got, s := advice.Hosts[i], host.Settings
		if got.ReservedHostMemoryMB != s.ReservedMemoryMB.Value || got.CPUAllocationRatio != s.CPURatio.Value {
			t.Errorf("%s: advice %+v, but Load gives %+v", host.Name, got, s)
		}
		// Placement stores ratios in 32 bits.
		applied += fmt.Sprintf("  - {name: %s, memory_mb: %d, cores: %d, osds: %d, osd_ram_gb: %d, reserved_host_memory_mb: %d, cpu_allocation_ratio: %g}\n",
			host.Name, host.MemoryMB, host.Cores, host.OSDs, 3+i%3, got.ReservedHostMemoryMB, float64(float32(got.CPUAllocationRatio)))
	}
	report, err := tune.Audit(load(applied, "", inventory.AsConfigured), tune.AuditOptions{})
	if err != nil || len(report.Findings) > 0 {
		t.Errorf("after tuning: %+v, %v", report.Findings, err)
	}
}

// The oracle is the arithmetic of a full host: OSDs at 4.8 GiB, 4 for the system and 0.2 a guest.
func TestGuidancePassesAndOvercommittedHostsFail(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	for range 300 {
		ramGB, osds, guestGB := pick(128, 192, 256, 384, 512, 1024), 1+random.IntN(12), pick(1, 2, 4, 8, 16, 32)
		cloud := func(profile, keys string) *inventory.Cloud {
			return load(fmt.Sprintf("profile: %s\nguest: {ram_gb: %d}\nhosts: [{name: a, ram_gb: %d, cores: 128, osds: %d, osd_type: %s%s}]",
				profile, guestGB, ramGB, osds, []string{"hdd", "ssd", "nvme"}[osds%3], keys), "", inventory.AsConfigured)
		}
		fails := func(reserveMB int64, cpuRatio, ramRatio float64) bool {
			keys := fmt.Sprintf(", reserved_host_memory_mb: %d, cpu_allocation_ratio: %g, ram_allocation_ratio: %g", reserveMB, cpuRatio, ramRatio)
			report, err := tune.Audit(cloud("auto", keys), tune.AuditOptions{Margin: tune.DefaultMargin})
			if err != nil {
				t.Fatal(err)
			}
			return report.Fails(tune.Medium)
		}
		for _, profile := range []string{"auto", "tripleo", "ceph"} {
			advice, err := tune.Advise(cloud(profile, ""), tune.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if host := advice.Hosts[0]; host.OK && fails(host.ReservedHostMemoryMB, host.CPUAllocationRatio, 1) {
				t.Errorf("%d GiB, %d OSDs, guests of %d: the %s profile's %+v fails", ramGB, osds, guestGB, profile, host)
			}
		}
		reserveMB, ramRatio := random.IntN(ramGB*512), float64(pick(9, 10, 10, 15))/10
		admitted := int(float64(ramGB*1024-reserveMB)*ramRatio) / (guestGB * 1024)
		overTenths := admitted*(10*guestGB+2) + osds*48 + 40 - 10*ramGB
		// Up to 4 GiB over, the answer depends on whether the reserve is Red Hat's.
		if got := fails(int64(reserveMB), 1, ramRatio); overTenths <= 0 && got || overTenths > 40 && !got {
			t.Errorf("%d GiB, %d OSDs, guests of %d, reserve %d, ratio %g: %d tenths of a GiB over, but fails is %v",
				ramGB, osds, guestGB, reserveMB, ramRatio, overTenths, got)
		}
	}
}

func BenchmarkAudit5000HostsWith100000Guests(b *testing.B) {
	cloud := load(randomCloud(5000, 20), "", inventory.AsConfigured)
	for b.Loop() {
		if _, err := tune.Audit(cloud, tune.AuditOptions{Margin: tune.DefaultMargin}); err != nil {
			b.Fatal(err)
		}
	}
}
