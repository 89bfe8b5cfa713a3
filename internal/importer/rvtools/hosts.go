package rvtools

import (
	"fmt"
	"math"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// load sums up vHost's rows.
type load struct {
	hosts, cores, vcpus             int64
	busyCores, busyThreads, busyMHz float64
}

// readHosts sets each host's load against the vCPUs that run on it. A host of which those are unknown would only skew it.
func (e *estate) readHosts(s *sheet) {
	onHost, inCluster := map[[2]string]int64{}, map[*cluster]int64{}
	for _, g := range e.guests[e.first:] {
		if g.kind == inventory.PoweredOn {
			onHost[[2]string{g.cluster.vcenter, g.host}] += g.vcpus
			inCluster[g.cluster] += g.vcpus
		}
	}
	unplaced := map[*cluster]load{}
	s.each(colHost, &e.problems, func(r *row) {
		c := e.clusterOfHost(r)
		if c == nil || e.hosts[[2]string{c.export + c.vcenter, r.text(colHost)}] {
			return
		}
		e.hosts[[2]string{c.export + c.vcenter, r.text(colHost)}] = true
		host, known := r.load()
		if host.vcpus <= 0 {
			host.vcpus = onHost[[2]string{c.vcenter, r.text(colHost)}]
		}
		if known && host.vcpus > 0 {
			c.load = c.load.plus(host)
		} else if known {
			unplaced[c] = unplaced[c].plus(host)
		}
	})
	for c, hosts := range unplaced {
		if c.load.hosts == 0 { // vInfo names other hosts, or none
			c.load, c.load.vcpus = hosts, inCluster[c]
		}
	}
}

// clusterOfHost is nil if vInfo has no guest there.
func (e *estate) clusterOfHost(r *row) *cluster {
	if c := e.byPlace[e.placeOf(r).folded()]; c != nil {
		return c
	} else if c := e.index.byHost[r.text(colHost)]; c != nil || table.IsTotalLabel(r.text(colHost)) {
		return c
	}
	for _, c := range e.clusters[:min(len(e.clusters), mostAlike)] { // one of the sheets lacks a column
		if p := e.placeOf(r); c.cluster == p.cluster && !differ(c.export, p.export) && !differ(c.vcenter, p.vcenter) && !differ(c.datacenter, p.datacenter) {
			return c
		}
	}
	return nil
}

// load is not known for a host that is disconnected.
func (r *row) load() (_ load, known bool) {
	text, cores := r.text(colLoad), r.number(colCores, mostCPUs)
	if table.IsBlank(text) || cores <= 0 || table.IsTotalLabel(r.text(colHost)) {
		return load{}, false
	}
	percent, err := units.Number(strings.TrimSuffix(text, "%"))
	if percent < 1 && !strings.HasSuffix(text, "%") { // RVTools writes whole numbers, so this is a cell formatted as a share
		percent *= 100
	}
	if err == nil && (percent < 0 || percent > 200) { // turbo clocks pass 100
		err = fmt.Errorf("%s is not a percentage", diag.Quote(text))
	}
	r.check(colLoad, err)
	busy, threads := float64(cores)*percent/100, 2.0
	if r.text(colThreads) != "" && !r.flag(colThreads) {
		threads = 1
	}
	return load{1, cores, r.number(colVCPUs, mostCPUs), busy, busy * threads, busy * float64(max(r.number(colSpeed, 1e5), 0))}, err == nil
}

func (l load) plus(m load) load {
	return load{l.hosts + m.hosts, l.cores + m.cores, l.vcpus + m.vcpus, l.busyCores + m.busyCores, l.busyThreads + m.busyThreads, l.busyMHz + m.busyMHz}
}

func (l load) entry() *document.SourceCPU {
	if l.vcpus == 0 {
		return nil
	}
	rounded := func(value float64) *float64 { return new(math.Round(value*100) / 100) }
	return &document.SourceCPU{
		Hosts: &l.hosts, Cores: &l.cores, VCPUs: &l.vcpus, BusyCores: rounded(l.busyCores), BusyThreads: rounded(l.busyThreads), BusyMHz: rounded(l.busyMHz),
	}
}
