package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/inventory"
)

// labHistory adds to the lab's hosts and flavors what it printed after six guests were deleted.
func labHistory(t *testing.T, names ...string) texts {
	t.Helper()
	files := dumps(t, "hypervisor-list.json")
	for _, name := range append(names, "flavor-list.csv") {
		data, err := os.ReadFile(filepath.Join("testdata/history", name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(data)
	}
	return files
}

func importHistory(t *testing.T, files texts) (cloud *inventory.Cloud, past []string, notes string) {
	t.Helper()
	yaml, notes := mustImport(t, files.open())
	cloud, err := inventory.Load(inventory.Input{Inventory: texts{"cloud.yaml": yaml}.open(), Precedence: inventory.AsConfigured})
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range cloud.Deleted {
		past = append(past, strings.Join([]string{g.Name, g.Host, g.Flavor.Name, g.Created.Format(time.TimeOnly), g.Deleted.Format(time.TimeOnly)}, " "))
	}
	return cloud, past, notes
}

func TestHistoryOfTheLab(t *testing.T) {
	want := []string{
		"legacy hci-2 legacy.medium 15:58:17 15:59:17", // its flavor is deleted too
		"last-year  m1.large 15:58:23 15:59:18",        // shelved
		"runner-a-1 hci-4 m1.xlarge 15:58:27 15:59:18",
		"web-a-1 hci-0 m1.medium 15:57:49 15:59:19",
		"train-1 gpu-0 gpu.small 15:58:56 15:59:19",
	}
	for _, name := range []string{"nova-list-deleted.txt", "servers-detail-deleted.json", "debug-deleted.json server-list-deleted.csv"} {
		cloud, past, notes := importHistory(t, labHistory(t, append(strings.Fields(name), "server-list-created.json")...))
		if diff := cmp.Diff(want, past); diff != "" {
			t.Fatalf("%s: %s", name, diff)
		}
		legacy, since := cloud.Deleted[0], cloud.HistorySince.Format(time.TimeOnly)
		if len(cloud.Instances) != 34 || cloud.Instances[0].Created.IsZero() || legacy.Flavor.RAMMB != 6144 || legacy.BootFromVolume ||
			since != "15:59:17" || !strings.Contains(notes, "that Nova refused: too-big") {
			t.Errorf("%s: %d guests, %+v since %s\n%s", name, len(cloud.Instances), legacy.Flavor, since, notes)
		}
	}
}

func TestTheClientsDeletedListNamesTheRightCommand(t *testing.T) {
	for _, form := range []string{"txt", "csv", "json"} {
		name := "server-list-deleted." + form
		cloud, past, notes := importHistory(t, labHistory(t, "server-list-created.json", name))
		if len(past) > 0 || len(cloud.Instances) != 34 || !strings.Contains(notes, name+": the list does not say when") || !strings.Contains(notes, records.DeletedList) {
			t.Errorf("%s: %d guests and %v\n%s", name, len(cloud.Instances), past, notes)
		}
		if _, _, err := imported(texts{name: labHistory(t, name)[name]}.open(), &records.Set{}); err == nil || !strings.Contains(err.Error(), records.DeletedList) {
			t.Errorf("%s alone: %v", name, err)
		}
	}
}

func TestUntidyHistories(t *testing.T) {
	const (
		running = "ID,Name,Status,Host,Flavor,Created At\n1,a,ACTIVE,hci-0,db,2025-01-01\n2,b,ACTIVE,hci-0,db,2025-01-02\n"
		header  = "ID,Name,Status,Host,Flavor,Created At,Deleted At\n"
		c       = "3,c,DELETED,hci-9,db,2025-01-01 01:00,2025-02-01 02:00\n"
	)
	for _, test := range []struct {
		name, running, deleted, past, note string
		guests                             int
	}{
		{"a host that is gone", running, header + c, "c hci-9 db 01:00:00 02:00:00", "", 2},
		{"deleted between the two lists", running, header + "2,b,DELETED,hci-0,db,2025-01-02,2025-03-01\n", "b hci-0 db 00:00:00 00:00:00", "", 1},
		{"soft-deleted", running, header + "4,d,SOFT_DELETED,hci-0,db,2025-01-02,\n", "", "until Nova reclaims them: d", 2},
		{"clocks differ", running, header + "4,d,DELETED,hci-0,db,2025-01-02 10:00:05,2025-01-02 10:00:03\n", "d hci-0 db 10:00:05 10:00:05", "", 2},
		{"an unknown flavor", running, header + "5,e,DELETED,hci-0,db,2024-01-01,2024-02-01\n4,d,DELETED,hci-0,old,2024-01-01,2025-01-15\n" + c,
			"c hci-9 db 01:00:00 02:00:00", "starts only on 2025-01-15: old", 2},
		{"undated running guests", "ID,Name,Status,Host,Flavor\n1,a,ACTIVE,hci-0,db\n", header + c, "", "when the running guests were created", 1},
		{"one page of several", running, `{"servers_links": [{"rel": "next"}], "servers": [{"id": "3", "status": "DELETED", "flavor": {"id": "1"},
			"OS-EXT-SRV-ATTR:host": "hci-0", "created": "2025-01-01T00:00:00Z", "updated": "2025-01-02T00:00:00Z"}]}`, "", "cut off", 2},
	} {
		cloud, past, notes := importHistory(t, labHistory(t).with("running", test.running).with("deleted", test.deleted))
		if got := strings.Join(past, ", "); got != test.past || len(cloud.Instances) != test.guests || !strings.Contains(notes, test.note) {
			t.Errorf("%s: %d guests and %q\n%s", test.name, len(cloud.Instances), got, notes)
		}
	}
}
