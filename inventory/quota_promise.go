package inventory

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Promise compares the sum of all projects' quotas of a resource with what the hosts in service have.
type Promise struct {
	Resource string `json:"resource"`
	Promised int64  `json:"promised"` // to the projects that have a limit
	Capacity int64  `json:"capacity"`
	// Unlimited are the projects that have none.
	Unlimited []string `json:"unlimited"`
}

// Limited lists instances, cores, RAM and each resource class on which some project has a limit.
func (c *Cloud) Limited() []string {
	limits := Amounts{}
	maps.Copy(limits, c.Quotas.Default)
	for _, p := range c.Projects {
		maps.Copy(limits, p.Quota)
	}
	delete(limits, QuotaGroupMembers)
	return limits.Resources()
}

// Promises covers the whole cloud, and is empty without quotas. It leaves out disk, since hosts on Ceph each report the whole pool.
func (u *QuotaUsage) Promises() []Promise {
	c, projects, promises := u.cloud, u.Projects(), []Promise{}
	for _, resource := range c.Limited() {
		if !c.Quotas.Apply() || resource == QuotaInstances || resource == DiskGB {
			continue
		}
		p := Promise{Resource: resource, Capacity: c.capacityOf(resource), Unlimited: []string{}}
		for _, project := range projects {
			if limit, _ := c.Limit(project, resource); limit != NoLimit {
				p.Promised = min(p.Promised+limit, math.MaxInt64/2)
			} else if c.IsProject(project) {
				p.Unlimited = append(p.Unlimited, project)
			}
		}
		if p.Capacity > 0 {
			promises = append(promises, p)
		}
	}
	return promises
}

func (c *Cloud) capacityOf(resource string) (sum int64) {
	classes := []string{resource}
	switch {
	case resource == QuotaRAM:
		classes = []string{MemoryMB}
	case resource == QuotaCores && c.Quotas.Driver == UnifiedLimits:
		classes = []string{VCPU}
	case resource == QuotaCores:
		classes = []string{VCPU, PCPU}
	}
	for _, h := range slices.DeleteFunc(slices.Clone(c.AllHosts()), func(h *Host) bool { return !h.Usable() }) {
		for _, class := range classes {
			sum += h.Stock(class).Capacity()
			for _, provider := range h.Providers {
				sum += provider.Resources[class]
			}
		}
	}
	return sum
}

// Outgrown lists the quotas that would be too low if every project used so many times what it does now.
func (u *QuotaUsage) Outgrown(factor float64) (needs []QuotaNeed) {
	resources := u.cloud.Limited()
	for _, project := range u.Projects() {
		for _, resource := range resources {
			q := u.Of(project, resource)
			if needed := int64(min(float64(q.Used)*factor, 1e15)); q.Limit != NoLimit && needed > max(q.Limit, q.Used) {
				needs = append(needs, u.need(q, needed))
			}
		}
	}
	return needs
}

// Sentence says how the promise compares with the cloud.
func (p Promise) Sentence() string {
	unit, scale := p.Resource, int64(1)
	if p.Resource == QuotaRAM {
		unit, scale = "GiB of RAM", 1024
	}
	sum := fmt.Sprintf("promise %d %s, %.2f times the %d that the cloud has.", p.Promised/scale, unit, float64(p.Promised)/float64(p.Capacity), p.Capacity/scale)
	if len(p.Unlimited) == 0 {
		return "Quotas " + sum
	}
	open := fmt.Sprintf("There is no limit on %s for %s", strings.TrimPrefix(unit, "GiB of "), firstFew(p.Unlimited))
	if p.Promised == 0 {
		return open + "."
	}
	return open + ", and the other quotas " + sum
}
