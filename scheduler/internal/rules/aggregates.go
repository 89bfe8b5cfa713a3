package rules

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// metadataValues are a key's values in all the host's aggregates, split on commas.
func metadataValues(h *state.Host, key string) []string {
	var values []string
	for _, aggregate := range h.Aggregates {
		if list, set := aggregate.Metadata[key]; set {
			for value := range strings.SplitSeq(list, ",") {
				values = append(values, strings.TrimSpace(value))
			}
		}
	}
	return values
}

// source says whether aggregate metadata may override a number of nova.conf's.
type source bool

const (
	confOnly     source = false
	perAggregate source = true
)

// numbers gives each host the smallest of its aggregates' values. One unreadable
// value means the fallback, as in validate_num_values.
func (s *Set) numbers(from source, key string, whole bool, fallback func(*state.Host) float64) []float64 {
	numbers := make([]float64, len(s.state.Hosts))
	for i, h := range s.state.Hosts {
		numbers[i] = math.Inf(1)
		for _, aggregate := range h.Aggregates {
			text, set := aggregate.Metadata[key]
			if !set || from == confOnly {
				continue
			}
			number, ok := pythonFloat(text)
			if !ok || math.IsInf(number, 0) || math.IsNaN(number) || whole && strings.ContainsAny(text, ".eE") {
				s.WarnOf("aggregate", aggregate.Name, "%s=%q is no number that Nova can read, so nova.conf's value applies to its hosts", key, text)
				numbers[i] = math.Inf(1)
				break
			}
			numbers[i] = min(numbers[i], number)
		}
		if math.IsInf(numbers[i], 1) {
			numbers[i] = fallback(h)
		}
	}
	return numbers
}

func pythonFloat(text string) (float64, bool) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !strings.ContainsAny(text, "xX")
}

const aggregateScope = "aggregate_instance_extra_specs"

func bindAggregateExtraSpecs(b *binding) (state.Check, error) {
	type extraSpec struct{ key, requirement string }
	var wanted []extraSpec
	for _, key := range slices.Sorted(maps.Keys(b.Flavor.ExtraSpecs)) {
		scope, name, scoped := strings.Cut(key, ":")
		if !scoped {
			name = key
		} else if scope != aggregateScope {
			continue
		}
		if err := checkRequirement(b.Flavor, key); err != nil {
			return nil, err
		}
		wanted = append(wanted, extraSpec{name, b.Flavor.ExtraSpecs[key]})
	}
	unmet := func(h *state.Host) int {
		return slices.IndexFunc(wanted, func(w extraSpec) bool {
			return !slices.ContainsFunc(metadataValues(h, w.key), func(value string) bool { return matches(value, w.requirement) })
		})
	}
	return b.fact(fmt.Sprintf("%q", wanted), func(h *state.Host) bool { return unmet(h) < 0 }, func(h *state.Host) state.Reason {
		i := unmet(h)
		pair := wanted[i].key + "=" + wanted[i].requirement
		return state.Reason{Detail: "in no aggregate with " + pair, Fix: "add it to an aggregate with " + pair}
	})
}

func bindImageIsolation(b *binding) (state.Check, error) {
	prefix := b.conf.Filter.ImageIsolationNamespace
	if prefix != "" {
		prefix += b.conf.Filter.ImageIsolationSeparator
	}
	properties := b.imageProperties(b.Image)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(properties)), func(key string) bool {
		return !strings.HasPrefix(key, prefix) || nova.IsUnset(key, properties[key])
	})
	clash := func(h *state.Host) int {
		return slices.IndexFunc(keys, func(key string) bool {
			allowed := metadataValues(h, key)
			return allowed != nil && !slices.Contains(allowed, properties[key])
		})
	}
	return b.fact(b.Image, func(h *state.Host) bool { return clash(h) < 0 }, func(h *state.Host) state.Reason {
		i := clash(h)
		return state.Reason{
			Detail: fmt.Sprintf("its aggregates want %s=%s, and the image has %s", keys[i], strings.Join(metadataValues(h, keys[i]), ","), properties[keys[i]]),
			Fix:    fmt.Sprintf("add %s to its aggregate's %s", properties[keys[i]], keys[i]),
		}
	})
}

func bindTenancy(b *binding) (state.Check, error) {
	project := b.Project
	owners := share(b, nil, func() [][]string {
		owners := make([][]string, len(b.state.Hosts))
		for i, h := range b.state.Hosts {
			for _, aggregate := range h.Aggregates {
				for key := range aggregate.Metadata {
					if key == tenantPrefix || strings.HasPrefix(key, tenantPrefix) &&
						b.relies(nova.TenantKeyPrefix, "AggregateMultiTenancyIsolation reads keys such as "+key) {
						owners[i] = append(owners[i], metadataValues(h, key)...)
					}
				}
			}
		}
		return owners
	})
	return b.fact(project,
		func(h *state.Host) bool { return owners[h.Index] == nil || slices.Contains(owners[h.Index], project) },
		because("add "+project+" to its aggregate's filter_tenant_id", "kept for projects other than %s", project))
}

func bindAggregateFlavors(b *binding) (state.Check, error) {
	flavor := b.Flavor.Name
	return b.fact(flavor, func(h *state.Host) bool {
		allowed := metadataValues(h, "instance_type")
		return allowed == nil || slices.Contains(allowed, flavor)
	}, because("add "+flavor+" to its aggregate's instance_type", "kept for flavors other than %s", flavor))
}

func bindZoneFilter(b *binding) (state.Check, error) {
	zone, isDefault := b.Zone, b.Zone == b.conf.DefaultAvailabilityZone
	if zone == "" {
		return nil, nil
	}
	return b.fact(zone, func(h *state.Host) bool {
		zones := metadataValues(h, zoneKey)
		return slices.Contains(zones, zone) || zones == nil && isDefault
	}, because("ask for another zone, or none", "not in zone %s", zone))
}
