package openstack

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// The microversions asked for, where a cloud has them. Newer ones add nothing
// that an inventory holds, and may take something away.
const (
	oldestCompute      = 53  // hypervisors have UUIDs
	computeGroups      = 64  // groups have rules, and flavors their extra specs
	computeHosts       = 87  // the last with cpu_info; an unreachable cell shows from 69
	computeServers     = 100 // servers show their pinned zone, image properties and hints
	computePinnedZones = 96
	oldestPlacement    = 6  // traits
	placementNested    = 14 // providers show their root
)

// reader is one run of Read. Its jobs each fill a different part of the set.
type reader struct {
	*Client
	set          *records.Set
	history      History
	calls        *limiter
	compute      service                   // the client's, under the limiter
	bootedImages map[string]*records.Image // what servers say of their images, by id
}

// Read gives all the records of the cloud or an error, never a part. It changes nothing.
// Progress, which may be nil, is told how many calls are done, of how many known so far.
func (c *Client) Read(ctx context.Context, history History, progress func(done, total int)) (*records.Set, error) {
	if err := c.compute.require(oldestCompute, "Pike"); err != nil {
		return nil, fmt.Errorf("%w; import the openstack client's saved lists instead", err)
	}
	r := &reader{Client: c, history: history, set: &records.Set{CapturedAt: time.Now(), ComputeAPI: c.compute.newest}, compute: c.compute}
	r.calls = &limiter{slots: semaphore.NewWeighted(int64(c.login.Parallel)), progress: progress}
	r.compute.limiter = r.calls
	type job = func(context.Context) error
	// Services come first and alone, so that a missing role or a dead cell always gets the same message.
	for _, jobs := range [][]job{{r.services}, {r.hypervisors, r.providers, r.servers, r.aggregates, r.flavors, r.groups}, {r.images}, {r.projects}, {r.flavorAccess}, {r.quotas}, {r.deletedServers}} {
		err := forEach(ctx, len(jobs), jobs, func(ctx context.Context, run job) error { return run(ctx) })
		if status(err) == http.StatusForbidden {
			return nil, fmt.Errorf("import needs the admin role, and %s\n%w", c.who(), err)
		} else if err != nil {
			return nil, err
		}
	}
	r.warnOfHiddenData()
	return r.set, nil
}

// limited finds a service, and puts its calls under the limiter.
func (r *reader) limited(ctx context.Context, k kind) (service, error) {
	s, err := r.service(ctx, k)
	s.limiter = r.calls
	return s, err
}

// forEach runs a job on each item, so many at a time, and stops at the first error.
func forEach[T any](ctx context.Context, parallel int, items []T, job func(context.Context, T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i := 0; i < len(items) && running.Err() == nil; i++ {
		group.Go(func() error { return job(running, items[i]) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// limiter bounds the calls that are under way, and counts them.
type limiter struct {
	slots    *semaphore.Weighted
	progress func(done, total int)

	mutex       sync.Mutex
	done, total int
}

// expect announces calls before they are made, so that progress does not seem to be at its end.
func (l *limiter) expect(calls int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.total = l.done + calls
}

func (l *limiter) run(ctx context.Context, call func() error) error {
	if err := l.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	err := call()
	l.slots.Release(1)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.done++
	if l.progress != nil {
		l.progress(l.done, max(l.done, l.total))
	}
	return err
}

// warnOfHiddenData says what the cloud may have kept back without an error.
func (r *reader) warnOfHiddenData() {
	if user := r.LimitedUser(); user != "" {
		r.set.Warnf("without the admin role Nova may leave out other projects' server groups and private flavors; %s", user)
	}
	zones := map[string]bool{}
	for _, service := range r.set.Services {
		zones[service.Zone] = true
	}
	if minor := r.compute.newest; minor < computePinnedZones && len(zones) > 1 && len(r.set.Servers) > 0 {
		r.set.Warnf("compute API 2.%d does not show which guests are pinned to a zone, so plans keep every guest in its zone; see zone_pins_known", minor)
	}
}
