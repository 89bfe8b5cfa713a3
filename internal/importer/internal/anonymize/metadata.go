package anonymize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/document"
)

const (
	aggregateScope    = "aggregate_instance_extra_specs:"
	capabilitiesScope = "capabilities:"
	tenantKey         = "filter_tenant_id"
)

var (
	// novaKeys are those whose values are in Nova's words, not the operator's.
	novaKeys = regexp.MustCompile(`^(hw[:_].*|quota:.*|os:.*|pci_passthrough:.*|capabilities:.*|(resources|trait)([0-9_-][^:]*)?:.*|` +
		`group_policy|os_(distro|type|version|secure_boot|require_quiesce)|img_(hv_.*|config_drive)|architecture|vm_mode|` +
		`hypervisor_(type|version|version_requires)|(cpu|ram|disk)_allocation_ratio|.*_weight_multiplier|max_(instances|io_ops)_per_host|` +
		`free_(ram|disk)_mb|total_usable_(ram_mb|disk_gb)|disk_mb_used|vcpus_(total|used)|num_(instances|io_ops)|failed_builds|cpu_info)$`)
	customName = regexp.MustCompile(`CUSTOM_[A-Z0-9_]+`)
	// Nova makes these from a device's ids.
	pciClass = regexp.MustCompile(`^CUSTOM_PCI_[0-9A-F]{4}_[0-9A-F]{4}$`)
)

// renameKey gives a key's new name, and the renaming of its values. A key means
// the same in metadata, extra specs and image properties, so what matched still does.
func (r *renamer) renameKey(key string) (string, func(string) string) {
	switch strings.TrimPrefix(key, capabilitiesScope) {
	case "host":
		return key, r.hostName
	case "nodename", "hypervisor_hostname":
		return key, r.nodename
	case "host_ip":
		return key, r.address
	}
	switch {
	case key == "availability_zone":
		return key, r.zones.of
	case key == "instance_type":
		return key, r.flavors.of
	case strings.HasPrefix(key, tenantKey):
		return tenantKey + r.keys.of(key[len(tenantKey):]), r.project
	case novaKeys.MatchString(key):
		return r.customNames(key), r.customNames
	case key == "os_admin_user", strings.HasPrefix(key, "img_"), key == "accel:device_profile":
		return key, r.word
	}
	return strings.Join(each(strings.Split(key, ":"), r.keys.of), ":"), r.word
}

// property renames an aggregate's metadata or an image's property.
func (r *renamer) property(key, value string) (string, string) {
	newKey, rename := r.renameKey(key)
	return newKey, eachListed(value, rename)
}

// word keeps numbers and truth values, which Nova may compare as such.
func (r *renamer) word(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err == nil || strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return text
	}
	return r.words.of(text)
}

// customNames renames the operator's own traits and resource classes in a text.
func (r *renamer) customNames(text string) string {
	if !strings.Contains(text, "CUSTOM_") {
		return text
	}
	return customName.ReplaceAllStringFunc(text, func(name string) string {
		if pciClass.MatchString(name) {
			return name
		}
		return r.custom.of(name)
	})
}

func (r *renamer) indexMetadata(metadata map[string]string) {
	for key, list := range metadata {
		for value := range strings.SplitSeq(list, ",") {
			r.candidates[key] = append(r.candidates[key], strings.TrimSpace(value))
		}
	}
}

func (r *renamer) indexHost(h *document.Host) {
	nodename := cmp.Or(h.Nodename, h.Name)
	for key, value := range map[string]string{"host": h.Name, "nodename": nodename, "hypervisor_hostname": nodename, "host_ip": h.IP} {
		r.candidates[key] = append(r.candidates[key], value)
	}
}

// extraSpec renames a flavor's extra spec, whose value may start with one of
// the operators of Nova's extra_specs_ops.
func (r *renamer) extraSpec(key, spec string) (string, string) {
	bare := strings.TrimPrefix(key, aggregateScope)
	newKey, rename := r.renameKey(bare)
	newKey = key[:len(key)-len(bare)] + newKey

	words := strings.Fields(spec)
	if len(words) < 2 {
		return newKey, rename(spec)
	}
	switch operator := words[0]; operator {
	case "=", "==", "!=", ">=", "<=", "s==", "s!=", "<or>":
		return newKey, operator + " " + strings.Join(each(words[1:], func(word string) string {
			if word == "<or>" {
				return word
			}
			return rename(word)
		}), " ")
	case "<in>", "<all-in>", "s<", "s<=", "s>", "s>=":
		candidates := r.candidates[strings.TrimPrefix(bare, capabilitiesScope)]
		switch {
		case novaKeys.MatchString(bare) && (candidates == nil || !strings.HasPrefix(bare, capabilitiesScope)):
			return newKey, r.customNames(spec)
		case r.words.numbered:
			return newKey, anyOf(each(matching(candidates, operator, words[1:]), rename))
		}
		each(candidates, rename) // gathers them
		return newKey, spec
	}
	return newKey, rename(spec)
}

// matching gives the values that pass a test of their letters, which no alias would pass alike.
func matching(values []string, operator string, operands []string) []string {
	if operator != "<all-in>" {
		operands = operands[:1]
	}
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return slices.ContainsFunc(operands, func(operand string) bool {
			switch operator {
			case "s<":
				return value >= operand
			case "s<=":
				return value > operand
			case "s>":
				return value <= operand
			case "s>=":
				return value < operand
			}
			return !strings.Contains(value, operand)
		})
	})
}

func anyOf(values []string) string {
	slices.Sort(values)
	if values = slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" }); len(values) == 0 {
		return "s== nothing"
	}
	return "<or> " + strings.Join(values, " <or> ")
}
