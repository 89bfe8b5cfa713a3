// Package state tracks what is used on each host. Guests are claimed, moved and
// released, and every change can be rolled back. A State belongs to one goroutine.
package state

import (
	"errors"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// State is a cloud's usage.
type State struct {
	Cloud  *inventory.Cloud
	Hosts  []*Host
	Guests []Guest
	// Accounts are Ceph's pools. Those of quotas are in the requests that draw on them.
	Accounts []*CloudAccount
	// Quotas is nil unless they are enforced.
	Quotas *inventory.QuotaUsage

	quotaAccounts  map[inventory.Quota]*CloudAccount
	requests       map[inventory.Spec]*Request
	allocations    map[allocationKey]*Allocation
	members        map[*inventory.ServerGroup]*Members
	byRef          map[string][]GuestID // made on first use
	cpus           map[string]*CPU
	assumeUnpinned bool
	freeSlots      []GuestID // of deleted guests

	journal   []undo
	openMarks int
	changes   []int32 // a ring of the hosts that changed last
	version   int
}

// New loads the running guests unchecked: real clouds are overfull and break group policies.
func New(cloud *inventory.Cloud) (*State, error) {
	s := &State{
		Cloud:       cloud,
		Hosts:       make([]*Host, len(cloud.Hosts)),
		Guests:      make([]Guest, len(cloud.Instances)),
		requests:    map[inventory.Spec]*Request{},
		allocations: map[allocationKey]*Allocation{},
		members:     map[*inventory.ServerGroup]*Members{},
		cpus:        map[string]*CPU{},
		changes:     make([]int32, len(cloud.Hosts)+1),
	}
	for _, account := range cloud.Accounts() {
		s.Accounts = append(s.Accounts, &CloudAccount{Account: account})
	}
	s.joinAccounts()
	if err := s.readInstances(); err != nil {
		return nil, err
	}
	hosts, traits, pinsShared := make([]Host, len(cloud.Hosts)), cloud.HostTraits(), s.pinsSharedCPUs()
	for i, facts := range cloud.Hosts {
		s.Hosts[i] = &hosts[i]
		s.initHost(&hosts[i], facts, traits[i], pinsShared[i])
	}
	s.openPools()
	for i := range cloud.Instances {
		if host := cloud.Instances[i].Host; host != inventory.NoHost {
			s.place(GuestID(i), s.Hosts[host], s.Hosts[host].Hardware.Force)
		} else {
			s.Guests[i].chargeAccounts(nil, +1)
		}
	}
	for _, h := range s.Hosts {
		s.discountPinned(h)
	}
	if err := s.countElsewhere(); err != nil {
		return nil, err
	}
	for _, account := range s.Accounts {
		if account.Measured != nil { // the measured figure replaces what the instances draw
			account.drawn, account.other = 0, *account.Measured
		}
	}
	return s, nil
}

func (s *State) readInstances() error {
	var problems []error
	faulty := map[*inventory.Flavor]bool{}
	parsed := make(map[*inventory.Spec]*Request, len(s.Guests)/4) // like guests share a spec, and its address is quicker to hash
	for i := range s.Cloud.Instances {
		instance := &s.Cloud.Instances[i]
		request := parsed[instance.Spec]
		if request == nil && !faulty[instance.Flavor] {
			var err error
			if request, err = s.newRequest(instance.Spec); err != nil {
				faulty[instance.Flavor], problems = true, append(problems, err)
			}
			parsed[instance.Spec] = request
		}
		s.Guests[i] = Guest{Request: request, Name: instance.Name}
	}
	return errors.Join(problems...)
}

// Instances lists the guests as they stand now, for Cloud.WithInstances. Released and deleted guests are left out.
func (s *State) Instances() []inventory.Instance {
	instances := make([]inventory.Instance, 0, len(s.Guests))
	for i, guest := range s.Guests {
		instance := inventory.Instance{Spec: guest.Spec, Name: guest.Name, Status: "active", CPUUtil: -1, Movable: true}
		if running := s.Instance(GuestID(i)); running != nil {
			instance = *running
		}
		switch {
		case guest.Host != nil:
			instance.Host = guest.Host.Index
		case guest.deleted || instance.Host != inventory.NoHost:
			continue
		}
		instances = append(instances, instance)
	}
	return slices.Clip(instances)
}

// Members counts a server group's guests by host.
type Members struct {
	ByHost map[int]int // no zeros
	// Elsewhere counts those on hosts that Cloud.Within left out.
	Elsewhere int
}

// Homeless reports that no member runs anywhere.
func (m *Members) Homeless() bool { return len(m.ByHost)+m.Elsewhere == 0 }

// Members gives the group's counts, which follow the state; nil for no group.
func (s *State) Members(group *inventory.ServerGroup) *Members {
	if group != nil && s.members[group] == nil {
		s.members[group] = &Members{ByHost: map[int]int{}}
	}
	return s.members[group]
}

// Saved is the cloud as it stands now: with its guests, and without the failed builds that a boot has cleared.
func (s *State) Saved() *inventory.Cloud {
	cloud := s.Cloud.WithInstances(s.Instances())
	cloud.Hosts = slices.Clone(cloud.Hosts)
	for i, h := range s.Hosts {
		if h.FailedBuilds != h.Host.FailedBuilds {
			cloud.Hosts[i] = new(*h.Host)
			cloud.Hosts[i].FailedBuilds = h.FailedBuilds
		}
	}
	return cloud
}
