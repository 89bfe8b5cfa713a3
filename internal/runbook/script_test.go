package runbook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	start = "exec sh plan.sh"
	// threeHosts take three batches. Guests move live and cold, and some twice.
	threeHosts = `
ceph: {mons: [hci-0, hci-1, hci-2]}
hosts:
  - {name: hci-0, ram_gb: 64, cores: 16, osds: 1}
  - {name: hci-1, ram_gb: 64, cores: 16, osds: 1}
  - {name: hci-2, ram_gb: 64, cores: 16, osds: 1}
instances:
  - {name: web, id: 6f1c0000-0000-4000-8000-000000000001, host: hci-0, flavor: m1.small}
  - {name: archive, host: hci-1, flavor: m1.small, status: shutoff}
  - {name: db, host: hci-2, flavor: m1.small}
`
)

// crowd has eight guests on a, and so many more on a host that takes no part.
func crowd(others int) string {
	text := "hosts: [{name: a, ram_gb: 64, cores: 16}, {name: b, ram_gb: 64, cores: 16}, {name: far, ram_gb: 4096, cores: 999, enabled: false}]\ninstances:\n"
	for i := range 8 + others {
		text += fmt.Sprintf("  - {name: vm-%d, host: %s, flavor: m1.tiny}\n", i, either(i < 8, "a", "far"))
	}
	return text
}

func TestRollAsksCephAroundEachBatch(t *testing.T) {
	b := newBench(t, threeHosts, "roll")
	b.expect(start+" check", 0, "batch 1 can start")
	if len(b.changes) > 0 {
		t.Fatalf("check made the changes %q", b.changes)
	}
	b.pgs = "active+clean+scrubbing+deep"
	b.expect(start, 0, "moving web from hci-0 to ", "every batch is done")
	b.rolled()
	calls := strings.Join(b.calls, "\n")
	for i := range 3 {
		rest := calls
		for _, step := range strings.Split(strings.ReplaceAll("--disable,ceph status,osd ok-to-stop N,mon ok-to-stop hci-N,osd set-group noout hci-N,"+
			"patch halt hci-N,osd unset-group noout hci-N,ceph status,--enable -- hci-N", "N", fmt.Sprint(i)), ",") {
			var found bool
			if _, rest, found = strings.Cut(rest, step); !found {
				t.Fatalf("%s is missing or out of order in\n%s", step, calls)
			}
		}
	}
	changes := len(b.changes)
	if b.expect(start, 0, "batch 3 is done already"); len(b.changes) > changes {
		t.Errorf("a second run made the changes %q", b.changes[changes:])
	}
}

// killAtEveryCall kills each run at the first point where none was killed yet: before and after each call that changes
// something, and at one read in each state of the world and of the script's notes, as the other reads leave the same.
func killAtEveryCall(b *bench) {
	killed := map[string]bool{}
	distinct := func(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }
	changing := regexp.MustCompile(`service set|server migrate |resize confirm|set-group|^patch \w+`)
	killOnce := func(when, call string) bool {
		notes, _ := os.ReadFile(filepath.Join(b.dir, "plan.sh.progress"))
		key := fmt.Sprint(when, changing.FindString(call), distinct(b.changes), distinct(strings.Split(string(notes), "\n")))
		if killed[key] {
			return false
		}
		killed[key] = true
		b.kill()
		return true
	}
	changes := 0
	b.before = func(call string) bool { changes = len(b.changes); return !killOnce("before", call) }
	b.after = func(call string) { _ = len(b.changes) > changes && killOnce("after", call) }
	for b.slowness = 1; ; {
		status, output := b.run("PARALLEL=1 " + start)
		if status == 0 && len(killed) > 10 {
			b.t.Logf("killed %d times", len(killed))
			// A later run may move guests side by side, and so reach states that are new.
			b.before, b.after = func(string) bool { return true }, func(string) {}
			return
		} else if status != -1 {
			b.t.Fatalf("status %d after %d kills and %q:\n%s", status, len(killed), b.changes, output)
		}
	}
}

func TestRollKilledAtEveryCall(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0", "hci-1")
	killAtEveryCall(b)
	delete(b.hosts, "hci-2")
	if b.rolled(); b.mostOut != 1 || b.count("confirm") == 0 {
		t.Errorf("%d hosts were out at once, in %q", b.mostOut, b.changes)
	}
}

func TestDrainKilledAtEveryCall(t *testing.T) {
	b := newBench(t, threeHosts, "drain", "hci-0", "hci-1")
	killAtEveryCall(b)
	b.arrived()
	if b.expect(start, 0, "do not stop hci-0, hci-1 yet"); b.count("move") != 2 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestChangedCloudStopsBeforeAnyChange(t *testing.T) {
	for says, change := range map[string]func(*bench){
		"new (id-new) is on hci-2, and the plan":     func(b *bench) { b.boot("new", "hci-2", "ACTIVE") },
		"web no longer exists":                       func(b *bench) { b.guests = b.guests[1:] },
		"db is on elsewhere, not on hci-2":           func(b *bench) { b.guest("db").host = "elsewhere" },
		"archive is ACTIVE, and its cold move needs": func(b *bench) { b.guest("archive").status = "ACTIVE" },
		"several guests are named db":                func(b *bench) { b.boot("db", "x", "ACTIVE") },
		"hci-2 was disabled by someone else (fan)":   func(b *bench) { *b.hosts["hci-2"] = service{disabled: true, reason: "fan"} },
		"x is held by another roll":                  func(b *bench) { b.hosts["x"] = &service{disabled: true, reason: "novacalc roll 1"} },
		"hci-1 is down":                              func(b *bench) { b.hosts["hci-1"].down = true },
		"Nova has no host hci-1":                     func(b *bench) { delete(b.hosts, "hci-1") },
		"PGs active+remapped+backfilling":            func(b *bench) { b.pgs = "active+remapped+backfilling" },
		"PGs stale+active+clean":                     func(b *bench) { b.pgs = "stale+active+clean" },
		"it has HEALTH_ERR":                          func(b *bench) { b.health = "HEALTH_ERR" },
		"(CEPH_TIMEOUT) for osd.2 to be up":          func(b *bench) { b.halted["hci-2"], b.pgs = true, "active+clean" },
		"`ceph osd ok-to-stop":                       func(b *bench) { b.busy = "osd ok-to-stop" },
		"`ceph mon ok-to-stop":                       func(b *bench) { b.busy = "mon ok-to-stop" },
		"the client failed three times": func(b *bench) {
			b.before = func(call string) bool { return !strings.Contains(call, "--marker") }
		},
	} {
		t.Run(says, func(t *testing.T) {
			b := newBench(t, threeHosts, "roll")
			change(b)
			b.refuses(start, says)
		})
	}
}

func TestBadSettingsStopBeforeAnyChange(t *testing.T) {
	b := newBench(t, threeHosts, "roll")
	b.refuses("CEPH=no-such-client "+start, "cephadm shell -- ceph")
	b.refuses("PATCH=no-such-command "+start, "which is no command")
	b.refuses("PATCH='./no-such-command --reboot' "+start, "which is no command")
	b.refuses("ALLOW_DRIFT=1 "+start, "yes or no")
	b.refuses("MOVE_POLL=soon "+start, "takes seconds")
	b.refuses("mkdir mute; ln -s /bin/true mute/openstack; PATH=mute:$PATH "+start, "did not print the columns")
	b.refuses("PROGRESS=nowhere/progress "+start, "set PROGRESS")
	b.refuses("PARALLEL=0 "+start, "at least 1")
	b.refuses("MOVE_TIMEOUT=1h "+start, "whole numbers, not 1h")
	b.refuses("expand plan.sh >pasted.sh; sh pasted.sh", "lost its tabs")
	b.expect(start+" now", 2, "usage")
}

func TestHarmlessDrift(t *testing.T) {
	b := newBench(t, crowd(0), "drain", "a")
	b.boot("new", "b", "ACTIVE")
	b.refuses(start, "b has 1 more guest")
	b.once("openstack server migrate", func() { b.guests = slices.Delete(b.guests, 7, 8) })
	b.expect("ALLOW_DRIFT=yes PARALLEL=1 "+start, 0, "vm-7 no longer exists")
	b.arrived()
}

func TestGuestThatArrivesDuringTheMovesStopsThePatch(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.once("openstack server migrate", func() { s := b.guest("db"); s.to, s.record, s.looks = "hci-0", "running", 2 })
	b.expect(start, 1, "db (id-2) is on hci-0", "Batch 1 is unfinished")
	if b.expect(start+" release", 0, "enabling hci-0"); b.count("halt") > 0 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestWhatOthersSetStays(t *testing.T) {
	b := newBench(t, strings.Replace(threeHosts, "hosts:\n", "hosts:\n  - {name: spare, ram_gb: 64, cores: 16, enabled: false}\n", 1), "roll")
	b.hosts["spare"].reason, b.noout["hci-1"] = "fan", true
	b.expect(start, 0)
	if !b.noout["hci-1"] || *b.hosts["spare"] != (service{disabled: true, reason: "fan"}) {
		t.Errorf("the changes are %q", b.changes)
	}
	delete(b.noout, "hci-1")
	b.rolled()
}

func TestHostTakenOverDuringThePatchStaysDisabled(t *testing.T) {
	b := newBench(t, threeHosts, "roll")
	var taken *service
	b.once("patch halt", func() { taken = b.hosts[b.changes[len(b.changes)-1][len("halt "):]]; taken.reason = "bad DIMM" })
	if b.expect(start, 1, "was disabled by someone else (bad DIMM)", "plan.sh.progress.left lists the hosts that are left"); !taken.disabled || b.count("disable") != 1 || len(b.noout) > 0 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestFailedPatchAndSlowRecovery(t *testing.T) {
	b := newBench(t, threeHosts, "roll")
	b.expect("PATCH= "+start, 1, "Press Enter", "nobody said that")
	b.expect(`PATCH='patch halt "$@"; false' `+start, 1, "PATCH ended with status 1", "noout is set for hci-")
	b.expect("PATCH='patch halt' "+start, 1, "(HOST_TIMEOUT) for nova-compute to be up on hci-")
	host := b.changes[len(b.changes)-1][len("halt "):]
	b.hosts[host].down = false
	b.refuses(start, "to be up, or marked out")
	b.patch("boot", []string{host})
	b.pgs = "active+recovering"
	if b.expect(start, 1, "PGs active+recovering"); b.count("disable") != 1 || b.count("enable") != 0 {
		t.Fatalf("the changes are %q", b.changes)
	}
	b.pgs = ""
	b.expect(start, 0)
	b.rolled()
}

func TestSecondCopyChangesNothing(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	// The copies start from within the first one's PATCH.
	b.expect(`PATCH='LOCK_TIMEOUT=0 sh plan.sh; PROGRESS=other sh plan.sh; patch boot' `+start, 0, "still holds plan.sh.progress", "hci-0 is held by another roll")
	if b.count("disable") != 1 || b.count("boot") != 1 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestPatchThatOutlivesTheScriptRunsOnce(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.expect(`PATCH="patch halt hci-0; kill -KILL $$; (sh plan.sh; echo ended $?) & sleep 0.3; patch boot" `+start, -1, "batch 1 of 1", "ended 0")
	if b.count("halt") != 1 || b.hosts["hci-0"].disabled {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestCephNamesAndStorageHosts(t *testing.T) {
	b := newBench(t, `
hosts:
  - {name: hci-0.example.org, ram_gb: 64, cores: 16, osds: 1}
  - {name: nova-hci-1, ram_gb: 64, cores: 16, osds: 1}
  - {name: hci-2, ram_gb: 64, cores: 0, osds: 1, enabled: false}
  - {name: compute, ram_gb: 64, cores: 16, storage: ceph}
instances: [{name: web, host: compute, flavor: m1.small}]`, "roll")
	b.refuses(start, "Ceph knows of no OSDs on nova-hci-1")
	// As with ssh, the words are joined and split again.
	b.expect(`CEPH_NAMES=nova-hci-1=hci-1 CEPH="sh -c 'ceph \$*' ssh" `+start, 0, "setting noout for hci-2")
	b.rolled()
}

func TestNamesStayText(t *testing.T) {
	b := newBench(t, `
hosts:
  - {name: "a \\n $(touch injected)", ram_gb: 64, cores: 16}
  - {name: "-b'; touch injected #\"", ram_gb: 64, cores: 16}
instances:
  - {name: "Ána's \"web\",\nEND\n\t`+"`touch injected`"+` %s\\", host: "a \\n $(touch injected)", flavor: m1.small}
  - {name: "-x", host: "a \\n $(touch injected)", flavor: m1.small, status: shutoff}`, "roll")
	b.expect(`printf '#!/bin/sh\npatch halt "$@"; patch boot "$@"' >'my patch'; chmod +x 'my patch'; PATCH='./my patch' sh plan.sh && test ! -e injected`,
		0, "moving Ána's \"web\", END  `touch injected` %s\\ from")
	if b.rolled(); slices.ContainsFunc(b.calls, func(call string) bool { return strings.HasPrefix(call, "ceph") }) {
		t.Error("a cloud without Ceph needs its client")
	}
}

func TestMovesRunSideBySideUpToTheLimit(t *testing.T) {
	b := newBench(t, crowd(0), "drain", "a")
	b.slowness, b.showNodes = 1<<30, true
	b.after = func(string) { // no move ends until three are under way
		if b.mostFly >= 3 {
			b.slowness = 0
			for _, s := range b.guests {
				s.looks = 0
			}
		}
	}
	b.expect("PARALLEL=3 MOVE_TIMEOUT=60 "+start, 0)
	if b.arrived(); b.mostFly != 3 {
		t.Errorf("%d moves ran at once", b.mostFly)
	}
}

func TestFailedMoveStopsTheRest(t *testing.T) {
	b := newBench(t, crowd(0), "drain", "a")
	b.refused["vm-1"] = true
	if b.expect("PARALLEL=1 "+start, 1, "vm-1 is still on a", "server event list id-1"); b.count("move") != 2 {
		t.Fatalf("the changes are %q", b.changes)
	}
	b.slowness, b.refused = 1<<30, nil
	b.expect("PARALLEL=1 MOVE_TIMEOUT=0 "+start, 1, "(MOVE_TIMEOUT) for vm-1, which is migrating on a")
	b.slowness, b.guest("vm-1").looks = 0, 0
	b.expect(start, 0)
	b.arrived()
}

func TestOwnersResizeIsNotConfirmed(t *testing.T) {
	b := newBench(t, crowd(0), "drain", "a")
	b.guest("vm-0").host, b.guest("vm-0").status = "b", "VERIFY_RESIZE"
	if b.expect("PARALLEL=1 "+start, 1, "someone else has moved or resized vm-0"); b.count("confirm") > 0 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestDrainInALargeCloudListsOnlyItsHosts(t *testing.T) {
	b := newBench(t, crowd(700), "drain", "a")
	*b.hosts["a"] = service{disabled: true, reason: "fan"}
	b.expect(start, 0)
	if b.arrived(); len(b.calls) > 8*4+12 {
		t.Errorf("8 moves took %d calls", len(b.calls))
	}
}

func TestPowerSavingLeavesItsHostsDisabled(t *testing.T) {
	b := newBench(t, crowd(0), "balance", "--policy", "power-saving", "--tolerate", "0")
	b.expect(start, 0, "empty and disabled")
	if b.arrived(); b.count("disable") != 1 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestFailoverWaitsForTheHostToBeOff(t *testing.T) {
	b := newBench(t, threeHosts+"  - {name: mail, host: hci-0, flavor: m1.small}\n", "failover", "--down", "hci-0")
	b.refuses("FENCED=yes "+start, "hci-0 is up, so its guests must not be evacuated")
	b.hosts["hci-0"].down = true
	b.refuses(start, "may still run its guests")
	b.expect("FENCED=yes "+start+" check", 0)
	b.hosts["hci-0"].forced = true
	b.refuses(start, "hci-0 is up, since its OSDs are")
	b.halted["hci-0"], b.refused["web"] = true, true
	b.guest("mail").task = "rebooting_hard" // which its host will never end
	b.expect("PARALLEL=1 MOVE_TIMEOUT=30 "+start, 1, "web is still on hci-0", "mail is on hci-")
	b.refused, b.guest("web").task = nil, "migrating"
	b.refuses(start, "web was moving when hci-0 was lost")
	b.guest("web").task = ""
	b.boot("new", "hci-0", "ACTIVE")
	b.refuses(start, "ALLOW_DRIFT=yes")
	b.expect("ALLOW_DRIFT=yes "+start, 0, "web is on hci-", "new off hci-0 (evacuate)")
}
