package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/balance"
)

// overfullHost holds more than its capacity. A move first transfers the guest's allocation
// on its source to the migration record, which Placement before 14.0.0 then refuses.
type overfullHost struct {
	name, excess, fix string
}

// findOverfull reads the state before any move. It finds none where the stated release allows those moves.
func findOverfull(s *state.State) (hosts []overfullHost) {
	if release := s.Cloud.Release; release.Stated() && release.Has(nova.LeavingOverfullHosts) {
		return nil
	}
	ratios := map[string]string{inventory.VCPU: "cpu", inventory.MemoryMB: "ram", inventory.DiskGB: "disk"}
	for _, h := range s.Hosts {
		for _, account := range balance.Overfull(h) {
			fix := fmt.Sprintf("its %s capacity to %d", account.Class, account.Used)
			if stock := h.Stock(account.Class); ratios[account.Class] != "" && stock.Total > stock.Reserved {
				ratio := math.Ceil(100*float64(account.Used)/float64(stock.Total-stock.Reserved)) / 100
				if stock.Ratio = ratio; stock.Capacity() < account.Used { // Placement rounds the product down
					ratio += 0.01
				}
				fix = fmt.Sprintf("its %s_allocation_ratio to %.6g", ratios[account.Class], ratio)
			}
			hosts = append(hosts, overfullHost{h.Name, fmt.Sprintf("%d %s of %d", account.Used, account.Class, account.Capacity), fix})
		}
	}
	return hosts
}

// overfullWarning is one line for all the hosts, or none.
func overfullWarning(hosts []overfullHost) []string {
	if len(hosts) == 0 {
		return nil
	}
	lines := make([]string, len(hosts))
	for i, h := range hosts {
		lines[i] = fmt.Sprintf("%s holds %s (raise %s)", h.name, h.excess, h.fix)
	}
	return []string{"Placement before 2025.2 refuses every move off a host that is over capacity, so raise that for the time " +
		"of the moves, in Placement itself if the host is down: " + diag.Few(lines, 4)}
}

// moveWarnings says why Nova may refuse some of the moves all the same.
func moveWarnings(moves []Move, overfull []overfullHost) []string {
	left := map[string]bool{}
	var unchecked []string
	for _, move := range moves {
		if left[move.From] = true; move.cpuUnchecked {
			unchecked = append(unchecked, move.From+" to "+move.To)
		}
	}
	warnings := overfullWarning(slices.DeleteFunc(slices.Clone(overfull), func(h overfullHost) bool { return !left[h.name] }))
	if slices.Sort(unchecked); unchecked != nil {
		warnings = append(warnings, "too little is known of the CPUs to be sure of these live moves; give the hosts' cpu_info: "+
			diag.Few(slices.Compact(unchecked), 4))
	}
	return warnings
}
