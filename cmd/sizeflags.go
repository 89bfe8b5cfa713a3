package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// sizeFlags say what to buy for. size and report both bind them, and ask the same question.
type sizeFlags struct {
	guests    guestFlags
	flavors   flavorsFlag
	rightsize rightsizeFlag
	tolerance scheduler.Tolerance
	goal      goalFlags
	growth    sizeGrowthFlags
	options   plan.SizeOptions
}

func (f *sizeFlags) bind(command *cobra.Command) {
	f.guests.bindForWorkload(command)
	f.flavors.bind(command)
	f.rightsize.bind(command)
	bindTolerance(command, &f.tolerance, 1)
	f.goal.bind(command)
	f.growth.bind(command)
	flags := command.Flags()
	flags.BoolVar(&f.options.Combine, "combine", false, "find the cheapest order that mixes the kinds of node; each needs a price")
	flags.BoolVar(&f.options.LargeGuests, "large-guests", false, "count on an aggregate that Nova fills last, if that saves nodes")
	flags.Var(terabytesValue(&f.options.DataGB), "data-tb", "also store this many decimal `TB` in Ceph, before replication")
	flags.Var(percentValue(&f.options.Headroom), "headroom", "keep this `SHARE` free, as in 20%: of CPUs, RAM and local disk after the loss, and of Ceph before it")
}

// sizing is the question of size, and its answer.
type sizing struct {
	cloud    *inventory.Cloud
	options  plan.SizeOptions
	result   *plan.SizeResult
	parts    []plan.Part[plan.SizeResult]
	rounding *view.Rounding // nil without --flavors
	// With --rightsize, the above is for the guests as they are. Without it these are nil.
	rightsized *sizing
	comparison *view.Rightsized
}

func (f *sizeFlags) ask(ctx context.Context, t *terminal, q *question, args []string) (*sizing, error) {
	if err := f.growth.set(&f.options); err != nil {
		return nil, err
	}
	defer paceCollector()()
	cloud, requests, err := loadWorkload(t, &q.cloud, &f.guests, args)
	if err != nil {
		return nil, err
	}
	cloud = new(*cloud)
	cloud.Requests = requests // with those of the command line
	ask := func(cloud *inventory.Cloud) (_ *sizing, err error) {
		options := f.options
		options.Goal, options.Requests, options.Scheduler = f.goal.goal(f.tolerance), cloud.Requests, q.schedulerOptions(t, "trying with hosts")
		if options.Nodes, err = f.goal.findNodes(cloud); err != nil {
			return nil, err
		}
		return f.size(ctx, t, cloud, options)
	}
	both, comparison, err := askBoth(ctx, t, &f.rightsize, cloud, ask)
	if comparison != nil {
		q.cloud.loaded = comparison.Clouds.AsItIs // whose load the answer rests on
		both.AsItIs.rightsized = both.Rightsized
		both.AsItIs.comparison = view.RightsizedSize(comparison, both.AsItIs.result, both.Rightsized.result)
	}
	return both.AsItIs, err
}

// size rounds the requests first, if --flavors asks for it, and then sizes their exact shapes too.
func (f *sizeFlags) size(ctx context.Context, t *terminal, cloud *inventory.Cloud, exact plan.SizeOptions) (*sizing, error) {
	requests, rounded, err := f.flavors.round(t, exact.Requests)
	if err != nil {
		return nil, err
	}
	s := &sizing{cloud: cloud, options: exact}
	s.options.Requests = requests
	if s.result, s.parts, err = plan.SizeByHostPool(ctx, cloud, s.options); err != nil || rounded == nil {
		return s, err
	}
	unrounded, _, err := plan.SizeByHostPool(ctx, cloud, exact)
	s.rounding = view.RoundingOf(rounded, unrounded, s.result)
	return s, err
}
