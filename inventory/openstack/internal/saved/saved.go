// Package saved reads the files that operators have at hand into the records
// of an import. It recognises each by its content and joins them by host.
package saved

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
	"github.com/novacalc/novacalc/inventory/openstack/internal/saved/join"
)

// Read adds what the files say to the set, which may already hold a live
// import. An error lists the problems one to a line, and leaves the set unfit for use.
func Read(files []inventory.File, into *records.Set) error {
	if len(files) == 0 {
		return nil
	}
	r := newReader()
	// Taking the files by name makes the result the same in whatever order they are given.
	for _, file := range slices.SortedStableFunc(slices.Values(files), func(a, b inventory.File) int { return byNumbers(a.Name, b.Name) }) {
		if !r.all.Problems.Full() {
			r.all.Problems.Add(r.read(file))
		}
	}
	if r.all.Problems.Len() == 0 {
		r.ceph.Finish(&into.Ceph)
		join.Into(into, r.all)
	}
	into.Notes = append(into.Notes, r.all.Lines()...)
	return r.all.Problems.Err()
}

var digits = regexp.MustCompile(`\d+`)

// byNumbers puts hci-2.json before hci-10.json.
func byNumbers(a, b string) int {
	pad := func(number string) string { return strings.Repeat("0", max(0, 12-len(number))) + number }
	return cmp.Or(cmp.Compare(digits.ReplaceAllStringFunc(a, pad), digits.ReplaceAllStringFunc(b, pad)), cmp.Compare(a, b))
}
