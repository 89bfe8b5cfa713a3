package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/deploy"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
)

type tuneOptions struct {
	question
	constants constantFlags
	rightsize rightsizeFlag
	role, dir string
}

func newTuneCommand(t *terminal) *cobra.Command {
	var o tuneOptions
	command := &cobra.Command{
		Use:   "tune -i INVENTORY",
		Short: "Calculate every host's nova.conf settings",
		Long: `Run the calculator for every host that runs Ceph, and print the settings as
nova.conf or in the form of a deployment tool. Like hosts are grouped. Unlike
hosts get a stanza of their own or, with --dir, a file of their own.

Exit status: 0 every host passes the calculator's checks; 1 some host is too
small, or its CPU ratio too high; 2 bad input or a failure.`,
		Example: `  novacalc tune -i cloud.yaml
  novacalc tune -i cloud.yaml --profile ceph -o tripleo
  novacalc tune -i cloud.yaml -o kolla-ansible --dir /etc/kolla/config`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), t) },
	}
	o.cloud.bindAsConfigured(command)
	o.cloud.bindWithin(command)
	o.output.bind(command, deploy.Formats()...)
	o.constants.bindForCloud(command)
	o.rightsize.bind(command)
	o.bindAll(command, "host and kind of host")
	bindRole(command, &o.role)
	command.Flags().StringVar(&o.dir, "dir", "", "write the tool's files under `DIR`, and list them")
	return command
}

func (o *tuneOptions) run(ctx context.Context, t *terminal) error {
	if len(o.rightsize.files) > 0 && o.constants.given.Guest.CPUUtil > 0 {
		return errors.New("--guest-util and --rightsize both say how busy guests are: give one")
	}
	if o.dir != "" && o.output.format == "table" {
		o.output.format = "nova.conf"
	}
	format := o.output.format
	if o.dir != "" && !slices.Contains(deploy.Formats(), format) {
		return fmt.Errorf("--dir writes nova.conf or a deployment tool's files, not %s: change -o", format)
	}
	if err := deploy.CheckRole(o.role, format); err != nil {
		return err
	}
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	both, comparison, err := askBoth(ctx, t, &o.rightsize, cloud, func(cloud *inventory.Cloud) (tune.Advice, error) {
		return tune.Advise(cloud, o.constants.options())
	})
	if err != nil {
		return err
	}
	advice := both.AsItIs
	advice.Warnings = append(o.constants.warnings(), advice.Warnings...)
	plan := deploy.PlanFor(cloud, advice, o.role)
	options := view.TuneOptions{Options: o.view(), Format: format, ConstantFlags: o.constants.String(), ToDir: o.dir != ""}
	if options.ToDir {
		if options.Paths, err = deploy.WriteDir(o.dir, format, plan, o.cloud.novaConf); err != nil {
			return err
		}
	}
	if comparison == nil {
		return o.print(t, view.Tune(advice, plan, options))
	}
	options.ConstantFlags += fmt.Sprintf(" --guest-util %g", advice.Guest.CPUUtil)
	answer := view.Tune(advice, plan, options)
	view.RightsizedTune(comparison, advice, both.Rightsized).AddTo(&answer, view.Tune(both.Rightsized, plan, options), format)
	return o.print(t, answer)
}
