package report

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// trendChart shows the history, the expected course and its range against the limit.
func trendChart(r *plan.ForecastResult) timeChart {
	t := r.Trend
	chart, per, unit := timeChart{Title: resourceName(t.Resource)}, 1.0, ""
	if t.Pool != "" {
		chart.Title += " in pool " + t.Pool
	}
	if mbEach := map[string]float64{inventory.MemoryMB: 1, inventory.DiskGB: 1024, "ceph": 1024}[t.Resource]; mbEach > 0 {
		if per, unit = 1024/mbEach, "\u00a0GiB"; t.Past[len(t.Past)-1].Value/per >= 10000 {
			per, unit = 1024*per, "\u00a0TiB"
		}
	}
	chart.Format = func(value float64) string { return number(value) + unit }
	past, expected := timeSeries{Name: "history", Style: solid}, timeSeries{Name: "expected", Style: dashed}
	for _, p := range t.Past {
		past.Times, past.Values = append(past.Times, p.At), append(past.Values, p.Value/per)
	}
	within := timeSeries{Style: band}
	for _, p := range t.Future {
		expected.Times, expected.Values = append(expected.Times, p.At), append(expected.Values, p.Value/per)
		within.Values, within.Lows = append(within.Values, p.High/per), append(within.Lows, p.Low/per)
	}
	mark := func(name string, moment *plan.Moment) {
		if moment != nil && moment.Days > 0 {
			if at, err := units.Date(moment.Date); err == nil {
				chart.Marks = append(chart.Marks, timeMark{at, name})
			}
		}
	}
	if mark("expected", r.ReserveLost); r.Range != nil {
		within.Name, within.Times = fmt.Sprintf("%.4g%% range", 100*r.Range.Confidence), expected.Times
		mark("early", r.Range.EarlyAt)
		mark("late", r.Range.LateAt)
	}
	chart.Series = []timeSeries{within, past, expected}
	// A limit far above would flatten the rest.
	if t.Limit != nil && *t.Limit < 4*t.Future[len(t.Future)-1].High {
		chart.Levels = []timeLevel{{*t.Limit / per, map[bool]string{true: "the reserve ends", false: "room ends"}[r.Losses > 0]}}
	}
	return chart
}

// Basis says what the trend rests on, and how well each method foretold it.
func (g *growth) Basis() string {
	text := view.ForecastBasis(g.Trend) + " " + view.ForecastMethod(g.ForecastResult)
	if g.Backtest == nil {
		return text
	}
	var errors []string
	for _, row := range view.BacktestErrors(g.Backtest).Rows {
		errors = append(errors, fmt.Sprintf("%v for %v", row[1], row[0]))
	}
	return fmt.Sprintf("%s Up to %s ahead, the mean error was %s.", text, count(int(g.Backtest.MostDays), "day"), units.List(errors))
}

// PoolTable is nil if there is nothing to say of Ceph's pools.
func (g *growth) PoolTable() *render.Table {
	table := view.PoolForecasts(g.ForecastResult, day)
	for i, heading := range table.Header {
		table.Header[i] = heading[:1] + strings.ToLower(heading[1:])
	}
	if len(table.Rows) == 0 {
		return nil
	}
	return &table
}
