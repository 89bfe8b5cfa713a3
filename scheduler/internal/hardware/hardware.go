// Package hardware fits guests to NUMA cells, pinned CPUs, huge pages and PCI
// pools, as nova.virt.hardware and nova.pci do.
package hardware

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// PENDING: the signatures are fixed; the bodies come with their owner.

// Request is what a guest wants of the hardware.
type Request struct{}

// Parse reads a guest's NUMA and PCI wishes. It gives nil if there are none, and an error where Nova's API would refuse them.
func Parse(spec *inventory.Spec, conf *novaconf.Config) (*Request, error) { return nil, nil }

// HasTopology reports whether the guest has a NUMA topology.
func (r *Request) HasTopology() bool { return false }

// HasDevices reports whether the guest wants PCI devices.
func (r *Request) HasDevices() bool { return false }

// Host is the use of one host's cells and devices.
type Host struct{}

// NewHost never gives nil; a host without cells or devices is cheap.
func NewHost(facts *inventory.Host, conf *novaconf.Config) *Host { return &Host{} }

// FreeDevices is the PCI weigher's count.
func (h *Host) FreeDevices() int { return 0 }

// Grant is the cells, CPUs, pages and devices that one guest holds. It never changes.
type Grant struct{}

// Misfit says why a guest does not fit, with numbers where there are some.
type Misfit struct {
	Resource     string // such as "pinned CPUs in one NUMA cell"
	Wanted, Free int64
	Detail       string // a whole clause, where numbers do not say it
}

// PassesNUMAFilter is NUMATopologyFilter.
func (h *Host) PassesNUMAFilter(r *Request) bool { return true }

// PassesPCIFilter is PciPassthroughFilter.
func (h *Host) PassesPCIFilter(r *Request) bool { return true }

// Claim is the compute node's own choice. It changes nothing until Take. Nil: refused.
func (h *Host) Claim(r *Request) *Grant { return &Grant{} }

// Tentative is the scheduler's choice within a multi-create (HostState.consume_from_request). It may be nil.
func (h *Host) Tentative(r *Request) *Grant { return &Grant{} }

// Force is Claim for a guest that already runs: where it does not fit, it holds what it can. Never nil.
func (h *Host) Force(r *Request) *Grant { return &Grant{} }

// Take marks a grant as used.
func (h *Host) Take(g *Grant) {}

// Give undoes Take exactly, in any order.
func (h *Host) Give(g *Grant) {}

// WhyNotNUMA explains a refusal by the NUMA filter or by Claim.
func (h *Host) WhyNotNUMA(r *Request) Misfit { return Misfit{} }

// WhyNotPCI explains a refusal by the PCI filter.
func (h *Host) WhyNotPCI(r *Request) Misfit { return Misfit{} }
