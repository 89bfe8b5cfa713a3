package roll

import (
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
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

	keepsReserve bool
	spare        int // the copies that their PGs could still lose, as far as the reserve needs to know
	monitors     int
	forReserve   bool // some host was refused only for that
}

func (c *cephLimits) noneStopped(keepsReserve bool) *stopped {
	return &stopped{cephLimits: c, refused: make([]bool, c.roleCount), keepsReserve: keepsReserve, spare: ceph.Unharmed}
}

func (s *stopped) allows(h *state.Host) bool {
	refused := &s.refused[s.roles[h.Index]]
	if !*refused && s.Needs(h.Index) {
		hosts := slices.Concat([]int{h.Index}, s.hosts) // a PG that stops is one of the newcomer's, so those go first
		if *refused = !s.Allows(hosts); !*refused && s.keepsReserve && s.spendsReserve(hosts) {
			*refused, s.forReserve = true, true
		}
	}
	return !*refused
}

// spendsReserve reports that the newcomer takes the last spare copy or monitor. The first host with either may, since it must stop some time.
func (s *stopped) spendsReserve(hosts []int) bool {
	holds, spare := s.Monitors()
	return s.monitors > 0 && holds(hosts[0]) && s.monitors+1 >= spare || s.spare > 0 && s.spare < ceph.Unharmed && s.Spare(hosts) == 0
}

func (s *stopped) add(h *state.Host) {
	if !s.Needs(h.Index) {
		return
	}
	if s.hosts = append(s.hosts, h.Index); s.keepsReserve && s.spare > 0 {
		s.spare = s.Spare(s.hosts)
	}
	if holds, _ := s.Monitors(); holds(h.Index) {
		s.monitors++
	}
}
