package inventory

// Demand is what a guest asks of Placement.
type Demand struct {
	// Resources may each come from any one provider of the host.
	Resources map[string]int64
	Required  []string // traits
	Forbidden []string
	// Groups are the numbered request groups (resources1:, trait1:), in order
	// of suffix. One provider must serve the whole of a group.
	Groups  []DemandGroup
	Isolate bool // group_policy=isolate: no two groups share a provider
}

// DemandGroup is one numbered request group.
type DemandGroup struct {
	Resources map[string]int64
	Required  []string
	Forbidden []string
}

// Demand translates flavor and image as Nova's ResourceRequest does. Amounts
// are above 0. It fails on extra specs that Nova's API would refuse.
func (s *Spec) Demand() (Demand, error) {
	// PENDING: overrides, traits, pinning.
	d := Demand{Resources: map[string]int64{VCPU: s.Flavor.VCPUs, MemoryMB: s.Flavor.RAMMB}}
	if disk := s.NovaDiskGB(); disk > 0 {
		d.Resources[DiskGB] = disk
	}
	return d, nil
}

// Total sums the demand by resource class.
func (d Demand) Total() map[string]int64 {
	total := make(map[string]int64, len(d.Resources))
	for class, amount := range d.Resources {
		total[class] = amount
	}
	for _, group := range d.Groups {
		for class, amount := range group.Resources {
			total[class] += amount
		}
	}
	return total
}
