package inventory

import (
	"github.com/novacalc/novacalc/internal/nova"
)

// Nova is the guest's flavor and image as Nova reads them.
func (s *Spec) Nova() nova.Spec {
	spec := nova.Spec{VCPUs: s.Flavor.VCPUs, RAMMB: s.Flavor.RAMMB, DiskGB: s.NovaDiskGB(), ExtraSpecs: s.Flavor.ExtraSpecs}
	if s.Image != nil {
		spec.HasImage, spec.Properties = true, s.Image.Properties
	}
	return spec
}

// Demand is what the guest asks of Placement. It fails on extra specs with which Nova could not boot.
func (s *Spec) Demand() (nova.Demand, error) { return s.DemandIn(nova.Newest) }

// DemandIn is Demand in a certain release, which bears only on the traits.
func (s *Spec) DemandIn(release nova.Release) (nova.Demand, error) {
	spec := s.Nova()
	spec.Release = release
	demand, err := spec.Demand()
	return demand, s.locate(err)
}

// Topology is the guest's NUMA layout. It fails on extra specs that Nova's API would refuse.
func (s *Spec) Topology() (nova.Topology, error) {
	topology, err := s.Nova().Topology()
	return topology, s.locate(err)
}

// locate adds the flavor, its line and the image to an error.
func (s *Spec) locate(err error) error {
	switch {
	case err == nil:
		return nil
	case s.Image != nil && len(s.Image.Properties) > 0:
		return s.Flavor.At.Problemf("flavor %s with image %s: %v", s.Flavor.Name, s.Image.Name, err)
	}
	return s.Flavor.At.Problemf("flavor %s: %v", s.Flavor.Name, err)
}

// HasTPM reports whether the flavor or the image asks for a virtual TPM.
func (s *Spec) HasTPM() bool { return s.Nova().HasTPM() }

// ShelveRefusal says why Nova's API.shelve would refuse the guest. It is empty if Nova would not.
func (i *Instance) ShelveRefusal() string {
	switch {
	case !nova.CanShelve(i.Status):
		return "Nova does not shelve a guest whose status is " + i.Status
	case i.HasTPM():
		return "Nova does not shelve a guest with a vTPM"
	}
	return ""
}

// ShelveLoss says what data shelving would erase, since it keeps only the root disk and
// volumes. It is empty if there is none.
func (s *Spec) ShelveLoss() string {
	switch {
	case s.Nova().HasPersistentMemory():
		return "shelving would erase its persistent memory"
	case s.Flavor.EphemeralGB > 0:
		return "shelving would erase its ephemeral disk"
	}
	return ""
}

// NovaDiskGB is the size of the disks that Nova itself makes for the guest.
func (s *Spec) NovaDiskGB() int64 {
	size := s.Flavor.EphemeralGB + ceilGB(s.Flavor.SwapMB)
	if !s.BootFromVolume {
		size += s.Flavor.DiskGB
	}
	return size
}

// CephGB is the room the guest takes in Ceph on a host that does, or does not,
// keep its guests' disks there. A root volume of no stated size has the flavor's.
func (s *Spec) CephGB(onCeph bool) int64 {
	size := s.VolumeGB
	if s.BootFromVolume && size == 0 {
		size = s.Flavor.DiskGB
	}
	if onCeph {
		size += s.NovaDiskGB()
	}
	return size
}

func ceilGB(mb int64) int64 { return (mb + 1023) / 1024 }
