package deploy

import (
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// Aggregates puts the hosts that a cloud has gained into their aggregates, and creates those that are new.
func Aggregates(before, after *inventory.Cloud) string {
	var text strings.Builder
	for _, a := range after.Aggregates {
		isIt := func(other *inventory.Aggregate) bool { return other.Name == a.Name }
		var members string
		for _, h := range after.Hosts[len(before.AllHosts()):] {
			if !h.StorageOnly() && slices.ContainsFunc(h.Aggregates, isIt) {
				members += command("openstack aggregate add host %s %s", a.Name, h.Name)
			}
		}
		if members != "" && (len(before.AllHosts()) == 0 || !slices.ContainsFunc(before.Aggregates, isIt)) {
			text.WriteString(command("openstack aggregate create %s", a.Name))
			for _, key := range slices.Sorted(maps.Keys(a.Metadata)) {
				text.WriteString(command("openstack aggregate set --property %s %s", key+"="+a.Metadata[key], a.Name))
			}
		}
		text.WriteString(members)
	}
	return strings.TrimSpace(text.String())
}
