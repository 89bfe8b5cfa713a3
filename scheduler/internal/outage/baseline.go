package outage

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// damage grades what a loss does to the guests, from least to worst.
type damage int

const (
	allRestart      damage = iota
	onlyUnprotected        // no spare room could restart those that are stranded
	lacksRoom
)

// Baseline remembers what each loss does to a cloud, so that a rearrangement of its guests can be held to that.
type Baseline struct {
	*Checker

	byLoss      map[string]damage // made on first use, since most clouds survive every loss
	down, worst damage
}

// LacksRoom reports that a comparison has met a loss, before the change, for which the cloud has too little room.
func (b *Baseline) LacksRoom() bool { return max(b.down, b.worst) == lacksRoom }

// Holds reports whether no loss does more damage after a change than before it,
// and no further guest is unprotected. Both clouds must have the same hosts and guests.
func (b *Baseline) Holds(after *Checker) (bool, error) {
	defer after.engine.Rollback(after.engine.Mark())
	for id := range state.GuestID(len(after.engine.Guests)) {
		if after.IsUnprotected(id) && !b.IsUnprotected(id) {
			return false, nil
		}
	}
	first, err := after.evacuate(after.engine.DownHosts(), withSearch, 0)
	if err != nil {
		return false, err
	}
	if found := after.damageOf(first); found > allRestart {
		if err := b.load(); err != nil || found > b.down {
			return false, err
		}
	}
	classes, choices, _, err := after.cases(false)
	if err != nil {
		return false, err
	}
	losses, err := after.worstLossesFirst(classes, choices)
	if err != nil {
		return false, err
	}
	for _, l := range losses {
		if holds, err := b.holdsFor(after, classes, l, mostListed/len(choices)); !holds {
			return false, err
		}
	}
	return true, nil
}

// holdsFor checks one kind of loss. Losses that are alike now may have differed before, so it
// looks up each of them: all single ones, and about lookups of the others.
func (b *Baseline) holdsFor(after *Checker, classes []*class, l loss, lookups int) (bool, error) {
	if l.byNova {
		return true, nil
	}
	hosts := HostsOf(l.domains)
	if !b.LacksRoom() && !slices.ContainsFunc(migration.GuestsOn(hosts), after.IsUnprotected) {
		if failure, err := after.failureOf(l.domains, l.margin); failure == nil {
			return err == nil, err
		}
		if err := b.load(); err != nil || !b.LacksRoom() {
			return false, err
		}
	}
	result, err := after.tryWithin(l.margin, hosts, novaOnly)
	if err != nil || after.damageOf(result) == allRestart {
		return err == nil, err
	}
	if err := b.load(); err != nil {
		return false, err
	}
	allowed := b.worst // stands for the losses that were too many to list
	for domains := range l.choice.alike(classes) {
		if before, listed := b.byLoss[lossKey(domains)]; listed {
			allowed = min(allowed, before)
		}
		if lookups--; lookups < 0 && len(domains) > 1 {
			break
		}
	}
	if len(result.Stranded) > 0 && allowed < lacksRoom {
		result, err = after.tryWithin(l.margin, hosts, withSearch)
	}
	return err == nil && after.damageOf(result) <= allowed, err
}

func (b *Baseline) load() error {
	if b.byLoss != nil {
		return nil
	}
	b.byLoss, b.IgnoreCeph = map[string]damage{}, true
	return b.TryAll(func(report *Report) {
		b.down = b.damageOf(report.First)
		for _, loss := range report.Cases {
			b.byLoss[lossKey(loss.Domains)] = b.damageOf(loss.Evacuation)
			b.worst = max(b.worst, b.damageOf(loss.Evacuation))
		}
	})
}

func (c *Checker) damageOf(e Evacuation) damage {
	switch {
	case slices.ContainsFunc(e.Stranded, func(s migration.Stranded) bool { return s.Limit != LimitUnmovable || !c.IsUnprotected(s.Guest) }):
		return lacksRoom
	case len(e.Stranded)+len(e.unprotected) > 0:
		return onlyUnprotected
	}
	return allRestart
}

func lossKey(domains []*Domain) string {
	indexes := make([]int, len(domains))
	for i, domain := range domains {
		indexes[i] = domain.index
	}
	slices.Sort(indexes)
	return fmt.Sprint(indexes)
}
