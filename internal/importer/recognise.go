package importer

import (
	"bytes"
	"path/filepath"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/importer/internal/table"

	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

const (
	yamlPreamble     = `\A(?:\s*(?:#.*|---.*|%YAML.*)\n)*\s*`
	unknownList      = "no list or sheet that import knows"
	supportedFormats = "import reads the openstack client's lists, Ceph's output, Ironic, Ansible and lscpu data, " +
		"flavors in Terraform or YAML, and spreadsheets with headings such as Name, RAM (GB), Cores, OSDs"
)

// recogniser tells each file's format by its content, and offers it to the readers.
type recogniser struct {
	*records.Set
	readers []records.Reader
	// needed is true if the file at hand is one without which the inventory would be wrong, such as a list or a sheet.
	needed bool
}

// offer asks each reader in turn, until one takes what is offered or refuses it with an error.
func (r *recogniser) offer(read func(records.Reader) (bool, error)) bool {
	for _, reader := range r.readers {
		if taken, err := read(reader); taken || err != nil {
			r.Problems.Add(err)
			r.needed = r.needed || taken && !reader.Optional
			return true
		}
	}
	return false
}

func (r *recogniser) isHeading(cell string) bool {
	return slices.ContainsFunc(r.readers, func(reader records.Reader) bool { return reader.IsHeading != nil && reader.IsHeading(cell) })
}

func (r *recogniser) readFile(file textfile.File) error {
	data, err := readBytes(file)
	if err != nil {
		r.needed = strings.HasSuffix(strings.ToLower(file.Name), ".json.gz")
		return err
	}
	if table.IsWorkbook(data) {
		r.needed = strings.HasSuffix(strings.ToLower(file.Name), ".xlsx")
		return r.readWorkbook(file.Name, data)
	}
	text, err := textfile.Decode(file.Name, data)
	if err != nil {
		r.needed = r.mayBeList(file.Name, data)
		return err
	}
	return r.readText(file.Name, unwrap(text.Data))
}

// mayBeList reports whether a file that is not UTF-8 could be a list or a sheet, by its name or by the part that is valid.
func (r *recogniser) mayBeList(name string, data []byte) bool {
	if slices.Contains([]string{".csv", ".tsv", ".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))) {
		return true
	}
	top, err := textfile.Decode(name, bytes.ToValidUTF8(records.Head(data), nil))
	if err != nil { // a binary file
		return false
	}
	tables, err := table.Separated(name, string(top.Data), r.isHeading) // an error comes only below a known heading
	return err != nil || slices.ContainsFunc(tables, table.Known(r.isHeading).HasClearHeader) ||
		listStart.Match(top.Data) || table.IsBoxed(string(top.Data))
}

var (
	// What a terminal or a wiki adds. Lines stay where they are.
	wrapping  = regexp.MustCompile("\x1b\\[[0-9;]*m|(?m:^```\\w*$)")
	jsonStart = regexp.MustCompile(`\A((?:.*\n){0,20}?)(?:\[\s*(?:\{|\]\s*\z)|\{\s*")|\A()\s*(?:\[\s*[{\]]|\{\s*["}])`)
	yamlList  = regexp.MustCompile(yamlPreamble + `-\s+(?:\{|[^\n:,;]+:(?:\s|\z))`)
	yamlKey   = regexp.MustCompile(yamlPreamble + `[\w"' -]+:(?:\s|\z)`)
	ownFormat = regexp.MustCompile(`(?m)^(?:hosts|requests|instances):`)
)

func unwrap(data []byte) []byte {
	if bytes.IndexByte(data, 0x1b) < 0 && !bytes.Contains(data, []byte("```")) {
		return data
	}
	return wrapping.ReplaceAll(data, nil)
}

func (r *recogniser) readText(name string, data []byte) error {
	at, top := diag.Position{File: name}, records.Head(data)
	if r.offer(func(reader records.Reader) (bool, error) {
		if reader.Text == nil {
			return false, nil
		}
		return reader.Text(name, data)
	}) {
		return nil
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return at.Problemf("the file is empty").WithFix("did the command that wrote it fail?")
	}
	if start := jsonStart.FindSubmatch(top); start != nil {
		// A prompt or a warning may stand above it.
		copy(data, lineText.ReplaceAllFunc(start[1], func(line []byte) []byte { return bytes.Repeat([]byte(" "), len(line)) }))
		return r.readObjects(table.JSON, name, data)
	}
	if yamlList.Match(top) {
		return r.readObjects(table.YAML, name, data)
	}
	text, readTables := string(data), table.Separated
	if table.IsBoxed(text) {
		readTables = table.Boxed
	}
	tables, err := readTables(name, text, r.isHeading)
	// A title such as "Site: Oslo" looks like YAML, so a table with a good header comes first.
	if yamlKey.Match(top) && (err != nil || !slices.ContainsFunc(tables, table.Known(r.isHeading).HasClearHeader)) {
		if ownFormat.Match(top) {
			return alreadyInventory(at)
		}
		return r.readObjects(table.YAML, name, data)
	}
	if err == nil && len(tables) == 0 {
		return unrecognised(at, top)
	}
	r.needed = err != nil
	for _, t := range tables {
		if !r.readTable(t) {
			r.Problems.Add(unknownColumns(t))
		}
	}
	return err
}

// listStart tells a damaged list, or the first bytes of one of Ceph's files, from one node's facts.
var listStart = regexp.MustCompile(`\A\s*(?:\[\s*\{|\{\s*"(?:nodes|stats|epoch|devices|cluster_fingerprint)"|- [^\n:]+:)`)

var lineText = regexp.MustCompile(`.+`)

type objectReader func(name string, data []byte, document func(line int, object []byte) bool) (*table.Table, error)

func (r *recogniser) readObjects(read objectReader, name string, data []byte) error {
	documents := 0
	t, err := read(name, data, func(line int, object []byte) bool {
		taken := r.Problems.Full() || r.readObject(diag.Position{File: name, Line: line}, object)
		if taken {
			documents++
		}
		return taken
	})
	switch {
	case err != nil:
		r.needed = r.needed || listStart.Match(records.Head(data))
		return err
	case len(t.Rows) == 0 && documents == 0:
		r.Empty = append(r.Empty, name)
	case len(t.Rows) == 0, r.readTable(t):
	default:
		return unknownColumns(t)
	}
	return nil
}

func (r *recogniser) readObject(at diag.Position, object []byte) bool {
	d, err := records.NewObject(at, object)
	switch {
	case err != nil:
		r.Problems.Add(err)
	case d.Has("hosts", "requests", "instances") && !d.Has("name", "cores"): // an aggregate or a quota
		r.Problems.Add(alreadyInventory(at))
	default:
		return r.offer(func(reader records.Reader) (bool, error) {
			if reader.Object == nil {
				return false, nil
			}
			return reader.Object(d)
		})
	}
	return true
}

func (r *recogniser) readTable(t *table.Table) bool {
	return r.offer(func(reader records.Reader) (bool, error) { return reader.Table != nil && reader.Table(t), nil })
}

func (r *recogniser) readWorkbook(name string, data []byte) error {
	tables, skipped, err := table.Workbook(name, data, r.isHeading)
	if err != nil {
		return err
	}
	read := false
	for _, t := range tables {
		if r.readTable(t) {
			read = true
		} else {
			r.WarnAbout(t.Name, "left out, since its columns are not those of hosts, flavors or guests")
		}
	}
	for _, title := range skipped {
		r.WarnAbout(name+"["+title+"]", "left out, since it is hidden or has no headings that import knows")
	}
	switch {
	case read:
		return nil
	case len(tables) > 0:
		return unknownColumns(tables[0])
	}
	return diag.Position{File: name}.Problemf("no visible sheet has headings that import knows").WithFix(supportedFormats)
}

func alreadyInventory(at diag.Position) error {
	return at.Problemf("this is already an inventory or a workload").WithFix("give it to the other commands, with -i for an inventory")
}

func unknownColumns(t *table.Table) error {
	return t.At(t.Header).Problemf(unknownList+" has the columns %s",
		diag.Quote(strings.Join(t.Header.Filled(), ", "))).WithFix(supportedFormats)
}

func unrecognised(at diag.Position, top []byte) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(top), []byte("\n"))
	problem := at.Problemf("cannot tell what this file is; it starts with %s", diag.Quote(string(first)))
	if bytes.ContainsRune(first, '\u00a0') {
		return problem.WithFix("it holds no-break spaces, as text pasted from a web page does: save the command's own output")
	}
	return problem.WithFix(supportedFormats)
}
