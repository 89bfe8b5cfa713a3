package cmd

import (
	"context"
	"errors"
	"fmt"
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
		RunE: func(command *cobra.Command, args []string) error {
			return o.run(command.Context(), t, o.takeConfs(args))
		},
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
	if len(o.cloud.novaConf) > 1 && len(o.compare) == 0 {
		o.cloud.warnings = append(o.cloud.warnings, "the files of --nova-conf are merged into one setting; to set them side by side, give each with --compare")
	}
	others, err := o.loadCompared(t)
	if err != nil {
		return err
	}
	shown := view.ReplayOptions{Options: o.view(), Command: o.command(args), Suggested: o.node}
	if commonest := replay.CommonestHost(cloud); o.node == "" && commonest != nil {
		shown.Suggested = commonest.Name
	} else if o.node == "" && len(cloud.Templates) > 0 {
		shown.Suggested = cloud.Templates[0].Name
	}
	nodes, err := o.nodes(cloud)
	if err != nil {
		return err
	}
	var search *replay.Search
	if o.search {
		if search, err = replay.SearchWeights(ctx, cloud, events, nodes, o.schedulerOptions(t, "trying weights")); err != nil {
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
	return replay.Size(ctx, cloud, events, nodes, o.schedulerOptions(t, "trying numbers of hosts"))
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

// command gives the replay again, for the one to try next.
func (o *replayOptions) command(args []string) string {
	words := []string{"novacalc replay"}
	if len(args) > 0 && !slices.Contains(o.cloud.inventory, args[0]) {
		words = append(words, render.ShellWord(args[0]))
	}
	if words = append(words, o.cloud.String()); o.empty {
		words = append(words, "--empty")
	}
	if len(o.zones) > 0 {
		words = append(words, "--zones", render.ShellWord(strings.Join(o.zones, ",")))
	}
	if o.dates != units.AnyOrder {
		words = append(words, "--dates", string(o.dates))
	}
	return strings.Join(words, " ")
}
