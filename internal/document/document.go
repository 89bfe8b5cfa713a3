// Package document is the inventory and workload file: its structs, and how they
// are read, merged, written and described. The struct tags drive all four.
//
// A nil pointer, slice or map, and an empty string, are keys that are left out.
//
// Tags: key is the name in the file; min, max and above bound a number, or the
// numbers in a mapping; most bounds a list; unit is that of a size; oneof lists
// the allowed words; excludes names a key that cannot go with it; noun names the struct in
// messages; block writes a line to each key or entry; whole keeps an overlay from merging into
// the value; doc is the description in the JSON Schema.
package document

import (
	"iter"

	"github.com/novacalc/novacalc/internal/diag"
)

// Version is the version of the format that this release reads and writes.
const Version = 1

// Document is one inventory or workload file, or several merged.
type Document struct {
	Entry `noun:"file"`

	// Comment heads a YAML file, one line to each element.
	Comment []string
	// Skipped is set if ReadWithoutHistory passed over Deleted, and reads that list.
	Skipped func(*diag.Problems) []*DeletedInstance
	// MoreInstances are written after Instances, and need not all be in memory.
	MoreInstances iter.Seq[*Instance]

	Version       *int64        `key:"version" min:"1" doc:"The version of this format: 1."`
	CapturedAt    string        `key:"captured_at" doc:"When the cloud was imported: a date or an RFC 3339 time."`
	HistorySince  string        `key:"history_since" doc:"deleted_instances has every guest that was deleted since this time. Default: its earliest deletion."`
	Profile       string        `key:"profile" oneof:"auto redhat tripleo ceph" doc:"The calculator's constants. Default auto."`
	Release       string        `key:"release" doc:"The cloud's Nova, as 2025.1, epoxy or 31. It sets the scheduler's rules and defaults, and which moves are possible. Default: the newest known."`
	NovaConf      []string      `key:"nova_conf" doc:"Lines of nova.conf, as --save records them. --nova-conf takes their place."`
	ZonePinsKnown *bool         `key:"zone_pins_known" doc:"Every guest that is pinned to a zone has its availability_zone, so the others may leave theirs. Default false."`
	Guest         *AverageGuest `key:"guest" doc:"The average guest, for the calculator."`
	Ceph          *Ceph         `key:"ceph" block:"yes" doc:"The Ceph cluster and its pools."`
	Hosts         []*Host       `key:"hosts" most:"100000" doc:"Compute nodes. Their order breaks ties."`
	Aggregates    []*Aggregate  `key:"aggregates" doc:"Host aggregates and availability zones."`
	Pools         []*SharedPool `key:"shared_pools" doc:"Placement's sharing providers."`
	Quotas        *Quotas       `key:"quotas" block:"yes" doc:"How Nova applies quotas, and their defaults."`
	Projects      []*Project    `key:"projects" doc:"Projects and their quotas."`
	Flavors       []*Flavor     `key:"flavors" doc:"Flavors beyond the built-in m1.tiny to m1.xlarge."`
	Images        []*Image      `key:"images" doc:"Images that guests boot from."`
	Groups        []*Group      `key:"server_groups" doc:"Server groups."`
	Rules         *Rules        `key:"rules" doc:"Your own filters and weighers."`
	Instances     []*Instance   `key:"instances" doc:"Guests that already exist."`
	AcceptLoss    []*AcceptLoss `key:"accept_loss" most:"1000" doc:"Guests that may be lost with their host, and need no reserve."`
	Sources       []*Source     `key:"source" block:"yes" most:"100000" doc:"Where an imported workload came from: an entry for each cluster."`
	Requests      []*Request    `key:"requests" doc:"A workload: guests to boot, in order."`

	Deleted []*DeletedInstance `key:"deleted_instances" doc:"Guests that ran in the past, for replay and forecast. They hold no room."`
}

// AverageGuest is what the calculator assumes of a guest.
type AverageGuest struct {
	Entry `noun:"guest section"`

	RAMGB   *float64 `key:"ram_gb" unit:"GiB" above:"0" max:"1e6" doc:"RAM in GiB. Default: the running guests' average, or else 2."`
	CPUUtil *float64 `key:"cpu_util" unit:"%" min:"0.0001" max:"1" doc:"CPU utilisation: 0.1 is 10%. Default: the running guests' average, or else 0.1."`
}

// Aggregate is a Nova host aggregate.
type Aggregate struct {
	Entry `noun:"aggregate"`

	Name     string            `key:"name" required:"yes" doc:"The aggregate's name."`
	Hosts    []string          `key:"hosts" doc:"Hosts, templates or patterns such as hci-*."`
	Metadata map[string]string `key:"metadata" doc:"Its properties; availability_zone makes it a zone."`
}

// SharedPool is a provider that lends its resources to several hosts.
type SharedPool struct {
	Entry `noun:"shared pool"`

	Name       string           `key:"name" required:"yes" doc:"The provider's name."`
	Hosts      []string         `key:"hosts" doc:"The hosts that may draw on it."`
	Resources  map[string]int64 `key:"resources" max:"1e12" doc:"Capacity by resource class."`
	Traits     []string         `key:"traits" doc:"Its traits."`
	OtherUsage map[string]int64 `key:"other_usage" min:"-1e12" max:"1e12" doc:"What Placement holds beyond the listed guests, by class."`
}

// Rules are the operator's own filters and weighers.
type Rules struct {
	Entry `noun:"rules section"`

	Filters  []*Filter  `key:"filters" doc:"Expressions that a host must satisfy."`
	Weighers []*Weigher `key:"weighers" doc:"Expressions that score a host."`
}

// Filter is a filter written as an expression.
type Filter struct {
	Entry `noun:"filter"`

	Name string `key:"name" required:"yes" doc:"The name shown in refusals."`
	Expr string `key:"expr" doc:"True for a host that may take the guest."`
}

// Weigher is a weigher written as an expression.
type Weigher struct {
	Entry `noun:"weigher"`

	Name       string   `key:"name" required:"yes" doc:"The name shown by explain."`
	Expr       string   `key:"expr" doc:"A number; higher is better."`
	Multiplier *float64 `key:"multiplier" min:"-1e12" max:"1e12" doc:"Default 1."`
}
