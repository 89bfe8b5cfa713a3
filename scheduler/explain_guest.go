package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// GuestExplanation says where a running guest can move, with no other guest moved first.
type GuestExplanation struct {
	Guest  string `json:"guest"`
	ID     string `json:"id,omitempty"`
	Flavor string `json:"flavor"`
	Host   string `json:"host"`
	HostUp bool   `json:"host_up"`
	// Kind is the best move that some host takes now. It is nil if the guest must stay.
	Kind *string `json:"kind"`
	// Moves has live, cold and evacuate, in that order.
	Moves []GuestMove `json:"moves"`
	// NearestMiss is the host that needs the smallest change, if none takes the guest in its best way.
	NearestMiss *HostVerdicts `json:"nearest_miss"`
	// Asked is the host that was asked about, if any.
	Asked    string   `json:"asked,omitempty"`
	Warnings []string `json:"-"`
}

// GuestMove is what the other hosts say to one kind of move.
type GuestMove struct {
	Kind string `json:"kind"`
	// RuledOut says why no host is even asked. It is empty if they are.
	RuledOut   string `json:"ruled_out,omitempty"`
	Restarts   bool   `json:"restarts"`
	LosesDisks bool   `json:"loses_disks"`
	// Hosts take the guest, the best first.
	Hosts []string `json:"hosts"`
	// Refusals has each other host, with the rules that refuse it.
	Refusals []HostVerdicts `json:"refusals"`
}

// ExplainGuest tries each kind of move of the guest with this name or id. askAbout names a host, or is empty.
func ExplainGuest(cloud *inventory.Cloud, ref, askAbout string, options Options) (*GuestExplanation, error) {
	index, err := cloud.Instance(ref)
	if err != nil {
		return nil, err
	}
	instance := &cloud.Instances[index]
	if instance.Host == inventory.NoHost {
		return nil, fmt.Errorf("%s is on no host (its status is %s); to see where it would land, explain its flavor, %s", ref, instance.Status, instance.Flavor.Name)
	}
	if err := checkTarget(cloud, instance, askAbout); err != nil {
		return nil, err
	}
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil, err
	}
	id, source := state.GuestID(index), e.Hosts[instance.Host]
	e.SetAvailable(source, false)
	e.Rules.HoldOverfull()
	e.Rules.WarnOfOverfull([]*state.Host{source}, "")
	x := &GuestExplanation{Guest: instance.Name, ID: instance.ID, Flavor: instance.Flavor.Name, Host: source.Name, HostUp: source.Up, Asked: askAbout}
	var best *state.Shape
	for _, kind := range []state.MoveKind{state.Live, state.Cold, state.Evacuate} {
		move, shape, err := tryMove(e, id, kind)
		if err != nil {
			return nil, err
		}
		if x.Moves = append(x.Moves, move); shape == nil || kind == state.Evacuate && source.Up {
			continue
		}
		if best = cmp.Or(best, shape); x.Kind == nil && len(move.Hosts) > 0 {
			x.Kind = &move.Kind
		}
	}
	if best != nil && e.Pick(best) == nil {
		x.NearestMiss = nearestMiss(e, best)
	}
	x.Warnings = e.Warnings()
	return x, e.Err()
}

func checkTarget(cloud *inventory.Cloud, guest *inventory.Instance, name string) error {
	if name == "" {
		return nil
	}
	switch h, err := cloud.Host(name); {
	case err != nil:
		return err
	case h.Index < 0:
		return fmt.Errorf("%s is a template (count: 0), not a host of the cloud", name)
	case h.Index == guest.Host:
		return fmt.Errorf("%s is on %s already; name another host", guest.Name, name)
	}
	return nil
}

// tryMove gives no shape if the move is ruled out.
func tryMove(e *engine.Engine, id state.GuestID, kind state.MoveKind) (GuestMove, *state.Shape, error) {
	guest, lost := &e.Guests[id], kind == state.Evacuate
	move := GuestMove{Kind: string(kind), RuledOut: e.Rules.WhyNot(id, kind), Hosts: []string{}, Refusals: []HostVerdicts{}}
	if move.RuledOut != "" {
		return move, nil, nil
	}
	move.Restarts = kind != state.Live && e.Rules.Ways(id, lost).Running
	move.LosesDisks = lost && rules.HasLocalDisks(guest.Spec, guest.Host.Host)
	shape, err := e.MoveShape(id, kind)
	if err != nil {
		return move, nil, err
	}
	place := map[string]int{}
	if winner := e.Pick(shape); winner != nil {
		for i, candidate := range e.Weigh(shape, winner) {
			place[candidate.Host] = i
		}
	}
	for _, h := range e.Hosts {
		switch {
		case h == guest.Host:
		case shape.Admits(h):
			move.Hosts = append(move.Hosts, h.Name)
		default:
			verdicts := verdictsOn(e, shape, h)
			verdicts.Verdicts = slices.DeleteFunc(verdicts.Verdicts, func(v Verdict) bool { return v.Passes })
			move.Refusals = append(move.Refusals, verdicts)
		}
	}
	slices.SortStableFunc(move.Hosts, func(a, b string) int { return place[a] - place[b] })
	if kind == state.Live && len(move.Hosts) > 0 {
		if to, _ := e.Cloud.Host(move.Hosts[0]); e.Rules.CPUUnchecked(id, guest.Host, e.Hosts[to.Index]) {
			e.Rules.Warn("too little is known of the CPUs to be sure of a live move to %s; give the hosts' cpu_info", to.Name)
		}
	}
	return move, shape, nil
}
