package rules

import (
	"fmt"
	"math"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Every kind of move writes the guest's allocation on its source again. Placement before 14.0.0
// refuses that if the guest holds a resource of which the host is over capacity.

var overfullRule = "Placement before " + nova.LeavingOverfullHosts.String() + " lets no guest leave a host that is over capacity"

// HoldOverfull applies that rule where the stated release has it. Questions about room
// leave it off, since such guests need room as soon as the operator lets them move.
func (s *Set) HoldOverfull() { s.holdsOverfull = !s.state.Cloud.Release.Has(nova.LeavingOverfullHosts) }

// noteExcesses must run before any move.
func (s *Set) noteExcesses() {
	s.excesses = map[*state.Host][]string{}
	for _, h := range s.state.Hosts {
		for _, account := range h.Overfull() {
			s.excesses[h] = append(s.excesses[h], excessOf(h, account))
		}
	}
}

// warnOfOverfullReserve tells of a reserve that counts on evacuations which the release refuses today.
func (b *binding) warnOfOverfullReserve() {
	if b.move.Kind == state.Evacuate && !b.holdsOverfull && b.state.Cloud.Release.Stated() && len(b.excesses) > 0 {
		shareAs(b.Set, "overfull", nil, func() bool {
			b.WarnOfOverfull(b.state.Hosts, "the room kept for their guests is of no use yet")
			return true
		})
	}
}

// whyHeldOverfull is empty unless the rule keeps the guest on its host.
func (s *Set) whyHeldOverfull(guest *state.Guest) string {
	if !s.holdsOverfull || s.excesses[guest.Host] == nil {
		return ""
	}
	var excesses []string
	for _, account := range guest.Host.Overfull() {
		if guest.Holds(account) {
			excesses = append(excesses, excessOf(guest.Host, account))
		}
	}
	if excesses == nil {
		return ""
	}
	return overfullRule + ": " + strings.Join(excesses, ", ")
}

// excessOf says how far a host is over capacity, and what ends that.
func excessOf(h *state.Host, account *state.Account) string {
	fix := fmt.Sprintf("its %s capacity to %d", account.Class, account.Used)
	option := map[string]string{inventory.VCPU: "cpu", inventory.MemoryMB: "ram", inventory.DiskGB: "disk"}[account.Class]
	if stock := h.Stock(account.Class); option != "" && stock.Total > stock.Reserved {
		ratio := math.Ceil(100*float64(account.Used)/float64(stock.Total-stock.Reserved)) / 100
		if stock.Ratio = ratio; stock.Capacity() < account.Used { // Placement rounds the product down
			ratio += 0.01
		}
		fix = fmt.Sprintf("its %s_allocation_ratio to %.6g", option, ratio)
	}
	if !h.Up {
		fix += ", in Placement itself"
	}
	return fmt.Sprintf("%s holds %d %s of %d (raise %s)", h.Name, account.Used, account.Class, account.Capacity, fix)
}

// WarnOfOverfull names those of the hosts that are over capacity, unless the stated release lets their guests leave.
// The consequence is for a release that does not. It is empty where the answer lists each guest that stays.
func (s *Set) WarnOfOverfull(hosts []*state.Host, consequence string) {
	var excesses []string
	for _, h := range hosts {
		excesses = append(excesses, s.excesses[h]...)
	}
	switch release := s.state.Cloud.Release; {
	case excesses == nil:
	case !release.Stated():
		s.relies(nova.LeavingOverfullHosts, "a guest may leave a host that is over capacity: "+diag.Few(excesses, 4))
	case consequence != "" && !release.Has(nova.LeavingOverfullHosts):
		s.Warn("%s, so %s: %s", overfullRule, consequence, diag.Few(excesses, 4))
	}
}
