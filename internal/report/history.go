package report

import (
	"context"
	"fmt"
	"time"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler/replay"
)

// askHistory replays the trace, or else the inventory's own history. Nobody asked for that one, so its failure spoils no page.
func (r *Results) askHistory(ctx context.Context) (err error) {
	events := r.trace()
	if events == nil && trace.HasHistory(r.Cloud) {
		events, err = trace.FromCloud(r.Cloud, r.Cloud)
	}
	if events == nil {
		return err
	}
	switch r.Replay, err = replay.Run(ctx, r.Cloud, events, r.withProgress("replaying events")); {
	case err == nil:
		r.warn(r.Replay.Warnings...)
	case r.trace() == nil && ctx.Err() == nil:
		r.warn(fmt.Sprintf("the history is not shown: %v", err))
		return nil
	}
	return err
}

// trace is the file that the forecast follows, or nil.
func (r *Results) trace() *trace.Trace {
	if r.Growth == nil {
		return nil
	}
	return r.Growth.Trace
}

// history is use and refusals over time.
type history struct {
	*replay.Result
	Recorded bool   // it is a cloud's own record, in which every guest did boot
	Span     string // as in "from 1 March to 4 April 2026"
	Period   string // of one step in the charts
	Outcome  string
	Charts   []*drawnChart
	Refused  []replay.Flavor
}

func historyOf(r Results) *history {
	if r.Replay == nil {
		return nil
	}
	h := &history{Result: r.Replay, Recorded: r.trace() == nil || r.trace().Recorded}
	h.Span = fmt.Sprintf("from %s to %s", h.Moment(h.Start), h.Moment(h.End))
	h.Period, h.Outcome = periodName(time.Duration(h.StepSeconds)*time.Second), h.outcome()
	for _, flavor := range h.Flavors {
		if !flavor.Served() {
			h.Refused = append(h.Refused, flavor)
		}
	}
	unit, name := 1024.0, "GiB"
	if h.Capacity.RAMMB >= 10000*1024 {
		unit, name = 1024*1024, "TiB"
	}
	h.Charts = []*drawnChart{
		h.chart("RAM in use, "+name, area, float64(h.Capacity.RAMMB)/unit, func(p replay.Period) float64 { return float64(p.RAMMB) / unit }),
		h.chart("vCPUs in use", area, float64(h.Capacity.VCPUs), func(p replay.Period) float64 { return float64(p.VCPUs) }),
	}
	if !h.Served() {
		h.Charts = append(h.Charts, h.chart("Refusals in each "+h.Period, bars, 0, func(p replay.Period) float64 { return float64(p.Refused + p.ResizesRefused) }))
	}
	return h
}

func (h *history) chart(title, style string, capacity float64, value func(replay.Period) float64) *drawnChart {
	series := timeSeries{Style: style}
	for _, period := range h.Series {
		series.Times, series.Values = append(series.Times, period.Start), append(series.Values, value(period))
	}
	// One more time closes the last period.
	last := h.Series[len(h.Series)-1]
	series.Times = append(series.Times, last.Start.Add(time.Duration(h.StepSeconds)*time.Second))
	series.Values = append(series.Values, map[string]float64{area: value(last)}[style])
	chart := timeChart{Title: title, Format: func(amount float64) string { return number(amount) }, Series: []timeSeries{series}}
	if capacity > 0 {
		chart.Levels = []timeLevel{{capacity, "today’s capacity"}}
	}
	return chart.draw()
}

// Moment has the time of day only where the history is short.
func (h *history) Moment(at time.Time) string {
	if h.End.Sub(h.Start) < 2*units.Week {
		return at.UTC().Format("2 January 2006, 15:04 UTC")
	}
	return at.UTC().Format("2 January 2006")
}

func periodName(step time.Duration) string {
	length, noun := time.Minute, "minute"
	switch {
	case step >= units.Week:
		length, noun = units.Week, "week"
	case step >= units.Day:
		length, noun = units.Day, "day"
	case step >= time.Hour:
		length, noun = time.Hour, "hour"
	}
	if step == length {
		return noun
	}
	return count(int(step/length), noun)
}

func (h *history) outcome() string {
	if h.Served() {
		return fmt.Sprintf("none of the %s would be refused", count(h.Boots, "boot"))
	}
	words := fmt.Sprintf("%s of the %s", number(h.Result.Refused), count(h.Boots, "boot"))
	if h.ResizesRefused > 0 {
		words += " and " + count(h.ResizesRefused, "resize")
	}
	if h.RefusedBy(replay.Ceph) > 0 {
		return words + " would be refused or fill Ceph past nearfull"
	}
	return words + " would be refused"
}

// PeakShare is the most RAM that was wanted at once, over today's capacity.
func (h *history) PeakShare() float64 {
	return share(float64(h.Demand.RAMMB), float64(h.Capacity.RAMMB))
}

func (h *history) point() point {
	source := "the cloud’s history"
	if !h.Recorded {
		source = render.Printable(h.Trace)
	}
	verdict := point{good, "Over time", fmt.Sprintf("Replaying %s on today’s hosts, %s.", source, h.Outcome), "history"}
	if !h.Served() {
		verdict.warn(true, "The commonest limit is "+resourceName(h.Limits[0].LimitedBy)+".")
	}
	return verdict
}
