package osc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/units"
)

func readHypervisor(r *row) {
	hypervisor := &records.Hypervisor{
		At:       r.At,
		Nodename: r.Required("hypervisorhostname"),
		Host:     r.Text("servicehost"),
		Type:     r.Text("hypervisortype"),
		Version:  r.Count("hypervisorversion", 0),
		IP:       r.Text("hostip"),
		Up:       r.Either("state", "up", "down"),
		Enabled:  r.Either("status", "enabled", "disabled"), // `hypervisor show` has it, and the list does not
	}
	if id := r.Text("id"); uuid.MatchString(id) { // a number would join with nothing
		hypervisor.ID = id
	}
	// From microversion 2.88 the sizes are empty, or 0 in some clients.
	if memory := r.Optional("memorymb", units.InMiB); memory != nil && *memory > 0 {
		hypervisor.MemoryMB, hypervisor.MemoryMBUsed = memory, r.Optional("memorymbused", units.InMiB)
		hypervisor.VCPUs, hypervisor.VCPUsUsed = r.Optional("vcpus", 0), r.Optional("vcpusused", 0)
		hypervisor.DiskGB = r.Optional("localgb", units.InGiB)
	}
	r.into.Hypervisors = append(r.into.Hypervisors, hypervisor)
}

func readService(r *row) {
	if strings.EqualFold(r.Required("binary"), "nova-compute") {
		r.into.Services = append(r.into.Services, &records.Service{
			At:      r.At,
			Host:    r.Required("host"),
			Zone:    r.Text("zone"),
			Enabled: r.Either("status", "enabled", "disabled"),
			Up:      r.Either("state", "up", "down"),
		})
	}
}

// readVersion passes over other services, and the row of API 2.0, which has no microversions.
func readVersion(r *row) {
	newest := r.Text("maxmicroversion")
	if r.Text("servicetype") != "compute" || newest == "" {
		return
	}
	digits, isNova := strings.CutPrefix(newest, "2.")
	minor, err := strconv.Atoi(digits)
	switch known := r.into.ComputeAPI; {
	case err != nil || !isNova || minor < oldestAPI:
		r.into.Problems.Addf(r.At, "%s is not the newest microversion of a Nova, as 2.96 is; save `%s`", diag.Quote(newest), records.VersionList)
	case known != 0 && known != minor:
		r.into.Problems.Addf(r.At, "the compute API ends at both 2.%d and 2.%d; save the list of one region, with --region-name", known, minor)
	default:
		r.into.ComputeAPI = minor
	}
}

// oldestAPI is Liberty's. It also catches a 2.100 that a spreadsheet has made 2.1.
const oldestAPI = 12

func readAggregate(r *row) {
	if !r.needs("hosts", "the aggregates' hosts", records.AggregateList) {
		return
	}
	r.Required("id")
	aggregate := &records.Aggregate{At: r.At, Name: r.Required("name"), Hosts: r.List("hosts"), Metadata: r.Map("properties")}
	slices.Sort(aggregate.Hosts) // as the ASCII table does, so that all forms agree
	if zone := r.Text("availabilityzone"); zone != "" {
		if aggregate.Metadata == nil {
			aggregate.Metadata = map[string]string{}
		}
		aggregate.Metadata["availability_zone"] = zone
	}
	r.into.Aggregates = append(r.into.Aggregates, aggregate)
}

func readFlavor(r *row) {
	r.needs("properties", "extra specs or swap", records.FlavorList)
	flavor := &records.Flavor{
		At:          r.At,
		ID:          r.Text("id"),
		Name:        r.Required("name"),
		VCPUs:       r.Positive("vcpus", 0),
		RAMMB:       r.Positive("ram", units.InMiB),
		DiskGB:      r.Count("disk", units.InGiB),
		EphemeralGB: r.Count("ephemeral", units.InGiB) + r.Count("osflvextdataephemeral", units.InGiB),
		SwapMB:      r.Count("swap", units.InMiB),
		ExtraSpecs:  r.Map("properties"),
		Private:     strings.EqualFold(r.Text("ispublic", "osflavoraccessispublic"), "false"),
	}
	// A list may be empty, but null says that the client could not read it.
	if access := r.Text("accessprojectids"); flavor.Private && !table.IsBlank(access) {
		flavor.Access = new(r.List("accessprojectids"))
	}
	r.into.Flavors = append(r.into.Flavors, flavor)
}

func readGroup(r *row) {
	r.needs("members", "the groups' members", records.GroupList)
	group := &records.Group{At: r.At, ID: r.Required("id"), Name: r.Required("name"), Policy: strings.ToLower(r.Text("policy")), Members: r.List("members")}
	if policies := r.List("policies"); len(policies) > 0 {
		group.Policy = strings.ToLower(policies[0])
	}
	if !records.IsPolicy(group.Policy) {
		r.into.Problems.Addf(r.At, "%s is not a server group policy", diag.Quote(group.Policy))
	}
	group.HasRules = r.Has("rules")
	if most, ok := r.Map("rules")["max_server_per_host"]; ok {
		var err error
		group.MaxPerHost, err = units.Integer(most)
		r.Check("rules", err)
	}
	slices.Sort(group.Members)
	r.into.Groups = append(r.into.Groups, group)
}

func readImage(r *row) {
	r.into.Images = append(r.into.Images, &records.Image{At: r.At, ID: r.Required("id"), Name: r.Text("name"), DiskFormat: r.Text("diskformat")})
}

func readProject(r *row) {
	r.into.Projects = append(r.into.Projects, &records.Project{At: r.At, ID: r.Required("id"), Name: r.Required("name")})
}
