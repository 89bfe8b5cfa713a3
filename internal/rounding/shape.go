package rounding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// Rate says how sizes are compared. It is a round figure for what a hyper-converged node's parts
// cost, with CPUs overcommitted and disks replicated. It is fixed, so that import, which knows no
// node, maps a guest as size does.
const Rate = "1 vCPU counts as 4 GiB of RAM, or as 64 GiB of disk"

// The sides of a size. The root disk takes the most values, and joins is fastest with that side last.
const (
	swapMB = iota
	ephemeralGB
	vcpus
	ramMB
	rootGB
	sides
)

// size is a flavor's amounts.
type size [sides]int64

// unitCost is Rate, in MiB of RAM.
var unitCost = [sides]float64{vcpus: 4096, ramMB: 1, rootGB: 64, ephemeralGB: 64, swapMB: 64.0 / 1024}

func sizeOf(f *inventory.Flavor) size {
	return size{vcpus: f.VCPUs, ramMB: f.RAMMB, rootGB: f.DiskGB, ephemeralGB: f.EphemeralGB, swapMB: f.SwapMB}
}

func (s size) holds(other size) bool {
	for side := range s {
		if s[side] < other[side] {
			return false
		}
	}
	return true
}

// join is the smallest size that holds both.
func (s size) join(other size) size {
	for side := range s {
		s[side] = max(s[side], other[side])
	}
	return s
}

// cost leaves the root disk out for a guest that boots from a volume, since Nova does not make it.
func (s size) cost(fromVolume bool) (sum float64) {
	if fromVolume {
		s[rootGB] = 0
	}
	for side, amount := range s {
		sum += float64(amount) * unitCost[side]
	}
	return sum
}

// needOf is the least size that holds a guest.
func needOf(spec *inventory.Spec) size {
	need := sizeOf(spec.Flavor)
	if spec.BootFromVolume {
		need[rootGB] = 0
	}
	return need
}

// bindingSpecs are the extra specs that ask for hardware, or bear on where a guest may run.
func bindingSpecs(f *inventory.Flavor) map[string]string {
	specs := maps.Clone(f.ExtraSpecs)
	maps.DeleteFunc(specs, func(key, value string) bool { return !binds(key, value) })
	return specs
}

func binds(key, value string) bool {
	scope, name, scoped := strings.Cut(key, ":")
	switch {
	case !scoped: // two of Nova's filters read every such key
		return true
	case scope == "hw":
		anywhere := []string{
			"cpu_sockets", "cpu_cores", "cpu_threads", "cpu_max_sockets", "cpu_max_cores", "cpu_max_threads",
			"watchdog_action", "vif_multiqueue_enabled", "boot_menu", "serial_port_count", "pmu", "hide_hypervisor_id",
		}
		return !slices.Contains(anywhere, name) && (name != "cpu_policy" || value != "shared")
	}
	return strings.HasPrefix(scope, "resources") || strings.HasPrefix(scope, "trait") ||
		slices.Contains([]string{"aggregate_instance_extra_specs", "capabilities", "pci_passthrough", "accel", "os"}, scope)
}

// serves reports that a flavor's binding specs are the guest's own. It may add those that
// keep guests off special hosts, as a cloud's general flavors often do.
func serves(offered, wanted map[string]string) bool {
	for key, value := range wanted {
		if offered[key] != value {
			return false
		}
	}
	for key, value := range offered {
		if wanted[key] != value && value != "forbidden" && !strings.EqualFold(value, "false") {
			return false
		}
	}
	return true
}

// name is as in 4vcpu-8gb, or with a root disk 4vcpu-8gb-80gb.
func (s size) name() string {
	name := fmt.Sprintf("%dvcpu-%dmb", s[vcpus], s[ramMB])
	if s[ramMB]%1024 == 0 {
		name = fmt.Sprintf("%dvcpu-%dgb", s[vcpus], s[ramMB]/1024)
	}
	if s[rootGB] > 0 {
		name += fmt.Sprintf("-%dgb", s[rootGB])
	}
	return name
}
