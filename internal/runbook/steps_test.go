package runbook

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// A guest in flight holds room on both hosts. So with every move of a step in flight, no host may be overfull.
func TestStepsAreSafeAllAtOnce(t *testing.T) {
	const hosts, room, guests = 6, 3, 14
	for seed := range uint64(200) {
		random, cloud := rand.New(rand.NewPCG(seed, 0)), &inventory.Cloud{}
		groups := []*inventory.ServerGroup{nil, nil, nil, {}, {}}
		at, used, groupOf := map[string]string{}, map[string]int{}, map[string]*inventory.ServerGroup{}
		for i := range guests {
			spec := &inventory.Spec{Flavor: &inventory.Flavor{}, Group: groups[random.IntN(len(groups))]}
			cloud.Instances = append(cloud.Instances, inventory.Instance{Name: fmt.Sprint(i), Spec: spec})
			at[fmt.Sprint(i)], groupOf[fmt.Sprint(i)] = fmt.Sprint(i%hosts), spec.Group
			used[fmt.Sprint(i%hosts)]++
		}
		var moves []plan.Move
		for len(moves) < 20 {
			guest, to := fmt.Sprint(random.IntN(guests)), fmt.Sprint(random.IntN(hosts))
			if from := at[guest]; from != to && used[to] < room {
				moves, at[guest] = append(moves, plan.Move{Guest: guest, From: from, To: to}), to
				used[from], used[to] = used[from]-1, used[to]+1
			}
		}
		order := plan.NewOrdering(cloud)
		steps := order.Steps(moves)
		if len(slices.Concat(steps...)) != len(moves) || len(steps) == len(moves) {
			t.Fatalf("seed %d: the steps are %v", seed, steps)
		}
		// They are played backwards from where the guests ended.
		for _, step := range slices.Backward(steps) {
			moving := map[any]bool{}
			for _, move := range step {
				group := groupOf[move.Guest]
				if used[move.From]++; used[move.From] > room || at[move.Guest] != move.To || moving[move.Guest] || moving[group] {
					t.Fatalf("seed %d: %+v is not safe in %v", seed, move, step)
				}
				moving[move.Guest], moving[group] = true, group != nil
			}
			for _, move := range step {
				used[move.To], at[move.Guest] = used[move.To]-1, move.From
			}
		}
	}
}
