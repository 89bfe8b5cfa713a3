package view

import (
	"io"
	"slices"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

const hostPoolsKey = "host_pools"

func selectorsCell(pool *scheduler.HostPool) string {
	return ifElse(len(pool.Within) == 1, render.ShellWord(pool.Within[0]), "each host's name")
}

// withGauges adds metrics after the answer's own.
func (o Options) withGauges(answer *render.Answer, g *gauges) {
	own := answer.Formats["prometheus"]
	answer.Formats["prometheus"] = func(w io.Writer) error {
		if err := own(w); err != nil {
			return err
		}
		return o.writeGauges(w, g.all...)
	}
}

// AddAcceptedLosses lists the guests that an answer about losses leaves out.
func AddAcceptedLosses(answer *render.Answer, guests []string, options Options) {
	if len(guests) > 0 {
		answer.Add("accepted_losses", guests, func(page *render.Page) {
			page.Section("Loss accepted: no room is kept for %s", units.Count(len(guests), "guest"))
			page.Line("- %s", fewNames(guests, options.All))
		})
	}
}

// AddHostPoolLoads shows each pool of hosts in the answer of Usage.
func AddHostPoolLoads(answer *render.Answer, loads []scheduler.HostPoolLoad, options Options) {
	answer.Add(hostPoolsKey, loads, func(page *render.Page) {
		header := []string{"POOL OF HOSTS", "HOSTS", "GUESTS", "VCPUS", "RAM", "--within"}
		writeTable(page, loads, options.All, "pool", header, func(p scheduler.HostPoolLoad) []any {
			return []any{p.Name, p.Hosts, p.Total.Guests, render.Percent(p.Total.VCPUs.Fraction()), render.Percent(p.Total.RAMMB.Fraction()), selectorsCell(p.HostPool)}
		})
		page.Line("Plans move no guest from one pool of hosts to another.")
	})
	g := gaugesOf(nil)
	capacity := g.add("host_pool_capacity", "What Placement admits in a pool of hosts.")
	used := g.add("host_pool_used", "What Placement has allocated in a pool of hosts.")
	for _, pool := range loads {
		for _, a := range amountsOf(pool.Total) {
			capacity(float64(a.Capacity), "host_pool", pool.Name, "resource", a.name)
			used(float64(a.Used), "host_pool", pool.Name, "resource", a.name)
		}
	}
	options.withGauges(answer, g)
}

// AddHostPoolVerdicts shows each pool of hosts in the answer of Failover.
func AddHostPoolVerdicts(answer *render.Answer, verdicts []plan.HostPoolVerdict, tolerance scheduler.Tolerance, options Options) {
	if len(verdicts) == 0 {
		return
	}
	failingFirst := slices.SortedStableFunc(slices.Values(verdicts), func(a, b plan.HostPoolVerdict) int { return b.Failed - a.Failed })
	answer.Add(hostPoolsKey, verdicts, func(page *render.Page) {
		writeTable(page, failingFirst, options.All, "pool", []string{"POOL OF HOSTS", "HOSTS", "VERDICT", "--within"}, func(p plan.HostPoolVerdict) []any {
			return []any{p.Name, p.Hosts, ifElse(p.Survives, "survives", "fails in "+units.Count(p.Failed, "case")), selectorsCell(p.HostPool)}
		})
	})
	g := gaugesOf(&tolerance)
	survives := g.add("failover_host_pool_survives", "1 if a pool of hosts survives every loss.")
	for _, pool := range verdicts {
		survives(oneIf(pool.Survives), "host_pool", pool.Name)
	}
	options.withGauges(answer, g)
}

// AddShortHostPools names, in the answer of Fit, the pools of hosts that lack their reserve.
func AddShortHostPools(answer *render.Answer, pools []scheduler.HostPoolFit, options Options) {
	if len(pools) == 0 {
		return
	}
	answer.Add(hostPoolsKey, pools, func(page *render.Page) {
		short := slices.DeleteFunc(slices.Clone(pools), func(p scheduler.HostPoolFit) bool { return !p.IsShort() })
		writeList(page, short, options.All, "pool", "Pools of hosts that lack their reserve, and count for nothing above", func(p scheduler.HostPoolFit) string {
			return p.Name + " (" + selectorsCell(p.HostPool) + ")" + ifElse(len(p.Flavors) > 0, ", for "+fewNames(p.Flavors, options.All), "") + ": " + p.NoReserve
		})
	})
}

// AddPoolsLeftOn names, in the answer of Balance, the pools of hosts in which nothing is switched off.
func AddPoolsLeftOn(answer *render.Answer, pools []*scheduler.HostPool, options Options) {
	if len(pools) == 0 {
		return
	}
	answer.Add(hostPoolsKey, pools, func(page *render.Page) {
		short := slices.DeleteFunc(slices.Clone(pools), func(p *scheduler.HostPool) bool { return !p.IsShort() })
		writeList(page, short, options.All, "pool", "Pools of hosts that lack their reserve, and are left out above", func(p *scheduler.HostPool) string {
			return p.Name + ": " + p.NoReserve
		})
	})
}

// SizeByHostPool is Size for an answer that may have parts.
func SizeByHostPool(result *plan.SizeResult, parts []plan.Part[plan.SizeResult], heal plan.Healing, options Options) render.Answer {
	answer, verdict := Size(result, heal, options), "No number of these nodes is enough for the whole cloud."
	if result.Add != nil {
		verdict = ifElse(*result.Add == 0, "Add no nodes: the cloud is large enough.", "Add "+units.Count(*result.Add, "node")+" in all, like "+result.Node+".")
	}
	byHostPool(&answer, verdict, parts, options, func(own *plan.SizeResult, options Options) render.Answer {
		return sizeView{own, options, heal, true}.answer()
	})
	if text := answer.Text; len(parts) > 0 && result.Add != nil {
		answer.Text = func(page *render.Page) {
			if text(page); len(result.Order) > 1 {
				page.Blank()
				page.Line("The whole order is %s%s.%s", orderInWords(result.Order), ifElse(result.Price == nil, "", ", for "+string(amountOrDash(result.Price))),
					ifElse(result.Price == nil, "", " Each part is planned on its own, so a cheaper sum may exist."))
			}
			if result.Growth != nil {
				page.Blank()
				page.Line("%s", result.Growth)
			}
			sizeView{result, options, heal, false}.next(page)
		}
	}
	return answer
}

// ForecastByHostPool is Forecast for an answer that may have parts.
func ForecastByHostPool(result *plan.ForecastResult, parts []plan.Part[plan.ForecastResult], heal plan.Healing, options Options) render.Answer {
	answer := Forecast(result, heal, options)
	if len(parts) == 0 {
		return answer
	}
	byHostPool(&answer, ForecastOutlook(result, forecastWhen), parts, options, func(own *plan.ForecastResult, options Options) render.Answer {
		return Forecast(own, heal, options)
	})
	g := gaugesOf(&result.Tolerance)
	left := g.add("forecast_host_pool_reserve_left_seconds", "Time until a pool of hosts loses its reserve.")
	due := g.add("forecast_host_pool_order_due_seconds", "Time until the next order for a pool of hosts is due.")
	for _, part := range parts {
		if part.Answer == nil {
			continue
		}
		if left(secondsUntil(part.Answer.ReserveLost), "host_pool", part.Name); len(part.Answer.Orders) > 0 {
			due(secondsUntil(&part.Answer.Orders[0].OrderBy), "host_pool", part.Name)
		}
	}
	options.withGauges(&answer, g)
	return answer
}

// byHostPool makes an answer show each part in turn. Its data and its verdict stay those of the whole.
func byHostPool[T any](answer *render.Answer, verdict string, parts []plan.Part[T], options Options, show func(*T, Options) render.Answer) {
	if len(parts) == 0 {
		return
	}
	var shown []func(*render.Page)
	var table render.Table
	for _, part := range parts {
		if part.Answer == nil {
			continue
		}
		own := show(part.Answer, options)
		answer.Warnings = slices.Concat(answer.Warnings, own.Warnings)
		shown = append(shown, func(page *render.Page) {
			page.Section("Pool of hosts: %s", part.Name)
			if len(part.Within) > 0 {
				page.Line("Its hosts, new ones too, are those of %s.", fewNames(part.Within, options.All))
			}
			page.Blank()
			own.Text(page)
		})
		rows := own.CSV()
		table.Header = append(rows.Header, "host_pool")
		for _, row := range rows.Rows {
			table.Add(append(row, part.Name)...)
		}
	}
	answer.CSV = func() render.Table { return table }
	no := answer.No
	answer.Text = func(page *render.Page) {
		page.Verdict(!no, "%s", verdict)
		page.Line("Each pool of hosts is planned apart, as a cloud of its own on the same Ceph.")
		for _, text := range shown {
			text(page)
		}
	}
	answer.Add(hostPoolsKey, parts, func(page *render.Page) {
		short := slices.DeleteFunc(slices.Clone(parts), func(p plan.Part[T]) bool { return p.Answer != nil || p.NoReserve == "" })
		writeList(page, short, options.All, "pool", "Pools of hosts that get none of these guests, but lack their reserve today", func(p plan.Part[T]) string {
			return p.Name + ": " + p.NoReserve
		})
		if len(short) > 0 && no {
			page.Next("size with no workload says what each pool needs; --within asks about one pool alone")
		}
	})
}
