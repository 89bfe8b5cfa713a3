// Package report lays the other commands' results out as one HTML page, which
// needs neither a network nor JavaScript.
package report

import (
	"embed"
	"html/template"
	"io"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
)

// Header is what a page says about itself.
type Header struct {
	Title       string
	Version     string   // novacalc's
	Sources     []string // the files that were read
	Assumptions []string // what is supposed rather than so; shown above the verdict
}

// page is what the templates see: the results, and a view for each section.
type page struct {
	Header
	Results
	Verdict    verdict
	Meters     []meter
	Hosts      heatMap
	Flavors    []flavorRow
	Failures   failures
	History    *history
	Growth     *growth
	Ceph       *cephChart
	Nodes      []nodeType
	Problems   []problem
	IdleGuests *idleGuests
}

//go:embed page
var files embed.FS

// Write writes the page. The same results give the same bytes.
func Write(w io.Writer, header Header, results Results) error {
	p := page{
		Header: header, Results: results,
		Meters: metersOf(results.Usage), Hosts: heatMapOf(results), Flavors: flavorRows(results),
		Failures: failuresOf(results), Ceph: cephChartOf(results), Nodes: nodeTypes(results.Advice),
		Problems: problemsOf(results), History: historyOf(results), Growth: growthOf(results), IdleGuests: idleGuestsOf(results),
	}
	p.Verdict = p.verdict()
	return execute(w, "page.html", p)
}

func execute(w io.Writer, name string, data any) error {
	templates, err := template.New(name).Funcs(template.FuncMap{
		"number": number, "count": count, "percent": percent, "gib": gib, "mib": mib, "width": width,
		"names": names, "text": render.Printable, "lines": printableLines, "sentence": sentence,
		"resource": resourceName, "day": day, "price": price, "fold": fold, "notJudged": view.NotJudged,
		"heading": heading, "cell": cell,
	}).ParseFS(files, "page/*")
	if err != nil {
		return err
	}
	return templates.Execute(w, data)
}

// OnAdvice counts the hosts whose capacity rests on the calculator's settings, not on real ones.
func (p page) OnAdvice() (hosts int) {
	for _, host := range p.Cloud.Hosts {
		if s := host.Settings; s.ReservedMemoryMB.Origin == inventory.FromCalculator || s.CPURatio.Origin == inventory.FromCalculator {
			hosts++
		}
	}
	return hosts
}
