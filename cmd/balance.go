package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type balanceOptions struct {
	question
	plan plan.BalanceOptions
}

func newBalanceCommand(t *terminal) *cobra.Command {
	o := balanceOptions{plan: plan.BalanceOptions{Policy: plan.Even}}
	var maxMoves int
	command := &cobra.Command{
		Use:   "balance -i INVENTORY",
		Short: "Plan the moves that level the load, or free hosts to switch off",
		Long: `Plan the moves that reach a policy, in an order that is safe at every step. No
running guest is restarted. Nothing is moved: -o sh writes the commands.

even          mends broken server groups, relieves overfull hosts, and levels
              RAM and CPU: the measured load where guests have cpu_util
power-saving  empties hosts so that they can be switched off, never one that
              Ceph may need

Under both, each loss of a host that the cloud survived, it still survives.
--tolerate and --domain name other losses, and --tolerate 0 keeps no room.

Exit status: 0, or 2 on bad input.`,
		Example: `  novacalc balance -i inventory.yaml --max-moves 10
  novacalc balance -i inventory.yaml --policy power-saving --tolerate 2`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			o.plan.MaxMoves = ifGiven(command.Flags(), "max-moves", &maxMoves)
			o.plan.SpendReserve = o.plan.Tolerance.Losses == 0
			if !command.Flags().Changed("tolerate") {
				o.plan.Tolerance.Losses = 0 // leaves it to Balance, which asks more of a stated tolerance
			}
			return o.run(command.Context(), t)
		},
	}
	o.bind(command, "sh")
	o.bindSave(command)
	o.bindAll(command, "move and host")
	bindPace(command, &o.plan.Pace)
	bindTolerance(command, &o.plan.Tolerance, 1)
	bindChoice(command, &o.plan.Policy, "policy", "", "the `POLICY`", plan.Even, plan.PowerSaving)
	command.Flags().Var(countValue(&maxMoves), "max-moves", "plan at most `N` moves")
	return command
}

func (o *balanceOptions) run(ctx context.Context, t *terminal) error {
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	o.plan.Scheduler = o.schedulerOptions(t, "searching")
	balancing, pools, err := plan.BalanceByHostPool(ctx, cloud, o.plan)
	if err != nil {
		return err
	}
	answer := view.Balance(balancing, cloud, o.view())
	view.AddPoolsLeftOn(&answer, pools, o.view())
	return o.printAndSave(t, answer, balancing.Cloud)
}
