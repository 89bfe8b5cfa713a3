package scheduler

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
)

// FlavorAccess is the limit of a guest whose project may not use its flavor.
const FlavorAccess = rules.FlavorAccess

// OverQuota is the part of an answer that a quota limits.
type OverQuota struct {
	// Quotas are those that must rise: for the whole of a workload, or else for one more guest or set.
	Quotas []inventory.QuotaNeed `json:"quotas"`
	// WithoutQuota is how many guests the hosts would take; nil if they are too many to count.
	WithoutQuota *int `json:"without_quota"`
}

// countWithinQuotas makes a count for guests of a project, and where a quota ends it, again without quotas.
func countWithinQuotas(cloud *inventory.Cloud, options Options, set []inventory.Request, count func(*inventory.Cloud, Options) (*Room, error)) (*Room, error) {
	options.Quotas = options.Quotas || slices.ContainsFunc(set, func(r inventory.Request) bool { return r.Project != inventory.NoProject })
	room, err := count(cloud, options)
	if err != nil || !slices.ContainsFunc(room.Flavors, func(f FlavorRoom) bool { return f.LimitedBy == inventory.QuotaLimit }) {
		return room, err
	}
	free, freeErr := count(cloud.WithoutQuotas(), options)
	usage, next := cloud.QuotaUsage(), slices.Clone(set)
	for i, flavor := range room.Flavors {
		next[i].Count += flavor.Count
	}
	for i := range room.Flavors {
		flavor, guests := &room.Flavors[i], next
		if flavor.LimitedBy != inventory.QuotaLimit {
			continue
		}
		if room.Sets == nil {
			guests = next[i : i+1]
		}
		if flavor.OverQuota = (&OverQuota{Quotas: usage.Needs(guests)}); freeErr == nil {
			flavor.WithoutQuota = &free.Flavors[i].Count
		}
	}
	return room, nil
}

func oneOfEach(kinds []inventory.Spec) []inventory.Request {
	set := make([]inventory.Request, len(kinds))
	for i, kind := range kinds {
		set[i] = inventory.Request{Spec: kind, Count: 1}
	}
	return set
}

// noteQuotas says, where a quota refused a guest, what the workload needs, and what again places without quotas.
func (p *Placement) noteQuotas(again func(*inventory.Cloud) (*Placement, error)) error {
	if !slices.ContainsFunc(p.Guests, func(g PlacedGuest) bool { return g.LimitedBy == inventory.QuotaLimit }) {
		return nil
	}
	var allowed []inventory.Request
	for _, tally := range p.Requests {
		if tally.Request.Flavor.Admits(tally.Request.Project) {
			allowed = append(allowed, *tally.Request)
		}
	}
	free, err := again(p.state.Cloud.WithoutQuotas())
	if err == nil {
		p.OverQuota = &OverQuota{p.state.Quotas.Needs(allowed), &free.Placed}
	}
	return err
}
