package ceph

// SmallestClass is the safe guess at where a pool lies whose rule is not known: the device class, under one
// root, with the least space of those that have this many hosts and this much raw space. A result is empty
// if no class has, or if the cluster has no other root or class.
func (c *Cluster) SmallestClass(hosts int, rawGB float64) (root, class string) {
	type place struct{ root, class string }
	sizes, onHosts := map[place]float64{}, map[place]map[string]bool{}
	var places []place
	var roots, classes bool
	for i := range c.OSDs {
		o := &c.OSDs[i]
		if o.Weight == 0 {
			continue
		}
		p := place{o.Location["root"], o.Class}
		if onHosts[p] == nil {
			onHosts[p], places = map[string]bool{}, append(places, p)
		}
		sizes[p] += o.SizeGB
		onHosts[p][o.Location["host"]] = true
		roots, classes = roots || p.root != places[0].root, classes || p.class != places[0].class
	}
	var best *place
	for _, p := range places {
		if (p.class != "" || !classes) && len(onHosts[p]) >= hosts && sizes[p] >= rawGB && (best == nil || sizes[p] < sizes[*best]) {
			best = &p
		}
	}
	if best != nil && roots {
		root = best.root
	}
	if best != nil && classes {
		class = best.class
	}
	return root, class
}
