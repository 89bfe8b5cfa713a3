package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func bindTraits(b *binding) (state.Check, error) {
	if rejected := b.Ask.Rejected; rejected != "" {
		return b.fact(rejected, noHost, because("", "Placement rejects the request: %s", rejected))
	}
	return b.traitCheck(b.Ask.Required, b.Ask.Forbidden, slices.Sorted(maps.Keys(b.Ask.Resources)))
}

// traitCheck looks for required traits on the host, and on those of its other providers that supply one of the classes.
func (b *binding) traitCheck(required, forbidden, classes []string) (state.Check, error) {
	if len(required)+len(forbidden) == 0 {
		return nil, nil
	}
	missing := func(h *state.Host) int {
		return slices.IndexFunc(required, func(trait string) bool {
			return !h.Sources[0].Has(trait) && !slices.ContainsFunc(h.Accounts, func(a *state.Account) bool {
				return a.Provider != h.Sources[0] && a.Provider.Has(trait) && slices.Contains(classes, a.Class)
			})
		})
	}
	unwanted := func(h *state.Host) int { return slices.IndexFunc(forbidden, h.Sources[0].Has) }
	key := [3]string{strings.Join(required, " "), strings.Join(forbidden, " "), strings.Join(classes, " ")}
	return b.fact(key,
		func(h *state.Host) bool { return missing(h) < 0 && unwanted(h) < 0 },
		func(h *state.Host) state.Reason {
			if i := missing(h); i >= 0 {
				return state.Reason{Detail: "lacks the trait " + required[i], Fix: "give it the trait " + required[i]}
			}
			if i := unwanted(h); i >= 0 {
				return state.Reason{Detail: "has the forbidden trait " + forbidden[i], Fix: "stop forbidding " + forbidden[i]}
			}
			return state.Reason{}
		})
}
