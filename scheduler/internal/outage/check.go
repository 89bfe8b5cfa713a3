package outage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Failure is a loss that is not survived.
type Failure struct {
	Limit  string // the rule that strands a guest, or LimitCeph
	Reason string
}

// Check is the verdict on all losses, without the details.
type Check struct {
	Failure *Failure // the first one found; nil if all are survived
	// The rest is known only without a Failure.
	Complete  bool   // false: the losses were too many to try them all
	NeedsPlan bool   // after some loss, Nova's own choice of hosts strands a guest; only TryAll is sure to find one
	Unhealed  string // why Ceph cannot rebuild its data after some loss; empty if it always can
}

// Warnings are what a user should know of a check that passed.
func (c Check) Warnings(when string) (warnings []string) {
	if c.Failure != nil {
		return nil
	}
	if !c.Complete {
		warnings = append(warnings, "the losses are too many to try them all: only the worst were tried")
	}
	if c.NeedsPlan {
		warnings = append(warnings, when+", some loss needs a planned order of evacuation")
		when = "also"
	}
	if c.Unhealed != "" {
		warnings = append(warnings, when+", "+c.Unhealed+"; see `novacalc size`")
	}
	return warnings
}

// Check stops at the first loss that is not survived. It leaves the state as it was.
// It asks about room, so unlike TryAll it passes over unprotected guests, and takes the data
// of OSDs that are down as rebuilt where Ceph can do that.
func (c *Checker) Check() (Check, error) { return c.check(false) }

// CheckWorst is Check for the few worst kinds of loss, which mostly decide.
func (c *Checker) CheckWorst() (Check, error) { return c.check(true) }

// Survives is Check's yes or no.
func (c *Checker) Survives() (bool, error) {
	check, err := c.Check()
	return err == nil && check.Failure == nil, err
}

// worstKinds is how many of the largest losses are tried first, and then as many of those with the least margin.
const worstKinds = 8

// mostWeighed bounds the hosts that are weighed only to learn NeedsPlan. The losses likeliest to need one come first.
const mostWeighed = 10_000_000

func (c *Checker) check(worstOnly bool) (Check, error) {
	defer c.engine.Rollback(c.engine.Mark())
	if err := c.updateUnprotected(); err != nil {
		return Check{}, err
	}
	check, err := c.evacuateDown()
	if err != nil || check.Failure != nil {
		return check, err
	}
	if check.Failure, check.Unhealed = c.checkCeph(); check.Failure != nil {
		c.cephFailed = true
		return check, nil
	}
	classes, choices, complete, err := c.cases(false)
	if err != nil {
		return Check{}, err
	}
	losses, err := c.worstLossesFirst(classes, choices)
	if err != nil {
		return Check{}, err
	}
	if check.Complete = complete && (c.IgnoreCeph || c.toleratedByCeph().complete); worstOnly && len(losses) > 2*worstKinds {
		losses, check.Complete = losses[:2*worstKinds], false
	}
	if c.suspects == nil {
		for i, l := range losses[:min(len(losses), 2*worstKinds)] {
			if i%worstKinds < mostSuspects/2 {
				c.suspects = append(c.suspects, l.domains)
			}
		}
	}
	weighed := 0
	for _, l := range losses {
		asNova := !l.byNova && !check.NeedsPlan && !c.AnyPlan && weighed < mostWeighed
		if asNova {
			weighed += len(c.engine.Hosts) * migration.CountGuests(HostsOf(l.domains))
		}
		if err := c.judge(l, asNova, &check); err != nil || check.Failure != nil {
			c.suspect(l.domains)
			return Check{Failure: check.Failure}, err
		}
	}
	return check, c.ctx.Err()
}

// evacuateDown restarts the guests of the hosts that are down, which every loss comes after. The caller holds a mark.
func (c *Checker) evacuateDown() (Check, error) {
	first, err := c.evacuate(c.engine.DownHosts(), withSearch, 0)
	if err == nil && len(first.Stranded) > 0 {
		return Check{Failure: c.strandedFailure("with "+first.Stranded[0].Host.Name+" down", first)}, nil
	}
	return Check{NeedsPlan: first.Restart == Planned}, err
}

// loss is one to check, with what counting proves about it.
type loss struct {
	choice  choice
	domains []*Domain
	margin
}

func (c *Checker) worstLossesFirst(classes []*class, choices []choice) (losses []loss, err error) {
	losses = make([]loss, len(choices))
	for i, ch := range choices {
		losses[i].choice, losses[i].domains = ch, ch.domains(classes)
		if losses[i].margin, err = c.marginOf(HostsOf(losses[i].domains)); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(losses[min(len(losses), worstKinds):], func(a, b loss) int {
		return cmp.Or(slices.Compare(b.danger[:], a.danger[:]), slices.Compare(a.choice, b.choice))
	})
	return losses, nil
}

// judge adds one loss to the check. With asNova, it first tries Nova's own choice of hosts.
func (c *Checker) judge(l loss, asNova bool, check *Check) (err error) {
	if asNova {
		result, err := c.tryWithin(l.margin, HostsOf(l.domains), novaOnly)
		if check.NeedsPlan = len(result.Stranded) > 0; err != nil || !check.NeedsPlan {
			return err
		}
	}
	check.Failure, err = c.failureOf(l.domains, l.margin)
	return err
}

// failureOf is nil if some plan restarts the guests.
func (c *Checker) failureOf(domains []*Domain, m margin) (*Failure, error) {
	if m.byNova || m.planned {
		return nil, nil
	}
	result, err := c.tryWithin(m, HostsOf(domains), anyPlan)
	if err != nil || len(result.Stranded) == 0 {
		return nil, err
	}
	return c.strandedFailure(without(domains), result), nil
}

// cases lists the kinds of loss that differ for the guests, and withCeph those that differ for Ceph too.
func (c *Checker) cases(withCeph bool) (classes []*class, choices []choice, complete bool, err error) {
	if c.recount(); c.losses == 0 {
		return nil, []choice{{}}, true, nil
	}
	domains, cephKey := c.Domains(), func(*Domain) string { return "" }
	if withCeph {
		domains, cephKey = c.lossDomains(c.domainType), func(domain *Domain) string { return c.cephKey(domain, c.losses) }
	}
	if classes, err = c.classify(domains, cephKey); err != nil {
		return nil, nil, false, err
	}
	cost := func(domains []*Domain) int {
		hosts := HostsOf(domains)
		moves := len(hosts) + migration.CountGuests(hosts)
		if withCeph {
			moves += c.asItStands.Copies(cephHostsOf(domains...))
		}
		return moves
	}
	if choices, complete = c.choose(classes, min(c.losses, len(domains)), cost); !complete {
		choices, err = c.withLeastMargin(classes, choices)
	}
	return classes, choices, complete, err
}

func without(domains []*Domain) string {
	if len(domains) == 0 {
		return "as it stands"
	}
	return "without " + diag.Few(NamesOf(domains), 4)
}

func (c *Checker) strandedFailure(when string, result Evacuation) *Failure {
	first := result.Stranded[0]
	reason := fmt.Sprintf("%s, %s cannot restart: %s", when, guestLabel(&c.engine.Guests[first.Guest]), first.Reason)
	return &Failure{first.Limit, reason}
}

func guestLabel(guest *state.Guest) string {
	if guest.Name == "" {
		return "a new " + guest.Flavor.Name
	}
	return guest.Name
}
