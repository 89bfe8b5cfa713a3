package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// timeChart is amounts over time, on one axis that starts at 0. The template "timechart" takes what draw gives.
type timeChart struct {
	Title  string
	Format func(float64) string // of the axis
	Series []timeSeries         // the last is on top
	Marks  []timeMark
	Levels []timeLevel
}

// How a series is drawn. The styles differ in shape, so that they can be told apart in print.
const (
	solid  = "solid"
	dashed = "dashed"
	area   = "area"
	band   = "band" // from Lows to Values
	bars   = "bars" // each from its time to the next
)

type timeSeries struct {
	Name, Style  string
	Times        []time.Time // rising
	Values, Lows []float64
}

// timeMark is an upright line. One outside the series' times is left out.
type timeMark struct {
	At   time.Time
	Name string
}

// timeLevel is a level line, such as a capacity.
type timeLevel struct {
	Value float64
	Name  string
}

// drawnChart has its paths in a square of side 1000, and its labels in percent, so that text keeps its size on any page.
type drawnChart struct {
	Title                         string
	Paths                         []chartPath
	Amounts, Dates, Marks, Levels []chartLabel
}

type chartPath struct{ Name, Style, D string }

type chartLabel struct {
	At, Text, Anchor string
	Row              int
}

type chartScale struct {
	from, to time.Time
	top      float64
}

func (s chartScale) x(at time.Time) float64 {
	return share(at.Sub(s.from).Seconds(), s.to.Sub(s.from).Seconds())
}

func (s chartScale) y(value float64) float64 { return 1 - min(max(0, value)/s.top, 1) }

// draw gives nil if there is nothing to draw.
func (c timeChart) draw() *drawnChart {
	var times []time.Time
	most, ofBands := 0.0, 0.0
	for _, series := range c.Series {
		times = append(times, series.Times...)
		if top := slices.Max(append([]float64{0}, series.Values...)); series.Style == band {
			ofBands = max(ofBands, top)
		} else {
			most = max(most, top)
		}
	}
	for _, level := range c.Levels {
		most = max(most, level.Value)
	}
	if len(times) < 2 {
		return nil
	}
	most = max(most, min(ofBands, 1.3*most)) // a wide band leaves at the top, and does not flatten the rest
	step := roundStep(most / 4)
	s := chartScale{slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare), step * (math.Floor(most/step) + 1)}
	d := &drawnChart{Title: c.Title, Dates: s.dates()}
	for amount := 0.0; amount <= s.top; amount += step {
		d.Amounts = append(d.Amounts, chartLabel{At: width(s.y(amount)), Text: c.Format(amount)})
	}
	for _, series := range c.Series {
		if len(series.Times) > 0 {
			d.Paths = append(d.Paths, chartPath{series.Name, series.Style, s.path(series)})
		}
	}
	for _, level := range c.Levels {
		d.Levels = append(d.Levels, chartLabel{At: width(s.y(level.Value)), Text: level.Name})
	}
	for _, mark := range c.Marks {
		if x := s.x(mark.At); x >= 0 && x <= 1 {
			d.Marks = append(d.Marks, chartLabel{width(x), mark.Name, map[bool]string{true: "end", false: "start"}[x > 0.7], len(d.Marks)})
		}
	}
	return d
}

// roundStep is the next of 1, 2, 5, 10, 20 and so on.
func roundStep(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if !(step < least) {
				return step
			}
		}
	}
}

func (s chartScale) path(series timeSeries) string {
	var d strings.Builder
	to := func(command string, x, value float64) {
		fmt.Fprintf(&d, "%s%.1f %.0f", command, 1000*x, 1000*s.y(value))
	}
	last := len(series.Times) - 1
	for i, at := range series.Times {
		switch x, value := s.x(at), series.Values[i]; {
		case series.Style == bars && value > 0:
			wide := max(0.003, 0.9*(s.x(series.Times[min(i+1, last)])-s.x(series.Times[max(0, min(i, last-1))])))
			to("M", min(x, 1-wide), value)
			fmt.Fprintf(&d, "h%.1fV1000h-%.1fZ", 1000*wide, 1000*wide)
		case series.Style == bars:
		case i == 0:
			to("M", x, value)
		default:
			to("L", x, value)
		}
	}
	switch series.Style {
	case area:
		to("L", s.x(series.Times[last]), 0)
		to("L", s.x(series.Times[0]), 0)
	case band:
		for i, at := range slices.Backward(series.Times) {
			to("L", s.x(at), series.Lows[i])
		}
	}
	return d.String()
}

// dates labels whole hours, days, months or years: as many as a phone has room for.
func (s chartScale) dates() (labels []chartLabel) {
	const most = 5
	from, hours := s.from.UTC(), s.to.Sub(s.from).Hours()/most
	at, layout, months := time.Date(from.Year(), 1, 1, 0, 0, 0, 0, time.UTC), "Jan 2006", 0
	switch {
	case hours <= 12:
		at, layout, hours = from.Truncate(24*time.Hour), "2 Jan 15:04", 3*math.Ceil(hours/3)
	case hours <= 24*20:
		at, layout, hours = from.Truncate(24*time.Hour), "2 Jan", 24*math.Ceil(hours/24)
	default:
		if months, hours = int(math.Ceil(hours/24/30)), 0; months > 4 {
			months = (months + 5) / 6 * 6
		}
	}
	for ; !at.After(s.to) && s.to.After(s.from); at = at.AddDate(0, months, 0).Add(time.Duration(hours) * time.Hour) {
		if !at.Before(from) {
			labels = append(labels, chartLabel{At: width(s.x(at)), Text: at.Format(layout)})
		}
	}
	return labels
}
