package engine

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// MaxTrialGuests bounds a count that can only be made by booting guests one by one.
const MaxTrialGuests = 5_000_000

// ErrTooMany ends a count at MostTrialGuests.
var ErrTooMany = fmt.Errorf("more than %d guests fit, which is past the limit for counting them one by one: check the ratios and the flavor's size", MaxTrialGuests)

// Count is how many more guests of one shape fit.
type Count struct {
	Total int
	// ByHost is each host's number, and Limits the test that then refuses it (nil if not available).
	// Under a shared limit each host is counted on its own, and they add up to more than Total.
	ByHost []int
	Limits []*state.Test

	// Shared is the limit that ends the count before the hosts do, or nil.
	Shared *SharedLimit
}

// untried is the limit of a host that still has room when Nova gives up. It has no check.
var untried = &state.Test{Name: MaxAttempts}

// SharedLimit is the room in a cloud-wide account.
type SharedLimit struct {
	*state.Test
	room    int
	drawing state.HostSet // the hosts on which a guest draws on it
}

// Within is the count if only these hosts were filled, and the rule that limits it.
func (c *Count) Within(hosts []*state.Host) (total int, limit string) {
	drawing, gaveUp := 0, false
	// The limit is the test that stops the most hosts with room; the hosts without any only break a tie.
	votes := map[*state.Test][2]int{}
	var winner *state.Test
	for _, h := range hosts {
		n, test := c.ByHost[h.Index], c.Limits[h.Index]
		if total += n; c.Shared != nil && c.Shared.drawing.Has(h.Index) {
			drawing += n
		}
		if test == nil {
			continue
		}
		gaveUp = gaveUp || test == untried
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
	case c.Shared != nil && drawing > c.Shared.room:
		return total - drawing + c.Shared.room, c.Shared.Name
	case gaveUp:
		return total, MaxAttempts
	case winner == nil:
		return total, noHosts
	}
	return total, winner.Name
}

// Count equals booting such guests until one is refused. It leaves the state as it was.
func (e *Engine) Count(shape *state.Shape) (Count, error) {
	count := Count{ByHost: make([]int, len(e.Hosts)), Limits: make([]*state.Test, len(e.Hosts))}
	own := *shape
	isAccount := func(test state.Test) bool { return test.Account != nil }
	own.Tests, own.Late = slices.DeleteFunc(slices.Clone(own.Tests), isAccount), slices.DeleteFunc(slices.Clone(own.Late), isAccount)
	orderMatters := slices.ContainsFunc(own.Tests, func(test state.Test) bool { return test.Reads() == state.AllHosts })
	if orderMatters || shape.WeighingMayFail() || e.Rules.MissingFilter(shape) != "" {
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
	if !e.capByAccounts(shape, &count) {
		clear(count.ByHost)
		count.Total = 0
		return count, e.countByBooting(shape, &count)
	}
	return count, nil
}

// roomOn calculates the room where the tests allow that, and otherwise claims guests until the host refuses one.
func (e *Engine) roomOn(own *state.Shape, h *state.Host) (int, *state.Test, error) {
	room, limit := own.Room(h)
	if room == 0 || !slices.ContainsFunc(own.Tests, state.Test.Stepwise) {
		return room, limit, nil
	}
	defer e.Rollback(e.Mark())
	for room = 0; room < MaxTrialGuests; room++ {
		if _, ok := e.Claim(own, h, ""); !ok {
			_, limit = own.Room(h)
			return room, limit, nil
		}
	}
	return 0, nil, ErrTooMany
}

// capByAccounts lowers the count to what the tightest account allows. It fails where that depends on the order of boots.
func (e *Engine) capByAccounts(shape *state.Shape, count *Count) bool {
	if !e.drawsAlike(shape, count) {
		return false
	}
	var limits []*SharedLimit
	for i := range shape.Tests {
		if test := &shape.Tests[i]; test.Account != nil {
			limit, sameRate := e.sharedLimit(test, count)
			if !sameRate {
				return false
			}
			if limit != nil {
				limits = append(limits, limit)
			}
		}
	}
	if limits == nil {
		return true
	}
	tightest := slices.MinFunc(limits, func(a, b *SharedLimit) int { return a.room - b.room })
	if slices.ContainsFunc(limits, func(l *SharedLimit) bool { return !slices.Equal(l.drawing, tightest.drawing) }) {
		return false
	}
	count.Shared = tightest
	count.Total, _ = count.Within(e.Hosts)
	for i, h := range e.Hosts {
		if room := tightest.Room(h); room < count.ByHost[i] {
			count.ByHost[i], count.Limits[i] = room, tightest.Test
		}
	}
	return true
}

// drawsAlike is false if a guest goes to other pools on some hosts than on others, for the pools may share OSDs.
func (e *Engine) drawsAlike(shape *state.Shape, count *Count) bool {
	pool := -1
	for i, h := range e.Hosts {
		if count.ByHost[i] > 0 && h.OnCeph && shape.NovaDiskGB() > 0 {
			if pool >= 0 && h.CephPool != pool {
				return false
			}
			pool = h.CephPool
		}
	}
	return true
}

// sharedLimit is nil if the hosts fill up before the account does. sameRate is false if a guest draws more on some hosts than on others.
func (e *Engine) sharedLimit(test *state.Test, count *Count) (limit *SharedLimit, sameRate bool) {
	limit = &SharedLimit{Test: test, drawing: e.HostsWhere(func(h *state.Host) bool {
		return count.ByHost[h.Index] > 0 && test.Room(h) != state.Unlimited
	})}
	guests := 0
	for i := range limit.drawing.All() {
		room := test.Room(e.Hosts[i])
		if guests > 0 && room != limit.room {
			return nil, false
		}
		limit.room, guests = room, guests+count.ByHost[i]
	}
	if guests <= limit.room {
		return nil, true
	}
	return limit, true
}

func (e *Engine) countByBooting(shape *state.Shape, count *Count) error {
	defer e.Rollback(e.Mark())
	for host := e.Boot(shape, ""); host != nil; host = e.Boot(shape, "") {
		count.ByHost[host.Index]++
		if count.Total++; count.Total > MaxTrialGuests {
			return ErrTooMany
		}
		e.ReportProgress(count.Total, 0)
	}
	for i, h := range e.Hosts {
		var room int
		if room, count.Limits[i] = shape.Room(h); room > 0 && e.tried.gaveUp == shape {
			count.Limits[i] = untried
		}
	}
	if count.Total > 0 && slices.Contains(count.Limits, untried) { // a count of 0 comes with its refusal
		e.Rules.WarnOf("flavor", shape.Flavor.Name, "%s", e.whyGaveUp(shape).Detail)
	}
	return nil
}
