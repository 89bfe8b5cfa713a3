package inventory

import (
	"cmp"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/internal/units"
)

// unlikelyRAMGB is a huge host in GiB and a small one in MiB, which is what Nova prints.
const unlikelyRAMGB = 32768

// maxHostDetails bounds the traits, cells and so on of all hosts, which count multiplies.
const maxHostDetails = 20_000_000

// kvmOnX86 is the supported_instances of a host that lists none.
var kvmOnX86 = [][3]string{{"x86_64", "kvm", "hvm"}, {"x86_64", "qemu", "hvm"}}

func (r *resolver) addHosts(entries []*document.Host) {
	r.hosts = make(map[string]*Host, len(entries))
	someOSDs := slices.ContainsFunc(entries, func(e *document.Host) bool { return e.Count == nil && (or(e.OSDs, 0) > 0 || len(e.Disks) > 0) })
	details, disks := 0, r.newDiskResolver()
	for _, e := range entries {
		if details += len(e.Traits) + len(e.SupportedInstances) + 4*(len(e.Resources)+len(e.OtherUsage)+len(e.PCI)) + 16*(len(e.NUMA)+len(e.Providers)); details > maxHostDetails {
			r.problems.Addf(e.At(), "the hosts have too many traits, resources, NUMA nodes and devices in all")
			return
		}
		h := r.host(e, disks)
		r.hosts[h.Name] = h
		if e.Count != nil {
			h.Index, r.cloud.Templates = -1, append(r.cloud.Templates, h)
		} else {
			h.Index, r.cloud.Hosts = len(r.cloud.Hosts), append(r.cloud.Hosts, h)
		}
		if or(e.RAMGB, 0) >= unlikelyRAMGB {
			r.hostWarnings.About(h.Name, "ram_gb gives 32 TiB or more to {}; if the figure is in MiB, write it as memory_mb")
		}
		if someOSDs && !h.OnCeph && r.storage(e) == "" {
			r.hostWarnings.About(h.Name, "guests' disks are taken to be local on {}, with no OSDs and no storage key; set storage: ceph or storage: local")
		}
	}
}

func (r *resolver) host(e *document.Host, disks *diskResolver) *Host {
	ceph, hypervisor := r.cloud.stated.Ceph, or(e.Hypervisor, document.Hypervisor{})
	h := &Host{
		own: e, release: r.cloud.Release, Name: e.Name, At: e.At(), Nodename: cmp.Or(e.Nodename, e.Name), Cell: e.Cell,
		DiskGB: or(e.DiskGB, 0), HasDisk: e.DiskGB != nil,

		OSDsDown: int(or(e.OSDsDown, 0)),
		osdRAMGB: cmp.Or(e.OSDRAMGB, ceph.OSDRAMGB), osdCores: cmp.Or(e.OSDCores, ceph.OSDCores),
		OSDMemoryTargetGB: or(cmp.Or(e.OSDMemoryTargetGB, ceph.OSDMemoryTargetGB), 0),

		Enabled: or(e.Enabled, true), Up: or(e.Up, true), Rack: e.Rack, IP: e.IP, Labels: e.Labels,
		Zone: r.cloud.Conf.DefaultAvailabilityZone,

		Traits:     r.traits(&e.Entry, e.Traits),
		Resources:  r.classes(&e.Entry, "resources", e.Resources),
		OtherUsage: r.classes(&e.Entry, "other_usage", e.OtherUsage),

		HypervisorType: cmp.Or(hypervisor.Type, "QEMU"), HypervisorVersion: or(hypervisor.Version, 7002000),
		SupportedInstances: r.supportedInstances(e), CPUInfo: e.CPUInfo, CPUConfig: r.cpuConfig(e), Metrics: e.Metrics,
		IOOps: int(or(e.IOOps, 0)), FailedBuilds: int(or(e.FailedBuilds, 0)),

		Price: or(e.Price, 0), Watts: or(e.Watts, 0),
	}
	disks.addDisks(h, e)
	if _, err := netip.ParseAddr(e.IP); e.IP != "" && err != nil {
		r.problems.Addf(e.KeyAt("ip"), "ip: %s is not an IP address", diag.Quote(e.IP))
	}
	for _, p := range e.Providers {
		h.Providers = append(h.Providers, Provider{p.Name, r.classes(&p.Entry, "resources", p.Resources), r.traits(&p.Entry, p.Traits)})
	}
	for _, cell := range e.NUMA {
		h.NUMA = append(h.NUMA, r.numaCell(cell))
	}
	for _, pool := range e.PCI {
		h.PCI = append(h.PCI, r.pciPool(pool, len(h.NUMA)))
	}
	switch sized := r.size(h, e); {
	case h.StorageOnly():
		h.Settings = h.configuredSettings(r.cloud.Conf)
	case sized:
		if whyNot := h.applyCPUSets(r.cloud.Conf.CPUSets); whyNot != "" {
			r.hostWarnings.About(h.Name, "nova.conf's cpu_shared_set, cpu_dedicated_set or vcpu_pin_set is not applied to {}, "+whyNot)
		}
		r.sized = append(r.sized, h)
	}
	return h
}

// cpuConfig lays the host's own options over nova.conf's.
func (r *resolver) cpuConfig(e *document.Host) nova.CPUConfig {
	config := r.cloud.Conf.Libvirt.CPU
	config.Mode = cmp.Or(e.CPUMode, config.Mode)
	if e.CPUModels != nil {
		if config.Models = e.CPUModels; config.Mode != "custom" && len(e.CPUModels) > 0 {
			r.problems.Addf(e.KeyAt("cpu_models"), "cpu_models: Nova takes these only with cpu_mode: custom")
		}
	}
	if e.CPUExtraFlags != nil {
		config.ExtraFlags = e.CPUExtraFlags
	}
	return config
}

// storage is where the host or else nova.conf puts guests' disks; it is empty if neither says.
func (r *resolver) storage(e *document.Host) string {
	switch kind := r.cloud.Conf.Libvirt.ImagesType; {
	case e.Storage != "" || kind == "" || kind == "default":
		return e.Storage
	case kind == "rbd":
		return "ceph"
	}
	return "local"
}

// size sets a host's RAM and CPUs, and reports whether it has both.
func (r *resolver) size(h *Host, e *document.Host) bool {
	var cellsMB int64
	for _, cell := range h.NUMA {
		cellsMB += cell.MemoryMB
		h.SharedCPUs += int64(cell.SharedCPUs)
		h.DedicatedCPUs += int64(cell.DedicatedCPUs)
	}
	h.MemoryMB = or(e.MemoryMB, int64(or(e.RAMGB, float64(cellsMB)/1024)*1024))
	h.Cores = or(e.Cores, h.SharedCPUs+h.DedicatedCPUs)
	if len(h.NUMA) == 0 {
		h.SharedCPUs, h.DedicatedCPUs = h.Cores, listedPCPUs(e)
	} else if pcpus, given := h.Resources[PCPU]; given && pcpus != h.DedicatedCPUs {
		r.problems.Addf(e.KeyAt("resources"), "resources: PCPU is %d, but the dedicated_cpus under numa add up to %d", pcpus, h.DedicatedCPUs)
	}
	delete(h.Resources, PCPU)
	for _, own := range [][2]string{{VCPU, "cores"}, {MemoryMB, "memory_mb"}, {DiskGB, "disk_gb"}} {
		if _, given := h.Resources[own[0]]; given {
			r.problems.Addf(e.KeyAt("resources"), "resources: give %s as the host's %s instead", own[0], own[1])
		}
	}
	if e.Enabled == nil && e.Cores != nil && h.OSDs > 0 && h.SharedCPUs+h.DedicatedCPUs == 0 {
		h.Enabled = false // it runs no nova-compute
	}
	if r.cephOnly || e.Cores != nil && h.StorageOnly() {
		return true
	}
	var missing []string
	if h.MemoryMB == 0 {
		missing = append(missing, "ram_gb")
	}
	if h.SharedCPUs+h.DedicatedCPUs == 0 {
		missing = append(missing, "cores")
	}
	if len(missing) > 0 && !e.Flawed() {
		r.incompleteHost(e, missing, h.OSDs > 0)
	}
	return len(missing) == 0 && !e.Flawed()
}

// listedPCPUs is PCPU under resources, which a Host holds as DedicatedCPUs.
func listedPCPUs(e *document.Host) (count int64) {
	for class, amount := range e.Resources {
		if strings.EqualFold(class, PCPU) {
			count += amount
		}
	}
	return count
}

// incompleteHost suggests a near name where both sizes are missing, since the entry may be meant to change that host.
func (r *resolver) incompleteHost(e *document.Host, missing []string, hasOSDs bool) {
	if !r.isFirst("incomplete", e.At().String()) {
		return
	}
	problem := e.At().Problemf("host %s has no %s", diag.Quote(e.Name), strings.Join(missing, " and no "))
	if len(missing) > 1 {
		problem.Fix = diag.DidYouMean(e.Name, r.cloud.allHostNames())
	} else if hasOSDs && missing[0] == "cores" && e.Cores == nil {
		problem.Fix = "give its logical CPUs, or cores: 0 if it runs no guests"
	}
	r.problems.Add(problem)
}

func (r *resolver) supportedInstances(e *document.Host) [][3]string {
	if e.SupportedInstances == nil {
		return kvmOnX86
	}
	triples := make([][3]string, 0, len(e.SupportedInstances))
	for _, triple := range e.SupportedInstances {
		if len(triple) != 3 {
			r.problems.Addf(e.KeyAt("supported_instances"), "supported_instances must list triples, as in [[x86_64, kvm, hvm]]")
			continue
		}
		triples = append(triples, [3]string(triple))
	}
	return triples
}

func (r *resolver) numaCell(e *document.NUMACell) NUMACell {
	cell := NUMACell{
		SharedCPUs: int(or(e.SharedCPUs, 0)), DedicatedCPUs: int(or(e.DedicatedCPUs, 0)),
		ThreadsPerCore: int(or(e.ThreadsPerCore, 1)), MemoryMB: or(e.MemoryMB, 0),
	}
	var hugeKiB float64
	for _, size := range slices.Sorted(maps.Keys(e.HugePages)) {
		kib, err := units.WholeSize(size, units.InKiB)
		if err != nil || kib <= 4 || kib&(kib-1) != 0 {
			r.problems.Addf(e.KeyAt("hugepages"), "hugepages: %s is not the size of a huge page; write it as 2MB or 1GB", diag.Quote(size))
			continue
		}
		if cell.HugePages == nil {
			cell.HugePages = map[int64]int64{}
		}
		cell.HugePages[kib] += e.HugePages[size]
		hugeKiB += float64(kib) * float64(e.HugePages[size])
	}
	if hugeKiB > float64(cell.MemoryMB*1024) && !e.Flawed() {
		r.problems.Addf(e.KeyAt("hugepages"), "hugepages take %.0f MiB, more than the NUMA node's memory_mb of %d, which includes them", hugeKiB/1024, cell.MemoryMB)
	}
	return cell
}

var pciID = regexp.MustCompile(`^[0-9a-f]{1,4}$`)

func (r *resolver) pciPool(e *document.PCIPool, cells int) PCIPool {
	id := func(key, text string) string {
		digits := strings.TrimPrefix(strings.ToLower(text), "0x")
		if !pciID.MatchString(digits) {
			if !e.Flawed() {
				r.problems.Addf(e.KeyAt(key), "%s: %s is not four hex digits", key, diag.Quote(text))
			}
			return ""
		}
		return strings.Repeat("0", 4-len(digits)) + digits
	}
	pool := PCIPool{
		VendorID: id("vendor_id", e.VendorID), ProductID: id("product_id", e.ProductID),
		DeviceType: cmp.Or(e.DeviceType, "type-PCI"), Count: int(or(e.Count, 1)), NUMANode: int(or(e.NUMANode, -1)),
	}
	if cells > 0 && pool.NUMANode >= cells {
		r.problems.Addf(e.KeyAt("numa_node"), "numa_node: %d is not one of the host's NUMA nodes, 0 to %d", pool.NUMANode, cells-1)
	}
	return pool
}
