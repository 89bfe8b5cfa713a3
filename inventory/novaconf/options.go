package novaconf

import (
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	defaultSection = "DEFAULT"
	filterSection  = "filter_scheduler"
	solverSection  = "solver_scheduler"
)

// option ties one of Nova's options to its place in a Config.
type option struct {
	section, name string
	// target is a *string, *bool, *int64, *float64, *[]string, repeated or multiplier.
	target   any
	min, max float64
	old      string // its former name, which was in [DEFAULT]
}

// repeated is an option that collects every line that sets it.
type repeated struct{ values *[]string }

// multiplier is an option that is kept in a map under its own name.
type multiplier map[string]float64

func (o *option) id() string { return o.section + "." + o.name }

// The upper bounds are novacalc's own: they keep sums over a cloud from overflowing.
const (
	maxRatio      = 1e4
	maxMultiplier = 1e100
	maxInteger    = math.MaxInt32
)

func (c *Config) options() []*option {
	return slices.Concat(c.computeOptions(), c.schedulerOptions(), c.filterOptions(), c.solverOptions(), c.quotaOptions())
}

func (c *Config) computeOptions() []*option {
	return inSection(defaultSection, []*option{
		{name: "reserved_host_memory_mb", target: &c.ReservedHostMemoryMB, max: maxInteger},
		{name: "reserved_host_cpus", target: &c.ReservedHostCPUs, max: 1e6},
		{name: "reserved_host_disk_mb", target: &c.ReservedHostDiskMB, max: 1e13},
		{name: "cpu_allocation_ratio", target: &c.CPUAllocationRatio, max: maxRatio},
		{name: "ram_allocation_ratio", target: &c.RAMAllocationRatio, max: maxRatio},
		{name: "disk_allocation_ratio", target: &c.DiskAllocationRatio, max: maxRatio},
		{name: "initial_cpu_allocation_ratio", target: &c.InitialCPUAllocationRatio, max: maxRatio},
		{name: "initial_ram_allocation_ratio", target: &c.InitialRAMAllocationRatio, max: maxRatio},
		{name: "initial_disk_allocation_ratio", target: &c.InitialDiskAllocationRatio, max: maxRatio},
		{name: "default_availability_zone", target: &c.DefaultAvailabilityZone},
		{name: "default_schedule_zone", target: &c.DefaultScheduleZone},
		{name: "reserved_huge_pages", target: repeated{&c.ReservedHugePages}},
		{name: "force_raw_images", target: &c.Libvirt.ForceRawImages},
		{name: "allow_resize_to_same_host", target: &c.AllowResizeToSameHost},
		{name: "vcpu_pin_set", target: &c.VCPUPinSet},
		{section: "compute", name: "cpu_shared_set", target: &c.CPUSharedSet},
		{section: "compute", name: "cpu_dedicated_set", target: &c.CPUDedicatedSet},
		{section: "compute", name: "packing_host_numa_cells_allocation_strategy", target: &c.PackNUMACells},
		{section: "compute", name: "consecutive_build_service_disable_threshold", target: &c.FailedBuildsThreshold, min: -maxInteger, max: maxInteger},
		{section: "pci", name: "alias", target: repeated{&c.PCIAliases}, old: "pci_alias"},
		{section: "workarounds", name: "skip_hypervisor_version_check_on_lm", target: &c.SkipHypervisorVersionCheck},
		{section: "workarounds", name: "disable_fallback_pcpu_query", target: &c.DisableFallbackPCPUQuery},
		{section: "compute", name: "image_type_exclude_list", target: &c.Libvirt.ImageTypeExcludeList},
		{section: "libvirt", name: "images_type", target: &c.Libvirt.ImagesType},
		{section: "libvirt", name: "images_rbd_pool", target: &c.ImagesRBDPool},
		{section: "libvirt", name: "cpu_mode", target: &c.Libvirt.CPU.Mode},
		{section: "libvirt", name: "cpu_models", target: &c.Libvirt.CPU.Models},
		{section: "libvirt", name: "cpu_model_extra_flags", target: &c.Libvirt.CPU.ExtraFlags},
		{section: "libvirt", name: "virt_type", target: &c.Libvirt.VirtType},
		{section: "workarounds", name: "skip_cpu_compare_on_dest", target: &c.Libvirt.SkipCPUCompareOnDest},
		{section: "cinder", name: "cross_az_attach", target: &c.CrossAZAttach},
		{section: "libvirt", name: "swtpm_enabled", target: &c.Libvirt.SWTPMEnabled},
	})
}

func (c *Config) schedulerOptions() []*option {
	s, m := &c.Scheduler, &c.Metrics
	return append(inSection("scheduler", []*option{
		{name: "driver", target: &s.Driver, old: "scheduler_driver"},
		{name: "host_manager", target: &s.HostManager, old: "scheduler_host_manager"},
		{name: "max_attempts", target: &s.MaxAttempts, min: 1, max: maxInteger, old: "scheduler_max_attempts"},
		{name: "max_placement_results", target: &s.MaxPlacementResults, min: 1, max: maxInteger},
		{name: "limit_tenants_to_placement_aggregate", target: &s.LimitTenantsToAggregate},
		{name: "placement_aggregate_required_for_tenants", target: &s.AggregateRequired},
		{name: "query_placement_for_availability_zone", target: &s.QueryPlacementForZone},
		{name: "query_placement_for_image_type_support", target: &s.QueryForImageTypeSupport},
		{name: "enable_isolated_aggregate_filtering", target: &s.IsolatedAggregates},
		{name: "image_metadata_prefilter", target: &s.ImageMetadataPrefilter},
	}), inSection("metrics", []*option{
		signed("weight_multiplier", &m.WeightMultiplier),
		signed("weight_of_unavailable", &m.WeightOfUnavailable),
		signed("weight_multiplier_of_unavailable", &m.WeightMultiplierOfUnavailable),
		{name: "weight_setting", target: &m.WeightSetting},
		{name: "required", target: &m.Required},
	})...)
}

func (c *Config) filterOptions() []*option {
	f := &c.Filter
	options := append([]*option{
		{name: "enabled_filters", target: &f.EnabledFilters, old: "scheduler_default_filters"},
		{name: "weight_classes", target: &f.WeightClasses, old: "scheduler_weight_classes"},
		{name: "host_subset_size", target: &f.HostSubsetSize, min: 1, max: maxInteger, old: "scheduler_host_subset_size"},
		{name: "shuffle_best_same_weighed_hosts", target: &f.ShuffleBest},
		{name: "max_io_ops_per_host", target: &f.MaxIOOpsPerHost, max: maxInteger},
		{name: "max_instances_per_host", target: &f.MaxInstancesPerHost, min: 1, max: maxInteger},
		{name: "pci_in_placement", target: &f.PCIInPlacement},
		{name: "image_props_weight_setting", target: &f.ImagePropsWeightSetting},
		{name: "isolated_images", target: &f.IsolatedImages},
		{name: "isolated_hosts", target: &f.IsolatedHosts},
		{name: "restrict_isolated_hosts_to_isolated_images", target: &f.RestrictIsolatedHosts},
		{name: "aggregate_image_properties_isolation_namespace", target: &f.ImageIsolationNamespace},
		{name: "aggregate_image_properties_isolation_separator", target: &f.ImageIsolationSeparator},
		{name: "image_properties_default_architecture", target: &f.ImageDefaultArchitecture},
	}, multipliers(f.Multipliers)...)
	movedInOcata := strings.Fields(`max_io_ops_per_host max_instances_per_host isolated_images isolated_hosts
		restrict_isolated_hosts_to_isolated_images aggregate_image_properties_isolation_namespace
		aggregate_image_properties_isolation_separator ram_weight_multiplier disk_weight_multiplier
		io_ops_weight_multiplier soft_affinity_weight_multiplier soft_anti_affinity_weight_multiplier`)
	for _, o := range options {
		if slices.Contains(movedInOcata, o.name) {
			o.old = o.name
		}
		if o.name == "pci_weight_multiplier" || strings.HasPrefix(o.name, "soft_") {
			o.min = 0
		}
	}
	return inSection(filterSection, options)
}

func (c *Config) solverOptions() []*option {
	s := &c.Solver
	return inSection(solverSection, append([]*option{
		{name: "scheduler_host_solver", target: &s.HostSolver},
		{name: "scheduler_solver_costs", target: &s.Costs},
		{name: "scheduler_solver_constraints", target: &s.Constraints},
		{name: "pulp_solver_timeout_seconds", target: &s.PulpTimeoutSeconds, max: maxInteger},
		{section: defaultSection, name: "max_racks_per_tenant", target: &s.MaxRacksPerTenant, max: maxInteger},
		{section: defaultSection, name: "rack_config", target: &s.RackConfig},
		{section: defaultSection, name: "rack_config_prefix", target: &s.RackConfigPrefix},
	}, multipliers(s.Multipliers)...))
}

func signed(name string, target any) *option {
	return &option{name: name, target: target, min: -maxMultiplier, max: maxMultiplier}
}

func multipliers(values map[string]float64) []*option {
	var options []*option
	for _, name := range slices.Sorted(maps.Keys(values)) {
		options = append(options, signed(name, multiplier(values)))
	}
	return options
}

// inSection gives a section to the options that name none.
func inSection(section string, options []*option) []*option {
	for _, o := range options {
		if o.section == "" {
			o.section = section
		}
	}
	return options
}
