package view

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// AddSource opens an answer with the totals of the export that its workload came from, and ends it with the export's notes.
func AddSource(answer *render.Answer, cloud *inventory.Cloud, options Options) {
	s, text := cloud.Source, answer.Text
	if s == nil {
		return
	}
	answer.Text = func(page *render.Page) {
		writeSourceTotals(page, s)
		for _, line := range SourceBasis(cloud) {
			page.Line("%s", line)
		}
		page.Blank()
		text(page)
	}
	answer.Add("source", struct {
		*inventory.Source
		CPUUtil     float64               `json:"cpu_util"`
		CPUUtilFrom inventory.GuestOrigin `json:"cpu_util_from"`
	}{s, cloud.Guest.CPUUtil, cloud.Guest.UtilFrom}, func(page *render.Page) { writeSourceNotes(page, s, options.All) })
}

// ImportedSource is what import says of an export.
func ImportedSource(s *inventory.Source) render.Answer {
	return render.Answer{Text: func(page *render.Page) {
		writeSourceTotals(page, s)
		page.Line("%s", storageBasis(s))
		for _, list := range SourceNotes(s) {
			page.Section("%s", list.Title)
			for _, line := range list.Lines[:min(len(list.Lines), firstRows)] {
				page.Line("- %s", line)
			}
			if more := len(list.Lines) - firstRows; more > 0 {
				page.Line("and %d more, which the workload lists under source", more)
			}
		}
		page.Blank()
	}}
}

func writeSourceTotals(page *render.Page, s *inventory.Source) {
	only := ""
	if len(s.Only) > 0 {
		only = ", only " + strings.Join(s.Only, " or ")
	}
	page.Heading("From %s%s, with sizes in MiB", s.Format, only)
	page.Table(SourceTotals(s))
}

// SourceTotals keeps the export's own unit, so that its figures can be checked against the sheet.
func SourceTotals(s *inventory.Source) render.Table {
	names := map[string]string{
		inventory.PoweredOn: "on", inventory.PoweredOff: "off (disks only)", inventory.NoSize: "on, no size (disks only)",
		inventory.Template: "templates (left out)", inventory.SRMPlaceholder: "SRM placeholders (left out)", inventory.VCLS: "vCLS (left out)",
	}
	table := render.Table{Header: []string{"GUESTS", "COUNT", "VCPUS", "RAM", "DISKS", "PROVISIONED", "IN USE"}}
	for _, t := range s.Totals {
		table.Add(names[t.Kind], t.Guests, t.VCPUs, t.RAMMB, t.DisksMB, t.ProvisionedMB, t.InUseMB)
	}
	return table
}

// SourceBasis says which of an export's figures an answer counts.
func SourceBasis(cloud *inventory.Cloud) []string {
	return []string{storageBasis(cloud.Source), cpuBasis(cloud.Source.CPU, cloud.Guest)}
}

func storageBasis(s *inventory.Source) string {
	gaps := s.Details(inventory.NoDisks, inventory.DiskSize)
	counted := fmt.Sprintf("%s for the guests that are on, and %s for the others.", units.GiB(float64(s.VolumesGB)), units.GiB(float64(s.StoredGB)))
	if len(gaps) == 0 {
		return "Ceph counts each disk once at its full size, not what is in use: " + counted
	}
	return "Ceph counts " + counted + " Not every disk counts at its capacity: " + strings.Join(gaps, "; ") + "."
}

func cpuBasis(cpu *inventory.SourceCPU, guest inventory.AverageGuest) string {
	reading := "The export has no reading of its hosts' CPU load."
	if cpu != nil {
		clock := ifElse(cpu.MHz > 0, fmt.Sprintf("%.0f MHz, ", cpu.MHz), "")
		reading = fmt.Sprintf("At one instant, %s with %s had a load of %s: for each of %s %s%s of a core or %s of a logical CPU.",
			units.Count(cpu.Hosts, "host"), units.Count(cpu.Cores, "core"), units.Percent(cpu.Load),
			units.Count(cpu.VCPUs, "vCPU"), clock, units.Percent(cpu.CoreUtil), units.Percent(cpu.CPUUtil))
	}
	basis := map[inventory.GuestOrigin]string{
		inventory.GuestWritten:  "the inventory's %s",
		inventory.GuestExported: "%s",
		inventory.GuestMeasured: "the running guests' %s",
		inventory.GuestSampled:  "the samples' busiest hour, at %s",
		inventory.GuestDefault:  "the default of %s" + ifElse(cpu != nil, ", since one quiet instant proves little", ""),
	}[guest.UtilFrom]
	return reading + " The calculator's CPU ratio rests on " + fmt.Sprintf(basis, units.Percent(guest.CPUUtil)) + "."
}

// NoteList is an export's notes of one kind.
type NoteList struct {
	Kind, Title string
	Lines       []string
}

// SourceNotes lists what will not carry over, and last what is odd in the export. SourceBasis has the notes on disks' sizes.
func SourceNotes(s *inventory.Source) (lists []NoteList) {
	titles := map[string]string{
		inventory.NoSize:      "guests that are on but have no size; fill it in",
		inventory.RawDisk:     "raw device mappings, which are not counted in Ceph",
		inventory.SharedDisk:  "shared disks, which need multi-attach volumes",
		inventory.LostRule:    "DRS rules, since Nova allows a guest one server group",
		inventory.Reservation: "reservations",
		inventory.UseLimit:    "limits",
	}
	for _, note := range s.Notes {
		if note.Kind == inventory.NoDisks || note.Kind == inventory.DiskSize {
			continue
		}
		if len(lists) == 0 || lists[len(lists)-1].Kind != note.Kind {
			lists = append(lists, NoteList{Kind: note.Kind, Title: ifElse(note.Kind == inventory.Mismatch, "Odd in the export", "Will not carry over: "+titles[note.Kind])})
		}
		list := &lists[len(lists)-1]
		list.Lines = append(list.Lines, ifElse(note.Guest == "", "", note.Guest+": ")+note.Detail)
	}
	return lists
}

func writeSourceNotes(page *render.Page, s *inventory.Source, all bool) {
	for _, list := range SourceNotes(s) {
		writeLines(page, list.Title, list.Lines, all)
	}
}
