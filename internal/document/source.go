package document

// Source is what an export of another platform held in one cluster. Its guests that are on are the workload's requests.
type Source struct {
	Entry `noun:"source"`

	Format   string            `key:"format" required:"yes" doc:"The kind of export, such as RVTools."`
	Labels   map[string]string `key:"labels" doc:"Those of the cluster's requests."`
	StoredGB *int64            `key:"stored_gb" unit:"GiB" max:"1e12" doc:"The disks of guests that are not requests but move too, in GiB. They are counted in Ceph."`
	CPU      *SourceCPU        `key:"cpu" doc:"The load of the cluster's hosts at the moment of the export."`
	Totals   []*SourceTotal    `key:"totals" block:"yes" most:"100" doc:"The export's rows, by kind."`
	Notes    []*SourceNote     `key:"notes" block:"yes" doc:"What will not carry over, and what is odd in the export."`
}

// SourceTotal sums up the guests of one kind.
type SourceTotal struct {
	Entry `noun:"total"`

	Kind          string `key:"kind" required:"yes" oneof:"powered_on powered_off no_size template srm_placeholder vcls" doc:"Only powered_on are requests."`
	Guests        *int64 `key:"guests" max:"5000000" doc:"How many."`
	VCPUs         *int64 `key:"vcpus" max:"1e13" doc:"Their virtual CPUs."`
	RAMMB         *int64 `key:"ram_mb" unit:"MiB" max:"1e15" doc:"Their RAM in MiB."`
	DisksMB       *int64 `key:"disks_mb" unit:"MiB" max:"1e15" doc:"Their virtual disks' capacity in MiB, each disk once."`
	ProvisionedMB *int64 `key:"provisioned_mb" unit:"MiB" max:"1e15" doc:"What the export calls provisioned, with swap files and snapshots."`
	InUseMB       *int64 `key:"in_use_mb" unit:"MiB" max:"1e15" doc:"What the export calls in use."`
}

// SourceCPU is one reading of some hosts' load.
type SourceCPU struct {
	Entry `noun:"cpu section"`

	Hosts       *int64   `key:"hosts" max:"1e6" doc:"The hosts that were read."`
	Cores       *int64   `key:"cores" max:"1e9" doc:"Their physical cores."`
	VCPUs       *int64   `key:"vcpus" max:"1e13" doc:"The virtual CPUs that ran on them."`
	BusyCores   *float64 `key:"busy_cores" max:"1e9" doc:"Cores times load."`
	BusyThreads *float64 `key:"busy_threads" max:"1e10" doc:"Logical CPUs times load."`
	BusyMHz     *float64 `key:"busy_mhz" max:"1e15" doc:"Cores times clock times load."`
}

// SourceNote says one thing about one guest.
type SourceNote struct {
	Entry `noun:"note"`

	Kind   string `key:"kind" required:"yes" oneof:"no_size raw_disk shared_disk rule reservation limit mismatch disk_size no_disks" doc:"What it is about."`
	Guest  string `key:"guest" doc:"The guest's name."`
	Detail string `key:"detail" doc:"The particulars."`
}
