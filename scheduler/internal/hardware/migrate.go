package hardware

import (
	"slices"
	"strings"
)

// PinsToHost reports whether a device of the guest's forbids a live move. It is the
// opposite of InstancePCIRequest.is_live_migratable: every alias must say that it is.
func (r *Request) PinsToHost() bool {
	fixed := func(spec aliasSpec) bool {
		return !slices.Contains([]string{"1", "t", "true", "on", "y", "yes"}, strings.ToLower(spec.LiveMigratable))
	}
	return r.HasDevices() && slices.ContainsFunc(r.devices, func(wish deviceWish) bool { return slices.ContainsFunc(wish.specs, fixed) })
}
