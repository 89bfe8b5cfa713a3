package plan

import (
	"cmp"
	"fmt"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// MostNodes is the most new nodes that Size and Forecast try.
const MostNodes = 10_000

// lookBack is how many counts below a success must fail. Nova's greedy order can
// succeed on some hosts and fail on one more, so halving alone could overshoot.
const lookBack = 4

// firstStepOneIn sizes the first step up from a lower bound, which is mostly a few percent short.
const firstStepOneIn = 32

// fewNodes is the most new nodes of a trial that messages prefer to quote, since its figures are easy to read.
const fewNodes = 8

// fewestNodes finds the trial with the fewest nodes, from least up, that passes, and why one node fewer fails. Where
// no number is enough, it gives no trial and the failure that lasts. It searches by the worst losses
// alone, and goes on with all of them only if the others disagree.
func fewestNodes(least int, try func(n int, verify verification) (*trial, error)) (*trial, *outage.Failure, error) {
	best, why, err := searchCount(least, func(n int) (*trial, error) { return try(n, worstLosses) })
	if best == nil || err != nil || best.check.Complete {
		return best, why, err
	}
	if best.check, err = best.checker.Check(); err != nil || best.check.Failure == nil {
		return best, why, err
	}
	more, whyMore, err := searchCount(best.added+1, func(n int) (*trial, error) { return try(n, (*outage.Checker).Check) })
	return more, cmp.Or(whyMore, best.check.Failure), err
}

func searchCount(least int, try func(n int) (*trial, error)) (best *trial, _ *outage.Failure, err error) {
	failures := map[int]*outage.Failure{}
	var last *trial
	passes := func(n int) bool {
		if _, tried := failures[n]; !tried && err == nil {
			if last, err = try(n); err == nil {
				// Each count that passes is less than those that passed before.
				if failures[n] = last.check.Failure; failures[n] == nil {
					best = last
				}
			}
		}
		return err != nil || failures[n] == nil
	}
	low, high := least-1, least // low fails
	var lasting *outage.Failure
	var seen lastingFailure
	for step := 1 + least/firstStepOneIn; !passes(high); step *= 2 {
		// Its figures are easier to read on a few nodes, but must show that nodes were added.
		if lasting == nil || lasting.Limit != failures[high].Limit || high <= least+fewNodes {
			lasting = failures[high]
		}
		if high >= MostNodes || seen.lasts(last) {
			return nil, lasting, nil
		}
		low, high = high, min(high+step, MostNodes)
	}
	for high-low > 1 {
		if middle := (low + high) / 2; passes(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	for n := high - 1; n >= max(least, high-lookBack); n-- {
		if passes(n) {
			high = n
		}
	}
	return best, failures[high-1], err
}

// whyNeverEnough describes the failure that remains however many of the node are added.
func whyNeverEnough(node *inventory.Host, lasting *outage.Failure) string {
	if node.StorageOnly() && lasting.Limit == "compute_status" {
		return "such a node only holds OSDs, and no host runs guests; choose one that does with --node"
	}
	if node.StorageOnly() && lasting.Limit != outage.LimitCeph {
		return fmt.Sprintf("such a node only holds OSDs, and the guests lack %s; choose one that runs guests with --node", lasting.Limit)
	}
	return lasting.Reason
}
