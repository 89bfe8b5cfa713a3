package rightsize

import (
	"regexp"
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
	repeated  map[string]bool  // names that several guests of an export had
}

// numbered is the name that import gives to a namesake.
var numbered = regexp.MustCompile(`^(.+) \(\d+\)$`)

// entry is one guest: a running one, one that --within leaves out, or number nth of a request.
type entry struct {
	idle.Guest
	spec                   *inventory.Spec
	sought                 bool
	instance, request, nth int // an index that does not apply is -1
}

func list(cloud *inventory.Cloud) *listing {
	l := &listing{cloud: cloud, counted: map[string][]int{}, repeated: map[string]bool{}}
	if cloud == nil {
		return l
	}
	add := func(name, id string, spec *inventory.Spec, instance, request int) {
		guest := idle.Guest{Name: name, ID: id}
		l.directory.Add(guest)
		l.entries = append(l.entries, entry{Guest: guest, spec: spec, instance: instance, request: request})
	}
	for i, guest := range cloud.Instances {
		add(guest.Name, guest.ID, guest.Spec, i, -1)
	}
	for guest := range cloud.Elsewhere() {
		add(guest.Name, guest.ID, guest.Spec, -1, -1)
	}
	for i := range cloud.Requests {
		if r := &cloud.Requests[i]; r.Count == 1 {
			add(r.Name, "", &r.Spec, -1, i)
			if name := numbered.FindStringSubmatch(r.Name); name != nil && cloud.Source != nil {
				l.repeated[name[1]] = true
			}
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
		matches, l.entries[i].sought = append(matches, l.entries[i]), true
	}
	// A request may be for millions, so its guests' names are taken apart and not listed.
	if dash := strings.LastIndex(guest.Name, "-"); dash > 0 && (guest.ID == "" || matches == nil) {
		n, _ := strconv.Atoi(guest.Name[dash+1:])
		for _, i := range l.counted[strings.ToLower(guest.Name[:dash])] {
			if r := &l.cloud.Requests[i]; n >= 1 && n <= r.Count && strings.EqualFold(r.GuestName(n-1), guest.Name) {
				matches = append(matches, entry{spec: &r.Spec, instance: -1, request: i, nth: n - 1})
			}
		}
	}
	switch {
	case len(matches) == 1 && matches[0].request >= 0 && l.repeated[matches[0].Name]:
		warnings.About(guest.Name, "the export has several guests of these names, so samples are matched to none; import it, and rename them there and in the samples: {}")
	case len(matches) == 1:
		return matches[0], true
	case len(matches) > 1:
		warnings.About(guest.Name, "these names fit several guests, and are matched to none until the samples give ids: {}")
	case !l.isEmpty():
		warnings.About(guest.Name, "these sampled guests are not in the inventory or workload, by id or by name: {}")
	}
	return entry{}, false
}

// unsampled gives the guests that no find has matched, but for those of requests for several.
func (l *listing) unsampled() (guests []visited) {
	for _, e := range l.entries {
		reason := "no samples"
		if e.request >= 0 && l.cloud.Source != nil {
			reason = "no samples, and an export's one reading is not enough"
		}
		if !e.sought {
			guests = append(guests, visited{Guest: Guest{Guest: e.Guest, Size: sizeOf(e.spec), Now: sizeOf(e.spec), Reason: reason}})
		}
	}
	return guests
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
