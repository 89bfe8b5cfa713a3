package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/nova"
)

// guestResolver resolves instances and requests, so that like ones share their parts.
type guestResolver struct {
	*resolver
	flavors  directory[Flavor]
	images   directory[Image]
	groups   directory[ServerGroup]
	hasZones bool

	texts      map[any]string     // see textOf
	ownFlavors map[string]*Flavor // by their text
	hintSets   map[string]*Hints
	specs      map[Spec]*Spec
}

func newGuestResolver(r *resolver, d *document.Document) *guestResolver {
	r.addFlavors(d.Flavors)
	r.addImages(d.Images)
	r.addGroups(d.Groups)
	return &guestResolver{
		resolver: r, hasZones: r.cloud.hasZones(),
		flavors: newDirectory(r.cloud.Flavors, (*Flavor).identify),
		images:  newDirectory(r.cloud.Images, (*Image).identify),
		groups:  newDirectory(r.cloud.Groups, (*ServerGroup).identify),
		texts:   map[any]string{}, ownFlavors: map[string]*Flavor{}, hintSets: map[string]*Hints{}, specs: map[Spec]*Spec{},
	}
}

func (c *Cloud) hasZones() bool {
	return slices.ContainsFunc(c.Hosts, func(h *Host) bool { return h.Zone != c.Conf.DefaultAvailabilityZone })
}

func (r *guestResolver) addGuests(d *document.Document) {
	running, ok := r.countGuests(d)
	if !ok {
		return
	}
	r.cloud.Instances = make([]Instance, 0, running)
	for _, e := range d.Instances {
		r.addInstance(e)
	}
	r.nameTheUnnamed()
	r.addDeleted(d.Deleted)
	r.acceptLosses(d.AcceptLoss)
	r.cloud.Requests = make([]Request, 0, len(d.Requests))
	for _, e := range d.Requests {
		r.addRequest(e)
	}
	r.checkHintedGuests(d.Requests)
}

// countGuests enforces the limit before any count is expanded.
func (r *guestResolver) countGuests(d *document.Document) (running int64, ok bool) {
	var total int64
	add := func(e *document.Entry, count *int64) bool {
		if total += or(count, 1); total > MaxGuests {
			r.problems.Addf(e.At(), "there are more than the limit of %d guests", MaxGuests)
		}
		return total <= MaxGuests
	}
	for _, e := range d.Instances {
		if !add(&e.Entry, e.Count) {
			return 0, false
		}
	}
	running = total
	for _, e := range d.Requests {
		if !add(&e.Entry, e.Count) {
			return 0, false
		}
	}
	return running, true
}

func (r *guestResolver) addInstance(e *document.Instance) {
	spec := r.spec(&e.Entry, &e.Spec)
	spec.MayBePinned = r.hasZones && spec.Zone == "" && !or(e.AnyZone, r.cloud.ZonePinsKnown)
	if e.AcceptLoss != nil {
		spec.Loss = map[bool]Acceptance{true: LossAccepted, false: LossNotAccepted}[*e.AcceptLoss]
	}
	instance := Instance{
		Spec: r.shared(spec), Name: cmp.Or(e.Name, e.ID), ID: e.ID, Status: r.status(e), Tags: e.Tags,
		CPUUtil: or(e.CPUUtil, -1), Movable: or(e.Movable, true), Created: r.date(&e.Entry, "created", e.Created),
	}
	instance.Host = r.hostOf(e, instance.Status)
	count := or(e.Count, 1)
	if count > 1 && e.ID != "" {
		r.problems.Addf(e.KeyAt("id"), "%d guests cannot share one id; take out id or count", count)
	}
	for i := range count {
		if count > 1 && e.Name != "" {
			instance.Name = document.Numbered(e.Name, i+1)
		}
		r.cloud.Instances = append(r.cloud.Instances, instance)
	}
}

func (r *guestResolver) shared(spec Spec) *Spec {
	shared := r.specs[spec]
	if shared == nil {
		shared = new(spec)
		r.specs[spec] = shared
	}
	return shared
}

// nameTheUnnamed names guests after their flavor, numbered on from one entry to the next.
func (r *guestResolver) nameTheUnnamed() {
	instances, unnamed := r.cloud.Instances, map[string]int{}
	for i := range instances {
		if instances[i].Name == "" {
			unnamed[instances[i].Flavor.Name]++
		}
	}
	if len(unnamed) == 0 {
		return
	}
	last, taken := map[string]int64{}, map[string]bool{}
	for i := range instances {
		taken[instances[i].Name] = true
	}
	for i := range instances {
		if instances[i].Name != "" {
			continue
		}
		stem := instances[i].Flavor.Name
		name := stem
		for several := unnamed[stem] > 1; several || taken[name]; several = false {
			last[stem]++
			name = document.Numbered(stem, last[stem])
		}
		instances[i].Name = name
	}
}

func (r *guestResolver) status(e *document.Instance) string {
	if e.Status == "" || e.Status == defaultStatus {
		return defaultStatus
	}
	status := diag.Fold(e.Status)
	if !slices.Contains(nova.Statuses, status) {
		r.unknown(e.KeyAt("status"), "status", e.Status, func() []string { return nova.Statuses })
	}
	return status
}

func (r *guestResolver) hostOf(e *document.Instance, status string) int {
	h := r.hosts[e.Host]
	if h == nil && e.Host != "" {
		h = r.hostAlsoNamed(e.KeyAt("host"), e.Host)
	}
	switch {
	case nova.HasNoHost(status):
	case e.Host == "":
		if !nova.MayLackHost(status) && !e.Flawed() {
			r.problems.Addf(e.At(), "instance %s has no host; name one, or list a guest that is yet to boot under requests", diag.Quote(cmp.Or(e.Name, e.ID, e.Flavor.Name)))
		}
	case h == nil:
		r.unknown(e.KeyAt("host"), "host", e.Host, r.cloud.allHostNames)
	case h.Index < 0:
		r.problems.Addf(e.KeyAt("host"), "%s is a template (count: 0), so no guest can run on it", diag.Quote(e.Host))
	default:
		return h.Index
	}
	return NoHost
}

func (r *guestResolver) addRequest(e *document.Request) {
	request := Request{Spec: r.spec(&e.Entry, &e.Spec), Count: int(or(e.Count, 1)), Atomic: or(e.Atomic, false), Labels: e.Labels, At: e.At()}
	request.Name = cmp.Or(e.Name, request.Flavor.Name)
	request.Zone = cmp.Or(request.Zone, r.cloud.Conf.DefaultScheduleZone)
	if request.Count > 0 {
		r.cloud.Requests = append(r.cloud.Requests, request)
	}
}

// spec never leaves the flavor nil: after a problem it is a placeholder.
func (r *guestResolver) spec(e *document.Entry, given *document.Spec) Spec {
	group := given.Group
	if given.Hints != nil && group == "" {
		group = given.Hints.Other[groupHint]
	}
	return Spec{
		Flavor:  r.flavorOf(e, given.Flavor),
		Image:   find(r.resolver, r.images, e, "image", "image", given.Image),
		Group:   find(r.resolver, r.groups, e, "group", "server group", group),
		Hints:   r.hints(given.Hints),
		Project: r.project(e, "project", given.Project), Zone: given.Zone,
		BootFromVolume: or(given.BootFromVolume, false), VolumeGB: or(given.VolumeGB, 0), Priority: int(or(given.Priority, 0)),
	}
}

// find looks up a name that an entry gives. It returns nil if the name is empty, unknown or ambiguous.
func find[T any](r *resolver, d directory[T], e *document.Entry, key, kind, name string) *T {
	if name == "" {
		return nil
	}
	thing, known := d[name]
	if !known {
		r.unknown(e.KeyAt(key), kind, name, d.names)
	} else if thing == nil {
		r.problems.Addf(e.KeyAt(key), "%v", ambiguous(kind, name))
	}
	return thing
}

func (d directory[T]) names() []string { return slices.Sorted(maps.Keys(d)) }

// textOf gives a key that is equal for equal flavors or hints. It is cached, since a million guests of one counted entry may share theirs.
func (r *guestResolver) textOf(entry any) string {
	if r.texts[entry] == "" {
		if len(r.texts) > 16 {
			clear(r.texts)
		}
		r.texts[entry] = document.Text(entry)
	}
	return r.texts[entry]
}

func (r *guestResolver) flavorOf(e *document.Entry, ref document.FlavorRef) *Flavor {
	if ref.Inline != nil {
		text := r.textOf(ref.Inline)
		if r.ownFlavors[text] == nil {
			r.ownFlavors[text] = r.ownFlavor(ref.Inline)
		}
		return r.ownFlavors[text]
	}
	switch flavor := r.flavors[ref.Name]; {
	case flavor != nil:
		return flavor
	case ref.Name != "":
		r.unknown(e.KeyAt("flavor"), "flavor", ref.Name, func() []string { return r.cloud.flavorsToOffer(ref.Name) })
	case !e.Flawed():
		r.problems.Addf(e.At(), "this guest has no flavor")
	}
	return &Flavor{Name: ref.Name}
}

// ownFlavor is the listed flavor if the guest's copy equals it.
func (r *guestResolver) ownFlavor(e *document.Flavor) *Flavor {
	own := r.flavor(e, Flavor{})
	if own.Name == "" {
		own.Name = fmt.Sprintf("%dvcpu-%dmb", own.VCPUs, own.RAMMB)
	}
	sizes := func(f *Flavor) [5]int64 { return [...]int64{f.VCPUs, f.RAMMB, f.DiskGB, f.EphemeralGB, f.SwapMB} }
	if listed := r.flavors[own.Name]; listed != nil && sizes(listed) == sizes(own) && maps.Equal(listed.ExtraSpecs, own.ExtraSpecs) {
		return listed
	}
	return own
}
