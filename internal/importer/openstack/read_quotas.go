package openstack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// comparedProjects is how many projects' quotas are compared with their unified limits, to tell that those are in force.
const comparedProjects = 20

// quotas reads what it may. An inventory without quotas still answers for the hardware, so a failure is only a warning.
func (r *reader) quotas(ctx context.Context) error {
	if len(r.set.Projects) == 0 {
		return nil
	}
	q := &r.set.Quotas
	err := r.defaultQuota(ctx)
	if err != nil {
		err = cmp.Or(r.quotaSets(ctx, r.set.Projects), err)
		if len(q.Shown) == 0 {
			r.set.Warnf("quotas are left out, so no project is limited: %v", err)
		} else {
			r.set.Warnf("the default quota is not known, so only the %d of %d projects whose own was read are limited: %v", len(q.Shown), len(r.set.Projects), err)
		}
	}
	if err != nil || q.Off {
		return ctx.Err()
	}
	projects, first := r.busiestFirst(), 0
	if r.unifiedLimits(ctx); q.Unified() && q.Own != nil {
		first = min(len(projects), comparedProjects)
		err = r.quotaSets(ctx, projects[:first])
	}
	if err == nil && (!q.Unified() || q.Own == nil) { // Nova has no call for all projects' quotas
		err = r.quotaSets(ctx, projects[first:])
	}
	if err != nil && (!q.Unified() || q.Own == nil) {
		r.set.Warnf("%d of %d projects are given the default quota, since their own could not be read: %v", len(projects)-len(q.Shown), len(projects), err)
	}
	return ctx.Err()
}

func (r *reader) busiestFirst() []*records.Project {
	servers := map[string]int{}
	for _, server := range r.set.Servers {
		servers[server.ProjectID]++
	}
	return slices.SortedStableFunc(slices.Values(r.set.Projects), func(a, b *records.Project) int { return servers[b.ID] - servers[a.ID] })
}

func quotaSet[T any](ctx context.Context, compute service, project, view string) (map[string]T, error) {
	var reply struct{ QuotaSet map[string]any }
	if err := compute.at(computeGroups).get(ctx, "os-quota-sets/"+url.PathEscape(project)+view, &reply); err != nil {
		return nil, err
	}
	set := map[string]T{}
	for key, name := range records.LimitNames {
		if value, ok := reply.QuotaSet[key].(T); ok {
			set[name] = value
		}
	}
	if len(set) == 0 {
		return nil, errMissing("quota_set")
	}
	return set, nil
}

func (r *reader) limits(ctx context.Context, project, view string) (records.Limits, error) {
	set, err := quotaSet[float64](ctx, r.compute, project, view)
	limits := records.Limits{}
	for name, limit := range set {
		limits[name] = int64(limit)
	}
	return limits, err
}

// defaultQuota also learns from one project's usage whether Nova applies quotas, and how it counts.
func (r *reader) defaultQuota(ctx context.Context) error {
	project := cmp.Or(r.token.Project.ID, r.set.Projects[0].ID)
	limits, err := r.limits(ctx, project, "/defaults")
	if err != nil {
		return err
	}
	q := &r.set.Quotas
	q.Default = limits
	// Only a guest on no host shows the difference.
	isHostless := func(s *records.Server) bool {
		return s.Flavor != nil && (s.Host == "" || strings.EqualFold(s.Status, "shelved_offloaded"))
	}
	var onHosts, all float64
	if i := slices.IndexFunc(r.set.Servers, isHostless); i >= 0 {
		project = r.set.Servers[i].ProjectID
	}
	for _, s := range r.set.Servers {
		if s.ProjectID == project && s.Flavor != nil {
			if all += float64(s.Flavor.RAMMB); !isHostless(s) {
				onHosts += float64(s.Flavor.RAMMB)
			}
		}
	}
	if detail, err := quotaSet[map[string]any](ctx, r.compute, project, "/detail"); err == nil {
		ram := detail["class:MEMORY_MB"]
		q.Off, q.FromPlacement = ram["reserved"] == -1.0, ram["in_use"] == onHosts && onHosts < all
	}
	return nil
}

func (r *reader) quotaSets(ctx context.Context, projects []*records.Project) error {
	var mutex sync.Mutex
	var unknown error
	r.calls.expect(len(projects))
	err := forEach(ctx, r.login.Parallel, projects, func(ctx context.Context, project *records.Project) error {
		limits, err := r.limits(ctx, project.ID, "")
		mutex.Lock()
		defer mutex.Unlock()
		// Nova says so of a deleted project that has left guests, but also of any if it cannot find Keystone.
		if code := status(err); code == http.StatusBadRequest || code == http.StatusNotFound {
			if project.Name != "" {
				unknown = err
			}
			return nil
		}
		for name, limit := range limits {
			records.SetLimit(&r.set.Quotas.Shown, project.ID, name, limit)
		}
		return err
	})
	return cmp.Or(err, unknown)
}

// limit is a registered limit or a project's.
type limit struct {
	ID, ProjectID, RegionID, ResourceName string
	DefaultLimit, ResourceLimit           int64
}

// unifiedLimits reads the registered limits and, if they seem to be in force, the projects' own.
func (r *reader) unifiedLimits(ctx context.Context) {
	q, registered := &r.set.Quotas, records.Limits{}
	service, region := r.computeInCatalog()
	each := func(client *Client, key string, take func(*limit)) error {
		api, err := client.service(ctx, keystone)
		if err != nil {
			return err
		}
		api.limiter = r.calls
		return listPages(ctx, api, key+"?service_id="+url.QueryEscape(service), key, func(l *limit) string { return l.ID }, func(l *limit) error {
			if l.RegionID == region && records.IsNovaLimit(l.ResourceName) {
				take(l)
			}
			return nil
		})
	}
	if err := each(r.Client, "registered_limits", func(l *limit) { registered[l.ResourceName] = l.DefaultLimit }); err != nil {
		if status(err) != http.StatusNotFound { // as before Queens
			r.set.Warnf("quotas are as Nova shows them; if the cloud uses unified limits, those on disk, PCPU and devices are missing: %v", err)
		}
		return
	}
	if q.Registered, q.Region = registered, region; !q.Unified() {
		return
	}
	own := map[string]records.Limits{}
	system, err := r.forSystem(ctx)
	if err == nil {
		err = each(system, "limits", func(l *limit) { records.SetLimit(&own, l.ProjectID, l.ResourceName, l.ResourceLimit) })
	}
	if err != nil {
		r.set.Warnf("projects' own unified limits are known only for servers, VCPU and RAM; Keystone shows the others to a user with a role on the system: %v", err)
		return
	}
	delete(own, "") // a domain's
	q.Own = own
}

// computeInCatalog gives the service and region by which Nova looks up its limits.
func (c *Client) computeInCatalog() (service, region string) {
	for _, entry := range c.token.Catalog {
		for _, endpoint := range entry.Endpoints {
			in := cmp.Or(endpoint.RegionID, endpoint.Region)
			if entry.Type == nova.typ && cmp.Or(c.config.endpoint.Region, in) == in {
				return entry.ID, in
			}
		}
	}
	return "", c.config.endpoint.Region
}

// forSystem is the same user with a token for the system. To any other, Keystone shows only its own project's or domain's limits.
func (c *Client) forSystem(ctx context.Context) (*Client, error) {
	if scope := c.config.auth.Scope; scope != nil && scope.System {
		return c, nil
	}
	provider, err := openstack.NewClient(c.config.auth.IdentityEndpoint)
	if err != nil {
		return nil, err
	}
	provider.HTTPClient, provider.UserAgent, provider.RetryFunc = c.provider.HTTPClient, c.provider.UserAgent, c.provider.RetryFunc
	auth := gophercloud.AuthOptions{TokenID: c.provider.Token(), Scope: &gophercloud.AuthScope{System: true}}
	if err := openstack.AuthenticateV3(ctx, provider, &auth, gophercloud.EndpointOpts{}); err != nil {
		return nil, errors.New("Keystone gave no token for the system, and " + c.who()) //nolint:staticcheck // Keystone is a name
	}
	system := *c
	system.provider = provider
	return &system, nil
}

// flavorAccess reads which projects may use each private flavor.
func (r *reader) flavorAccess(ctx context.Context) error {
	private := slices.DeleteFunc(slices.Clone(r.set.Flavors), func(f *records.Flavor) bool { return !f.Private })
	err := forEach(ctx, r.login.Parallel, private, func(ctx context.Context, flavor *records.Flavor) error {
		projects := []string{}
		err := list(ctx, r.compute.at(computeGroups), "flavors/"+url.PathEscape(flavor.ID)+"/os-flavor-access", "flavor_access",
			func(access *struct{ TenantID string }) error {
				projects = append(projects, access.TenantID)
				return nil
			})
		if err == nil {
			flavor.Access = &projects
		} else if status(err) == http.StatusNotFound { // it was deleted meanwhile
			return nil
		}
		return err
	})
	if err != nil {
		r.set.Warnf("it is not known which projects may use the private flavors: %v", err)
	}
	return ctx.Err()
}
