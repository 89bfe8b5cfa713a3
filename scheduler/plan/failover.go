package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
)

// Restart says how the guests of lost hosts come back.
type Restart string

// The ways that an evacuation ends, from best to worst.
const (
	RestartByNova     Restart = "nova"       // Nova's own evacuation works
	RestartPlanned    Restart = "planned"    // only a planned order works
	RestartNotFound   Restart = "not_found"  // no plan was found
	RestartImpossible Restart = "impossible" // proved: there is none, short of moving other guests
)

func restartOf(restart outage.Restart) Restart {
	return [...]Restart{
		outage.ByNova: RestartByNova, outage.Planned: RestartPlanned, outage.NotFound: RestartNotFound, outage.Impossible: RestartImpossible,
	}[restart]
}

// Requirements are what a loss must meet besides restarting every guest and keeping Ceph's I/O.
type Requirements struct {
	Heal   bool `json:"heal"`    // Ceph can rebuild its data
	ByNova bool `json:"by_nova"` // Nova's own evacuation works, with no plan
}

// FailoverResult is the verdict on every loss.
type FailoverResult struct {
	// Survives says that every guest restarts and Ceph keeps serving. It does not cover
	// what is NotJudged, the guests in LosesDisks, or Heals unless that is Required.
	Survives bool         `json:"survives"`
	Required Requirements `json:"required"`
	// Heals says that Ceph can rebuild its data after every loss; nil where OSDs or their sizes are unknown.
	Heals       *bool                   `json:"heals"`
	LosesDisks  []string                `json:"loses_disks"` // the guests whose local disks go in some case
	NotJudged   []NotJudged             `json:"not_judged"`
	Unprotected []scheduler.Unprotected `json:"unprotected"` // they are among the stranded
	scheduler.Tolerance
	Restart Restart `json:"restart"` // the worst of all cases
	// Exhaustive says that every possible loss was tried, itself or by one like it.
	// Cases lists them all unless they are very many.
	Exhaustive bool    `json:"exhaustive"`
	Possible   float64 `json:"possible_cases"`
	Failed     int     `json:"failed_cases"` // of those listed
	HasCeph    bool    `json:"has_ceph"`
	OSDsDown   string  `json:"-"` // the first few hosts that have some
	// OnlyZoneTies says that no loss would lack room if the guests that may be tied to their zones are not.
	OnlyZoneTies bool `json:"-"`
	// Down are lost before every case. Their guests restart first; those that cannot are stranded in each case.
	Down FailoverDown `json:"down"`
	// Cases has the worst first.
	Cases    []FailoverCase `json:"cases"`
	Warnings []string       `json:"-"`
}

// NotJudged is something that the inventory says too little about.
type NotJudged struct {
	What   string `json:"what"` // ceph, monitors, space, racks, rules or zone_pins
	Reason string `json:"reason"`
}

// FailoverDown is what becomes of the guests of the hosts that are down already.
type FailoverDown struct {
	Hosts      []string           `json:"hosts"`
	Guests     int                `json:"guests"`
	Restart    Restart            `json:"restart"`
	Moves      []Move             `json:"moves"` // the plan, if Restart is planned
	LosesDisks []string           `json:"loses_disks"`
	Ceph       inventory.CephLoss `json:"ceph"` // as it stands
}

// FailoverCase is one loss.
type FailoverCase struct {
	Domains  []string `json:"domains"` // the hosts, racks or zones
	Lost     []string `json:"lost"`    // their hosts
	Compute  []string `json:"-"`       // those of them that the inventory lists, which a command can name
	Survives bool     `json:"survives"`
	Guests   int      `json:"guests"` // on the lost hosts
	Restart  Restart  `json:"restart"`
	Stranded []string `json:"stranded"`
	// LacksRoom says that some of the stranded are not unprotected: more room would restart them.
	LacksRoom bool `json:"lacks_room"`
	// Reasons has one stranded guest for each reason. Of very many failing cases, only the worst have them.
	Reasons    []StrandedGuest `json:"reasons"`
	LosesDisks []string        `json:"loses_disks"` // guests whose local disks go with the host
	// Like names the domains of the case that was tried in this one's place. It holds the Moves.
	Like  []string           `json:"like"`
	Moves []Move             `json:"moves"` // the plan, if Restart is planned
	Ceph  inventory.CephLoss `json:"ceph"`
}

// Failover checks every loss within the tolerance: can each guest restart, and does
// Ceph keep serving? OSDs that are down count as missing copies in every case.
// With a tolerance of 0, the one case is the loss of the hosts that are down.
func Failover(ctx context.Context, cloud *inventory.Cloud, tolerance scheduler.Tolerance, options scheduler.Options) (*FailoverResult, error) {
	e, checker, err := newChecker(ctx, cloud, tolerance, options)
	if err != nil {
		return nil, err
	}
	e.Rules.HoldOverfull()
	e.Rules.WarnOfOverfull(e.Hosts, "")
	tolerance.Domain = cmp.Or(tolerance.Domain, scheduler.ByHost)
	cluster := checker.Ceph()
	result := &FailoverResult{Tolerance: tolerance, HasCeph: cluster.HasOSDs(), OSDsDown: cluster.Down(), Unprotected: checker.Unprotected()}
	if err := checker.TryAll(func(report *outage.Report) { result.fill(e, cluster, report) }); err != nil {
		return nil, err
	}
	result.Warnings = slices.Concat(e.Warnings(), result.Warnings)
	if guess := cloud.CephGuess(); guess != "" && slices.ContainsFunc(result.Cases, func(c FailoverCase) bool { return c.Ceph.Full || c.Ceph.CanHeal && !c.Ceph.HealFits }) {
		result.Warnings = append(result.Warnings, "Ceph lacks space, but "+guess)
	}
	if domains := len(result.Cases[0].Domains); tolerance.Losses > domains {
		result.Warnings = append(result.Warnings, fmt.Sprintf("--tolerate %d is more than the number of %ss that are up, which is %d", tolerance.Losses, tolerance.Domain, domains))
	}
	result.OnlyZoneTies = onlyZoneTies(ctx, e, result, options)
	return result, e.Err()
}

// onlyZoneTies judges the losses again with the guests free to leave their zones, if an unknown tie may be what strands one.
func onlyZoneTies(ctx context.Context, e *engine.Engine, r *FailoverResult, options scheduler.Options) bool {
	mayBeTied := func(guest inventory.Instance) bool {
		return guest.MayBePinned || guest.Zone == "" && len(e.Cloud.Conf.Files) == 0 && (guest.BootFromVolume || guest.VolumeGB > 0)
	}
	if r.Domain == "zone" || r.Losses == 0 || !slices.ContainsFunc(r.Cases, func(c FailoverCase) bool { return c.LacksRoom }) ||
		!slices.ContainsFunc(e.Cloud.Instances, mayBeTied) {
		return false
	}
	free, err := engine.New(e.Cloud, options)
	if err != nil {
		return false
	}
	free.AssumeUnpinned()
	free.Rules.HoldOverfull()
	checker, err := outage.New(ctx, free, r.Losses, string(r.Domain))
	if err != nil {
		return false
	}
	checker.IgnoreCeph = true
	survives, err := checker.Survives()
	return survives && err == nil
}

func newChecker(ctx context.Context, cloud *inventory.Cloud, tolerance scheduler.Tolerance, options scheduler.Options) (*engine.Engine, *outage.Checker, error) {
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, nil, err
	}
	checker, err := outage.New(ctx, e, tolerance.Losses, string(tolerance.Domain))
	return e, checker, err
}

func (r *FailoverResult) fill(e *engine.Engine, cluster *inventory.CephAvailability, report *outage.Report) {
	r.Exhaustive, r.Possible, r.Down = report.Complete, report.Possible, failoverDown(e, report)
	r.Down.Ceph, r.Cases = cluster.Lose(nil), make([]FailoverCase, len(report.Cases))
	worst := report.First.Restart
	for i := range report.Cases {
		c := &r.Cases[i]
		if *c = failoverCase(e, cluster, &report.Cases[i], &report.First); r.Losses == 0 {
			c.Lost, c.Guests, c.LosesDisks, c.Moves = r.Down.Hosts, r.Down.Guests, r.Down.LosesDisks, r.Down.Moves
			c.Domains = c.Lost
		}
		c.Survives = len(c.Stranded) == 0 && c.Ceph.IOContinues
		if worst = max(worst, report.Cases[i].Restart); !c.Survives {
			r.Failed++
		}
	}
	if report.Unsearched > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("so many losses fail that no plan was sought for the mildest %d: a planned order may save some of those", report.Unsearched))
	}
	r.Survives, r.Restart = r.Failed == 0, restartOf(worst)
	r.NotJudged, r.LosesDisks = notJudged(e.Cloud, r.HasCeph, &r.Down.Ceph), slices.Clone(r.Down.LosesDisks)
	if r.Domain == "zone" && slices.ContainsFunc(e.Cloud.Instances, func(guest inventory.Instance) bool { return guest.MayBePinned }) {
		r.NotJudged = append(r.NotJudged, NotJudged{"zone_pins", "a guest without availability_zone is taken to be free to leave its zone; if that is so, add zone_pins_known: true"})
	}
	if heals := !slices.ContainsFunc(r.Cases, func(c FailoverCase) bool { return !c.Ceph.HealFits }); !heals || r.Down.Ceph.SpaceJudged {
		r.Heals = &heals
	}
	for i, guest := range e.Cloud.Instances {
		if h := e.Guests[i].Host; r.Losses > 0 && h != nil && e.Hosts[guest.Host].Up && rules.HasLocalDisks(guest.Spec, h.Host) {
			r.LosesDisks = append(r.LosesDisks, guest.Name)
		}
	}
}

// Require also fails each loss that falls short of these.
func (r *FailoverResult) Require(required Requirements) {
	r.Required = required
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Survives && (required.Heal && !c.Ceph.HealFits || required.ByNova && c.Restart != RestartByNova) {
			c.Survives, r.Survives = false, false
			r.Failed++
		}
	}
	slices.SortStableFunc(r.Cases, func(a, b FailoverCase) int { return outage.FailingFirst(a.Survives, b.Survives) })
}

func notJudged(cloud *inventory.Cloud, hasOSDs bool, now *inventory.CephLoss) []NotJudged {
	switch {
	case cloud.CephUnlisted():
		return []NotJudged{{"ceph", "the cloud may use Ceph, and no host lists OSDs: give osds, or external: true under ceph"}}
	case !hasOSDs && cloud.Ceph.External:
		return []NotJudged{{"ceph", "Ceph runs on other machines"}}
	case !hasOSDs:
		return []NotJudged{{"ceph", "no host has OSDs"}}
	}
	list := []NotJudged{}
	if !now.QuorumJudged {
		list = append(list, NotJudged{"monitors", "list their hosts as mons under ceph"})
	}
	if !now.SpaceJudged {
		list = append(list, NotJudged{"space", "give osd_size_gb for " + cloud.CephUnsized()})
	}
	if rules := cloud.CephUnknownRules(); rules != "" {
		list = append(list, NotJudged{"rules", rules})
	}
	if rackless := cloud.CephRackless(); rackless != "" {
		list = append(list, NotJudged{"racks", "the worst is assumed; give a rack for " + rackless})
	}
	return list
}

func failoverDown(e *engine.Engine, report *outage.Report) FailoverDown {
	down := FailoverDown{Hosts: namesOfHosts(report.Down), LosesDisks: []string{}, Restart: restartOf(report.First.Restart), Moves: movesOf(e, report.First.Steps)}
	for _, guest := range e.Cloud.Instances {
		if guest.Host == inventory.NoHost || e.Hosts[guest.Host].Up {
			continue
		}
		if down.Guests++; rules.HasLocalDisks(guest.Spec, e.Cloud.Hosts[guest.Host]) {
			down.LosesDisks = append(down.LosesDisks, guest.Name)
		}
	}
	return down
}

func failoverCase(e *engine.Engine, cluster *inventory.CephAvailability, c *outage.Case, first *outage.Evacuation) FailoverCase {
	result := FailoverCase{
		Domains: outage.NamesOf(c.Domains), Like: outage.NamesOf(c.Like), Restart: restartOf(max(c.Restart, first.Restart)),
		Moves: movesOf(e, c.Steps), Ceph: c.Ceph,
		Lost: []string{}, Stranded: []string{}, Reasons: []StrandedGuest{}, LosesDisks: []string{},
	}
	for _, h := range outage.HostsOf(c.Domains) {
		result.Lost, result.Guests = append(result.Lost, h.Name), result.Guests+len(h.Guests)
		for _, id := range h.Guests {
			if guest := &e.Guests[id]; rules.HasLocalDisks(guest.Spec, h.Host) {
				result.LosesDisks = append(result.LosesDisks, guest.Name)
			}
		}
	}
	result.Compute = slices.Clip(result.Lost)
	for _, domain := range c.Domains {
		for _, other := range domain.Others {
			result.Lost = append(result.Lost, cluster.Hosts[other].Name)
		}
	}
	for _, stranded := range slices.Concat(first.Stranded, c.Stranded) {
		result.Stranded = append(result.Stranded, e.Guests[stranded.Guest].Name)
		result.LacksRoom = result.LacksRoom || stranded.Limit != outage.LimitUnmovable
		if stranded.Reason != "" && !slices.ContainsFunc(result.Reasons, func(s StrandedGuest) bool { return s.Reason == stranded.Reason }) {
			result.Reasons = append(result.Reasons, strandedOf(e, stranded)...)
		}
	}
	return result
}
