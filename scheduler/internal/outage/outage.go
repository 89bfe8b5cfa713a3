// Package outage checks the loss of hosts, racks or zones: whether their guests
// restart elsewhere, and what becomes of Ceph. A verdict comes from real moves on
// an engine, which are then rolled back, or from a count of hosts that proves that they would work.
package outage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Checker asks what the loss of some failure domains does to an engine's present
// state. Hosts that are not Available are neither targets nor losses. Hosts
// that are down are lost already: their guests restart first.
type Checker struct {
	// Heal also fails a loss after which Ceph cannot rebuild its data.
	Heal bool
	// HealOneHost also fails Check if Ceph cannot rebuild its data after the loss of a single host.
	HealOneHost bool
	// NeverHeal names pools that those two pass over.
	NeverHeal []string
	// IgnoreCeph leaves Ceph out of Check and TryAll.
	IgnoreCeph bool
	// CephAlsoLoses, if set, reports the hosts outside the cloud's selection whose loss Ceph must survive too.
	CephAlsoLoses func(host string) bool
	// IgnoreQuorum leaves the monitors' quorum out of Check, since no room restores it. Risks reports it.
	IgnoreQuorum bool
	// AnyPlan spares Check the question whether Nova's own choice of hosts works. NeedsPlan then means nothing.
	AnyPlan bool
	// Purchase, if set, lets new guests be unprotected too, but only where more of the nodes
	// would not protect them: otherwise five guests that are kept apart would get five nodes.
	Purchase *Purchase

	ctx        context.Context
	engine     *migration.Log
	losses     int
	domainType string

	readsProject bool

	unprotected map[state.GuestID]exemption // nil until the first question
	suspects    [][]*Domain                 // the losses that are likeliest to fail
	cephFailed  bool                        // in some check
	state       int                         // numbers the states in which hosts are counted
	rivals      []rival                     // reused by marginOf

	// These are filled on first use.
	asItStands, rebuilt *inventory.CephAvailability
	cephLosses          map[tolerance]cephLosses

	facts     map[*state.Host]string
	lastFacts struct {
		values []any
		text   string
	}
	compiled      map[bucket][]*compiled
	compiledCount uint32
	byGuest       []guestEntry
	lastNew       guestEntry
	checks        numbering[state.Check]
	needs         map[string]*need
	targets       map[*state.Shape]*targets
	empty         *state.State
}

// New checks the loss of any so many domains: "host" (or ""), "rack" or "zone".
// Its first question decides which of the present guests are unprotected; a later change may not add to them.
func New(ctx context.Context, e *engine.Engine, losses int, domainType string) (*Checker, error) {
	domainType = cmp.Or(domainType, "host")
	if !slices.Contains([]string{"host", "rack", "zone"}, domainType) {
		return nil, fmt.Errorf("cannot lose a %q: choose host, rack or zone", domainType)
	}
	if losses < 0 {
		return nil, fmt.Errorf("cannot tolerate %d losses: give 0 or more", losses)
	}
	for _, h := range e.Hosts {
		if domainType == "rack" && h.Rack == "" {
			return nil, fmt.Errorf("%shost %s has no rack: to check the loss of racks, give every host one", state.Prefix(h.At), h.Name)
		}
	}
	if domainType == "zone" {
		e.AssumeUnpinned()
	}
	return &Checker{
		ctx: ctx, engine: &migration.Log{Engine: e}, losses: losses, domainType: domainType,
		cephLosses: map[tolerance]cephLosses{}, facts: map[*state.Host]string{},
		readsProject: e.Rules.ReadsProject(),
		compiled:     map[bucket][]*compiled{}, checks: numbering[state.Check]{}, needs: map[string]*need{},
		targets: map[*state.Shape]*targets{},
	}, nil
}

// Domain is a failure domain: one host, or the hosts of a rack or a zone.
type Domain struct {
	Name  string
	Hosts []*state.Host
	// Others are its hosts that only Ceph knows, as indexes in the Hosts of the Checker's Ceph.
	Others []int

	index int // in inventory order
}

// Domains lists the failure domains that have a host to lose, in inventory order.
func (c *Checker) Domains() []*Domain { return domainsOf(c.engine.Hosts, c.domainType) }

func domainsOf(hosts []*state.Host, domainType string) []*Domain {
	var domains []*Domain
	byName := map[string]*Domain{}
	for i, h := range hosts {
		if !h.Up || !h.Available {
			continue
		}
		if domainType != "rack" && domainType != "zone" { // each host is its own, and every check asks
			domains = append(domains, &Domain{Name: h.Name, Hosts: hosts[i : i+1 : i+1], index: len(domains)})
			continue
		}
		name := domainOf(h, domainType)
		domain := byName[name]
		if domain == nil {
			domain = &Domain{Name: name, index: len(domains)}
			byName[name], domains = domain, append(domains, domain)
		}
		domain.Hosts = append(domain.Hosts, h)
	}
	return domains
}

func domainOf(h *state.Host, domainType string) string {
	switch domainType {
	case "rack":
		return h.Rack
	case "zone":
		return h.Zone
	}
	return h.Name
}

// NamesOf lists the names of some domains.
func NamesOf(domains []*Domain) []string {
	names := make([]string, len(domains))
	for i, domain := range domains {
		names[i] = domain.Name
	}
	return names
}

// HostsOf lists the hosts of some domains, in their order.
func HostsOf(domains []*Domain) (hosts []*state.Host) {
	for _, domain := range domains {
		hosts = append(hosts, domain.Hosts...)
	}
	return hosts
}
