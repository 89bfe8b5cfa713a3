package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type drainOptions struct {
	question
	liveOnly bool
	pace     plan.Pace
}

func newDrainCommand(t *terminal) *cobra.Command {
	var o drainOptions
	command := &cobra.Command{
		Use:   "drain -i INVENTORY HOST...",
		Short: "Plan the moves that empty some hosts",
		Long: `Plan the moves that empty some hosts, in an order that is safe at every step.
Where a guest fits nowhere, others move first to make room. The guests of a host
that is down are evacuated. Nothing is moved: -o sh writes the commands.

A HOST is a name, a pattern such as 'hci-*', rack=R, zone=Z, aggregate=A or
label:KEY=VALUE. The answer says if Ceph cannot do without the hosts.

Exit status: 0 if the hosts can be emptied, 1 if a guest is stranded, 2 on bad
input.`,
		Example: `  novacalc drain -i inventory.yaml hci-1
  novacalc drain -i inventory.yaml rack=r2 --save after.yaml
  novacalc drain -i inventory.yaml hci-1 --down hci-1 -o sh > evacuate.sh`,
		RunE: func(_ *cobra.Command, args []string) error { return o.run(t, args) },
	}
	o.bind(command, "sh")
	o.bindSave(command)
	o.bindAll(command, "move and guest")
	bindLiveOnly(command, &o.liveOnly)
	bindPace(command, &o.pace)
	return command
}

func (o *drainOptions) run(t *terminal, selectors []string) error {
	if len(selectors) == 0 {
		return errors.New("nothing to drain: name a host, or hosts as in 'hci-*' or rack=r1")
	}
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	hosts, err := cloud.Select(selectors...)
	if err != nil {
		return err
	}
	drainage, err := plan.DrainAcceptedLast(cloud, hosts, plan.DrainOptions{Scheduler: o.scheduler.options(), LiveOnly: o.liveOnly, Pace: o.pace})
	if err != nil {
		return err
	}
	return o.printAndSave(t, view.Drain(drainage, cloud, o.view()), drainage.Cloud)
}

func bindPace(command *cobra.Command, pace *plan.Pace) {
	*pace = plan.DefaultPace
	command.Flags().Var(numberValue(&pace.LinkGbit).aboveZero(), "link-speed", "a host copies guests at `N` Gbit/s")
	command.Flags().Var(countValue(&pace.MovesAtOnce).aboveZero(), "moves-at-once", "the script is run with PARALLEL=`N`")
}

func bindLiveOnly(command *cobra.Command, liveOnly *bool) {
	command.Flags().BoolVar(liveOnly, "live-only", false, "never restart a running guest by moving it cold")
}
