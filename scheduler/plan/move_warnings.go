package plan

import (
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func findOverfull(s *state.State) []rules.OverfullHost { return rules.FindOverfull(s, s.Hosts...) }

func overfullWarning(hosts []rules.OverfullHost) []string { return rules.OverfullWarning(hosts) }

// moveWarnings says why Nova may refuse some of the moves all the same.
func moveWarnings(moves []Move, overfull []rules.OverfullHost) []string {
	left := map[string]bool{}
	var unchecked []string
	for _, move := range moves {
		if left[move.From] = true; move.cpuUnchecked {
			unchecked = append(unchecked, move.From+" to "+move.To)
		}
	}
	warnings := overfullWarning(slices.DeleteFunc(slices.Clone(overfull), func(h rules.OverfullHost) bool { return !left[h.Name] }))
	if slices.Sort(unchecked); unchecked != nil {
		warnings = append(warnings, "too little is known of the CPUs to be sure of these live moves; give the hosts' cpu_info: "+
			diag.Few(slices.Compact(unchecked), 4))
	}
	return warnings
}
