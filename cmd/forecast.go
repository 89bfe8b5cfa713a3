package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type forecastOptions struct {
	question
	guests    guestFlags
	flavors   flavorsFlag
	tolerance scheduler.Tolerance
	growth    growthFlags
}

func newForecastCommand(t *terminal) *cobra.Command {
	var o forecastOptions
	command := &cobra.Command{
		Use:   "forecast -i INVENTORY [WORKLOAD...]",
		Short: "Say when room runs out, and what to order by when",
		Long: `Let the cloud grow until failover would no longer pass, and say when that is,
which resource ends it, and how many nodes to order by when. Growth is the trend
of the inventory's own running and deleted guests, a rate (--growth), the
WORKLOAD of one month (a file of requests, or FLAVOR=COUNT), or the trend of a
trace or of dated imports (--history), of which the latest stands in for -i.
A trend also gives an early and a late date. Orders go by the expected one.

Exit status: 0 if the reserve lasts through --horizon; 1 if not; 2 on bad
input, or a history that is too short.`,
		Example: `  novacalc forecast -i cloud.yaml
  novacalc forecast -i inventory.yaml --growth 5% --lead-time 12w
  novacalc forecast -i inventory.yaml m1.small=20 --data-tb 2 --horizon 2y
  novacalc forecast --history imports/*.yaml`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command, "prometheus")
	o.bindAll(command, "host that needs new settings, and every unprotected guest")
	o.guests.bindForWorkload(command)
	o.flavors.bind(command)
	bindTolerance(command, &o.tolerance, 1)
	o.growth.bind(command)
	return command
}

const otherGrowth = "give --growth 5%, the guests of one month as in m1.small=20, or --history with dated imports"

func (o *forecastOptions) run(ctx context.Context, t *terminal, args []string) error {
	if len(o.growth.history) > 0 { // the shell has spread --history *.yaml over the arguments
		o.growth.history = append(o.growth.history, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isWorkloadFile(arg) })...)
		args = slices.DeleteFunc(args, isWorkloadFile)
	}
	defer paceCollector()()
	history, paths, err := o.growth.loadHistory(t)
	if err != nil {
		return err
	}
	if len(o.cloud.inventory) == 0 && len(history) > 0 {
		latest := slices.MaxFunc(history, func(a, b *inventory.Cloud) int { return a.CapturedAt.Compare(b.CapturedAt) })
		o.cloud.inventory = []string{paths[slices.Index(history, latest)]}
	}
	cloud, requests, err := loadWorkload(t, &o.cloud, &o.guests, args)
	if err != nil {
		return err
	}
	switch {
	case len(requests) > 0 || o.growth.given():
	case len(args) > 0:
		return errors.New("the workload has no requests; to follow the trend of dated inventories, give them with --history")
	case !trace.HasHistory(cloud):
		return errors.New("no growth to follow: the inventory lists no deleted guests, and creation dates alone show growth in any cloud\n" + otherGrowth)
	}
	requests, rounded, err := o.flavors.round(t, requests)
	if err != nil {
		return err
	}
	options, err := o.growth.options(t, cloud, history, requests, o.tolerance)
	if err != nil {
		return err
	}
	options.Scheduler = o.schedulerOptions(t, "trying with hosts")
	result, parts, err := plan.ForecastByHostPool(ctx, cloud, options)
	if errors.Is(err, plan.ErrPoorHistory) {
		return fmt.Errorf("%w\n%s", err, otherGrowth)
	} else if err != nil {
		return err
	}
	answer := view.ForecastByHostPool(result, parts, options.Heal, o.view())
	view.RoundingOf(rounded, nil, nil).AddTo(&answer, o.view())
	answer.Warnings = append(answer.Warnings, view.QuotaWarnings(plan.QuotasOutgrown(cloud, options.Monthly, result))...)
	view.AddAcceptedLosses(&answer, cloud.AcceptedLosses(), o.view())
	return o.print(t, answer)
}
