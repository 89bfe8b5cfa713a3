package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/mover"
)

// savePower empties the hosts that can be switched off, and gives them.
func savePower(m *mover.Mover, mostMoves int, tolerance scheduler.Tolerance) ([]*state.Host, error) {
	var judge *outage.Judge
	if tolerance.Losses != 0 {
		var err error
		if judge, err = outage.New(context.Background(), m.Engine, tolerance.Losses, string(tolerance.Domain)); err != nil {
			return nil, err
		}
		check, err := judge.Check()
		if err != nil {
			return nil, err
		}
		if check.Failure != nil {
			m.Rules.Warn("every host stays on, since even so the cloud fails --tolerate %d: %s", tolerance.Losses, check.Failure.Reason)
			return nil, nil
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(m.Hosts), func(h *state.Host) bool {
		return !h.Usable() || h.OSDs > 0 || slices.Contains(m.Cloud.Ceph.Mons, h.Name)
	})
	if len(candidates) == 0 {
		m.Rules.Warn("every host in use has OSDs or a monitor, and Ceph needs those on")
	}
	var fault error
	off := m.EmptyMost(candidates, mostMoves, func() bool {
		if hostsOn(m) <= tolerance.Losses { // even a cloud without guests keeps a host for the next one
			return false
		}
		if judge == nil {
			return true
		}
		ok, err := judge.Survives()
		fault = cmp.Or(fault, err)
		return ok
	})
	return off, fault
}

func hostsOn(m *mover.Mover) (count int) {
	for _, h := range m.Hosts {
		if h.Usable() && h.Available {
			count++
		}
	}
	return count
}
