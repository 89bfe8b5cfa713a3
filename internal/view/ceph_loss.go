package view

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// writeCephLoss says what a loss does to each pool, if it takes any copy. when ends the heading.
func writeCephLoss(page *render.Page, loss *inventory.CephLoss, when string) {
	if loss == nil || loss.Undersized == 0 {
		return
	}
	page.Section("Ceph %s%s", when, ifElse(loss.Estimated != "", ", by estimate", ""))
	table := render.Table{Header: []string{"POOL", "PGS", "UNDERSIZED", "INACTIVE", "TO MOVE", "RECOVERY"}}
	for _, p := range loss.Pools {
		table.Add(p.Pool, p.PGs, p.Undersized, p.Inactive, render.GiB(p.MovedGB), recoveryInWords(p))
	}
	page.Table(table)
}

func recoveryInWords(p ceph.PoolLoss) string {
	fullest := fmt.Sprintf("%s at %s", strings.TrimPrefix(p.FullestName, "the fullest "), units.Percent(p.FullestFill))
	switch {
	case p.Lost > 0:
		return units.Count(p.Lost, "PG") + " lost"
	case p.StayUndersized > 0:
		return "no place for " + units.Count(p.StayUndersized, "PG")
	case !p.RecoveryFits:
		return "does not fit: " + fullest
	case p.Moved == 0 && p.Undersized == 0:
		return "none needed"
	case p.FullestOSD < 0 || p.Moved == 0: // the lost OSDs are only assumed to hold copies
		return "room unknown"
	case p.FullestFill == 0:
		return "fits"
	}
	return "fits: " + fullest
}
