package cmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/novacalc/novacalc/cmd/internal/report"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/tune"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// ask puts the other commands' questions. Those that read more input go first, to fail early.
func (o *reportOptions) ask(ctx context.Context, t *terminal, r *report.Results) error {
	questions := []func(context.Context, *terminal, *report.Results) error{o.askIdle, o.askSettings, o.askRoom, o.askFailover}
	for _, question := range questions {
		if err := question(ctx, t, r); err != nil {
			return err
		}
	}
	return nil
}

func (o *reportOptions) askIdle(ctx context.Context, t *terminal, r *report.Results) (err error) {
	if len(o.idle.files) == 0 {
		return nil
	}
	if r.Idle, err = o.idle.load(ctx, t); err != nil {
		return err
	}
	if r.Reclaim, err = plan.Reclaim(r.Cloud, r.Idle.Guests, plan.ReclaimOptions{Scheduler: o.scheduler.options()}); err != nil {
		return err
	}
	r.Warnings = slices.Concat(r.Warnings, r.Idle.Warnings, r.Reclaim.Warnings)
	return nil
}

func (o *reportOptions) askSettings(_ context.Context, _ *terminal, r *report.Results) (err error) {
	if r.Advice, err = tune.Advise(r.Cloud, o.constants.options()); err != nil {
		return err
	}
	r.Audit, err = tune.Audit(r.Cloud, tune.AuditOptions{Options: o.constants.options(), Tolerance: tune.DefaultTolerance})
	r.Warnings = slices.Concat(r.Warnings, r.Advice.Warnings, r.Audit.Warnings)
	return err
}

func (o *reportOptions) askRoom(ctx context.Context, t *terminal, r *report.Results) (err error) {
	r.By = cmp.Or(scheduler.Grouping(o.by), reportGrouping(r.Cloud))
	if r.Usage, err = scheduler.Usage(r.Cloud, scheduler.ByHost); err != nil {
		return err
	}
	r.Running = reportRunning(r.Cloud)
	kinds, err := o.kinds(r.Cloud, r.Running)
	if err != nil {
		return err
	}
	options := o.scheduler.options()
	progress, wipe := t.progress("counting guests")
	defer wipe()
	options.Progress = progress
	if r.Room, err = scheduler.Fit(r.Cloud, kinds, "", options); err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, r.Room.Warnings...)
	if len(kinds) == 0 || o.tolerance.losses == 0 {
		return nil
	}
	// Each count with a reserve costs many failovers, so only the verdict's flavor gets one.
	r.SafeRoom, err = scheduler.FitTolerating(ctx, r.Cloud, kinds[:1], "", o.tolerance.tolerance(), options)
	return err
}

// kinds are the flavors that were asked for, or else all, the commonest first.
func (o *reportOptions) kinds(cloud *inventory.Cloud, running map[string]int) ([]inventory.Spec, error) {
	requests, err := new(fitOptions).requests(cloud, o.flavors)
	kinds := make([]inventory.Spec, len(requests))
	for i, request := range requests {
		kinds[i] = request.Spec
	}
	if err == nil && len(o.flavors) == 0 {
		slices.SortStableFunc(kinds, func(a, b inventory.Spec) int { return running[b.Flavor.Name] - running[a.Flavor.Name] })
	}
	return kinds, err
}

func reportRunning(cloud *inventory.Cloud) map[string]int {
	running := map[string]int{}
	for i := range cloud.Instances {
		if guest := &cloud.Instances[i]; guest.Host != inventory.NoHost {
			running[guest.Flavor.Name]++
		}
	}
	return running
}

func reportGrouping(cloud *inventory.Cloud) scheduler.Grouping {
	switch {
	case slices.ContainsFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.Rack != "" }):
		return scheduler.ByRack
	case slices.ContainsFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.Zone != cloud.Hosts[0].Zone }):
		return scheduler.ByZone
	}
	return ""
}

func (o *reportOptions) askFailover(ctx context.Context, t *terminal, r *report.Results) (err error) {
	options := o.scheduler.options()
	progress, wipe := t.progress("trying losses")
	defer wipe()
	options.Progress = progress
	if r.Failover, err = plan.Failover(ctx, r.Cloud, o.tolerance.tolerance(), options); err == nil {
		r.Warnings = append(r.Warnings, r.Failover.Warnings...)
	}
	return err
}
