package plan

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// checkSource keeps an export's disks from being left out of an order unseen.
func (o *SizeOptions) checkSource(cloud *inventory.Cloud) error {
	s := cloud.Source
	if s == nil || cloud.Ceph.External || o.DataGB > 0 {
		return nil
	}
	hasOSDs := len(cloud.CephCluster().OSDs) > 0 || slices.ContainsFunc(nodesOrDefault(cloud, o.Nodes), func(h *inventory.Host) bool { return h.OSDs > 0 })
	lacksDisks := slices.ContainsFunc(o.Requests, func(r inventory.Request) bool { return r.VolumeGB+r.NovaDiskGB() == 0 })
	if gaps := s.Details(inventory.NoDisks); hasOSDs && lacksDisks && len(gaps) > 0 {
		return fmt.Errorf("cannot size Ceph for the %s export: %s; export it again with all columns, or give the disks' total with --data-tb", s.Format, gaps[0])
	}
	if gb := s.VolumesGB + s.StoredGB; !hasOSDs && gb > 0 {
		o.warnings = append(o.warnings, fmt.Sprintf("no node has OSDs, so the order has no room for the guests' %s of disks: "+
			"offer a node with osds, or write ceph: {external: true} if they are stored elsewhere", units.GiB(float64(gb))))
	}
	return nil
}
