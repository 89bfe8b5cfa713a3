package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
)

// Search is the weigher setting that needed the fewest hosts on the earlier part of a trace, judged on the later part.
type Search struct {
	Node    string    `json:"node"`
	SplitAt time.Time `json:"split_at"`
	Tried   int       `json:"tried"` // settings, besides the present one
	Present Setting   `json:"present"`
	Found   *Setting  `json:"found"` // nil: none did better on the earlier part
	// Holds says that Found needs fewer hosts on the later part too. Only then is there a Snippet.
	Holds   bool   `json:"holds"`
	Snippet string `json:"nova_conf"`
	// Failover is what the loss of a host does at the later part's peak: with the present setting, with
	// the found one on as many hosts, and with the found one on its own fewest.
	Failover []Failover `json:"failover"`
}

// Setting is some multipliers, and the hosts that they need. A count is nil if no number is enough.
type Setting struct {
	Multipliers map[string]float64 `json:"multipliers"`
	Earlier     *int               `json:"hosts_earlier"`
	Later       *int               `json:"hosts_later"`
}

// The multipliers that are searched. The others weigh what a trace does not change, or what a guest asks for.
const (
	ramMultiplier    = "ram_weight_multiplier"
	cpuMultiplier    = "cpu_weight_multiplier"
	diskMultiplier   = "disk_weight_multiplier"
	guestsMultiplier = "num_instances_weight_multiplier"
)

var searched = map[string]string{
	"RAMWeigher": ramMultiplier, "CPUWeigher": cpuMultiplier, "DiskWeigher": diskMultiplier, "NumInstancesWeigher": guestsMultiplier,
}

// SearchWeights searches the multipliers of RAM, vCPUs, disk and guests. Without a node it takes the commonest host.
func SearchWeights(ctx context.Context, cloud *inventory.Cloud, t *trace.Trace, nodes Nodes, options scheduler.Options) (*Search, error) {
	if nodes.Like == nil {
		if nodes.Like = CommonestHost(cloud); nodes.Like == nil {
			return nil, errors.New("the search needs a kind of host to count: name one with --node")
		}
	}
	earlier, err := newFleet(newSetup(cloud, t, options), nodes)
	if err != nil {
		return nil, err
	}
	later := earlier
	if earlier.trace, later.trace, err = earlier.trace.Split(); err != nil {
		return nil, err
	} else if later.trace == nil {
		return nil, fmt.Errorf("%s has no later part to judge a setting on, as its guests all boot at one instant: give a longer trace", t.Name)
	}
	s := &searcher{Search: &Search{Node: nodes.Like.Name, SplitAt: later.trace.Start}, fleet: earlier}
	if err := s.search(ctx); err != nil || s.Found == nil {
		return s.Search, err
	}
	return s.Search, s.judge(ctx, later)
}

// CommonestHost is the last of the commonest kind in service, or else the only template, or nil.
func CommonestHost(cloud *inventory.Cloud) (commonest *inventory.Host) {
	counts := map[[2]int64]int{}
	for _, h := range cloud.Hosts {
		if !h.Usable() {
			continue
		}
		if counts[kindOf(h)]++; commonest == nil || counts[kindOf(h)] >= counts[kindOf(commonest)] {
			commonest = h
		}
	}
	if commonest == nil && len(cloud.Templates) == 1 {
		return cloud.Templates[0]
	}
	return commonest
}

type searcher struct {
	*Search
	fleet fleet    // with the earlier part
	best  *bracket // of the best setting so far
	seen  []map[string]float64
}

// search tries a grid of directions, and then steps from the best. A setting must beat the best so far
// in one trial before its own fewest hosts are sought, so most cost a part of one replay.
func (s *searcher) search(ctx context.Context) (err error) {
	if s.Present.Multipliers, err = s.fleet.multipliers(); err != nil {
		return err
	}
	if s.best, err = s.fleet.fewest(ctx); err != nil {
		return err
	}
	s.Present.Earlier, s.seen = s.best.needed(), []map[string]float64{s.Present.Multipliers}
	// Only ratios count. The largest is 1, as by default, which keeps their weight against soft affinity.
	var grid []map[string]float64
	for _, m := range [][3]float64{{-1, 0, 0}, {-1, -1, 0}, {0, -1, 0}, {-1, -1, -1}, {0, 0, -1}, {-1, 1, 0}, {1, -1, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 1}} {
		grid = append(grid, map[string]float64{ramMultiplier: m[0], cpuMultiplier: m[1], diskMultiplier: m[2]})
	}
	if err := s.tryAll(ctx, grid); err != nil || s.Found == nil {
		return err
	}
	var steps []map[string]float64
	for _, option := range slices.Sorted(maps.Keys(s.Found.Multipliers)) {
		for _, step := range []float64{-0.5, 0.5} {
			near := maps.Clone(s.Found.Multipliers)
			if near[option] += step; near[option] >= -1 && near[option] <= 1 {
				steps = append(steps, near)
			}
		}
	}
	return s.tryAll(ctx, steps)
}

// multipliers are the present values of those searched weighers that are on, and can tell hosts apart.
func (f fleet) multipliers() (map[string]float64, error) {
	p, err := f.newPlayer()
	if err != nil {
		return nil, err
	}
	present := map[string]float64{}
	hasDisks := f.node.DiskGB > 0 || slices.ContainsFunc(f.cloud.Hosts, func(h *inventory.Host) bool { return h.DiskGB > 0 })
	for _, rule := range p.Rules.Describe() {
		if option := searched[rule.Name]; option != "" && rule.On && (option != diskMultiplier || hasDisks) {
			present[option] = f.cloud.Conf.Filter.Multipliers[option]
		}
	}
	if len(present) == 0 {
		return nil, errors.New("there is nothing to search, as weight_classes has none of RAMWeigher, CPUWeigher, DiskWeigher and NumInstancesWeigher")
	}
	return present, nil
}

// fresh keeps the settings that are new. With all at 0 the order of hosts would decide, which real Nova does not promise.
func (s *searcher) fresh(settings []map[string]float64) (kept []map[string]float64) {
	for _, wanted := range settings {
		setting, weighs := map[string]float64{}, false
		for option := range s.Present.Multipliers {
			setting[option], weighs = wanted[option], weighs || wanted[option] != 0
		}
		if weighs && !slices.ContainsFunc(s.seen, func(seen map[string]float64) bool { return maps.Equal(seen, setting) }) {
			s.seen, kept = append(s.seen, setting), append(kept, setting)
		}
	}
	return kept
}

func (s *searcher) tryAll(ctx context.Context, settings []map[string]float64) error {
	for settings = s.fresh(settings); len(settings) > 0; {
		target := s.fleet.most()
		if s.best.serves != nil {
			target = s.best.serves.n - 1
		}
		if target < s.best.least {
			return nil
		}
		trials, err := untilServed(ctx, len(settings), func(ctx context.Context, i int) (*trial, error) {
			return s.fleet.weighing(settings[i]).try(ctx, target)
		})
		if err != nil {
			return err
		}
		last := len(trials) - 1
		if s.Tried += len(trials); trials[last].refusal == nil {
			s.best = &bracket{fleet: s.fleet.weighing(settings[last]), least: s.best.least, serves: trials[last], refused: map[int]bool{}}
			if err := s.best.narrow(ctx); err != nil {
				return err
			}
			s.Found = &Setting{Multipliers: settings[last], Earlier: s.best.needed()}
		}
		settings = settings[len(trials):]
	}
	return nil
}

// judge is the first look at the later part.
func (s *searcher) judge(ctx context.Context, later fleet) error {
	present, err := later.enough(ctx)
	if err != nil {
		return err
	}
	found, err := later.weighing(s.Found.Multipliers).enough(ctx)
	if err != nil {
		return err
	}
	s.Present.Later, s.Found.Later = present.needed(), found.needed()
	if s.Holds = found.serves != nil && (present.serves == nil || found.serves.n < present.serves.n); !s.Holds {
		return nil
	}
	var snippet strings.Builder
	snippet.WriteString("[filter_scheduler]\n")
	for _, option := range []string{ramMultiplier, cpuMultiplier, diskMultiplier, guestsMultiplier} {
		if value, set := s.Found.Multipliers[option]; set && (option != guestsMultiplier || value != s.Present.Multipliers[option]) {
			fmt.Fprintf(&snippet, "%s = %.1f\n", option, value)
		}
	}
	s.Snippet = snippet.String()
	s.Failover, err = compareFailover(ctx, present, found)
	return err
}
