// Package rules holds each of Placement's checks, Nova's filters and weighers
// and the preconditions of a move, once. A new rule is one function and one
// entry in registry.go.
package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory/novaconf"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Set is the rules that one cloud has switched on.
type Set struct {
	state *state.State
	conf  *novaconf.Config

	api, placement, filters, late []rule
	bounds                        []rule // of a move; they come first, so that a full zone is blamed on what it lacks
	optional                      []rule // those, on or off, whose absence may need a warning
	weighers                      []weigher

	ignored   []string
	everyHost *funcCheck
	shared    map[sharedKey]any
	warnings  diag.Warnings
	solving   bool // EnableSolver was called
	err       error

	excesses      map[*state.Host][]string // of the hosts that were over capacity at the start
	holdsOverfull bool

	lastTests, lastFilters int // of the shape bound last, since the next mostly has as many
}

// New reads enabled_filters, weight_classes and the operator's expressions.
// The filters and weighers that ignore names are left out.
func New(s *state.State, ignore []string) (*Set, error) {
	set := &Set{state: s, conf: s.Cloud.Conf, api: apiRules(), ignored: ignore, shared: map[sharedKey]any{}}
	set.everyHost = newFactCheck(s, func(*state.Host) bool { return true }, nil)
	set.placement = slices.DeleteFunc(placementRules(), func(r rule) bool { return r.on != nil && !r.on(set) })
	set.bounds = slices.DeleteFunc(lateRules(), func(r rule) bool { return r.stage != placement })
	set.late = slices.DeleteFunc(lateRules(), func(r rule) bool { return r.stage == placement })
	set.optional = slices.DeleteFunc(slices.Concat(filters(), placementRules()), func(r rule) bool { return r.hint == "" && r.ifOff == nil })
	if err := errors.Join(set.checkIgnored(), set.enableFilters(), set.enableWeighers(), set.enableExpressions()); err != nil {
		return nil, err
	}
	set.warnOfCloud()
	set.noteExcesses()
	return set, nil
}

func (s *Set) ignores(path string) bool { return novaconf.IsNamed(path, s.ignored) }

// checkIgnored refuses a name that would switch nothing off.
func (s *Set) checkIgnored() error {
	known := slices.Concat(s.conf.Filter.EnabledFilters, s.conf.Filter.WeightClasses)
	for _, path := range slices.Clone(known) {
		known = append(known, novaconf.ClassName(path))
	}
	known = append(known, weigherNames()...)
	for _, own := range slices.Concat(s.state.Cloud.Filters, s.state.Cloud.Weighers) {
		known = append(known, own.Name)
	}
	for _, name := range s.ignored {
		if !slices.Contains(known, name) {
			return fmt.Errorf("--ignore-filter: %w", diag.UnknownName("enabled filter", name, known))
		}
	}
	return nil
}

func (s *Set) enableFilters() error {
	all, paths := filters(), s.conf.Filter.EnabledFilters
	var names []string
	for _, r := range all {
		names = append(names, r.name)
	}
	for _, path := range paths {
		if s.ignores(path) {
			s.Warn("%s is left out, so real Nova may refuse hosts that are accepted here", novaconf.ClassName(path))
		} else if i := slices.Index(names, novaconf.ClassName(path)); i >= 0 && !s.hasFilter(names[i]) {
			s.filters = append(s.filters, all[i])
			s.warnIfRetired(all[i])
		}
	}
	return s.checkClasses(filterSection, "enabled_filters", "filter", paths, names)
}

func (s *Set) enableWeighers() error {
	isAll := func(path string) bool { return novaconf.ClassName(path) == "all_weighers" }
	paths := slices.DeleteFunc(slices.Clone(s.conf.Filter.WeightClasses), s.ignores)
	for _, path := range paths {
		for _, w := range weighers() {
			if (isAll(path) || novaconf.ClassName(path) == w.name) && !s.ignores(w.name) && s.ships(w, !isAll(path)) {
				s.weighers = append(s.weighers, w)
			}
		}
	}
	return s.checkClasses(filterSection, "weight_classes", "weigher", slices.DeleteFunc(paths, isAll), weigherNames())
}

func weigherNames() (names []string) {
	for _, w := range weighers() {
		names = append(names, w.name)
	}
	return names
}

// The sections of nova.conf whose options name Python classes.
const filterSection, solverSection = "filter_scheduler", "solver_scheduler"

// checkClasses refuses each of an option's classes that is not known. Only a filter or a weigher can be ignored instead.
func (s *Set) checkClasses(section, option, kind string, paths, known []string) error {
	var problems []error
	for _, path := range paths {
		class := novaconf.ClassName(path)
		if slices.Contains(known, class) || section == filterSection && s.ignores(path) {
			continue
		}
		origin, _ := s.conf.Origin(section, option)
		err := fmt.Errorf("%s%s: %w", state.Prefix(origin), option, diag.UnknownName(kind, class, known))
		if section == filterSection {
			err = fmt.Errorf("%w\n  If it is your own, leave it out with --ignore-filter %s, or write it as an expression under rules: in the inventory", err, class)
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func (s *Set) hasFilter(name string) bool {
	for i := range s.filters {
		if s.filters[i].name == name {
			return true
		}
	}
	return false
}

func (s *Set) hasWeigher(name string) bool {
	return slices.ContainsFunc(s.weighers, func(w weigher) bool { return w.name == name })
}

// Err is the first failure of an expression while it ran.
func (s *Set) Err() error { return s.err }

// Description is one line of the list of rules.
type Description struct {
	Name       string   `json:"name"`
	Kind       string   `json:"kind"` // api, placement, filter, weigher, build or move
	About      string   `json:"about"`
	On         bool     `json:"enabled"`
	Multiplier *float64 `json:"multiplier,omitempty"` // of a weigher
	Retired    string   `json:"retired_in,omitempty"` // the Nova release that removed it
}

// Describe lists every rule. Those that are on come in the order in which they run.
func (s *Set) Describe() (list []Description) {
	add := func(kind string, r rule, on bool) {
		list = append(list, Description{Name: r.name, Kind: kind, About: r.about, On: on, Retired: r.retired})
	}
	for _, r := range s.api {
		add("api", r, true)
	}
	for _, r := range placementRules() {
		add("placement", r, r.on == nil || r.on(s))
	}
	for _, r := range s.filters {
		add("filter", r, true)
	}
	for _, r := range filters() {
		if !s.hasFilter(r.name) {
			add("filter", r, false)
		}
	}
	for _, w := range weighers() {
		list = append(list, Description{Name: w.name, Kind: "weigher", About: w.about, On: s.hasWeigher(w.name), Multiplier: new(s.multiplier(w))})
	}
	for _, own := range s.state.Cloud.Weighers {
		list = append(list, Description{Name: own.Name, Kind: "weigher", About: own.Expr, On: s.hasWeigher(own.Name), Multiplier: &own.Multiplier})
	}
	for _, r := range s.late {
		if r.only == bootsAndMoves {
			add("build", r, true)
		}
	}
	for _, account := range s.state.Accounts {
		if !slices.ContainsFunc(list, func(d Description) bool { return d.Name == account.Limit }) {
			add("build", rule{name: account.Limit, about: account.About}, true)
		}
	}
	for _, r := range lateRules() {
		if r.only == moves {
			add("move", r, true)
		}
	}
	return list
}
