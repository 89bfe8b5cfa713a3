package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Step is one rule's place in the funnel.
type Step struct {
	Rule          string
	Before, After int
	// Nearest is why the refused host with the most free was refused.
	Nearest state.Reason
	// TotalFree is the sum over the refused hosts, where Nearest counts something.
	TotalFree int64
	// API says that the boot is refused before any host is looked at.
	API bool
}

// Refusal says why no host takes a guest.
type Refusal struct {
	Steps  []Step // the rules that refused hosts, in order
	Before int    // how many guests of a multi-create had found a host
}

// Funnel runs the shape's tests in order over the available hosts, each on those that the others left.
// After a Pick that ran out of alternates, the last step says so.
func (e *Engine) Funnel(shape *state.Shape) []Step {
	steps, refused := make([]Step, len(shape.Tests)), make([]int, len(shape.Tests))
	left := 0
	for _, h := range e.Hosts {
		if !h.Available {
			continue
		}
		left++
		if i := slices.IndexFunc(shape.Tests, func(t state.Test) bool { return t.Room(h) <= 0 }); i >= 0 {
			refused[i]++
			steps[i].addReason(&shape.Tests[i], h, refused[i] == 1)
		}
	}
	for i := range steps {
		steps[i].Rule, steps[i].Before, steps[i].After = shape.Tests[i].Name, left, left-refused[i]
		steps[i].API = i < len(shape.API)
		left -= refused[i]
	}
	if left > 0 && e.tried.gaveUp == shape {
		return append(steps, Step{Rule: MaxAttempts, Before: left, Nearest: e.whyGaveUp(shape)})
	}
	if e.options.Chance || !shape.WeighingMayFail() {
		return steps
	}
	if weigher := e.candidates(shape).unweighable(shape); weigher != nil {
		steps = append(steps, Step{Rule: weigher.Name, Before: left, Nearest: state.Reason{
			Detail: "a candidate lacks a metric, which fails the whole boot",
			Fix:    "enable MetricsFilter, or set [metrics] required = false",
		}})
	}
	return steps
}

// addReason takes in why the step's test refuses a host.
func (s *Step) addReason(test *state.Test, h *state.Host, first bool) {
	if !first && s.Nearest.Resource == "" && test.Reads() == state.Facts {
		return // such a reason has no numbers to compare, and its text is slow to build
	}
	reason := test.Why(h)
	if s.TotalFree += reason.Free; first || isNearer(reason, s.Nearest) {
		s.Nearest = reason
	}
}

func isNearer(reason, than state.Reason) bool {
	return reason.Free > than.Free || reason.Free == than.Free && reason.Detail == "" && than.Detail != ""
}

// denies gives the test by which the API refuses one request for so many guests, or nil.
func (e *Engine) denies(shape *state.Shape, count int) *state.Test {
	for i := range shape.API {
		if len(e.Hosts) > 0 && shape.API[i].Room(e.Hosts[0]) < count {
			return &shape.API[i]
		}
	}
	return nil
}

// Denial says why the API refuses one request for so many guests. It is nil if the API takes it.
func (e *Engine) Denial(shape *state.Shape, count int) *Refusal {
	test := e.denies(shape, count)
	if test == nil {
		return nil
	}
	reason := test.Why(e.Hosts[0])
	reason.Wanted *= int64(count)
	return &Refusal{Steps: []Step{{Rule: test.Name, Before: len(e.Hosts), Nearest: reason, API: true}}}
}

// Refuse explains a nil from Pick, in the state as it is now. It costs a scan.
func (e *Engine) Refuse(shape *state.Shape) *Refusal {
	if denial := e.Denial(shape, 1); denial != nil {
		return denial
	}
	refusal := &Refusal{}
	for _, step := range e.Funnel(shape) {
		if step.After < step.Before {
			refusal.Steps = append(refusal.Steps, step)
			e.Rules.WarnOfDefaultRatio(step.Rule)
		}
	}
	return refusal
}

// noHosts is the limit of a cloud without an available host.
const noHosts = "hosts"

// Limit names the rule that refused the last hosts.
func (r *Refusal) Limit() string {
	if len(r.Steps) == 0 {
		return noHosts
	}
	return r.Steps[len(r.Steps)-1].Rule
}

// String gives the refusal as one sentence, with its numbers.
func (r *Refusal) String() string {
	parts := make([]string, len(r.Steps))
	for i, step := range r.Steps {
		parts[i] = step.String()
	}
	text := strings.Join(parts, "; ")
	if text == "" {
		text = "there is no host to take it"
	}
	if r.Before > 0 {
		text = fmt.Sprintf("all or nothing, and after %d found a host, %s", r.Before, text)
	}
	return text
}

func (s Step) String() string {
	if s.API {
		return fmt.Sprintf("%s refused it (%s)", s.Rule, s.Why())
	}
	if s.Before-s.After == 1 {
		return fmt.Sprintf("%s refused 1 host (%s)", s.Rule, s.Why())
	}
	return fmt.Sprintf("%s refused %d hosts (%s)", s.Rule, s.Before-s.After, s.Why())
}

// Why gives the numbers behind the step; nothing if it refused no host.
func (s Step) Why() string {
	reason := s.Nearest
	wanted := fmt.Sprintf("wanted %d %s; ", reason.Wanted, reason.Resource)
	switch {
	case reason.Resource == "":
		return reason.Detail
	case reason.Detail != "":
		return wanted + reason.Detail
	case s.TotalFree > reason.Free:
		return wanted + fmt.Sprintf("%d free in all, at most %d on one host", s.TotalFree, reason.Free)
	}
	return wanted + fmt.Sprintf("at most %d free on one host", reason.Free)
}
