package units

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// Package time writes the dates, so it is the reference.
func TestDateReadsOrdinarySpellings(t *testing.T) {
	layouts := map[string]DateOrder{
		"2006-01-02 15:04:05.000000": AnyOrder, "2006/1/2 15:04:05": AnyOrder, "2006.01.02 15:04:05": AnyOrder, "20060102T150405Z0700": AnyOrder,
		"2006-01-02 15:04:05-07": AnyOrder, "2006-01-02 15:04:05 -0700 UTC": AnyOrder, time.RFC1123Z: AnyOrder, time.ANSIC: AnyOrder, time.RubyDate: AnyOrder,
		"Monday, January 2, 2006 at 3:04:05 PM": AnyOrder, "02-Jan-06 15:04:05": AnyOrder, "2 January 2006, 15:04:05": AnyOrder, "02/Jan/2006 15:04:05": AnyOrder,
		"2006-01-02Z07:00": AnyOrder, "2006/01/02Z0700": AnyOrder, "2006-01-02Z07": AnyOrder, "20060102150405": AnyOrder,
		"02/Jan/2006:15:04:05 -0700": AnyOrder, "Mon Jan 02 2006 15:04:05 GMT-0700 (Some Standard Time)": AnyOrder,
		"02.01.2006 15:04:05": AnyOrder, "02/01/2006 15:04:05": DayFirst, "2-1-2006 15:04:05": DayFirst, "1/2/06 3:04:05 pm": MonthFirst,
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		moment := time.Unix(random.Int64N(2e9), 0).In(time.FixedZone("", 3600*(random.IntN(20)-10)))
		for layout, order := range layouts {
			text := moment.Format(layout)
			want, _ := time.Parse(layout, text)
			if strings.HasSuffix(layout, "UTC") || strings.HasSuffix(layout, "Time)") {
				want = moment
			}
			if got, err := order.Date(text); err != nil || !got.Equal(want) {
				t.Fatalf("%q gave %v, %v", text, got, err)
			}
		}
	}
}

func TestDateOrder(t *testing.T) {
	for text, want := range map[string]DateOrder{"13/01/2025": DayFirst, "1/13/25 0:00": MonthFirst, "01.02.2025": DayFirst, "01/02/2025": AnyOrder, "2025-13-01": AnyOrder} {
		if got := OrderOf(text); got != want {
			t.Errorf("%q proves %q, not %q", text, got, want)
		}
	}
	_, err := Date("01/02/2025")
	if ambiguous, is := errors.AsType[*AmbiguousDate](err); !is || ambiguous.DayFirst.Month() != time.February || ambiguous.MonthFirst.Month() != time.January {
		t.Errorf("an ambiguous date gave %v", err)
	}
	if got, err := MonthFirst.Date("13/01/2025"); err == nil {
		t.Errorf("a date against the order gave %v", got)
	}
}

func TestDateRefuses(t *testing.T) {
	for _, text := range []string{"", "soon", "2025", "2025-02-30", "2025-03", "31/04/2025", "25-03-31", "2025-03-31 24:10", "2025-03-31 13:00 pm",
		"2025-03-31 10:00 IST", "Jan Feb 2025", "1 2 3 4", "2025-03-31 10:5", "2025-03-31 10:00:00 +9900"} {
		if got, err := Date(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
