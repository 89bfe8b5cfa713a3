package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// setup is a trace with the cloud that it starts on.
type setup struct {
	trace   *trace.Trace
	cloud   *inventory.Cloud // without the guests that the trace boots
	options scheduler.Options
	// thinGB is, by pool, how much less than nothing it starts with. The disks of the guests that the
	// trace boots may be larger than the data measured in them, and the replay must end at that figure.
	thinGB []float64
	gone   []*inventory.Host // disabled to try a smaller cloud, which no refusal should be blamed on
}

func newSetup(cloud *inventory.Cloud, t *trace.Trace, options scheduler.Options) setup {
	options.Quotas = !t.Recorded
	s := setup{trace: t, cloud: t.Base(cloud), options: options, thinGB: cloud.StoredByPool()}
	before, after := cloud.ProvisionedByPool(), s.cloud.ProvisionedByPool()
	for p, stored := range s.thinGB {
		s.thinGB[p] = min(0, stored-(before[p]-after[p]))
	}
	return s
}

// player applies a trace's events to an engine.
type player struct {
	*engine.Engine
	trace  *trace.Trace
	boots  []*state.Shape  // by the trace's spec
	guests []state.GuestID // by the trace's guest
	use    Use             // of all guests on hosts
}

// notBooted stands for a guest that was refused. Its resizes and its delete are passed over.
const notBooted state.GuestID = -1

func (s setup) newPlayer() (*player, error) {
	e, err := engine.New(s.cloud, s.options)
	if err != nil {
		return nil, err
	}
	for pool, gb := range s.thinGB {
		e.Store(pool, gb)
	}
	for _, h := range s.gone {
		e.SetAvailable(e.Hosts[h.Index], false)
	}
	p := &player{Engine: e, trace: s.trace, boots: make([]*state.Shape, len(s.trace.Specs))}
	for i := range e.Guests {
		if guest := &e.Guests[i]; guest.Host != nil {
			p.use.count(guest.Flavor, +1)
		}
	}
	return p, nil
}

func (u *Use) count(flavor *inventory.Flavor, sign int) {
	u.Guests, u.VCPUs, u.RAMMB = u.Guests+sign, u.VCPUs+int64(sign)*flavor.VCPUs, u.RAMMB+int64(sign)*flavor.RAMMB
}

// follow counts an event as if nothing were refused.
func (u *Use) follow(e *trace.Event, specs []inventory.Spec) {
	if e.Op != trace.Boot {
		u.count(specs[e.From].Flavor, -1)
	}
	if e.Op != trace.Delete {
		u.count(specs[e.Spec].Flavor, +1)
	}
}

// outcome is what became of an event.
type outcome struct {
	host    *state.Host  // where the guest is now, or was deleted from
	refused *state.Shape // set if it was refused
	early   *state.Test  // the test that refused it before any host was sought, if one did
}

// forWantOfRoom reports a refusal that more hosts might have prevented.
func (o outcome) forWantOfRoom() bool {
	return o.refused != nil && (o.early == nil || causeOf(o.early.Name) == Ceph)
}

// play applies each event, and tells watch of it until that returns false.
func (p *player) play(ctx context.Context, watch func(*trace.Event, outcome) bool) (failure error) {
	done := 0
	err := p.trace.Each(func(e *trace.Event) bool {
		if done++; done%1024 == 0 {
			p.ReportProgress(done, p.trace.Events)
			if failure = ctx.Err(); failure != nil {
				return false
			}
		}
		result, err := p.apply(e)
		if err != nil {
			failure = fmt.Errorf("%sguest %s: %w", state.Prefix(diag.Position{File: p.trace.Name, Line: int(e.Line)}), diag.Quote(e.Name), err)
		}
		return err == nil && watch(e, result)
	})
	return cmp.Or(err, failure, p.Err())
}

func (p *player) apply(e *trace.Event) (outcome, error) {
	if e.Op == trace.Boot {
		return p.boot(e)
	}
	id := p.guests[e.Guest]
	switch {
	case id == notBooted:
		return outcome{}, nil
	case e.Op == trace.Resize:
		return p.resize(id, e)
	}
	host := p.Guests[id].Host
	p.use.count(p.Guests[id].Flavor, -1)
	p.Delete(id)
	return outcome{host: host}, nil
}

func (p *player) bootShape(number int32) (shape *state.Shape, err error) {
	if p.boots[number] == nil {
		spec := p.trace.Specs[number]
		// The trace may have been read for another copy of the cloud, whose groups the running guests are not in.
		if i := slices.IndexFunc(p.Cloud.Groups, func(own *inventory.ServerGroup) bool {
			return spec.Group != nil && own.ID == spec.Group.ID && own.Name == spec.Group.Name
		}); i >= 0 && !slices.Contains(p.Cloud.Groups, spec.Group) {
			spec.Group = p.Cloud.Groups[i]
		}
		// Nobody can mend the past, and one flavor must not spoil the answer about the others.
		if p.boots[number], err = p.Shape(spec); err != nil && p.trace.Recorded {
			p.Rules.Warn("some of the history's guests are booted by their size alone: %v", err)
			spec.Flavor, spec.Image, spec.Hints = new(*spec.Flavor), nil, nil
			spec.Flavor.ExtraSpecs = nil
			p.boots[number], err = p.Shape(spec)
		}
	}
	return p.boots[number], err
}

func (p *player) boot(e *trace.Event) (outcome, error) {
	for int(e.Guest) >= len(p.guests) {
		p.guests = append(p.guests, notBooted)
	}
	p.guests[e.Guest] = notBooted
	shape, err := p.bootShape(e.Spec)
	if err != nil {
		return outcome{}, err
	}
	for i := range shape.API {
		if p.denies(&shape.API[i]) {
			return outcome{refused: shape, early: &shape.API[i]}, nil
		}
	}
	host := p.Boot(shape, e.Name)
	if host == nil {
		return outcome{refused: shape}, nil
	}
	p.guests[e.Guest] = host.Guests[len(host.Guests)-1]
	p.use.count(shape.Flavor, +1)
	return outcome{host: host}, nil
}

func (p *player) resize(id state.GuestID, e *trace.Event) (outcome, error) {
	asNew, err := p.bootShape(e.Spec)
	old := p.Guests[id]
	if err != nil || asNew.Flavor == old.Flavor {
		return outcome{host: old.Host}, err
	}
	shape, err := p.ResizeShape(id, asNew.Flavor)
	if err != nil {
		return outcome{}, err
	}
	if test := p.outgrown(id, asNew); test != nil {
		return outcome{refused: shape, early: test}, nil
	}
	host := p.Resize(id, shape)
	if host == nil {
		return outcome{refused: shape}, nil
	}
	p.use.count(old.Flavor, -1)
	p.use.count(shape.Flavor, +1)
	return outcome{host: host}, nil
}

// denies reports that a test which reads no host has no room.
func (p *player) denies(test *state.Test) bool { return len(p.Hosts) > 0 && test.Room(p.Hosts[0]) <= 0 }

// outgrown is the test of the API, or else of Ceph, that refuses a resize, or nil. Legacy quotas and
// Ceph need room for what it adds. Unified limits need it for the whole new guest beside the old.
func (p *player) outgrown(id state.GuestID, asNew *state.Shape) *state.Test {
	old := p.Guests[id]
	tests := slices.Concat(asNew.API, asNew.Late)
	for i := range tests {
		test := &tests[i]
		account := test.Account
		switch {
		case account == nil && i >= len(asNew.API), test.Room(old.Host) > 0:
		case account == nil, account.Quota != nil && account.Quota.Group == "" && p.Cloud.Quotas.Driver == inventory.UnifiedLimits:
			return test
		case account.Draw(asNew.Spec, old.Host.Host) > account.Draw(old.Spec, old.Host.Host):
			mark := p.Mark()
			p.Release(id)
			room := test.Room(old.Host)
			if p.Rollback(mark); room <= 0 {
				return test
			}
		}
	}
	return nil
}
