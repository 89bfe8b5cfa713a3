package cmd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// cloudFlags say which cloud a question is about.
type cloudFlags struct {
	inventory    []string
	novaConf     []string
	profile      string
	tuned        bool
	asConfigured bool
	down         []string
	within       []string

	optional    bool             // the command can do without an inventory
	cephOnly    bool             // hosts need no RAM or cores
	skipHistory bool             // the command asks nothing about deleted guests
	all         *pflag.FlagSet   // the command's
	only        []string         // --only, of a command that takes a workload
	loaded      *inventory.Cloud // what load read
	warnings    []string         // those of the cloud that load read
	limitedTo   string           // --within in a sentence
}

// bindFiles adds -i, --nova-conf and --profile alone.
func (f *cloudFlags) bindFiles(command *cobra.Command) {
	flags := command.Flags()
	f.all, f.skipHistory = flags, !slices.Contains([]string{"replay", "forecast", "size", "report"}, command.Name())
	flags.StringArrayVarP(&f.inventory, "inventory", "i", nil, "an inventory `FILE`, or - for stdin; may repeat, to merge")
	flags.StringArrayVar(&f.novaConf, "nova-conf", nil, "a real nova.conf `FILE`; may repeat, to merge")
	bindChoice(command, &f.profile, "profile", "", "the calculator's `SET` of constants (default: the inventory's, or auto)", calc.Profiles()...)
}

// bindAsConfigured is bindFiles for the commands that check settings. Their cloud is loaded
// without the calculator, so that a host that is too small is an answer and no error.
func (f *cloudFlags) bindAsConfigured(command *cobra.Command) {
	f.bindFiles(command)
	f.asConfigured = true
}

func (f *cloudFlags) bindWithin(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.within, "within", nil, "ask only about the hosts of this `SELECTOR`, such as aggregate=gpu, zone=az1 or 'aggregate!=gpu'; may repeat")
}

func (f *cloudFlags) bind(command *cobra.Command) {
	f.bindFiles(command)
	f.bindWithin(command)
	flags := command.Flags()
	flags.BoolVar(&f.tuned, "tuned", false, "as if the calculator's advice were applied")
	flags.BoolVar(&f.asConfigured, "as-configured", false, "never fill in the calculator's advice")
	flags.StringArrayVar(&f.down, "down", nil, "as if these hosts were lost: a `SELECTOR` such as hci-1, 'hci-*', rack=r1, zone=az1 or label:tier=gold; may repeat")
}

// load reads the cloud together with these workload files.
func (f *cloudFlags) load(t *terminal, workloads ...string) (*inventory.Cloud, error) {
	if len(f.inventory) == 0 && !f.optional {
		return nil, errors.New("no inventory: give one with -i FILE; `novacalc init` writes one to start from")
	}
	in := inventory.Input{SkipHistory: f.skipHistory && !f.all.Changed("save"), Only: f.only, Profile: f.profile, CephOnly: f.cephOnly}
	switch {
	case f.tuned && f.asConfigured:
		return nil, errors.New("--tuned and --as-configured exclude each other: give one")
	case f.tuned:
		in.Precedence = inventory.Tuned
	case f.asConfigured:
		in.Precedence = inventory.AsConfigured
	}

	if i := slices.IndexFunc(f.inventory, importer.IsTableName); i >= 0 {
		return nil, fmt.Errorf("-i %s: a spreadsheet is no inventory; give an RVTools export without -i, as the workload, and any other to `novacalc import`", f.inventory[i])
	}
	workloads, found, err := importer.FindFiles(workloads, "")
	if err != nil {
		return nil, err
	}
	files, closeAll, err := t.open(slices.Concat(f.inventory, f.novaConf, workloads))
	defer closeAll()
	if err != nil {
		return nil, err
	}
	in.Inventory, files = files[:len(f.inventory)], files[len(f.inventory):]
	in.NovaConf = files[:len(f.novaConf)]
	if in.Workload, f.warnings, err = importer.Workloads(files[len(f.novaConf):], found); err != nil {
		return nil, err
	}

	cloud, err := inventory.Load(in)
	t.showProgress("working")
	if err != nil {
		return nil, err
	}
	cloud.Warnings = append(f.warnings, cloud.Warnings...)
	if f.loaded, f.warnings = cloud, cloud.Warnings; len(f.down) > 0 {
		lost, err := cloud.Select(f.down...)
		if err != nil {
			return nil, err
		}
		cloud = cloud.WithDown(lost)
	}
	if len(f.within) == 0 {
		return cloud, nil
	}
	if cloud, err = cloud.Within(f.within...); err != nil {
		return nil, fmt.Errorf("--within: %w", err)
	}
	f.limitedTo = view.LimitedTo(cloud)
	return cloud, nil
}

// String gives the flags again, for the command to try next.
func (f *cloudFlags) String() string {
	var words []string
	// The same nova.conf would be refused without these. A command that lacks the flag has none.
	ignored, _ := f.all.GetStringSlice("ignore-filter")
	for _, repeated := range []struct {
		flag   string
		values []string
	}{{"-i", f.inventory}, {"--nova-conf", f.novaConf}, {"--ignore-filter", ignored}, {"--down", f.down}, {"--within", f.within}} {
		for _, value := range repeated.values {
			words = append(words, repeated.flag, render.ShellWord(value))
		}
	}
	if f.profile != "" {
		words = append(words, "--profile", f.profile)
	}
	if f.tuned {
		words = append(words, "--tuned")
	}
	if f.asConfigured && f.all.Changed("as-configured") {
		words = append(words, "--as-configured")
	}
	return strings.Join(words, " ")
}

// savedAs is the same cloud once --save has written it. Hosts that were down stay so in the file.
func (f *cloudFlags) savedAs(path string) *cloudFlags {
	saved := *f
	saved.inventory, saved.down = []string{path}, nil
	return &saved
}

// schedulerFlags change how Nova's rules are applied.
type schedulerFlags struct {
	ignore    []string
	normalize string
	seed      uint64
	given     func(flag string) bool
}

func (f *schedulerFlags) bind(command *cobra.Command) {
	flags := command.Flags()
	f.normalize, f.given = "nova", flags.Changed
	flags.StringSliceVar(&f.ignore, "ignore-filter", nil, "leave out the filter or weigher of this `NAME`; may repeat")
	flags.Uint64Var(&f.seed, "seed", 0, "make random choices, such as host_subset_size's, from the seed `N`")
	bindChoice(command, &f.normalize, "normalize", "", "the `WAY` to scale weighers' scores", "nova", "rank", "host")
}

func (f *schedulerFlags) options() scheduler.Options {
	options := scheduler.Options{IgnoreFilters: f.ignore, Normalize: f.normalize}
	if f.given != nil && f.given("seed") {
		options.Seed = &f.seed
	}
	return options
}

// bindTolerance adds --tolerate, with this default, and --domain.
func bindTolerance(command *cobra.Command, tolerance *scheduler.Tolerance, losses int) {
	*tolerance = scheduler.Tolerance{Losses: losses, Domain: scheduler.ByHost}
	command.Flags().Var(newFlagValue(&tolerance.Losses, "N", strconv.Itoa(losses), func(text string) (int, error) {
		n, err := units.Integer(text)
		if err != nil || n < 0 || n > math.MaxUint16 {
			return 0, errors.New("give a whole number from 0 to 65535")
		}
		return int(n), nil
	}), "tolerate", "survive the loss of any `N` hosts, racks or zones at once")
	bindChoice(command, &tolerance.Domain, "domain", "", "the `UNIT` that --tolerate counts", "host", "rack", "zone")
}
