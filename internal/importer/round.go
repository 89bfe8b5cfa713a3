package importer

import (
	"bytes"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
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
