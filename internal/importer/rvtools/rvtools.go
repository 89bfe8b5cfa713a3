// Package rvtools makes a workload of RVTools exports: workbooks, or a CSV file for each sheet.
//
// Only vInfo is needed. The other sheets add disks, reservations and the hosts' load.
package rvtools

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
)

// Files gathers the sheets of one or several exports. The zero value is ready for use.
type Files struct {
	exports []*export
}

// export is the sheets that were saved together. Ids and names are joined only within it.
type export struct {
	name   string
	sheets []*sheet
}

func (e *export) has(kind string) bool {
	return slices.ContainsFunc(e.sheets, func(s *sheet) bool { return s.kind == kind })
}

var (
	sheetInName = regexp.MustCompile(`(?i)(?:^|[^a-z]|tab)(v(?:info|disk|cpu|memory|host))(?:$|[^a-z])`)
	ownName     = regexp.MustCompile(`(?i)(?:^|_)tabd?v[a-z_+]+$`)
	csvName     = regexp.MustCompile(`(?i)\.(?:csv|tsv|txt)(?:\.gz)?$`)
)

// OtherFile is the error for a sound file that is no part of an export.
type OtherFile struct{ diag.Problem }

// Add takes a file that is part of an export. It must then stay open until Workload returns.
// Until then, the file can still be read from its start.
func (f *Files) Add(file *textfile.File) error {
	tables, err := table.Open(file, isHeading)
	if err != nil {
		return err
	}
	sheets := make([]*sheet, len(tables))
	for i, t := range tables {
		if sheets[i], err = recognise(t); err != nil {
			return err
		}
	}
	name, stem := file.Name, csvName.ReplaceAllString(filepath.Base(file.Name), "")
	if sheets[0].Title == "" {
		name = filepath.Join(filepath.Dir(name), sheetInName.ReplaceAllString(stem, "*"))
	}
	read := slices.DeleteFunc(slices.Clone(sheets), func(s *sheet) bool { return s.kind == "" || isCopy(s, sheets) })
	if isOtherSheet := ownName.MatchString(stem) && csvName.MatchString(file.Name); len(read) == 0 && !isOtherSheet {
		return OtherFile{notAnExport(file.Name, sheets)}
	}
	i := slices.IndexFunc(f.exports, func(e *export) bool { return e.name == name })
	if i < 0 {
		i, f.exports = len(f.exports), append(f.exports, &export{name: name})
	}
	f.exports[i].sheets = append(f.exports[i].sheets, read...)
	return nil
}

// recognise goes by the name that RVTools gives a sheet or its file, and else by the columns.
func recognise(t *table.Sheet) (s *sheet, err error) {
	s = &sheet{Sheet: t}
	s.header, err = t.Header(isHeading)
	s.columns = columnsOf(s.header)
	if s.kind = s.named(); s.kind == "" && !strings.Contains(strings.ToLower(filepath.Base(s.Name)), "vpartition") { // its columns are much like vDisk's
		s.kind = s.sheet()
	}
	return s, err
}

func (s *sheet) named() string {
	name := s.Title
	if name == "" && csvName.MatchString(s.Name) {
		name = csvName.ReplaceAllString(filepath.Base(s.Name), "")
	}
	for _, kind := range sheetNames {
		if key, own := table.Key(name), strings.ToLower(kind); key == own && (s.Title != "" || kind == vInfo) || strings.HasSuffix(key, "tab"+own) {
			return kind
		}
	}
	return ""
}

// isCopy tells someone's own extract of a sheet from the sheet itself, and from "vInfo (2)".
func isCopy(s *sheet, all []*sheet) bool {
	return s.named() == "" && !sheetInName.MatchString(s.Title) && slices.ContainsFunc(all, func(other *sheet) bool { return other.named() == s.kind })
}

func notAnExport(name string, sheets []*sheet) diag.Problem {
	const fix = "for a list of your own, `novacalc import` writes a workload"
	if sheets[0].Title == "" {
		return diag.Position{File: name}.Problemf("this is not RVTools' sheet vInfo: it lacks %s", sheets[0].lacks(needed...)).WithFix(fix)
	}
	var titles []string
	for _, s := range sheets {
		titles = append(titles, diag.Quote(s.Title))
	}
	return diag.Position{File: name}.Problemf("this is not an RVTools export: it has no sheet vInfo with %s, only %s",
		columns{}.lacks(needed...), diag.Few(titles, 5)).WithFix(fix)
}

// lacks is empty if all of these columns are there.
func (cs columns) lacks(all ...column) string {
	var missing []string
	for _, c := range all {
		if !cs.has(c) {
			missing = append(missing, diag.Quote(string(c)))
		}
	}
	if len(missing) > 1 {
		return "the columns " + units.List(missing)
	} else if len(missing) == 1 {
		return "the column " + missing[0]
	}
	return ""
}

// HaveGuests reports whether some sheet is about guests. A list of hosts alone may be meant for an inventory.
func (f *Files) HaveGuests() bool {
	return slices.ContainsFunc(f.exports, func(e *export) bool {
		return slices.ContainsFunc(e.sheets, func(s *sheet) bool { return s.kind == vInfo || s.kind != vHost && s.has(colVM, colPowerstate) })
	})
}

// Workload reads the sheets. An error lists every problem, one to a line.
func (f *Files) Workload() (*document.Document, error) {
	exports, err := f.whole()
	if err != nil {
		return nil, err
	}
	e := newEstate()
	for _, x := range exports {
		e.read(x)
	}
	if len(e.guests) == 0 && e.problems.Len() == 0 {
		e.problems.Addf(diag.Position{File: exports[0].sheets[0].Name}, "vInfo lists no guests")
	}
	if err := e.problems.Err(); err != nil {
		return nil, err
	}
	return e.workload(), nil
}

// whole gives the exports that have a vInfo, by name. Files that were renamed go with the only one.
func (f *Files) whole() (whole []*export, err error) {
	var loose []*sheet
	for _, e := range slices.SortedFunc(slices.Values(f.exports), func(a, b *export) int { return cmp.Compare(a.name, b.name) }) {
		if e.has(vInfo) {
			whole = append(whole, e)
		} else {
			loose = append(loose, e.sheets...)
		}
	}
	switch {
	case len(whole) == 0:
		at := diag.Position{}
		if len(loose) > 0 {
			at.File = loose[0].Name
		}
		return nil, at.Problemf("the export lacks the sheet vInfo, with %s", columns{}.lacks(needed...)).WithFix("give the whole workbook, or RVTools_tabvInfo.csv too")
	case len(whole) > 1 && len(loose) > 0:
		return nil, diag.Position{File: loose[0].Name}.Problemf("cannot tell which vInfo this goes with").WithFix("give each export a folder, and keep RVTools' file names")
	}
	whole[0].sheets = append(whole[0].sheets, loose...)
	for _, e := range whole {
		slices.SortStableFunc(e.sheets, func(a, b *sheet) int { return slices.Index(sheetNames, a.kind) - slices.Index(sheetNames, b.kind) })
	}
	return whole, nil
}
