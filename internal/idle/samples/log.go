package samples

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/textfile"
)

// A log starts with this mark and a logHead in JSON, then the header.
const (
	logMark    = "# novacalc idle samples "
	logVersion = 1
)

type logHead struct {
	Version int `json:"version"`
	idle.Guest
}

// readPreamble takes the guest from a log's first line. A spreadsheet may have
// saved that line as quoted cells; the file is then read like any other CSV file.
func readPreamble(t *textfile.Table, owner *idle.Guest) (isLog bool, err error) {
	if len(t.Preamble) == 0 || !strings.HasPrefix(t.Preamble[0], logMark) {
		return false, nil
	}
	var head logHead
	if json.NewDecoder(strings.NewReader(t.Preamble[0][len(logMark):])).Decode(&head) != nil {
		return false, nil //nolint:nilerr // see above
	}
	if head.Version > logVersion {
		return false, diag.Position{File: t.At.File, Line: 1}.
			Problemf("these samples are of version %d, and this novacalc reads version %d", head.Version, logVersion).WithFix("upgrade novacalc")
	}
	if head.Name != "" {
		*owner = head.Guest
	}
	return true, nil
}

// Head is the first two lines of a guest's log.
func Head(guest idle.Guest) []byte {
	head, _ := json.Marshal(logHead{logVersion, guest}) // strings and a number
	return fmt.Appendf(nil, "%s%s\ntime,%s,vcpus,ram_mb,ram_used_mb\n", logMark, head, strings.Join(idle.IndexNames(), ","))
}

// Row is a sample's line in a log.
func Row(sample idle.Sample) []byte {
	row := time.Unix(sample.Time, 0).UTC().AppendFormat(nil, time.RFC3339)
	for i := range idle.IndexCount {
		decimals := 0
		if i == idle.CPUIdle || i == idle.IOWait {
			decimals = 4
		}
		if row = append(row, ','); sample.Has(i) {
			row = strconv.AppendFloat(row, sample.Values[i], 'f', decimals, 64)
		}
	}
	for _, size := range sample.Sizes[:idle.UsedRAMMB+1] {
		if row = append(row, ','); size > 0 {
			row = strconv.AppendFloat(row, float64(size), 'f', 0, 32)
		}
	}
	return append(row, '\n')
}

// Log is a file of one guest's samples that never grows past MaxBytes.
type Log struct {
	Path     string
	Guest    idle.Guest
	MaxBytes int64
}

// Prepare creates the file, or checks that it is a log and cuts off a half-written last line.
func (l Log) Prepare() error { return l.add(nil) }

// Append adds a sample. A full file loses its older half.
func (l Log) Append(sample idle.Sample) error { return l.add(Row(sample)) }

// add opens the file anew each time, so that it may be moved away or deleted at any moment.
func (l Log) add(row []byte) error {
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o755); err != nil {
		return textfile.Error(l.Path, err)
	}
	file, err := os.OpenFile(l.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return textfile.Error(l.Path, err)
	}
	if err := errors.Join(l.addTo(file, row), file.Close()); err != nil {
		return textfile.Error(l.Path, err)
	}
	return nil
}

func (l Log) addTo(file *os.File, row []byte) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	if info.Mode().Perm()&0o222 == 0 { // root could write it all the same
		return errors.New("is read-only: name another file")
	}
	head, size := Head(l.Guest), info.Size()
	start, last := make([]byte, len(head)), make([]byte, 1)
	_, startErr := file.ReadAt(start, 0)
	_, lastErr := file.ReadAt(last, size-1)
	if startErr == nil && lastErr == nil && bytes.Equal(start, head) && last[0] == '\n' && size+int64(len(row)) <= l.MaxBytes {
		_, err := file.Write(row)
		return err
	}
	rows, err := l.rowsToKeep(file, size, size+int64(len(row)+len(head)) > l.MaxBytes)
	if err != nil {
		return err
	}
	return textfile.Write(l.Path, func(w io.Writer) error {
		_, err := w.Write(slices.Concat(head, rows, row))
		return err
	})
}

// rowsToKeep gives the file's whole rows, or the newer half if it is full.
func (l Log) rowsToKeep(file *os.File, size int64, full bool) ([]byte, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, 4096))
	if err != nil {
		return nil, err
	}
	// A crash may have left only part of the head, or zeros. A disk image starts with zeros too, but is longer.
	ours := fmt.Appendf(nil, `%s{"version":%d,`, logMark, logVersion)
	if cutShort := size == int64(len(start)) && bytes.HasPrefix(ours, bytes.TrimRight(start, "\x00")); !cutShort && !bytes.HasPrefix(start, ours) {
		return nil, errors.New("holds something other than this version's samples: name another file")
	}
	lines := bytes.SplitAfterN(start, []byte("\n"), 3)
	if len(lines) < 3 {
		return nil, nil
	}
	// A clone must not inherit the samples of its original. A guest may be renamed, though.
	var was logHead
	if json.Unmarshal(lines[0][len(logMark):], &was) == nil && was.ID != "" && l.Guest.ID != "" && !strings.EqualFold(was.ID, l.Guest.ID) {
		return nil, fmt.Errorf("holds the samples of another guest, whose id is %s: remove it, or name another file", diag.Quote(was.ID))
	}
	from := int64(len(lines[0])+len(lines[1])) - 1 // the line break before the first row
	if full {
		from = max(from, size-l.MaxBytes/2)
	}
	rows, err := io.ReadAll(io.NewSectionReader(file, from, size-from))
	return rows[bytes.IndexByte(rows, '\n')+1 : bytes.LastIndexByte(rows, '\n')+1], err
}
