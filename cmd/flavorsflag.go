package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/rounding"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// flavorsFlag is --flavors: a catalogue to round a workload to, or how many flavors to propose.
type flavorsFlag struct {
	file    string
	propose int
	read    *rounding.Catalog // once, since the file may be a pipe
}

func (f *flavorsFlag) bind(command *cobra.Command) {
	command.Flags().Var(newFlagValue(f, "FILE", "", func(text string) (flavorsFlag, error) {
		n, err := units.Number(text)
		switch {
		case err != nil && text != "":
			return flavorsFlag{file: text}, nil
		case n < 1 || n > rounding.MostProposed || n != float64(int(n)):
			return flavorsFlag{}, fmt.Errorf("give a file of flavors, or a whole number from 1 to %d", rounding.MostProposed)
		}
		return flavorsFlag{propose: int(n)}, nil
	}), "flavors", "round each guest up to a flavor of this `FILE`; a number in its place proposes that many flavors (default: exact shapes)")
}

// catalog is nil if the flag is not given.
func (f *flavorsFlag) catalog(t *terminal) (*rounding.Catalog, error) {
	switch {
	case f.propose > 0:
		return &rounding.Catalog{Propose: f.propose}, nil
	case f.file == "", f.read != nil:
		return f.read, nil
	}
	files, closeAll, err := t.open([]string{f.file})
	defer closeAll()
	if err != nil {
		return nil, err
	}
	flavors, warnings, err := importer.ReadFlavors(files[0])
	f.read = &rounding.Catalog{File: files[0].Name, Flavors: flavors, Warnings: warnings}
	return f.read, err
}

// round gives the requests back as they are, with no result, if the flag is not given.
func (f *flavorsFlag) round(t *terminal, requests []inventory.Request) ([]inventory.Request, *rounding.Result, error) {
	catalog, err := f.catalog(t)
	switch {
	case catalog == nil || err != nil:
		return requests, nil, err
	case len(requests) == 0:
		return nil, nil, errors.New("--flavors rounds a workload, and none is given: running guests keep their flavors")
	}
	result, err := catalog.Round(requests)
	if err != nil {
		return nil, nil, err
	}
	return result.Requests, result, nil
}
