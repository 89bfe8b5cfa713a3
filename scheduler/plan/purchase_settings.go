package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// NodeSettings are the nova.conf options with which new nodes were counted.
type NodeSettings struct {
	ReservedHostMemoryMB int64   `json:"reserved_host_memory_mb"`
	CPUAllocationRatio   float64 `json:"cpu_allocation_ratio"`
	RAMAllocationRatio   float64 `json:"ram_allocation_ratio"`
	// GuestRAMGB is the average guest that the reserve was worked out for; 0 if it is the model's.
	GuestRAMGB float64 `json:"guest_ram_gb"`
}

// HostSettings are the nova.conf options with which some present hosts were counted,
// because with their own, Nova would admit more than their real RAM holds.
type HostSettings struct {
	Hosts                []string `json:"hosts"`
	ReservedHostMemoryMB int64    `json:"reserved_host_memory_mb"`
	RAMAllocationRatio   float64  `json:"ram_allocation_ratio"`
}

// averageGuest is the RAM, in GiB, that reserves are worked out for.
type averageGuest struct{ onPresentHosts, onNewNodes float64 }

// averageOf gives present hosts the average of all guests, and new nodes that of the guests to come. A loss
// sends running guests to the new nodes too, so those count where they are smaller, which takes more overhead.
func averageOf(cloud *inventory.Cloud, coming []inventory.Request) averageGuest {
	var guests, ramMB float64
	for _, r := range coming {
		guests, ramMB = guests+float64(r.Count), ramMB+float64(r.Count)*float64(r.Flavor.RAMMB)
	}
	if ramMB == 0 {
		return averageGuest{cloud.Guest.RAMGB, cloud.Guest.RAMGB}
	}
	own := ramMB / guests
	for _, guest := range cloud.Instances {
		if guest.Host != inventory.NoHost {
			guests, ramMB = guests+1, ramMB+float64(guest.Flavor.RAMMB)
		}
	}
	inGB := func(mb float64) float64 { return max(math.Floor(mb), 1) / 1024 }
	return averageGuest{inGB(ramMB / guests), inGB(min(own, ramMB/guests))}
}

func (p *planner) newNode(like *inventory.Host) (*inventory.Host, error) {
	node, err := p.cloud.NewNodeLike(like, p.average.onNewNodes)
	if err != nil {
		return nil, fmt.Errorf("%sthe calculator cannot size %s for these guests: %w", state.Prefix(like.At), like.Name, err)
	}
	// What is too little for one more average guest may cover the system's own RAM, but smaller guests would fill it.
	smaller := func(r inventory.Request) bool {
		return r.Count > 0 && float64(r.Flavor.RAMMB) < 1024*p.average.onNewNodes
	}
	if reserve := node.Settings.ReservedMemoryMB; reserve.Origin == inventory.FromDefault && slices.ContainsFunc(p.coming, smaller) {
		node = p.cloud.WithinRealRAM(node, p.average.onNewNodes, reserve.Value)
	}
	return node, nil
}

// reserveKey tells apart hosts that need different reserves. Like hosts get the same, so that they can share a nova.conf.
type reserveKey struct {
	footprint           calc.Footprint
	osds                int
	memoryMB, reserveMB int64
	ratio               float64
}

func reserveKeyOf(h *inventory.Host) reserveKey {
	return reserveKey{h.Footprint(), h.OSDs, h.MemoryMB, h.Settings.ReservedMemoryMB.Value, h.Settings.RAMRatio.Value}
}

// withinRealRAM raises the reserves of the hosts that take guests, for the average guest and to at least those needed.
func (p *planner) withinRealRAM(cloud *inventory.Cloud, needed map[reserveKey]int64) (_ *inventory.Cloud, raised bool) {
	safe := *cloud
	safe.Hosts = slices.Clone(cloud.Hosts)
	for i, h := range cloud.Hosts {
		if h.Usable() {
			safe.Hosts[i] = cloud.WithinRealRAM(h, p.average.onPresentHosts, needed[reserveKeyOf(h)])
		}
	}
	return &safe, !slices.Equal(safe.Hosts, cloud.Hosts)
}

// neededReserves has those kinds of host whose real RAM does not hold their guests, with their share of a loss.
func (t *trial) neededReserves(losses int) map[reserveKey]int64 {
	needed, domains := map[reserveKey]int64{}, len(t.checker.Domains())
	afterLoss := float64(domains) / float64(max(1, domains-losses))
	for _, h := range t.Hosts {
		var guests float64
		for _, id := range h.Guests {
			guests += float64(min(t.Guests[id].Flavor.RAMMB, 1)) // a history's other trends come as guests without RAM
		}
		if guests == 0 || !h.Usable() {
			continue
		}
		averageMB := float64(h.GuestRAMMB()) / guests
		admitted := float64(h.Standard[state.StandardIndex(inventory.MemoryMB)].Capacity) / averageMB
		guests = max(guests, math.Floor(min(guests*afterLoss, admitted)))
		if use := h.Footprint().Use(h.OSDs, int64(guests), guests*averageMB/1024); !use.Fits(float64(h.MemoryMB) / 1024) {
			needed[reserveKeyOf(h.Host)] = max(needed[reserveKeyOf(h.Host)], use.ReserveMB())
		}
	}
	return needed
}

// ramWarnings name the hosts on which settings that the user has chosen let new guests overfill the real RAM.
func (t *trial) ramWarnings(losses int) []string {
	var names []string
	var reserveMB int64
	needed := t.neededReserves(losses)
	for _, h := range t.Hosts {
		if mb := needed[reserveKeyOf(h.Host)]; mb > 0 && slices.ContainsFunc(h.Guests, func(id state.GuestID) bool { return t.Instance(id) == nil }) {
			names, reserveMB = append(names, h.Name), max(reserveMB, mb)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the settings of %s let the new guests take more than the real RAM; "+
		"give those hosts reserved_host_memory_mb: %d and ram_allocation_ratio: 1.0, and ask again", diag.Few(names, 4), reserveMB)}
}

func (p *planner) nodeSettings(node *inventory.Host) *NodeSettings {
	s := &node.Settings
	settings := &NodeSettings{s.ReservedMemoryMB.Value, s.CPURatio.Value, s.RAMRatio.Value, 0}
	switch {
	case s.ReservedMemoryMB.Origin != inventory.FromCalculator:
	case p.cloud.Guest.RAMFrom == inventory.GuestWritten:
		settings.GuestRAMGB = p.cloud.Guest.RAMGB
	default:
		settings.GuestRAMGB = p.average.onNewNodes
	}
	return settings
}

// hostSettings lists the present hosts that a trial counts with other settings than their own.
func (p *planner) hostSettings(t *trial) []HostSettings {
	list := []HostSettings{}
	for i, given := range p.today.Hosts {
		counted := reserveKeyOf(t.Hosts[i].Host)
		if counted == reserveKeyOf(given.Host) {
			continue
		}
		at := slices.IndexFunc(list, func(s HostSettings) bool {
			return s.ReservedHostMemoryMB == counted.reserveMB && s.RAMAllocationRatio == counted.ratio
		})
		if at < 0 {
			at, list = len(list), append(list, HostSettings{nil, counted.reserveMB, counted.ratio})
		}
		list[at].Hosts = append(list[at].Hosts, given.Name)
	}
	return list
}
