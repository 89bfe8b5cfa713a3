package cmd

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/idle/nova"
	"github.com/novacalc/novacalc/internal/importer/openstack"
	"github.com/novacalc/novacalc/internal/textfile"
)

type idlePollOptions struct {
	record idleRecordFlags
	login  openstack.Login
}

func newIdlePollCommand(t *terminal) *cobra.Command {
	var o idlePollOptions
	command := &cobra.Command{
		Use:   "poll DIR",
		Short: "Record all guests' activity from Nova's diagnostics",
		Long: `Record all running guests' CPU, network and disk use from Nova's diagnostics,
in a file for each guest. Nova keeps no history, so leave this running for as
long as a verdict needs. It only reads, and by default needs the admin role.

Exit status: 0 when done or interrupted, 2 for bad input or a failure.`,
		Example: `  novacalc idle poll --os-cloud prod samples/
  novacalc idle classify samples/`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one directory for the samples, as in: novacalc idle poll samples/")
			}
			return o.run(command.Context(), t, args[0])
		},
	}
	o.record.bind(t, command, 5*time.Minute)
	bindLogin(command, &o.login)
	return command
}

func (o *idlePollOptions) run(ctx context.Context, t *terminal, dir string) error {
	if err := o.record.check(); err != nil {
		return err
	}
	client, err := openstack.Connect(ctx, o.login)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return textfile.Error(dir, err)
	}
	poller := nova.Poller{Client: client, Dir: dir, MaxBytes: o.record.maxKB << 10}
	return repeatUntilInterrupt(ctx, o.record.Schedule, func(ctx context.Context, _ bool) error {
		t.showProgress("polling")
		warnings, err := poller.Poll(ctx)
		t.wipeProgress()
		t.warn(warnings...)
		return err
	})
}
