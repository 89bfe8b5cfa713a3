package scheduler

import (
	"fmt"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

var errTooManyGuests = fmt.Errorf("the workload is past the limit of %d guests; `fit` counts without placing", engine.MostTrialGuests)

func requestError(request *inventory.Request, err error) error {
	return fmt.Errorf("%srequest %s: %w", state.Prefix(request.At), request.Name, err)
}
