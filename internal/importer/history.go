package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/units"
)

// setDeletedApart leaves in Servers only the guests that exist. Nova never uses an id
// again, so a guest that any list calls deleted is gone, whatever an older list says.
func (b *builder) setDeletedApart() {
	gone := map[string]bool{}
	for _, list := range []*[]*records.Server{&b.Servers, &b.files.Servers} {
		*list = slices.DeleteFunc(*list, func(s *records.Server) bool {
			if s.IsDeleted() && s.ID != "" {
				gone[s.ID] = gone[s.ID] || !s.IsSoftDeleted() // that one may have been restored
				b.deleted = append(b.deleted, s)
			}
			return s.IsDeleted()
		})
	}
	isGone := func(s *records.Server) bool { return gone[s.ID] }
	b.Servers, b.files.Servers = slices.DeleteFunc(b.Servers, isGone), slices.DeleteFunc(b.files.Servers, isGone)
	for _, group := range b.Groups {
		group.Members = slices.DeleteFunc(group.Members, func(id string) bool { return gone[id] })
	}
	listed := b.deleted
	b.deleted = nil
	merge(b, &b.deleted, listed, func(s *records.Server) identity { return identity{s.ID, s.Name, s.At} })
}

// checkHistory says why the deleted guests make no history. One with guests missing would show growth that never was.
func (b *builder) checkHistory() error {
	lacks := func(servers []*records.Server, has func(*records.Server) bool) (file string, found bool) {
		i := slices.IndexFunc(servers, func(s *records.Server) bool { return !has(s) })
		if i < 0 {
			return "", false
		}
		return cmp.Or(servers[i].At.File, "the live cloud"), true
	}
	problem := func(file, cause, fix string) error {
		return diag.Position{File: file}.Problemf("%s, so no history is kept", cause).WithFix(fix)
	}
	if file, found := lacks(b.deleted, func(s *records.Server) bool { return s.IsSoftDeleted() || !s.Created.IsZero() && !s.Deleted.IsZero() }); found {
		return problem(file, "the list does not say when each guest was created and deleted",
			"the client has no column for the deletion: import the live cloud, or save Nova's own replies with `"+records.DeletedList+"`")
	}
	if file, found := lacks(b.Servers, func(s *records.Server) bool { return !s.Created.IsZero() || s.ID == "" }); found {
		return problem(file, "the list does not say when the running guests were created", "save `"+records.ServerProjects+"`")
	}
	switch file := b.deleted[0].At.File; {
	case file == "":
	case len(b.Servers) == 0 && len(b.files.Empty) == 0:
		return problem(file, "the deleted guests come without the running ones", "add `"+records.ServerProjects+"` and the lists of hosts and flavors")
	case b.files.ServerPages.IsCutOff():
		return problem(file, "a page of the running guests is missing", "add the other pages")
	case b.files.DeletedPages.IsCutOff() || b.files.DeletedPages.Read == 0 && len(b.deleted) == defaultPage:
		return problem(file, "the list of deleted guests seems cut off at a page's end", "add the other pages, or save `"+records.DeletedList+"`, with --limit -1 for client 6.0 and older")
	}
	return nil
}

// addHistory writes the guests that held room and were deleted in the period that the record covers.
func (b *builder) addHistory() {
	if len(b.deleted) == 0 {
		return
	}
	if err := b.checkHistory(); err != nil {
		b.Warnf("%v", err)
		return
	}
	past, since := b.pastGuests()
	if len(past) == 0 {
		return
	}
	b.doc.HistorySince = timeText(since)
	for _, s := range past {
		entry := &document.DeletedInstance{
			Name: s.Name, ID: s.ID, Host: s.Host, Created: timeText(s.Created), Deleted: timeText(s.Deleted),
			Spec: document.Spec{
				Flavor: b.flavorRef(s.Flavor), Project: b.project(s.ProjectID), Image: b.imageRefs[cmp.Or(s.ImageID, s.ImageName)],
				BootFromVolume: records.UnlessZero(s.BootFromVolume),
			},
		}
		if h := b.hostOf(s); h != nil {
			entry.Host = h.Name
		}
		if b.zones[s.PinnedZone] {
			entry.Zone = s.PinnedZone
		}
		b.doc.Deleted = append(b.doc.Deleted, entry)
	}
}

// pastGuests gives the history in order of deletion, and the time from which it is complete.
func (b *builder) pastGuests() (past []*records.Server, since time.Time) {
	slices.SortFunc(b.deleted, func(x, y *records.Server) int { return cmp.Or(x.Deleted.Compare(y.Deleted), cmp.Compare(x.ID, y.ID)) })
	var soft, neverRan []string
	var unsized []*records.Server
	bareMetal := b.bareMetalServices()
	for _, s := range b.deleted {
		if s.IsSoftDeleted() {
			soft = append(soft, s.Name)
			continue
		}
		if s.Deleted.Before(b.DeletedSince) { // listed since its row was changed later
			continue
		}
		// Nothing is known of the time before the first deletion: nova-manage db archive_deleted_rows may have emptied it.
		switch since = cmp.Or(since, s.Deleted); {
		case s.Host != "" && bareMetal[s.Host]:
		case s.NeverRan:
			neverRan = append(neverRan, s.Name)
		case s.Flavor == nil || s.Flavor.VCPUs < 1 || s.Flavor.RAMMB < 1:
			unsized = append(unsized, s)
		default:
			if s.Deleted.Before(s.Created) { // the API's clock and the host's differ
				s.Deleted = s.Created
			}
			past = append(past, s)
		}
	}
	b.warnOf("soft-deleted guests are not listed, though they keep their room until Nova reclaims them", soft, "")
	b.warnOf("the history leaves out deleted guests that never had a host, such as boots that Nova refused", neverRan, "")
	if len(unsized) == 0 {
		return past, since
	}
	effect := "so they are left out"
	if 50*len(unsized) > len(past) { // enough to pass for growth
		since = unsized[len(unsized)-1].Deleted
		past = slices.DeleteFunc(past, func(s *records.Server) bool { return s.Deleted.Before(since) })
		effect = "so the history starts only on " + since.UTC().Format(time.DateOnly)
	}
	names := make([]string, len(unsized))
	for i, s := range unsized {
		names[i] = cmp.Or(s.FlavorName, s.FlavorID, "no name")
	}
	b.warnOf(fmt.Sprintf("the flavor of %s is not listed, %s", units.Count(len(unsized), "deleted guest"), effect),
		slices.Compact(slices.Sorted(slices.Values(names))), "save `"+records.DeletedList+"`")
	return past, since
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
