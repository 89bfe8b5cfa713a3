package ceph

import (
	"slices"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// osdStates says, by OSD ID, which OSDs are up and in.
type osdStates struct {
	index     []int32 // -1: no such OSD
	up        []bool
	reweights []crush.Weight

	// In stretch mode:
	siteOf      []string
	sitesUp     int
	sitesHalved bool // a site is down that the pools' min_size does not reflect yet
}

func (m *Mapping) statesNow() *osdStates {
	s := &osdStates{index: m.index, up: make([]bool, len(m.index)), reweights: make([]crush.Weight, len(m.index))}
	if m.cluster.StretchType != "" {
		s.siteOf = make([]string, len(m.index))
	}
	for _, o := range m.cluster.OSDs {
		s.up[o.ID], s.reweights[o.ID] = !o.Down, o.Reweight
		if s.siteOf != nil {
			s.siteOf[o.ID] = o.Location[m.cluster.StretchType]
		}
	}
	s.countSites()
	return s
}

// statesIn gives the states during an outage.
func (m *Mapping) statesIn(outage Outage) *osdStates {
	s := *m.now
	s.up = slices.Clone(s.up)
	for _, i := range outage.Down {
		s.up[m.cluster.OSDs[i].ID] = false
	}
	if len(outage.Out) > 0 {
		s.reweights = slices.Clone(s.reweights)
	}
	for _, i := range outage.Out {
		id := m.cluster.OSDs[i].ID
		s.up[id], s.reweights[id] = false, 0
	}
	s.countSites()
	s.sitesHalved = s.sitesHalved || s.sitesUp < m.now.sitesUp
	return &s
}

func (s *osdStates) countSites() {
	var sites []string
	for id, site := range s.siteOf {
		if s.up[id] && site != "" && !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	s.sitesUp = len(sites)
}

func (s *osdStates) exists(osd int32) bool {
	return uint(osd) < uint(len(s.index)) && s.index[osd] >= 0
}

func (s *osdStates) isUp(osd int32) bool { return uint(osd) < uint(len(s.up)) && s.up[osd] }

func (s *osdStates) isOut(osd int) bool { return osd < len(s.reweights) && s.reweights[osd] == 0 }

func (s *osdStates) reweight(osd int32) crush.Weight {
	if !s.exists(osd) {
		return 0
	}
	return s.reweights[osd]
}

// serving counts the OSDs of a PG that are up, and says whether the PG is active. In stretch mode a PG
// needs a copy in both sites, until a whole site is down: then the monitors drop that demand and halve min_size.
func (s *osdStates) serving(p *mappedPool, osds []int32) (copies int, active bool) {
	first, spans := int32(-1), s.sitesUp < 2
	for _, osd := range osds {
		if !s.isUp(osd) {
			continue
		}
		if copies++; first < 0 {
			first = osd
		}
		spans = spans || s.siteOf[osd] != s.siteOf[first]
	}
	if s.sitesHalved {
		return copies, spans && copies >= max(p.CopiesForIO()/2, p.needed())
	}
	return copies, spans && copies >= p.CopiesForIO()
}

// pgCounts is how many PGs of a pool are in each state.
type pgCounts struct{ undersized, inactive, lost, unplaced int }

// add counts a PG in, or with n = -1 out. It lay on the OSDs before, and lies on those after once recovery has ended.
func (c *pgCounts) add(n int, p *mappedPool, s *osdStates, before, after []int32) {
	copies, active := s.serving(p, before)
	if copies < p.Width() {
		c.undersized += n
	}
	if !active {
		c.inactive += n
	}
	if copies < p.needed() {
		c.lost += n
	}
	places := 0
	for _, osd := range after {
		if s.isUp(osd) || s.reweight(osd) > 0 {
			places++
		}
	}
	if places < p.Width() {
		c.unplaced += n
	}
}
