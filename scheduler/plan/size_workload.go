package plan

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// workload is the requests as trials boot them. A guest's volumes bear on Ceph and on no host. So guests that
// differ only in those boot as the one with the least, and the rest is stored beside them: ten thousand
// different guests then share a few hundred shapes.
type workload struct {
	requests []inventory.Request
	orders   []bootOrder
	beside   map[*inventory.Request]beside
	kinds    []inventory.Request // the first request of each spec, with the count of them all
}

// beside is what each guest of a request stores besides what it boots with.
type beside struct {
	spec        *inventory.Spec // its real one
	volumesGB   int64
	unwrittenGB []float64 // by pool, to take off
}

func newWorkload(cloud *inventory.Cloud, requests []inventory.Request, unwrittenGB map[string][]float64) *workload {
	w := &workload{requests: slices.Clone(requests), beside: map[*inventory.Request]beside{}}
	like := func(spec inventory.Spec) inventory.Spec {
		spec.VolumeGB = min(spec.VolumeGB, 1) // 0 means the flavor's size, or none
		return spec
	}
	least, kindOf := map[inventory.Spec]int64{}, map[inventory.Spec]int{}
	for _, r := range requests {
		key := like(r.Spec)
		least[key] = min(r.VolumeGB, cmp.Or(least[key], r.VolumeGB))
	}
	ownRules := len(cloud.Filters)+len(cloud.Weighers) > 0 // an operator's expression may read anything
	for i := range w.requests {
		r := &w.requests[i]
		if !ownRules {
			r.VolumeGB = least[like(r.Spec)]
		}
		if more := requests[i].VolumeGB - r.VolumeGB; more > 0 || unwrittenGB[r.Name] != nil {
			w.beside[r] = beside{new(requests[i].Spec), more, unwrittenGB[r.Name]}
		}
		if kind, known := kindOf[r.Spec]; known {
			w.kinds[kind].Count += r.Count
		} else if r.Count > 0 {
			kindOf[r.Spec], w.kinds = len(w.kinds), append(w.kinds, *r)
		}
	}
	w.orders = bootOrders(w.requests, len(cloud.Instances))
	return w
}

// boot boots a batch, and stores its data.
func (w *workload) boot(t *trial, shape *state.Shape, b batch) *outage.Failure {
	more, has := w.beside[b.Request]
	if !has {
		return t.boot(shape, b)
	}
	guests := float64(b.to - b.from)
	t.Store(t.Cloud.Ceph.VolumesPool, guests*float64(more.volumesGB))
	for pool, gb := range more.unwrittenGB {
		t.Store(pool, -guests*gb)
	}
	if failure := t.boot(shape, b); failure != nil {
		return failure
	}
	return t.overfull()
}

// saved is the cloud of a trial that has booted the order, with each guest's real volumes.
func (w *workload) saved(t *trial, order bootOrder) *inventory.Cloud {
	cloud := t.Saved()
	if len(w.beside) == 0 {
		return cloud
	}
	instances, unwrittenGB := slices.Clone(cloud.Instances), make([]float64, len(cloud.Ceph.Pools))
	next := len(instances) - order.guests()
	for _, b := range order {
		more := w.beside[b.Request]
		for range b.to - b.from {
			instances[next].Spec = cmp.Or(more.spec, instances[next].Spec)
			next++
		}
		for pool, gb := range more.unwrittenGB {
			unwrittenGB[pool] += float64(b.to-b.from) * gb
		}
	}
	cloud = cloud.WithInstances(instances)
	for pool, gb := range unwrittenGB {
		if gb > 0 {
			cloud = cloud.WithMoreStored(pool, -gb)
		}
	}
	return cloud
}

// leastDataGB is what the workload adds to each pool, on whichever of these hosts it boots.
func (w *workload) leastDataGB(t *trial, hosts []*inventory.Host) (_ []float64, sure bool) {
	type storage struct {
		onCeph bool
		pool   int
	}
	unlike := map[storage]*inventory.Host{}
	for _, h := range hosts {
		unlike[storage{h.OnCeph, h.CephPool}] = h
	}
	pools := t.Storage().Pools
	dataGB := make([]float64, len(pools))
	for _, kind := range w.kinds {
		for p, pool := range pools {
			least := int64(-1)
			for _, h := range unlike {
				if gb := pool.Draw(&kind.Spec, h); least < 0 || gb < least {
					least = gb
				}
			}
			dataGB[p] += float64(kind.Count) * float64(max(0, least))
		}
	}
	for i := range w.requests {
		r := &w.requests[i]
		dataGB[t.Cloud.Ceph.VolumesPool] += float64(r.Count) * float64(w.beside[r].volumesGB)
		for p, gb := range w.beside[r].unwrittenGB {
			dataGB[p] -= float64(r.Count) * gb
		}
	}
	return dataGB, len(unlike) <= 1 || !slices.ContainsFunc(w.kinds, func(r inventory.Request) bool { return r.NovaDiskGB() > 0 })
}
