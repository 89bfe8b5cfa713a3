package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/scheduler/plan"
)

func TestDrainReplays(t *testing.T) {
	kinds := map[string]int{}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			cloud := awkwardCloud(t, seed)
			d, err := plan.Drain(cloud, cloud.Hosts[2:3+seed%2], plan.DrainOptions{LiveOnly: seed%5 == 0})
			if err != nil {
				t.Fatal(err)
			}
			r := rehearse(t, cloud)
			r.run(d.Moves, d.Hosts)
			r.expectSaved(d.Cloud())
			if left := r.guestsOn(d.Hosts); !slices.Equal(left, slices.Sorted(slices.Values(d.Stranded))) {
				t.Errorf("%v stay, but %v are said to", left, d.Stranded)
			}
			if slices.ContainsFunc(d.Reasons, func(g plan.StrandedGuest) bool { return g.Reason == "" }) {
				t.Errorf("a reason is missing in %+v", d.Reasons)
			}
			for _, move := range d.Moves {
				bystander := !slices.Contains(d.Hosts, move.From)
				if kinds[move.Kind]++; bystander {
					kinds["aside"]++
				}
				if move.Restarts && (bystander || seed%5 == 0 && move.Kind == "cold") {
					t.Errorf("%+v restarts a guest", move)
				}
			}
		})
	}
	if len(kinds) != 4 {
		t.Errorf("the cases made only these moves: %v", kinds)
	}
}

// canEmptyFirst tries every series of moves among three hosts of 16 units. Each guest's host is a digit.
func canEmptyFirst(sizes []int, start string) bool {
	queue, seen := []string{start}, map[string]bool{start: true}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if !strings.Contains(at, "0") {
			return true
		}
		var used [3]int
		for i, size := range sizes {
			used[at[i]-'0'] += size
		}
		for i, size := range sizes {
			for to := 1; to < 3; to++ {
				if next := at[:i] + string(rune('0'+to)) + at[i+1:]; used[to]+size <= 16 && !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return false
}

func TestDrainFindsWhatAnExhaustiveSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for possible := 0; possible < 400; {
		var sizes []int
		at, text := "", "hosts: [{name: h, count: 3, ram_gb: 16, cores: 64, reserved_host_memory_mb: 0}]\ninstances:\n"
		total := 0
		for h := range 3 {
			for left := 8 + random.IntN(7); left >= 2; {
				size := 2 + random.IntN(min(left, 9)-1)
				text += fmt.Sprintf("  - {name: g%d, host: h-%d, flavor: {vcpus: 1, ram_mb: %d}}\n", len(sizes), h, size*1024)
				sizes, at, left, total = append(sizes, size), at+fmt.Sprint(h), left-size, total+size
			}
		}
		if total < 30 || total > 32 { // only the tight cases tell
			continue
		}
		cloud := cloudToMoveIn(t, text)
		d, err := plan.Drain(cloud, cloud.Hosts[:1], plan.DrainOptions{})
		if err != nil {
			t.Fatal(err)
		}
		rehearse(t, cloud).run(d.Moves, d.Hosts)
		if canEmptyFirst(sizes, at) {
			if possible++; len(d.Stranded) > 0 {
				t.Errorf("drain finds no plan for guests of %v on the hosts %s", sizes, at)
			}
		}
	}
}
