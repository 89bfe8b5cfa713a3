package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// DefaultTolerance lets rounded values pass, such as 8.2 for 8.214286.
const DefaultTolerance = 0.05

// AuditOptions say what Audit compares, and how closely.
type AuditOptions struct {
	Options
	Tolerance float64 // a fraction of the recommended value; 0 wants it exactly
	// HostConf holds, by host name, the whole configuration of the hosts that
	// have a nova.conf of their own. The others have the cloud's.
	HostConf map[string]*novaconf.Config
}

// Report is what an audit found.
type Report struct {
	Findings      []Finding      `json:"findings"` // the worst first
	HostsCompared int            `json:"hosts_compared"`
	WithoutOSDs   []string       `json:"without_osds"` // their settings are not compared
	Profile       string         `json:"profile"`
	Tolerance     float64        `json:"tolerance"`
	Guest         calc.Guest     `json:"guest"`
	MeasuredGuest *MeasuredGuest `json:"measured_guest"` // nil if no guest runs beside OSDs
	Notes         []string       `json:"notes"`
	Warnings      []string       `json:"-"`
}

// Finding is one thing that is wrong.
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

// High can take down guests or OSDs, Medium defeats an intention, Low wastes room.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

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
	AverageGuest    Kind = "average-guest"
	ReservedTwice   Kind = "cores-reserved-twice"
	AggregateRatio  Kind = "aggregate-ratio"
)

// Audit compares each host's real settings with the calculated ones, and looks
// for mistakes of which Nova says nothing. Values that inventory.Load filled in
// from the calculator are not real, and are left out.
func Audit(cloud *inventory.Cloud, options AuditOptions) (Report, error) {
	if !(options.Tolerance >= 0 && options.Tolerance <= 1) {
		return Report{}, fmt.Errorf("the tolerance must be from 0 to 1, such as 0.05, not %g", options.Tolerance)
	}
	advice, err := Advise(cloud, options.Options)
	if err != nil {
		return Report{}, err
	}
	used, err := usageOf(cloud)
	if err != nil {
		return Report{}, err
	}
	a := auditor{cloud: cloud, options: options, pooled: pooledClasses(cloud), Report: Report{
		Findings: []Finding{}, HostsCompared: len(advice.Hosts), WithoutOSDs: advice.WithoutOSDs,
		Profile: advice.Profile, Tolerance: options.Tolerance, Guest: advice.Guest,
		Notes: advice.Notes, Warnings: advice.groupWarnings(),
	}}
	for i, host := range cloud.Hosts {
		if err := a.checkHost(host, used[i]); err != nil {
			return Report{}, err
		}
	}
	a.checkSharedConf()
	a.checkAggregates()
	a.checkGroups()
	a.checkAverageGuest()
	a.Notes = append(a.Notes, a.remarks.sentences()...)
	sortWorstFirst(a.Findings)
	return a.Report, nil
}

// auditor gathers a report.
type auditor struct {
	Report
	cloud   *inventory.Cloud
	options AuditOptions
	pooled  map[[2]string]bool
	remarks remarks
}

func (a *auditor) add(finding Finding) { a.Findings = append(a.Findings, finding) }

// near allows for Placement keeping ratios as 32-bit floats.
func (a *auditor) near(actual, recommended float64) bool {
	return math.Abs(actual-recommended) <= (a.Tolerance+2e-6)*math.Abs(recommended)
}

// hostAudit is the audit of one host.
type hostAudit struct {
	*auditor
	host   *inventory.Host // with its real settings
	conf   *novaconf.Config
	used   usage
	advice Group
}

func (a *auditor) checkHost(listed *inventory.Host, used usage) error {
	if listed.StorageOnly() {
		return nil
	}
	conf := a.confOf(listed)
	host := listed.AsConfigured(conf)
	h := hostAudit{auditor: a, host: host, conf: conf, used: used}
	h.checkConf()
	h.checkOverfull()
	if host.OSDs == 0 {
		if ratio := host.Settings.RAMRatio.Value; ratio > 1 && !a.near(ratio, 1) {
			a.remarks.add(host.Name, "ram_allocation_ratio = %s lends guests the reserve. Without OSDs that may be intended.", Ratio(ratio))
		}
		return nil
	}
	var err error
	if h.advice, err = a.options.calculate(a.cloud, host, a.Guest); err != nil {
		return err
	}
	h.checkSize()
	if h.advice.Deployable() {
		h.checkMemory()
		h.checkCPU()
	}
	return nil
}

func (h hostAudit) add(finding Finding) {
	finding.Host = h.host.Name
	h.auditor.add(finding)
}

func sortWorstFirst(findings []Finding) {
	severities := []Severity{High, Medium, Low}
	kinds := []Kind{
		Overfull, ReservedMemory, RAMRatio, HugePages, CPURatio, HostTooSmall, NovaConfMistake,
		NotApplied, OverNewLimit, BrokenGroup, AverageGuest, ReservedTwice, AggregateRatio,
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity),
			slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
			cmp.Compare(b.size, a.size))
	})
}

// remarks are notes about hosts, each said once for all the hosts it is true of.
type remarks struct {
	order []string
	hosts map[string][]string
}

func (r *remarks) add(host, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if r.hosts == nil {
		r.hosts = map[string][]string{}
	}
	if r.hosts[text] == nil {
		r.order = append(r.order, text)
	}
	r.hosts[text] = append(r.hosts[text], host)
}

func (r *remarks) sentences() []string {
	var sentences []string
	for _, text := range r.order {
		sentences = append(sentences, names(r.hosts[text])+": "+text)
	}
	return sentences
}
