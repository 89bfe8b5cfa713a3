package state

import "github.com/novacalc/novacalc/inventory"

// EnforceQuotas holds new guests to their projects' quotas and flavors. Call it before the first Request.
func (s *State) EnforceQuotas() {
	s.Quotas, s.quotaAccounts = s.Cloud.QuotaUsage(), map[inventory.Quota]*CloudAccount{}
}

// quotasOf opens a quota's account when a new guest first needs it, so that thousands of other projects cost nothing.
func (s *State) quotasOf(spec *inventory.Spec) (accounts []*CloudAccount) {
	if s.Quotas == nil {
		return nil
	}
	for _, quota := range s.Quotas.Binding(spec) {
		if s.quotaAccounts[quota] == nil {
			account := &CloudAccount{Account: s.Quotas.Account(quota), other: float64(quota.Used)}
			account.standAlone()
			s.quotaAccounts[quota] = account
		}
		accounts = append(accounts, s.quotaAccounts[quota])
	}
	return accounts
}
