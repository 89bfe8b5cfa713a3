package scheduler

import (
	"errors"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// FitMix counts how many whole sets of these requests fit, booted set after set as Nova would.
func FitMix(cloud *inventory.Cloud, set []inventory.Request, by Grouping, options Options) (*Room, error) {
	return countWithinQuotas(cloud, options, set, func(cloud *inventory.Cloud, options Options) (*Room, error) {
		return fitMix(cloud, set, by, options)
	})
}

func fitMix(cloud *inventory.Cloud, set []inventory.Request, by Grouping, options Options) (*Room, error) {
	e, groups, err := groupedEngine(cloud, by, options)
	if err != nil {
		return nil, err
	}
	m, err := newMix(e, set)
	if err != nil {
		return nil, err
	}
	sets, refusal, err := m.fill()
	if err != nil {
		return nil, err
	}
	room := &Room{Sets: &sets, OutOfService: outOfService(cloud)}
	for i, request := range set {
		room.Flavors = append(room.Flavors, m.room(i, sets*request.Count, refusal, groups))
	}
	pressure := m.pressure()
	room.Warnings = append(e.Warnings(), pressure.warning("filled with this mix")...)
	return room, e.Err()
}

// mix is a set of requests that is booted again and again.
type mix struct {
	engine *engine.Engine
	set    []inventory.Request
	size   int // the guests in one set
	shapes []*state.Shape
	byHost [][]int // the guests booted, by request and then by host
	failed int     // the request that ended the last set
}

func newMix(e *engine.Engine, set []inventory.Request) (*mix, error) {
	size, err := checkRequests(e, set)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, errors.New("a mix needs at least one guest, as in m1.small=3 m1.large=1")
	}
	m := &mix{engine: e, set: set, size: size}
	for i := range set {
		shape, err := e.Shape(set[i].Spec)
		if err != nil {
			return nil, requestError(&set[i], err)
		}
		m.shapes, m.byHost = append(m.shapes, shape), append(m.byHost, make([]int, len(e.Hosts)))
	}
	return m, nil
}

// bootSet boots one whole set, or none of it.
func (m *mix) bootSet() *engine.Refusal {
	mark := m.engine.Mark()
	var tallies []*int
	for i, request := range m.set {
		for range request.Count {
			host := m.engine.Boot(m.shapes[i], "")
			if host == nil {
				defer m.engine.Rollback(mark)
				m.failed = i
				return m.engine.Refuse(m.shapes[i])
			}
			tallies = append(tallies, &m.byHost[i][host.Index])
		}
	}
	m.engine.Keep()
	for _, tally := range tallies {
		*tally++
	}
	return nil
}

func (m *mix) room(i, count int, refusal *engine.Refusal, groups []hostGroup) FlavorRoom {
	room := newFlavorRoom(m.set[i].Spec, count)
	room.LimitedBy = refusal.Limit()
	if i == m.failed {
		room.Reason = refusal.String()
		for _, step := range refusal.Steps {
			room.Limits = append(room.Limits, Limit{step.Rule, step.Before - step.After})
		}
	}
	for _, group := range groups {
		sum := 0
		for _, h := range group.hosts {
			sum += m.byHost[i][h.Index]
		}
		room.Groups = append(room.Groups, GroupRoom{group.name, sum, room.LimitedBy})
	}
	return room
}

// whenFull counts the sets that fit, and finds the hosts that are then short of RAM, as the hosts
// that survive a loss are. Call it before any set is booted. It leaves the state as it was.
func (m *mix) whenFull() (sets int, pressure ramShortage, err error) {
	e := m.engine
	if len(m.shapes) == 1 {
		count, err := e.Count(m.shapes[0])
		return count.Total / m.size, shortageAfter(e, m.shapes[0], &count), err
	}
	defer e.Rollback(e.Mark())
	full, err := newMix(e, m.set)
	if err == nil {
		sets, _, err = full.fill()
		pressure = full.pressure()
	}
	return sets, pressure, err
}

// fill boots sets until one is refused.
func (m *mix) fill() (sets int, refusal *engine.Refusal, err error) {
	for refusal = m.bootSet(); refusal == nil; refusal = m.bootSet() {
		if sets++; sets*m.size > engine.MaxTrialGuests {
			return 0, nil, engine.ErrTooMany
		}
		m.engine.ReportProgress(sets*m.size, 0)
	}
	return sets, refusal, nil
}

// pressure finds the hosts that took guests of the mix and are short of RAM.
func (m *mix) pressure() (pressure ramShortage) {
	for i, h := range m.engine.Hosts {
		if slices.ContainsFunc(m.byHost, func(counts []int) bool { return counts[i] > 0 }) {
			pressure.add(h, 0, 0)
		}
	}
	return pressure
}
