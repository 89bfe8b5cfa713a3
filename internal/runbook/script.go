// Package runbook writes the shell scripts that carry out a plan with the openstack and ceph clients.
package runbook

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"path"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

//go:embed lib/*.sh
var library embed.FS

const header = `#!/bin/sh
# shellcheck shell=dash disable=SC2016,SC3013
#
# A plan by novacalc %s. Read it, then run it as an admin.
#
#   sh THIS_FILE           carries it out; after any stop, even a kill, it goes on where it was
#   sh THIS_FILE check     only says whether the cloud still matches it
`

const rollHeader = `#   sh THIS_FILE release   gives up: enables the hosts that it disabled, and unsets its noout flags
#
# For each batch it waits until Ceph is healthy and can spare the hosts, disables and empties them, sets noout and
# runs PATCH. Then it waits for the hosts, unsets noout, waits for Ceph to recover and enables them.
`

// Script is a plan of moves, which the functions in lib carry out.
type Script struct {
	Command string // roll patches its batches; any other leaves the hosts of its one batch empty and disabled
	Cloud   *inventory.Cloud
	Batches []Batch
	// Comments are for whoever reads the script. Warnings are printed before it starts, and LastWarning after it.
	Comments, Warnings []string
	LastWarning        string
	// Failure, if any, ends the script with status 1 once all that could be planned is done.
	Failure string
}

// Batch is the hosts to empty together.
type Batch struct {
	Hosts    []string
	Moves    []plan.Move
	Stranded []plan.StrandedGuest
}

// Write writes the script. Nothing runs until its last lines, so one that was cut short does nothing.
func (s Script) Write(w io.Writer) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, header, s.Command)
	last := "drain.sh"
	if s.Command == "roll" {
		last = "roll.sh"
		out.WriteString(rollHeader)
	}
	for _, selector := range s.Cloud.Selectors() {
		out.WriteString("# Planned with --within " + render.Printable(render.ShellWord(selector)) + "\n")
	}
	for _, comment := range s.Comments {
		out.WriteString("#\n# " + render.Printable(comment) + "\n")
	}
	include := func(names ...string) {
		for _, name := range names {
			text, _ := library.ReadFile(path.Join("lib", name)) // they are embedded
			out.WriteString("\n" + string(text))
		}
	}
	include("settings.sh")
	fmt.Fprintf(&out, "\ncommand=%s plan_id=%s guests_in_cloud=%d\n\nplan() {\n\tcat <<'END'\n", s.Command, s.id(), len(s.Cloud.Whole().Instances))
	s.writePlan(&out)
	out.WriteString("END\n}\n")
	include("common.sh", "nova.sh", "check.sh", "move.sh", "ceph.sh", last)
	// The shell reads the braces whole, so no prompt takes the script's own lines for an answer.
	out.WriteString("\n{\n")
	call := func(function, message string) {
		if message != "" {
			out.WriteString(function + " " + render.ShellWord(render.Printable(message)) + "\n")
		}
	}
	for _, warning := range s.Warnings {
		call("warn", warning)
	}
	out.WriteString("run\n")
	call("warn", s.LastWarning)
	call("fail", s.Failure)
	out.WriteString("}\n")
	_, err := out.WriteTo(w)
	return err
}
