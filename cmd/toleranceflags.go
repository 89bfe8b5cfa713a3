package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/cmd/internal/render"
	"github.com/novacalc/novacalc/scheduler"
)

// toleranceFlags are --tolerate and --domain.
type toleranceFlags struct {
	losses uint16
	domain string
}

func (f *toleranceFlags) bind(command *cobra.Command, losses uint16) {
	f.domain = string(scheduler.ByHost)
	command.Flags().Uint16Var(&f.losses, "tolerate", losses, "survive the loss of any `N` hosts, racks or zones at once")
	bindChoice(command, &f.domain, "domain", "", "the `UNIT` that --tolerate counts", "host", "rack", "zone")
}

func (f *toleranceFlags) tolerance() scheduler.Tolerance {
	return scheduler.Tolerance{Losses: int(f.losses), Domain: scheduler.Grouping(f.domain)}
}

// String gives the flags again, after a space, for a command whose default is one host.
func (f *toleranceFlags) String() (words string) {
	if f.losses != 1 {
		words = fmt.Sprintf(" --tolerate %d", f.losses)
	}
	if f.domain != string(scheduler.ByHost) {
		words += " --domain " + f.domain
	}
	return words
}

// lossInWords gives "the loss of any host" or "the loss of any 2 racks".
func lossInWords(tolerance scheduler.Tolerance) string {
	if tolerance.Losses == 1 {
		return "the loss of any " + string(tolerance.Domain)
	}
	return "the loss of any " + render.Count(tolerance.Losses, string(tolerance.Domain))
}
