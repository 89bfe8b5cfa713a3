package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
)

// Run replays a trace that was read for this cloud. The cloud's running guests stay on their hosts, unless
// the trace boots them. A refused guest is dropped, and one whose resize is refused keeps its flavor.
func Run(ctx context.Context, cloud *inventory.Cloud, t *trace.Trace, options scheduler.Options) (*Result, error) {
	return newSetup(cloud, t, options).run(ctx)
}

func (s setup) run(ctx context.Context) (*Result, error) {
	p, err := s.newPlayer()
	if err != nil {
		return nil, err
	}
	r := newRecorder(p)
	if err := p.play(ctx, r.record); err != nil {
		return nil, err
	}
	return r.finish(), nil
}

// recorder adds up a Result as the events are played.
type recorder struct {
	Result
	refusals *refusals
	last     Use      // after the event before
	asked    Use      // had none been refused
	bySpec   []Counts // by the trace's spec
	nextAt   int64    // when the last period ends
	freeSum  struct{ vcpus, ramMB float64 }
}

func newRecorder(p *player) *recorder {
	t := p.trace
	r := &recorder{refusals: newRefusals(p), last: p.use, asked: p.use, bySpec: make([]Counts, len(t.Specs))}
	r.Result = Result{Trace: t.Name, Start: t.Start, End: t.End, Staying: p.use.Guests, Replayed: t.Listed}
	r.Peak = Peak{p.use, t.Start, t.Start, t.Start}
	r.Demand = r.Peak
	for _, h := range p.Hosts {
		if h.Usable() {
			r.Hosts++
			r.Capacity.VCPUs += h.Standard[vcpu].Capacity + h.Standard[pcpu].Capacity
			r.Capacity.RAMMB += h.Standard[memory].Capacity
		}
	}
	step := roundStep(t.End.Sub(t.Start) / (MostPeriods - 2)) // the first and the last may be parts
	r.StepSeconds, r.nextAt = int64(step/time.Second), t.Start.Truncate(min(step, units.Day)).UnixNano()
	r.openPeriod(p.use)
	return r
}

func (r *recorder) openPeriod(use Use) {
	r.Series = append(r.Series, Period{Start: time.Unix(0, r.nextAt).UTC(), Use: use})
	r.nextAt += r.StepSeconds * int64(time.Second)
}

func (r *recorder) record(e *trace.Event, o outcome) bool {
	specs, use := r.refusals.trace.Specs, r.refusals.use
	flavor := specs[e.Spec].Flavor
	for e.Nanos >= r.nextAt {
		r.openPeriod(r.last)
	}
	var counts Counts
	switch e.Op {
	case trace.Boot:
		if counts.Boots = 1; o.refused != nil {
			counts.Refused, counts.RefusedVCPUs, counts.RefusedRAMMB = 1, flavor.VCPUs, flavor.RAMMB
		}
		if e.Nanos < r.Start.UnixNano() {
			r.StartingLoad++
		}
	case trace.Delete:
		if o.host != nil {
			r.Deletes++
		}
	case trace.Resize:
		if o.refused != nil {
			counts.ResizesRefused = 1
		}
		if o.refused != nil || o.host != nil {
			r.Resizes++
		}
	}
	r.asked.follow(e, specs)
	if r.last = use; e.Op == trace.Delete {
		return true
	}
	period := &r.Series[len(r.Series)-1]
	period.add(counts)
	period.Use = period.atLeast(use)
	r.bySpec[e.Spec].add(counts)
	r.Peak.raise(use, e)
	r.Demand.raise(r.asked, e)
	if o.refused != nil {
		r.recordRefusal(e, o)
	}
	return true
}

func (p *Peak) raise(use Use, e *trace.Event) {
	if use.Guests > p.Guests {
		p.GuestsAt = e.Time()
	}
	if use.VCPUs > p.VCPUs {
		p.VCPUsAt = e.Time()
	}
	if use.RAMMB > p.RAMMB {
		p.RAMAt = e.Time()
	}
	p.Use = p.atLeast(use)
}

func (r *recorder) recordRefusal(e *trace.Event, o outcome) {
	refusal := r.refusals.brief(e, o)
	i := slices.IndexFunc(r.Limits, func(l Limit) bool { return l.LimitedBy == refusal.LimitedBy })
	if i < 0 {
		i, r.Limits = len(r.Limits), append(r.Limits, Limit{refusal.Cause, refusal.LimitedBy, 0, r.refusals.inFull(refusal, e, o)})
	}
	if r.Limits[i].Refused++; len(r.Refusals) < MostRefusals {
		refusal.Guest, refusal.MostFree = strings.Clone(refusal.Guest), r.refusals.mostFree()
		r.Refusals = append(r.Refusals, refusal)
	}
	if refusal.Cause != NoValidHost {
		return
	}
	free := refusal.Free
	u := cmp.Or(r.Unusable, &Unusable{Least: free})
	u.Least, u.Most = Room{min(u.Least.VCPUs, free.VCPUs), min(u.Least.RAMMB, free.RAMMB)}, Room{max(u.Most.VCPUs, free.VCPUs), max(u.Most.RAMMB, free.RAMMB)}
	byRoom := refusal.LimitedBy == inventory.MemoryMB || refusal.LimitedBy == inventory.VCPU
	if u.Refusals++; byRoom && free.VCPUs >= refusal.Wanted.VCPUs && free.RAMMB >= refusal.Wanted.RAMMB && r.refusals.fitsAnEmptyHost(refusal.Wanted) {
		u.Scattered++
	}
	r.Unusable, r.freeSum.vcpus, r.freeSum.ramMB = u, r.freeSum.vcpus+float64(free.VCPUs), r.freeSum.ramMB+float64(free.RAMMB)
}

func (r *recorder) finish() *Result {
	for r.End.UnixNano() >= r.nextAt {
		r.openPeriod(r.last)
	}
	places := map[Flavor]int{}
	for i, counts := range r.bySpec {
		f := r.refusals.trace.Specs[i].Flavor
		key := Flavor{Name: f.Name, Room: Room{f.VCPUs, f.RAMMB}}
		if _, seen := places[key]; !seen {
			places[key], r.Flavors = len(r.Flavors), append(r.Flavors, key)
		}
		r.Flavors[places[key]].add(counts)
		r.add(counts)
	}
	r.Flavors = slices.DeleteFunc(r.Flavors, func(f Flavor) bool { return f.Counts == Counts{} })
	slices.SortFunc(r.Flavors, func(a, b Flavor) int {
		return cmp.Or(cmp.Compare(b.RefusedRAMMB, a.RefusedRAMMB), b.ResizesRefused-a.ResizesRefused,
			cmp.Compare(b.RAMMB, a.RAMMB), cmp.Compare(b.VCPUs, a.VCPUs), strings.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(r.Limits, func(a, b Limit) int { return b.Refused - a.Refused })
	if u := r.Unusable; u != nil {
		u.Mean = Room{int64(r.freeSum.vcpus / float64(u.Refusals)), int64(r.freeSum.ramMB / float64(u.Refusals))}
	}
	r.Warnings = slices.Concat(r.refusals.trace.Warnings, r.refusals.Warnings())
	return new(r.Result) // a copy, so that the engine can go
}
