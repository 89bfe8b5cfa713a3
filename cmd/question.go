package cmd

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// question is what the commands that ask about a cloud have in common. Their options embed it.
type question struct {
	cloud     cloudFlags
	scheduler schedulerFlags
	output    outputFlag
	all       bool
	save      string
}

// bind adds the cloud's and the scheduler's flags, and -o with the command's own formats.
func (q *question) bind(command *cobra.Command, formats ...string) {
	q.cloud.bind(command)
	q.scheduler.bind(command)
	q.output.bind(command, formats...)
}

// bindAll adds --all, which lists every one of these, such as "move and guest".
func (q *question) bindAll(command *cobra.Command, these string) {
	command.Flags().BoolVar(&q.all, "all", false, "list every "+these)
}

// bindSave adds --save, for printAndSave.
func (q *question) bindSave(command *cobra.Command) {
	isInventory := func(file io.Reader) bool { return inventory.KindOf(file) == inventory.InventoryFile }
	bindOutputFile(command, &q.save, "save", "write the inventory as it would be afterwards to `FILE`",
		fileKind{name: "an inventory", matches: isInventory, ownFlag: "inventory"})
}

// schedulerOptions show progress under this label, such as "placing guests".
func (q *question) schedulerOptions(t *terminal, label string) scheduler.Options {
	options := q.scheduler.options()
	options.Progress = t.showProgress(label)
	return options
}

func (q *question) view() view.Options {
	options := view.Options{All: q.all, CloudFlags: q.cloud.String(), Within: q.cloud.within}
	if q.save != "" {
		options.SavedFlags = q.cloud.savedAs(q.save).String()
	}
	return options
}

// print writes the answer, after the warnings from loading the cloud. It returns errNo if the answer is no.
func (q *question) print(t *terminal, answer render.Answer) error {
	answer.Warnings = slices.Concat(q.cloud.warnings, answer.Warnings)
	if q.cloud.loaded != nil {
		view.AddSource(&answer, q.cloud.loaded, q.view())
	}
	return q.output.print(t, q.limited(answer))
}

// limited makes an answer say what --within limited it to.
func (q *question) limited(answer render.Answer) render.Answer {
	if text := answer.Text; len(q.cloud.within) > 0 {
		answer.Within = q.cloud.within
		answer.Text = func(page *render.Page) {
			page.Line("%s", q.cloud.limitedTo)
			text(page)
		}
	}
	return answer
}

// printAndSave first writes the cloud as it would be afterwards, if --save asks for it.
func (q *question) printAndSave(t *terminal, answer render.Answer, afterwards func() *inventory.Cloud) error {
	if q.save != "" {
		if err := saveCloud(q.save, afterwards(), q.scheduler.ignore); err != nil {
			return err
		}
	}
	return q.print(t, answer)
}

// outputFlag is -o.
type outputFlag struct{ format string }

// bind offers the four usual formats and the command's own.
func (o *outputFlag) bind(command *cobra.Command, own ...string) {
	o.format = "table"
	bindChoice(command, &o.format, "output", "o", "the `FORMAT`", append([]string{"table", "json", "yaml", "csv"}, own...)...)
}

// print writes the warnings to stderr and the answer to stdout. It returns errNo if the answer is no.
func (o *outputFlag) print(t *terminal, answer render.Answer) error {
	answer.Warnings = withoutRepeats(answer.Warnings)
	t.wipeProgress()
	t.warn(answer.Warnings...)
	err := textfile.WriteBuffered(t.out, func(w io.Writer) error { return answer.Write(w, o.format, hasColour(t.out)) })
	if err != nil {
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	if answer.No {
		return errNo
	}
	return nil
}

func withoutRepeats(lines []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		repeat := seen[line]
		seen[line] = true
		return repeat
	})
}
