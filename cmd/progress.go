package cmd

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

const (
	progressAfter = time.Second
	progressEvery = 200 * time.Millisecond
	clearLine     = "\r\x1b[K"
)

// progress is one line on a terminal that says what a slow command is doing. A timer
// draws it, so that work which counts nothing shows too.
type progress struct {
	sync.Mutex
	what        string // empty while the line is off
	done, total int
	since       time.Time // when it came on
	drawn       bool
}

// startProgress runs the timer until stop is called. It does nothing unless stderr is a terminal.
func (t *terminal) startProgress() (stop func()) {
	if !isTerminal(t.err) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	ticker, stopped := time.NewTicker(progressEvery), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				t.drawProgress()
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopped)
		t.wipeProgress()
	}
}

// showProgress names the work under way, and returns a function that says how far it is. A total of 0 is unknown.
func (t *terminal) showProgress(what string) func(done, total int) {
	count := func(done, total int) {
		if t.quiet {
			return
		}
		p := &t.progress
		p.Lock()
		defer p.Unlock()
		if p.what == "" {
			p.since = time.Now()
		}
		p.what, p.done, p.total = what, done, total
	}
	count(0, 0)
	return count
}

func (t *terminal) drawProgress() {
	p := &t.progress
	p.Lock()
	defer p.Unlock()
	elapsed := time.Since(p.since)
	if p.what == "" || elapsed < progressAfter {
		return
	}
	line := p.what
	switch {
	case p.total > 0:
		line += fmt.Sprintf(": %d of %d", p.done, p.total)
	case p.done > 0:
		line += fmt.Sprintf(": %d", p.done)
	}
	p.drawn = true
	_, _ = fmt.Fprintf(t.err, "%s%s (%d s)", clearLine, line, int(elapsed.Seconds()))
}

// wipeProgress comes before anything else is written, and before a command waits. The line stays off until there is news.
func (t *terminal) wipeProgress() {
	p := &t.progress
	p.Lock()
	defer p.Unlock()
	if p.drawn {
		_, _ = io.WriteString(t.err, clearLine)
	}
	p.what, p.drawn = "", false
}
