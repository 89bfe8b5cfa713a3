package runbook_test

import (
	"strings"
	"testing"

	"github.com/creack/pty"
)

// These tests change the cloud, or the script's surroundings, while a roll is under way.

func TestRollOfABusyCloud(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0", "hci-1")
	b.once("patch boot", func() {
		next := either(b.hosts["hci-0"].disabled, "hci-1", "hci-0")
		b.boot("running", next, "ACTIVE")
		b.boot("stopped", next, "SHUTOFF")
	})
	if b.expect(start, 1, "running (id-running) is on hci-", "ALLOW_DRIFT=yes"); b.count("disable") != 1 {
		t.Fatalf("the changes are %q", b.changes)
	}
	// Nothing in the plan tells a later run to confirm this move.
	b.before = func(call string) bool {
		if call != "openstack server resize confirm id-stopped" {
			return true
		}
		b.before = func(string) bool { return true }
		b.kill()
		return false
	}
	b.expect("ALLOW_DRIFT=yes "+start, -1, "moving the newcomer stopped off hci-")
	b.expect("ALLOW_DRIFT=yes "+start, 0)
	delete(b.hosts, "hci-2")
	b.rolled()
}

func TestGuestsThatChangedAreTakenAsTheyAre(t *testing.T) {
	b := newBench(t, threeHosts+"  - {name: mail, host: hci-0, flavor: m1.small}\n", "drain", "hci-0", "hci-1")
	b.guest("web").status, b.guest("archive").status, b.guest("mail").host = "SHUTOFF", "ACTIVE", "hci-1"
	b.refuses(start, "ALLOW_DRIFT=yes")
	b.expect("ALLOW_DRIFT=yes "+start, 0, "web from hci-0 to hci-2 (cold)", "archive from hci-1 to hci-2 (live)", "mail off hci-1 (live)")
	b.arrived()
}

func TestGuestThatArrivesDuringTheWaitForCephStopsThePatch(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.once("openstack server migrate", func() {
		b.pgs = "active+recovering"
		b.once("ceph status", func() { b.pgs = ""; b.boot("new", "hci-0", "ACTIVE") })
	})
	b.expect("CEPH_TIMEOUT=60 "+start, 1, "new (id-new) is on hci-0")
}

func TestCephIsAskedAgainAfterItFailedToSetTheFlag(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.busy = "osd set-group"
	b.once("ceph osd set-group", func() {
		b.busy, b.pgs = "", "active+degraded"
		b.once("ceph status", func() { b.pgs = "" })
	})
	b.expect("CEPH_TIMEOUT=60 "+start, 0)
}

func TestHostDisabledWhileGuestsAreListedStaysSomeoneElses(t *testing.T) {
	for _, test := range []struct {
		command, after string
		status         int
	}{{"roll", "ceph mon ok-to-stop", 1}, {"drain", "openstack", 0}} {
		t.Run(test.command, func(t *testing.T) {
			b := newBench(t, threeHosts, test.command, "hci-0")
			b.once(test.after, func() {
				b.once("openstack server list", func() { *b.hosts["hci-0"] = service{disabled: true, reason: "fan"} })
			})
			if b.expect(start, test.status); b.hosts["hci-0"].reason != "fan" {
				t.Errorf("the changes are %q", b.changes)
			}
		})
	}
}

func TestOSDThatIsOutDoesNotPassForAHalfDonePatch(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.dead = "hci-0"
	b.expect("PATCH=false "+start, 1, "PATCH ended with status 1")
	b.health = "HEALTH_ERR"
	b.refuses(start, "it has HEALTH_ERR")
}

func TestHostThatFailsDuringRecoveryHoldsUpItsBatch(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.once("ceph osd unset-group", func() { b.hosts["hci-0"].down = true })
	b.expect(start, 1, "for nova-compute to be up on hci-0", "Batch 1 is unfinished")
	b.hosts["hci-0"].down = false
	b.expect(start, 0, "enabling hci-0")
}

func TestReleaseKeepsAHostThatIsDown(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	b.expect("PATCH='patch halt' "+start, 1, "for nova-compute to be up on hci-0")
	b.expect(start+" release", 1, "unsetting noout", "still holds hci-0")
	b.patch("boot", []string{"hci-0"})
	b.expect(start+" release", 0, "enabling hci-0")
	// The same plan, written on a later day, patches the host again.
	if b.expect("touch -d tomorrow plan.sh; "+start, 0); b.count("halt") != 2 {
		t.Errorf("the changes are %q", b.changes)
	}
}

func TestHostOfAnEarlierPlanIsNotForgotten(t *testing.T) {
	b := newBench(t, strings.Replace(threeHosts, "hosts:\n", "hosts:\n  - {name: old, ram_gb: 64, cores: 16, enabled: false}\n", 1), "roll", "hci-0")
	b.hosts["old"].reason = "novacalc roll 1"
	b.expect("echo novacalc roll 1 >plan.sh.progress; "+start, 1, "every batch is done", "still holds old")
}

func TestEnterBeforeThePromptIsNoPatch(t *testing.T) {
	b := newBench(t, threeHosts, "roll", "hci-0")
	keyboard, terminal, err := pty.Open()
	must(t, err)
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	b.once("openstack server migrate", func() { _, _ = keyboard.WriteString("\n") })
	// The prompt is answered by the end of input.
	b.onOutput = func(text string) {
		if strings.Contains(text, "Press Enter") {
			_, _ = keyboard.WriteString("\x04")
		}
	}
	b.expect("PATCH= "+start+" <"+terminal.Name(), 1, "nobody said that hci-0 came back")
}

func TestPipedScriptDoesNotAnswerItsOwnPrompt(t *testing.T) {
	b := newBench(t, threeHosts+"  - {name: stuck, host: hci-1, flavor: m1.small, movable: false}\n", "roll", "hci-0", "hci-1")
	b.expect("PATCH= bash <plan.sh", 1, "nobody said that hci-0 came back")
}
