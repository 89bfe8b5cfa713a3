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

// Files is what some files say, each on its own.
type Files struct{ *reader }

// Read parses the files. An error lists the problems one to a line.
func Read(files []inventory.File) (Files, error) {
	r := newReader()
	// Taking the files by name makes the result the same in whatever order they are given.
	for _, file := range slices.SortedStableFunc(slices.Values(files), func(a, b inventory.File) int { return byNumbers(a.Name, b.Name) }) {
		if !r.all.Problems.Full() {
			r.all.Problems.Add(r.read(file))
		}
	}
	return Files{r}, r.all.Problems.Err()
}

// AddTo joins the files with each other and with the set, which may hold a live
// import. Call it once. An error leaves the set unfit for use.
func (f Files) AddTo(set *records.Set) error {
	f.ceph.Finish(&set.Ceph)
	join.Into(set, f.all)
	set.Notes = append(set.Notes, f.all.Lines()...)
	return f.all.Problems.Err()
}

var digits = regexp.MustCompile(`\d+`)

// byNumbers puts hci-2.json before hci-10.json.
func byNumbers(a, b string) int {
	pad := func(number string) string { return strings.Repeat("0", max(0, 12-len(number))) + number }
	return cmp.Or(cmp.Compare(digits.ReplaceAllStringFunc(a, pad), digits.ReplaceAllStringFunc(b, pad)), cmp.Compare(a, b))
}
