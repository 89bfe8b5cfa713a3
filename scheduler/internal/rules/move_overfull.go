package rules

import (
	"fmt"
	"math"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// OverfullHost holds more than its capacity. A move first transfers the guest's allocation
// on its source to the migration record, which Placement before 14.0.0 then refuses.
type OverfullHost struct {
	Name        string
	excess, fix string
}

// FindOverfull reads the state before any move. It finds none where the stated release allows those moves.
func FindOverfull(s *state.State, among ...*state.Host) (hosts []OverfullHost) {
	if release := s.Cloud.Release; release.Stated() && release.Has(nova.LeavingOverfullHosts) {
		return nil
	}
	ratios := map[string]string{inventory.VCPU: "cpu", inventory.MemoryMB: "ram", inventory.DiskGB: "disk"}
	for _, h := range among {
		for _, account := range h.Accounts {
			if account.Used <= account.Capacity || account.Provider.Sharers != nil {
				continue
			}
			fix := fmt.Sprintf("its %s capacity to %d", account.Class, account.Used)
			if stock := h.Stock(account.Class); ratios[account.Class] != "" && stock.Total > stock.Reserved {
				ratio := math.Ceil(100*float64(account.Used)/float64(stock.Total-stock.Reserved)) / 100
				if stock.Ratio = ratio; stock.Capacity() < account.Used { // Placement rounds the product down
					ratio += 0.01
				}
				fix = fmt.Sprintf("its %s_allocation_ratio to %.6g", ratios[account.Class], ratio)
			}
			hosts = append(hosts, OverfullHost{h.Name, fmt.Sprintf("%d %s of %d", account.Used, account.Class, account.Capacity), fix})
		}
	}
	return hosts
}

// OverfullWarning is one line for all the hosts, or none.
func OverfullWarning(hosts []OverfullHost) []string {
	if len(hosts) == 0 {
		return nil
	}
	lines := make([]string, len(hosts))
	for i, h := range hosts {
		lines[i] = fmt.Sprintf("%s holds %s (raise %s)", h.Name, h.excess, h.fix)
	}
	return []string{"Placement before 2025.2 refuses every move off a host that is over capacity, so raise that for the time " +
		"of the moves, in Placement itself if the host is down: " + diag.Few(lines, 4)}
}
