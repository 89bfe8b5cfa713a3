package rules

import (
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// FlavorAccess is the limit of a guest whose project may not use its flavor.
const FlavorAccess = "flavor_access"

// addAPITests binds the rules by which the API refuses a boot. They come first in the shape.
func (b *binding) addAPITests(shape *state.Shape) error {
	if b.state.Quotas == nil || b.move.Kind != "" {
		return nil
	}
	if err := shareAs(b.Set, "project", b.Project, func() [1]error { return [1]error{b.checkProject()} })[0]; err != nil {
		return err
	}
	err := b.addTests(shape, b.api, nil)
	shape.API = slices.Clone(shape.Tests)
	return err
}

func (b *binding) checkProject() error {
	warning, err := b.state.Quotas.Check(b.Project)
	if warning != "" {
		b.WarnOf("project", b.Project, "%s", warning)
	}
	return err
}

func bindFlavorAccess(b *binding) (state.Check, error) {
	flavor, project := b.Flavor, b.Project
	if !flavor.Private || !b.state.Cloud.IsProject(project) {
		return nil, nil
	}
	if flavor.Projects == nil {
		b.WarnOf("flavor", flavor.Name, "private, and the inventory does not say to which projects; import `openstack flavor show NAME -f json` too")
	}
	if flavor.Admits(project) {
		return nil, nil
	}
	why := because("give the project access to the flavor", "%s is private to %s, and project %s may not use it", flavor.Name, diag.Few(flavor.Projects, 3), project)
	if len(flavor.Projects) == 0 {
		why = because("give the project access to the flavor", "%s is private, and no project may use it", flavor.Name)
	}
	return newFactCheck(b.state, noHost, why), nil
}

func eachQuota(b *binding) []rule {
	return slices.DeleteFunc(accountRules(b), func(r rule) bool { return r.account.Quota == nil })
}

// quotaReason gives a quota's figures as they are now.
func quotaReason(account *state.CloudAccount, spec *inventory.Spec) state.Reason {
	now := *account.Quota
	now.Used = int64(account.Used())
	return state.Reason{Resource: account.Unit, Wanted: account.Draw(spec, nil), Free: max(0, now.Limit-now.Used), Detail: now.String(), Fix: account.Fix}
}
