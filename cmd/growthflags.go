package cmd

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// growthFlags say how a cloud grows. A monthly workload is given apart from them.
type growthFlags struct {
	goal              goalFlags
	rate, dataGB      float64
	history           []string
	horizon, leadTime time.Duration
	from              time.Time
}

func (f *growthFlags) bind(command *cobra.Command) {
	f.goal.bind(command)
	f.horizon = 12 * units.Month
	flags := command.Flags()
	flags.Var(percentValue(&f.rate), "growth", "guests and data grow by this `SHARE` a month, as in 5%")
	flags.StringArrayVar(&f.history, "history", nil, "follow the trend of dated inventories: a `FILE` or a directory; may repeat")
	flags.Var(terabytesValue(&f.dataGB), "data-tb", "Ceph also gets this many decimal `TB` a month, before replication")
	flags.Var(withBareUnit(periodValue(&f.horizon, units.Month), "mo"), "horizon", "plan this `PERIOD` ahead, as in 18mo or 2y")
	flags.Var(periodValue(&f.leadTime, units.Month), "lead-time", "the `PERIOD` from ordering a node to using it, as in 45d or 8w")
	flags.Var(newFlagValue(&f.from, "DATE", "", func(text string) (time.Time, error) {
		if strings.EqualFold(text, "today") {
			text = time.Now().Format(time.DateOnly)
		}
		return units.Date(text)
	}), "from", "count from this `DATE`, as in 2027-01-31, or today (default: the inventory's captured_at)")
}

// given reports whether any flag states a growth.
func (f *growthFlags) given() bool {
	return f.goal.changed("growth") || f.goal.changed("data-tb") || len(f.history) > 0
}

// loadHistory reads each --history file on its own.
func (f *growthFlags) loadHistory(t *terminal) (clouds []*inventory.Cloud, paths []string, err error) {
	for _, path := range f.history {
		entries, err := os.ReadDir(path)
		if err != nil { // a file, or a fault that loading reports
			paths = append(paths, path)
			continue
		}
		known := len(paths)
		for _, entry := range entries {
			if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name()))) {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
		if len(paths) == known {
			return nil, nil, fmt.Errorf("%s holds no .yaml or .json file", path)
		}
	}
	for _, path := range paths {
		// Only its guests and data count, so the calculator need not accept its hosts.
		cloud, err := (&cloudFlags{inventory: []string{path}, asConfigured: true}).load(t)
		if err != nil {
			return nil, nil, err
		}
		if cloud.CapturedAt.IsZero() {
			return nil, nil, fmt.Errorf("%s has no date: add a line such as captured_at: 2027-01-31, as `novacalc import` does", path)
		}
		clouds = append(clouds, cloud)
	}
	return clouds, paths, nil
}

// options leaves Monthly and Scheduler to the caller. A dated cloud counts as part of its history.
func (f *growthFlags) options(cloud *inventory.Cloud, history []*inventory.Cloud, tolerance scheduler.Tolerance) (plan.ForecastOptions, error) {
	options := plan.ForecastOptions{
		Goal: f.goal.goal(tolerance), Rate: f.rate, History: history, DataGB: f.dataGB, From: f.from,
		Horizon: int(math.Ceil(float64(f.horizon)/float64(units.Month) - 0.1)), LeadDays: int(f.leadTime.Round(units.Day) / units.Day),
	}
	if options.Horizon < 1 {
		return options, errors.New("--horizon is counted in whole months: give 1mo or more")
	}
	if len(history) > 0 && !cloud.CapturedAt.IsZero() {
		options.History = append([]*inventory.Cloud{cloud}, history...)
	}
	var err error
	options.Nodes, err = f.goal.findNodes(cloud)
	return options, err
}

// goalFlags say what a growing cloud must keep to, which nodes it gets and where they go.
type goalFlags struct {
	heal                bool
	nodes, racks, zones []string
	changed             func(flag string) bool
}

func (f *goalFlags) bind(command *cobra.Command) {
	flags := command.Flags()
	f.changed = flags.Changed
	flags.BoolVar(&f.heal, "heal", false, "require that Ceph can rebuild its data after the loss; --heal=false ignores that (default: buy for it where nodes can help)")
	flags.StringArrayVar(&f.nodes, "node", nil, "compare nodes like this `HOST` or template (default: every template, or else the commonest host); may repeat")
	flags.StringSliceVar(&f.racks, "racks", nil, "spread new nodes over these `RACKS`, as in r1,r2,r3")
	flags.StringSliceVar(&f.zones, "zones", nil, "spread new nodes over these availability `ZONES`")
}

func (f *goalFlags) goal(tolerance scheduler.Tolerance) plan.Goal {
	goal := plan.Goal{Tolerance: tolerance, Racks: trimmedNames(f.racks), Zones: trimmedNames(f.zones)}
	switch {
	case f.heal:
		goal.Heal = plan.HealAlways
	case f.changed("heal"):
		goal.Heal = plan.HealNever
	}
	return goal
}

func trimmedNames(names []string) (trimmed []string) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" {
			trimmed = append(trimmed, name)
		}
	}
	return trimmed
}

// findNodes finds the hosts and templates of --node. The name of an entry with a count stands for its first host.
func (f *goalFlags) findNodes(cloud *inventory.Cloud) (nodes []*inventory.Host, problems error) {
	cloud = cloud.Whole() // any host can be the model
	for _, name := range withoutRepeats(f.nodes) {
		node, err := cloud.Host(name)
		if first, firstErr := cloud.Host(name + "-0"); err != nil && firstErr == nil {
			node, err = first, nil
		}
		if problems = errors.Join(problems, err); err == nil && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes, problems
}
