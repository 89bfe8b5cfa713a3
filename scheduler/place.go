package scheduler

import (
	"errors"
	"fmt"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Place boots the requests in order, one guest at a time, as Nova would.
func Place(cloud *inventory.Cloud, requests []inventory.Request, options Options) (*Placement, error) {
	options.Quotas = true
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, err
	}
	total, err := checkRequests(e, requests)
	if err != nil {
		return nil, err
	}
	guests := make([]PlacedGuest, 0, total)
	e.Expect(total)
	// A reason costs a scan, so identical guests share the first one until one of them is placed.
	refused := map[*state.Shape]*refusal{}
	for i := range requests {
		request := &requests[i]
		shape, err := e.Shape(request.Spec)
		if err != nil {
			return nil, requestError(request, err)
		}
		if request.Atomic && request.Count > 1 {
			guests = append(guests, bootTogether(e, shape, request)...)
			continue
		}
		for n := range request.Count {
			name := request.GuestName(n)
			if host := e.Boot(shape, name); host != nil {
				delete(refused, shape)
				guests = append(guests, placedOn(host, name))
			} else {
				if refused[shape] == nil {
					refused[shape] = newRefusal(e.Refuse(shape))
				}
				guests = append(guests, refused[shape].of(name))
			}
			if len(guests)%256 == 0 {
				e.ReportProgress(len(guests), total)
			}
		}
	}
	placement, err := newPlacement(e, requests, guests)
	if err != nil {
		return nil, err
	}
	return placement, placement.noteQuotas(func(free *inventory.Cloud) (*Placement, error) { return Place(free, requests, options) })
}

func bootTogether(e *engine.Engine, shape *state.Shape, request *inventory.Request) (guests []PlacedGuest) {
	hosts, why := e.MultiCreate(shape, request.Count, request.GuestName)
	var refused *refusal
	if why != nil {
		refused = newRefusal(why)
	}
	for n, host := range hosts {
		if host != nil {
			guests = append(guests, placedOn(host, request.GuestName(n)))
		} else {
			guests = append(guests, refused.of(request.GuestName(n)))
		}
	}
	return guests
}

// checkRequests counts the guests, and reports every faulty flavor before any boot.
func checkRequests(e *engine.Engine, requests []inventory.Request) (total int, err error) {
	var problems []error
	faulty := map[*inventory.Flavor]bool{}
	for i := range requests {
		request := &requests[i]
		if request.Flavor == nil || request.Count < 0 {
			return 0, requestError(request, errors.New("it needs a flavor, and a count of 0 or more"))
		}
		if total += min(request.Count, engine.MaxTrialGuests+1); total > engine.MaxTrialGuests {
			return 0, fmt.Errorf("the workload is past the limit of %d guests; `fit` counts without placing", engine.MaxTrialGuests)
		}
		if _, err := e.Request(request.Spec); err != nil && !faulty[request.Flavor] {
			faulty[request.Flavor], problems = true, append(problems, err)
		}
	}
	return total, errors.Join(problems...)
}

func requestError(request *inventory.Request, err error) error {
	return fmt.Errorf("%srequest %s: %w", state.Prefix(request.At), request.Name, err)
}
