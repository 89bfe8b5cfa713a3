package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/idle/act"
	"github.com/novacalc/novacalc/internal/idle/input"
	"github.com/novacalc/novacalc/internal/idle/reclaim"
	"github.com/novacalc/novacalc/internal/idle/samples"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
)

// idleInputFlags say where samples come from, and how they are classified.
type idleInputFlags struct {
	input.Options
	flags *pflag.FlagSet // the command's
}

func newIdleInputFlags(command *cobra.Command) idleInputFlags {
	return idleInputFlags{input.Defaults(), command.Flags()}
}

func (f *idleInputFlags) bindSource(command *cobra.Command) {
	flags, server := f.flags, &f.Prometheus
	flags.Var(hoursValue(&f.Window.Hours).aboveZero(), "window", "how much history to use, in whole hours")
	flags.Var(newFlagValue(&f.Window.Until, "TIME", "", samples.ParseTime), "until", "end the window at this `TIME`, such as 2025-03-01T12:00Z (default: the newest sample)")
	flags.StringVar(&server.URL, "prometheus", "", "read history from the Prometheus at this `URL`")
	bindChoice(command, &server.Exporter, "prometheus-exporter", "", "whose `METRICS` to read", "all", "node", "libvirt")
	flags.StringVar(&server.Match, "prometheus-match", "", "read only series with these `LABELS`, such as 'job=\"guests\"'")
	flags.Var(periodValue(&server.Step, time.Minute), "prometheus-step", "the `PERIOD` between samples; at least the scrape interval")
	flags.StringVar(&server.TokenFile, "prometheus-token-file", "", "a `FILE` with a bearer token (default: PROMETHEUS_TOKEN)")
	flags.StringVar(&server.User, "prometheus-user", "", "the `USER` for basic authentication")
	flags.StringVar(&server.PasswordFile, "prometheus-password-file", "", "a `FILE` with that user's password (default: PROMETHEUS_PASSWORD)")
	flags.StringVar(&server.CAFile, "prometheus-cacert", "", "a private CA's certificate `FILE`")
}

func (f *idleInputFlags) bindRule() {
	f.flags.StringVar(&f.Rule, "rule", f.Rule, "default, fermicloud, or an `EXPRESSION` such as 'cpu_idle > 0.98 && iowait < 0.01'")
	f.flags.StringVar(&f.Model, "model", "", "classify with the model `FILE` that idle train saved")
	f.flags.Var(alphaValue(&f.Alpha), "alpha", "the `WEIGHT` of the old value in the moving averages of fermicloud or an expression")
	f.flags.Var(hoursValue(&f.QuietHours).aboveZero(), "quiet-for", "how long fermicloud, an expression or a model must hold, in whole hours")
}

// firstGiven is the first of these flags that is on the command line, or "".
func (f *idleInputFlags) firstGiven(names ...string) string {
	if i := slices.IndexFunc(names, f.flags.Changed); i >= 0 {
		return names[i]
	}
	return ""
}

// affectVerdicts reports whether any flag was given that changes how samples are classified.
func (f *idleInputFlags) affectVerdicts() bool {
	return f.firstGiven("rule", "model", "alpha", "quiet-for", "window", "until", "prometheus") != ""
}

// useFiles checks the rule's flags, and takes the files of samples.
func (f *idleInputFlags) useFiles(t *terminal, files []string) error {
	switch {
	case f.IsDefaultRule() && f.firstGiven("alpha", "quiet-for") != "":
		return errors.New("--alpha and --quiet-for do not apply to the default rule, which looks at the whole --window")
	case f.Model != "" && f.firstGiven("rule", "alpha") != "":
		return errors.New("--model brings its own rule and alpha: leave out --rule and --alpha")
	}
	f.Window.Earlier = !f.flags.Changed("window")
	return useIdleFiles(t, &f.Options, files, f.Model)
}

// useIdleFiles claims stdin if the files, or the command's other input, stand for it.
func useIdleFiles(t *terminal, options *input.Options, files []string, other string) error {
	options.Files, options.Stdin, options.Progress = files, t.in, t.showProgress("guests read")
	_, _, err := t.open(slices.DeleteFunc(append([]string{other}, files...), func(path string) bool { return path != "-" }))
	return err
}

// hoursValue reads a period of whole hours.
func hoursValue(hours *int) *flagValue[int] {
	return newFlagValue(hours, "PERIOD", units.FormatPeriod(time.Duration(*hours)*time.Hour), func(text string) (int, error) {
		period, err := units.Period(text, 0)
		if err == nil && (period%time.Hour != 0 || period > idle.MostHours*time.Hour) {
			err = errors.New("it must be whole hours, up to 366d")
		}
		return int(period / time.Hour), err
	})
}

func alphaValue(alpha *float64) *flagValue[float64] {
	return newFlagValue(alpha, "WEIGHT", fmt.Sprint(*alpha), func(text string) (float64, error) {
		value, err := units.Number(text)
		if err != nil || value < 0 || value >= 1 {
			return 0, errors.New("it must be from 0 (no smoothing) to less than 1")
		}
		return value, nil
	})
}

// idleRecordFlags are what sample and poll share.
type idleRecordFlags struct {
	idle.Schedule
	maxKB int64
}

func (f *idleRecordFlags) bind(t *terminal, command *cobra.Command, interval time.Duration) {
	// At the default interval, half a file holds two runs of a monthly job.
	f.Interval, f.Warn, f.maxKB = interval, t.warn, 20480
	flags := command.Flags()
	flags.Var(periodValue(&f.Interval, time.Minute), "interval", "the `PERIOD` between samples")
	flags.Var(countValue(&f.Count), "count", "stop after `N` intervals (default: when interrupted)")
	flags.Var(countValue(&f.maxKB), "max-size-kb", "a file that reaches `N` KiB loses its older half")
}

func (f *idleRecordFlags) check() error {
	switch {
	case f.Interval < time.Second:
		return fmt.Errorf("--interval is %s: it must be at least 1s", units.FormatPeriod(f.Interval))
	case f.maxKB < 2 || f.maxKB > 256<<10:
		return fmt.Errorf("--max-size-kb is %d: it must be from 2 to %d", f.maxKB, 256<<10)
	}
	return nil
}

const idleJournal = "novacalc-idle.journal"

// idleApplyFlags are what reclaim and restore share.
type idleApplyFlags struct {
	reclaim.Access
	apply, yes bool
}

func (f *idleApplyFlags) bind(t *terminal, command *cobra.Command) {
	f.Wait = 30 * time.Minute
	f.Report = func(step act.Step) {
		t.wipeProgress()
		_, _ = fmt.Fprintln(t.err, render.Printable(step.Action+" "+step.Name+": "+step.Result))
		t.showProgress("waiting for the cloud")
	}
	flags := command.Flags()
	flags.BoolVar(&f.apply, "apply", false, "change the cloud, after asking")
	flags.BoolVar(&f.yes, "yes", false, "with --apply, do not ask")
	flags.StringVar(&f.Journal, "journal", idleJournal, "the `FILE` that records what there is to undo")
	flags.Var(periodValue(&f.Wait, time.Minute).aboveZero(), "wait", "wait at most this `PERIOD` for one guest or worker")
	flags.StringVar(&f.OneEndpoint, "one-endpoint", "", "OpenNebula's XML-RPC `URL` (default: ONE_XMLRPC)")
	bindLogin(command, &f.Login)
}

func (f *idleApplyFlags) check() error {
	switch {
	case f.yes && !f.apply:
		return errors.New("--yes only answers --apply's question: add --apply to change the cloud")
	case strings.Contains(f.OneEndpoint, "@"): // suggested commands repeat it
		return errors.New("--one-endpoint must hold no user or password: put them in the file that ONE_AUTH names")
	}
	return nil
}

// run makes the change once it is confirmed, until it ends or is interrupted.
func (f *idleApplyFlags) run(ctx context.Context, t *terminal, change *reclaim.Change, preview render.Answer) error {
	t.wipeProgress()
	if err := f.confirm(t, preview, change.Question); err != nil {
		return err
	}
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	t.showProgress("waiting for the cloud")
	return change.Run(ctx)
}

// confirm shows what is about to happen, and asks.
func (f *idleApplyFlags) confirm(t *terminal, preview render.Answer, question string) error {
	if f.yes {
		return nil
	}
	if t.stdinTaken {
		return errors.New("--apply cannot ask, since stdin is an input file: add --yes")
	}
	if err := preview.Write(t.err, "table", hasColour(t.err)); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(t.err, "\n%s [y/N] ", render.Printable(question))
	answer, err := bufio.NewReader(t.in).ReadString('\n')
	if err != nil || !isTerminal(t.in) {
		_, _ = fmt.Fprintln(t.err)
	}
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("not confirmed, so nothing was changed; answer yes, or add --yes")
	}
	return nil
}

func (f *idleApplyFlags) restoreCommand() string {
	words := []string{"novacalc idle restore"}
	if f.Journal != idleJournal {
		words = append(words, "--journal", render.ShellWord(f.Journal))
	}
	for _, flag := range [][2]string{{"--os-cloud", f.Login.Cloud}, {"--os-region-name", f.Login.Region},
		{"--os-interface", f.Login.Interface}, {"--os-cacert", f.Login.CACert}, {"--one-endpoint", f.OneEndpoint}} {
		if flag[1] != "" {
			words = append(words, flag[0], render.ShellWord(flag[1]))
		}
	}
	return strings.Join(append(words, "--apply"), " ")
}
