package engine

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// MostTrialGuests bounds a count that can only be made by booting guests one by one.
const MostTrialGuests = 5_000_000

// ErrTooMany ends a count at MostTrialGuests.
var ErrTooMany = fmt.Errorf("more than %d guests fit, which is past the limit for counting them one by one: check the ratios and the flavor's size", MostTrialGuests)

// Count is how many more guests of one shape fit.
type Count struct {
	Total int
	// ByHost is each host's number, and Limits the test that then refuses it (nil if not available).
	// Under a shared limit each host is counted on its own, and they add up to more than Total.
	ByHost []int
	Limits []*state.Test

	shared *state.Test // the test that all hosts draw on, if it ends the count
	pool   int         // its room
	draws  []bool      // by host
}

// Within is the count if only these hosts were filled, and the rule that limits it.
func (c *Count) Within(hosts []*state.Host) (total int, limit string) {
	drawing := 0
	// A host that could take some counts for more than one that never could.
	votes := map[*state.Test][2]int{}
	var winner *state.Test
	for _, h := range hosts {
		n, test := c.ByHost[h.Index], c.Limits[h.Index]
		if total += n; c.shared != nil && c.draws[h.Index] {
			drawing += n
		}
		if test == nil {
			continue
		}
		vote := votes[test]
		if n > 0 {
			vote[0]++
		}
		vote[1]++
		votes[test] = vote
		if leading := votes[winner]; slices.Compare(vote[:], leading[:]) > 0 {
			winner = test
		}
	}
	switch {
	case drawing > c.pool:
		return total - drawing + c.pool, c.shared.Name
	case winner == nil:
		return total, noHosts
	}
	return total, winner.Name
}

// Count equals booting such guests until one is refused. It leaves the state as it was.
func (e *Engine) Count(shape *state.Shape) (Count, error) {
	count := Count{ByHost: make([]int, len(e.Hosts)), Limits: make([]*state.Test, len(e.Hosts))}
	own, shared, ok := e.splitTests(shape)
	if !ok {
		return count, e.countByBooting(shape, &count)
	}
	for i, h := range e.Hosts {
		room, limit, err := e.roomOn(&own, h)
		if err != nil {
			return count, err
		}
		count.ByHost[i], count.Limits[i] = room, limit
		count.Total += room
	}
	if shared != nil && !e.capByShared(shared, &count) {
		clear(count.ByHost)
		count.Total = 0
		return count, e.countByBooting(shape, &count)
	}
	return count, nil
}

// splitTests sets apart the one Build test that all hosts draw on. It fails if the order of boots matters.
func (e *Engine) splitTests(shape *state.Shape) (own state.Shape, shared *state.Test, ok bool) {
	own = *shape
	own.Tests = nil
	for i, test := range shape.Tests {
		switch {
		case test.Reads() != state.AllHosts:
			own.Tests = append(own.Tests, test)
		case test.Stage == state.Build && shared == nil:
			shared = &shape.Tests[i]
		default:
			return own, nil, false
		}
	}
	own.Late = slices.DeleteFunc(slices.Clone(shape.Late), func(t state.Test) bool { return t.Reads() == state.AllHosts })
	return own, shared, !shape.WeighingMayFail()
}

// roomOn counts ahead where it can, and else claims on the host until refused.
func (e *Engine) roomOn(own *state.Shape, h *state.Host) (int, *state.Test, error) {
	room, limit := own.Room(h)
	if room == 0 || !slices.ContainsFunc(own.Tests, state.Test.Stepwise) {
		return room, limit, nil
	}
	defer e.Rollback(e.Mark())
	for room = 0; room < MostTrialGuests; room++ {
		if _, ok := e.Claim(own, h, ""); !ok {
			_, limit = own.Room(h)
			return room, limit, nil
		}
	}
	return 0, nil, ErrTooMany
}

// capByShared applies a limit that hosts share. It fails if they draw on it at different rates.
func (e *Engine) capByShared(shared *state.Test, count *Count) bool {
	pool, drawing := -1, 0
	for i, h := range e.Hosts {
		room := shared.Room(h)
		if count.ByHost[i] == 0 || room == state.Unlimited {
			continue
		}
		if pool >= 0 && room != pool {
			return false
		}
		pool, drawing = room, drawing+count.ByHost[i]
	}
	if pool < 0 || drawing <= pool {
		return true
	}
	count.Total, count.shared, count.pool = count.Total-drawing+pool, shared, pool
	count.draws = make([]bool, len(e.Hosts))
	for i, h := range e.Hosts {
		room := shared.Room(h)
		if count.draws[i] = room != state.Unlimited; room < count.ByHost[i] {
			count.ByHost[i], count.Limits[i] = room, shared
		}
	}
	return true
}

func (e *Engine) countByBooting(shape *state.Shape, count *Count) error {
	defer e.Rollback(e.Mark())
	for host := e.Boot(shape, ""); host != nil; host = e.Boot(shape, "") {
		count.ByHost[host.Index]++
		if count.Total++; count.Total > MostTrialGuests {
			return ErrTooMany
		}
		e.Report(count.Total, 0)
	}
	for i, h := range e.Hosts {
		_, count.Limits[i] = shape.Room(h)
	}
	return nil
}
