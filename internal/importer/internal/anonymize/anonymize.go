// Package anonymize replaces an inventory's names, ids and addresses, and
// keeps all that an answer depends on: order, sizes, and what matches what.
package anonymize

import (
	"net/netip"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/novacalc/novacalc/internal/document"
)

type renamer struct {
	hosts, nodes, racks, zones, aggregates, providers *aliases
	flavors, images, groups, guests, projects, ids    *aliases
	keys, words, custom                               *aliases
	cephPools, cephWords, buckets                     *aliases
	addresses                                         addresses

	members    map[string]member   // the hosts that a count makes
	candidates map[string][]string // the real values that an extra spec of each key can meet
	inline     map[*document.Flavor]bool
}

// member is host NAME-N of an entry with a count.
type member struct{ entry, suffix string }

// Document anonymizes an imported document in place.
func Document(doc *document.Document) {
	var all []*aliases
	kind := func(layout string, kept ...string) *aliases {
		all = append(all, &aliases{layout: layout, kept: append(kept, ""), byName: map[string]string{}})
		return all[len(all)-1]
	}
	r := &renamer{
		hosts: kind("host-%0*d"), nodes: kind("node-%0*d"), racks: kind("rack-%0*d"), zones: kind("zone-%0*d", "nova"),
		aggregates: kind("aggregate-%0*d"), providers: kind("provider-%0*d"), images: kind("image-%0*d"),
		// Renaming these would bring back the built-in flavors that they override.
		flavors: kind("flavor-%0*d", "m1.tiny", "m1.small", "m1.medium", "m1.large", "m1.xlarge"),
		groups:  kind("group-%0*d"), guests: kind("guest-%0*d"), projects: kind("project-%0*d", "default"),
		ids:  kind("00000000-0000-4000-8000-%0*d"),
		keys: kind("key%0*d"), words: kind("value%0*d"), custom: kind("CUSTOM_%0*d"),
		cephPools: kind("pool-%0*d", commonPools...), cephWords: kind("name%0*d", commonWords...), buckets: kind("bucket-%0*d"),
		addresses: addresses{map[netip.Prefix]byte{}},
	}
	r.ids.width = 12
	r.index(doc)
	r.document(doc) // only gathers the names
	for _, kind := range all {
		kind.number()
	}
	r.document(doc)
	doc.Comment = []string{"Made by novacalc import --anonymize: names, ids and addresses are replaced."}
}

// index learns what must be known before the first name is met.
func (r *renamer) index(doc *document.Document) {
	r.members, r.candidates = map[string]member{}, map[string][]string{}
	for _, h := range doc.Hosts {
		r.hosts.of(h.Name)
		for i := int64(0); h.Count != nil && i < *h.Count; i++ {
			suffix := "-" + strconv.FormatInt(i, 10)
			r.members[h.Name+suffix] = member{h.Name, suffix}
			r.indexHost(&document.Host{Name: h.Name + suffix})
		}
		r.indexHost(h)
	}
	for _, aggregate := range doc.Aggregates {
		r.indexMetadata(aggregate.Metadata)
	}
	for _, image := range doc.Images {
		r.ids.of(image.ID)
	}
	for _, project := range doc.Projects {
		r.ids.of(project.ID)
	}
	for _, group := range doc.Groups {
		r.ids.of(group.ID)
	}
}

func (r *renamer) document(doc *document.Document) {
	r.inline = map[*document.Flavor]bool{}
	if doc.Ceph != nil {
		r.ceph(doc.Ceph, doc.Hosts)
	}
	for _, h := range doc.Hosts {
		r.host(h)
	}
	for _, a := range doc.Aggregates {
		a.Name, a.Hosts, a.Metadata = r.aggregates.of(a.Name), each(a.Hosts, r.hostName), eachPair(a.Metadata, r.property)
	}
	for _, p := range doc.Pools {
		p.Name, p.Hosts, p.Traits = r.providers.of(p.Name), each(p.Hosts, r.hostName), each(p.Traits, r.customNames)
		p.Resources, p.OtherUsage = r.amounts(p.Resources), r.amounts(p.OtherUsage)
	}
	r.quotas(doc)
	for _, flavor := range doc.Flavors {
		r.flavor(flavor)
	}
	for _, i := range doc.Images {
		i.Name, i.ID, i.Properties = r.nameOrID(r.images, i.Name), r.ids.of(i.ID), eachPair(i.Properties, r.property)
	}
	for _, g := range doc.Groups {
		g.Name, g.ID = r.nameOrID(r.groups, g.Name), r.ids.of(g.ID)
	}
	for _, i := range doc.Instances {
		i.Name, i.ID, i.Host, i.Tags = r.guests.of(i.Name), r.ids.of(i.ID), r.hostName(i.Host), each(i.Tags, r.word)
		r.spec(&i.Spec)
	}
	for _, i := range doc.Deleted {
		i.Name, i.ID, i.Host = r.guests.of(i.Name), r.ids.of(i.ID), r.hostName(i.Host)
		r.spec(&i.Spec)
	}
	for _, request := range doc.Requests {
		request.Name, request.Labels = r.guests.of(request.Name), eachPair(request.Labels, r.sourceLabel)
		r.spec(&request.Spec)
	}
	for _, source := range doc.Sources {
		source.Labels = eachPair(source.Labels, r.sourceLabel)
		for _, note := range source.Notes {
			note.Guest, note.Detail = r.guests.of(note.Guest), "" // it may name other guests and rules
		}
	}
}

// sourceLabel keeps the key, which is import's own.
func (r *renamer) sourceLabel(key, value string) (string, string) { return key, r.words.of(value) }

func (r *renamer) host(h *document.Host) {
	h.Name, h.Nodename, h.Rack, h.IP = r.hosts.of(h.Name), r.nodename(h.Nodename), r.racks.of(h.Rack), r.address(h.IP)
	h.Labels = eachPair(h.Labels, func(key, value string) (string, string) { return r.keys.of(key), r.word(value) })
	h.Traits, h.Resources, h.OtherUsage = each(h.Traits, r.customNames), r.amounts(h.Resources), r.amounts(h.OtherUsage)
	for _, p := range h.Providers {
		p.Name, p.Traits, p.Resources = r.providers.of(p.Name), each(p.Traits, r.customNames), r.amounts(p.Resources)
	}
}

func (r *renamer) hostName(name string) string {
	if m, found := r.members[name]; found {
		return r.hosts.of(m.entry) + m.suffix
	}
	return r.hosts.of(name)
}

// nodename knows that a host without one of its own goes by its name.
func (r *renamer) nodename(name string) string {
	if _, isMember := r.members[name]; isMember || r.hosts.has(name) {
		return r.hostName(name)
	}
	return r.nodes.of(name)
}

func (r *renamer) address(text string) string {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return r.words.of(text)
	}
	if !r.words.numbered {
		return text
	}
	return r.addresses.of(address).String()
}

func (r *renamer) nameOrID(names *aliases, ref string) string {
	if r.ids.has(ref) {
		return r.ids.of(ref)
	}
	return names.of(ref)
}

func (r *renamer) amounts(byClass map[string]int64) map[string]int64 {
	return eachPair(byClass, func(class string, amount int64) (string, int64) { return r.customNames(class), amount })
}

func (r *renamer) flavor(f *document.Flavor) {
	f.Name, f.ExtraSpecs = r.flavors.of(f.Name), eachPair(f.ExtraSpecs, r.extraSpec)
	f.Projects = each(f.Projects, r.project)
}

func (r *renamer) project(ref string) string { return r.nameOrID(r.projects, ref) }

func (r *renamer) quotas(doc *document.Document) {
	classes := func(quota *document.Quota) {
		if quota != nil {
			quota.Resources = r.amounts(quota.Resources)
		}
	}
	if q := doc.Quotas; q != nil {
		q.Region = r.words.of(q.Region)
		classes(q.Default)
	}
	for _, p := range doc.Projects {
		p.Name, p.ID = r.projects.of(p.Name), r.ids.of(p.ID)
		classes(p.Quota)
	}
}

func (r *renamer) spec(s *document.Spec) {
	s.Flavor.Name = r.flavors.of(s.Flavor.Name)
	if own := s.Flavor.Inline; own != nil && !r.inline[own] { // identical guests share one
		r.inline[own] = true
		r.flavor(own)
	}
	s.Project, s.Zone = r.project(s.Project), r.zones.of(s.Zone)
	s.Image, s.Group = r.nameOrID(r.images, s.Image), r.nameOrID(r.groups, s.Group)
	if h := s.Hints; h != nil {
		h.SameHost, h.DifferentHost = each(h.SameHost, r.ids.of), each(h.DifferentHost, r.ids.of)
		h.BuildNearHostIP, h.Query = r.address(h.BuildNearHostIP), r.query(h.Query)
	}
}

// query renames the texts that a JsonFilter query compares a host's names with.
func (r *renamer) query(text document.JSONText) document.JSONText {
	var query any
	if json.Unmarshal([]byte(text), &query) != nil {
		return document.JSONText(r.words.of(string(text)))
	}
	renamed, _ := json.Marshal(r.queryPart(query, r.word)) // it was JSON
	return document.JSONText(renamed)
}

func (r *renamer) queryPart(part any, rename func(string) string) any {
	switch part := part.(type) {
	case string:
		if !strings.HasPrefix(part, "$") {
			return rename(part)
		}
	case []any:
		for _, argument := range part {
			if variable, _ := argument.(string); strings.HasPrefix(variable, "$") {
				_, rename = r.renameKey("capabilities:" + variable[1:])
			}
		}
		for i := 1; i < len(part); i++ { // the first is the operator
			part[i] = r.queryPart(part[i], rename)
		}
	}
	return part
}
