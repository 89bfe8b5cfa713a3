package deploy

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/inventory"
)

// Settings are the values that one kind of host needs.
type Settings struct {
	ReservedMemoryMB int64
	CPURatio         float64 // 0: leave it alone
	RAMRatio         float64
	// ClearReservedCPUs is for a host that reserves CPUs now: the CPU ratio
	// already leaves Ceph its cores.
	ClearReservedCPUs bool
	OSDMemoryTarget   int64 // bytes; 0 without OSDs
}

// Stanza is settings and the hosts that they are for. The calculator's has no hosts.
type Stanza struct {
	Settings
	Hosts []string
}

// Plan is all that is to be deployed.
type Plan struct {
	Stanzas []Stanza
	// Role names the TripleO role, Juju application or RHOSO ConfigMap. Several
	// stanzas get a number after it. Empty means the tool's usual name.
	Role string
	// OtherHosts is true where some compute hosts must not get these settings.
	OtherHosts bool
	// NodeLabels holds, by host, the Kubernetes host names that are known.
	NodeLabels map[string]string
	// Warnings go into every file as comments: stderr is lost once it is saved.
	Warnings []string
}

// SettingsFor gives the settings that the calculator advises for a group of hosts.
func SettingsFor(group tune.Group) Settings {
	settings := Settings{
		ReservedMemoryMB: group.ReservedHostMemoryMB, CPURatio: group.CPUAllocationRatio, RAMRatio: group.RAMAllocationRatio,
		ClearReservedCPUs: group.ReservesCPUs,
	}
	if group.Node.OSDs > 0 {
		settings.OSDMemoryTarget = group.Constants.OSDMemoryTarget()
	}
	return settings
}

// PlanFor has a stanza for each group of hosts whose settings can work.
func PlanFor(cloud *inventory.Cloud, advice tune.Advice, role string) Plan {
	plan := Plan{Role: role, OtherHosts: len(advice.WithoutOSDs) > 0, NodeLabels: map[string]string{}, Warnings: slices.Clone(advice.Warnings)}
	if len(cloud.AllHosts()) > len(cloud.Hosts) {
		plan.OtherHosts = true
		plan.Warnings = append(plan.Warnings, "these settings are only for the hosts within "+diag.Few(cloud.Selectors(), 4)+": keep them from any role or group that has others")
	}
	for _, host := range cloud.Hosts {
		plan.NodeLabels[host.Name] = host.Labels["kubernetes.io/hostname"]
	}
	for _, group := range advice.Groups {
		if !group.Deployable() {
			plan.OtherHosts = true
			continue
		}
		plan.Stanzas = append(plan.Stanzas, Stanza{SettingsFor(group), group.Hosts})
		for _, failure := range group.Failures() {
			plan.Warnings = append(plan.Warnings, diag.Few(group.Hosts, 6)+": "+failure)
		}
	}
	return plan
}

// merged joins the stanzas that differ in nothing that the format writes.
func (p Plan) merged(format string) Plan {
	stanzas, at := p.Stanzas, map[Settings]int{}
	p.Stanzas = nil
	for _, stanza := range stanzas {
		settings := stanza.Settings
		if format == "ceph" {
			settings = Settings{OSDMemoryTarget: settings.OSDMemoryTarget}
		} else {
			settings.OSDMemoryTarget = 0
		}
		i, seen := at[settings]
		if !seen {
			i, at[settings] = len(p.Stanzas), len(p.Stanzas)
			p.Stanzas = append(p.Stanzas, Stanza{Settings: settings})
		}
		p.Stanzas[i].Hosts = append(p.Stanzas[i].Hosts, stanza.Hosts...)
	}
	return p
}

// each joins a text for every stanza.
func (p Plan) each(separator string, text func(i int, s Stanza) string) string {
	texts := make([]string, len(p.Stanzas))
	for i, stanza := range p.Stanzas {
		texts[i] = text(i, stanza)
	}
	return strings.Join(texts, separator)
}

// role is the name for stanza i. The number follows no hyphen, which Juju forbids.
func (p Plan) role(usual string, i int) string {
	if p.Role != "" {
		usual = p.Role
	}
	if len(p.Stanzas) > 1 {
		return usual + strconv.Itoa(i+1)
	}
	return usual
}

// hostNames gives each host its full name and, where no other host shares it,
// its short one. Ansible and Kubernetes may know a host by either, and pass
// over settings under the other without a word.
func (p Plan) hostNames() map[string][]string {
	names, sharing := map[string][]string{}, map[string]int{}
	for _, stanza := range p.Stanzas {
		for _, host := range stanza.Hosts {
			names[host] = []string{host}
			sharing[shortName(host)]++
		}
	}
	for host := range names {
		if short := shortName(host); short != host && short != "" && sharing[short] == 1 {
			names[host] = append(names[host], short)
		}
	}
	return names
}

func shortName(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	short, _, _ := strings.Cut(host, ".")
	return short
}
