// Package cmd is novacalc's command line: it parses, asks the other packages and prints.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// errNo ends a command whose answer, already printed, is no.
var errNo = errors.New("the answer is no")

// Main runs one command line and returns its exit status: 0 for yes, 1 for no,
// 2 for bad input or a failure.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	t := &terminal{in: stdin, out: stdout, err: stderr}
	root := newRootCommand(t)
	help := &helpWriter{to: stdout}
	root.SetOut(help)
	root.SetArgs(args)
	stopProgress := t.startProgress()
	err := root.ExecuteContext(context.Background())
	stopProgress()
	if err == nil {
		err = help.err
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return 1
	case errors.Is(err, syscall.EPIPE):
		return 2 // whoever closed the pipe wants to hear no more
	}
	_, _ = fmt.Fprintln(stderr, "novacalc:", errors.Join(pastedDash(args), err))
	return 2
}

// untilInterrupt is for commands that have something to finish after Ctrl-C.
// A second Ctrl-C ends the process at once.
func untilInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func newRootCommand(t *terminal) *cobra.Command {
	root := newCalculatorCommand(t)
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(t.in)
	root.SetErr(t.err)
	root.PersistentFlags().BoolVarP(&t.quiet, "quiet", "q", false, "print no warnings or progress")
	root.PersistentPreRunE = t.checkOutputs
	root.SetFlagErrorFunc(rootFlagError)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Describe a cloud", newInitCommand(t), newImportCommand(t), newSchemaCommand(t))
	group("Check its settings", newTuneCommand(t), newAuditCommand(t))
	group("Ask what fits", newUsageCommand(t), newFitCommand(t), newPlaceCommand(t), newExplainCommand(t), newCephCommand(t), newRulesCommand(t))
	group("Plan ahead", newFailoverCommand(t), newSizeCommand(t), newForecastCommand(t), newReplayCommand(t), newReportCommand(t))
	group("Move and reclaim guests", newDrainCommand(t), newRollCommand(t), newBalanceCommand(t), newIdleCommand(t), newRightsizeCommand(t))
	root.AddCommand(newManualCommand(t))
	groupFlagHelp(root)
	suggestInHelp(root, t)
	return root
}

// releaseVersion is set by the linker when packages are built.
var releaseVersion string

func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}
