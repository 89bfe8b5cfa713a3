package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/balance"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// Policy is what Balance aims for.
type Policy string

// The policies, named as in oVirt.
const (
	// Even repairs server groups, relieves overfull hosts, and levels the use of RAM and CPU.
	Even Policy = "even"
	// PowerSaving empties hosts that can then be switched off.
	PowerSaving Policy = "power-saving"
)

// BalanceOptions steer Balance.
type BalanceOptions struct {
	Scheduler scheduler.Options
	Policy    Policy // Even by default
	// MaxMoves is the most moves to plan. Nil leaves that to the policy.
	MaxMoves *int
	// Tolerance names the losses, each of which the cloud still survives afterwards if it did before. No Losses means one.
	Tolerance scheduler.Tolerance
	// SpendReserve keeps no room for any loss.
	SpendReserve bool
	Pace         Pace
}

func (o *BalanceOptions) tolerance() scheduler.Tolerance {
	tolerance := scheduler.Tolerance{Domain: cmp.Or(o.Tolerance.Domain, scheduler.ByHost)}
	if !o.SpendReserve {
		tolerance.Losses = cmp.Or(o.Tolerance.Losses, 1)
	}
	return tolerance
}

// Balancing is the moves that reach a policy.
type Balancing struct {
	Policy Policy `json:"policy"`
	Moves  []Move `json:"moves"` // in a safe order
	Time   Time   `json:"time"`
	// HostsUsed counts the hosts that then run any guest.
	HostsUsed int `json:"hosts_used"`
	// PowerOff are the hosts that PowerSaving lets be switched off, and Watts what they are said to draw.
	PowerOff []string `json:"power_off"`
	Watts    float64  `json:"watts"`
	// MeasuredCPU says that CPU is the guests' cpu_util over the cores, not their vCPUs over the limit.
	MeasuredCPU bool     `json:"measured_cpu"`
	Before      Evenness `json:"before"`
	After       Evenness `json:"after"`
	scheduler.Tolerance
	// NoReserve is a loss for which there is no room, before the moves or after them. It is empty if there is none.
	NoReserve string `json:"no_reserve"`
	// ReserveLimits says that Even would have made other moves, but for the reserve.
	ReserveLimits bool `json:"reserve_limits"`
	// Unprotected are the guests that no spare room could restart. The reserve is for the others.
	Unprotected []scheduler.Unprotected `json:"unprotected"`
	// Assumed is what PowerSaving had to assume about Ceph.
	Assumed  []string `json:"assumed"`
	Warnings []string `json:"-"`

	planner *drain.Planner
}

// Evenness measures the use of the hosts that are up and enabled, as fractions of their capacity.
type Evenness struct {
	RAM          Spread   `json:"ram"`
	CPU          Spread   `json:"cpu"`
	HostsUsed    int      `json:"hosts_used"`
	Overfull     []string `json:"overfull"`      // hosts
	BrokenGroups []string `json:"broken_groups"` // against their policy
}

// Spread is how far the hosts' use differs.
type Spread struct {
	Least     float64 `json:"least"`
	Most      float64 `json:"most"`
	Deviation float64 `json:"sd"` // the population standard deviation
}

// Cloud is the inventory as it would be afterwards, with the hosts of PowerOff disabled.
func (b *Balancing) Cloud() *inventory.Cloud { return cloudAfter(b.planner) }

// Balance plans moves that no guest notices: live ones, or cold ones of stopped guests, within their zones.
func Balance(cloud *inventory.Cloud, options BalanceOptions) (*Balancing, error) {
	mostMoves := math.MaxInt
	if options.MaxMoves != nil {
		if mostMoves = *options.MaxMoves; mostMoves < 0 {
			return nil, errors.New("the most moves cannot be negative")
		}
	}
	p, err := newMovePlanner(cloud, options.Scheduler, true)
	if err != nil {
		return nil, err
	}
	p.InZone = true
	reserve, err := newReserveCheck(cloud, options.Scheduler, options.tolerance())
	if err != nil {
		return nil, err
	}
	b := &Balancing{
		Policy: cmp.Or(options.Policy, Even), Before: measureEvenness(p.State), Tolerance: reserve.tolerance,
		Unprotected: []scheduler.Unprotected{}, Assumed: []string{}, planner: p,
	}
	if reserve.before != nil {
		b.Unprotected = reserve.before.Unprotected()
	}
	switch b.Policy {
	case Even:
		err = b.makeEven(mostMoves, options, reserve)
	case PowerSaving:
		b.savePower(mostMoves, options, reserve)
	default:
		err = fmt.Errorf("unknown policy %q: choose even or power-saving", options.Policy)
	}
	if err != nil {
		return nil, err
	}
	b.Moves, b.After = movesOf(p.Engine, p.Steps), measureEvenness(p.State)
	b.HostsUsed, b.MeasuredCPU = b.After.HostsUsed, balance.NewUtilization(p.State).Measured
	b.PowerOff = namesOfHosts(closedHosts(p))
	for _, h := range closedHosts(p) {
		b.Watts += h.Watts
	}
	if left := p.ListHosts(func(h *state.Host) bool { return !h.Usable() && len(h.Guests) > 0 }); len(left) > 0 {
		p.Rules.Warn("guests are left on hosts that are down or disabled (%s); `novacalc drain` moves them", fewHosts(left))
	}
	if cloud.Release.Stated() {
		p.Rules.WarnOfOverfull(p.Hosts, "their guests stay")
	}
	b.Warnings = moveWarnings(p, b.Moves)
	b.Time, err = timeOf(cloud, b.Moves, options.Pace)
	return b, cmp.Or(reserve.err, p.Err(), err)
}

// makeEven first searches without the reserve, since most clouds have room to spare and a check of it is slow.
func (b *Balancing) makeEven(mostMoves int, options BalanceOptions, reserve *reserveCheck) error {
	p := b.planner
	if assumed := balance.NewUtilization(p.State).Assumed; assumed > 0 {
		p.Rules.Warn("guests without cpu_util (%d) are taken to use the average guest's %g", assumed, p.Cloud.Guest.CPUUtil)
	}
	search := balance.Options{
		MostMoves: mostMoves, UseAll: options.MaxMoves != nil,
		Scratch: func() (*engine.Engine, error) { return engine.New(b.Cloud(), options.Scheduler) },
	}
	if seed := options.Scheduler.Seed; seed != nil {
		search.Seed = *seed
	}
	mark := p.Mark()
	err := balance.Even(p, search)
	if b.ReserveLimits = err == nil && !reserve.keptBy(b.Cloud()); b.ReserveLimits {
		p.Rollback(mark)
		search.KeepsReserve, search.Stays = func() bool { return reserve.keptBy(b.Cloud()) }, reserve.isUnprotected
		err = balance.Even(p, search)
	} else {
		p.Keep()
	}
	if reserve.before != nil && reserve.before.LacksRoom() && reserve.failure(b.Cloud(), false) != "" {
		b.NoReserve = reserve.failure(p.Cloud, false)
	}
	return err
}

// savePower empties the hosts that can be switched off. A cloud that lacks its reserve needs them all.
func (b *Balancing) savePower(mostMoves int, options BalanceOptions, reserve *reserveCheck) {
	p, stops := b.planner, b.planner.Cloud.CephStops()
	b.Assumed = append(b.Assumed, stops.Assumed...)
	candidates := p.ListHosts(func(h *state.Host) bool { return h.Usable() && !stops.Needs(h.Index) })
	if len(candidates) == 0 {
		if !p.Cloud.CephUnlisted() {
			p.Rules.Warn("every host in use has OSDs or may have a monitor, and Ceph needs those on")
		}
		return
	}
	// No move changes what Ceph survives, so that counts only where the user has stated a tolerance.
	if b.NoReserve = reserve.failure(p.Cloud, options.Tolerance.Losses > 0); b.NoReserve != "" {
		return
	}
	candidates = slices.DeleteFunc(candidates, func(h *state.Host) bool { return slices.ContainsFunc(h.Guests, reserve.isUnprotected) })
	balance.Consolidate(p, candidates, mostMoves, func() bool {
		on := p.ListHosts(func(h *state.Host) bool { return h.Usable() && h.Available })
		return len(on) > b.Losses && reserve.keptBy(b.Cloud()) // even a cloud without guests keeps a host for the next one
	})
}

func measureEvenness(s *state.State) Evenness {
	utilization, counted := balance.NewUtilization(s), false
	e := Evenness{Overfull: []string{}, BrokenGroups: []string{}}
	e.RAM.Deviation, e.CPU.Deviation = utilization.Spread()
	for _, h := range s.Hosts {
		e.HostsUsed += min(1, len(h.Guests))
		if !h.Usable() {
			continue
		}
		ram, cpu := utilization.Use(h)
		if !counted {
			e.RAM.Least, e.CPU.Least, counted = ram, cpu, true
		}
		e.RAM.Least, e.RAM.Most = min(e.RAM.Least, ram), max(e.RAM.Most, ram)
		e.CPU.Least, e.CPU.Most = min(e.CPU.Least, cpu), max(e.CPU.Most, cpu)
		if len(h.Overfull()) > 0 {
			e.Overfull = append(e.Overfull, h.Name)
		}
	}
	listed := map[*inventory.ServerGroup]bool{}
	for i := range s.Guests {
		if guest := &s.Guests[i]; (rules.BreaksAntiAffinity(guest) || rules.BreaksAffinity(guest)) && !listed[guest.Group] {
			listed[guest.Group], e.BrokenGroups = true, append(e.BrokenGroups, guest.Group.Name)
		}
	}
	return e
}
