package cmd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/novacalc/novacalc/calc"
)

const calculatorUsage = "Usage: novacalc RAM CORES OSDS GUEST_RAM GUEST_UTIL, such as novacalc 256 56 10 2 0.1"

// calculatorArguments reads the five numbers, and reports all that are wrong.
func calculatorArguments(args []string) (calc.Node, calc.Guest, error) {
	names := []string{"RAM", "CORES", "OSDS", "GUEST_RAM", "GUEST_UTIL"}
	readers := []func(string) (float64, error){calculatorSize, calculatorWhole, calculatorWhole, calculatorSize, calculatorFraction}
	args = calculatorJoinUnits(args)
	switch {
	case len(args) < len(names):
		return calc.Node{}, calc.Guest{}, fmt.Errorf("five numbers are needed; missing: %s\n%s", strings.Join(names[len(args):], ", "), calculatorUsage)
	case len(args) > len(names):
		return calc.Node{}, calc.Guest{}, fmt.Errorf("five numbers are needed, and %q is a sixth\n%s", args[len(names)], calculatorUsage)
	}
	values, problems := make([]float64, len(names)), make([]error, len(names))
	for i, read := range readers {
		var err error
		if values[i], err = read(args[i]); err != nil {
			problems[i] = fmt.Errorf("%s is %q: %w", names[i], args[i], err)
		}
	}
	return calc.Node{RAMGB: values[0], Cores: int64(values[1]), OSDs: int(values[2])},
		calc.Guest{RAMGB: values[3], CPUUtil: values[4]}, errors.Join(problems...)
}

// calculatorJoinUnits undoes the shell's splitting of "256 GB" and "10 %".
func calculatorJoinUnits(args []string) []string {
	var joined []string
	for _, arg := range args {
		if _, isUnit := calculatorUnitGB(arg); len(joined) > 0 && arg != "" && (isUnit || arg == "%") {
			joined[len(joined)-1] += arg
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}

// calculatorUnitGB gives a unit in GB. Memory comes in powers of two, however it is spelt.
func calculatorUnitGB(unit string) (gb float64, known bool) {
	gb, known = map[string]float64{
		"": 1, "g": 1, "gb": 1, "gib": 1, "gi": 1,
		"m": 1.0 / 1024, "mb": 1.0 / 1024, "mib": 1.0 / 1024, "mi": 1.0 / 1024,
		"t": 1024, "tb": 1024, "tib": 1024, "ti": 1024,
	}[strings.ToLower(unit)]
	return gb, known
}

// calculatorDigits splits text into a number, in Go's spelling, and its unit.
func calculatorDigits(text string) (digits, unit string, err error) {
	text = strings.TrimSpace(norm.NFKC.String(text))
	digits = strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '%' })
	digits, unit = strings.TrimSpace(digits), text[len(digits):]
	if whole, decimals, found := strings.Cut(digits, ","); found {
		if len(decimals) == 3 && strings.Trim(whole, "0") != "" {
			return "", "", fmt.Errorf("the comma could mean %[1]s%[2]s or %[1]s.%[2]s; write one of those", whole, decimals)
		}
		digits = whole + "." + decimals
	}
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil && !errors.Is(err, strconv.ErrRange), strings.ContainsAny(digits, "xX"):
		return "", "", errors.New("that is not a number")
	case value < 0:
		return "", "", errors.New("it cannot be negative")
	case value > 1e9:
		return "", "", errors.New("that is over the limit of 1000000000")
	}
	return digits, unit, nil
}

// calculatorSize reads GB from 256, 1.5, 256GB or 512MB.
func calculatorSize(text string) (float64, error) {
	digits, unit, err := calculatorDigits(text)
	if err != nil {
		return 0, err
	}
	gb, known := calculatorUnitGB(unit)
	if !known {
		return 0, errors.New("the unit must be MB, GB or TB")
	}
	value, err := strconv.ParseFloat(digits, 64)
	return math.Abs(value) * gb, err // not -0
}

func calculatorPlain(text string) (float64, error) {
	digits, unit, err := calculatorDigits(text)
	if err != nil {
		return 0, err
	}
	if unit != "" {
		return 0, errors.New("give a number without a unit")
	}
	return calculatorSize(digits)
}

func calculatorWhole(text string) (float64, error) {
	value, err := calculatorPlain(text)
	if value != math.Trunc(value) {
		return 0, errors.New("it must be a whole number")
	}
	return value, err
}

// calculatorFraction reads 0.1 from 0.1 or 10%.
func calculatorFraction(text string) (float64, error) {
	digits, unit, err := calculatorDigits(text)
	if err != nil {
		return 0, err
	}
	if unit == "%" {
		// Moving the point gives the very float that the fraction would; dividing may not.
		percent, _ := strconv.ParseFloat(digits, 64) // calculatorDigits has parsed it
		digits = strconv.FormatFloat(percent, 'f', -1, 64) + "e-2"
	} else if unit != "" {
		return 0, errors.New("write it like 0.1 or 10%")
	}
	value, err := calculatorPlain(digits)
	switch {
	case value > 1 && value <= 100 && unit == "":
		return 0, fmt.Errorf("that is %.6g%%; did you mean %.6g or %g%%?", value*100, value/100, value)
	case value > 1:
		return 0, errors.New("the most is 1, or 100%")
	}
	return value, err
}
