package importer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/anonymize"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/importer/rvtools"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

// exports sorts files into RVTools exports, which can be too large for the other readers, and the rest.
type exports struct {
	rvtools.Files
	others   []textfile.File // named, and still unread
	whyNot   []error         // for each of others
	skipped  []string        // found in a directory
	problems []error         // of the workbooks among those
	opened   []*os.File
	first    string // the first file taken
}

// findExports changes named so that each file can still be read whole. The caller closes the result.
func findExports(named []textfile.File, found []string) *exports {
	x := &exports{}
	for i := range named {
		if taken, whyNot := x.add(&named[i]); !taken {
			x.others, x.whyNot = append(x.others, named[i]), append(x.whyNot, whyNot)
		}
	}
	for _, path := range found {
		if !IsTableName(path) || strings.HasPrefix(filepath.Base(path), "~$") { // Excel's lock file
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			x.problems = append(x.problems, unreadable(path, err))
			continue
		}
		taken, whyNot := x.add(&textfile.File{Name: path, Data: file})
		if taken {
			x.opened = append(x.opened, file)
			continue
		}
		if _ = file.Close(); errors.As(whyNot, &rvtools.OtherFile{}) { // only read
			x.skipped = append(x.skipped, path)
		} else {
			x.problems = append(x.problems, whyNot)
		}
	}
	return x
}

func (x *exports) add(file *textfile.File) (taken bool, whyNot error) {
	if whyNot = x.Add(file); whyNot == nil && x.first == "" {
		x.first = file.Name
	}
	return whyNot == nil, whyNot
}

func (x *exports) close() {
	for _, file := range x.opened {
		_ = file.Close() // only read
	}
}

// workload does not pass over a damaged workbook, which may be another vCenter's.
func (x *exports) workload() (doc *document.Document, warnings []string, err error) {
	if err := errors.Join(x.problems...); err != nil {
		return nil, nil, err
	}
	if len(x.skipped) > 0 {
		warnings = []string{"skipped, as no part of an RVTools export: " + diag.Few(x.skipped, 5)}
	}
	doc, err = x.Workload()
	return doc, warnings, err
}

// IsTableName reports whether a file is named as a workbook or CSV is.
func IsTableName(path string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".csv", ".tsv"}, extension)
}

// importExports gives no result if the files hold no export.
func importExports(options Options) (*Result, error) {
	x := findExports(options.Files, options.Found)
	defer x.close()
	switch {
	case !x.HaveGuests():
		return nil, nil
	case options.Live != nil:
		return nil, fmt.Errorf("%s: an RVTools export makes a workload, and a live cloud an inventory; import each on its own", x.first)
	case len(x.others) > 0:
		return nil, fmt.Errorf("%w\nan RVTools export such as %s is imported without other files", errors.Join(x.whyNot...), x.first)
	}
	doc, warnings, err := x.workload()
	if err != nil {
		return nil, err
	}
	doc.Comment = []string{"Made by novacalc import from RVTools. The requests are the guests that are on; source has the rest."}
	result := &Result{Document: doc, Warnings: warnings, Source: inventory.SourceOf(doc)}
	if options.Catalog != nil {
		if err := result.round(options.Catalog); err != nil {
			return nil, err
		}
	}
	if options.Anonymize {
		anonymize.Document(doc)
	}
	return result, nil
}

// Workloads gives the files that inventory.Load takes for a command's workload arguments, which are the named
// files and those found in directories. RVTools exports become one file, the very one that Import would write.
func Workloads(named []textfile.File, found []string) (files []textfile.File, warnings []string, err error) {
	x := findExports(named, found)
	defer x.close()
	for i, file := range x.others {
		if IsTableName(file.Name) || table.HoldsWorkbook(file) {
			x.problems = append(x.problems, x.whyNot[i])
		}
	}
	if x.first == "" && len(x.problems) == 0 {
		if len(found) > 0 {
			return nil, nil, fmt.Errorf("%s: the directory holds no RVTools export: no workbook or CSV file has the sheet vInfo", filepath.Dir(found[0]))
		}
		return x.others, nil, nil
	}
	doc, warnings, err := x.workload()
	if err != nil {
		return nil, nil, err
	}
	var text bytes.Buffer
	err = doc.WriteJSON(&text)
	return append(x.others, textfile.File{Name: x.first + " as imported", Data: &text}), warnings, err
}
