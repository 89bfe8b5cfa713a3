// Package importer makes an inventory from a live cloud, from saved files, or both.
//
// Each sub-package reads one outside source into a records.Set. This package
// recognises the files (recognise.go), joins the records by host, and builds the
// document from them (build.go). To add a source, write its Reader and list it in readers.
package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/ansible"
	"github.com/novacalc/novacalc/internal/importer/ceph"
	"github.com/novacalc/novacalc/internal/importer/flavors"
	"github.com/novacalc/novacalc/internal/importer/internal/anonymize"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/importer/ironic"
	"github.com/novacalc/novacalc/internal/importer/lscpu"
	"github.com/novacalc/novacalc/internal/importer/openstack"
	"github.com/novacalc/novacalc/internal/importer/osc"
	"github.com/novacalc/novacalc/internal/importer/sheet"
	"github.com/novacalc/novacalc/internal/rounding"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

// readers lists the sources of files. The first that takes a file reads it.
func readers(into *records.Set) []records.Reader {
	return []records.Reader{
		ceph.Reader(into),
		osc.Reader(into),
		openstack.Reader(into),
		lscpu.Reader(into),
		ironic.Reader(into),
		ansible.Reader(into),
		sheet.Reader(into),
		flavors.Reader(into),
	}
}

// Options say what to make an inventory of.
type Options struct {
	Live    *openstack.Client // nil: the files alone
	History openstack.History // of the live cloud
	Files   []textfile.File
	// Found are the paths that FindFiles gave. One that cannot be read is skipped
	// with a warning, unless it is a damaged list or sheet.
	Found []string
	// Storage is where guests' disks live, "ceph" or "local", on hosts of which
	// no file says so. It may be empty.
	Storage string
	// Catalog, if not nil, has the flavors that a workload is rounded to.
	Catalog *rounding.Catalog
	// Anonymize replaces names, ids and addresses, and keeps every answer the same.
	Anonymize bool
	// Progress, which may be nil, is told how many calls are done, of how many known so far.
	Progress func(done, total int)
}

// Result is an inventory or a workload that is ready to be written.
type Result struct {
	*document.Document
	// Source sums up an export of another platform, and is nil for other files.
	Source *inventory.Source
	// Partial is true if a host lacks RAM or cores, so that the inventory can only add to another.
	Partial bool
	// Warnings say what looks wrong or could not be learnt. They hold real
	// names, even where the inventory does not.
	Warnings []string
	// Rounding is nil without a Catalog.
	Rounding *rounding.Result
}

// Import changes nothing in the cloud, and gives either the whole inventory or an error.
func Import(ctx context.Context, options Options) (*Result, error) {
	if result, err := importExports(options); result != nil || err != nil {
		return result, err
	}
	files, skipped, err := readFiles(options.Files, options.Found, false, readers) // first, since a large cloud takes minutes
	if err != nil {
		return nil, err
	}
	live := &records.Set{}
	if options.Live != nil {
		if live, err = options.Live.Read(ctx, options.History, options.Progress); err != nil {
			return nil, err
		}
	}
	result, err := build(live, files, options.Storage)
	if err != nil {
		return nil, errors.Join(err, skipped) // a skipped file may be the cause
	}
	if options.Catalog != nil {
		if err := result.round(options.Catalog); err != nil {
			return nil, err
		}
	}
	// Saved files can be corrected, so they must give an inventory that loads. A live cloud is written as it is.
	if options.Live == nil && !result.Partial && len(result.Hosts) > 0 {
		if _, err := load(result.Document); err != nil {
			return nil, fmt.Errorf("the files make an inventory that would not load: %w", err)
		}
	}
	result.Comment = []string{"Made by novacalc import. Keep your own additions in a second -i file."}
	for _, warning := range result.Warnings {
		result.Comment = append(result.Comment, "warning: "+warning)
	}
	if options.Anonymize {
		anonymize.Document(result.Document)
	}
	return result, nil
}

// load reads the document as the other commands will. Its first problem is
// shown with the entry that it is in, since no file has been written.
func load(doc *document.Document) (*inventory.Cloud, error) {
	var text bytes.Buffer
	if err := doc.WriteYAML(&text); err != nil {
		return nil, err
	}
	cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{{Name: "inventory", Data: bytes.NewReader(text.Bytes())}}})
	problem, ok := errors.AsType[diag.Problem](err)
	if !ok {
		return cloud, err
	}
	lines := strings.Split(text.String(), "\n")
	entry := strings.TrimLeft(lines[min(max(problem.Line, 1), len(lines))-1], " -")
	problem.Position = diag.Position{}
	return nil, fmt.Errorf("%w, in %s", problem, diag.Quote(entry))
}

// Lacks names a kind of entry that an earlier file lists and the result has none
// of, or is empty. The result must not replace such a file.
func (r *Result) Lacks(earlier io.Reader) string {
	for _, doc := range document.Read("", earlier, &diag.Problems{}) {
		switch {
		case len(doc.Hosts) > 0 && len(r.Hosts) == 0:
			return "hosts"
		case len(doc.Requests) > 0 && len(r.Requests) == 0:
			return "requests"
		case len(doc.Flavors) > 0 && len(r.Flavors)+len(r.Hosts) == 0:
			return "flavors"
		}
	}
	return ""
}
