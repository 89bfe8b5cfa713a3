package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type sizeOptions struct {
	question
	size sizeFlags
}

func newSizeCommand(t *terminal) *cobra.Command {
	var o sizeOptions
	command := &cobra.Command{
		Use:   "size -i INVENTORY [WORKLOAD...]",
		Short: "Say how many nodes to buy for a workload",
		Long: `Find the fewest new nodes with which place boots the whole workload, failover
then passes and Ceph can heal, and the settings that those nodes need. A node is
like a host of the inventory, or like a template: an entry with count: 0.
Present hosts count only as far as their real RAM holds the guests.
--combine finds the cheapest order that mixes kinds of node, by their price.
A WORKLOAD is a file of requests, or FLAVOR=COUNT.

Exit status: 0 if some number of nodes is enough, 1 if none is, 2 on bad input.`,
		Example: `  novacalc size -i inventory.yaml m1.small=500
  novacalc size -i quotes.yaml --node small --node big guests.yaml --data-tb 80
  novacalc size -i quotes.yaml guests.yaml --flavors flavor-list.csv
  novacalc size -i quotes.yaml guests.yaml --combine --growth 2% --horizon 2y
  novacalc size -i inventory.yaml --node hci-0 --headroom 20% --save after.yaml`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command)
	o.bindSave(command)
	command.Flag("save").Usage = "write the inventory with the best quote's nodes and the workload to `FILE`"
	o.bindAll(command, "host that needs new settings, and every guest that is unprotected or too large")
	o.size.bind(command)
	return command
}

func (o *sizeOptions) run(ctx context.Context, t *terminal, args []string) error {
	s, err := o.size.ask(ctx, t, &o.question, args)
	if err != nil {
		return err
	}
	answer := view.SizeByHostPool(s.result, s.parts, s.options.Heal, o.view())
	s.rounding.AddTo(&answer, o.view())
	if r := s.rightsized; r != nil {
		s.comparison.AddTo(&answer, view.SizeByHostPool(r.result, r.parts, r.options.Heal, o.view()), o.output.format)
		r.rounding.OfRightsized().AddTo(&answer, o.view())
	}
	answer.Warnings = append(answer.Warnings, view.QuotaWarnings(plan.QuotasToRaise(s.cloud, s.options.Requests))...)
	view.AddAcceptedLosses(&answer, s.cloud.AcceptedLosses(), o.view())
	if o.save != "" && s.result.Add == nil {
		answer.Warnings = append(answer.Warnings, o.save+" is not written: no number of nodes is enough")
		return o.print(t, answer)
	}
	return o.printAndSave(t, answer, s.result.Cloud)
}
