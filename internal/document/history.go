package document

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

// leastSkipped is the length from which a history is worth passing over. A shorter one is always checked.
const leastSkipped = 64 << 10

var historyKey = regexp.MustCompile(`^(?:deleted_instances:|  "deleted_instances": \[)\n$`)

// ReadWithoutHistory is Read, but it may pass over a long list of deleted guests, which can be most of a file.
func ReadWithoutHistory(name string, r io.Reader, problems *diag.Problems) []*Document {
	text, err := textfile.Read(name, r, maxFileSize)
	if err != nil {
		problems.Add(err)
		return nil
	}
	if rest, found := withoutHistory(text.Data); found {
		var flaws diag.Problems
		if documents := readDocuments(name, rest, &flaws); len(documents) == 1 && flaws.Len() == 0 {
			documents[0].Skipped = func(problems *diag.Problems) []*DeletedInstance {
				if whole := readDocuments(name, text.Data, problems); len(whole) == 1 {
					return whole[0].Deleted
				}
				return nil
			}
			return documents
		}
	}
	return readDocuments(name, text.Data, problems)
}

// withoutHistory empties the lines of a long deleted_instances that is as WriteYAML or WriteJSON wrote it.
func withoutHistory(data []byte) (rest []byte, found bool) {
	key := bytes.LastIndex(data, []byte("deleted_instances"))
	if key < 0 {
		return data, false
	}
	start := key + bytes.IndexByte(data[key:], '\n') + 1
	if !historyKey.Match(data[bytes.LastIndexByte(data[:key], '\n')+1 : start]) {
		return data, false
	}
	end, lines := start, 0
	for line := range bytes.Lines(data[start:]) {
		entry := bytes.TrimRight(bytes.TrimLeft(line, " -"), ",\n")
		if !bytes.HasPrefix(entry, []byte("{")) || !bytes.HasSuffix(entry, []byte("}")) {
			break
		}
		end, lines = end+len(line), lines+1
	}
	if end-start < leastSkipped {
		return data, false
	}
	return slices.Concat(data[:start], bytes.Repeat([]byte("\n"), lines), data[end:]), true
}

// history keeps one entry for each deleted guest. Nova never uses an id again, so the
// guest no longer runs, whatever an earlier import says.
func (m *merger) history(d *Document) {
	if len(d.Deleted) == 0 {
		return
	}
	gone := make(map[string]place, len(d.Deleted))
	d.Deleted = slices.DeleteFunc(d.Deleted, func(e *DeletedInstance) bool {
		first, seen := gone[e.ID]
		if seen && first.file == e.file {
			m.listedTwice("deleted guest id", e.ID, e.place, first)
		} else if e.ID != "" {
			gone[e.ID] = e.place
		}
		return seen
	})
	d.Instances = slices.DeleteFunc(d.Instances, func(e *Instance) bool {
		_, isGone := gone[e.ID]
		return isGone
	})
}
