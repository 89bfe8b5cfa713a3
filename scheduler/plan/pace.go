package plan

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// Pace is what an estimate of time assumes. The zero value stands for DefaultPace.
type Pace struct {
	LinkGbit    float64 `json:"link_gbit"`     // of each host, for moves
	MovesAtOnce int     `json:"moves_at_once"` // a script's PARALLEL
	// MoveSeconds is what each move takes besides its copying, to be scheduled, switched over and checked.
	MoveSeconds float64 `json:"move_seconds"`
	// PatchSeconds is how long a batch takes from its last move until its hosts are back and Ceph is healthy.
	PatchSeconds float64 `json:"patch_seconds"`
}

// DefaultPace has the scripts' own number of moves at once.
var DefaultPace = Pace{LinkGbit: 10, MovesAtOnce: 4, MoveSeconds: 30, PatchSeconds: 30 * 60}

// Time is an estimate of how long a plan takes.
type Time struct {
	Seconds float64 `json:"seconds"`
	RAMGB   float64 `json:"ram_gb"`  // that live moves copy
	DiskGB  float64 `json:"disk_gb"` // local disks, at their full size
	Assumed Pace    `json:"assumed"`
}

// clock adds up the time of a plan, as its script runs it.
type clock struct {
	Time
	order Ordering
}

func newClock(cloud *inventory.Cloud, pace Pace) (*clock, error) {
	if pace = cmp.Or(pace, DefaultPace); !(pace.LinkGbit > 0) || pace.MovesAtOnce < 1 || !(pace.MoveSeconds >= 0) || !(pace.PatchSeconds >= 0) {
		return nil, errors.New("the link speed and the moves at once must be above 0, and no time can be negative")
	}
	return &clock{Time{Assumed: pace}, NewOrdering(cloud)}, nil
}

func timeOf(cloud *inventory.Cloud, moves []Move, pace Pace) (Time, error) {
	c, err := newClock(cloud, pace)
	if err != nil {
		return Time{}, err
	}
	c.move(moves)
	return c.Time, nil
}

// move adds moves that run one step after another.
func (c *clock) move(moves []Move) {
	for _, step := range c.order.Steps(moves) {
		c.Seconds += math.Round(c.step(step))
	}
}

// step gives each move to the first free lane. As in Nova by default, a host sends one guest at a time; its link also receives only one.
func (c *clock) step(moves []Move) float64 {
	lanes := make([]float64, min(c.Assumed.MovesAtOnce, len(moves)))
	sent, received := map[string]float64{}, map[string]float64{}
	for _, move := range moves {
		spec := c.order.specOf(move)
		var ramGB, diskGB float64
		if move.Kind == "live" {
			ramGB = float64(spec.Flavor.RAMMB) / 1024
		}
		if move.BlockMigration {
			diskGB = float64(spec.NovaDiskGB())
		}
		c.RAMGB, c.DiskGB = c.RAMGB+ramGB, c.DiskGB+diskGB
		lane := slices.Index(lanes, slices.Min(lanes))
		received[move.To] = max(lanes[lane], sent[move.From], received[move.To]) + (ramGB+diskGB)*(1<<30)*8/(c.Assumed.LinkGbit*1e9)
		if lanes[lane] = received[move.To] + c.Assumed.MoveSeconds; move.Kind != "evacuate" {
			sent[move.From] = lanes[lane]
		}
	}
	return slices.Max(lanes)
}
