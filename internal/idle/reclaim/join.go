package reclaim

import (
	"cmp"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/inventory"
)

// join gives the verdicts, by index, on the instances that some verdict calls idle and none calls anything else.
func join(instances []inventory.Instance, verdicts []idle.Verdict) (idleBy map[int]idle.Verdict, warnings []string) {
	var directory idle.Directory
	for _, instance := range instances {
		directory.Add(idle.Guest{Name: instance.Name, ID: instance.ID})
	}
	idleBy, notIdle := map[int]idle.Verdict{}, map[int]bool{}
	var found diag.Warnings
	for _, verdict := range verdicts {
		switch matches := directory.Find(verdict.Guest); {
		case verdict.Status != idle.Idle:
			for _, i := range matches {
				notIdle[i] = true
			}
		case len(matches) == 0:
			found.About(verdict.Name, "these idle guests are not in the inventory, by id or by name: {}")
		case len(matches) > 1:
			found.About(verdict.Name, "these names fit several guests, which are left alone until the samples give ids: {}")
		default:
			// Of two verdicts on one guest, the weaker evidence counts.
			if other, twice := idleBy[matches[0]]; twice {
				verdict.WatchedHours = min(verdict.WatchedHours, other.WatchedHours)
				verdict.RecurringJob = cmp.Or(verdict.RecurringJob, other.RecurringJob)
			}
			idleBy[matches[0]] = verdict
		}
	}
	for i, instance := range instances {
		if _, isIdle := idleBy[i]; isIdle && notIdle[i] {
			found.About(instance.Name, "these guests are idle by some samples but not by others, and are left alone: {}")
			delete(idleBy, i)
		}
	}
	return idleBy, found.Lines()
}
