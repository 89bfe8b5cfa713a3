package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

const (
	zoneKey     = "availability_zone"
	defaultZone = "nova"
)

func (b *builder) addAggregates() {
	b.zones = map[string]bool{}
	zoned := map[*host]bool{}
	var unknown []string
	for _, from := range b.Aggregates {
		aggregate := &document.Aggregate{Name: from.Name, Metadata: b.metadata(from.Metadata)}
		var members []*host
		for _, service := range from.Hosts {
			if b.byService[service] == nil {
				unknown = append(unknown, service+" in "+from.Name)
			}
			members = append(members, b.byService[service]...)
		}
		slices.SortFunc(members, func(x, y *host) int { return x.index - y.index })
		for _, h := range slices.Compact(members) {
			aggregate.Hosts = append(aggregate.Hosts, h.Name)
			if zone := from.Metadata[zoneKey]; zone != "" {
				zoned[h], b.zones[zone] = true, true
			}
		}
		b.doc.Aggregates = append(b.doc.Aggregates, aggregate)
	}
	b.warnOf("left out members of aggregates that are not among the hosts", unknown, "")
	b.addZones(slices.DeleteFunc(slices.Clone(b.hosts), func(h *host) bool { return zoned[h] }))
}

// metadata names tenants as guests name their projects, so that the two still match.
func (b *builder) metadata(from map[string]string) map[string]string {
	metadata := maps.Clone(records.UnlessEmpty(from))
	for key, value := range metadata {
		if strings.HasPrefix(key, "filter_tenant_id") {
			tenants := strings.Split(value, ",")
			for i, id := range tenants {
				tenants[i] = b.project(strings.TrimSpace(id))
			}
			metadata[key] = strings.Join(tenants, ",")
		}
	}
	return metadata
}

// addZones makes aggregates for the zones that no listed aggregate explains,
// since only an aggregate gives a host a zone.
func (b *builder) addZones(hosts []*host) {
	made := map[string]*document.Aggregate{}
	for _, h := range hosts {
		zone := cmp.Or(h.zone, defaultZone)
		b.zones[zone] = true
		if zone == defaultZone {
			continue
		}
		if made[zone] == nil {
			name := zone
			for slices.ContainsFunc(b.doc.Aggregates, func(a *document.Aggregate) bool { return a.Name == name }) {
				name += "-zone"
			}
			made[zone] = &document.Aggregate{Name: name, Metadata: map[string]string{zoneKey: zone}}
			b.doc.Aggregates = append(b.doc.Aggregates, made[zone])
		}
		made[zone].Hosts = append(made[zone].Hosts, h.Name)
	}
}
