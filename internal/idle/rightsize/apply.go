package rightsize

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// Comparison is a cloud as it is and rightsized. The calculator's CPU ratio rests on measured load in both.
type Comparison struct {
	Clouds    Both[*inventory.Cloud] `json:"-"`
	Guests    int                    `json:"guests"`   // running and requested
	Measured  int                    `json:"measured"` // of those
	Shrunk    int                    `json:"shrunk"`
	ShortLook bool                   `json:"short_look"`
	Totals    Both[Total]            `json:"totals"`
	Freed     Freed                  `json:"freed"`
	// CPUUtil is how busy the calculator takes a shared vCPU to be. LoadMeasured says that it comes from the samples.
	CPUUtil      Both[float64] `json:"cpu_util"`
	LoadMeasured bool          `json:"load_measured"`
	// RatioTooHigh names the hosts whose own CPU ratio is above the calculator's for the rightsized guests.
	RatioTooHigh []string `json:"ratio_too_high"`
	Warnings     []string `json:"-"`
}

// change is what the advice says of one guest of the cloud.
type change struct {
	Size
	busy float64 // vCPUs in the busiest hour; negative if not measured
}

// applier holds what Apply works out, guest by guest.
type applier struct {
	*Comparison
	cloud    *inventory.Cloud
	running  map[int]change
	asked    map[int]map[int]change // by request, and guest of it
	flavors  map[resized]*inventory.Flavor
	specs    map[inventory.Spec]*inventory.Spec
	load     cpuLoad
	warnings diag.Warnings
}

type resized struct {
	from *inventory.Flavor
	to   Size
}

// Apply gives the cloud's running guests and requests their advised sizes. Guests without advice keep theirs,
// and count at the load that is assumed without samples. A cloud with no guests takes the load of the sampled ones.
func (a *Advice) Apply(cloud *inventory.Cloud) (*Comparison, error) {
	p := applier{
		Comparison: &Comparison{}, cloud: cloud, running: map[int]change{}, asked: map[int]map[int]change{},
		flavors: map[resized]*inventory.Flavor{}, specs: map[inventory.Spec]*inventory.Spec{},
	}
	listed := list(cloud)
	for i := range a.Guests {
		g := &a.Guests[i]
		if g.Hours == 0 && !g.Shrinks() {
			continue // it was only listed
		}
		if e, found := listed.find(g.Guest, &p.warnings); found {
			p.note(e, g, a.PeakFactor)
		}
	}
	instances, requests := p.instances(), p.requests()
	p.Freed = freed(p.Totals.AsItIs, p.Totals.Rightsized)
	p.CPUUtil = Both[float64]{cloud.Guest.CPUUtil, cloud.Guest.CPUUtil}
	switch {
	case p.Measured > 0 && p.load.vcpus.AsItIs > 0:
		p.useLoad(p.load.util())
	case listed.isEmpty() && a.CPUUtil != nil:
		p.ShortLook = a.ShortLook
		p.useLoad(*a.CPUUtil)
	case p.load.vcpus.AsItIs > 0: // the assumed work, too, stays when vCPUs go
		p.CPUUtil.Rightsized = min(rounded(p.CPUUtil.AsItIs*float64(p.load.vcpus.AsItIs)/float64(p.load.vcpus.Rightsized)), 1)
	}
	p.Warnings = slices.Concat(a.Warnings, p.warnings.Lines())
	var err error
	if p.Clouds.AsItIs = cloud; p.LoadMeasured {
		if p.Clouds.AsItIs, err = cloud.WithSampledLoad(p.CPUUtil.AsItIs); err != nil {
			return nil, err
		}
	}
	smaller := *cloud
	smaller.Instances, smaller.Requests = instances, requests
	if p.Clouds.Rightsized = p.Clouds.AsItIs; p.Shrunk > 0 || p.LoadMeasured {
		if p.Clouds.Rightsized, err = smaller.WithSampledLoad(p.CPUUtil.Rightsized); err != nil {
			return nil, err
		}
	}
	p.RatioTooHigh = ratioTooHigh(p.Clouds.Rightsized)
	return p.Comparison, nil
}

func ratioTooHigh(cloud *inventory.Cloud) (hosts []string) {
	for _, h := range slices.Concat(cloud.Hosts, cloud.Templates) {
		if ratio := h.Settings.CPURatio; cloud.GetsAdvice(h) && h.SharedCPUs > 0 && ratio.Origin != inventory.FromCalculator {
			if advice, err := cloud.Advise(h, inventory.Assumptions{}); err == nil && ratio.Value > advice.CPUAllocationRatio {
				hosts = append(hosts, h.Name)
			}
		}
	}
	return hosts
}

func (p *applier) useLoad(util Both[float64]) {
	p.LoadMeasured = true
	p.CPUUtil = Both[float64]{max(util.AsItIs, inventory.LeastMeasuredUtil), max(util.Rightsized, inventory.LeastMeasuredUtil)}
	if guest := p.cloud.Guest; guest.UtilFrom == inventory.GuestWritten && guest.CPUUtil != p.CPUUtil.AsItIs {
		p.warnings.Addf("the measured load takes the place of the inventory's guest.cpu_util of %s", units.Percent(guest.CPUUtil))
	}
}

// note records one guest's advice. Of two for the same guest, the larger size and load count.
func (p *applier) note(e entry, g *Guest, peakFactor float64) {
	changes, key := p.running, e.instance
	if e.request >= 0 {
		if p.asked[e.request] == nil {
			p.asked[e.request] = map[int]change{}
		}
		changes, key = p.asked[e.request], e.nth
	} else if e.instance < 0 {
		return
	}
	c, now := change{busy: -1}, sizeOf(e.spec)
	wanted := Size{min(cmp.Or(g.VCPUs, now.VCPUs), now.VCPUs), min(cmp.Or(g.RAMMB, now.RAMMB), now.RAMMB)}
	if g.RAMMB == g.Now.RAMMB {
		wanted.RAMMB = now.RAMMB
	}
	// It may have been grown since, and for a reason.
	if g.Now.VCPUs > 0 && g.Now.VCPUs < now.VCPUs || g.Now.RAMMB > 0 && g.Now.RAMMB < now.RAMMB && !seesRAM(g.Now.RAMMB, now.RAMMB) {
		wanted = now
		p.warnings.About(g.Name, "these guests are larger than in their samples, and keep their size: {}")
	}
	if c.Size = allowed(e.spec.Nova(), wanted); c.Size != wanted {
		p.warnings.About(g.Name, "the extra specs of these guests do not allow the advised size, so they shrink less or not at all: {}")
	}
	if g.MeanVCPUs != nil {
		c.busy, p.ShortLook = *g.MeanVCPUs*peakFactor, p.ShortLook || g.ShortLook
	}
	if other, twice := changes[key]; twice {
		c = change{Size{max(c.VCPUs, other.VCPUs), max(c.RAMMB, other.RAMMB)}, max(c.busy, other.busy)}
		p.warnings.About(g.Name, "these guests are sampled twice, and get the larger size: {}")
	}
	changes[key] = c
}

// resize counts this many like guests, and gives their new spec. util is their load if the change has none.
func (p *applier) resize(spec *inventory.Spec, c change, count int, util float64) *inventory.Spec {
	now := sizeOf(spec)
	p.Guests += count
	p.Totals.AsItIs.add(now, count)
	p.Totals.Rightsized.add(c.Size, count)
	if c.busy >= 0 {
		p.Measured++
	} else {
		c.busy = util * float64(now.VCPUs) * float64(count)
	}
	if !isPinned(spec) { // those have their own CPUs, and no part in the ratio
		p.load.add(c.busy, int64(now.VCPUs)*int64(count), int64(c.VCPUs)*int64(count))
	}
	if c.Size == now {
		return spec
	}
	p.Shrunk++
	key := resized{spec.Flavor, c.Size}
	if p.flavors[key] == nil {
		flavor := *spec.Flavor // with its name, by which AggregateTypeAffinityFilter goes
		flavor.VCPUs, flavor.RAMMB, flavor.BuiltIn = int64(c.VCPUs), int64(c.RAMMB), false
		p.flavors[key] = &flavor
	}
	smaller := *spec
	if smaller.Flavor = p.flavors[key]; p.specs[smaller] == nil {
		p.specs[smaller] = &smaller
	}
	return p.specs[smaller]
}

func isPinned(spec *inventory.Spec) bool {
	topology, _ := spec.Topology() // a bad flavor is the question's to report
	return topology.Pinned
}

func unchanged(spec *inventory.Spec) change { return change{sizeOf(spec), -1} }

func (p *applier) instances() []inventory.Instance {
	instances := slices.Clone(p.cloud.Instances)
	for i := range instances {
		guest, util := &instances[i], p.cloud.Guest.CPUUtil
		if guest.Host == inventory.NoHost {
			continue
		}
		if guest.CPUUtil >= 0 {
			util = guest.CPUUtil
		}
		guest.Spec = p.resize(guest.Spec, cmp.Or(p.running[i], unchanged(guest.Spec)), 1, util)
	}
	return instances
}

// requests takes a request for several guests apart where any of them has advice.
func (p *applier) requests() (requests []inventory.Request) {
	for i, request := range p.cloud.Requests {
		if p.asked[i] == nil {
			p.resize(&request.Spec, unchanged(&request.Spec), request.Count, p.cloud.Guest.CPUUtil)
			requests = append(requests, request)
			continue
		}
		for n := range request.Count {
			one := request
			one.Name, one.Count = request.GuestName(n), 1
			one.Spec = *p.resize(&request.Spec, cmp.Or(p.asked[i][n], unchanged(&request.Spec)), 1, p.cloud.Guest.CPUUtil)
			requests = append(requests, one)
		}
	}
	return requests
}
