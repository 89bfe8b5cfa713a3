package scheduler

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// ByProject is the grouping of UsageByProject.
const ByProject Grouping = "project"

// ProjectUsage is who uses what, against the quotas.
type ProjectUsage struct {
	Total    Load                `json:"total"` // of the hosts that are up and enabled
	By       Grouping            `json:"by"`
	Groups   []ProjectLoad       `json:"groups"`       // the most RAM first
	Driver   string              `json:"quota_driver"` // legacy, unified or none; empty if the inventory has no quotas
	Promises []inventory.Promise `json:"promises"`
}

// ProjectLoad is what Nova counts against one project's quota.
type ProjectLoad struct {
	Name      string               `json:"name"` // its id, where two share a name
	ID        string               `json:"id,omitempty"`
	Guests    int64                `json:"guests"`
	Instances Allowance            `json:"instances"`
	VCPUs     Allowance            `json:"vcpus"`
	RAMMB     Allowance            `json:"ram_mb"`
	Resources map[string]Allowance `json:"resources"` // the other classes on which some project has a limit
	// Quota has its limits as an inventory writes them: -1 is none.
	Quota inventory.Amounts `json:"quota"`
	// Fullest is the resource that is nearest its limit, and Fill the share of it that is used. It is empty without a limit.
	Fullest string  `json:"fullest,omitempty"`
	Fill    float64 `json:"fill"`
}

// Allowance is the use of one quota. Within a part of the cloud Used is of that part, and Free is still what the whole leaves.
type Allowance struct {
	Capacity *int64 `json:"capacity"` // nil: no limit
	Used     int64  `json:"used"`
	Free     *int64 `json:"free"`
}

// UsageByProject sums up each project's guests as Nova's quotas do.
func UsageByProject(cloud *inventory.Cloud) (*ProjectUsage, error) {
	hosts, err := Usage(cloud, "")
	if err != nil {
		return nil, err
	}
	whole, elsewhere := cloud.QuotaUsage(), func(string) inventory.Amounts { return nil }
	if cloud.Selectors() != nil {
		elsewhere = cloud.WithInstances(nil).QuotaUsage().Used
	}
	ids, resources := map[string]string{}, cloud.Limited()
	for _, p := range cloud.Projects {
		ids[p.Ref] = p.ID
	}
	usage := &ProjectUsage{Total: hosts.Total, By: ByProject, Groups: []ProjectLoad{}, Driver: cloud.Quotas.Driver, Promises: whole.Promises()}
	for _, project := range whole.Projects() {
		load := ProjectLoad{Name: project, ID: ids[project], Resources: map[string]Allowance{}, Quota: inventory.Amounts{}}
		for _, resource := range resources {
			load.add(whole.Of(project, resource), elsewhere(project)[resource])
		}
		if load.Guests > 0 || cloud.Selectors() == nil {
			usage.Groups = append(usage.Groups, load)
		}
	}
	slices.SortStableFunc(usage.Groups, func(a, b ProjectLoad) int { return cmp.Compare(b.RAMMB.Used, a.RAMMB.Used) })
	return usage, nil
}

func (l *ProjectLoad) add(q inventory.Quota, elsewhere int64) {
	a := Allowance{Used: q.Used - elsewhere}
	if l.Quota[q.Resource] = q.Limit; q.Limit != inventory.NoLimit {
		a.Capacity, a.Free = &q.Limit, new(max(0, q.Limit-q.Used))
		if fill := (Amount{Capacity: q.Limit, Used: q.Used}).Fraction(); l.Fullest == "" || fill > l.Fill {
			l.Fullest, l.Fill = q.Resource, fill
		}
	}
	switch q.Resource {
	case inventory.QuotaInstances:
		l.Instances, l.Guests = a, a.Used
	case inventory.QuotaCores:
		l.VCPUs = a
	case inventory.QuotaRAM:
		l.RAMMB = a
	default:
		l.Resources[q.Resource] = a
	}
}
