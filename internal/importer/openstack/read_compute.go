package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

func (r *reader) services(ctx context.Context) error {
	type listed struct {
		records.Service
		Status, State string
		ForcedDown    bool
	}
	return list(ctx, r.compute.at(computeHosts), "os-services?binary=nova-compute", "services", func(s *listed) error {
		if strings.EqualFold(s.Status, "unknown") {
			return errDownCell("host " + s.Host)
		}
		s.Enabled, s.Up = new(s.Status == "enabled"), new(s.State == "up" && !s.ForcedDown)
		r.set.Services = append(r.set.Services, &s.Service)
		return nil
	})
}

func errDownCell(what string) error {
	return fmt.Errorf("the cell of %s does not answer Nova, so the inventory would lack its hosts and guests; import again when it is back", what)
}

func (r *reader) hypervisors(ctx context.Context) error {
	type listed struct {
		records.Hypervisor
		Status, State string
		Service       struct{ Host string }
		CPU           any `json:"cpu_info"` // some drivers give none, or plain text
	}
	id := func(h *listed) string { return h.ID }
	return listPages(ctx, r.compute.at(computeHosts), "os-hypervisors/detail", "hypervisors", id, func(h *listed) error {
		h.Host, h.Enabled, h.Up = h.Service.Host, new(h.Status == "enabled"), new(h.State == "up")
		h.CPUInfo, _ = h.CPU.(map[string]any)
		r.set.Hypervisors = append(r.set.Hypervisors, &h.Hypervisor)
		return nil
	})
}

func (r *reader) aggregates(ctx context.Context) error {
	return list(ctx, r.compute.at(computeGroups), "os-aggregates", "aggregates", appendTo(&r.set.Aggregates))
}

// flavor has the keys of both a listed flavor and a server's copy.
type flavor struct {
	ID, Name, OriginalName      string
	VCPUs, RAM, Disk, Ephemeral int64
	ListedEphemeral             int64 `json:"OS-FLV-EXT-DATA:ephemeral"`
	Public                      *bool `json:"os-flavor-access:is_public"`
	Swap                        looseNumber
	ExtraSpecs                  map[string]string
}

func (f *flavor) record() *records.Flavor {
	return &records.Flavor{
		ID: f.ID, Name: cmp.Or(f.Name, f.OriginalName), VCPUs: f.VCPUs, RAMMB: f.RAM, DiskGB: f.Disk,
		EphemeralGB: cmp.Or(f.Ephemeral, f.ListedEphemeral), SwapMB: int64(f.Swap), ExtraSpecs: f.ExtraSpecs,
		Private: f.Public != nil && !*f.Public,
	}
}

// looseNumber is a number that Nova may give in quotes, or as "" for 0.
type looseNumber int64

func (n *looseNumber) UnmarshalJSON(data []byte) error {
	return decode([]byte(cmp.Or(strings.Trim(string(data), `"`), "0")), (*int64)(n))
}

func (r *reader) flavors(ctx context.Context) error {
	compute, id := r.compute.at(computeGroups), func(f *flavor) string { return f.ID }
	// Without is_public=none even an admin misses other projects' private flavors.
	err := listPages(ctx, compute, "flavors/detail?is_public=none", "flavors", id, func(f *flavor) error {
		r.set.Flavors = append(r.set.Flavors, f.record())
		return nil
	})
	if err != nil {
		return err
	}
	return forEach(ctx, r.login.Parallel, r.set.Flavors, func(ctx context.Context, listed *records.Flavor) error {
		if listed.ExtraSpecs != nil { // as it is from 2.61
			return nil
		}
		return compute.get(ctx, "flavors/"+url.PathEscape(listed.ID)+"/os-extra_specs", listed)
	})
}

// groups asks until a page is empty: Nova cuts this list off without a link to the rest.
func (r *reader) groups(ctx context.Context) error {
	type listed struct {
		records.Group
		Policies []string
		Rules    struct{ MaxServerPerHost looseNumber }
	}
	seen := map[string]bool{}
	for offset := 0; ; {
		before := len(seen)
		path := "os-server-groups?all_projects=true&offset=" + strconv.Itoa(offset)
		_, count, err := readPage(ctx, r.compute.at(computeGroups), path, "server_groups", func(g *listed) error {
			if !seen[g.ID] {
				g.Policy, g.MaxPerHost = cmp.Or(g.Policy, cmp.Or(g.Policies...)), int64(g.Rules.MaxServerPerHost)
				seen[g.ID], r.set.Groups = true, append(r.set.Groups, &g.Group)
			}
			return nil
		})
		if err != nil || count == 0 {
			return err
		}
		// A group made meanwhile repeats a few; only a server that ignores the offset repeats them all.
		if len(seen) == before && count == before {
			return errors.New("cannot read all server groups: the cloud gives the same page at every offset")
		}
		offset += count
	}
}
