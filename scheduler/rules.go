package scheduler

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
)

// Rule describes one of Placement's checks, a filter, a weigher, or a check made at a build or a move.
type Rule struct {
	Name       string   `json:"name"`
	Kind       string   `json:"kind"` // placement, filter, weigher, build or move
	About      string   `json:"about"`
	On         bool     `json:"enabled"`
	Multiplier *float64 `json:"multiplier,omitempty"`
	Retired    string   `json:"retired_in,omitempty"` // the Nova release that removed it
}

// RuleList is every rule that novacalc knows.
type RuleList struct {
	Rules    []Rule   `json:"rules"`
	Warnings []string `json:"-"`
}

// Rules lists the rules, and which of them the cloud has on.
func Rules(cloud *inventory.Cloud, options Options) (*RuleList, error) {
	e, err := engine.New(cloud, engine.Options(options))
	if err != nil {
		return nil, err
	}
	list := &RuleList{Warnings: e.Warnings()}
	for _, description := range e.Rules.Describe() {
		list.Rules = append(list.Rules, Rule(description))
	}
	return list, nil
}
