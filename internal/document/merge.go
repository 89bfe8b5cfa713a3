package document

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// Merge lays the sections and lists of later documents over earlier ones. In the result every host is
// listed singly, and only templates keep their count of 0.
// It reports false if a limit cut the merging short.
func Merge(documents []*Document, problems *diag.Problems) (*Document, bool) {
	m := &merger{problems: problems}
	merged := &Document{Rules: &Rules{}}
	documents = withoutStaleCeph(documents)
	for _, d := range documents {
		merged.Guest = overlay(m, merged.Guest, d.Guest)
		merged.Quotas = overlay(m, merged.Quotas, d.Quotas)
		merged.appendLists(d)
	}
	merged.Ceph = m.ceph(documents)
	merged.Hosts = m.hosts(merged.Hosts)
	merged.Aggregates = byName(m, "aggregate", merged.Aggregates)
	merged.Pools = byName(m, "shared pool", merged.Pools)
	merged.Projects = byName(m, "project", merged.Projects)
	merged.Flavors = byName(m, "flavor", merged.Flavors)
	merged.Images = byName(m, "image", merged.Images)
	merged.Groups = byName(m, "server group", merged.Groups)
	merged.Rules.Filters = byName(m, "filter", merged.Rules.Filters)
	merged.Rules.Weighers = byName(m, "weigher", merged.Rules.Weighers)
	merged.Instances = m.countedGuests(byName(m, "guest", merged.Instances))
	m.history(merged)
	return merged, !m.exhausted
}

func (d *Document) appendLists(more *Document) {
	d.Hosts = append(d.Hosts, more.Hosts...)
	d.Aggregates = append(d.Aggregates, more.Aggregates...)
	d.Pools = append(d.Pools, more.Pools...)
	d.Projects = append(d.Projects, more.Projects...)
	d.Flavors = append(d.Flavors, more.Flavors...)
	d.Images = append(d.Images, more.Images...)
	d.Groups = append(d.Groups, more.Groups...)
	d.Instances = append(d.Instances, more.Instances...)
	d.Deleted = append(d.Deleted, more.Deleted...)
	d.AcceptLoss = append(d.AcceptLoss, more.AcceptLoss...)
	d.Sources = append(d.Sources, more.Sources...)
	d.Requests = append(d.Requests, more.Requests...)
	if more.Rules != nil {
		d.Rules.Filters = append(d.Rules.Filters, more.Rules.Filters...)
		d.Rules.Weighers = append(d.Rules.Weighers, more.Rules.Weighers...)
	}
}

type merger struct {
	problems  *diag.Problems
	work      int
	exhausted bool
}

// maxMergeWork bounds the hosts that patterns are tried on, and the entries and
// keys that are copied, which a short file could otherwise multiply without end.
const maxMergeWork = 3_000_000

// countWork adds the work that an entry causes, and reports whether it is within the limit.
func (m *merger) countWork(work int, e *Entry) bool {
	if m.work += work; m.work > maxMergeWork && !m.exhausted {
		m.exhausted = true
		m.problems.Addf(e.At(), "overlays, patterns and counts change entries more than the limit of %d times", maxMergeWork)
	}
	return !m.exhausted
}

func (m *merger) listedTwice(kind, name string, second, first place) {
	m.problems.Addf(second.position(), "%s %s is listed twice; it is also on line %d", kind, diag.Quote(name), first.line)
}

// byName merges entries of different documents that have the same id or, where
// either has none, the same name. Within a document, entries may share a name only if ids tell them apart.
func byName[T any, P interface {
	*T
	mapping
}](m *merger, kind string, entries []P) []P {
	l := layoutOf(reflect.TypeFor[T]())
	nameField, idField := l.byKey["name"], l.byKey["id"]
	merged := make([]P, 0, len(entries))
	latest := make([]place, 0, len(entries)) // where each was last given
	names := make(map[string]int32, len(entries))
	var ids map[string]int32
	shared := map[string]bool{}
	for _, entry := range entries {
		name, id := nameField.text(entry), idField.text(entry)
		here := entry.entry().place
		i, known := ids[id]
		namesake, named := names[name]
		if !known && named {
			otherID := idField.text(merged[namesake])
			sameFile := latest[namesake].file == here.file
			i, known = namesake, id == "" && otherID == "" || !sameFile && (id == "" || otherID == "")
		}
		switch {
		case !known:
			i, merged, latest = int32(len(merged)), append(merged, entry), append(latest, here)
		case id == "" && shared[name]:
			m.problems.Addf(here.position(), "more than one %s is named %s; give the id of the one you mean", kind, diag.Quote(name))
		case latest[i].file == here.file && id != "":
			m.listedTwice(kind+" id", id, here, latest[i])
		case latest[i].file == here.file:
			m.listedTwice(kind, name, here, latest[i])
		case entry.entry().replaces:
			merged[i], latest[i] = replace(merged[i], entry), here
		default:
			merged[i], latest[i] = overlay[T](m, merged[i], entry), here
		}
		if id != "" {
			if ids == nil {
				ids = make(map[string]int32, len(entries))
			}
			ids[id] = i
		}
		if named && namesake != i {
			shared[name] = true
		} else if name != "" {
			names[name] = i
		}
	}
	return merged
}

// CutNumber splits web-12 into web and 12.
func CutNumber(name string) (stem string, number int64, ok bool) {
	dash := strings.LastIndexByte(name, '-')
	digits := name[dash+1:]
	if dash < 0 || digits == "" || len(digits) > 9 || digits[0] == '0' && digits != "0" ||
		strings.Trim(digits, "0123456789") != "" {
		return "", 0, false
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	return name[:dash], number, err == nil
}

// Numbered is the reverse of CutNumber.
func Numbered(stem string, number int64) string { return stem + "-" + strconv.FormatInt(number, 10) }

// countedGuests merges an entry such as web-2 with that guest of a counted
// entry web in another document, which is then split into its guests.
func (m *merger) countedGuests(entries []*Instance) []*Instance {
	counted := map[string]int{}
	for i, entry := range entries {
		if entry.Count != nil && *entry.Count > 1 && entry.Name != "" {
			counted[entry.Name] = i
		}
	}
	if len(counted) == 0 {
		return entries
	}
	split, size := map[int][]*Instance{}, int64(0)
	for i, single := range entries {
		stem, number, _ := CutNumber(single.Name)
		j, found := counted[stem]
		if !found || single.Count != nil && *single.Count != 1 || number < 1 || number > *entries[j].Count {
			continue
		}
		if single.file == entries[j].file {
			if single.ID == "" {
				m.listedTwice("guest", single.Name, single.place, entries[j].place)
			}
			continue
		}
		if split[j] == nil {
			if size += *entries[j].Count; size > maxListLength {
				m.problems.Addf(single.At(), "changing one guest of %s lists more than the limit of %d singly", diag.Quote(stem), maxListLength)
				return entries
			}
			split[j] = entries[j].expand()
		}
		if member := &split[j][number-1]; i > j {
			*member, split[i] = overlay(m, *member, single), []*Instance{}
		} else {
			*member, split[i] = overlay(m, single, *member), []*Instance{}
		}
	}
	var merged []*Instance
	for i, entry := range entries {
		if members, replaced := split[i]; replaced {
			merged = append(merged, members...)
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}

// expand gives an entry for each guest of a counted one.
func (e *Instance) expand() []*Instance {
	members := make([]*Instance, *e.Count)
	for i := range members {
		members[i] = new(*e)
		members[i].Name, members[i].Count = Numbered(e.Name, int64(i+1)), nil
	}
	return members
}
