package runbook

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

const (
	hostsLegend = "# The hosts that take part.\n# host\tNAME\tSTATE\tCEPH\tGUESTS THAT STAY\tNODE\n"
	movesLegend = "\n# The moves of one step do not depend on each other, and run side by side.\n# move\tNUMBER\tHOW\tGUEST\tFROM\tTO\tID\tREMARKS\n"
)

// id names the plan in the file of progress. A stopped run leaves hosts disabled, so their state is no part of it.
func (s Script) id() string {
	sum := crc32.NewIEEE()
	for _, batch := range s.Batches {
		sum.Write(fmt.Appendln(nil, s.Command, batch.Hosts))
		for _, move := range batch.Moves {
			sum.Write(fmt.Appendln(nil, move.GuestRef(), move.From, move.To, move.Kind))
		}
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// writePlan writes the plan as a table, which the shell never interprets.
func (s Script) writePlan(out *bytes.Buffer) {
	s.writeHosts(out)
	out.WriteString(movesLegend)
	order, number := plan.NewOrdering(s.Cloud), 0
	for i, batch := range s.Batches {
		out.WriteString("\n")
		writeRow(out, "batch", strconv.Itoa(i+1))
		for _, host := range batch.Hosts {
			writeRow(out, "empty", host)
		}
		for j, step := range order.Steps(batch.Moves) {
			writeRow(out, "step", strconv.Itoa(j+1))
			for _, move := range step {
				number++
				writeRow(out, "move", strconv.Itoa(number), manner(move), move.Guest, move.From, move.To, move.ID, remarks(move))
			}
		}
		for _, guest := range batch.Stranded {
			writeRow(out, "stay", guest.Guest, guest.Host, guest.ID, guest.Reason)
		}
	}
}

func (s Script) writeHosts(out *bytes.Buffer) {
	takesPart, moved := map[string]bool{}, map[string]bool{}
	for _, batch := range s.Batches {
		for _, host := range batch.Hosts {
			takesPart[host] = true
		}
		for _, move := range batch.Moves {
			takesPart[move.From], takesPart[move.To], moved[move.GuestRef()] = true, true, true
		}
	}
	staying := map[int]int{}
	for _, guest := range s.Cloud.Instances {
		if !moved[guest.Ref()] {
			staying[guest.Host]++
		}
	}
	out.WriteString(hostsLegend)
	unlisted := s.Cloud.CephUnlisted()
	for _, h := range s.Cloud.Hosts {
		if takesPart[h.Name] {
			writeRow(out, "host", h.Name, stateOf(h), cephRoles(h, unlisted), strconv.Itoa(staying[h.Index]), h.Nodename)
		}
	}
}

func stateOf(h *inventory.Host) string {
	switch {
	case h.StorageOnly():
		return "storage"
	case !h.Up:
		return "down"
	case !h.Enabled:
		return "disabled"
	}
	return "enabled"
}

func cephRoles(h *inventory.Host, unlisted bool) string {
	switch {
	case h.OSDs > 0 && h.Monitor:
		return "osds,mon"
	case h.OSDs > 0:
		return "osds"
	case h.Monitor:
		return "mon"
	case unlisted:
		return "maybe"
	}
	return ""
}

// manner tells the two cold moves apart, so that a guest which was started since the plan is not restarted unannounced.
func manner(move plan.Move) string {
	if move.Kind == "cold" && move.Restarts {
		return "cold-restart"
	}
	return move.Kind
}

func remarks(move plan.Move) string {
	var list []string
	if move.Note != "" {
		list = append(list, move.Note)
	}
	if move.LeavesZone {
		list = append(list, "leaves its zone")
	}
	if move.LosesDisks {
		list = append(list, "loses its local disks")
	}
	return strings.Join(list, "; ")
}

// writeRow spells cells as the script spells the client's: a control character is a space, and an empty cell a dash.
func writeRow(out *bytes.Buffer, cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, cmp.Or(cell, "-"))
	}
	out.WriteString(strings.Join(cells, "\t") + "\n")
}
