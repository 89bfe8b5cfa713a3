package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

func builtInFlavors() []*Flavor {
	return []*Flavor{
		{Name: "m1.tiny", VCPUs: 1, RAMMB: 512, DiskGB: 1, BuiltIn: true},
		{Name: "m1.small", VCPUs: 1, RAMMB: 2048, DiskGB: 20, BuiltIn: true},
		{Name: "m1.medium", VCPUs: 2, RAMMB: 4096, DiskGB: 40, BuiltIn: true},
		{Name: "m1.large", VCPUs: 4, RAMMB: 8192, DiskGB: 80, BuiltIn: true},
		{Name: "m1.xlarge", VCPUs: 8, RAMMB: 16384, DiskGB: 160, BuiltIn: true},
	}
}

// ListedFlavors are the flavors to show when none is named: the cloud's own, or else the built-in ones.
// A flavor that is built in, or written inside a guest, counts as the cloud's own where a guest runs with it.
func (c *Cloud) ListedFlavors() []*Flavor {
	var used []*Flavor
	inUse, named := map[*Flavor]bool{}, map[string]bool{}
	for i := range c.Instances {
		if flavor := c.Instances[i].Flavor; !inUse[flavor] {
			inUse[flavor], used = true, append(used, flavor)
		}
	}
	for guest := range c.Elsewhere() {
		if !inUse[guest.Flavor] {
			inUse[guest.Flavor], used = true, append(used, guest.Flavor)
		}
	}
	var own []*Flavor
	for _, f := range slices.Concat(c.Flavors, used) {
		if !named[f.Name] && (!f.BuiltIn || inUse[f]) {
			named[f.Name], own = true, append(own, f)
		}
	}
	if slices.ContainsFunc(own, func(f *Flavor) bool { return !f.BuiltIn }) {
		return own
	}
	return c.Flavors
}

// flavorsToOffer are the names for the message about an unknown flavor.
// Built-in flavors that nobody uses are among them only if one is near.
func (c *Cloud) flavorsToOffer(name string) []string {
	if all := newDirectory(c.Flavors, (*Flavor).identify).names(); diag.Nearest(name, all) != "" {
		return all
	}
	return newDirectory(c.ListedFlavors(), (*Flavor).identify).names()
}

func (r *resolver) addFlavors(entries []*document.Flavor) {
	builtIn := builtInFlavors()
	r.cloud.Flavors = slices.Clone(builtIn)
	for _, e := range entries {
		if e.Name == "" && !e.Flawed() {
			r.problems.Addf(e.At(), "this flavor has no name")
		}
		switch i := slices.IndexFunc(builtIn, func(f *Flavor) bool { return f.Name == e.Name }); {
		case i < 0:
			r.cloud.Flavors = append(r.cloud.Flavors, r.flavor(e, Flavor{}))
		case e.VCPUs != nil && e.RAMMB != nil:
			r.cloud.Flavors[i] = r.flavor(e, Flavor{})
		default: // not a whole flavor, so a change to the built-in one
			r.cloud.Flavors[i] = r.flavor(e, *builtIn[i])
		}
	}
}

// flavor takes from base the sizes that the entry does not give.
func (r *resolver) flavor(e *document.Flavor, base Flavor) *Flavor {
	f := &Flavor{
		Name: e.Name, VCPUs: or(e.VCPUs, base.VCPUs), RAMMB: or(e.RAMMB, base.RAMMB), DiskGB: or(e.DiskGB, base.DiskGB),
		EphemeralGB: or(e.EphemeralGB, 0), SwapMB: or(e.SwapMB, 0), ExtraSpecs: e.ExtraSpecs, At: e.At(),
	}
	if f.Private = or(e.Private, e.Projects != nil); f.Private && e.Projects != nil {
		f.Projects = make([]string, len(e.Projects))
		for i, name := range e.Projects {
			f.Projects[i] = r.project(&e.Entry, "projects", name)
		}
	}
	if (f.VCPUs == 0 || f.RAMMB == 0) && !e.Flawed() {
		r.problems.Addf(e.At(), "this flavor needs both vcpus and ram_mb")
	}
	return f
}

func (r *resolver) addImages(entries []*document.Image) {
	for _, e := range entries {
		r.cloud.Images = append(r.cloud.Images, &Image{
			Name: e.Name, ID: cmp.Or(e.ID, e.Name), DiskFormat: cmp.Or(e.DiskFormat, defaultDiskFormat),
			Properties: e.Properties, At: e.At(),
		})
	}
}

func (r *resolver) addGroups(entries []*document.Group) {
	for _, e := range entries {
		group := &ServerGroup{
			Name: e.Name, ID: e.ID, Policy: Policy(e.Policy),
			MaxPerHost: int(or(e.MaxPerHost, 1)), DisruptionBudget: int(or(e.DisruptionBudget, -1)),
		}
		switch {
		case e.Flawed():
		case e.Policy == "":
			r.problems.Addf(e.At(), "server group %s has no policy; give affinity, anti-affinity, soft-affinity or soft-anti-affinity", diag.Quote(e.Name))
		case group.MaxPerHost != 1 && group.Policy != AntiAffinity:
			group.MaxPerHost = 1
			r.warnf("%s: max_server_per_host has no effect: Nova takes it only with the policy anti-affinity", e.KeyAt("max_server_per_host"))
		}
		r.cloud.Groups = append(r.cloud.Groups, group)
	}
}

// directory finds things by id, or else by name. A name that several share leads to nil.
type directory[T any] map[string]*T

func newDirectory[T any](things []*T, identify func(*T) (name, id string)) directory[T] {
	d := make(directory[T], len(things))
	for _, thing := range things {
		name, _ := identify(thing)
		if _, taken := d[name]; taken {
			thing = nil
		}
		d[name] = thing
	}
	for _, thing := range things {
		if _, id := identify(thing); id != "" {
			d[id] = thing
		}
	}
	return d
}

func (f *Flavor) identify() (name, id string)      { return f.Name, "" }
func (i *Image) identify() (name, id string)       { return i.Name, i.ID }
func (g *ServerGroup) identify() (name, id string) { return g.Name, g.ID }

// catalogOf resolves the flavors and images of some documents. Load reports their problems.
func catalogOf(documents []*document.Document) *Cloud {
	catalogs := make([]*document.Document, len(documents))
	for i, d := range documents {
		catalogs[i] = &document.Document{Flavors: d.Flavors, Images: d.Images}
	}
	merged, _ := document.Merge(catalogs, &diag.Problems{})
	r := &resolver{cloud: &Cloud{}}
	r.addFlavors(merged.Flavors)
	r.addImages(merged.Images)
	return r.cloud
}

// keepAsBooted gives running guests the inventory's own flavors and images where a
// workload redefines those. In Nova a guest keeps the copies that it was booted with.
func keepAsBooted(merged *document.Document, inventory, workload []*document.Document) {
	if !slices.ContainsFunc(workload, func(d *document.Document) bool { return len(d.Flavors)+len(d.Images) > 0 }) {
		return
	}
	before, redefined := catalogOf(inventory), map[string]bool{}
	for _, d := range workload {
		for _, f := range d.Flavors {
			redefined[f.Name] = true
		}
	}
	flavors := map[string]*document.Flavor{}
	for _, f := range before.Flavors {
		if redefined[f.Name] && f.VCPUs > 0 && f.RAMMB > 0 {
			flavors[f.Name] = f.entry()
		}
	}
	earlierImages := newDirectory(before.Images, (*Image).identify)
	laterImages := newDirectory(catalogOf([]*document.Document{merged}).Images, (*Image).identify)
	copies := map[*Image]string{}
	for _, e := range merged.Instances {
		if own := flavors[e.Flavor.Name]; own != nil {
			e.Flavor = document.FlavorRef{Inline: own}
		}
		earlier, later := earlierImages[e.Image], laterImages[e.Image]
		if earlier == nil || later == nil || maps.Equal(earlier.Properties, later.Properties) {
			continue
		}
		if copies[earlier] == "" {
			name := earlier.Name + " as booted"
			for laterImages[name] != nil {
				name += " earlier"
			}
			copies[earlier], laterImages[name] = name, earlier
			merged.Images = append(merged.Images, &document.Image{Name: name, DiskFormat: earlier.DiskFormat, Properties: earlier.Properties})
		}
		e.Image = copies[earlier]
	}
}
