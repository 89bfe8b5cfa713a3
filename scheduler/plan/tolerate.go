package plan

import (
	"context"

	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// survives is Failover's verdict on the engine's present state, which it leaves as it was.
// Hosts that are not Available are neither targets nor losses.
func survives(e *engine.Engine, tolerate int, domain string) (bool, error) {
	judge, err := outage.New(context.Background(), e, tolerate, domain)
	if err != nil {
		return false, err
	}
	return judge.Survives()
}
