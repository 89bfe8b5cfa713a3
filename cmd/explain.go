package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type explainOptions struct {
	question
	guests      guestFlags
	host, guest string
}

func newExplainCommand(t *terminal) *cobra.Command {
	var o explainOptions
	command := &cobra.Command{
		Use:   "explain -i INVENTORY FLAVOR|GUEST",
		Short: "Say where one boot lands, or where a guest can move, and why",
		Long: `Try one boot, and show the hosts left after each rule and each weigher's share
in the best hosts. If no host is left, show the nearest miss and the smallest
change that would admit the guest.

Given a running guest's name or id, show where it can move live, cold and by
evacuation, and why each other host refuses it.

Exit status: 0 if a host takes the guest, 1 if none does, 2 on bad input.`,
		Example: `  novacalc explain -i inventory.yaml m1.xlarge
  novacalc explain -i cloud.yaml --nova-conf nova.conf db --zone az1 --group dbs
  novacalc explain -i inventory.yaml m1.xlarge --host hci-2
  novacalc explain -i cloud.yaml web-1`,
		RunE: func(_ *cobra.Command, args []string) error { return o.run(t, args) },
	}
	o.bind(command)
	o.guests.bind(command)
	command.Flags().StringVar(&o.host, "host", "", "also show every rule's verdict on this `HOST`")
	command.Flags().StringVar(&o.guest, "guest", "", "explain this running `GUEST`, even if a flavor has its name")
	o.bindAll(command, "host")
	return command
}

func (o *explainOptions) run(t *terminal, args []string) error {
	if len(args) != 1 && o.guest == "" || len(args) != 0 && o.guest != "" {
		return errors.New("name one flavor or one running guest, as in: novacalc explain -i inventory.yaml m1.large")
	}
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	if o.guest != "" {
		return o.explainGuest(t, cloud, o.guest)
	}
	flavor, err := cloud.Flavor(args[0])
	isGuest := slices.ContainsFunc(cloud.Instances, func(i inventory.Instance) bool { return i.Name == args[0] || i.ID == args[0] && i.ID != "" })
	switch {
	case err != nil && isGuest:
		return o.explainGuest(t, cloud, args[0])
	case err != nil:
		if _, noGuest := cloud.Instance(args[0]); len(cloud.Instances) > 0 && !o.guests.given() {
			err = fmt.Errorf("%w\n  %w", err, noGuest)
		}
	case isGuest && !o.guests.given():
		o.cloud.warnings = append(o.cloud.warnings, fmt.Sprintf("%s is taken as the flavor; for the guest of that name, give --guest %s", args[0], render.ShellWord(args[0])))
	}
	guest, specErr := o.guests.spec(cloud)
	guest.Flavor = flavor
	if err := errors.Join(err, specErr); err != nil {
		return err
	}
	explanation, err := scheduler.Explain(cloud, guest, o.host, o.scheduler.options())
	if err != nil {
		return err
	}
	return o.print(t, view.Explanation(explanation, o.view()))
}

func (o *explainOptions) explainGuest(t *terminal, cloud *inventory.Cloud, ref string) error {
	if o.guests.given() {
		return fmt.Errorf("--image, --project, --zone and the like describe a new guest; %s is a running one", ref)
	}
	explanation, err := scheduler.ExplainGuest(cloud, ref, o.host, o.scheduler.options())
	if err != nil {
		return err
	}
	return o.print(t, view.GuestExplanation(explanation, o.view()))
}
