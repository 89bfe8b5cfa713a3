package level

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// pair is an amount of RAM and one of CPU.
type pair [2]float64

func (p pair) minus(other pair) pair { return pair{p[0] - other[0], p[1] - other[1]} }

// Gauge follows how full each host is, as fractions of its RAM and CPU. From
// running sums it tells in constant time what a move would do to their spread.
type Gauge struct {
	// Measured says that CPU is the guests' load over the host's cores, not vCPUs over their limit.
	Measured bool
	// Assumed counts the running guests that have no cpu_util although others do.
	Assumed int

	size  []pair // by guest
	scale []pair // by host: 1/capacity; 0 for a host that does not count
	use   []pair // by host

	weight, sum, squares pair // weight is 1/hosts
	score                float64
}

// NewGauge reads the state as it is now. Hosts that are down or disabled do not count.
func NewGauge(s *state.State) *Gauge {
	g := &Gauge{size: make([]pair, len(s.Guests)), scale: make([]pair, len(s.Hosts)), use: make([]pair, len(s.Hosts))}
	g.Measured = slices.ContainsFunc(s.Cloud.Instances, func(i inventory.Instance) bool { return i.CPUUtil >= 0 })
	for id, guest := range s.Guests {
		g.size[id] = pair{float64(guest.Total[inventory.MemoryMB]), float64(guest.Total[inventory.VCPU] + guest.Total[inventory.PCPU])}
		if g.Measured {
			g.size[id][1] = float64(guest.Flavor.VCPUs) * g.utilisation(&s.Cloud.Instances[id], s.Cloud.Guest)
		}
	}
	for _, h := range s.Hosts {
		if h.Usable() {
			g.addHost(h)
		}
	}
	for i, hosts := range g.weight {
		g.weight[i] = 1 / max(hosts, 1)
	}
	g.score = g.scoreOf(g.sum, g.squares)
	return g
}

func (g *Gauge) utilisation(guest *inventory.Instance, average inventory.AverageGuest) float64 {
	switch {
	case slices.Contains([]string{"shutoff", "stopped", "suspended", "paused", "shelved"}, guest.Status):
		return 0
	case guest.CPUUtil >= 0:
		return guest.CPUUtil
	case guest.Host != inventory.NoHost:
		g.Assumed++
	}
	return average.CPUUtil
}

func (g *Gauge) addHost(h *state.Host) {
	account := func(class string) *state.Account { return &h.Standard[state.StandardIndex(class)] }
	ram, shared, pinned := account(inventory.MemoryMB), account(inventory.VCPU), account(inventory.PCPU)
	used := pair{float64(ram.Used), float64(shared.Used + pinned.Used)}
	capacity := pair{float64(ram.Capacity), float64(shared.Capacity + pinned.Capacity)}
	if g.Measured {
		used[1], capacity[1] = 0, float64(h.SharedCPUs+h.DedicatedCPUs)
		for _, id := range h.Guests {
			used[1] += g.size[id][1]
		}
	}
	for i := range capacity {
		if capacity[i] > 0 {
			use := used[i] / capacity[i]
			g.scale[h.Index][i], g.use[h.Index][i] = 1/capacity[i], use
			g.weight[i], g.sum[i], g.squares[i] = g.weight[i]+1, g.sum[i]+use, g.squares[i]+float64(use*use)
		}
	}
}

// Use is how full the host is.
func (g *Gauge) Use(h *state.Host) (ram, cpu float64) { return g.use[h.Index][0], g.use[h.Index][1] }

// Spread is the population standard deviation of the hosts' use.
func (g *Gauge) Spread() (ram, cpu float64) {
	return deviation(g.sum[0], g.squares[0], g.weight[0]), deviation(g.sum[1], g.squares[1], g.weight[1])
}

// deviation, like the rest, wraps products so that no CPU fuses them: every machine must give the same plan.
func deviation(sum, squares, weight float64) float64 {
	mean := float64(sum * weight)
	if variance := float64(squares*weight) - float64(mean*mean); variance > 0 {
		return math.Sqrt(variance)
	}
	return 0
}

func (g *Gauge) scoreOf(sum, squares pair) float64 {
	return deviation(sum[0], squares[0], g.weight[0]) + deviation(sum[1], squares[1], g.weight[1])
}

// after gives the sums once this much has gone from one host to another.
func (g *Gauge) after(size pair, from, to int) (sum, squares pair) {
	fromUse, toUse, fromScale, toScale := &g.use[from], &g.use[to], &g.scale[from], &g.scale[to]
	for i := range size {
		fall, rise := float64(size[i]*fromScale[i]), float64(size[i]*toScale[i])
		sum[i] = g.sum[i] + rise - fall
		squares[i] = g.squares[i] + float64(rise*(toUse[i]+toUse[i]+rise)) - float64(fall*(fromUse[i]+fromUse[i]-fall))
	}
	return sum, squares
}

// gain is by how much the score would fall.
func (g *Gauge) gain(size pair, from, to int) float64 {
	return g.score - g.scoreOf(g.after(size, from, to))
}

func (g *Gauge) shift(size pair, from, to int) {
	g.sum, g.squares = g.after(size, from, to)
	for i := range size {
		g.use[from][i] -= float64(size[i] * g.scale[from][i])
		g.use[to][i] += float64(size[i] * g.scale[to][i])
	}
	g.score = g.scoreOf(g.sum, g.squares)
}
