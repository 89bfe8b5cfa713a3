package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// growthFlags say how a cloud grows. A monthly workload is given apart from them.
type growthFlags struct {
	goal              goalFlags
	rate, dataGB      float64
	confidence        float64
	history           []string
	traces            []string // those of history, once it is loaded
	horizon, leadTime time.Duration
	from              time.Time
}

func (f *growthFlags) bind(command *cobra.Command) {
	f.goal.bind(command)
	f.horizon, f.leadTime, f.confidence = 12*units.Month, 8*7*units.Day, 0.8
	flags := command.Flags()
	flags.Var(percentValue(&f.rate), "growth", "guests and data grow by this `SHARE` a month, as in 5%")
	flags.StringArrayVar(&f.history, "history", nil, "follow the trend of a `FILE`: an import with its deleted guests, a trace CSV, or dated imports and their directory; may repeat")
	flags.Var(percentValue(&f.confidence), "confidence", "a history's range holds the date this `SHARE` of the time; 0 gives no range")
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

// isTraceFile goes by the name, since an inventory may come through a pipe.
func isTraceFile(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".txt"}, filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")))
}

// loadHistory reads each inventory of --history on its own. A trace needs the cloud's flavors, so options reads that.
func (f *growthFlags) loadHistory(t *terminal) (clouds []*inventory.Cloud, paths []string, err error) {
	for _, path := range f.history {
		if isTraceFile(path) {
			f.traces = append(f.traces, path)
			continue
		}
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
		if cloud.CapturedAt.IsZero() && !trace.HasHistory(cloud) {
			return nil, nil, fmt.Errorf("%s has no date: add a line such as captured_at: 2027-01-31, as `novacalc import` does", path)
		}
		clouds = append(clouds, cloud)
	}
	return clouds, paths, nil
}

// options leaves Scheduler to the caller. A dated cloud counts as part of its history, and is all of it where no growth is given.
func (f *growthFlags) options(t *terminal, cloud *inventory.Cloud, history []*inventory.Cloud, monthly []inventory.Request, tolerance scheduler.Tolerance) (plan.ForecastOptions, error) {
	options := plan.ForecastOptions{
		Monthly: monthly, Confidence: f.confidence,
		Goal: f.goal.goal(tolerance), Rate: f.rate, History: history, DataGB: f.dataGB, From: f.from,
		LeadDays: int(f.leadTime.Round(units.Day) / units.Day),
	}
	var err error
	if options.Horizon, err = horizonMonths(f.horizon); err != nil {
		return options, err
	}
	if len(history) > 0 && !cloud.CapturedAt.IsZero() || len(monthly) == 0 && !f.given() {
		options.History = append([]*inventory.Cloud{cloud}, history...)
	}
	if options.Trace, err = f.loadTrace(t, cloud); err != nil {
		return options, err
	}
	options.Nodes, err = f.goal.findNodes(cloud)
	return options, err
}

func (f *growthFlags) loadTrace(t *terminal, cloud *inventory.Cloud) (*trace.Trace, error) {
	switch {
	case len(f.traces) == 0:
		return nil, nil
	case len(f.traces) > 1:
		return nil, fmt.Errorf("--history takes one trace: join %s into one file", units.List(f.traces))
	}
	files, closeAll, err := t.open(f.traces)
	defer closeAll()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(files[0].Data) // the trace is read again after the file is closed
	if err != nil {
		return nil, textfile.Error(files[0].Name, err)
	}
	return trace.Read(inventory.File{Name: files[0].Name, Data: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}, cloud.Whole(), units.AnyOrder)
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
