package rules

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// ReadsProject reports whether a guest's project can change where it may go, quotas aside. Where it cannot,
// one shape serves a flavor in every project, and a large cloud has thousands of those.
func (s *Set) ReadsProject() bool {
	namesProject := func(a *inventory.Aggregate) bool {
		for key := range a.Metadata {
			if strings.HasPrefix(key, tenantPrefix) {
				return true
			}
		}
		return false
	}
	return s.solving || s.expressionReads("project") || s.expressionReads("$env") ||
		s.conf.Scheduler.LimitTenantsToAggregate && s.conf.Scheduler.AggregateRequired ||
		slices.ContainsFunc(s.state.Cloud.Aggregates, namesProject)
}

// KeepsOnlyFromMembers reports that a group closes no host to its guests but those that hold a member.
func (s *Set) KeepsOnlyFromMembers(group *inventory.ServerGroup) bool {
	enabled := map[inventory.Policy]bool{
		inventory.AntiAffinity: s.hasFilter(antiAffinityFilter) && group.MaxPerHost > 0,
		inventory.SoftAffinity: s.hasWeigher(softAffinityWeigher), inventory.SoftAntiAffinity: s.hasWeigher(softAntiAffinityWeigher),
	}
	return enabled[group.Policy] && !s.solving && !s.expressionReads("group") && !s.expressionReads("$env")
}
