package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// idleUser runs novacalc in a folder of its own, with only these variables and PATH.
type idleUser struct {
	*testing.T
	dir string
	env []string
}

// idleAnswer has the keys of every idle command's JSON.
type idleAnswer struct {
	Guests []struct {
		Name, ID, Status, Evidence string
		Samples                    int
		ActiveHours                int `json:"active_hours"`
	}
	Steps    []struct{ Name, ID, Action, Result, Reason string }
	Backfill struct{ Before, After int }
}

func (a idleAnswer) results() (results []string) {
	for _, step := range a.Steps {
		name := step.Name
		if strings.HasPrefix(name, "novacalc-worker-") {
			name = "worker"
		}
		results = append(results, strings.TrimSpace(strings.Join([]string{step.Action, name, step.Result, step.Reason}, " ")))
	}
	return results
}

func (u idleUser) command(args ...string) *exec.Cmd {
	command := exec.Command("novacalc", args...)
	command.Dir, command.Env = u.dir, append(slices.Clone(u.env), "PATH="+os.Getenv("PATH"))
	return command
}

func (u idleUser) run(wantStatus int, stdin string, args ...string) (stdout, stderr string) {
	u.Helper()
	var out, errs bytes.Buffer
	command := u.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &out, &errs
	if err := command.Run(); command.ProcessState.ExitCode() != wantStatus {
		u.Fatalf("%q: %v, want status %d\n%s%s", args, err, wantStatus, &out, &errs)
	}
	return out.String(), errs.String()
}

func (u idleUser) ask(wantStatus int, args ...string) (answer idleAnswer) {
	u.Helper()
	stdout, stderr := u.run(wantStatus, "", slices.Concat([]string{"idle"}, args, []string{"-o", "json"})...)
	if err := json.Unmarshal([]byte(stdout), &answer); err != nil {
		u.Fatalf("%v\n%s%s", err, stdout, stderr)
	}
	return answer
}

func (u idleUser) expect(got []string, want ...string) {
	u.Helper()
	if !slices.Equal(got, want) {
		u.Fatalf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func (u idleUser) write(name, text string) string {
	u.Helper()
	path := filepath.Join(u.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		u.Fatal(err)
	}
	return path
}

// writeWeek writes samples.csv: a week up to now in which these guests did nothing.
func (u idleUser) writeWeek(guests ...string) {
	text := "guest,time,cpu_idle\n"
	for hour := range int64(168) {
		for _, guest := range guests {
			text += fmt.Sprintf("%s,%d,0.999\n", guest, time.Now().Unix()-hour*3600)
		}
	}
	u.write("samples.csv", text)
}

func TestIdleSampleReportsToOneGate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("sampling needs Linux")
	}
	t.Parallel()
	reports := make(chan string, 10)
	gate := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reports <- fmt.Sprint(r.Method, r.URL, " ", r.Header["X-Onegate-Vmid"], r.Header["X-Onegate-Token"], " ", string(body))
	}))
	defer gate.Close()
	u := idleUser{T: t, dir: t.TempDir(), env: []string{"ONEGATE_ENDPOINT=" + gate.URL}}
	u.write("context.sh", "# made by OpenNebula\nVMID='7'\n")
	u.write("token.txt", "c2VjcmV0==\n")
	sample := []string{"idle", "sample", "--file", "web.csv", "--interval", "1s", "--count", "1"}
	if u.run(0, "", sample...); len(reports) > 0 {
		t.Fatal("it reported without being told to")
	}
	report := append(sample, "--onegate", "--onegate-context", "context.sh", "--rule", "cpu_idle >= 0")
	u.run(0, "", report...)
	log, _ := os.ReadFile(filepath.Join(u.dir, "web.csv"))
	u.write("web.csv", fmt.Sprintf("%s%d,1,-1,0,0,0,0,0,0\n", log, time.Now().Unix()-3600))
	u.run(0, "", report...)
	u.expect([]string{<-reports, <-reports}, "PUT/vm [7] [c2VjcmV0==] IDLE=UNKNOWN", "PUT/vm [7] [c2VjcmV0==] IDLE=YES")
}

func TestIdleClassifyKeepsJudging(t *testing.T) {
	t.Parallel()
	u := idleUser{T: t, dir: t.TempDir()}
	u.writeWeek("web")
	command := u.command("idle", "classify", "--every", "50ms", "-o", "json", "samples.csv")
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	answers := json.NewDecoder(stdout)
	for _, want := range []string{"idle", "busy"} {
		for answer := (idleAnswer{}); len(answer.Guests) == 0 || answer.Guests[0].Status != want; {
			if err := answers.Decode(&answer); err != nil {
				t.Fatalf("no answer said %s: %v", want, err)
			}
		}
		u.write("samples.csv", fmt.Sprintf("time,cpu_idle\n%d,0\n", time.Now().Unix()))
	}
	_ = command.Process.Signal(os.Interrupt)
	_, _ = io.Copy(io.Discard, stdout)
	if err := command.Wait(); err != nil {
		t.Errorf("after an interrupt: %v", err)
	}
}
