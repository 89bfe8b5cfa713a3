package inventory

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

func loadHistory(t *testing.T, skip bool, texts ...string) *Cloud {
	t.Helper()
	in := Input{SkipHistory: skip}
	for i, text := range texts {
		in.Inventory = append(in.Inventory, File{Name: fmt.Sprint(i), Data: strings.NewReader(text)})
	}
	cloud, err := Load(in)
	if err != nil {
		t.Fatal(err)
	}
	return cloud
}

const historyHosts = "hosts: [{name: h, count: 2, ram_gb: 64, cores: 8}]\n"

func deletedGuest(id, host, day string) string {
	return fmt.Sprintf("  - {id: %s, host: %s, flavor: m1.small, created: 2025-01-01, deleted: %s}\n", id, host, day)
}

func TestMergedImportsJoinTheirHistories(t *testing.T) {
	march := historyHosts + "captured_at: 2026-03-01\nhistory_since: 2026-01-01\ninstances: [{id: c, host: h-0, flavor: m1.small}]\ndeleted_instances:\n" +
		deletedGuest("a", "h-0", "2026-01-05") + deletedGuest("b", "h-1", "2026-02-20")
	for since, want := range map[string]string{"2026-02-01": "2026-01-01", "2026-04-01": "2026-04-01"} {
		cloud := loadHistory(t, false, march, historyHosts+"captured_at: 2026-05-01\nhistory_since: "+since+"\ndeleted_instances:\n"+
			deletedGuest("b", "h-1", "2026-02-20")+deletedGuest("c", "h-0", "2026-04-02"))
		part, err := cloud.Within("h-0")
		if err != nil {
			t.Fatal(err)
		}
		from, until := part.HistorySpan()
		if from.Format(time.DateOnly) != want || until.Month() != time.May || len(cloud.Instances) != 0 || len(part.Deleted) != 2 || len(part.Whole().Deleted) != 3 {
			t.Errorf("since %s: from %s to %s, with %d guests and %v", since, from, until, len(cloud.Instances), cloud.Deleted)
		}
	}
}

func TestALongHistoryIsSkippedAndNeverLost(t *testing.T) {
	text := historyHosts + "instances: [{name: up, host: h-0, flavor: m1.small, created: 2025-06-01}]\ndeleted_instances:\n"
	for i := range 900 {
		text += deletedGuest(fmt.Sprint("id-", i), "gone", "2026-01-05")
	}
	for _, write := range []func(*Cloud, io.Writer) error{(*Cloud).WriteYAML, (*Cloud).WriteJSON} {
		var saved strings.Builder
		if err := write(loadHistory(t, false, text), &saved); err != nil {
			t.Fatal(err)
		}
		if whole := loadHistory(t, false, saved.String()); len(whole.Deleted) != 900 || whole.Instances[0].Created.Month() != time.June {
			t.Errorf("%d deleted guests and %v are read back", len(whole.Deleted), whole.Instances)
		}
		if skipped := loadHistory(t, true, saved.String()); len(skipped.Deleted) != 0 || len(skipped.Instances) != 1 || write(skipped, io.Discard) == nil {
			t.Errorf("%d deleted guests are read, or the cloud is saved without them", len(skipped.Deleted))
		}
		if merged := loadHistory(t, true, "instances: [{id: id-7, host: h-0, flavor: m1.small}]", saved.String()); len(merged.Instances) != 1 {
			t.Errorf("a deleted guest runs: %v", merged.Instances)
		}
	}
}
