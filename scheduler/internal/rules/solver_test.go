package rules

import (
	"slices"
	"testing"
)

func TestEachConstraintStandsForItsOwnFilter(t *testing.T) {
	taken := map[string]bool{}
	for constraint, filter := range constraintFilters() {
		if taken[filter] || !slices.ContainsFunc(filters(), func(r rule) bool { return r.name == filter }) {
			t.Errorf("%s stands for %s, which is no filter or is taken", constraint, filter)
		}
		taken[filter] = true
	}
}
