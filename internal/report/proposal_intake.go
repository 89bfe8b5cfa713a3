package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/rounding"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// intake is what came in, and what was left out.
type intake struct {
	Workload, Running guests
	Sizes             []guests // of the workload, those with the most RAM in all first
	NotCounted        int      // rows of an export
	NeedWork          int      // guests of an export that something will not carry over for
	Oversized         []plan.Oversized
	Export            *render.Table // its totals; nil unless the workload is one
	Notes             []view.NoteList
}

// guests are some guests in all.
type guests struct {
	Name   string
	Guests int
	rounding.Totals
}

func (g *guests) add(spec *inventory.Spec, n int) {
	g.Guests += n
	g.Add(spec, n)
}

func intakeOf(s Sizing) (in intake) {
	sizes := map[[2]int64]guests{}
	for i := range s.Options.Requests {
		r := &s.Options.Requests[i]
		in.Workload.add(&r.Spec, r.Count)
		key := [2]int64{r.Flavor.RAMMB, r.Flavor.VCPUs}
		size := sizes[key]
		if size.add(&r.Spec, r.Count); size.Name == "" {
			size.Name = count(int(r.Flavor.VCPUs), "vCPU") + ", " + mib(r.Flavor.RAMMB)
		}
		sizes[key] = size
	}
	in.Sizes = mostRAMFirst(slices.Collect(maps.Values(sizes)))
	for i := range s.Cloud.Instances {
		if guest := &s.Cloud.Instances[i]; guest.Host != inventory.NoHost {
			in.Running.add(guest.Spec, 1)
		}
	}
	for _, part := range s.answers() {
		in.Oversized = append(in.Oversized, part.Answer.Quotes[0].Oversized...)
	}
	if source := s.Cloud.Source; source != nil {
		in.Export, in.Notes = new(view.SourceTotals(source)), view.SourceNotes(source)
		in.countLeftOut(source)
	}
	return in
}

// mostRAMFirst sums up all but the first few.
func mostRAMFirst(sizes []guests) []guests {
	const shown = 6
	slices.SortFunc(sizes, func(a, b guests) int { return cmp.Or(cmp.Compare(b.RAMMB, a.RAMMB), cmp.Compare(a.Name, b.Name)) })
	if len(sizes) <= shown+1 {
		return sizes
	}
	rest := guests{Name: count(len(sizes)-shown, "other size")}
	for _, s := range sizes[shown:] {
		rest.Guests, rest.VCPUs, rest.RAMMB, rest.DiskGB = rest.Guests+s.Guests, rest.VCPUs+s.VCPUs, rest.RAMMB+s.RAMMB, rest.DiskGB+s.DiskGB
	}
	return append(sizes[:shown], rest)
}

func (in *intake) countLeftOut(source *inventory.Source) {
	for _, t := range source.Totals {
		if t.Kind != inventory.PoweredOn {
			in.NotCounted += int(t.Guests)
		}
	}
	noted := map[string]bool{}
	for _, note := range source.Notes {
		if note.Guest != "" && note.Kind != inventory.Mismatch {
			noted[note.Guest] = true
		}
	}
	in.NeedWork = len(noted)
}

// Disks is their size in all.
func (g guests) Disks() string { return gib(float64(g.DiskGB)) }

// heading puts a column's name from the terminal, where it is in capitals, into a page's case.
func heading(name string) string {
	words := strings.Fields(strings.ToLower(name))
	for i, word := range words {
		if own := map[string]string{"vcpus": "vCPUs", "ram": "RAM"}[word]; own != "" {
			words[i] = own
		} else if i == 0 {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, " ")
}

var leadingDigits = regexp.MustCompile(`^\d{4,18}\b`)

// cell groups the thousands of a figure from a terminal's table.
func cell(value any) string {
	text := render.Printable(fmt.Sprint(value))
	if _, isText := value.(string); isText {
		return text
	}
	return leadingDigits.ReplaceAllStringFunc(text, func(digits string) string {
		n, _ := strconv.ParseInt(digits, 10, 64) // the pattern admits nothing else
		return number(n)
	})
}
