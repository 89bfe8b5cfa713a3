package crush

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestHashesAreCephs(t *testing.T) {
	if two, three := Hash(1, 2), hash3(1, 2, 3); two != 3079532188 || three != 1935332395 {
		t.Errorf("got %d and %d", two, three)
	}
}

func TestHashingInBlocksChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		var ids, got, want block
		for i := range ids {
			ids[i] = random.Uint32()
		}
		x, r := random.Uint32(), random.Uint32()
		hashBlock(x, r, &ids, &got, lanes)
		if hashEach(x, r, &ids, &want, lanes); got != want {
			t.Fatalf("x %d, r %d, ids %v: got %v, want %v", x, r, ids, got, want)
		}
	}
}

// The checksums are of the tables in Ceph 16.2.15, written as decimal lines.
func TestLogarithmTablesAreCephs(t *testing.T) {
	checksum := func(table []uint64) string {
		var text strings.Builder
		for _, entry := range table {
			fmt.Fprintln(&text, entry)
		}
		return fmt.Sprintf("%x", sha256.Sum256([]byte(text.String())))
	}
	if got := checksum(tables().fine[:]); got != "ebb8ea5eab414d8b84cf651e058f08606d3747a9b052009d1fa0cab179bfed4b" {
		t.Errorf("LL has the checksum %s", got)
	}
	if got := checksum(slices.Concat(tables().reciprocal[:], tables().coarse[:])); got != "27ada9157ba97c7a0595b04f64b942c4fadb7844c3677f437ad032a8d1a394de" {
		t.Errorf("RH and LH have the checksum %s", got)
	}
}

func TestMultiplyingDividesExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	weights := []Weight{1, 2, 3, One - 1, One, One + 1, math.MaxInt32}
	for range 100 {
		weights = append(weights, 1+Weight(random.Int32N(math.MaxInt32))>>random.IntN(31))
	}
	for _, weight := range weights {
		d := newDivisor(weight, 7)
		for u := range 1 << 16 {
			ln := tables().negativeLn(uint16(u))
			if got, want := d.draw(ln), ln/uint64(weight)<<indexBits|7; got != want {
				t.Fatalf("weight %d, hash %d: got %d, want %d", weight, u, got, want)
			}
		}
	}
}

func TestAClearLeadOutlastsAnyDivision(t *testing.T) {
	least := uint64(math.MaxUint64) // of the hashes that are clearLead or more behind
	for u := clearLead; u < 1<<16; u++ {
		least = min(least, tables().negativeLn(uint16(u-clearLead)))
		if ln := tables().negativeLn(uint16(u)); ln+math.MaxInt32 > least {
			t.Fatalf("hash %d has %d, and a lower one %d", u, ln, least)
		}
	}
}

func twoHosts() *Map {
	return &Map{
		Tunables: Optimal,
		Buckets: []Bucket{
			{-1, "default", "root", "straw2", []Item{{-2, 2 * One}, {-3, 2 * One}}},
			{-2, "a", "host", "straw2", []Item{{0, One}, {1, One}}},
			{-3, "b", "host", "straw2", []Item{{2, One}, {3, One}}},
			{-4, "unused", "root", "tree", []Item{{-4, One}, {-99, One}}},
		},
		Rules: []Rule{
			{0, "usual", []Step{{Op: "take", Item: -1}, {Op: "chooseleaf_firstn", Type: "host"}, {Op: "emit"}}},
			{1, "unused", []Step{{Op: "choosemsr"}}},
		},
	}
}

func TestOnlyWhatARuleReachesIsRefused(t *testing.T) {
	if _, err := twoHosts().Compile(0, 1, 2); err != nil {
		t.Fatal(err)
	}
	args := func(arg ChooseArg) func(*Map) {
		return func(m *Map) { m.ChooseArgs = map[int][]ChooseArg{-1: {arg}} }
	}
	for want, damage := range map[string]func(*Map){
		`bucket "a": novacalc runs straw2 and straw buckets, and this one is "uniform"`: func(m *Map) { m.Buckets[1].Alg = "uniform" },

		`the step "choosemsr"`:      func(m *Map) { m.Rules[0].Steps[1].Op = "choosemsr" },
		"choose_local_tries":        func(m *Map) { m.Tunables.ChooseLocalTries = 2 },
		"local_fallback_tries":      func(m *Map) { m.Tunables.ChooseLocalFallbackTries = 5 },
		"no rule 0":                 func(m *Map) { m.Rules = m.Rules[1:] },
		"no bucket -7":              func(m *Map) { m.Buckets[0].Items[0].ID = -7 },
		`"default" lies inside`:     func(m *Map) { m.Buckets[2].Items[0].ID = -1 },
		"two buckets with id -2":    func(m *Map) { m.Buckets[2].ID = -2 },
		"2147483647 is out of":      func(m *Map) { m.Buckets[1].Items[0].ID = None },
		"weighs 32768 or more":      func(m *Map) { m.Buckets[0].Items[0].Weight = 32768 * One },
		"attempts for one PG":       func(m *Map) { m.Rules[0].Steps[1].Num = math.MaxInt },
		"choose_total_tries is -1":  func(m *Map) { m.Tunables.ChooseTotalTries = -1 },
		"chooseleaf_vary_r is -1":   func(m *Map) { m.Tunables.ChooseleafVaryR = -1 },
		"names no type":             func(m *Map) { m.Rules[0].Steps[1].Type = "" },
		"has 1 weights for 2 items": args(ChooseArg{Bucket: -2, WeightSet: [][]Weight{{One}}}),
		"have 3 ids for 2 items":    args(ChooseArg{Bucket: -2, IDs: []int{1, 2, 3}}),
	} {
		m := twoHosts()
		damage(m)
		if _, err := m.Compile(0, 1, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDamagedMapsAreRefusedOrRun(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	numbers := []int{math.MinInt, math.MinInt32, -5, -3, -2, -1, 0, 1, 2, 3, 9, 300, MaxOSD, None, math.MaxInt}
	ops := strings.Fields(`take emit noop choose_firstn choose_indep chooseleaf_firstn chooseleaf_indep
		set_choose_tries set_chooseleaf_tries set_chooseleaf_vary_r set_chooseleaf_stable`)
	number := func() int { return numbers[random.IntN(len(numbers))] }
	kind := func() string { return []string{"osd", "host", "root", "rack"}[random.IntN(4)] }
	ran := 0
	for range 5000 {
		m := twoHosts()
		for range 3 {
			b, steps := &m.Buckets[random.IntN(3)], &m.Rules[0].Steps
			switch random.IntN(7) {
			case 0:
				b.Items = append(b.Items, Item{number(), Weight(number())})
			case 1:
				b.Items = b.Items[:random.IntN(len(b.Items)+1)]
			case 2:
				b.Alg, b.Type, m.Tunables.StrawCalcVersion = "straw", kind(), random.IntN(2)
			case 3:
				m.Tunables.ChooseTotalTries = number()
			default:
				*steps = slices.Insert(*steps, random.IntN(len(*steps)), Step{ops[random.IntN(len(ops))], number(), number(), kind()})
			}
		}
		size := 1 + random.IntN(4)
		if placer, err := m.Compile(0, 1, size); err == nil {
			ran++
			osds := placer.Chooser([]Weight{One, 0, One / 2}).Choose(random.Uint32())
			if placer.Allows(osds); len(osds) > size {
				t.Fatalf("%v gave %v for size %d", m, osds, size)
			}
		}
	}
	if ran < 500 {
		t.Errorf("only %d maps ran", ran)
	}
}
