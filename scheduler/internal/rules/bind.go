package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// binding is what a rule sees while it reads one request.
type binding struct {
	*Set
	*state.Request
	move  state.Move
	hints map[string][]string
	rule  *rule // the one that is being bound
}

// Bind compiles a request: each rule parses its extra specs and hints once.
func (s *Set) Bind(request *state.Request, move state.Move) (*state.Shape, error) {
	if len(request.Total) == 0 {
		return nil, state.FlavorError(request.Flavor, errors.New("it asks Placement for nothing: set a resources: extra spec above 0"))
	}
	if err := request.Hardware.DevicesErr(); err != nil && move.Kind == "" { // for a move, see bindKnownDevices
		return nil, state.FlavorError(request.Flavor, err)
	}
	b := &binding{Set: s, Request: request, move: move, hints: request.Hints.ByName()}
	shape := &state.Shape{Request: request, Move: move, Hosts: slices.Clone(s.everyHost.hosts)}
	shape.Tests, shape.Filters = make([]state.Test, 0, s.lastTests), make([]state.Test, 0, s.lastFilters)
	shape.Weighers = make([]*state.Weigher, 0, len(s.weighers))
	if err := b.addAPITests(shape); err != nil {
		return nil, err
	}
	// A filter that does not apply keeps its line in the funnel, as in Nova's log.
	if err := cmp.Or(b.addTests(shape, s.bounds, nil), b.addTests(shape, s.placement, nil),
		b.addTests(shape, s.filters, s.everyHost), b.addTests(shape, s.late, nil)); err != nil {
		return nil, err
	}
	shape.Tests, shape.Filters = slices.Clip(shape.Tests), slices.Clip(shape.Filters)
	s.lastTests, s.lastFilters = len(shape.Tests), len(shape.Filters)
	for _, w := range s.weighers {
		b.rule = &rule{name: w.name}
		if bound := w.bind(b, w); bound != nil {
			shape.Weighers = append(shape.Weighers, bound)
		}
	}
	if like := weighLikeCPU(b); like != nil {
		shape.Weighers = append(shape.Weighers, like)
	}
	shape.Offered = b.offeredByFallback(shape)
	b.warnOfUnread()
	b.warnOfPinning()
	b.warnOfOverfullReserve()
	b.warnOfPlacementLimit(shape)
	return shape, nil
}

// addTests binds the rules in order. A rule that does not apply gets the fallback check, if there is one.
func (b *binding) addTests(shape *state.Shape, rules []rule, fallback state.Check) error {
	isMove := b.move.Kind != ""
	for i := range rules {
		r := &rules[i]
		if b.rule = r; r.only == moves && !isMove || r.only == boots && isMove {
			continue
		}
		if r.bind == nil {
			if err := b.addTests(shape, r.each(b), fallback); err != nil {
				return err
			}
			continue
		}
		check, err := r.bind(b)
		if err != nil {
			return fmt.Errorf("%w (read by %s)", err, r.name)
		}
		if check = cmp.Or(check, fallback); check != nil {
			b.addTest(shape, check)
		}
	}
	return nil
}

func (b *binding) addTest(shape *state.Shape, check state.Check) {
	test := state.Test{Check: check, Name: b.rule.name, Stage: b.rule.stage, Change: b.rule.change, Account: b.rule.account}
	if check.Reads() == state.Facts {
		test.Change = state.Fixed
	} else if test.Change == state.ByNamedGuests {
		test.Named = b.namedGuests()
	}
	shape.Tests = append(shape.Tests, test)
	switch {
	case test.Stage == state.Build:
		shape.Late = append(shape.Late, test)
	case check.Reads() == state.Facts:
		shape.Hosts.Intersect(check.(*funcCheck).hosts)
	default:
		shape.Filters = append(shape.Filters, test)
	}
}

type sharedKey struct {
	rule string
	of   any
}

// share makes a rule's value once for all requests that have the same key.
func share[T any](b *binding, key any, create func() T) T {
	return shareAs(b.Set, b.rule.name, key, create)
}

// shareAs is share for a value that belongs to no one rule.
func shareAs[T any](s *Set, name string, key any, create func() T) T {
	full := sharedKey{name, key}
	if known, ok := s.shared[full]; ok {
		return known.(T)
	}
	created := create()
	s.shared[full] = created
	return created
}

func bindNothing(*binding) (state.Check, error) { return nil, nil }
