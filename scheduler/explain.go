package scheduler

import (
	"fmt"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
)

// Explanation says why one boot lands where it does, or nowhere.
type Explanation struct {
	Flavor string  `json:"flavor"`
	Host   *string `json:"host"`
	Reason *string `json:"reason"`
	// DeniedBy is "quota" or "flavor_access" if the API refuses the boot before it is scheduled.
	DeniedBy string `json:"denied_by,omitempty"`
	*OverQuota
	// Funnel is the number of hosts before and after each rule.
	Funnel []FunnelStep `json:"funnel"`
	// NearestMiss is the host that needs the smallest change, if none takes the guest.
	NearestMiss *HostVerdicts `json:"nearest_miss"`
	// Candidates are the hosts that Nova weighs: the winner, then the others from heaviest down.
	Candidates []Candidate `json:"candidates"`
	// Asked holds every verdict on the host that was asked about.
	Asked    *HostVerdicts  `json:"asked,omitempty"`
	Guest    inventory.Spec `json:"-"`
	Warnings []string       `json:"-"`
}

// FunnelStep is one rule's effect.
type FunnelStep struct {
	Rule   string `json:"rule"`
	Before int    `json:"before"`
	After  int    `json:"after"`
	Why    string `json:"why,omitempty"`
}

// Candidate is a Host's Weight, and the Shares of the weighers in it.
type Candidate = engine.Candidate

// Share is a Weigher's Raw value, scaled and times its Multiplier, as a Weight.
type Share = engine.Share

// Explain tries one boot. With askAbout, which may be empty, it also gives every verdict on that host.
func Explain(cloud *inventory.Cloud, guest inventory.Spec, askAbout string, options Options) (*Explanation, error) {
	options.Quotas = true
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, err
	}
	shape, err := e.Shape(guest)
	if err != nil {
		return nil, err
	}
	x := &Explanation{Flavor: guest.Flavor.Name, Guest: guest}
	winner := e.Pick(shape)
	for _, step := range e.Funnel(shape) {
		if last := len(x.Funnel) - 1; step.API && last >= 0 && x.Funnel[last].Rule == step.Rule { // a project's quotas are one rule
			x.Funnel[last].After, x.Funnel[last].Why = step.After, x.Funnel[last].Why+step.Why()
			continue
		}
		x.Funnel = append(x.Funnel, FunnelStep{step.Rule, step.Before, step.After, step.Why()})
	}
	switch denial := e.Denial(shape, 1); {
	case winner != nil:
		x.Host = &winner.Name
	case denial != nil:
		x.Reason, x.DeniedBy = new(denial.String()), denial.Limit()
		if room, err := Fit(cloud, []inventory.Spec{guest}, "", options); err == nil {
			x.OverQuota = room.Flavors[0].OverQuota
		}
	default:
		x.Reason, x.NearestMiss = new(e.Refuse(shape).String()), nearestMiss(e, shape)
	}
	if x.Candidates = []Candidate{}; x.DeniedBy == "" {
		x.Candidates = e.Weigh(shape, winner)
	}
	if askAbout != "" {
		facts, err := cloud.Host(askAbout)
		if err != nil {
			return nil, err
		}
		if facts.Index < 0 {
			return nil, fmt.Errorf("%s is a template (count: 0), not a host of the cloud", askAbout)
		}
		x.Asked = new(verdictsOn(e, shape, e.Hosts[facts.Index]))
	}
	x.Warnings = e.Warnings()
	return x, e.Err()
}
