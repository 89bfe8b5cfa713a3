package plan

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// Ordering knows what makes one move wait for another.
type Ordering struct {
	specs map[string]*inventory.Spec // by guest
	// partitioned hosts give a guest one of several NUMA cells or devices, so the order of arrival matters there.
	partitioned map[string]bool
}

// NewOrdering is for the moves of this cloud's guests.
func NewOrdering(cloud *inventory.Cloud) Ordering {
	o := Ordering{map[string]*inventory.Spec{}, map[string]bool{}}
	for _, guest := range cloud.Instances {
		o.specs[guest.Ref()] = guest.Spec
	}
	for _, h := range cloud.Hosts {
		o.partitioned[h.Name] = len(h.NUMA)+len(h.PCI)+len(h.Providers) > 0
	}
	return o
}

func (o Ordering) specOf(move Move) *inventory.Spec { return o.specs[move.GuestRef()] }

// Steps splits moves that are safe in their order into steps, whose moves are safe in any order and at once.
// A move follows the earlier ones of its guest and its server group, and those that leave its target.
// A guest with hints may depend on any other, so it moves alone.
func (o Ordering) Steps(moves []Move) (steps [][]Move) {
	// Each holds the number of steps that must be over first.
	floor, byGuest, byGroup := 0, map[string]int{}, map[*inventory.ServerGroup]int{}
	left, arrived := map[string]int{}, map[string]int{}
	for _, move := range moves {
		spec := o.specOf(move)
		step := max(floor, byGuest[move.GuestRef()], byGroup[spec.Group], left[move.To])
		picksPart := len(spec.Flavor.ExtraSpecs) > 0 || spec.Image != nil && len(spec.Image.Properties) > 0
		if picksPart && o.partitioned[move.To] {
			step = max(step, arrived[move.To])
		}
		if o.partitioned[move.From] {
			step = max(step, arrived[move.From])
		}
		if spec.Hints != nil {
			step, floor = len(steps), len(steps)+1
		}
		if step == len(steps) {
			steps = append(steps, nil)
		}
		steps[step] = append(steps[step], move)
		byGuest[move.GuestRef()], left[move.From] = step+1, max(left[move.From], step+1)
		if picksPart {
			arrived[move.To] = max(arrived[move.To], step+1)
		}
		if spec.Group != nil {
			byGroup[spec.Group] = step + 1
		}
	}
	for i, step := range steps {
		steps[i] = takingTurns(step)
	}
	return steps
}

// takingTurns alternates between the sources, since by default a host sends one live migration at a time.
func takingTurns(moves []Move) []Move {
	var rounds [][]Move
	sent := map[string]int{}
	for _, move := range moves {
		round := sent[move.From]
		if sent[move.From]++; round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], move)
	}
	return slices.Concat(rounds...)
}
