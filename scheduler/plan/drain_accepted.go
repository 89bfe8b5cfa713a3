package plan

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// DrainAcceptedLast is Drain. If that strands some guest, those whose loss is accepted get only the room that the others leave.
func DrainAcceptedLast(cloud *inventory.Cloud, hosts []*inventory.Host, options DrainOptions) (*Drainage, error) {
	together, err := Drain(cloud, hosts, options)
	if err != nil || len(together.Stranded) == 0 {
		return together, err
	}
	var waiting []int
	instances := slices.Clone(cloud.Instances)
	for i, guest := range instances {
		if guest.Movable && cloud.AcceptsLoss(guest.Spec) && slices.ContainsFunc(hosts, func(h *inventory.Host) bool { return h.Index == guest.Host }) {
			instances[i].Movable, waiting = false, append(waiting, i)
		}
	}
	if len(waiting) == 0 {
		return together, nil
	}
	first, err := Drain(cloud.WithInstances(instances), hosts, options)
	if err != nil {
		return nil, err
	}
	between := first.Cloud() // its instances are its own, in the same order
	for _, i := range waiting {
		between.Instances[i].Movable = true
	}
	last, err := Drain(between, hosts, options)
	if err != nil {
		return nil, err
	}
	last.Moves, last.Warnings = slices.Concat(first.Moves, last.Moves), slices.Concat(first.Warnings, last.Warnings)
	return last, nil
}
