// Package records is what the importers share: the records that they fill, and
// the means to read files into them. A nil pointer, a nil map or an empty string
// means "not known", which is never the same as zero.
//
// A record's At is its place in a file, and is zero for a live cloud. Its json
// tags are the keys of OpenStack's APIs, where those differ from the field's name.
package records

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/inventory"
)

// Set is what a live cloud or some files say. Names are as each source writes
// them, and an entry may be repeated.
type Set struct {
	CapturedAt time.Time // zero unless read from a live cloud
	// ComputeAPI is the minor of Nova's newest microversion: 96 for 2.96. It is 0 if not known.
	ComputeAPI int

	Hypervisors []*Hypervisor
	Services    []*Service
	Providers   []*Provider
	Aggregates  []*Aggregate
	Flavors     []*Flavor
	Images      []*Image
	Servers     []*Server
	Groups      []*Group
	Projects    []*Project
	Quotas      Quotas

	// DeletedSince is the time from which a live cloud's deleted Servers were asked for.
	DeletedSince              time.Time
	ServerPages, DeletedPages Pages

	// ProviderDetails belong to the provider that their file is named for.
	ProviderDetails []*Provider
	Facts           []HostFacts
	Ceph            Ceph
	Requests        []*document.Request
	// Empty names the files that hold a list with nothing in it.
	Empty []string

	Warnings diag.Warnings
	Problems diag.Problems
}

// Warnf records a warning about the import as a whole.
func (s *Set) Warnf(format string, args ...any) { s.Warnings.Addf(format, args...) }

// WarnOfGap says, if something is missing, which command's output would supply it.
func (s *Set) WarnOfGap(missing bool, gap, command string) {
	if missing {
		s.Warnf("%s; add `%s`", gap, command)
	}
}

// WarnAbout records a warning about a host, guest or file. Equal warnings share one line.
func (s *Set) WarnAbout(name, format string, args ...any) {
	s.Warnings.About(cmp.Or(name, `""`), "{}: "+fmt.Sprintf(format, args...))
}

// Hypervisor is one compute node. Its sizes stand in where no Provider has an inventory.
type Hypervisor struct {
	At       diag.Position `json:"-"`
	ID       string        // the UUID of its provider
	Nodename string        `json:"hypervisor_hostname"` // also its provider's name
	Host     string        // its service's host, which names it in the inventory
	Type     string        `json:"hypervisor_type"`
	Version  int64         `json:"hypervisor_version"`
	IP       string        `json:"host_ip"`
	Enabled  *bool
	Up       *bool
	CPUInfo  map[string]any `json:"-"`

	VCPUs    *int64
	MemoryMB *int64
	DiskGB   *int64 `json:"local_gb"`
	// The used figures include the host's reserve.
	VCPUsUsed    *int64
	MemoryMBUsed *int64
}

// IsBareMetal reports whether the node is one of Ironic's.
func (h *Hypervisor) IsBareMetal() bool { return strings.EqualFold(h.Type, "ironic") }

// Service is one nova-compute. It outranks the Hypervisor's Enabled and Up.
type Service struct {
	At      diag.Position `json:"-"`
	Host    string
	Zone    string
	Enabled *bool
	Up      *bool
}

// Provider is a Placement resource provider. A Hypervisor's is the root with
// its ID as UUID or, failing that, its Nodename as Name.
type Provider struct {
	At          diag.Position `json:"-"`
	UUID        string
	Name        string
	RootUUID    string               `json:"root_provider_uuid"` // empty, or its own UUID, on a root
	Inventories map[string]Inventory // by resource class
	Usages      map[string]int64     // by resource class
	Traits      []string
	Aggregates  []string // UUIDs; needed only where a provider shares with others
}

// IsRoot reports whether the provider is nested under no other.
func (p *Provider) IsRoot() bool { return p.RootUUID == "" || p.RootUUID == p.UUID }

// IsShared reports whether the provider shares its resources with others.
func (p *Provider) IsShared() bool { return slices.Contains(p.Traits, "MISC_SHARES_VIA_AGGREGATE") }

// HasRAM reports whether the provider has memory, as a compute node's does.
func (p *Provider) HasRAM() bool { return p.Inventories[inventory.MemoryMB].Total > 0 }

// Inventory is what a provider has of one resource class.
type Inventory struct {
	Total    int64
	Reserved int64
	Ratio    float64 `json:"allocation_ratio"`
	MaxUnit  int64   // 0: not known
}

// Aggregate is a Nova host aggregate.
type Aggregate struct {
	At       diag.Position `json:"-"`
	Name     string
	Hosts    []string          // service hosts
	Metadata map[string]string // its zone is the key availability_zone
}

// Flavor is a listed flavor, or the copy that a server keeps of one.
type Flavor struct {
	At          diag.Position
	ID          string
	Name        string
	VCPUs       int64
	RAMMB       int64
	DiskGB      int64
	EphemeralGB int64
	SwapMB      int64
	ExtraSpecs  map[string]string
	Private     bool
	Access      *[]string // the ids of the projects that may use a private one
}

// Entry is the flavor as an inventory writes it.
func (f *Flavor) Entry() *document.Flavor {
	return &document.Flavor{
		Name: f.Name, VCPUs: &f.VCPUs, RAMMB: &f.RAMMB, DiskGB: &f.DiskGB,
		EphemeralGB: UnlessZero(f.EphemeralGB), SwapMB: UnlessZero(f.SwapMB), ExtraSpecs: UnlessEmpty(f.ExtraSpecs),
	}
}

// Image is a Glance image.
type Image struct {
	At         diag.Position
	ID         string
	Name       string
	DiskFormat string
	Properties map[string]string
}

// Server is a guest.
type Server struct {
	At       diag.Position `json:"-"`
	ID       string
	Name     string
	Status   string // Nova's, in any letter case
	Host     string // the service host; empty if it is on none
	Nodename string `json:"OS-EXT-SRV-ATTR:hypervisor_hostname"` // tells apart the nodes of one service

	// Flavor is the embedded copy, which identical servers may share. Without it the
	// server is sized by the listed flavor of FlavorID, or else of FlavorName.
	Flavor     *Flavor `json:"-"`
	FlavorID   string
	FlavorName string

	ImageID        string
	ImageName      string // for an image that Images does not list
	BootFromVolume bool
	ProjectID      string              `json:"tenant_id"` // or a name, where Projects does not list it
	PinnedZone     string              `json:"pinned_availability_zone"`
	PinKnown       bool                `json:"-"` // an empty PinnedZone means none
	Hints          map[string][]string // scheduler hints
	Tags           []string

	Created  time.Time `json:"-"`
	Deleted  time.Time `json:"-"` // when it gave up its room
	NeverRan bool      `json:"-"` // it was deleted without ever having a host
}

// IsDeleted reports whether the server is one that Nova lists only among the deleted.
func (s *Server) IsDeleted() bool {
	return strings.EqualFold(s.Status, "deleted") || s.ID != "" && s.IsSoftDeleted()
}

// IsSoftDeleted reports whether the server can still be restored, and so keeps its room.
func (s *Server) IsSoftDeleted() bool { return strings.EqualFold(s.Status, "soft_deleted") }

// Pages counts the saved replies of one list of the API's.
type Pages struct{ Read, Linked int }

// Add counts a page, which may link to a next one.
func (p *Pages) Add(linked bool) {
	if p.Read++; linked {
		p.Linked++
	}
}

// IsCutOff reports whether the last page is missing.
func (p Pages) IsCutOff() bool { return p.Read > 0 && p.Linked == p.Read }

// Group is a server group.
type Group struct {
	At         diag.Position `json:"-"`
	ID         string
	Name       string
	Policy     string
	MaxPerHost int64    // 0: no such rule
	HasRules   bool     // a saved list may leave them out
	Members    []string // server ids
}

// IsPolicy reports whether a server group can have this policy.
func IsPolicy(policy string) bool {
	return slices.Contains([]inventory.Policy{
		inventory.Affinity, inventory.AntiAffinity, inventory.SoftAffinity, inventory.SoftAntiAffinity,
	}, inventory.Policy(policy))
}

// Project gives a project's id its name.
type Project struct {
	At   diag.Position `json:"-"`
	ID   string
	Name string
}

// UnlessZero is for a key of the inventory that is left out at its zero value.
func UnlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// UnlessEmpty is for a mapping of the inventory that is left out when it is empty.
func UnlessEmpty[V any](mapping map[string]V) map[string]V {
	if len(mapping) == 0 {
		return nil
	}
	return mapping
}
