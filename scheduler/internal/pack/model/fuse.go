package model

import "slices"

// Fused is a problem of pure packing: all its guests are to be placed, and the
// members of a group that must be together have become one guest.
type Fused struct {
	*Problem
	parts [][]Share // by kind: the original guests in one of its guests
	kinds int       // of the original
}

// Fuse states the problem of placing exactly so many guests of each kind. It
// drops the costs and the pool.
func (p *Problem) Fuse(counts []int) Fused {
	f := Fused{Problem: &Problem{Hosts: p.Hosts, Groups: p.Groups}, kinds: len(p.Kinds)}
	if p.Goal == FewestHosts {
		f.Goal = FewestHosts
	}
	blocks := map[int]int{}
	for k, kind := range p.Kinds {
		if counts[k] == 0 {
			continue
		}
		if !p.Together(k) {
			f.Kinds = append(f.Kinds, Kind{Count: counts[k], Opaque: kind.Opaque, Group: kind.Group, Demand: kind.Demand, Limit: kind.Limit})
			f.parts = append(f.parts, []Share{{k, 1}})
			continue
		}
		if _, begun := blocks[kind.Group]; !begun {
			blocks[kind.Group] = len(f.Kinds)
			f.Kinds = append(f.Kinds, Kind{
				Count: 1, Group: NoGroup, Demand: make([]int64, p.Resources()), Limit: slices.Repeat([]int32{1}, len(p.Hosts)),
			})
			f.parts = append(f.parts, nil)
		}
		f.join(blocks[kind.Group], kind, Share{k, counts[k]})
	}
	f.Refused = func(host int, kinds []int) int { return p.Refused(host, f.original(kinds)) }
	return f
}

func (f Fused) join(block int, member Kind, share Share) {
	whole := &f.Kinds[block]
	f.parts[block] = append(f.parts[block], share)
	whole.Opaque = whole.Opaque || member.Opaque
	for r, amount := range member.Demand {
		whole.Demand[r] += amount * int64(share.Count)
	}
	for h, limit := range member.Limit {
		if int(limit) < share.Count || Fitting(whole.Demand, f.Hosts[h].Free, 1) == 0 {
			whole.Limit[h] = 0
		}
	}
}

func (f Fused) original(kinds []int) []int {
	guests := make([]int, 0, len(kinds))
	for _, kind := range kinds {
		for _, part := range f.parts[kind] {
			for range part.Count {
				guests = append(guests, part.Kind)
			}
		}
	}
	slices.Sort(guests)
	return guests
}

// Expand turns a plan for f into one for the original problem.
func (f Fused) Expand(plan Plan) Plan {
	expanded := make(Plan, f.kinds)
	for kind, hosts := range plan {
		for _, host := range hosts {
			for _, part := range f.parts[kind] {
				for range part.Count {
					expanded[part.Kind] = append(expanded[part.Kind], host)
				}
			}
		}
	}
	return expanded
}

// Contract turns a plan for the original problem into one for f. It leaves out
// a group that the plan places only in part.
func (f Fused) Contract(plan Plan) Plan {
	contracted := make(Plan, len(f.Kinds))
	for kind, parts := range f.parts {
		if !slices.ContainsFunc(parts, func(part Share) bool { return len(plan[part.Kind]) < part.Count }) {
			hosts := plan[parts[0].Kind]
			contracted[kind] = hosts[:min(len(hosts), f.Kinds[kind].Count)]
		}
	}
	return contracted
}
