package inventory

import (
	"cmp"

	"github.com/novacalc/novacalc/internal/document"
)

// FlavorsIn resolves the flavors of some documents, the built-in ones among them, and reads nothing else.
func FlavorsIn(documents ...*document.Document) ([]*Flavor, error) {
	r := &resolver{cloud: &Cloud{}}
	lists := make([]*document.Document, len(documents))
	for i, d := range documents {
		lists[i] = &document.Document{Flavors: d.Flavors}
	}
	merged, _ := document.Merge(lists, &r.problems)
	r.addFlavors(merged.Flavors)
	return r.cloud.Flavors, r.problems.Err()
}

// SizesIn gives each of a document's requests with its flavor, disks and project alone, which need no cloud.
func SizesIn(d *document.Document) ([]Request, error) {
	r := newGuestResolver(&resolver{cloud: &Cloud{}, reported: map[[2]string]bool{}}, &document.Document{Flavors: d.Flavors})
	requests := make([]Request, len(d.Requests))
	for i, e := range d.Requests {
		spec := r.spec(&e.Entry, &document.Spec{Flavor: e.Flavor, Project: e.Project, BootFromVolume: e.BootFromVolume, VolumeGB: e.VolumeGB})
		requests[i] = Request{Spec: spec, Name: cmp.Or(e.Name, spec.Flavor.Name), Count: int(or(e.Count, 1))}
	}
	return requests, r.problems.Err()
}

// Entry is the flavor as a file lists it.
func (f *Flavor) Entry() *document.Flavor { return f.entry() }
