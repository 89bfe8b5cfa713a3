// Package lab starts a real OpenStack on loopback for a test: Debian's Keystone,
// Placement, Glance and Nova, with Nova's fake hypervisor. See README.md.
package lab

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Lab is a running cloud.
type Lab struct {
	// Dir holds its openrc files, clouds.yaml, expected.yaml and logs.
	Dir string
}

// Start runs and seeds the cloud of an inventory file, or of small.yaml if the
// path is empty, and stops it when the test ends. Settings are nova.conf values
// of the form [SECTION.]OPTION=VALUE. While working on a test, name a seeded lab
// of your own in NOVACALC_LAB: it is used instead, and left running.
func Start(t testing.TB, inventory string, settings ...string) *Lab {
	t.Helper()
	if dir := os.Getenv("NOVACALC_LAB"); dir != "" {
		return &Lab{Dir: dir}
	}
	l := &Lab{Dir: t.TempDir()}
	var args []string
	if inventory != "" {
		args = append(args, "-i", inventory)
	}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	l.run(t, "up", args...) // it stops by itself if it fails
	t.Cleanup(func() { l.run(t, "down") })
	l.run(t, "seed")
	return l
}

// Env gives the OS_* variables of the user "admin", or of "demo", who is a member of the project shop.
func (l *Lab) Env(t testing.TB, user string) []string {
	t.Helper()
	name := "openrc"
	if user != "admin" {
		name += "-" + user
	}
	openrc, err := os.ReadFile(filepath.Join(l.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	var env []string
	for line := range strings.Lines(string(openrc)) {
		if setting, found := strings.CutPrefix(line, "export OS_"); found {
			env = append(env, "OS_"+strings.TrimSpace(setting))
		}
	}
	return env
}

// Fill boots guests of a flavor until Nova refuses, and gives their hosts in order.
func (l *Lab) Fill(t testing.TB, flavor string) []string {
	t.Helper()
	hosts, _ := l.FillAs(t, "admin", flavor)
	return hosts
}

// FillAs is Fill by a user of Env. It also gives Nova's refusal.
func (l *Lab) FillAs(t testing.TB, user, flavor string) (hosts []string, refusal string) {
	t.Helper()
	var filled struct {
		Hosts   []string
		Refusal string
	}
	if err := json.Unmarshal(l.run(t, "fill", flavor, "-u", user), &filled); err != nil {
		t.Fatal(err)
	}
	return filled.Hosts, filled.Refusal
}

// API makes one call as admin to nova, placement, keystone or glance, and gives
// the reply. The JSON body may be empty.
func (l *Lab) API(t testing.TB, service, method, path, body string) []byte {
	t.Helper()
	return l.run(t, "api", service, method, path, body)
}

func (l *Lab) run(t testing.TB, command string, args ...string) []byte {
	t.Helper()
	script := exec.Command(scriptPath(t), append([]string{command, l.Dir}, args...)...)
	var stderr bytes.Buffer
	script.Stderr = &stderr
	stdout, err := script.Output()
	if err != nil {
		t.Fatalf("lab %s: %v\n%s%s%s", command, err, stdout, &stderr, l.logTails())
	}
	return stdout
}

// scriptPath looks upwards from the test's package, wherever in the module that is.
func scriptPath(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "golden", "lab", "lab")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	t.Fatal("golden/lab/lab is in no directory above the test's")
	return ""
}

// logTails goes into a failure's message, since the directory is about to go.
func (l *Lab) logTails() string {
	const tailBytes = 1500
	var tails strings.Builder
	paths, _ := filepath.Glob(filepath.Join(l.Dir, "log", "*.log"))
	for _, path := range paths {
		if log, err := os.ReadFile(path); err == nil {
			tails.WriteString("\n== " + filepath.Base(path) + "\n")
			tails.Write(log[max(0, len(log)-tailBytes):])
		}
	}
	return tails.String()
}
