package view

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/internal/units"
)

// Audit shows an audit's findings. constantFlags are the calculator's flags, which tune must share.
// With hostConfs, some hosts had a nova.conf of their own.
func Audit(report tune.Report, constantFlags string, hostConfs bool, options Options) render.Answer {
	v := auditView{report, options, constantFlags, hostConfs}
	return render.Answer{
		Data: report, Warnings: report.Warnings, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus},
	}
}

type auditView struct {
	tune.Report
	Options
	constantFlags string
	hostConfs     bool
}

func (v auditView) countBySeverity() map[tune.Severity]int {
	counts := map[tune.Severity]int{}
	for _, finding := range v.Findings {
		counts[finding.Severity]++
	}
	return counts
}

func (v auditView) text(page *render.Page) {
	v.verdict(page)
	writeParagraphs(page, v.Shared(), v.All, "finding", v.finding)
	writeNotes(page, v.Notes)
	switch {
	case v.HostsCompared > 0 && slices.ContainsFunc(v.Findings, func(f tune.Finding) bool { return comparesSetting(f) && f.Severity != tune.Low }):
		page.Next("novacalc tune %s%s", v.CloudFlags, v.constantFlags)
	case !v.Fails(tune.Medium) && !v.hostConfs: // fit reads no host's own file
		page.Next("novacalc fit %s", v.CloudFlags)
	}
}

func (v auditView) verdict(page *render.Page) {
	var parts []string
	counts := v.countBySeverity()
	for _, severity := range tune.Severities() {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	switch {
	case len(parts) == 0:
		page.Verdict(true, "Nothing found.")
	case !v.Fails(tune.Medium):
		page.Verdict(true, "Nothing found that needs fixing; %s.", units.Count(len(v.Findings), "note"))
	default:
		page.Verdict(false, "%s: %s.", units.Count(len(v.Findings), "finding"), strings.Join(parts, ", "))
	}
	if v.HostsCompared == 0 {
		page.Line("No host has OSDs, so Ceph's needs were not counted. An import cannot see OSDs: give each hyper-converged host `osds: N` in a second -i file, such as")
		page.Verbatim("  hosts: [{name: \"*\", osds: 10, osd_size_tb: 4}]\n")
	} else {
		page.Line("Checked %s with Ceph. The advice is the %s profile's.", units.Count(v.HostsCompared, "host"), v.Profile)
	}
}

func (v auditView) finding(page *render.Page, finding tune.SharedFinding) {
	subject := ""
	if len(finding.Hosts) > 0 {
		subject = someNames(finding.Hosts, v.All) + ": "
	}
	page.Heading("[%s] %s%s", finding.Severity, subject, finding.Summary)
	page.Line("  %s", finding.Risk)
	if finding.Source != "" {
		page.Line("  Source: %s", finding.Source)
	}
	page.Line("  %s", finding.Fix)
	// Not indented: to oslo.config an indented line continues the one above.
	for line := range strings.Lines(finding.Snippet) {
		page.Verbatim(render.Printable(strings.TrimSuffix(line, "\n")) + "\n")
	}
}

// comparesSetting reports whether the finding compares a setting with the advice.
func comparesSetting(finding tune.Finding) bool {
	return slices.Contains([]tune.Kind{tune.ReservedMemory, tune.RAMRatio, tune.CPURatio, tune.ReservedTwice}, finding.Kind)
}

func (v auditView) csv() render.Table {
	table := render.Table{Header: []string{"host", "setting", "actual", "recommended", "kind", "severity", "source", "summary", "risk", "fix", "snippet"}}
	for _, f := range v.Findings {
		table.Add(f.Host, f.Setting, f.Actual, f.Recommended, f.Kind, f.Severity, f.Source, f.Summary, f.Risk, f.Fix, f.Snippet)
	}
	return table
}

func (v auditView) prometheus(w io.Writer) error {
	compared := render.Gauge{Name: "novacalc_audit_hosts_compared", Help: "Hosts with OSDs whose settings were compared."}
	all := render.Gauge{Name: "novacalc_audit_findings", Help: "Findings of each severity."}
	byHost := render.Gauge{Name: "novacalc_audit_host_findings", Help: "Findings by host and kind; the host is empty for those of the whole cloud."}
	actual := render.Gauge{Name: "novacalc_audit_setting_actual", Help: "The value of a setting that differs from the advice."}
	recommended := render.Gauge{Name: "novacalc_audit_setting_recommended", Help: "The advice for that setting."}

	compared.Set(float64(v.HostsCompared))
	counts := v.countBySeverity()
	for _, severity := range tune.Severities() {
		all.Set(float64(counts[severity]), "severity", string(severity))
	}
	for _, f := range v.Findings {
		if comparesSetting(f) {
			actual.Set(settingValue(f.Actual), "host", f.Host, "setting", f.Setting)
			recommended.Set(settingValue(f.Recommended), "host", f.Host, "setting", f.Setting)
		}
	}
	// Prometheus refuses a series that is given twice.
	series, findings := groupBy(v.Findings, func(f tune.Finding) ([3]string, string) {
		return [3]string{f.Host, string(f.Kind), string(f.Severity)}, f.Summary
	})
	for _, key := range series {
		byHost.Set(float64(len(findings[key])), "host", key[0], "kind", key[1], "severity", key[2])
	}
	return v.writeGauges(w, &compared, &all, &byHost, &actual, &recommended)
}

func settingValue(value any) float64 {
	if whole, isWhole := value.(int64); isWhole {
		return float64(whole)
	}
	number, _ := value.(float64)
	return number
}
