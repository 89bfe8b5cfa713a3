package outage

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// The budget of a question with more than one loss. Single losses are always all tried.
const (
	mostKinds = 50_000
	mostMoves = 3_000_000
)

// choice is a kind of loss: the index of each lost domain's class, in rising order.
type choice []int

// domains picks the first members of the chosen classes, which stand for all the others.
func (ch choice) domains(classes []*class) []*Domain {
	domains := make([]*Domain, len(ch))
	nth := 0
	for i, class := range ch {
		if nth++; i == 0 || class != ch[i-1] {
			nth = 0
		}
		domains[i] = classes[class].domains[nth]
	}
	return domains
}

// everyChoice yields each kind of loss of n domains once. The worst classes come
// first, so that a search which stops early has missed only milder losses.
func everyChoice(classes []*class, n int) iter.Seq[choice] {
	from := make([]int, len(classes)+1) // domains in this class and the later ones
	for i, class := range slices.Backward(classes) {
		from[i] = from[i+1] + len(class.domains)
	}
	return func(yield func(choice) bool) {
		var extend func(ch choice, first int) bool
		extend = func(ch choice, first int) bool {
			wanted := n - len(ch)
			if wanted == 0 {
				return yield(slices.Clone(ch))
			}
			for i := first; from[i] >= wanted; i++ {
				for taken := min(wanted, len(classes[i].domains)); taken >= max(1, wanted-from[i+1]); taken-- {
					if !extend(append(ch, slices.Repeat(choice{i}, taken)...), i+1) {
						return false
					}
				}
			}
			return true
		}
		extend(make(choice, 0, n), 0)
	}
}

// choose lists the kinds of loss to try, and reports whether those are all that there are.
func (c *Checker) choose(classes []*class, n int, cost func([]*Domain) int) (choices []choice, complete bool) {
	moves := 0
	for ch := range everyChoice(classes, n) {
		if n > 1 && (len(choices) >= mostKinds || moves > mostMoves) {
			return c.withWorstForCeph(classes, choices), false
		}
		choices = append(choices, ch)
		if n > 1 {
			moves += cost(ch.domains(classes))
		}
	}
	return choices, true
}

// withWorstForCeph adds the losses that leave the fewest monitors, copies and space. They need not hold many guests.
func (c *Checker) withWorstForCeph(classes []*class, choices []choice) []choice {
	if c.IgnoreCeph {
		return choices
	}
	cluster := c.Ceph()
	for _, left := range []func([]int) float64{
		func(hosts []int) float64 { return float64(cmp.Or(cluster.Quorum(hosts), &ceph.Quorum{}).Left) },
		func(hosts []int) float64 { return float64(cluster.Spare(hosts)) },
		func(hosts []int) float64 { return -cluster.RawGB(hosts) },
	} {
		worst := c.greedyWorst(classes, len(choices[0]), left)
		if !slices.ContainsFunc(choices, func(ch choice) bool { return slices.Equal(ch, worst) }) {
			choices = slices.Insert(choices, 1, worst)
		}
	}
	return choices
}

// withLeastMargin adds losses of those domains whose guests have the fewest hosts to go to. They need not be large.
func (c *Checker) withLeastMargin(classes []*class, choices []choice) ([]choice, error) {
	const spareClasses, mostAdded = 12, 500
	margins, order := make([]margin, len(classes)), make([]int, len(classes))
	for i, class := range classes {
		var err error
		if margins[i], err = c.marginOf(class.domains[0].Hosts); err != nil {
			return nil, err
		}
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(margins[b].danger[:], margins[a].danger[:]) })
	n := len(choices[0])
	var worst []*class
	for _, i := range order[:min(len(order), n+spareClasses)] {
		worst = append(worst, classes[i])
	}
	var added []choice
	for ch := range everyChoice(worst, n) {
		for i := range ch {
			ch[i] = order[ch[i]]
		}
		if slices.Sort(ch); !slices.ContainsFunc(choices, func(listed choice) bool { return slices.Equal(listed, ch) }) {
			added = append(added, ch)
		}
		if len(added) == mostAdded {
			break
		}
	}
	return append(choices, added...), nil
}

// mostGreedyLosses bounds greedyWorst's work. No pool survives that many of its worst losses.
const mostGreedyLosses = 16

// greedyWorst takes one domain after another, each time the one that leaves the least.
func (c *Checker) greedyWorst(classes []*class, n int, left func(hosts []int) float64) (chosen choice) {
	var lost []*Domain
	taken := make([]int, len(classes))
	for range n {
		worst, least := -1, math.Inf(1)
		for i, class := range classes {
			if taken[i] == len(class.domains) {
				continue
			}
			if len(lost) >= mostGreedyLosses {
				worst = i
				break
			}
			if amount := left(cephHostsOf(append(lost, class.domains[taken[i]])...)); amount < least {
				worst, least = i, amount
			}
		}
		chosen, lost = append(chosen, worst), append(lost, classes[worst].domains[taken[worst]])
		taken[worst]++
	}
	slices.Sort(chosen)
	return chosen
}

// alike yields every loss of this kind, the one that stands for them first. The domains keep their classes' order.
func (ch choice) alike(classes []*class) iter.Seq[[]*Domain] {
	return func(yield func([]*Domain) bool) {
		var extend func(domains []*Domain, first int) bool
		extend = func(domains []*Domain, first int) bool {
			at := len(domains)
			if at == len(ch) {
				return yield(slices.Clone(domains))
			}
			if at > 0 && ch[at] != ch[at-1] {
				first = 0
			}
			end, _ := slices.BinarySearch(ch, ch[at]+1)
			members := classes[ch[at]].domains
			for i := first; i+end-at <= len(members); i++ {
				if !extend(append(domains, members[i]), i+1) {
					return false
				}
			}
			return true
		}
		extend(make([]*Domain, 0, len(ch)), 0)
	}
}

// combinations is the number of ways to take n of some things; at most the largest float64.
func combinations(things, n int) float64 {
	ways := 1.0
	for i := range min(n, things-n) {
		ways = math.Round(ways * float64(things-i) / float64(i+1))
	}
	return min(ways, math.MaxFloat64)
}
