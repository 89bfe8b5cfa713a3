package plan

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

const lastTick = MostMonths * ticksPerMonth

// course is the forecast of one measure, and the value in it that the inventory stands for. Nil is one that does not change.
type course struct {
	*trend.Forecast
	now float64
}

func (o *ForecastOptions) courseOf(series []trend.Point, now float64) *course {
	return &course{trend.New(series, MostMonths*daysPerMonth, o.Confidence), now}
}

func daysAt(tick int) float64 { return float64(tick) * daysPerMonth / ticksPerMonth }

// change is what is expected by a tick. It may be negative.
func (c *course) change(tick int) float64 {
	if c == nil || tick == 0 {
		return 0
	}
	return c.At(trend.Expected, daysAt(tick)) - c.now
}

// rise is the most that is added up to a tick. Room that is freed on the way is not counted on: the search needs a load that only rises.
func (c *course) rise(edge trend.Edge, tick int) float64 {
	if c == nil || tick <= 0 {
		return 0
	}
	const rounding = 1e-3
	if rise := c.MostBy(edge, daysAt(tick)) - c.now; rise > rounding {
		return rise
	}
	return 0
}

// firstTick is the first at which something that stays so is so. It is past lastTick if there is none.
func firstTick(is func(tick int) bool) int { return sort.Search(lastTick+1, is) }

// outlook is the future of a history. The guests boot along its expected course.
type outlook struct {
	source  string
	end     time.Time
	cut     string             // why the history starts no earlier
	courses map[string]*course // by measure
	pools   []poolCourse
	kinds   []pastKind
	// lead is the resource class that runs out first on that course. The others keep pace with it.
	lead    string
	ofGuest map[string]float64 // what a new guest takes on average
}

// growthByHistory forecasts each resource and each pool of Ceph on its own. Its guests come from followExpected.
func growthByHistory(cloud *inventory.Cloud, o *ForecastOptions) *growth {
	h, p := o.history, o.history.pastOf(cloud)
	out := &outlook{source: "imports", end: h.end(), kinds: p.kinds, courses: map[string]*course{}}
	g := &growth{source: "history", outlook: out}
	if h.byRecord() {
		out.source, out.cut = h.record.source, h.record.whyCut
	}
	if out.source == "trace" {
		g.warnings = p.startFrom(cloud)
	}
	for measure, series := range p.series {
		if measure != measureDisks && measure != measureVolumes {
			out.courses[measure] = o.courseOf(series, p.now[measure])
		}
	}
	if days := int(-h.start()); days < 28 {
		g.warnings = append(g.warnings, fmt.Sprintf("the history spans only %s, so its trend is rough", units.Count(days, "day")))
	}
	if !o.dataElsewhere {
		out.pools = poolCourses(cloud, o, p)
	}
	return g
}

// followExpected sets the guests and the data to come. left is what is spare today.
func (g *growth) followExpected(left []Leftover, horizon int) {
	out := g.outlook
	tick := max(out.findLead(left), horizon*ticksPerMonth)
	rises := map[string]float64{}
	for class, c := range out.courses {
		rises[class] = c.rise(trend.Expected, tick)
	}
	guests, lead := g.mix(out.kinds, rises, float64(tick)/ticksPerMonth), out.courses[out.lead]
	g.guests = func(months float64) float64 {
		if rises[out.lead] == 0 { // only rarer resources grow
			return guests * months * ticksPerMonth / float64(tick)
		}
		return guests * lead.rise(trend.Expected, int(math.Round(months*ticksPerMonth))) / rises[out.lead]
	}
	g.measured = func(months float64) (gb float64) {
		for _, pool := range out.pools {
			gb += pool.rise(trend.Expected, int(math.Round(months*ticksPerMonth)))
		}
		return gb
	}
	out.ofGuest = map[string]float64{}
	for class, rise := range rises {
		out.ofGuest[class] = rise / max(guests, 1e-9)
	}
}

func (h *history) end() time.Time {
	if h.byRecord() {
		return h.record.end
	}
	return dateOf(h.imports[len(h.imports)-1])
}

// startFrom makes the load that a trace ends with, and the inventory lacks, come at once.
func (p *past) startFrom(cloud *inventory.Cloud) (warnings []string) {
	listed := newPast()
	var kinds []int
	for _, guest := range cloud.Instances {
		if guest.Host != inventory.NoHost {
			kinds = append(kinds, listed.kindOf(guest.Spec))
		}
	}
	measures, amounts := listed.measure()
	load := make([]float64, len(measures))
	for _, kind := range kinds {
		addScaled(load, amounts[kind], 1)
	}
	if running := int(p.now[measureGuests]); running > len(kinds) {
		warnings = append(warnings, fmt.Sprintf("the trace ends with %s and the inventory has %d, so the others are taken to boot on the first day",
			units.Count(running, "guest"), len(kinds)))
	}
	for measure, now := range p.now {
		if p.now[measure] = 0; slices.Contains(measures, measure) {
			p.now[measure] = min(now, load[slices.Index(measures, measure)])
		}
	}
	return warnings
}

// findLead gives the tick at which the lead has used up what is spare, or the last.
func (out *outlook) findLead(left []Leftover) int {
	out.lead = inventory.MemoryMB
	soonest, most := lastTick, 0.0
	for _, l := range left {
		c := out.courses[l.Resource]
		if c == nil || l.Resource == inventory.DiskGB { // its measure has the disks on Ceph too
			continue
		}
		spare := float64(max(1, l.Spare))
		tick := min(lastTick, firstTick(func(tick int) bool { return c.rise(trend.Expected, tick) > spare }))
		if share := c.rise(trend.Expected, tick) / spare; tick < soonest || tick == soonest && share > most {
			out.lead, soonest, most = l.Resource, tick, share
		}
	}
	return soonest
}

// mix sets the kinds of guest that raise each resource by so much in so many months, and gives their number.
// The kinds that grow come in their proportions, and the usual ones make up what that lacks. But those that shrink free
// some of one resource and more of another. So a new guest takes a resource only as often as that resource's rise allows.
func (g *growth) mix(kinds []pastKind, rises map[string]float64, months float64) (total float64) {
	counts := make([]float64, len(kinds))
	sum := func(count func(i int) float64) map[string]float64 {
		sums := map[string]float64{}
		for i, kind := range kinds {
			for class, amount := range kind.takes {
				sums[class] += float64(count(i) * float64(amount))
			}
		}
		return sums
	}
	growing := func(i int) float64 { return float64(max(0, kinds[i].slope) * months) }
	usually := func(i int) float64 { return max(kinds[i].usual, 1e-3) }
	grown, usual := sum(growing), sum(usually)
	for i, kind := range kinds {
		lacking := 0.0
		for class := range kind.takes {
			lacking = max(lacking, roundShare((rises[class]-grown[class])/max(usual[class], 1e-9)))
		}
		counts[i] = growing(i) + float64(lacking*usually(i))
	}
	gross := sum(func(i int) float64 { return counts[i] })
	var numbers []float64
	for i, kind := range kinds {
		shares := map[string]float64{}
		for class := range kind.takes {
			if counts[i] > 0 && gross[class] > 0 {
				shares[class] = roundShare(rises[class] / gross[class])
			}
		}
		below := 0.0
		for _, share := range slices.Sorted(maps.Values(shares)) {
			if share <= below {
				continue
			}
			kept, spec := maps.Clone(kind.takes), kind.spec
			if maps.DeleteFunc(kept, func(class string, _ int64) bool { return shares[class] < share }); len(kept) < len(kind.takes) {
				spec = takingOnly(spec, kept)
			}
			number := float64(counts[i] * (share - below))
			g.kinds, numbers, total, below = append(g.kinds, inventory.Request{Spec: spec}), append(numbers, number), total+number, share
		}
	}
	slots := float64(max(10_000, 10*len(numbers)))
	for i, number := range numbers {
		g.kinds[i].Count = int(math.Round(number / total * slots))
	}
	g.kinds = slices.DeleteFunc(g.kinds, func(kind inventory.Request) bool { return kind.Count == 0 })
	g.order = interleave(g.kinds)
	return total
}

func roundShare(share float64) float64 { return math.Round(share*1e6) / 1e6 }

// after is the demand that is expected at a tick.
func (out *outlook) after(start ForecastMonth, tick int) ForecastMonth {
	moved := func(from int64, measures ...string) int64 {
		change := 0.0
		for _, measure := range measures {
			change += out.courses[measure].change(tick)
		}
		return max(0, from+int64(math.Round(change)))
	}
	return ForecastMonth{
		Guests: int(moved(int64(start.Guests), measureGuests)), VCPUs: moved(start.VCPUs, inventory.VCPU, inventory.PCPU), RAMMB: moved(start.RAMMB, inventory.MemoryMB),
	}
}

// pciAlias stands for a flavor's PCI devices, which are no resource class.
const pciAlias = "pci_passthrough:alias"

// resourcesOf is empty for a guest that Nova could not boot today.
func resourcesOf(spec inventory.Spec) map[string]int64 {
	demand, _ := spec.Demand()
	takes := demand.Total()
	if spec.Flavor.ExtraSpecs[pciAlias] != "" {
		takes[pciAlias] = 1
	}
	return takes
}

// takingOnly is a guest that may run where this one may, and takes only some of its resources.
func takingOnly(spec inventory.Spec, takes map[string]int64) inventory.Spec {
	classes := slices.Sorted(maps.Keys(takes))
	specs := map[string]string{}
	for key, value := range spec.Flavor.ExtraSpecs {
		if scope, _, _ := strings.Cut(key, ":"); slices.Contains([]string{"trait", "aggregate_instance_extra_specs", "capabilities", key}, scope) {
			specs[key] = value
		}
	}
	for _, class := range classes {
		switch class {
		case inventory.VCPU, inventory.MemoryMB, inventory.DiskGB:
		case inventory.PCPU:
			specs["hw:cpu_policy"] = "dedicated"
		case pciAlias:
			specs[pciAlias] = spec.Flavor.ExtraSpecs[pciAlias]
		default:
			specs["resources:"+class] = strconv.FormatInt(takes[class], 10)
		}
	}
	return inventory.Spec{Project: spec.Project, Zone: spec.Zone, Flavor: &inventory.Flavor{
		Name:  fmt.Sprintf("%s's worth of %s", spec.Flavor.Name, strings.Join(classes, " and ")),
		VCPUs: takes[inventory.VCPU] + takes[inventory.PCPU], RAMMB: takes[inventory.MemoryMB], DiskGB: takes[inventory.DiskGB], ExtraSpecs: specs,
	}}
}
