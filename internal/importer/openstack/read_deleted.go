package openstack

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/units"
)

// History bounds the deleted guests that are read, of which a cloud may keep millions.
type History struct {
	Period time.Duration // 0: none are read
	Most   int           // the latest so many
}

var errEnough = errors.New("enough deleted guests are read")

// deletedServers reads the latest changes first, so wherever it stops, the record is complete from there on.
// The inventory is whole without it, so a failure is only a warning.
func (r *reader) deletedServers(ctx context.Context) error {
	if r.history.Period <= 0 {
		return nil
	}
	running := make(map[string]bool, len(r.set.Servers))
	for _, s := range r.set.Servers {
		running[s.ID] = true
	}
	now := r.set.CapturedAt
	r.set.DeletedSince = now.Add(-r.history.Period).Truncate(time.Second)
	path := "servers/detail?all_tenants=1&deleted=true&sort_key=updated_at&sort_dir=desc&changes-since=" +
		url.QueryEscape(r.set.DeletedSince.UTC().Format(time.RFC3339))
	flavors, images := map[string]*records.Flavor{}, map[string]*records.Image{}
	reached, count := now, 0
	err := listPages(ctx, r.compute.at(computeServers), path, "servers", func(s *listedServer) string { return s.ID }, func(s *listedServer) error {
		// Where its policy forbids a filter, Nova ignores it and lists running guests too.
		if running[s.ID] || !s.IsDeleted() {
			return nil
		}
		if count++; count > r.history.Most {
			return errEnough
		}
		if err := s.read(flavors, images); err != nil {
			return err
		}
		reached, r.set.Servers = s.updated, append(r.set.Servers, new(s.Server))
		return nil
	})
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	r.set.DeletedSince = reached.Add(time.Second) // others of the same second may be unread
	switch day := reached.UTC().Format(time.DateOnly); {
	case errors.Is(err, errEnough):
		r.set.Warnf("the history has only the last %s, since %s; a period given with --history reads up to %d",
			units.Count(r.history.Most, "deleted guest"), day, MostDeleted)
	case count == 0:
		r.set.Warnf("no history is kept, since the deleted guests cannot be read: %v; --history 0 does not ask for them", err)
	default:
		r.set.Warnf("the history starts only on %s, since earlier deleted guests cannot be read: %v", day, err)
	}
	return nil
}

// MostDeleted is well within what an inventory can hold.
const MostDeleted = 500_000

// Reader reads saved replies of Nova's servers/detail, which alone of the saved lists have every date and size.
func Reader(into *records.Set) records.Reader {
	flavors, images := map[string]*records.Flavor{}, map[string]*records.Image{}
	return records.Reader{Object: func(reply *records.Object) (bool, error) {
		var page struct{ Servers []jsontext.Value }
		if isList := reply.Has("servers") && reply.Decode(&page) == nil; !isList {
			return false, nil
		}
		if len(page.Servers) == 0 { // the page after a full one, of either list
			into.ServerPages.Add(false)
			into.DeletedPages.Add(false)
		}
		deleted := false
		for _, text := range page.Servers {
			var s listedServer
			if err := decode(text, &s); err != nil || s.ID == "" || s.RawFlavor == nil || s.RawHost == nil {
				return true, reply.At.Problemf("the servers lack an id, a flavor or a host").WithFix("save the reply to GET /servers/detail as an admin")
			}
			if err := s.read(flavors, images); err != nil {
				return true, reply.At.Problemf("%v", err)
			}
			s.At, deleted = reply.At, deleted || s.IsDeleted()
			into.Servers = append(into.Servers, new(s.Server))
		}
		if deleted {
			into.DeletedPages.Add(reply.Has("servers_links"))
		} else {
			into.ServerPages.Add(reply.Has("servers_links"))
		}
		return true, nil
	}}
}
