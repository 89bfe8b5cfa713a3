package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type fitOptions struct {
	question
	guests    guestFlags
	rightsize rightsizeFlag
	tolerance scheduler.Tolerance
	by        scheduler.Grouping
	mix       bool
	atLeast   int
}

func newFitCommand(t *terminal) *cobra.Command {
	var o fitOptions
	command := &cobra.Command{
		Use:   "fit -i INVENTORY [FLAVOR...]",
		Short: "Count how many more guests fit, and what limits them",
		Long: `Count how many more guests of each flavor Nova would boot, each flavor on its
own, and name the rule that ends the count. With no FLAVOR, all are counted.
With --project, keep to its quota and its flavors; without, count the hardware.
With --tolerate, keep room to restart the new guests and the running ones, but
for those that no spare room could restart: they are listed as unprotected.

Exit status: 0, or 1 if a count is under --at-least, or if that is given and a
pool of hosts lacks its reserve; 2 on bad input.`,
		Example: `  novacalc fit -i inventory.yaml
  novacalc fit -i inventory.yaml m1.large --by zone --at-least 20
  novacalc fit -i inventory.yaml m1.large --project shop
  novacalc fit -i inventory.yaml --mix m1.small=3 m1.large=1
  novacalc fit -i inventory.yaml m1.small --tolerate 1`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command, "prometheus")
	o.guests.bind(command)
	o.rightsize.bind(command)
	bindTolerance(command, &o.tolerance, 0)
	bindGrouping(command, &o.by)
	flags := command.Flags()
	flags.BoolVar(&o.mix, "mix", false, "fit the flavors together, in the proportions given as FLAVOR=COUNT")
	flags.Var(countValue(&o.atLeast), "at-least", "exit 1 unless `N` of each flavor fit, or N sets of a mix")
	o.bindAll(command, "row of --by, and every unprotected guest")
	return command
}

// fitting is the room in one cloud, and its pools of hosts that lack their reserve.
type fitting struct {
	room  *scheduler.Room
	pools []scheduler.HostPoolFit
}

func (o *fitOptions) run(ctx context.Context, t *terminal, args []string) error {
	if o.tolerance.Losses == 0 && o.tolerance.Domain != scheduler.ByHost {
		return fmt.Errorf("--domain says what --tolerate counts: add --tolerate 1, or did you mean --by %s?", o.tolerance.Domain)
	}
	if o.tolerance.Losses > 0 {
		defer paceCollector()()
	}
	cloud, err := o.cloud.load(t)
	if err != nil {
		return err
	}
	options := o.schedulerOptions(t, "counting guests")
	options.Quotas = o.guests.project != ""
	var leftOut []string
	if options.EveryFlavor = len(args) == 0; options.EveryFlavor {
		if args, leftOut, err = o.everyFlavor(cloud, options); err != nil {
			return err
		}
	}
	requests, err := o.requests(cloud, args)
	if err != nil {
		return err
	}
	count := func(part *inventory.Cloud) (*scheduler.Room, error) { return o.count(ctx, part, requests, options) }
	both, comparison, err := askBoth(ctx, t, &o.rightsize, cloud, func(cloud *inventory.Cloud) (f fitting, err error) {
		if f.room, err = count(cloud); err == nil && f.room.FailsAlready {
			f.room, f.pools, err = scheduler.FitByHostPool(ctx, cloud, f.room, options, count)
		}
		return f, err
	})
	if err != nil {
		return err
	}
	room := both.AsItIs.room
	room.Warnings = slices.Concat(leftOut, room.Warnings)
	answer := view.Fit(room, o.by, o.atLeast, o.view())
	view.AddShortHostPools(&answer, both.AsItIs.pools, o.view())
	if other := both.Rightsized.room; comparison != nil {
		view.RightsizedFit(comparison, room, other).AddTo(&answer, view.Fit(other, o.by, o.atLeast, o.view()), o.output.format)
	}
	if o.tolerance.Losses > 0 {
		view.AddAcceptedLosses(&answer, cloud.AcceptedLosses(), o.view())
	}
	return o.print(t, answer)
}

func (o *fitOptions) count(ctx context.Context, cloud *inventory.Cloud, requests []inventory.Request, options scheduler.Options) (*scheduler.Room, error) {
	kinds := make([]inventory.Spec, len(requests))
	for i, request := range requests {
		kinds[i] = request.Spec
	}
	switch by, tolerance := o.by, o.tolerance; {
	case tolerance.Losses > 0 && o.mix:
		return scheduler.FitMixTolerating(ctx, cloud, requests, by, tolerance, options)
	case tolerance.Losses > 0:
		return scheduler.FitTolerating(ctx, cloud, kinds, by, tolerance, options)
	case o.mix:
		return scheduler.FitMix(cloud, requests, by, options)
	default:
		return scheduler.Fit(cloud, kinds, by, options)
	}
}

func (o *fitOptions) requests(cloud *inventory.Cloud, args []string) ([]inventory.Request, error) {
	requests, err := o.guests.requests(cloud, withoutRepeats(args))
	if i := slices.IndexFunc(requests, func(r inventory.Request) bool { return r.Count != 1 }); err == nil && i >= 0 && !o.mix {
		err = fmt.Errorf("%s=%d: fit finds the count itself; did you mean --mix, --at-least %[2]d, or `novacalc place`?", requests[i].Name, requests[i].Count)
	}
	return requests, err
}

func (o *fitOptions) everyFlavor(cloud *inventory.Cloud, options scheduler.Options) (names, warnings []string, err error) {
	if o.mix {
		return nil, nil, errors.New("--mix needs flavors in proportion, as in --mix m1.small=3 m1.large=1")
	}
	flavors, warnings, err := scheduler.Bootable(cloud, options)
	for _, flavor := range flavors {
		names = append(names, flavor.Name)
	}
	return names, warnings, err
}
