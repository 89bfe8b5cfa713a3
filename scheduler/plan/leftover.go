package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Leftover is one resource of the hosts that take guests, in Placement's units.
// That of "ceph" is GiB of data, up to nearfull.
type Leftover struct {
	Resource string `json:"resource"`
	Capacity int64  `json:"capacity"`
	Used     int64  `json:"used"`
	Reserve  int64  `json:"reserve"` // what the largest tolerated loss takes
	Spare    int64  `json:"spare"`   // free after that loss; negative if short

	// There is one of "ceph" for each pool that guests use. Each has the room that it would have if it alone grew.
	Pool string        `json:"pool,omitempty"`
	OSD  *ceph.OSDFill `json:"osd,omitempty"` // the first to reach nearfull
}

// Share is Spare as a fraction of the capacity that is left after the loss.
func (l Leftover) Share() float64 { return float64(l.Spare) / float64(max(1, l.Capacity-l.Reserve)) }

func (t *trial) leftovers(losses int) []Leftover {
	all := []Leftover{}
	domains := t.checker.Domains()
	for _, class := range []string{inventory.VCPU, inventory.PCPU, inventory.MemoryMB, inventory.DiskGB} {
		if left := t.leftover(class, domains, losses); left.Capacity > 0 {
			all = append(all, left)
		}
	}
	for _, account := range t.Accounts {
		if account.Limits() && !account.NoGuests {
			capacity, used := int64(account.Holds()+0.5), int64(account.Used()+0.5)
			left := Leftover{Resource: account.Limit, Capacity: capacity, Used: used, Spare: capacity - used, Pool: account.Pool}
			left.OSD = account.Tightest().OSD()
			all = append(all, left)
		}
	}
	return all
}

func (t *trial) leftover(class string, domains []*outage.Domain, losses int) Leftover {
	left := Leftover{Resource: class}
	account := func(h *state.Host) *state.Account {
		if class == inventory.DiskGB && (h.OnCeph || !h.HasDisk) {
			return &state.Account{}
		}
		return &h.Standard[state.StandardIndex(class)]
	}
	for _, h := range t.Hosts {
		switch a := account(h); {
		case h.Usable():
			left.Capacity, left.Used, left.Spare = left.Capacity+a.Capacity, left.Used+a.Used, left.Spare+a.Free()
		case !h.Up: // its guests need room
			left.Used, left.Spare = left.Used+a.Used, left.Spare-a.Used
		}
	}
	sizes := make([]int64, len(domains))
	for i, domain := range domains {
		for _, h := range domain.Hosts {
			if sizes[i] += account(h).Used; h.Usable() {
				sizes[i] += account(h).Free()
			}
		}
	}
	slices.Sort(sizes)
	for _, size := range sizes[max(0, len(sizes)-losses):] {
		left.Reserve, left.Spare = left.Reserve+size, left.Spare-size
	}
	return left
}

// GoesWithLoss reports that a loss takes all of a resource that is in use, as it does with the only
// host that has local disks. If such a loss is survived, the guests do without, and Share means nothing.
func (l Leftover) GoesWithLoss() bool { return l.Spare < 0 && l.Reserve >= l.Capacity }

func tightest(all []Leftover) Leftover {
	if all = slices.DeleteFunc(slices.Clone(all), Leftover.GoesWithLoss); len(all) == 0 {
		return Leftover{Resource: "hosts"}
	}
	return slices.MinFunc(all, func(a, b Leftover) int { return cmp.Compare(a.Share(), b.Share()) })
}

func lacksHeadroom(all []Leftover, headroom float64) *outage.Failure {
	const rounding = 1e-9
	if left := tightest(all); headroom > 0 && len(all) > 0 && left.Share() < headroom-rounding {
		return &outage.Failure{Limit: left.Resource, Reason: fmt.Sprintf(
			"%.1f%% of %s would be spare, and the headroom is %.4g%%", 100*max(0, left.Share()), left.Resource, 100*headroom)}
	}
	return nil
}
