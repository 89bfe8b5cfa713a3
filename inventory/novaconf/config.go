// Package novaconf reads the scheduling and capacity options of nova.conf the
// way oslo.config does.
package novaconf

import (
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
)

// Config holds the options that bear on capacity and scheduling. An option that
// no file sets has its release's default.
type Config struct {
	Files   []string // those that were read, in order
	Release nova.Release

	// [DEFAULT]
	ReservedHostMemoryMB       int64
	ReservedHostCPUs           int64
	ReservedHostDiskMB         int64
	CPUAllocationRatio         float64 // 0: unset
	RAMAllocationRatio         float64
	DiskAllocationRatio        float64
	InitialCPUAllocationRatio  float64
	InitialRAMAllocationRatio  float64
	InitialDiskAllocationRatio float64
	DefaultAvailabilityZone    string
	DefaultScheduleZone        string
	ReservedHugePages          []string
	VCPUPinSet                 string
	AllowResizeToSameHost      bool

	// [compute]
	CPUSharedSet    string
	CPUDedicatedSet string
	CPUSets         CPUSets // what they and VCPUPinSet amount to
	PackNUMACells   bool    // packing_host_numa_cells_allocation_strategy
	// FailedBuildsThreshold is consecutive_build_service_disable_threshold. At 0, a host does not count its failed builds.
	FailedBuildsThreshold int64

	PCIAliases                 []string // [pci] alias, as JSON text
	SkipHypervisorVersionCheck bool     // [workarounds] skip_hypervisor_version_check_on_lm
	CrossAZAttach              bool     // [cinder]
	DisableFallbackPCPUQuery   bool     // [workarounds]

	ImagesRBDPool string // [libvirt]; empty unless set

	Libvirt   nova.Libvirt
	Scheduler Scheduler
	Filter    FilterScheduler
	Metrics   Metrics
	Solver    SolverScheduler
	Quota     Quota

	// Mistakes are lines that Nova ignores or reads otherwise than they seem meant.
	Mistakes []Mistake

	origins map[[2]string]Origin // by section and option
}

// Scheduler is the [scheduler] section.
type Scheduler struct {
	Driver                   string // also [DEFAULT] scheduler_driver
	HostManager              string // also [DEFAULT] scheduler_host_manager
	MaxAttempts              int64
	MaxPlacementResults      int64
	LimitTenantsToAggregate  bool
	AggregateRequired        bool // placement_aggregate_required_for_tenants
	QueryPlacementForZone    bool
	QueryForImageTypeSupport bool
	IsolatedAggregates       bool // enable_isolated_aggregate_filtering
	ImageMetadataPrefilter   bool
}

// FilterScheduler is the [filter_scheduler] section.
type FilterScheduler struct {
	EnabledFilters      []string
	WeightClasses       []string
	HostSubsetSize      int64
	ShuffleBest         bool // shuffle_best_same_weighed_hosts
	MaxIOOpsPerHost     int64
	MaxInstancesPerHost int64
	PCIInPlacement      bool

	// Multipliers holds every *_weight_multiplier option, by its full name.
	Multipliers             map[string]float64
	ImagePropsWeightSetting []string

	IsolatedImages           []string
	IsolatedHosts            []string
	RestrictIsolatedHosts    bool
	ImageIsolationNamespace  string
	ImageIsolationSeparator  string
	ImageDefaultArchitecture string
}

// Metrics is the [metrics] section.
type Metrics struct {
	WeightMultiplier              float64
	WeightSetting                 []string
	Required                      bool
	WeightOfUnavailable           float64
	WeightMultiplierOfUnavailable float64 // the Solver Scheduler's
}

// SolverScheduler is the [solver_scheduler] section, with its [DEFAULT] options.
type SolverScheduler struct {
	HostSolver         string
	Costs              []string
	Constraints        []string
	PulpTimeoutSeconds int64
	// Multipliers holds every *_cost_multiplier option, by its full name.
	Multipliers       map[string]float64
	MaxRacksPerTenant int64
	RackConfig        string
	RackConfigPrefix  string
}

// Origin is the line that set an option.
type Origin = diag.Position

// Mistake is a line that does not do what it seems to.
type Mistake struct {
	Origin
	Kind    MistakeKind
	Written string // the key as the file has it
	Option  string // the option that was probably meant, if any
	Value   string
	Message string // cause and fix, without the position
}

// MistakeKind sorts mistakes.
type MistakeKind string

// The kinds of mistake.
const (
	MisnamedOption   MistakeKind = "misnamed-option"
	WrongSection     MistakeKind = "wrong-section"
	LowerCaseDefault MistakeKind = "lower-case-default"
	Misread          MistakeKind = "misread"
	OldName          MistakeKind = "old-name"      // applied here, but ignored by current Nova
	Refused          MistakeKind = "refused"       // read here, but Nova would not start
	OtherRelease     MistakeKind = "other-release" // an option that the stated release lacks
)

// Origin says where an option was set, under its current name or an old one.
// It reports false for an option left at its default.
func (c *Config) Origin(section, option string) (Origin, bool) {
	origin, set := c.origins[[2]string{section, option}]
	return origin, set
}

// newestDefaults are those of the newest Nova, but for the ratios. See defaultsOf.
func newestDefaults() *Config {
	return &Config{
		ReservedHostMemoryMB:       512,
		FailedBuildsThreshold:      10,
		InitialDiskAllocationRatio: 1,
		DefaultAvailabilityZone:    "nova",
		CrossAZAttach:              true,
		Libvirt:                    nova.Libvirt{ForceRawImages: true},
		Scheduler:                  Scheduler{MaxAttempts: 3, MaxPlacementResults: 1000, QueryPlacementForZone: true},
		Filter: FilterScheduler{
			EnabledFilters: []string{
				"ComputeFilter", "ComputeCapabilitiesFilter", "ImagePropertiesFilter",
				"ServerGroupAntiAffinityFilter", "ServerGroupAffinityFilter",
			},
			WeightClasses:       []string{"nova.scheduler.weights.all_weighers"},
			HostSubsetSize:      1,
			MaxIOOpsPerHost:     8,
			MaxInstancesPerHost: 50,
			Multipliers: map[string]float64{
				"ram_weight_multiplier": 1, "cpu_weight_multiplier": 1, "disk_weight_multiplier": 1,
				"io_ops_weight_multiplier": -1, "pci_weight_multiplier": 1,
				"soft_affinity_weight_multiplier": 1, "soft_anti_affinity_weight_multiplier": 1,
				"build_failure_weight_multiplier": 1e6, "cross_cell_move_weight_multiplier": 1e6,
				"hypervisor_version_weight_multiplier": 1, "num_instances_weight_multiplier": 0,
				"image_props_weight_multiplier": 0,
			},
			RestrictIsolatedHosts:   true,
			ImageIsolationSeparator: ".",
		},
		Quota:   defaultQuota(),
		Metrics: Metrics{WeightMultiplier: 1, Required: true, WeightOfUnavailable: -10000, WeightMultiplierOfUnavailable: -1},
		Solver: SolverScheduler{
			Costs:              []string{"RamCost"},
			Constraints:        []string{"ActiveHostsConstraint"},
			PulpTimeoutSeconds: 20,
			Multipliers: map[string]float64{
				"ram_cost_multiplier": 1, "vcpu_cost_multiplier": 1, "io_ops_cost_multiplier": 1,
				"metrics_cost_multiplier": 1, "affinity_cost_multiplier": 1,
				"anti_affinity_cost_multiplier": 1, "tenant_rack_affinity_cost_multiplier": 1,
			},
			MaxRacksPerTenant: 1,
		},
	}
}
