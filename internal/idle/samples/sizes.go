package samples

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
)

// activeMemory is the warning for the Bitbrains heading, whose figure is the hypervisor's estimate.
const activeMemory = `"Memory usage" is taken as the RAM that a guest needs; if it is VMware's active memory, ` +
	"which leaves out what is held but seldom touched, check databases and JVMs before shrinking them"

func isActiveMemory(cell string) bool {
	name, _ := textfile.Heading(cell)
	return name == "memory_usage"
}

// A sizeColumn gives a gauge: scale × the cell.
type sizeColumn struct {
	column int
	gauge  idle.Gauge
	scale  float64
}

// sizeColumnOf knows no heading for a hypervisor's RSS or consumed memory, which count the guest's cache.
func sizeColumnOf(name, unit string) (c sizeColumn, known bool, err error) {
	if name == "cpu_cores" || name == "vcpus" {
		return sizeColumn{gauge: idle.VCPUs, scale: 1}, true, nil
	}
	for _, ending := range []string{"kb", "mb", "gb", "bytes"} {
		if start, found := strings.CutSuffix(name, "_"+ending); found && unit == "" {
			name, unit = start, ending
		}
	}
	switch {
	case slices.Contains([]string{"ram", "memory_total", "memory_capacity_provisioned"}, name):
		c.gauge = idle.RAMMB
	case !slices.Contains([]string{"ram_used", "memory_used", "memory_usage"}, name):
		return c, false, nil
	case unit == "%":
		return sizeColumn{gauge: idle.UsedRAMShare, scale: 0.01}, true, nil
	default:
		c.gauge = idle.UsedRAMMB
	}
	_, bytes := units.CutUnit("1 " + unit)
	if c.scale = float64(bytes / units.InMiB); c.scale == 0 {
		return c, true, errors.New("give its unit as [KB], [MB] or [GB]")
	}
	return c, true, nil
}

// read gives NaN for a cell that is empty or impossible.
func (c sizeColumn) read(n *numbers, cell string) (float32, error) {
	value, err := n.read(strings.TrimSuffix(cell, "%"))
	const largest = 1 << 27 // 128 TiB
	switch value *= c.scale; {
	case err != nil:
		return 0, err
	case c.gauge != idle.UsedRAMShare && strings.HasSuffix(cell, "%"):
		return 0, fmt.Errorf("%s is a percentage, and the heading says otherwise", diag.Quote(cell))
	case value < 0 || math.IsInf(value, 0):
		return float32(math.NaN()), nil
	case value > largest || c.gauge == idle.UsedRAMShare && value > 2:
		return 0, fmt.Errorf("%s is too large: check the heading's unit", diag.Quote(cell))
	}
	return float32(value), nil
}
