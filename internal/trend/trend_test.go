package trend

import (
	"math"
	"slices"
	"testing"
)

func monthly(values ...float64) (series []Point) {
	for i, value := range values {
		series = append(series, Point{float64(30 * (i + 1 - len(values))), value})
	}
	return series
}

func TestStudentQuantilesAreThoseOfTheTables(t *testing.T) {
	for freedom, want := range map[int]float64{1: 6.314, 2: 2.920, 3: 2.353, 10: 1.812, 29: 1.699} {
		if got := (mixture{freedom, []part{{weight: 2, centre: 5, scale: 10}}}).quantile(0.95); math.Abs((got-5)/10/want-1) > 0.003 {
			t.Errorf("%d degrees of freedom: %v, want %v", freedom, (got-5)/10, want)
		}
	}
}

func TestTheSimplestMethodThatIsNotBeatenIsUsed(t *testing.T) {
	var seasonal []float64
	for month := range 37 {
		seasonal = append(seasonal, 500+100*math.Sin(2*math.Pi*float64(30*month)/year))
	}
	for _, c := range []struct {
		values []float64
		method Method
		in90   float64
	}{
		{[]float64{10, 20}, Line, 50},
		{[]float64{10, 20, 30, 40, 50}, Line, 80},
		{[]float64{7, 7, 7, 7, 7}, NoChange, 7},
		{[]float64{10, 90, 90, 90, 90, 90}, NoChange, 90},
		{seasonal, Adaptive, 500 + 100*math.Sin(2*math.Pi*30*39/year)},
	} {
		f := New(monthly(c.values...), 365, 0.9)
		if got := f.At(Expected, 90); f.Method != c.method || math.Abs(got/c.in90-1) > 0.01 || f.Ranged != (len(c.values) > 2) {
			t.Errorf("%v: %s gives %v, want %s and %v", c.values, f.Method, got, c.method, c.in90)
		}
	}
}

// From 0, 10 the line foretells 20 and 30, and from 0, 10, 10 it foretells 15.
func TestBacktestByHand(t *testing.T) {
	b := New(monthly(0, 10, 10, 40), 30, 0.9).Backtest
	if b.Origins != 2 || b.Forecasts != 3 || b.MostDays != 60 || b.NoChange != 20 || b.Line != 15 {
		t.Errorf("%+v", b)
	}
}

func TestANarrowWinOverNoChangeCountsOnlyInALongSeries(t *testing.T) {
	for _, c := range []struct {
		line, span float64
		want       Method
	}{{95, 90, NoChange}, {85, 90, Line}, {95, 365, Line}} {
		if got := (&Backtest{Adaptive: 96, Line: c.line, NoChange: 100}).best(c.span); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPeaksAreThoseOfWholeWeeks(t *testing.T) {
	var series []Point
	for day := -30; day <= 0; day++ {
		series = append(series, Point{float64(day), float64(-day % 10)})
	}
	if got, want := Peaks(series), []Point{{-21, 7}, {-14, 9}, {-7, 9}, {0, 6}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
