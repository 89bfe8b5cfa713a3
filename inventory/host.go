package inventory

import (
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/nova"
)

// Host is one compute node.
type Host struct {
	Name  string
	Index int // in Cloud.Hosts; -1 for a template
	At    diag.Position

	Nodename string // the hypervisor's own host name; Name by default
	Cell     string
	MemoryMB int64
	Cores    int64 // logical CPUs
	DiskGB   int64 // the DISK_GB total that Nova sees
	HasDisk  bool  // false: Nova's disk check does not limit

	Disks       []Disks // its OSDs, by kind
	OSDs        int
	OSDsDown    int     // of OSDs, though the host may be up
	OSDType     string  // one of calc.OSDTypes
	OSDSizeGB   float64 // the mean, in GiB; 0: unknown
	OutsidePool bool    // osd_size_gb is 0: its OSDs give the guests' pool no space
	OnCeph      bool    // guests' disks live in Ceph, not on the host
	CephPool    int     // the one that they live in, as an index in Ceph.Pools
	Monitor     bool    // ceph.mons lists it
	// OSDMemoryTargetGB is Ceph's osd_memory_target, or 0 where it is not stated.
	OSDMemoryTargetGB float64

	Settings Settings

	Enabled    bool
	Up         bool
	Rack       string
	Zone       string // from its aggregates, else Nova's default zone
	Aggregates []*Aggregate
	IP         string
	Labels     map[string]string

	Traits    []string         // as given; see also AllTraits
	Resources map[string]int64 // further classes on the host's own provider
	Providers []Provider       // nested ones
	// OtherUsage is what Placement holds beyond the listed guests, by class.
	OtherUsage map[string]int64

	HypervisorType     string
	HypervisorVersion  int64
	SupportedInstances [][3]string    // architecture, hypervisor, VM mode
	CPUInfo            map[string]any // in the types that JSON decodes to
	CPUConfig          nova.CPUConfig
	Metrics            map[string]float64
	IOOps              int
	FailedBuilds       int
	NUMA               []NUMACell
	PCI                []PCIPool
	// SharedCPUs and DedicatedCPUs are Placement's VCPU and PCPU totals.
	SharedCPUs    int64
	DedicatedCPUs int64

	Price float64 // 0: not given
	Watts float64

	own     *document.Host // the keys that its files gave, for saving
	release nova.Release
	// Nil where neither the host nor the ceph section gives one, so that the profile does.
	osdRAMGB, osdCores *float64
	added              bool // by WithAddedHosts
}

// NUMACell is one NUMA node of a host.
type NUMACell struct {
	SharedCPUs     int
	DedicatedCPUs  int
	ThreadsPerCore int
	MemoryMB       int64
	HugePages      map[int64]int64 // page size in KiB to number of pages
}

// PCIPool is a number of like PCI devices.
type PCIPool struct {
	VendorID   string // four lower-case hex digits
	ProductID  string
	DeviceType string // type-PCI, type-PF, type-VF or vdpa
	Count      int
	NUMANode   int // -1: no affinity
}

// Usable reports whether Nova may send guests to the host.
func (h *Host) Usable() bool { return h.Enabled && h.Up }

// StorageOnly reports whether the host only holds OSDs: it is disabled, and offers Nova no CPUs.
func (h *Host) StorageOnly() bool {
	return h.OSDs > 0 && !h.Enabled && h.SharedCPUs+h.DedicatedCPUs == 0
}

// OSDsUnsized reports that the host has OSDs in the pool whose size is not known.
func (h *Host) OSDsUnsized() bool { return h.OSDs > 0 && h.OSDSizeGB == 0 && !h.OutsidePool }

// Placement's standard resource classes.
const (
	VCPU     = nova.VCPU
	PCPU     = nova.PCPU
	MemoryMB = nova.MemoryMB
	DiskGB   = nova.DiskGB
)

// ResourceInventory is one resource class of a host, as Placement holds it.
type ResourceInventory struct {
	Total    int64 // also the most that one guest may take
	Reserved int64
	Ratio    float64
}

// Capacity is how much Placement admits in all.
func (s ResourceInventory) Capacity() int64 {
	return max(0, int64(float64(s.Total-s.Reserved)*s.Ratio))
}

// Stock is the host's own inventory of a resource class. Total is 0 if it has none.
func (h *Host) Stock(class string) ResourceInventory {
	s := &h.Settings
	switch class {
	case VCPU:
		return ResourceInventory{h.SharedCPUs, s.ReservedCPUs.Value, s.CPURatio.Value}
	case PCPU:
		return ResourceInventory{h.DedicatedCPUs, 0, 1}
	case MemoryMB:
		return ResourceInventory{h.MemoryMB, s.ReservedMemoryMB.Value, s.RAMRatio.Value}
	case DiskGB:
		return ResourceInventory{h.DiskGB, ceilGB(s.ReservedDiskMB.Value), s.DiskRatio.Value}
	}
	return ResourceInventory{h.Resources[class], 0, 1}
}
