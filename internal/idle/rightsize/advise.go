// Package rightsize advises a smaller size for each guest from its samples, and applies the advice to a cloud.
package rightsize

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/inventory"
)

// DefaultWindow is long enough to hold the end of a quarter.
func DefaultWindow() idle.Window { return idle.Window{Hours: 93 * 24} }

// Amount is a number of vCPUs or MiB. 0 is unknown, and null in JSON.
type Amount int64

// MarshalJSON writes an unknown amount as null.
func (a Amount) MarshalJSON() ([]byte, error) {
	if a == 0 {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(a), 10), nil
}

// Size is a guest's vCPUs and RAM.
type Size struct {
	VCPUs Amount `json:"vcpus"`
	RAMMB Amount `json:"ram_mb"`
}

// Total is the sum of some guests' sizes.
type Total struct {
	VCPUs int64 `json:"vcpus"`
	RAMMB int64 `json:"ram_mb"`
}

func (t *Total) add(size Size, count int) {
	t.VCPUs, t.RAMMB = t.VCPUs+int64(size.VCPUs)*int64(count), t.RAMMB+int64(size.RAMMB)*int64(count)
}

// Freed is the allocation that rightsizing gives back, also as shares of the present one.
type Freed struct {
	Total
	VCPUsShare float64 `json:"vcpus_share"`
	RAMShare   float64 `json:"ram_share"`
}

func freed(now, then Total) Freed {
	f := Freed{Total: Total{now.VCPUs - then.VCPUs, now.RAMMB - then.RAMMB}}
	f.VCPUsShare, f.RAMShare = rounded(float64(f.VCPUs)/float64(max(now.VCPUs, 1))), rounded(float64(f.RAMMB)/float64(max(now.RAMMB, 1)))
	return f
}

func rounded(value float64) float64 { return math.Round(value*1e4) / 1e4 }

// Guest is the advice for one guest. Its Size is the advised one, and never above Now.
type Guest struct {
	idle.Guest
	Size
	Now Size `json:"now"`
	// These are nil where the samples are no ground for advice.
	PeakVCPUs *float64 `json:"peak_vcpus"`
	MeanVCPUs *float64 `json:"mean_vcpus"`
	PeakRAMMB *float64 `json:"peak_ram_mb"`
	Hours     int      `json:"hours"`      // clock hours with a sample
	ShortLook bool     `json:"short_look"` // the advice rests on less than a month
	Pressed   []string `json:"pressed"`    // CPU or RAM, where it ran against its size
	Reason    string   `json:"reason"`     // why it keeps vCPUs or RAM whatever its peak
}

// Shrinks reports whether the advised size is another than the present one.
func (g *Guest) Shrinks() bool { return g.Size != g.Now }

// Advice is a size for each guest. Its JSON is a stored format.
type Advice struct {
	Version   int    `json:"version"`
	Rule      string `json:"rule"`
	ShortLook bool   `json:"short_look"` // of any guest
	Advised   int    `json:"advised"`    // the guests with enough samples
	Shrunk    int    `json:"shrunk"`
	Now       Total  `json:"now"`
	Freed     Freed  `json:"freed"`
	// PeakFactor is the CPU use of all the guests together in their busiest hour, over their mean.
	PeakFactor float64 `json:"peak_factor"`
	// CPUUtil is how busy the vCPUs of the advised guests are in that hour. It is nil if there are none.
	CPUUtil  *Both[float64] `json:"cpu_util"`
	Guests   []Guest        `json:"guests"`
	Warnings []string       `json:"-"`
}

// Both holds a figure for the guests as they are, and rightsized.
type Both[T any] struct {
	AsItIs     T `json:"as_it_is"`
	Rightsized T `json:"rightsized"`
}

// adviser holds what Advise learns as it visits the guests.
type adviser struct {
	listed   *listing
	visited  []visited
	busy     map[int64]float64 // vCPUs of all advised guests, by hour
	newest   int64
	warnings diag.Warnings
}

type visited struct {
	Guest
	last int64
}

// Advise gives each guest of the source a size. The cloud may be nil; it
// gives the sizes that the samples lack, and the extra specs that a size must suit.
func Advise(ctx context.Context, source idle.Source, window idle.Window, cloud *inventory.Cloud) (*Advice, error) {
	a := adviser{listed: list(cloud), busy: map[int64]float64{}}
	window.Sizes, window.Earlier = true, false
	warnings, err := source(ctx, window, a.visit)
	if err != nil {
		return nil, err
	}
	advice := &Advice{Guests: []Guest{}, PeakFactor: 1}
	var mean, busiest float64
	ids := map[string]bool{}
	a.visited = append(a.visited, a.listed.unsampled()...)
	slices.SortStableFunc(a.visited, func(x, y visited) int { return x.Compare(y.Guest.Guest) })
	for _, v := range a.visited {
		if v.MeanVCPUs != nil {
			mean += *v.MeanVCPUs
		}
		if v.MeanVCPUs != nil && a.newest-v.last > 7*day {
			v.Guest = Guest{Guest: v.Guest.Guest, Size: v.Now, Now: v.Now, Hours: v.Hours,
				Reason: "samples end on " + time.Unix(v.last, 0).UTC().Format(time.DateOnly) + ", over a week before the others'"}
		}
		if ids[v.ID] {
			a.warnings.About(v.Name, "these guests share an id with another, and count twice in the totals: {}")
		}
		ids[v.ID], advice.Guests = v.ID != "", append(advice.Guests, v.Guest)
	}
	for _, busy := range a.busy {
		busiest = max(busiest, busy)
	}
	if mean > 0 {
		advice.PeakFactor = max(rounded(busiest/mean), 1)
	}
	advice.Warnings = append(warnings, a.warnings.Lines()...)
	advice.summarise()
	return advice, nil
}

func (a *adviser) visit(history *idle.History) {
	samples := history.Samples()
	g := Guest{Guest: history.Guest, Now: sampledSize(samples)}
	spec := a.listed.spec(g.Guest, &a.warnings)
	if spec != nil {
		g.Now = Size{cmp.Or(g.Now.VCPUs, sizeOf(spec).VCPUs), cmp.Or(g.Now.RAMMB, sizeOf(spec).RAMMB)}
		if seesRAM(g.Now.RAMMB, sizeOf(spec).RAMMB) {
			g.Now.RAMMB = sizeOf(spec).RAMMB
		}
	}
	u := measure(samples, g.Now)
	g.advise(&u)
	if spec != nil && g.Now == sizeOf(spec) {
		if size := allowed(spec.Nova(), g.Size); size != g.Size {
			g.Size = size
			g.because("its extra specs allow no smaller size")
		}
	}
	if g.MeanVCPUs != nil {
		for _, h := range u.hourly {
			a.busy[h.period] += h.value()
		}
		if u.cpu.isCoarse() {
			a.warnings.About(g.Name, "samples that are far apart flatten peaks, and the rule was tested on 5-minute ones: {}")
		}
	}
	a.newest, a.visited = max(a.newest, u.cpu.last), append(a.visited, visited{g, u.cpu.last})
}

// seesRAM reports whether a guest of this flavor may report that much RAM: its kernel keeps some back.
func seesRAM(seenMB, flavorMB Amount) bool {
	return seenMB <= flavorMB && float64(seenMB) >= 0.85*float64(flavorMB)
}

func (g *Guest) because(reason string) { g.Reason = strings.TrimPrefix(g.Reason+"; "+reason, "; ") }

func (g *Guest) advise(u *usage) {
	g.Size, g.Hours = g.Now, u.cpu.hours
	if g.Reason = u.cpu.tooLittle(); g.Reason != "" {
		return
	}
	if g.Now.VCPUs == 0 {
		g.Reason = "its present size is unknown"
		return
	}
	g.ShortLook, g.Pressed = u.cpu.isShortLook(), u.pressed()
	g.PeakVCPUs, g.MeanVCPUs = new(rounded(u.cpu.peak)), new(rounded(u.cpu.sum/float64(u.cpu.readings)))
	switch tooLittle := u.ram.tooLittle(); {
	case g.Now.RAMMB == 0:
		g.because("its present RAM is unknown")
	case u.ram.peak == 0:
		g.because("no reading of the RAM in use, so RAM is left alone")
	case tooLittle != "":
		g.because("RAM is left alone: " + tooLittle)
	default:
		g.PeakRAMMB, g.ShortLook = new(math.Ceil(u.ram.peak)), g.ShortLook || u.ram.isShortLook()
	}
	// A guest that lacks RAM waits for its disks, and one that lacks CPU takes on less work, so the other reading is too low.
	if g.Pressed != nil {
		g.because("pressed for " + strings.Join(g.Pressed, " and "))
		return
	}
	if g.VCPUs = advisedVCPUs(u.cpu.peak, g.Now.VCPUs); g.PeakRAMMB != nil {
		g.RAMMB = advisedRAM(u.ram.peak, g.Now.RAMMB)
	}
}

// summarise fills in what follows from the guests.
func (a *Advice) summarise() {
	*a = Advice{Version: version, Rule: cmp.Or(a.Rule, Rule), PeakFactor: a.PeakFactor, Guests: a.Guests, Warnings: a.Warnings}
	var then Total
	var load cpuLoad
	for i := range a.Guests {
		g := &a.Guests[i]
		a.Now.add(g.Now, 1)
		then.add(Size{min(g.VCPUs, g.Now.VCPUs), min(g.RAMMB, g.Now.RAMMB)}, 1)
		if g.Shrinks() {
			a.Shrunk++
		}
		if g.MeanVCPUs != nil {
			a.Advised, a.ShortLook = a.Advised+1, a.ShortLook || g.ShortLook
			load.add(*g.MeanVCPUs*a.PeakFactor, int64(g.Now.VCPUs), int64(g.VCPUs))
		}
	}
	if a.Freed = freed(a.Now, then); load.vcpus.AsItIs > 0 {
		a.CPUUtil = new(load.util())
	}
}

// cpuLoad sums the work of guests, which stays the same when they have fewer vCPUs.
type cpuLoad struct {
	busy  float64
	vcpus Both[int64]
}

func (l *cpuLoad) add(busy float64, now, then int64) {
	l.busy, l.vcpus = l.busy+busy, Both[int64]{l.vcpus.AsItIs + now, l.vcpus.Rightsized + then}
}

func (l *cpuLoad) util() Both[float64] {
	of := func(vcpus int64) float64 { return min(float64(roundUp(1000*l.busy/float64(max(vcpus, 1))))/1000, 1) }
	return Both[float64]{of(l.vcpus.AsItIs), of(l.vcpus.Rightsized)}
}
