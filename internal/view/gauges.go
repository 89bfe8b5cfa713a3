package view

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// gauges are the metrics of one answer. Each sample is labelled with what was asked,
// so that the files of several questions can lie side by side for node_exporter.
type gauges struct {
	asked []string
	all   []*render.Gauge
}

func gaugesOf(tolerance *scheduler.Tolerance) *gauges {
	if tolerance == nil {
		return &gauges{}
	}
	return &gauges{asked: []string{"domain", string(tolerance.Domain), "tolerate", strconv.Itoa(tolerance.Losses)}}
}

// add declares a gauge, and gives the function that adds its samples.
func (g *gauges) add(name, help string) func(value float64, labels ...string) {
	gauge := &render.Gauge{Name: "novacalc_" + name, Help: help}
	g.all = append(g.all, gauge)
	return func(value float64, labels ...string) { gauge.Set(value, slices.Concat(g.asked, labels)...) }
}

func (o Options) writeGauges(w io.Writer, all ...*render.Gauge) error {
	for _, gauge := range all {
		if len(o.Within) > 0 {
			gauge.Label("within", strings.Join(o.Within, " "))
		}
	}
	return render.WriteGauges(w, all...)
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func (v failoverView) prometheus(w io.Writer) error {
	g := gaugesOf(&v.Tolerance)
	most := slices.MaxFunc(v.Cases, func(a, b plan.FailoverCase) int { return len(a.Stranded) - len(b.Stranded) })
	stops := slices.ContainsFunc(v.Cases, func(c plan.FailoverCase) bool { return !c.Ceph.IOContinues })
	g.add("failover_survives", "1 if every loss is survived.")(oneIf(v.Survives))
	g.add("failover_by_nova", "1 if Nova's own evacuation restarts every guest after every loss.")(oneIf(v.Restart == plan.RestartByNova))
	g.add("failover_failed_cases", "Losses that are not survived.")(float64(v.Failed))
	g.add("failover_stranded_guests", "The most guests that one loss strands.")(float64(len(most.Stranded)))
	g.add("failover_guests_losing_disks", "Guests whose local disks go with some loss.")(float64(len(v.LosesDisks)))
	g.add("failover_unprotected_guests", "Guests that no spare room could restart.")(float64(len(v.Unprotected)))
	if v.HasCeph {
		g.add("failover_ceph_serves", "1 if Ceph's I/O goes on after every loss.")(oneIf(!stops))
	}
	if v.Heals != nil {
		g.add("failover_ceph_heals", "1 if Ceph can rebuild its data after every loss.")(oneIf(*v.Heals))
	}
	open := g.add("failover_not_judged_info", "What the inventory says too little about.")
	for _, entry := range v.NotJudged {
		open(1, "what", entry.What)
	}
	return v.writeGauges(w, g.all...)
}

func (v fitView) prometheus(w io.Writer) error {
	g, by := gaugesOf(v.Tolerance), cmp.Or(v.by, "group")
	total := g.add("fit_guests", "How many more guests of the flavor fit.")
	limit := g.add("fit_limit_info", "The rule that limits the flavor.")
	reserve := g.add("fit_reserve_guests", "How many more would fit if no reserve were kept.")
	groups := g.add(by+"_fit_guests", "How many more guests of the flavor fit there.")
	for _, flavor := range v.Flavors {
		total(float64(flavor.Count), "flavor", flavor.Name)
		limit(1, "flavor", flavor.Name, "limited_by", flavor.LimitedBy)
		if flavor.Reserve != nil {
			reserve(float64(*flavor.Reserve), "flavor", flavor.Name)
		}
		for _, group := range flavor.Groups {
			groups(float64(group.Count), "flavor", flavor.Name, by, group.Name)
		}
	}
	if v.Tolerance != nil {
		g.add("fit_reserve_kept", "1 if the guests that run now leave the reserve free.")(oneIf(!v.FailsAlready))
		g.add("fit_unprotected_guests", "Guests that the reserve leaves out, since no spare room could restart them.")(float64(len(v.Unprotected)))
	}
	return v.writeGauges(w, g.all...)
}

func (v forecastView) prometheus(w io.Writer) error {
	g := gaugesOf(&v.Tolerance)
	g.add("forecast_reserve_lasts", "1 if the reserve lasts through the horizon.")(oneIf(!v.WithinHorizon))
	g.add("forecast_reserve_left_seconds", "Time from the forecast's start until the reserve is lost.")(secondsUntil(v.ReserveLost))
	if v.Full != nil {
		g.add("forecast_room_left_seconds", "Time until Nova refuses a guest, or Ceph is nearfull.")(secondsUntil(v.Full))
	}
	if v.HealLost != nil {
		g.add("forecast_healing_left_seconds", "Time until Ceph lacks the room to heal, if that comes first.")(secondsUntil(v.HealLost))
	}
	if v.LimitedBy != nil {
		g.add("forecast_limit_info", "What ends the reserve.")(1, "limited_by", *v.LimitedBy)
	}
	if len(v.Orders) > 0 {
		next := &v.Orders[0]
		g.add("forecast_order_nodes", "Nodes in the next order.")(float64(next.Nodes), "node", v.Node)
		g.add("forecast_order_due_seconds", "Time until the next order is due; negative if it is late.")(secondsUntil(&next.OrderBy), "node", v.Node)
	}
	g.add("forecast_unprotected_guests", "Guests that the reserve leaves out, since no spare room could restart them.")(float64(len(v.Unprotected)))
	return v.writeGauges(w, g.all...)
}

// secondsUntil is infinite for a moment that does not come.
func secondsUntil(moment *plan.Moment) float64 {
	if moment == nil {
		return math.Inf(1)
	}
	return float64(moment.Days) * 24 * 60 * 60
}
