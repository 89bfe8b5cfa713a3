// Package plan answers what-if questions with the scheduler's own rules: losing
// hosts, emptying them, evening them out, and buying more. No plan promises what
// scheduler.Place would refuse. A "no" is a result; an error is bad input.
package plan
