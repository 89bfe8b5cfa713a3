// Package idle classifies guests as idle, busy or unknown from their time series.
// Its sub-packages read samples, learn rules and act on the verdicts.
package idle

import (
	"cmp"
	"math"
	"time"
)

// Index is one measure of what a guest does. Names and units are FermiCloud's.
type Index int

// The indexes. Amounts are per minute, whatever the interval between samples.
const (
	CPUIdle         Index = iota // share of all CPUs' time, 0 to 1
	PtyIdle                      // seconds since the last keystroke, or NobodyLoggedIn
	BytesSent                    // bytes a minute
	BytesReceived                // bytes a minute
	IOWait                       // share of all CPUs' time, 0 to 1
	ContextSwitches              // a minute
	PagingIn                     // KiB a minute read from disks
	PagingOut                    // KiB a minute written to disks
	IndexCount                   // not an index: how many there are
)

// NobodyLoggedIn is the value of PtyIdle when no terminal is in use.
const NobodyLoggedIn = -1

// String is the index's name in files and expressions.
func (i Index) String() string {
	return [IndexCount]string{"cpu_idle", "pty_idle", "bytes_sent", "bytes_received",
		"iowait", "context_switches", "paging_in", "paging_out"}[i]
}

// IndexNames lists the indexes' names in order.
func IndexNames() []string {
	names := make([]string, IndexCount)
	for i := range IndexCount {
		names[i] = i.String()
	}
	return names
}

// Values holds each index, or NaN where it was not measured.
type Values [IndexCount]float64

// Unmeasured gives values that are all NaN, to be filled in.
func Unmeasured() Values {
	var values Values
	for i := range values {
		values[i] = math.NaN()
	}
	return values
}

// Has reports whether the index was measured.
func (v *Values) Has(i Index) bool { return !math.IsNaN(v[i]) }

// clean forgets impossible values, so that a broken counter never reads as quiet.
func (v *Values) clean() {
	for i := range IndexCount {
		switch value := v[i]; {
		case math.IsInf(value, 0):
			v[i] = math.NaN()
		case i == CPUIdle && value < 0: // hypervisors report a little over 100% use
			v[i] = 0
		case i == CPUIdle && value > 1, value < 0 && (i != PtyIdle || value != NobodyLoggedIn):
			v[i] = math.NaN()
		}
	}
}

// Sample is what a guest did in the interval that ends at Time, in Unix seconds.
type Sample struct {
	Time int64
	Values
	Sizes Sizes
}

// Gauge is a guest's size, or how much of its RAM it uses.
type Gauge int

// The gauges. RAM in use leaves out the cache, and is never the hypervisor's RSS, which only grows.
const (
	VCPUs Gauge = iota
	RAMMB
	UsedRAMMB
	UsedRAMShare // of RAMMB, from 0 to 1
	GaugeCount   // not a gauge: how many there are
)

// Sizes holds each gauge, or NaN where it was not measured. They are all 0 unless the window asks for them.
type Sizes [GaugeCount]float32

// UnknownSizes gives sizes that are all NaN, to be filled in.
func UnknownSizes() Sizes {
	nan := float32(math.NaN())
	return Sizes{nan, nan, nan, nan}
}

// Guest is the guest that samples belong to. ID is the cloud's, and may be empty.
type Guest struct {
	Name string `json:"name"`
	ID   string `json:"id,omitempty"`
}

// Compare orders guests by name, then id.
func (g Guest) Compare(other Guest) int {
	return cmp.Or(cmp.Compare(g.Name, other.Name), cmp.Compare(g.ID, other.ID))
}

// Counters is one reading of a guest's running totals.
type Counters struct {
	At time.Time
	// Totals are since boot, in the indexes' units, and NaN where not known.
	// CPUIdle and IOWait hold seconds. PtyIdle is no total and is taken as it is.
	Totals Values
	// CPUSeconds is the time of all CPUs, of which CPUIdle and IOWait are parts.
	CPUSeconds float64
	Sizes      Sizes // at that moment; 0 where not known
}

// Since gives the sample between two readings. There is none if a total fell,
// as it does when the guest reboots, a device goes or a counter wraps.
func (c Counters) Since(before Counters) (Sample, bool) {
	minutes, cpuSeconds := c.At.Sub(before.At).Minutes(), c.CPUSeconds-before.CPUSeconds
	if minutes <= 0 || cpuSeconds <= 0 {
		return Sample{}, false
	}
	sample := Sample{Time: c.At.Unix(), Sizes: c.Sizes}
	for i := range IndexCount {
		rise := c.Totals[i] - before.Totals[i]
		switch {
		case i == PtyIdle:
			sample.Values[i] = c.Totals[i]
		case i == IOWait: // proc(5): this one may fall without a reset
			sample.Values[i] = max(rise, 0) / cpuSeconds
		case rise < 0:
			return Sample{}, false
		case i == CPUIdle:
			sample.Values[i] = min(rise/cpuSeconds, 1)
		default:
			sample.Values[i] = rise / minutes
		}
	}
	return sample, true
}
