package pack

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// addSharedLimits adds the limits that are not on one host: the cloud-wide accounts, and Placement's sharing providers.
func (b *batch) addSharedLimits() {
	for _, bound := range b.Bounds() {
		// The solver counts in whole numbers. Rounding draws down keeps its bounds true.
		const parts, rounding = 1024, 1e-6
		scale := 1 / slices.MaxFunc(bound.Terms, func(a, b state.Term) int { return cmp.Compare(a.Weight, b.Weight) }).Weight
		if len(bound.Terms) > 1 {
			scale *= parts
		}
		whole := func(amount float64) int64 { return int64(min(max(0, amount*scale+rounding), state.UnlimitedDisk)) }
		b.addSharedLimit(whole(bound.Free()), func(k *kind) int64 { return whole(b.leastDraw(k, bound)) })
	}
	for _, quota := range b.tight {
		b.addSharedLimit(max(0, int64(quota.Capacity-quota.Used())), func(k *kind) int64 {
			if !slices.Contains(k.shape.Accounts, quota) {
				return 0
			}
			return quota.Draw(k.shape.Spec, nil)
		})
	}
	if len(b.Cloud.Pools) == 0 || b.freesRoom {
		return
	}
	for _, class := range b.classes() {
		if free, shared := b.totalFree(class); shared {
			b.addSharedLimit(free, func(k *kind) int64 { return k.shape.Total[class] })
		}
	}
}

// findTightQuotas passes over the others, so that they do not tell one project's guests from another's.
func (b *batch) findTightQuotas(guests []int) {
	drawn := map[*state.CloudAccount]float64{}
	for _, guest := range guests {
		shape := b.guests[guest].Shape
		for _, test := range shape.API {
			quota := test.Account
			if quota == nil {
				continue
			}
			free, before := max(0, quota.Capacity-quota.Used()), drawn[quota]
			if drawn[quota] += float64(quota.Draw(shape.Spec, nil)); before <= free && drawn[quota] > free {
				b.tight = append(b.tight, quota)
			}
		}
	}
}

// addSharedLimit leaves out a limit that has room for the whole batch.
func (b *batch) addSharedLimit(free int64, demand func(*kind) int64) {
	if b.totalDemand(demand) <= free {
		return
	}
	b.problem.Shared = append(b.problem.Shared, free)
	for k, kind := range b.kinds {
		b.problem.Kinds[k].Shared = append(b.problem.Kinds[k].Shared, demand(kind))
	}
}

// leastDraw is the least that a guest of this kind takes of a bound on any of its
// hosts. That keeps the bounds true, and the replay holds the plan to the exact figure.
func (b *batch) leastDraw(k *kind, bound *state.Bound) float64 {
	checks := func(term state.Term) bool {
		return slices.ContainsFunc(k.tests, func(t state.Test) bool { return t.Account == term.CloudAccount })
	}
	if !slices.ContainsFunc(bound.Terms, checks) {
		return 0
	}
	least := -1.0
	for host := range k.shape.Hosts.All() {
		if draw := bound.Draw(k.shape.Spec, b.Hosts[host].Host); least < 0 || draw < least {
			least = draw
		}
	}
	return max(least, 0)
}

// totalFree is all that the batch's hosts have of a class, with a sharing provider
// counted once. It also reports whether there is such a provider.
func (b *batch) totalFree(class string) (free int64, shared bool) {
	seen := map[*state.Account]bool{}
	for _, h := range b.Hosts {
		if !slices.ContainsFunc(b.kinds, func(k *kind) bool { return k.shape.Total[class] > 0 && k.shape.Hosts.Has(h.Index) }) {
			continue
		}
		for _, account := range h.Accounts {
			if account.Class == class && !seen[account] {
				free, seen[account] = min(free+account.Free(), state.UnlimitedDisk-1), true
				shared = shared || len(account.Provider.Sharers) > 1
			}
		}
	}
	return free, shared
}
