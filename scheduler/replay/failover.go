package replay

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Failover is what plan.Failover says of the room for the guests of any one host, at a replay's peak of RAM.
// Weights do not bear on Ceph, so its verdict is left out.
type Failover struct {
	Setting string    `json:"setting"` // present or found
	Hosts   int       `json:"hosts"`
	At      time.Time `json:"at"`
	// MostGuests are on the fullest host, and go down with it.
	MostGuests int `json:"most_guests"`
	// Stranding counts the hosts whose loss leaves a guest without room, and Planned those whose guests restart only in a planned order.
	Stranding int `json:"stranding"`
	Planned   int `json:"planned"`
	// Spare is how many empty hosts more give every guest room. It is nil if MostSpare do not.
	Spare *int `json:"spare"`
}

// MostSpare bounds Failover.Spare.
const MostSpare = 4

func compareFailover(ctx context.Context, present, found *bracket) ([]Failover, error) {
	type row struct {
		setting string
		fleet   fleet
		n       int
	}
	rows := []row{{"found", found.fleet, found.serves.n}}
	if present.serves != nil {
		rows = append([]row{{"present", present.fleet, present.serves.n}, {"found", found.fleet, present.serves.n}}, rows...)
	}
	costs := make([]Failover, len(rows))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, r := range rows {
		group.Go(func() error {
			costs[i].Setting, costs[i].Hosts = r.setting, r.fleet.hosts(r.n)
			return r.fleet.failover(ctx, r.n, &costs[i])
		})
	}
	return costs, group.Wait()
}

func (f fleet) failover(ctx context.Context, n int, cost *Failover) error {
	f.options.Progress = nil
	guests, at, err := f.with(n).atPeak(ctx)
	if cost.At = at; err != nil {
		return err
	}
	options := f.options
	options.Quotas = false
	for spare := 0; spare <= MostSpare; spare++ {
		result, err := plan.Failover(ctx, f.with(n+spare).cloud.WithInstances(guests), scheduler.Tolerance{Losses: 1, Domain: scheduler.ByHost}, options)
		if err != nil {
			return err
		}
		var now Failover
		for _, c := range result.Cases {
			if now.MostGuests = max(now.MostGuests, c.Guests); c.LacksRoom {
				now.Stranding++
			} else if c.Restart == plan.RestartPlanned {
				now.Planned++
			}
		}
		if spare == 0 {
			cost.MostGuests, cost.Stranding, cost.Planned = now.MostGuests, now.Stranding, now.Planned
		}
		if now.Stranding == 0 {
			cost.Spare = &spare
			break
		}
	}
	return nil
}

// atPeak gives the guests on their hosts when the trace, from its Start on, first asks for the most RAM.
func (s setup) atPeak(ctx context.Context) (guests []inventory.Instance, at time.Time, err error) {
	var asked Use
	position, peakAt, peak, start := 0, 0, int64(-1), s.trace.Start.UnixNano()
	err = s.trace.Each(func(e *trace.Event) bool {
		asked.follow(e, s.trace.Specs)
		if position++; e.Nanos >= start && asked.RAMMB > peak {
			peakAt, peak, at = position, asked.RAMMB, e.Time()
		}
		return true
	})
	if err != nil {
		return nil, at, err
	}
	p, err := s.newPlayer()
	if err != nil {
		return nil, at, err
	}
	err = p.play(ctx, func(*trace.Event, outcome) bool { peakAt--; return peakAt > 0 })
	return p.Instances(), at, err
}
