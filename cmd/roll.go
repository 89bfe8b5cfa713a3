package cmd

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type rollOptions struct {
	question
	plan      plan.RollOptions
	tolerate  string
	patchTime time.Duration
}

func newRollCommand(t *terminal) *cobra.Command {
	var o rollOptions
	command := &cobra.Command{
		Use:   "roll -i INVENTORY [HOST...]",
		Short: "Plan the batches in which to patch every host",
		Long: `Plan the fewest batches in which to empty and patch every host, or those named
as for drain. Ceph keeps min_size and its monitors' quorum, and guests move as
seldom as they can. OSDs that are down count, and where OSDs, racks or monitors
are not listed, the worst is assumed. Nothing is moved: -o sh writes the
commands.

Each batch shows its time, and what one more host's failure would do. Batches
are kept small enough to survive that, where the cloud has the room.

Exit status: 0 if every host that is up is in a batch, 1 if one cannot be
emptied or stopped, 2 on bad input.`,
		Example: `  novacalc roll -i inventory.yaml
  novacalc roll -i inventory.yaml zone=az1 --max-hosts 2 -o sh > roll.sh`,
		RunE: func(_ *cobra.Command, args []string) error { return o.run(t, args) },
	}
	o.bind(command, "sh")
	o.bindAll(command, "batch and move")
	bindLiveOnly(command, &o.plan.LiveOnly)
	command.Flags().Var(countValue(&o.plan.MaxHosts).aboveZero(), "max-hosts", "stop at most `N` hosts at once (default: no limit)")
	o.tolerate = "1"
	bindChoice(command, &o.tolerate, "tolerate", "", "keep room for `N` more hosts to fail during a batch", "1", "0")
	bindPace(command, &o.plan.Pace)
	o.patchTime = time.Duration(plan.DefaultPace.PatchSeconds) * time.Second
	command.Flags().Var(periodValue(&o.patchTime, time.Minute), "patch-time", "the `PERIOD` from a batch's last move until its hosts are back and Ceph is healthy")
	return command
}

func (o *rollOptions) run(t *terminal, selectors []string) error {
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	hosts := cloud.Hosts
	if len(selectors) > 0 {
		if hosts, err = cloud.Select(selectors...); err != nil {
			return err
		}
	}
	o.plan.Scheduler = o.schedulerOptions(t, "planning hosts")
	o.plan.SpendReserve, o.plan.Pace.PatchSeconds = o.tolerate == "0", o.patchTime.Seconds()
	rollout, err := plan.Roll(cloud, hosts, o.plan)
	if err != nil {
		return err
	}
	return o.print(t, view.Roll(rollout, cloud, o.view()))
}
