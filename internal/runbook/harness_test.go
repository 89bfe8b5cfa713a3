package runbook_test

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"gopkg.in/yaml.v3"

	"github.com/novacalc/novacalc/cmd"
)

type answer struct {
	Output string
	Status int
}

// bench is a script, and the world that it runs in.
type bench struct {
	*world
	t       *testing.T
	dir     string
	port    int
	planned map[string]string // each guest's last host
	calls   []string
	// before sees each call first. It may change the world, and says whether the call goes ahead.
	before func(call string) bool
	after  func(call string)
	// onOutput, if set, sees what the script prints as it comes.
	onOutput watcher
	mutex    sync.Mutex
	script   *exec.Cmd
}

type watcher func(text string)

func (w watcher) Write(text []byte) (int, error) {
	if w != nil {
		w(string(text))
	}
	return len(text), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newBench writes the script of a novacalc command, and builds the world of its inventory.
func newBench(t *testing.T, inventory string, command ...string) *bench {
	t.Parallel()
	dir, err := os.MkdirTemp("", "a b")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	b := &bench{world: worldOf(t, inventory), t: t, dir: dir, planned: map[string]string{}, before: func(string) bool { return true }, after: func(string) {}}
	novacalc := func(format string) []byte {
		var out, stderr bytes.Buffer
		if cmd.Main(append(command, "-i", "-", "-o", format), strings.NewReader(inventory), &out, &stderr) == 2 {
			t.Fatal(&stderr)
		}
		return out.Bytes()
	}
	must(t, os.WriteFile(filepath.Join(dir, "plan.sh"), novacalc("sh"), 0o600))
	type moves struct{ Moves []struct{ Guest, To string } }
	var plan struct {
		moves   `json:",inline"`
		Batches []moves
	}
	must(t, json.Unmarshal(novacalc("json"), &plan, json.MatchCaseInsensitiveNames(true)))
	for _, batch := range append(plan.Batches, plan.moves) {
		for _, move := range batch.Moves {
			b.planned[move.Guest] = move.To
		}
	}
	client, err := filepath.Abs("testdata/client")
	must(t, err)
	for _, name := range []string{"openstack", "ceph", "patch"} {
		must(t, os.Symlink(client, filepath.Join(dir, name)))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	b.port = listener.Addr().(*net.TCPAddr).Port
	t.Cleanup(func() { _ = listener.Close() })
	go b.serve(listener)
	return b
}

func worldOf(t *testing.T, inventory string) *world {
	var cloud struct {
		Hosts []struct {
			Name    string
			Cores   int
			Enabled *bool
		}
		Instances []struct{ Name, ID, Host, Status string }
	}
	must(t, yaml.Unmarshal([]byte(inventory), &cloud))
	w := &world{hosts: map[string]*service{}, noout: map[string]bool{}, halted: map[string]bool{}, refused: map[string]bool{}}
	for _, h := range cloud.Hosts {
		if h.Cores > 0 {
			w.hosts[h.Name] = &service{disabled: h.Enabled != nil}
		}
	}
	for i, guest := range cloud.Instances {
		w.guests = append(w.guests, &server{id: cmp.Or(guest.ID, fmt.Sprint("id-", i)), name: guest.Name, host: guest.Host, status: strings.ToUpper(cmp.Or(guest.Status, "active"))})
	}
	return w
}

func (b *bench) serve(listener net.Listener) {
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		if call, err := bufio.NewReader(connection).ReadString(0); err == nil {
			reply := b.answer(strings.Split(strings.TrimSuffix(call, "\x1f\x00"), "\x1f"))
			_, _ = fmt.Fprintf(connection, "%d\n%s", reply.Status, reply.Output)
		}
		_ = connection.Close()
	}
}

func (b *bench) answer(args []string) answer {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	call, reply := strings.Replace(strings.Join(args, " "), " --os-compute-api-version 2.59", "", 1), answer{Status: 1}
	if b.calls = append(b.calls, call); b.before(call) {
		reply.Output, reply.Status = b.call(args)
		b.after(call)
	}
	return reply
}

// shell prepares a command line in the script's folder. No wait in it sleeps, and those that are not for a move give up at once.
func (b *bench) shell(line string) *exec.Cmd {
	command := exec.Command("sh", "-c", line)
	command.Dir, command.SysProcAttr = b.dir, &syscall.SysProcAttr{Setpgid: true}
	command.Env = []string{
		"PATH=" + b.dir + ":" + os.Getenv("PATH"), fmt.Sprint("STANDIN=", b.port),
		"MOVE_POLL=0", "CEPH_TIMEOUT=0", "HOST_TIMEOUT=0", `PATCH=patch halt "$@" && patch boot`,
	}
	return command
}

// run gives the status of a command line, which is -1 after a signal, and all that it printed.
func (b *bench) run(line string) (status int, output string) {
	var out bytes.Buffer
	command := b.shell(line)
	command.Stdout = io.MultiWriter(&out, b.onOutput)
	command.Stderr = command.Stdout
	b.mutex.Lock()
	b.script = command
	err := command.Start()
	b.mutex.Unlock()
	must(b.t, err)
	_ = command.Wait()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.faults) > 0 {
		b.t.Fatalf("%s: %q\n%s", line, b.faults, &out)
	}
	return command.ProcessState.ExitCode(), out.String()
}

// kill is for before and after. It ends the script and all that it started.
func (b *bench) kill() { _ = syscall.Kill(-b.script.Process.Pid, syscall.SIGKILL) }

func (b *bench) expect(line string, wantStatus int, says ...string) {
	b.t.Helper()
	status, output := b.run(line)
	if status != wantStatus || slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(output, text) }) {
		b.t.Fatalf("%s: status %d, want %d and %q:\n%s", line, status, wantStatus, says, output)
	}
}

// refuses expects a stop with nothing changed.
func (b *bench) refuses(line, says string) {
	b.t.Helper()
	changes := len(b.changes)
	if b.expect(line, 1, says); len(b.changes) > changes {
		b.t.Fatalf("%s made the changes %q", line, b.changes[changes:])
	}
}

// boot adds a guest that the plan does not know.
func (b *bench) boot(name, host, status string) {
	b.guests = append(b.guests, &server{id: "id-" + name, name: name, host: host, status: status})
}

// once runs the function after the first call that starts so.
func (b *bench) once(prefix string, do func()) {
	b.after = func(call string) {
		if strings.HasPrefix(call, prefix) {
			b.after = func(string) {}
			do()
		}
	}
}

func (b *bench) count(prefix string) int {
	return len(slices.DeleteFunc(slices.Clone(b.changes), func(change string) bool { return !strings.HasPrefix(change, prefix) }))
}

// arrived checks that every guest is where the plan's JSON puts it, and that no move is left open.
func (b *bench) arrived() {
	b.t.Helper()
	for _, s := range b.guests {
		if s.host != cmp.Or(b.planned[s.name], s.host) || s.to != "" || s.status == "VERIFY_RESIZE" {
			b.t.Errorf("%+v should rest on %s", *s, b.planned[s.name])
		}
	}
}

// rolled checks that a roll has ended well.
func (b *bench) rolled() {
	b.t.Helper()
	b.arrived()
	for name, h := range b.hosts {
		if strings.HasPrefix(h.reason, "novacalc") || h.down || !slices.Contains(b.changes, "boot "+name) {
			b.t.Errorf("%s is left as %+v, after %q", name, *h, b.changes)
		}
	}
	if len(b.noout) > 0 {
		b.t.Errorf("noout is left on %v", b.noout)
	}
}
