package plan

import (
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// moveWarnings gives the planner's warnings, and says why Nova may refuse some of the moves all the same.
func moveWarnings(p *drain.Planner, moves []Move) []string {
	left := map[string]bool{}
	var unchecked []string
	for _, move := range moves {
		if left[move.From] = true; move.cpuUnchecked {
			unchecked = append(unchecked, move.From+" to "+move.To)
		}
	}
	p.Rules.WarnOfOverfull(p.ListHosts(func(h *state.Host) bool { return left[h.Name] }), "")
	warnings := p.Warnings()
	if slices.Sort(unchecked); unchecked != nil {
		warnings = append(warnings, "too little is known of the CPUs to be sure of these live moves; give the hosts' cpu_info: "+
			diag.Few(slices.Compact(unchecked), 4))
	}
	return warnings
}
