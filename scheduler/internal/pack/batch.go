package pack

import (
	"maps"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// mostCells bounds kinds x hosts, and with it the memory of a model.
const mostCells = 10_000_000

// batch is some of a job's guests as a model.
type batch struct {
	*job
	kinds []*kind
	// problem is the one to search. relaxed allows all that the scheduler does, so
	// its bounds are true. They are one where the numbers tell the whole story.
	problem, relaxed *model.Problem
	tightened        bool // problem may forbid what the scheduler allows
	freesRoom        bool // a move frees room, on a host or in a shared pool, that others could use

	sought   map[string][]int // the guests that hints name, by name or id; nil if there are none
	refusals map[string]int
}

// kind is guests that the checks cannot tell apart.
type kind struct {
	kindKey
	guests []int
	tests  []test // those that depend on usage
}

type kindKey struct {
	shape  *state.Shape
	atomic int
	name   string      // of a guest that a hint names
	source *state.Host // of a move, if it is available to others
}

type test struct {
	state.Test
	nature rules.Nature
}

func (k *kind) find(nature rules.Nature) *test {
	for i := range k.tests {
		if k.tests[i].nature == nature {
			return &k.tests[i]
		}
	}
	return nil
}

// derive states the placing of these guests, in the state as it is now. It
// gives nil if there is nothing to choose, or too much.
func (j *job) derive(guests []int) (*batch, error) {
	b := &batch{job: j, problem: &model.Problem{}, refusals: map[string]int{}}
	b.findSought(guests)
	b.sort(guests)
	if len(b.kinds) == 0 || len(j.Hosts) == 0 {
		return nil, nil
	}
	if len(b.kinds)*len(j.Hosts) > mostCells {
		j.Rules.Warn("%d kinds of guest on %d hosts are too many to search (kinds x hosts may be %d): the plan is Nova's own; split the batch",
			len(b.kinds), len(j.Hosts), mostCells)
		return nil, nil
	}
	b.classify()
	b.addKinds()
	b.addResources()
	b.addGroups()
	b.addPool()
	if err := b.addObjective(); err != nil {
		return nil, err
	}
	b.addLimits()
	return b, nil
}

func (b *batch) sort(guests []int) {
	known := map[kindKey]*kind{}
	for _, guest := range guests {
		g := &b.guests[guest]
		key := kindKey{shape: g.Shape, atomic: g.Atomic}
		for _, ref := range b.refs(g) {
			if len(b.sought[ref]) > 0 && g.Atomic == 0 {
				key.name = ref
			}
		}
		if g.moves() {
			source := b.Guests[g.ID].Host
			if source != nil && source.Available {
				key.source = source
			}
			b.freesRoom = b.freesRoom || source != nil && (source.Available || len(b.Cloud.Pools) > 0)
		}
		if known[key] == nil {
			known[key] = &kind{kindKey: key}
			b.kinds = append(b.kinds, known[key])
		}
		known[key].guests = append(known[key].guests, guest)
	}
}

// classify learns the nature of each test. One that looks for guests outside the batch is as good as fixed.
func (b *batch) classify() {
	for _, kind := range b.kinds {
		for _, t := range slices.Concat(kind.shape.Filters, kind.shape.Late) {
			nature := rules.NatureOf(t)
			if nature == rules.Beside && len(b.soughtBy(t, kind.shape)) == 0 {
				nature = rules.Fixed
			}
			kind.tests = append(kind.tests, test{t, nature})
		}
	}
}

func (b *batch) addKinds() {
	for _, kind := range b.kinds {
		b.problem.Kinds = append(b.problem.Kinds, model.Kind{
			Count: len(kind.guests), Priority: kind.shape.Priority, Atomic: kind.atomic != 0, Group: model.NoGroup,
		})
	}
	b.problem.Hosts = make([]model.Host, len(b.Hosts))
	for i, h := range b.Hosts {
		b.problem.Hosts[i].InUse = len(h.Guests) > 0
	}
}

// addResources makes a resource of each Placement class, and of each limit on the number of guests.
func (b *batch) addResources() {
	classes := map[string]bool{}
	for _, kind := range b.kinds {
		for class := range kind.shape.Total {
			classes[class] = true
		}
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		b.addResource(func(k *kind) int64 { return k.shape.Total[class] }, func(h *state.Host) (free int64) {
			for _, account := range h.Accounts {
				if account.Class == class {
					free = min(free+account.Free(), state.Endless-1)
				}
			}
			return free
		})
	}
	for _, t := range b.kinds[0].tests {
		if t.nature == rules.Headcount {
			b.addResource(func(*kind) int64 { return 1 }, func(h *state.Host) int64 { return int64(t.Room(h)) })
		}
	}
}

// addResource leaves out one of which every host has enough for the whole batch.
func (b *batch) addResource(demand func(*kind) int64, free func(*state.Host) int64) {
	var total int64
	for _, kind := range b.kinds {
		total += demand(kind) * int64(len(kind.guests))
	}
	if !slices.ContainsFunc(b.Hosts, func(h *state.Host) bool { return free(h) < total }) {
		return
	}
	for k, kind := range b.kinds {
		b.problem.Kinds[k].Demand = append(b.problem.Kinds[k].Demand, demand(kind))
	}
	for i, h := range b.Hosts {
		b.problem.Hosts[i].Free = append(b.problem.Hosts[i].Free, min(free(h), total))
	}
}

// addGroups skips an affinity group that has guests already: its Room says where they are.
func (b *batch) addGroups() {
	known := map[*state.Members]int{}
	for k, kind := range b.kinds {
		members, apart := kind.shape.Members, kind.find(rules.Apart)
		if apart == nil && (kind.find(rules.Together) == nil || len(members.ByHost) > 0) {
			continue
		}
		if _, seen := known[members]; !seen {
			group := model.Group{Together: apart == nil}
			for i := 0; apart != nil && i < len(b.Hosts); i++ {
				group.Room = append(group.Room, int32(min(apart.Room(b.Hosts[i]), len(b.guests))))
			}
			known[members] = len(b.problem.Groups)
			b.problem.Groups = append(b.problem.Groups, group)
		}
		b.problem.Kinds[k].Group = known[members]
	}
}

// addPool charges a guest the least that it takes of Ceph on any host. The replay has the last word.
func (b *batch) addPool() {
	for k, kind := range b.kinds {
		pooled := kind.find(rules.Pooled)
		if pooled == nil {
			continue
		}
		asked := map[bool]bool{}
		for host := range kind.shape.Hosts.All() {
			if h := b.Hosts[host]; !asked[h.OnCeph] {
				reason := pooled.Why(h)
				if len(asked) == 0 || reason.Wanted < b.problem.Kinds[k].Pool {
					b.problem.Kinds[k].Pool = reason.Wanted
				}
				b.problem.Pool, asked[h.OnCeph] = reason.Free, true
			}
		}
	}
}
