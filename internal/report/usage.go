package report

import (
	"maps"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// nearlyFull is the share of a resource from which the page calls for attention.
const nearlyFull = 0.85

// meter is how much of one resource is used.
type meter struct {
	Name                 string
	Fraction             float64
	Used, Capacity, Free string
	main                 bool // every guest needs it, unlike a GPU
}

func (m meter) Tone() tone {
	switch {
	case m.Fraction >= 1:
		return bad
	case m.Fraction >= nearlyFull:
		return caution
	}
	return good
}

func metersOf(usage *scheduler.CloudUsage) []meter {
	var meters []meter
	for _, r := range resourcesOf(usage.Total) {
		meters = append(meters, meter{resourceName(r.class), r.Fraction(), r.words(r.Used), r.words(r.Capacity), r.words(r.Free), r.isMain()})
	}
	if c := usage.Ceph; c != nil && c.Known {
		fraction := share(c.UsedGB, c.NearfullGB)
		if c.NearfullGB == 0 {
			fraction = 1
		}
		words := func(gb float64) string { return gibBeside(c.NearfullGB, gb) }
		meters = append(meters, meter{resourceName("ceph"), fraction, words(c.UsedGB), words(c.NearfullGB), words(max(0, c.NearfullGB-c.UsedGB)), true})
	}
	return meters
}

type resource struct {
	class string
	scheduler.Amount
}

// resourcesOf leaves out what the hosts neither have nor use.
func resourcesOf(load scheduler.Load) []resource {
	all := []resource{{inventory.MemoryMB, load.RAMMB}, {inventory.VCPU, load.VCPUs}, {inventory.DiskGB, load.DiskGB}}
	for _, class := range slices.Sorted(maps.Keys(load.Resources)) {
		all = append(all, resource{class, load.Resources[class]})
	}
	return slices.DeleteFunc(all, func(r resource) bool { return r.Capacity == 0 && r.Used == 0 })
}

func (r resource) isMain() bool {
	return slices.Contains([]string{inventory.MemoryMB, inventory.VCPU, inventory.PCPU, inventory.DiskGB}, r.class)
}

func (r resource) words(amount int64) string {
	switch r.class {
	case inventory.MemoryMB:
		return gibBeside(float64(r.Capacity)/1024, float64(amount)/1024)
	case inventory.DiskGB:
		return gibBeside(float64(r.Capacity), float64(amount))
	}
	return number(amount)
}

// flavorRow is the room for one flavor.
type flavorRow struct {
	scheduler.FlavorRoom
	Running int
	Limit   string
	Bar     float64 // of the largest count
}

func flavorRows(results Results) []flavorRow {
	most := 0
	for _, flavor := range results.Room.Flavors {
		most = max(most, flavor.Count)
	}
	var rows []flavorRow
	for _, flavor := range results.Room.Flavors {
		rows = append(rows, flavorRow{flavor, results.Running[flavor.Name], resourceName(flavor.LimitedBy), share(float64(flavor.Count), float64(most))})
	}
	return rows
}
