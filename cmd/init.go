package cmd

import (
	_ "embed"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/cmd/internal/render"
)

// initInventory is a copy of docs/examples/three-nodes.yaml, which embed cannot reach.
//
//go:embed init_inventory.yaml
var initInventory string

type initOptions struct {
	file  string
	force bool
}

func newInitCommand(t *terminal) *cobra.Command {
	opts := initOptions{file: "inventory.yaml"}
	command := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a small inventory to start from",
		Long: `Write a commented inventory of three hyper-converged hosts to inventory.yaml,
to FILE, or to stdout if FILE is -.

Exit status: 0 written; 2 the file exists, or cannot be written.`,
		Example: `  novacalc init
  novacalc init lab.yaml
  novacalc init - | novacalc fit -i -`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.file = args[0]
			}
			return runInit(t, opts)
		},
	}
	command.Flags().BoolVar(&opts.force, "force", false, "replace the file if it exists")
	return command
}

func runInit(t *terminal, opts initOptions) error {
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, initInventory)
		return err
	}
	if opts.file == "-" {
		return write(t.out)
	}
	if info, err := os.Stat(opts.file); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !opts.force {
		return fmt.Errorf("%s already exists; name another file, or replace it with --force", opts.file)
	}
	if err := writeFile(opts.file, write); err != nil {
		return err
	}
	// On stderr, so that `init > FILE` does not leave this in place of an inventory.
	_, err := fmt.Fprintf(t.err, "Wrote %s: 3 hosts of 256 GiB, 56 cores and 10 OSDs.\nPut in your own figures.\n\nNext: novacalc fit -i %s\n",
		render.Printable(opts.file), render.ShellWord(opts.file))
	return err
}
