package document

// Flavor is a guest's size and extra specs.
type Flavor struct {
	Entry `noun:"flavor"`

	Name        string            `key:"name" doc:"The flavor's name."`
	VCPUs       *int64            `key:"vcpus" min:"1" max:"1e6" doc:"Virtual CPUs."`
	RAMMB       *int64            `key:"ram_mb" unit:"MiB" min:"1" max:"2147483647" doc:"RAM in MiB."`
	DiskGB      *int64            `key:"disk_gb" unit:"GiB" max:"2147483647" doc:"Root disk in GiB. Default 0."`
	EphemeralGB *int64            `key:"ephemeral_gb" unit:"GiB" max:"2147483647" doc:"Ephemeral disk in GiB. Default 0."`
	SwapMB      *int64            `key:"swap_mb" unit:"MiB" max:"2147483647" doc:"Swap in MiB. Default 0."`
	ExtraSpecs  map[string]string `key:"extra_specs" doc:"As in Nova."`
	Projects    []string          `key:"projects" doc:"It is private to these projects, by name or id."`
	Private     *bool             `key:"private" doc:"It is private, and its projects are not known. Default: whether projects is given."`
}

// FlavorRef is a flavor's name or, if Inline is set, a flavor of the guest's own.
type FlavorRef struct {
	Name   string
	Inline *Flavor
}

// Image is what a guest boots from.
type Image struct {
	Entry `noun:"image"`

	Name       string            `key:"name" required:"yes" doc:"The image's name."`
	ID         string            `key:"id" doc:"What isolated_images lists. Default: the name."`
	DiskFormat string            `key:"disk_format" doc:"Default raw."`
	Properties map[string]string `key:"properties" doc:"As in Glance."`
}

// Group is a server group.
type Group struct {
	Entry `noun:"server group"`

	Name             string `key:"name" required:"yes" doc:"The group's name."`
	ID               string `key:"id" doc:"Needed where two groups share a name."`
	Policy           string `key:"policy" oneof:"affinity anti-affinity soft-affinity soft-anti-affinity" doc:"As in Nova."`
	MaxPerHost       *int64 `key:"max_server_per_host" min:"1" max:"1e9" doc:"For anti-affinity. Default 1."`
	DisruptionBudget *int64 `key:"disruption_budget" max:"1e9" doc:"How many members preemption may evict. Default: any number."`
}

// Instance is a guest that exists, or Count like ones.
type Instance struct {
	Entry `noun:"instance"`

	Name  string `key:"name" doc:"With count: NAME-1, NAME-2 and so on. Default: the flavor's name."`
	ID    string `key:"id" doc:"Needed where two guests share a name."`
	Count *int64 `key:"count" max:"5000000" doc:"Default 1."`
	Host  string `key:"host" doc:"Where it runs. Omitted only if its status holds no room."`
	Spec
	Status     string   `key:"status" doc:"Nova's status. Default active."`
	Created    string   `key:"created" doc:"When it was booted: a date or an RFC 3339 time."`
	Tags       []string `key:"tags" doc:"Nova's server tags."`
	CPUUtil    *float64 `key:"cpu_util" unit:"%" max:"1" doc:"Measured CPU utilisation: 0.3 is 30%."`
	AnyZone    *bool    `key:"any_zone" excludes:"availability_zone" doc:"It was booted without a zone, so it may move to another. Default: zone_pins_known."`
	Movable    *bool    `key:"movable" doc:"False keeps plans from moving it."`
	AcceptLoss *bool    `key:"accept_loss" doc:"It may be lost with its host, and needs no reserve. Default: whether the file's accept_loss names it."`
}

// DeletedInstance is a guest that ran in the past.
type DeletedInstance struct {
	Entry `noun:"deleted instance"`

	Name string `key:"name" doc:"Default: its id, or else the flavor's name."`
	ID   string `key:"id" doc:"Tells the same guest in several files."`
	Host string `key:"host" doc:"Where it last ran, for --within. The host may be gone."`
	Spec
	Created string `key:"created" required:"yes" doc:"When it was booted: a date or an RFC 3339 time."`
	Deleted string `key:"deleted" required:"yes" doc:"When it gave up its room."`
}

// AcceptLoss names guests that need no reserve: those that match all of its keys.
type AcceptLoss struct {
	Entry `noun:"entry of accept_loss"`

	Name    string `key:"name" doc:"A running guest's name, or a pattern such as ci-*."`
	Flavor  string `key:"flavor" doc:"A flavor's name or a pattern. It holds for new guests too."`
	Project string `key:"project" doc:"A project or a pattern. It holds for new guests too."`
	Tag     string `key:"tag" doc:"One of a running guest's tags, or a pattern."`
}

// Request asks for Count like guests.
type Request struct {
	Entry `noun:"request"`

	Name   string `key:"name" doc:"With count: NAME-1, NAME-2 and so on. Default: the flavor's name."`
	Count  *int64 `key:"count" max:"5000000" doc:"Default 1."`
	Atomic *bool  `key:"atomic" doc:"One Nova multi-create request: all or nothing."`
	Spec
	Labels map[string]string `key:"labels" doc:"For --only, such as the cluster that the guest comes from."`
}

// Spec is what instances and requests have in common.
type Spec struct {
	Flavor         FlavorRef `key:"flavor" doc:"A flavor's name, or a flavor written out."`
	Project        string    `key:"project" doc:"A project's name or id. Default: default."`
	Image          string    `key:"image" doc:"An image's name or id."`
	Group          string    `key:"group" doc:"A server group's name or id."`
	Zone           string    `key:"availability_zone" doc:"The zone that the guest is pinned to."`
	BootFromVolume *bool     `key:"boot_from_volume" doc:"The root disk is a volume."`
	VolumeGB       *int64    `key:"volume_gb" unit:"GiB" max:"2147483647" doc:"Its volumes in all, in GiB."`
	Priority       *int64    `key:"priority" min:"-1e9" max:"1e9" doc:"Higher may preempt lower. Default 0."`
	Hints          *Hints    `key:"hints" doc:"Scheduler hints."`
}

// Hints are scheduler hints.
type Hints struct {
	Entry `noun:"set of hints"`

	SameHost          []string `key:"same_host" doc:"Guests, one of which must be on the host."`
	DifferentHost     []string `key:"different_host" doc:"Guests, none of which may be on the host."`
	SoftSameHost      []string `key:"soft_same_host" doc:"For the Solver Scheduler's AffinityCost."`
	SoftDifferentHost []string `key:"soft_different_host" doc:"For the Solver Scheduler's AntiAffinityCost."`
	Query             JSONText `key:"query" doc:"For JsonFilter."`
	BuildNearHostIP   string   `key:"build_near_host_ip" doc:"For SimpleCIDRAffinityFilter."`
	CIDR              string   `key:"cidr" doc:"For SimpleCIDRAffinityFilter. Default /24."`
	// Other holds the hints that no filter of Nova's reads.
	Other map[string]string `key:"*"`
}

// JSONText is JSON, which a file may give as text or write out as a list.
type JSONText string
