package outage

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Growth adds load in steps, which are numbered from 1. It says why a step cannot
// be made; that step may be left half done.
type Growth func(step int) *Failure

// Grown is how far a growth could go.
type Grown struct {
	Steps int
	// Next is why one more step is too many; nil if all the steps were made.
	Next *Failure
	// Already says that Next holds before the first step.
	Already bool
	Check   Check // of the state after Steps
}

// strides is how many times Grow checks on its way to the expected end. It must make the last stride's steps twice.
const strides = 24

// Grow makes as many steps, up to most, as leave every loss survived, and keeps them. expected is about where the growth ends.
//
// A few losses decide, so it goes by those, and checks the others only where it stops. One that fails there
// joins the few, and the search goes back. More guests never make a loss easier to survive.
func (c *Checker) Grow(most, expected int, grow Growth) (Grown, error) {
	first, err := c.Check()
	if err != nil || first.Failure != nil {
		return Grown{Next: first.Failure, Already: true, Check: first}, err
	}
	return c.GrowFrom(first, most, expected, grow)
}

// GrowFrom is Grow for a state whose Check is known to pass.
func (c *Checker) GrowFrom(first Check, most, expected int, grow Growth) (_ Grown, err error) {
	g := &growing{Checker: c, grow: grow, most: most, stride: expected/strides + 1}
	defer func() {
		for range g.stops {
			c.engine.Keep()
		}
	}()
	for {
		if err := g.advance(); err != nil {
			return g.Grown, err
		}
		if g.Steps == 0 {
			g.Grown.Check = first
			return g.Grown, c.updateUnprotected()
		}
		if g.Grown.Check, err = c.Check(); err != nil || g.Grown.Check.Failure == nil {
			return g.Grown, err
		}
		if err := g.retreat(g.Grown.Check.Failure); err != nil {
			return g.Grown, err
		}
	}
}

// Further estimates how many more steps, up to most, could follow a Grow. It goes by the losses that decided there, and keeps no step.
func (c *Checker) Further(most int, grow Growth) (steps int, err error) {
	defer func(unprotected map[state.GuestID]exemption) { c.unprotected = unprotected }(c.unprotected)
	g := &growing{Checker: c, grow: grow, most: most, stride: most/strides + 1}
	err = g.advance()
	for _, stop := range slices.Backward(g.stops) {
		c.engine.Rollback(stop.mark)
	}
	return g.Steps, err
}

// growing is one call of Grow. Next is why most+1 steps fail.
type growing struct {
	*Checker
	Grown
	grow         Growth
	most, stride int
	stops        []stop // an open mark for each stride that stands
}

type stop struct {
	mark  migration.Mark
	steps int // made before it
}

// advance goes on in strides until one fails, and then halves the range.
func (g *growing) advance() (err error) {
	for g.Steps < g.most && err == nil {
		if g.Next != nil {
			g.stride = (g.most - g.Steps + 1) / 2
		}
		g.stops = append(g.stops, stop{g.engine.Mark(), g.Steps})
		var failure *Failure
		for target := min(g.Steps+g.stride, g.most); g.Steps < target && failure == nil; {
			g.Steps++
			failure = g.grow(g.Steps)
		}
		if failure == nil {
			failure, err = g.checkSuspects()
		}
		if failure != nil {
			g.takeBack(failure)
		}
	}
	return err
}

// retreat takes strides back until the suspects are survived again.
func (g *growing) retreat(failure *Failure) (err error) {
	for failure != nil && g.Steps > 0 && err == nil {
		g.takeBack(failure)
		failure, err = g.checkSuspects()
	}
	return err
}

func (g *growing) takeBack(failure *Failure) {
	last := g.stops[len(g.stops)-1]
	g.engine.Rollback(last.mark)
	g.stops, g.Next, g.most, g.Steps = g.stops[:len(g.stops)-1], failure, g.Steps-1, last.steps
}

// mostSuspects bounds the losses that checkSuspects tries. The one that has not failed for the longest goes.
const mostSuspects = 8

// suspect puts a loss first among those that checkSuspects tries.
func (c *Checker) suspect(domains []*Domain) {
	key := lossKey(domains)
	others := slices.DeleteFunc(c.suspects, func(other []*Domain) bool { return lossKey(other) == key })
	c.suspects = slices.Insert(others[:min(len(others), mostSuspects-1)], 0, domains)
}

// Guests is how many the cloud has.
func (c *Checker) Guests() int { return len(c.engine.Guests) }

// CheckLikeliest is Check for Ceph and a few losses that are picked with no look at the rules: those of the most
// RAM, the most vCPUs, the largest guest and the largest hosts. Among thousands of unlike guests it costs far less than CheckWorst.
func (c *Checker) CheckLikeliest() (Check, error) {
	if c.losses > 1 || c.Purchase == nil {
		return c.CheckWorst()
	}
	ram, vcpus := state.StandardIndex(inventory.MemoryMB), state.StandardIndex(inventory.VCPU)
	var most [4]int64
	var worst [4]*Domain
	for _, domain := range c.Domains() {
		var own [4]int64
		for _, h := range domain.Hosts {
			own[0], own[1], own[2] = own[0]+h.Standard[ram].Used, own[1]+h.Standard[vcpus].Used, own[2]+h.Standard[ram].Capacity
			for _, id := range h.Guests {
				own[3] = max(own[3], c.engine.Guests[id].Flavor.RAMMB)
			}
		}
		for i := range own {
			if own[i] > most[i] && c.losses > 0 {
				most[i], worst[i] = own[i], domain
			}
		}
	}
	for _, domain := range worst {
		if domain != nil {
			c.suspect([]*Domain{domain})
		}
	}
	c.cephFailed = true // so that Ceph is asked
	failure, err := c.checkSuspects()
	return Check{Failure: failure}, err
}

// checkSuspects is Check for the losses that earlier checks found the worst. Its cost does not follow the number of guests.
func (c *Checker) checkSuspects() (*Failure, error) {
	defer c.engine.Rollback(c.engine.Mark())
	if c.Purchase != nil {
		if err := c.findUnprotected(slices.Concat(c.suspects...)); err != nil {
			return nil, err
		}
	}
	if check, err := c.evacuateDown(); err != nil || check.Failure != nil {
		return check.Failure, err
	}
	if c.recount(); c.cephFailed {
		if failure, _ := c.checkCeph(); failure != nil {
			return failure, nil
		}
	}
	for _, domains := range c.suspects {
		m, err := c.marginOf(HostsOf(domains))
		if err != nil {
			return nil, err
		}
		if failure, err := c.failureOf(domains, m); failure != nil || err != nil {
			return failure, err
		}
	}
	return nil, c.ctx.Err()
}
