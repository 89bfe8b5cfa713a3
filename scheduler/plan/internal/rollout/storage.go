package rollout

import (
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// storage says which hosts Ceph can do without at once.
type storage struct {
	pool  *ceph.Pool
	cloud *inventory.Cloud
	roles []role // by host
	kinds []int  // by host: hosts of equal roles have the same number
	count int    // of kinds
}

// role is all that Ceph knows of a host when it judges an outage.
type role struct {
	osds   int
	mon    bool
	domain string // empty where each host is its own
}

func newStorage(cloud *inventory.Cloud) *storage {
	s := &storage{pool: cloud.CephPool(), cloud: cloud}
	numbers := map[role]int{}
	for _, h := range cloud.Hosts {
		r := role{osds: h.OSDs, mon: slices.Contains(cloud.Ceph.Mons, h.Name)}
		if h.OSDs > 0 {
			r.domain = map[string]string{"rack": "rack " + h.Rack, "zone": "zone " + h.Zone}[cloud.Ceph.FailureDomain]
		}
		if _, known := numbers[r]; !known {
			numbers[r] = len(numbers)
		}
		s.roles, s.kinds = append(s.roles, r), append(s.kinds, numbers[r])
	}
	s.count = len(numbers)
	return s
}

// duties is higher for a host that Ceph is less free to lose.
func (s *storage) duties(h *state.Host) int {
	duties := min(h.OSDs, 1)
	if s.roles[h.Index].mon {
		duties += 2
	}
	return duties
}

// whyNot is empty if I/O goes on without these hosts.
func (s *storage) whyNot(hosts []int) string {
	if loss := s.pool.Lose(hosts, 0); !loss.IOContinues {
		return loss.Reasons[0]
	}
	return ""
}

// outage is hosts that stop together.
type outage struct {
	*storage
	hosts   []int  // those that matter to Ceph
	refused []bool // by kind: what is too much now stays so as the outage grows
}

func (s *storage) newOutage() *outage { return &outage{storage: s, refused: make([]bool, s.count)} }

func (o *outage) allows(h *state.Host) bool {
	kind := o.kinds[h.Index]
	if !o.refused[kind] && o.duties(h) > 0 {
		o.refused[kind] = o.whyNot(append(o.hosts, h.Index)) != ""
	}
	return !o.refused[kind]
}

func (o *outage) add(h *state.Host) {
	if o.duties(h) > 0 {
		o.hosts = append(o.hosts, h.Index)
	}
}
