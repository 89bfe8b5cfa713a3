package inventory

import (
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// GuestSampled is the origin of a load that WithSampledLoad gave. It outranks all others.
const GuestSampled GuestOrigin = "samples"

// WithSampledLoad is the cloud with guests that are this busy. Settings that
// come from the calculator follow that, and the RAM of the cloud's guests.
func (c *Cloud) WithSampledLoad(cpuUtil float64) (*Cloud, error) {
	changed := *c
	guest := or(c.stated.Guest, document.AverageGuest{})
	guest.CPUUtil, changed.stated.Guest = &cpuUtil, &guest // so that it is saved
	changed.Guest = changed.Whole().averageGuest()
	changed.Guest.UtilFrom = GuestSampled
	changed.Hosts, changed.Templates = slices.Clone(c.Hosts), slices.Clone(c.Templates)
	for _, hosts := range [][]*Host{changed.Hosts, changed.Templates} {
		for i, h := range hosts {
			if h.own == nil || !c.GetsAdvice(h) {
				continue
			}
			hosts[i] = new(*h)
			if _, err := changed.resolveSettings(hosts[i], c.Precedence, 0); err != nil {
				return nil, h.At.Problemf("the calculator cannot size host %s: %v", diag.Quote(h.Name), err)
			}
		}
	}
	return &changed, nil
}
