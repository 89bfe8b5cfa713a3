package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

func randomEngine(t *testing.T, seed uint64, hosts int) (*Engine, []*state.Shape) {
	t.Helper()
	cloud := testcloud.Random(t, seed, hosts)
	e, err := New(cloud, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var shapes []*state.Shape
	for _, request := range cloud.Requests {
		shape, err := e.Shape(request.Spec)
		if err != nil {
			t.Fatal(err)
		}
		shapes = append(shapes, shape)
	}
	return e, shapes
}

// changeAtRandom makes one random change other than a boot.
func changeAtRandom(t *testing.T, e *Engine, random *rand.Rand) {
	t.Helper()
	id := state.GuestID(random.IntN(len(e.Guests)))
	switch n := random.IntN(10); {
	case n == 0:
		e.SetAvailable(e.Hosts[random.IntN(len(e.Hosts))], random.IntN(3) > 0)
	case n < 3:
		e.Delete(id)
	case n < 5:
		e.Release(id)
	case e.Guests[id].Host != nil:
		shape, err := e.MoveShape(id, state.Cold)
		if err != nil {
			t.Fatal(err)
		}
		e.Relocate(id, shape)
	}
}

func TestTreeEqualsScan(t *testing.T) {
	byTree := 0
	for seed := range uint64(40) {
		e, shapes := randomEngine(t, seed, 70+int(seed))
		random := rand.New(rand.NewPCG(seed, 2))
		e.trees.soon, e.trees.maxTrees = len(e.Hosts)/4, 6
		var marks []state.Mark
		for step := range 1500 {
			shape := shapes[(step/300*3+random.IntN(3+int(seed%3)))%len(shapes)]
			want := e.pickByScan(shape)
			if got, sure := e.pickByTree(e.classOf(shape), shape); sure && shape.Offered == nil {
				if byTree++; got != want {
					t.Fatalf("seed %d, step %d, %s: the tree picks %s, the scan %s", seed, step, shape.Flavor.Name, nameOf(got), nameOf(want))
				}
			}
			if got := e.Boot(shape, ""); got != want {
				t.Fatalf("seed %d, step %d: booted on %s, but the scan picks %s", seed, step, nameOf(got), nameOf(want))
			}
			switch n := random.IntN(100); {
			case n < 20:
				changeAtRandom(t, e, random)
			case n < 22:
				marks = append(marks, e.Mark())
			case n < 25 && len(marks) > 0:
				e.Rollback(marks[len(marks)-1])
				marks = marks[:len(marks)-1]
			}
		}
	}
	if byTree < 20000 {
		t.Errorf("the tree made only %d of 60000 picks, so it is hardly tested", byTree)
	}
}

func nameOf(h *state.Host) string {
	if h == nil {
		return "no host"
	}
	return h.Name
}

// snapshot is all that can be observed of a state.
func snapshot(e *Engine, shapes []*state.Shape) string {
	var out strings.Builder
	fmt.Fprintln(&out, e.Storage().Used(), len(e.Guests), e.Named("anchor"), e.Named("new"))
	for _, guest := range e.Instances() {
		fmt.Fprintln(&out, guest.Name, guest.Flavor.Name, guest.Host)
	}
	for _, h := range e.Hosts {
		fmt.Fprintln(&out, h.Name, h.Available, h.UsedVCPUs, h.FreeRAMMB, h.FreeDiskGB, h.IOOps, h.FailedBuilds, h.Guests, h.Hardware.FreeDevices())
		for _, account := range h.Accounts {
			fmt.Fprint(&out, account.Used, " ")
		}
		for _, shape := range shapes {
			for _, test := range shape.Tests {
				fmt.Fprint(&out, test.Room(h), test.Why(h))
			}
		}
	}
	return out.String()
}

func TestRollbackRestoresTheState(t *testing.T) {
	for seed := range uint64(60) {
		e, shapes := randomEngine(t, seed, 6)
		random := rand.New(rand.NewPCG(seed, 3))
		for range 20 {
			e.Boot(shapes[random.IntN(len(shapes))], "new")
			changeAtRandom(t, e, random)
		}
		before, mark := snapshot(e, shapes), e.Mark()
		for range 40 {
			e.Boot(shapes[random.IntN(len(shapes))], "new")
			e.BootAll(shapes[random.IntN(len(shapes))], 2, func(int) string { return "new" })
			changeAtRandom(t, e, random)
		}
		if snapshot(e, shapes) == before {
			t.Fatalf("seed %d: nothing changed", seed)
		}
		e.Rollback(mark)
		if after := snapshot(e, shapes); after != before {
			t.Fatalf("seed %d: before:\n%s\nafter:\n%s", seed, before, after)
		}
	}
}

func TestCountEqualsBootingUntilRefused(t *testing.T) {
	for seed := range uint64(120) {
		e, shapes := randomEngine(t, seed, 3+int(seed%8))
		for _, shape := range shapes {
			count, err := e.Count(shape)
			if err != nil {
				t.Fatal(err)
			}
			mark, booted := e.Mark(), 0
			for e.Boot(shape, "") != nil {
				booted++
			}
			e.Rollback(mark)
			if within, _ := count.Within(e.Hosts); count.Total != booted || within != booted {
				t.Errorf("seed %d, %s: counted %d (%d host by host), booted %d", seed, shape.Flavor.Name, count.Total, within, booted)
			}
		}
	}
}

func TestFunnelEndsWithTheHostsThatAdmit(t *testing.T) {
	for seed := range uint64(40) {
		e, shapes := randomEngine(t, seed, 8)
		for _, shape := range shapes {
			picked := e.Pick(shape)
			steps := e.Funnel(shape)
			if left := steps[len(steps)-1].After; (left == 0) != (picked == nil) {
				t.Errorf("seed %d, %s: the funnel leaves %d hosts, and Nova picks %s", seed, shape.Flavor.Name, left, nameOf(picked))
			}
			if i := slices.IndexFunc(steps, func(s Step) bool { return s.After < s.Before && s.Why() == "" }); i >= 0 {
				t.Errorf("seed %d: %s refuses without a reason", seed, steps[i].Rule)
			}
		}
	}
}

// Without NUMATopologyFilter, Nova also weighs hosts that have only VCPU left for a pinned guest, and their claims fail.
func TestTreeEqualsScanWhereClaimsFail(t *testing.T) {
	random, hosts := rand.New(rand.NewPCG(1, 2)), ""
	for i := range 80 {
		gb, pinned := 32<<random.IntN(3), 4+random.IntN(20)
		hosts += fmt.Sprintf("- {name: h%d, ram_gb: %d, cores: %d, numa: [{dedicated_cpus: %d, shared_cpus: 4, memory_mb: %d}]}\n", i, gb, pinned+4, pinned, gb*1024)
	}
	cloud := testcloud.Load(t, "hosts:\n"+hosts+`flavors: [{name: pin, vcpus: 2, ram_mb: 2048, extra_specs: {"hw:cpu_policy": dedicated}}]`, "", "requests: [{flavor: pin}]")
	e, err := New(cloud, Options{})
	if err != nil {
		t.Fatal(err)
	}
	shape, err := e.Shape(cloud.Requests[0].Spec)
	if err != nil {
		t.Fatal(err)
	}
	for step := range 600 {
		want := e.pickByScan(shape)
		if got := e.Boot(shape, ""); got != want {
			t.Fatalf("step %d: booted on %s, but the scan picks %s", step, nameOf(got), nameOf(want))
		}
	}
	if shape.Offered == nil || e.classOf(shape.Offered).tree == nil || !e.tried.weighed {
		t.Error("the tree was not used, or no claim failed")
	}
}
