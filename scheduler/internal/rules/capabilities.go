package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

const capabilitiesScope = "capabilities"

// capability is one extra spec that ComputeCapabilitiesFilter compares with a host.
type capability struct {
	attribute
	name        string
	path        []string
	requirement string
}

func (c capability) on(h *state.Host) (text string, present bool) {
	if c.get == nil {
		return "", false
	}
	value := c.at(h, c.path)
	return attributeText(value, c.path), value != nil
}

func (c capability) unmetBy(h *state.Host) bool {
	text, present := c.on(h)
	return !present || !matches(text, c.requirement)
}

func bindCapabilities(b *binding) (state.Check, error) {
	wanted, err := b.capabilities()
	if len(wanted) == 0 {
		return nil, err
	}
	scope := state.Facts
	for _, c := range wanted {
		scope = max(scope, c.scope)
	}
	unmet := func(h *state.Host) int {
		return slices.IndexFunc(wanted, func(c capability) bool { return c.unmetBy(h) })
	}
	return b.stepwiseWithin(scope, b.Flavor, func(h *state.Host) bool { return unmet(h) < 0 }, func(h *state.Host) state.Reason {
		i := unmet(h)
		if i < 0 {
			return state.Reason{}
		}
		c := wanted[i]
		reason := state.Reason{Detail: "reports no " + c.name, Fix: "relax the flavor's extra spec for " + c.name}
		if _, present := c.on(h); present {
			reason.Detail = "its " + c.name + " does not match " + c.requirement
		}
		return reason
	})
}

func (b *binding) capabilities() ([]capability, error) {
	var wanted []capability
	for _, key := range slices.Sorted(maps.Keys(b.Flavor.ExtraSpecs)) {
		path, requirement := strings.Split(key, ":"), b.Flavor.ExtraSpecs[key]
		switch {
		case key == "hw:maxphysaddr_bits" && b.state.Cloud.Release.Has(nova.AddressBits):
			path, requirement = []string{"cpu_info", "maxphysaddr", "bits"}, ">= "+requirement
		case len(path) > 1 && path[0] == capabilitiesScope:
			path = path[1:]
		case len(path) > 1 || !isAttribute(key):
			continue
		}
		if err := checkRequirement(b.Flavor, key); err != nil {
			return nil, err
		}
		field, known := attributeNamed(path[0])
		if path[0] == "service" && len(path) > 1 { // unlike JsonFilter, this filter cannot look inside it
			field, known = attribute{}, false
		}
		if !known {
			field.scope = state.Facts
			b.WarnOf("flavor", b.Flavor.Name, "no host here reports %s, so %s refuses them all", strings.Join(path, ":"), capabilitiesFilter)
		}
		wanted = append(wanted, capability{field, strings.Join(path, ":"), path[1:], requirement})
	}
	return wanted, nil
}

// isAttribute is also true of the fields of HostState that an inventory cannot describe.
func isAttribute(name string) bool {
	_, known := attributeNamed(name)
	return known || isWordOf(name, "uuid cell_uuid limits metrics aggregates instances numa_topology pci_stats updated")
}
