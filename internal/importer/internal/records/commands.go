package records

// The commands whose output warnings ask for.
const (
	HypervisorList      = "openstack --os-compute-api-version 2.87 hypervisor list --long -f json"
	VersionList         = "openstack versions show --service compute -f json"
	ServiceList         = "openstack compute service list -f json"
	AggregateList       = "openstack aggregate list --long -f json"
	FlavorList          = "openstack flavor list --long --all -f json"
	ServerList          = "openstack server list --all-projects --long -f json"
	ServerProjects      = ServerList + " -c 'Project ID' -c 'Created At' -c ID -c Name -c Status -c Host -c Flavor -c 'Flavor ID' -c 'Image Name'"
	GroupList           = "openstack server group list --all-projects --long -f json"
	GroupShow           = "openstack --os-compute-api-version 2.64 server group show ID -f json"
	ProjectList         = "openstack project list -f json"
	QuotaList           = "openstack quota list --compute -f json"
	DefaultQuota        = "openstack quota show --default -f json > quota-default.json"
	RegisteredLimitList = "openstack registered limit list --service compute -f json"
	LimitList           = "OS_PROJECT_NAME= OS_PROJECT_DOMAIN_NAME= openstack --os-system-scope all limit list --service compute -f json"
	ProviderList        = "openstack resource provider list -f json"
	// The client has no column for the time of a deletion, but --debug shows Nova's replies.
	DeletedList = "openstack --debug --os-compute-api-version 2.47 server list --all-projects --deleted -n 2>&1 >/dev/null" +
		` | grep -o '{"servers": .*' > deleted.json`
	// These three do not say whose they are, so the file's name must.
	InventoryList  = "openstack resource provider inventory list UUID -f json > inventory/NAME.json"
	TraitList      = "openstack resource provider trait list UUID -f json > traits/NAME.json"
	SharedWithList = "openstack resource provider aggregate list UUID -f json > aggregates/NAME.json"

	CephReport  = "ceph report"
	OSDDump     = "ceph osd dump -f json"
	CrushDump   = "ceph osd crush dump -f json"
	OSDTree     = "ceph osd df tree -f json"
	OSDMetadata = "ceph osd metadata -f json"
	CephDF      = "ceph df -f json"
	PoolList    = "ceph osd pool ls detail -f json"
	CephConfig  = "ceph config dump -f json"
	MonDump     = "ceph mon dump -f json"

	AnsibleSetup = "ansible all -m setup --tree facts"
)
