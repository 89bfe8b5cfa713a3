package view

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/scheduler"
)

// Rules lists the scheduler's rules, and which are on.
func Rules(list *scheduler.RuleList) render.Answer {
	return render.Answer{
		Data: list, Warnings: list.Warnings,
		Text: func(page *render.Page) { rulesText(page, list.Rules) },
		CSV:  func() render.Table { return rulesCSV(list.Rules) },
	}
}

func rulesText(page *render.Page, rules []scheduler.Rule) {
	for i, kind := range []string{"api", "placement", "filter", "weigher", "build", "move"} {
		table := render.Table{Header: []string{strings.ToUpper(kind), "ON", "WHAT IT DOES"}}
		if kind == "weigher" {
			table.Header[2] = "WHAT IT PREFERS, AT A POSITIVE MULTIPLIER"
		}
		for _, rule := range rules {
			if rule.Kind == kind {
				table.Add(rule.Name, ruleState(rule), ruleAbout(rule))
			}
		}
		if i > 0 {
			page.Blank()
		}
		page.Table(table)
	}
}

func ruleState(rule scheduler.Rule) string {
	switch {
	case !rule.On:
		return "no"
	case rule.Multiplier != nil:
		return fmt.Sprintf("x%g", *rule.Multiplier)
	}
	return "yes"
}

func ruleAbout(rule scheduler.Rule) string {
	about := strings.Join(strings.Fields(rule.About), " ")
	if rule.Retired != "" {
		about += " (removed in " + rule.Retired + ")"
	}
	return about
}

func rulesCSV(rules []scheduler.Rule) render.Table {
	table := render.Table{Header: []string{"name", "kind", "enabled", "multiplier", "retired_in", "about"}}
	for _, rule := range rules {
		table.Add(rule.Name, rule.Kind, rule.On, orEmpty(rule.Multiplier), rule.Retired, rule.About)
	}
	return table
}
