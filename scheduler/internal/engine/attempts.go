package engine

import (
	"cmp"
	"fmt"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// The scheduler gives each new guest a host and, up to max_attempts in all, alternates.
// Where the compute node's NUMA or PCI claim fails, the conductor sends the guest to the next.

// MaxAttempts is the limit of a boot that Nova gives up while some host has room.
const MaxAttempts = "max_attempts"

// attempts is what the last pick or multi-create met on its way.
type attempts struct {
	failed  []*state.Host // those that refused their claim
	gaveUp  *state.Shape  // set if a guest ran out of alternates
	weighed bool          // BuildFailureWeigher is bound
}

// retries reports that the shape is of a boot whose claim can fail.
func retries(shape *state.Shape) bool { return shape.Hardware != nil && shape.Move.Kind == "" }

// pickWithAlternates is pickByScan for a shape that retries.
func (e *Engine) pickWithAlternates(shape *state.Shape) *state.Host {
	offered := cmp.Or(shape.Offered, shape)
	s := e.candidates(offered)
	first := e.choose(s, shape, offered.ReachesClaim, false)
	if first == nil || shape.Builds(first) {
		return first
	}
	e.tried.failed = append(e.tried.failed, first)
	for _, h := range e.alternates(s, offered, first, []*state.Host{first}) {
		if shape.Builds(h) {
			return h
		}
		e.tried.failed = append(e.tried.failed, h)
	}
	e.tried.gaveUp = shape
	return nil
}

// alternates follows SchedulerManager._get_alternate_hosts: the best of the weighed hosts
// that are in the cell of the first, and that no guest of the request was given.
func (e *Engine) alternates(s *scan, shape *state.Shape, first *state.Host, chosen []*state.Host) (hosts []*state.Host) {
	taken := map[*state.Host]bool{}
	for _, h := range chosen {
		taken[h] = true
	}
	for int64(len(hosts)) < e.Cloud.Conf.Scheduler.MaxAttempts-1 {
		next := s.best(func(h *state.Host) bool { return h.Cell == first.Cell && !taken[h] && shape.ReachesClaim(h) })
		if next == nil {
			break
		}
		hosts, taken[next] = append(hosts, next), true
	}
	return hosts
}

// countFailures charges the failed claims to their hosts, which BuildFailureWeigher then puts last.
func (e *Engine) countFailures() {
	failed := e.tried.failed
	if e.tried.failed = failed[:0]; len(failed) == 0 || e.Cloud.Conf.FailedBuildsThreshold == 0 {
		return
	}
	for _, h := range failed {
		e.FailBuild(h)
	}
	if e.tried.weighed {
		return
	}
	// Until a build fails, the shapes are spared the cost of that weigher.
	e.tried.weighed = true
	if weigher := e.Rules.WeighFailures(); weigher != nil {
		for _, shape := range e.shapes {
			if shape.Weighers = append(shape.Weighers, weigher); shape.Offered != nil {
				shape.Offered.Weighers = shape.Weighers
			}
		}
		e.trees = newTreeCache(len(e.Hosts))
	}
}

// whyGaveUp is the reason for the hosts that have room, and were not tried.
func (e *Engine) whyGaveUp(shape *state.Shape) state.Reason {
	reason := state.Reason{Fix: "raise max_attempts"}
	if filter := e.Rules.MissingFilter(shape); filter != "" {
		reason.Fix = "add " + filter + " to enabled_filters"
	}
	reason.Detail = fmt.Sprintf("there is room, but Nova gives up once its first choice and at most %s have failed the claim; %s",
		units.Count(e.Cloud.Conf.Scheduler.MaxAttempts-1, "alternate"), reason.Fix)
	return reason
}
