package rules

import (
	"maps"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// environment is what an operator's expression can read. docs/scheduler.md lists it.
type environment struct {
	Host   *hostFacts        `expr:"host"`
	Labels map[string]string `expr:"labels"`
	Usage  hostUsage         `expr:"usage"`
	Guest  *guestFacts       `expr:"guest"`
	Rack   population        `expr:"rack"`
	Zone   population        `expr:"zone"`
}

type hostFacts struct {
	Name       string             `expr:"name"`
	Rack       string             `expr:"rack"`
	Zone       string             `expr:"zone"`
	RAMMB      int                `expr:"ram_mb"`
	Cores      int                `expr:"cores"`
	DiskGB     int                `expr:"disk_gb"`
	OSDs       int                `expr:"osds"`
	OnCeph     bool               `expr:"on_ceph"`
	Traits     []string           `expr:"traits"`
	Aggregates []string           `expr:"aggregates"`
	Labels     map[string]string  `expr:"labels"`
	Metadata   map[string]string  `expr:"metadata"`
	Metrics    map[string]float64 `expr:"metrics"`
}

type hostUsage struct {
	Guests        int `expr:"guests"`
	GroupGuests   int `expr:"group_guests"`
	ProjectGuests int `expr:"project_guests"`
	VCPUs         int `expr:"vcpus"`
	RAMMB         int `expr:"ram_mb"`
	FreeVCPUs     int `expr:"free_vcpus"`
	FreeRAMMB     int `expr:"free_ram_mb"`
	FreeDiskGB    int `expr:"free_disk_gb"`
}

type population struct {
	Guests        int `expr:"guests"`
	GroupGuests   int `expr:"group_guests"`
	ProjectGuests int `expr:"project_guests"`
}

type guestFacts struct {
	Flavor          string            `expr:"flavor"`
	VCPUs           int               `expr:"vcpus"`
	RAMMB           int               `expr:"ram_mb"`
	DiskGB          int               `expr:"disk_gb"`
	ExtraSpecs      map[string]string `expr:"extra_specs"`
	Image           string            `expr:"image"`
	ImageProperties map[string]string `expr:"image_properties"`
	Project         string            `expr:"project"`
	Group           string            `expr:"group"`
	Zone            string            `expr:"zone"`
	Hints           map[string]string `expr:"hints"`
	BootFromVolume  bool              `expr:"boot_from_volume"`
	VolumeGB        int               `expr:"volume_gb"`
	Priority        int               `expr:"priority"`
}

// environmentBuilder builds the environment of one request, host by host.
type environmentBuilder struct {
	state   *state.State
	request *state.Request
	names   identifiers
	hosts   []*hostFacts
	current environment

	racks, zones map[string]population
	countedAt    int // the state's version
}

func newEnvironmentBuilder(b *binding, names identifiers) *environmentBuilder {
	hosts := shareAs(b.Set, "host facts", nil, func() (hosts []*hostFacts) {
		for _, h := range b.state.Hosts {
			hosts = append(hosts, factsOfHost(h))
		}
		return hosts
	})
	return &environmentBuilder{state: b.state, request: b.Request, names: names, hosts: hosts, current: environment{Guest: factsOfGuest(b)}}
}

func (s *environmentBuilder) of(h *state.Host) *environment {
	env := &s.current
	env.Host, env.Labels = s.hosts[h.Index], h.Labels
	if s.names["usage"] {
		here := s.populationOf(h)
		cpu := &h.Standard[state.StandardIndex(inventory.VCPU)]
		ram := &h.Standard[state.StandardIndex(inventory.MemoryMB)]
		disk := &h.Standard[state.StandardIndex(inventory.DiskGB)]
		env.Usage = hostUsage{
			Guests: here.Guests, GroupGuests: here.GroupGuests, ProjectGuests: here.ProjectGuests,
			VCPUs: int(cpu.Used), RAMMB: int(ram.Used), FreeVCPUs: int(cpu.Free()), FreeRAMMB: int(ram.Free()), FreeDiskGB: int(disk.Free()),
		}
	}
	if s.names["rack"] || s.names["zone"] {
		s.recount()
		env.Rack, env.Zone = s.racks[h.Rack], s.zones[h.Zone]
	}
	return env
}

func (s *environmentBuilder) populationOf(h *state.Host) population {
	here := population{Guests: len(h.Guests)}
	if members := s.request.Members; members != nil {
		here.GroupGuests = members.ByHost[h.Index]
	}
	if s.names[".project_guests"] { // the only count that visits every guest
		for _, id := range h.Guests {
			if s.state.Guests[id].Project == s.request.Project {
				here.ProjectGuests++
			}
		}
	}
	return here
}

func (s *environmentBuilder) recount() {
	if s.racks != nil && s.countedAt == s.state.Version() {
		return
	}
	s.racks, s.zones, s.countedAt = map[string]population{}, map[string]population{}, s.state.Version()
	for _, h := range s.state.Hosts {
		here := s.populationOf(h)
		s.racks[h.Rack], s.zones[h.Zone] = s.racks[h.Rack].plus(here), s.zones[h.Zone].plus(here)
	}
	for guest, h := range s.state.Cloud.Elsewhere() {
		if h == nil {
			continue
		}
		one := population{Guests: 1}
		if guest.Group != nil && guest.Group == s.request.Group {
			one.GroupGuests = 1
		}
		if guest.Project == s.request.Project {
			one.ProjectGuests = 1
		}
		s.racks[h.Rack], s.zones[h.Zone] = s.racks[h.Rack].plus(one), s.zones[h.Zone].plus(one)
	}
}

func (p population) plus(q population) population {
	return population{p.Guests + q.Guests, p.GroupGuests + q.GroupGuests, p.ProjectGuests + q.ProjectGuests}
}

func factsOfHost(h *state.Host) *hostFacts {
	facts := &hostFacts{
		Name: h.Name, Rack: h.Rack, Zone: h.Zone, RAMMB: int(h.MemoryMB), Cores: int(h.Cores), DiskGB: int(h.DiskGB),
		OSDs: h.OSDs, OnCeph: h.OnCeph, Traits: h.Root().Traits, Labels: h.Labels, Metrics: h.Metrics, Metadata: map[string]string{},
	}
	for _, aggregate := range h.Aggregates {
		facts.Aggregates = append(facts.Aggregates, aggregate.Name)
		maps.Copy(facts.Metadata, aggregate.Metadata)
	}
	return facts
}

func factsOfGuest(b *binding) *guestFacts {
	facts := &guestFacts{
		Flavor: b.Flavor.Name, VCPUs: int(b.Flavor.VCPUs), RAMMB: int(b.Flavor.RAMMB), DiskGB: int(b.NovaDiskGB()),
		ExtraSpecs: b.Flavor.ExtraSpecs, Project: b.Project, Zone: b.Zone,
		BootFromVolume: b.BootFromVolume, VolumeGB: int(b.VolumeGB), Priority: b.Priority,
	}
	if b.Image != nil {
		facts.Image, facts.ImageProperties = b.Image.Name, b.Image.Properties
	}
	if b.Group != nil {
		facts.Group = b.Group.Name
	}
	if b.Hints != nil {
		facts.Hints = b.Hints.Other
	}
	return facts
}
