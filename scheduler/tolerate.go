package scheduler

import (
	"context"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Tolerance is the loss that a cloud must survive: of any Losses hosts, racks or zones at once.
type Tolerance struct {
	Losses int      `json:"tolerate"`
	Domain Grouping `json:"domain"` // ByHost (or ""), ByRack or ByZone
}

// Unprotected is a guest that no spare room could restart after some loss, and why.
type Unprotected = outage.Unprotected

// Risk is a way in which a loss stops Ceph's I/O, and that no spare room or new node removes.
type Risk = outage.Risk

// FitTolerating is Fit, counting only the guests that Place can boot while every loss is still
// survived, by them and by all but the Unprotected, and but for the Risks. Groups say where those guests land.
func FitTolerating(ctx context.Context, cloud *inventory.Cloud, kinds []inventory.Spec, by Grouping, tolerance Tolerance, options Options) (*Room, error) {
	return countWithinQuotas(cloud, options, oneOfEach(kinds), func(cloud *inventory.Cloud, options Options) (*Room, error) {
		f, err := newReserveFit(ctx, cloud, by, tolerance, options)
		if err != nil {
			return nil, err
		}
		for _, kind := range kinds {
			if _, err := f.fill([]inventory.Request{{Spec: kind, Name: kind.Flavor.Name, Count: 1}}, kind.Flavor.Name); err != nil {
				return nil, err
			}
		}
		return f.finish()
	})
}

// FitMixTolerating is FitMix, counting only the sets that leave every loss survived.
func FitMixTolerating(ctx context.Context, cloud *inventory.Cloud, set []inventory.Request, by Grouping, tolerance Tolerance, options Options) (*Room, error) {
	return countWithinQuotas(cloud, options, set, func(cloud *inventory.Cloud, options Options) (*Room, error) {
		f, err := newReserveFit(ctx, cloud, by, tolerance, options)
		if err != nil {
			return nil, err
		}
		sets, err := f.fill(set, "this mix")
		if err != nil {
			return nil, err
		}
		f.room.Sets = &sets
		return f.finish()
	})
}

// reserveFit fills a cloud again and again, each time up to its reserve.
type reserveFit struct {
	engine  *engine.Engine
	checker *outage.Checker
	today   outage.Check // before any fill
	groups  []hostGroup
	room    *Room
	// matters reports whether a shortage of real RAM is worth a warning for the flavor.
	matters func(*inventory.Flavor) bool

	// Only the worst warning about losses and the worst about RAM are kept, each with the fill that caused it.
	passed       outage.Check
	passedWhen   string
	pressure     ramShortage
	pressureWhen string
}

func newReserveFit(ctx context.Context, cloud *inventory.Cloud, by Grouping, tolerance Tolerance, options Options) (*reserveFit, error) {
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, err
	}
	f := &reserveFit{engine: e, room: &Room{Flavors: []FlavorRoom{}, Tolerance: &tolerance}, matters: worthAWarning(cloud, options)}
	if f.groups, err = by.groups(e.Hosts); err != nil {
		return nil, err
	}
	if f.checker, err = outage.New(ctx, e, tolerance.Losses, string(tolerance.Domain)); err != nil {
		return nil, err
	}
	f.checker.IgnoreQuorum = true
	f.room.Unprotected = f.checker.Unprotected()
	f.room.Risks = f.checker.Risks()
	f.today, err = f.checker.Check()
	return f, err
}

// fill adds the set's flavors to the result, and leaves the state as it was.
func (f *reserveFit) fill(set []inventory.Request, name string) (sets int, err error) {
	e := f.engine
	m, err := newMix(e, set)
	if err != nil {
		return 0, err
	}
	full, pressure, err := m.whenFull()
	if err != nil {
		return 0, err
	}
	defer e.Rollback(e.Mark())
	first := len(e.Guests)
	grown, err := f.grow(m, full)
	if err != nil {
		return 0, err
	}
	m.tally(e.Guests[first:])
	for i, request := range set {
		room := m.room(i, grown.Steps*request.Count, &engine.Refusal{}, f.groups)
		room.Reason = ""
		room.LimitedBy = grown.Next.Limit
		if !grown.Already {
			room.Reserve = new(max(0, full-grown.Steps) * request.Count)
		}
		if i == 0 {
			room.Reason = grown.Next.Reason
		}
		for g := range room.Groups {
			room.Groups[g].LimitedBy = room.LimitedBy
		}
		f.room.Flavors = append(f.room.Flavors, room)
	}
	if f.room.FailsAlready = grown.Already; !grown.Already {
		f.noteWarnings(m, grown.Check, pressure, "filled with "+name)
	}
	return grown.Steps, nil
}

// grow boots sets up to the reserve. Without one, full sets would fit.
func (f *reserveFit) grow(m *mix, full int) (outage.Grown, error) {
	if f.today.Failure != nil {
		return outage.Grown{Next: f.today.Failure, Already: true}, nil
	}
	most := engine.MaxTrialGuests / m.size
	f.checker.AnyPlan = f.passed.NeedsPlan // one fill is warned of
	grown, err := f.checker.GrowFrom(f.today, most, min(full, most), func(step int) *outage.Failure {
		if refusal := m.bootSet(); refusal != nil {
			return &outage.Failure{Limit: refusal.Limit(), Reason: refusal.String()}
		}
		f.engine.ReportProgress(step*m.size, 0)
		return nil
	})
	switch {
	case err != nil:
	case grown.Next == nil:
		err = engine.ErrTooMany
	case f.checker.AnyPlan && grown.Check.Unhealed != "" && f.passed.Unhealed == "": // this fill may be the worse one
		f.checker.AnyPlan = false
		grown.Check, err = f.checker.Check()
	}
	return grown, err
}

// tally counts afresh where the guests of whole sets are.
func (m *mix) tally(guests []state.Guest) {
	for _, counts := range m.byHost {
		clear(counts)
	}
	for len(guests) > 0 {
		for i, request := range m.set {
			for _, guest := range guests[:request.Count] {
				m.byHost[i][guest.Host.Index]++
			}
			guests = guests[request.Count:]
		}
	}
}

func (f *reserveFit) noteWarnings(m *mix, check outage.Check, pressure ramShortage, when string) {
	if len(check.Warnings(when)) > len(f.passed.Warnings(when)) || f.passedWhen == "" {
		f.passed, f.passedWhen = check, when
	}
	if f.matters(m.set[0].Flavor) && pressure.excess() > f.pressure.excess() {
		f.pressure, f.pressureWhen = pressure, when
	}
}

func (f *reserveFit) finish() (*Room, error) {
	f.room.Warnings = slices.Concat(f.engine.Warnings(), f.pressure.warning(f.pressureWhen))
	if f.passedWhen != "" {
		f.room.Warnings = append(f.room.Warnings, f.passed.Warnings(f.passedWhen)...)
	}
	return f.room, f.engine.Err()
}
