package rules

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func (b *binding) limits(from source, option string, configured int64) []float64 {
	return share(b, option, func() []float64 {
		return b.numbers(from, option, true, func(*state.Host) float64 { return float64(configured) })
	})
}

func bindNumInstances(from source) func(*binding) (state.Check, error) {
	return func(b *binding) (state.Check, error) {
		limits := b.limits(from, "max_instances_per_host", b.conf.Filter.MaxInstancesPerHost)
		return b.counting(nil,
			func(h *state.Host) int {
				return int(min(max(0, limits[h.Index]-float64(len(h.Guests))), state.Unlimited))
			},
			func(h *state.Host) state.Reason {
				return state.Reason{
					Detail: fmt.Sprintf("runs %d guests, and max_instances_per_host is %.0f", len(h.Guests), limits[h.Index]),
					Fix:    fmt.Sprintf("raise max_instances_per_host to %d", len(h.Guests)+1),
				}
			})
	}
}

// bindIOOps does not limit a series of boots: each is built before the next. Only a multi-create adds up.
func bindIOOps(from source) func(*binding) (state.Check, error) {
	return func(b *binding) (state.Check, error) {
		limits := b.limits(from, "max_io_ops_per_host", b.conf.Filter.MaxIOOpsPerHost)
		return b.counting(nil,
			func(h *state.Host) int { return allOrNone(float64(h.IOOps) < limits[h.Index]) },
			func(h *state.Host) state.Reason {
				return state.Reason{
					Detail: fmt.Sprintf("has %d I/O operations, and max_io_ops_per_host is %.0f", h.IOOps, limits[h.Index]),
					Fix:    "wait for its builds and moves to end, or raise max_io_ops_per_host",
				}
			})
	}
}

func bindOneFlavor(b *binding) (state.Check, error) {
	flavor, s := b.Flavor.Name, b.state
	isOther := func(id state.GuestID) bool { return s.Guests[id].Flavor.Name != flavor }
	return b.counting(flavor,
		func(h *state.Host) int { return allOrNone(!slices.ContainsFunc(h.Guests, isOther)) },
		because("empty it of other flavors", "runs flavors other than %s", flavor))
}

// eachAccount gives the rules of Ceph's pools.
func eachAccount(b *binding) []rule {
	return slices.DeleteFunc(accountRules(b), func(r rule) bool { return r.account.Quota != nil })
}

// accountRules has one for each cloud-wide account that limits the request, named for the account's limit.
func accountRules(b *binding) (rules []rule) {
	for _, account := range b.Accounts {
		if account.Limits() {
			r := *b.rule
			r.name, r.account, r.bind = account.Limit, account, bindAccount
			rules = append(rules, r)
		}
	}
	return rules
}

func bindAccount(b *binding) (state.Check, error) {
	account, spec := b.rule.account, b.Spec
	if account.Capacity == 0 {
		b.warnOfNotes(account)
	}
	room := func(h *state.Host) int {
		guests, _ := account.Room(spec, h.Host)
		return guests
	}
	why := func(h *state.Host) state.Reason { return account.Why(spec, h.Host) }
	if account.Quota != nil {
		why = func(*state.Host) state.Reason { return quotaReason(account, spec) }
	}
	return &funcCheck{scope: b.rule.reads, room: room, why: why}, nil
}

func (s *Set) warnOfNotes(account *state.CloudAccount) {
	for _, note := range account.Notes {
		s.Warn("%s", note)
	}
}
