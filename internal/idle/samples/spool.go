package samples

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/idle"
)

const (
	maxGuests          = 200_000   // in files that name the guest in each row
	maxSamplesPerGuest = 1_000_000 // within the window
	samplesInMemory    = 400_000
	// A stored sample is its time, values and sizes, all as float64, which package binary writes without reflection.
	recordLength = 1 + int(idle.IndexCount) + int(idle.GaugeCount)
)

// spool holds the samples of guests whose rows may not all have been read. One
// file may interleave thousands, so past its budget it moves them to a temporary file.
type spool struct {
	window       idle.Window
	budget, held int // samples in memory
	guests       map[idle.Guest]*spooled
	spare        *idle.History // the last that was visited, whose memory the next guest gets
	file         *os.File
	size         int64
}

type spooled struct {
	history *idle.History
	stored  chunk // the last; its count is 0 if there is none
}

// chunk is a run of one guest's samples in the temporary file. The guest's
// previous chunk is written ahead of them, so that memory holds only the last.
type chunk struct{ Offset, Count, Newest int64 }

func newSpool(window idle.Window, budget int) *spool {
	return &spool{window: window, budget: budget, guests: map[idle.Guest]*spooled{}}
}

// addFile takes all of a file's rows. Its error is the spool's own, not the file's.
func (s *spool) addFile(f *file) (err error) {
	var entry *spooled
	for rows := range f.batches {
		for i := range rows {
			if entry == nil || entry.history.Guest != rows[i].guest {
				if entry, err = s.guest(rows[i].guest); err != nil {
					return err
				}
			}
			s.held -= entry.history.Len()
			entry.history.Add(rows[i].sample)
			s.held += entry.history.Len()
		}
		batchPool.Put((*batch)(rows[:rowsInBatch]))
		if s.held > s.budget {
			if err := s.store(); err != nil {
				return fmt.Errorf("cannot keep samples in a temporary file (set TMPDIR to a directory with room): %w", err)
			}
		}
	}
	if f.owner != nil {
		_, err = s.guest(*f.owner) // even with no rows
	}
	return err
}

func (s *spool) guest(guest idle.Guest) (*spooled, error) {
	if entry := s.guests[guest]; entry != nil {
		return entry, nil
	}
	if len(s.guests) == maxGuests {
		return nil, fmt.Errorf("more guests than the limit of %d: split the files by guest", maxGuests)
	}
	guest = idle.Guest{Name: strings.Clone(guest.Name), ID: strings.Clone(guest.ID)} // or they keep the whole line in memory
	history := cmp.Or(s.spare, idle.NewHistory(guest, s.window))
	history.Reset(guest)
	s.guests[guest], s.spare = &spooled{history: history}, nil
	return s.guests[guest], nil
}

func (s *spool) store() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "novacalc-samples-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil { // now nothing outlives the process
			return err
		}
	}
	out := bufio.NewWriterSize(s.file, 256<<10)
	var records []float64
	for guest, entry := range s.guests {
		samples := entry.history.Samples()
		if len(samples) == 0 {
			continue
		}
		records = records[:0]
		for _, sample := range samples {
			records = append(append(records, float64(sample.Time)), sample.Values[:]...)
			for _, size := range sample.Sizes {
				records = append(records, float64(size))
			}
		}
		// Flush reports a failed write.
		_ = binary.Write(out, binary.LittleEndian, entry.stored)
		_ = binary.Write(out, binary.LittleEndian, records)
		entry.stored = chunk{Offset: s.size, Count: int64(len(samples)), Newest: samples[len(samples)-1].Time}
		s.size += int64(binary.Size(entry.stored) + binary.Size(records))
		entry.history = idle.NewHistory(guest, s.window)
	}
	s.held = 0
	return out.Flush()
}

// finish visits a guest and forgets it.
func (s *spool) finish(guest idle.Guest, visit func(*idle.History)) error {
	entry := s.guests[guest]
	delete(s.guests, guest)
	s.held -= entry.history.Len()
	history := entry.history
	if entry.stored.Count > 0 {
		history = idle.NewHistory(guest, s.window)
		if err := s.load(entry.stored, history); err != nil {
			return err
		}
		history.Add(entry.history.Samples()...)
	}
	visit(history)
	s.spare = history
	return nil
}

// load adds the chunks that reach into the window, in the order in which they were stored.
func (s *spool) load(last chunk, history *idle.History) error {
	var chunks []chunk
	for c, newest := last, last.Newest; c.Count > 0; {
		if newest = max(newest, c.Newest); c.Newest >= s.window.Oldest(newest) {
			chunks = append(chunks, c)
		}
		if err := s.readAt(c.Offset, &c); err != nil {
			return err
		}
	}
	for _, c := range slices.Backward(chunks) {
		records := make([]float64, int(c.Count)*recordLength)
		if err := s.readAt(c.Offset+int64(binary.Size(c)), records); err != nil {
			return err
		}
		for record := range slices.Chunk(records, recordLength) {
			sample := idle.Sample{Time: int64(record[0]), Values: idle.Values(record[1:])}
			for gauge, size := range record[1+idle.IndexCount:] {
				sample.Sizes[gauge] = float32(size)
			}
			history.Add(sample)
		}
		if history.Len() > maxSamplesPerGuest && len(history.Samples()) > maxSamplesPerGuest {
			return fmt.Errorf("%s has more samples in the window than the limit of %d: shorten the window", history.Guest.Name, maxSamplesPerGuest)
		}
	}
	return nil
}

func (s *spool) readAt(offset int64, into any) error {
	if err := binary.Read(io.NewSectionReader(s.file, offset, s.size-offset), binary.LittleEndian, into); err != nil {
		return fmt.Errorf("cannot read back a temporary file: %w", err)
	}
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // already removed
	}
}
