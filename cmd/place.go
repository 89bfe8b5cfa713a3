package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type placeOptions struct {
	question
	guests  guestFlags
	flavors flavorsFlag
	solver  solverFlags
	engine  string
	preempt bool
}

func newPlaceCommand(t *terminal) *cobra.Command {
	var o placeOptions
	command := &cobra.Command{
		Use:   "place -i INVENTORY WORKLOAD...",
		Short: "Dry-run a workload: where each guest lands",
		Long: `Boot a workload on paper, and say where each guest lands or why it does not.
A WORKLOAD is a file of requests, or FLAVOR=COUNT.

Exit status: 0 if all guests are placed, 1 if one is not, 2 on bad input.`,
		Example: `  novacalc place -i inventory.yaml m1.small=40 m1.xlarge=3
  novacalc place -i inventory.yaml --nova-conf nova.conf workload.yaml --all
  novacalc place -i inventory.yaml m1.large=20 --save after.yaml
  novacalc place -i inventory.yaml workload.yaml --engine exact --objective pack`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command, "sh")
	o.guests.bindForWorkload(command)
	o.flavors.bind(command)
	o.solver.bind(command)
	bindChoice(command, &o.engine, "engine", "", "the `ENGINE` (default: nova.conf's, or filter)", "filter", "chance", "fast", "exact")
	command.Flags().IntVar(&o.guests.priority, "priority", 0, "give the guests this `PRIORITY`; a higher one may preempt a lower")
	command.Flags().BoolVar(&o.preempt, "preempt", false, "let a guest that fits nowhere evict the fewest guests of lower priority")
	o.bindSave(command)
	o.bindAll(command, "guest, request and host")
	return command
}

func (o *placeOptions) run(ctx context.Context, t *terminal, args []string) error {
	if len(args) == 0 {
		return errors.New("nothing to place: give a workload file, or guests as in m1.small=40")
	}
	cloud, requests, err := loadWorkload(t, &o.cloud, &o.guests, args)
	if err != nil {
		return err
	}
	requests, rounded, err := o.flavors.round(t, requests)
	if err != nil {
		return err
	}
	finish := func(answer render.Answer, afterwards func() *inventory.Cloud) error {
		view.RoundingOf(rounded, nil, nil).AddTo(&answer, o.view())
		return o.printAndSave(t, answer, afterwards)
	}
	engine := cmp.Or(o.engine, scheduler.DefaultEngine(cloud))
	options := o.schedulerOptions(t, "placing guests")
	options.Chance = engine == "chance"
	shown := view.PlaceOptions{Options: o.view(), FlagsIfSaved: o.cloud.savedAs("after.yaml").String()}
	switch batch := engine == "fast" || engine == "exact"; {
	case batch && o.preempt:
		return errors.New("--preempt places one guest at a time: give --engine filter")
	case batch:
		solution, err := o.solver.run(ctx, engine, cloud, requests, options)
		if err != nil {
			return err
		}
		return finish(view.Solution(solution, shown), solution.Cloud)
	case o.solver.checkUnused() != nil:
		return o.solver.checkUnused()
	case o.preempt:
		preemption, err := scheduler.Preempt(cloud, requests, options)
		if err != nil {
			return err
		}
		return finish(view.Preemption(preemption, shown), preemption.Cloud)
	}
	placement, err := scheduler.Place(cloud, requests, options)
	if err != nil {
		return err
	}
	return finish(view.Placement(placement, shown), placement.Cloud)
}

// solverFlags are those of the fast and exact engines.
type solverFlags struct {
	objective, solver, writeLP string
	timeLimit                  time.Duration
}

func (f *solverFlags) bind(command *cobra.Command) {
	bindChoice(command, &f.objective, "objective", "", "the `GOAL` of the fast and exact engines (default: cost)", "cost", "spread", "pack")
	bindChoice(command, &f.solver, "solver", "", "the exact engine's `SOLVER` (default: builtin)", "builtin", "cbc", "highs")
	command.Flags().Var(withBareUnit(periodValue(&f.timeLimit, time.Minute), "s").aboveZero(), "time-limit",
		"search for at most this `PERIOD` (default: 2s, or 20s with cbc or highs)")
	bindOutputFile(command, &f.writeLP, "write-lp", "save the batch as an integer program in `FILE`",
		fileKind{name: "an LP file", matches: startsWith(`\A(\\ |Minimize\n)`)})
}

// checkUnused refuses the solver's flags beside an engine that would ignore them.
func (f *solverFlags) checkUnused() error {
	given := map[string]bool{"objective": f.objective != "", "solver": f.solver != "", "time-limit": f.timeLimit > 0, "write-lp": f.writeLP != ""}
	for _, flag := range slices.Sorted(maps.Keys(given)) {
		if given[flag] {
			return fmt.Errorf("--%s is for placing a batch at once: add --engine exact", flag)
		}
	}
	return nil
}

// run places the requests with the fast or the exact engine. Ctrl-C gives the best plan so far.
func (f *solverFlags) run(
	ctx context.Context, engine string, cloud *inventory.Cloud, requests []inventory.Request, options scheduler.Options,
) (*scheduler.Solution, error) {
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	solution, err := scheduler.Solve(ctx, cloud, requests, scheduler.SolveOptions{
		Options: options, Objective: f.objective, Fast: engine == "fast", Solver: f.solver, TimeLimit: f.timeLimit,
	})
	if err == nil && f.writeLP != "" {
		err = writeFile(f.writeLP, solution.WriteLP)
	}
	return solution, err
}
