package replay

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// amounts are of RAM, CPUs and disk. They are not whole numbers, since sums of unlimited disks would overflow.
type amounts [3]float64

var amountNames = [...]string{inventory.MemoryMB, inventory.VCPU, inventory.DiskGB}

func (a *amounts) add(class string, amount float64) {
	if class == inventory.PCPU { // a host may pin its shared CPUs
		class = inventory.VCPU
	}
	if i := slices.Index(amountNames[:], class); i >= 0 {
		a[i] += amount
	}
}

func freeOn(h *state.Host) (free amounts) {
	for _, account := range h.Accounts {
		if h.Usable() {
			free.add(account.Class, float64(account.Free()))
		}
	}
	return free
}

// load follows what a trace's guests ask of Placement.
type load struct {
	*player
	bySpec    []*amounts
	byGuest   []*amounts
	now, peak amounts
}

// count takes an event whose spec has been compiled.
func (l *load) count(e *trace.Event) {
	if l.bySpec == nil {
		l.bySpec = make([]*amounts, len(l.boots))
	}
	for int(e.Guest) >= len(l.byGuest) {
		l.byGuest = append(l.byGuest, &nothing)
	}
	before, after := l.byGuest[e.Guest], &nothing
	if e.Op != trace.Delete {
		if l.bySpec[e.Spec] == nil {
			l.bySpec[e.Spec] = &amounts{}
			for class, amount := range l.boots[e.Spec].Total {
				l.bySpec[e.Spec].add(class, float64(amount))
			}
		}
		after = l.bySpec[e.Spec]
	}
	l.byGuest[e.Guest] = after
	for i := range l.now {
		l.now[i] += after[i] - before[i]
		l.peak[i] = max(l.peak[i], l.now[i])
	}
}

var nothing amounts

// demand is the peak of the trace's guests. Where the API may refuse some, only a trial tells, and it is 0.
func (f fleet) demand() (peak amounts, err error) {
	p, err := f.newPlayer()
	if err != nil {
		return peak, err
	}
	for number := range p.boots {
		// A replay reports a faulty flavor, with its line.
		if shape, _ := p.bootShape(int32(number)); shape == nil || len(shape.API) > 0 {
			return peak, nil
		}
	}
	l := load{player: p}
	err = f.trace.Each(func(e *trace.Event) bool { l.count(e); return true })
	return l.peak, err
}

// lowerBound is the least size at which the hosts together have room for a peak, and the resource that sets it.
func (f fleet) lowerBound(peak amounts) (n int, resource string, err error) {
	p, err := f.with(1).newPlayer()
	if err != nil {
		return 0, "", err
	}
	n, node := math.MinInt, freeOn(p.Hosts[len(p.Hosts)-1])
	kept := slices.Clone(p.Hosts[:len(p.Hosts)-1])
	for _, h := range f.spare {
		kept[h.Index] = nil
	}
	for i, short := range peak {
		for _, h := range kept {
			if h != nil {
				short -= freeOn(h)[i]
			}
		}
		least := -len(f.spare)
		for ; short > 0 && least < 0; least++ {
			short -= freeOn(p.Hosts[f.spare[-least-1].Index])[i]
		}
		if short > 0 {
			least = int(min(math.Ceil(short/node[i]), inventory.MaxHosts))
		}
		if least > n {
			n, resource = least, amountNames[i]
		}
	}
	return n, resource, nil
}
