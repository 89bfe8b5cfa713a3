package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/internal/document"
)

// Difference is one way in which two inventories differ, and the entries that it holds for.
type Difference struct {
	// Kind is host, aggregate, flavor, project, image, server_group, shared_pool, pool, osd, bucket,
	// crush_rule or, with no Names, cloud, ceph or nova_conf.
	Kind   string `json:"kind"`
	Change string `json:"change"` // added, removed or changed
	Key    string `json:"key"`    // what changed, as in labels.tier
	// Before and After are nil where the key is not set. Of a list of names they hold only those that the other lacks.
	Before any      `json:"before"`
	After  any      `json:"after"`
	Names  []string `json:"names"`
}

// Differences compares all that two inventories would save, but for their guests and for readings that change by the hour.
func Differences(before, after *Cloud) []Difference {
	var found []Difference
	places := map[string]int{}
	note := func(name string, d Difference) {
		same := fmt.Sprintf("%q", []any{d.Kind, d.Change, d.Key, d.Before, d.After})
		if _, seen := places[same]; !seen {
			places[same], found = len(found), append(found, d)
		}
		if name != "" {
			found[places[same]].Names = append(found[places[same]].Names, name)
		}
	}
	earlier := before.sections(after)
	for i, later := range after.sections(after) {
		earlier[i].compare(later, note)
	}
	return found
}

// section is one kind of entry, each as JSON.
type section struct {
	kind  string
	names []string
	texts map[string]string
}

func sectionOf[T any](kind string, entries []T, identify func(T) (name, id string)) section {
	s := section{kind: kind, texts: make(map[string]string, len(entries))}
	uses := map[string]int{}
	for _, entry := range entries {
		name, _ := identify(entry)
		uses[name]++
	}
	for _, entry := range entries {
		name, id := identify(entry)
		if uses[name] > 1 {
			name = cmp.Or(id, name)
		}
		s.names, s.texts[name] = append(s.names, name), document.Text(entry)
	}
	return s
}

// sections calls projects as the later inventory does.
func (c *Cloud) sections(later *Cloud) []section {
	d, ceph := c.document(), c.cephEntry()
	for i, h := range slices.Concat(c.Hosts, c.Templates) {
		h.stateInFull(d.Hosts[i])
	}
	d.Flavors = nil
	for _, f := range c.Flavors { // a built-in one too, which a file may start to change
		entry := f.entry()
		entry.Private, entry.Projects = &f.Private, nil
		for _, project := range f.Projects {
			entry.Projects = append(entry.Projects, c.LaterRef(project, later))
		}
		d.Flavors = append(d.Flavors, entry)
	}
	refs := map[*document.Project]string{}
	for i, e := range d.Projects {
		refs[e] = c.LaterRef(c.Projects[i].Ref, later)
	}
	pools, m := ceph.Pools, or(ceph.Map, document.CephMap{})
	ceph.Pools, ceph.Map = nil, &document.CephMap{FSID: m.FSID, Release: m.Release, Flags: m.Flags, StretchMode: m.StretchMode, Tunables: m.Tunables}
	single := func(kind string, entry any) section {
		return section{kind, []string{""}, map[string]string{"": document.Text(entry)}}
	}
	return []section{
		sectionOf("host", d.Hosts, func(e *document.Host) (string, string) { return e.Name, "" }),
		single("nova_conf", optionsOf(d.NovaConf)),
		single("cloud", &document.Document{
			Profile: c.Profile, Release: d.Release, ZonePinsKnown: d.ZonePinsKnown, Guest: d.Guest, Rules: d.Rules, AcceptLoss: d.AcceptLoss, Quotas: d.Quotas,
		}),
		single("ceph", ceph),
		sectionOf("pool", pools, func(e *document.CephPool) (string, string) { return e.Name, "" }),
		sectionOf("osd", m.OSDs, func(e *document.OSD) (string, string) { return fmt.Sprint("osd.", *e.ID), "" }),
		sectionOf("crush_rule", m.Rules, func(e *document.CrushRule) (string, string) { return e.Name, "" }),
		sectionOf("bucket", m.Buckets, func(e *document.CrushBucket) (string, string) { return e.Name, "" }),
		sectionOf("aggregate", d.Aggregates, func(e *document.Aggregate) (string, string) { return e.Name, "" }),
		sectionOf("shared_pool", d.Pools, func(e *document.SharedPool) (string, string) { return e.Name, "" }),
		sectionOf("project", d.Projects, func(e *document.Project) (string, string) { return refs[e], e.ID }),
		sectionOf("flavor", d.Flavors, func(e *document.Flavor) (string, string) { return e.Name, "" }),
		sectionOf("server_group", d.Groups, func(e *document.Group) (string, string) { return e.Name, e.ID }),
		sectionOf("image", d.Images, func(e *document.Image) (string, string) { return e.Name, e.ID }),
	}
}

// stateInFull gives the entry the values that the host runs with, so that a default equals the same value written out.
func (h *Host) stateInFull(e *document.Host) {
	s := &h.Settings
	e.RAMGB, e.MemoryMB, e.Enabled, e.Up = nil, &h.MemoryMB, &h.Enabled, &h.Up
	e.ReservedMemoryMB, e.ReservedCPUs, e.ReservedDiskMB = &s.ReservedMemoryMB.Value, &s.ReservedCPUs.Value, &s.ReservedDiskMB.Value
	e.CPURatio, e.RAMRatio, e.DiskRatio = &s.CPURatio.Value, &s.RAMRatio.Value, &s.DiskRatio.Value
	e.OSDsDown, e.Metrics, e.IOOps, e.FailedBuilds = new(int64(h.OSDsDown)), nil, nil, nil
	if e.Storage = "local"; h.OnCeph {
		e.Storage, e.DiskGB = "ceph", nil // the pool's size, as the host last saw it
	}
}

func optionsOf(lines []string) map[string]string {
	options, section := map[string]string{}, ""
	for _, line := range lines {
		if name, value, found := strings.Cut(line, " = "); found {
			options[section+name] = strings.TrimSpace(options[section+name] + " " + value)
		} else {
			section = strings.TrimPrefix(strings.Trim(line, "[]")+".", "DEFAULT.")
		}
	}
	return options
}

func (s section) compare(later section, note func(name string, d Difference)) {
	for _, name := range later.names {
		if s.texts[name] == "" {
			note(name, Difference{Kind: s.kind, Change: "added"})
		}
	}
	for _, name := range s.names {
		if later.texts[name] == "" {
			note(name, Difference{Kind: s.kind, Change: "removed"})
		}
	}
	for _, name := range later.names {
		if s.texts[name] == "" || s.texts[name] == later.texts[name] {
			continue
		}
		before, after := valuesOf(s.texts[name]), valuesOf(later.texts[name])
		keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if was, is, differ := contrast(before[key], after[key]); differ && !slices.Contains(readings, key) {
				note(name, Difference{Kind: s.kind, Change: "changed", Key: key, Before: was, After: is})
			}
		}
	}
}

// readings are Ceph's keys that follow the data stored.
var readings = []string{"stored_gb", "added_gb", "used_gb", "max_avail_gb"}

// valuesOf flattens an entry to its scalars and its lists of names, under keys such as numa.0.memory_mb.
func valuesOf(text string) map[string]any {
	values := map[string]any{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			var names []string
			for i, inner := range value {
				if name, isName := inner.(string); isName {
					names = append(names, name)
				} else {
					walk(path+"."+strconv.Itoa(i), inner)
				}
			}
			if names != nil {
				values[path[1:]] = names
			}
		default:
			values[path[1:]] = value
		}
	}
	var entry map[string]any
	_ = json.Unmarshal([]byte(text), &entry) // document.Text wrote it
	walk("", entry)
	return values
}

// contrast cuts two lists of names down to what each has alone.
func contrast(before, after any) (was, is any, differ bool) {
	earlier, wasList := before.([]string)
	later, isList := after.([]string)
	if !wasList && !isList {
		return before, after, before != after
	}
	only := func(names, others []string) []string {
		in := setOf(others)
		return slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return in[name] })
	}
	lost, gained := only(earlier, later), only(later, earlier)
	return lost, gained, len(lost)+len(gained) > 0
}
