package records

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/importer/internal/table"
)

// Reader reads one outside source's files into a Set. A file is offered to each
// reader as text, then as objects, then as tables. Each function reports whether
// it took what it was offered, and any may be nil.
type Reader struct {
	// Text gives an error for a form of the source's output that is not read.
	Text   func(name string, text []byte) (bool, error)
	Object func(*Object) (bool, error)
	Table  func(*table.Table) bool
	// IsHeading tells a table's header from the titles above it.
	IsHeading table.Known
	// Finish is called after the last file.
	Finish func()
	// Optional is true if a file describes one machine. Without such a file the
	// inventory is smaller but not wrong, so a damaged one in a directory is skipped.
	Optional bool
}

// Head is the start of a file, which is enough to recognise it.
func Head(text []byte) []byte { return text[:min(len(text), 16<<10)] }

const aboutContent = `(?:openstack|placement|resources?|providers?|rp|inventory|inventories|inv|usages?|traits?|aggregates?|` +
	`list|show|lscpu|cpu|ansible|facts|setup|ironic|introspection|inspection|data|stdin)`

var (
	extension    = regexp.MustCompile(`(?i)\.(json|ya?ml|csv|tsv|txt|out|log)(\.gz)?$`)
	contentWords = regexp.MustCompile(`(?i)^(?:` + aboutContent + `(?:[-_. ]+|$))+|(?:[-_. ]+` + aboutContent + `)+$`)
)

// NamesInPath gives the names that a path may stand for, for output that does
// not say whose it is: hci-0.json, lscpu-hci-0.json and hci-0/lscpu.json all
// give hci-0. The most literal comes first and the most likely last.
func NamesInPath(path string) []string {
	stem := extension.ReplaceAllString(filepath.Base(path), "")
	name := contentWords.ReplaceAllString(stem, "")
	if name == "" {
		stem = filepath.Base(filepath.Dir(path))
		name = contentWords.ReplaceAllString(stem, "")
	}
	if strings.Trim(name, "./") == "" {
		return nil
	}
	return slices.Compact([]string{stem, name})
}
