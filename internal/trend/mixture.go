package trend

import (
	"math"
	"slices"
)

// mixture is a weighted sum of Student's t distributions.
type mixture struct {
	freedom int
	parts   []part
}

type part struct {
	weight, centre, scale float64
	shift                 [3]float64 // of the centre, by Edge
}

func (m mixture) shifted(edge Edge) mixture {
	m.parts = slices.Clone(m.parts)
	for i := range m.parts {
		m.parts[i].centre += m.parts[i].shift[edge]
	}
	return m
}

// quantile brackets the value, and closes in by false position.
func (m mixture) quantile(share float64) float64 {
	var weights, centre, scale float64
	for _, p := range m.parts {
		weights, centre, scale = weights+p.weight, centre+p.weight*p.centre, scale+p.weight*p.scale
	}
	excess := func(x float64) (sum float64) {
		for _, p := range m.parts {
			sum += p.weight * studentCDF((x-p.centre)/p.scale, m.freedom)
		}
		return sum/weights - share
	}
	a := centre / weights
	atA := excess(a)
	step := -math.Copysign(max(scale/weights, math.Abs(a)*1e-12), atA)
	b, atB := a+step, excess(a+step)
	for ; atA*atB > 0; atB = excess(b) {
		step *= 2
		a, atA, b = b, atB, b+step
	}
	for i := 0; i < 40 && math.Abs(atB) > 1e-4; i++ {
		x := b - atB*(b-a)/(atB-atA)
		atX := excess(x)
		if atA /= 2; atX*atB < 0 { // the Illinois rule
			a, atA = b, atB
		}
		b, atB = x, atX
	}
	return b
}

// studentCDF sums the finite series that whole degrees of freedom have.
func studentCDF(t float64, freedom int) float64 {
	cos2 := float64(freedom) / (float64(freedom) + t*t)
	sum, term := 0.0, 1.0
	for k := 2 + freedom%2; k <= freedom; k += 2 {
		sum, term = sum+term, term*cos2*float64(k-1)/float64(k)
	}
	sum *= t / math.Sqrt(float64(freedom)+t*t)
	if freedom%2 == 1 {
		sum = (math.Atan(t/math.Sqrt(float64(freedom))) + sum*math.Sqrt(cos2)) * 2 / math.Pi
	}
	return (1 + sum) / 2
}
