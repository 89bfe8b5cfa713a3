package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// Quote is the answer for one kind of node.
type Quote struct {
	Node  string    `json:"node"`
	Add   *int      `json:"add"`   // nil if no number is enough
	Price *float64  `json:"price"` // of all new nodes; nil if not known
	Watts *float64  `json:"watts"`
	Added []NewHost `json:"added"`
	Setup
	// Unhealed is why Ceph could not rebuild its data after some loss, if it could not.
	Unhealed string `json:"unhealed,omitempty"`

	heal Healing // what the nodes were counted for
}

// Setup is what the operator must do, besides buying nodes, for an answer to hold.
type Setup struct {
	Settings     *NodeSettings  `json:"settings"` // of the new nodes; nil if there are none
	HostSettings []HostSettings `json:"host_settings"`
	// BootOrder is empty unless the workload was seen to fail in another order.
	BootOrder []BootStep `json:"boot_order"`
}

// OrderLine is the new nodes of one kind.
type OrderLine struct {
	Node     string        `json:"node"`
	Add      int           `json:"add"`
	Price    *float64      `json:"price"` // of them all; nil if not known
	Watts    *float64      `json:"watts"`
	Settings *NodeSettings `json:"settings"` // nil for nodes that only hold OSDs
	// OSDMemoryTarget is Ceph's osd_memory_target in bytes, for which the settings leave room; 0 without OSDs.
	OSDMemoryTarget int64 `json:"osd_memory_target"`
	// LimitedBy and Reason say why one node fewer fails, in an order of several kinds.
	LimitedBy string `json:"limited_by,omitempty"`
	Reason    string `json:"reason,omitempty"`
	// Aggregate, if set, must hold some of these nodes, so that they keep room to restart large guests.
	Aggregate *NodeAggregate `json:"aggregate,omitzero"`
	// Model is one such node as it was counted: its RAM, cores and disks.
	Model *inventory.Host `json:"-"`
}

// NodeAggregate is a host aggregate to create for new nodes.
type NodeAggregate struct {
	Name     string            `json:"name"`
	Nodes    int               `json:"nodes"` // of this kind
	Metadata map[string]string `json:"metadata"`
}

// NewHost is a node to buy, and where it stands.
type NewHost struct {
	Name string `json:"name"`
	Node string `json:"node"` // its kind
	Rack string `json:"rack"`
	Zone string `json:"zone"`
}

// quote describes a trial that passed. A nil trial means that no number of nodes is enough.
func (x *expansion) quote(t *trial) Quote {
	q := Quote{heal: x.heal, Node: x.node.Name, Added: []NewHost{}, Setup: Setup{HostSettings: []HostSettings{}, BootOrder: []BootStep{}}}
	if t == nil {
		return q
	}
	q.Add, q.HostSettings, q.Unhealed = new(t.added), x.hostSettings(t), t.check.Unhealed
	for kind, node := range x.nodes {
		for _, h := range t.newHosts(kind) {
			q.Added = append(q.Added, NewHost{h.Name, node.Name, h.Rack, h.Zone})
		}
	}
	lines := x.orderLines(t)
	switch q.Price, q.Watts = totalsOf(lines); len(lines) {
	case 0:
		q.Price, q.Watts = timesOrNil(0, x.node.Price), timesOrNil(0, x.node.Watts)
	case 1:
		q.Node, q.Settings = lines[0].Node, x.nodeSettings(lines[0].Model)
	default:
		q.Node = kindNames(x.nodes, t.nodes)
	}
	return q
}

// kindNames names the kinds that an order has, as in "compute + storage".
func kindNames(models []*inventory.Host, nodes counts) string {
	var names []string
	for kind, model := range models {
		if nodes[kind] > 0 {
			names = append(names, model.Name)
		}
	}
	return strings.Join(names, " + ")
}

// orderLines lists the new nodes of a trial by kind.
func (x *expansion) orderLines(t *trial) []OrderLine {
	lines := []OrderLine{}
	for kind, model := range x.nodes {
		n := t.nodes[kind]
		if n == 0 {
			continue
		}
		node := t.newHosts(kind)[n-1].Host
		line := OrderLine{Node: model.Name, Add: n, Price: timesOrNil(n, model.Price), Watts: timesOrNil(n, model.Watts), Model: node}
		if !node.StorageOnly() {
			line.Settings = x.nodeSettings(node)
		}
		if node.OSDs > 0 {
			advice, _ := t.Cloud.Advise(node, inventory.Assumptions{}) // the constants hold even for a node that has no room for guests
			line.OSDMemoryTarget = advice.Constants.OSDMemoryTarget()
		}
		if x.lastResort != nil && x.lastResort[kind] > 0 {
			a := node.Aggregates[len(node.Aggregates)-1]
			line.Aggregate = &NodeAggregate{a.Name, min(n, x.lastResort[kind]), a.Metadata}
		}
		lines = append(lines, line)
	}
	return lines
}

// totalsOf adds up an order. A total is nil if a line lacks its figure.
func totalsOf(lines []OrderLine) (price, watts *float64) {
	price, watts = new(0.0), new(0.0)
	for _, line := range lines {
		price, watts = sumOrNil(price, line.Price), sumOrNil(watts, line.Watts)
	}
	return price, watts
}

func sumOrNil(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}

// quoted is a Quote with a command's own details.
type quoted interface{ common() Quote }

func (q Quote) common() Quote { return q }

// compareNodes gets a quote for each node, the best first. Without any node it takes
// the templates, or else the kinds of host there are, until one is enough.
func compareNodes[Q quoted](p *planner, nodes []*inventory.Host, quote func(*expansion) (Q, error)) ([]Q, error) {
	const mostKinds = 4
	guessed, foreign := len(nodes)+len(p.cloud.Templates) == 0, len(nodes) == 0 && !slices.ContainsFunc(p.cloud.Templates, p.cloud.Selects)
	if nodes = nodesOrDefault(p.today.Cloud, nodes); guessed {
		nodes = nodes[:min(len(nodes), mostKinds)]
	}
	var quotes []Q
	for _, node := range nodes {
		q, err := quoteAnywhere(p, []*inventory.Host{node}, quote)
		if err != nil {
			return nil, err
		}
		if quotes = append(quotes, q); guessed && q.common().shortfall(p.Goal) == 0 {
			break
		}
	}
	if foreign && !guessed && !slices.ContainsFunc(quotes, func(q Q) bool { return q.common().Add != nil }) {
		// The templates were written for other hosts than those selected.
		own, err := compareNodes(p, hostKinds(p.today.Cloud)[:1], quote)
		return append(own, quotes...), err
	}
	priced := !slices.ContainsFunc(quotes, func(q Q) bool { return q.common().Add != nil && q.common().Price == nil })
	slices.SortStableFunc(quotes, func(a, b Q) int {
		x, y := a.common(), b.common()
		switch order := x.shortfall(p.Goal) - y.shortfall(p.Goal); {
		case order != 0, guessed, x.Add == nil:
			return order
		case priced && *x.Price != *y.Price:
			return cmp.Compare(*x.Price, *y.Price)
		}
		return cmp.Or(*x.Add-*y.Add, cmp.Compare(x.Node, y.Node))
	})
	return quotes, nil
}

// quoteAnywhere sends the nodes to the zones that guests are pinned to, if they are of no use in the zone of the host that they copy.
func quoteAnywhere[Q quoted](p *planner, nodes []*inventory.Host, quote func(*expansion) (Q, error)) (q Q, err error) {
	quoteAt := func(sites []sitePicker) (q Q, err error) {
		x, err := p.expand(sites...)
		if err != nil {
			return q, err
		}
		return quote(x)
	}
	sites := make([]sitePicker, len(nodes))
	for kind, node := range nodes {
		if sites[kind], err = newSitePicker(p.cloud, node, p.Goal); err != nil {
			return q, err
		}
	}
	if q, err = quoteAt(sites); err != nil || q.common().Add != nil || len(p.Zones)+len(p.Racks) > 0 {
		return q, err
	}
	moved := false
	for kind, own := range sites {
		if pinned, differs := own.byPinnedGuests(p.coming); differs {
			sites[kind], moved = pinned, true
		}
	}
	if moved {
		if other, err := quoteAt(sites); err != nil || other.common().Add != nil {
			return other, err
		}
	}
	return q, nil
}

// shortfall ranks quotes ahead of their price: the more that Ceph can heal from, the better. 0 meets the goal.
func (q Quote) shortfall(goal Goal) int {
	switch {
	case q.Add == nil:
		return 3
	case q.Unhealed == "" || goal.Heal == HealNever:
		return 0
	case q.heal == healOneHost:
		return 1
	}
	return 2
}

// timesOrNil is the price or the power of n nodes, if that of one is known.
func timesOrNil(n int, each float64) *float64 {
	if each == 0 {
		return nil
	}
	return new(float64(n) * each)
}

func nodesOrDefault(cloud *inventory.Cloud, nodes []*inventory.Host) []*inventory.Host {
	switch {
	case len(nodes) > 0:
		return nodes
	case slices.ContainsFunc(cloud.Templates, cloud.Selects):
		return slices.DeleteFunc(slices.Clone(cloud.Templates), func(h *inventory.Host) bool { return !cloud.Selects(h) })
	case len(cloud.Templates) > 0:
		return cloud.Templates
	}
	return hostKinds(cloud)
}

// givesPoolNoSpace marks a host whose OSDs are out, or serve another pool. Older imports give those 0.01 GiB.
func givesPoolNoSpace(h *inventory.Host) bool {
	return h.OutsidePool || h.OSDs > 0 && h.OSDSizeGB > 0 && h.OSDSizeGB <= 0.01
}

// hostKinds has the last host of each kind, which is likely the newest. Kinds in service come
// first, the commonest ahead, and of those the one without devices.
func hostKinds(cloud *inventory.Cloud) []*inventory.Host {
	type kind struct {
		usable, storageOnly         bool
		ramGB, cores, pinned, osdTB int64
		osds, devices, aggregates   int
	}
	kindOf := func(h *inventory.Host) kind {
		return kind{
			h.Usable(), h.StorageOnly(), (h.MemoryMB + 512) / 1024, h.Cores, h.DedicatedCPUs, int64(h.OSDSizeGB / 1024),
			h.OSDs, len(h.Resources) + len(h.Providers) + len(h.PCI), len(h.Aggregates),
		}
	}
	counts := map[kind]int{}
	var hosts []*inventory.Host
	models := slices.DeleteFunc(slices.Clone(cloud.Hosts), givesPoolNoSpace)
	if len(models) == 0 {
		models = cloud.Hosts
	}
	for _, h := range slices.Backward(models) {
		if counts[kindOf(h)]++; counts[kindOf(h)] == 1 {
			hosts = append(hosts, h)
		}
	}
	rank := func(h *inventory.Host) []int {
		switch k := kindOf(h); {
		case k.usable:
			return []int{0, -counts[k], k.devices}
		case k.storageOnly:
			return []int{1, -counts[k]}
		}
		return []int{2}
	}
	slices.SortStableFunc(hosts, func(a, b *inventory.Host) int { return slices.Compare(rank(a), rank(b)) })
	if hosts[0].Usable() { // a retired kind is nothing to buy
		hosts = slices.DeleteFunc(hosts, func(h *inventory.Host) bool { return !h.Usable() && !h.StorageOnly() })
	}
	return hosts
}
