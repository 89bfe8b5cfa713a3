package plan

import (
	"cmp"
	"fmt"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// Move takes one guest to another host.
type Move struct {
	Guest string `json:"guest"`
	ID    string `json:"id,omitempty"`
	From  string `json:"from"`
	To    string `json:"to"`
	Kind  string `json:"kind"` // live, cold or evacuate
	// BlockMigration says that local disks are copied over the network.
	BlockMigration bool `json:"block_migration"`
	// LosesDisks says that local disks stay on the lost host: the guest is rebuilt from its image.
	LosesDisks bool `json:"loses_disks"`
	// Restarts says that a running guest is stopped and booted again.
	Restarts bool `json:"restarts"`
	// LeavesZone says that the target is in another zone.
	LeavesZone bool   `json:"leaves_zone"`
	Note       string `json:"note,omitempty"` // why the move is needed, or is not live

	cpuUnchecked bool
}

// GuestRef is the guest's id or, without one, its name.
func (m Move) GuestRef() string { return cmp.Or(m.ID, m.Guest) }

// StrandedGuest is a guest that cannot leave its host, and why.
type StrandedGuest struct {
	Guest  string `json:"guest"`
	ID     string `json:"id,omitempty"`
	Host   string `json:"host"`
	Reason string `json:"reason"`
}

// movesOf describes steps, before or after they are made. Plans move only guests of the inventory.
func movesOf(e *engine.Engine, steps []migration.Step) []Move {
	moves := make([]Move, len(steps))
	for i, step := range steps {
		guest, lost := &e.Guests[step.Guest], step.Kind == state.Evacuate
		local := rules.HasLocalDisks(guest.Spec, step.From.Host)
		moves[i] = Move{
			Guest: guest.Name, ID: e.Instance(step.Guest).ID, From: step.From.Name, To: step.To.Name, Kind: string(step.Kind),
			BlockMigration: local && !lost, LosesDisks: local && lost, Note: step.Note,
			Restarts: step.Kind != state.Live && e.Rules.Ways(step.Guest, lost).Running, LeavesZone: step.From.Zone != step.To.Zone,
		}
		moves[i].cpuUnchecked = step.Kind == state.Live && e.Rules.CPUUnchecked(step.Guest, step.From, step.To)
		if moves[i].Restarts && step.Kind == state.Cold {
			moves[i].Note = "not live: " + e.Rules.WhyCold(step.Guest, step.From, step.To)
		}
	}
	return moves
}

func strandedOf(e *engine.Engine, stranded ...migration.Stranded) []StrandedGuest {
	guests := make([]StrandedGuest, len(stranded))
	for i, one := range stranded {
		guests[i] = StrandedGuest{Guest: e.Guests[one.Guest].Name, ID: e.Instance(one.Guest).ID, Host: one.Host.Name, Reason: one.Reason}
	}
	return guests
}

func newMovePlanner(cloud *inventory.Cloud, options scheduler.Options, liveOnly bool) (*drain.Planner, error) {
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, err
	}
	e.Rules.HoldOverfull()
	return &drain.Planner{Log: migration.Log{Engine: e}, LiveOnly: liveOnly}, nil
}

// plannerHosts gives the planner's own hosts for some of the cloud's, each once.
func plannerHosts(p *drain.Planner, hosts []*inventory.Host) ([]*state.Host, error) {
	var own []*state.Host
	seen := map[int]bool{}
	for _, h := range hosts {
		if h.Index < 0 || h.Index >= len(p.Hosts) || p.Hosts[h.Index].Name != h.Name {
			return nil, fmt.Errorf("%s is not a host of this cloud", h.Name)
		}
		if !seen[h.Index] {
			seen[h.Index], own = true, append(own, p.Hosts[h.Index])
		}
	}
	return own, nil
}

func namesOfHosts(hosts []*state.Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

func fewHosts(hosts []*state.Host) string { return diag.Few(namesOfHosts(hosts), 4) }

func closedHosts(p *drain.Planner) []*state.Host {
	return p.ListHosts(func(h *state.Host) bool { return !h.Available })
}

// cloudAfter is the inventory once the moves are made and the closed hosts are disabled.
func cloudAfter(p *drain.Planner) *inventory.Cloud {
	var disabled []*inventory.Host
	for _, h := range closedHosts(p) {
		disabled = append(disabled, h.Host)
	}
	return p.Cloud.WithInstances(p.Instances()).WithDisabled(disabled)
}
