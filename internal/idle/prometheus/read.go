package prometheus

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/units"
)

const (
	maxPoints      = 1_000_000
	pointsInQuery  = 10_000  // of one series; Prometheus refuses more than 11,000
	samplesInBatch = 200_000 // guests are read a few at a time, to bound memory here and in the server
)

// Read is the server as an idle.Source. A window without an end ends now.
func (s Server) Read(ctx context.Context, window idle.Window, visit func(*idle.History)) ([]string, error) {
	if s.Step < time.Second || s.Step > time.Hour || s.Step%time.Second != 0 {
		return nil, fmt.Errorf("the step is %s: it must be whole seconds, from 1s to 1h", units.FormatPeriod(s.Step))
	}
	client, address, err := s.connect()
	if err != nil {
		return nil, err
	}
	if window.Until.IsZero() {
		window.Until = time.Unix(time.Now().Unix()+1, 0)
	}
	last := window.Until.Unix() - 1
	r := reader{Server: s, client: client, window: window}
	// A rate sees nothing between two ranges that only touch, so they overlap by a step.
	r.recent = newTimeRange(window.Start(last), last, s.Step, 2*s.Step)
	if r.recent.points > maxPoints {
		return nil, fmt.Errorf("the window holds more steps than the limit of %d: lengthen the step", maxPoints)
	}
	var selectors []string
	for _, e := range exporters() {
		if s.Exporter == "all" || s.Exporter == e.name {
			selectors = append(selectors, e.presence+"{"+r.matchers()+"}")
			if err := r.readExporter(ctx, e, visit); err != nil {
				return nil, explain(address, err)
			}
		}
	}
	if r.guests == 0 {
		return nil, fmt.Errorf("found no guest: Prometheus at %s has no %s between %s and %s", address, strings.Join(selectors, " or "),
			r.recent.time(0).Format(time.RFC3339), r.recent.end().Format(time.RFC3339))
	}
	if r.empty > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("Prometheus has no CPU rates for %d of %d guests: is the step of %s shorter than its scrape interval?",
			r.empty, r.guests, units.FormatPeriod(s.Step)))
	}
	return r.warnings, nil
}

type reader struct {
	Server
	client v1.API
	window idle.Window
	recent timeRange // the window itself

	guests, empty int
	warnings      []string
}

// A timeRange is evenly spaced times to ask for, each with a rate over the span before it.
type timeRange struct {
	first      time.Time
	step, span time.Duration
	points     int
}

func newTimeRange(from, last int64, step, span time.Duration) timeRange {
	steps := time.Duration(last-from) * time.Second / step
	return timeRange{first: time.Unix(last, 0).UTC().Add(-steps * step), step: step, span: span, points: int(steps) + 1}
}

func (s timeRange) time(point int) time.Time { return s.first.Add(time.Duration(point) * s.step) }

func (s timeRange) end() time.Time { return s.time(s.points - 1) }

func (r *reader) matchers(more ...string) string {
	if match := strings.Trim(r.Match, "{}, "); match != "" {
		more = append(more, match)
	}
	return strings.Join(more, ",")
}

func (r *reader) note(warnings v1.Warnings) {
	for _, warning := range warnings {
		if warning = "Prometheus: " + warning; !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	}
}

// keys lists the values of the exporter's label that the server has in a range.
func (r *reader) keys(ctx context.Context, e exporter, s timeRange) (model.LabelValues, error) {
	keys, warnings, _, err := r.client.LabelValues(ctx, string(e.label), []string{e.presence + "{" + r.matchers() + "}"}, s.first, s.end())
	r.note(warnings)
	return keys, err
}

// ranges gives what there is to read, oldest first. Before the window
// that is an hour to a point, four weeks to a query, where the server has anything.
func (r *reader) ranges(ctx context.Context, e exporter) (ranges []timeRange, points int, err error) {
	const secondsInQuery = 4 * idle.HoursInWeek * 3600
	last := r.recent.end().Unix()
	for from, start := r.window.Oldest(last), r.window.Start(last); from < start; from += secondsInQuery {
		s := newTimeRange(from, min(from+secondsInQuery, start)-1, time.Hour, time.Hour+r.Step)
		keys, err := r.keys(ctx, e, s)
		if err != nil {
			return nil, 0, err
		}
		if len(keys) > 0 {
			ranges, points = append(ranges, s), points+s.points
		}
	}
	return append(ranges, r.recent), points + r.recent.points, nil
}

// names gives the labels of the series that name guests. The match holds for them as it does for samples.
func (r *reader) names(ctx context.Context, e exporter) (map[model.LabelValue][]model.LabelSet, error) {
	var selectors []string
	for _, metric := range e.info {
		selectors = append(selectors, metric+"{"+r.matchers()+"}")
	}
	series, warnings, _, err := r.client.Series(ctx, selectors, r.recent.first, r.recent.end())
	r.note(warnings)
	info := map[model.LabelValue][]model.LabelSet{}
	for _, labels := range series {
		info[labels[e.label]] = append(info[labels[e.label]], labels)
	}
	return info, err
}

// A reading is one guest's history as it is read, and its values in the range being read.
type reading struct {
	owner
	history *idle.History
	points  []idle.Sample
}

func (r *reader) readExporter(ctx context.Context, e exporter, visit func(*idle.History)) error {
	keys, err := r.keys(ctx, e, r.recent)
	if err != nil || len(keys) == 0 {
		return err
	}
	info, err := r.names(ctx, e)
	if err != nil {
		return err
	}
	ranges, points, err := r.ranges(ctx, e)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(keys, min(max(samplesInBatch/points, 1), 100)) {
		var guests []*reading
		byKey := map[model.LabelValue][]*reading{}
		for _, key := range batch {
			for _, o := range e.identify(string(key), info[key]) {
				guest := &reading{owner: o, history: idle.NewHistory(o.Guest, r.window)}
				guests, byKey[key] = append(guests, guest), append(byKey[key], guest)
			}
		}
		if err := r.readBatch(ctx, e, ranges, guests, byKey); err != nil {
			return err
		}
		for _, guest := range guests {
			visit(guest.history)
		}
	}
	return nil
}

func (r *reader) readBatch(ctx context.Context, e exporter, ranges []timeRange, guests []*reading, byKey map[model.LabelValue][]*reading) error {
	unmeasured := idle.Sample{Values: idle.Unmeasured()}
	if r.window.Sizes {
		unmeasured.Sizes = idle.UnknownSizes()
	}
	for _, s := range ranges {
		for _, guest := range guests {
			guest.points = slices.Repeat([]idle.Sample{unmeasured}, s.points)
		}
		if err := r.readRange(ctx, e, s, byKey); err != nil {
			return err
		}
		for _, guest := range guests {
			if added := guest.keep(s); added == 0 && s == r.recent {
				r.empty++
			}
		}
	}
	r.guests += len(guests)
	return nil
}

func (g *reading) keep(s timeRange) (added int) {
	for point, sample := range g.points {
		if sample.Has(idle.CPUIdle) {
			sample.Time = s.time(point).Unix()
			g.history.Add(sample)
			added++
		}
	}
	return added
}

func (r *reader) readRange(ctx context.Context, e exporter, s timeRange, byKey map[model.LabelValue][]*reading) error {
	var patterns []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		patterns = append(patterns, regexp.QuoteMeta(string(key)))
	}
	fill := strings.NewReplacer("$RANGE", strconv.Itoa(int(s.span.Seconds()))+"s",
		"$GUESTS", r.matchers(string(e.label)+"=~"+strconv.Quote(strings.Join(patterns, "|"))))
	read := func(query string, take func(*idle.Sample, float64)) error {
		if query == "" {
			return nil
		}
		return r.queryRange(ctx, fill.Replace(query), s, func(series *model.SampleStream) {
			for _, guest := range ownersOf(series.Metric, byKey[series.Metric[e.label]]) {
				guest.take(s, series.Values, take)
			}
		})
	}
	// Where two series have a value, as when a guest migrates or is scraped twice, the busier or larger one is kept.
	for index := range idle.IndexCount {
		err := read(e.queries[index], func(sample *idle.Sample, value float64) {
			if known := sample.Values[index]; !sample.Has(index) || index == idle.CPUIdle && value < known || index != idle.CPUIdle && value > known {
				sample.Values[index] = value
			}
		})
		if err != nil {
			return err
		}
	}
	for gauge := idle.Gauge(0); r.window.Sizes && gauge < idle.GaugeCount; gauge++ {
		err := read(e.sizes[gauge], func(sample *idle.Sample, value float64) {
			if known := float64(sample.Sizes[gauge]); math.IsNaN(known) || value > known {
				sample.Sizes[gauge] = float32(value)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ownersOf says whose a series is, of the guests that share its key. If none is named, it counts for each of them.
func ownersOf(series model.Metric, guests []*reading) []*reading {
	if named := slices.DeleteFunc(slices.Clone(guests), func(g *reading) bool { return !g.scrapedWith(series) }); len(named) > 0 {
		return named
	}
	return guests
}

func (g *reading) take(s timeRange, pairs []model.SamplePair, take func(*idle.Sample, float64)) {
	for _, pair := range pairs {
		if point := int(pair.Timestamp.Time().Sub(s.first) / s.step); point >= 0 && point < len(g.points) {
			take(&g.points[point], float64(pair.Value))
		}
	}
}

func (r *reader) queryRange(ctx context.Context, query string, s timeRange, take func(*model.SampleStream)) error {
	for from := 0; from < s.points; from += pointsInQuery {
		to := min(from+pointsInQuery, s.points) - 1
		result, warnings, _, err := r.client.QueryRange(ctx, query, v1.Range{Start: s.time(from), End: s.time(to), Step: s.step})
		if r.note(warnings); err != nil {
			return err
		}
		matrix, ok := result.(model.Matrix)
		if !ok {
			return fmt.Errorf("a range query gave no matrix")
		}
		for _, series := range matrix {
			take(series)
		}
	}
	return nil
}
