//go:build lab

package golden

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/novacalc/novacalc/golden/lab"
)

// rollLabPatch reboots real Ceph daemons. Its first reboot kills the script and itself while they are down.
const rollLabPatch = `
lab=$1 dir=$2; shift 2
for host; do
	[ "$host" != repair ] || continue
	"$lab" ceph "$dir" osd dump -f json | grep -q "\"$host\":\[\"noout\"\]" || echo "$host has no noout" >>faults
	"$lab" halt "$dir" "$host"
	[ -e halted ] || { touch halted; kill -KILL 0; }
	"$lab" boot "$dir" "$host"
	echo "$host" >>patched
done
`

// TestLabRoll patches the hosts of a real Nova and a real Ceph with a script that is killed at random, and then loses one.
func TestLabRoll(t *testing.T) {
	t.Parallel()
	r := startRollLab(t)
	shell := drainLabShell(t, r.nova, r.path)
	shell(0, fmt.Sprintf(`novacalc import --file %[1]s/cloud.yaml && cd %[1]s &&
		echo '{ceph: {mons: [hci-0, hci-1, hci-2]}, hosts: [{name: hci-0, osds: 1}, {name: hci-1, osds: 1}, {name: hci-2, osds: 1}]}' > ceph.yaml &&
		novacalc roll -i cloud.yaml -i ceph.yaml -o sh > roll.sh && novacalc roll -i cloud.yaml -i ceph.yaml -o json > roll.json`, r.dir))
	var rollout struct {
		Batches []struct {
			Hosts []string
			Moves []struct{ ID, To string }
		}
	}
	r.decode([]byte(readText(t, filepath.Join(r.dir, "roll.json"))), &rollout)
	want, services := drainLabServers(t, r.nova), r.services()
	for _, batch := range rollout.Batches {
		for _, move := range batch.Moves {
			server := want[move.ID]
			server.Host = move.To
			want[move.ID] = server
		}
	}
	r.ceph("ceph", "osd", "set-group", "noout", "hci-2") // someone else's flag

	random, kills := rand.New(rand.NewPCG(14, 5)), 0
	for done := false; !done; kills++ {
		done = r.runWatched(3+random.IntN(6), time.Duration(random.IntN(3000))*time.Millisecond, kills%2 == 0, services)
	}
	if got := drainLabServers(t, r.nova); !maps.Equal(got, want) {
		t.Errorf("Nova has %v, want %v", got, want)
	}
	if got := r.services(); !maps.Equal(got, services) {
		t.Errorf("the services are %v, and were %v", got, services)
	}
	var dump struct {
		Flags map[string][]string `json:"crush_node_flags"`
	}
	if r.decode(r.ceph("ceph", "osd", "dump", "-f", "json"), &dump); fmt.Sprint(dump.Flags) != "map[hci-2:[noout]]" {
		t.Errorf("Ceph's flags are %v", dump.Flags)
	}
	patched := slices.Compact(slices.Sorted(slices.Values(strings.Fields(readText(t, filepath.Join(r.dir, "patched"))))))
	if faults, _ := os.ReadFile(filepath.Join(r.dir, "faults")); len(faults) > 0 || len(patched) != 3 || kills < 3 {
		t.Errorf("%d runs patched %v: %s", kills, patched, faults)
	}
	r.loseHost(want)
}

// loseHost evacuates a host, which the script must refuse for as long as its OSD runs.
func (r rollLab) loseHost(servers map[string]drainLabServer) {
	shell, lost := drainLabShell(r.t, r.nova, r.path), ""
	for _, server := range servers {
		lost = max(lost, server.Host)
	}
	shell(0, fmt.Sprintf("novacalc import --file cloud.yaml && novacalc failover -i cloud.yaml -i %s/ceph.yaml --down %s -o sh > evacuate.sh", r.dir, lost))
	shell(0, "openstack --os-compute-api-version 2.59 compute service set --down "+lost+" nova-compute")
	evacuate := "CEPH='" + r.cephLab + " ceph " + r.cephDir + "' sh evacuate.sh"
	if output := shell(1, evacuate); !strings.Contains(output, lost+" is up, since its OSDs are") {
		r.t.Errorf("evacuating a host that still runs gives:\n%s", output)
	}
	r.ceph("halt", lost)
	for waited := 0; waited < 60 && !bytes.Contains(r.ceph("ceph", "osd", "tree"), []byte(" down ")); waited++ {
		time.Sleep(time.Second)
	}
	shell(0, evacuate)
	for id, server := range drainLabServers(r.t, r.nova) {
		if was := servers[id]; server.Host == lost || was.Host != lost && server != was || server.Status == "ERROR" {
			r.t.Errorf("after the loss of %s, Nova has %+v; it had %+v", lost, server, was)
		}
	}
}

type rollLab struct {
	t                           *testing.T
	nova                        *lab.Lab
	path, dir, cephLab, cephDir string
}

func startRollLab(t *testing.T) rollLab {
	cephLab, err := filepath.Abs("ceph/lab")
	if err != nil {
		t.Fatal(err)
	}
	r := rollLab{t: t, path: lab.WarmClient(t), dir: t.TempDir(), cephLab: cephLab, cephDir: filepath.Join(t.TempDir(), "ceph")}
	// Ceph comes up while Nova does.
	starting := exec.Command(cephLab, "small", r.cephDir)
	starting.Stderr = os.Stderr
	if err := starting.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = starting.Wait()
		r.ceph("down")
	})
	r.nova = lab.Start(t, "testdata/lab_roll.yaml")
	if err := starting.Wait(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(r.dir, "patch.sh"), []byte(rollLabPatch), 0o600); err != nil {
		t.Fatal(err)
	}
	return r
}

// killAfter counts the script's notes of progress, so that a slow machine is killed at the same points.
func (r rollLab) killAfter(ctx context.Context, notes int, delay time.Duration, kill func()) {
	noted := func() int {
		text, _ := os.ReadFile(filepath.Join(r.dir, "roll.sh.progress"))
		return bytes.Count(text, []byte("\n"))
	}
	for notes += noted(); noted() < notes && ctx.Err() == nil; {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(delay)
	kill()
}

// runWatched runs the roll until it ends or is killed, alone or with all that it started.
func (r rollLab) runWatched(notes int, delay time.Duration, wholeGroup bool, before map[string]rollLabService) (done bool) {
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	go r.killAfter(ctx, notes, delay, cancel)
	var output bytes.Buffer
	script := exec.CommandContext(ctx, "sh", "roll.sh")
	script.Dir, script.Stdout, script.Stderr, script.SysProcAttr = r.dir, &output, &output, &syscall.SysProcAttr{Setpgid: true}
	script.Env = slices.Concat(os.Environ(), r.nova.Env(r.t, "admin"), []string{
		"PATH=" + r.path, "MOVE_POLL=1", "LOCK_TIMEOUT=120", "CEPH_TIMEOUT=300", "HOST_TIMEOUT=300", "MOVE_TIMEOUT=300",
		"CEPH=" + r.cephLab + " ceph " + r.cephDir, "PATCH=sh patch.sh " + r.cephLab + " " + r.cephDir,
	})
	script.WaitDelay = time.Millisecond // the next run starts while this one's orphans are at work
	if wholeGroup {
		script.Cancel = func() error { return syscall.Kill(-script.Process.Pid, syscall.SIGKILL) }
	}
	ended := make(chan error, 1)
	go func() { ended <- script.Run() }()
	for {
		select {
		case err := <-ended:
			r.t.Logf("%v:\n%s", err, &output)
			if script.ProcessState.ExitCode() > 0 {
				r.t.Fatal("the script stopped by itself")
			}
			return script.ProcessState.Success()
		case <-time.After(3 * time.Second):
			r.observe(before)
		}
	}
}

// A PG is briefly "peering" whenever an OSD comes or goes. These are the states of one that lacks copies.
var stoppedPG = regexp.MustCompile(`"state_name":"[^"]*(peered|down|incomplete)`)

func (r rollLab) observe(before map[string]rollLabService) {
	var out []string
	for host, service := range r.services() {
		if before[host].Status == "disabled" && service != before[host] {
			r.t.Errorf("someone else's host is now %+v", service)
		} else if service.Status != before[host].Status {
			out = append(out, host)
		}
	}
	text := r.ceph("ceph", "status", "-f", "json")
	var status struct {
		OSDs struct {
			Up int `json:"num_up_osds"`
		} `json:"osdmap"`
	}
	if r.decode(text, &status); len(out) > 1 || status.OSDs.Up < 2 || stoppedPG.Match(text) {
		r.t.Errorf("%v are disabled, and Ceph says %s", out, text)
	}
}

type rollLabService struct {
	Host, Status string
	Reason       string `json:"disabled_reason"`
}

func (r rollLab) services() map[string]rollLabService {
	var reply struct{ Services []rollLabService }
	r.decode(r.nova.API(r.t, "nova", "GET", "/os-services?binary=nova-compute", ""), &reply)
	services := map[string]rollLabService{}
	for _, service := range reply.Services {
		services[service.Host] = service
	}
	return services
}

func (r rollLab) ceph(command string, args ...string) []byte {
	r.t.Helper()
	var stderr bytes.Buffer
	call := exec.Command(r.cephLab, append([]string{command, r.cephDir}, args...)...)
	call.Stderr = &stderr
	output, err := call.Output()
	if err != nil {
		r.t.Fatalf("ceph lab %s %v: %v\n%s", command, args, err, &stderr)
	}
	return output
}

func (r rollLab) decode(text []byte, into any) {
	r.t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		r.t.Fatal(err)
	}
}
