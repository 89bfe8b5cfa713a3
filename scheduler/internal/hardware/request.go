package hardware

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// Request is what a guest wants of the hardware. It never changes.
type Request struct {
	cells        []guestCell
	pinned       bool // some CPUs are
	dedicated    bool // all CPUs are
	threadPolicy threadPolicy
	devices      []pciRequest
	devicesErr   error

	release            nova.Release
	filtered           bool // NUMATopologyFilter is on
	filterNeedsThreads bool
}

// guestCell is Nova's InstanceNUMACell. As there, fitting overwrites id and pageKB.
type guestCell struct {
	id       int   // at first its own number, then that of the host cell it last fitted
	pageKB   int64 // as asked for, until a host cell has chosen the size
	memoryMB int64
	shared   int
	pinned   int
	emulator int // 1 for the CPU of an isolated emulator thread
}

type threadPolicy int

const (
	preferThreads threadPolicy = iota
	isolateThreads
	requireThreads
)

// Parse reads a guest's NUMA and PCI requests. It gives nil if there are none, and an
// error where Nova's API would refuse its topology. See also DevicesErr.
func Parse(spec *inventory.Spec, conf *novaconf.Config) (*Request, error) {
	topology, err := spec.Topology()
	if err != nil {
		return nil, err
	}
	devices, devicesErr := parseDevices(spec.Flavor, topology.PCIPolicy, conf)
	if len(topology.Cells) == 0 && len(devices) == 0 && devicesErr == nil {
		return nil, nil
	}
	r := &Request{
		pinned:     topology.Pinned,
		dedicated:  !slices.ContainsFunc(topology.Cells, func(c nova.GuestCell) bool { return c.SharedCPUs > 0 }),
		devices:    devices,
		devicesErr: devicesErr,
		release:    conf.Release,
		filtered:   slices.ContainsFunc(conf.Filter.EnabledFilters, isNUMAFilter),
		// The filter heeds the image's "require" even where the flavor's "prefer" wins.
		filterNeedsThreads: eitherSays(spec, "cpu_policy", "dedicated") && eitherSays(spec, "cpu_thread_policy", "require"),
	}
	switch topology.ThreadPolicy {
	case "isolate":
		r.threadPolicy = isolateThreads
	case "require":
		r.threadPolicy = requireThreads
	}
	for i, cell := range topology.Cells {
		r.cells = append(r.cells, guestCell{
			id: i, pageKB: topology.PageSizeKB, memoryMB: cell.MemoryMB, shared: cell.SharedCPUs, pinned: cell.PinnedCPUs,
		})
	}
	if topology.IsolateEmulator {
		r.cells[0].emulator = 1
	}
	return r, nil
}

// isNUMAFilter knows the filter by its name or its class path.
func isNUMAFilter(name string) bool { return strings.HasSuffix(name, "NUMATopologyFilter") }

func eitherSays(spec *inventory.Spec, key, value string) bool {
	return spec.Flavor.ExtraSpecs["hw:"+key] == value || spec.Image != nil && spec.Image.Properties["hw_"+key] == value
}

// DevicesErr says why the guest's PCI aliases cannot be read. Such a guest cannot
// be scheduled, but may be running: an imported cloud comes without its nova.conf.
func (r *Request) DevicesErr() error {
	if r == nil {
		return nil
	}
	return r.devicesErr
}

// HasTopology reports whether the guest has a NUMA topology.
func (r *Request) HasTopology() bool { return r != nil && len(r.cells) > 0 }

// TakesHugePages reports whether the guest takes huge pages where a host has them.
func (r *Request) TakesHugePages() bool {
	if !r.HasTopology() {
		return false
	}
	size := r.cells[0].pageKB
	return size > smallPageKB || size == nova.LargePages || size == nova.AnyPages
}

// HasDevices reports whether the guest wants PCI devices.
func (r *Request) HasDevices() bool { return r != nil && len(r.devices) > 0 }

// After is the request as the scheduler sees it for the rest of a multi-create,
// given the Tentative assignment of the guest before. Nova keeps the fitted topology
// in the request, so "large" pages now mean the size which that guest got.
// Claim still takes the request as it was parsed.
func (r *Request) After(tentative *Assignment) *Request {
	if tentative == nil || len(tentative.cells) == 0 {
		return r
	}
	next := *r
	next.cells = make([]guestCell, len(tentative.cells))
	for i, share := range tentative.cells {
		next.cells[i] = share.guestCell
	}
	return &next
}

// LeavesPageSizeOpen reports whether the host chooses the guest's page size, as with "large" or "any".
func (r *Request) LeavesPageSizeOpen() bool { return r.HasTopology() && r.cells[0].pageKB < 0 }

// AsMoved is the request as ResourceTracker._move_claim makes it anew: with each alias's
// own NUMA policy, not the flavor's or the image's. It is nil if that makes no difference.
func (r *Request) AsMoved() *Request {
	if !r.HasTopology() {
		return nil
	}
	moved, differs := *r, false
	moved.devices = slices.Clone(r.devices)
	for i := range moved.devices {
		request := &moved.devices[i]
		own := request.specs[0].NUMAPolicy
		request.policy, differs = own, differs || own != request.policy
	}
	if !differs {
		return nil
	}
	return &moved
}

// BlocksLiveMigration reports whether a device of the guest's forbids a live move. It is the
// opposite of InstancePCIRequest.is_live_migratable: every alias must say that it is.
func (r *Request) BlocksLiveMigration() bool {
	fixed := func(spec aliasSpec) bool { return !nova.IsTrue(spec.LiveMigratable) }
	return r.HasDevices() && slices.ContainsFunc(r.devices, func(request pciRequest) bool { return slices.ContainsFunc(request.specs, fixed) })
}
