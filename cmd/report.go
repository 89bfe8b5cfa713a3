package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/report"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
)

type reportOptions struct {
	question
	tolerance     scheduler.Tolerance
	constants     constantFlags
	growth        growthFlags
	monthly, idle []string
	flavors       []string
	by            scheduler.Grouping
	failOn        tune.Severity
	title, file   string
	given         func(flag string) bool

	size sizeFlags
	// The flags that only one kind of page reads.
	withWorkload, withoutWorkload []string
}

func newReportCommand(t *terminal) *cobra.Command {
	o := reportOptions{failOn: failNever}
	command := &cobra.Command{
		Use:   "report -i INVENTORY [WORKLOAD...]",
		Short: "Write one HTML page for whoever approves the purchase",
		Long: `Write one HTML page: how full the cloud is, what runs out first, whether a
failure is survived and what to fix, then the pictures behind that. Its figures
are those of usage, fit, failover, tune and audit. --growth, --monthly or
--history adds a forecast, and --idle the idle guests. The page needs neither a
network nor JavaScript. An inventory's deleted guests, or a trace given with
--history, are replayed to show use and refusals over time.

With a WORKLOAD, the page makes the case for the order that size finds, and
takes size's flags: what came in and what was left out, the quotes side by side,
the layout by rack, every assumption, and the settings to deploy.

Exit status: 0 when the page is written, whatever it says; 1 only with
--fail-on, if the audit has such a finding; 2 on bad input.`,
		Example: `  novacalc report -i inventory.yaml --file report.html
  novacalc report -i inventory.yaml --domain rack --title "Berlin" > report.html
  novacalc report -i inventory.yaml --growth 3% --idle samples/ > report.html
  novacalc report -i quotes.yaml RVTools.xlsx --combine --file order.html`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	flags := command.Flags()
	o.given = flags.Changed
	o.cloud.bind(command)
	bindOutputFile(command, &o.file, "file", "write the page to this `FILE`, whole or not at all",
		fileKind{name: "a report", matches: startsWith(`content="default-src 'none'; style-src 'unsafe-inline'; img-src data:"`)})
	flags.StringVar(&o.title, "title", "", "the `TEXT` at the top of the page (default: Capacity report, or Hardware proposal)")
	bindChoice(command, &o.by, "by", "", "the `GROUP` of the heat map (default: rack, if hosts have one)", "rack", "zone")
	flags.StringArrayVar(&o.flavors, "flavor", nil, "count only this `FLAVOR`; may repeat, and the verdict names the first")
	flags.StringArrayVar(&o.idle, "idle", nil, "a `FILE` that idle classify -o json wrote, or samples, or a directory of them; may repeat")
	bindFailOn(command, &o.failOn)
	bindTolerance(command, &o.tolerance, 1)
	flags.StringArrayVar(&o.monthly, "monthly", nil, "forecast with this `WORKLOAD` each month: a file of requests, or FLAVOR=COUNT; may repeat")
	o.growth.bind(command)
	o.scheduler.bind(command)
	o.constants.bindForCloud(command)
	o.bindSize(command)
	return command
}

func (o *reportOptions) run(ctx context.Context, t *terminal, args []string) error {
	switch err := o.checkPageKind(args); {
	case err != nil:
		return err
	case o.file == "" && isTerminal(t.out):
		return errors.New("the report is an HTML page: add --file report.html, and open that in a browser")
	case len(args) > 0:
		return o.propose(ctx, t, args)
	}
	cloud, monthly, err := loadWorkload(t, &o.cloud, &guestFlags{only: o.size.guests.only}, o.monthly)
	if err != nil {
		return err
	}
	if len(cloud.Hosts) == 0 {
		return errors.New("the inventory has no hosts to report on; name a workload too, for a page on what to buy for it")
	}
	if !o.forecasts(cloud) && slices.ContainsFunc([]string{"horizon", "lead-time", "confidence", "from", "node", "heal", "racks", "zones"}, o.given) {
		return errors.New("a forecast needs a growth: add --growth 5%, --monthly m1.small=20, or --history with dated imports")
	}
	options, err := o.options(ctx, t, cloud, monthly)
	if err != nil {
		return err
	}
	results, err := report.Ask(ctx, cloud, options)
	if err != nil {
		return err
	}
	results.Warnings = withoutRepeats(slices.Concat(cloud.Warnings, o.constants.warnings(), results.Warnings))
	t.wipeProgress()
	t.warn(results.Warnings...)
	header := o.header("Capacity report", o.growth.history, o.idle)
	if err := o.write(t, func(w io.Writer) error { return report.Write(w, header, results) }); err != nil {
		return err
	}
	if results.Audit.Fails(o.failOn) {
		return errNo
	}
	return nil
}

func (o *reportOptions) forecasts(cloud *inventory.Cloud) bool {
	return o.growth.given() || len(o.monthly) > 0 || trace.HasHistory(cloud)
}

// options reads the files of --idle and --history.
func (o *reportOptions) options(ctx context.Context, t *terminal, cloud *inventory.Cloud, monthly []inventory.Request) (options report.Options, err error) {
	options = report.Options{
		Scheduler: o.scheduler.options(), Tolerance: o.tolerance, Constants: o.constants.options(),
		Flavors: withoutRepeats(o.flavors), By: o.by, Progress: t.showProgress,
	}
	if len(o.idle) > 0 {
		options.Idle, err = loadIdleVerdicts(ctx, t, o.idle)
	}
	if err != nil || !o.forecasts(cloud) {
		return options, err
	}
	if options.GrowthUnasked = !o.growth.given() && len(o.monthly) == 0; options.GrowthUnasked {
		monthly = nil // the inventory's own requests are no month's growth
	} else if len(monthly) == 0 && !o.growth.given() {
		return options, errors.New("the --monthly workload has no requests")
	}
	history, _, err := o.growth.loadHistory(t)
	if err != nil {
		return options, err
	}
	growth, err := o.growth.options(t, cloud, history, monthly, o.tolerance)
	growth.Scheduler = options.Scheduler
	options.Growth = &growth
	return options, err
}

// header takes the title to use without --title, and what was read besides the cloud.
func (o *reportOptions) header(title string, read ...[]string) report.Header {
	sources := slices.Concat(o.cloud.inventory, o.cloud.novaConf, slices.Concat(read...))
	return report.Header{
		Title: cmp.Or(o.title, title), Version: version(), Assumptions: o.assumptions(),
		Sources: slices.DeleteFunc(sources, func(name string) bool { return name == "" }),
	}
}

func (o *reportOptions) write(t *terminal, write func(io.Writer) error) error {
	if o.file != "" && o.file != "-" {
		if err := writeFile(o.file, write); err != nil {
			return err
		}
		_, err := fmt.Fprintf(t.err, "Wrote %s: open it in a browser.\n", render.Printable(o.file))
		return err
	}
	if err := textfile.WriteBuffered(t.out, write); err != nil {
		return fmt.Errorf("cannot write the page: %w", err)
	}
	return nil
}

// assumptions keep a reader from taking a what-if for the cloud as it is.
func (o *reportOptions) assumptions() (lines []string) {
	if len(o.cloud.within) > 0 {
		lines = append(lines, o.cloud.limitedTo)
	}
	if len(o.cloud.down) > 0 {
		lines = append(lines, "This page supposes that these hosts are down: "+strings.Join(o.cloud.down, ", ")+".")
	}
	if o.cloud.tuned {
		lines = append(lines, "This page counts capacity as if the calculated settings were applied. “What to fix” is about the real ones.")
	}
	if len(o.scheduler.ignore) > 0 {
		lines = append(lines, "This page leaves out these rules of Nova’s: "+strings.Join(o.scheduler.ignore, ", ")+".")
	}
	return lines
}
