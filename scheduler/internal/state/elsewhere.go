package state

import "github.com/novacalc/novacalc/inventory"

// countElsewhere notes what the guests that Cloud.Within left out mean for the others:
// they are members of server groups, and draw on sharing providers.
func (s *State) countElsewhere() error {
	for guest, h := range s.Cloud.Elsewhere() {
		if h != nil && guest.Group != nil && guest.Group.Policy == inventory.Affinity { // the other policies look only at one host
			s.Members(guest.Group).Elsewhere++
		}
	}
	if s.Cloud.Selectors() == nil || len(s.Cloud.Pools) == 0 {
		return nil
	}
	whole, err := New(s.Cloud.Whole())
	if err != nil {
		return err
	}
	used := map[[2]string]int64{}
	whole.eachSharedAccount(func(a *Account) { used[[2]string{a.Provider.Name, a.Class}] = a.Used })
	s.eachSharedAccount(func(a *Account) { a.Used = used[[2]string{a.Provider.Name, a.Class}] })
	return nil
}

func (s *State) eachSharedAccount(visit func(*Account)) {
	for _, h := range s.Hosts {
		for _, account := range h.Accounts {
			if account.Provider.Sharers != nil {
				visit(account)
			}
		}
	}
}
