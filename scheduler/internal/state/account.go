package state

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
)

// CloudAccount is the usage of a limit that is not on a host. It follows the guests.
type CloudAccount struct {
	inventory.Account
	// drawn is kept apart from other, since sums of fractions would not cancel exactly in a rollback.
	drawn  int64
	other  float64
	bounds []*Bound
}

// Bound is a linear limit on some accounts. Pools that share an OSD share its bound, so what one takes shrinks the others.
type Bound struct {
	*inventory.Bound
	Terms []Term
}

// Term is an account, and how much of a bound each of its units takes.
type Term struct {
	*CloudAccount
	Weight float64
}

// rounding keeps 0.85 x 14000 from being 11899.99.
const rounding = 1e-6

// joinAccounts puts each account under its bounds.
func (s *State) joinAccounts() {
	shared := map[*inventory.Bound]*Bound{}
	for i, account := range s.Accounts {
		if account.Bounds == nil && account.Limits() {
			account.standAlone()
		}
		for _, b := range account.Bounds {
			if shared[b] == nil {
				shared[b] = &Bound{Bound: b}
			}
			shared[b].Terms, account.bounds = append(shared[b].Terms, Term{account, b.PerGB[i]}), append(account.bounds, shared[b])
		}
	}
}

// standAlone makes the account's capacity its only bound.
func (a *CloudAccount) standAlone() {
	a.bounds = []*Bound{{&inventory.Bound{Limit: ceph.Limit{CapacityGB: a.Capacity}}, []Term{{a, 1}}}}
}

// Bounds lists those of all the pools, each once.
func (s *State) Bounds() (bounds []*Bound) {
	for _, account := range s.Accounts {
		for _, b := range account.bounds {
			if b.Terms[0].CloudAccount == account {
				bounds = append(bounds, b)
			}
		}
	}
	return bounds
}

// Free is what is left of the bound. It is negative past it.
func (b *Bound) Free() float64 {
	free := b.CapacityGB
	for _, term := range b.Terms {
		free -= float64(term.Weight * term.Used())
	}
	return free
}

// Draw is what a guest takes of the bound on a host, through all its accounts.
func (b *Bound) Draw(spec *inventory.Spec, h *inventory.Host) (sum float64) {
	for _, term := range b.Terms {
		if !term.NoGuests {
			sum += float64(term.Weight * float64(term.Draw(spec, h)))
		}
	}
	return sum
}

// Used is what the guests draw and what is used besides.
func (a *CloudAccount) Used() float64 { return a.other + float64(a.drawn) }

// tightest is the bound that has room for the fewest of something, and that number. It is nil if there is none.
func (a *CloudAccount) tightest(each func(*Bound) float64) (tightest *Bound, room float64) {
	room = math.Inf(1)
	for _, b := range a.bounds {
		if n := b.Free() / each(b); n < room-rounding/2 { // of equal ones, an OSD's comes first and says the most
			tightest, room = b, n
		}
	}
	return tightest, room
}

func (a *CloudAccount) weightIn(b *Bound) float64 {
	return b.Terms[slices.IndexFunc(b.Terms, func(t Term) bool { return t.CloudAccount == a })].Weight
}

// Tightest is the bound that the account reaches first if it alone grows. It is nil if the account limits nothing.
func (a *CloudAccount) Tightest() *Bound {
	bound, _ := a.tightest(a.weightIn)
	return bound
}

// OSD is the bound's OSD, as full as it is now. It is nil for a bound that is on none.
func (b *Bound) OSD() *ceph.OSDFill {
	if b == nil || b.Fill == nil {
		return nil
	}
	fill := *b.Fill
	if grown := b.FreeAtFirst - b.Free(); math.Abs(grown) > rounding {
		fill.UsedGB, fill.Measured = fill.UsedGB+grown, false
		fill.Fill = fill.UsedGB / fill.SizeGB
	}
	return &fill
}

// Holds is the most that the account can hold beside what the others hold now.
func (a *CloudAccount) Holds() float64 {
	_, room := a.tightest(a.weightIn)
	return max(0, a.Used()+room)
}

// Room is how many more such guests on this host the account has room for, with
// what they draw on others under the same bounds, and the bound that ends it.
func (a *CloudAccount) Room(spec *inventory.Spec, h *inventory.Host) (int, *Bound) {
	if a.Draw(spec, h) == 0 {
		return Unlimited, nil
	}
	bound, room := a.tightest(func(b *Bound) float64 { return b.Draw(spec, h) })
	return int(min(max(0, room+rounding), Unlimited-1)), bound
}

// Why gives the figures behind Room, in the account's own unit.
func (a *CloudAccount) Why(spec *inventory.Spec, h *inventory.Host) Reason {
	reason := Reason{Resource: a.Unit, Wanted: a.Draw(spec, h), Fix: a.Fix}
	room, bound := a.Room(spec, h)
	each := func(b *Bound) float64 { return b.Draw(spec, h) / float64(reason.Wanted) }
	if bound == nil {
		each = a.weightIn
	}
	_, free := a.tightest(each)
	if reason.Free = int64(min(max(0, free+rounding), UnlimitedDisk)); room == 0 {
		reason.Detail, reason.Fix = bound.ending(fmt.Sprintf(a.Left, reason.Free)), cmp.Or(bound.Fix, a.Fix)
		if each(bound) > a.weightIn(bound)*(1+rounding) {
			reason.Detail += ", beside the guest's other disks"
		}
	}
	return reason
}

func (b *Bound) ending(sentence string) string { return strings.TrimSpace(sentence + " " + b.Clause) }

// Overfull says in words that more is used than the account holds. It is empty if that
// is not so. Of the accounts under one bound, the one that takes the most answers for it.
func (a *CloudAccount) Overfull() string {
	bound, room := a.tightest(a.weightIn)
	if room >= -rounding {
		return ""
	}
	largest := slices.MaxFunc(bound.Terms, func(a, b Term) int { return cmp.Compare(a.Weight*a.Used(), b.Weight*b.Used()) })
	return bound.ending(fmt.Sprintf(largest.Exceeded, largest.Used(), largest.Holds()))
}

// Storage is all of Ceph's pools as one. Data that comes without a guest goes to the pool of volumes, which it embeds.
type Storage struct {
	*CloudAccount
	Pools []*CloudAccount // in the cloud's order
}

// Storage gives the accounts that hold data.
func (s *State) Storage() Storage {
	return Storage{s.Accounts[s.Cloud.Ceph.VolumesPool], s.Accounts[:len(s.Cloud.Ceph.Pools)]}
}

// Used is the data in all pools.
func (s Storage) Used() (sum float64) {
	for _, pool := range s.Pools {
		sum += pool.Used()
	}
	return sum
}

// Draw is what a guest on this host takes in all pools.
func (Storage) Draw(spec *inventory.Spec, h *inventory.Host) int64 { return spec.CephGB(h.OnCeph) }

// StoredGB is the data in each pool.
func (s *State) StoredGB() []float64 {
	stored := make([]float64, len(s.Cloud.Ceph.Pools))
	for p := range stored {
		stored[p] = s.Accounts[p].Used()
	}
	return stored
}

// SetUsed changes the data in all pools together, through the pool of volumes. A rollback undoes it.
func (s *State) SetUsed(storage Storage, used float64) {
	s.setUsed(storage.CloudAccount, used-(storage.Used()-storage.CloudAccount.Used()))
}

// GrowPools puts in each pool what it held before and its share of more, in proportion to that. A rollback undoes it.
func (s *State) GrowPools(before []float64, moreGB float64) {
	var total float64
	for _, gb := range before {
		total += gb
	}
	for p, gb := range before {
		s.setUsed(s.Accounts[p], gb+moreGB*(gb/max(total, rounding)))
	}
}

// Store adds data to one pool. A rollback undoes it.
func (s *State) Store(pool int, gb float64) { s.setUsed(s.Accounts[pool], s.Accounts[pool].Used()+gb) }

func (s *State) setUsed(a *CloudAccount, used float64) {
	before := a.other
	s.onRollback(func() { a.other = before })
	a.other = used - float64(a.drawn)
}

// chargeAccounts draws on each of a guest's accounts, or with sign -1 refunds it.
func (r *Request) chargeAccounts(h *inventory.Host, sign int64) {
	for _, a := range r.Accounts {
		a.drawn += sign * a.Draw(r.Spec, h)
	}
}
