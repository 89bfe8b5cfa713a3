package cmd

import (
	"errors"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/storage"
	"github.com/novacalc/novacalc/internal/view"
)

type cephOptions struct {
	question
	asked storage.Options
}

func newCephCommand(t *terminal) *cobra.Command {
	var o cephOptions
	command := &cobra.Command{
		Use:   "ceph [FILE...]",
		Short: "Show each pool's room, and what a loss does to Ceph",
		Long: `Show the room in each pool, the OSD that limits it, what a loss does and what
would give more. With no loss named, it finds the worst host to lose.

Each FILE is Ceph's own output, or a directory of it. "ceph report" alone gives
an exact answer, and "ceph osd df tree" adds each OSD's measured use. An
inventory does as well, and gives an estimate if it was written by hand.

Above 500 OSDs or 50,000 PG copies, only the largest hosts' losses are judged
and no advice is tried, unless --every-host and --advise ask for them.

Exit status: 0 every PG is active, after recovery for --out; 1 a PG is
inactive; 2 bad input or a failure.`,
		Example: `  novacalc ceph report.json osd-df-tree.json
  novacalc ceph dumps/ --down rack-2
  novacalc ceph -i cloud.yaml --out hci-1 --out osd.17`,
		RunE: func(_ *cobra.Command, paths []string) error { return o.run(t, paths) },
	}
	flags := command.Flags()
	o.cloud.cephOnly = true
	o.cloud.bindAsConfigured(command)
	flags.StringArrayVar(&o.asked.Down, "down", nil, "as if the host, rack, bucket or osd.N of this `NAME` were down; may repeat")
	flags.StringArrayVar(&o.asked.Out, "out", nil, "as if this `NAME` were out, and its data rebuilt elsewhere; may repeat")
	flags.BoolVar(&o.asked.PGs, "pgs", false, "list the up set of every PG")
	flags.BoolVar(&o.asked.EveryHost, "every-host", false, "judge and list the loss of each host")
	flags.BoolVar(&o.asked.Advise, "advise", false, "try what would give more room, however large the cluster")
	o.output.bind(command)
	o.bindAll(command, "pool, host and piece of advice")
	return command
}

func (o *cephOptions) run(t *terminal, paths []string) error {
	if len(paths) > 0 && !o.asked.Advise && !o.asked.EveryHost {
		// Such a run leaves little garbage, and collecting it would take a tenth of its time.
		defer debug.SetGCPercent(debug.SetGCPercent(1000))
	}
	cluster, warnings, err := o.read(t, paths)
	if err != nil {
		return err
	}
	t.showProgress("mapping PGs")
	result, err := cluster.Ask(o.asked)
	if err != nil {
		return err
	}
	answer := view.Storage(result, o.asked, o.view())
	answer.Warnings = slices.Concat(warnings, answer.Warnings)
	return o.print(t, answer)
}

func (o *cephOptions) read(t *terminal, paths []string) (_ *storage.Cluster, warnings []string, err error) {
	switch hasInventory := len(o.cloud.inventory) > 0; {
	case len(paths) > 0 && (hasInventory || len(o.cloud.novaConf) > 0):
		return nil, nil, errors.New("give Ceph's files or an inventory, not both; `novacalc import` makes a further -i file of Ceph's files")
	case hasInventory:
		cloud, err := o.cloud.load(t)
		if err != nil {
			return nil, nil, err
		}
		cluster, err := storage.FromCloud(cloud)
		return cluster, nil, err
	case len(paths) == 0:
		return nil, nil, errors.New("no cluster: give a file with the output of `ceph report`, or an inventory with -i FILE")
	}
	named, found, err := importer.FindFiles(paths, "")
	if err != nil {
		return nil, nil, err
	}
	files, closeAll, err := t.open(named)
	defer closeAll()
	if err != nil {
		return nil, nil, err
	}
	read, err := importer.ReadCeph(files, found)
	if err != nil {
		return nil, nil, err
	}
	cluster, err := storage.FromFiles(read.Cluster, read.Section)
	return cluster, read.Warnings, err
}
