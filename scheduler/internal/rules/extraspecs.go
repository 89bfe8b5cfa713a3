package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// matches is nova.scheduler.filters.extra_specs_ops.match. Note that "=" means "at least".
func matches(value, requirement string) bool {
	words := strings.Fields(requirement)
	if len(words) == 0 || !isOperator(words[0]) {
		return value == requirement
	}
	operator, operands := words[0], words[1:]
	if len(operands) == 0 {
		return false
	}
	switch operator {
	case "<or>":
		for i := 0; i < len(operands); i += 2 {
			if operands[i] == value {
				return true
			}
		}
		return false
	case "<in>":
		return strings.Contains(value, operands[0])
	case "<all-in>":
		return !slices.ContainsFunc(operands, func(part string) bool { return !strings.Contains(value, part) })
	case "=":
		operator = ">="
	}
	if textual, isTextual := strings.CutPrefix(operator, "s"); isTextual {
		return holds(value, textual, operands[0])
	}
	have, isNumber := pythonFloat(value)
	want, _ := pythonFloat(operands[0]) // checkRequirement has seen it
	return isNumber && holds(have, operator, want)
}

func isOperator(word string) bool {
	switch word {
	case "<or>", "<in>", "<all-in>", "s==", "s!=", "s<", "s<=", "s>", "s>=":
		return true
	}
	return isNumericOperator(word)
}

func isNumericOperator(word string) bool {
	return word == "=" || word == "==" || word == "!=" || word == ">=" || word == "<="
}

func holds[T float64 | string](x T, operator string, y T) bool {
	switch operator {
	case "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	}
	return x >= y
}

// checkRequirement refuses an extra spec on which Nova's scheduler would raise an exception.
func checkRequirement(flavor *inventory.Flavor, key string) error {
	words := strings.Fields(flavor.ExtraSpecs[key])
	if len(words) < 2 || !isNumericOperator(words[0]) {
		return nil
	}
	if _, isNumber := pythonFloat(words[1]); !isNumber {
		return state.FlavorError(flavor, fmt.Errorf("%s: %s compares numbers, and %q is not one; s== compares text", key, words[0], words[1]))
	}
	return nil
}
