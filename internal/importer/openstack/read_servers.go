package openstack

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/units"
)

// listedServer is the little that is read of a server. A page is dropped once its records are made.
type listedServer struct {
	records.Server
	// RawHost is absent without the role to see it, and null on no host.
	RawHost        jsontext.Value `json:"OS-EXT-SRV-ATTR:host"`
	RawFlavor      jsontext.Value `json:"flavor"`
	RawImage       jsontext.Value `json:"image"` // "" for a server that boots from a volume
	SchedulerHints map[string]jsontext.Value

	RawCreated    string `json:"created"`
	RawUpdated    string `json:"updated"`
	RawLaunched   string `json:"OS-SRV-USG:launched_at"`
	RawTerminated string `json:"OS-SRV-USG:terminated_at"`
	updated       time.Time
}

func (r *reader) servers(ctx context.Context) error {
	flavors := map[string]*records.Flavor{} // by their JSON, so that identical servers share one copy
	r.bootedImages = map[string]*records.Image{}
	id := func(s *listedServer) string { return s.ID }
	// Without all_tenants an admin gets its own project's servers, and no error.
	return listPages(ctx, r.compute.at(computeServers), "servers/detail?all_tenants=1", "servers", id, func(s *listedServer) error {
		switch {
		case s.RawFlavor == nil || s.RawHost == nil && s.Status == "UNKNOWN":
			return errDownCell("server " + s.ID)
		case s.RawHost == nil:
			return fmt.Errorf("import needs the admin role to see the servers' hosts, and %s", r.who())
		}
		if err := s.read(flavors, r.bootedImages); err != nil {
			return err
		}
		s.PinKnown = r.compute.newest >= computePinnedZones
		r.set.Servers = append(r.set.Servers, new(s.Server))
		return nil
	})
}

// read fills the record from the raw values.
func (s *listedServer) read(flavors map[string]*records.Flavor, images map[string]*records.Image) error {
	if err := cmp.Or(decode(s.RawHost, &s.Host), s.readFlavor(flavors), s.readImage(images), s.readTimes()); err != nil {
		return fmt.Errorf("cannot read server %s: %w", s.ID, err)
	}
	s.readHints()
	return nil
}

// readTimes prefers terminated_at, since Nova updates a deleted row again when it cleans up or migrates its data.
func (s *listedServer) readTimes() (err error) {
	read := func(text string) (moment time.Time) {
		if text != "" && err == nil {
			moment, err = units.Date(text)
		}
		return moment
	}
	if s.Created = read(s.RawCreated); s.IsDeleted() {
		s.updated = cmp.Or(read(s.RawUpdated), s.Created)
		s.Deleted, s.NeverRan = cmp.Or(read(s.RawTerminated), s.updated), s.Host == "" && s.RawLaunched == ""
	}
	return err
}

func (s *listedServer) readFlavor(known map[string]*records.Flavor) error {
	if s.Flavor = known[string(s.RawFlavor)]; s.Flavor != nil {
		return nil
	}
	var embedded flavor
	err := decode(s.RawFlavor, &embedded)
	if embedded.VCPUs == 0 && embedded.ID != "" { // a saved reply from before microversion 2.47
		s.FlavorID = embedded.ID
		return err
	}
	s.Flavor = embedded.record()
	known[string(s.RawFlavor)] = s.Flavor
	return err
}

func (s *listedServer) readImage(known map[string]*records.Image) (err error) {
	var image struct {
		ID         string
		Properties map[string]any
	}
	if s.RawImage.Kind() == '{' {
		err = decode(s.RawImage, &image)
	}
	s.ImageID, s.BootFromVolume = image.ID, image.ID == ""
	if image.ID != "" && known[image.ID] == nil {
		known[image.ID] = imageRecord(image.ID, image.Properties)
	}
	return err
}

// readHints takes a hint to be a text or a list of texts. Users may also send other JSON, which is kept as its text.
func (s *listedServer) readHints() {
	if len(s.SchedulerHints) > 0 {
		s.Hints = map[string][]string{}
	}
	for key, hint := range s.SchedulerHints {
		var values []string
		if decode(hint, &values) != nil {
			values = []string{string(hint)}
			if text := ""; decode(hint, &text) == nil {
				values[0] = text
			}
		}
		s.Hints[key] = values
	}
}
