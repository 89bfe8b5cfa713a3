package plan

import (
	"cmp"
	"slices"
	"sort"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// bounds are what arithmetic asks of an order, so that most need no trial.
type bounds struct {
	all    []bound
	prices []float64 // by kind
	losses int
	// lostShare is the least part of the new nodes that the worst loss takes.
	lostShare float64
	// dataGB is the least that the workload adds to each pool.
	dataGB     []float64
	sureOfData bool // it adds just that, wherever it boots
}

// bound says that the new nodes must bring so much of something, such as RAM.
type bound struct {
	each      []float64 // by kind
	wanted    float64   // beyond what the present hosts have
	demand    float64   // of which a margin is a share; 0 for a count that takes none
	afterLoss bool
	ceph      bool
	guess     bool  // it guides a search, and rules nothing out
	largest   []int // the kinds, by each
}

const slack = 1e-6 // for rounding

func (b *bounds) add(one bound) {
	for kind := range one.each {
		one.largest = append(one.largest, kind)
	}
	slices.SortStableFunc(one.largest, func(x, y int) int { return cmp.Compare(one.each[y], one.each[x]) })
	b.all = append(b.all, one)
}

// brings never falls with more nodes.
func (b *bounds) brings(one *bound, nodes counts) float64 {
	var sum, lost float64
	losses := b.losses
	for _, kind := range one.largest {
		n := min(losses, nodes[kind])
		sum, lost, losses = sum+float64(float64(nodes[kind])*one.each[kind]), lost+float64(float64(n)*one.each[kind]), losses-n
	}
	if !one.afterLoss {
		return sum
	}
	return sum - max(lost, float64(sum*b.lostShare))
}

// sure are the bounds that no order passes without.
func (b *bounds) sure() *bounds {
	sure := *b
	sure.all = slices.DeleteFunc(slices.Clone(b.all), func(one bound) bool { return one.guess || one.wanted <= slack })
	return &sure
}

func (b *bounds) allow(nodes counts) bool {
	for i := range b.all {
		if one := &b.all[i]; b.brings(one, nodes) < one.wanted-slack {
			return false
		}
	}
	return true
}

// fewest is for one kind of node. It is 0 if no number will do, so that a small trial says why.
func (b *bounds) fewest() int {
	sure := b.sure()
	return sort.Search(MostNodes+1, func(n int) bool { return sure.allow(counts{n}) }) % (MostNodes + 1)
}

func (z *sizer) boundsOf(x *expansion, fits []fit) *bounds {
	b := &bounds{losses: x.Losses}
	var hosts []*inventory.Host
	var sites []string
	for kind, node := range x.nodes {
		b.prices, sites = append(b.prices, node.Price), append(sites, x.sites[kind].racks...)
		if !node.StorageOnly() {
			hosts = append(hosts, node)
		}
	}
	if slices.Sort(sites); x.Domain == scheduler.ByRack {
		b.lostShare = min(1, float64(x.Losses)/float64(len(slices.Compact(sites))))
	}
	for _, h := range x.cloud.Hosts {
		if h.Usable() {
			hosts = append(hosts, h)
		}
	}
	b.addForGuests(x, fits, slices.Repeat([]bool{true}, len(x.nodes)), z.Headroom)
	for _, able := range limitedChoices(x, fits) {
		b.addForGuests(x, fits, able, 0)
	}
	b.dataGB, b.sureOfData = z.leastDataGB(x.today, hosts)
	if z.buysOSDs || len(x.cloud.CephCluster().OSDs) > 0 {
		b.addForCeph(x)
	}
	return b
}

// limitedChoices are the sets of kinds that alone are large enough for some guest.
func limitedChoices(x *expansion, fits []fit) (sets [][]bool) {
	for _, f := range fits {
		limited := false
		for kind, able := range f.nodes {
			limited = limited || !able && !x.nodes[kind].StorageOnly()
		}
		if limited && !slices.ContainsFunc(sets, func(set []bool) bool { return slices.Equal(set, f.nodes) }) {
			sets = append(sets, f.nodes)
		}
	}
	return sets
}

// roomOn is what a host has free of a resource class, short of the headroom.
func roomOn(h *state.Host, class string, headroom float64) (room float64) {
	for _, account := range h.Accounts {
		if account.Class == class && h.Usable() {
			room += max(0, float64(account.Capacity-account.Used)-float64(headroom*float64(account.Capacity)))
		}
	}
	return room
}

// addForGuests adds the RAM and the vCPUs of the guests that no other kinds are large enough for.
func (b *bounds) addForGuests(x *expansion, fits []fit, able []bool, headroom float64) {
	fits = slices.DeleteFunc(slices.Clone(fits), func(f fit) bool {
		for kind := range able {
			if f.nodes[kind] && !able[kind] {
				return true
			}
		}
		return false
	})
	var present []*state.Host
	for _, h := range x.today.Hosts {
		if slices.ContainsFunc(fits, func(f fit) bool { return f.fitsOn(h) }) || headroom > 0 {
			present = append(present, h)
		}
	}
	for _, class := range []string{inventory.MemoryMB, inventory.VCPU} {
		var all, restarting float64
		for _, f := range fits {
			each := float64(f.shape.Total[class])
			if all += float64(float64(f.Count) * each); f.mustRestart {
				restarting += float64(float64(f.Count) * each)
			}
		}
		one := bound{each: make([]float64, len(able)), demand: all}
		for kind := range able {
			if able[kind] {
				one.each[kind] = roomOn(x.enlarged.newHosts(kind)[0], class, headroom)
			}
		}
		var has float64
		for _, h := range present {
			has += roomOn(h, class, headroom)
		}
		for _, h := range x.today.Hosts { // a cloud may lack its reserve with no workload at all
			one.demand += float64(h.Standard[state.StandardIndex(class)].Used)
		}
		if one.wanted = all - has; restarting < all && headroom == 0 {
			b.add(one)
		}
		one.wanted, one.afterLoss = restarting-has, true
		b.add(one)
	}
}

// mustRestart reports that such a new guest is sure to need room after a loss. It errs towards no.
func (x *expansion) mustRestart(f *fit, enlarged []*outage.Domain) bool {
	if f.shape.LossAccepted || f.shape.TPM || f.shape.Hardware != nil || len(f.Flavor.ExtraSpecs) > 0 || f.Hints != nil ||
		f.Group != nil && f.Group.Policy == inventory.Affinity {
		return false
	}
	domains, present := 0, len(x.cloud.Hosts)
	for _, domain := range enlarged {
		if slices.ContainsFunc(domain.Hosts, func(h *state.Host) bool { return h.Index >= present && f.shape.Admits(h) }) {
			domains++
		}
	}
	return domains > x.Losses
}

// addForCeph adds the raw space and the hosts that the guests' pools need, in all and of each device class.
func (b *bounds) addForCeph(x *expansion) {
	cluster, storedGB := x.cloud.CephCluster(), x.today.StoredGB()
	classes := []string{""}
	for _, pool := range cluster.Pools {
		if !slices.Contains(classes, pool.Class) {
			classes = append(classes, pool.Class)
		}
	}
	for _, class := range classes {
		space, hosts := offeredOSDs(x, cluster, class)
		for p := range cluster.Pools {
			pool, gb := &cluster.Pools[p], storedGB[p]+b.dataGB[p]
			if !x.cloud.Ceph.Pools[p].HoldsGuests() || class != "" && pool.Class != class || gb <= 0 {
				continue
			}
			space.demand, space.guess = space.demand+float64(gb*pool.Overhead()), space.guess || pool.MaxAvailGB != nil
			if !pool.PerOSD && pool.PerDomain <= 1 {
				hosts.demand = max(hosts.demand, float64(pool.Width()))
			}
		}
		has := -space.wanted
		space.wanted = space.demand/cluster.Ratios.Nearfull - has
		b.add(space)
		if x.heal == HealAlways && len(x.neverHeal) == 0 {
			space.wanted, space.afterLoss, hosts.afterLoss = space.demand/cluster.Ratios.Backfillfull-has, true, x.Domain == scheduler.ByHost
			b.add(space)
		}
		hosts.wanted, hosts.demand = hosts.wanted+hosts.demand, 0
		b.add(hosts)
	}
}

// offeredOSDs gives the raw space and the hosts with OSDs of a class that each kind brings. Each wants less than nothing: what there is.
func offeredOSDs(x *expansion, cluster *ceph.Cluster, class string) (space, hosts bound) {
	// Measured use may be less than the data, and a rule may do with fewer hosts than copies.
	mapped := cluster.Crush != nil || slices.ContainsFunc(cluster.OSDs, func(o ceph.OSD) bool { return !o.Planned })
	space, hosts = bound{ceph: true, guess: mapped}, bound{ceph: true, guess: mapped}
	counts := func(own string) bool { return class == "" || own == "" || own == class }
	present := map[string]bool{}
	for _, osd := range cluster.OSDs {
		if counts(osd.Class) {
			space.wanted, space.guess, present[osd.Host] = space.wanted-osd.SizeGB, space.guess || osd.SizeGB == 0, true
		}
	}
	hosts.wanted = -float64(len(present))
	for _, node := range x.nodes {
		var gb, has float64
		for _, disks := range node.Disks {
			if counts(disks.Class) && disks.Count > 0 {
				gb, has, space.guess = gb+float64(float64(disks.Count)*disks.SizeGB), 1, space.guess || disks.SizeGB == 0
			}
		}
		space.each, hosts.each = append(space.each, gb), append(hosts.each, has)
	}
	return space, hosts
}

func (b *bounds) price(nodes counts) (sum float64) {
	for kind, n := range nodes {
		sum += float64(float64(n) * b.prices[kind])
	}
	return sum
}
