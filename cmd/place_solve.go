package cmd

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// PENDING: the solver's part of place.
type solverFlags struct{}

func (f *solverFlags) bind(*cobra.Command) {}

// checkUnused refuses the solver's flags beside an engine that would ignore them.
func (f *solverFlags) checkUnused() error { return nil }

// solve fills the view's placement, data and notes.
func (f *solverFlags) solve(_ context.Context, _ string, _ *inventory.Cloud, _ []inventory.Request, _ scheduler.Options, _ *placeView) error {
	return errors.New("PENDING")
}

func (v *placeView) writeScript(io.Writer) error { return errors.New("PENDING") }
