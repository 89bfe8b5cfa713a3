package importer

import (
	"cmp"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/inventory"

	"fmt"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/novacalc/novacalc/internal/document"
)

// guest is a server that goes into the inventory.
type guest struct {
	*records.Server
	host *host // nil: it holds no room
}

func (b *builder) addGuests() {
	guests, unsized := b.listGuests()
	listed := make(map[string]bool, len(guests))
	for _, g := range guests {
		listed[g.ID] = true
	}
	if len(b.zones) > 0 && len(b.Servers) > 0 && !slices.ContainsFunc(b.Servers, func(s *records.Server) bool { return !s.PinKnown }) {
		b.doc.ZonePinsKnown = new(true)
	}
	demands := map[demandKey]map[string]int64{}
	var refused []string
	add := func(g guest) {
		image := cmp.Or(g.ImageID, g.ImageName)
		instance := &document.Instance{Name: g.Name, ID: g.ID, Status: strings.ToLower(g.Status), Created: timeText(g.Created), Spec: document.Spec{
			Flavor: b.flavorRef(g.Flavor), Project: b.project(g.ProjectID), Image: b.imageRefs[image], Group: b.groupRefs[g.ID],
			BootFromVolume: records.UnlessZero(g.BootFromVolume), Hints: hintsOf(g.Hints, listed),
		}}
		if b.zones[g.PinnedZone] {
			instance.Zone = g.PinnedZone
		} else if g.PinnedZone != "" && b.doc.ZonePinsKnown != nil { // such as the default zone, which no aggregate names
			instance.AnyZone = new(false)
		}
		if len(g.Tags) > 0 {
			instance.Tags = g.Tags
		}
		b.doc.Instances = append(b.doc.Instances, instance)
		if g.host == nil {
			return
		}
		instance.Host = g.host.Name
		kind := demandKey{g.Flavor, b.imageByID[image], g.BootFromVolume}
		if demands[kind] == nil {
			var err error
			if demands[kind], err = kind.demand(); err != nil {
				refused = append(refused, fmt.Sprintf("%s (%v)", g.Name, err))
			}
		}
		g.host.addDemand(demands[kind])
		if !b.isLive() {
			g.host.inferTraits(g.Flavor)
		}
	}
	for _, g := range guests {
		add(g)
	}
	b.addUnsized(unsized, add)
	b.warnOf("Nova would now refuse the flavor and image of some servers", refused, "")
}

func (b *builder) addUnsized(unsized []guest, add func(guest)) {
	b.sizeByPlacement(unsized)
	var inferred, left []string
	for _, g := range unsized {
		if g.Flavor == nil {
			left = append(left, g.Name)
		} else {
			inferred = append(inferred, g.Name)
			add(g)
		}
	}
	b.warnOf("some guests' flavors are not listed, so they are sized by Placement's usage, without extra specs and with all disk taken to be ephemeral", inferred, "")
	b.warnOf("left out servers whose flavor is not listed", left, "if it is private, add `"+records.FlavorList+"`; if it was deleted, a spreadsheet of flavors "+
		"can stand in, with the sizes from `openstack --os-compute-api-version 2.47 server show ID -c flavor`, and the server list saved at 2.47 too")
}

// listGuests gives the servers that can be written, host by host, and those of unknown size.
func (b *builder) listGuests() (guests, unsized []guest) {
	bareMetal := b.bareMetalServices()
	guests = make([]guest, 0, len(b.Servers))
	var hostless []string
	for _, server := range b.Servers {
		g := guest{Server: server, host: b.hostOf(server)}
		switch {
		case server.Host != "" && bareMetal[server.Host]:
		case g.Flavor == nil || g.Flavor.VCPUs < 1 || g.Flavor.RAMMB < 1:
			g.Flavor, unsized = nil, append(unsized, g)
		case g.host == nil && (server.Host != "" || !mayBeHostless(server.Status)):
			hostless = append(hostless, g.Name)
		default:
			guests = append(guests, g)
		}
	}
	b.warnOf("left out servers that are on none of the hosts", hostless, "")
	position := func(g guest) int {
		if g.host == nil {
			return len(b.hosts)
		}
		return g.host.index
	}
	slices.SortStableFunc(guests, func(x, y guest) int {
		return cmp.Or(position(x)-position(y), cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	})
	return guests, unsized
}

func (b *builder) bareMetalServices() map[string]bool {
	bareMetal := map[string]bool{}
	for _, h := range b.deployed {
		bareMetal[h.service] = h.hypervisor.IsBareMetal()
	}
	return bareMetal
}

func mayBeHostless(status string) bool {
	return slices.Contains([]string{"shelved_offloaded", "error", "build", "unknown"}, strings.ToLower(status))
}

func (b *builder) hostOf(server *records.Server) *host {
	if strings.EqualFold(server.Status, "shelved_offloaded") {
		return nil
	}
	if nodes := b.byService[server.Host]; len(nodes) == 1 {
		return nodes[0]
	}
	return b.byName[server.Nodename]
}

// hintsOf keeps the hints that Nova's filters read when a guest moves. The
// group is known from its members, and guests that have gone constrain nothing.
func hintsOf(given map[string][]string, listed map[string]bool) *document.Hints {
	if len(given) == 0 {
		return nil
	}
	one := func(key string) string { return cmp.Or(given[key]...) }
	guests := func(key string) (ids []string) {
		for _, id := range given[key] {
			if listed[id] {
				ids = append(ids, id)
			}
		}
		return ids
	}
	hints := &document.Hints{
		SameHost: guests("same_host"), DifferentHost: guests("different_host"),
		BuildNearHostIP: validIP(one("build_near_host_ip")), CIDR: one("cidr"),
	}
	if query := one("query"); json.Valid([]byte(query)) { // Nova stores whatever a user sent
		hints.Query = document.JSONText(query)
	}
	if hints.SameHost == nil && hints.DifferentHost == nil && hints.Query == "" && hints.BuildNearHostIP == "" {
		return nil
	}
	return hints
}

// demandKey is all that decides a guest's demand.
type demandKey struct {
	flavor         *records.Flavor
	image          *records.Image
	bootFromVolume bool
}

// demand is what the scheduler will count for such a guest, by class.
func (g demandKey) demand() (map[string]int64, error) {
	spec := inventory.Spec{BootFromVolume: g.bootFromVolume, Flavor: &inventory.Flavor{
		Name: g.flavor.Name, VCPUs: g.flavor.VCPUs, RAMMB: g.flavor.RAMMB, DiskGB: g.flavor.DiskGB,
		EphemeralGB: g.flavor.EphemeralGB, SwapMB: g.flavor.SwapMB, ExtraSpecs: g.flavor.ExtraSpecs,
	}}
	if g.image != nil {
		spec.Image = &inventory.Image{Name: g.image.Name, DiskFormat: g.image.DiskFormat, Properties: g.image.Properties}
	}
	demand, err := spec.Demand()
	return demand.Total(), err
}
