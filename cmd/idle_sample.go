package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/idle/agent"
	"github.com/novacalc/novacalc/internal/idle/opennebula"
)

type idleSampleOptions struct {
	agent.Recorder
	record      idleRecordFlags
	systemdUnit bool

	oneGate               bool
	endpoint, contextFile string
	every                 time.Duration
	input                 idleInputFlags
}

func newIdleSampleCommand(t *terminal) *cobra.Command {
	var o idleSampleOptions
	command := &cobra.Command{
		Use:   "sample",
		Short: "Record a Linux guest's activity, from inside it",
		Long: `Record a Linux guest's activity, from inside it: CPU idle time, time since the
last keystroke, bytes sent and received, iowait, context switches and paging.
It also records the vCPUs, the RAM and the RAM in use, for rightsize.

Each interval adds a line of CSV to --file, or to stdout. An interval in which
a counter was reset adds none. After a reboot or a crash it goes on in the same
file. It uses the network only with --onegate, which sets the attribute IDLE of
this VM in OpenNebula, and changes nothing else.

Exit status: 0 when done or interrupted, 2 for bad input or a failure.`,
		Example: `  novacalc idle sample --interval 5s --count 3
  novacalc idle sample --file /var/lib/novacalc/web-1.csv
  novacalc idle sample --systemd-unit \
    | sudo tee /etc/systemd/system/novacalc-idle-sample.service`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), t) },
	}
	o.record.bind(t, command, time.Minute)
	flags := command.Flags()
	flags.StringVar(&o.Log.Path, "file", "", "add the samples to this `FILE`")
	flags.StringVar(&o.Log.Guest.Name, "name", "", "the guest's `NAME` in the cloud (default: its host name)")
	flags.StringVar(&o.Log.Guest.ID, "id", "", "the guest's `ID` in the cloud, for where names repeat")
	flags.StringVar(&o.Root, "root", "/", "read proc, run and dev under this `DIR`, as from a container")
	flags.BoolVar(&o.systemdUnit, "systemd-unit", false, "print a systemd service that runs this command, and stop")

	o.every, o.input = time.Hour, newIdleInputFlags(command)
	flags.BoolVar(&o.oneGate, "onegate", false, "classify this guest, and set its attribute IDLE to YES, NO or UNKNOWN through OpenNebula's OneGate")
	flags.StringVar(&o.endpoint, "onegate-endpoint", "", "OneGate's `URL` (default: ONEGATE_ENDPOINT, in the environment or the context file)")
	flags.StringVar(&o.contextFile, "onegate-context", "", "the `FILE` of the VM's context variables, with ONEGATE_ENDPOINT, VMID and TOKENTXT")
	flags.Var(periodValue(&o.every, time.Minute), "every", "how often to report")
	flags.Var(hoursValue(&o.input.Window.Hours).aboveZero(), "window", "how much history a report uses, in whole hours")
	o.input.bindRule()
	return command
}

func (o *idleSampleOptions) run(ctx context.Context, t *terminal) error {
	if o.systemdUnit {
		_, err := io.WriteString(t.out, agent.SystemdUnit())
		return err
	}
	if o.Log.Path == "-" {
		o.Log.Path = ""
	}
	o.Log.MaxBytes, o.Stdout = o.record.maxKB<<10, t.out
	if err := cmp.Or(o.record.check(), o.useOneGate(t)); err != nil {
		return err
	}
	t.wipeProgress()
	return repeatUntilInterrupt(ctx, o.record.Schedule, o.Record)
}

func (o *idleSampleOptions) useOneGate(t *terminal) error {
	switch flag := o.input.firstGiven("onegate-endpoint", "onegate-context", "every", "window", "rule", "model", "alpha", "quiet-for"); {
	case !o.oneGate && flag != "":
		return fmt.Errorf("--%s is for reports to OneGate: add --onegate, or leave it out", flag)
	case !o.oneGate:
		return nil
	case o.Log.Path == "":
		return errors.New("--onegate classifies the guest's own history, so it needs --file")
	}
	gate, err := opennebula.FindGate(o.endpoint, o.contextFile)
	if err = cmp.Or(err, o.input.useFiles(t, []string{o.Log.Path})); err != nil {
		return err
	}
	o.input.Progress = func(int, int) {} // there is only one guest
	classify, err := o.input.Classifier()
	o.Report = gate.Reporter(o.every, classify)
	return err
}
