package view

import (
	"fmt"
	"io"
	"slices"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/deploy"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// TuneOptions say how the advice for a cloud is shown.
type TuneOptions struct {
	Options
	Format        string
	ConstantFlags string // the calculator's flags, which audit must share
	// With ToDir the format's files are written already, and the answer lists their Paths.
	ToDir bool
	Paths []string
}

// Tune shows the settings for each kind of host, and the plan that deploys them.
func Tune(advice tune.Advice, plan deploy.Plan, options TuneOptions) render.Answer {
	v := tuneView{advice, options}
	answer := render.Answer{Data: advice, Warnings: advice.Warnings, No: !advice.OK, Text: v.text, CSV: v.csv, Formats: deployFormats(plan)}
	if !HasNotes(v.Format) {
		answer.Warnings = slices.Concat(answer.Warnings, v.unstated(plan))
	}
	if v.ToDir {
		answer.Formats[v.Format] = v.listFiles
	}
	return answer
}

type tuneView struct {
	tune.Advice
	TuneOptions
}

func deployFormats(plan deploy.Plan) map[string]func(io.Writer) error {
	formats := map[string]func(io.Writer) error{}
	for _, name := range deploy.Formats() {
		formats[name] = func(w io.Writer) error { return deploy.Write(w, name, plan) }
	}
	return formats
}

// unstated is what the table would have said, for formats that hold only settings.
func (v tuneView) unstated(plan deploy.Plan) (warnings []string) {
	var raised []string
	for _, group := range v.Groups {
		for _, failure := range group.Failures() {
			warnings = append(warnings, someNames(group.Hosts, v.All)+": "+failure)
		}
		if group.Deployable() && group.Note != "" {
			raised = append(raised, group.Hosts...)
		}
		warnings = append(warnings, lowTargetWarnings(v.Format, group)...)
	}
	if len(raised) > 0 {
		warnings = append(warnings, "the reserve is raised above Red Hat's figure, to hold the OSDs, the system and the guests' overhead, on "+someNames(raised, v.All))
	}
	if len(v.WithoutOSDs) > 0 {
		warnings = append(warnings, "no calculated advice for hosts without OSDs: "+someNames(v.WithoutOSDs, v.All))
	}
	if stanzas := deploy.HostStanzas(v.Format, plan); stanzas > 1 && !v.ToDir {
		warnings = append(warnings, fmt.Sprintf("these %d stanzas are for different hosts, so do not save them as one file; --dir writes a file for each host", stanzas))
	}
	return warnings
}

func lowTargetWarnings(format string, group tune.Group) []string {
	switch mib := group.Constants.OSDMemoryTarget() >> 20; {
	case format != "ceph" || group.Node.OSDs == 0 || mib >= calc.DefaultOSDMemoryTargetGB<<10:
		return nil
	case mib < 2048:
		return []string{fmt.Sprintf("Ceph discourages an osd_memory_target under 2 GiB, and this is %d MiB", mib)}
	default:
		return []string{fmt.Sprintf("an osd_memory_target of %d MiB is below Ceph's default of 4 GiB, and makes OSDs slower", mib)}
	}
}

func (v tuneView) text(page *render.Page) {
	failing := 0
	for _, host := range v.Hosts {
		if !host.OK {
			failing++
		}
	}
	switch hosts := units.Count(len(v.Hosts), "host"); {
	case len(v.Hosts) == 0:
		page.Verdict(true, "No host has OSDs, so there is no calculated advice.")
		page.Line("Give each hyper-converged host `osds: N`, here or in a second -i file.")
		return
	case failing > 0:
		page.Verdict(false, "The calculator's checks fail for %d of %s that run Ceph.", failing, hosts)
	default:
		page.Verdict(true, "Settings for %s of %s, by the %s profile.", hosts, units.Count(len(v.Groups), "kind"), v.Profile)
	}
	page.Line("The average guest: %s%s.", describeGuest(v.Guest), v.guestOrigin())
	groups := slices.Concat(v.groupsWhereOK(false), v.groupsWhereOK(true))
	writeParagraphs(page, groups, v.All, "kind", v.group)
	writeNotes(page, v.Notes)
	page.Next("novacalc audit %s%s", v.CloudFlags, v.ConstantFlags)
}

// guestOrigin names the figures of the average guest that come from running guests.
func (v tuneView) guestOrigin() string {
	switch ram, util := v.GuestRAMFrom, v.GuestUtilFrom; {
	case util == inventory.GuestSampled:
		return " (load measured in the samples' busiest hour)"
	case ram == inventory.GuestMeasured && util == inventory.GuestMeasured:
		return " (RAM and load measured on the running guests)"
	case ram == inventory.GuestMeasured:
		return " (RAM measured on the running guests)"
	case util == inventory.GuestMeasured:
		return " (load measured on the running guests)"
	}
	return ""
}

func (v tuneView) groupsWhereOK(ok bool) []tune.Group {
	return slices.DeleteFunc(slices.Clone(v.Groups), func(group tune.Group) bool { return group.OK() != ok })
}

func (v tuneView) group(page *render.Page, group tune.Group) {
	page.Heading("%s", someNames(group.Hosts, v.All))
	if group.Deployable() {
		page.Line("%s: %s, limited by %s.", describeNode(group.Node), units.Count(group.Guests, "guest"), describeNodeLimit(group.Result))
		page.Line("Ceph takes %s GB and %s; guests get %s GB and %s.", render.Decimal(group.RAMGB.Ceph), describeCores(group.Cores.Ceph),
			render.Decimal(group.RAMGB.Guests), units.Count(group.GuestVCPUs, "vCPU"))
	} else {
		page.Line("%s: no settings can work.", describeNode(group.Node))
	}
	if group.Deployable() && group.Note != "" {
		page.Line("%s", group.Note)
	}
	for _, failure := range group.Failures() {
		page.Verdict(false, "- %s", failure)
	}
	if group.Deployable() {
		page.Blank()
		page.Verbatim(deploy.SettingsFor(group).INI())
	}
}

func (v tuneView) csv() render.Table {
	table := render.Table{Header: []string{
		"name", "reserved_host_memory_mb", "cpu_allocation_ratio", "ram_allocation_ratio", "guests_by_memory", "guest_vcpus", "ok",
	}}
	for _, h := range v.Hosts {
		table.Add(h.Name, h.ReservedHostMemoryMB, h.CPUAllocationRatio, h.RAMAllocationRatio, h.GuestsByMemory, h.GuestVCPUs, h.OK)
	}
	return table
}

func (v tuneView) listFiles(w io.Writer) error {
	for _, path := range v.Paths {
		if _, err := fmt.Fprintln(w, render.Printable(path)); err != nil {
			return err
		}
	}
	return nil
}
