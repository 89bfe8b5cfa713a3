package scheduler

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// HostVerdicts is what every rule says of one host.
type HostVerdicts struct {
	Host     string    `json:"host"`
	Admits   bool      `json:"admits"`
	Verdicts []Verdict `json:"verdicts"`
}

// Verdict is what one rule says of a host. Wanted and Free count Resource, where there is one.
type Verdict struct {
	Rule     string `json:"rule"`
	Passes   bool   `json:"passes"`
	Resource string `json:"resource,omitempty"`
	Wanted   *int64 `json:"wanted,omitempty"`
	Free     *int64 `json:"free,omitempty"`
	Detail   string `json:"detail,omitempty"`
	Fix      string `json:"fix,omitempty"` // the smallest change that makes it pass
}

func verdictsOn(e *engine.Engine, shape *state.Shape, h *state.Host) HostVerdicts {
	verdicts := HostVerdicts{Host: h.Name, Admits: shape.Admits(h)}
	for _, test := range shape.Tests {
		reason := test.Why(h)
		verdict := Verdict{Rule: test.Name, Passes: test.Room(h) > 0}
		if reason.Resource != "" {
			verdict.Resource, verdict.Wanted, verdict.Free = reason.Resource, &reason.Wanted, &reason.Free
		}
		if !verdict.Passes {
			verdict.Detail, verdict.Fix = reason.Detail, reason.Fix
			if verdict.Fix == "" && verdict.Detail == "" {
				verdict.Fix = howToMakeRoom(e, h, test.Name, reason)
				if reason.Free > 0 && shape.Move.Kind == "" {
					verdict.Fix += fmt.Sprintf(", or ask for at most %d", reason.Free)
				}
			}
		}
		verdicts.Verdicts = append(verdicts.Verdicts, verdict)
	}
	return verdicts
}

// howToMakeRoom describes a shortfall, with the smallest single guest whose leaving covers it.
func howToMakeRoom(e *engine.Engine, h *state.Host, class string, reason state.Reason) string {
	short := reason.Wanted - reason.Free
	if i := state.StandardIndex(class); i >= 0 && h.Plain() {
		short += max(0, h.Standard[i].Used-h.Standard[i].Capacity) // an overfull host is that much further off
	}
	fix := fmt.Sprintf("free %d more %s", short, reason.Resource)
	var smallest *state.Guest
	for _, id := range h.Guests {
		if guest := &e.Guests[id]; guest.Total[class] >= short && (smallest == nil || guest.Total[class] < smallest.Total[class]) {
			smallest = guest
		}
	}
	if smallest != nil {
		fix += fmt.Sprintf(" (moving %s away frees %d)", smallest.Name, smallest.Total[class])
	}
	if own := h.Stock(class); class == inventory.VCPU && own.Total > own.Reserved {
		needed := float64(own.Capacity()+short) / float64(own.Total-own.Reserved)
		fix += fmt.Sprintf(", or raise cpu_allocation_ratio from %g to %g", own.Ratio, math.Ceil(needed*100+1e-6)/100)
	}
	return fix
}

// nearestMiss is the host that the fewest rules refuse, and of those the one that is least short.
func nearestMiss(e *engine.Engine, shape *state.Shape) *HostVerdicts {
	type miss struct {
		host     *state.Host
		rules    int
		distance float64
	}
	var misses []miss
	for _, h := range e.Hosts {
		m := miss{host: h}
		for _, test := range shape.Tests {
			if test.Room(h) == 0 {
				m.rules++
				m.distance += shortfall(test.Why(h))
			}
		}
		if m.rules > 0 && h.Available {
			misses = append(misses, m)
		}
	}
	if len(misses) == 0 {
		return nil
	}
	nearest := slices.MinFunc(misses, func(a, b miss) int { return cmp.Or(a.rules-b.rules, cmp.Compare(a.distance, b.distance)) })
	verdicts := verdictsOn(e, shape, nearest.host)
	verdicts.Verdicts = slices.DeleteFunc(verdicts.Verdicts, func(v Verdict) bool { return v.Passes })
	return &verdicts
}

// shortfall is the share of what is wanted that is missing; 1 for a verdict without numbers.
func shortfall(reason state.Reason) float64 {
	if reason.Wanted <= reason.Free {
		return 1
	}
	return float64(reason.Wanted-reason.Free) / float64(reason.Wanted)
}
