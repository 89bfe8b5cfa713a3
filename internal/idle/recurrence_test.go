package idle

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var allWeeks = Window{Hours: 168, Earlier: true}

// days gives hourly samples of so many days. The guest works from 02:00 to 04:00 on those that works accepts.
func days(n int, works func(daysAgo int) bool) (samples []Sample) {
	for hour := range n * 24 {
		sample := Sample{Time: monday + int64(hour)*3600, Values: Values{CPUIdle: 0.996, PtyIdle: NobodyLoggedIn}}
		if hour%24/2 == 1 && works(n-1-hour/24) {
			sample.Values[CPUIdle] = 0.1
		}
		samples = append(samples, sample)
	}
	return samples
}

func on(daysAgo ...int) func(int) bool {
	return func(day int) bool { return slices.Contains(daysAgo, day) }
}

func TestRecurringJobs(t *testing.T) {
	for name, c := range map[string]struct {
		samples []Sample
		want    Status
	}{
		"weekly":                     {days(14, on(5, 12)), Busy},
		"weekly, one run missed":     {days(28, on(12, 19, 26)), Busy},
		"weekly, two runs missed":    {days(42, on(16, 23, 30, 37)), Idle},
		"every two weeks":            {days(28, on(10, 24)), Busy},
		"monthly":                    {days(70, on(29, 60)), Busy},
		"monthly, among strays":      {days(70, on(9, 25, 35, 55)), Busy},
		"monthly, ended":             {days(120, on(45, 75, 106)), Idle},
		"quarterly":                  {days(200, on(80, 171)), Busy},
		"every ten days":             {days(30, on(8, 18, 28)), Busy},
		"one stray":                  {days(60, on(20)), Idle},
		"unrelated strays":           {days(60, on(4, 15, 55)), Idle},
		"daily until ten days ago":   {days(120, func(day int) bool { return day >= 10 }), Idle},
		"weekdays until a month ago": {days(120, func(day int) bool { return day >= 28 && day%7 < 5 }), Idle},
		"unseen when it was due":     {slices.Delete(days(35, on(23, 30)), 14*24, 28*24), Busy},
	} {
		if got := classifyIn(t, allWeeks, DefaultRule(), c.samples).Guests[0]; got.Status != c.want {
			t.Errorf("%s: %s (%s), want %s", name, got.Status, got.Evidence, c.want)
		}
	}
}

func TestAJobOfAnyPeriodIsNeverTaken(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		period := 1 + random.IntN(60)
		last := random.IntN(period)
		samples := days(max(3*period, 7), func(day int) bool { return day%period == last })
		for _, rule := range []Rule{DefaultRule(), Smoothed(FermiCloud(), DefaultAlpha, 1)} {
			if got := classifyIn(t, allWeeks, rule, samples).Guests[0]; got.Unproven(HoursInWeek) == "" {
				t.Errorf("every %d days, last %d days ago: %+v", period, last, got)
			}
		}
	}
}

func TestWatchedHours(t *testing.T) {
	tolerant, _ := Expression("cpu_idle > 0.8")
	midHour := setIn(CPUIdle, 1)
	midHour[100*12+3].Values[CPUIdle] = 0
	for name, c := range map[string]struct {
		samples []Sample
		test    Condition
		want    int
	}{
		"a quiet month":                 {days(30, on()), FermiCloud(), 720},
		"two days, a month apart":       {slices.Delete(days(30, on()), 24, 29*24), FermiCloud(), 24},
		"work that ends within an hour": {midHour, FermiCloud(), 67},
		"a load that the rule accepts":  {setIn(CPUIdle, 0.9), tolerant, 168},
	} {
		if got := classifyIn(t, allWeeks, Smoothed(c.test, DefaultAlpha, 1), c.samples).Guests[0]; got.WatchedHours != c.want {
			t.Errorf("%s: %+v, want %d hours", name, got, c.want)
		}
	}
}

func TestALongDenseHistoryStaysSmallAndKeepsItsJobs(t *testing.T) {
	const minutes = 300 * 24 * 60
	history := NewHistory(Guest{}, allWeeks)
	for n := range int64(minutes) {
		sample := Sample{Time: monday + n*60, Values: Values{CPUIdle: 1, PtyIdle: NobodyLoggedIn}}
		if ago := minutes - n; ago%(91*24*60)/10 == 80*24*6+3 { // ten minutes in each quarter
			sample.Values[CPUIdle] = 0
		}
		if history.Add(sample); history.Len() > 250_000 {
			t.Fatalf("holds %d samples", history.Len())
		}
	}
	if got, _ := evaluate(history, DefaultRule()); got.Evidence != "a job every 91 days, last run 80 days ago" {
		t.Errorf("%+v", got)
	}
}
