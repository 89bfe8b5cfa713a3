package importer

import (
	"cmp"
	"errors"

	model "github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/ceph"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

// Ceph is a cluster that was read from Ceph's files alone.
type Ceph struct {
	*model.Cluster
	// Section is what import would write of it.
	Section  *document.Ceph
	Warnings []string
}

// ReadCeph reads Ceph's output, without any of OpenStack's. The arguments are as in Options.
func ReadCeph(files []textfile.File, found []string) (*Ceph, error) {
	set, skipped, err := readFiles(files, found, true, func(into *records.Set) []records.Reader { return []records.Reader{ceph.StorageReader(into)} })
	if err != nil {
		return nil, err
	}
	section := &set.Ceph.Ceph
	if section.Map == nil {
		return nil, errors.Join(errors.New("the files do not say which host has which OSD; add the output of `"+records.CephReport+"`"), skipped)
	}
	for _, monitor := range set.Ceph.Monitors {
		name := cmp.Or(monitor.Host, monitor.Name)
		if section.Mons = append(section.Mons, name); monitor.Down {
			section.MonsDown = append(section.MonsDown, name)
		}
	}
	if len(section.Pools) == 0 {
		section.Pools = append(section.Pools, inventory.OnlyPool(section, ""))
	}
	var problems diag.Problems
	cluster := inventory.CephCluster(section, &problems)
	return &Ceph{cluster, section, set.Warnings.Lines()}, problems.Err()
}
