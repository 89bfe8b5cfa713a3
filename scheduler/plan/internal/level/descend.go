package level

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

const (
	// shortlisted is how many of the emptiest hosts, and of the others, each ranking offers in a large cloud.
	shortlisted = 3
	// nearBest is the share of the best gain that a move needs to be made in the same round.
	nearBest   = 0.75
	mostRounds = 300
	stretch    = 256
)

// descend makes single moves, those that gain the most first, until none is worth its price.
func (l *leveller) descend() {
	type offer struct {
		guest state.GuestID
		gain  float64
	}
	var offers []offer
	for round := 0; round < mostRounds && len(l.Steps) < l.limit; round++ {
		hosts := l.shortlist(round)
		offers = offers[:0]
		least := l.price
		for _, id := range l.guests {
			if to, gain := l.bestHost(id, hosts, least); to != nil {
				offers, least = append(offers, offer{id, gain}), max(least, gain*nearBest)
			}
		}
		if len(offers) == 0 {
			return
		}
		slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.gain, a.gain) })
		for i, o := range offers {
			if o.gain < least || len(l.Steps) >= l.limit {
				break
			}
			if to, _ := l.bestHost(o.guest, l.widen(hosts, i), least); to != nil {
				l.move(o.guest, to, "")
			}
		}
	}
}

// widen adds to a shortlist a stretch of other hosts, a different one each turn. The shortlisted ones soon fill up.
func (l *leveller) widen(shortlist []*state.Host, turn int) []*state.Host {
	if len(shortlist) == len(l.hosts) || len(l.hosts) <= stretch {
		return l.hosts
	}
	start := turn * stretch % len(l.hosts)
	return append(slices.Clip(shortlist), l.hosts[start:min(start+stretch, len(l.hosts))]...)
}

// shortlist gives the hosts that most want guests, and some others that change
// from round to round, since the rules may keep a guest off the former.
func (l *leveller) shortlist(round int) []*state.Host {
	if len(l.hosts)*len(l.guests) < 1<<18 {
		return l.hosts
	}
	var hosts []*state.Host
	for _, weights := range []pair{{1, 0}, {0, 1}, {1, 1}} {
		load := func(h *state.Host) float64 {
			return float64(weights[0]*l.use[h.Index][0]) + float64(weights[1]*l.use[h.Index][1])
		}
		ranked := slices.SortedStableFunc(slices.Values(l.hosts), func(a, b *state.Host) int { return cmp.Compare(load(a), load(b)) })
		hosts = append(hosts, ranked[:min(len(ranked), shortlisted)]...)
		for i := range shortlisted {
			hosts = append(hosts, ranked[(i*len(ranked)/(2*shortlisted)+round)%len(ranked)])
		}
	}
	return hosts
}
