package plan

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/mover"
)

// DrainOptions steer Drain.
type DrainOptions struct {
	Scheduler scheduler.Options
	// LiveOnly strands a running guest rather than restart it by a cold move.
	LiveOnly bool
}

// Drainage is the moves that empty some hosts.
type Drainage struct {
	Hosts []string `json:"hosts"`
	Moves []Move   `json:"moves"` // in a safe order
	// Stranded names the guests that stay, and Reasons says why.
	Stranded []string        `json:"stranded"`
	Reasons  []StrandedGuest `json:"reasons"`
	Warnings []string        `json:"-"`

	mover *mover.Mover
	hosts []*state.Host
}

// Cloud is the inventory as it would be afterwards, with the hosts disabled.
func (d *Drainage) Cloud() *inventory.Cloud { return cloudAfter(d.mover, d.hosts) }

// Drain plans the moves that empty the hosts. Guests of a host that is down are
// evacuated. Where that makes the room needed, guests of other hosts move first.
func Drain(cloud *inventory.Cloud, hosts []*inventory.Host, options DrainOptions) (*Drainage, error) {
	m, err := newMover(cloud, options.Scheduler, options.LiveOnly)
	if err != nil {
		return nil, err
	}
	drained, err := moverHosts(m, hosts)
	if err != nil {
		return nil, err
	}
	m.Close(drained...)
	left := m.Empty(drained, mover.Thorough)
	d := &Drainage{
		Hosts: moverHostNames(drained), Moves: movesOf(m, m.Steps), Stranded: []string{}, Reasons: strandedOf(m, m.Explain(left)),
		mover: m, hosts: drained,
	}
	for _, guest := range d.Reasons {
		d.Stranded = append(d.Stranded, guest.Guest)
	}
	warnOfStoppingCeph(m, drained)
	d.Warnings = moverWarnings(m)
	return d, m.Err()
}

// warnOfStoppingCeph is for the usual sequel to a drain: the hosts are switched off.
func warnOfStoppingCeph(m *mover.Mover, hosts []*state.Host) {
	var indexes []int
	for _, h := range hosts {
		if h.Up {
			indexes = append(indexes, h.Index)
		}
	}
	if loss := m.Cloud.CephPool().Lose(indexes, m.CephUsedGB); len(indexes) > 0 && !loss.IOContinues {
		m.Rules.Warn("Ceph stops I/O if all that is drained here is switched off at once; `novacalc roll` says what may stop together")
	}
}
