package idle

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const monday = 1740960000 // 2025-03-03 00:00 UTC

// week gives a sample every five minutes of a quiet guest, as change leaves it; false drops it.
func week(change func(hour int, v *Values) bool) (samples []Sample) {
	for n := range 7 * 24 * 12 {
		sample := Sample{Time: monday + int64(n)*300, Values: Values{CPUIdle: 0.996, PtyIdle: NobodyLoggedIn}}
		if change(n/12, &sample.Values) {
			samples = append(samples, sample)
		}
	}
	return samples
}

func setIn(index Index, value float64, hours ...int) []Sample {
	return week(func(hour int, v *Values) bool {
		if len(hours) == 0 || slices.Contains(hours, hour) {
			v[index] = value
		}
		return true
	})
}

// typingAt gives a week with one keystroke, at this second.
func typingAt(second int64) []Sample {
	samples := setIn(PtyIdle, NobodyLoggedIn)
	for i := range samples {
		if since := samples[i].Time - monday - second; since >= 0 {
			samples[i].Values[PtyIdle] = float64(since)
		}
	}
	return samples
}

func classify(t *testing.T, rule Rule, guests ...[]Sample) *Classification {
	t.Helper()
	return classifyIn(t, Window{Hours: 168}, rule, guests...)
}

func classifyIn(t *testing.T, window Window, rule Rule, guests ...[]Sample) *Classification {
	t.Helper()
	source := func(_ context.Context, window Window, visit func(*History)) ([]string, error) {
		for i, samples := range guests {
			history := NewHistory(Guest{Name: string(rune('a' + i))}, window)
			for _, sample := range samples {
				history.Add(sample)
			}
			visit(history)
		}
		return nil, nil
	}
	c, err := Classify(t.Context(), source, window, rule)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDefaultRule(t *testing.T) {
	for name, c := range map[string]struct {
		samples []Sample
		want    Status
		quiet   int
	}{
		"quiet":                   {setIn(CPUIdle, 0.951), Idle, 168},
		"CPU at its limit":        {setIn(CPUIdle, 0.95), Busy, 0},
		"network at its limit":    {setIn(BytesSent, 10*1024*60), Busy, 0},
		"network under it":        {setIn(BytesReceived, 10*1024*60-1), Idle, 168},
		"disk at its limit":       {setIn(PagingOut, 6000), Busy, 0},
		"typing":                  {setIn(PtyIdle, 5, 160), Busy, 7},
		"typing as the hour ends": {typingAt(160*3600 - 120), Busy, 7},
		"a forgotten login":       {setIn(PtyIdle, 1e6), Idle, 168},
		"nightly job":             {setIn(CPUIdle, 0.5, 2, 26, 50, 74, 98, 122, 146), Busy, 21},
		"six hours on two days":   {setIn(CPUIdle, 0, 1, 2, 3, 25, 26, 27), Idle, 140},
		"seven hours":             {setIn(CPUIdle, 0, 1, 2, 3, 4, 5, 6, 7), Busy, 160},
		"three days":              {setIn(CPUIdle, 0, 1, 25, 49), Busy, 118},
		"48 quiet hours":          {setIn(CPUIdle, 0, 119), Idle, 48},
		"47 quiet hours":          {setIn(CPUIdle, 0, 120), Busy, 47},
		"over 100% use":           {setIn(CPUIdle, -0.06), Busy, 0},
		"no samples":              {nil, Unknown, 0},
		"three days of samples":   {week(func(hour int, _ *Values) bool { return hour >= 96 }), Unknown, 72},
		"a short gap":             {week(func(hour int, _ *Values) bool { return hour < 20 || hour > 40 }), Idle, 168},
		"a gap near the end":      {week(func(hour int, _ *Values) bool { return hour < 150 || hour > 165 }), Unknown, 168},
		"CPU is NaN":              {setIn(CPUIdle, math.NaN()), Unknown, 0},
		"CPU use is negative":     {setIn(CPUIdle, 1.5), Unknown, 0},
		"network stops reporting": {week(func(hour int, v *Values) bool { v[BytesSent], v[BytesReceived] = 100-float64(hour), -5; return true }), Unknown, 168},
	} {
		if got := classify(t, DefaultRule(), c.samples).Guests[0]; got.Status != c.want || got.QuietHours != c.quiet {
			t.Errorf("%s: %s for %d hours (%s), want %s for %d", name, got.Status, got.QuietHours, got.Evidence, c.want, c.quiet)
		}
	}
}

func TestSamplesThatStoppedAreNotIdle(t *testing.T) {
	fresh, old := setIn(CPUIdle, 1), setIn(CPUIdle, 1)
	for i := range old {
		old[i].Time -= 2 * 86400
	}
	if c := classify(t, DefaultRule(), fresh, old); c.Guests[0].Status != Idle || c.Guests[1].Status != Unknown {
		t.Errorf("%+v", c.Guests)
	}
}

func TestFermiCloud(t *testing.T) {
	for name, c := range map[string]struct {
		samples    []Sample
		quietHours int
		want       Status
	}{
		"rule B":              {setIn(PtyIdle, NobodyLoggedIn), 1, Idle},
		"rule A":              {setIn(PtyIdle, 3600), 1, Idle},
		"typed within 1h":     {setIn(PtyIdle, 3599), 1, Busy},
		"CPU":                 {setIn(CPUIdle, 0.979), 1, Busy},
		"iowait":              {setIn(IOWait, 0.008), 1, Busy},
		"paging in":           {setIn(PagingIn, 1001), 1, Busy},
		"network is not read": {setIn(BytesSent, 1e9), 1, Idle},
		"iowait is optional":  {setIn(IOWait, math.NaN()), 1, Idle},
		"busy yesterday":      {setIn(CPUIdle, 0, 150), 17, Idle},
		"within quiet-for":    {setIn(CPUIdle, 0, 150), 18, Busy},
		"ten minutes":         {setIn(CPUIdle, 1)[:3], 1, Unknown},
		"half of quiet-for":   {setIn(CPUIdle, 1)[:12*12], 24, Unknown},
	} {
		if got := classify(t, Smoothed(FermiCloud(), DefaultAlpha, c.quietHours), c.samples).Guests[0]; got.Status != c.want {
			t.Errorf("%s: %s (%s), want %s", name, got.Status, got.Evidence, c.want)
		}
	}
}

func TestAlphaWeighsTheOldAverage(t *testing.T) {
	samples := []Sample{{Time: 1, Values: Values{PagingIn: 100, PtyIdle: 9}}, {Time: 2, Values: Values{PagingIn: math.NaN()}}, {Time: 3, Values: Values{PagingIn: 0, PtyIdle: 5}}}
	last := slices.Collect(Averages(samples, 0.25))[2]
	if last.Values[PagingIn] != 25 || last.Values[PtyIdle] != 5 {
		t.Errorf("paging_in %v and pty_idle %v, want 25 and 5", last.Values[PagingIn], last.Values[PtyIdle])
	}
}

func TestExpression(t *testing.T) {
	test, err := Expression("!(iowait > 0.1) && pty_idle > 2*60")
	if err != nil {
		t.Fatal(err)
	}
	unmeasured := week(func(_ int, v *Values) bool { v[PtyIdle], v[IOWait] = 121, math.NaN(); return true })
	c := classify(t, Smoothed(test, 0, 1), setIn(PtyIdle, 121), setIn(PtyIdle, 120), unmeasured)
	if got := []Status{c.Guests[0].Status, c.Guests[1].Status, c.Guests[2].Status}; !slices.Equal(got, []Status{Idle, Busy, Unknown}) {
		t.Errorf("got %v", got)
	}
	for _, bad := range []string{"", "true", "cpu_idle", "cpu > 1", "cpu_idle >", "now() > cpu_idle"} {
		if _, err := Expression(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		clean := week(func(_ int, v *Values) bool { v[CPUIdle] = 1 - math.Pow(random.Float64(), 80); return true })
		var messy []Sample
		for _, sample := range clean { // overruled, or before the window
			messy = append(messy, Sample{Time: sample.Time - 7*86400*random.Int64N(3)})
		}
		random.Shuffle(len(messy), func(i, j int) { messy[i], messy[j] = messy[j], messy[i] })
		for _, i := range random.Perm(len(clean)) {
			messy = append(messy, clean[i])
		}
		for _, rule := range []Rule{DefaultRule(), Smoothed(FermiCloud(), DefaultAlpha, 3)} {
			if diff := cmp.Diff(classify(t, rule, clean), classify(t, rule, messy)); diff != "" {
				t.Fatalf("seed %d: %s", seed, diff)
			}
		}
	}
}

func TestHistoryDoesNotGrowWithItsLength(t *testing.T) {
	history := NewHistory(Guest{}, Window{Hours: 24})
	for n := range int64(200_000) {
		if history.Add(Sample{Time: monday + n*300}); history.Len() > 2000 {
			t.Fatalf("holds %d samples for a window of 288", history.Len())
		}
	}
}

func TestCounters(t *testing.T) {
	before := Counters{At: time.Unix(monday, 0), CPUSeconds: 1000, Totals: Values{900, 7, 100, 100, 5, 100, 100, 100}}
	after := Counters{At: time.Unix(monday+120, 0), CPUSeconds: 1240, Totals: Values{1080, 30, 300, 500, 29, 700, 900, 1100}}
	if got, ok := after.Since(before); !ok || got != (Sample{Time: monday + 120, Values: Values{0.75, 30, 100, 200, 0.1, 300, 400, 500}}) {
		t.Errorf("got %v, %v", got, ok)
	}
	after.Totals[BytesSent] = 99
	if _, ok := after.Since(before); ok {
		t.Error("a counter that fell gave a sample")
	}
}

func FuzzReadVerdicts(f *testing.F) {
	f.Add(`{"guests": [{"name": "a", "status": "IDLE", "last_sample": "2025-01-01T00:00:00Z"}, {"id": "b", "status": "idle"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var c Classification
		if c.ReadVerdicts("f", strings.NewReader(text)) == nil && c.Idle+c.Busy+c.Unknown != len(c.Guests) {
			t.Errorf("a guest has no known status: %+v", c)
		}
	})
}
