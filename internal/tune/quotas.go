package tune

import "strings"

// checkQuotas only notes that more is promised than there is: most clouds do that on purpose.
func (a *auditor) checkQuotas() {
	if !a.cloud.Quotas.Apply() {
		return
	}
	for _, p := range a.cloud.QuotaUsage().Promises() {
		if p.Promised <= p.Capacity && len(p.Unlimited) == 0 {
			continue
		}
		summary := strings.TrimSuffix(p.Sentence(), ".")
		fix := "lower the quotas that are not used"
		if p.Promised <= p.Capacity {
			fix = "give each project a limit"
		}
		a.add(Finding{
			Kind: QuotaOversold, Severity: Low, Setting: "quota." + p.Resource, Actual: p.Promised, Recommended: p.Capacity,
			Summary: strings.ToLower(summary[:1]) + summary[1:],
			Risk:    "A project can be refused with \"No valid host\" while it is within its quota, and no quota protects the room kept for a failure.",
			Fix:     "If that is not meant, " + fix + "; `novacalc usage --by project` lists them.",
			size:    float64(p.Promised) / float64(p.Capacity),
		})
	}
}
