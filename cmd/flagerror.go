package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/inventory"
)

// explainFlagError adds a near name and the way to the help.
func explainFlagError(command *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() == "" {
		var known []string
		command.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
		err = inventory.UnknownName("flag", "--"+unknown.GetSpecifiedName(), known)
	}
	return fmt.Errorf("%w\nSee: %s --help", err, command.CommandPath())
}
