//go:build lab

package golden

import (
	"bufio"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/golden/lab"
)

// idleLabServers asks Nova itself for each server's id, and for "name status" in order of name.
func idleLabServers(t *testing.T, l *lab.Lab) (ids map[string]string, states []string) {
	var reply struct {
		Servers []struct{ ID, Name, Status string }
	}
	if err := json.Unmarshal(l.API(t, "nova", "GET", "/servers/detail?all_tenants=1", ""), &reply); err != nil {
		t.Fatal(err)
	}
	ids = map[string]string{}
	for _, server := range reply.Servers {
		ids[server.Name] = server.ID
		if strings.HasPrefix(server.Name, "novacalc-worker-") {
			server.Name = "worker"
		}
		states = append(states, server.Name+" "+server.Status)
	}
	slices.Sort(states)
	return ids, states
}

func TestLabIdle(t *testing.T) {
	// Nova is told not to offload by itself, so that novacalc must ask.
	l := lab.Start(t, "testdata/lab_idle.yaml", "shelved_offload_time=-1")
	u := idleUser{T: t, dir: t.TempDir(), env: l.Env(t, "admin")}
	ids, atStart := idleLabServers(t, l)
	expectStates := func(want ...string) {
		t.Helper()
		_, states := idleLabServers(t, l)
		u.expect(states, want...)
	}
	const ana = "Ana's (old) test"

	u.run(0, "", "idle", "poll", "--interval", "1s", "--count", "2", "polled")
	polled := u.ask(0, "classify", "polled").Guests
	for _, guest := range polled {
		if len(polled) != len(ids) || guest.ID != ids[guest.Name] || guest.Samples == 0 || guest.Status != "unknown" {
			t.Errorf("of %d guests polled, one is %+v", len(polled), guest)
		}
	}
	member := idleUser{T: t, dir: u.dir, env: l.Env(t, "demo")}
	if _, stderr := member.run(2, "", "idle", "poll", "--count", "1", "polled"); !strings.Contains(stderr, "need the admin role") {
		t.Errorf("a member is told: %s", stderr)
	}

	// This inventory has no ids, and knows of neither the lock nor the tag.
	inventory, _ := filepath.Abs("testdata/lab_idle.yaml")
	l.API(t, "nova", "POST", "/servers/"+ids["locked"]+"/action", `{"lock": null}`)
	l.API(t, "nova", "PUT", "/servers/"+ids["tagged"]+"/tags", `{"tags": ["keep"]}`)
	u.writeWeek("forgotten", "shop-standby", ana, "tagged", "locked")
	reclaim := func(more ...string) []string {
		return append([]string{"reclaim", "-i", inventory, "samples.csv", "--protect-project", "shop", "--protect-tag", "keep", "--apply", "--yes"}, more...)
	}
	workers := []string{"--backfill", "m1.medium", "--network", "none", "--image"}
	u.run(2, "", append([]string{"idle"}, reclaim(append(workers, "no-such-image")...)...)...)
	expectStates(atStart...)

	// With all four shelved, four workers would fit; with the two that may be, three.
	u.expect(u.ask(0, reclaim(append(workers, "debian12")...)...).results(), "shelve forgotten done", "shelve "+ana+" done",
		"shelve tagged skipped its tag keep is protected", "shelve locked skipped it is locked",
		"boot worker done", "boot worker done", "boot worker done")
	expectStates(ana+" SHELVED_OFFLOADED", "forgotten SHELVED_OFFLOADED", "locked ACTIVE", "shop-standby ACTIVE", "tagged ACTIVE",
		"web ACTIVE", "worker ACTIVE", "worker ACTIVE", "worker ACTIVE")
	idleExpectNoRoom(t, l, 4096)
	u.ask(0, "restore", "--apply", "--yes")
	expectStates(atStart...)

	u.expect(u.ask(0, reclaim("--action", "suspend", "--max", "1")...).results(), "suspend forgotten done")
	idleExpectNoRoom(t, l, 8192)
	u.expect(u.ask(0, reclaim("--max", "1")...).results(), "shelve forgotten skipped it is now suspended")
	u.expect(u.ask(0, "restore", "--apply", "--yes").results(), "wake forgotten done")

	idleKillAfterFirstGuest(t, u, append([]string{"idle"}, reclaim(append(workers, "debian12")...)...))
	u.ask(0, "restore", "--apply", "--yes")
	expectStates(atStart...)
}

// idleExpectNoRoom asks Placement.
func idleExpectNoRoom(t *testing.T, l *lab.Lab, ramMB int) {
	t.Helper()
	var reply struct {
		Requests *[]any `json:"allocation_requests"`
	}
	body := l.API(t, "placement", "GET", fmt.Sprintf("/allocation_candidates?resources=MEMORY_MB:%d", ramMB), "")
	if err := json.Unmarshal(body, &reply); err != nil || reply.Requests == nil || len(*reply.Requests) > 0 {
		t.Errorf("Placement should have no room for %d MiB: %s", ramMB, body)
	}
}

func idleKillAfterFirstGuest(t *testing.T, u idleUser, args []string) {
	command := u.command(args...)
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	for lines.Scan() && lines.Text() != "shelve forgotten: done" {
		t.Log(lines.Text())
	}
	_ = command.Process.Kill()
	if _ = command.Wait(); command.ProcessState.Exited() {
		t.Fatalf("it ended by itself: %v", command.ProcessState)
	}
}
