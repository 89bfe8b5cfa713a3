package records

// The commands that print Ceph's maps.
const (
	CephReport = "ceph report"
	OSDDump    = "ceph osd dump -f json"
	CrushDump  = "ceph osd crush dump -f json"
)
