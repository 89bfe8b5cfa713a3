package cmd

import (
	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler"
)

type usageOptions struct {
	question
	by    scheduler.Grouping
	since sinceFlags
}

func newUsageCommand(t *terminal) *cobra.Command {
	o := usageOptions{by: scheduler.ByHost}
	command := &cobra.Command{
		Use:   "usage -i INVENTORY",
		Short: "Show capacity, used and free",
		Long: `Show capacity, used and free as Placement counts them: (total - reserved) x
ratio, each host at its own settings. Down and disabled hosts are shown apart,
and Ceph's space is counted once.

With --since, show what changed since an earlier inventory: capacity, projects,
hosts and settings, whether failover still passes, and the room beyond the
reserve. "usage OLD NEW" is the same.

Exit status: 0, or 2 on bad input.`,
		Example: `  novacalc usage -i inventory.yaml
  novacalc usage -i inventory.yaml --by rack
  novacalc usage -i inventory.yaml --by project
  novacalc usage -i inventory.yaml --since last-month.yaml
  novacalc usage -i inventory.yaml -o prometheus`,
		Args: o.checkSince,
		RunE: func(command *cobra.Command, _ []string) error {
			if len(o.since.files) > 0 {
				return o.compare(command.Context(), t)
			}
			return o.run(t)
		},
	}
	o.cloud.bind(command)
	o.output.bind(command, "prometheus")
	bindGrouping(command, &o.by, scheduler.ByProject)
	o.bindAll(command, "row")
	o.bindSince(command)
	return command
}

func bindGrouping(command *cobra.Command, by *scheduler.Grouping, own ...scheduler.Grouping) {
	bindChoice(command, by, "by", "", "a row for each `GROUP`", append([]scheduler.Grouping{scheduler.ByHost, scheduler.ByZone, scheduler.ByAggregate, scheduler.ByRack}, own...)...)
}

func (o *usageOptions) run(t *terminal) error {
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	if o.by == scheduler.ByProject {
		usage, err := scheduler.UsageByProject(cloud)
		if err != nil {
			return err
		}
		return o.print(t, view.ProjectUsage(usage, o.view()))
	}
	usage, pools, err := scheduler.UsageByHostPool(cloud, o.by)
	if err != nil {
		return err
	}
	answer := view.Usage(usage, o.view())
	if pools != nil {
		view.AddHostPoolLoads(&answer, pools, o.view())
	}
	return o.print(t, answer)
}
