package nova

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// Release is Nova's major version: 31 is OpenStack 2025.1. The zero value is
// a release that nobody stated, which behaves as the newest.
type Release int

// The releases in which something changed, and the ends of the table.
const (
	liberty Release = 12 // the first with such a version
	xena    Release = 24
	zed     Release = 26
	// From here on a release goes by its year.
	antelope  Release = 27
	bobcat    Release = 28
	caracal   Release = 29
	dalmatian Release = 30
	epoxy     Release = 31
	flamingo  Release = 32
	gazpacho  Release = 33
	hibiscus  Release = 34
	Newest            = hibiscus
)

// releaseNames run from liberty to Newest.
var releaseNames = strings.Fields(`liberty mitaka newton ocata pike queens rocky stein train ussuri victoria wallaby
	xena yoga zed antelope bobcat caracal dalmatian epoxy flamingo gazpacho hibiscus`)

var patchLevel = regexp.MustCompile(`^(\d\d)(\.\d+){1,2}$`)

// ParseRelease reads 2025.1, epoxy, "2025.1 Epoxy", 31 or 31.2.0.
func ParseRelease(text string) (Release, error) {
	word := patchLevel.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1")
	for r := liberty; r <= Newest; r++ {
		switch word {
		case r.String(), r.name(), r.String() + " " + r.name(), strconv.Itoa(int(r)):
			return r, nil
		}
	}
	fix := fmt.Sprintf("write it as 2025.1, epoxy or 31, from %s to %s; for a later one, write %[2]s", liberty, Newest)
	return 0, fmt.Errorf("%s is not a known release of Nova; %s", diag.Quote(text), cmp.Or(diag.DidYouMean(word, releaseNames), fix))
}

func (r Release) name() string { return releaseNames[r-liberty] }

// String is OpenStack's identifier of the release: zed, 2023.1.
func (r Release) String() string {
	if r = cmp.Or(r, Newest); r < antelope {
		return r.name()
	}
	return fmt.Sprintf("%d.%d", 2023+(r-antelope)/2, 1+(r-antelope)%2)
}

// Stated reports whether the cloud's release is known, and not just taken to be the newest.
func (r Release) Stated() bool { return r != 0 }

// maxMicroversions gives the minor of the newest compute API of each release, from liberty to Newest.
var maxMicroversions = []int{12, 25, 38, 42, 53, 60, 65, 72, 79, 87, 87, 88, 90, 90, 93, 95, 95, 96, 96, 100, 100, 103, 104}

// ReleasesOffering gives the first and last release whose compute API ends at 2.minor. Often two share one.
func ReleasesOffering(minor int) (first, last Release) {
	reached, _ := slices.BinarySearch(maxMicroversions, minor+1)
	reached = max(reached, 1)
	return liberty + Release(slices.Index(maxMicroversions, maxMicroversions[reached-1])), liberty + Release(reached-1)
}

// FirstToReport gives the release that a host with this trait has at least; 0 for most traits.
func FirstToReport(trait string) Release {
	switch {
	case strings.HasPrefix(trait, "COMPUTE_SOUND_MODEL_"):
		return flamingo
	case TraitSince(trait) == FirmwareAndTPMModelTraits:
		return dalmatian
	}
	return 0
}
