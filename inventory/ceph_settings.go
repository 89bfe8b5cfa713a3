package inventory

import (
	"github.com/novacalc/novacalc/internal/document"
)

// CephSection is the ceph section as the files gave it, which must not be changed.
func (c *Cloud) CephSection() *document.Ceph { return new(or(c.stated.Ceph, document.Ceph{})) }

// defaultAutotuneRatio is cephadm's, which is meant for hosts that run nothing else.
const defaultAutotuneRatio = 0.7

// Autotuned lists the hosts that take guests and have an OSD whose memory target cephadm sets.
// The ratio is the share of each one's RAM that cephadm gives to Ceph.
func (c *Cloud) Autotuned() (hosts []*Host, ratio float64) {
	section, tuned := c.CephSection(), map[string]bool{}
	byDefault := or(section.Autotune, false)
	for _, osd := range or(section.Map, document.CephMap{}).OSDs {
		tuned[osd.Host] = tuned[osd.Host] || or(osd.Autotune, byDefault)
	}
	for _, h := range c.Hosts {
		if on, mapped := tuned[h.Name]; h.OSDs > 0 && !h.StorageOnly() && (on || !mapped && byDefault) {
			hosts = append(hosts, h)
		}
	}
	return hosts, or(section.AutotuneRatio, defaultAutotuneRatio)
}
