package inventory

import (
	"math"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/document"
)

// AverageGuest is what the calculator assumes of a guest.
type AverageGuest struct {
	RAMGB             float64
	CPUUtil           float64 // 0.1 is 10%
	RAMFrom, UtilFrom GuestOrigin
}

// GuestOrigin says where a figure of the average guest comes from.
type GuestOrigin string

// The sources of the average guest, strongest first.
const (
	GuestWritten  GuestOrigin = "inventory"
	GuestMeasured GuestOrigin = "measured"
	GuestExported GuestOrigin = "export" // from the workload's Source
	GuestDefault  GuestOrigin = "default"
)

// MeasuredGuest is the average of the guests that run on hosts with OSDs.
type MeasuredGuest struct {
	Guests int     `json:"guests"`
	RAMGB  float64 `json:"ram_gb"`
	VCPUs  float64 `json:"vcpus"`
	// CPUUtil is the average over the vCPUs of the GuestsWithUtil that state theirs.
	CPUUtil        float64 `json:"cpu_util"`
	GuestsWithUtil int     `json:"guests_with_util"`
}

const (
	// FewestForAverage is how many guests it takes before their average is trusted.
	FewestForAverage = 5
	// LeastMeasuredUtil keeps quiet guests from lifting the CPU ratio over 16, the most that is advised.
	LeastMeasuredUtil = 1.0 / 16
)

// MeasureGuest is nil if no guest runs beside OSDs.
func (c *Cloud) MeasureGuest() *MeasuredGuest {
	var m MeasuredGuest
	var ramMB, vcpus, measuredVCPUs, busy float64
	for i := range c.Instances {
		guest := &c.Instances[i]
		if guest.Host == NoHost || c.Hosts[guest.Host].OSDs == 0 {
			continue
		}
		m.Guests++
		ramMB += float64(guest.Flavor.RAMMB)
		vcpus += float64(guest.Flavor.VCPUs)
		if guest.CPUUtil >= 0 {
			m.GuestsWithUtil++
			measuredVCPUs += float64(guest.Flavor.VCPUs)
			busy += float64(guest.CPUUtil * float64(guest.Flavor.VCPUs))
		}
	}
	if m.Guests == 0 {
		return nil
	}
	// Neither RAM nor utilisation may round to 0, since the formula divides by both.
	m.RAMGB = max(math.Round(ramMB/1024/float64(m.Guests)*100)/100, 0.01)
	m.VCPUs = math.Round(vcpus/float64(m.Guests)*100) / 100
	if measuredVCPUs > 0 {
		m.CPUUtil = max(math.Round(busy/measuredVCPUs*1000)/1000, 0.001)
	}
	return &m
}

// averageGuest ranks the guest section, an export, the running guests and the defaults.
// Only the auto profile measures running guests.
func (c *Cloud) averageGuest() AverageGuest {
	g := AverageGuest{defaultGuestRAMGB, defaultGuestCPUUtil, GuestDefault, GuestDefault}
	if m := c.MeasureGuest(); m != nil && c.Profile == calc.AutoProfile {
		if m.Guests >= FewestForAverage {
			g.RAMGB, g.RAMFrom = m.RAMGB, GuestMeasured
		}
		if m.GuestsWithUtil >= FewestForAverage {
			g.CPUUtil, g.UtilFrom = max(m.CPUUtil, LeastMeasuredUtil), GuestMeasured
		}
	}
	// One instant's reading may well be a quiet one, so it only ever raises the figure.
	if c.Source != nil && c.Source.CPU != nil && c.Source.CPU.CPUUtil > g.CPUUtil {
		g.CPUUtil, g.UtilFrom = min(math.Round(c.Source.CPU.CPUUtil*1000)/1000, 1), GuestExported
	}
	given := or(c.stated.Guest, document.AverageGuest{})
	if given.RAMGB != nil {
		g.RAMGB, g.RAMFrom = *given.RAMGB, GuestWritten
	}
	if given.CPUUtil != nil {
		g.CPUUtil, g.UtilFrom = *given.CPUUtil, GuestWritten
	}
	return g
}
