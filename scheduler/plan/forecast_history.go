package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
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
	g.followGuests(history, months)
	g.followData(history, months)
	return g, nil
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
	}
	index := map[key]int{}
	for at, cloud := range history {
		for _, guest := range cloud.Instances {
			if guest.Host == inventory.NoHost {
				continue
			}
			k := key{guest.Flavor.Name, guest.Zone, guest.Project, guest.Flavor.VCPUs, guest.Flavor.RAMMB, guest.CephGB(true)}
			if _, known := index[k]; !known {
				index[k], kinds, counts = len(kinds), append(kinds, inventory.Spec{}), append(counts, make([]float64, len(history)))
			}
			kinds[index[k]] = newcomer(*guest.Spec)
			counts[index[k]][at]++
		}
	}
	return kinds, counts
}

// followGuests lets the kinds that grow come in their proportions. Those that shrink free
// room, so only so many come as make up the net growth of RAM or CPUs, whichever takes more.
func (g *growth) followGuests(history []*inventory.Cloud, months []float64) {
	kinds, counts := countKinds(history)
	var gross, net [2]float64
	var rising float64
	slopes := make([]float64, len(kinds))
	for i, kind := range kinds {
		slopes[i] = slope(months, counts[i])
		rising += max(0, slopes[i])
		for r, size := range []int64{kind.Flavor.RAMMB, kind.Flavor.VCPUs} {
			gross[r], net[r] = gross[r]+float64(max(0, slopes[i])*float64(size)), net[r]+float64(slopes[i]*float64(size))
		}
	}
	g.guests = steadily(0)
	const negligible = 1e-9
	if max(net[0], net[1]) < negligible {
		return
	}
	slots := float64(max(10_000, 10*len(kinds)))
	for i, kind := range kinds {
		if count := int(math.Round(slopes[i] / rising * slots)); count > 0 {
			g.kinds = append(g.kinds, inventory.Request{Spec: kind, Count: count})
		}
	}
	g.guests, g.order = steadily(rising*max(net[0]/gross[0], net[1]/gross[1])), interleave(g.kinds)
}

func (g *growth) followData(history []*inventory.Cloud, months []float64) {
	var at, used []float64
	for i, cloud := range history {
		if cloud.Ceph.UsedGB != nil {
			at, used = append(at, months[i]), append(used, *cloud.Ceph.UsedGB)
		}
	}
	if len(used) > 1 {
		g.measured = steadily(max(0, slope(at, used)))
	}
}
