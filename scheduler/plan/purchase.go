package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// Goal is what a cloud must keep to as it grows, and where its new nodes go.
type Goal struct {
	scheduler.Tolerance
	Heal Healing
	// New nodes are spread over Racks and Zones. Without them, nodes go to the rack and zone
	// of the host that they copy, unless racks or zones are the failure domain: then they spread over all.
	Racks, Zones []string

	// Where pools of hosts are forecast apart, one of them answers for Ceph: it gets the others' monthly
	// disks, by Ceph pool, in otherDisksGB and their hosts in cephAlsoLoses, and they are marked with dataElsewhere.
	otherDisksGB  []float64
	cephAlsoLoses func(host string) bool
	dataElsewhere bool
}

// Healing says whether Ceph must be able to rebuild its data after every loss.
type Healing int

// The values of Healing. Three racks that hold three copies cannot heal from the loss of one, whatever is bought.
const (
	HealIfPossible Healing = iota // if no number of nodes allows that, then after the loss of one host, if any number allows that
	HealAlways
	HealNever
	healOneHost // what HealIfPossible falls back to
)

// planner is what Size and Forecast share: a cloud, the guests to come and a goal.
type planner struct {
	Goal
	ctx     context.Context
	options scheduler.Options
	today   *trial           // the cloud as it was given
	cloud   *inventory.Cloud // the same, with settings that its hosts' real RAM holds
	coming  []inventory.Request
	average averageGuest
}

func newPlanner(ctx context.Context, cloud *inventory.Cloud, goal Goal, options scheduler.Options) (p *planner, err error) {
	p = &planner{Goal: goal, ctx: ctx, options: options, cloud: cloud}
	p.today, err = p.open(cloud)
	return p, err
}

// expect notes the guests to come, and fits the present hosts' settings to them.
func (p *planner) expect(coming []inventory.Request, average averageGuest) {
	p.coming, p.average = coming, average
	p.cloud, _ = p.withinRealRAM(p.cloud, nil)
}

// trial is a cloud, perhaps with new nodes, to load and check.
type trial struct {
	*engine.Engine
	checker *outage.Checker
	added   int
	took    float64      // the most load that it would take, if that was measured
	check   outage.Check // its Failure also says why the load did not fit
}

// load puts guests and data on a trial, or says why they do not fit.
type load func(*trial) (*outage.Failure, error)

func (p *planner) open(cloud *inventory.Cloud) (*trial, error) {
	options := p.options
	if options.Progress != nil {
		options.Progress(len(cloud.Hosts), 0)
		options.Progress = nil // the engine's counts would start again with each trial
	}
	e, checker, err := newChecker(p.ctx, cloud, p.Tolerance, options)
	if err != nil {
		return nil, err
	}
	checker.IgnoreQuorum, checker.CephAlsoLoses = true, p.cephAlsoLoses
	return &trial{Engine: e, checker: checker}, p.ctx.Err()
}

// openEmpty takes the guests and the data out. Only Ceph's layout can then fail a check.
func (p *planner) openEmpty(cloud *inventory.Cloud) (*trial, error) {
	return p.open(cloud.Emptied())
}

// healing is what a trial asks of Ceph.
type healing struct {
	heal      Healing  // never HealIfPossible
	neverHeal []string // pools that are passed over, so that they do not excuse the others
}

// possibleHealing is the most healing that the failure domains of an empty trial allow.
func (t *trial) possibleHealing() (healing, error) {
	neverHeal := t.checker.UnhealedPools()
	for _, heal := range []Healing{HealAlways, healOneHost} {
		t.require(healing{heal, neverHeal})
		if heals, err := t.checker.Survives(); heals || err != nil {
			return healing{heal, neverHeal}, err
		}
	}
	return healing{heal: HealNever}, nil
}

func (t *trial) require(h healing) {
	t.checker.Heal, t.checker.HealOneHost, t.checker.NeverHeal = h.heal == HealAlways, h.heal == healOneHost, h.neverHeal
}

// lacksStorage says why the cloud cannot hold even the data that it has, if it cannot.
func (t *trial) lacksStorage() *outage.Failure { return cmp.Or(t.checker.LacksDomains(), t.overfull()) }

// overfull names a cloud-wide limit that is exceeded, if there is one.
func (t *trial) overfull() *outage.Failure {
	for _, account := range t.Accounts {
		if reason := account.Overfull(); reason != "" {
			return &outage.Failure{Limit: account.Limit, Reason: reason}
		}
	}
	return nil
}

// expansion is one kind of node, to be added to the cloud in any number.
type expansion struct {
	*planner
	healing
	sites sitePicker
	node  *inventory.Host // the model, with the settings that a new node gets
	// enlarged has no guests, and enough new nodes for any loss. It shows what no number of them would change.
	enlarged *trial
	reserves reserves // those that measure has come to
}

// expand prepares one kind of node. Under HealIfPossible it asks only for the healing that some number of them would give.
func (p *planner) expand(sites sitePicker) (x *expansion, err error) {
	x = &expansion{planner: p, healing: healing{heal: p.Heal}, sites: sites}
	if x.node, err = p.newNode(sites.node); err != nil {
		return nil, err
	}
	x.reserves = reserves{p.cloud, x.node}
	enough := min((p.cloud.CephWidth()+p.Losses)*sites.spread(), MostNodes)
	if x.enlarged, err = p.openEmpty(sites.add(p.cloud, x.node, enough)); err != nil || p.Heal != HealIfPossible {
		return x, err
	}
	x.healing, err = x.enlarged.possibleHealing()
	return x, err
}

// fill adds n nodes and loads the cloud. Nova may give one host more small guests than the average,
// so it starts again with higher reserves until every host's real RAM holds the guests that it got.
func (x *expansion) fill(n int, load load) (*trial, error) {
	for r := (reserves{x.cloud, x.node}); ; {
		t, err := x.openWith(n, r)
		if err != nil {
			return nil, err
		}
		if t.check.Failure, err = load(t); err != nil || t.check.Failure != nil || !x.raise(&r, t, 0) {
			return t, cmp.Or(err, t.Err())
		}
	}
}

// reserves are the present hosts and a new node, with the RAM that they reserve in a trial.
type reserves struct {
	cloud *inventory.Cloud
	node  *inventory.Host
}

func (x *expansion) openWith(n int, r reserves) (*trial, error) {
	t, err := x.open(x.sites.add(r.cloud, r.node, n))
	if err != nil {
		return nil, err
	}
	t.added = n
	t.require(x.healing)
	t.checker.Purchase = &outage.Purchase{Today: x.today.checker, Enlarged: x.enlarged.Engine}
	return t, nil
}

// raise reports whether some host's real RAM does not hold the guests that it got. A new node then reserves spareMB besides.
func (x *expansion) raise(r *reserves, t *trial, spareMB int64) (raised bool) {
	needed, before := t.neededReserves(x.Losses), r.node
	if t.added > 0 {
		mb := needed[reserveKeyOf(r.node)]
		r.node = r.cloud.WithinRealRAM(r.node, x.average.onNewNodes, mb+min(mb, spareMB))
	}
	r.cloud, raised = x.withinRealRAM(r.cloud, needed)
	return raised || r.node != before
}

// verification is how a trial's losses are checked.
type verification func(*outage.Checker) (outage.Check, error)

// try adds n nodes, loads the cloud and checks the losses.
func (x *expansion) try(n int, load load, verify verification) (*trial, error) {
	t, err := x.fill(n, func(t *trial) (*outage.Failure, error) {
		before := t.lacksStorage()
		failure, err := load(t) // even if storage is lacking, since it finds bad input
		return cmp.Or(before, failure), err
	})
	if err == nil && t.check.Failure == nil {
		t.check, err = verify(t.checker)
	}
	return t, err
}

func noValidHost(guest string, refusal *engine.Refusal) *outage.Failure {
	if refusal == nil {
		return nil
	}
	return &outage.Failure{Limit: refusal.Limit(), Reason: guest + " finds no host: " + refusal.String()}
}

// warnings leave out healing, which the quote reports.
func (t *trial) warnings(when string) []string {
	check := t.check
	check.Unhealed = ""
	return slices.Concat(t.Warnings(), t.Storage().Notes, check.Warnings(when))
}
