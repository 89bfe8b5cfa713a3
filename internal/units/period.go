package units

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
)

// The periods that package time lacks.
const (
	Day   = 24 * time.Hour
	Week  = 7 * Day
	Year  = 365*Day + 6*time.Hour
	Month = Year / 12
)

// periodUnits go by the short name, or by any longer start of the full one.
var periodUnits = []struct {
	short, full string
	length      time.Duration
}{
	{"y", "years", Year}, {"mo", "months", Month}, {"w", "weeks", Week}, {"d", "days", Day},
	{"h", "hours", time.Hour}, {"min", "minutes", time.Minute}, {"s", "seconds", time.Second}, {"ms", "ms", time.Millisecond},
}

var periodPart = regexp.MustCompile(`^\s*([\d.,]+)\s*([a-z]*)`)

// Period reads 90s, 5min, 1h30min, 7d, 8w, 18mo or 2y. A lone m could be minutes or months,
// so it counts as m, for callers to whom only one makes sense. If m is 0, it is refused.
func Period(text string, m time.Duration) (time.Duration, error) {
	const longest = 100 * Year
	malformed := fmt.Errorf("%s is not a period; write it as 90s, 5min, 12h, 7d, 8w, 18mo or 2y", diag.Quote(text))
	var total float64
	rest := strings.ToLower(strings.TrimSpace(text))
	for more := true; more; more = rest != "" {
		part := periodPart.FindStringSubmatch(rest)
		if part == nil {
			return 0, malformed
		}
		count, err := Number(part[1])
		unit := periodUnit(part[2], m)
		switch {
		case part[2] == "m" && m == 0:
			return 0, fmt.Errorf("%s could be minutes or months; write %smin or %[2]smo", diag.Quote(text), part[1])
		case err != nil, unit == 0 && part[0] != "0":
			return 0, malformed
		}
		total, rest = total+count*float64(unit), rest[len(part[0]):]
	}
	if total > float64(longest) {
		return 0, fmt.Errorf("%s is more than 100 years", diag.Quote(text))
	}
	return time.Duration(math.Round(total)), nil
}

func periodUnit(name string, m time.Duration) time.Duration {
	if name == "m" {
		return m
	}
	for _, unit := range periodUnits {
		if strings.HasPrefix(name, unit.short) && strings.HasPrefix(unit.full, name) {
			return unit.length
		}
	}
	return 0
}

// FormatPeriod writes a period as Period reads it, to the millisecond, in the largest unit that divides it.
func FormatPeriod(period time.Duration) string {
	period = period.Round(time.Millisecond)
	for _, unit := range periodUnits {
		if period != 0 && period%unit.length == 0 {
			return fmt.Sprintf("%d%s", period/unit.length, unit.short)
		}
	}
	return "0"
}
