package state

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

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
