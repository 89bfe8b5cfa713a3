package replay

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

var epoch = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func traceOf(t *testing.T, cloud *inventory.Cloud, text string) *trace.Trace {
	t.Helper()
	read, err := trace.Read(inventory.File{Name: "trace.csv", Data: strings.NewReader(text)}, cloud, units.AnyOrder)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// life is a guest from one minute to another. It is never deleted if until is below 0.
type life struct{ vcpus, ramGB, from, until int }

func randomLives(seed uint64, count int) (lives []life) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		l := life{1 << random.IntN(4), []int{1, 2, 3, 7, 14, 28}[random.IntN(6)], random.IntN(count / 2), -1}
		if random.IntN(12) > 0 {
			l.until = l.from + random.IntN(15)
		}
		lives = append(lives, l)
	}
	if seed%2 == 0 {
		slices.SortStableFunc(lives, func(a, b life) int { return a.from - b.from })
	}
	return lives
}

func csvOf(lives []life) string {
	at := func(minute int) string {
		if minute < 0 {
			return ""
		}
		return epoch.Add(time.Duration(minute) * time.Minute).Format(time.RFC3339)
	}
	var text strings.Builder
	text.WriteString("name,vcpus,ram_gb,created,deleted\n")
	for i, l := range lives {
		fmt.Fprintf(&text, "vm-%d,%d,%d,%s,%s\n", i%50, l.vcpus, l.ramGB, at(l.from), at(l.until))
	}
	return text.String()
}

const hostRAMGB, hostVCPUs = 32, 24

// byRAM has like hosts that are weighed by RAM alone: spread with the multiplier 1, and packed with -1.
func byRAM(t *testing.T, hosts, multiplier int) *inventory.Cloud {
	return testcloud.Load(t,
		fmt.Sprintf("hosts: [{name: h, count: %d, ram_gb: %d, cores: %d, reserved_host_memory_mb: 0, cpu_allocation_ratio: 1, ram_allocation_ratio: 1}]", hosts, hostRAMGB, hostVCPUs),
		fmt.Sprintf("[filter_scheduler]\nweight_classes = nova.scheduler.weights.ram.RAMWeigher\nram_weight_multiplier = %d", multiplier), "")
}

type plainResult struct {
	Refused, RefusedGB int
	Peak               Use
	FreeGB             []int // at each refusal
}

// plainReplay is byRAM's replay by arithmetic alone.
func plainReplay(lives []life, hosts, multiplier int) (r plainResult) {
	lives = slices.SortedStableFunc(slices.Values(lives), func(a, b life) int { return a.from - b.from })
	on := make([][]life, hosts)
	for _, next := range lives {
		best, bestFree, allFree, use := -1, 0, 0, Use{1, Room{int64(next.vcpus), int64(next.ramGB) * 1024}}
		for h := range on {
			on[h] = slices.DeleteFunc(on[h], func(l life) bool { return l.until >= 0 && l.until <= next.from })
			ram, vcpus := hostRAMGB, hostVCPUs
			for _, l := range on[h] {
				ram, vcpus = ram-l.ramGB, vcpus-l.vcpus
				use = Use{use.Guests + 1, Room{use.VCPUs + int64(l.vcpus), use.RAMMB + int64(l.ramGB)*1024}}
			}
			if allFree += ram; ram >= next.ramGB && vcpus >= next.vcpus && (best < 0 || multiplier*ram > multiplier*bestFree) {
				best, bestFree = h, ram
			}
		}
		if best < 0 {
			r.Refused, r.RefusedGB, r.FreeGB = r.Refused+1, r.RefusedGB+next.ramGB, append(r.FreeGB, allFree)
			continue
		}
		on[best], r.Peak = append(on[best], next), r.Peak.atLeast(use)
	}
	return r
}

func TestRunEqualsAPlainReplay(t *testing.T) {
	refused := 0
	for seed := range uint64(16) {
		lives, hosts, multiplier := randomLives(seed, 600), 4+int(seed)*2, 1-int(seed&2)
		cloud := byRAM(t, hosts, multiplier)
		r := must(Run(t.Context(), cloud, traceOf(t, cloud, csvOf(lives)), scheduler.Options{}))
		got := plainResult{r.Refused, int(r.RefusedRAMMB / 1024), r.Peak.Use, nil}
		for _, refusal := range r.Refusals {
			got.FreeGB = append(got.FreeGB, int(refusal.Free.RAMMB/1024))
		}
		if diff := cmp.Diff(plainReplay(lives, hosts, multiplier), got); diff != "" {
			t.Errorf("seed %d (-plain +ours):\n%s", seed, diff)
		}
		if want := plainReplay(lives, len(lives), multiplier).Peak; r.Demand.Use != want {
			t.Errorf("seed %d: the demand is %v, not %v", seed, r.Demand.Use, want)
		}
		if whole := r.Periods(1)[0]; whole.Counts != r.Counts || whole.Use != r.Peak.Use || r.Boots != len(lives) || len(r.Series) > MostPeriods {
			t.Errorf("seed %d: %d periods add up to %+v, and the whole is %+v", seed, len(r.Series), whole, r.Counts)
		}
		refused += r.Refused
	}
	if refused < 100 {
		t.Errorf("only %d refusals were compared", refused)
	}
}

func TestSizeIsTheFewestThatServeWithoutLuck(t *testing.T) {
	lucky := 0
	for seed := range uint64(24) {
		lives, present, multiplier := randomLives(seed, 200), 1+int(seed&4)*10, 1-int(seed&2)
		cloud := byRAM(t, present, multiplier)
		r := must(Size(t.Context(), cloud, traceOf(t, cloud, csvOf(lives)), Nodes{Like: cloud.Hosts[0]}, scheduler.Options{}))
		first := 1
		for plainReplay(lives, first, multiplier).Refused > 0 {
			first++
		}
		fewest := first
		for hosts := first; hosts <= fewest+3 && (first > present || hosts <= present); hosts++ {
			if plainReplay(lives, hosts, multiplier).Refused > 0 {
				fewest = hosts + 1
			}
		}
		var wantLucky *int
		if fewest > first {
			wantLucky, lucky = &first, lucky+1
		}
		if !cmp.Equal(r.Lucky, wantLucky) {
			t.Errorf("seed %d: %d hosts serve first and %d for good, but: %+v", seed, first, fewest, r.Sizing)
		}
		peak := plainReplay(lives, fewest, multiplier).Peak
		bound := int(max((peak.RAMMB/1024+hostRAMGB-1)/hostRAMGB, (peak.VCPUs+hostVCPUs-1)/hostVCPUs))
		if *r.Needed != fewest || *r.Add != max(0, fewest-present) || r.LowerBound != bound || !r.Proved || r.ShortHosts != fewest-1 || r.Refused > 0 {
			t.Errorf("seed %d: %d hosts are needed (%+v), not %d with a bound of %d", seed, *r.Needed, r.Sizing, fewest, bound)
		}
	}
	if lucky == 0 {
		t.Error("no trace was served by luck")
	}
}

// A long trace is only bracketed: the answer must serve, and one fewer must refuse.
func TestBracketEndsAtAnEdge(t *testing.T) {
	for seed := range uint64(4) {
		lives, cloud := randomLives(seed, 1500), byRAM(t, 1, 1)
		f := must(newFleet(newSetup(cloud, traceOf(t, cloud, csvOf(lives)), scheduler.Options{}), Nodes{Like: cloud.Hosts[0]}))
		hosts := *must(f.fewest(t.Context())).needed()
		if plainReplay(lives, hosts, 1).Refused > 0 || plainReplay(lives, hosts-1, 1).Refused == 0 {
			t.Errorf("seed %d: %d hosts are no edge", seed, hosts)
		}
	}
}

func TestSearchDoesNotSeeTheLaterPart(t *testing.T) {
	lives, cloud := randomLives(2, 400), byRAM(t, 2, 1)
	search := func() *Search {
		return must(SearchWeights(t.Context(), cloud, traceOf(t, cloud, csvOf(lives)), Nodes{}, scheduler.Options{}))
	}
	before := search()
	cut := int(before.SplitAt.Sub(epoch).Minutes())
	earlier := slices.DeleteFunc(slices.Clone(lives), func(l life) bool { return l.from >= cut })
	later := slices.DeleteFunc(slices.Clone(lives), func(l life) bool { return l.until >= 0 && l.until < cut })
	if before.Found == nil || before.Found.Multipliers[ramMultiplier] >= 0 {
		t.Fatalf("packing was not found: %+v", before)
	}
	for _, claim := range []struct {
		lives             []life
		hosts, multiplier int
	}{{earlier, *before.Present.Earlier, 1}, {earlier, *before.Found.Earlier, -1}, {later, *before.Present.Later, 1}, {later, *before.Found.Later, -1}} {
		if plainReplay(claim.lives, claim.hosts, claim.multiplier).Refused > 0 || plainReplay(claim.lives, claim.hosts-1, claim.multiplier).Refused == 0 {
			t.Errorf("%d hosts are no edge for %d guests with the multiplier %d", claim.hosts, len(claim.lives), claim.multiplier)
		}
	}
	// Guests that each fill a host need as many under any weights, once the others are gone.
	for i := range lives {
		if l := &lives[i]; l.from >= cut {
			*l = life{1, hostRAMGB, l.from, -1}
		} else if l.until < 0 || l.until > cut {
			l.until = cut
		}
	}
	after := search()
	if !cmp.Equal(after.Found.Multipliers, before.Found.Multipliers) || *after.Found.Earlier != *before.Found.Earlier {
		t.Errorf("another later part changed what was found, from %+v to %+v", before.Found, after.Found)
	}
	if want := len(lives) - len(earlier); after.Holds || after.Snippet != "" || *after.Found.Later != want || *after.Present.Later != want {
		t.Errorf("both settings need %d hosts, but: %+v", want, after)
	}
}

func TestLimitIsTheEnginesOwn(t *testing.T) {
	limits := map[string]bool{}
	for seed := range uint64(10) {
		cloud := testcloud.Random(t, seed, 6)
		p := must(newSetup(cloud, &trace.Trace{}, scheduler.Options{}).newPlayer())
		r, random := newRefusals(p), rand.New(rand.NewPCG(seed, 0))
		for range 300 {
			shape := must(p.Shape(cloud.Requests[random.IntN(len(cloud.Requests))].Spec))
			if p.Boot(shape, "") != nil {
				continue
			}
			got, want := r.limit(shape), p.Refuse(shape).Limit()
			if limits[want] = true; got != want {
				t.Fatalf("seed %d, flavor %s: limited by %s, not %s", seed, shape.Flavor.Name, got, want)
			}
		}
	}
	if len(limits) < 5 {
		t.Errorf("only these limits were met: %v", limits)
	}
}
