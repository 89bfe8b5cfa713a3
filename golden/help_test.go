package golden

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/novacalc/novacalc/cmd"
)

func TestHelpFitsTheTerminal(t *testing.T) {
	var reference bytes.Buffer
	cmd.Main([]string{"manual"}, nil, &reference, io.Discard)
	commands := regexp.MustCompile(`(?m)^## novacalc(.*)$`).FindAllStringSubmatch(reference.String(), -1)
	if len(commands) < 20 {
		t.Fatalf("the reference lists only %d commands", len(commands))
	}
	for _, command := range commands {
		var page bytes.Buffer
		if status := cmd.Main(append(strings.Fields(command[1]), "--help"), nil, &page, io.Discard); status != 0 {
			t.Errorf("novacalc%s --help exits %d", command[1], status)
		}
		for line := range strings.SplitSeq(page.String(), "\n") {
			if utf8.RuneCountInString(line) > 80 {
				t.Errorf("novacalc%s --help is over 80 columns:\n%s", command[1], line)
			}
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestFailedWriteIsNoSuccess(t *testing.T) {
	const cloud = " -i ../docs/examples/three-nodes.yaml"
	for _, line := range []string{
		"", "--help", "help fit", "fit --help", "idle", "--version", "completion bash", "schema",
		"256 56 10 2 0.1", "usage" + cloud, "audit -o json" + cloud, "report" + cloud,
	} {
		for cause, reported := range map[error]bool{syscall.ENOSPC: true, syscall.EPIPE: false} {
			var stderr bytes.Buffer
			status := cmd.Main(append([]string{}, strings.Fields(line)...), nil, failingWriter{cause}, &stderr)
			if status != 2 || strings.Contains(stderr.String(), cause.Error()) != reported {
				t.Errorf("novacalc %s on %v: status %d, stderr %q", line, cause, status, &stderr)
			}
		}
	}
}
