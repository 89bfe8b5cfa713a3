package golden

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// stalled starts a command that cannot end until finish gives it its inventory. finish returns its stdout.
func stalled(t *testing.T, stderr io.Writer, args ...string) (finish func() string) {
	t.Helper()
	var stdout bytes.Buffer
	process := exec.CommandContext(t.Context(), "novacalc", append(args, "-i", "-")...)
	process.Stdout, process.Stderr, process.Env = &stdout, stderr, append(os.Environ(), "TERM=xterm")
	stdin, err := process.StdinPipe()
	if err = cmp.Or(err, process.Start()); err != nil {
		t.Fatal(err)
	}
	return func() string {
		_, err := io.WriteString(stdin, "hosts: [{name: only, ram_gb: 64, cores: 16}]\n")
		if err = cmp.Or(err, stdin.Close(), process.Wait()); err != nil {
			t.Fatal(err)
		}
		return stdout.String()
	}
}

// newTerminal gives a program's end of a terminal, and what appears on it until that end is closed.
func newTerminal(t *testing.T) (tty *os.File, screen *bufio.Reader) {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = master.Close() })
	return tty, bufio.NewReader(master)
}

func restOf(tty *os.File, screen io.Reader) string {
	_ = tty.Close()
	text, _ := io.ReadAll(screen) // Linux ends it with EIO
	return string(text)
}

func TestProgressShowsOnlyOnATerminalAndIsWiped(t *testing.T) {
	t.Parallel()
	const wipe = "\r\x1b[K"
	var log bytes.Buffer
	quietTTY, quietScreen := newTerminal(t)
	tty, screen := newTerminal(t)
	finishLogged, finishQuiet, finish := stalled(t, &log, "usage"), stalled(t, quietTTY, "usage", "--quiet"), stalled(t, tty, "usage")

	for line := ""; line != wipe+"reading (2 s)"; {
		var err error
		if line, err = screen.ReadString(')'); err != nil || !strings.HasPrefix(line, wipe+"reading (") {
			t.Fatalf("the terminal shows %q, %v", line, err)
		}
		if line > wipe+"reading (2 s)" { // a busy machine may skip a second
			break
		}
	}
	if answer := finish(); answer != finishLogged() || answer != finishQuiet() || !strings.Contains(answer, "only") {
		t.Errorf("progress changes the answer:\n%s", answer)
	}
	rest := restOf(tty, screen)
	if last := strings.LastIndex(rest, wipe); last < 0 || strings.ReplaceAll(rest[last+len(wipe):], "\r", "") != log.String() {
		t.Errorf("the terminal ends with %q, and a log holds %q", rest, &log)
	}
	if shown := restOf(quietTTY, quietScreen); shown != "" {
		t.Errorf("--quiet shows %q", shown)
	}
}
