package outage

import (
	"slices"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

// claims counts what margins have said.
type claims struct{ byNova, planned, partly int }

func TestWhatCountingProvesRealMovesConfirm(t *testing.T) {
	var seen claims
	for seed := range uint64(24) {
		cloud := []func(testing.TB, uint64, int) *inventory.Cloud{testcloud.Random, testcloud.Running}[seed%2](t, seed, 30)
		c := newChecker(t, cloud, 1, []string{"host", "host", "rack"}[seed%3])
		for round := range 8 {
			for i := range 25 {
				shape, err := c.engine.Shape(cloud.Requests[(round+i)%len(cloud.Requests)].Spec)
				if err != nil {
					t.Fatal(err)
				}
				c.engine.Boot(shape, "")
			}
			c.recount()
			for _, domain := range c.Domains() {
				if !seen.confirm(t, c, domain) {
					t.Errorf("seed %d, round %d: without %s, a guest that was counted on finds no host", seed, round, domain.Name)
				}
			}
		}
	}
	if min(seen.byNova, seen.planned, seen.partly) < 50 {
		t.Errorf("the clouds test too little: %+v", seen)
	}
}

// confirm moves every guest with the engine's own shapes, as the margin says that it can.
func (seen *claims) confirm(t *testing.T, c *Checker, domain *Domain) bool {
	m, err := c.marginOf(domain.Hosts)
	if err != nil {
		t.Fatal(err)
	}
	e, guests := c.engine, migration.GuestsOn(domain.Hosts)
	defer e.Rollback(e.Mark())
	e.Close(domain.Hosts...)
	switch {
	case m.byNova:
		seen.byNova++
	case m.planned:
		seen.planned++
	case m.least > 0:
		seen.partly++
	}
	if !m.byNova {
		slices.SortStableFunc(guests, e.LargestFirst)
	}
	for _, id := range guests {
		shape, err := e.MoveShape(id, "evacuate")
		if err != nil {
			t.Fatal(err)
		}
		if !e.Send(id, shape) && (m.byNova || m.planned || sizeOf(&e.Guests[id]) < m.least) {
			return false
		}
	}
	return true
}
