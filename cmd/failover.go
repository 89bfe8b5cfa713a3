package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type failoverOptions struct {
	question
	tolerance scheduler.Tolerance
	required  plan.Requirements
}

func newFailoverCommand(t *terminal) *cobra.Command {
	var o failoverOptions
	command := &cobra.Command{
		Use:   "failover -i INVENTORY",
		Short: "Say whether guests and Ceph survive a loss",
		Long: `Lose each host, rack or zone in turn, or any N at once. Say whether every guest
restarts elsewhere, and whether Ceph keeps its data, keeps serving, can heal and
has room to heal. Hosts and OSDs that are down are lost already, and N more go
after them. With -o sh, it writes the evacuation of the hosts that --down names,
or else of those that are down. That script refuses to start while one is up.

Exit status: 0 if every loss is survived, 1 if a guest is stranded or Ceph stops
I/O, with --heal if Ceph cannot rebuild its data, and with --by-nova if only a
planned order restarts every guest; 2 on bad input.`,
		Example: `  novacalc failover -i inventory.yaml
  novacalc failover -i inventory.yaml --domain rack --heal
  novacalc failover -i inventory.yaml --tolerate 2 --all
  novacalc failover -i inventory.yaml --down hci-1 --tolerate 0
  novacalc failover -i inventory.yaml --down hci-1 -o sh > evacuate.sh`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command, "prometheus", "sh")
	o.bindAll(command, "case, guest and move")
	bindTolerance(command, &o.tolerance, 1)
	command.Flags().BoolVar(&o.required.Heal, "heal", false, "also fail a loss after which Ceph cannot rebuild its data")
	command.Flags().BoolVar(&o.required.ByNova, "by-nova", false, "also fail a loss that needs a plan, because Nova's own evacuation strands a guest")
	return command
}

func (o *failoverOptions) run(ctx context.Context, t *terminal, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("failover tries every loss, and takes no arguments; for one loss, give --down %s --tolerate 0", render.ShellWord(args[0]))
	}
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	if o.output.format == "sh" {
		return o.writeEvacuation(t, cloud)
	}
	result, err := plan.Failover(ctx, cloud, o.tolerance, o.schedulerOptions(t, "trying losses"))
	if err != nil {
		return err
	}
	result.Require(o.required)
	answer := view.Failover(result, o.view())
	view.AddHostPoolVerdicts(&answer, result.ByHostPool(cloud, o.scheduler.options()), result.Tolerance, o.view())
	view.AddAcceptedLosses(&answer, cloud.AcceptedLosses(), o.view())
	return o.print(t, answer)
}

// writeEvacuation names every target, since Nova's own choice may strand a guest. No running guest restarts to make room.
func (o *failoverOptions) writeEvacuation(t *terminal, cloud *inventory.Cloud) (err error) {
	if o.required != (plan.Requirements{}) || o.cloud.all.Changed("tolerate") && o.tolerance.Losses > 0 {
		return errors.New("-o sh evacuates hosts that are down, and judges no further loss: leave out --tolerate, --heal and --by-nova")
	}
	lost := slices.DeleteFunc(slices.Clone(cloud.Hosts), func(h *inventory.Host) bool { return h.Up })
	if len(o.cloud.down) > 0 {
		if lost, err = cloud.Select(o.cloud.down...); err != nil {
			return err
		}
	}
	if len(lost) == 0 {
		return errors.New("no host is down, so there is nothing to evacuate: name one with --down HOST")
	}
	drainage, err := plan.DrainAcceptedLast(cloud, lost, plan.DrainOptions{Scheduler: o.scheduler.options(), LiveOnly: true})
	if err != nil {
		return err
	}
	return o.print(t, view.Evacuation(drainage, cloud))
}
