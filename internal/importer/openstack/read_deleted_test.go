package openstack_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/internal/importer/openstack"
	"github.com/novacalc/novacalc/internal/units"
)

func TestHistoryIsCompleteFromItsStart(t *testing.T) {
	now := time.Now().UTC()
	daysAgo := func(days int) string { return now.AddDate(0, 0, -days).Format(time.RFC3339) }
	// The latest change comes first. The second row was deleted long ago, and only touched since.
	past := &fakeCloud{PageSize: 3, Servers: newCloud(1, 1).Servers}
	for i, deleted := range []int{1, 900, 3, 4, 5, 6} {
		past.Servers = append(past.Servers, Server{ID: id(9, i), Name: "gone", Host: "compute-0", Keys: Object{
			"status": "DELETED", "created": daysAgo(1000), "updated": daysAgo(i + 1), "OS-SRV-USG:terminated_at": daysAgo(deleted),
		}})
	}
	for _, test := range []struct {
		name, refuse, since, warning string
		most, want                   int
	}{
		{name: "all", most: 100, want: 5, since: daysAgo(6)},
		{name: "bounded", most: 4, want: 2, since: daysAgo(3), warning: "only the last 4 deleted guests"},
		{name: "forbidden", most: 100, refuse: "deleted=true", warning: "no history is kept"},
		{name: "fails on the way", most: 100, refuse: "marker=" + id(9, 4), want: 3, since: daysAgo(4), warning: "the history starts only on"},
	} {
		cloud := newCloud(2, 4)
		cloud.Fault = faultAt("deleted=true", func(w http.ResponseWriter, r *http.Request) {
			if test.refuse != "" && strings.Contains(r.URL.RawQuery, test.refuse) {
				Refuse(w, http.StatusForbidden, "Policy does not allow it.")
				return
			}
			_ = json.NewEncoder(w).Encode(past.page(r, "servers", len(past.Servers), past.server))
		})
		client, err := connect(t, testLogin{Environ: cloud.Start(t).Environ()})
		if err != nil {
			t.Fatal(err)
		}
		got, err := importer.Import(t.Context(), importer.Options{Live: client, History: openstack.History{Period: units.Year, Most: test.most}})
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		if len(got.Instances) != 4 || len(got.Deleted) != test.want || got.HistorySince != test.since || !strings.Contains(strings.Join(got.Warnings, "\n"), test.warning) {
			t.Errorf("%s: %d guests, %d deleted since %s; %q", test.name, len(got.Instances), len(got.Deleted), got.HistorySince, got.Warnings)
		}
	}
}
