package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// imageProperties are those that Nova knows. The image may be nil.
func (s *Set) imageProperties(image *inventory.Image) map[string]string {
	if image == nil {
		return nil
	}
	return shareAs(s, "image properties", image, func() map[string]string { return nova.ImageProperties(image.Properties) })
}

func bindImageProperties(b *binding) (state.Check, error) {
	properties := b.imageProperties(b.Image)
	wanted := slices.DeleteFunc([]string{
		cmp.Or(properties["hw_architecture"], nova.CanonicalName(b.conf.Filter.ImageDefaultArchitecture)),
		properties["img_hv_type"],
		properties["hw_vm_mode"],
	}, func(word string) bool { return word == "" })
	if len(wanted) == 0 { // Nova then reads no version either
		return nil, nil
	}
	versions := properties["img_hv_requested_version"]
	isRecent, err := parseVersionPredicate(versions)
	if err != nil {
		return nil, fmt.Errorf("%simage %s: img_hv_requested_version: %w", state.Prefix(b.Image.At), b.Image.Name, err)
	}
	bits, _ := strconv.ParseFloat(properties["hw_maxphysaddr_bits"], 64) // 0 if unset
	if !b.state.Cloud.Release.Has(nova.AddressBits) {
		bits = 0
	}

	fault := func(h *state.Host) string {
		runs := func(kind [3]string) bool {
			return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(kind[:], word) })
		}
		address, _ := h.CPUInfo["maxphysaddr"].(map[string]any)
		hostBits, _ := asNumber(address["bits"])
		switch {
		case !slices.ContainsFunc(h.SupportedInstances, runs):
			return "cannot run " + strings.Join(wanted, ", ")
		case h.HypervisorVersion != 0 && !isRecent(h.HypervisorVersion):
			return "its hypervisor is not " + versions
		case hostBits != 0 && hostBits < bits:
			return "its CPU has too few address bits"
		}
		return ""
	}
	return b.fact(fmt.Sprint(wanted, versions, bits),
		func(h *state.Host) bool { return fault(h) == "" },
		func(h *state.Host) state.Reason { return state.Reason{Detail: fault(h), Fix: "use another image"} })
}

var versionClause = regexp.MustCompile(`^\s*(<=|>=|<|>|!=|==)\s*(\d+(?:\.\d+)*)\s*$`)

// parseVersionPredicate reads ">=7.0, !=7.1" for versions such as 7002000, which is 7.2.0.
func parseVersionPredicate(text string) (func(version int64) bool, error) {
	type clause struct {
		operator string
		version  []int64
	}
	var clauses []clause
	for part := range strings.SplitSeq(text, ",") {
		if text == "" {
			break
		}
		found := versionClause.FindStringSubmatch(part)
		if found == nil {
			return nil, fmt.Errorf("%q is not like >=7.0 or >=6.2,!=7.1", text)
		}
		var version []int64
		for field := range strings.SplitSeq(found[2], ".") {
			number, _ := strconv.ParseInt(field, 10, 64) // digits only; too many give the largest
			version = append(version, number)
		}
		clauses = append(clauses, clause{found[1], withoutTrailingZeros(version)})
	}
	return func(packed int64) bool {
		var version []int64
		for ; packed > 0; packed /= 1000 {
			version = slices.Insert(version, 0, packed%1000)
		}
		return !slices.ContainsFunc(clauses, func(c clause) bool {
			return !holds(float64(slices.Compare(withoutTrailingZeros(version), c.version)), c.operator, 0)
		})
	}, nil
}

func withoutTrailingZeros(version []int64) []int64 {
	for len(version) > 0 && version[len(version)-1] == 0 {
		version = version[:len(version)-1]
	}
	return version
}

const imagePropsMultiplier = "image_props_weight_multiplier"

// weighImageProperties counts the properties that a host's guests share with the image.
func weighImageProperties(b *binding, w weigher) *state.Weigher {
	if b.Image == nil || b.multiplier(w) == 0 { // Nova then skips it, whatever aggregates say
		return nil
	}
	set, wanted := b.Set, b.imageProperties(b.Image)
	return b.newWeigher(w, b.Image, func() *state.Weigher {
		setting := set.weightSetting("image_props_weight_setting", set.conf.Filter.ImagePropsWeightSetting)
		scores := map[*state.Allocation]float64{}
		return &state.Weigher{Reads: state.OneHost, Raw: func(h *state.Host) (sum float64) {
			for _, id := range h.Guests {
				guest := &set.state.Guests[id]
				if _, known := scores[guest.Allocation]; !known {
					scores[guest.Allocation] = sharedProperties(wanted, set.imageProperties(guest.Image), setting)
				}
				sum += scores[guest.Allocation]
			}
			return sum
		}}
	})
}

// sharedProperties sums the setting's ratios of the properties that two images share. With no setting, each counts 1.
func sharedProperties(wanted, properties map[string]string, setting []weightedName) (sum float64) {
	shares := func(name string) bool {
		value, set := wanted[name]
		other, alsoSet := properties[name]
		return set && alsoSet && value == other
	}
	for _, weighted := range setting {
		if shares(weighted.name) {
			sum += weighted.ratio
		}
	}
	for name := range wanted {
		if len(setting) == 0 && shares(name) {
			sum++
		}
	}
	return sum
}
