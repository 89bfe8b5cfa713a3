package document

// Project is a Keystone project.
type Project struct {
	Entry `noun:"project"`

	Name       string `key:"name" doc:"The project's name. Default: its id."`
	ID         string `key:"id" doc:"Needed where two projects share a name."`
	Quota      *Quota `key:"quota" doc:"Its limits. One that is left out is that of quotas.default, or else none."`
	OtherUsage *Quota `key:"other_usage" doc:"What Nova counts against its quota beyond the listed guests, such as bare metal."`
}

// Quota is a project's limits.
type Quota struct {
	Entry `noun:"quota"`

	Instances    *int64           `key:"instances" min:"-1" max:"1e15" doc:"Guests; servers in unified limits. -1: no limit."`
	Cores        *int64           `key:"cores" min:"-1" max:"1e15" doc:"Virtual CPUs; class:VCPU in unified limits. -1: no limit."`
	RAMMB        *int64           `key:"ram_mb" unit:"MiB" min:"-1" max:"1e15" doc:"RAM in MiB; class:MEMORY_MB in unified limits. -1: no limit."`
	GroupMembers *int64           `key:"server_group_members" min:"-1" max:"1e15" doc:"Guests in one server group. -1: no limit."`
	Resources    map[string]int64 `key:"resources" min:"-1" max:"1e15" doc:"Unified limits on other resource classes, such as DISK_GB, PCPU or VGPU."`
}

// Quotas is how Nova applies quotas.
type Quotas struct {
	Entry `noun:"quotas section"`

	Driver        string `key:"driver" oneof:"legacy unified none" doc:"Nova's quota driver. nova.conf's takes its place. Default legacy."`
	FromPlacement *bool  `key:"count_usage_from_placement" doc:"A guest that is on no host uses no cores or RAM. nova.conf's takes its place. Default false."`
	Region        string `key:"region" doc:"The region of the unified limits."`
	Default       *Quota `key:"default" doc:"The default quota class, or the registered limits. Default: nova.conf's [quota], for projects without a quota."`
}
