//go:build lab

package golden

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/golden/lab"
)

// TestLabDrain runs a drain script with the real openstack client (Debian's
// python3-openstackclient), and asks Nova where the guests went.
func TestLabDrain(t *testing.T) {
	t.Parallel()
	path := lab.WarmClient(t)
	l := lab.Start(t, "testdata/lab_drain.yaml")
	shell := drainLabShell(t, l, path)
	shell(0, "novacalc import --file cloud.yaml")
	var drainage struct {
		Moves    []struct{ ID, To, Kind string }
		Stranded []string
	}
	if err := json.Unmarshal([]byte(shell(1, "novacalc drain -i cloud.yaml a d -o json 2>/dev/null")), &drainage); err != nil {
		t.Fatal(err)
	}
	want := drainLabServers(t, l)
	var kinds []string
	for _, move := range drainage.Moves {
		server := want[move.ID]
		server.Host = move.To
		want[move.ID], kinds = server, append(kinds, move.Kind)
	}
	if slices.Sort(kinds); strings.Join(kinds, " ") != "cold evacuate live live" || !slices.Equal(drainage.Stranded, []string{"loner"}) {
		t.Fatalf("the plan is %+v", drainage)
	}

	// The host b is up, whatever the plan was told.
	shell(0, "novacalc failover -i cloud.yaml --down b -o sh > b.sh; test -s b.sh")
	if output := shell(1, "sh b.sh"); !strings.Contains(output, "b is up, so its guests must not be evacuated") {
		t.Errorf("evacuating a host that is up gives:\n%s", output)
	}
	shell(1, "novacalc drain -i cloud.yaml a d -o sh > drain.sh")
	// Without its row, the stopped guest is one that was booted since the plan.
	if output := shell(1, `sed -i '/^move\t.*\tcold\t/d' drain.sh; sh drain.sh`); !strings.Contains(output, "is on a, and the plan does not move it") {
		t.Errorf("a new guest gives:\n%s", output)
	}
	// The first run is killed once it has asked for a move.
	shell(137, "ALLOW_DRIFT=yes sh drain.sh & until grep -qs ' moving ' drain.sh.progress || ! kill -0 $!; do sleep 0.2; done; kill -KILL $!; wait $!")
	if output := shell(1, "ALLOW_DRIFT=yes sh drain.sh"); !strings.HasSuffix(output, "stopped: the plan has no move for loner\n") {
		t.Fatalf("the script ended early:\n%s", output)
	}
	var loner string
	for id, server := range drainLabServers(t, l) {
		if server.Status == "SHUTOFF" && server.Host != "a" {
			server.Host = want[id].Host // Nova chose it
		}
		if server != want[id] {
			t.Errorf("Nova has %+v, want %+v", server, want[id])
		}
		if server.Name == "loner" {
			loner = id
		}
	}

	// Nova must refuse the move that the plan left out, and the script must notice although the API says 202.
	shell(0, `sed 's/^stay\t.*/move\t9\tlive\tloner\ta\tb\t`+loner+`\t-/' drain.sh > refused.sh`)
	if output := shell(1, "ALLOW_DRIFT=yes sh refused.sh"); !strings.Contains(output, "loner is still on a") {
		t.Errorf("a refused move gives:\n%s", output)
	}
	if migrations := l.API(t, "nova", "GET", "/os-migrations?instance_uuid="+loner, ""); !strings.Contains(string(migrations), `"error"`) {
		t.Errorf("the refused move's record is %s", migrations)
	}
}

// TestLabPreempt runs a boot script as the admin of another project.
func TestLabPreempt(t *testing.T) {
	l := lab.Start(t, "testdata/lab_preempt.yaml")
	shell := drainLabShell(t, l, os.Getenv("PATH"))
	shell(0, "novacalc import --file cloud.yaml && novacalc place -i cloud.yaml whole=1 --project shop --priority 1 --preempt -o sh > boot.sh")
	shell(0, "IMAGE=cirros sh boot.sh --nic none")
	byName := map[string]drainLabServer{}
	for _, server := range drainLabServers(t, l) {
		byName[server.Name] = server
	}
	if old, booted := byName["spot"], byName["whole"]; old.Status != "SHELVED_OFFLOADED" || booted.Status != "ACTIVE" || booted.Project != old.Project {
		t.Errorf("Nova has %+v", byName)
	}
	// Now the host is full, so the same boot ends in ERROR.
	shell(1, "grep -v '^evict [^ ]* #' boot.sh > again.sh && IMAGE=cirros sh again.sh --nic none")
}

// drainLabShell runs a line as the lab's admin, always in the same new directory.
func drainLabShell(t *testing.T, l *lab.Lab, path string) func(wantStatus int, line string) string {
	dir := t.TempDir()
	return func(wantStatus int, line string) string {
		t.Helper()
		command := exec.Command("sh", "-c", line)
		command.Dir, command.Env = dir, slices.Concat(os.Environ(), l.Env(t, "admin"), []string{"PATH=" + path, "CEPH=none", "MOVE_POLL=1", "MOVE_TIMEOUT=300"})
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != wantStatus {
			t.Fatalf("%s: status %d, want %d\n%s", line, status, wantStatus, output)
		}
		return string(output)
	}
}

type drainLabServer struct {
	Name, Status string
	Project      string `json:"tenant_id"`
	Host         string `json:"OS-EXT-SRV-ATTR:host"`
}

func drainLabServers(t *testing.T, l *lab.Lab) map[string]drainLabServer {
	var reply struct {
		Servers []struct {
			ID string
			drainLabServer
		}
	}
	if err := json.Unmarshal(l.API(t, "nova", "GET", "/servers/detail?all_tenants=1", ""), &reply); err != nil {
		t.Fatal(err)
	}
	servers := map[string]drainLabServer{}
	for _, server := range reply.Servers {
		servers[server.ID] = server.drainLabServer
	}
	return servers
}
