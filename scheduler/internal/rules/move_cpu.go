package rules

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// guestCPU is the processor that a running guest sees.
type guestCPU struct {
	*state.CPU
	model string // if cpu_mode is custom
}

func guestCPUOf(request *state.Request, live state.Move) guestCPU {
	return guestCPU{live.CPU, live.CPU.GuestModel(request.Flavor.ExtraSpecs)}
}

type cpuVerdict struct {
	why  string // empty if nothing that is known stands in the way
	sure bool
}

func (s *Set) compareCPU(guest guestCPU, h *state.Host) cpuVerdict {
	to := h.CPU()
	return shareAs(s, "cpu verdict", [2]any{guest, to}, func() cpuVerdict {
		if guest.CPU == to {
			return cpuVerdict{sure: true}
		}
		why, sure := guest.WhyNotOn(to.CPU, guest.model, &s.conf.Libvirt)
		return cpuVerdict{why, sure}
	})
}

// bindCPU stands for Nova's and libvirt's comparisons of CPUs, as far as the inventory tells.
func bindCPU(b *binding) (state.Check, error) {
	if b.move.Kind != state.Live {
		return nil, nil
	}
	guest := guestCPUOf(b.Request, b.move)
	check := share(b, guest, func() *funcCheck {
		return newFactCheck(b.state, func(h *state.Host) bool { return b.compareCPU(guest, h).why == "" },
			func(h *state.Host) state.Reason {
				return state.Reason{Detail: "its CPU " + b.compareCPU(guest, h).why, Fix: "move the guest cold"}
			})
	})
	if slices.Equal(check.hosts, b.everyHost.hosts) { // so that guests of all sources go on sharing their checks
		return nil, nil
	}
	return check, nil
}

// LikeCPUWeigher is the name of the one weigher that is not Nova's.
const LikeCPUWeigher = "like_cpu"

// weighLikeCPU sends a live move to a host whose CPU is known to suit, or is like the source's, before one
// of which that is not known. It outweighs free room, but not failed builds.
func weighLikeCPU(b *binding) *state.Weigher {
	if b.move.Kind != state.Live {
		return nil
	}
	guest := guestCPUOf(b.Request, b.move)
	return shareAs(b.Set, LikeCPUWeigher, guest, func() *state.Weigher {
		doubtful := func(h *state.Host) bool { return b.compareCPU(guest, h) == cpuVerdict{} }
		if !slices.ContainsFunc(b.state.Hosts, doubtful) {
			return nil
		}
		hosts := b.state.HostsWhere(doubtful)
		return &state.Weigher{
			Name: LikeCPUWeigher, Reads: state.Facts, FromZero: true, Uniform: true,
			Multipliers: shareAs(b.Set, LikeCPUWeigher, nil, func() []float64 { return slices.Repeat([]float64{1000}, len(b.state.Hosts)) }),
			Raw:         func(h *state.Host) float64 { return float64(min(1, allOrNone(!hosts.Has(h.Index)))) },
		}
	})
}

// CPUInDoubt reports a host that weighLikeCPU puts last for this move.
func CPUInDoubt(move *state.Shape, to *state.Host) bool {
	return slices.ContainsFunc(move.Weighers, func(w *state.Weigher) bool { return w.Name == LikeCPUWeigher && w.Raw(to) == 0 })
}

// CPUUnchecked reports that too little is known to tell whether the guest's CPU suits the target of a live move.
// A cloud that says nothing of any CPU is taken to have one kind.
func (s *Set) CPUUnchecked(id state.GuestID, from, to *state.Host) bool {
	described := shareAs(s, "cpus described", nil, func() bool {
		return slices.ContainsFunc(s.state.Hosts, func(h *state.Host) bool { return h.CPU().Described() })
	})
	return described && s.compareCPU(guestCPUOf(s.state.Guests[id].Request, state.Move{CPU: from.CPU()}), to) == cpuVerdict{}
}
