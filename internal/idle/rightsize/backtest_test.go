package rightsize

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/idle/samples"
)

var traces = flag.String("traces", "", "folders of Bitbrains traces for TestBacktest, separated by commas")

// A trial is one guest's week, and what it used in the next.
type trial struct {
	now                  Size
	ours                 Size
	cpu, ram             []float64 // sorted
	dailyCPU, dailyRAM   [7]float64
	cpuByDay             [7][]float64
	pairsCPU, pairsRAM   []float64 // peaks of ten minutes, sorted
	nextPeakMB, nextBusy float64   // the latter at percentile 99
}

func percentile(sorted []float64, share float64) float64 {
	return sorted[max(int(math.Ceil(share*float64(len(sorted))))-1, 0)]
}

// decayed is a percentile in which a day weighs half as much as the next.
func decayed(days [7][]float64, share float64) float64 {
	var all [][2]float64
	var total float64
	for d, values := range days {
		for _, value := range values {
			all, total = append(all, [2]float64{value, float64(int(1) << d)}), total+float64(int(1)<<d)
		}
	}
	slices.SortFunc(all, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	left := share * total
	for _, entry := range all {
		if left -= entry[1]; left <= 0 {
			return entry[0]
		}
	}
	return 0
}

// projected is the higher of the peak and the daily peaks' straight line a week on.
func projected(daily [7]float64) float64 {
	var mean, slope float64
	for d, peak := range daily {
		mean, slope = mean+peak/7, slope+float64(d-3)*peak/28
	}
	return max(slices.Max(daily[:]), mean+10*slope)
}

func busyAndUsed(s idle.Sample) (vcpus, mb float64) {
	return (1 - s.Values[idle.CPUIdle]) * float64(s.Sizes[idle.VCPUs]), float64(s.Sizes[idle.UsedRAMMB])
}

func sourceOf(guests map[string][]idle.Sample) idle.Source {
	return func(_ context.Context, window idle.Window, visit func(*idle.History)) ([]string, error) {
		for name, all := range guests {
			history := idle.NewHistory(idle.Guest{Name: name}, window)
			history.Add(all...)
			visit(history)
		}
		return nil, nil
	}
}

func newTrial(t *testing.T, start int64, past, next []idle.Sample) *trial {
	advice, err := Advise(t.Context(), sourceOf(map[string][]idle.Sample{"guest": past}), DefaultWindow(), nil)
	if err != nil {
		t.Fatal(err)
	}
	x := &trial{now: advice.Guests[0].Now, ours: advice.Guests[0].Size}
	for i, sample := range past {
		busy, used := busyAndUsed(sample)
		d := (sample.Time - start) / day
		x.cpu, x.ram, x.cpuByDay[d] = append(x.cpu, busy), append(x.ram, used), append(x.cpuByDay[d], busy)
		x.dailyCPU[d], x.dailyRAM[d] = max(x.dailyCPU[d], busy), max(x.dailyRAM[d], used)
		if i%2 == 1 {
			x.pairsCPU, x.pairsRAM = append(x.pairsCPU, max(busy, x.cpu[i-1])), append(x.pairsRAM, max(used, x.ram[i-1]))
		}
	}
	var nextCPU []float64
	for _, sample := range next {
		busy, used := busyAndUsed(sample)
		nextCPU, x.nextPeakMB = append(nextCPU, busy), max(x.nextPeakMB, used)
	}
	for _, values := range [][]float64{x.cpu, x.ram, x.pairsCPU, x.pairsRAM, nextCPU} {
		slices.Sort(values)
	}
	x.nextBusy = percentile(nextCPU, 0.99)
	return x
}

// readTrials cuts a folder's traces into weeks from Monday 00:00 CEST, and pairs those with 160 hours of data.
func readTrials(t *testing.T, dir string) (trials []*trial) {
	paths := []string{dir}
	if _, err := os.Stat(filepath.Join(dir, "past")); err == nil {
		paths = []string{filepath.Join(dir, "past"), filepath.Join(dir, "future")}
	}
	const week, firstMonday = 7 * day, 4*day - 2*hour
	_, err := samples.Files(paths, nil)(t.Context(), idle.Window{Hours: idle.MostHours, Sizes: true}, func(history *idle.History) {
		weeks, hours := map[int64][]idle.Sample{}, map[int64]map[int64]bool{}
		for _, sample := range history.Samples() {
			if w := (sample.Time - firstMonday) / week; sample.Has(idle.CPUIdle) && sample.Sizes[idle.RAMMB] > 0 {
				if weeks[w] = append(weeks[w], sample); hours[w] == nil {
					hours[w] = map[int64]bool{}
				}
				hours[w][sample.Time/hour] = true
			}
		}
		for _, w := range slices.Sorted(maps.Keys(weeks)) {
			if len(hours[w]) >= 160 && len(hours[w+1]) >= 160 {
				trials = append(trials, newTrial(t, firstMonday+w*week, weeks[w], weeks[w+1]))
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return trials
}

// A method gives vCPUs and MiB.
type method struct {
	name string
	size func(*trial) (vcpus, ramMB float64)
}

// settled gives a peer's rule our rounding, floors and least saving.
func settled(name string, need func(*trial) (float64, float64)) method {
	return method{name, func(x *trial) (float64, float64) {
		vcpus, ramMB := need(x)
		return float64(settleVCPUs(vcpus, x.now.VCPUs)), float64(settleRAM(ramMB, x.now.RAMMB))
	}}
}

func methods() []method {
	peaks := func(x *trial) (float64, float64) { return slices.Max(x.cpu) / 0.8, slices.Max(x.ram) / 0.8 }
	return []method{
		{"novacalc", func(x *trial) (float64, float64) { return float64(x.ours.VCPUs), float64(x.ours.RAMMB) }},
		{"peak / 0.8, unrounded", func(x *trial) (float64, float64) {
			vcpus, ramMB := peaks(x)
			return min(vcpus, float64(x.now.VCPUs)), min(ramMB, float64(x.now.RAMMB))
		}},
		settled("peak / 0.8", peaks),
		settled("AWS Compute Optimizer", func(x *trial) (float64, float64) { return percentile(x.cpu, 0.995) / 0.8, slices.Max(x.ram) / 0.8 }),
		settled("Azure Migrate", func(x *trial) (float64, float64) {
			return 1.3 * percentile(x.pairsCPU, 0.95), 1.3 * percentile(x.pairsRAM, 0.95)
		}),
		settled("Kubernetes VPA", func(x *trial) (float64, float64) {
			var peaks [7][]float64
			for d, peak := range x.dailyRAM {
				peaks[d] = []float64{peak}
			}
			return 1.15 * decayed(x.cpuByDay, 0.9), 1.15 * decayed(peaks, 0.9)
		}),
		settled("Aria Operations, roughly", func(x *trial) (float64, float64) { return projected(x.dailyCPU), projected(x.dailyRAM) }),
	}
}

// outcome is what a method did to some guests.
type outcome struct{ vcpus, ramMB, freedVCPUs, freedMB, shortOfCPU, shortOfRAM float64 }

func (m method) judge(x *trial) outcome {
	vcpus, ramMB := m.size(x)
	o := outcome{vcpus: float64(x.now.VCPUs), ramMB: float64(x.now.RAMMB)}
	o.freedVCPUs, o.freedMB = o.vcpus-vcpus, o.ramMB-ramMB
	if o.freedVCPUs > 0 && x.nextBusy > vcpus {
		o.shortOfCPU = 1
	}
	if o.freedMB > 0 && x.nextPeakMB > ramMB {
		o.shortOfRAM = 1
	}
	return o
}

func sum(all []outcome, which []int) (s outcome) {
	for _, i := range which {
		o := all[i]
		s = outcome{s.vcpus + o.vcpus, s.ramMB + o.ramMB, s.freedVCPUs + o.freedVCPUs, s.freedMB + o.freedMB, s.shortOfCPU + o.shortOfCPU, s.shortOfRAM + o.shortOfRAM}
	}
	return s
}

func (o outcome) meetsAim(peer outcome) bool {
	return 3*o.shortOfRAM <= peer.shortOfRAM && o.freedMB >= 0.75*peer.freedMB
}

// TestBacktest gives the figures of docs/figures.md.
func TestBacktest(t *testing.T) {
	if *traces == "" {
		t.Skip("give -traces DIR")
	}
	var trials []*trial
	for dir := range strings.SplitSeq(*traces, ",") {
		trials = append(trials, readTrials(t, dir)...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	all, n := random.Perm(len(trials)), float64(len(trials))
	table := fmt.Sprintf("%d pairs of weeks\n| Rule | RAM freed | Short of RAM | vCPUs freed | Short of CPU |\n", len(trials))
	var outcomes [][]outcome
	for _, m := range methods() {
		var each []outcome
		for _, x := range trials {
			each = append(each, m.judge(x))
		}
		s := sum(each, all)
		outcomes = append(outcomes, each)
		table += fmt.Sprintf("| %s | %.1f%% | %.1f%% (%.0f) | %.1f%% | %.1f%% |\n",
			m.name, 100*s.freedMB/s.ramMB, 100*s.shortOfRAM/n, s.shortOfRAM, 100*s.freedVCPUs/s.vcpus, 100*s.shortOfCPU/n)
	}
	for _, guests := range []int{60, 200, 440} {
		var held [3]int
		for draw := 0; draw < 1000 && guests < len(trials); draw++ {
			some := random.Perm(len(trials))[:guests]
			for peer := 1; peer <= 2; peer++ {
				if sum(outcomes[0], some).meetsAim(sum(outcomes[peer], some)) {
					held[peer]++
				}
			}
		}
		if guests < len(trials) {
			table += fmt.Sprintf("Of 1000 draws of %d, both aims hold in %d against peak / 0.8 unrounded, and in %d rounded.\n", guests, held[1], held[2])
		}
	}
	if t.Log(table); !sum(outcomes[0], all).meetsAim(sum(outcomes[1], all)) {
		t.Error("the aim is a third as many short of RAM as under peak / 0.8, with three quarters of its saving")
	}
}
