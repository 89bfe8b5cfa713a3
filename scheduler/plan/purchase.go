package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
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
	checker       *outage.Checker
	added         int
	nodes         counts // those added, by kind
	of            *expansion
	lacksHeadroom bool         // and nothing else
	partly        int          // the guests of a refused multi-create that had found a host
	took          float64      // the most load that it would take, if that was measured
	check         outage.Check // its Failure also says why the load did not fit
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

// expansion is some kinds of node, mostly one, to be added to the cloud in any numbers.
type expansion struct {
	*planner
	healing
	sites []sitePicker      // by kind
	nodes []*inventory.Host // the models, with the settings that a new node gets
	node  *inventory.Host   // the first of them
	// lastResort, if set, is how many nodes of each kind Nova is to fill last. See keptForLast.
	lastResort counts
	headroom   float64
	// enlarged has no guests, and enough new nodes for any loss. It shows what no number of them would change.
	enlarged *trial
	reserves reserves // those that measure has come to
}

// counts is how many nodes of each kind of an expansion are added.
type counts []int

func (c counts) total() (sum int) {
	for _, n := range c {
		sum += n
	}
	return sum
}

// expand prepares some kinds of node. Under HealIfPossible it asks only for the healing that some number of them would give.
func (p *planner) expand(sites ...sitePicker) (x *expansion, err error) {
	x = &expansion{planner: p, healing: healing{heal: p.Heal}, sites: sites}
	var enough counts
	for _, s := range sites {
		node, err := p.newNode(s.node)
		if err != nil {
			return nil, err
		}
		x.nodes, enough = append(x.nodes, node), append(enough, min((p.cloud.CephWidth()+p.Losses)*s.spread(), MostNodes))
	}
	x.node, x.reserves = x.nodes[0], reserves{p.cloud, x.nodes}
	if x.enlarged, err = p.openEmpty(x.with(enough, x.reserves)); err != nil {
		return nil, err
	}
	if x.enlarged.added, x.enlarged.nodes = enough.total(), enough; p.Heal == HealIfPossible {
		x.healing, err = x.enlarged.possibleHealing()
	}
	return x, err
}

// with is the cloud with the new nodes, kind after kind.
func (x *expansion) with(nodes counts, r reserves) *inventory.Cloud {
	cloud := r.cloud
	var last []string
	for kind, n := range nodes {
		if n == 0 {
			continue
		}
		if cloud = x.sites[kind].add(cloud, r.nodes[kind], n); x.lastResort != nil {
			for _, h := range cloud.Hosts[len(cloud.Hosts)-min(n, x.lastResort[kind]):] {
				last = append(last, h.Name)
			}
		}
	}
	return keptForLast(cloud, last)
}

// newHosts are the trial's new nodes of one kind.
func (t *trial) newHosts(kind int) []*state.Host {
	return t.Hosts[len(t.Hosts)-t.added+t.nodes[:kind].total():][:t.nodes[kind]]
}

// fill adds n nodes and loads the cloud.
func (x *expansion) fill(n int, load load) (*trial, error) { return x.fillOrder(counts{n}, load) }

// fillOrder is fill for any kinds. Nova may give one host more small guests than the average,
// so it starts again with higher reserves until every host's real RAM holds the guests that it got.
func (x *expansion) fillOrder(nodes counts, load load) (*trial, error) {
	for r := (reserves{x.cloud, x.nodes}); ; {
		t, err := x.openWith(nodes, r)
		if err != nil {
			return nil, err
		}
		if t.check.Failure, err = load(t); err != nil || t.check.Failure != nil || !x.raise(&r, t, 0) {
			return t, cmp.Or(err, t.Err())
		}
	}
}

// reserves are the present hosts and a new node of each kind, with the RAM that they reserve in a trial.
type reserves struct {
	cloud *inventory.Cloud
	nodes []*inventory.Host
}

func (x *expansion) openWith(nodes counts, r reserves) (*trial, error) {
	t, err := x.open(x.with(nodes, r))
	if err != nil {
		return nil, err
	}
	t.added, t.nodes, t.of = nodes.total(), nodes, x
	t.require(x.healing)
	t.checker.Purchase = &outage.Purchase{Today: x.today.checker, Enlarged: x.enlarged.Engine}
	return t, nil
}

// raise reports whether some host's real RAM does not hold the guests that it got. A new node then reserves a spare share of its RAM besides.
func (x *expansion) raise(r *reserves, t *trial, spare float64) (raised bool) {
	needed, before := t.neededReserves(x.Losses), r.nodes
	r.nodes = slices.Clone(before)
	for kind, node := range before {
		if mb := needed[reserveKeyOf(node)]; t.nodes[kind] > 0 {
			r.nodes[kind] = r.cloud.WithinRealRAM(node, x.average.onNewNodes, mb+min(mb, int64(spare*float64(node.MemoryMB))))
		}
	}
	r.cloud, raised = x.withinRealRAM(r.cloud, needed)
	return raised || !slices.Equal(r.nodes, before)
}

// verification is how a trial's losses are checked.
type verification func(*outage.Checker) (outage.Check, error)

// manyUnlike is the number of guests from which it takes long to find the worst losses.
const manyUnlike = 2000

// worstLosses checks the few losses that mostly decide.
func worstLosses(c *outage.Checker) (outage.Check, error) {
	if c.Guests() >= manyUnlike {
		return c.CheckLikeliest()
	}
	return c.CheckWorst()
}

// anyPlan checks all losses, and spares the question whether Nova's own evacuation would do.
func anyPlan(c *outage.Checker) (outage.Check, error) {
	if c.AnyPlan = true; c.Guests() >= manyUnlike {
		if check, err := c.CheckLikeliest(); err != nil || check.Failure != nil {
			return check, err
		}
	}
	return c.Check()
}

// checkAsNova asks that question of a trial that has passed, for its warnings.
func (t *trial) checkAsNova() (err error) {
	t.checker.AnyPlan = false
	t.check, err = t.checker.Check()
	return err
}

// try adds n nodes, loads the cloud and checks the losses.
func (x *expansion) try(n int, load load, verify verification) (*trial, error) {
	return x.tryOrder(counts{n}, load, verify)
}

// tryOrder is try for any kinds.
func (x *expansion) tryOrder(nodes counts, load load, verify verification) (*trial, error) {
	t, err := x.fillOrder(nodes, func(t *trial) (*outage.Failure, error) {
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
