package rightsize

import (
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/inventory"
)

// listing finds a cloud's running guests and those of its requests.
type listing struct {
	cloud     *inventory.Cloud
	directory idle.Directory
	entries   []entry          // as the directory numbers them
	counted   map[string][]int // requests for several guests, by lower-case name
}

// entry is one guest: a running one, one that --within leaves out, or number nth of a request.
type entry struct {
	spec                   *inventory.Spec
	instance, request, nth int // an index that does not apply is -1
}

func list(cloud *inventory.Cloud) *listing {
	l := &listing{cloud: cloud, counted: map[string][]int{}}
	if cloud == nil {
		return l
	}
	add := func(name, id string, e entry) {
		l.directory.Add(idle.Guest{Name: name, ID: id})
		l.entries = append(l.entries, e)
	}
	for i, guest := range cloud.Instances {
		add(guest.Name, guest.ID, entry{guest.Spec, i, -1, 0})
	}
	for guest := range cloud.Elsewhere() {
		add(guest.Name, guest.ID, entry{guest.Spec, -1, -1, 0})
	}
	for i := range cloud.Requests {
		if r := &cloud.Requests[i]; r.Count == 1 {
			add(r.Name, "", entry{&r.Spec, -1, i, 0})
		} else {
			l.counted[strings.ToLower(r.Name)] = append(l.counted[strings.ToLower(r.Name)], i)
		}
	}
	return l
}

// find gives the one guest that samples are about. It warns if there is none or more.
func (l *listing) find(guest idle.Guest, warnings *diag.Warnings) (_ entry, found bool) {
	var matches []entry
	for _, i := range l.directory.Find(guest) {
		matches = append(matches, l.entries[i])
	}
	// A request may be for millions, so its guests' names are taken apart and not listed.
	if dash := strings.LastIndex(guest.Name, "-"); dash > 0 && (guest.ID == "" || matches == nil) {
		n, _ := strconv.Atoi(guest.Name[dash+1:])
		for _, i := range l.counted[strings.ToLower(guest.Name[:dash])] {
			if r := &l.cloud.Requests[i]; n >= 1 && n <= r.Count && strings.EqualFold(r.GuestName(n-1), guest.Name) {
				matches = append(matches, entry{&r.Spec, -1, i, n - 1})
			}
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], true
	case len(matches) > 1:
		warnings.About(guest.Name, "these names fit several guests, which keep their size until the samples give ids: {}")
	case !l.isEmpty():
		warnings.About(guest.Name, "these sampled guests are not in the inventory or workload, by id or by name: {}")
	}
	return entry{}, false
}

func (l *listing) isEmpty() bool { return len(l.entries)+len(l.counted) == 0 }

// spec is nil unless find finds the guest.
func (l *listing) spec(guest idle.Guest, warnings *diag.Warnings) *inventory.Spec {
	e, _ := l.find(guest, warnings)
	return e.spec
}

func sizeOf(spec *inventory.Spec) Size {
	return Size{Amount(spec.Flavor.VCPUs), Amount(spec.Flavor.RAMMB)}
}
