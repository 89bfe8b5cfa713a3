package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// layout is where the nodes of an order stand.
type layout struct {
	Racks     []rack
	Untouched []string // racks that get no node, where they are too many to draw
	Named     bool     // some new node has a rack
}

type rack struct {
	Name           string
	Zones          []string // nil if the cloud has only one
	New            []rackRow
	Nodes, Present int
	Watts          float64 // of the new nodes; 0 unless all have a figure
}

// rackRow is one new node or, in a crowded rack, all of its kind.
type rackRow struct {
	Name, Kind string // Kind is empty where the name shows it
	Shade      int
}

func layoutOf(before *inventory.Cloud, o *order) *layout {
	const mostRacks = 12
	byRack, kinds, hasZones := map[string][]*inventory.Host{}, map[string]string{}, false
	for _, h := range o.Added {
		kinds[h.Name] = h.Node
	}
	var racks []string
	for i, h := range o.After.Hosts {
		if i < len(before.AllHosts()) && !before.Selects(before.AllHosts()[i]) {
			continue
		}
		if byRack[h.Rack] == nil {
			racks = append(racks, h.Rack)
		}
		byRack[h.Rack], hasZones = append(byRack[h.Rack], h), hasZones || h.Zone != o.After.Hosts[0].Zone
	}
	l := &layout{}
	for _, name := range racks {
		r := rackOf(byRack[name], kinds, o)
		if l.Named = l.Named || name != "" && r.Nodes > 0; !hasZones {
			r.Zones = nil
		}
		if r.Nodes == 0 && len(racks) > mostRacks {
			l.Untouched = append(l.Untouched, cmp.Or(name, "no rack"))
		} else {
			l.Racks = append(l.Racks, r)
		}
	}
	return l
}

// rackOf tells the new hosts by their kinds.
func rackOf(hosts []*inventory.Host, kinds map[string]string, o *order) rack {
	const mostRows = 16
	r, byKind := rack{Name: hosts[0].Rack}, map[string][]*inventory.Host{}
	for _, h := range hosts {
		if !slices.Contains(r.Zones, h.Zone) {
			r.Zones = append(r.Zones, h.Zone)
		}
		if kind, isNew := kinds[h.Name]; !isNew {
			r.Present++
		} else if byKind[kind], r.Nodes = append(byKind[kind], h), r.Nodes+1; o.Watts != nil {
			r.Watts += h.Watts
		}
	}
	for i, line := range o.Lines {
		own, shade := byKind[line.Node], []int{3, 2, 4}[i%3]
		if len(own) > 1 && r.Nodes > mostRows {
			r.New = append(r.New, rackRow{count(len(own), "node"), line.Node, shade})
			continue
		}
		for _, h := range own {
			row := rackRow{Name: h.Name, Shade: shade}
			if !strings.HasPrefix(h.Name, line.Node) {
				row.Kind = line.Node
			}
			r.New = append(r.New, row)
		}
	}
	return r
}
