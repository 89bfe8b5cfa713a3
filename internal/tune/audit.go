package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

// DefaultMargin lets rounded values pass, such as 8.2 for 8.214286.
const DefaultMargin = 0.05

// AuditOptions say what Audit compares, and how closely.
type AuditOptions struct {
	Options
	Margin float64 // a fraction of the recommended value; 0 wants it exactly
	// HostConf holds, by host name, the whole configuration of the hosts that
	// have a nova.conf of their own. The others have the cloud's.
	HostConf map[string]*novaconf.Config
}

// Report is what an audit found.
type Report struct {
	Findings      []Finding                `json:"findings"` // the worst first
	HostsCompared int                      `json:"hosts_compared"`
	WithoutOSDs   []string                 `json:"without_osds"` // their settings are not compared
	Profile       string                   `json:"profile"`
	Margin        float64                  `json:"tolerance"`
	Guest         calc.Guest               `json:"guest"`
	MeasuredGuest *inventory.MeasuredGuest `json:"measured_guest"` // nil if no guest runs beside OSDs
	Notes         []string                 `json:"notes"`
	Warnings      []string                 `json:"-"`
}

// Fails reports whether any finding is at least this severe.
func (r Report) Fails(on Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.AtLeast(on) })
}

// Audit finds the hosts whose real settings let guests take the RAM or the cores
// that Ceph and the host need, and mistakes of which Nova says nothing. A safe
// setting that is not the calculated one is a Low finding. Values that
// inventory.Load filled in from the calculator are not real, and are left out.
func Audit(cloud *inventory.Cloud, options AuditOptions) (Report, error) {
	if !(options.Margin >= 0 && options.Margin <= 1) {
		return Report{}, fmt.Errorf("the margin must be from 0 to 1, such as 0.05, not %g", options.Margin)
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
		Findings: make([]Finding, 0, len(cloud.Hosts)), HostsCompared: len(advice.Hosts), WithoutOSDs: advice.WithoutOSDs,
		Profile: advice.Profile, Margin: options.Margin, Guest: advice.Guest, MeasuredGuest: cloud.MeasureGuest(),
		Notes: advice.Notes, Warnings: advice.groupWarnings(),
	}}
	a.expectGuests(used)
	a.findAutotuned()
	for i, host := range cloud.Hosts {
		if err := a.checkHost(host, used[i]); err != nil {
			return Report{}, err
		}
	}
	for _, mistake := range cloud.Conf.Mistakes {
		a.add(mistakeFinding(mistake, cloud.Conf))
	}
	a.checkAggregates()
	a.checkGroups()
	for _, pool := range cloud.Pools {
		a.checkOrphans("", pool.Name, pool.OtherUsage)
	}
	a.checkAverageGuest()
	a.checkCeph()
	a.checkQuotas()
	a.Notes = append(a.Notes, a.hostNotes.Lines()...)
	sortWorstFirst(a.Findings)
	return a.Report, nil
}

// auditor gathers a report.
type auditor struct {
	Report
	cloud     *inventory.Cloud
	options   AuditOptions
	pooled    map[[2]string]bool
	hostNotes diag.Warnings
	autotuned map[string]float64 // by host: the share of its RAM that cephadm gives to Ceph

	// What is expected of the guests to come.
	expected              calc.Guest
	expectedVCPUsPerGB    float64 // 0: not known
	expectedWithoutOSDsGB float64
}

// expectGuests takes the worse of the assumed guest and the measured one: the
// smaller and the busier. Figures that the caller gave override both.
func (a *auditor) expectGuests(used []usage) {
	given, m := a.options.Guest, a.MeasuredGuest
	a.expected = a.Guest
	if m != nil && m.Guests >= inventory.FewestForAverage {
		a.expected.RAMGB, a.expectedVCPUsPerGB = cmp.Or(given.RAMGB, min(a.Guest.RAMGB, m.RAMGB)), m.VCPUs/m.RAMGB
	}
	if m != nil && m.GuestsWithUtil >= inventory.FewestForAverage {
		a.expected.CPUUtil = cmp.Or(given.CPUUtil, max(a.Guest.CPUUtil, m.CPUUtil))
	}
	if given.VCPUs > 0 {
		a.expectedVCPUsPerGB = float64(given.VCPUs) / a.expected.RAMGB
	}
	var guests, ramMB int64
	for i, host := range a.cloud.Hosts {
		if host.OSDs == 0 {
			guests, ramMB = guests+used[i].running.guests, ramMB+used[i].running.ramMB
		}
	}
	a.expectedWithoutOSDsGB = a.expected.RAMGB
	if ramMB > 0 {
		a.expectedWithoutOSDsGB = cmp.Or(given.RAMGB, float64(ramMB)/1024/float64(guests))
	}
}

func (a *auditor) add(finding Finding) { a.Findings = append(a.Findings, finding) }

// near allows for Placement keeping ratios as 32-bit floats.
func (a *auditor) near(actual, recommended float64) bool {
	return math.Abs(actual-recommended) <= (a.Margin+2e-6)*math.Abs(recommended)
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
	a.checkOrphans(host.Name, host.Name, host.OtherUsage)
	var err error
	if h.advice, err = a.options.calculate(a.cloud, host, a.Guest); err != nil {
		return err
	}
	if host.OSDs == 0 {
		h.checkMemory()
		return nil
	}
	h.checkSize()
	h.checkAutotune()
	h.checkMemoryTarget()
	if !h.advice.Has(calc.NoMemory) {
		h.checkMemory()
	}
	if h.advice.Deployable() {
		h.checkCPU()
	}
	return nil
}

func (h hostAudit) runsCeph() bool { return h.host.OSDs > 0 || h.host.Monitor }

func (h hostAudit) add(finding Finding) {
	finding.Host = h.host.Name
	h.auditor.add(finding)
}

// note records a sentence about a host, which is said once for all the hosts it is true of.
func (a *auditor) note(host, format string, args ...any) {
	a.hostNotes.About(host, "{}: "+fmt.Sprintf(format, args...))
}
