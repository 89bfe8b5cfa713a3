package plan_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// life is a guest of 1 GiB, in days from the import.
type life struct{ from, until float64 }

func dayText(day float64) string {
	return time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(day * 24 * float64(time.Hour))).Format(time.RFC3339)
}

// Four hosts keep their reserve up to 600 guests.
const fourHosts = `captured_at: 2027-06-01
hosts: [{name: h, count: 4, ram_gb: 400, cores: 128, reserved_host_memory_mb: 204800, ram_allocation_ratio: 1, cpu_allocation_ratio: 4}]
flavors: [{name: f, vcpus: 1, ram_mb: 1024}]
`

// evenChurn has guests come evenly for so many days, and live 10 to 50 days. That makes 30 times perDay of them.
func evenChurn(days, perDay float64) (lives []life) {
	for i := range int(days * perDay) {
		from := float64(i)/perDay - days
		_, share := math.Modf(float64(i) * math.Phi)
		lives = append(lives, life{from, from + 10 + 40*share})
	}
	return lives
}

// importOf lists the running guests, and those of the deleted ones that the record has kept.
func importOf(t *testing.T, lives []life, kept func(i int, l life) bool) *inventory.Cloud {
	var running, deleted []string
	for i, l := range lives {
		if entry := fmt.Sprintf(`{"name": "g%d", "flavor": "f", "created": %q`, i, dayText(l.from)); l.until > 0 {
			running = append(running, fmt.Sprintf(`%s, "host": "h-%d"}`, entry, len(running)%4))
		} else if kept(i, l) {
			deleted = append(deleted, fmt.Sprintf(`%s, "deleted": %q}`, entry, dayText(l.until)))
		}
	}
	return testcloud.Load(t, fourHosts+"instances: ["+strings.Join(running, ",")+"]\ndeleted_instances: ["+strings.Join(deleted, ",")+"]\n", "", "")
}

func forecastOf(t *testing.T, cloud *inventory.Cloud, lives []life) (*plan.ForecastResult, error) {
	options := plan.ForecastOptions{Goal: plan.Goal{Tolerance: scheduler.Tolerance{Losses: 1}}, Confidence: 0.9, Horizon: 3, History: []*inventory.Cloud{cloud}}
	if lives != nil {
		var text strings.Builder
		text.WriteString("name,flavor,created,deleted\n")
		for i, l := range lives {
			fmt.Fprintf(&text, "g%d,f,%s,%s\n", i, dayText(l.from), map[bool]string{true: dayText(l.until)}[l.until <= 0])
		}
		options.History, options.Trace = nil, resultOf(trace.Read(inventory.File{Name: "t.csv", Data: strings.NewReader(text.String())}, cloud, units.AnyOrder))
	}
	return plan.Forecast(t.Context(), cloud, options)
}

func TestAnIncompleteRecordInventsNoGrowth(t *testing.T) {
	steady := evenChurn(250, 5)
	for name, c := range map[string]struct {
		kept    func(i int, l life) bool
		trace   []life
		refusal string
	}{
		"purged":                {kept: func(_ int, l life) bool { return l.until > -60 }},
		"purged, but for a few": {kept: func(i int, l life) bool { return l.until > -60 || i%40 == 0 }},
		"cut by creation":       {kept: func(_ int, l life) bool { return l.from > -150 }},
		"a trace from empty":    {trace: steady},
		"no deletes":            {refusal: "needs an import with its deleted guests"},
		"purged last week":      {kept: func(_ int, l life) bool { return l.until > -8 }, refusal: "complete only for 7 days"},
		"an old list":           {kept: func(_ int, l life) bool { return l.until < -40 }, refusal: "its deletes stop on 2027-04-2"},
		"a trace that fills":    {trace: evenChurn(50, 5), refusal: "the trace starts empty"},
		"a trace of survivors":  {trace: []life{{-90, 1}, {-1, 1}}, refusal: "deletes no guest"},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := forecastOf(t, importOf(t, steady, func(i int, l life) bool { return c.kept != nil && c.kept(i, l) }), c.trace)
			switch {
			case c.refusal != "":
				if !errors.Is(err, plan.ErrPoorHistory) || !strings.Contains(err.Error(), c.refusal) {
					t.Errorf("got %v, want %q", err, c.refusal)
				}
			case err != nil:
				t.Error(err)
			case r.WithinHorizon || math.Abs(float64(r.Months[3].Guests)-150) > 8:
				t.Errorf("150 guests become %d by %+v", r.Months[3].Guests, r.Trend)
			}
		})
	}
}

// There are 400 guests, and one more comes each day. Each week 100 more run for six hours: the peaks pass 600 in about 100 days, and the others in 200.
func TestPeaksEndTheReserve(t *testing.T) {
	var lives []life
	for i := range 400 {
		lives = append(lives, life{float64(i-400) + 0.5, 1})
	}
	for i := range 1200 {
		from := -2 - 7*float64(i/100)
		lives = append(lives, life{from, from + 0.25})
	}
	r := resultOf(forecastOf(t, importOf(t, lives, func(int, life) bool { return true }), nil))
	if days := r.ReserveLost.Days; days < 96 || days > 108 || *r.LimitedBy != inventory.MemoryMB || math.Abs(*r.Trend.Limit/1024-600) > 2 {
		t.Errorf("%s ends the reserve after %d days, at %v MiB", *r.LimitedBy, days, *r.Trend.Limit)
	}
}

// Guests come at random, ever faster. The true date is when the same process first has 601.
func TestRangeHoldsTheDayOnWhichTheReserveIsLost(t *testing.T) {
	const clouds = 6
	held := 0
	for seed := range uint64(clouds) {
		random := rand.New(rand.NewPCG(seed, 1))
		var past []life
		alive := make([]int, 1000)
		for day := -400.0; day < 1000; day += random.ExpFloat64() / (4.5 + day/150) {
			l := life{day, day + 90*random.ExpFloat64()}
			if day < 0 {
				past = append(past, l)
			}
			for d := max(0, int(math.Ceil(l.from))); d < len(alive) && float64(d) < l.until; d++ {
				alive[d]++
			}
		}
		truth := 0
		for alive[truth] <= 600 {
			truth++
		}
		r := resultOf(forecastOf(t, importOf(t, past, func(_ int, l life) bool { return l.until > -250 }), nil))
		early, late := r.Range.EarlyAt, r.Range.LateAt
		if r.ReserveLost != nil && (r.ReserveLost.Days < early.Days || late != nil && r.ReserveLost.Days > late.Days) {
			t.Errorf("seed %d: %v is outside %v to %v", seed, r.ReserveLost, early, late)
		}
		if early.Days <= truth && 5*early.Days > truth && (late == nil || late.Days >= truth) {
			held++
		}
	}
	if held < clouds-2 {
		t.Errorf("the range held %d of %d times", held, clouds)
	}
}
