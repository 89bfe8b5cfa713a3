package idle

import (
	"slices"
	"strings"
)

// Directory finds a cloud's guests by id and name, in any letter case. The zero value is empty.
type Directory struct {
	hasID        []bool
	byID, byName map[string][]int
}

// Add lists a guest. Guests are numbered from 0, in the order added.
func (d *Directory) Add(guest Guest) {
	if d.byID == nil {
		d.byID, d.byName = map[string][]int{}, map[string][]int{}
	}
	if id := strings.ToLower(guest.ID); id != "" {
		d.byID[id] = append(d.byID[id], len(d.hasID))
	}
	name := strings.ToLower(guest.Name)
	d.byName[name] = append(d.byName[name], len(d.hasID))
	d.hasID = append(d.hasID, guest.ID != "")
}

// Find gives each guest that samples may be about. A name never overrules two ids that differ.
func (d *Directory) Find(guest Guest) []int {
	if found := d.byID[strings.ToLower(guest.ID)]; found != nil {
		return found
	}
	name := strings.ToLower(guest.Name)
	found := slices.Concat(d.byName[name], d.byID[name])
	if len(found) == 0 { // a guest's own host name has the domain that Nova gave it
		found = slices.Clone(d.byName[strings.TrimSuffix(strings.TrimSuffix(name, ".novalocal"), ".openstacklocal")])
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(i int) bool { return guest.ID != "" && d.hasID[i] })
}
