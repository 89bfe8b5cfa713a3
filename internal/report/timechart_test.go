package report

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTimeChartScalesItsSeries(t *testing.T) {
	on := func(month time.Month) time.Time { return time.Date(2027, month, 1, 0, 0, 0, 0, time.UTC) }
	times, values := []time.Time{on(3), on(4), on(5)}, []float64{10, 0, 35} // 31 and 30 days apart
	got := timeChart{
		Format: func(v float64) string { return number(v) },
		Series: []timeSeries{
			{Style: solid, Times: times, Values: values}, {Style: dashed, Times: times[2:], Values: values[2:]},
			{Style: area, Times: times, Values: values}, {Style: bars, Times: times, Values: values},
			{Style: band, Times: times[1:], Values: values[1:], Lows: []float64{0, 20}},
		},
		Marks: []timeMark{{on(4), "inside"}, {on(6), "outside"}}, Levels: []timeLevel{{30, "limit"}},
	}.draw()
	want := &drawnChart{
		Paths: []chartPath{
			{"", solid, "M0.0 750L508.2 1000L1000.0 125"}, {"", dashed, "M1000.0 125"},
			{"", area, "M0.0 750L508.2 1000L1000.0 125L1000.0 1000L0.0 1000"},
			{"", bars, "M0.0 750h457.4V1000h-457.4ZM557.4 125h442.6V1000h-442.6Z"},
			{"", band, "M508.2 1000L1000.0 125L1000.0 500L508.2 1000"},
		},
		Amounts: []chartLabel{{At: "100.00%", Text: "0"}, {At: "75.00%", Text: "10"}, {At: "50.00%", Text: "20"}, {At: "25.00%", Text: "30"}, {At: "0.00%", Text: "40"}},
		Dates:   got.Dates,
		Marks:   []chartLabel{{At: "50.82%", Text: "inside", Anchor: "start"}}, Levels: []chartLabel{{At: "25.00%", Text: "limit"}},
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got.Dates) != 5 || got.Dates[1].Text != "14 Mar" {
		t.Error(diff, got.Dates)
	}
}
