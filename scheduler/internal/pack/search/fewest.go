package search

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/pack/overload"
	"github.com/novacalc/novacalc/scheduler/internal/pack/pattern"
)

// packer puts the guests that the best plan places on fewer hosts.
type packer struct {
	*solver
	fused  model.Fused
	search *overload.Search
}

func (s *solver) useFewerHosts(budget model.Budget) {
	fused := s.Fuse(s.placedByKind())
	if len(fused.Kinds) == 0 {
		return
	}
	p := packer{s, fused, overload.New(fused.Problem, s.random, budget)}
	p.squeeze(budget.Share(0.06), 1)
	if !p.done() {
		p.roundTightPatterns(budget.Share(0.85))
	}
	if !p.done() {
		p.roundPatterns(budget.Share(0.7))
	}
	p.squeeze(budget, 2)
}

func (p packer) hosts() int { return int(p.Result.Score.Value) }
func (p packer) done() bool { return p.hosts() <= int(p.Bound) }

// squeeze closes one host after another. Each try after the first closes a host at random.
func (p packer) squeeze(budget model.Budget, tries int) {
	for try := 0; try < tries && !p.done() && budget.Left() > 0; try++ {
		part := budget.Share(1 / float64(tries-try))
		p.search.Start(p.fused.Contract(p.Plan))
		var best model.Plan
		for p.search.Hosts() > int(p.Bound) && part.Left() > 0 && p.search.Close(try > 0 && best == nil) && p.search.Settle(part) {
			best, part = p.search.Plan(), budget.Share(1/float64(tries-try))
		}
		if best != nil {
			p.offer(p.fused.Expand(best), budget)
		}
	}
}

func (p packer) guestsPerHost() float64 { return float64(p.fused.Guests()) / float64(p.hosts()) }

func (p packer) newMaster(budget model.Budget) *pattern.Master {
	// A guest left out must cost more than any rearrangement that takes it in.
	const missCost = 16
	return pattern.New(p.fused.Problem, slices.Repeat([]float64{missCost}, len(p.fused.Kinds)), budget)
}

// roundTightPatterns aims straight at the bound, where that leaves next to no room to waste.
func (p packer) roundTightPatterns(budget model.Budget) {
	master := p.newMaster(budget)
	if master != nil && master.Tighten(int(p.Bound), budget.Share(0.15)) {
		p.complete(master.Dive(int(p.Bound)-p.HostsInUse(), budget.Share(0.9)), budget)
	}
}

func (p packer) roundPatterns(budget model.Budget) {
	master := p.newMaster(budget)
	if master == nil || master.Steps(p.guestsPerHost()) > budget.Left()/2 {
		return
	}
	inUse := p.HostsInUse()
	master.Learn(p.fused.Contract(p.Plan))
	target := max(int(p.Bound), inUse+master.Bound(p.hosts()-inUse, budget.Share(0.5)))
	if p.forced() {
		p.Bound = float64(target)
	}
	target = max(target, inUse+master.Reached())
	for extra := 0; extra <= 1 && target+extra < p.hosts(); extra++ {
		p.complete(master.Dive(target+extra-inUse, budget.Share(0.7)), budget.Share(0.5))
	}
}

// complete places the guests that part of a plan leaves out, on fewer hosts than the best plan's.
func (p packer) complete(part model.Plan, budget model.Budget) {
	if part.Placed() == 0 {
		return
	}
	load := p.fused.Load(part)
	fill(p.fused.Problem, load, model.FewestHosts, ordered(p.fused.Problem, largestFirst), budget)
	if !resume(p.search, p.fused.Problem, load.Plan(), budget) {
		return
	}
	for p.search.Hosts() >= p.hosts() {
		if !p.search.Close(false) {
			return
		}
	}
	for p.search.Settle(budget) {
		p.offer(p.fused.Expand(p.search.Plan()), budget)
		if p.done() || budget.Left() == 0 || !p.search.Close(false) {
			return
		}
	}
}
