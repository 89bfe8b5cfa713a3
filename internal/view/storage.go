package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/storage"
	"github.com/novacalc/novacalc/internal/units"
)

type storageView struct {
	*storage.Result
	Options
	asked storage.Options
}

// Storage shows the room in each pool, what a loss does, and what would give more.
func Storage(result *storage.Result, asked storage.Options, options Options) render.Answer {
	v := storageView{result, options, asked}
	return render.Answer{Data: result, Warnings: result.Warnings, No: result.Inactive > 0, Text: v.text, CSV: v.csv}
}

func (v storageView) text(page *render.Page) {
	v.verdict(page)
	v.room(page)
	if v.Loss != nil {
		page.Section("%s", ifElse(len(v.Loss.Names) > 0, "Losing "+someNames(v.Loss.Names, v.All)+" ("+units.Count(v.Loss.OSDs, "OSD")+")",
			"With "+units.Count(v.Loss.OSDs, "OSD")+" down now"))
		v.loss(page, v.Loss)
	}
	v.hostLosses(page)
	v.advice(page)
	writeNotes(page, v.Notes)
	if v.asked.PGs {
		table := render.Table{Header: []string{"POOL", "PG", "UP"}}
		v.upSets(func(pool, pg, up string) { table.Add(pool, pg, up) })
		page.Blank()
		page.Table(table)
	}
}

func (v storageView) verdict(page *render.Page) {
	var states []string
	if len(v.asked.Down) > 0 {
		states = append(states, someNames(v.asked.Down, v.All)+" down")
	}
	if len(v.asked.Out) > 0 {
		states = append(states, someNames(v.asked.Out, v.All)+" out")
	}
	when := ifElse(len(states) > 0, "With "+strings.Join(states, " and "), "Now")
	switch l := v.Loss; {
	case v.Inactive > 0:
		page.Verdict(false, "%s, I/O stops: %s inactive.", when, pgsAre(v.Inactive))
	case l != nil && l.Quorum.Lost():
		page.Verdict(false, "%s, I/O stops: the monitors have no quorum.", when)
	case l != nil && l.Lost > 0:
		page.Verdict(false, "%s, data is lost unless it has moved off first.", when)
	case l != nil && l.Inactive == 0 && !l.RecoveryFits:
		page.Verdict(false, "%s, every PG is active, but recovery does not fit.", when)
	case l != nil && l.Inactive > 0:
		page.Verdict(false, "%s, I/O stops until recovery has run%s.", when, ifElse(l.RecoveryFits, "", ", and recovery does not fit"))
	case v.Undersized > 0:
		page.Verdict(true, "%s, every PG is active, and %s undersized.", when, pgsAre(v.Undersized))
	default:
		page.Verdict(true, "%s, every PG is active and has all its copies.", when)
	}
	var full []string
	for _, p := range v.Pools {
		if p.Known && p.LeftGB.Full == 0 {
			full = append(full, p.Name)
		}
	}
	if len(full) > 0 {
		page.Verdict(false, "No room is left for writes to %s.", someNames(full, v.All))
	}
	page.Line("%s on %s. %s.", units.Count(v.OSDs, "OSD"), units.Count(v.Hosts, "host"),
		ifElse(v.Estimated == "", "The answer is exact, from Ceph's own maps", "The answer is an estimate: "+v.Estimated))
}

func pgsAre(n int) string { return units.Count(n, "PG") + ifElse(n == 1, " is", " are") }

// listed leaves out the manager's own pool, which never grows.
func (v storageView) listed() []storage.Pool {
	return slices.DeleteFunc(slices.Clone(v.Pools), func(p storage.Pool) bool {
		return !v.All && len(v.Pools) > 1 && (p.Name == ".mgr" || p.Name == "device_health_metrics")
	})
}

func (v storageView) room(page *render.Page) {
	header := []string{"POOL", "STORED", "LEFT", "MAX AVAIL", "LIMITED BY", "FILL"}
	writeTable(page, v.listed(), v.All, "pool", header, func(p storage.Pool) []any {
		row := []any{p.Name, render.GiB(p.StoredGB), render.Figure("-"), render.Figure("-"), ifElse(len(p.PGsPerOSD) == 0, "no OSDs", "not known"), render.Figure("-")}
		if p.Known {
			row[2], row[3], row[4] = render.GiB(p.LeftGB.Nearfull), render.GiB(p.MaxAvailGB), poolLimit(p.PoolRoom)
		}
		if p.LimitedBy == ceph.ByOSD {
			row[4], row[5] = strings.TrimPrefix(p.OSD.String(), "the fullest "), render.Percent(p.OSD.Fill)
		}
		return row
	})
	if slices.ContainsFunc(v.Pools, func(p storage.Pool) bool { return p.Known }) {
		page.Blank()
		page.Line("LEFT ends when the first OSD is nearfull (%s). Ceph's MAX AVAIL runs to full (%s), and assumes that data spreads by weight, which PGs do not.%s",
			units.Percent(v.Ratios.Nearfull), units.Percent(v.Ratios.Full), ifElse(len(v.Pools) > 1, " Pools on the same OSDs share their room.", "")+
				ifElse(v.Undersized > 0, " LEFT allows for the missing copies.", ""))
	}
}

func (v storageView) loss(page *render.Page, l *storage.Loss) {
	in := func(count func(ceph.PoolLoss) int) string { return fewNames(l.PoolsWith(count), v.All) }
	if l.Lost > 0 {
		page.Line("- %s unreadable, in %s, and lost unless the disks come back.", pgsAre(l.Lost), in(func(p ceph.PoolLoss) int { return p.Lost }))
	}
	if l.Inactive > 0 {
		page.Line("- %s undersized. I/O stops on %d that are inactive, in %s.", pgsAre(l.Undersized), l.Inactive, in(func(p ceph.PoolLoss) int { return p.Inactive }))
	} else {
		page.Line("- %s undersized, and none is inactive.", pgsAre(l.Undersized))
	}
	page.Line("- %s", monitorsLeft(l.Quorum))
	if l.StaysIn != "" {
		page.Line("- Ceph does not mark the OSDs out by itself, since %s. Recovery waits for `ceph osd out`.", l.StaysIn)
	}
	if l.Moved > 0 && l.Lost == 0 {
		page.Line("- Recovery moves %d PG %s%s%s.", l.Moved, ifElse(l.Moved == 1, "copy", "copies"),
			ifElse(l.MovedGB >= 0.05, " ("+units.GiB(l.MovedGB)+")", ""), v.recoveryFit(l))
	}
	if l.StayUndersized > 0 {
		page.Line("- It cannot heal: CRUSH finds no new place for %s, in %s.", units.Count(l.StayUndersized, "PG"), in(func(p ceph.PoolLoss) int { return p.StayUndersized }))
	}
}

func (v storageView) recoveryFit(l *storage.Loss) string {
	switch limit := units.Percent(v.Ratios.Backfillfull); {
	case l.Fullest == nil || l.Fullest.Fill == 0: // nothing is known to be stored
		return ""
	case l.RecoveryFits:
		return fmt.Sprintf(" and fits under backfillfull (%s): %s ends %s full", limit, l.Fullest, units.Percent(l.Fullest.Fill))
	default:
		return fmt.Sprintf(" and does not fit under backfillfull (%s): %s would be %s full", limit, l.Fullest, units.Percent(l.Fullest.Fill))
	}
}

func monitorsLeft(q *ceph.Quorum) string {
	switch {
	case q == nil:
		return "Quorum is not judged: add `ceph mon dump -f json`, or mons in an inventory."
	case q.Lost():
		return fmt.Sprintf("All I/O stops: quorum needs %d of %s and has %d.", q.Needed, units.Count(q.Monitors, "monitor"), q.Left)
	case q.Left-q.AtRisk < q.Needed:
		return fmt.Sprintf("Quorum needs %d of %s, and may be lost: their hosts are not known.", q.Needed, units.Count(q.Monitors, "monitor"))
	}
	return fmt.Sprintf("Quorum holds, with %s%d of %s.", ifElse(q.AtRisk > 0, "at least ", ""), q.Left-q.AtRisk, units.Count(q.Monitors, "monitor"))
}

func (v storageView) hostLosses(page *render.Page) {
	if len(v.HostLosses) == 0 {
		return
	}
	worst, further := &v.HostLosses[0], ifElse(v.Loss != nil, " further", "")
	if v.EveryHost {
		page.Section("The worst%s host to lose is %s", further, worst.Names[0])
	} else {
		page.Section("Losing%s the large host %s (--every-host finds the worst)", ifElse(v.Loss != nil, " also", ""), worst.Names[0])
	}
	if v.loss(page, worst); !v.asked.EveryHost {
		return
	}
	header := []string{"HOST", "UNDERSIZED", "INACTIVE", "QUORUM", "MOVED", "FULLEST OSD", "HEALS"}
	writeTable(page, v.HostLosses, v.All, "host", header, func(l storage.Loss) []any {
		fill := render.Figure("-")
		if l.Fullest != nil {
			fill = render.Percent(l.Fullest.Fill)
		}
		quorum := ifElse(l.Quorum.Lost(), "lost", ifElse(l.Quorum == nil || l.Quorum.Left-l.Quorum.AtRisk < l.Quorum.Needed, "-", "holds"))
		return []any{l.Names[0], l.Undersized, l.Inactive, quorum, render.GiB(l.MovedGB), fill, ifElse(l.RecoveryFits && l.StayUndersized+l.Lost == 0, "yes", "no")}
	})
}

// poolAdvice is a change, and a pool that it helps.
type poolAdvice struct {
	ceph.Advice
	pool, newHostIn string
}

func (v storageView) advice(page *render.Page) {
	if !v.Advised {
		if !v.asked.Advise {
			page.Blank()
			page.Line("On a cluster this large, only --advise tries what would give more room.")
		}
		return
	}
	var all []poolAdvice
	for _, p := range v.listed() {
		for _, advice := range p.Advice {
			all = append(all, poolAdvice{advice, p.Name, p.NewHostIn})
		}
	}
	isStart := func(a poolAdvice) bool { return a.Change == ceph.StartBalancer }
	balancerOff := slices.ContainsFunc(all, isStart)
	if !v.All && slices.ContainsFunc(all, func(a poolAdvice) bool { return a.Change == ceph.TightenBalancer }) {
		all = slices.DeleteFunc(all, isStart)
	}
	if slices.SortStableFunc(all, func(a, b poolAdvice) int { return cmp.Compare(b.GainGB, a.GainGB) }); len(all) > 0 {
		page.Section("What would give more room, each on its own and by estimate")
	}
	// Each kind of change is said once, with the pools that gain most.
	const mostPools = 2
	for len(all) > 0 {
		best, gains := all[0], []string{}
		all = slices.DeleteFunc(all, func(a poolAdvice) bool {
			same := a.Change == best.Change && a.Class == best.Class
			alike := same && a.Like == best.Like && (a.Change != ceph.AddPGs || a.pool == best.pool)
			if alike && (v.All || len(gains) < mostPools) {
				gains = append(gains, fmt.Sprintf("+%s in %s", units.GiB(a.GainGB), a.pool))
			}
			return alike || same && !v.All
		})
		change, commands := best.words(balancerOff)
		page.Line("- %s: %s.", change, strings.Join(gains, ", "))
		for _, command := range commands {
			page.Verbatim("    " + render.Printable(command) + "\n")
		}
	}
}

func (a poolAdvice) words(balancerOff bool) (change string, commands []string) {
	const tighten = "ceph config set mgr mgr/balancer/upmap_max_deviation 1"
	switch a.Change {
	case ceph.StartBalancer:
		return "Run the balancer", []string{storage.StartBalancer}
	case ceph.TightenBalancer:
		if balancerOff {
			return "Run the balancer, and tighten it", []string{tighten, storage.StartBalancer}
		}
		return "Tighten the balancer", []string{tighten}
	case ceph.AddPGs: // the autoscaler would undo pg_num alone
		set := "ceph osd pool set " + render.ShellWord(a.pool)
		return fmt.Sprintf("Split into %d PGs", a.PGNum), []string{fmt.Sprint(set, " pg_num ", a.PGNum), fmt.Sprint(set, " pg_num_min ", a.PGNum)}
	}
	return fmt.Sprintf("Add a host with %s, like %s%s", units.Count(a.OSDs, strings.TrimSpace(a.Class+" OSD")), a.Like,
		ifElse(a.newHostIn != "", ", to "+a.newHostIn, "")), nil
}

// upSets visits each PG by its number in hex, as Ceph writes it.
func (v storageView) upSets(visit func(pool, pg, up string)) {
	for _, p := range v.Pools {
		for pg, set := range p.Up {
			ids := make([]string, len(set))
			for i, id := range set {
				if ids[i] = "NONE"; id != crush.None {
					ids[i] = strconv.Itoa(id)
				}
			}
			visit(p.Name, strconv.FormatInt(int64(pg), 16), "["+strings.Join(ids, ",")+"]")
		}
	}
}

func (v storageView) csv() render.Table {
	if v.asked.PGs {
		table := render.Table{Header: []string{"name", "pg", "up"}}
		v.upSets(func(pool, pg, up string) { table.Add(pool, pg, up) })
		return table
	}
	table := render.Table{Header: strings.Fields("name stored_gb fits_gb_nearfull left_gb_nearfull max_avail_gb limited_by osd pgs undersized inactive moved")}
	for _, p := range v.Pools {
		row := []any{p.Name, p.StoredGB, nil, nil, nil, string(p.LimitedBy), nil, p.PGs, p.Undersized, p.Inactive, p.Moved}
		if p.Known {
			row[2], row[3], row[4] = p.FitsGB.Nearfull, p.LeftGB.Nearfull, p.MaxAvailGB
		}
		if p.OSD != nil {
			row[6] = p.OSD.ID
		}
		table.Add(row...)
	}
	return table
}
