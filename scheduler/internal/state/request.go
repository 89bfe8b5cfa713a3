package state

import (
	"fmt"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/hardware"
)

// Request is a kind of guest, with what it takes of a host. Equal specs share one.
type Request struct {
	*inventory.Spec
	*Allocation
	Members  *Members        // of its server group; nil without one
	Accounts []*CloudAccount // those that apply to it
	ZoneTie  ZoneTie
	TPM      bool // it has a vTPM; kept here because every evacuation checks it
	// LossAccepted says that no room is kept to restart it.
	LossAccepted bool
}

// Allocation is the part of a request that flavor and image decide.
type Allocation struct {
	Ask      nova.Demand       // what Nova asks Placement for
	Total    map[string]int64  // Ask by class
	Hardware *hardware.Request // nil: no NUMA or PCI request
	// TrackedDiskGB is what the resource tracker counts: unlike Placement, it rounds swap down.
	TrackedDiskGB int64
	// Fallback is the allocation on a host that pins its shared CPUs; nil if Nova asks for none. See On.
	Fallback *Allocation

	sharedPins int64 // of a Fallback: the CPUs that it pins
	standard   [len(standardClasses)]int64
	simple     bool // standard classes only, in no numbered group
}

type allocationKey struct {
	flavor     *inventory.Flavor
	image      *inventory.Image
	fromVolume bool
}

// Request parses a spec. It fails where Nova's API would refuse the flavor or image.
func (s *State) Request(spec inventory.Spec) (*Request, error) {
	if known := s.requests[spec]; known != nil {
		return known, nil
	}
	request, err := s.newRequest(new(spec))
	if err == nil {
		request.Accounts = append(request.Accounts, s.quotasOf(request.Spec)...)
		s.requests[spec] = request
	}
	return request, err
}

func (s *State) newRequest(spec *inventory.Spec) (*Request, error) {
	key := allocationKey{spec.Flavor, spec.Image, spec.BootFromVolume}
	if s.allocations[key] == nil {
		allocation, err := s.newAllocation(spec)
		if err != nil {
			return nil, err
		}
		s.allocations[key] = allocation
	}
	request := &Request{Spec: spec, Allocation: s.allocations[key], Members: s.Members(spec.Group), TPM: spec.Nova().HasTPM(), ZoneTie: s.zoneTie(spec)}
	request.LossAccepted = s.Cloud.AcceptsLoss(spec)
	for _, account := range s.Accounts {
		if account.AppliesTo(spec) {
			request.Accounts = append(request.Accounts, account)
		}
	}
	return request, nil
}

func (s *State) newAllocation(spec *inventory.Spec) (*Allocation, error) {
	demand, err := spec.DemandIn(s.Cloud.Release)
	if err != nil {
		return nil, err
	}
	wanted, err := hardware.Parse(spec, s.Cloud.Conf)
	if err != nil {
		return nil, err
	}
	a := allocationOf(spec, demand, wanted)
	if demand.Fallback != nil {
		a.Fallback = allocationOf(spec, *demand.Fallback, wanted)
		a.Fallback.sharedPins = a.Total[inventory.PCPU]
	}
	return a, nil
}

func allocationOf(spec *inventory.Spec, demand nova.Demand, wanted *hardware.Request) *Allocation {
	a := &Allocation{Ask: demand, Total: demand.Total(), Hardware: wanted, simple: len(demand.Groups) == 0}
	a.TrackedDiskGB = spec.Flavor.EphemeralGB + spec.Flavor.SwapMB/1024
	if !spec.BootFromVolume {
		a.TrackedDiskGB += spec.Flavor.DiskGB
	}
	for class, amount := range a.Total {
		if i := StandardIndex(class); i >= 0 {
			a.standard[i] = amount
		} else {
			a.simple = false
		}
	}
	return a
}

// SmallPageMB is the RAM that the guest takes outside the host's huge pages.
func (r *Request) SmallPageMB(h *Host) int64 {
	if len(h.NUMA) > 0 && r.Hardware.TakesHugePages() {
		return 0
	}
	return r.Flavor.RAMMB
}

// FlavorError says which flavor, on which line, is at fault.
func FlavorError(flavor *inventory.Flavor, err error) error {
	return fmt.Errorf("%sflavor %s: %w", Prefix(flavor.At), flavor.Name, err)
}

// Prefix starts a message with "file:line: ", as far as those are known.
func Prefix(at diag.Position) string {
	if at.File == "" {
		return ""
	}
	return at.String() + ": "
}
