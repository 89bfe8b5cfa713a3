package cmd

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/view"
)

type idleClassifyOptions struct {
	input  idleInputFlags
	output outputFlag
	every  time.Duration
	file   string
	all    bool
}

func newIdleClassifyCommand(t *terminal) *cobra.Command {
	var o idleClassifyOptions
	command := &cobra.Command{
		Use:   "classify [FILE|DIR...]",
		Short: "Classify each guest as idle, busy or unknown",
		Long: `Classify each guest as idle, busy or unknown, from CSV files or Prometheus.

By default a guest is idle if its last week has at most 6 active hours, on at
most 2 days, and none in the last 48 hours, and if its samples, up to a year of
them, show no recurring job. With --window, nothing older is read. An hour is
active if its mean CPU use reaches 5%, network 10 KiB/s or disk 100 KiB/s, or if
someone typed. With samples in fewer than four hours of five, a quiet guest is
unknown.

Files are those of idle sample and idle poll, or CSV files in the Bitbrains
layout, gzipped or not. Their columns, and the names in an expression, are:

  cpu_idle, iowait             share of all CPUs' time, from 0 to 1
  pty_idle                     seconds since a keystroke; -1: nobody logged in
  bytes_sent, bytes_received   bytes a minute
  context_switches             a minute
  paging_in, paging_out        KiB a minute read from and written to disks

Exit status: 0 whatever the verdicts, 2 for bad input or a failure.`,
		Example: `  novacalc idle classify samples/
  novacalc idle classify --prometheus http://prometheus:9090 --every 1h
  novacalc idle classify --rule fermicloud --quiet-for 24h web-1.csv
  novacalc idle classify --rule 'cpu_idle > 0.95 && bytes_sent < 1e5' *.csv.gz`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.Context(), t, args) },
	}
	o.input = newIdleInputFlags(command)
	o.input.bindSource(command)
	o.input.bindRule()
	o.output.bind(command, "prometheus")
	command.Flags().Var(periodValue(&o.every, time.Minute), "every", "classify again at this interval, until interrupted")
	bindOutputFile(command, &o.file, "file", "write the answer to this `FILE`, which is replaced whole",
		fileKind{name: "a file of verdicts", matches: startsWith(`\A\d+ of \d+ guests? \w+ idle|quiet_hours|window_hours|novacalc_idle_`)})
	command.Flags().BoolVar(&o.all, "all", false, "list every guest")
	return command
}

func (o *idleClassifyOptions) run(ctx context.Context, t *terminal, files []string) error {
	if err := o.input.useFiles(t, files); err != nil {
		return err
	}
	classify, err := o.input.Classifier()
	if err != nil {
		return err
	}
	separator := "" // between the answers on stdout
	round := func(ctx context.Context, _ bool) error {
		verdicts, err := classify(ctx)
		if err != nil {
			return err
		}
		if o.input.WarnOfShortRule(verdicts); o.every > 0 {
			verdicts.WarnIfStale()
		}
		if t.wipeProgress(); o.file != "" && o.file != "-" {
			return writeFile(o.file, func(w io.Writer) error { return o.print(&terminal{out: w, err: t.err, quiet: t.quiet}, verdicts) })
		}
		_, _ = io.WriteString(t.out, separator) // if this fails, so does the answer
		separator = map[string]string{"table": "\n", "yaml": "---\n"}[o.output.format]
		return o.print(t, verdicts)
	}
	switch {
	case o.every == 0:
		return round(ctx, true)
	case !o.input.Window.Until.IsZero() || slices.Contains(files, "-"):
		return errors.New("--every looks for new samples each time, so it goes with neither --until nor stdin")
	}
	return repeatUntilInterrupt(ctx, idle.Schedule{Interval: o.every, Warn: t.warn}, round)
}

func (o *idleClassifyOptions) print(t *terminal, verdicts *idle.Classification) error {
	onlyInput := ""
	if len(o.input.Files) == 1 && !o.input.affectVerdicts() {
		onlyInput = o.input.Files[0]
	}
	return o.output.print(t, view.IdleClassify(verdicts, onlyInput, o.input.IsDefaultRule(), view.Options{All: o.all}))
}
