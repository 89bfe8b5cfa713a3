package plan

import (
	"cmp"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// DrainOptions steer Drain.
type DrainOptions struct {
	Scheduler scheduler.Options
	// LiveOnly strands a running guest rather than restart it by a cold move.
	LiveOnly bool
	Pace     Pace
}

// Drainage is the moves that empty some hosts.
type Drainage struct {
	Hosts []string `json:"hosts"`
	Moves []Move   `json:"moves"` // in a safe order
	Time  Time     `json:"time"`
	// Stranded names the guests that stay, and Reasons says why.
	Stranded []string        `json:"stranded"`
	Reasons  []StrandedGuest `json:"reasons"`
	// MustNotStop says why Ceph cannot do without all of the hosts at once. It is empty if they may be switched off.
	MustNotStop string `json:"must_not_stop"`
	// Ceph is what their loss does to each pool; nil if no pool has OSDs.
	Ceph *inventory.CephLoss `json:"ceph"`
	// Assumed is what that verdict had to assume about Ceph.
	Assumed  []string `json:"assumed"`
	Warnings []string `json:"-"`

	planner *drain.Planner
}

// Cloud is the inventory as it would be afterwards, with the hosts disabled.
func (d *Drainage) Cloud() *inventory.Cloud { return cloudAfter(d.planner) }

func indexesOf(hosts []*state.Host) []int {
	indexes := make([]int, len(hosts))
	for i, h := range hosts {
		indexes[i] = h.Index
	}
	return indexes
}

func cephLossOf(stops *inventory.CephStops, hosts []int) *inventory.CephLoss {
	if !stops.HasOSDs() {
		return nil
	}
	return new(stops.Lose(hosts))
}

// Drain plans the moves that empty the hosts. Guests of a host that is down are
// evacuated. Where that makes the room needed, guests of other hosts move first.
func Drain(cloud *inventory.Cloud, hosts []*inventory.Host, options DrainOptions) (*Drainage, error) {
	p, err := newMovePlanner(cloud, options.Scheduler, options.LiveOnly)
	if err != nil {
		return nil, err
	}
	drained, err := plannerHosts(p, hosts)
	if err != nil {
		return nil, err
	}
	p.Close(drained...)
	left := p.Empty(drained, drain.Thorough)
	d := &Drainage{
		Hosts: namesOfHosts(drained), Moves: movesOf(p.Engine, p.Steps), Stranded: []string{}, Reasons: strandedOf(p.Engine, p.WhyStranded(left)...),
		planner: p,
	}
	for _, guest := range d.Reasons {
		d.Stranded = append(d.Stranded, guest.Guest)
	}
	stops, indexes := cloud.CephStops(), indexesOf(drained)
	d.Ceph = cephLossOf(stops, indexes)
	d.MustNotStop, d.Assumed = stops.WhyNot(indexes), append([]string{}, stops.Assumed...)
	if p.GaveUp() {
		p.Rules.Warn("the search for room reached its limit, so some guests may be stranded that need not be; take fewer hosts at once")
	}
	d.Warnings = moveWarnings(p, d.Moves)
	d.Time, err = timeOf(cloud, d.Moves, options.Pace)
	return d, cmp.Or(p.Err(), err)
}
