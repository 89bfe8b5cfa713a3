package inventory

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
)

// maxSuggestions bounds the names that are searched for a near one.
const maxSuggestions = 200_000

func ambiguous(kind, name string) error {
	return fmt.Errorf("more than one %s is named %s; give the id of the one you mean", kind, diag.Quote(name))
}

// Host finds a host, or else a template, by name. Like the other look-ups, its error suggests a near name.
func (c *Cloud) Host(name string) (*Host, error) {
	for _, hosts := range [][]*Host{c.Hosts, c.Templates} {
		if i := slices.IndexFunc(hosts, func(h *Host) bool { return h.Name == name }); i >= 0 {
			return hosts[i], nil
		}
	}
	if slices.Contains(c.allHostNames(), name) {
		return nil, c.notSelected(name)
	}
	return nil, diag.UnknownName("host", name, c.allHostNames())
}

// Flavor finds a flavor by name: one of ListedFlavors, or else a built-in one.
func (c *Cloud) Flavor(name string) (*Flavor, error) {
	for _, f := range slices.Concat(c.ListedFlavors(), c.Flavors) {
		if f.Name == name {
			return f, nil
		}
	}
	return nil, diag.UnknownName("flavor", name, c.flavorsToOffer(name))
}

// Image finds an image by name or id.
func (c *Cloud) Image(name string) (*Image, error) {
	return lookUp("image", name, c.Images, (*Image).identify)
}

// Group finds a server group by name or id.
func (c *Cloud) Group(name string) (*ServerGroup, error) {
	return lookUp("server group", name, c.Groups, (*ServerGroup).identify)
}

func lookUp[T any](kind, name string, things []*T, identify func(*T) (name, id string)) (*T, error) {
	d := newDirectory(things, identify)
	switch thing, known := d[name]; {
	case !known:
		return nil, diag.UnknownName(kind, name, d.names())
	case thing == nil:
		return nil, ambiguous(kind, name)
	default:
		return thing, nil
	}
}

// Instance gives the index of the one instance with this id or name.
func (c *Cloud) Instance(ref string) (int, error) {
	found, matches := 0, 0
	for i := range c.Instances {
		if ref != "" && c.Instances[i].ID == ref {
			return i, nil
		}
		if c.Instances[i].Name == ref {
			found, matches = i, matches+1
		}
	}
	switch matches {
	case 0:
		for guest := range c.Elsewhere() {
			if guest.Name == ref || ref != "" && guest.ID == ref {
				return 0, c.notSelected(ref)
			}
		}
		return 0, diag.UnknownName("guest", ref, c.instanceNames())
	case 1:
		return found, nil
	}
	return 0, ambiguous("guest", ref)
}

func (c *Cloud) instanceNames() []string {
	names := make([]string, min(len(c.Instances), maxSuggestions))
	for i := range names {
		names[i] = c.Instances[i].Name
	}
	return names
}

func hostNames(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

func (c *Cloud) allHostNames() []string {
	return append(hostNames(c.AllHosts()), hostNames(c.Templates)...)
}

// firstFew lists names without letting a large cloud flood a message.
func firstFew(names []string) string { return diag.Few(names, 3) }
