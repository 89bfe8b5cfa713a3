package trend

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	histories = flag.Int("histories", 20, "generated histories of each kind and length")
	seed      = flag.Uint64("seed", 1, "of the generated histories")
)

const (
	confidence = 0.8
	ahead      = 3 * 365 // days
)

// generate gives a value for each day, which starts at 1000. None of the kinds is drawn from the package's own models.
func generate(kind string, days int, r *rand.Rand) []float64 {
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	slope, noise, wander, phase := between(0.4, 2), between(2, 20), between(0, 3), between(0, 2*math.Pi)
	season, weekend, stepEvery := between(30, 120), between(0, 50), between(30, 120)
	life := between(3, 60)
	values, level, passing := make([]float64, days), 1000.0, 0.0
	for day := range values {
		passing = 0.7*passing + 0.7*noise*r.NormFloat64()
		switch values[day] = level + passing; kind {
		case "steady":
			level += slope + wander*r.NormFloat64()
		case "compound":
			level += slope*level/1500 + wander*r.NormFloat64()
		case "seasonal":
			level += slope
			if values[day] += season * math.Sin(phase+2*math.Pi*float64(day)/365); day%7 >= 5 {
				values[day] -= weekend
			}
		case "stepped":
			if level += slope / 4; r.Float64() < 1/stepEvery {
				level += 0.75 * slope * stepEvery * between(0.5, 1.5)
			}
		case "flat": // guests come and go
			level += (1000-level)/life + 2*noise*math.Sqrt(2/life)*r.NormFloat64()
		case "shrinking":
			level += -slope/4 + wander*r.NormFloat64()
		}
	}
	return values
}

// reaches is the first day on which an edge is at a level, or the day after the last.
func reaches(f *Forecast, edge Edge, level float64, days int) int {
	day := 1
	for day <= days && f.MostBy(edge, float64(day)) < level {
		day++
	}
	return day
}

// tally counts how the true dates fell.
type tally struct {
	n, before, after, open int
	lasting, alarms        int       // true dates beyond two years, and those of them that are expected in the first
	soon, silent           int       // true dates in the first year, and those of them that are not expected at all
	widths, leads          []float64 // late less early, and early, over the true days
}

func (c *tally) add(f *Forecast, level float64, truth, days int) {
	early, expected, late := reaches(f, High, level, days), reaches(f, Expected, level, days), reaches(f, Low, level, days)
	c.n++
	switch {
	case truth < early:
		c.before++
	case truth > late:
		c.after++
	}
	if truth > 730 {
		if c.lasting++; expected <= 365 {
			c.alarms++
		}
	} else if truth <= 365 {
		if c.soon++; expected > days {
			c.silent++
		}
	}
	if f.MostBy(Low, f.days[len(f.days)-1]) < level {
		c.open++
	}
	c.widths, c.leads = append(c.widths, float64(late-early)/float64(truth)), append(c.leads, float64(early)/float64(truth))
}

func (c *tally) held() float64 { return 1 - float64(c.before+c.after)/float64(c.n) }

func (c *tally) String() string {
	percent := func(n int) float64 { return 100 * float64(n) / float64(c.n) }
	return fmt.Sprintf("held %3.0f%%, came sooner %2.0f%%, later %2.0f%%; no late date %3.0f%%; width %.2f, early %.2f; false alarms %d of %d; not expected %d of %d",
		100*c.held(), percent(c.before), percent(c.after), percent(c.open), median(c.widths), median(c.leads), c.alarms, c.lasting, c.silent, c.soon)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// tryGenerated forecasts the day on which a history first passes a limit, which is 5% to 35% above all that it has had.
func tryGenerated(kind string, days, every int, r *rand.Rand, c *tally) {
	values := generate(kind, days+1+ahead, r)
	var series []Point
	for day := days % every; day <= days; day += every {
		series = append(series, Point{float64(day - days), values[day]})
	}
	limit := slices.Max(values[:days+1]) * (1.05 + 0.3*r.Float64())
	if kind == "shrinking" {
		limit = slices.Max(values[days-30:days+1]) * (1.01 + 0.2*r.Float64())
	}
	truth := 1 + slices.IndexFunc(append(values[days+1:], math.Inf(1)), func(v float64) bool { return v >= limit })
	c.add(New(series, ahead, confidence), limit, truth, ahead)
}

// With -v -histories 250 this prints the figures of docs/figures.md.
func TestRangeHoldsTheDate(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	for _, kind := range []string{"steady", "compound", "seasonal", "stepped", "flat", "shrinking"} {
		short, long := &tally{}, &tally{}
		for range *histories {
			for _, length := range []struct {
				days, every int
				*tally
			}{{90, 30, short}, {180, 30, short}, {60, 1, short}, {180, 1, short}, {360, 30, long}, {720, 30, long}, {365, 1, long}, {730, 1, long}} {
				tryGenerated(kind, length.days, length.every, r, length.tally)
			}
		}
		t.Logf("%s\n2 to 6 months: %v\n1 or 2 years:  %v", kind, short, long)
		if min(short.held(), long.held()) < confidence {
			t.Errorf("%s: the range does not hold as often as it claims", kind)
		}
		widest, earliest := 1.2, 0.6
		if kind == "stepped" { // the date turns on the next few steps
			widest, earliest = 2.5, 0.3
		}
		if median(long.widths) > widest || median(long.leads) < earliest {
			t.Errorf("%s: the range of a year or more is too wide", kind)
		}
		if (kind == "flat" || kind == "shrinking") && (20*short.alarms > short.lasting || 50*long.alarms > long.lasting) {
			t.Errorf("%s: a cloud that does not grow is told to buy", kind)
		}
	}
}
