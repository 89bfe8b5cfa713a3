package document

// Host is one compute node, or Count like ones.
type Host struct {
	Entry `noun:"host"`

	Name     string   `key:"name" required:"yes" doc:"The compute service's host name. A pattern such as hci-* changes hosts listed earlier."`
	Count    *int64   `key:"count" max:"100000" doc:"Makes NAME-0, NAME-1 and so on. 0 makes a template for size."`
	Nodename string   `key:"nodename" doc:"The hypervisor's own host name, if it differs."`
	Cell     string   `key:"cell" doc:"The Nova cell."`
	RAMGB    *float64 `key:"ram_gb" unit:"GiB" above:"0" max:"1e6" excludes:"memory_mb" doc:"RAM in GiB."`
	MemoryMB *int64   `key:"memory_mb" unit:"MiB" min:"1" max:"1024e6" excludes:"ram_gb" doc:"RAM in MiB, in place of ram_gb."`
	Cores    *int64   `key:"cores" max:"1e6" doc:"Logical CPUs, as Nova counts them. With OSDs, 0 makes a storage-only host."`

	OSDs              *int64   `key:"osds" excludes:"disks" max:"1000" doc:"Ceph OSDs on the host. Default 0."`
	Disks             []*Disks `key:"disks" excludes:"osds" most:"1000" doc:"Its OSDs by kind, in place of osds and their size."`
	OSDsDown          *int64   `key:"osds_down" max:"1000" doc:"How many of them are down while the host is up. Default 0."`
	OSDType           string   `key:"osd_type" oneof:"hdd ssd nvme mixed" doc:"It sets an OSD's cores. Default hdd."`
	OSDRAMGB          *float64 `key:"osd_ram_gb" unit:"GiB" max:"1e6" doc:"RAM of one OSD in GiB, if not ceph.osd_ram_gb."`
	OSDMemoryTargetGB *float64 `key:"osd_memory_target_gb" unit:"GiB" above:"0" max:"1e6" doc:"Its OSDs' osd_memory_target in GiB, if not ceph.osd_memory_target_gb."`
	OSDCores          *float64 `key:"osd_cores" max:"1e6" doc:"Cores of one OSD, if not ceph.osd_cores."`
	OSDSizeGB         *float64 `key:"osd_size_gb" unit:"drive GiB" max:"1e7" excludes:"osd_size_tb" doc:"Size of one OSD in GiB. 0: these OSDs give the guests' pool no space. Omitted: Ceph space does not limit."`
	OSDSizeTB         *float64 `key:"osd_size_tb" unit:"drive TB" above:"0" max:"1e4" excludes:"osd_size_gb" doc:"Size of one OSD in the makers' decimal TB."`
	Storage           string   `key:"storage" oneof:"ceph local" doc:"Where guests' disks live. Default: by nova.conf's images_type, or else ceph on a host with OSDs and local on others."`
	ImagesRBDPool     string   `key:"images_rbd_pool" doc:"As in nova.conf: the one of ceph.pools that holds its guests' disks."`
	DiskGB            *int64   `key:"disk_gb" unit:"GiB" max:"2147483647" doc:"The DISK_GB total that Nova sees. Omitted: Nova's disk check does not limit."`

	ReservedMemoryMB *int64   `key:"reserved_host_memory_mb" unit:"MiB" max:"2147483647" doc:"As in nova.conf."`
	ReservedCPUs     *int64   `key:"reserved_host_cpus" max:"1e6" doc:"As in nova.conf."`
	ReservedDiskMB   *int64   `key:"reserved_host_disk_mb" unit:"MiB" max:"1e13" doc:"As in nova.conf."`
	CPURatio         *float64 `key:"cpu_allocation_ratio" above:"0" max:"1e4" doc:"As in nova.conf."`
	RAMRatio         *float64 `key:"ram_allocation_ratio" above:"0" max:"1e4" doc:"As in nova.conf."`
	DiskRatio        *float64 `key:"disk_allocation_ratio" above:"0" max:"1e4" doc:"As in nova.conf."`

	Enabled *bool             `key:"enabled" doc:"The compute service is enabled. Default true."`
	Up      *bool             `key:"up" doc:"The compute service is alive. Default true."`
	Rack    string            `key:"rack" doc:"The rack that the host stands in."`
	IP      string            `key:"ip" doc:"The host's address."`
	Labels  map[string]string `key:"labels" doc:"Your own labels, for selectors and expressions."`

	Traits     []string         `key:"traits" doc:"Placement traits."`
	Resources  map[string]int64 `key:"resources" max:"1e12" doc:"Further resource classes, such as VGPU; PCPU on a host without numa."`
	Providers  []*Provider      `key:"providers" doc:"Nested resource providers."`
	OtherUsage map[string]int64 `key:"other_usage" min:"-1e12" max:"1e12" doc:"What Placement holds beyond the listed guests, by class."`

	Hypervisor         *Hypervisor        `key:"hypervisor" doc:"Default: QEMU 7002000."`
	SupportedInstances [][]string         `key:"supported_instances" doc:"Triples of architecture, hypervisor and VM mode."`
	CPUInfo            map[string]any     `key:"cpu_info" doc:"As Nova reports it: vendor, model, features and so on."`
	CPUMode            string             `key:"cpu_mode" oneof:"host-model host-passthrough custom none" doc:"As in nova.conf. It decides where a guest can move live."`
	CPUModels          []string           `key:"cpu_models" doc:"As in nova.conf, for cpu_mode custom."`
	CPUExtraFlags      []string           `key:"cpu_model_extra_flags" doc:"As in nova.conf."`
	Metrics            map[string]float64 `key:"metrics" min:"-1e15" max:"1e15" doc:"Values for the metrics weigher, by name."`
	IOOps              *int64             `key:"io_ops" max:"1e9" doc:"Builds, resizes and the like now under way."`
	FailedBuilds       *int64             `key:"failed_builds" max:"1e9" doc:"Builds that failed in a row."`
	NUMA               []*NUMACell        `key:"numa" most:"1024" doc:"NUMA nodes. Omitted: the host reports no topology."`
	PCI                []*PCIPool         `key:"pci" most:"4096" doc:"Pools of PCI devices."`

	Price *float64 `key:"price" max:"1e12" doc:"What one such host costs."`
	Watts *float64 `key:"watts" max:"1e9" doc:"The power that it draws."`
}

// Disks are a host's OSDs of one kind.
type Disks struct {
	Entry `noun:"kind of disk"`

	Count  *int64   `key:"count" max:"1000" doc:"How many, with one OSD on each. Default 1."`
	SizeGB *float64 `key:"size_gb" unit:"drive GiB" above:"0" max:"1e7" excludes:"size_tb" doc:"Size of each in GiB."`
	SizeTB *float64 `key:"size_tb" unit:"drive TB" above:"0" max:"1e4" excludes:"size_gb" doc:"Size of each in the makers' decimal TB."`
	Type   string   `key:"type" oneof:"hdd ssd nvme" doc:"It sets an OSD's RAM and cores. Default: by its class, or else the host's osd_type."`
	Class  string   `key:"class" doc:"Ceph's device class, by which pools choose OSDs. Default: its type."`
}

// Provider is a resource provider nested in a host.
type Provider struct {
	Entry `noun:"provider"`

	Name      string           `key:"name" doc:"The provider's name."`
	Resources map[string]int64 `key:"resources" max:"1e12" doc:"Capacity by resource class."`
	Traits    []string         `key:"traits" doc:"Its traits."`
}

// Hypervisor is a hypervisor's type and version.
type Hypervisor struct {
	Entry `noun:"hypervisor"`

	Type    string `key:"type" doc:"Default QEMU."`
	Version *int64 `key:"version" max:"1e15" doc:"As Nova gives it: 7002000 is 7.2.0."`
}

// NUMACell is one NUMA node.
type NUMACell struct {
	Entry `noun:"NUMA node"`

	SharedCPUs     *int64           `key:"shared_cpus" max:"4096" doc:"Its CPUs in cpu_shared_set."`
	DedicatedCPUs  *int64           `key:"dedicated_cpus" max:"4096" doc:"Its CPUs in cpu_dedicated_set."`
	ThreadsPerCore *int64           `key:"threads_per_core" min:"1" max:"16" doc:"Default 1."`
	MemoryMB       *int64           `key:"memory_mb" required:"yes" unit:"MiB" max:"1024e6" doc:"Its RAM in MiB, huge pages included."`
	HugePages      map[string]int64 `key:"hugepages" max:"1e9" doc:"Number of pages by size, such as 2MB or 1GB."`
}

// PCIPool is a number of like PCI devices.
type PCIPool struct {
	Entry `noun:"PCI pool"`

	VendorID   string `key:"vendor_id" required:"yes" doc:"Four hex digits."`
	ProductID  string `key:"product_id" required:"yes" doc:"Four hex digits."`
	Count      *int64 `key:"count" max:"65536" doc:"Default 1."`
	NUMANode   *int64 `key:"numa_node" max:"1023" doc:"Omitted: no affinity."`
	DeviceType string `key:"device_type" oneof:"type-PCI type-PF type-VF vdpa" doc:"Default type-PCI."`
}
