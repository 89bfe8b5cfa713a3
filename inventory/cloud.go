// Package inventory describes a cloud: its hosts, flavors, running guests and
// the guests that are asked for. Load reads, merges, validates and resolves
// inventory files, workloads and nova.conf into a Cloud.
package inventory

import (
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// Cloud is a resolved inventory: counts are expanded, defaults applied and
// names turned into references. Treat it as read-only; the With methods return
// changed copies that share what they can.
type Cloud struct {
	CapturedAt time.Time    // zero unless imported
	Profile    string       // one of calc.Profiles
	Release    nova.Release // zero unless stated
	Guest      AverageGuest
	Ceph       Ceph
	Conf       *novaconf.Config // never nil
	Precedence Precedence       // by which the hosts got their settings
	// ZonePinsKnown says that a guest without a zone of its own is not pinned to one.
	ZonePinsKnown bool
	Quotas        QuotaSettings

	Hosts      []*Host // in inventory order, which breaks ties
	Templates  []*Host // entries with count: 0
	Aggregates []*Aggregate
	Pools      []*SharedPool
	Projects   []*Project
	Flavors    []*Flavor
	Images     []*Image
	Groups     []*ServerGroup
	Instances  []Instance
	Requests   []Request // the workload, in order
	Source     *Source   // where the workload came from; nil unless it is an export

	// Deleted are past guests, in no order. HistorySpan says for which period they are complete.
	Deleted      []DeletedInstance
	HistorySince time.Time // as the files state it; may be zero

	Filters  []Expression // the operator's own rules
	Weighers []Expression

	Warnings []string

	// stated has the profile and the guest, ceph and rules sections as the files gave them,
	// so that a written value can be told from a default.
	stated         document.Document
	projects       directory[Project]
	historySkipped bool
	// outside is nil unless Within made the cloud.
	outside *outside
}

// Ceph is the cluster that all hosts share.
type Ceph struct {
	Pools []CephPool // at least one
	// These are indexes in Pools. MainPool is where most hosts keep their guests' disks, or else VolumesPool.
	MainPool, VolumesPool, ImagesPool int
	Assumed                           []string // which pool holds what, where no file says

	// The main pool's rule:
	Replicas      int
	MinSize       int
	ECData        int    // k; 0 for a replicated pool
	ECParity      int    // m
	FailureDomain string // host, rack, zone or osd

	Mons         []string // nil: not listed; empty: none is on these hosts
	MonsDown     []string // of Mons, those that are out of quorum
	MonsUnplaced []string // of Mons, those whose names do not tell their host
	External     bool     // no listed host runs Ceph, unless it says so

	source *cephSource
}

// Aggregate is a Nova host aggregate. Hosts may name templates too.
type Aggregate struct {
	Name     string
	Hosts    []string
	Metadata map[string]string
}

// Provider is a Placement resource provider other than a host's own. Its
// resources are capacities: reserve and ratio are already applied.
type Provider struct {
	Name      string
	Resources map[string]int64
	Traits    []string
}

// SharedPool is a sharing provider: it lends its resources to several hosts.
type SharedPool struct {
	Provider
	Hosts      []string
	OtherUsage map[string]int64 // as in Host
}

// Expression is an operator's own filter or weigher.
type Expression struct {
	Name       string
	Expr       string
	Multiplier float64 // weighers only; 1 by default
	At         diag.Position
}
