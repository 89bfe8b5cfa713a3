package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler/replay"
)

type replayOptions struct {
	question
	compare, zones []string
	node           string
	search, empty  bool
	dates          units.DateOrder
}

func newReplayCommand(t *terminal) *cobra.Command {
	var o replayOptions
	command := &cobra.Command{
		Use:   "replay [TRACE] -i INVENTORY",
		Short: "Replay guests that come and go: what is refused",
		Long: `Run boots, deletes and resizes in time order through Nova's rules, and say what
is refused, when, and how much room was free then. A TRACE is a CSV file with
name,vcpus,ram_gb,created,deleted, which may be gzipped, or an inventory with a
history. Without one, the history is that of -i. The inventory's running guests
stay on their hosts, unless the trace lists them too.

Exit status: 0 if nothing is refused, 1 if a boot or resize is, 2 on bad input.
With --node, 1 if no number of hosts is enough.`,
		Example: `  novacalc replay trace.csv.gz -i inventory.yaml
  novacalc replay -i imported.yaml --compare pack.conf
  novacalc replay trace.csv -i inventory.yaml --node hci-0
  novacalc replay trace.csv -i inventory.yaml --search`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.bind(command)
	o.bindAll(command, "flavor and refusal")
	flags := command.Flags()
	flags.StringArrayVar(&o.compare, "compare", nil, "also replay with this nova.conf `FILE` in place of the present one; may repeat")
	flags.StringVar(&o.node, "node", "", "find how many more like this `HOST` or template serve the trace")
	flags.StringSliceVar(&o.zones, "zones", nil, "spread new nodes over these availability `ZONES`")
	flags.BoolVar(&o.search, "search", false, "search the weigher multipliers for the fewest hosts")
	flags.BoolVar(&o.empty, "empty", false, "start without the inventory's running guests and data")
	bindChoice(command, &o.dates, "dates", "", "the `ORDER` of dates such as 01/02/2025 (default: as the trace shows)", units.DayFirst, units.MonthFirst)
	return command
}

func (o *replayOptions) check(args []string) error {
	switch {
	case len(args) > 1:
		return fmt.Errorf("replay takes one trace, not %d: join them in one file, or give a nova.conf with --compare", len(args))
	case len(o.zones) > 0 && o.node == "" && !o.search:
		return errors.New("--zones is for new nodes: add --node HOST")
	case len(o.compare) > 0 && o.search:
		return errors.New("--compare and --search exclude each other: give one")
	case len(o.compare) > 0 && slices.Contains(o.cloud.inventory, "-"):
		return errors.New("--compare reads the inventory once for each nova.conf, so it cannot be stdin: give a file's name")
	}
	return nil
}

func (o *replayOptions) run(ctx context.Context, t *terminal, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	files, closeAll, err := t.open(args)
	defer closeAll()
	if err != nil {
		return err
	}
	cloud, events, err := o.load(t, args, files)
	if err != nil {
		return err
	}
	others, err := o.loadCompared(t)
	if err != nil {
		return err
	}
	shown := view.ReplayOptions{Options: o.view(), Command: o.command(args), Suggested: o.node}
	if shown.Suggested == "" && replay.CommonestHost(cloud) != nil {
		shown.Suggested = replay.CommonestHost(cloud).Name
	}
	nodes, err := o.nodes(cloud)
	if err != nil {
		return err
	}
	var search *replay.Search
	if o.search {
		if search, err = replay.SearchWeights(ctx, cloud, events, nodes, o.schedulerOptions(t, "searching, replays done")); err != nil {
			return err
		}
	}
	result, err := o.ask(ctx, t, cloud, events)
	if err != nil {
		return err
	}
	compared := []replay.Compared{{NovaConf: "present", Result: result}}
	for i, other := range others {
		if result, err = o.ask(ctx, t, other, events); err != nil {
			return err
		}
		compared = append(compared, replay.Compared{NovaConf: o.compare[i], Changes: other.Conf.ChangesFrom(cloud.Conf), Result: result})
	}
	return o.print(t, view.Replay(compared, search, shown))
}

func (o *replayOptions) ask(ctx context.Context, t *terminal, cloud *inventory.Cloud, events *trace.Trace) (*replay.Result, error) {
	if o.node == "" {
		return replay.Run(ctx, cloud, events, o.schedulerOptions(t, "replaying events"))
	}
	nodes, err := o.nodes(cloud)
	if err != nil {
		return nil, err
	}
	return replay.Size(ctx, cloud, events, nodes, o.schedulerOptions(t, "counting hosts, replays done"))
}

func (o *replayOptions) nodes(cloud *inventory.Cloud) (replay.Nodes, error) {
	nodes := replay.Nodes{Zones: trimmedNames(o.zones)}
	if o.node == "" {
		return nodes, nil
	}
	found, err := (&goalFlags{nodes: []string{o.node}}).findNodes(cloud)
	if err == nil {
		nodes.Like = found[0]
	}
	return nodes, err
}

// load gives the cloud to replay on, and the trace: that of the file, if there is one, or else the cloud's own history.
func (o *replayOptions) load(t *terminal, paths []string, files []inventory.File) (cloud *inventory.Cloud, events *trace.Trace, err error) {
	var data *io.SectionReader
	isCSV := false
	if len(files) > 0 {
		if data, err = trace.Rereadable(files[0]); err != nil {
			return nil, nil, err
		}
		if isCSV = !trace.IsInventory(data); !isCSV && len(o.cloud.inventory) == 0 {
			o.cloud.inventory, data = []string{t.again(paths[0], data)}, nil
		}
	}
	history, err := o.cloud.load(t)
	if err != nil {
		return nil, nil, err
	}
	cloud, name := o.starting(history), strings.Join(o.cloud.inventory, ", ")
	if isCSV {
		t.showProgress("reading the trace")
		events, err = trace.Read(inventory.File{Name: files[0].Name, Data: data}, cloud, o.dates)
		return cloud, events, err
	}
	if data != nil {
		// Only its guests count, so the calculator need not accept its hosts.
		name = files[0].Name
		if history, err = inventory.Load(inventory.Input{Inventory: []inventory.File{{Name: name, Data: data}}, Precedence: inventory.AsConfigured}); err != nil {
			return nil, nil, err
		}
	}
	if events, err = trace.FromCloud(history, cloud); err != nil {
		return nil, nil, fmt.Errorf("%s has no history of deleted guests: give a trace, as in `novacalc replay trace.csv`, or import the cloud's past guests", name)
	}
	events.Name = name
	return cloud, events, nil
}

// again gives a path that opens the same data once more. A pipe's then stands in for stdin.
func (t *terminal) again(path string, data io.Reader) string {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != "-" {
		return path
	}
	t.in, t.stdinTaken = data, false
	return "-"
}

func (o *replayOptions) starting(cloud *inventory.Cloud) *inventory.Cloud {
	if o.empty {
		return cloud.Emptied()
	}
	return cloud
}

// loadCompared loads the inventory again with each nova.conf, which bears on its hosts' settings too.
func (o *replayOptions) loadCompared(t *terminal) (clouds []*inventory.Cloud, err error) {
	for _, conf := range o.compare {
		flags := o.cloud
		flags.novaConf = []string{conf}
		cloud, err := flags.load(t)
		if err != nil {
			return nil, err
		}
		clouds, o.cloud.warnings = append(clouds, o.starting(cloud)), slices.Concat(o.cloud.warnings, flags.warnings)
	}
	return clouds, nil
}

// command gives the replay again, for the one to try next.
func (o *replayOptions) command(args []string) string {
	words := []string{"novacalc replay"}
	if len(args) > 0 && !slices.Contains(o.cloud.inventory, args[0]) {
		words = append(words, render.ShellWord(args[0]))
	}
	if words = append(words, o.cloud.String()); o.empty {
		words = append(words, "--empty")
	}
	if o.dates != units.AnyOrder {
		words = append(words, "--dates", string(o.dates))
	}
	return strings.Join(words, " ")
}
