package inventory

import (
	"math"

	"github.com/novacalc/novacalc/calc"
)

// NewNodeLike is a host or template as it should be set up when bought, for WithAddedHosts.
// The settings of a running host describe that host, so a node with OSDs gets the calculator's,
// for guests of guestGB on average (0, or a guest section with ram_gb: the cloud's).
func (c *Cloud) NewNodeLike(like *Host, guestGB float64) (*Host, error) {
	node := new(*like)
	node.Monitor = false
	if node.own == nil || node.StorageOnly() {
		return node, nil
	}
	if c.Guest.RAMFrom == GuestWritten || guestGB == 0 {
		guestGB = c.Guest.RAMGB
	}
	if _, err := c.resolveSettings(node, c.Precedence, guestGB); err != nil {
		return nil, err
	}
	if written, s := node.Settings, &node.Settings; c.Precedence != AsConfigured && c.GetsAdvice(node) {
		keepsRAM := node.hasChosenRAM()
		if _, err := c.resolveSettings(node, Tuned, guestGB); err != nil {
			return nil, err
		}
		if keepsRAM {
			s.ReservedMemoryMB = written.ReservedMemoryMB
		}
		if keepsRAM || node.Index < 0 && written.RAMRatio.Origin == FromHost { // a template's own values are choices
			s.RAMRatio = written.RAMRatio
		}
		if node.Index < 0 && written.CPURatio.Origin == FromHost {
			s.CPURatio = written.CPURatio
		}
	}
	// Nova's default knows nothing of the load that an export shows.
	if ratio := &node.Settings.CPURatio; c.Guest.UtilFrom == GuestExported && c.Precedence != AsConfigured && ratio.Origin == FromDefault && ratio.Value*c.Guest.CPUUtil > 1 {
		*ratio = Setting[float64]{Value: math.Floor(100/c.Guest.CPUUtil) / 100, Origin: FromCalculator}
	}
	return c.WithinRealRAM(node, guestGB, 0), nil
}

// WithinRealRAM is the host with a reserve and a RAM ratio under which its real RAM holds all that Nova
// admits, for guests of guestGB on average, and with a reserve of at least leastMB. It is the same
// pointer if the host needs no change, or if the user has chosen its settings whatever they hold.
func (c *Cloud) WithinRealRAM(h *Host, guestGB float64, leastMB int64) *Host {
	if c.Guest.RAMFrom == GuestWritten {
		guestGB, leastMB = c.Guest.RAMGB, 0
	}
	reserve, ratio := h.Settings.ReservedMemoryMB.Value, h.Settings.RAMRatio.Value
	full := h.Footprint().WhenFull(h.OSDs, float64(h.MemoryMB-reserve)*ratio, guestGB)
	if leastMB == 0 && full.Fits(float64(h.MemoryMB)/1024) || c.keepsRAMSettings(h) {
		return h
	}
	needed := min(max(reserve, leastMB, h.Footprint().LeastReserveMB(c.node(h), guestGB)), h.MemoryMB)
	if needed == reserve && ratio <= 1 {
		return h
	}
	safe := *h
	safe.added = true // like a new node's, its settings are saved in full
	safe.Settings.ReservedMemoryMB = Setting[int64]{Value: needed, Origin: FromCalculator}
	safe.Settings.RAMRatio = Setting[float64]{Value: min(ratio, 1), Origin: FromCalculator}
	return &safe
}

func (c *Cloud) keepsRAMSettings(h *Host) bool {
	// A published formula that was asked for by name gives its own figure.
	byFormula := c.Profile != calc.AutoProfile && c.GetsAdvice(h) && h.Settings.ReservedMemoryMB.Origin == FromCalculator && h.Settings.RAMRatio.Value <= 1
	return h.own == nil || h.StorageOnly() || c.Precedence == AsConfigured || byFormula || h.hasChosenRAM()
}

// hasChosenRAM reports that a written reserve or RAM ratio is a choice, and no mere fact about a running host.
func (h *Host) hasChosenRAM() bool {
	reserve, ratio := h.Settings.ReservedMemoryMB, h.Settings.RAMRatio
	if h.Index < 0 {
		return reserve.Origin == FromHost || ratio.Origin == FromHost && ratio.Value > 1
	}
	// A reserve of 0 is nobody's default: it says that all of the RAM given is for guests.
	return reserve.Origin == FromHost && reserve.Value == 0 && ratio.Value <= 1
}
