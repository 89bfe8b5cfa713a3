package roll

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// cephLimits says which hosts Ceph can do without at once.
type cephLimits struct {
	*inventory.CephStops
	// roles, by host, are the same for hosts that can stand for each other. With Ceph's maps, no two with OSDs do.
	roles     []int
	roleCount int
}

func newCephLimits(stops *inventory.CephStops) *cephLimits {
	c, numbers := &cephLimits{CephStops: stops}, map[[2]string]int{}
	for i := range stops.Hosts {
		var role [2]string
		if stops.Needs(i) {
			role = [2]string{stops.Kind([]int{i}), stops.Place([]int{i})}
		}
		if _, known := numbers[role]; !known {
			numbers[role] = len(numbers)
		}
		c.roles = append(c.roles, numbers[role])
	}
	c.roleCount = len(numbers)
	return c
}

// priority is higher for a host that Ceph is less free to lose.
func (c *cephLimits) priority(h *state.Host) (priority int) {
	if c.HoldsCopies(h.Index) {
		priority++
	}
	if c.Hosts[h.Index].Monitor {
		priority += 2
	}
	return priority
}

// stopped is hosts that stop together.
type stopped struct {
	*cephLimits
	hosts   []int  // those that Ceph needs
	refused []bool // by role: what is too much now stays so as more hosts stop
}

func (c *cephLimits) noneStopped() *stopped {
	return &stopped{cephLimits: c, refused: make([]bool, c.roleCount)}
}

func (s *stopped) allows(h *state.Host) bool {
	refused := &s.refused[s.roles[h.Index]]
	if !*refused && s.Needs(h.Index) {
		*refused = !s.Allows(slices.Concat([]int{h.Index}, s.hosts)) // a PG that stops is one of the newcomer's, so those go first
	}
	return !*refused
}

func (s *stopped) add(h *state.Host) {
	if s.Needs(h.Index) {
		s.hosts = append(s.hosts, h.Index)
	}
}
