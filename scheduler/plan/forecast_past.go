package plan

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/inventory"
)

// history is what a forecast knows of the whole cloud's past.
type history struct {
	imports []*inventory.Cloud // by date; nil unless they are a day or more apart
	record  *record            // may be nil, if there are imports
}

// readHistory does its work once for all the pools of hosts.
func (o *ForecastOptions) readHistory() (err error) {
	if o.history == nil && (len(o.History) > 0 || o.Trace != nil) {
		o.history, err = historyOf(o)
	}
	return err
}

func historyOf(o *ForecastOptions) (h *history, err error) {
	h = &history{}
	if o.Trace != nil {
		if h.record, err = recordOfTrace(o.Trace); err != nil {
			return nil, err
		}
	}
	for _, cloud := range o.History {
		if dateOf(cloud).IsZero() {
			return nil, fmt.Errorf("%w: each of its inventories needs its captured_at", ErrPoorHistory)
		}
		h.imports = append(h.imports, cloud.Whole())
	}
	slices.SortStableFunc(h.imports, func(a, b *inventory.Cloud) int {
		return cmp.Or(dateOf(a).Compare(dateOf(b)), len(b.Deleted)-len(a.Deleted))
	})
	h.imports = slices.CompactFunc(h.imports, func(a, b *inventory.Cloud) bool { return dateOf(a).Equal(dateOf(b)) })
	if o.Trace == nil {
		if h.record, err = recordOf(h.imports[len(h.imports)-1]); err != nil {
			h.record = nil
		}
	}
	switch {
	case len(h.imports) > 0 && h.day(h.imports[0]) <= -1:
		return h, nil
	case h.record == nil && err == nil:
		err = fmt.Errorf("%w: it needs an import with its deleted guests, or two inventories or more whose captured_at are at least a day apart", ErrPoorHistory)
	}
	h.imports = nil
	return h, err
}

// dateOf is zero for a cloud with neither a date nor a history.
func dateOf(cloud *inventory.Cloud) time.Time {
	if !cloud.CapturedAt.IsZero() {
		return cloud.CapturedAt
	}
	_, until := cloud.HistorySpan()
	return until
}

// day is that of an import, where the latest is on day 0.
func (h *history) day(of *inventory.Cloud) float64 {
	return daysFrom(dateOf(h.imports[len(h.imports)-1]), dateOf(of))
}

// byRecord says that the guests' past is taken from the record. It knows the peaks, so imports must reach much further back to be preferred.
func (h *history) byRecord() bool {
	if h.record == nil || h.imports == nil || h.record.source == "trace" {
		return h.record != nil
	}
	const quarter = 13 * trend.Week
	return h.day(h.imports[0]) > 2*h.record.start || len(h.imports) < trend.LeastForRange && h.record.start <= -quarter
}

// What a past measures, besides resource classes.
const (
	measureGuests  = "guests"
	measureDisks   = "disks" // GiB, as the flavors give them
	measureVolumes = "volumes"
)

// past is the guests that a cloud, or a part of one, has had.
type past struct {
	kinds  []pastKind
	series map[string][]trend.Point // by measure
	now    map[string]float64       // the load at the end, which a series of peaks does not give
	index  map[kindKey]int
}

type pastKind struct {
	spec         inventory.Spec // as last seen
	takes        map[string]int64
	slope, usual float64 // guests more each month; guests on average
}

type kindKey struct {
	flavor, zone, project string
	vcpus, ramMB, cephGB  int64
	loss                  inventory.Acceptance
}

func newPast() *past {
	return &past{series: map[string][]trend.Point{}, now: map[string]float64{}, index: map[kindKey]int{}}
}

func (p *past) kindOf(spec *inventory.Spec) int {
	key := kindKey{spec.Flavor.Name, spec.Zone, spec.Project, spec.Flavor.VCPUs, spec.Flavor.RAMMB, spec.CephGB(true), spec.Loss}
	i, known := p.index[key]
	if !known {
		i, p.index[key], p.kinds = len(p.kinds), len(p.kinds), append(p.kinds, pastKind{})
	}
	p.kinds[i].spec = asNewGuest(*spec)
	return i
}

// measure notes what each kind takes. It lists the measures, and gives each kind's amounts of them.
func (p *past) measure() (measures []string, amounts [][]float64) {
	all := map[string]bool{inventory.VCPU: true, inventory.MemoryMB: true}
	for i := range p.kinds {
		p.kinds[i].takes = resourcesOf(p.kinds[i].spec)
		for class := range p.kinds[i].takes {
			all[class] = true
		}
	}
	classes := slices.Sorted(maps.Keys(all))
	for _, kind := range p.kinds {
		row := []float64{1, float64(kind.spec.NovaDiskGB()), float64(kind.spec.CephGB(false))}
		for _, class := range classes {
			row = append(row, float64(kind.takes[class]))
		}
		amounts = append(amounts, row)
	}
	return append([]string{measureGuests, measureDisks, measureVolumes}, classes...), amounts
}

func (p *past) add(day float64, measures []string, values []float64) {
	for m, measure := range measures {
		p.series[measure] = append(p.series[measure], trend.Point{Day: day, Value: math.Round(values[m]*1e4) / 1e4})
	}
}

// pastOf is that of the cloud's hosts.
func (h *history) pastOf(cloud *inventory.Cloud) *past {
	if h.byRecord() {
		return h.record.pastOf(cloud)
	}
	p, counts := newPast(), map[int][]trend.Point{}
	days := make([]trend.Point, len(h.imports))
	for at, then := range h.imports {
		days[at].Day = h.day(then)
	}
	for at, then := range h.imports {
		for _, guest := range cutLike(cloud, then).Instances {
			if guest.Host != inventory.NoHost {
				kind := p.kindOf(guest.Spec)
				if counts[kind] == nil {
					counts[kind] = slices.Clone(days)
				}
				counts[kind][at].Value++
			}
		}
	}
	measures, amounts := p.measure()
	for at, day := range days {
		load := make([]float64, len(measures))
		for kind := range p.kinds {
			addScaled(load, amounts[kind], counts[kind][at].Value)
			p.kinds[kind].usual += counts[kind][at].Value / float64(len(days))
		}
		p.add(day.Day, measures, load)
	}
	for kind := range p.kinds {
		p.kinds[kind].slope = trend.Slope(counts[kind]) * daysPerMonth
	}
	for measure, series := range p.series {
		p.now[measure] = series[len(series)-1].Value
	}
	if h.record != nil {
		p.raiseToPeaks(h.record.pastOf(cloud))
	}
	return p
}

// raiseToPeaks adds to imports, which catch no peak, what the record's last peaks were above its end.
func (p *past) raiseToPeaks(recorded *past) {
	for measure, series := range recorded.series {
		above := slices.MaxFunc(series[len(series)-trend.Week:], func(a, b trend.Point) int { return cmp.Compare(a.Value, b.Value) }).Value - recorded.now[measure]
		for i := range p.series[measure] {
			p.series[measure][i].Value += above
		}
	}
}

func addScaled(sum, amounts []float64, times float64) {
	for m, amount := range amounts {
		sum[m] += float64(amount * times)
	}
}

// cutLike limits an earlier cloud as this one is limited: to the hosts that its selectors name then, and those that it has now.
func cutLike(cloud, then *inventory.Cloud) *inventory.Cloud {
	if cloud.Selectors() == nil {
		return then
	}
	hosts := slices.DeleteFunc(slices.Clone(then.AllHosts()), func(h *inventory.Host) bool { return !cloud.Selects(h) })
	return then.WithinHosts(append(hosts, cloud.Hosts...), cloud.Selectors())
}

// pastOf has each day's peak, from the first whole day on.
func (r *record) pastOf(cloud *inventory.Cloud) *past {
	type change struct {
		day, guests float64
		kind        int
	}
	p, start, weightOf, kinds := newPast(), math.Ceil(r.start), shareOfStays(cloud), map[*inventory.Spec]int{}
	changes := make([]change, 0, len(r.stays))
	for i := range r.stays {
		s := &r.stays[i]
		weight, from, until := weightOf(s), max(s.from, start), min(s.until, 0)
		if weight == 0 || s.until <= from {
			continue
		}
		kind, known := kinds[s.spec]
		if !known {
			kind = p.kindOf(s.spec)
			kinds[s.spec] = kind
		}
		if changes = append(changes, change{from, weight, kind}); s.until <= 0 {
			changes = append(changes, change{until, -weight, kind})
		}
		// A stay's part in the least-squares line through the count at every instant.
		p.kinds[kind].slope += weight * (until - from) * (from + until - start) * 6 / (-start * start * start) * daysPerMonth
		p.kinds[kind].usual += weight * (until - from) / -start
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.guests, b.guests)) })
	measures, amounts := p.measure()
	load := make([]float64, len(measures))
	for day := start + 1; day <= 0; day++ {
		peak := slices.Clone(load)
		for ; len(changes) > 0 && changes[0].day <= day; changes = changes[1:] {
			addScaled(load, amounts[changes[0].kind], changes[0].guests)
			for m := range peak {
				peak[m] = max(peak[m], load[m])
			}
		}
		p.add(day, measures, peak)
	}
	for m, measure := range measures {
		p.now[measure] = math.Round(load[m]*1e4) / 1e4
	}
	return p
}

// shareOfStays says how much of a guest counts for a part of the cloud. One whose host
// is unknown or gone is shared out as the running guests of its flavor are, or else as the hosts are.
func shareOfStays(part *inventory.Cloud) func(*stay) float64 {
	if part.Selectors() == nil {
		return func(*stay) float64 { return 1 }
	}
	byHost, inside, all := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for i, h := range part.AllHosts() {
		if byHost[h.Name] = 0; i < len(part.Hosts) {
			byHost[h.Name] = 1
		}
	}
	whole := part.Whole()
	for _, guest := range whole.Instances {
		if guest.Host != inventory.NoHost {
			all[guest.Flavor.Name]++
			inside[guest.Flavor.Name] += byHost[whole.Hosts[guest.Host].Name]
		}
	}
	return func(s *stay) float64 {
		if share, known := byHost[s.host]; known {
			return share
		} else if name := s.spec.Flavor.Name; all[name] > 0 {
			return inside[name] / all[name]
		}
		return float64(len(part.Hosts)) / float64(len(byHost))
	}
}
