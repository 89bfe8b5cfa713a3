package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/importer/openstack"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
)

var errImportInterrupted = errors.New("interrupted; nothing is written")

// defaultMostDeleted is 50 of Nova's pages.
const defaultMostDeleted = 50_000

type importOptions struct {
	importer.Options
	paths   []string
	live    bool
	login   openstack.Login
	file    string
	format  string
	flavors flavorsFlag
}

func newImportCommand(t *terminal) *cobra.Command {
	o := importOptions{login: openstack.Login{Parallel: openstack.DefaultParallel}}
	command := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Make an inventory from a live cloud or from saved files",
		Long: `Make an inventory from a live cloud or from saved files.

With no FILE, import signs in as the openstack client does, and only reads. It
needs the admin role. Each FILE is recognised by its content: the openstack
client's lists, Ceph's reports, introspection data, Ansible facts, lscpu -J,
flavor definitions or a spreadsheet. A directory stands for the files in it,
and one there that import cannot use is named and skipped. With --live or an
--os- flag, the files add to the live cloud what OpenStack does not know.
Deleted guests are kept as a history, for replay and forecast.

An RVTools workbook, or its CSV files, make a workload instead.

Exit status: 0 when the whole inventory is written; 2 for bad input or a
failure, which leaves --file as it was.`,
		Example: `  novacalc import --file cloud.yaml
  novacalc import --os-cloud prod osds.json ceph-df.json --file cloud.yaml
  novacalc import hosts.xlsx --file cloud.yaml
  novacalc import RVTools.xlsx --file workload.yaml
  novacalc import --anonymize --file for-bug-report.yaml`,
		RunE: func(command *cobra.Command, args []string) error {
			if o.paths = args; command.Flags().Changed("history") {
				if o.History.Most = openstack.MostDeleted; !o.isLive() {
					return errors.New("--history is for a live cloud: add --live, or leave it out, since saved lists are read whole")
				}
			}
			return o.run(command.Context(), t)
		},
	}
	bindLogin(command, &o.login)
	o.flavors.bind(command)
	flags := command.Flags()
	o.History = openstack.History{Period: 2 * units.Year, Most: defaultMostDeleted}
	flags.Var(periodValue(&o.History.Period, units.Month), "history",
		"read the guests that a live cloud deleted in this `PERIOD`, or none with 0; unless it is given, only the last 50,000")
	flags.BoolVar(&o.live, "live", false, "read the live cloud as well as the files")
	flags.Var(countValue(&o.login.Parallel), "parallel", "make at most `N` calls at a time")
	flags.BoolVar(&o.Anonymize, "anonymize", false, "replace names, ids and addresses, for a bug report")
	bindOutputFile(command, &o.file, "file", "write the inventory to this `FILE`, whole or not at all", fileKind{
		name:    "an inventory or a workload",
		matches: func(file io.Reader) bool { return inventory.KindOf(file) != inventory.OtherFile },
	})
	bindChoice(command, &o.Storage, "storage", "", "the `PLACE` of guests' disks, where no file says", "ceph", "local")
	bindChoice(command, &o.format, "output", "o", "the `FORMAT` (default yaml, or json for a --file named so)", "yaml", "json")
	return command
}

func (o importOptions) run(ctx context.Context, t *terminal) error {
	const mostParallel = 256
	if o.login.Parallel < 1 || o.login.Parallel > mostParallel {
		return fmt.Errorf("--parallel must be from 1 to %d", mostParallel)
	}
	named, found, err := importer.FindFiles(o.paths, o.file)
	if err != nil {
		return err
	}
	files, closeAll, err := t.open(named)
	defer closeAll()
	if err != nil {
		return err
	}
	o.Files, o.Found = files, found
	if o.Catalog, err = o.flavors.catalog(t); err != nil {
		return err
	}
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	result, err := o.read(ctx, t)
	if ctx.Err() != nil {
		return errImportInterrupted
	} else if err != nil {
		return err
	}
	if t.warn(result.Warnings...); result.Source != nil {
		_ = view.ImportedSource(result.Source).Write(t.err, "table", false) // like a warning
	}
	if rounded := view.RoundingOf(result.Rounding, nil, nil); rounded != nil {
		_ = render.Answer{Text: func(page *render.Page) { rounded.Write(page, true); page.Blank() }}.Write(t.err, "table", false) // as for a warning
	}
	return o.write(ctx, t, result)
}

func (o importOptions) read(ctx context.Context, t *terminal) (_ *importer.Result, err error) {
	defer t.wipeProgress()
	if t.showProgress("reading"); o.isLive() {
		o.Progress = t.showProgress("calls to the cloud")
		if o.Live, err = openstack.Connect(ctx, o.login); err != nil {
			return nil, err
		}
	}
	return importer.Import(ctx, o.Options)
}

// isLive ignores the OS_* variables when there are files: a shell often has them set.
func (o importOptions) isLive() bool {
	return o.live || len(o.paths) == 0 || o.login.Cloud+o.login.Region+o.login.Interface+o.login.CACert != ""
}

func (o importOptions) write(ctx context.Context, t *terminal, result *importer.Result) error {
	write := result.WriteYAML
	if o.format == "json" || o.format == "" && strings.EqualFold(filepath.Ext(o.file), ".json") {
		write = result.WriteJSON
	}
	if o.file == "" || o.file == "-" {
		return textfile.WriteBuffered(t.out, write)
	}
	t.showProgress("writing")
	if err := checkKeepsEntries(result, o.file); err != nil {
		return err
	}
	err := textfile.Write(o.file, func(w io.Writer) error {
		if err := write(w); ctx.Err() == nil {
			return err
		}
		return errImportInterrupted
	})
	if err == nil {
		t.wipeProgress()
		_, _ = io.WriteString(t.err, importSummary(result, o.file))
	}
	return err
}

func importSummary(result *importer.Result, path string) string {
	word := render.ShellWord(render.Printable(path))
	if result.Source != nil {
		return fmt.Sprintf("Wrote %s with %s to %s.\nNext: novacalc size -i QUOTES %[3]s\n",
			units.Count(len(result.Requests), "request"), units.Count(len(result.Flavors), "flavor"), word)
	} else if len(result.Requests) > 0 && len(result.Hosts) == 0 {
		return fmt.Sprintf("Wrote %s to %s.\nNext: novacalc place -i INVENTORY %[2]s\n", units.Count(len(result.Requests), "request"), word)
	}
	summary := fmt.Sprintf("Wrote %s, %s and %s to %s.\n",
		units.Count(len(result.Hosts), "host"), units.Count(len(result.Instances), "guest"), units.Count(len(result.Flavors), "flavor"), word)
	if len(result.Deleted) > 0 {
		since, _, _ := strings.Cut(result.HistorySince, "T")
		summary += fmt.Sprintf("Its history has %s since %s, for replay and forecast.\n", units.Count(len(result.Deleted), "deleted guest"), since)
	}
	if result.Partial || len(result.Hosts) == 0 {
		word = "INVENTORY -i " + word
	}
	return summary + "Next: novacalc usage -i " + word + "\n"
}

// checkKeepsEntries refuses to replace, say, a whole cloud by a list of flavors.
func checkKeepsEntries(result *importer.Result, path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	earlier, err := os.Open(path)
	if err != nil {
		return textfile.Error(path, err)
	}
	defer func() { _ = earlier.Close() }() // only read
	if lacks := result.Lacks(earlier); lacks != "" {
		return fmt.Errorf("--file would replace %s, which lists %s, by a file that has none: choose another name, or remove that file first", path, lacks)
	}
	return nil
}

// bindLogin adds the flags that say which live cloud to sign in to.
func bindLogin(command *cobra.Command, login *openstack.Login) {
	flags := command.Flags()
	flags.StringVar(&login.Cloud, "os-cloud", "", "sign in to this `CLOUD` of clouds.yaml (default: OS_CLOUD, else the OS_* variables)")
	flags.StringVar(&login.Region, "os-region-name", "", "the `REGION` (default: OS_REGION_NAME)")
	bindChoice(command, &login.Interface, "os-interface", "", "the endpoints' `INTERFACE`", "public", "internal", "admin")
	flags.StringVar(&login.CACert, "os-cacert", "", "a private CA's certificate `FILE` (default: OS_CACERT)")
	login.Timeout = openstack.DefaultTimeout
	flags.Var(periodValue(&login.Timeout, time.Minute).aboveZero(), "timeout", "give one call to the cloud at most this `PERIOD`")
}
