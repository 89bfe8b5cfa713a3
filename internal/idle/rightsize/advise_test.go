package rightsize

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/nova"
)

const monday = 1740960000 // 2025-03-03 00:00 UTC

// record is a guest of 8 vCPUs and 16 GiB that uses 2 and 4,000 MiB, every five minutes.
func record(days float64, change func(n int, s *idle.Sample)) []idle.Sample {
	all := make([]idle.Sample, int(days*288))
	for n := range all {
		all[n] = idle.Sample{Time: monday + int64(n)*300, Values: idle.Values{idle.CPUIdle: 0.75}, Sizes: idle.Sizes{8, 16384, 4000, float32(math.NaN())}}
		if change != nil {
			change(n, &all[n])
		}
	}
	return all
}

func advise(t *testing.T, guests map[string][]idle.Sample) *Advice {
	t.Helper()
	advice, err := Advise(t.Context(), sourceOf(guests), DefaultWindow(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return advice
}

func TestWhatSamplesAdvise(t *testing.T) {
	nan := float32(math.NaN())
	used := func(from, to int, mb float32) func(int, *idle.Sample) {
		return func(n int, s *idle.Sample) {
			if n >= from && n < to {
				s.Sizes[idle.UsedRAMMB] = mb
			}
		}
	}
	// 2 / 0.8 is 2.5 vCPUs, and 4000 x 1.15 + 512 is 5112 MiB.
	shrunk, kept, cpuOnly := Size{3, 5120}, Size{8, 16384}, Size{3, 16384}
	for name, c := range map[string]struct {
		samples []idle.Sample
		want    Size
		reason  string
	}{
		"a week":         {record(7, nil), shrunk, ""},
		"160 hours":      {record(160.0/24, nil), shrunk, ""},
		"six days":       {record(6, nil), kept, "samples span 144 hours"},
		"a day":          {record(1, nil), kept, "samples span 24 hours"},
		"one reading":    {record(7, nil)[:1], kept, "one reading"},
		"two far apart":  {slices.Delete(record(7, nil), 1, 2015), kept, "only 2 of its last 168 hours"},
		"two days lost":  {slices.Delete(record(7, nil), 288, 3*288), kept, "only 120 of"},
		"one peak":       {record(7, used(9, 10, 8000)), Size{3, 10240}, ""},
		"an early peak":  {record(40, used(9, 10, 8000)), Size{3, 10240}, ""},
		"a small saving": {record(7, used(9, 10, 12500)), cpuOnly, ""},
		"no RAM":         {record(7, used(0, 9999, nan)), cpuOnly, "no reading of the RAM"},
		"RAM of zero":    {record(7, used(0, 9999, 0)), cpuOnly, "no reading of the RAM"},
		"RAM for a day":  {record(7, used(0, 6*288, nan)), cpuOnly, "RAM is left alone: samples span 24 hours"},
		"RAM as a share": {record(7, func(_ int, s *idle.Sample) { s.Sizes = idle.Sizes{8, 16384, nan, 0.5} }), Size{3, 10240}, ""},
		"full once":      {record(7, used(9, 10, 15000)), kept, "pressed for RAM"},
		"grown when full": {record(7, func(n int, s *idle.Sample) {
			if n < 2000 {
				s.Sizes[idle.RAMMB] = 4096
			}
		}), kept, "pressed for RAM"},
		"busy nightly": {record(7, func(n int, s *idle.Sample) {
			if n%288 < 24 {
				s.Values[idle.CPUIdle] = 0.05
			}
		}), kept, "pressed for CPU"},
	} {
		g := advise(t, map[string][]idle.Sample{name: c.samples}).Guests[0]
		if g.Size != c.want || !strings.Contains(g.Reason, c.reason) || (g.Reason == "") != (c.reason == "") {
			t.Errorf("%s: %v, %q; want %v, %q", name, g.Size, g.Reason, c.want, c.reason)
		}
	}
}

func TestShortLookAndStaleSamples(t *testing.T) {
	all := record(30, nil)
	guests := advise(t, map[string][]idle.Sample{"gone": all[:8*288], "month": all, "new": all[10*288:]}).Guests
	if gone, month, young := guests[0], guests[1], guests[2]; gone.Shrinks() || !strings.Contains(gone.Reason, "samples end on 2025-03-10") ||
		month.ShortLook || !month.Shrinks() || !young.ShortLook {
		t.Errorf("%+v", guests)
	}
}

func TestLoadIsThatOfTheBusiestHourTogether(t *testing.T) {
	busyAt := func(hour int) []idle.Sample {
		return record(7, func(n int, s *idle.Sample) {
			if n/12 == hour {
				s.Values[idle.CPUIdle] = 0.5
			}
		})
	}
	// Each peaks at 4 vCPUs and gets 5. Apart they reach 6 of 16 or 10, and together 8.
	for other, want := range map[int]Both[float64]{9: {0.375, 0.6}, 3: {0.5, 0.8}} {
		got := advise(t, map[string][]idle.Sample{"a": busyAt(3), "b": busyAt(other)}).CPUUtil
		if math.Abs(got.AsItIs-want.AsItIs) > 0.0011 || math.Abs(got.Rightsized-want.Rightsized) > 0.0011 {
			t.Errorf("got %v, want %v", *got, want)
		}
	}
}

func TestAdviceHoldsThePeakAndNeverGrows(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		now, level := Size{Amount(1 + random.IntN(64)), Amount(256 + random.IntN(1<<16))}, random.Float64()
		var busy, used float64
		g := advise(t, map[string][]idle.Sample{"a": record(7, func(_ int, s *idle.Sample) {
			s.Values[idle.CPUIdle] = 1 - level*random.Float64()
			s.Sizes = idle.Sizes{float32(now.VCPUs), float32(now.RAMMB), float32(level * random.Float64() * float64(now.RAMMB))}
			vcpus, mb := busyAndUsed(*s)
			busy, used = max(busy, vcpus), max(used, mb)
		})}).Guests[0]
		if g.VCPUs > now.VCPUs || g.RAMMB > now.RAMMB || float64(g.VCPUs) < busy || float64(g.RAMMB) < used {
			t.Errorf("%v with peaks of %v and %v gets %v", now, busy, used, g.Size)
		}
	}
}

func TestSizesSuitTheExtraSpecs(t *testing.T) {
	for specs, want := range map[string]Size{
		"hw:cpu_policy=dedicated":                                 {3, 5120},
		"hw:cpu_policy=dedicated hw:cpu_thread_policy=require":    {4, 5120},
		"hw:numa_nodes=2":                                         {4, 5120},
		"hw:numa_nodes=3":                                         {3, 6144},
		"hw:numa_nodes=2 hw:mem_page_size=2MB":                    {4, 5120},
		"hw:numa_nodes=2 hw:mem_page_size=1GB":                    {4, 6144},
		"hw:numa_nodes=2 hw:mem_page_size=large":                  {4, 6144},
		"hw:cpu_sockets=2 hw:cpu_threads=2":                       {4, 5120},
		"resources:PCPU=12":                                       {12, 5120},
		"resources:MEMORY_MB=24576":                               {3, 24576},
		"hw:cpu_policy=mixed hw:cpu_dedicated_mask=0-1":           {12, 5120},
		"hw:numa_nodes=1 hw:numa_cpus.0=0-11 hw:numa_mem.0=24576": {12, 24576},
	} {
		spec := nova.Spec{VCPUs: 12, RAMMB: 24576, ExtraSpecs: map[string]string{}}
		for pair := range strings.FieldsSeq(specs) {
			key, value, _ := strings.Cut(pair, "=")
			spec.ExtraSpecs[key] = value
		}
		if got := allowed(spec, Size{3, 5120}); got != want {
			t.Errorf("%s: got %v, want %v", specs, got, want)
		}
	}
}

func TestANamesakeDoesNotHideThePeak(t *testing.T) {
	var both []idle.Sample
	for _, usedMB := range []float32{6000, 200} {
		for at := int64(0); at < 7*day; at += hour {
			both = append(both, idle.Sample{Time: at, Values: idle.Values{0.9}, Sizes: idle.Sizes{4, 32768, usedMB}})
		}
	}
	advice, err := Advise(t.Context(), sourceOf(map[string][]idle.Sample{"web": both}), DefaultWindow(), nil)
	if err != nil || advice.Guests[0].RAMMB != 8192 { // 6000 x 1.15 + 512 is 7412
		t.Errorf("got %+v, %v", advice, err)
	}
}
