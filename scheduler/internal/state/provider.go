package state

import (
	"maps"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

var standardClasses = [...]string{inventory.VCPU, inventory.PCPU, inventory.MemoryMB, inventory.DiskGB}

// StandardIndex is a class's index in Host.Standard, or -1.
func StandardIndex(class string) int { return slices.Index(standardClasses[:], class) }

// UnlimitedDisk is the capacity of the disk of a host whose disk_gb is not given.
const UnlimitedDisk = math.MaxInt64 / 2

// Provider is a Placement resource provider.
type Provider struct {
	Name    string
	Traits  []string // sorted
	Sharers []*Host  // of a shared pool; else nil
}

// Has reports whether the provider has the trait.
func (p *Provider) Has(trait string) bool {
	_, found := slices.BinarySearch(p.Traits, trait)
	return found
}

// Account is a provider's inventory of one resource class, with its usage.
type Account struct {
	Capacity int64
	Used     int64
	MaxUnit  int64 // the most that one guest may take
	Class    string
	Provider *Provider
}

// Free is what is left; never negative, although a provider can be overfull.
func (a *Account) Free() int64 { return max(0, a.Capacity-a.Used) }

// Room is how many times the amount can still be drawn.
func (a *Account) Room(amount int64) int {
	if amount > a.MaxUnit {
		return 0
	}
	return int(min(a.Free()/amount, Unlimited))
}

func (h *Host) openAccounts(traits []string) {
	root := &Provider{Name: h.Name, Traits: traits}
	h.Sources = []*Provider{root}
	own := func(class string) Account {
		facts := h.Stock(class)
		return Account{Capacity: facts.Capacity(), MaxUnit: facts.Total, Class: class, Provider: root}
	}
	h.Accounts = make([]*Account, 0, len(standardClasses)+len(h.Resources))
	for i, class := range standardClasses {
		h.Standard[i] = own(class)
		h.Accounts = append(h.Accounts, &h.Standard[i])
	}
	if !h.HasDisk {
		disk := &h.Standard[StandardIndex(inventory.DiskGB)]
		disk.Capacity, disk.MaxUnit = UnlimitedDisk, UnlimitedDisk
	}
	for _, class := range slices.Sorted(maps.Keys(h.Resources)) {
		if StandardIndex(class) < 0 {
			h.Accounts = append(h.Accounts, new(own(class)))
		}
	}
	for i := range h.Providers {
		h.attach(openProvider(&h.Providers[i]))
	}
	chargeOtherUsage(h.Accounts, h.OtherUsage)
}

func openProvider(facts *inventory.Provider) (*Provider, []*Account) {
	provider := &Provider{Name: facts.Name, Traits: slices.Sorted(slices.Values(facts.Traits))}
	var accounts []*Account
	for _, class := range slices.Sorted(maps.Keys(facts.Resources)) {
		capacity := facts.Resources[class]
		accounts = append(accounts, &Account{Capacity: capacity, MaxUnit: capacity, Class: class, Provider: provider})
	}
	return provider, accounts
}

func (h *Host) attach(provider *Provider, accounts []*Account) {
	h.Sources = append(h.Sources, provider)
	h.Accounts = append(h.Accounts, accounts...)
}

func (s *State) openPools() {
	if len(s.Cloud.Pools) == 0 {
		return
	}
	byName := make(map[string]*Host, len(s.Hosts))
	for _, h := range s.Hosts {
		byName[h.Name] = h
	}
	for _, pool := range s.Cloud.Pools {
		provider, accounts := openProvider(&pool.Provider)
		chargeOtherUsage(accounts, pool.OtherUsage)
		for _, name := range pool.Hosts {
			h := byName[name]
			if h == nil { // a template
				continue
			}
			provider.Sharers = append(provider.Sharers, h)
			h.attach(provider, accounts)
			if !h.HasDisk && pool.Resources[inventory.DiskGB] > 0 {
				disk := &h.Standard[StandardIndex(inventory.DiskGB)]
				disk.Capacity, disk.MaxUnit = 0, 0 // the pool is the only disk it has
			}
		}
	}
}

// chargeOtherUsage fills the accounts of each class in turn; the last takes what is left over.
func chargeOtherUsage(accounts []*Account, usage map[string]int64) {
	for class, amount := range usage {
		var last *Account
		for _, account := range accounts {
			if account.Class == class && account.MaxUnit > 0 {
				part := min(amount, account.Free())
				account.Used, amount, last = account.Used+part, amount-part, account
			}
		}
		if last != nil {
			last.Used += amount
		}
	}
}
