package inventory

import (
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
)

// Account is a limit that is not on a host, such as a Ceph pool's space or a project's quota.
type Account struct {
	Name    string // in a sentence, such as "Ceph's space"
	Heading string // in a table, with the unit, such as "Ceph, GiB"
	Limit   string // what an answer gives as limited_by; several accounts may share it
	About   string // its line in the list of rules

	// Capacity is what it holds while the other accounts stay as they are. It is
	// infinite where it is not known, and the account then limits nothing.
	Capacity float64
	// Bounds are the limits that it is under, alone or with other accounts. If it is nil, Capacity is the only one.
	Bounds []*Bound
	// Measured is what is used now. If it is nil, that is what the cloud's instances draw.
	Measured *float64
	// Pool names the Ceph pool that it is, if it is one. Data can be added to those without a guest.
	Pool string
	// Quota is set if it is one.
	Quota *Quota
	// NoGuests marks a pool that only holds what is not a guest's, such as images or backups.
	NoGuests bool

	// AppliesTo reports whether such a guest draws on a pool on any host.
	AppliesTo func(*Spec) bool
	// Draw is what such a guest takes on a host. The host is nil for an instance that is on none.
	Draw func(*Spec, *Host) int64

	Unit     string // what the amounts count, such as "GiB in Ceph"
	Left     string // a format that says what is free: "the pool has %d left"
	Exceeded string // a format that compares use with capacity: "it would hold %.0f of %.0f"
	Fix      string // what makes room

	// Notes say why the capacity is unknown, 0 or less than it seems.
	Notes []string
	// Incomplete says that the inventory gives a part of the capacity, so it was meant to limit.
	Incomplete bool
}

// Bound is a linear limit on the pools, such as the space on one OSD: the sum of each one's use x PerGB stays within CapacityGB.
type Bound struct {
	ceph.Limit
	Fill        *ceph.OSDFill // of its OSD, if it has one, while FreeAtFirst is left
	FreeAtFirst float64
	Estimated   bool   // and not from Ceph's own maps
	Clause      string // ends a sentence about what is left, as in "before osd.7 (ssd, on hci-2) is nearfull"
	Fix         string // if not the account's
}

// Limits reports whether the capacity is known.
func (a *Account) Limits() bool { return !math.IsInf(a.Capacity, 1) }

// Accounts lists the pools' accounts, in order; even a cloud without OSDs has one. QuotaUsage gives those of the quotas.
func (c *Cloud) Accounts() []Account {
	spaces, stored := c.cephModel().space(), c.StoredByPool()
	room := spaces.with(stored)
	bounds := c.cephBounds(spaces, room)
	accounts := make([]Account, len(stored))
	for p := range accounts {
		a := c.poolAccount(p)
		a.Capacity, a.Measured = spaces.capacityGB(room, p, c.Ceph.source.given.Ratios.Nearfull), &stored[p]
		a.Bounds = slices.DeleteFunc(slices.Clone(bounds), func(b *Bound) bool { return b.PerGB[p] == 0 })
		a.Notes, a.Incomplete = spaces.notes, spaces.incomplete
		accounts[p] = a
	}
	return accounts
}

func (c *Cloud) cephBounds(spaces *poolSpaces, room *ceph.Room) (bounds []*Bound) {
	varies := make([]bool, len(c.Ceph.Pools))
	for p := range varies {
		if varies[p] = c.Ceph.Pools[p].HoldsGuests() || c.Ceph.Pools[p].Grows; spaces.none[p] {
			bounds = append(bounds, &Bound{Limit: ceph.Limit{PerGB: make([]float64, len(varies))}, Clause: limitClause("", nil)})
			bounds[len(bounds)-1].PerGB[p] = 1
		}
	}
	if room == nil {
		return bounds
	}
	estimated := room.Layout.Estimated() != ""
	for _, limit := range room.Limits(c.Ceph.source.given.Ratios.Nearfull, varies) {
		bound := &Bound{Limit: limit, FreeAtFirst: limit.Free(room.StoredGB), Estimated: estimated && limit.Kind != ceph.ByQuota}
		switch limit.Kind {
		case ceph.ByOSD:
			bound.Fill = new(room.OSD(limit.OSD))
		case ceph.ByQuota:
			bound.Fix = "raise the pool's quota or delete data"
		}
		bound.Clause, bounds = limitClause(limit.Kind, bound.Fill), append(bounds, bound)
	}
	return bounds
}

func (c *Cloud) poolAccount(p int) Account {
	pool := &c.Ceph.Pools[p]
	ephemeral, volumes := slices.Contains(pool.Use, UseEphemeral), p == c.Ceph.VolumesPool
	draw := func(guest *Spec, ownDisks bool) (gb int64) {
		if volumes {
			gb = guest.CephGB(false)
		}
		if ownDisks {
			gb += guest.NovaDiskGB()
		}
		return gb
	}
	subject := func(only string) string { return strings.ReplaceAll(c.Ceph.poolName(p, only), "%", "%%") }
	return Account{
		Name: "Ceph's space", Heading: c.Ceph.poolName(p, "Ceph") + ", GiB", Limit: "ceph", About: "the room in Ceph's pools, until an OSD is nearfull",
		Pool: pool.Name, NoGuests: !pool.HoldsGuests(),
		AppliesTo: func(guest *Spec) bool { return draw(guest, ephemeral) > 0 },
		Draw:      func(guest *Spec, h *Host) int64 { return draw(guest, h != nil && h.OnCeph && h.CephPool == p) },

		Unit:     "GiB in Ceph",
		Left:     subject("the pool") + " has %d left",
		Exceeded: subject("Ceph") + " would store %.0f GiB and holds %.0f GiB",
		Fix:      "add OSDs or delete data",
	}
}
