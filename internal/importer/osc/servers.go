package osc

import (
	"regexp"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/units"
)

// readServer also knows the headings of `nova list`, which unlike the openstack client prints when a guest was deleted.
func readServer(r *row) {
	server := &records.Server{
		At:         r.At,
		ID:         r.Required("id"),
		Name:       r.Text("name"),
		Status:     strings.ToUpper(r.Required("status")),
		Host:       r.Text("host"),
		FlavorID:   r.Text("flavorid"),
		FlavorName: r.Text("flavorname", "flavororiginalname", "flavor"),
		ProjectID:  r.Text("projectid", "tenantid", "project"),
		PinnedZone: r.Text("pinnedavailabilityzone"),
		Created:    r.date("createdat", "created"),
	}
	if host := r.Text(novaHost); !table.IsBlank(host) {
		server.Host = host
	}
	if server.IsDeleted() {
		server.Deleted = r.date("ossrvusgterminatedat", "terminatedat", "deletedat", "updatedat", "updated")
		server.NeverRan = !server.Deleted.IsZero() && (r.Has("host") || r.Has(novaHost)) && server.Host == "" && r.date("ossrvusglaunchedat", "launchedat").IsZero()
	} else if !r.Has(novaHost) && !r.needs("host", "where guests run, so it is left out", records.ServerList) {
		return
	}
	r.readServerFlavor(server)
	if hints := r.Text("schedulerhints"); json.Unmarshal([]byte(hints), &server.Hints) != nil && hints != "" && hints != "{}" {
		r.into.WarnAbout(r.table.Name, "scheduler hints are read only from JSON and YAML; save `%s`", records.ServerList)
	}
	// Old clients leave both image columns empty for a guest that boots from a volume.
	id, name := r.Text("imageid"), r.Text("imagename", "image")
	switch {
	case strings.Contains(id+name, "booted from volume") || id+name == "" && r.Has("imageid"):
		server.BootFromVolume = true
	case r.Has(novaHost): // the image is the API's own mapping, or empty
		server.ImageID, server.BootFromVolume = anyUUID.FindString(name), name == "" && r.Has("image")
	default:
		server.ImageID, server.ImageName = id, name
	}
	r.into.Servers = append(r.into.Servers, server)
}

const novaHost = "osextsrvattrhost"

var anyUUID = regexp.MustCompile(`[0-9a-f-]{36}`)

// readServerFlavor takes the sizes that a server keeps, even of a flavor that is deleted.
func (r *row) readServerFlavor(server *records.Server) {
	var embedded struct { // in a list of the API's own objects
		ID   string
		Name string `json:"original_name"`
	}
	if strings.HasPrefix(server.FlavorName, "{") && json.Unmarshal([]byte(server.FlavorName), &embedded) == nil {
		server.FlavorID, server.FlavorName = embedded.ID, embedded.Name
	}
	if !r.Has("flavorvcpus") || !r.Has("flavorram") {
		return
	}
	server.Flavor = &records.Flavor{
		Name: server.FlavorName, VCPUs: r.Count("flavorvcpus", 0), RAMMB: r.Count("flavorram", units.InMiB), DiskGB: r.Count("flavordisk", units.InGiB),
		EphemeralGB: r.Count("flavorephemeral", units.InGiB), SwapMB: r.Count("flavorswap", units.InMiB), ExtraSpecs: r.Map("flavorextraspecs"),
	}
}

// date is the first time that these columns give, or zero.
func (r *row) date(keys ...string) time.Time {
	for _, key := range keys {
		if text := r.Text(key); !table.IsBlank(text) {
			moment, err := units.Date(text)
			r.Check(key, err)
			return moment
		}
	}
	return time.Time{}
}
