package scheduler

import (
	"fmt"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// ramPressure finds the hosts on which Nova admits more than their RAM can hold.
type ramPressure struct {
	hosts  int
	worst  *state.Host
	guests int
	needGB float64
}

// formulaSlack forgives what the calculator itself leaves uncovered by counting 1000 MB to the GB.
const formulaSlack = 1.024

// worthAWarning tells for which flavors a shortage of RAM is news.
func worthAWarning(cloud *inventory.Cloud, options Options) func(*inventory.Flavor) bool {
	inUse := map[string]bool{}
	for i := range cloud.Instances {
		if guest := &cloud.Instances[i]; options.Survey && guest.Host != inventory.NoHost {
			inUse[guest.Flavor.Name] = true
		}
	}
	return func(flavor *inventory.Flavor) bool { return len(inUse) == 0 || inUse[flavor.Name] }
}

// add judges a host with further guests of this size.
func (p *ramPressure) add(h *state.Host, more int, ramMB int64) {
	guests, ramGB := len(h.Guests)+more, float64(h.MemoryMB)/1024
	bareGB := (float64(h.GuestRAMMB())+float64(more)*float64(ramMB))/1024 + float64(h.OSDs)*h.OSDRAMGB
	needGB := bareGB + float64(guests)*calc.RedHat().GuestOverheadGB
	if bareGB <= ramGB && needGB <= ramGB*formulaSlack {
		return
	}
	if p.hosts++; p.worst == nil || needGB/ramGB > p.excess() {
		p.worst, p.guests, p.needGB = h, guests, needGB
	}
}

func (p *ramPressure) excess() float64 {
	if p.worst == nil {
		return 0
	}
	return p.needGB * 1024 / float64(p.worst.MemoryMB)
}

func (p *ramPressure) warning(when string) []string {
	if p.worst == nil {
		return nil
	}
	osds, others := "", ""
	if p.worst.OSDs > 0 {
		osds = fmt.Sprintf(" and %d OSDs", p.worst.OSDs)
	}
	if p.hosts > 1 {
		others = fmt.Sprintf(" (%d hosts are short)", p.hosts)
	}
	return []string{fmt.Sprintf("%s, Nova admits more than the real RAM holds: on %s, %d guests at %g GiB overhead each%s need %.1f GiB of %.1f%s; "+
		"raise reserved_host_memory_mb, and keep ram_allocation_ratio at 1.0",
		when, p.worst.Name, p.guests, calc.RedHat().GuestOverheadGB, osds, p.needGB, float64(p.worst.MemoryMB)/1024, others)}
}
