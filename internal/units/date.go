package units

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
)

// DateOrder says which number of 01/02/2025 is the day.
type DateOrder string

// The orders. With AnyOrder, a date must be possible in only one of the others, or the same in both.
const (
	AnyOrder   DateOrder = ""
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
)

// AmbiguousDate is the error for a date that reads differently in the two orders.
type AmbiguousDate struct {
	Text                 string
	DayFirst, MonthFirst time.Time
}

func (e *AmbiguousDate) Error() string {
	return fmt.Sprintf("%s is not a date with one meaning: it is ambiguous, and could be %s or %s; write it as %s or %s", diag.Quote(e.Text),
		e.DayFirst.Format("2 January"), e.MonthFirst.Format("2 January"), e.DayFirst.Format(time.DateOnly), e.MonthFirst.Format(time.DateOnly))
}

// Date reads a date in any ordinary spelling, with or without a time. Without a zone it is UTC.
func Date(text string) (time.Time, error) { return AnyOrder.Date(text) }

// Date is the package's Date for a file whose order is known. That bears only on dates of three numbers with the year last.
func (o DateOrder) Date(text string) (time.Time, error) {
	if moment, err := time.Parse(time.RFC3339, text); err == nil { // most are, and this is many times faster
		return moment, nil
	}
	byDay, byMonth := readings(text)
	switch {
	case byDay.IsZero() && byMonth.IsZero():
		return time.Time{}, fmt.Errorf("%s is not a date; write it as 2025-03-31 or 2025-03-31T14:30:00Z", diag.Quote(text))
	case o == DayFirst && byDay.IsZero(), o == MonthFirst && byMonth.IsZero():
		return time.Time{}, fmt.Errorf("%s is not a date that is %s, as the others are; write them all as 2025-03-31", diag.Quote(text), o)
	case o == MonthFirst || byDay.IsZero():
		return byMonth, nil
	case o == DayFirst || byMonth.IsZero() || byDay.Equal(byMonth):
		return byDay, nil
	}
	return time.Time{}, &AmbiguousDate{text, byDay, byMonth}
}

// OrderOf is the order that a date proves, as 31/01/2025 does, or AnyOrder.
func OrderOf(text string) DateOrder {
	switch byDay, byMonth := readings(text); {
	case byDay.IsZero() == byMonth.IsZero():
		return AnyOrder
	case byMonth.IsZero():
		return DayFirst
	}
	return MonthFirst
}

// readings gives a date with its day first, and with its month first. An impossible one is zero.
func readings(text string) (byDay, byMonth time.Time) {
	var d dateWords
	if !d.scan(strings.ToLower(strings.TrimSpace(text))) {
		return byDay, byMonth
	}
	switch n := d.numbers; {
	case d.month != "" && d.count == 2 && len(n[0]) == 4:
		byDay = d.on(n[0], d.month, n[1])
	case d.month != "" && d.count == 2:
		byDay = d.on(n[1], d.month, n[0])
	case d.month != "":
	case d.count == 1 && len(n[0]) == 8:
		byDay = d.on(n[0][:4], n[0][4:6], n[0][6:])
	case d.count != 3:
	case len(n[0]) == 4:
		byDay = d.on(n[0], n[1], n[2])
	case len(n[2]) == 2 && strings.Contains(text, n[1]+"-"+n[2]): // 25-03-31 may start with its year
	case strings.Contains(text, n[1]+"."+n[2]) && !d.on(n[2], n[1], n[0]).IsZero(): // where points are used, the day comes first
		return d.on(n[2], n[1], n[0]), time.Time{}
	default:
		return d.on(n[2], n[1], n[0]), d.on(n[2], n[0], n[1])
	}
	return byDay, byDay
}

// dateWords is a date taken apart.
type dateWords struct {
	numbers [3]string
	count   int
	month   string // its number, if it is written as a name
	clock   time.Duration
	zone    *time.Location
}

var (
	compactClock = regexp.MustCompile(`^(\d{8})[t_ -]?(\d\d)(\d\d)(\d\d)`)
	zoneAlone    = regexp.MustCompile(`^(\d{4}[-/]\d\d[-/]\d\d)(\+\d\d:\d\d|[+-]\d\d(?:\d\d)?)$`)
	zoneName     = regexp.MustCompile(`(gmt[+-]\d{4}) \([a-z ]+\)$`) // as JavaScript writes it
	clockText    = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?[\s\p{Zs}]*(?:([ap])\.?m\.?)?\s*(?:(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?)?`)
	// zoneHours has the abbreviations that mean one thing.
	zoneHours = map[string]int{
		"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9,
		"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8,
	}
)

func (d *dateWords) scan(text string) bool {
	switch { // the tests spare most dates a regular expression
	case len(text) > 8 && strings.Trim(text[:8], "0123456789") == "":
		text = compactClock.ReplaceAllString(text, "$1 $2:$3:$4")
	case len(text) > 10 && (text[10] == '+' || text[10] == '-'):
		text = zoneAlone.ReplaceAllString(text, "$1 00:00$2")
	case strings.HasSuffix(text, ")"):
		text = zoneName.ReplaceAllString(text, "$1")
	case len(text) > 11 && text[2] == '/' && text[6] == '/' && text[11] == ':': // a web server's 31/Mar/2025:14:30:00
		text = text[:11] + " " + text[12:]
	}
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		start := len(strings.TrimRight(text[:colon], "0123456789"))
		parts := clockText.FindStringSubmatch(text[start:])
		if parts == nil || !d.setClock(parts) {
			return false
		}
		text = strings.TrimSuffix(text[:start], "t") + " " + text[start+len(parts[0]):]
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \u00a0\u202f-/.,()", r) }) {
		if !d.take(word) {
			return false
		}
	}
	return true
}

func (d *dateWords) setClock(parts []string) bool {
	hour, minute := atoi(parts[1]), atoi(parts[2])
	seconds, _ := strconv.ParseFloat(strings.Replace(parts[3], ",", ".", 1), 64) // 0 if they are left out
	if hour > 23 || minute > 59 || seconds >= 60 || parts[4] != "" && hour > 12 || atoi(parts[6]) > 14 || atoi(parts[7]) > 59 {
		return false
	}
	if parts[4] != "" {
		hour = hour%12 + 12*strings.Index("ap", parts[4])
	}
	d.clock = time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(math.Round(seconds*1e9))
	if parts[5] != "" {
		d.zone = time.FixedZone("", atoi(parts[5]+"1")*(atoi(parts[6])*3600+atoi(parts[7])*60))
	}
	return true
}

// take reports whether the word can be part of a date.
func (d *dateWords) take(word string) bool {
	suffix := strings.TrimLeft(word, "0123456789")
	if digits := word[:len(word)-len(suffix)]; digits != "" {
		if d.count == len(d.numbers) {
			return false
		}
		d.numbers[d.count], d.count = digits, d.count+1
		return suffix == "" || suffix == "z" || suffix == "st" || suffix == "nd" || suffix == "rd" || suffix == "th"
	}
	if hours, isZone := zoneHours[word]; isZone {
		if d.zone == nil && hours != 0 {
			d.zone = time.FixedZone("", hours*3600)
		}
		return true
	}
	starts := func(name fmt.Stringer) bool {
		return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name.String()), word)
	}
	for i := range 12 {
		if starts(time.Month(i+1)) && d.month == "" {
			d.month = strconv.Itoa(i + 1)
			return true
		} else if starts(time.Weekday(i % 7)) {
			return true
		}
	}
	return word == "at" || word == "of"
}

// on is the clock on this day, or zero if there is no such day.
func (d *dateWords) on(year, month, day string) time.Time {
	y := atoi(year)
	switch {
	case len(month) > 2 || len(day) > 2 || len(year) != 2 && len(year) != 4:
		return time.Time{}
	case len(year) == 2: // as strptime has it: 1969 to 2068
		y = 1969 + (y+31)%100
	}
	midnight := time.Date(y, time.Month(atoi(month)), atoi(day), 0, 0, 0, 0, cmp.Or(d.zone, time.UTC))
	if _, m, n := midnight.Date(); int(m) != atoi(month) || n != atoi(day) {
		return time.Time{}
	}
	return midnight.Add(d.clock)
}

// atoi reads digits that are known to be a number, or to be none, which gives 0.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}
