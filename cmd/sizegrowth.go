package cmd

import (
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// sizeGrowthFlags say how much more than today to buy for. They mean what they do for forecast.
type sizeGrowthFlags struct {
	rate    float64
	horizon time.Duration
	changed func(flag string) bool
}

func (f *sizeGrowthFlags) bind(command *cobra.Command) {
	flags := command.Flags()
	f.horizon, f.changed = 12*units.Month, flags.Changed
	flags.Var(percentValue(&f.rate), "growth", "the running guests, the workload and the data grow by this `SHARE` a month, as in 2%")
	flags.Var(withBareUnit(periodValue(&f.horizon, units.Month), "mo"), "horizon", "buy for this `PERIOD` of --growth, as in 18mo or 2y")
}

func (f *sizeGrowthFlags) set(options *plan.SizeOptions) (err error) {
	if f.changed("horizon") && !f.changed("growth") {
		return errors.New("--horizon needs a rate: add --growth 2%, which is that of a month")
	}
	options.Rate = f.rate
	options.Horizon, err = horizonMonths(f.horizon)
	return err
}

func horizonMonths(horizon time.Duration) (int, error) {
	months := int(math.Ceil(float64(horizon)/float64(units.Month) - 0.1))
	if months < 1 {
		return 0, errors.New("--horizon is counted in whole months: give 1mo or more")
	}
	return months, nil
}
