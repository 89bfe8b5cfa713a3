package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/idle/act"
	"github.com/novacalc/novacalc/internal/idle/reclaim"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
)

type idleReclaimOptions struct {
	question
	input idleInputFlags
	live  idleApplyFlags
	plan  reclaim.Options

	maxAge                           time.Duration
	minQuietHours, template, workers int
}

func newIdleReclaimCommand(t *terminal) *cobra.Command {
	o := idleReclaimOptions{plan: reclaim.Options{Cloud: reclaim.OpenStack}, maxAge: units.Day, minQuietHours: idle.HoursInWeek}
	command := &cobra.Command{
		Use:   "reclaim -i INVENTORY [FILE|DIR...]",
		Short: "Say what shelving the idle guests frees, and with --apply do it",
		Long: `Say what shelving the idle guests frees, and how many workers then fit.

It takes the samples and flags of idle classify, or the verdicts that
classify -o json wrote, and matches them to the inventory by id, else by name.
Only a shelved and offloaded guest gives the scheduler room; a suspended one
keeps all that it holds.

Whatever the rule, it takes only guests that were seen to do no work for a week
and have no recurring job. It spares those that may be standbys, and those that
might not come back whole.

This is a dry run unless you give --apply. That asks first, looks at each guest
again, waits for each result and then boots the workers that were gained. Every
request goes into a journal first, so idle restore can undo even a broken run.

With --cloud opennebula, -i is optional, guests are marked IDLE=YES and
suspended (shelve means undeploy), and workers come from --template.

Exit status: 0, or 2 for bad input, an interruption or a step that failed.`,
		Example: `  novacalc idle reclaim -i cloud.yaml --backfill m1.large samples/
  novacalc idle reclaim -i cloud.yaml --prometheus http://prometheus:9090 \
    --protect-project shop --max 10 --backfill m1.large --image worker --apply
  novacalc idle reclaim --cloud opennebula --template 7 --apply samples/`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command)
	o.bindAll(command, "guest and host")
	o.bindSave(command)
	o.input = newIdleInputFlags(command)
	o.input.bindSource(command)
	o.input.bindRule()
	o.live.bind(t, command)
	flags := command.Flags()
	bindChoice(command, &o.plan.Cloud, "cloud", "", "the `KIND` of cloud", reclaim.OpenStack, reclaim.OpenNebula)
	bindChoice(command, &o.plan.Action, "action", "", "the `ACTION` (default: shelve; suspend in OpenNebula)", act.Shelve, act.Suspend)
	flags.StringSliceVar(&o.plan.Protection.Projects, "protect-project", nil, "spare this `PROJECT` (in OpenNebula, a group); may repeat")
	flags.StringSliceVar(&o.plan.Protection.Tags, "protect-tag", nil, "spare guests with this `TAG` (in OpenNebula, in LABELS); may repeat")
	flags.Var(countValue(&o.plan.Max).aboveZero(), "max", "take at most `N` guests, those quiet for longest (default: all)")
	flags.Var(hoursValue(&o.minQuietHours), "min-quiet", "take only guests that were seen to do no work for this long; 0 asks for no time")
	flags.Var(periodValue(&o.maxAge, 0), "max-age", "with --apply, refuse samples older than this; 0 takes any")
	flags.BoolVar(&o.plan.EraseEphemeral, "erase-ephemeral", false, "shelve guests with ephemeral disks too, which erases those disks for good")
	flags.StringVar(&o.plan.Boot.Flavor, "backfill", "", "count, and with --apply boot, workers of this `FLAVOR`")
	flags.Var(countValue(&o.workers), "workers", "boot `N` workers, if they fit (default: as many as are gained; in OpenNebula, one for each guest)")
	flags.StringVar(&o.plan.Boot.Image, "image", "", "boot workers from the image of this `NAME` or id")
	flags.StringVar(&o.plan.Boot.Network, "network", "auto", "the workers' `NETWORK`: an id, auto or none")
	flags.StringVar(&o.plan.Boot.KeyName, "key-name", "", "give workers the key pair of this `NAME`")
	flags.StringVar(&o.plan.UserDataFile, "user-data", "", "give workers this cloud-init `FILE`")
	flags.Var(countValue(&o.template), "template", "in OpenNebula, start workers from the template with this `ID`")
	return command
}

func (o *idleReclaimOptions) check() error {
	given := o.input.flags.Changed
	foreign, source := o.input.firstGiven("template", "one-endpoint"), "backfill"
	if o.plan.Cloud == reclaim.OpenNebula {
		foreign, source = o.input.firstGiven("backfill", "image", "network", "key-name", "user-data", "os-cloud"), "template"
	}
	detail := o.input.firstGiven("workers", "image", "network", "key-name", "user-data")
	for _, names := range [][]string{o.plan.Protection.Projects, o.plan.Protection.Tags} {
		for i := range names {
			names[i] = strings.TrimSpace(names[i])
		}
	}
	switch {
	case foreign != "":
		return fmt.Errorf("--%s does not go with --cloud %s, whose workers come from --%s", foreign, o.plan.Cloud, source)
	case detail != "" && !given(source):
		return fmt.Errorf("--%s is about workers: add --%s", detail, source)
	case given("protect-project") && len(o.plan.Protection.Projects) == 0, given("protect-tag") && len(o.plan.Protection.Tags) == 0:
		return errors.New("--protect-project or --protect-tag is empty, and would protect nothing")
	case o.save != "" && (o.live.apply || len(o.cloud.inventory) == 0):
		return errors.New("--save is for a dry run on an inventory; after --apply, import the cloud again")
	}
	return o.live.check()
}

func (o *idleReclaimOptions) run(ctx context.Context, t *terminal, files []string) error {
	if err := o.check(); err != nil {
		return err
	}
	cloud, err := o.loadCloud(ctx, t)
	if err != nil {
		return err
	}
	if err := cmp.Or(o.completeOptions(cloud), o.input.useFiles(t, files)); err != nil {
		return err
	}
	if o.input.HasSavedVerdicts() && o.input.affectVerdicts() {
		return errors.New("these files hold verdicts, not samples: give the flags that classify samples to `idle classify`")
	}
	verdicts, err := o.input.Verdicts(ctx)
	if err != nil {
		return err
	}
	plan, err := reclaim.New(cloud, verdicts, o.plan)
	switch {
	case err != nil:
		return err
	case o.live.apply && len(plan.Guests) > 0:
		return o.apply(ctx, t, plan)
	}
	return o.printAndSave(t, view.IdleReclaim(plan, o.view()), plan.After)
}

func (o *idleReclaimOptions) loadCloud(ctx context.Context, t *terminal) (*inventory.Cloud, error) {
	if o.plan.Cloud == reclaim.OpenNebula && len(o.cloud.inventory) == 0 {
		return o.live.OpenNebulaInventory(ctx)
	}
	return o.cloud.load(t)
}

// completeOptions sets those of the plan's options that no flag is bound to.
func (o *idleReclaimOptions) completeOptions(cloud *inventory.Cloud) error {
	flags := o.input.flags
	o.plan.Protection.Projects = cloud.ProjectRefs(o.plan.Protection.Projects)
	o.plan.Scheduler, o.plan.MinQuietHours = o.scheduler.options(), cmp.Or(o.minQuietHours, -1)
	o.plan.Workers, o.plan.Template = ifGiven(flags, "workers", &o.workers), ifGiven(flags, "template", &o.template)
	if !flags.Changed("backfill") {
		return nil
	}
	worker, err := new(guestFlags).spec(cloud)
	if err == nil {
		worker.Flavor, err = cloud.Flavor(o.plan.Boot.Flavor)
	}
	if o.plan.Boot.Image != "" {
		worker.Image, _ = cloud.Image(o.plan.Boot.Image) // an inventory need not list it; --apply asks Glance
	}
	o.plan.Backfill = &worker
	return err
}

func (o *idleReclaimOptions) apply(ctx context.Context, t *terminal, plan *reclaim.Plan) error {
	change, err := plan.Prepare(ctx, o.live.Access, o.maxAge)
	if err != nil {
		return err
	}
	t.wipeProgress()
	t.warn(withoutRepeats(slices.Concat(o.cloud.warnings, plan.Warnings))...)
	if err = o.live.run(ctx, t, change, view.IdleReclaimPreview(plan, o.view())); !plan.Applied {
		return err
	}
	undo := o.live.restoreCommand()
	if err = errors.Join(err, o.output.print(t, view.IdleReclaimApplied(plan, undo))); err != nil {
		return fmt.Errorf("%w; to undo what was done: %s", err, undo)
	}
	return nil
}
