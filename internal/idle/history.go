package idle

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Lengths of time.
const (
	secondsInHour = 3600
	hoursInDay    = 24
	HoursInWeek   = 7 * hoursInDay
	MostHours     = 366 * hoursInDay // of any history
)

// maxEarlierSamples is how many a history keeps from before its window, until it keeps only hourly means.
const maxEarlierSamples = 110_000

// Window is the stretch of time that is classified.
type Window struct {
	Hours int       // clock hours, of which the last may be partial
	Until time.Time // samples from then on are ignored; zero: each guest's newest sample ends it
	// Earlier says to read what came before too, back to MostHours, to find jobs that seldom run.
	Earlier bool
	Sizes   bool // read the samples' Sizes too
}

// Start is the first second of the window if it ends at this one.
func (w Window) Start(end int64) int64 {
	return (end/secondsInHour - int64(w.Hours) + 1) * secondsInHour
}

// Oldest is the first second that is read if the window ends at this one.
func (w Window) Oldest(end int64) int64 {
	if w.Earlier {
		w.Hours = max(w.Hours, MostHours)
	}
	return w.Start(end)
}

// A Source calls visit once for each guest, and returns its warnings.
// A history is valid only during its visit.
type Source func(ctx context.Context, window Window, visit func(*History)) (warnings []string, err error)

// History is one guest's samples within a window. It takes them in any order,
// and its size depends on the window alone, however many it is given.
type History struct {
	Guest     Guest
	window    Window
	samples   []Sample
	compacted int // how many samples were left by the last compact
	unsorted  bool
}

// NewHistory returns an empty history.
func NewHistory(guest Guest, window Window) *History {
	return &History{Guest: guest, window: window}
}

// Reset empties the history for another guest, and keeps its memory.
func (h *History) Reset(guest Guest) {
	*h = History{Guest: guest, window: h.window, samples: h.samples[:0]}
}

// Add records samples. Of two with the same time, the one with more RAM in use wins, and else the later added.
func (h *History) Add(samples ...Sample) {
	for _, sample := range samples {
		if !h.window.Until.IsZero() && sample.Time >= h.window.Until.Unix() {
			continue
		}
		sample.clean()
		if n := len(h.samples); n > 0 && sample.Time <= h.samples[n-1].Time {
			h.unsorted = true
		}
		h.samples = append(h.samples, sample)
	}
	if len(h.samples) > 2*h.compacted+1024 {
		h.compact()
	}
}

// Len is how many samples the history holds in memory, which may be more than Samples gives.
func (h *History) Len() int { return len(h.samples) }

// Samples gives those that the window reads, oldest first, one for each time.
func (h *History) Samples() []Sample {
	h.compact()
	return h.samples
}

// end is the last second of the window. The history must be compacted and not empty.
func (h *History) end() int64 {
	if h.window.Until.IsZero() {
		return h.samples[len(h.samples)-1].Time
	}
	return h.window.Until.Unix() - 1
}

// compact sorts the samples, and drops repeats and those that are too old.
func (h *History) compact() {
	if len(h.samples) == 0 {
		return
	}
	if h.unsorted {
		// Compact keeps the first of equals, so the later added must come first.
		slices.Reverse(h.samples)
		slices.SortStableFunc(h.samples, func(a, b Sample) int {
			if a.Time != b.Time {
				return cmp.Compare(a.Time, b.Time)
			}
			// A namesake's samples must not hide a guest's peak.
			return cmp.Or(cmp.Compare(b.Sizes[UsedRAMMB], a.Sizes[UsedRAMMB]), cmp.Compare(b.Sizes[UsedRAMShare], a.Sizes[UsedRAMShare]))
		})
		h.samples = slices.CompactFunc(h.samples, func(a, b Sample) bool { return a.Time == b.Time })
		h.unsorted = false
	}
	end := h.end()
	h.samples = slices.Delete(h.samples, 0, h.before(h.window.Oldest(end)))
	if earlier := h.before(h.window.Start(end)); earlier > maxEarlierSamples {
		h.samples = append(hourlyMeans(h.samples[:earlier]), h.samples[earlier:]...)
	}
	h.compacted = len(h.samples)
}

// before counts the samples that are older than this second.
func (h *History) before(second int64) int {
	n, _ := slices.BinarySearchFunc(h.samples, second, func(s Sample, second int64) int { return cmp.Compare(s.Time, second) })
	return n
}

// hourlyMeans overwrites the samples with one for each hour, which is as active as they were.
func hourlyMeans(samples []Sample) []Sample {
	means := samples[:0]
	var sum hour
	previous := samples[0].Time
	for i, sample := range samples {
		sum.add(&sample, sample.Time-previous)
		if previous = sample.Time; i+1 < len(samples) && samples[i+1].Time/secondsInHour == sample.Time/secondsInHour {
			continue
		}
		for index := range IndexCount {
			if index != PtyIdle {
				sample.Values[index] = sum.sums[index] / float64(sum.counts[index]) // NaN if not measured
			}
		}
		if sum.typed {
			sample.Values[PtyIdle] = 0
		} else if sample.Values[PtyIdle] >= 0 {
			sample.Values[PtyIdle] = max(sample.Values[PtyIdle], secondsInHour) // the keystroke is an earlier hour's
		}
		means, sum = append(means, sample), hour{}
	}
	return means
}
