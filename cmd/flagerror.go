package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
)

// comparingWords are what people try for usage --since.
var comparingWords = strings.Fields("diff compare changes against before baseline previous old from")

const howToCompare = "to see what changed, run: novacalc usage -i NEW.yaml --since OLD.yaml"

// explainFlagError adds a near name and the way to the help.
func explainFlagError(command *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() == "" {
		var known []string
		command.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
		err = diag.UnknownName("flag", "--"+unknown.GetSpecifiedName(), known)
		if unknown.GetSpecifiedName() == "tolerance" && slices.Contains(known, "--margin") {
			err = errors.New(`unknown flag "--tolerance"; use --margin for how far a setting may differ from the advice`)
		}
		if name := unknown.GetSpecifiedName(); command.Name() == "usage" && slices.Contains(comparingWords, name) {
			err = fmt.Errorf("unknown flag %q; %s", "--"+name, howToCompare)
		}
	}
	return fmt.Errorf("%w\nSee: %s --help", err, command.CommandPath())
}

// noArguments stands in for cobra's check, which calls a file's name an unknown command.
func noArguments(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	hint := ""
	if command.Flags().Lookup("inventory") != nil {
		hint = "; an inventory goes after -i"
	}
	return explainFlagError(command, fmt.Errorf("%s takes no arguments, and %q is one%s", command.Name(), args[0], hint))
}

// pastedDash finds a flag whose hyphens a wiki or a word processor has made into a dash.
// It only explains a failure, since a title or a file's name may start so.
func pastedDash(args []string) error {
	for _, arg := range args {
		name := strings.TrimLeft(arg, "-–—−‑")
		if name != strings.TrimLeft(arg, "-") && strings.IndexFunc(name, unicode.IsLower) == 0 {
			hyphens := "--"
			if len(name) == 1 {
				hyphens = "-"
			}
			return fmt.Errorf("%q starts with a typographic dash; type %s%s", arg, hyphens, render.Printable(name))
		}
	}
	return nil
}

// unknownCommand is the error for arguments that start with a word and
// do not go on as the five numbers would; for others it is nil.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || strings.IndexFunc(args[0], unicode.IsLetter) != 0 {
		return nil
	}
	if len(args) >= 5 {
		if _, err := units.Number(args[1]); err == nil {
			return nil
		}
	}
	if slices.Contains(comparingWords, args[0]) {
		return fmt.Errorf("unknown command %q; %s", args[0], howToCompare)
	}
	var known []string
	for _, command := range root.Commands() {
		if !command.Hidden {
			known = append(known, command.Name())
		}
	}
	slices.Sort(known)
	return fmt.Errorf("%w\nSee: novacalc --help", diag.UnknownName("command", args[0], known))
}

// rootFlagError looks for the real mistake behind an unknown flag of the
// root command: a misspelt subcommand, or a negative number.
func rootFlagError(command *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if command.HasParent() || !errors.As(err, &unknown) {
		return explainFlagError(command, err)
	}
	if err := unknownCommand(command, command.Flags().Args()); err != nil {
		return err
	}
	if rest := unknown.GetSpecifiedShortnames(); strings.IndexAny(rest, "0123456789.") == 0 {
		return fmt.Errorf("-%s is negative, and none of the five numbers can be\n%s", rest, calculatorUsage)
	}
	return explainFlagError(command, err)
}
