package plan

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/novacalc/novacalc/inventory"
)

// growthByHistory draws a straight line through each kind of guest's count, and through Ceph's used_gb.
func growthByHistory(history []*inventory.Cloud) (*growth, error) {
	if slices.ContainsFunc(history, func(c *inventory.Cloud) bool { return c.CapturedAt.IsZero() }) {
		return nil, errors.New("each inventory of a history needs its captured_at")
	}
	history = slices.SortedStableFunc(slices.Values(history), func(a, b *inventory.Cloud) int { return a.CapturedAt.Compare(b.CapturedAt) })
	history = slices.CompactFunc(history, func(a, b *inventory.Cloud) bool { return a.CapturedAt.Equal(b.CapturedAt) })
	first, last := history[0].CapturedAt, history[len(history)-1].CapturedAt
	const day = 24 * time.Hour
	if last.Sub(first) < day {
		return nil, errors.New("a history needs two inventories or more whose captured_at are at least a day apart")
	}
	months := make([]float64, len(history))
	for i, cloud := range history {
		months[i] = float64(cloud.CapturedAt.Sub(first)) / float64(day) / daysPerMonth
	}
	g := &growth{source: "history"}
	if days := int(last.Sub(first) / day); days < 28 {
		g.warnings = append(g.warnings, fmt.Sprintf("the history spans only %d days, so its trend is rough", days))
	}
	g.fitGuestTrend(history, months)
	g.fitDataTrend(history, months)
	return g, nil
}

// cutLike limits each date's cloud as this one is limited: to the hosts that its selectors name then, and those that it has now.
func cutLike(cloud *inventory.Cloud, history []*inventory.Cloud) []*inventory.Cloud {
	if cloud.Selectors() == nil {
		return history
	}
	cut := make([]*inventory.Cloud, len(history))
	for i, then := range history {
		hosts := slices.DeleteFunc(slices.Clone(then.AllHosts()), func(h *inventory.Host) bool { return !cloud.Selects(h) })
		cut[i] = then.WithinHosts(append(hosts, cloud.Hosts...), cloud.Selectors())
	}
	return cut
}

// slope is that of the least-squares line.
func slope(x, y []float64) float64 {
	var meanX, products, squares float64
	for _, value := range x {
		meanX += value / float64(len(x))
	}
	for i := range x {
		products, squares = products+float64((x[i]-meanX)*(y[i]-y[0])), squares+float64((x[i]-meanX)*(x[i]-meanX))
	}
	return products / squares
}

// countKinds gives each kind of guest, as last seen, and its number in each cloud.
func countKinds(history []*inventory.Cloud) (kinds []inventory.Spec, counts [][]float64) {
	type key struct {
		flavor, zone, project string
		vcpus, ramMB, cephGB  int64
		loss                  inventory.Acceptance
	}
	index := map[key]int{}
	for at, cloud := range history {
		for _, guest := range cloud.Instances {
			if guest.Host == inventory.NoHost {
				continue
			}
			k := key{guest.Flavor.Name, guest.Zone, guest.Project, guest.Flavor.VCPUs, guest.Flavor.RAMMB, guest.CephGB(true), guest.Loss}
			if _, known := index[k]; !known {
				index[k], kinds, counts = len(kinds), append(kinds, inventory.Spec{}), append(counts, make([]float64, len(history)))
			}
			kinds[index[k]] = asNewGuest(*guest.Spec)
			counts[index[k]][at]++
		}
	}
	return kinds, counts
}

// trend is a month's change in the cloud's totals. Each may be negative.
type trend struct{ guests, vcpus, ramMB float64 }

// fitGuestTrend gives each resource its own trend. The kinds that grow come in their proportions,
// but those that shrink free some of one resource and more of another. So a new guest takes a
// resource only as often as that resource's net growth allows.
func (g *growth) fitGuestTrend(history []*inventory.Cloud, months []float64) {
	kinds, counts := countKinds(history)
	gross, net := map[string]float64{}, map[string]float64{}
	slopes, takes := make([]float64, len(kinds)), make([]map[string]int64, len(kinds))
	g.trend = &trend{}
	for i, kind := range kinds {
		slopes[i], takes[i] = slope(months, counts[i]), resourcesOf(kind)
		g.trend.guests += slopes[i]
		g.trend.vcpus += float64(slopes[i] * float64(kind.Flavor.VCPUs))
		g.trend.ramMB += float64(slopes[i] * float64(kind.Flavor.RAMMB))
		for class, amount := range takes[i] {
			gross[class] += float64(max(0, slopes[i]) * float64(amount))
			net[class] += float64(slopes[i] * float64(amount))
		}
	}
	var rates []float64
	var total float64
	for i, kind := range kinds {
		shares := map[string]float64{}
		for class := range takes[i] {
			if slopes[i] > 0 {
				shares[class] = math.Round(net[class]/gross[class]*1e6) / 1e6
			}
		}
		below := 0.0
		for _, share := range slices.Sorted(maps.Values(shares)) {
			if share <= below {
				continue
			}
			kept := maps.Clone(takes[i])
			maps.DeleteFunc(kept, func(class string, _ int64) bool { return shares[class] < share })
			spec := kind
			if len(kept) < len(takes[i]) {
				spec = takingOnly(kind, kept)
			}
			rate := float64(slopes[i] * (share - below))
			g.kinds, rates, total, below = append(g.kinds, inventory.Request{Spec: spec}), append(rates, rate), total+rate, share
		}
	}
	slots := float64(max(10_000, 10*len(rates)))
	for i, rate := range rates {
		g.kinds[i].Count = int(math.Round(rate / total * slots))
	}
	g.guests, g.order = linear(total), interleave(g.kinds)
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

// fitDataTrend takes used_gb where two imports give it, and else the size of the guests' disks.
func (g *growth) fitDataTrend(history []*inventory.Cloud, months []float64) {
	var at, used, disks []float64
	for i, cloud := range history {
		if measured := cloud.MeasuredGB(); measured != nil {
			at, used = append(at, months[i]), append(used, *measured)
		}
		disks = append(disks, cloud.WithStored(nil).StoredGB())
	}
	if len(used) < 2 {
		at, used = months, disks
	}
	g.measured = linear(slope(at, used))
}
