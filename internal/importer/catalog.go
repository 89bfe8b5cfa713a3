package importer

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/inventory"
)

// catalog is what guests refer to: flavors, images and server groups.
type catalog struct {
	flavorByName map[string]*records.Flavor
	builtIn      map[string]*records.Flavor // by name; every inventory knows them
	flavorRefs   map[*records.Flavor]document.FlavorRef
	imageByID    map[string]*records.Image
	imageRefs    map[string]string // by id
	groupRefs    map[string]string // by a member's id
}

// addFlavors keeps a flavor of OpenStack's rather than another of the same name.
func (b *builder) addFlavors() {
	b.flavorByName, b.flavorRefs = map[string]*records.Flavor{}, map[*records.Flavor]document.FlavorRef{}
	for _, flavor := range b.Flavors {
		if first := b.flavorByName[flavor.Name]; first == nil || first.ID == "" {
			b.flavorByName[flavor.Name] = flavor
		}
	}
	for _, flavor := range b.Flavors {
		if kept := *b.flavorByName[flavor.Name]; b.flavorByName[flavor.Name] == flavor {
			b.doc.Flavors = append(b.doc.Flavors, flavor.Entry())
		} else if flavor.ID == "" && len(fill(&kept, flavor)) > 0 {
			b.WarnAbout(flavor.Name, "a spreadsheet and OpenStack differ on the flavor; OpenStack's is taken")
		}
	}
	// Nova lists flavors by id, which is often random.
	slices.SortStableFunc(b.doc.Flavors, func(x, y *document.Flavor) int {
		return cmp.Or(cmp.Compare(*x.RAMMB, *y.RAMMB), cmp.Compare(*x.VCPUs, *y.VCPUs), cmp.Compare(x.Name, y.Name))
	})
	b.builtIn = map[string]*records.Flavor{}
	if empty, err := inventory.Load(inventory.Input{}); err == nil {
		for _, f := range empty.Flavors {
			b.builtIn[f.Name] = &records.Flavor{Name: f.Name, VCPUs: f.VCPUs, RAMMB: f.RAMMB, DiskGB: f.DiskGB}
		}
	}
}

// sizeServers finds a flavor for each server that has no copy of its own. A spreadsheet's
// stands in for one that was deleted, and a built-in one for one that is not listed.
func (b *builder) sizeServers() {
	byID := map[string]*records.Flavor{}
	for _, flavor := range b.Flavors {
		byID[flavor.ID] = flavor
	}
	delete(byID, "")
	for _, server := range slices.Concat(b.Servers, b.deleted) {
		// A listed flavor of the same name but another id was made anew, perhaps with other sizes.
		if named := b.flavorByName[server.FlavorName]; named != nil && (named.ID == "" || server.FlavorID == "") {
			server.Flavor = cmp.Or(server.Flavor, named)
		}
		server.Flavor = cmp.Or(server.Flavor, byID[server.FlavorID])
		fromSheet := server.ID == "" && server.At.File != ""
		if fromSheet || len(byID) == 0 {
			server.Flavor = cmp.Or(server.Flavor, b.builtIn[strings.ToLower(server.FlavorName)])
		}
		if fromSheet && server.Flavor == nil { // nothing else tells of this guest, so its room would look free
			b.Problems.Add(server.At.Problemf("the flavor %s is in none of these files", diag.Quote(server.FlavorName)).
				WithFix("give the guest's vCPUs and RAM, or add a spreadsheet of flavors or `" + records.FlavorList + "`"))
		}
	}
}

// flavorRef names a flavor that is listed just so, and spells out any other.
func (c *catalog) flavorRef(flavor *records.Flavor) document.FlavorRef {
	ref, known := c.flavorRefs[flavor]
	if !known {
		ref = document.FlavorRef{Inline: flavor.Entry()}
		if listed := c.flavorByName[flavor.Name]; listed == nil && c.builtIn[flavor.Name] == flavor ||
			listed != nil && reflect.DeepEqual(listed.Entry(), ref.Inline) {
			ref = document.FlavorRef{Name: flavor.Name}
		}
		c.flavorRefs[flavor] = ref
	}
	return ref
}

// addImages also lists the images that servers booted from and Glance no longer
// has, and those that requests name, so that a workload stands on its own.
func (b *builder) addImages() {
	b.imageByID = map[string]*records.Image{}
	names := map[string]bool{}
	add := func(image records.Image) {
		if id := cmp.Or(image.ID, image.Name); id != "" && b.imageByID[id] == nil {
			b.imageByID[id], names[image.Name] = new(image), true
		}
	}
	for _, image := range b.Images {
		add(*image)
	}
	for _, server := range b.Servers {
		add(records.Image{ID: server.ImageID, Name: server.ImageName})
	}
	for _, request := range b.doc.Requests {
		if !names[request.Image] {
			add(records.Image{Name: request.Image})
		}
	}
	images := slices.Collect(maps.Values(b.imageByID))
	b.imageRefs = sortAndName(images, func(i *records.Image) (string, string) { return cmp.Or(i.ID, i.Name), i.Name })
	for _, image := range images {
		b.doc.Images = append(b.doc.Images, &document.Image{
			Name: cmp.Or(image.Name, image.ID), ID: image.ID, DiskFormat: image.DiskFormat, Properties: records.UnlessEmpty(image.Properties),
		})
	}
}

func (b *builder) addGroups() {
	b.groupRefs = map[string]string{}
	refs := sortAndName(b.Groups, func(g *records.Group) (string, string) { return cmp.Or(g.ID, g.Name), g.Name })
	for _, group := range b.Groups {
		b.doc.Groups = append(b.doc.Groups, &document.Group{
			Name: cmp.Or(group.Name, group.ID), ID: group.ID, Policy: group.Policy, MaxPerHost: records.UnlessZero(group.MaxPerHost),
		})
		for _, member := range group.Members {
			b.groupRefs[member] = refs[cmp.Or(group.ID, group.Name)]
		}
	}
}

func (b *builder) addRequests() {
	groups := map[string]bool{"": true}
	for _, group := range b.Groups {
		groups[group.Name], groups[group.ID] = true, true
	}
	b.doc.Requests = b.files.Requests
	for _, request := range b.doc.Requests {
		if !groups[request.Group] {
			b.WarnAbout(request.Group, "the server group is in none of these files; unless the inventory has it, add a column Policy")
		}
	}
}

// sortAndName sorts items by name, and gives each id what the inventory calls
// it: its name, unless that is empty or shared.
func sortAndName[T any](items []T, identify func(T) (id, name string)) map[string]string {
	slices.SortFunc(items, func(x, y T) int {
		xID, xName := identify(x)
		yID, yName := identify(y)
		return cmp.Or(cmp.Compare(xName, yName), cmp.Compare(xID, yID))
	})
	uses := map[string]int{}
	for _, item := range items {
		_, name := identify(item)
		uses[name]++
	}
	byID := make(map[string]string, len(items))
	for _, item := range items {
		id, name := identify(item)
		if name == "" || uses[name] > 1 {
			name = id
		}
		byID[id] = name
	}
	return byID
}
