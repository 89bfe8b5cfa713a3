package rightsize

import (
	"fmt"
	"math"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/units"
)

const (
	hour = 3600
	day  = 24 * hour
	// A record seldom starts and ends on the stroke, so a week or a month may lack this much.
	slack = day / 2
	// leastCovered is the share of hours that must have a sample.
	leastCovered = 0.8
	// CPU use is averaged over this many seconds, so that the rule means the same at any shorter interval.
	cpuInterval = 300
)

// series sums up one resource's readings, which come oldest first.
type series struct {
	first, last       int64
	readings, pressed int
	hours, lastWeek   int // clock hours with a reading: in all, and in the guest's last week
	peak, sum         float64
}

func (s *series) add(time, end int64, used, size float64) {
	if s.readings == 0 {
		s.first = time
	}
	if s.readings == 0 || time/hour != s.last/hour {
		if s.hours++; end/hour-time/hour < idle.HoursInWeek {
			s.lastWeek++
		}
	}
	if size > 0 && used >= pressedShare*size {
		s.pressed++
	}
	s.last, s.readings, s.peak, s.sum = time, s.readings+1, max(s.peak, used), s.sum+used
}

// tooLittle says why the readings are no ground for advice. It is empty if they are.
func (s *series) tooLittle() string {
	switch span := s.last - s.first; {
	case s.readings == 0:
		return "no samples"
	case s.readings == 1:
		return "one reading, and advice needs a week"
	case span < 7*day-slack:
		return fmt.Sprintf("samples span %s, and advice needs a week", units.Count(max((span+hour/2)/hour, 1), "hour"))
	case float64(s.lastWeek) < leastCovered*idle.HoursInWeek:
		return fmt.Sprintf("samples in only %d of its last %d hours", s.lastWeek, idle.HoursInWeek)
	}
	return ""
}

func (s *series) isShortLook() bool {
	return s.last-s.first < 30*day-slack || float64(s.hours) < leastCovered*30*24
}

// isCoarse reports whether readings are over a quarter of an hour apart, so that they flatten peaks.
func (s *series) isCoarse() bool { return s.readings < 3*s.hours }

// usage is what a guest's samples show.
type usage struct {
	cpu, ram series // in busy vCPUs and MiB
	hourly   []mean // of busy vCPUs
}

// mean averages the values of one period.
type mean struct {
	period     int64
	sum, count float64
}

func (m mean) value() float64 { return m.sum / m.count }

func addTo(means []mean, period int64, value float64) []mean {
	if len(means) == 0 || means[len(means)-1].period != period {
		means = append(means, mean{period: period})
	}
	last := &means[len(means)-1]
	last.sum, last.count = last.sum+value, last.count+1
	return means
}

// sampledSize is the newest size that the samples state.
func sampledSize(samples []idle.Sample) (size Size) {
	for i := range samples {
		if vcpus := samples[i].Sizes[idle.VCPUs]; vcpus > 0 {
			size.VCPUs = roundUp(float64(vcpus))
		}
		if mb := samples[i].Sizes[idle.RAMMB]; mb > 0 {
			size.RAMMB = roundUp(float64(mb))
		}
	}
	return size
}

// measure judges each sample by the size that the guest had then, which is now if the sample does not say.
func measure(samples []idle.Sample, now Size) (u usage) {
	if len(samples) == 0 {
		return u
	}
	end := samples[len(samples)-1].Time
	var intervals []mean
	for i := range samples {
		sample := &samples[i]
		sizeThen := func(gauge idle.Gauge, otherwise Amount) float64 {
			if size := sample.Sizes[gauge]; size > 0 {
				return float64(size)
			}
			return float64(otherwise)
		}
		if vcpus := sizeThen(idle.VCPUs, now.VCPUs); sample.Has(idle.CPUIdle) {
			busy := (1 - sample.Values[idle.CPUIdle]) * vcpus
			u.cpu.add(sample.Time, end, busy, vcpus)
			intervals, u.hourly = addTo(intervals, sample.Time/cpuInterval, busy), addTo(u.hourly, sample.Time/hour, busy)
		}
		ramMB, usedMB := sizeThen(idle.RAMMB, now.RAMMB), float64(sample.Sizes[idle.UsedRAMMB])
		if math.IsNaN(usedMB) {
			usedMB = float64(sample.Sizes[idle.UsedRAMShare]) * ramMB
		}
		if usedMB >= 0 {
			u.ram.add(sample.Time, end, usedMB, ramMB)
		}
	}
	u.cpu.peak = 0
	for _, interval := range intervals {
		u.cpu.peak = max(u.cpu.peak, interval.value())
	}
	return u
}

// Any guest fills its vCPUs for a moment, so that counts only from one sample in twenty on. RAM counts at once.
func (u *usage) pressed() (resources []string) {
	if u.cpu.pressed > 0 && 20*u.cpu.pressed >= u.cpu.readings {
		resources = append(resources, "CPU")
	}
	if u.ram.pressed > 0 {
		resources = append(resources, "RAM")
	}
	return resources
}
