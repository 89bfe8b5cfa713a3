package inventory

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// File is one input. Name is what messages call it. An inventory and a workload
// of the same Name, unless that is empty, are taken for one file.
type File = textfile.File

// Precedence says how the calculator's advice ranks among a host's settings.
type Precedence int

const (
	// FillIn uses the advice where neither the host nor nova.conf sets a value.
	FillIn Precedence = iota
	// Tuned puts the advice first.
	Tuned
	// AsConfigured leaves the advice out.
	AsConfigured
)

// Input is all that Load reads. Within each list, later files win.
type Input struct {
	Inventory []File
	Workload  []File
	NovaConf  []File
	// Only limits the workload to the requests whose labels any of these selectors names, such as cluster=prod.
	Only       []string
	Precedence Precedence
	Profile    string // one of calc.Profiles, in place of the inventory's own
	// SkipHistory lets Load pass over a long list of deleted guests. The cloud then has no history, and cannot be saved.
	SkipHistory bool
	// CephOnly lets hosts lack RAM and cores. Such a cloud answers only for Ceph, and must be AsConfigured.
	CephOnly bool
	// GuestsOnly lets the inventory be workloads too: its requests are kept, and it needs no hosts.
	GuestsOnly bool
}

// The largest cloud that Load accepts. Guests count running and requested ones.
const (
	MaxHosts  = document.MaxHosts
	MaxGuests = document.MaxGuests
)

// Load reads, merges, validates and resolves its input. An error lists every
// problem found, one to a line, each with its file and line. With no
// inventory file at all, the cloud has its nova.conf and no hosts.
func Load(in Input) (*Cloud, error) {
	if in.Profile != "" && !slices.Contains(calc.Profiles(), in.Profile) {
		return nil, diag.UnknownName("profile", in.Profile, calc.Profiles())
	}
	r := &resolver{cloud: &Cloud{Precedence: in.Precedence}, cephOnly: in.CephOnly, skipHistory: in.SkipHistory, reported: map[[2]string]bool{}}
	inventory, workload := r.readInventory(in), r.readWorkload(in)
	for _, d := range inventory {
		r.readHeader(d)
	}
	r.joinHistories(inventory)
	r.cloud.stated.Profile = cmp.Or(in.Profile, r.cloud.stated.Profile)
	r.cloud.Profile = cmp.Or(r.cloud.stated.Profile, calc.AutoProfile)
	confErr := r.readConf(confFiles(in, inventory))
	// Without one of the files, every name that it defines would be a false problem.
	if !r.unreadable && !r.problems.Full() {
		if merged, whole := document.Merge(slices.Concat(inventory, workload), &r.problems); whole {
			r.problems.Add(keepOnly(merged, in.Only))
			keepAsBooted(merged, inventory, workload)
			r.resolve(merged, in)
		}
	}
	if err := errors.Join(r.problems.Err(), confErr); err != nil {
		return nil, err
	}
	if s := r.cloud.Source; s != nil {
		if s.Only = in.Only; s.StoredGB > 0 {
			return r.cloud.WithMoreStored(r.cloud.Ceph.VolumesPool, float64(s.StoredGB)), nil
		}
	}
	return r.cloud, nil
}

// readHeader takes the single values at the top of an inventory, which all else is resolved by.
func (r *resolver) readHeader(d *document.Document) {
	var err error
	r.cloud.stated.Profile = cmp.Or(d.Profile, r.cloud.stated.Profile)
	if d.Release != "" {
		if r.cloud.Release, err = nova.ParseRelease(d.Release); err != nil {
			r.problems.Addf(d.KeyAt("release"), "release: %v", err)
		}
	}
	r.cloud.ZonePinsKnown = or(d.ZonePinsKnown, r.cloud.ZonePinsKnown)
	r.cloud.CapturedAt = cmp.Or(r.date(&d.Entry, "captured_at", d.CapturedAt), r.cloud.CapturedAt)
}

// confFiles are the nova.conf files given or, without any, the last that an inventory records.
func confFiles(in Input, inventory []*document.Document) []File {
	files := in.NovaConf
	for _, d := range inventory {
		if len(in.NovaConf) == 0 && d.NovaConf != nil {
			files = []File{{Name: "nova_conf in " + d.At().File, Data: strings.NewReader(strings.Join(d.NovaConf, "\n"))}}
		}
	}
	return files
}

func (r *resolver) readConf(files []File) (err error) {
	r.cloud.Conf, err = novaconf.Read(r.cloud.Release, files...)
	for _, mistake := range r.cloud.Conf.Mistakes {
		r.warnf("%s", mistake)
	}
	return err
}

func (r *resolver) read(file File) []*document.Document {
	before := r.problems.Len()
	read := document.Read
	if r.skipHistory {
		read = document.ReadWithoutHistory
	}
	documents := read(file.Name, file.Data, &r.problems)
	r.unreadable = r.unreadable || len(documents) == 0 && r.problems.Len() > before
	for _, d := range documents {
		if d.Version != nil && *d.Version > document.Version {
			r.problems.Addf(d.KeyAt("version"), "version %d of the format needs a newer novacalc; this one reads version %d", *d.Version, document.Version)
		}
	}
	return documents
}

func hasFile(files []File, name string) bool {
	return name != "" && slices.ContainsFunc(files, func(f File) bool { return f.Name == name })
}

func (r *resolver) readInventory(in Input) (all []*document.Document) {
	for _, file := range in.Inventory {
		documents := r.read(file)
		if len(documents) == 0 {
			r.warnf("%s is empty", file.Name)
		}
		all = append(all, documents...)
		if in.GuestsOnly {
			continue
		}
		for _, d := range documents {
			if len(d.Requests) > 0 && !hasFile(in.Workload, file.Name) {
				r.warnf("%s: requests in an inventory are not booted; give the file to place or size as the workload too", d.KeyAt("requests"))
			}
			d.Sources, d.Requests = nil, nil
		}
	}
	return all
}

func (r *resolver) readWorkload(in Input) (all []*document.Document) {
	for _, file := range in.Workload {
		before, hasRequests := r.problems.Len(), false
		for _, d := range r.read(file) {
			if keys := inventoryKeys(d); len(keys) > 0 && !hasFile(in.Inventory, file.Name) {
				r.warnf("%s: a workload's %s are not read; give the file with -i too", d.KeyAt(keys[0]), strings.Join(keys, ", "))
			}
			hasRequests = hasRequests || d.Requests != nil || d.Sources != nil
			if hasFile(in.Inventory, file.Name) { // read again, its flavors would undo the files after it
				d = &document.Document{Sources: d.Sources, Requests: d.Requests}
			}
			all = append(all, d.AsWorkload())
		}
		if !hasRequests && r.problems.Len() == before {
			r.problems.Addf(diag.Position{File: file.Name}, "the workload has no requests; list them as in \"requests: [{flavor: m1.small, count: 10}]\"")
		}
	}
	return all
}

// inventoryKeys are the keys of a document that mean nothing in a workload.
func inventoryKeys(d *document.Document) (keys []string) {
	for key, given := range map[string]bool{
		"profile": d.Profile != "", "release": d.Release != "", "nova_conf": d.NovaConf != nil, "guest": d.Guest != nil, "ceph": d.Ceph != nil,
		"hosts": len(d.Hosts) > 0, "aggregates": len(d.Aggregates) > 0,
		"projects": len(d.Projects) > 0, "quotas": d.Quotas != nil,
		"shared_pools": len(d.Pools) > 0, "zone_pins_known": d.ZonePinsKnown != nil, "rules": d.Rules != nil, "instances": len(d.Instances) > 0,
		"deleted_instances": len(d.Deleted) > 0, "history_since": d.HistorySince != "",
	} {
		if given {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// WriteSchema writes the JSON Schema of inventory and workload files.
func WriteSchema(w io.Writer) error { return document.WriteSchema(w) }

// FileKind is what a file holds.
type FileKind int

// The kinds of file.
const (
	OtherFile     FileKind = iota // also an inventory or workload with a mistake in it
	InventoryFile                 // or a part of one
	WorkloadFile                  // it has requests
)

// KindOf reads a file to tell what it holds.
func KindOf(file io.Reader) FileKind {
	var problems diag.Problems
	documents := document.Read("", file, &problems)
	switch {
	case problems.Len() > 0 || len(documents) == 0:
		return OtherFile
	case slices.ContainsFunc(documents, func(d *document.Document) bool { return d.Requests != nil || d.Sources != nil }):
		return WorkloadFile
	}
	return InventoryFile
}
