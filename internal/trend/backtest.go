package trend

import "math"

// Backtest is each method's mean absolute error, where it saw the series up to some point and foretold the later ones.
type Backtest struct {
	Origins   int     `json:"origins"`
	Forecasts int     `json:"forecasts"`
	MostDays  float64 `json:"most_days_ahead"`
	Adaptive  float64 `json:"adaptive"`
	Line      float64 `json:"line"`
	NoChange  float64 `json:"no_change"`
}

// backtest rolls the origin over the later two thirds of the points.
func backtest(points []Point, models []model) *Backtest {
	const mostOrigins, mostAhead = 8, 6
	b, first := &Backtest{}, max(2, (len(points)+2)/3)
	for seen := first; seen < len(points); seen += (len(points)-first-1)/mostOrigins + 1 {
		past := points[:seen]
		fit := fitTo(past, models)
		b.Origins++
		for i := len(points) - 1; i >= seen; i -= (len(points)-first-1)/mostAhead + 1 {
			p := points[i]
			miss := func(m Method, adaptive mixture) float64 {
				return math.Abs(max(0, m.predict(past, p.Day, adaptive)) - p.Value)
			}
			b.Adaptive, b.Line, b.NoChange = b.Adaptive+miss(Adaptive, fit.on(p.Day)), b.Line+miss(Line, mixture{}), b.NoChange+miss(NoChange, mixture{})
			b.Forecasts, b.MostDays = b.Forecasts+1, max(b.MostDays, math.Round(p.Day-past[seen-1].Day))
		}
	}
	for _, sum := range []*float64{&b.Adaptive, &b.Line, &b.NoChange} {
		*sum = math.Round(*sum/float64(b.Forecasts)*100) / 100
	}
	return b
}

// best is the simplest method that no other beats, on a series of so many days.
func (b *Backtest) best(span float64) Method {
	toBeat := b.NoChange
	if span < LeastForSeason { // a narrow win is then mostly chance, and would have a flat cloud buy hardware
		toBeat *= 0.9
	}
	switch {
	case toBeat <= min(b.Line, b.Adaptive):
		return NoChange
	case b.Line <= b.Adaptive:
		return Line
	}
	return Adaptive
}
