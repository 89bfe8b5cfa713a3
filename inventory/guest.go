package inventory

import (
	"strconv"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
)

// Flavor is a guest's size and extra specs.
type Flavor struct {
	Name        string
	VCPUs       int64
	RAMMB       int64
	DiskGB      int64
	EphemeralGB int64
	SwapMB      int64
	ExtraSpecs  map[string]string
	Private     bool
	Projects    []string // those that may boot it, by Project.Ref; nil if it is public, or they are not known
	BuiltIn     bool
	At          diag.Position
}

// Image is what a guest boots from.
type Image struct {
	Name       string
	ID         string
	DiskFormat string // raw by default
	Properties map[string]string
	At         diag.Position
}

// Policy is a server group's policy.
type Policy string

// Nova's server group policies.
const (
	Affinity         Policy = "affinity"
	AntiAffinity     Policy = "anti-affinity"
	SoftAffinity     Policy = "soft-affinity"
	SoftAntiAffinity Policy = "soft-anti-affinity"
)

// ServerGroup keeps guests together or apart.
type ServerGroup struct {
	Name       string
	ID         string // may be empty
	Policy     Policy
	MaxPerHost int // anti-affinity only; 1 by default
	// DisruptionBudget is how many members preemption may evict; -1: any number.
	DisruptionBudget int
}

// Hints are Nova's scheduler hints. Guests are named by name or id.
type Hints struct {
	SameHost          []string
	DifferentHost     []string
	SoftSameHost      []string // the Solver Scheduler's; empty but not nil if given as ""
	SoftDifferentHost []string
	Query             string // JSON text
	BuildNearHostIP   string
	CIDR              string
	Other             map[string]string // read by no filter of Nova's
}

// Spec is all that the scheduler knows of a guest. It is comparable, and Load
// gives like guests equal values, so it can key a map.
type Spec struct {
	Flavor         *Flavor
	Image          *Image       // nil: none
	Group          *ServerGroup // nil: none
	Hints          *Hints       // nil: none
	Project        string       // a Project.Ref, if it is listed; NoProject by default
	Zone           string       // the guest is pinned there; may be empty
	MayBePinned    bool         // it runs in a cloud with zones, and it is not known whether it was booted with one
	BootFromVolume bool
	VolumeGB       int64
	Priority       int
	Loss           Acceptance
}

// NoHost is the Host of an instance that holds no room anywhere.
const NoHost = -1

// Instance is a guest that already exists.
type Instance struct {
	*Spec
	Name    string
	ID      string // may be empty
	Host    int    // index in Cloud.Hosts, or NoHost
	Status  string // Nova's, in lower case: active, shutoff, shelved_offloaded, ...
	Tags    []string
	CPUUtil float64 // measured; negative if not given
	Movable bool
	Created time.Time // zero if not known
}

// Ref is how a command should name the instance: by id where it has one.
func (i *Instance) Ref() string {
	if i.ID != "" {
		return i.ID
	}
	return i.Name
}

// Request asks for Count like guests.
type Request struct {
	Spec
	Name   string
	Count  int
	Atomic bool // one Nova multi-create: all or nothing
	Labels map[string]string
	At     diag.Position
}

// GuestName names the request's guest number i, counted from 0.
func (r *Request) GuestName(i int) string {
	if r.Count == 1 {
		return r.Name
	}
	return r.Name + "-" + strconv.Itoa(i+1)
}
