package plan

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Range holds a moment with some confidence. Either end is nil if it does not come in MostMonths.
type Range struct {
	Early      *int    `json:"early"` // the month, counted as RunsOut is
	Late       *int    `json:"late"`
	Confidence float64 `json:"confidence"`
	EarlyAt    *Moment `json:"early_at"`
	LateAt     *Moment `json:"late_at"`
	// OrderBy is when the first order is due if growth is at the early end. A Ceph pool's range has none.
	OrderBy *Moment `json:"order_by,omitempty"`
}

// Backtest is how well each method foretold a resource's own past, in that resource's unit.
type Backtest struct {
	Resource string       `json:"resource"`
	Used     trend.Method `json:"used"`
	*trend.Backtest
}

// Trend is the past and the future of the resource that runs out first.
type Trend struct {
	Source string `json:"source"` // imports, deleted_guests or trace
	From   string `json:"from"`
	Until  string `json:"until"`
	Cut    string `json:"cut,omitempty"` // why it starts no earlier
	// UnderAYear says that the history cannot show a yearly season.
	UnderAYear bool `json:"under_a_year"`

	Resource string       `json:"resource"`
	Pool     string       `json:"pool,omitempty"`
	Method   trend.Method `json:"method"`
	// Limit is about how much of the resource ends the reserve.
	Limit  *float64     `json:"limit"`
	Past   []TrendPoint `json:"past"`
	Future []TrendPoint `json:"future"` // to the horizon
	// ByLine is when a straight line would reach the Limit, where no change is expected and that is within the horizon.
	ByLine *Moment `json:"limit_by_line,omitempty"`
}

// TrendPoint has Low and High only in the future.
type TrendPoint struct {
	At    time.Time `json:"at"`
	Value float64   `json:"value"`
	Low   float64   `json:"low,omitzero"`
	High  float64   `json:"high,omitzero"`
}

// gauge is something that fills up: a resource class, or a bound on Ceph's pools.
type gauge struct {
	limit  string
	bound  *state.Bound // of Ceph
	room   float64
	rise   func(edge trend.Edge, tick int) float64
	booted func(tick int) float64 // the rise in the search for the limit
}

// soonest is the first tick at which some gauge's room is used up.
func soonest(gauges []gauge, edge trend.Edge) (first int, which gauge) {
	first = lastTick + 1
	for _, g := range gauges {
		if tick := firstTick(func(tick int) bool { return g.rise(edge, tick) > g.room+1e-6 }); tick < first {
			first, which = tick, g
		}
	}
	return first, which
}

// gaugesAt has the room that the search found for the limit that it met, and that one is the first. Each other has what is spare today.
func (f *forecaster) gaugesAt(grown outage.Grown) []gauge {
	out, tick := f.growth.outlook, lostAt(grown)
	gauges := f.cephGauges()
	used := func(g gauge) float64 { return g.booted(tick) / max(g.room, 1e-9) }
	slices.SortStableFunc(gauges, func(a, b gauge) int { return cmp.Compare(used(b), used(a)) })
	ofCeph := len(gauges)
	ofClass := func(class string, room float64) gauge {
		return gauge{limit: class, room: room, rise: out.courses[class].rise, booted: func(tick int) float64 {
			return f.growth.guests(float64(tick)/ticksPerMonth) * out.ofGuest[class]
		}}
	}
	for _, left := range f.result.Now {
		if out.courses[left.Resource] != nil && left.Resource != inventory.DiskGB && !left.GoesWithLoss() {
			gauges = append(gauges, ofClass(left.Resource, float64(max(0, left.Spare))))
		}
	}
	if !metLimit(grown) {
		return gauges
	}
	met := grown.Next.Limit
	if met == outage.LimitCeph && ofCeph == 0 || met != outage.LimitCeph && out.ofGuest[met] == 0 {
		met = out.lead
	}
	first := slices.IndexFunc(gauges, func(g gauge) bool { return g.limit == met })
	if first < 0 {
		first, gauges = len(gauges), append(gauges, ofClass(met, math.Inf(1)))
	}
	gauges[0], gauges[first] = gauges[first], gauges[0]
	const justBelow = 1 - 1e-5
	gauges[0].room = min(gauges[0].room, gauges[0].booted(tick)*justBelow)
	return gauges
}

// edges are the ticks at which the high and the low course meet a limit, and the gauge that is expected to end the growth, or else may.
func (f *forecaster) edges(grown outage.Grown) (early, late int, which gauge) {
	gauges := f.gaugesAt(grown)
	early, which = soonest(gauges, trend.High)
	if !metLimit(grown) {
		return early, lastTick + 1, which
	}
	if late, _ = soonest(gauges, trend.Low); grown.Already {
		late = 0
	}
	return min(early, lostAt(grown)), max(late, lostAt(grown)), gauges[0]
}

// noteRange notes a history's trend and range, for a growth up to the loss of the reserve.
func (f *forecaster) noteRange(grown outage.Grown) {
	out := f.growth.outlook
	if out == nil {
		return
	}
	early, late, which := f.edges(grown)
	if f.noteTrend(which); out.courses[out.lead].Ranged || out.poolsRanged() {
		f.result.Range = f.rangeOf(early, late)
	}
}

// noteEarlyOrder takes the growth up to the first need for nodes, which may be Ceph's room to heal.
func (f *forecaster) noteEarlyOrder(grown outage.Grown) {
	early, _, _ := f.edges(grown)
	if need := sooner(f.momentOrNil(early), f.result.Range.EarlyAt); need != nil {
		f.result.Range.OrderBy = new(f.day(need.Days - f.LeadDays))
	}
}

// noteTrend shows a gauge's resource or, for Ceph, the pool that adds the most to it.
func (f *forecaster) noteTrend(g gauge) {
	out, today := f.growth.outlook, f.planner.today
	c, t := out.courses[out.lead], &Trend{Source: out.source, Cut: out.cut, Resource: out.lead, UnderAYear: f.history.start() > -trend.LeastForSeason}
	if own := out.courses[g.limit]; own != nil {
		c, t.Resource = own, g.limit
	}
	past := c.Past
	t.From, t.Until = dayAfter(out.end, f.history.start()).Format(time.DateOnly), out.end.UTC().Format(time.DateOnly)
	now, room, most := c.now, g.room, 0.0
	if i := slices.IndexFunc(f.result.Now, func(l Leftover) bool { return l.Resource == t.Resource }); i >= 0 && t.Resource != inventory.DiskGB {
		now = float64(f.result.Now[i].Used)
		if left := f.result.Now[i]; g.rise == nil || g.bound != nil || left.Spare < 0 {
			room = float64(left.Spare)
		}
	}
	edge := trend.Expected
	if f.result.ReserveLost == nil {
		edge = trend.High
	}
	for i := 0; g.bound != nil && i < len(out.pools); i++ {
		tick, _ := soonest([]gauge{g}, edge)
		if rise := out.pools[i].rise(edge, min(tick, lastTick)); g.bound.PerGB[i]*rise > most {
			c, past, most, t.Resource, t.Pool = out.pools[i].course, out.pools[i].Past, g.bound.PerGB[i]*rise, g.limit, today.Cloud.Ceph.Pools[i].Name
			now, room = today.StoredGB()[i], rise
		}
	}
	// The guests that a trace does not list lie beneath it.
	shifted := func(value float64) float64 { return math.Round(max(0, value+now-c.now)) }
	for _, p := range past {
		t.Past = append(t.Past, TrendPoint{At: dayAfter(out.end, p.Day), Value: shifted(p.Value)})
	}
	const points = 48
	for i := range points + 1 {
		day := float64(f.Horizon) * daysPerMonth * float64(i) / points
		at := func(edge trend.Edge) float64 { return shifted(c.At(edge, day)) }
		t.Future = append(t.Future, TrendPoint{dayAfter(f.From, day).Truncate(time.Second), at(trend.Expected), at(trend.Low), at(trend.High)})
	}
	if t.Method = c.Method; !math.IsInf(room, 1) {
		t.Limit = new(math.Round(now + room))
		days := (c.now + room - c.At(trend.Expected, 0)) / trend.Slope(past)
		if c.Method == trend.NoChange && f.result.ReserveLost == nil && days > 0 && days <= daysAt(f.Horizon*ticksPerMonth) {
			t.ByLine = new(f.day(int(days)))
		}
	}
	f.result.Trend, f.result.Backtest = t, backtestOf(c, t.Resource)
}

// start is the first day that the guests' past is taken from.
func (h *history) start() float64 {
	if h.byRecord() {
		return math.Ceil(h.record.start)
	}
	return h.day(h.imports[0])
}

func backtestOf(c *course, resource string) *Backtest {
	if c.Backtest == nil {
		return nil
	}
	return &Backtest{resource, c.Method, c.Backtest}
}

func (f *forecaster) rangeOf(early, late int) *Range {
	r := &Range{Confidence: f.Confidence, EarlyAt: f.momentOrNil(early), LateAt: f.momentOrNil(late)}
	r.Early, r.Late = monthOf(r.EarlyAt), monthOf(r.LateAt)
	return r
}

func (f *forecaster) momentOrNil(tick int) *Moment {
	if tick > lastTick {
		return nil
	}
	return new(f.moment(tick))
}

func monthOf(moment *Moment) *int {
	if moment == nil {
		return nil
	}
	return &moment.Month
}

func daysUntil(moment *Moment) int {
	if moment == nil {
		return math.MaxInt
	}
	return moment.Days
}

func sooner(a, b *Moment) *Moment {
	if daysUntil(b) < daysUntil(a) {
		return b
	}
	return a
}

// firstWith is the range of whichever of two moments comes first.
func (r *Range) firstWith(other *Range) *Range {
	early, late := sooner(r.EarlyAt, other.EarlyAt), sooner(r.LateAt, other.LateAt)
	return &Range{monthOf(early), monthOf(late), r.Confidence, early, late, sooner(r.OrderBy, other.OrderBy)}
}
