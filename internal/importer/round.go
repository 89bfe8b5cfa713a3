package importer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/rounding"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

// ReadFlavors gives the flavors that a file lists: an inventory, or any file that Import reads flavors from.
func ReadFlavors(file textfile.File) (flavors []*inventory.Flavor, warnings []string, err error) {
	data, err := readBytes(file)
	if err != nil {
		return nil, nil, err
	}
	var problems diag.Problems
	documents := document.Read(file.Name, bytes.NewReader(data), &problems)
	isOurs := problems.Len() == 0 || slices.ContainsFunc(documents, func(d *document.Document) bool {
		return slices.ContainsFunc(d.Flavors, func(f *document.Flavor) bool { return f.RAMMB != nil })
	})
	if err = problems.Err(); !isOurs {
		documents, warnings, err = importFlavors(textfile.File{Name: file.Name, Data: bytes.NewReader(data)})
	}
	if err != nil {
		return nil, nil, err
	}
	if flavors, err = inventory.FlavorsIn(documents...); err != nil {
		return nil, nil, err
	}
	if flavors = slices.DeleteFunc(flavors, func(f *inventory.Flavor) bool { return f.BuiltIn }); len(flavors) == 0 {
		return nil, nil, diag.Position{File: file.Name}.Problemf("it lists no flavors").
			WithFix("give an inventory with flavors, a spreadsheet of them, or the output of `" + records.FlavorList + "`")
	}
	return flavors, warnings, nil
}

func importFlavors(file textfile.File) ([]*document.Document, []string, error) {
	set, _, err := readFiles([]textfile.File{file}, nil, false, readers)
	if err != nil || len(set.Flavors) == 0 {
		return nil, nil, err
	}
	result, err := build(&records.Set{}, &records.Set{Flavors: set.Flavors}, "")
	if err != nil {
		return nil, nil, err
	}
	return []*document.Document{result.Document}, set.Warnings.Lines(), nil
}

// round puts the workload's requests on a catalogue's flavors, which take the place of their own in the document.
func (r *Result) round(to *rounding.Catalog) error {
	if len(r.Requests) == 0 {
		return errors.New("--flavors rounds a workload, and these files hold none: running guests keep their flavors")
	}
	exact, err := inventory.SizesIn(r.Document)
	if err != nil {
		return fmt.Errorf("--flavors needs each guest's size: %w", err)
	}
	if r.Rounding, err = to.Round(exact); err != nil {
		return err
	}
	if r.Warnings = append(r.Warnings, r.Rounding.Warnings...); len(r.Hosts)+len(r.Instances) == 0 {
		kept := map[string]bool{}
		for i := range exact {
			if own := exact[i].Flavor; own == r.Rounding.Requests[i].Flavor {
				kept[own.Name] = true
			}
		}
		r.Flavors = slices.DeleteFunc(r.Flavors, func(f *document.Flavor) bool { return !kept[f.Name] })
	}
	refs := map[*inventory.Flavor]document.FlavorRef{}
	for i, request := range r.Rounding.Requests {
		if request.Flavor == exact[i].Flavor {
			continue
		}
		if _, known := refs[request.Flavor]; !known {
			refs[request.Flavor] = r.listFlavor(request.Flavor.Entry())
		}
		e := r.Requests[i]
		if e.Name, e.Flavor = request.Name, refs[request.Flavor]; request.VolumeGB != exact[i].VolumeGB {
			e.VolumeGB = new(request.VolumeGB)
		}
	}
	return nil
}

// listFlavor spells out a flavor whose name the document has for another.
func (r *Result) listFlavor(flavor *document.Flavor) document.FlavorRef {
	switch i := slices.IndexFunc(r.Flavors, func(f *document.Flavor) bool { return f.Name == flavor.Name }); {
	case i < 0:
		r.Flavors = append(r.Flavors, flavor)
	case document.Text(r.Flavors[i]) != document.Text(flavor):
		return document.FlavorRef{Inline: flavor}
	}
	return document.FlavorRef{Name: flavor.Name}
}
