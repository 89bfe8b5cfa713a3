package agent

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/novacalc/novacalc/internal/idle"
)

const now = 1740960000

func write(t *testing.T, root, name, content string, secondsSinceRead int64) {
	t.Helper()
	path, read := filepath.Join(root, name), time.Unix(now-secondsSinceRead, 0)
	for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, read, time.Unix(now, 0))} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func utmpRecord(kind uint16, line string) string {
	record := make([]byte, utmpRecordSize(runtime.GOARCH))
	binary.NativeEndian.PutUint16(record, kind)
	copy(record[8:], line)
	return string(record)
}

func TestRead(t *testing.T) {
	root := t.TempDir()
	write(t, root, "proc/stat", "cpu  1000 100 400 8000 300 50 50 100 700 0\ncpu0 1 0 0 1 0 0 0 0 0 0\ncpu1 1 0 0 1 0 0 0 0 0 0\nctxt 5555\nbtime 1740950000\n", 0)
	write(t, root, "proc/meminfo", "MemTotal:        4096000 kB\nMemFree:          102400 kB\nMemAvailable:    3072000 kB\n", 0)
	write(t, root, "proc/vmstat", "pgpgin_other 1\npgpgin 111\npgpgout 222\n", 0)
	write(t, root, "proc/net/dev", "Inter-|\n face |\n    lo: 900 0 0 0 0 0 0 0 900 0 0 0 0 0 0 0\n"+
		"  eth0: 10 0 0 0 0 0 0 0 20 0 0 0 0 0 0 0\n  eth1: 1 0 0 0 0 0 0 0 2 0 0 0 0 0 0 0\n", 0)
	expect := func(what string, ptyIdle float64) {
		t.Helper()
		got, err := Read(root, time.Unix(now, 0))
		if want := (idle.Values{80, ptyIdle, 22, 11, 3, 5555, 111, 222}); err != nil || got.CPUSeconds != 100 || got.Totals != want {
			t.Errorf("%s: got %v of %v s, %v; want %v", what, got.Totals, got.CPUSeconds, err, want)
		}
		if want := (idle.Sizes{2, 4000, 1000}); got.Sizes != want {
			t.Errorf("%s: the sizes are %v, want %v", what, got.Sizes, want)
		}
	}
	write(t, root, "dev/tty1", "", 9990)
	write(t, root, "dev/pts/ptmx", "", 1)
	expect("a console untouched since boot", idle.NobodyLoggedIn)
	write(t, root, "dev/pts/0", "", 500)
	write(t, root, "dev/pts/1", "", 40)
	expect("without utmp, the newest pty", 40)
	const login, user, dead = 6, 7, 8
	write(t, root, "run/utmp", utmpRecord(login, "tty1")+utmpRecord(dead, "pts/1")+utmpRecord(user, "pts/9"), 0)
	expect("no user at a terminal that exists", idle.NobodyLoggedIn)
	write(t, root, "run/utmp", utmpRecord(dead, "pts/1")+utmpRecord(user, "pts/0")+utmpRecord(user, "tty1")+"\x07", 0)
	expect("two users", 500)
}

func FuzzLoginLines(f *testing.F) {
	f.Add([]byte(utmpRecord(7, "pts/0") + utmpRecord(7, "../etc")))
	f.Fuzz(func(t *testing.T, utmp []byte) {
		if lines := loginLines(utmp, 384); slices.ContainsFunc(lines, func(line string) bool { return !filepath.IsLocal(line) }) {
			t.Errorf("a terminal outside /dev: %q", lines)
		}
	})
}
