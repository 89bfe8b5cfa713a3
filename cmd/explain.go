package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type explainOptions struct {
	question
	guests      guestFlags
	host, guest string
}

func newExplainCommand(t *terminal) *cobra.Command {
	var o explainOptions
	command := &cobra.Command{
		Use:   "explain -i INVENTORY [WORKLOAD...] FLAVOR|GUEST",
		Short: "Say where one boot lands, or where a guest can move, and why",
		Long: `Try one boot, and show the hosts left after each rule and each weigher's share
in the best hosts. If no host is left, show the nearest miss and the smallest
change that would admit the guest.

Given a running guest's name or id, show where it can move live, cold and by
evacuation, and why each other host refuses it. Given a workload or an RVTools
export, try one of its guests or flavors, before any of the others boots.

Exit status: 0 if a host takes the guest, 1 if none does, 2 on bad input.`,
		Example: `  novacalc explain -i inventory.yaml m1.xlarge
  novacalc explain -i cloud.yaml --nova-conf nova.conf db --zone az1 --group dbs
  novacalc explain -i inventory.yaml m1.xlarge --host hci-2
  novacalc explain -i cloud.yaml web-1
  novacalc explain -i cloud.yaml RVTools.xlsx sql-1`,
		RunE: func(_ *cobra.Command, args []string) error { return o.run(t, args) },
	}
	o.bind(command)
	o.guests.bindForWorkload(command)
	command.Flags().StringVar(&o.host, "host", "", "also show every rule's verdict on this `HOST`")
	command.Flags().StringVar(&o.guest, "guest", "", "explain this running `GUEST`, even if a flavor has its name")
	o.bindAll(command, "host")
	return command
}

func (o *explainOptions) run(t *terminal, args []string) error {
	workloads := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isWorkloadFile(arg) })
	if rest := slices.DeleteFunc(slices.Clone(args), isWorkloadFile); len(rest) > 0 || o.guest != "" {
		args = rest
	} else if last := len(args) - 1; last > 0 || last == 0 && !importer.IsTableName(args[0]) { // a name may look like a file's
		args, workloads = args[last:], args[:last]
	} else if last == 0 {
		return fmt.Errorf("name one guest or flavor of %s after it; `novacalc place` tries them all", args[0])
	}
	if len(args) != 1 && o.guest == "" || len(args) != 0 && o.guest != "" {
		return errors.New("name one flavor or one running guest, as in: novacalc explain -i inventory.yaml m1.large")
	}
	o.cloud.only = o.guests.only
	cloud, err := o.cloud.load(t, workloads...)
	if err != nil {
		return err
	}
	name := cmp.Or(o.guest, strings.Join(args, ""))
	if i := slices.IndexFunc(cloud.Requests, func(r inventory.Request) bool { return r.Name == name }); i >= 0 && !o.guests.given() {
		return o.explainBoot(t, cloud, cloud.Requests[i].Spec)
	} else if o.guest != "" {
		return o.explainGuest(t, cloud, o.guest)
	}
	return o.explainName(t, cloud, name)
}

// explainName takes a name for a flavor's, or else for a running guest's.
func (o *explainOptions) explainName(t *terminal, cloud *inventory.Cloud, name string) error {
	flavor, err := cloud.Flavor(name)
	isGuest := slices.ContainsFunc(cloud.Instances, func(i inventory.Instance) bool { return i.Name == name || i.ID == name && i.ID != "" })
	switch {
	case err != nil && isGuest:
		return o.explainGuest(t, cloud, name)
	case err != nil && len(cloud.Requests) > 0:
		var names []string
		for _, request := range cloud.Requests {
			names = append(names, request.Name)
		}
		err = fmt.Errorf("%w\n  %w", err, diag.UnknownName("guest of the workload", name, names))
	case err != nil:
		if _, noGuest := cloud.Instance(name); len(cloud.Instances) > 0 && !o.guests.given() {
			err = fmt.Errorf("%w\n  %w", err, noGuest)
		}
	case isGuest && !o.guests.given():
		o.cloud.warnings = append(o.cloud.warnings, fmt.Sprintf("%s is taken as the flavor; for the guest of that name, give --guest %s", name, render.ShellWord(name)))
	}
	guest, specErr := o.guests.spec(cloud)
	guest.Flavor = flavor
	if err := errors.Join(err, specErr); err != nil {
		return err
	}
	return o.explainBoot(t, cloud, guest)
}

func (o *explainOptions) explainBoot(t *terminal, cloud *inventory.Cloud, guest inventory.Spec) error {
	explanation, err := scheduler.Explain(cloud, guest, o.host, o.scheduler.options())
	if err != nil {
		return err
	}
	return o.print(t, view.Explanation(explanation, o.view()))
}

func (o *explainOptions) explainGuest(t *terminal, cloud *inventory.Cloud, ref string) error {
	if o.guests.given() {
		return fmt.Errorf("--image, --project, --zone and the like describe a new guest; %s is a running one", ref)
	}
	explanation, err := scheduler.ExplainGuest(cloud, ref, o.host, o.scheduler.options())
	if err != nil {
		return err
	}
	return o.print(t, view.GuestExplanation(explanation, o.view()))
}
