package prometheus

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/novacalc/novacalc/inventory/idle"
)

const (
	mostPoints     = 1_000_000
	pointsInQuery  = 10_000  // of one series; Prometheus refuses more than 11,000
	samplesInBatch = 200_000 // guests are read a few at a time, to bound memory here and in the server
)

// Read is the server as an idle.Source. A window without an end ends now.
func (s Server) Read(ctx context.Context, window idle.Window, visit func(*idle.History)) ([]string, error) {
	if s.Step < time.Second || s.Step > time.Hour || s.Step%time.Second != 0 {
		return nil, fmt.Errorf("the step is %s: it must be whole seconds, from 1s to 1h", s.Step)
	}
	client, address, err := s.connect()
	if err != nil {
		return nil, err
	}
	if window.Until.IsZero() {
		window.Until = time.Unix(time.Now().Unix()+1, 0)
	}
	last := window.Until.Unix() - 1
	r := reader{Server: s, client: client, window: window, step: int64(s.Step / time.Second)}
	r.points = int((last-window.Start(last))/r.step) + 1
	r.first = last - int64(r.points-1)*r.step
	if r.points > mostPoints {
		return nil, fmt.Errorf("the window holds more steps than the limit of %d: lengthen the step", mostPoints)
	}
	var sought []string
	for _, e := range exporters() {
		if s.Exporter == "all" || s.Exporter == e.name {
			sought = append(sought, e.presence+"{"+r.matchers()+"}")
			if err := r.readExporter(ctx, e, visit); err != nil {
				return nil, explain(address, err)
			}
		}
	}
	if r.guests == 0 {
		return nil, fmt.Errorf("found no guest: Prometheus at %s has no %s between %s and %s", address, strings.Join(sought, " or "),
			r.time(0).Format(time.RFC3339), r.time(r.points-1).Format(time.RFC3339))
	}
	if r.empty > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("Prometheus has no CPU rates for %d of %d guests: is the step of %s shorter than its scrape interval?",
			r.empty, r.guests, s.Step))
	}
	return r.warnings, nil
}

type reader struct {
	Server
	client      v1.API
	window      idle.Window
	first, step int64 // the times asked for, in seconds
	points      int

	guests, empty int
	warnings      []string
}

func (r *reader) time(point int) time.Time { return time.Unix(r.first+int64(point)*r.step, 0).UTC() }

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

func (r *reader) readExporter(ctx context.Context, e exporter, visit func(*idle.History)) error {
	start, end := r.time(0), r.time(r.points-1)
	keys, warnings, _, err := r.client.LabelValues(ctx, string(e.label), []string{e.presence + "{" + r.matchers() + "}"}, start, end)
	if r.note(warnings); err != nil || len(keys) == 0 {
		return err
	}
	series, warnings, _, err := r.client.Series(ctx, e.info, start, end)
	if r.note(warnings); err != nil {
		return err
	}
	info := map[model.LabelValue][]model.LabelSet{}
	for _, labels := range series {
		info[labels[e.label]] = append(info[labels[e.label]], labels)
	}
	history := idle.NewHistory(idle.Guest{}, r.window)
	for batch := range slices.Chunk(keys, min(max(samplesInBatch/r.points, 1), 100)) {
		values, err := r.readBatch(ctx, e, batch)
		if err != nil {
			return err
		}
		for _, key := range batch {
			for _, guest := range e.identify(string(key), info[key]) {
				history.Reset(guest)
				r.fill(history, values[key])
				visit(history)
			}
		}
	}
	return nil
}

func (r *reader) fill(history *idle.History, points []idle.Values) {
	for point, values := range points {
		if values.Has(idle.CPUIdle) {
			history.Add(idle.Sample{Time: r.time(point).Unix(), Values: values})
		}
	}
	if r.guests++; history.Len() == 0 {
		r.empty++
	}
}

// readBatch gives each guest's values at each point in time.
func (r *reader) readBatch(ctx context.Context, e exporter, keys model.LabelValues) (map[model.LabelValue][]idle.Values, error) {
	values := map[model.LabelValue][]idle.Values{}
	var patterns []string
	for _, key := range keys {
		values[key] = slices.Repeat([]idle.Values{idle.Unmeasured()}, r.points)
		patterns = append(patterns, regexp.QuoteMeta(string(key)))
	}
	// A rate sees nothing between two ranges that only touch, so let them overlap.
	fill := strings.NewReplacer("$RANGE", strconv.FormatInt(2*r.step, 10)+"s",
		"$GUESTS", r.matchers(string(e.label)+"=~"+strconv.Quote(strings.Join(patterns, "|"))))
	for index := range idle.IndexCount {
		if e.queries[index] == "" {
			continue
		}
		err := r.queryRange(ctx, fill.Replace(e.queries[index]), func(series *model.SampleStream) {
			points := values[series.Metric[e.label]]
			for _, pair := range series.Values {
				if point := (pair.Timestamp.Unix() - r.first) / r.step; point >= 0 && point < int64(len(points)) {
					points[point][index] = float64(pair.Value)
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (r *reader) queryRange(ctx context.Context, query string, take func(*model.SampleStream)) error {
	for from := 0; from < r.points; from += pointsInQuery {
		to := min(from+pointsInQuery, r.points) - 1
		result, warnings, _, err := r.client.QueryRange(ctx, query, v1.Range{Start: r.time(from), End: r.time(to), Step: r.Step})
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
