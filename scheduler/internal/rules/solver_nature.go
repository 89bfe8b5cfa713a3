package rules

import (
	"strings"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Nature tells the batch solver how a test's Room changes as other guests come.
// It says nothing of the rule's arithmetic, which the solver gets from Room.
type Nature int

// The natures. The zero value promises nothing, so it is right for any new rule.
const (
	Erratic   Nature = iota // may fall or rise
	Shrinking               // never rises
	Fixed                   // does not change
	Drawn                   // follows the host's accounts of the classes that the guest draws on
	Headcount               // falls by one for any guest on the host
	Apart                   // falls by one for a guest of the same group on the host
	Together                // closes on other hosts once the group has a guest
	Pooled                  // follows Ceph's free space, which Why gives
	Building                // falls only within a multi-create
	Hardware                // falls as guests take NUMA cells and PCI devices
	Beside                  // depends on where the guests that Named lists are
	Racked                  // closes on other racks once the project has its number of them
)

// NatureOf classifies one of a shape's tests.
func NatureOf(test state.Test) Nature {
	if _, isResource := test.Check.(resourceCheck); isResource {
		return Drawn
	}
	if test.Reads() == state.Facts {
		return Fixed
	}
	switch strings.TrimPrefix(test.Name, "Aggregate") {
	case "NumInstancesFilter":
		return Headcount
	case antiAffinityFilter:
		return Apart
	case affinityFilter:
		return Together
	case "ceph":
		return Pooled
	case "IoOpsFilter":
		return Building
	case numaFilter, pciFilter, "compute_claim":
		return Hardware
	case sameHostFilter, differentHostFilter, sameRackConstraint, differentRackConstraint:
		return Beside
	case tenantRackConstraint:
		return Racked
	case "CoreFilter", "RamFilter", "DiskFilter", "TypeAffinityFilter":
		return Shrinking
	}
	return Erratic
}

// Named lists the guests that a test looks for, if its nature is Beside.
func Named(test state.Test, request *state.Request) []string {
	if request.Hints == nil {
		return nil
	}
	switch test.Name {
	case sameHostFilter:
		return request.Hints.SameHost
	case differentHostFilter:
		return request.Hints.DifferentHost
	}
	return rackHint(request, test.Name)
}
