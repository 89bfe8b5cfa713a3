package cmd

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/cmd/internal/render"
	"github.com/novacalc/novacalc/inventory/tune"
)

type auditOptions struct {
	cloud     cloudFlags
	confs     auditConfFlags
	constants calculatorFlags
	tolerance float64
	all       bool
	output    outputFlag
}

func newAuditCommand(t *terminal) *cobra.Command {
	o := auditOptions{tolerance: tune.DefaultTolerance}
	command := &cobra.Command{
		Use:   "audit -i INVENTORY",
		Short: "Find where real settings differ from the calculated ones",
		Long: `Compare each host's real settings, from an import or from nova.conf files, with
the calculated ones. Also find what Nova passes over in silence: misnamed
options, cores reserved twice, ratios in aggregate metadata, overfull hosts,
broken server groups, and an average guest unlike the assumed one. The worst
comes first.

--nova-conf files hold for every host. For files that belong to one host, use
--host-conf or --conf-dir.

Exit status: 0 nothing found; 1 there is a finding; 2 bad input or a failure.`,
		Example: `  novacalc audit -i cloud.yaml -i osds.yaml
  novacalc audit -i cloud.yaml --nova-conf /etc/nova/nova.conf
  novacalc audit -i cloud.yaml --conf-dir /etc/kolla/config --tolerance 2%`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error { return o.run(t) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	o.cloud.bindFiles(command)
	o.confs.bind(command)
	flags.Var(calculatorFlag(calculatorFraction, func(share float64) { o.tolerance = share }),
		"tolerance", "the `SHARE` by which a setting may differ (default 5%)")
	o.output.bind(command, "prometheus")
	flags.BoolVar(&o.all, "all", false, "list every finding and host, not the first few")
	o.constants.bindForCloud(command)
	return command
}

func (o *auditOptions) run(t *terminal) error {
	confs, err := o.confs.load(t, o.cloud)
	if err != nil {
		return err
	}
	report, err := tune.Audit(confs.cloud, tune.AuditOptions{Options: o.constants.options(), Tolerance: o.tolerance, HostConf: confs.byHost})
	if err != nil {
		return err
	}
	return o.output.print(t, render.Answer{
		Data: report, No: len(report.Findings) > 0,
		Warnings: slices.Concat(confs.cloudWarnings(), o.constants.warnings(), report.Warnings),
		Text:     func(page *render.Page) { o.text(page, report) },
		CSV:      func() render.Table { return auditTable(report) },
		Formats:  map[string]func(io.Writer) error{"prometheus": func(w io.Writer) error { return auditGauges(w, report) }},
	})
}
