package view

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type usageView struct {
	*scheduler.CloudUsage
	Options
}

// Usage shows capacity, used and free.
func Usage(usage *scheduler.CloudUsage, options Options) render.Answer {
	v := usageView{usage, options}
	return render.Answer{Data: v.CloudUsage, Text: v.text, CSV: v.csv, Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus}}
}

func (v usageView) text(page *render.Page) {
	total := v.Total
	verb := "use"
	if total.Guests == 1 {
		verb = "uses"
	}
	page.Heading("%s on %s %s %s of the RAM and %s of the vCPUs.", units.Count(total.Guests, "guest"), units.Count(total.Hosts, "host"), verb,
		render.Percent(total.RAMMB.Fraction()), render.Percent(total.VCPUs.Fraction()))
	page.Blank()
	page.Table(v.totals())
	if v.Ceph != nil {
		v.ceph(page)
	}

	const bar = 10
	header := []string{strings.ToUpper(string(v.By)), "GUESTS", "VCPUS", "", "RAM GIB", ""}
	writeTable(page, v.Groups, v.All, string(v.By), header, func(g scheduler.GroupLoad) []any {
		return []any{g.Name, g.Guests, usedOf(g.VCPUs, 1), render.Bar(g.VCPUs.Fraction(), bar), usedOf(g.RAMMB, 1024), render.Bar(g.RAMMB.Fraction(), bar)}
	})
	writeTable(page, v.Unavailable, v.All, "host", []string{"NOT COUNTED", "STATUS", "GUESTS", "VCPUS", "RAM GIB"}, func(h scheduler.GroupLoad) []any {
		return []any{h.Name, h.Status, h.Guests, usedOf(h.VCPUs, 1), usedOf(h.RAMMB, 1024)}
	})
	page.Next("novacalc fit %s", v.CloudFlags)
}

func (v usageView) totals() render.Table {
	const bar = 20
	table := render.Table{Header: []string{"RESOURCE", "CAPACITY", "USED", "FREE", "", ""}}
	add := func(name string, capacity, used, free, fraction float64) {
		table.Add(name, render.Decimal(capacity), render.Decimal(used), render.Decimal(free), render.Bar(fraction, bar), render.Percent(fraction))
	}
	addAmount := func(name string, a scheduler.Amount, unit float64) {
		add(name, float64(a.Capacity)/unit, float64(a.Used)/unit, float64(a.Free)/unit, a.Fraction())
	}
	addAmount("vCPUs", v.Total.VCPUs, 1)
	addAmount("RAM, GiB", v.Total.RAMMB, 1024)
	if v.Total.DiskGB.Capacity > 0 {
		addAmount("disk, GiB", v.Total.DiskGB, 1)
	}
	for _, class := range slices.Sorted(maps.Keys(v.Total.Resources)) {
		addAmount(class, v.Total.Resources[class], 1)
	}
	for _, a := range v.Accounts {
		add(a.Name, math.Floor(a.Capacity), math.Round(a.Used), math.Floor(max(0, a.Capacity-a.Used)), a.Used/a.Capacity)
	}
	return table
}

func (v usageView) ceph(page *render.Page) {
	c := v.Ceph
	listed := slices.DeleteFunc(slices.Clone(c.Pools), func(p inventory.PoolSpace) bool { return !v.All && len(p.Use) == 0 && p.StoredGB < 1 })
	header := []string{"POOL", "HOLDS", "STORED", "PROVISIONED", "LEFT", "LIMITED BY"}
	writeTable(page, listed, v.All, "pool", header, func(p inventory.PoolSpace) []any {
		row := []any{p.Name, cmp.Or(strings.Join(p.Use, ", "), "-"), render.Figure("-"), render.Figure("-"), render.Figure("-"), "-"}
		if len(p.Use) == 3 {
			row[1] = "all"
		}
		if p.Counts == "stored" {
			row[2] = render.GiB(p.StoredGB)
		}
		if p.ProvisionedGB > 0 || p.Counts != "stored" {
			row[3] = render.GiB(p.ProvisionedGB)
		}
		if p.Known {
			row[4], row[5] = render.GiB(p.LeftGB.Nearfull), poolLimit(p.PoolRoom)
		}
		return row
	})
	page.Blank()
	if c.Known && c.UsableGB > 0 {
		page.Line("Disks are thin. The room left is up to nearfull, after what is stored or, where that is not known, provisioned.%s",
			ifElse(len(listed) > 1, " Pools on the same OSDs share it.", ""))
	}
	if c.Known && c.UsableGB > 0 && c.RawGB > 0 {
		page.Line("%s can hold %s GiB of data on %s GiB of disks: %s up to nearfull, which is the capacity above, and %s if a lost disk is to be rebuilt.",
			ifElse(len(c.Pools) > 1, "Pool "+c.Pool, "Ceph"), whole(c.UsableGB), whole(c.RawGB), whole(c.NearfullGB), whole(c.SafeGB))
	}
	if c.Estimated != "" {
		page.Line("- the space is an estimate: %s", c.Estimated)
	}
	for _, note := range c.Notes {
		page.Line("- %s", note)
	}
}

func whole(gb float64) render.Figure { return render.Decimal(math.Floor(gb)) }

// poolLimit says in a few words what ends a pool's room.
func poolLimit(p ceph.PoolRoom) string {
	switch p.LimitedBy {
	case ceph.ByOSD:
		name := ifElse(p.OSD.Planned, p.OSD.Class+" OSD", fmt.Sprintf("osd.%d", p.OSD.ID))
		return fmt.Sprintf("%s on %s, %s full", name, p.OSD.Host, render.Percent(p.OSD.Fill))
	case ceph.ByQuota:
		return "its quota"
	case ceph.ByMaxAvail:
		return "MAX AVAIL"
	}
	return "failure domains"
}

type namedAmount struct {
	name string
	scheduler.Amount
}

// amountsOf lists a load's resources under their JSON keys.
func amountsOf(load scheduler.Load) []namedAmount {
	amounts := []namedAmount{{"vcpus", load.VCPUs}, {"ram_mb", load.RAMMB}, {"disk_gb", load.DiskGB}}
	for _, class := range slices.Sorted(maps.Keys(load.Resources)) {
		amounts = append(amounts, namedAmount{class, load.Resources[class]})
	}
	return amounts
}

func (v usageView) csv() render.Table {
	table := render.Table{Header: []string{string(v.By), "status", "guests"}}
	columns := amountsOf(v.Total)
	for _, column := range columns {
		table.Header = append(table.Header, column.name+"_capacity", column.name+"_used", column.name+"_free")
	}
	for _, g := range slices.Concat(v.Groups, v.Unavailable) {
		row, amounts := []any{g.Name, g.Status, g.Guests}, map[string]scheduler.Amount{}
		for _, a := range amountsOf(g.Load) {
			amounts[a.name] = a.Amount
		}
		for _, column := range columns {
			row = append(row, amounts[column.name].Capacity, amounts[column.name].Used, amounts[column.name].Free)
		}
		table.Add(row...)
	}
	return table
}

func (v usageView) prometheus(w io.Writer) error {
	var metrics gauges
	for _, level := range []struct {
		prefix string
		groups []scheduler.GroupLoad
	}{{"cloud", []scheduler.GroupLoad{{Load: v.Total}}}, {string(v.By), v.Groups}} {
		guests := metrics.add(level.prefix+"_guests", "Guests on hosts that are up and enabled.")
		capacity := metrics.add(level.prefix+"_capacity", "What Placement admits, in the resource's own unit.")
		used := metrics.add(level.prefix+"_used", "What Placement has allocated.")
		free := metrics.add(level.prefix+"_free", "What Placement can still allocate.")
		for _, g := range level.groups {
			var labels []string
			if g.Name != "" {
				labels = []string{level.prefix, g.Name}
			}
			guests(float64(g.Guests), labels...)
			for _, a := range amountsOf(g.Load) {
				labels := append(slices.Clone(labels), "resource", a.name)
				capacity(float64(a.Capacity), labels...)
				used(float64(a.Used), labels...)
				free(float64(a.Free), labels...)
			}
		}
	}
	metrics.add("unavailable_hosts", "Hosts that are down or disabled.")(float64(len(v.Unavailable)))
	if c := v.Ceph; c != nil && c.Known {
		const gib = 1 << 30
		metrics.add("ceph_usable_bytes", "Data that the pool can hold.")(c.UsableGB * gib)
		metrics.add("ceph_nearfull_bytes", "Data that the pool can hold below nearfull.")(c.NearfullGB * gib)
		metrics.add("ceph_used_bytes", "Data stored, before replication.")(c.UsedGB * gib)
	}
	return v.writeGauges(w, metrics.all...)
}

func ifElse[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
