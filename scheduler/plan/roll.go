package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
	"github.com/novacalc/novacalc/scheduler/plan/internal/roll"
)

// RollOptions steer Roll.
type RollOptions struct {
	Scheduler scheduler.Options
	// MaxHosts is the most hosts in a batch; 0 is any number.
	MaxHosts int
	// LiveOnly leaves a host out rather than restart one of its guests by a cold move.
	LiveOnly bool
}

// Rollout is the batches in which to patch hosts. Each batch is back, and Ceph healthy, before the next starts.
type Rollout struct {
	Batches []RollBatch `json:"batches"`
	// LowerBound is a number of batches that any plan for these hosts needs.
	LowerBound int `json:"lower_bound"`
	// LimitedBy sets that bound: min_size, quorum, MEMORY_MB, VCPU or max_hosts. It is empty for a bound of 1.
	LimitedBy string `json:"limited_by"`
	MoveCount int    `json:"move_count"`
	// GuestsMoved counts a guest once, however often it moves.
	GuestsMoved int           `json:"guests_moved"`
	Blocked     []BlockedHost `json:"blocked"`
	// Assumed is what the plan had to assume about Ceph.
	Assumed  []string `json:"assumed"`
	Warnings []string `json:"-"`
}

// RollBatch is hosts that stop together, and the moves that empty them first.
type RollBatch struct {
	Hosts []string `json:"hosts"`
	Moves []Move   `json:"moves"`
}

// BlockedHost is in no batch, because it cannot stop even alone.
type BlockedHost struct {
	Host     string          `json:"host"`
	Reason   string          `json:"reason"`
	Stranded []StrandedGuest `json:"stranded"` // empty where Ceph is the reason
}

// Roll plans few batches in which to empty and stop the hosts. Ceph keeps
// min_size and its quorum, and guests go to hosts that are done where they can.
func Roll(cloud *inventory.Cloud, hosts []*inventory.Host, options RollOptions) (*Rollout, error) {
	if options.MaxHosts < 0 {
		return nil, errors.New("the most hosts in a batch cannot be negative")
	}
	p, err := newMovePlanner(cloud, options.Scheduler, options.LiveOnly)
	if err != nil {
		return nil, err
	}
	chosen, err := plannerHosts(p, hosts)
	if err != nil {
		return nil, err
	}
	isDown := func(h *state.Host) bool { return !h.Up }
	if down := p.ListHosts(func(h *state.Host) bool { return isDown(h) && slices.Contains(chosen, h) }); len(down) > 0 {
		p.Rules.Warn("hosts that are down (%s) are in no batch; `novacalc drain` evacuates their guests", fewHosts(down))
	}
	chosen = slices.DeleteFunc(chosen, isDown)
	stops := cloud.CephStops()
	found, err := roll.Search(p, stops, chosen, cmp.Or(options.MaxHosts, len(chosen)))
	if err != nil {
		return nil, err
	}
	if degraded := stops.Down(); degraded != "" {
		p.Rules.Warn("OSDs of %s are down, and their data is taken as not rebuilt; plan again once they are back, or once Ceph has rebuilt it and they are out of the inventory", degraded)
	}
	if found.GaveUp {
		p.Rules.Warn("the search for room reached its limit, so a better plan may exist")
	}
	r := newRollout(p, found)
	r.Assumed = append([]string{}, stops.Assumed...)
	return r, nil
}

func newRollout(p *drain.Planner, found *roll.Plan) *Rollout {
	r := &Rollout{Batches: []RollBatch{}, Blocked: []BlockedHost{}, LowerBound: found.LowerBound, LimitedBy: found.LimitedBy, MoveCount: found.Moves}
	moved := map[state.GuestID]bool{}
	var moves []Move
	for _, batch := range found.Batches {
		own := movesOf(p.Engine, batch.Steps)
		r.Batches, moves = append(r.Batches, RollBatch{namesOfHosts(batch.Hosts), own}), append(moves, own...)
		for _, step := range batch.Steps {
			moved[step.Guest] = true
		}
	}
	for _, blocked := range found.Blocked {
		host := BlockedHost{blocked.Host.Name, "without it " + blocked.Ceph, strandedOf(p.Engine, blocked.Stranded...)}
		if len(host.Stranded) > 0 {
			host.Reason = host.Stranded[0].Guest + " cannot leave: " + host.Stranded[0].Reason
		}
		r.Blocked = append(r.Blocked, host)
	}
	r.GuestsMoved, r.Warnings = len(moved), moveWarnings(p, moves)
	return r
}
