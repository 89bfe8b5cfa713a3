package rules

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// newWeigher adds the name and multipliers to what create gives. It gives
// nil where the weigher cannot tell hosts apart. Its key works as in fact.
func (b *binding) newWeigher(w weigher, key any, create func() *state.Weigher) *state.Weigher {
	return share(b, key, func() *state.Weigher {
		m := create()
		if m == nil || len(b.state.Hosts) == 0 {
			return nil
		}
		m.Name, m.Multipliers = w.name, b.multipliers(w)
		m.Uniform = slices.Min(m.Multipliers) == slices.Max(m.Multipliers)
		switch {
		case m.Missing != nil:
		case m.Uniform && m.Multipliers[0] == 0:
			return nil
		case m.Reads == state.Facts && b.alikeIn(m.Raw):
			return nil
		}
		return m
	})
}

func (s *Set) alikeIn(value func(*state.Host) float64) bool {
	hosts := s.state.Hosts
	return !slices.ContainsFunc(hosts, func(h *state.Host) bool { return value(h) != value(hosts[0]) })
}

func (s *Set) multiplier(w weigher) float64 {
	if w.multiplier == metricsMultiplier {
		return s.conf.Metrics.WeightMultiplier
	}
	return s.conf.Filter.Multipliers[w.multiplier]
}

func (b *binding) multipliers(w weigher) []float64 {
	type key struct{ option string }
	return share(b, key{w.multiplier}, func() []float64 {
		configured := b.multiplier(w)
		multipliers := b.numbers(perAggregate, w.multiplier, false, func(*state.Host) float64 { return configured })
		if w.multiplier == failuresMultiplier { // Nova negates the multiplier, not the count
			for i := range multipliers {
				multipliers[i] *= -1
			}
		}
		return multipliers
	})
}

// forAll shares among all requests a weigher that reads nothing of the request.
func forAll(create func(*binding, weigher) *state.Weigher) func(*binding, weigher) *state.Weigher {
	return func(b *binding, w weigher) *state.Weigher {
		return b.newWeigher(w, nil, func() *state.Weigher { return create(b, w) })
	}
}

func weighRAM(*binding, weigher) *state.Weigher {
	return &state.Weigher{
		Reads: state.OneHost, FromZero: true,
		Raw:  func(h *state.Host) float64 { return float64(max(0, h.FreeRAMMB)) },
		Full: func(h *state.Host) float64 { return float64(h.MemoryMB - h.Settings.ReservedMemoryMB.Value) },
	}
}

func weighCPU(*binding, weigher) *state.Weigher {
	free := func(h *state.Host, used int64) float64 {
		return max(0, float64(float64(h.SharedCPUs)*h.Settings.CPURatio.Value)-float64(used))
	}
	return &state.Weigher{
		Reads: state.OneHost, FromZero: true,
		Raw:  func(h *state.Host) float64 { return free(h, h.UsedVCPUs) },
		Full: func(h *state.Host) float64 { return free(h, h.Settings.ReservedCPUs.Value) },
	}
}

// weighDisk follows HostState.free_disk_mb: the lesser of what flavors leave and what the disk has free.
// A host on Ceph reports its pool's MAX AVAIL, which new guests' thin disks do not change.
func weighDisk(b *binding, _ weigher) *state.Weigher {
	if !slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.DiskGB > 0 }) {
		return nil
	}
	var pools []inventory.PoolSpace
	if slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.OnCeph }) {
		pools = b.state.Cloud.CephSpace().Pools
	}
	return &state.Weigher{
		Reads: state.OneHost, FromZero: true,
		Raw: func(h *state.Host) float64 {
			free := h.FreeDiskGB
			if h.OnCeph && pools[h.CephPool].Known {
				if avail := int64(pools[h.CephPool].MaxAvailGB) - h.ScheduledDiskGB; avail < free || !h.HasDisk { // its total is Ceph's raw size
					free = avail
				}
			}
			return float64(max(0, free) * 1024)
		},
		Full: func(h *state.Host) float64 { return float64((h.DiskGB - h.Settings.ReservedDiskMB.Value/1024) * 1024) },
	}
}

func weighIOOps(b *binding, _ weigher) *state.Weigher {
	return &state.Weigher{
		Reads: state.OneHost, FromZero: true,
		Raw:             func(h *state.Host) float64 { return float64(h.IOOps) },
		MultiCreateOnly: !slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.Host.IOOps > 0 }),
	}
}

// weighPCI makes every guest, even one that wants a device, prefer hosts with few free ones.
func weighPCI(b *binding, _ weigher) *state.Weigher {
	if !slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.Hardware.HasDevices() }) {
		return nil
	}
	const maxDevices = 100
	return &state.Weigher{Reads: state.OneHost, Raw: func(h *state.Host) float64 {
		return float64(maxDevices - min(h.Hardware.FreeDevices(), maxDevices-1))
	}}
}

const failuresMultiplier = "build_failure_weight_multiplier"

// WeighFailures binds BuildFailureWeigher once a build has failed. It gives nil if that is off, or if the shapes have it already.
func (s *Set) WeighFailures() *state.Weigher {
	i := slices.IndexFunc(s.weighers, func(w weigher) bool { return w.multiplier == failuresMultiplier })
	if i < 0 {
		return nil
	}
	w := s.weighers[i]
	key := sharedKey{w.name, nil}
	if bound, _ := s.shared[key].(*state.Weigher); bound != nil {
		return nil
	}
	delete(s.shared, key)
	return w.bind(&binding{Set: s, rule: &rule{name: w.name}}, w)
}

func weighFailures(b *binding, _ weigher) *state.Weigher {
	if !slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.Host.FailedBuilds > 0 || h.FailedBuilds > 0 }) {
		return nil
	}
	return &state.Weigher{Reads: state.OneHost, Raw: func(h *state.Host) float64 { return float64(h.FailedBuilds) }}
}

func weighInstances(*binding, weigher) *state.Weigher {
	return &state.Weigher{Reads: state.OneHost, Raw: func(h *state.Host) float64 { return float64(len(h.Guests)) }}
}

func weighVersion(*binding, weigher) *state.Weigher {
	return &state.Weigher{Reads: state.Facts, Raw: func(h *state.Host) float64 { return float64(h.HypervisorVersion) }}
}

func weighCell(b *binding, w weigher) *state.Weigher {
	if b.move.Kind != state.Cold {
		return nil
	}
	cell := b.move.Cell
	return b.newWeigher(w, cell, func() *state.Weigher {
		return &state.Weigher{Reads: state.Facts, Raw: func(h *state.Host) float64 {
			if h.Cell == cell {
				return 1
			}
			return -1
		}}
	})
}
