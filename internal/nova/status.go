package nova

import (
	"slices"
	"strings"
)

// A status is in lower case here. Files hold the API's statuses as well as VM states.

// Statuses are those of Nova's API, and the VM states that it shows under another name.
var Statuses = strings.Fields(`active build deleted error hard_reboot migrating password paused reboot rebuild rescue
	resize revert_resize shelved shelved_offloaded shutoff soft_deleted suspended unknown verify_resize
	building rescued resized stopped`)

// VMState gives one name to each of Nova's states. A reboot or the like is over before a plan is run.
func VMState(status string) string {
	switch status {
	case "reboot", "hard_reboot", "password", "rebuild":
		return "active"
	case "shutoff":
		return "stopped"
	case "resized":
		return "verify_resize"
	case "rescued":
		return "rescue"
	}
	return status
}

// HasNoHost reports whether such a guest holds no room on any host.
func HasNoHost(status string) bool { return status == "shelved_offloaded" || status == "deleted" }

// IsDeleted reports whether such a guest has ceased to count as one of its project's.
func IsDeleted(status string) bool { return status == "deleted" || status == "soft_deleted" }

// MayLackHost reports whether Nova may list such a guest without a host.
func MayLackHost(status string) bool {
	return HasNoHost(status) || slices.Contains([]string{"error", "build", "building", "unknown"}, status)
}

// UsesNoCPU reports whether such a guest keeps its room on a host without running there.
func UsesNoCPU(status string) bool {
	return slices.Contains([]string{"shutoff", "stopped", "suspended", "paused", "shelved"}, status)
}

// CanShelve reports whether API.shelve takes such a guest.
func CanShelve(status string) bool {
	return slices.Contains([]string{"active", "shutoff", "stopped", "paused", "suspended"}, status)
}

// CanEvacuate reports whether API.evacuate takes such a guest, once its host is down.
func CanEvacuate(status string) bool {
	return slices.Contains([]string{"active", "migrating", "stopped", "error", "unknown"}, VMState(status))
}
