package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/idle/reclaim"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
	"github.com/novacalc/novacalc/scheduler/replay"
)

// Options say what a report asks about its cloud.
type Options struct {
	Scheduler scheduler.Options
	Tolerance scheduler.Tolerance
	Constants tune.Options
	Flavors   []string              // empty for all that Nova would accept
	By        scheduler.Grouping    // of the heat map; empty for rack or zone, where hosts have them
	Growth    *plan.ForecastOptions // nil for no forecast
	// GrowthUnasked makes a history that gives no forecast a warning, and no error.
	GrowthUnasked bool
	Idle          *idle.Classification // nil for no idle guests
	// Progress gives the function that shows how far the step of this name is.
	Progress func(step string) func(done, total int)
}

// Results are the answers that a page shows.
type Results struct {
	Options
	Cloud    *inventory.Cloud
	Warnings []string

	Usage         *scheduler.CloudUsage // by host
	Room          *scheduler.Room
	SafeRoom      *scheduler.Room  // for the first flavor, with a reserve; nil if no loss is tolerated, or no pool of hosts has its reserve
	Risks         []scheduler.Risk // the losses that stop Ceph, which SafeRoom and Forecast pass over
	Running       map[string]int   // guests by flavor
	Failover      *plan.FailoverResult
	Advice        tune.Advice
	Audit         tune.Report
	Forecast      *plan.ForecastResult             // nil without Growth
	ForecastParts []plan.Part[plan.ForecastResult] // nil for a cloud of one pool of hosts
	Replay        *replay.Result                   // nil without a history or a trace
	Reclaim       *reclaim.Plan                    // nil without Idle
}

// Ask puts the other commands' questions to a cloud that has hosts.
func Ask(ctx context.Context, cloud *inventory.Cloud, options Options) (Results, error) {
	r := Results{Options: options, Cloud: cloud, Running: runningByFlavor(cloud)}
	r.By = cmp.Or(r.By, defaultGrouping(cloud))
	for _, ask := range []func(context.Context) error{r.askIdle, r.askSettings, r.askFailover, r.askRoom, r.askHistory, r.askForecast} {
		if err := ask(ctx); err != nil {
			return Results{}, err
		}
	}
	return r, nil
}

func (r *Results) warn(warnings ...string) { r.Warnings = append(r.Warnings, warnings...) }

func (r *Results) withProgress(step string) scheduler.Options {
	options := r.Scheduler
	options.Progress = r.Progress(step)
	return options
}

func (r *Results) askIdle(context.Context) (err error) {
	if r.Idle == nil {
		return nil
	}
	if r.Reclaim, err = reclaim.New(r.Cloud, r.Idle, reclaim.Options{Scheduler: r.Scheduler}); err == nil {
		r.warn(r.Reclaim.Warnings...)
	}
	return err
}

func (r *Results) askSettings(context.Context) (err error) {
	if r.Advice, err = tune.Advise(r.Cloud, r.Constants); err != nil {
		return err
	}
	r.Audit, err = tune.Audit(r.Cloud, tune.AuditOptions{Options: r.Constants, Margin: tune.DefaultMargin})
	r.warn(slices.Concat(r.Advice.Warnings, r.Audit.Warnings)...)
	return err
}

func (r *Results) askFailover(ctx context.Context) (err error) {
	if r.Failover, err = plan.Failover(ctx, r.Cloud, r.Tolerance, r.withProgress("trying losses")); err == nil {
		r.warn(r.Failover.Warnings...)
		r.warnOfHostPools()
	}
	return err
}

// warnOfHostPools keeps one failing pool of hosts from standing for them all.
func (r *Results) warnOfHostPools() {
	if r.Failover.Survives {
		return
	}
	for _, pool := range r.Failover.ByHostPool(r.Cloud, r.Scheduler) {
		if pool.Survives {
			r.warn(fmt.Sprintf("one pool of hosts (%s) does survive every loss; for its room, report --within %s", pool.Name, diag.Few(pool.Within, 3)))
		}
	}
}

func (r *Results) askRoom(ctx context.Context) (err error) {
	if r.Usage, err = scheduler.Usage(r.Cloud, scheduler.ByHost); err != nil {
		return err
	}
	kinds, err := r.guestKinds()
	if err != nil {
		return err
	}
	options := r.withProgress("counting guests")
	options.EveryFlavor = len(r.Flavors) == 0
	if r.Room, err = scheduler.Fit(r.Cloud, kinds, "", options); err != nil {
		return fmt.Errorf("%w\nto count only some flavors, name them with --flavor", err)
	}
	r.warn(r.Room.Warnings...)
	if len(kinds) == 0 || r.Tolerance.Losses == 0 {
		return nil
	}
	// Each count with a reserve costs many failovers, so only the verdict's flavor gets one.
	countIn := func(cloud *inventory.Cloud) (*scheduler.Room, error) {
		return scheduler.FitTolerating(ctx, cloud, kinds[:1], "", r.Tolerance, options)
	}
	safe, err := countIn(r.Cloud)
	var pools []scheduler.HostPoolFit
	if err == nil && safe.FailsAlready {
		safe, pools, err = scheduler.FitByHostPool(ctx, r.Cloud, safe, options, countIn)
	}
	if err != nil {
		return err
	}
	for _, pool := range pools {
		if pool.IsShort() {
			r.warn(fmt.Sprintf("one pool of hosts (%s) lacks its reserve, so the count with a reserve leaves it out", pool.Name))
		}
	}
	r.Risks = safe.Risks
	if !safe.FailsAlready || pools != nil {
		r.SafeRoom = safe
		r.warn(safe.Warnings...)
	}
	return nil
}

func (r *Results) askForecast(ctx context.Context) (err error) {
	if r.Growth == nil {
		return nil
	}
	r.Forecast, r.ForecastParts, err = plan.ForecastByHostPool(ctx, r.Cloud, *r.Growth)
	switch {
	case (r.GrowthUnasked || r.trace() != nil) && errors.Is(err, plan.ErrPoorHistory):
		r.warn(err.Error())
		return nil
	case err != nil:
		return err
	}
	warnings := r.Forecast.Warnings
	for _, part := range r.ForecastParts {
		if part.Answer != nil {
			warnings = slices.Concat(warnings, part.Answer.Warnings)
		}
	}
	if len(r.Risks) == 0 {
		r.Risks = r.Forecast.Risks
	}
	for _, warning := range warnings {
		if !slices.Contains(r.Warnings, warning) && !slices.Contains(r.Cloud.Warnings, warning) {
			r.warn("in the forecast: " + warning)
		}
	}
	return nil
}

// guestKinds gives a plain guest of each flavor to count.
func (r *Results) guestKinds() (kinds []inventory.Spec, err error) {
	flavors := make([]*inventory.Flavor, len(r.Flavors))
	for i, name := range r.Flavors {
		if flavors[i], err = r.Cloud.Flavor(name); err != nil {
			return nil, err
		}
	}
	if len(flavors) == 0 {
		flavors, err = r.bootableFlavors()
	}
	for _, flavor := range flavors {
		kinds = append(kinds, inventory.Spec{Flavor: flavor, Project: "default", Zone: r.Cloud.Conf.DefaultScheduleZone})
	}
	return kinds, err
}

// bootableFlavors has the commonest first and then, of the unused ones, those most like the average guest.
func (r *Results) bootableFlavors() ([]*inventory.Flavor, error) {
	flavors, leftOut, err := scheduler.Bootable(r.Cloud, r.Scheduler)
	r.warn(leftOut...)
	distance := func(f *inventory.Flavor) float64 {
		return math.Abs(math.Log(float64(f.RAMMB) / 1024 / r.Cloud.Guest.RAMGB))
	}
	return slices.SortedStableFunc(slices.Values(flavors), func(a, b *inventory.Flavor) int {
		return cmp.Or(r.Running[b.Name]-r.Running[a.Name], cmp.Compare(distance(a), distance(b)))
	}), err
}

func runningByFlavor(cloud *inventory.Cloud) map[string]int {
	running := map[string]int{}
	for i := range cloud.Instances {
		if guest := &cloud.Instances[i]; guest.Host != inventory.NoHost {
			running[guest.Flavor.Name]++
		}
	}
	return running
}

func defaultGrouping(cloud *inventory.Cloud) scheduler.Grouping {
	switch {
	case slices.ContainsFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.Rack != "" }):
		return scheduler.ByRack
	case slices.ContainsFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.Zone != cloud.Hosts[0].Zone }):
		return scheduler.ByZone
	}
	return ""
}
