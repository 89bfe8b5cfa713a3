package plan

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// QuotasToRaise lists the quotas that would refuse a workload for which the hardware is sized.
// The warnings are about its projects and flavors.
func QuotasToRaise(cloud *inventory.Cloud, requests []inventory.Request) (needs []inventory.QuotaNeed, warnings []string) {
	if !slices.ContainsFunc(requests, func(r inventory.Request) bool { return cloud.IsProject(r.Project) }) {
		return nil, nil
	}
	usage, checked := cloud.QuotaUsage(), map[string]bool{}
	for _, r := range requests {
		if cloud.IsProject(r.Project) && !r.Flavor.Admits(r.Project) {
			warnings = append(warnings, "project "+r.Project+" may not use the private flavor "+r.Flavor.Name+" until it is given access")
		}
		if !checked[r.Project] {
			if _, err := usage.Check(r.Project); err != nil {
				warnings = append(warnings, err.Error())
			}
		}
		checked[r.Project] = true
	}
	return usage.Needs(requests), warnings
}

// QuotasOutgrown lists the quotas that are too low at a forecast's horizon. Without a monthly workload, all projects grow alike.
func QuotasOutgrown(cloud *inventory.Cloud, monthly []inventory.Request, result *ForecastResult) (needs []inventory.QuotaNeed, warnings []string) {
	if len(monthly) > 0 {
		all := slices.Clone(monthly)
		for i := range all {
			all[i].Count *= result.Horizon
		}
		return QuotasToRaise(cloud, all)
	}
	if months := result.Months; cloud.Quotas.Apply() && len(months) > 0 && months[0].RAMMB > 0 {
		return cloud.QuotaUsage().Outgrown(float64(months[len(months)-1].RAMMB) / float64(months[0].RAMMB)), nil
	}
	return nil, nil
}
