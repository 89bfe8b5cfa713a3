package cmd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// solverFlags are those of the fast and exact engines.
type solverFlags struct {
	objective, solver, writeLP string
	timeLimit                  solverTimeLimit
}

func (f *solverFlags) bind(command *cobra.Command) {
	bindChoice(command, &f.objective, "objective", "", "the `GOAL` of the fast and exact engines, by default cost", "cost", "spread", "pack")
	bindChoice(command, &f.solver, "solver", "", "the exact engine's `SOLVER`, by default builtin", "builtin", "cbc", "highs")
	command.Flags().Var(&f.timeLimit, "time-limit", "search for at most this `DURATION` (default 2s; 20s with cbc or highs)")
	command.Flags().StringVar(&f.writeLP, "write-lp", "", "save the batch as an integer program in `FILE`")
}

// solverTimeLimit is a duration above 0. A bare number is seconds.
type solverTimeLimit time.Duration

func (d *solverTimeLimit) Type() string { return "DURATION" }

func (d *solverTimeLimit) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *solverTimeLimit) Set(text string) error {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(seconds) {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return errors.New("give a time above 0, such as 500ms, 2s or 1m")
	}
	*d = solverTimeLimit(limit)
	return nil
}

// checkUnused refuses the solver's flags beside an engine that would ignore them.
func (f *solverFlags) checkUnused() error {
	for _, flag := range [][2]string{
		{"objective", f.objective}, {"solver", f.solver}, {"time-limit", f.timeLimit.String()}, {"write-lp", f.writeLP},
	} {
		if flag[1] != "" {
			return fmt.Errorf("--%s is for placing a batch at once: add --engine exact", flag[0])
		}
	}
	return nil
}

// solve fills the view's placement, data and notes.
func (f *solverFlags) solve(ctx context.Context, engine string, cloud *inventory.Cloud, requests []inventory.Request, options scheduler.Options, view *placeView) error {
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	solution, err := scheduler.Solve(ctx, cloud, requests, scheduler.SolveOptions{
		Options: options, Objective: f.objective, Fast: engine == "fast", Solver: f.solver, TimeLimit: time.Duration(f.timeLimit),
	})
	if err != nil {
		return err
	}
	if cut := solutionCutShort(solution); cut != "" {
		solution.Warnings = append(solution.Warnings, cut)
	}
	view.placement, view.data, view.order, view.notes = solution.Placement, solution, solution.Order, solutionView{solution}.notes
	if f.writeLP != "" {
		return writeFile(f.writeLP, solution.WriteLP)
	}
	return nil
}
