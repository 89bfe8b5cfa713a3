package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/deploy"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// settings are those with which an order was counted.
type settings struct {
	Nova       []novaConf
	Aggregates string // commands
	Pools      []poolSettings
	Ceph       string // commands
	BootOrder  []string
}

type novaConf struct{ For, Text string }

type poolSettings struct {
	*ceph.PoolSpec
	Protection string
	Room       inventory.PoolSpace
}

func settingsOf(before *inventory.Cloud, o *order) (*settings, error) {
	s := &settings{Aggregates: deploy.Aggregates(before, o.After)}
	var osds deploy.Plan
	for _, line := range o.Lines {
		if line.Settings != nil {
			s.Nova = append(s.Nova, novaConf{"the new nodes like " + line.Node, novaConfOf(before, line)})
		}
		if line.OSDMemoryTarget > 0 {
			osds.Stanzas = append(osds.Stanzas, deploy.Stanza{Settings: deploy.Settings{OSDMemoryTarget: line.OSDMemoryTarget}, Hosts: o.hostsLike(line.Node)})
		}
	}
	for _, present := range o.HostSettings {
		own := deploy.Settings{ReservedMemoryMB: present.ReservedHostMemoryMB, RAMRatio: present.RAMAllocationRatio}
		s.Nova = append(s.Nova, novaConf{count(len(present.Hosts), "present host") + ": " + strings.Join(present.Hosts, ", "), own.INI()})
	}
	for _, step := range o.BootOrder {
		if step.Count > 1 {
			step.Request += " (" + number(step.Count) + ")"
		}
		s.BootOrder = append(s.BootOrder, step.Request)
	}
	cluster := o.After.CephCluster()
	if len(cluster.OSDs) == 0 {
		return s, nil
	}
	for i, room := range o.After.CephSpace().Pools {
		s.Pools = append(s.Pools, poolSettings{&cluster.Pools[i], protection(cluster.Pools[i].Rule), room})
	}
	isNew := len(before.CephCluster().OSDs) == 0
	if isNew && len(osds.Stanzas) > 0 && !slices.ContainsFunc(osds.Stanzas, func(z deploy.Stanza) bool { return z.Settings != osds.Stanzas[0].Settings }) {
		osds.Stanzas = []deploy.Stanza{{Settings: osds.Stanzas[0].Settings}} // one line serves every host
	}
	var commands strings.Builder
	if err := deploy.Write(&commands, "ceph", osds); err != nil {
		return nil, err
	}
	commands.WriteString(deploy.CephLocations(o.After, o.After.Hosts[len(before.AllHosts()):]))
	if isNew {
		commands.WriteString(deploy.NewCeph(o.After))
	}
	s.Ceph = strings.TrimSpace(commands.String())
	return s, nil
}

func (o *order) hostsLike(node string) (names []string) {
	for _, h := range o.Added {
		if h.Node == node {
			names = append(names, h.Name)
		}
	}
	return names
}

func novaConfOf(cloud *inventory.Cloud, line plan.OrderLine) string {
	own, node := line.Settings, line.Model
	text := deploy.Settings{ReservedMemoryMB: own.ReservedHostMemoryMB, CPURatio: own.CPUAllocationRatio, RAMRatio: own.RAMAllocationRatio}.INI()
	if reserved := node.Settings.ReservedCPUs.Value; reserved > 0 {
		text += fmt.Sprintf("reserved_host_cpus = %d\n", reserved)
	}
	if !node.OnCeph {
		return text
	}
	text += "\n[libvirt]\nimages_type = rbd\n"
	// A running cloud has its own name for the pool, which the inventory may not know.
	if pool := cloud.CephCluster().Pools[node.CephPool]; len(cloud.AllHosts()) == 0 && pool.K == 0 {
		text += "images_rbd_pool = " + strings.ReplaceAll(render.Printable(pool.Name), "$", "$$") + "\n"
	}
	return text
}
