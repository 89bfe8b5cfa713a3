package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// Finding is one thing that is wrong or, if Low, worth knowing.
type Finding struct {
	Host    string `json:"host"` // empty where it concerns no one host
	Setting string `json:"setting"`
	// Actual and Recommended are each an int64, a float64, a string or nil.
	Actual      any      `json:"actual"`
	Recommended any      `json:"recommended"`
	Kind        Kind     `json:"kind"`
	Severity    Severity `json:"severity"`
	Source      string   `json:"source"`  // where Actual comes from; may be empty
	Summary     string   `json:"summary"` // one line, without the host
	Risk        string   `json:"risk"`
	Fix         string   `json:"fix"`
	Snippet     string   `json:"snippet"` // lines to paste after Fix; may be empty

	size float64 // orders findings of one kind and severity
}

// Severity is how soon a finding needs action.
type Severity string

// High can take down guests or OSDs, Medium defeats an intention, Low is only a note.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// Severities lists them, the worst first.
func Severities() []Severity { return []Severity{High, Medium, Low} }

// AtLeast reports whether s is as bad as the other, or worse. It is false if that is no severity.
func (s Severity) AtLeast(other Severity) bool {
	return slices.Index(Severities(), s) <= slices.Index(Severities(), other)
}

// Kind sorts findings.
type Kind string

// The kinds of finding.
const (
	Overfull        Kind = "overfull"
	ReservedMemory  Kind = "reserved-memory"
	RAMRatio        Kind = "ram-ratio"
	HugePages       Kind = "huge-pages"
	CPURatio        Kind = "cpu-ratio"
	HostTooSmall    Kind = "host-too-small"
	NovaConfMistake Kind = "nova-conf-mistake"
	NotApplied      Kind = "not-applied"
	OverNewLimit    Kind = "over-new-limit"
	BrokenGroup     Kind = "broken-group"
	Orphaned        Kind = "orphaned-allocation"
	AverageGuest    Kind = "average-guest"
	ReservedTwice   Kind = "cores-reserved-twice"
	AggregateRatio  Kind = "aggregate-ratio"
	QuotaOversold   Kind = "quota-oversold"

	CephDegraded     Kind = "ceph-degraded"
	CephFull         Kind = "ceph-full"
	CephMinSize      Kind = "ceph-min-size"
	CephHostLoss     Kind = "ceph-host-loss"
	CephAutotune     Kind = "ceph-autotune"
	CephMemoryTarget Kind = "ceph-memory-target"
	CephCannotHeal   Kind = "ceph-cannot-heal"
	CephRecovery     Kind = "ceph-recovery-space"
	CephFewPGs       Kind = "ceph-few-pgs"
	CephBalancer     Kind = "ceph-balancer"
)

// settingFinding is a note that an option in nova.conf is not the advised one.
func settingFinding(kind Kind, option string, actual, advised any) Finding {
	advice := confValue(advised)
	return Finding{
		Kind: kind, Severity: Low, Setting: option, Actual: actual, Recommended: advised,
		Summary: option + " is " + confValue(actual) + ", and the advice is " + advice,
		Fix:     "To follow the advice, set this in the host's nova.conf, and restart nova-compute:",
		Snippet: "[DEFAULT]\n" + option + " = " + advice + "\n",
	}
}

// failing turns a settingFinding into a risk.
func (f Finding) failing() Finding {
	f.Severity, f.Fix = High, "Set this in the host's nova.conf, and restart nova-compute:"
	f.Summary = fmt.Sprintf("%s is %s, and should be %s", f.Setting, confValue(f.Actual), confValue(f.Recommended))
	return f
}

func confValue(value any) string {
	if ratio, isRatio := value.(float64); isRatio {
		return Ratio(ratio)
	}
	return fmt.Sprint(value)
}

func sortWorstFirst(findings []Finding) {
	severities := Severities()
	kinds := []Kind{
		CephDegraded, CephFull, CephMinSize, CephHostLoss, CephAutotune, CephMemoryTarget,
		Overfull, ReservedMemory, RAMRatio, HugePages, CPURatio, HostTooSmall, CephCannotHeal, CephRecovery, NovaConfMistake,
		NotApplied, OverNewLimit, BrokenGroup, Orphaned, AverageGuest, ReservedTwice, AggregateRatio, CephFewPGs, CephBalancer, QuotaOversold,
	}
	// Findings are large, so their keys are sorted instead.
	type key struct {
		severity, kind, index int
		size                  float64
	}
	keys := make([]key, len(findings))
	for i, f := range findings {
		keys[i] = key{slices.Index(severities, f.Severity), slices.Index(kinds, f.Kind), i, f.size}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(a.severity-b.severity, a.kind-b.kind, cmp.Compare(b.size, a.size), a.index-b.index)
	})
	unsorted := slices.Clone(findings)
	for i, k := range keys {
		findings[i] = unsorted[k.index]
	}
}

// SharedFinding is a finding and all the hosts of which it is true. Its Host is
// the first of them.
type SharedFinding struct {
	Finding
	Hosts []string `json:"hosts"`
}

// Shared joins the findings that differ only in their host and source, so that
// a person reads each once. The worst stay first.
func (r Report) Shared() []SharedFinding {
	const others = " and others"
	type wording struct{ summary, risk, fix, source string }
	shared, at := []SharedFinding{}, map[wording]int{}
	for _, finding := range r.Findings {
		key := wording{summary: finding.Summary, risk: finding.Risk, fix: finding.Fix}
		if finding.Host == "" {
			key.source = finding.Source
		}
		i, seen := at[key]
		if !seen {
			i, at[key] = len(shared), len(shared)
			shared = append(shared, SharedFinding{finding, []string{}})
		}
		if first := &shared[i].Source; *first != finding.Source && !strings.HasSuffix(*first, others) {
			*first += others
		}
		if finding.Host != "" {
			shared[i].Hosts = append(shared[i].Hosts, finding.Host)
		}
	}
	return shared
}

// Ratio writes an allocation ratio with a point and no exponent, so that INI and
// YAML readers both take it for a float.
func Ratio(value float64) string {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func names(all []string) string { return diag.Few(all, 4) }

func gib(mib int64) string {
	if mib < 1024 {
		return fmt.Sprintf("%d MiB", mib)
	}
	return units.Decimal(float64(mib)/1024) + " GiB"
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func fileLine(file string, line int) string { return diag.Position{File: file, Line: line}.String() }

func sourceOf[T int64 | float64](setting inventory.Setting[T]) string {
	if setting.At.File == "" {
		return string(setting.Origin)
	}
	return setting.At.String()
}
