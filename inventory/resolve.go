package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/nova"
)

// resolver turns a merged document into a Cloud.
type resolver struct {
	cloud       *Cloud
	problems    diag.Problems
	unreadable  bool // a file could not be parsed at all
	skipHistory bool
	cephOnly    bool

	hosts            map[string]*Host // and templates
	sized            []*Host          // those that are yet to get their settings, which depend on the guests
	hostsByShortName map[string][]*Host
	memberships      int // of hosts in aggregates and pools, counting those tried
	hostWarnings     diag.Warnings
	reported         map[[2]string]bool // see isFirst
}

func (r *resolver) resolve(d *document.Document, in Input) {
	ceph := or(d.Ceph, document.Ceph{})
	r.cloud.stated.Guest, r.cloud.stated.Ceph, r.cloud.stated.Rules = d.Guest, &ceph, d.Rules
	r.ceph(&ceph)
	r.addHosts(d.Hosts)
	if len(r.hosts) == 0 && len(in.Inventory) > 0 && !in.GuestsOnly {
		if r.problems.Len() == 0 {
			r.problems.Addf(diag.Position{File: in.Inventory[0].Name}, "the inventory has no hosts; `novacalc init` writes one to start from")
		}
		return
	}
	r.addMonitors(&ceph)
	r.addProjects(d)
	r.warnOfMistypedProjects(d)
	r.addAggregates(d.Aggregates)
	r.addPools(d.Pools)
	r.addRules(d.Rules)
	newGuestResolver(r, d).addGuests(d)
	r.settlePools(&ceph)
	r.cloud.Source = SourceOf(d)
	if r.cloud.Guest = r.cloud.averageGuest(); r.cephOnly {
		return
	}
	for _, h := range r.sized {
		r.addSettings(h)
	}
	r.cloud.Warnings = append(r.cloud.Warnings, r.hostWarnings.Lines()...)
}

// The defaults that are not Nova's.
const (
	defaultGuestRAMGB   = 2
	defaultGuestCPUUtil = 0.1
	defaultReplicas     = 3
	defaultProject      = "default"
	defaultStatus       = "active"
	defaultDiskFormat   = "raw"
)

// or is the value of a key, or its default.
func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

func (r *resolver) warnf(format string, args ...any) {
	r.cloud.Warnings = append(r.cloud.Warnings, fmt.Sprintf(format, args...))
}

// isFirst reports whether a problem of this kind and subject is new, and the list of problems is not yet full.
func (r *resolver) isFirst(kind, subject string) bool {
	key := [2]string{kind, subject}
	first := !r.reported[key] && !r.problems.Full()
	r.reported[key] = true
	return first
}

// unknown reports a name where it is first used. known is called only then.
func (r *resolver) unknown(at diag.Position, kind, name string, known func() []string) {
	if r.isFirst(kind, name) {
		r.problems.Addf(at, "%v", diag.UnknownName(kind, name, known()))
	}
}

func (r *resolver) addRules(rules *document.Rules) {
	expression := func(e *document.Entry, name, expr string, multiplier float64) Expression {
		if expr == "" && !e.Flawed() {
			r.problems.Addf(e.At(), "rule %s has no expr", diag.Quote(name))
		}
		return Expression{Name: name, Expr: expr, Multiplier: multiplier, At: e.KeyAt("expr")}
	}
	for _, f := range rules.Filters {
		r.cloud.Filters = append(r.cloud.Filters, expression(&f.Entry, f.Name, f.Expr, 1))
	}
	for _, w := range rules.Weighers {
		r.cloud.Weighers = append(r.cloud.Weighers, expression(&w.Entry, w.Name, w.Expr, or(w.Multiplier, 1)))
	}
}

// placementName gives a trait or resource class in capitals, as Placement has them.
func (r *resolver) placementName(e *document.Entry, key, name string) string {
	if name = strings.ToUpper(name); !nova.IsPlacementName(name) {
		r.problems.Addf(e.KeyAt(key), "%s: %s is no name that Placement takes; use A-Z, 0-9 and _, and write a list as [A, B]", key, diag.Quote(name))
	}
	return name
}

func (r *resolver) traits(e *document.Entry, given []string) []string {
	traits := slices.Clone(given)
	for i, trait := range traits {
		traits[i] = r.placementName(e, "traits", trait)
	}
	return traits
}

func (r *resolver) classes(e *document.Entry, key string, given map[string]int64) map[string]int64 {
	if len(given) == 0 {
		return nil
	}
	amounts := make(map[string]int64, len(given))
	for _, class := range slices.Sorted(maps.Keys(given)) {
		amounts[r.placementName(e, key, class)] += given[class]
	}
	return amounts
}
