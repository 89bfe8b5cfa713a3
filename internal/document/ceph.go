package document

import "slices"

// Ceph describes the cluster, and the OSDs of hosts that do not say otherwise.
type Ceph struct {
	Entry `noun:"ceph section"`

	OSDRAMGB          *float64     `key:"osd_ram_gb" unit:"GiB" max:"1e6" doc:"RAM allowed for one OSD in GiB. Default: the profile's. The auto profile counts at least the memory target plus 20%."`
	OSDMemoryTargetGB *float64     `key:"osd_memory_target_gb" unit:"GiB" above:"0" max:"1e6" doc:"Ceph's osd_memory_target in GiB. Default 4."`
	OSDCores          *float64     `key:"osd_cores" max:"1e6" doc:"Cores of one OSD. Default: the profile's for the osd_type."`
	Replicas          *int64       `key:"replicas" excludes:"ec" min:"1" max:"100" doc:"The pool's size. Default 3."`
	MinSize           *int64       `key:"min_size" min:"1" max:"1000" doc:"Copies or chunks needed for I/O. Default: Ceph's own."`
	FailureDomain     string       `key:"failure_domain" oneof:"host rack zone osd" doc:"What CRUSH spreads copies over. Default host."`
	EC                *ErasureCode `key:"ec" excludes:"replicas" doc:"An erasure code, in place of replicas."`
	UsedGB            *float64     `key:"used_gb" unit:"GiB" max:"1e12" doc:"Data stored before replication, the listed guests' disks included."`
	Mons              []string     `key:"mons" doc:"The hosts that run monitors. An empty list says that none of these hosts does."`
	MonsDown          []string     `key:"mons_down" doc:"Those of mons that are out of quorum."`
	External          *bool        `key:"external" doc:"Ceph runs on other machines than the hosts listed. A written false says that it may run on them."`

	NearfullRatio       *float64 `key:"nearfull_ratio" unit:"%" above:"0" max:"1" doc:"The fill at which an OSD warns. Default 0.85."`
	BackfillfullRatio   *float64 `key:"backfillfull_ratio" unit:"%" above:"0" max:"1" doc:"The fill at which an OSD refuses recovery. Default 0.9."`
	FullRatio           *float64 `key:"full_ratio" unit:"%" above:"0" max:"1" doc:"The fill at which an OSD stops its pools' writes. Default 0.95."`
	Balancer            string   `key:"balancer" oneof:"upmap upmap-read crush-compat read off" doc:"The balancer's mode, or off. Default upmap."`
	UpmapMaxDeviation   *int64   `key:"upmap_max_deviation" min:"1" max:"1e6" doc:"How many PGs from its share the balancer leaves an OSD. Default 5."`
	TargetPGPerOSD      *int64   `key:"mon_target_pg_per_osd" min:"1" max:"1e5" doc:"What the autoscaler aims at. Default 100."`
	DownOutSubtreeLimit string   `key:"mon_osd_down_out_subtree_limit" doc:"The smallest bucket type that Ceph does not mark out by itself. Default rack."`
	Autotune            *bool    `key:"osd_memory_target_autotune" doc:"cephadm sets the OSDs' memory targets from each host's RAM. Default false."`
	AutotuneRatio       *float64 `key:"autotune_memory_target_ratio" unit:"%" max:"1" doc:"The share of a host's RAM that autotuning gives to Ceph. Default 0.7."`

	Pools []*CephPool `key:"pools" most:"10000" block:"yes" doc:"The pools. Omitted: one pool holds everything."`
	Map   *CephMap    `key:"map" block:"yes" whole:"yes" doc:"The OSDs and CRUSH map, as import found them. A later file's map replaces it whole."`
}

// CephPool is one pool, as a person or import writes it.
type CephPool struct {
	Entry `noun:"pool"`

	Name          string       `key:"name" required:"yes" doc:"The pool's name."`
	Use           []string     `key:"use" oneof:"ephemeral volumes images" doc:"What OpenStack keeps in it: ephemeral disks, volumes, images, or several."`
	Replicas      *int64       `key:"replicas" excludes:"ec" min:"1" max:"100" doc:"Its size. Default: ceph.replicas or ceph.ec."`
	EC            *ErasureCode `key:"ec" excludes:"replicas" doc:"An erasure code, in place of replicas."`
	MinSize       *int64       `key:"min_size" min:"1" max:"1000" doc:"Copies or chunks needed for I/O. Default: Ceph's own."`
	CrushRule     string       `key:"crush_rule" doc:"A rule of ceph.map. With failure_domain, device_class or root, the pool gets a new rule that differs by those."`
	FailureDomain string       `key:"failure_domain" doc:"What its copies are spread over: osd, host, rack, zone, or a bucket type of ceph.map. Default: ceph.failure_domain."`
	DeviceClass   string       `key:"device_class" doc:"The class of its OSDs, such as ssd. Default: any."`
	Root          string       `key:"root" doc:"The CRUSH bucket that holds its OSDs. Default: any."`
	PGNum         *int64       `key:"pg_num" min:"1" max:"1048576" doc:"Its placement groups. Default: the autoscaler's choice."`
	PGPNum        *int64       `key:"pgp_num" min:"1" max:"1048576" doc:"Default: pg_num."`
	StoredGB      *float64     `key:"stored_gb" unit:"GiB" max:"1e12" doc:"Data stored before replication, the listed guests' disks included."`
	AddedGB       *float64     `key:"added_gb" unit:"GiB" min:"-1e12" max:"1e12" doc:"Data written since stored_gb and the OSDs' use were measured. --save sets it."`
	QuotaGB       *float64     `key:"quota_gb" unit:"GiB" max:"1e12" doc:"Its max_bytes quota in GiB. Default: none."`

	AutoscaleMode   string   `key:"pg_autoscale_mode" oneof:"on warn off" doc:"Default on."`
	AutoscaleBias   *float64 `key:"pg_autoscale_bias" max:"1000" doc:"Multiplies the autoscaler's PG count. Default 1."`
	PGNumMin        *int64   `key:"pg_num_min" max:"1048576" doc:"The fewest PGs that the autoscaler gives it. Default 32."`
	Bulk            *bool    `key:"bulk" doc:"The autoscaler gives it its PGs before it fills. Default false."`
	TargetSizeRatio *float64 `key:"target_size_ratio" max:"1e12" doc:"Its expected share of the space, against other pools' ratios."`
	TargetSizeGB    *float64 `key:"target_size_gb" unit:"GiB" max:"1e12" doc:"Its target_size_bytes in GiB."`

	ID           *int64   `key:"pool_id" doc:"Its number in Ceph, which placement depends on."`
	HashPSPool   *bool    `key:"hashpspool" doc:"False on a pool so old that it lacks this flag."`
	Applications []string `key:"applications" doc:"As Ceph tags it: rbd, rgw, cephfs, mgr."`
	MaxAvailGB   *float64 `key:"max_avail_gb" unit:"GiB" max:"1e12" doc:"MAX AVAIL of ceph df in GiB, which bounds an estimate."`
}

// ErasureCode is an erasure-code profile.
type ErasureCode struct {
	Entry `noun:"erasure code"`

	K *int64 `key:"k" min:"1" max:"256" doc:"Data chunks."`
	M *int64 `key:"m" min:"1" max:"256" doc:"Coding chunks."`
}

// CephMap is what Ceph said of itself at one time. Weights are as Ceph prints them:
// five decimals tell all its 16.16 fixed-point numbers apart.
type CephMap struct {
	Entry `noun:"Ceph map"`

	FSID        string   `key:"fsid" doc:"The cluster's id."`
	Epoch       *int64   `key:"epoch" max:"4294967295" doc:"The OSD map's epoch. Omitted: the upmaps are not known, so answers are estimates."`
	Release     string   `key:"require_osd_release" doc:"As in the OSD map, such as reef."`
	Flags       []string `key:"flags" doc:"The cluster's flags that an operator sets, such as noout."`
	StretchMode string   `key:"stretch_mode" doc:"The bucket type that a cluster in stretch mode is divided by."`

	OSDs       []*OSD            `key:"osds" most:"100000" block:"yes" doc:"Every OSD."`
	Tunables   *CrushTunables    `key:"tunables" doc:"CRUSH's tunables. Omitted: only the tree is known, so answers are estimates."`
	Buckets    []*CrushBucket    `key:"buckets" block:"yes" doc:"CRUSH's buckets, with those of each device class, such as default~ssd."`
	Rules      []*CrushRule      `key:"rules" most:"10000" block:"yes" doc:"CRUSH's rules."`
	ChooseArgs []*CrushChooseArg `key:"choose_args" block:"yes" doc:"CRUSH's weight sets."`

	PGUpmap          []string `key:"pg_upmap" block:"yes" doc:"Each is a PG and all its OSDs, as in 3.1c 4 7 9."`
	PGUpmapItems     []string `key:"pg_upmap_items" block:"yes" doc:"Each is a PG and pairs of OSDs, from and to, as in 3.1c 7 9."`
	PGUpmapPrimaries []string `key:"pg_upmap_primaries" block:"yes" doc:"Each is a PG and its primary OSD, as in 3.1c 7."`
}

// OSD is one disk of a CephMap.
type OSD struct {
	Entry `noun:"OSD"`

	ID              *int64   `key:"id" required:"yes" max:"1e6" doc:"The N of osd.N."`
	Host            string   `key:"host" doc:"The host that runs it, as the inventory names it."`
	Class           string   `key:"class" doc:"Its device class."`
	SizeGB          *float64 `key:"size_gb" unit:"GiB" max:"1e7" doc:"Its size in GiB. Default: its CRUSH weight, as TiB."`
	UsedGB          *float64 `key:"used_gb" unit:"GiB" max:"1e7" doc:"Its RAW USE in GiB."`
	Up              *bool    `key:"up" doc:"Default true."`
	Reweight        *float64 `key:"reweight" max:"1" doc:"0 is out. Default 1."`
	PrimaryAffinity *float64 `key:"primary_affinity" max:"1" doc:"Default 1."`
	Flags           []string `key:"flags" doc:"Flags such as noout that are set on it, its class or a bucket above it."`
	Autotune        *bool    `key:"osd_memory_target_autotune" doc:"If not ceph.osd_memory_target_autotune."`
}

// CrushTunables are the settings of a CRUSH map that change placement. One that is left out is 0.
type CrushTunables struct {
	Entry `noun:"tunables section"`

	ChooseLocalTries         int64 `key:"choose_local_tries" max:"10000" doc:"As in the CRUSH map. Default 0."`
	ChooseLocalFallbackTries int64 `key:"choose_local_fallback_tries" max:"10000" doc:"As in the CRUSH map. Default 0."`
	ChooseTotalTries         int64 `key:"choose_total_tries" max:"10000" doc:"As in the CRUSH map. Default 0."`
	ChooseleafDescendOnce    int64 `key:"chooseleaf_descend_once" max:"255" doc:"As in the CRUSH map. Default 0."`
	ChooseleafVaryR          int64 `key:"chooseleaf_vary_r" max:"32" doc:"As in the CRUSH map. Default 0."`
	ChooseleafStable         int64 `key:"chooseleaf_stable" max:"255" doc:"As in the CRUSH map. Default 0."`
	StrawCalcVersion         int64 `key:"straw_calc_version" max:"255" doc:"As in the CRUSH map. Default 0."`
}

// CrushBucket is a host, a rack, a root or the like.
type CrushBucket struct {
	Entry `noun:"bucket"`

	ID      *int64     `key:"id" required:"yes" min:"-1e6" max:"-1" doc:"Its id, which is negative."`
	Name    string     `key:"name" required:"yes" doc:"Its name."`
	Type    string     `key:"type" required:"yes" doc:"Such as host, rack or root."`
	Alg     string     `key:"alg" doc:"Default straw2."`
	Items   []*int64   `key:"items" min:"-1e6" max:"1e6" doc:"The ids of its OSDs and buckets, in order."`
	Weights []*float64 `key:"weights" max:"65535.99999" doc:"The CRUSH weight of each item."`
}

// CrushRule says how a pool's OSDs are chosen.
type CrushRule struct {
	Entry `noun:"CRUSH rule"`

	ID    *int64   `key:"id" required:"yes" max:"1e6" doc:"Its id."`
	Name  string   `key:"name" required:"yes" doc:"Its name."`
	Steps []string `key:"steps" most:"1000" doc:"Such as take default~ssd, chooseleaf_firstn 0 host, emit."`
}

// CrushChooseArg replaces the weights, and perhaps the hashed ids, of one bucket's items.
type CrushChooseArg struct {
	Entry `noun:"weight set"`

	Pool      *int64       `key:"pool" doc:"The id of the pool that it serves. Omitted: every pool without a set of its own."`
	Bucket    *int64       `key:"bucket" required:"yes" min:"-1e6" max:"-1" doc:"The bucket's id."`
	WeightSet [][]*float64 `key:"weight_set" max:"65535.99999" doc:"For each position, the weight of each item."`
	IDs       []*int64     `key:"ids" min:"-2147483648" doc:"What is hashed in place of each item's id."`
}

// withoutStaleCeph is the documents without what holds only at the time of a map that a later one replaces.
func withoutStaleCeph(documents []*Document) []*Document {
	documents, replaced := slices.Clone(documents), false
	for i, d := range slices.Backward(documents) {
		if d.Ceph == nil || d.Ceph.Map == nil {
			continue
		}
		if replaced {
			d = new(*d)
			d.Ceph, d.Hosts, documents[i] = new(*d.Ceph), slices.Clone(d.Hosts), d
			d.Ceph.Pools, d.Ceph.MonsDown = nil, nil
			for j, h := range d.Hosts {
				d.Hosts[j] = new(*h)
				d.Hosts[j].OSDsDown = nil
			}
		}
		replaced = true
	}
	return documents
}

// ceph merges the sections key by key, and their pools by name.
func (m *merger) ceph(documents []*Document) (merged *Ceph) {
	var pools []*CephPool
	for _, d := range documents {
		if d.Ceph == nil {
			continue
		}
		section := *d.Ceph
		if merged = overlay(m, merged, &section); section.Pools == nil && merged.Pools == nil && section.Map == nil {
			pools = nil // null takes them out
		}
		if pools = append(pools, section.Pools...); pools != nil {
			merged.Pools = pools
		}
	}
	if pools != nil {
		merged.Pools = byName(m, "pool", pools)
	}
	return merged
}
