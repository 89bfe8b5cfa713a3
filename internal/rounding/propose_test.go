package rounding

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/novacalc/novacalc/inventory"
)

// costOf is the stated rate, in GiB of RAM.
func costOf(t Totals) float64 {
	return 4*float64(t.VCPUs) + float64(t.RAMMB)/1024 + float64(t.DiskGB)/16
}

func randomRequests(random *rand.Rand, shapes int, cpus, ramGB, diskGB []int64) (requests []inventory.Request) {
	pick := func(from []int64) int64 { return from[random.IntN(len(from))] }
	for i := range shapes {
		flavor := &inventory.Flavor{VCPUs: pick(cpus), RAMMB: 1024 * pick(ramGB), DiskGB: pick(diskGB)}
		requests = append(requests, inventory.Request{Name: fmt.Sprint("g", i), Count: 1 + random.IntN(40), Spec: inventory.Spec{Flavor: flavor}})
	}
	return requests
}

// leastCost tries every way to part the requests into n groups, each of which gets the least flavor that holds it.
func leastCost(requests []inventory.Request, groups [][]inventory.Request, n int) float64 {
	if len(requests) == 0 {
		var sum Totals
		for _, group := range groups {
			var f inventory.Flavor
			for _, r := range group {
				f.VCPUs, f.RAMMB, f.DiskGB = max(f.VCPUs, r.Flavor.VCPUs), max(f.RAMMB, r.Flavor.RAMMB), max(f.DiskGB, r.NovaDiskGB())
			}
			for _, r := range group {
				r.Flavor = &f
				sum.Add(&r.Spec, r.Count)
			}
		}
		return costOf(sum)
	}
	least := math.Inf(1)
	for i := range min(len(groups)+1, n) {
		next := slices.Clone(groups)
		if i == len(next) {
			next = append(next, nil)
		}
		next[i] = append(slices.Clip(next[i]), requests[0])
		least = min(least, leastCost(requests[1:], next, n))
	}
	return least
}

func TestProposalIsAsGoodAsExhaustiveSearch(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		requests := randomRequests(random, 3+random.IntN(6), []int64{1, 2, 4, 6, 8, 16}, []int64{1, 2, 4, 8, 12, 32, 64}, []int64{20, 40, 100, 500})
		for i := range requests {
			if random.IntN(4) == 0 {
				requests[i].BootFromVolume, requests[i].VolumeGB = true, 70
			}
		}
		n := 1 + random.IntN(4)
		r, err := Catalog{Propose: n}.Round(requests)
		if err != nil {
			t.Fatal(err)
		}
		if want := leastCost(requests, nil, n); costOf(r.Rounded) != want || len(r.Flavors) > n || len(r.Unmatched) > 0 {
			t.Errorf("seed %d: %d flavors cost %g and leave out %d; %d can cost %g", seed, len(r.Flavors), costOf(r.Rounded), len(r.Unmatched), n, want)
		}
	}
}

func upTo(n, step int64) (values []int64) {
	for v := range n {
		values = append(values, (v+1)*step)
	}
	return values
}

func TestProposalHoldsEveryGuestOfManyShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	requests := randomRequests(random, 3000, upTo(1, 2), upTo(1, 4), upTo(5000, 1))
	r, err := Catalog{Propose: 4}.Round(requests)
	if err != nil || len(r.Flavors) != 4 || len(r.Unmatched) > 0 {
		t.Fatalf("%v: %+v", err, r.Flavors)
	}
	for i, got := range r.Requests {
		if own := requests[i].Flavor; got.Flavor.VCPUs < own.VCPUs || got.Flavor.RAMMB < own.RAMMB || got.Flavor.DiskGB < own.DiskGB {
			t.Fatalf("%+v does not hold %+v", got.Flavor, own)
		}
	}
	// Four even steps of an even spread waste a quarter of the disks.
	if waste := float64(r.Rounded.DiskGB)/float64(r.Exact.DiskGB) - 1; waste > 0.26 {
		t.Errorf("the disks grow by %.3f", waste)
	}
}

func TestProposalIgnoresTheOrderOfGuests(t *testing.T) {
	requests := randomRequests(rand.New(rand.NewPCG(3, 0)), 30, upTo(4, 2), upTo(6, 4), upTo(3, 40))
	forward, _ := Catalog{Propose: 5}.Round(requests)
	slices.Reverse(requests)
	if backward, _ := (Catalog{Propose: 5}).Round(requests); !reflect.DeepEqual(forward.Flavors, backward.Flavors) {
		t.Errorf("%+v, but in reverse %+v", forward.Flavors, backward.Flavors)
	}
}

func BenchmarkPropose(b *testing.B) {
	cpus, ram := []int64{1, 2, 3, 4, 6, 8, 10, 12, 16, 24, 32, 48}, slices.Concat(upTo(16, 1), upTo(30, 8))
	for _, c := range []struct {
		name   string
		shapes int
		disks  []int64
	}{{"300 shapes without disks", 450, []int64{0}}, {"500 shapes", 500, upTo(40, 20)}, {"all different", 100_000, upTo(4000, 1)}} {
		shapes := randomRequests(rand.New(rand.NewPCG(1, 0)), c.shapes, cpus, ram, c.disks)
		requests := make([]inventory.Request, 100_000)
		for i := range requests {
			requests[i] = shapes[i%len(shapes)]
			requests[i].Count = 1
		}
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				r, _ := Catalog{Propose: 12}.Round(requests)
				b.ReportMetric(100*(costOf(r.Rounded)/costOf(r.Exact)-1), "%waste")
			}
		})
	}
}
