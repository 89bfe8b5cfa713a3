// Package replay runs a trace of boots, deletes and resizes through Nova's rules: what is refused,
// how many hosts would serve it, and which weights need the fewest.
package replay

import (
	"time"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
)

// Result is what became of a trace on one cloud.
type Result struct {
	Trace string    `json:"trace"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Hosts int       `json:"hosts"` // in service

	Counts
	Deletes int `json:"deletes"` // of guests that had booted
	Resizes int `json:"resizes"`
	// StartingLoad counts the boots before Start, of which a history has only the guests that lived on.
	StartingLoad int `json:"starting_load"`
	// Staying and Replayed count the inventory's running guests: those that keep their hosts throughout, and those that the trace boots.
	Staying  int `json:"staying"`
	Replayed int `json:"replayed"`

	Peak     Peak `json:"peak"`     // of the guests that ran
	Demand   Peak `json:"demand"`   // the peak, had none been refused
	Capacity Room `json:"capacity"` // of the hosts in service

	Flavors []Flavor `json:"flavors"` // the most RAM refused first
	Limits  []Limit  `json:"limits"`  // the most refusals first
	// Unusable sums up the refusals for want of a host. It is nil if there is none.
	Unusable *Unusable `json:"unusable"`
	// Refusals are the first MostRefusals.
	Refusals    []Refusal `json:"refusals"`
	StepSeconds int64     `json:"step_seconds"`
	Series      []Period  `json:"series"` // at most MostPeriods

	*Sizing
	Warnings []string `json:"-"`
}

// The bounds on a result, which keep its size apart from the trace's.
const (
	MostRefusals = 10_000
	MostPeriods  = 120
)

// Counts are the boots of a trace, a flavor or a period, and what was refused.
type Counts struct {
	Boots          int   `json:"boots"`
	Refused        int   `json:"refused"` // of the boots
	RefusedVCPUs   int64 `json:"refused_vcpus"`
	RefusedRAMMB   int64 `json:"refused_ram_mb"`
	ResizesRefused int   `json:"resizes_refused"`
}

// Served reports that nothing was refused.
func (c Counts) Served() bool { return c.Refused+c.ResizesRefused == 0 }

func (c *Counts) add(more Counts) {
	c.Boots, c.Refused, c.ResizesRefused = c.Boots+more.Boots, c.Refused+more.Refused, c.ResizesRefused+more.ResizesRefused
	c.RefusedVCPUs, c.RefusedRAMMB = c.RefusedVCPUs+more.RefusedVCPUs, c.RefusedRAMMB+more.RefusedRAMMB
}

// Room is an amount of vCPUs, pinned ones included, and RAM.
type Room struct {
	VCPUs int64 `json:"vcpus"`
	RAMMB int64 `json:"ram_mb"`
}

// Use is what some guests take.
type Use struct {
	Guests int `json:"guests"`
	Room
}

func (u Use) atLeast(other Use) Use {
	return Use{max(u.Guests, other.Guests), Room{max(u.VCPUs, other.VCPUs), max(u.RAMMB, other.RAMMB)}}
}

// Peak is the highest of each figure, and when it was first reached.
type Peak struct {
	Use
	GuestsAt time.Time `json:"guests_at"`
	VCPUsAt  time.Time `json:"vcpus_at"`
	RAMAt    time.Time `json:"ram_at"`
}

// Flavor is what became of one flavor's boots, and of the resizes to it.
type Flavor struct {
	Name string `json:"flavor"`
	Room
	Counts
}

// Cause is who refuses.
type Cause string

// The causes.
const (
	NoValidHost  Cause = "no_valid_host"      // Nova's scheduler
	Quota        Cause = inventory.QuotaLimit // Nova's API, whatever room there is
	FlavorAccess Cause = rules.FlavorAccess   // the API too: the flavor is private to other projects
	Ceph         Cause = "ceph"               // Nova would go on, and fill Ceph past nearfull
)

// Limit is a rule that refused the last hosts, how often, and the first time in full.
type Limit struct {
	Cause     Cause   `json:"cause"`
	LimitedBy string  `json:"limited_by"`
	Refused   int     `json:"refused"` // boots and resizes
	First     Refusal `json:"first"`
}

// Refusal is one boot or resize that was refused.
type Refusal struct {
	Time      time.Time `json:"time"`
	Op        string    `json:"op"`
	Guest     string    `json:"guest"`
	Line      int       `json:"line,omitempty"`
	Flavor    string    `json:"flavor"`
	Project   string    `json:"project"`
	Wanted    Room      `json:"wanted"`
	Cause     Cause     `json:"cause"`
	LimitedBy string    `json:"limited_by"`
	// Free is the sum over the hosts in service, and MostFree the most of each on one host.
	Free     Room `json:"free"`
	MostFree Room `json:"most_free"`
	// Reason and Fix cost a look at every rule, so only a limit's first refusal has them.
	Reason string `json:"reason,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// Unusable is the room that was free at refusals, and of no use to the guests.
type Unusable struct {
	Refusals int `json:"refusals"`
	// Scattered counts those limited by RAM or vCPUs, although all hosts together had enough of both, and one was large enough.
	Scattered int  `json:"scattered"`
	Least     Room `json:"least"`
	Mean      Room `json:"mean"`
	Most      Room `json:"most"`
}

// Period is a stretch of the trace. Its use is the highest in it.
type Period struct {
	Start time.Time `json:"start"`
	Counts
	Use
}

// Periods is the series in at most this many round periods.
func (r *Result) Periods(most int) (periods []Period) {
	own := time.Duration(r.StepSeconds) * time.Second
	for step := own; periods == nil || len(periods) > max(most, 1); step = roundStep(step + own) {
		if step%own != 0 {
			continue
		}
		periods = periods[:0]
		first := r.Series[0].Start.Truncate(min(step, units.Day))
		for _, p := range r.Series {
			p.Start = first.Add(p.Start.Sub(first) / step * step)
			if last := len(periods) - 1; last >= 0 && periods[last].Start.Equal(p.Start) {
				periods[last].add(p.Counts)
				periods[last].Use = periods[last].atLeast(p.Use)
			} else {
				periods = append(periods, p)
			}
		}
	}
	return periods
}

// roundStep is the shortest period of at least this length that divides a day, or is whole days or weeks.
func roundStep(least time.Duration) time.Duration {
	for _, minutes := range []time.Duration{1, 5, 15, 30, 60, 3 * 60, 6 * 60, 12 * 60, 24 * 60, 2 * 24 * 60} {
		if minutes*time.Minute >= least {
			return minutes * time.Minute
		}
	}
	return (least + units.Week - 1) / units.Week * units.Week
}

// RefusedBy counts the boots and resizes that one cause refused.
func (r *Result) RefusedBy(cause Cause) (n int) {
	for _, limit := range r.Limits {
		if limit.Cause == cause {
			n += limit.Refused
		}
	}
	return n
}

// Compared is a replay under one of several nova.conf files.
type Compared struct {
	NovaConf string   `json:"nova_conf"`
	Changes  []string `json:"changes"` // the options that differ from the first one's, with their values
	*Result
}
