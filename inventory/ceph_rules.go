package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// crushRule is a rule of ceph.map, with the names of the buckets that it takes.
type crushRule struct {
	crush.Rule
	takes []string
}

func (m *storedMap) readRules() {
	ids := map[int]bool{}
	for _, e := range m.Rules {
		rule := crushRule{Rule: crush.Rule{ID: int(or(e.ID, 0)), Name: e.Name}}
		if _, named := m.rules[e.Name]; (named || ids[rule.ID]) && !e.Flawed() {
			m.problems.Addf(e.At(), "rule %s has the name or the id of another", diag.Quote(e.Name))
		}
		for _, text := range e.Steps {
			step, take, ok := parseStep(text)
			if !ok {
				m.problems.Addf(e.At(), "rule %s: %s is no step such as take default, chooseleaf_firstn 0 host or emit", diag.Quote(e.Name), diag.Quote(text))
			}
			if take != "" {
				if step.Item = m.itemID(take); step.Item == crush.None && m.crush != nil && len(m.buckets) == len(m.Buckets) {
					m.problems.Addf(e.At(), "rule %s takes %s, which is no bucket of the map", diag.Quote(e.Name), diag.Quote(take))
				}
				rule.takes = append(rule.takes, take)
			}
			rule.Steps = append(rule.Steps, step)
		}
		if m.rules[e.Name], ids[rule.ID] = rule, true; m.crush != nil {
			m.crush.Rules = append(m.crush.Rules, rule.Rule)
		}
	}
}

// itemID is crush.None for an unknown name.
func (m *storedMap) itemID(name string) int {
	if id, err := strconv.ParseUint(strings.TrimPrefix(name, "osd."), 10, 30); err == nil && strings.HasPrefix(name, "osd.") {
		return int(id)
	}
	return cmp.Or(m.bucketID[name], crush.None)
}

// parseStep takes any op, since CRUSH names the ones that it does not run.
func parseStep(text string) (step crush.Step, take string, ok bool) {
	words := strings.Fields(text)
	switch {
	case len(words) == 0 || len(words) > 3:
		return step, "", false
	case words[0] == "take":
		return crush.Step{Op: "take"}, words[len(words)-1], len(words) == 2
	case len(words) == 1:
		return crush.Step{Op: words[0]}, "", !strings.HasPrefix(words[0], "choose")
	}
	number, err := strconv.ParseInt(words[1], 10, 16)
	step = crush.Step{Op: words[0], Num: int(number), Type: strings.Join(words[2:], "")}
	return step, "", err == nil && (step.Type != "") == strings.HasPrefix(step.Op, "choose")
}

// placePool fills in what the pool's rule says of where it lies, unless the pool says otherwise.
func (m *storedMap) placePool(spec *ceph.PoolSpec, p *document.CephPool) {
	rule, known := m.rules[p.CrushRule]
	if !known {
		if p.CrushRule != "" {
			m.problems.Addf(p.KeyAt("crush_rule"), "crush_rule: %v", diag.UnknownName("rule", p.CrushRule, slices.Sorted(maps.Keys(m.rules))))
		}
		return
	}
	var root, class string
	if len(rule.takes) > 0 { // of several, the last holds the copies that the others leave
		root, class, _ = strings.Cut(rule.takes[len(rule.takes)-1], "~")
	}
	domain, perDomain := rule.spread(spec.Width())
	spec.Root, spec.Class, spec.FailureDomain = cmp.Or(spec.Root, root), cmp.Or(spec.Class, class), cmp.Or(spec.FailureDomain, domain)
	if m.newRules[spec.ID] = spec.Root != root || spec.Class != class || spec.FailureDomain != domain; !m.newRules[spec.ID] {
		spec.CrushRule, spec.PerDomain = rule.ID, perDomain
	}
}

// spread gives the widest type of bucket that the rule chooses among, and the most copies that it puts in one.
func (r crushRule) spread(size int) (domain string, perDomain int) {
	first := false
	for _, step := range r.Steps {
		count := step.Num
		if count <= 0 {
			count += size
		}
		switch {
		case step.Op == "take":
			first = true
		case step.Type == "":
		case first || perDomain == 1 && domain == "":
			if domain, perDomain, first = step.Type, 1, false; count == 1 && size > 1 && !strings.HasPrefix(step.Op, "chooseleaf") {
				domain = "" // all lie in one, so the next step tells
			}
		default:
			perDomain = min(perDomain*max(count, 1), size)
		}
	}
	return cmp.Or(domain, "host"), perDomain
}

// completeRule gives a pool that has no rule of the map the one that Ceph would create for it.
func (m *storedMap) completeRule(spec *ceph.PoolSpec, p *document.CephPool) {
	if m.crush == nil || p.CrushRule != "" && !m.newRules[spec.ID] {
		return
	}
	m.newRules[spec.ID] = true
	take := strings.TrimSuffix(cmp.Or(spec.Root, m.defaultRoot())+"~"+spec.Class, "~")
	if m.bucketID[take] == 0 {
		m.problems.Addf(p.At(), "the pool %s would lie under %s, which is no bucket of ceph.map; give its crush_rule, or another root or device_class",
			diag.Quote(p.Name), diag.Quote(take))
	}
	if !spec.PerOSD && !slices.ContainsFunc(m.crush.Buckets, func(b crush.Bucket) bool { return b.Type == spec.FailureDomain }) {
		m.problems.Addf(p.KeyAt("failure_domain"), "the pool %s is spread over each %s, and ceph.map has no such bucket", diag.Quote(p.Name), spec.FailureDomain)
	}
	spec.AddRule(m.crush, m.bucketID[take])
}

// defaultRoot is where the map's first rule starts, which Ceph gives to a pool that names none.
func (m *storedMap) defaultRoot() string {
	if len(m.Rules) == 0 || len(m.rules[m.Rules[0].Name].takes) == 0 {
		return "default"
	}
	root, _, _ := strings.Cut(m.rules[m.Rules[0].Name].takes[0], "~")
	return root
}
