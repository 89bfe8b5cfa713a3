// Package view puts each result into words and tables. A view computes nothing and does no I/O:
// it takes a question's result and gives a render.Answer that carries the result's own warnings.
package view

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// Options are what a view needs besides its result.
type Options struct {
	// All is --all: no list is shortened.
	All bool
	// CloudFlags name the cloud in a "Next:" hint, as in "-i cloud.yaml --tuned".
	CloudFlags string
	// SavedFlags name the cloud that --save wrote. They are empty without --save.
	SavedFlags string
	// Within are the selectors of --within.
	Within []string
}

// LimitedTo is the sentence that heads an answer about a part of a cloud.
func LimitedTo(cloud *inventory.Cloud) string {
	words := fmt.Sprintf("Within %s: %d of %s.", diag.Few(cloud.Selectors(), 4), len(cloud.Hosts), units.Count(len(cloud.AllHosts()), "host"))
	if slices.ContainsFunc(cloud.AllHosts(), func(h *inventory.Host) bool { return h.OSDs > 0 }) {
		words += " Ceph is the whole cluster."
	}
	return words
}

// usedOf gives "40/460", in units of this many.
func usedOf(amount scheduler.Amount, unit float64) render.Figure {
	return render.Decimal(float64(amount.Used)/unit) + "/" + render.Decimal(float64(amount.Capacity)/unit)
}

// orEmpty is the CSV cell of a value that may be missing.
func orEmpty[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func gibOfMB(mb int64) render.Figure { return render.GiB(float64(mb) / 1024) }
