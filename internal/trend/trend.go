// Package trend forecasts one series of peaks: its expected course, a range around that,
// and how well the method would have foretold the series' own past.
package trend

import (
	"math"
	"slices"
	"sort"
)

// Point is a value on a day. Day 0 is that of a series' last point, so the past is negative.
type Point struct{ Day, Value float64 }

// Method is a way to the expected course.
type Method string

// The methods, the simplest first.
const (
	NoChange Method = "no_change" // the last value
	Line     Method = "line"      // the least-squares slope, from the last value
	Adaptive Method = "adaptive"  // follows steps, bends, compounding and a yearly season, as far as the series shows them
)

// The fewest points that allow a range, and a back-test.
const (
	LeastForRange    = 3
	LeastForBacktest = 4
)

// LeastForSeason is the days that a series must span to show a yearly season.
const LeastForSeason = 330

// Edge is one of a forecast's three courses.
type Edge int

// The edges. High reaches a level first.
const (
	High Edge = iota
	Expected
	Low
)

// Forecast is the future of a series.
type Forecast struct {
	Past     []Point // the peaks that it rests on
	Method   Method
	Backtest *Backtest // nil for too few points
	Ranged   bool      // if not, the edges are equal

	days           []float64
	values, mostBy [3][]float64 // by Edge, on each of days
}

// New forecasts so many days of a series of two points or more, whose days rise to 0.
// The day on which the series first reaches a level lies between those of High and Low, with this confidence.
func New(series []Point, days, confidence float64) *Forecast {
	f := &Forecast{Past: Peaks(series), Method: Line}
	f.Ranged = len(f.Past) >= LeastForRange && confidence > 0
	models := modelsOf(f.Past)
	if len(f.Past) >= LeastForBacktest {
		f.Backtest = backtest(f.Past, models)
		f.Method = f.Backtest.best(-f.Past[0].Day)
	}
	fit := fitTo(f.Past, models)
	for day, end := 0.0, false; !end; day += min(max(7, day/12), 30) {
		end = day >= days
		outcomes := fit.on(day)
		expected := f.Method.predict(f.Past, day, outcomes)
		high, low := expected, expected
		if f.Ranged {
			// The upper tail is less than a half: what no model foresees mostly brings the day forward.
			misses := 1 - confidence
			low, high = min(low, outcomes.shifted(Low).quantile(misses/2)), max(high, outcomes.shifted(High).quantile(1-misses/8))
		}
		f.days = append(f.days, day)
		for edge, value := range [3]float64{high, expected, low} {
			most := value
			if day > 0 {
				most = max(most, f.mostBy[edge][len(f.days)-2])
			}
			f.values[edge], f.mostBy[edge] = append(f.values[edge], value), append(f.mostBy[edge], most)
		}
	}
	return f
}

// At is the value on a day to come.
func (f *Forecast) At(edge Edge, day float64) float64 { return f.between(f.values[edge], day) }

// MostBy is the highest value up to a day.
func (f *Forecast) MostBy(edge Edge, day float64) float64 { return f.between(f.mostBy[edge], day) }

func (f *Forecast) between(values []float64, day float64) float64 {
	i := min(max(1, sort.SearchFloat64s(f.days, day)), len(f.days)-1)
	return max(0, values[i-1]+(values[i]-values[i-1])*(day-f.days[i-1])/(f.days[i]-f.days[i-1]))
}

func (m Method) predict(past []Point, day float64, adaptive mixture) float64 {
	switch m {
	case NoChange:
		return past[len(past)-1].Value
	case Adaptive:
		return adaptive.quantile(0.5)
	}
	last := past[len(past)-1] // the line itself may pass far from it, after a burst
	return last.Value + Slope(past)*(day-last.Day)
}

func meanOf(points []Point) (mean Point) {
	for _, p := range points {
		mean.Day, mean.Value = mean.Day+p.Day, mean.Value+p.Value
	}
	return Point{mean.Day / float64(len(points)), mean.Value / float64(len(points))}
}

// Slope is the daily change of the least-squares line.
func Slope(points []Point) float64 {
	var products, squares float64
	mean := meanOf(points)
	for _, p := range points {
		products += float64((p.Day - mean.Day) * (p.Value - points[0].Value))
		squares += float64((p.Day - mean.Day) * (p.Day - mean.Day))
	}
	return products / squares
}

// Week is the shortest period of peaks, so that neither nights nor weekends read as change.
const Week = 7

// Peaks thins a dense series to the highest value of each period of whole weeks, dated by the period's last point.
func Peaks(series []Point) []Point {
	const most = 40 // a fit takes time as the cube of this
	span := -series[0].Day
	period := Week * math.Ceil(span/Week/most)
	if len(series) <= most && (span < LeastForRange*Week-1 || float64(len(series)) < 2*span/Week) {
		return series
	}
	if span < LeastForRange*Week-1 {
		period = span / most
	}
	var peaks []Point
	last := -1.0
	for _, p := range slices.Backward(series) {
		switch n := math.Floor(-p.Day/period + 1e-9); {
		case n == last:
			peaks[len(peaks)-1].Value = max(peaks[len(peaks)-1].Value, p.Value)
		case len(peaks) < LeastForRange || (n+0.85)*period <= span: // a part of a period has a lower peak
			peaks, last = append(peaks, p), n
		}
	}
	slices.Reverse(peaks)
	return peaks
}
