package state

import (
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
)

// MoveKind is how a guest changes hosts.
type MoveKind string

// Nova's ways to move a guest.
const (
	Live     MoveKind = "live"
	Cold     MoveKind = "cold"
	Evacuate MoveKind = "evacuate"
)

// Move makes a request one for a guest that already runs. It is zero for a boot.
// It holds only what rules read of the source host, so that guests from similar hosts share a Shape.
type Move struct {
	Kind     MoveKind
	FromCeph bool
	FromPool int // the source's images_rbd_pool, if FromCeph
	Cell     string
	Zone     string // the guest stays there; empty if it may leave

	// Only a live move has the rest.
	HypervisorType    string
	HypervisorVersion int64
	CPU               *CPU
	PageKB            int64 // that the guest has now, if its flavor leaves the size open
}

// MoveOf describes a move of the guest away from this host.
func MoveOf(guest *Guest, source *Host, kind MoveKind) Move {
	move := Move{Kind: kind, FromCeph: source.OnCeph, Cell: source.Cell}
	if source.OnCeph {
		move.FromPool = source.CephPool
	}
	// A guest that was forced out of the zone that it is pinned to may go back.
	if guest.ZoneTie != FreeToLeave && (guest.Zone == "" || guest.Zone == source.Zone) {
		move.Zone = source.Zone
	}
	if kind == Live {
		move.HypervisorType, move.HypervisorVersion, move.CPU = source.HypervisorType, source.HypervisorVersion, source.CPU()
		if guest.bootCPU != nil {
			move.CPU = guest.bootCPU
		}
		if guest.Hardware.LeavesPageSizeOpen() {
			move.PageKB = guest.assignment.PageKB()
		}
	}
	return move
}

// ZoneTie is what holds a guest in its availability zone.
type ZoneTie uint8

// The ties. Nova holds a guest to the zone that it was booted with, and an inventory seldom knows which were.
const (
	FreeToLeave ZoneTie = iota
	Pinned
	MaybePinned
	ByVolumes      // [cinder] cross_az_attach is off
	MaybeByVolumes // no nova.conf says whether it is
)

func (s *State) zoneTie(spec *inventory.Spec) ZoneTie {
	cloud, hasVolumes := s.Cloud, spec.BootFromVolume || spec.VolumeGB > 0
	switch {
	case spec.Zone != "":
		return Pinned
	case !cloud.Conf.CrossAZAttach && (hasVolumes || !cloud.CapturedAt.IsZero()): // an import lists no attached volumes
		return ByVolumes
	case s.assumeUnpinned && (!spec.MayBePinned || cloud.Conf.DefaultScheduleZone == ""):
		return FreeToLeave
	case spec.MayBePinned:
		return MaybePinned
	case hasVolumes && len(cloud.Conf.Files) == 0:
		return MaybeByVolumes
	}
	return FreeToLeave
}

// AssumeUnpinned lets a guest leave its zone unless it is known to be held there. To ask about the loss of a zone assumes that.
func (s *State) AssumeUnpinned() {
	s.assumeUnpinned = true
	for _, request := range s.requests {
		request.ZoneTie = s.zoneTie(request.Spec)
	}
	for _, guest := range s.Guests[:len(s.Cloud.Instances)] {
		guest.ZoneTie = s.zoneTie(guest.Spec)
	}
}

// CPU is a host's processor. Hosts that the inventory describes alike share one.
type CPU struct {
	*nova.CPU
	Cores int64 // the best sign of like hardware, where nothing else is known
}

// CPU reads the host's on first use, since only live moves need it.
func (h *Host) CPU() *CPU {
	if h.cpu != nil {
		return h.cpu
	}
	m := h.Machine()
	traits := slices.DeleteFunc(slices.Clone(h.Traits), func(trait string) bool { return !strings.HasPrefix(trait, "HW_CPU_X86_") })
	words := []string{strconv.FormatInt(h.Cores, 10), m.Arch, m.Vendor, m.Model, m.Mode}
	for _, triple := range m.SupportedInstances {
		words = append(words, triple[:]...)
	}
	key := strings.Join(slices.Concat(words, m.Features, traits, m.Models, m.ExtraFlags), "\n")
	if h.cpus[key] == nil {
		h.cpus[key] = &CPU{nova.NewCPU(m, traits), h.Cores}
	}
	h.cpu = h.cpus[key]
	return h.cpu
}
