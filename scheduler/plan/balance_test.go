package plan_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/plan"
)

func replayedBalance(t *testing.T, cloud *inventory.Cloud, options plan.BalanceOptions) *plan.Balancing {
	t.Helper()
	b, err := plan.Balance(cloud, options)
	if err != nil {
		t.Fatal(err)
	}
	r := rehearse(t, cloud)
	r.run(b.Moves, b.PowerOff)
	r.expectSaved(b.Cloud())
	if left := r.guestsOn(b.PowerOff); len(left) > 0 {
		t.Errorf("%v are switched off with their hosts", left)
	}
	if options.MaxMoves != nil && len(b.Moves) > *options.MaxMoves || slices.ContainsFunc(b.Moves, func(m plan.Move) bool { return m.Restarts }) {
		t.Errorf("the moves are too many, or restart a guest: %+v", b.Moves)
	}
	return b
}

func TestEvenReplays(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			cloud, options := awkwardCloud(t, seed), plan.BalanceOptions{MaxMoves: new(int(seed % 7))}
			if seed%8 == 0 {
				options.MaxMoves = nil
			}
			b := replayedBalance(t, cloud, options)
			before, after := b.Before, b.After
			if len(after.Overfull) > len(before.Overfull) || len(after.BrokenGroups) > len(before.BrokenGroups) {
				t.Errorf("faults grew from %+v to %+v", before, after)
			}
			sound := len(before.Overfull)+len(before.BrokenGroups) == 0
			if sound && len(b.Moves) > 0 && after.RAM.Deviation+after.CPU.Deviation >= before.RAM.Deviation+before.CPU.Deviation {
				t.Errorf("the moves gain nothing: from %+v to %+v", before, after)
			}
			if seed%10 == 3 && !reflect.DeepEqual(b.Moves, replayedBalance(t, cloud, options).Moves) {
				t.Error("a second run gives other moves")
			}
		})
	}
}

func TestPowerSavingReplays(t *testing.T) {
	tolerant := 0
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			cloud := awkwardCloud(t, seed)
			options := plan.BalanceOptions{Policy: plan.PowerSaving, Tolerance: scheduler.Tolerance{Losses: int(seed % 2)}}
			if seed%3 == 0 {
				options.MaxMoves = new(3)
			}
			b := replayedBalance(t, cloud, options)
			after := rehearse(t, b.Cloud())
			for _, name := range b.PowerOff {
				if after.host(name).OSDs > 0 || slices.Contains(cloud.Ceph.Mons, name) {
					t.Errorf("Ceph needs %s", name)
				}
			}
			if len(b.PowerOff) == 0 || seed%2 == 0 {
				return
			}
			tolerant++
			judge, err := outage.New(context.Background(), after.Engine, 1, "host")
			if err != nil {
				t.Fatal(err)
			}
			if check, err := judge.Check(); err != nil || check.Failure != nil {
				t.Errorf("afterwards a loss is not survived: %+v, %v", check.Failure, err)
			}
		})
	}
	if tolerant == 0 {
		t.Error("no case switched a host off while tolerating a loss")
	}
}
