package tune

import (
	"fmt"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// usage is what Placement holds on one host, by resource class.
type usage map[string]int64

func usageOf(cloud *inventory.Cloud) ([]usage, error) {
	used := make([]usage, len(cloud.Hosts))
	for i, host := range cloud.Hosts {
		used[i] = usage{}
		maps.Copy(used[i], host.OtherUsage)
	}
	demands := map[inventory.Spec]map[string]int64{}
	for i := range cloud.Instances {
		guest := &cloud.Instances[i]
		if guest.Host == inventory.NoHost {
			continue
		}
		key := inventory.Spec{Flavor: guest.Flavor, Image: guest.Image, BootFromVolume: guest.BootFromVolume}
		if demands[key] == nil {
			demand, err := guest.Demand()
			if err != nil {
				return nil, fmt.Errorf("guest %s: %w", guest.Ref(), err)
			}
			demands[key] = demand.Total()
		}
		for class, amount := range demands[key] {
			used[guest.Host][class] += amount
		}
	}
	return used, nil
}

// pooledClasses is the set of host and class for which a shared pool lends room.
func pooledClasses(cloud *inventory.Cloud) map[[2]string]bool {
	pooled := map[[2]string]bool{}
	for _, pool := range cloud.Pools {
		for class := range pool.Resources {
			for _, host := range pool.Hosts {
				pooled[[2]string{host, class}] = true
			}
		}
	}
	return pooled
}

// capacity is how much of a class Placement admits on the host. It reports
// false where the host alone does not limit the class.
func (h hostAudit) capacity(class string) (int64, bool) {
	if h.pooled[[2]string{h.host.Name, class}] {
		return 0, false
	}
	capacity := h.host.Stock(class).Capacity()
	for _, provider := range h.host.Providers {
		capacity += provider.Resources[class]
	}
	return capacity, class != inventory.DiskGB || h.host.HasDisk
}

// lacksDevice finds a gap in the inventory: Placement lets no guest hold a class that its host does not offer.
func (h hostAudit) lacksDevice(class string) bool {
	capacity, _ := h.capacity(class)
	return capacity == 0 && !slices.Contains([]string{inventory.VCPU, inventory.MemoryMB, inventory.DiskGB}, class)
}

func (h hostAudit) checkOverfull() {
	for _, class := range slices.Sorted(maps.Keys(h.used)) {
		used := h.used[class]
		capacity, limits := h.capacity(class)
		if !limits || used <= capacity {
			continue
		}
		if h.lacksDevice(class) {
			h.remarks.add(h.host.Name, "guests hold %s, and the inventory lists none on the host. Give it under resources, or import Placement's inventories.", class)
			continue
		}
		finding := Finding{
			Kind: Overfull, Severity: Medium, Setting: class, Actual: used, Recommended: capacity,
			Summary: fmt.Sprintf("overfull: guests hold %s, and Nova allows %s", amount(class, used), amount(class, capacity)),
			Risk:    "Placement refuses every boot, resize and move that needs more of it here.",
			Fix:     fmt.Sprintf("Move at least %s of guests elsewhere; `novacalc balance --policy even` plans the moves.", amount(class, used-capacity)),
			size:    float64(used) / float64(capacity+1),
		}
		if class == inventory.MemoryMB {
			finding.Severity = High
			finding.Risk += " If the guests use all their memory, the kernel may kill one of them, or an OSD."
		}
		h.add(finding)
	}
}

// checkNewLimit finds a host that holds more than the advice would allow.
func (h hostAudit) checkNewLimit(class string, limit int64) {
	used := h.used[class]
	if used <= limit || limit >= h.host.Stock(class).Capacity() {
		return
	}
	change := "reserve"
	if class == inventory.VCPU {
		change = "CPU ratio"
	}
	h.add(Finding{
		Kind: OverNewLimit, Severity: Medium, Setting: class, Actual: used, Recommended: limit,
		Summary: fmt.Sprintf("guests hold %s, and the new %s allows %s", amount(class, used), change, amount(class, limit)),
		Risk:    "They will keep running under the new settings, and keep taking Ceph's share. No other guest will be admitted.",
		Fix:     fmt.Sprintf("Move at least %s of guests elsewhere; `novacalc balance --tuned --policy even` plans the moves.", amount(class, used-limit)),
		size:    float64(used) / float64(limit+1),
	})
}

func amount(class string, n int64) string {
	switch class {
	case inventory.MemoryMB:
		return gib(n)
	case inventory.VCPU:
		return count(n, "vCPU")
	case inventory.PCPU:
		return count(n, "pinned CPU")
	case inventory.DiskGB:
		return fmt.Sprintf("%d GiB of disk", n)
	}
	return fmt.Sprintf("%d %s", n, class)
}
