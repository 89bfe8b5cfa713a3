package cmd

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
)

// takeConfs gives the arguments that are no nova.conf. The others are compared, as in `--compare *.conf`.
func (o *replayOptions) takeConfs(args []string) (traces []string) {
	for _, arg := range args {
		if strings.EqualFold(filepath.Ext(arg), ".conf") {
			o.compare = append(o.compare, arg)
		} else {
			traces = append(traces, arg)
		}
	}
	return traces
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
