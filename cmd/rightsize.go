package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/idle/input"
	"github.com/novacalc/novacalc/internal/idle/rightsize"
	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
)

type rightsizeOptions struct {
	input  idleInputFlags
	output outputFlag
	guests []string
	all    bool
}

func newRightsizeCommand(t *terminal) *cobra.Command {
	var o rightsizeOptions
	command := &cobra.Command{
		Use:   "rightsize [FILE|DIR...]",
		Short: "Advise a size for each guest from its samples",
		Long: `Advise vCPUs and RAM for each guest, from the CSV files or the Prometheus that
idle classify reads. RAM is the peak plus 15% and 512 MiB, in whole GiB, if that
frees at least 1.5 GiB. The CPU's peak takes at most 80% of the vCPUs.

No guest grows. A guest keeps its size if it is pressed against it, or has less
than a week of samples, and its RAM if nothing measured the RAM in use. Under a
month is marked as a short look. Files may have these columns besides:

  vcpus, ram_mb    the guest's size; without them, give -i
  ram_used_mb      RAM in use without the cache: MemTotal less MemAvailable

size, fit and tune take the answer of -o json with --rightsize.

Exit status: 0 whatever the advice, 2 for bad input or a failure.`,
		Example: `  novacalc rightsize samples/
  novacalc rightsize -i cloud.yaml --prometheus http://prometheus:9090
  novacalc rightsize -i RVTools.xlsx samples/ -o json > sizes.json`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.input = newIdleInputFlags(command)
	o.input.Window = rightsize.DefaultWindow()
	o.input.bindSource(command)
	o.output.bind(command)
	command.Flags().StringArrayVarP(&o.guests, "inventory", "i", nil, "an inventory, workload or RVTools `FILE` with the guests' flavors; may repeat")
	command.Flags().BoolVar(&o.all, "all", false, "list every guest")
	return command
}

func (o *rightsizeOptions) run(ctx context.Context, t *terminal, files []string) error {
	if err := useIdleFiles(t, &o.input.Options, files, ""); err != nil {
		return err
	}
	if o.input.HasSavedVerdicts() && o.input.firstGiven("inventory", "window", "until", "prometheus") != "" {
		return errors.New("a JSON file holds advice that is given already, so -i, --window, --until and --prometheus do not apply: give the samples")
	}
	cloud, warnings, err := loadGuests(t, o.guests)
	if err != nil {
		return err
	}
	advice, err := o.input.Rightsize(ctx, cloud)
	if err != nil {
		return err
	}
	advice.Warnings = append(warnings, advice.Warnings...)
	return o.output.print(t, view.Rightsize(advice, view.Options{All: o.all}))
}

// loadGuests reads inventories, workloads and exports for their guests alone. Without files the cloud is nil.
func loadGuests(t *terminal, paths []string) (_ *inventory.Cloud, warnings []string, err error) {
	if len(paths) == 0 {
		return nil, nil, nil
	}
	paths, found, err := importer.FindFiles(paths, "")
	if err != nil {
		return nil, nil, err
	}
	files, closeAll, err := t.open(paths)
	defer closeAll()
	if err != nil {
		return nil, nil, err
	}
	if files, warnings, err = importer.Workloads(files, found); err != nil {
		return nil, nil, err
	}
	cloud, err := inventory.Load(inventory.Input{Inventory: files, GuestsOnly: true, SkipHistory: true, CephOnly: true, Precedence: inventory.AsConfigured})
	return cloud, warnings, err
}

// rightsizeFlag is --rightsize.
type rightsizeFlag struct{ files []string }

func (f *rightsizeFlag) bind(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.files, "rightsize", nil,
		"also answer for rightsized guests, and use their measured load: a `FILE` that rightsize -o json wrote, or samples, or a directory of them; may repeat")
}

// askBoth asks a question of the cloud as it is and rightsized. Without the flag it asks
// only the first, and there is no comparison.
func askBoth[T any](ctx context.Context, t *terminal, f *rightsizeFlag, cloud *inventory.Cloud,
	ask func(*inventory.Cloud) (T, error),
) (both rightsize.Both[T], _ *rightsize.Comparison, err error) {
	if len(f.files) == 0 {
		both.AsItIs, err = ask(cloud)
		return both, nil, err
	}
	comparison, err := f.compare(ctx, t, cloud)
	if err != nil {
		return both, nil, err
	}
	if both.AsItIs, err = ask(comparison.Clouds.AsItIs); err != nil {
		return both, nil, err
	}
	if both.Rightsized, err = ask(comparison.Clouds.Rightsized); err != nil {
		return both, nil, err
	}
	return both, comparison, nil
}

func (f *rightsizeFlag) compare(ctx context.Context, t *terminal, cloud *inventory.Cloud) (*rightsize.Comparison, error) {
	options := input.Defaults()
	options.Window = rightsize.DefaultWindow()
	if err := useIdleFiles(t, &options, f.files, ""); err != nil {
		return nil, err
	}
	advice, err := options.Rightsize(ctx, cloud)
	if err != nil {
		return nil, err
	}
	return advice.Apply(cloud)
}
