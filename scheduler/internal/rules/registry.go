package rules

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// rule is one entry of the registry. It says all that the engines know of a rule.
type rule struct {
	name  string
	about string
	// bind gives a request's check, or nil if the rule does not apply to it.
	bind func(*binding) (state.Check, error)
	// each replaces bind for an entry that stands for several rules, such as one for each resource class.
	each  func(*binding) []rule
	stage state.Stage
	only  requestKind

	// reads is the most that its checks depend on, and change is how their Room then changes.
	// Both are left out for a rule that reads only facts.
	reads  state.Scope
	change state.RoomChange

	// on says whether nova.conf enables a rule that is not a filter. Nil means always.
	on func(*Set) bool
	// constraint is the name under which the Solver Scheduler enables it.
	constraint string
	// retired is the Nova release that removed it.
	retired string

	// hint is the scheduler hint that it reads. A request that gives the hint is warned if the rule is off.
	hint string
	// ifOff gives the further warnings for a request that needs the rule, if it is off.
	ifOff func(*binding)

	account *state.CloudAccount // set by each
}

// requestKind says whether a rule binds new guests, guests that move, or both.
type requestKind int

const (
	bootsAndMoves requestKind = iota
	boots
	moves
)

// The short names keep the tables below readable.
const (
	placement, once, each, build = state.Placement, state.FilterOnce, state.FilterEach, state.Build
	oneHost, allHosts            = state.OneHost, state.AllHosts
)

// apiRules refuse a project's boot before it is scheduled. A guest that moves is never held to them.
func apiRules() []rule {
	return []rule{
		{name: FlavorAccess, stage: placement, bind: bindFlavorAccess, about: "a private flavor is only for its projects"},
		// At this stage a quota is checked at each claim, and the shapes of all projects share their trees.
		{name: inventory.QuotaLimit, stage: build, each: eachQuota, about: "a project's quota or unified limits", reads: allHosts, change: state.ByAccount},
	}
}

// placementRules are applied by the API, the request filters and Placement, before any filter.
func placementRules() []rule {
	return []rule{
		{name: "group_policy", stage: placement, bind: bindGroupSupport, about: "a group's policy needs its filter or weigher enabled"},
		{name: "compute_status", stage: placement, bind: bindComputeStatus, about: "leaves out disabled hosts"},
		{name: "availability_zone", stage: placement, bind: bindZoneAggregate, about: "keeps to the zone asked for",
			on: func(s *Set) bool { return s.conf.Scheduler.QueryPlacementForZone }, ifOff: warnZonesNotEnforced},
		{name: "tenant_aggregate", stage: placement, bind: bindTenantAggregate, about: "keeps a project to its aggregates",
			on: func(s *Set) bool { return s.conf.Scheduler.LimitTenantsToAggregate }},
		{name: "isolate_aggregates", stage: placement, bind: bindIsolatedAggregates, about: "reserves aggregates for guests that require their traits",
			on: func(s *Set) bool { return s.conf.Scheduler.IsolatedAggregates }},
		{name: "image_type", stage: placement, bind: bindImageType, about: "the host must support the image's format",
			on: func(s *Set) bool { return s.conf.Scheduler.QueryForImageTypeSupport }},
		{name: "image_metadata", stage: placement, bind: bindImageMetadata, about: "the host must offer the image's devices",
			on: func(s *Set) bool { return s.conf.Scheduler.ImageMetadataPrefilter }},
		{name: "traits", stage: placement, bind: bindTraits, about: "required and forbidden traits"},
		{name: "resources", stage: placement, each: eachResourceClass, about: "VCPU, MEMORY_MB, DISK_GB and every other class",
			reads: allHosts, change: state.ByResource},
		// It follows the resource classes, so that a full host is blamed on the class.
		{name: "request_groups", stage: placement, bind: bindRequestGroups, about: "one provider serves each numbered request group",
			reads: allHosts},
		{name: "pci_in_placement", stage: placement, bind: bindPCI, about: "free PCI devices, as Placement counts them",
			reads: oneHost, change: state.ByHardware, on: func(s *Set) bool { return s.conf.Filter.PCIInPlacement }},
	}
}

// filters are those that enabled_filters may name.
func filters() []rule {
	return []rule{
		{name: "AggregateImagePropertiesIsolation", stage: once, bind: bindImageIsolation, about: "image properties must match the aggregate's",
			constraint: "AggregateImagePropertiesIsolationConstraint"},
		{name: aggregateSpecsFilter, stage: once, bind: bindAggregateExtraSpecs, about: "extra specs must match aggregate metadata",
			constraint: "AggregateInstanceExtraSpecsConstraint"},
		{name: "AggregateIoOpsFilter", stage: each, bind: bindIOOps(perAggregate), about: "IoOpsFilter with a limit per aggregate",
			reads: oneHost, change: state.ByMultiCreate},
		{name: "AggregateMultiTenancyIsolation", stage: once, bind: bindTenancy, about: "reserves aggregates for projects",
			constraint: "AggregateMultiTenancyIsolationConstraint"},
		{name: "AggregateNumInstancesFilter", stage: each, bind: bindNumInstances(perAggregate), about: "NumInstancesFilter with a limit per aggregate",
			reads: oneHost, change: state.ByGuestCount, constraint: "AggregateNumInstancesConstraint"},
		{name: "AggregateTypeAffinityFilter", stage: once, bind: bindAggregateFlavors, about: "reserves aggregates for flavors",
			constraint: "AggregateTypeAffinityConstraint"},
		{name: "AllHostsFilter", stage: once, bind: bindNothing, about: "passes every host", constraint: "NoConstraint"},
		{name: capabilitiesFilter, stage: once, bind: bindCapabilities, about: "extra specs must match the host's state",
			reads: oneHost, constraint: "ComputeCapabilitiesConstraint"},
		{name: computeFilter, stage: once, bind: bindCompute, about: "the host must be enabled and up", constraint: "ActiveHostsConstraint"},
		{name: "DifferentHostFilter", stage: once, bind: bindDifferentHost, about: "the hint different_host",
			reads: oneHost, change: state.ByNamedGuests, hint: "different_host", constraint: "DifferentHostConstraint"},
		{name: "ImagePropertiesFilter", stage: once, bind: bindImageProperties, about: "architecture, hypervisor and VM mode",
			constraint: "ImagePropertiesConstraint"},
		{name: "IoOpsFilter", stage: each, bind: bindIOOps(confOnly), about: "at most max_io_ops_per_host",
			reads: oneHost, change: state.ByMultiCreate, constraint: "IoOpsConstraint"},
		{name: "IsolatedHostsFilter", stage: once, bind: bindIsolatedHosts, about: "pairs isolated_images with isolated_hosts",
			constraint: "IsolatedHostsConstraint"},
		{name: "JsonFilter", stage: each, bind: bindQuery, about: "the hint query",
			reads: oneHost, hint: "query", constraint: "JsonConstraint"},
		{name: "MetricsFilter", stage: each, bind: bindMetricsPresent, about: "the host must report the weighed metrics",
			constraint: "MetricsConstraint"},
		{name: numaFilter, stage: each, bind: bindNUMA, about: "NUMA cells, pinned CPUs and huge pages",
			reads: oneHost, change: state.ByHardware, constraint: "NUMATopologyConstraint"},
		{name: "NumInstancesFilter", stage: each, bind: bindNumInstances(confOnly), about: "at most max_instances_per_host",
			reads: oneHost, change: state.ByGuestCount, constraint: "NumInstancesConstraint"},
		{name: pciFilter, stage: each, bind: bindPCI, about: "free PCI devices",
			reads: oneHost, change: state.ByHardware, constraint: "PciPassthroughConstraint"},
		{name: "SameHostFilter", stage: once, bind: bindSameHost, about: "the hint same_host",
			reads: oneHost, change: state.ByNamedGuests, hint: "same_host", constraint: "SameHostConstraint"},
		{name: affinityFilter, stage: each, bind: bindAffinity, about: "keeps a group on one host",
			reads: allHosts, change: state.ByAffinity, constraint: "ServerGroupAffinityConstraint"},
		{name: antiAffinityFilter, stage: each, bind: bindAntiAffinity, about: "keeps a group's guests apart",
			reads: oneHost, change: state.ByAntiAffinity, constraint: "ServerGroupAntiAffinityConstraint"},
		{name: "SimpleCIDRAffinityFilter", stage: once, bind: bindCIDR, about: "the hint build_near_host_ip",
			hint: "build_near_host_ip", constraint: "SimpleCidrAffinityConstraint"},

		{name: zoneFilter, stage: once, bind: bindZoneFilter, about: "keeps to the zone asked for",
			retired: "2023.2", constraint: "AvailabilityZoneConstraint"},
		{name: "AggregateCoreFilter", stage: each, bind: bindCore(perAggregate), about: "CoreFilter with a ratio per aggregate",
			reads: oneHost, change: state.NeverRises, retired: "Victoria", constraint: "AggregateVcpuConstraint"},
		{name: "AggregateDiskFilter", stage: each, bind: bindDisk(perAggregate), about: "DiskFilter with a ratio per aggregate",
			reads: oneHost, change: state.NeverRises, retired: "Victoria", constraint: "AggregateDiskConstraint"},
		{name: "AggregateRamFilter", stage: each, bind: bindRAM(perAggregate), about: "RamFilter with a ratio per aggregate",
			reads: oneHost, change: state.NeverRises, retired: "Victoria", constraint: "AggregateRamConstraint"},
		{name: "CoreFilter", stage: each, bind: bindCore(confOnly), about: "vCPUs up to total x ratio",
			reads: oneHost, change: state.NeverRises, retired: "Train", constraint: "VcpuConstraint"},
		{name: "DiskFilter", stage: each, bind: bindDisk(confOnly), about: "disk up to total x ratio",
			reads: oneHost, change: state.NeverRises, retired: "Train", constraint: "DiskConstraint"},
		{name: "RamFilter", stage: each, bind: bindRAM(confOnly), about: "RAM up to total x ratio",
			reads: oneHost, change: state.NeverRises, retired: "Train", constraint: "RamConstraint"},
		{name: "RetryFilter", stage: each, bind: bindNothing, about: "skips hosts already tried; none are here",
			retired: "Victoria", constraint: "RetryConstraint"},
		{name: trustedFilter, stage: once, bind: bindTrusted, about: "trust:trusted_host must match the label trust",
			retired: "Queens", constraint: "TrustedHostsConstraint"},
		{name: "TypeAffinityFilter", stage: each, bind: bindOneFlavor, about: "one flavor to a host",
			reads: oneHost, change: state.NeverRises, retired: "Queens", constraint: "TypeAffinityConstraint"},
	}
}

// The filters that other code asks about.
const (
	affinityFilter       = "ServerGroupAffinityFilter"
	aggregateSpecsFilter = "AggregateInstanceExtraSpecsFilter"
	antiAffinityFilter   = "ServerGroupAntiAffinityFilter"
	capabilitiesFilter   = "ComputeCapabilitiesFilter"
	computeFilter        = "ComputeFilter"
	numaFilter           = "NUMATopologyFilter"
	pciFilter            = "PciPassthroughFilter"
	trustedFilter        = "TrustedFilter"
	zoneFilter           = "AvailabilityZoneFilter"
)

// solverConstraints are the Solver Scheduler's constraints that stand for no filter.
func solverConstraints() []rule {
	return []rule{
		{name: "ExactDiskConstraint", stage: each, bind: bindExact(inventory.DiskGB), reads: oneHost},
		{name: "ExactRamConstraint", stage: each, bind: bindExact(inventory.MemoryMB), reads: oneHost},
		{name: "ExactVcpuConstraint", stage: each, bind: bindExact(inventory.VCPU), reads: oneHost},
		{name: "DifferentRackConstraint", stage: each, bind: bindDifferentRack, reads: allHosts, change: state.ByNamedGuests, hint: "different_rack"},
		{name: "SameRackConstraint", stage: each, bind: bindSameRack, reads: allHosts, change: state.ByNamedGuests, hint: "same_rack"},
		{name: "TenantRackConstraint", stage: each, bind: bindTenantRack, reads: allHosts, change: state.ByProjectRacks},
	}
}

// lateRules are checked outside Nova's scheduler, and fail a move or a build all the same.
func lateRules() []rule {
	return []rule{
		{name: "pci_alias", stage: placement, only: moves, bind: bindKnownDevices, about: "the guest's PCI aliases must be in nova.conf"},
		{name: "same_storage", stage: build, only: moves, bind: bindSameStorage, about: "a guest's disks stay in Ceph, or stay local"},
		{name: "same_cell", stage: placement, only: moves, bind: bindSameCell, about: "a guest stays in its cell"},
		{name: "same_zone", stage: placement, only: moves, bind: bindSameZone, about: "a guest stays in its zone unless it is known to be free to leave"},
		{name: "hypervisor", stage: build, only: moves, bind: bindHypervisor, about: "a live move needs the same hypervisor, no older"},
		{name: "cpu", stage: build, only: moves, bind: bindCPU, about: "a live move needs a CPU with all that the guest's has"},
		{name: "page_size", stage: build, only: moves, bind: bindPageSize, about: "a live move keeps the guest's page size", reads: oneHost},
		{name: "move_claim", stage: build, only: moves, bind: bindMoveClaim, about: "on a move, a PCI alias's own NUMA policy binds", reads: oneHost},

		{name: "host_down", stage: build, bind: bindAlive, about: "a dead host builds nothing, even without ComputeFilter"},
		{name: "compute_claim", stage: build, bind: bindComputeClaim, about: "the host's own NUMA and PCI claim",
			reads: oneHost, change: state.ByHardware},
		// A guest that moves already has its share of each account.
		{name: "accounts", stage: build, only: boots, each: eachAccount, reads: allHosts, change: state.ByAccount},
	}
}

// weigher is a weigher's entry. bind gives nil if it does not apply to the request.
type weigher struct {
	name       string
	multiplier string // its option, which is also its key in aggregate metadata
	bind       func(*binding, weigher) *state.Weigher
	about      string
}

const (
	softAffinityWeigher     = "ServerGroupSoftAffinityWeigher"
	softAntiAffinityWeigher = "ServerGroupSoftAntiAffinityWeigher"
)

func weighers() []weigher {
	return []weigher{
		{"RAMWeigher", "ram_weight_multiplier", forAll(weighRAM), "free RAM"},
		{"CPUWeigher", "cpu_weight_multiplier", forAll(weighCPU), "free vCPUs"},
		{"DiskWeigher", "disk_weight_multiplier", forAll(weighDisk), "free disk"},
		{"IoOpsWeigher", "io_ops_weight_multiplier", forAll(weighIOOps), "I/O operations under way"},
		{"PCIWeigher", "pci_weight_multiplier", forAll(weighPCI), "few free PCI devices"},
		{"MetricsWeigher", metricsMultiplier, forAll(weighMetrics), "[metrics] weight_setting"},
		{"BuildFailureWeigher", failuresMultiplier, forAll(weighFailures), "few failed builds"},
		{softAffinityWeigher, "soft_affinity_weight_multiplier", weighSoftAffinity, "many of the group's guests"},
		{softAntiAffinityWeigher, "soft_anti_affinity_weight_multiplier", weighSoftAntiAffinity, "few of the group's guests"},
		{"CrossCellWeigher", "cross_cell_move_weight_multiplier", weighCell, "in a cold move, the guest's own cell"},
		{"NumInstancesWeigher", "num_instances_weight_multiplier", forAll(weighInstances), "many guests"},
		{"HypervisorVersionWeigher", "hypervisor_version_weight_multiplier", forAll(weighVersion), "a newer hypervisor"},
		{"ImagePropertiesWeigher", imagePropsMultiplier, weighImageProperties, "guests with like image properties"},
	}
}

// solverCost is one of the Solver Scheduler's costs.
type solverCost struct {
	multiplier string
	// bind gives the cost before its multiplier. Base is nil if the cost does not apply.
	bind func(b *binding, multiplier float64) (Cost, error)
}

func solverCosts() map[string]solverCost {
	return map[string]solverCost{
		"RamCost":          {"ram_cost_multiplier", costRAM},
		"VcpuCost":         {"vcpu_cost_multiplier", costVCPUs},
		"IoOpsCost":        {"io_ops_cost_multiplier", costIOOps},
		"MetricsCost":      {"metrics_cost_multiplier", costMetrics},
		"AffinityCost":     {"affinity_cost_multiplier", costAffinity},
		"AntiAffinityCost": {"anti_affinity_cost_multiplier", costAntiAffinity},
		tenantRackCost:     {"tenant_rack_affinity_cost_multiplier", costTenantRack},
	}
}
