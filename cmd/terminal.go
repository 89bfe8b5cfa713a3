package cmd

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/novacalc/novacalc/internal/render"
)

// terminal is a command's three streams.
type terminal struct {
	in       io.Reader
	out, err io.Writer

	quiet      bool
	stdinTaken bool
	progress   progress
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func hasColour(stream io.Writer) bool {
	return isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// warn prints to stderr, where a failed write has nowhere to be reported.
// In a log each warning stays one line, for grep.
func (t *terminal) warn(warnings ...string) {
	if t.quiet {
		return
	}
	t.wipeProgress()
	width := 0
	if isTerminal(t.err) {
		width = render.Width
	}
	for _, warning := range warnings {
		_, _ = io.WriteString(t.err, render.Warning(warning, width))
	}
}
