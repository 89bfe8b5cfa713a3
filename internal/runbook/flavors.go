package runbook

import (
	"fmt"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/rounding"
)

// CreateFlavors gives the openstack client's command for each flavor that was proposed.
func CreateFlavors(r *rounding.Result) (commands []string) {
	if !r.Proposed {
		return nil
	}
	for _, f := range r.Flavors {
		command := fmt.Sprintf("openstack flavor create --vcpus %d --ram %d --disk %d", f.VCPUs, f.RAMMB, f.DiskGB)
		if f.EphemeralGB > 0 {
			command += fmt.Sprintf(" --ephemeral %d", f.EphemeralGB)
		}
		if f.SwapMB > 0 {
			command += fmt.Sprintf(" --swap %d", f.SwapMB)
		}
		for _, key := range slices.Sorted(maps.Keys(f.ExtraSpecs)) {
			command += " " + option("--property", render.Printable(key+"="+f.ExtraSpecs[key]))
		}
		commands = append(commands, command+" "+f.Name)
	}
	return commands
}
