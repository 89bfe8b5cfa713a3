package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/internal/view"
)

type auditOptions struct {
	question
	confs     tune.HostConfs
	constants constantFlags
	margin    float64
	failOn    tune.Severity
}

func newAuditCommand(t *terminal) *cobra.Command {
	o := auditOptions{margin: tune.DefaultMargin, failOn: tune.Medium}
	command := &cobra.Command{
		Use:   "audit -i INVENTORY",
		Short: "Find the settings that put guests or Ceph at risk",
		Long: `Check each host's real settings, from an import or from nova.conf files. A host
fails if the guests that Nova admits and its daemons can exceed its RAM, or if
the guests can starve its OSDs of CPU. Also find what Nova passes over in
silence: misnamed options, ratios in aggregate metadata, overfull hosts, broken
server groups and orphaned allocations. The worst comes first. A safe setting
that is not the calculated one is a low finding: a note of what it costs.

--nova-conf files hold for every host. For files that belong to one host, use
--host-conf or --conf-dir.

Exit status: 0 nothing found, or only notes; 1 there is a high or medium finding
(see --fail-on); 2 bad input or a failure.`,
		Example: `  novacalc audit -i cloud.yaml -i osds.yaml
  novacalc audit -i cloud.yaml --nova-conf /etc/nova/nova.conf
  novacalc audit -i cloud.yaml --conf-dir /etc/kolla/config --fail-on high`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error { return o.run(t) },
	}
	o.cloud.bindAsConfigured(command)
	o.cloud.bindWithin(command)
	o.output.bind(command, "prometheus")
	o.constants.bindForCloud(command)
	o.bindAll(command, "finding and host")
	bindFailOn(command, &o.failOn)
	flags := command.Flags()
	flags.StringArrayVar(&o.confs.Assigned, "host-conf", nil, "a nova.conf for some hosts only, as `HOST=FILE` or 'hci-*=FILE'; may repeat")
	flags.StringVar(&o.confs.Dir, "conf-dir", "", "a `DIR` of HOST.conf or HOST/nova.conf files, or kolla-ansible's config directory")
	flags.Var(shareValue(&o.margin), "margin", "the `SHARE` by which a setting may differ from the advice without a note")
	return command
}

const failNever = "never"

func bindFailOn(command *cobra.Command, severity *tune.Severity) {
	bindChoice(command, severity, "fail-on", "", "exit 1 for an audit finding of this `SEVERITY` or worse",
		tune.High, tune.Medium, tune.Low, failNever)
}

func (o *auditOptions) run(t *terminal) (err error) {
	files := o.cloud // the next command's hint keeps the flags as given
	if files.novaConf, err = o.confs.Shared(files.novaConf); err != nil {
		return err
	}
	cloud, err := files.load(t)
	if err != nil {
		return err
	}
	byHost, confWarnings, err := o.confs.Read(cloud.Whole(), files.novaConf, t.readFile)
	if err != nil {
		return err
	}
	o.cloud.limitedTo = files.limitedTo
	report, err := tune.Audit(cloud, tune.AuditOptions{Options: o.constants.options(), Margin: o.margin, HostConf: byHost})
	if err != nil {
		return err
	}
	answer := view.Audit(report, o.constants.String(), o.confs.Given(), o.view())
	answer.No = report.Fails(o.failOn)
	answer.Warnings = slices.Concat(tune.WithoutMistakes(cloud), confWarnings, o.constants.warnings(), answer.Warnings)
	return o.output.print(t, o.limited(answer))
}
