package view

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// verdict is the first sentence, and the lines that say what it leaves open.
func (v failoverView) verdict(page *render.Page) {
	switch now := &v.Down.Ceph; {
	case v.Survives:
		page.Verdict(true, "%s.", v.survival())
	case v.needsPlan() && v.Losses > 0:
		page.Verdict(false, "The cloud does not survive %s without a plan: it fails in %d of %s.", everyLossInWords(v.Tolerance), v.Failed, units.Count(len(v.Cases), "case"))
	case v.Losses == 0 && len(v.Down.Hosts) > 0:
		page.Verdict(false, "The cloud does not survive the loss of %s.", v.lost(&v.Cases[0]))
	case v.Losses == 0 || now.Full:
		page.Verdict(false, "The cloud fails as it stands, before any further loss.")
	default:
		page.Verdict(false, "The cloud does not survive %s: it fails in %d of %s.", everyLossInWords(v.Tolerance), v.Failed, units.Count(len(v.Cases), "case"))
	}
	v.cephVerdict(page)
	if len(v.LosesDisks) > 0 {
		page.Line("- Local disks go with their host, for %s: %s.", units.Count(len(v.LosesDisks), "guest"), fewNames(v.LosesDisks, v.All))
	}
	if len(v.Unprotected) > 0 && !slices.ContainsFunc(v.Cases, func(c plan.FailoverCase) bool { return c.LacksRoom }) {
		page.Line("- Only unprotected guests are stranded; there is room for all others.")
	}
	for _, open := range v.NotJudged {
		page.Line("- %s", NotJudged(open))
	}
}

// NotJudged is a sentence on something that the inventory says too little about.
func NotJudged(entry plan.NotJudged) string {
	subjects := map[string]string{
		"ceph": "Ceph is", "monitors": "The monitors' quorum is", "space": "Ceph's space is", "racks": "Ceph's racks are", "zone_pins": "Pins to zones are",
		"rules": "The pools' rules are",
	}
	return subjects[entry.What] + " not judged: " + entry.Reason + "."
}

// survival words a verdict of yes, and claims only what was checked.
func (v failoverView) survival() string {
	words := "The cloud survives "
	if !v.HasCeph {
		words = "The guests survive "
	}
	if v.Losses == 0 {
		words += "the loss of " + v.lost(&v.Cases[0])
	} else {
		words += lossInWords(v.Tolerance)
	}
	if !v.Exhaustive {
		words += ", in the cases tried"
	}
	var costs []string
	if len(v.LosesDisks) > 0 {
		costs = append(costs, "local disks are lost")
	}
	if v.Heals != nil && !*v.Heals {
		costs = append(costs, "Ceph cannot heal")
	}
	if len(costs) > 0 {
		return words + ", but " + strings.Join(costs, " and ")
	}
	switch {
	case !v.HasCeph:
		words += "; Ceph is not judged"
	case !v.Down.Ceph.QuorumJudged:
		words += ", if Ceph's monitors keep quorum"
	}
	return words
}

func (v failoverView) cephVerdict(page *render.Page) {
	unhealed := slices.IndexFunc(v.Cases, func(c plan.FailoverCase) bool { return c.Ceph.IOContinues && !c.Ceph.HealFits })
	switch {
	case !v.Down.Ceph.IOContinues:
		page.Line("- Ceph: %s.", v.Down.Ceph.Reasons[0])
	case unhealed >= 0:
		c := &v.Cases[unhealed]
		page.Line("- Ceph stays degraded without %s: %s.", v.lost(c), c.Ceph.Reasons[0])
	}
	if v.OSDsDown != "" && v.Losses > 0 {
		page.Line("- OSDs are down on %s, and their copies count as missing. Once Ceph has rebuilt them, take those OSDs out of the inventory.", v.OSDsDown)
	}
}
