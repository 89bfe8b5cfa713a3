package novaconf

import (
	"slices"

	"github.com/novacalc/novacalc/internal/nova"
)

// defaultsOf is the configuration of a release with an empty nova.conf.
func defaultsOf(release nova.Release) *Config {
	c := newestDefaults()
	c.Release = release
	c.InitialCPUAllocationRatio, c.InitialRAMAllocationRatio = release.DefaultRatios()
	c.PackNUMACells = !release.Has(nova.SpreadCells)
	if !release.Has(nova.ZonesByPlacement) {
		c.Scheduler.QueryPlacementForZone = false
		c.Filter.EnabledFilters = slices.Insert(c.Filter.EnabledFilters, 0, "AvailabilityZoneFilter")
	}
	return c
}

// notInRelease notes a line whose option the stated release does not have.
func (r *reader) notInRelease(o *option, a assignment) bool {
	since := nova.OptionSince(o.name)
	switch {
	case !r.Release.Has(since):
		r.note(OtherRelease, a, o.name, "Nova %s ignores %s, which came with %s", r.Release, a.key, since)
	case o.name == "query_placement_for_availability_zone" && r.Release.Stated() && r.Release.Has(nova.ZonesOnlyByPlacement):
		r.note(OtherRelease, a, o.name, "Nova %s ignores %s, which was removed in %s; take the line out", r.Release, a.key, nova.ZonesOnlyByPlacement)
	default:
		return false
	}
	return true
}
