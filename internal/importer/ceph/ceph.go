// Package ceph reads the saved output of Ceph's commands. Each knows a part of the
// cluster, so all are gathered first, and then joined into the inventory's ceph section.
package ceph

import (
	"bytes"
	"errors"
	"math"
	"slices"

	model "github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

const oneCluster = "give the files of one Ceph cluster, saved at one time"

// cluster gathers the files of one Ceph cluster.
type cluster struct {
	into  *records.Set
	first *output // that has an fsid
	parts map[kind][]*output

	// What finish makes of the parts.
	section *document.Ceph
	osdMap  *output // the newest; nil if there is none
	crush   *output
	osds    map[int]*osd
	inOrder []*osd
	buckets map[int]*document.CrushBucket
	rules   map[int]*document.CrushRule
	pools   []*pool
}

// Reader reads the files of one Ceph cluster, and describes its hosts too.
func Reader(into *records.Set) records.Reader { return newReader(into, true) }

// StorageReader is Reader for questions about storage alone.
func StorageReader(into *records.Set) records.Reader { return newReader(into, false) }

func newReader(into *records.Set, withHosts bool) records.Reader {
	c := &cluster{
		into: into, parts: map[kind][]*output{}, section: &into.Ceph.Ceph,
		osds: map[int]*osd{}, buckets: map[int]*document.CrushBucket{}, rules: map[int]*document.CrushRule{},
	}
	return records.Reader{Text: c.read, Finish: func() {
		if len(c.parts) > 0 {
			into.Problems.Add(c.finish(withHosts))
		}
	}}
}

func (c *cluster) read(name string, text []byte) (bool, error) {
	outputs, err := readPlain(name, text)
	if len(outputs) == 0 && err == nil {
		outputs, err = readJSON(name, text)
	}
	if err != nil {
		return true, err
	}
	for _, o := range outputs {
		if err := c.add(o); err != nil {
			return true, err
		}
	}
	return len(outputs) > 0, nil
}

func (c *cluster) add(o *output) error {
	switch {
	case o.FSID == "":
	case c.first == nil:
		c.first = o
	case c.first.FSID != o.FSID:
		return o.at.Problemf("this is of the cluster %s, and %s is of %s", diag.Quote(o.FSID), c.first.at.File, diag.Quote(c.first.FSID)).WithFix(oneCluster)
	}
	k := o.kind()
	if k == unreadKind {
		c.into.WarnAbout(o.at.File, "left out, since novacalc does not read this output of Ceph")
		return nil
	}
	c.parts[k] = append(c.parts[k], o)
	for _, inner := range o.inner() {
		if err := c.add(inner); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) finish(withHosts bool) error {
	for _, step := range []func() error{c.chooseMaps, c.joinOSDs, c.joinPools, c.joinConfig} {
		if err := step(); err != nil {
			return err
		}
	}
	c.addUpmaps()
	resolved, err := c.resolve()
	if err != nil {
		return err
	}
	for i, o := range c.inOrder {
		o.location, o.weight = resolved.OSDs[i].Location, float64(resolved.OSDs[i].Weight)/weightOne
	}
	c.completeSizes()
	for i, o := range c.inOrder {
		resolved.OSDs[i].SizeGB = or(o.SizeGB, 0)
	}
	c.completePools(resolved)
	c.awaitRecovery(withHosts)
	hosts := c.byHost()
	if len(hosts) == 0 {
		c.dropMap(resolved)
	}
	c.warnOfGaps(len(hosts) > 0)
	if c.into.Ceph.Monitors = c.monitorsOn(hosts); withHosts {
		c.describeHosts(hosts, resolved)
	}
	return nil
}

// resolve reads the section as an inventory's will be read. That checks it, and says where each OSD and pool lies.
func (c *cluster) resolve() (*model.Cluster, error) {
	var problems diag.Problems
	var text bytes.Buffer
	section, m := *c.section, *c.section.Map
	section.Map, m.OSDs, m.PGUpmapItems = &m, nil, nil // these are many, and have been kept within their limits
	if problems.Add((&document.Document{Ceph: &section}).WriteJSON(&text)); problems.Len() == 0 {
		document.Read("", &text, &problems)
	}
	resolved := inventory.CephCluster(c.section, &problems)
	problem, found := errors.AsType[diag.Problem](problems.Err())
	if !found {
		return resolved, problems.Err()
	}
	// The keys have no lines, so the cause is put down to the files that they can be from.
	var files []string
	for _, k := range []kind{crushKind, osdMapKind, treeKind, ruleKind, poolKind, spaceKind, optionKind} {
		for _, o := range c.parts[k] {
			if !slices.Contains(files, o.at.File) {
				files = append(files, o.at.File)
			}
		}
	}
	problem.Position = diag.Position{File: diag.Few(files, 3)}
	return nil, problem
}

// dropMap keeps what the rules say of each pool, for hosts that other files give OSDs.
func (c *cluster) dropMap(resolved *model.Cluster) {
	c.section.Map = nil
	for i, p := range c.section.Pools {
		if spec := resolved.Pools[i]; p.CrushRule != "" {
			p.CrushRule, p.DeviceClass, p.FailureDomain = "", spec.Class, spec.FailureDomain
		}
		if p.Root = ""; !isCommonDomain(p.FailureDomain) {
			p.FailureDomain = "rack"
		}
	}
}

func (c *cluster) warnOfGaps(hasHosts bool) {
	const estimates = "room in the pools and the effect of losses are estimates"
	switch {
	case !hasHosts:
		c.into.WarnOfGap(true, "the Ceph files do not say which host has which OSD", records.CephReport)
	case c.osdMap == nil && c.crush == nil:
		c.into.WarnOfGap(true, "without Ceph's maps, "+estimates, records.CephReport)
	case c.osdMap == nil:
		c.into.WarnOfGap(true, "without the OSD map, "+estimates, records.OSDDump)
	case c.crush == nil:
		c.into.WarnOfGap(true, "without the CRUSH map, "+estimates, records.CrushDump)
	}
	c.into.WarnOfGap(len(c.parts[spaceKind])+len(c.parts[reportKind]) == 0, "how much Ceph stores is not known", records.CephDF)
}

// awaitRecovery is for a cluster with degraded objects that no OSD which is down and in explains.
// Plans must not take the copies on OSDs that are out to be rebuilt, so there those count as only down.
func (c *cluster) awaitRecovery(forPlans bool) {
	if !c.recovering() || slices.ContainsFunc(c.inOrder, (*osd).isMissed) {
		return
	}
	for _, o := range c.inOrder {
		if forPlans && !o.isUp() && o.weight > 0 && !o.destroyed {
			o.Reweight = nil
			c.into.WarnAbout(o.name(), "out, but its data is not yet rebuilt, so it is written as only down")
		}
	}
	if !slices.ContainsFunc(c.inOrder, (*osd).isMissed) {
		c.into.Warnf("Ceph has degraded objects, and answers are for when it has recovered; save its output again then")
	}
}

func isCommonDomain(bucketType string) bool {
	return slices.Contains([]string{"", "osd", "host", "rack"}, bucketType)
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// unless leaves a key out where it has its default.
func unless[T comparable](value, standard T) *T {
	if value == standard {
		return nil
	}
	return &value
}

func rounded(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

func gibibytes(bytes records.Amount) float64 { return float64(bytes) / float64(units.InGiB) }
