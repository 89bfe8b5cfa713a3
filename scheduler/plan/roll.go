package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/novacalc/novacalc/internal/units"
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
	// SpendReserve keeps no room for one more host to fail during a batch.
	SpendReserve bool
	Pace         Pace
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
	// Tolerate is 1 if the batches keep room for one more failure where the cloud has it, and else 0.
	Tolerate int `json:"tolerate"`
	// ReserveLimits says that some batch is smaller for that.
	ReserveLimits bool `json:"reserve_limits"`
	// Unprotected are the guests that no spare room could restart. They do not count as stranded in a batch's OneMore.
	Unprotected []scheduler.Unprotected `json:"unprotected"`
	Time        Time                    `json:"time"`
	// Assumed is what the plan had to assume about Ceph.
	Assumed  []string `json:"assumed"`
	Warnings []string `json:"-"`
}

// RollBatch is hosts that stop together, and the moves that empty them first.
type RollBatch struct {
	Hosts   []string `json:"hosts"`
	Moves   []Move   `json:"moves"`
	Seconds float64  `json:"seconds"` // an estimate, with the patching
	// Ceph is what the stop does to each pool, and what recovery would if the hosts stayed away; nil if no pool has OSDs.
	Ceph    *inventory.CephLoss `json:"ceph"`
	OneMore OneMoreFailure      `json:"one_more_failure"`
}

// OneMoreFailure is the worst that one more host's failure does during a batch. The worst host for guests need not be that for Ceph.
type OneMoreFailure struct {
	Survives   bool     `json:"survives"` // no guest is stranded, no PG is inactive, and the quorum is not known to be lost
	Stranded   []string `json:"stranded"`
	StrandedBy string   `json:"stranded_by"` // the host; empty if none strands a guest
	Exhaustive bool     `json:"exhaustive"`  // false: only the likeliest hosts were tried for the guests
	Inactive   int      `json:"inactive"`    // PGs
	InactiveBy string   `json:"inactive_by"`
	QuorumLost *bool    `json:"quorum_lost"` // nil if the monitors' hosts are not known
}

func oneMoreFailure(p *drain.Planner, stops *inventory.CephStops, batch roll.Batch) OneMoreFailure {
	hosts := indexesOf(batch.Hosts)
	f := OneMoreFailure{Stranded: []string{}, Exhaustive: batch.Exhaustive, QuorumLost: stops.OneMoreEndsQuorum(hosts)}
	for _, stranded := range batch.Exposure.Stranded {
		f.Stranded, f.StrandedBy = append(f.Stranded, p.Guests[stranded.Guest].Name), batch.Exposure.Worst.Name
	}
	f.InactiveBy, f.Inactive = stops.OneMore(hosts)
	f.Survives = len(f.Stranded)+f.Inactive == 0 && (f.QuorumLost == nil || !*f.QuorumLost)
	return f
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
	clock, err := newClock(cloud, options.Pace)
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
	found, err := roll.Search(p, stops, chosen, cmp.Or(options.MaxHosts, len(chosen)), !options.SpendReserve)
	if err != nil {
		return nil, err
	}
	if degraded := stops.Down(); degraded != "" {
		p.Rules.Warn("OSDs of %s are down, and their data is taken as not rebuilt; plan again once they are back, or once Ceph has rebuilt it and they are out of the inventory", degraded)
	}
	if found.GaveUp {
		p.Rules.Warn("the search for room reached its limit, so a better plan may exist")
	}
	if unlisted := stops.Hosts[len(cloud.AllHosts()):]; len(unlisted) > 0 {
		p.Rules.Warn("%s that only ceph.map lists, such as %s, will not be patched: list them under hosts", units.Count(len(unlisted), "host"), unlisted[0].Name)
	}
	r := newRollout(p, stops, clock, found)
	if !options.SpendReserve {
		r.Tolerate = 1
	}
	return r, nil
}

func newRollout(p *drain.Planner, stops *inventory.CephStops, clock *clock, found *roll.Plan) *Rollout {
	r := &Rollout{Batches: []RollBatch{}, Blocked: []BlockedHost{}, LowerBound: found.LowerBound, LimitedBy: found.LimitedBy, MoveCount: found.Moves}
	r.Assumed, r.Unprotected = append([]string{}, stops.Assumed...), found.Unprotected
	r.ReserveLimits = found.ReserveLimits && len(found.Batches) > found.LowerBound
	moved := map[state.GuestID]bool{}
	var moves []Move
	for _, batch := range found.Batches {
		own := movesOf(p.Engine, batch.Steps)
		start := clock.Seconds
		clock.move(own)
		clock.Seconds += clock.Assumed.PatchSeconds
		r.Batches, moves = append(r.Batches, RollBatch{
			Hosts: namesOfHosts(batch.Hosts), Moves: own, Seconds: clock.Seconds - start,
			Ceph: cephLossOf(stops, indexesOf(batch.Hosts)), OneMore: oneMoreFailure(p, stops, batch),
		}), append(moves, own...)
		for _, step := range batch.Steps {
			moved[step.Guest] = true
		}
	}
	r.Time = clock.Time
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
