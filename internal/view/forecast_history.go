package view

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// ForecastRange gives the early and the late date in a sentence. It is empty if there is nothing to say.
func ForecastRange(r *plan.ForecastResult, day func(plan.Moment) string) string {
	if r.Range == nil || r.Range.EarlyAt == nil || *r.Range.Early == 0 {
		return ""
	}
	sure, season := fmt.Sprintf("With %.4g%% confidence", 100*r.Range.Confidence), ""
	if r.Trend.UnderAYear {
		season = " The history is too short to show a yearly season, and a strong one can move the date further."
	}
	switch early := day(*r.Range.EarlyAt); {
	case r.RunsOut == nil:
		return fmt.Sprintf("%s, it lasts at least until %s.%s", sure, early, season)
	case r.Range.LateAt == nil:
		return fmt.Sprintf("%s, that is not before %s; the late date is not within %d years.%s", sure, early, plan.MostMonths/12, season)
	case *r.Range.LateAt == *r.Range.EarlyAt:
		return "The early and the late date fall on that day too." + season
	default:
		return fmt.Sprintf("%s, that is between %s and %s.%s", sure, early, day(*r.Range.LateAt), season)
	}
}

// ForecastLeadTime gives "8 weeks" or "45 days".
func ForecastLeadTime(r *plan.ForecastResult) string {
	if r.LeadDays > 0 && r.LeadDays%7 == 0 {
		return units.Count(r.LeadDays/7, "week")
	}
	return units.Count(r.LeadDays, "day")
}

// ForecastOrderDue speaks of an order that is late, or that is due within the horizon for a need after it.
func ForecastOrderDue(r *plan.ForecastResult, day func(plan.Moment) string) string {
	switch due := r.OrderBy; {
	case due == nil || due.Month > r.Horizon || r.Unmet != "" && len(r.Orders) == 0:
	case due.Days < 0:
		return fmt.Sprintf("With a lead time of %s, the first order is already %s late.", ForecastLeadTime(r), units.Count(-due.Days, "day"))
	case len(r.Orders) == 0:
		return fmt.Sprintf("With a lead time of %s, an order for the time after the horizon is due by %s; a longer --horizon sizes it.", ForecastLeadTime(r), day(*due))
	}
	return ""
}

// ForecastEarlyOrder says when to order if growth is at the early end of the range. It is empty unless that is sooner, and within the horizon.
func ForecastEarlyOrder(r *plan.ForecastResult, day func(plan.Moment) string) string {
	if r.Range == nil || r.Range.OrderBy == nil {
		return ""
	}
	due := *r.Range.OrderBy
	if due.Month > r.Horizon || r.OrderBy != nil && r.OrderBy.Days <= max(0, due.Days) {
		return ""
	}
	when := ifElse(due.Days > 0, "by "+day(due), "now")
	if len(r.Orders) == 0 {
		return "Only growth at the early end of the range would need an order " + when + ", so forecast again as the history grows."
	}
	return "If growth is at the early end of the range, the first order is due " + when + "."
}

// ForecastBasis says what a trend rests on.
func ForecastBasis(t *plan.Trend) string {
	what := map[string]string{
		"imports": "dated imports", "deleted_guests": "the peaks of the running and deleted guests", "trace": "the peaks of the trace",
	}[t.Source]
	text := fmt.Sprintf("The trend is that of %s, from %s to %s.", what, t.From, t.Until)
	if t.Cut != "" {
		text += " Earlier days are left out: " + t.Cut + "."
	}
	return text
}

var methodNames = map[trend.Method]string{trend.NoChange: "no change", trend.Line: "straight line", trend.Adaptive: "adaptive trend"}

// ForecastMethod says which method gave the expected course, and why.
func ForecastMethod(r *plan.ForecastResult) string {
	switch b := r.Backtest; {
	case b == nil && len(r.Trend.Past) < trend.LeastForRange:
		return fmt.Sprintf("It is a straight line. A range takes %d dates, and a back-test %d.", trend.LeastForRange, trend.LeastForBacktest)
	case b == nil:
		return fmt.Sprintf("It is a straight line, since a back-test takes %d dates or weeks.", trend.LeastForBacktest)
	case b.Used == trend.Adaptive:
		return "The adaptive trend foretold this history best, so it is used."
	case r.Trend.ByLine != nil:
		return `No trend foretold this history clearly better than "no change", so that is used. But it did rise, and a straight line would reach the limit about ` +
			forecastDay(*r.Trend.ByLine) + "; if you expect more growth, give it with --growth."
	case b.Used == trend.NoChange:
		return `No trend foretold this history clearly better than "no change", so that is used.`
	default:
		return `The adaptive trend foretold this history no better than "straight line", so that is used.`
	}
}

// BacktestErrors has a row for each method.
func BacktestErrors(b *plan.Backtest) render.Table {
	table := render.Table{Header: []string{"METHOD", "MEAN ERROR", "USED"}}
	amount := func(value float64) render.Figure {
		switch b.Resource {
		case inventory.MemoryMB:
			return render.GiB(value / 1024)
		case inventory.DiskGB, "ceph":
			return render.GiB(value)
		}
		return render.Decimal(value)
	}
	for i, method := range []trend.Method{trend.Adaptive, trend.Line, trend.NoChange} {
		table.Add(methodNames[method], amount([]float64{b.Adaptive, b.Line, b.NoChange}[i]), map[bool]string{true: "yes", false: "no"}[method == b.Used])
	}
	return table
}

func (v forecastView) history(page *render.Page) {
	if v.Trend == nil {
		return
	}
	page.Blank()
	page.Line("%s", ForecastBasis(v.Trend))
	page.Line("%s", ForecastMethod(v.ForecastResult))
	if b := v.Backtest; b != nil {
		page.Section("Back-test of %s: %s, up to %s ahead", strings.TrimSpace(b.Resource+" "+v.Trend.Pool), units.Count(b.Forecasts, "forecast"), units.Count(int(b.MostDays), "day"))
		page.Table(BacktestErrors(b))
	}
}

// PoolForecasts has a row for each of Ceph's pools. It has none for a lone pool that does not fill within the horizon.
func PoolForecasts(r *plan.ForecastResult, day func(plan.Moment) string) render.Table {
	table := render.Table{Header: []string{"POOL", "GROWS BY", "STORED", "AT HORIZON", "NEARFULL", "EARLY", "LATE", "FILLS WITH"}}
	when := func(moment *plan.Moment) string {
		if moment == nil {
			return fmt.Sprintf("not in %d years", plan.MostMonths/12)
		}
		return day(*moment)
	}
	ranged, shared := false, false
	for _, pool := range r.Pools {
		early, late, soonest := "-", "-", pool.Nearfull
		if pool.Range != nil {
			early, late, soonest, ranged = when(pool.Range.EarlyAt), when(pool.Range.LateAt), pool.Range.EarlyAt, true
		}
		if len(r.Pools) == 1 && (soonest == nil || soonest.Month > r.Horizon) {
			break
		}
		shared = shared || len(pool.SharesWith) > 0
		table.Add(pool.Name, map[string]string{"stored": "its data", "guests": "guests"}[pool.GrowsBy], render.GiB(pool.StoredGB), render.GiB(pool.HorizonGB),
			when(pool.Nearfull), early, late, fewNames(pool.SharesWith, false))
	}
	for column, kept := range map[string]bool{"GROWS BY": r.Trend != nil, "EARLY": ranged, "LATE": ranged, "FILLS WITH": shared} {
		if !kept {
			dropColumn(&table, column)
		}
	}
	return table
}

func (v forecastView) pools(page *render.Page) {
	if table := PoolForecasts(v.ForecastResult, forecastDay); len(table.Rows) > 0 {
		page.Section("Ceph's pools, if nothing is bought")
		page.Table(table)
	}
}
