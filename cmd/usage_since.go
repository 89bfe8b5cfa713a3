package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// sinceFlags make usage compare two inventories.
type sinceFlags struct {
	plan.CompareOptions
	files []string
}

func (o *usageOptions) bindSince(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&o.since.files, "since", nil, "show what changed since this earlier inventory `FILE`; may repeat, to merge")
	flags.StringVar(&o.since.Flavor, "flavor", "", "with --since, count the room beyond the reserve in this `FLAVOR` (default: the commonest)")
	bindTolerance(command, &o.since.Tolerance, 1)
	o.scheduler.bind(command)
}

// checkSince takes `usage OLD NEW` for `usage -i NEW --since OLD`, and refuses the flags that would do nothing.
func (o *usageOptions) checkSince(command *cobra.Command, args []string) error {
	given := command.Flags().Changed
	switch {
	case len(args) == 2 && !given("inventory") && !given("since"):
		o.since.files, o.cloud.inventory = args[:1], args[1:]
	case len(args) == 1 && !given("inventory"):
		return noArguments(command, args)
	case len(args) > 0:
		return fmt.Errorf("%q needs a flag: an inventory goes after -i, and an earlier one to compare it with after --since\nSee: novacalc usage --help", args[0])
	}
	if len(o.since.files) == 0 {
		for _, flag := range []string{"flavor", "tolerate", "domain", "ignore-filter", "seed", "normalize"} {
			if given(flag) {
				return fmt.Errorf("usage takes --%s only with --since EARLIER.yaml; for one inventory's room, ask fit", flag)
			}
		}
		return nil
	}
	if given("by") || o.output.format == "prometheus" {
		return errors.New("a comparison takes neither --by nor -o prometheus; for a part of the cloud, give --within")
	}
	if _, err := os.Stat(o.since.files[0]); err != nil {
		_, noDate := units.Date(o.since.files[0])
		if _, noPeriod := units.Period(o.since.files[0], units.Month); noDate == nil || noPeriod == nil {
			return errors.New("--since takes the inventory that was imported then, and not a time; for the use over one import's history, run replay")
		}
	}
	return nil
}

func (o *usageOptions) compare(ctx context.Context, t *terminal) error {
	after, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	earlier := o.cloud
	earlier.inventory, earlier.down = o.since.files, nil
	before, err := earlier.load(t)
	if err != nil {
		return fmt.Errorf("in the earlier inventory: %w", err)
	}
	var warnings []string
	if len(o.cloud.inventory) > len(earlier.inventory) && !slices.Contains(o.cloud.inventory, earlier.inventory[0]) {
		warnings = append(warnings, "what the further -i files add counts as a change; if it held before too, give each again with --since")
	}
	if !after.CapturedAt.IsZero() && before.CapturedAt.After(after.CapturedAt) {
		if len(o.cloud.down) > 0 {
			return errors.New("the inventory after --since is the later one: exchange it with that after -i")
		}
		before, after, o.cloud, earlier = after, before, earlier, o.cloud
		warnings = append(warnings, fmt.Sprintf("%s was captured first, so it is taken as the earlier inventory", render.Printable(strings.Join(earlier.inventory, ", "))))
	}
	o.since.Scheduler = o.schedulerOptions(t, "judging the reserve")
	result, err := plan.Compare(ctx, before, after, o.since.CompareOptions)
	if err != nil {
		return err
	}
	result.Warnings = slices.Concat(earlier.warnings, warnings, result.Warnings)
	return o.print(t, view.Comparison(result, o.view()))
}
