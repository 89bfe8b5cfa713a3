package inventory

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/novacalc/novacalc/internal/document"
)

// WriteYAML writes the cloud as an inventory that Load reads back with the same
// answers: its profile, release and nova.conf go with it. Requests are not written.
func (c *Cloud) WriteYAML(w io.Writer) error { return c.write(w, (*document.Document).WriteYAML) }

// WriteJSON is WriteYAML in JSON.
func (c *Cloud) WriteJSON(w io.Writer) error { return c.write(w, (*document.Document).WriteJSON) }

func (c *Cloud) write(w io.Writer, format func(*document.Document, io.Writer) error) error {
	if c.historySkipped {
		return errors.New("the cloud was loaded with SkipHistory, so saving it would lose its deleted guests")
	}
	return format(c.Whole().document(), w)
}

// unless gives nil, which leaves the key out of the file, where the value is its default.
func unless[T comparable](value, standard T) *T {
	if value == standard {
		return nil
	}
	return &value
}

func textUnless(value, standard string) string { return or(unless(value, standard), "") }

func (c *Cloud) document() *document.Document {
	d := &document.Document{Profile: c.stated.Profile, Guest: c.stated.Guest, NovaConf: c.Conf.Lines(), Ceph: c.cephEntry()}
	d.CapturedAt, d.HistorySince = dateText(c.CapturedAt), dateText(c.HistorySince)
	d.ZonePinsKnown = unless(c.ZonePinsKnown, false)
	if c.Release.Stated() {
		d.Release = c.Release.String()
	}
	reread := *c
	reread.Source = nil // it is not written
	reread.Guest = reread.averageGuest()
	for _, hosts := range [][]*Host{c.Hosts, c.Templates} {
		for _, h := range hosts {
			e := h.entry()
			reread.writeSettings(h, e)
			c.writeDisks(h, e)
			d.Hosts = append(d.Hosts, e)
		}
	}
	for _, a := range c.Aggregates {
		d.Aggregates = append(d.Aggregates, &document.Aggregate{Name: a.Name, Hosts: a.Hosts, Metadata: a.Metadata})
	}
	for _, p := range c.Pools {
		d.Pools = append(d.Pools, &document.SharedPool{Name: p.Name, Hosts: p.Hosts, Resources: p.Resources, Traits: p.Traits, OtherUsage: p.OtherUsage})
	}
	if len(c.Filters)+len(c.Weighers) > 0 {
		d.Rules = c.stated.Rules
	}
	d.AcceptLoss, d.Quotas, d.Projects = c.stated.AcceptLoss, c.stated.Quotas, c.stated.Projects
	refs := c.listCatalog(d)
	d.MoreInstances, d.Deleted = c.instanceEntries(refs), c.deletedEntries(refs)
	return d
}

// entry is the host as its files gave it, with what a plan may have changed since.
func (h *Host) entry() *document.Host {
	e := or(h.own, document.Host{MemoryMB: &h.MemoryMB, Cores: &h.Cores})
	e.Name, e.Nodename, e.Count = h.Name, textUnless(h.Nodename, h.Name), nil
	if h.Index < 0 {
		e.Count = new(int64(0))
	}
	e.Enabled, e.Up = unless(h.Enabled, true), unless(h.Up, true)
	e.Rack, e.IP, e.Labels, e.Traits, e.OtherUsage = h.Rack, h.IP, h.Labels, h.Traits, h.OtherUsage
	if h.added && h.Cell != "" {
		e.Cell = h.Cell
	}
	e.OSDsDown = unless(int64(h.OSDsDown), 0)
	e.IOOps, e.FailedBuilds = unless(int64(h.IOOps), 0), unless(int64(h.FailedBuilds), 0)
	return &e
}

// writeSettings puts a host's reserve and ratios into its entry where Load would choose others.
// Those of a new node, and those under --tuned or --as-configured, are all written, because
// audit leaves the calculator out. A template's follow the guests, as its new nodes will.
func (c *Cloud) writeSettings(h *Host, e *document.Host) {
	if h.own == nil || h.Index < 0 && c.Precedence == FillIn {
		return
	}
	reread, s := *h, &h.Settings
	_, err := c.resolveSettings(&reread, FillIn, 0)
	all := err != nil || c.GetsAdvice(h) && (h.added || c.Precedence != FillIn)
	if all || s.ReservedMemoryMB.Value != reread.Settings.ReservedMemoryMB.Value {
		e.ReservedMemoryMB = &s.ReservedMemoryMB.Value
	}
	if all || s.CPURatio.Value != reread.Settings.CPURatio.Value {
		e.CPURatio = unless(s.CPURatio.Value, 0)
	}
	if all || s.RAMRatio.Value != reread.Settings.RAMRatio.Value {
		e.RAMRatio = &s.RAMRatio.Value
	}
}

// references say how a saved guest names the flavors, images and groups that are listed.
type references map[any]string

// listCatalog lists the cloud's flavors, images and groups in d.
func (c *Cloud) listCatalog(d *document.Document) references {
	refs := references{}
	for _, f := range c.Flavors {
		if refs[f] = f.Name; !f.BuiltIn {
			d.Flavors = append(d.Flavors, f.entry())
		}
	}
	for _, i := range referTo(refs, c.Images, (*Image).identify) {
		d.Images = append(d.Images, &document.Image{
			Name: i.Name, ID: textUnless(i.ID, i.Name), DiskFormat: textUnless(i.DiskFormat, defaultDiskFormat), Properties: i.Properties,
		})
	}
	for _, g := range referTo(refs, c.Groups, (*ServerGroup).identify) {
		d.Groups = append(d.Groups, &document.Group{
			Name: g.Name, ID: g.ID, Policy: string(g.Policy),
			MaxPerHost: unless(int64(g.MaxPerHost), 1), DisruptionBudget: unless(int64(g.DisruptionBudget), -1),
		})
	}
	return refs
}

// referTo prefers a thing's name, where that finds it.
func referTo[T any](refs references, things []*T, identify func(*T) (name, id string)) []*T {
	d := newDirectory(things, identify)
	for _, thing := range things {
		name, id := identify(thing)
		if refs[thing] = name; d[name] != thing {
			refs[thing] = id
		}
	}
	return things
}

func (f *Flavor) entry() *document.Flavor {
	return &document.Flavor{
		Name: f.Name, VCPUs: &f.VCPUs, RAMMB: &f.RAMMB, DiskGB: &f.DiskGB,
		EphemeralGB: unless(f.EphemeralGB, 0), SwapMB: unless(f.SwapMB, 0), ExtraSpecs: f.ExtraSpecs,
		Projects: f.Projects, Private: unless(f.Private, f.Projects != nil),
	}
}

func (refs references) entry(s *Spec) document.Spec {
	e := document.Spec{
		Flavor: document.FlavorRef{Name: refs[s.Flavor]}, Image: refs[s.Image], Group: refs[s.Group],
		Project: textUnless(s.Project, defaultProject), Zone: s.Zone,
		BootFromVolume: unless(s.BootFromVolume, false), VolumeGB: unless(s.VolumeGB, 0), Priority: unless(int64(s.Priority), 0),
	}
	if e.Flavor.Name == "" {
		e.Flavor.Inline = s.Flavor.entry()
	}
	if h := s.Hints; h != nil {
		e.Hints = &document.Hints{
			SameHost: h.SameHost, DifferentHost: h.DifferentHost, SoftSameHost: h.SoftSameHost, SoftDifferentHost: h.SoftDifferentHost,
			Query: document.JSONText(h.Query), BuildNearHostIP: h.BuildNearHostIP, CIDR: h.CIDR, Other: h.Other,
		}
	}
	return e
}

// instanceEntries gives an id to a guest that has none and shares its name,
// as when a workload is placed twice.
func (c *Cloud) instanceEntries(refs references) iter.Seq[*document.Instance] {
	return func(yield func(*document.Instance) bool) {
		taken, hasZones := make(map[string]bool, len(c.Instances)), c.hasZones()
		for i := range c.Instances {
			taken[c.Instances[i].Ref()] = c.Instances[i].ID != ""
		}
		for i := range c.Instances {
			instance := &c.Instances[i]
			e := &document.Instance{
				Name: instance.Name, ID: instance.ID, Spec: refs.entry(instance.Spec),
				Status: textUnless(instance.Status, defaultStatus), Tags: instance.Tags, Movable: unless(instance.Movable, true),
				AcceptLoss: c.acceptance(instance), Created: dateText(instance.Created),
			}
			if hasZones && instance.Zone == "" {
				e.AnyZone = unless(!instance.MayBePinned, c.ZonePinsKnown)
			}
			if instance.Host != NoHost {
				e.Host = c.Hosts[instance.Host].Name
			}
			if instance.CPUUtil >= 0 {
				e.CPUUtil = &instance.CPUUtil
			}
			if e.ID == "" {
				ref := e.Name
				for salt := i; taken[ref]; salt++ {
					e.ID = generatedID(e.Name, salt)
					ref = e.ID
				}
				taken[ref] = true
			}
			if !yield(e) {
				return
			}
		}
	}
}

func generatedID(name string, salt int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d", name, salt))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
