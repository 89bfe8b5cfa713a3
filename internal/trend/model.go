package trend

import (
	"math"
	"slices"
)

// A model takes a series for a line plus five kinds of chance, in fixed proportions: noise, swings that pass
// in a month or two, steps that stay, bends of the slope, and a yearly season. It is a Gaussian process. The line and the size of
// the chance are unknown, so its forecast is a Student's t. Each model counts as far as it explains the series.
type model struct {
	noise, swings, steps, bends, season float64 // variances
	compounds                           bool    // the line curves up, as growth by a fixed share does
	prior                               float64
	start, span                         float64 // of the whole series, in days
	// factor is the Cholesky factor of the points' covariance. Its first rows are that of the first points, so a back-test shares it.
	factor     [][]float64
	ones, data []float64 // whitened by it
}

const year = 365.25

func modelsOf(points []Point) (models []model) {
	start, span := points[0].Day, -points[0].Day
	for _, season := range []float64{0, 3, 100} {
		for _, m := range []model{
			{noise: 1, prior: 1}, {noise: 1, steps: 3, prior: 1}, {noise: 0.1, steps: 3, prior: 1}, {noise: 0.003, steps: 3, prior: 2},
			{noise: 0.03, swings: 1, prior: 1.5},
			{noise: 1, bends: 30, prior: 0.1}, {noise: 0.1, steps: 1, bends: 10, prior: 0.1}, {noise: 0.003, steps: 0.3, bends: 30, prior: 0.1},
		} {
			if m.start, m.span, m.season = start, span, season; season > 0 && span >= LeastForSeason { // a shorter series cannot rule a season out
				m.prior /= 4
			}
			m.factorize(points)
			if models = append(models, m); m.bends == 0 && season == 0 {
				m.compounds, m.prior = true, m.prior*0.7
				models = append(models, m)
			}
		}
	}
	return models
}

// covariance leaves out the noise.
func (m *model) covariance(a, b float64) float64 {
	early, late := (min(a, b)-m.start)/m.span, (max(a, b)-m.start)/m.span
	sum := m.steps*early + m.bends*early*early*(3*late-early)/6
	if m.swings > 0 {
		const days = 30
		sum += m.swings * math.Exp(-math.Abs(a-b)/days)
	}
	if m.season > 0 {
		cos := math.Cos(2 * math.Pi * (a - b) / year)
		sum += m.season * (cos + 0.05*(2*cos*cos-1)) // the half-year wave lets a season be lopsided
	}
	return sum
}

func (m *model) factorize(points []Point) {
	for i, p := range points {
		row := m.whitenedCovariances(points[:i], p.Day)
		diagonal := math.Sqrt(m.covariance(p.Day, p.Day) + m.noise - dot(row, row))
		next := func(whitened []float64, value float64) []float64 {
			return append(whitened, (value-dot(row, whitened))/diagonal)
		}
		m.ones, m.data = next(m.ones, 1), next(m.data, p.Value-points[0].Value)
		m.factor = append(m.factor, append(row, diagonal))
	}
}

func (m *model) whitenedCovariances(points []Point, day float64) []float64 {
	row := make([]float64, len(points), len(points)+1)
	for i, p := range points {
		row[i] = (m.covariance(p.Day, day) - dot(row[:i], m.factor[i])) / m.factor[i][i]
	}
	return row
}

// dot goes by the length of a.
func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// fitted is a model with the line, by generalized least squares, of some first points.
type fitted struct {
	*model
	weight, level, slope, variance float64
	oo, od, dd                     float64   // the products of ones and days; dd is infinite for a slope that is fixed
	skew                           float64   // how many scales higher the high edge lies
	rate                           float64   // of compounding, a day
	days, residuals                []float64 // whitened
}

// along is how far the line has come by a day.
func (f *fitted) along(day float64) float64 {
	if f.rate == 0 {
		return day / f.span
	}
	return math.Expm1(f.rate*day) / f.rate / f.span
}

type fit struct {
	points []Point
	models []fitted
}

// fitTo weighs the models by their restricted likelihood, and drops those that hardly count.
func fitTo(points []Point, models []model) fit {
	n, all, best := len(points), make([]fitted, 0, 2*len(models)), math.Inf(-1)
	mean := meanOf(points).Value
	for i := range models {
		m := &models[i]
		f := fitted{model: m, days: make([]float64, n), residuals: make([]float64, n)}
		if m.compounds && mean > 0 {
			const fastest = 0.06 / 30 // faster growth is that of a young cloud, and does not last
			f.rate = min(max(0, Slope(points)/mean), fastest)
		}
		ones, days := m.ones[:n], f.days
		for j, p := range points {
			days[j] = (f.along(p.Day) - dot(days[:j], m.factor[j])) / m.factor[j][j]
		}
		f.oo, f.od, f.dd = dot(ones, ones), dot(ones, days), dot(days, days)
		determinant, oy, dy := f.oo*f.dd-f.od*f.od, dot(ones, m.data), dot(days, m.data)
		f.level, f.slope = (f.dd*oy-f.od*dy)/determinant, (f.oo*dy-f.od*oy)/determinant
		f.weight = math.Log(m.prior) - math.Log(determinant)/2
		for j := range n {
			f.residuals[j] = m.data[j] - f.level*ones[j] - f.slope*days[j]
			f.weight -= math.Log(m.factor[j][j])
		}
		const exact = 1e-18 // keeps a perfect line from a logarithm of 0
		f.variance = max(dot(f.residuals, f.residuals)/float64(max(1, n-2)), exact)
		f.weight -= float64(n-2) / 2 * math.Log(f.variance)
		for _, r := range f.residuals {
			f.skew += r * r * r
		}
		// Johnson's correction. Growth that comes in a few large steps is more often understated than overstated.
		f.skew = 1.2 * max(0, f.skew) / math.Pow(f.variance*float64(max(1, n-2)), 1.5)
		if all = append(all, f); m.steps+m.bends == 0 && !m.compounds && n > 2 && mean > 0 {
			all = append(all, f.flat(mean))
		}
	}
	for _, f := range all {
		best = max(best, f.weight)
	}
	for i := range all {
		all[i].weight = math.Exp(all[i].weight - best)
	}
	return fit{points, slices.DeleteFunc(all, func(f fitted) bool { return f.weight < 0.01 })}
}

// flat is the same model without a slope. Its odds are the density of the fitted slope at 0, over that of the slopes that series have.
func (f fitted) flat(mean float64) fitted {
	const usualSlope = 0.04 / 30 // of the mean, a day
	freedom := float64(len(f.residuals) - 2)
	spread := math.Sqrt(f.variance * f.oo / (f.oo*f.dd - f.od*f.od))
	t := f.slope / spread
	f.weight += math.Log(usualSlope*mean*f.span/spread) - (freedom+1)/2*math.Log1p(t*t/freedom)
	f.level, f.slope, f.dd, f.residuals = dot(f.ones[:len(f.days)], f.data)/f.oo, 0, math.Inf(1), slices.Clone(f.residuals)
	for j := range f.residuals {
		f.residuals[j] = f.data[j] - f.level*f.ones[j]
	}
	f.variance *= (freedom + t*t) / (freedom + 1)
	return f
}

// on is what the series may be on a later day.
func (f fit) on(day float64) mixture {
	n := len(f.points)
	last := f.points[n-1].Day
	period := (last - f.points[0].Day) / float64(n-1)
	mix := mixture{freedom: max(1, n-2), parts: make([]part, len(f.models))}
	for i, m := range f.models {
		row := m.whitenedCovariances(f.points, day)
		one, at := 1-dot(row, m.ones), m.along(day)-dot(row, m.days)
		apart := at - one*m.od/m.oo
		ofLine := one*one/m.oo + apart*apart/(m.dd-m.od*m.od/m.oo)
		// Of the periods in which the line is within reach of the noise, the highest decides.
		noise := math.Sqrt(m.variance * m.noise)
		tries := 1 + min(day-last, noise*m.span/max(m.slope, 1e-9))/period
		mix.parts[i] = part{
			weight: m.weight, centre: f.points[0].Value + m.level + m.slope*m.along(day) + dot(row, m.residuals),
			scale: math.Sqrt(m.variance * (m.covariance(day, day) + m.noise - dot(row, row) + ofLine)),
		}
		// Growth in steps may leap, and may pause for long.
		leap := mix.parts[i].scale * m.skew
		mix.parts[i].shift = [3]float64{High: leap + noise*0.6*math.Sqrt(math.Log(tries)), Low: -2.5 * leap}
	}
	return mix
}
