package trend

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var realSeries = flag.String("series", "", "a pattern of files with one value on each line, each taken for a day")

// BenchmarkRealSeries forecasts from every 20th value, from the 60th on, when each series passes 2% to 20% above its peak so far.
func BenchmarkRealSeries(b *testing.B) {
	paths, _ := filepath.Glob(*realSeries)
	if len(paths) == 0 {
		b.Skip("-series names no file")
	}
	all, reached := &tally{}, &tally{}
	for _, path := range paths {
		values := readValues(b, path)
		for last := 60; last < len(values)-60; last += 20 {
			var series []Point
			for day, value := range values[:last+1] {
				series = append(series, Point{float64(day - last), value})
			}
			future := slices.Concat(values[last+1:], []float64{math.Inf(1)})
			days := len(future) - 1
			f := New(series, 10*year, confidence)
			for _, above := range []float64{1.02, 1.05, 1.1, 1.2} {
				limit := above * slices.Max(values[:last+1])
				truth := 1 + slices.IndexFunc(future, func(v float64) bool { return v >= limit })
				if all.add(f, limit, truth, days); truth <= days {
					reached.add(f, limit, truth, days)
				}
			}
		}
	}
	b.Logf("%d limits: %v", all.n, all)
	if reached.n > 0 {
		b.Logf("the %d that were reached: %v", reached.n, reached)
	}
}

func readValues(b *testing.B, path string) (values []float64) {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.FieldsSeq(string(text)) {
		value, err := strconv.ParseFloat(line, 64)
		if err != nil {
			b.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}
