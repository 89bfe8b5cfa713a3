package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
)

// grow adds to the options' requests the guests that the Rate brings by the Horizon, and gives the cloud with the data that it brings.
// As in Forecast, those guests are like the others but for groups and hints, and measured data grows by the rate, whatever their disks.
func (o *SizeOptions) grow(ctx context.Context, cloud *inventory.Cloud) (*inventory.Cloud, *SizeGrowth, error) {
	if o.Rate == 0 {
		return cloud, nil, nil
	}
	g := &SizeGrowth{Rate: o.Rate, Horizon: cmp.Or(o.Horizon, 12)}
	g.Factor = math.Pow(1+g.Rate, float64(g.Horizon))
	var running []inventory.Request
	for _, guest := range cloud.Instances {
		if guest.Host != inventory.NoHost {
			running = append(running, inventory.Request{Spec: *guest.Spec, Count: 1})
		}
	}
	more := g.Factor - 1
	if guests := float64(asWritten(o.Requests).guests()); !(guests+more*(guests+float64(len(running))) < engine.MaxTrialGuests && more < math.MaxInt32) {
		return nil, nil, fmt.Errorf("%g%% a month for %d months is past the limit of %d guests; the rate is that of a month, and 2%% a month is 27%% a year",
			100*g.Rate, g.Horizon, engine.MaxTrialGuests)
	}
	ofRunning, ofWorkload := copiesOf(running, more, "growth-of-cloud"), copiesOf(o.Requests, more, "growth")
	if err := o.generalize(ctx, cloud, ofRunning); err != nil {
		return nil, nil, err
	}
	g.Guests, g.DataGB = asWritten(ofRunning).guests()+asWritten(ofWorkload).guests(), more*o.DataGB
	o.Requests, o.DataGB = slices.Concat(o.Requests, ofWorkload, ofRunning), o.DataGB*g.Factor
	return o.growData(cloud, ofRunning, g), g, nil
}

// copiesOf gives a share more guests, rounded up. Each size gets its part of them, so that the copies are like the whole.
func copiesOf(requests []inventory.Request, share float64, name string) (copies []inventory.Request) {
	total := asWritten(requests).guests()
	share = math.Ceil(float64(total)*share-slack) / float64(max(1, total))
	bySize := func(a, b *inventory.Request) int { return cmp.Or(mostRAM(a, b), cmp.Compare(b.VolumeGB, a.VolumeGB)) }
	seen, made, index := 0, 0, map[inventory.Spec]int{}
	for _, b := range slices.Concat(likeRequests(requests, bySize)...) {
		seen += b.Count
		n, spec := int(math.Round(float64(seen)*share))-made, asNewGuest(b.Spec)
		if made += n; n == 0 {
			continue
		}
		if _, known := index[spec]; !known {
			index[spec], copies = len(copies), append(copies, inventory.Request{Spec: spec, Name: fmt.Sprintf("%s-%s-like%d", name, spec.Flavor.Name, len(copies)+1)})
		}
		copies[index[spec]].Count += n
	}
	return copies
}

// generalize makes ordinary guests of the copies that too few hosts can run, as Forecast does.
func (o *SizeOptions) generalize(ctx context.Context, cloud *inventory.Cloud, copies []inventory.Request) error {
	if len(copies) == 0 {
		return nil
	}
	enlarged := cloud.Emptied()
	for _, node := range nodesOrDefault(cloud, o.Nodes) {
		if len(o.Nodes) > 0 || node.Index < 0 || len(enlarged.Hosts) == len(cloud.Hosts) {
			enlarged = enlarged.WithAddedHosts(node, min(o.Losses, len(cloud.Hosts))+1)
		}
	}
	e, err := engine.New(enlarged, o.Scheduler)
	if err == nil {
		g := growth{kinds: copies}
		g.generalize(&trial{Engine: e}, o.Losses)
		o.warnings = g.warnings
	}
	return cmp.Or(err, ctx.Err())
}

// growData lets each pool's present data grow by the factor, of which the copies of the running guests bring a part, or more than all.
func (o *SizeOptions) growData(cloud *inventory.Cloud, copies []inventory.Request, g *SizeGrowth) *inventory.Cloud {
	host := new(inventory.Host)
	if i := slices.IndexFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.Usable() && h.OnCeph && h.CephPool == cloud.Ceph.MainPool }); i >= 0 {
		host = cloud.Hosts[i]
	}
	// Where the disks would take more, they are thin. That is known only if they go to the same pool on any host.
	takers := slices.Concat(cloud.Hosts, nodesOrDefault(cloud, o.Nodes))
	alike := !slices.ContainsFunc(takers, func(h *inventory.Host) bool {
		return !h.StorageOnly() && (h.OnCeph != host.OnCeph || h.OnCeph && h.CephPool != host.CephPool)
	})
	if !alike {
		host = new(inventory.Host)
	}
	accounts, grown := cloud.Accounts(), cloud
	o.unwrittenGB = map[string][]float64{}
	for p, storedGB := range cloud.StoredByPool() {
		var disksGB float64
		for _, r := range copies {
			disksGB += float64(r.Count) * float64(accounts[p].Draw(&r.Spec, host))
		}
		switch moreGB := (g.Factor-1)*storedGB - disksGB; {
		case cloud.Ceph.Pools[p].StoredGB == nil && len(cloud.AllHosts()) == len(cloud.Hosts): // the disks are all that it holds
		case moreGB >= 0:
			grown, g.DataGB = grown.WithMoreStored(p, moreGB), g.DataGB+moreGB
		default:
			for _, r := range copies {
				if o.unwrittenGB[r.Name] == nil {
					o.unwrittenGB[r.Name] = make([]float64, len(cloud.Ceph.Pools))
				}
				o.unwrittenGB[r.Name][p] = -moreGB / disksGB * float64(accounts[p].Draw(&r.Spec, host))
			}
		}
	}
	return grown
}
