package scheduler

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Placement says where each guest of a workload lands.
type Placement struct {
	Placed   int `json:"placed"`
	Unplaced int `json:"unplaced"`
	// HostsUsed counts the hosts that then run any guest, old or new.
	HostsUsed int           `json:"hosts_used"`
	Hosts     []HostAfter   `json:"hosts"` // those that take new guests
	Guests    []PlacedGuest `json:"guests"`
	// OverQuota is nil unless a quota refused a guest.
	*OverQuota
	Requests []RequestTally `json:"-"`
	Warnings []string       `json:"-"`

	state *state.State
}

// PlacedGuest has a host, or else a reason.
type PlacedGuest struct {
	Name      string  `json:"name"`
	Host      *string `json:"host"`
	Reason    *string `json:"reason"`
	LimitedBy string  `json:"limited_by,omitempty"` // the rule that refused the last hosts

	hostIndex int
}

func placedOn(h *state.Host, name string) PlacedGuest {
	return PlacedGuest{Name: name, Host: &h.Name, hostIndex: h.Index}
}

// refusal is an engine.Refusal put in words once, for all the guests that share it.
type refusal struct{ limit, reason string }

func newRefusal(r *engine.Refusal) *refusal { return &refusal{r.Limit(), r.String()} }

func (r *refusal) of(name string) PlacedGuest {
	return PlacedGuest{Name: name, Reason: &r.reason, LimitedBy: r.limit}
}

// RequestTally sums up one request.
type RequestTally struct {
	Request *inventory.Request
	Guests  []PlacedGuest // its part of Placement.Guests
	Placed  int
	Hosts   int // how many different hosts they landed on
}

// HostAfter is a host once the workload is placed.
type HostAfter struct {
	Name      string `json:"name"`
	NewGuests int    `json:"new_guests"`
	Guests    int    `json:"guests"`
	VCPUs     Amount `json:"vcpus"`
	RAMMB     Amount `json:"ram_mb"`
}

// Cloud is the inventory as it would be afterwards.
func (p *Placement) Cloud() *inventory.Cloud {
	return p.state.Saved()
}

// newPlacement sums up the guests, which are in request order and already claimed in e.
func newPlacement(e *engine.Engine, requests []inventory.Request, guests []PlacedGuest) (*Placement, error) {
	if err := e.Err(); err != nil {
		return nil, err
	}
	p := &Placement{
		Guests: guests, Requests: make([]RequestTally, len(requests)),
		Hosts: []HostAfter{}, state: e.State,
	}
	newGuests, lastRequest := make([]int, len(e.Hosts)), slices.Repeat([]int{-1}, len(e.Hosts))
	next := 0
	for r := range requests {
		tally := RequestTally{Request: &requests[r], Guests: p.Guests[next:][:requests[r].Count]}
		for _, guest := range tally.Guests {
			if guest.Host == nil {
				continue
			}
			tally.Placed++
			newGuests[guest.hostIndex]++
			if lastRequest[guest.hostIndex] != r {
				lastRequest[guest.hostIndex] = r
				tally.Hosts++
			}
		}
		p.Requests[r], p.Placed, next = tally, p.Placed+tally.Placed, next+requests[r].Count
	}
	p.Unplaced = len(guests) - p.Placed

	var pressure ramShortage
	for i, h := range e.Hosts {
		p.HostsUsed += min(1, len(h.Guests))
		if newGuests[i] > 0 {
			p.Hosts = append(p.Hosts, HostAfter{h.Name, newGuests[i], len(h.Guests), ownAmount(h, inventory.VCPU), ownAmount(h, inventory.MemoryMB)})
			pressure.add(h, 0, 0)
		}
	}
	p.Warnings = append(e.Warnings(), pressure.warning("with this workload")...)
	return p, nil
}
