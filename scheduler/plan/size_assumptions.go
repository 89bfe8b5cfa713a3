package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// complete adds what holds for a whole answer, be it in parts or not.
func (o *SizeOptions) complete(r *SizeResult, growth *SizeGrowth) {
	r.Growth, r.Assumptions, r.Warnings = growth, []string{}, slices.Concat(r.Warnings, o.warnings)
	assume := func(format string, args ...any) { r.Assumptions = append(r.Assumptions, fmt.Sprintf(format, args...)) }
	if growth != nil {
		assume("Growth adds %s, which are like the others but in no server group. They are placed together with today's, "+
			"so a large one that comes late may need others to move.", units.Count(growth.Guests, "guest"))
	}
	assume("Nova places the guests with its own filters and weighers, and no guest is moved to make room.")
	shown := cmp.Or(r.Quotes[0].Rest, &r.Quotes[0])
	if a := NeededAggregate(slices.Concat(r.Order, shown.Order)); a != nil {
		assume("The aggregate %s exists before the first guest boots. Without it the order is not enough.", a.Name)
	}
	for _, line := range shown.Order {
		if node := line.Model; !node.StorageOnly() && !node.OnCeph && !node.HasDisk && o.hasOwnDisks() {
			local := fmt.Sprintf("%s keeps its guests' disks locally, where their size is not counted", line.Node)
			if assume("%s.", local); o.Combine {
				r.Warnings = append(r.Warnings, local+": give it storage: ceph to count them in Ceph, or disk_gb")
			}
		}
	}
}

func (o *SizeOptions) hasOwnDisks() bool {
	return slices.ContainsFunc(o.Requests, func(r inventory.Request) bool { return r.NovaDiskGB() > 0 })
}

// String says what was assumed.
func (g *SizeGrowth) String() string {
	return fmt.Sprintf("Guests and data grow by %.4g%% a month for %s, to %.2f times as much: %s like the others, in no server group.",
		100*g.Rate, units.Count(g.Horizon, "month"), g.Factor, units.Count(g.Guests, "more guest"))
}
