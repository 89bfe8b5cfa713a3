package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// assumption is what the answer takes for granted about one topic, in sentences.
type assumption struct {
	Topic string
	Lines []string
}

func (p *proposal) assumptions() []assumption {
	after := p.Cloud
	if p.Order != nil {
		after = p.Order.After
	}
	return slices.DeleteFunc([]assumption{
		{"Failures", p.ofFailures()},
		{"Growth", p.ofGrowth()},
		{"Guests", p.ofGuests()},
		{"CPU", p.ofCPU()},
		{"RAM", p.ofRAM()},
		{"Ceph", p.ofCeph(after)},
		{"Nova", slices.Concat(p.ofNova(), p.Result.Assumptions)},
		{"Not counted", []string{
			"Controllers, switches, cabling, licences, backups and rack space are not in the order, and neither network nor disk speed is judged",
			"Prices and power are those that the inventory gives for each node, in its currency",
		}},
	}, func(a assumption) bool { return len(a.Lines) == 0 })
}

func (p *proposal) ofFailures() (lines []string) {
	t := p.Result.Tolerance
	if t.Losses == 0 {
		return []string{"No room is kept for a failure"}
	}
	lines = []string{"After the loss of " + view.Loss(t) + ", the guests must restart on the other hosts, and Ceph must keep serving"}
	switch p.Options.Heal {
	case plan.HealNever:
		lines = append(lines, "Ceph may then stay degraded until the hosts are back")
	case plan.HealAlways:
		lines = append(lines, "Ceph must also be able to rebuild its copies")
	default:
		lines = append(lines, "Ceph must also be able to rebuild its copies, where more nodes can bring that about")
	}
	if accepted := p.Cloud.AcceptedLosses(); len(accepted) > 0 {
		lines = append(lines, fmt.Sprintf("No room is kept for %s whose loss is accepted: %s", count(len(accepted), "guest"), names(accepted)))
	}
	return lines
}

func (p *proposal) ofGrowth() []string {
	lines := []string{"No growth is allowed for", "No headroom is kept beyond that for the failure"}
	if g := p.Result.Growth; g != nil {
		lines[0] = fmt.Sprintf("Guests and data grow by %s a month for %s", units.Percent(g.Rate), count(g.Horizon, "month"))
	}
	if share := p.Options.Headroom; share > 0 {
		lines[1] = units.Percent(share) + " of the CPUs, RAM and storage stays free. Only Ceph may use that room after the failure, to rebuild"
	}
	return lines
}

func (p *proposal) ofGuests() []string {
	lines := []string{"All guests of the workload run at once, each with its own vCPUs, RAM and disks"}
	if p.Rounding != nil {
		lines = []string{"All guests of the workload run at once, each on the smallest flavor that holds it", "The vCPUs that a flavor adds count as busy as the others"}
	}
	if p.Cloud.Source != nil {
		lines = append(lines, "Those that are off in the export stay off: in Nova that means shelved, since a stopped guest holds its vCPUs and RAM")
		lines = append(lines, view.SourceBasis(p.Cloud)[0])
	}
	return lines
}

func (p *proposal) ofCPU() []string {
	guest := p.Cloud.Guest
	origin := map[inventory.GuestOrigin]string{
		inventory.GuestDefault: "which is a default and was not measured", inventory.GuestWritten: "as the inventory says",
		inventory.GuestMeasured: "as measured", inventory.GuestSampled: "as measured in the samples’ busiest hour",
	}
	lines := []string{fmt.Sprintf("A vCPU is busy %s of the time, %s", units.Percent(guest.CPUUtil), origin[guest.UtilFrom])}
	if p.Cloud.Source != nil && guest.UtilFrom != inventory.GuestSampled {
		lines = view.SourceBasis(p.Cloud)[1:]
	}
	for _, line := range p.lines() {
		if line.Settings == nil {
			continue
		}
		text := fmt.Sprintf("A node like %s admits %s on %s", line.Node, count(int(line.Model.Stock(inventory.VCPU).Capacity()), "vCPU"), count(int(line.Model.Cores), "logical CPU"))
		if ratio := line.Model.Settings.CPURatio; ratio.Origin != inventory.FromCalculator {
			text += ", by a ratio from " + string(ratio.Origin) + " and not by that load"
		} else if advice, err := p.Cloud.Advise(line.Model, inventory.Assumptions{}); err == nil && line.Model.OSDs > 0 {
			text += fmt.Sprintf(", after %s for each %s OSD", number(advice.Constants.OSDCores), line.Model.OSDType)
		}
		lines = append(lines, text)
	}
	return lines
}

func (p *proposal) ofRAM() (lines []string) {
	for _, line := range p.lines() {
		if line.Settings == nil {
			continue
		}
		node, needs := line.Model, line.Model.Footprint()
		parts := []string{gib(needs.OSGB) + " for the system", gib(needs.GuestOverheadGB) + " beside each guest"}
		if node.OSDs > 0 {
			parts = slices.Insert(parts, 0, gib(needs.OSDGB)+" for each OSD")
		}
		text := fmt.Sprintf("A node like %s gives guests %s of its %s. It needs %s", line.Node, mib(node.Stock(inventory.MemoryMB).Capacity()), mib(node.MemoryMB), units.List(parts))
		if average := line.Settings.GuestRAMGB; average > 0 {
			text += ", with guests of " + gib(average) + " on average"
		}
		if line.Settings.RAMAllocationRatio > 1 {
			text += ". Its RAM is overcommitted"
		}
		lines = append(lines, text)
	}
	if len(p.Cloud.Hosts) > 0 && p.Cloud.Precedence != inventory.AsConfigured {
		lines = append(lines, "Present hosts count only as far as their real RAM holds the guests")
	}
	return lines
}

func (p *proposal) lines() []plan.OrderLine {
	if p.Order == nil {
		return nil
	}
	return p.Order.Lines
}

func (p *proposal) ofCeph(after *inventory.Cloud) (lines []string) {
	cluster := after.CephCluster()
	if len(cluster.OSDs) == 0 && p.Order != nil {
		return []string{"No host has Ceph disks, so Ceph’s space is not counted"}
	}
	for i, pool := range cluster.Pools {
		if after.Ceph.Pools[i].HoldsGuests() {
			lines = append(lines, fmt.Sprintf("The pool %s keeps %s, with the failure domain %s", pool.Name, protection(pool.Rule), pool.FailureDomain))
		}
	}
	lines = append(lines,
		fmt.Sprintf("No OSD gets past %s full, or past %s while Ceph rebuilds", percent(cluster.Ratios.Nearfull), percent(cluster.Ratios.Backfillfull)),
		"The workload’s disks count at their full size, with no saving from thin provisioning or compression and no room for snapshots")
	if p.Options.DataGB > 0 {
		lines = append(lines, "Ceph also stores "+gib(p.Options.DataGB)+" of other data")
	}
	if after.Ceph.Mons == nil {
		lines = append(lines, "Ceph’s monitors keep their quorum, and no RAM or CPU is set aside for them on these hosts")
	}
	if p.Order != nil {
		space := after.CephSpace()
		if lines = append(lines, space.Notes...); space.Estimated != "" {
			lines = append(lines, "How evenly the OSDs fill is an estimate, since Ceph’s own maps do not exist yet or are not known")
		}
	}
	return lines
}

func (p *proposal) ofNova() []string {
	conf, release := "its default scheduler settings", "the newest release that novacalc knows"
	if files := p.Cloud.Conf.Files; len(files) > 0 {
		conf = "the scheduler settings of " + strings.Join(files, ", ")
	}
	if p.Cloud.Release.Stated() {
		release = "release " + p.Cloud.Release.String()
	}
	return []string{
		fmt.Sprintf("The cloud runs %s, with %s", release, conf),
		"Reserves and ratios follow the calculator’s " + p.Cloud.Profile + " profile, where the inventory sets none",
	}
}
