package ceph

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

type amount = records.Amount

// output is what any one command printed. It has the keys of them all, so that
// a file is decoded once, and the keys that it had then tell which it is.
type output struct {
	at    diag.Position
	plain bool // so its sizes are rounded

	FSID  string `json:"fsid"`
	Epoch *int64 `json:"epoch"`

	// ceph report, status and quorum_status
	Fingerprint string      `json:"cluster_fingerprint"`
	OSDMap      *output     `json:"osdmap"`
	CrushMap    *output     `json:"crushmap"`
	MonMap      *output     `json:"monmap"`
	Metadata    []*row      `json:"osd_metadata"`
	PoolStats   []poolStats `json:"pool_stats"`
	OSDSum      struct {
		KB amount `json:"kb"`
	} `json:"osd_sum"`
	OSDSumByClass map[string]struct {
		KB amount `json:"kb"`
	} `json:"osd_sum_by_class"`
	PGMap *struct {
		Degraded amount `json:"degraded_objects"`
	} `json:"pgmap"`

	// ceph osd dump
	Flags        []string            `json:"flags_set"`
	Full         float32             `json:"full_ratio"`
	Backfillfull float32             `json:"backfillfull_ratio"`
	Nearfull     float32             `json:"nearfull_ratio"`
	Release      string              `json:"require_osd_release"`
	Pools        []*row              `json:"pools"` // of ceph df too
	OSDs         []osdState          `json:"osds"`
	Upmaps       []upmap             `json:"pg_upmap"`
	UpmapItems   []upmap             `json:"pg_upmap_items"`
	Primaries    []upmap             `json:"pg_upmap_primaries"`
	Profiles     map[string]*profile `json:"erasure_code_profiles"`
	BucketFlags  map[string][]string `json:"crush_node_flags"`
	ClassFlags   map[string][]string `json:"device_class_flags"`
	Stretch      jsontext.Value      `json:"stretch_mode"` // the monitors' map has true or false here

	// ceph osd crush dump
	Devices    jsontext.Value         `json:"devices"` // an OSD's metadata has text here
	Types      []bucketType           `json:"types"`
	Buckets    []bucket               `json:"buckets"`
	Rules      []*row                 `json:"rules"`
	Tunables   *tunables              `json:"tunables"`
	ChooseArgs map[string][]chooseArg `json:"choose_args"`

	// ceph osd tree, osd df and osd df tree
	Nodes   []node `json:"nodes"`
	Stray   []node `json:"stray"`
	Summary struct {
		KB amount `json:"total_kb"`
	} `json:"summary"`

	// ceph df
	Total        *totalSpace           `json:"stats"`
	TotalByClass map[string]totalSpace `json:"stats_by_class"`

	// ceph mon dump
	Mons   []monitor `json:"mons"`
	Quorum []int     `json:"quorum"` // ranks; a map that was read offline has none

	profile
	row  *row // of a command that prints a list
	skip bool
}

// row is an entry of a list: a pool, a rule, an option or an OSD's metadata.
type row struct {
	ID   *int   `json:"id"`
	Name string `json:"name"`

	Pool         *int64                    `json:"pool"`
	PoolID       *int64                    `json:"pool_id"`
	PoolName     string                    `json:"pool_name"`
	Type         int                       `json:"type"`
	Size         int64                     `json:"size"`
	MinSize      int64                     `json:"min_size"`
	Rule         int                       `json:"crush_rule"`
	PGNum        int64                     `json:"pg_num"`
	PGPNum       int64                     `json:"pg_placement_num"`
	FlagNames    *string                   `json:"flags_names"`
	Autoscale    string                    `json:"pg_autoscale_mode"`
	Quota        amount                    `json:"quota_max_bytes"`
	Profile      string                    `json:"erasure_code_profile"`
	StripeWidth  int64                     `json:"stripe_width"`
	Applications map[string]jsontext.Value `json:"application_metadata"`
	Options      struct {
		Bias        amount `json:"pg_autoscale_bias"`
		PGNumMin    amount `json:"pg_num_min"`
		TargetRatio amount `json:"target_size_ratio"`
		TargetBytes amount `json:"target_size_bytes"`
	} `json:"options"`
	Space *poolSpace `json:"stats"`

	RuleID   *int   `json:"rule_id"`
	RuleName string `json:"rule_name"`
	Steps    []step `json:"steps"`

	Section string `json:"section"`
	Value   string `json:"value"`
	Level   string `json:"level"`
	Mask    string `json:"mask"`

	Hostname     string `json:"hostname"`
	MemoryKB     amount `json:"mem_total_kb"`
	Store        string `json:"osd_objectstore"`
	Address      string `json:"front_addr"`
	DeviceSize   amount `json:"bluestore_bdev_size"`
	DeviceType   string `json:"bluestore_bdev_type"`
	DataDevices  string `json:"bluestore_bdev_devices"`
	AllDevices   string `json:"devices"`
	DefaultClass string `json:"default_device_class"`
	Rotational   string `json:"rotational"`
}

// kind is the command that an output is of.
type kind int

const (
	foreignKind kind = iota // not Ceph's
	unreadKind
	reportKind
	statusKind
	osdMapKind
	crushKind
	treeKind
	spaceKind
	monKind
	profileKind
	poolKind
	ruleKind
	optionKind
	metadataKind
)

func (o *output) kind() kind {
	switch {
	case o.skip:
		return unreadKind
	case o.row != nil:
		return o.row.kind()
	case o.Fingerprint != "" || o.CrushMap != nil:
		return reportKind
	case o.PGMap != nil || o.MonMap != nil:
		return statusKind
	case o.Full > 0 || o.FSID != "" && o.OSDs != nil:
		return osdMapKind
	case o.Types != nil || o.Buckets != nil:
		return crushKind
	case o.Stray != nil || len(o.Nodes) > 0 && o.Nodes[0].ID != nil:
		return treeKind
	case o.Total != nil && (o.Pools != nil || o.Total.Bytes > 0):
		return spaceKind
	case o.Mons != nil:
		return monKind
	case o.Plugin != "" && o.K > 0:
		return profileKind
	}
	return foreignKind
}

func (r *row) kind() kind {
	switch {
	case r.PoolName != "" && r.Size+r.MinSize != 0:
		return poolKind
	case r.RuleID != nil:
		return ruleKind
	case r.Section != "" && r.Level != "":
		return optionKind
	case r.Store != "" || r.Hostname != "" && r.MemoryKB > 0:
		return metadataKind
	}
	return foreignKind
}

// inner lists what a report or a status holds of other commands' output.
func (o *output) inner() (outputs []*output) {
	if o.MonMap != nil {
		o.MonMap.Quorum = o.Quorum
	}
	if o.CrushMap != nil && o.OSDMap != nil {
		o.CrushMap.Epoch = o.OSDMap.Epoch
	}
	for k, part := range []*output{osdMapKind: o.OSDMap, crushKind: o.CrushMap, monKind: o.MonMap} {
		if part != nil && part.kind() == kind(k) { // a status has only their summaries
			part.at, outputs = o.at, append(outputs, part)
		}
	}
	return append(outputs, rowsOf(o.at, o.Metadata)...)
}

// rowsOf leaves out those of no kind, such as the bare id of an OSD that never started.
func rowsOf(at diag.Position, rows []*row) (outputs []*output) {
	for _, r := range rows {
		if r != nil && r.kind() != foreignKind {
			outputs = append(outputs, &output{at: at, row: r})
		}
	}
	return outputs
}

func (r *row) poolID() *int64 { return cmp.Or(r.Pool, r.PoolID) }
