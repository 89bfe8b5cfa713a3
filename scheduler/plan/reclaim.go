package plan

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// ReclaimCandidate is an idle guest of the cloud.
type ReclaimCandidate struct {
	Instance   int    // its index in Cloud.Instances
	ID         string // used if the inventory gives none
	QuietHours int
	// Either of these is a reason to spare it: that the operator protects it, or that its samples are too few.
	Protected, Unproven string
}

// ReclaimOptions say what to do with idle guests, and what to run in their place.
type ReclaimOptions struct {
	Suspend   bool            // in place of shelving and offloading
	Max       int             // the most guests to take; 0: all
	Backfill  *inventory.Spec // a worker; nil: none
	Scheduler scheduler.Options
	// EraseEphemeral lets guests with ephemeral disks be shelved. Nothing brings those disks back.
	EraseEphemeral bool
	// WithoutNova says that another scheduler than Nova's takes the guests back.
	WithoutNova bool
}

// ReclaimPlan is what shelving or suspending idle guests would give.
type ReclaimPlan struct {
	Guests []ReclaimGuest `json:"guests"` // quiet for longest first
	Spared []ReclaimGuest `json:"spared"` // idle, but left alone
	// Freed is what the scheduler gets back: nothing, if the guests are suspended.
	Freed    ReclaimAmount    `json:"freed"`
	Hosts    []ReclaimHost    `json:"hosts"` // those that lose a guest or have room for a worker
	Backfill *ReclaimBackfill `json:"backfill"`
	Warnings []string         `json:"-"`

	cloud   *inventory.Cloud
	options ReclaimOptions
}

// ReclaimAmount is the size of some guests. VCPUs include pinned ones.
type ReclaimAmount struct {
	VCPUs int64 `json:"vcpus"`
	RAMMB int64 `json:"ram_mb"`
}

// ReclaimGuest is an idle guest, named as in the inventory.
type ReclaimGuest struct {
	Name    string `json:"name"`
	ID      string `json:"id,omitempty"`
	Host    string `json:"host"`
	Project string `json:"project"`
	ReclaimAmount
	QuietHours int    `json:"quiet_hours"`
	Reason     string `json:"reason,omitempty"` // why it is spared

	Instance int `json:"-"` // its index in Cloud.Instances
}

// ReclaimHost is one host's part in a plan.
type ReclaimHost struct {
	Name          string        `json:"name"`
	Guests        int           `json:"guests"`
	Freed         ReclaimAmount `json:"freed"`
	WorkersBefore int           `json:"workers_before"`
	WorkersAfter  int           `json:"workers_after"`
}

// ReclaimBackfill counts the workers that fit, before and after.
type ReclaimBackfill struct {
	Flavor    string `json:"flavor"`
	Before    int    `json:"before"`
	After     int    `json:"after"`
	Gained    int    `json:"gained"`
	LimitedBy string `json:"limited_by"`
}

// Reclaim works out which of the candidates can be shelved or suspended safely, and what that frees.
func Reclaim(cloud *inventory.Cloud, candidates []ReclaimCandidate, options ReclaimOptions) (*ReclaimPlan, error) {
	p := &ReclaimPlan{Guests: []ReclaimGuest{}, Spared: []ReclaimGuest{}, cloud: cloud, options: options}
	checks, err := p.newReclaimChecks()
	if err != nil {
		return nil, err
	}
	ram := func(c ReclaimCandidate) int64 { return cloud.Instances[c.Instance].Flavor.RAMMB }
	for _, candidate := range slices.SortedStableFunc(slices.Values(candidates), func(a, b ReclaimCandidate) int {
		return cmp.Or(cmp.Compare(b.QuietHours, a.QuietHours), cmp.Compare(ram(b), ram(a)))
	}) {
		guest := p.guest(candidate)
		if guest.Reason = checks.spareReason(candidate); guest.Reason == "" {
			p.Guests = append(p.Guests, guest)
		} else {
			p.Spared = append(p.Spared, guest)
		}
	}
	p.warnOfLostDisks()
	p.Hosts = make([]ReclaimHost, len(cloud.Hosts))
	for i, host := range cloud.Hosts {
		p.Hosts[i].Name = host.Name
	}
	for _, guest := range p.Guests {
		host := &p.Hosts[cloud.Instances[guest.Instance].Host]
		if host.Guests++; !p.options.Suspend {
			host.Freed.add(guest.ReclaimAmount)
			p.Freed.add(guest.ReclaimAmount)
		}
	}
	if err := p.countWorkers(); err != nil {
		return nil, err
	}
	p.Hosts = slices.DeleteFunc(p.Hosts, func(h ReclaimHost) bool { return h.Guests == 0 && h.WorkersAfter == 0 })
	return p, nil
}

func (a *ReclaimAmount) add(other ReclaimAmount) {
	a.VCPUs += other.VCPUs
	a.RAMMB += other.RAMMB
}

func (p *ReclaimPlan) guest(candidate ReclaimCandidate) ReclaimGuest {
	instance := &p.cloud.Instances[candidate.Instance]
	guest := ReclaimGuest{
		Name: instance.Name, ID: cmp.Or(instance.ID, candidate.ID), Project: instance.Project,
		ReclaimAmount: ReclaimAmount{VCPUs: instance.Flavor.VCPUs, RAMMB: instance.Flavor.RAMMB},
		QuietHours:    candidate.QuietHours, Instance: candidate.Instance,
	}
	if instance.Host != inventory.NoHost {
		guest.Host = p.cloud.Hosts[instance.Host].Name
	}
	return guest
}

func (p *ReclaimPlan) warnOfLostDisks() {
	var warnings diag.Warnings
	for _, guest := range p.Guests {
		if !p.options.Suspend && p.cloud.Instances[guest.Instance].Flavor.EphemeralGB > 0 {
			warnings.About(guest.Name, "shelving keeps only the root disk and volumes, so the ephemeral disks of these guests are lost for good: {}")
		}
	}
	p.Warnings = warnings.Lines()
}

func (p *ReclaimPlan) countWorkers() error {
	if p.options.Backfill == nil {
		return nil
	}
	before, err := p.fit(nil)
	if err != nil {
		return err
	}
	after, err := p.fit(p.Guests)
	if err != nil {
		return err
	}
	was, now := before.Flavors[0], after.Flavors[0]
	p.Backfill = &ReclaimBackfill{Flavor: now.Name, Before: was.Count, After: now.Count, Gained: now.Count - was.Count, LimitedBy: now.LimitedBy}
	for i := range p.Hosts {
		p.Hosts[i].WorkersBefore, p.Hosts[i].WorkersAfter = was.Groups[i].Count, now.Groups[i].Count
	}
	p.Warnings = append(p.Warnings, after.Warnings...)
	return nil
}

// WorkersFitting counts the workers that fit if only these of the plan's guests are taken. The plan must have a Backfill.
func (p *ReclaimPlan) WorkersFitting(guests []ReclaimGuest) (int, error) {
	if len(guests) == len(p.Guests) {
		return p.Backfill.After, nil
	}
	room, err := p.fit(guests)
	if err != nil {
		return 0, err
	}
	return room.Flavors[0].Count, nil
}

func (p *ReclaimPlan) fit(without []ReclaimGuest) (*scheduler.Room, error) {
	return scheduler.Fit(p.cloudWithout(without), []inventory.Spec{*p.options.Backfill}, scheduler.ByHost, p.options.Scheduler)
}

// After is the cloud once the plan's guests are taken, without any worker.
func (p *ReclaimPlan) After() *inventory.Cloud { return p.cloudWithout(p.Guests) }

func (p *ReclaimPlan) cloudWithout(guests []ReclaimGuest) *inventory.Cloud {
	instances := slices.Clone(p.cloud.Instances)
	for _, guest := range guests {
		if instance := &instances[guest.Instance]; !p.options.Suspend {
			instance.Status, instance.Host = "shelved_offloaded", inventory.NoHost
		} else {
			instance.Status = "suspended"
		}
	}
	after := p.cloud.WithInstances(instances)
	if gb := p.cloud.StoredGB() - after.StoredGB(); gb != 0 {
		return after.WithMoreStored(after.Ceph.ImagesPool, gb) // a shelved guest's disk lives on as an image
	}
	return after
}
