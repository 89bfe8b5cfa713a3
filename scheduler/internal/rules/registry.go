package rules

import "github.com/novacalc/novacalc/scheduler/internal/state"

// rule gives a request's check, or nil if it has no say.
type rule struct {
	name  string
	stage state.Stage
	bind  func(*binding) (state.Check, error)
	about string
	// retired is the Nova release that removed the rule.
	retired string
	// on says whether nova.conf enables a rule that is not a filter. Nil: always.
	on func(*Set) bool
}

// placementRules are applied by the API, the request filters and Placement, before any filter.
func placementRules() []rule {
	const stage = state.Placement
	return []rule{
		{name: "group_policy", stage: stage, bind: bindGroupSupport, about: "a group's policy needs its filter or weigher enabled"},
		{name: "compute_status", stage: stage, bind: bindComputeStatus, about: "leaves out disabled hosts"},
		{name: "availability_zone", stage: stage, bind: bindZoneAggregate, about: "keeps to the zone asked for",
			on: func(s *Set) bool { return s.conf.Scheduler.QueryPlacementForZone }},
		{name: "tenant_aggregate", stage: stage, bind: bindTenantAggregate, about: "keeps a project to its aggregates",
			on: func(s *Set) bool { return s.conf.Scheduler.LimitTenantsToAggregate }},
		{name: "isolate_aggregates", stage: stage, bind: bindIsolatedAggregates, about: "reserves aggregates for guests that require their traits",
			on: func(s *Set) bool { return s.conf.Scheduler.IsolatedAggregates }},
		{name: "image_type", stage: stage, bind: bindImageType, about: "the host must support the image's format",
			on: func(s *Set) bool { return s.conf.Scheduler.QueryForImageTypeSupport }},
		{name: "image_metadata", stage: stage, bind: bindImageMetadata, about: "the host must offer the image's devices",
			on: func(s *Set) bool { return s.conf.Scheduler.ImageMetadataPrefilter }},
		{name: "traits", stage: stage, bind: bindTraits, about: "required and forbidden traits"},
	}
}

// groupsRule follows the resource classes, so that a full host is blamed on the class.
func groupsRule() rule {
	return rule{name: "request_groups", stage: state.Placement, bind: bindRequestGroups, about: "one provider serves each numbered request group"}
}

// filters are those that enabled_filters may name.
func filters() []rule {
	const once, each = state.FilterOnce, state.FilterEach
	return []rule{
		{name: "AggregateImagePropertiesIsolation", stage: once, bind: bindImageIsolation, about: "image properties must match the aggregate's"},
		{name: aggregateSpecsFilter, stage: once, bind: bindAggregateExtraSpecs, about: "extra specs must match aggregate metadata"},
		{name: "AggregateIoOpsFilter", stage: each, bind: bindIOOps(perAggregate), about: "IoOpsFilter with a limit per aggregate"},
		{name: "AggregateMultiTenancyIsolation", stage: once, bind: bindTenancy, about: "reserves aggregates for projects"},
		{name: "AggregateNumInstancesFilter", stage: each, bind: bindNumInstances(perAggregate), about: "NumInstancesFilter with a limit per aggregate"},
		{name: "AggregateTypeAffinityFilter", stage: once, bind: bindAggregateFlavors, about: "reserves aggregates for flavors"},
		{name: "AllHostsFilter", stage: once, bind: bindNothing, about: "passes every host"},
		{name: capabilitiesFilter, stage: once, bind: bindCapabilities, about: "extra specs must match the host's state"},
		{name: computeFilter, stage: once, bind: bindCompute, about: "the host must be enabled and up"},
		{name: differentHostFilter, stage: once, bind: bindDifferentHost, about: "the hint different_host"},
		{name: "ImagePropertiesFilter", stage: once, bind: bindImageProperties, about: "architecture, hypervisor and VM mode"},
		{name: "IoOpsFilter", stage: each, bind: bindIOOps(confOnly), about: "at most max_io_ops_per_host"},
		{name: "IsolatedHostsFilter", stage: once, bind: bindIsolatedHosts, about: "pairs isolated_images with isolated_hosts"},
		{name: jsonFilter, stage: each, bind: bindQuery, about: "the hint query"},
		{name: "MetricsFilter", stage: each, bind: bindMetricsPresent, about: "the host must report the weighed metrics"},
		{name: numaFilter, stage: each, bind: bindNUMA, about: "NUMA cells, pinned CPUs and huge pages"},
		{name: "NumInstancesFilter", stage: each, bind: bindNumInstances(confOnly), about: "at most max_instances_per_host"},
		{name: pciFilter, stage: each, bind: bindPCI, about: "free PCI devices"},
		{name: sameHostFilter, stage: once, bind: bindSameHost, about: "the hint same_host"},
		{name: affinityFilter, stage: each, bind: bindAffinity, about: "keeps a group on one host"},
		{name: antiAffinityFilter, stage: each, bind: bindAntiAffinity, about: "keeps a group's guests apart"},
		{name: cidrFilter, stage: once, bind: bindCIDR, about: "the hint build_near_host_ip"},

		{name: zoneFilter, stage: once, bind: bindZoneFilter, about: "keeps to the zone asked for", retired: "2023.2"},
		{name: "AggregateCoreFilter", stage: each, bind: bindCore(perAggregate), about: "CoreFilter with a ratio per aggregate", retired: "Victoria"},
		{name: "AggregateDiskFilter", stage: each, bind: bindDisk(perAggregate), about: "DiskFilter with a ratio per aggregate", retired: "Victoria"},
		{name: "AggregateRamFilter", stage: each, bind: bindRAM(perAggregate), about: "RamFilter with a ratio per aggregate", retired: "Victoria"},
		{name: "CoreFilter", stage: each, bind: bindCore(confOnly), about: "vCPUs up to total x ratio", retired: "Train"},
		{name: "DiskFilter", stage: each, bind: bindDisk(confOnly), about: "disk up to total x ratio", retired: "Train"},
		{name: "RamFilter", stage: each, bind: bindRAM(confOnly), about: "RAM up to total x ratio", retired: "Train"},
		{name: "RetryFilter", stage: each, bind: bindNothing, about: "skips hosts already tried; none are here", retired: "Victoria"},
		{name: trustedFilter, stage: once, bind: bindTrusted, about: "trust:trusted_host must match the label trust", retired: "Queens"},
		{name: "TypeAffinityFilter", stage: each, bind: bindOneFlavor, about: "one flavor to a host", retired: "Queens"},
	}
}

// The filters that other code asks about.
const (
	affinityFilter       = "ServerGroupAffinityFilter"
	aggregateSpecsFilter = "AggregateInstanceExtraSpecsFilter"
	antiAffinityFilter   = "ServerGroupAntiAffinityFilter"
	capabilitiesFilter   = "ComputeCapabilitiesFilter"
	cidrFilter           = "SimpleCIDRAffinityFilter"
	computeFilter        = "ComputeFilter"
	differentHostFilter  = "DifferentHostFilter"
	jsonFilter           = "JsonFilter"
	numaFilter           = "NUMATopologyFilter"
	pciFilter            = "PciPassthroughFilter"
	sameHostFilter       = "SameHostFilter"
	trustedFilter        = "TrustedFilter"
	zoneFilter           = "AvailabilityZoneFilter"
)

// buildRules are not the scheduler's, but fail the guest all the same.
func buildRules() []rule {
	const stage = state.Build
	return []rule{
		{name: "host_down", stage: stage, bind: bindAlive, about: "a dead host builds nothing, even without ComputeFilter"},
		{name: "compute_claim", stage: stage, bind: bindComputeClaim, about: "the host's own NUMA and PCI claim"},
		{name: "ceph", stage: stage, bind: bindCeph, about: "Ceph's usable space, up to nearfull"},
	}
}

// weigher gives a request's measure, or nil if it has no say.
type weigher struct {
	name       string
	multiplier string // its option, which is also its key in aggregate metadata
	bind       func(*binding, weigher) *state.Measure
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
