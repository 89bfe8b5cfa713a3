package cmd

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/internal/manual"
	"github.com/novacalc/novacalc/internal/render"
)

// helpWriter keeps the write error, which cobra drops when it prints help.
type helpWriter struct {
	to  io.Writer
	err error
}

func (w *helpWriter) Write(text []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(text)
	}
	return n, w.err
}

// groupFlagHelp ends every command's help with its flags in groups, fitted to the page.
func groupFlagHelp(root *cobra.Command) {
	beforeFlags, _, _ := strings.Cut(root.UsageTemplate(), "{{if .HasAvailableLocalFlags}}")
	page := template.Must(template.New("usage").Funcs(template.FuncMap{
		"flagGroups": flagGroups,
		"rpad":       func(name string, width int) string { return fmt.Sprintf("%-*s", width, name) },
		"usages": func(flags *pflag.FlagSet) string {
			return strings.TrimRight(flags.FlagUsagesWrapped(render.Width), "\n")
		},
	}).Parse(beforeFlags + `{{range flagGroups .}}

{{.Title}}:
{{usages .Flags}}{{end}}{{if .HasAvailableSubCommands}}

Use "{{.CommandPath}} [command] --help" for more information about a command.{{end}}
`))
	root.SetUsageFunc(func(command *cobra.Command) error { return page.Execute(command.OutOrStderr(), command) })
}

// suggestInHelp names the command meant by "help fti" and "fti --help", both of
// which would get the root's page and no more.
func suggestInHelp(root *cobra.Command, t *terminal) {
	showPage := root.HelpFunc()
	root.SetHelpFunc(func(asked *cobra.Command, args []string) {
		showPage(asked, args)
		if err := unknownCommand(root, root.Flags().Args()); err != nil {
			message, _, _ := strings.Cut(err.Error(), "\n")
			t.warn(message)
		}
	})
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		if topic, _, _ := root.Find(args); topic == root {
			return unknownCommand(root, args)
		}
		return nil
	}
}

// commonFlags are the few that most people need, which a command's help shows first.
func commonFlags(command string) string {
	return map[string]string{
		"novacalc":  "output explain profile osd-type",
		"init":      "force",
		"import":    "os-cloud file live storage history anonymize",
		"schema":    "file",
		"tune":      "inventory profile output dir",
		"audit":     "inventory nova-conf host-conf conf-dir fail-on margin",
		"usage":     "inventory by since flavor output",
		"fit":       "inventory tolerate by mix at-least",
		"place":     "inventory nova-conf save engine",
		"explain":   "inventory nova-conf host guest",
		"ceph":      "inventory down out every-host advise pgs",
		"rules":     "inventory nova-conf output",
		"failover":  "inventory tolerate domain heal",
		"size":      "inventory node data-tb headroom tolerate",
		"forecast":  "inventory growth history horizon lead-time",
		"replay":    "inventory compare node search",
		"report":    "inventory file title flavor growth idle",
		"drain":     "inventory live-only output save",
		"roll":      "inventory max-hosts live-only output",
		"balance":   "inventory policy max-moves output",
		"sample":    "file name id",
		"poll":      "os-cloud",
		"classify":  "prometheus window file every",
		"train":     "periods method deviations seed save",
		"reclaim":   "inventory prometheus min-quiet backfill apply",
		"rightsize": "inventory prometheus window output",
		"restore":   "journal apply",
	}[command]
}

// namedFlags are a group's title and its flags' names. A flag goes into the first group that names it.
type namedFlags struct{ title, names string }

func namedFlagGroups(command string) []namedFlags {
	guests := namedFlags{"The guests", "only flavors image project zone group hint boot-from-volume volume-gb priority"}
	if command == "reclaim" {
		guests = namedFlags{"The workers", "workers image network key-name user-data template"}
	}
	samples := "What counts as idle"
	if command == "rightsize" {
		samples = "The samples"
	}
	return []namedFlags{
		{manual.CommonFlags, commonFlags(command)},
		{"The cloud", "inventory nova-conf profile tuned as-configured down within rightsize"},
		{"Guests to spare", "protect-project protect-tag max max-age erase-ephemeral"},
		guests,
		{"Failures to survive", "tolerate domain heal by-nova"},
		{"The estimate of time", "link-speed moves-at-once patch-time"},
		{"Growth", "growth monthly history confidence data-tb horizon lead-time from"},
		{"The trace", "dates empty"},
		{"New nodes", "node combine large-guests racks zones headroom"},
		{"Sampling", "interval count max-size-kb root systemd-unit"},
		{"OneGate", "onegate onegate-endpoint onegate-context every"},
		{samples, "window until rule model alpha quiet-for"},
		{"Prometheus", "prometheus prometheus-exporter prometheus-match prometheus-step " +
			"prometheus-token-file prometheus-user prometheus-password-file prometheus-cacert"},
		{"Changing the cloud", "cloud action yes journal wait"},
		{"Connecting to the cloud", "os-cloud os-region-name os-interface os-cacert one-endpoint timeout parallel"},
		{"The solver", "objective solver time-limit write-lp"},
		{"Nova's scheduler", "preempt ignore-filter normalize seed"},
		{"The average guest", "guest-ram guest-util guest-vcpus guest-overhead"},
		{"Ceph and the system", "osd-type osds-per-device osd-memory-target osd-ram osd-cores mon-ram mon-cores os-ram os-cores"},
		{"The calculator's limits", "max-reserved min-cpu-ratio max-cpu-ratio mb-per-gb"},
		{"Output", "output all by save role fail-on quiet help version"},
	}
}

// flagGroups arranges a command's flags for its help, its man page and the reference.
// A test fails if any is left for the last group.
func flagGroups(command *cobra.Command) (groups []manual.FlagGroup) {
	var left []string
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	all.AddFlagSet(command.LocalFlags())
	all.AddFlagSet(command.InheritedFlags())
	all.VisitAll(func(flag *pflag.Flag) { left = append(left, flag.Name) })
	for _, named := range append(namedFlagGroups(command.Name()), namedFlags{"Other flags", strings.Join(left, " ")}) {
		group := manual.FlagGroup{Title: named.title, Flags: pflag.NewFlagSet("", pflag.ContinueOnError)}
		group.Flags.SortFlags = false
		for name := range strings.FieldsSeq(named.names) {
			if i := slices.Index(left, name); i >= 0 {
				group.Flags.AddFlag(all.Lookup(name))
				left = slices.Delete(left, i, i+1)
			}
		}
		if group.Flags.HasAvailableFlags() {
			groups = append(groups, group)
		}
	}
	return groups
}
