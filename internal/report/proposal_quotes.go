package report

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// comparison sets the quotes for one pool of hosts side by side.
type comparison struct {
	Pool   string // empty for the whole cloud
	Tables []quoteTable
	Limits []string
}

// quoteTable has a column for each quote, but no more than fit on a sheet.
type quoteTable struct {
	Nodes  []string
	Chosen bool // the first column is the order
	Rows   []quoteRow
}

type quoteRow struct {
	Name  string
	Cells []string
}

const (
	mostColumns = 4
	unknown     = "–"
)

func comparisonsOf(s Sizing) (all []comparison) {
	given := s.answers()
	for i, part := range s.ofRest().answers() {
		c, quotes := comparison{Pool: part.Name, Limits: view.SizeLimits(given[i].Answer)}, part.Answer.Quotes
		for columns := range slices.Chunk(quotes, mostColumns) {
			c.Tables = append(c.Tables, quoteTableOf(s.Cloud, columns))
		}
		c.Tables[0].Chosen = quotes[0].Add != nil
		all = append(all, c)
	}
	return all
}

func quoteTableOf(cloud *inventory.Cloud, quotes []plan.SizeQuote) (table quoteTable) {
	for _, q := range quotes {
		table.Nodes = append(table.Nodes, q.Node)
	}
	add := func(name string, cell func(*plan.SizeQuote) string) {
		row := quoteRow{Name: name}
		for i := range quotes {
			row.Cells = append(row.Cells, cell(&quotes[i]))
		}
		if slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != unknown }) {
			table.Rows = append(table.Rows, row)
		}
	}
	// each has a figure for each kind of node in a quote.
	each := func(name string, of func(*inventory.Host) string) {
		add(name, func(q *plan.SizeQuote) string { return describeNodes(cloud, q, of) })
	}
	add("Nodes to buy", nodesToBuy)
	add("Price", func(q *plan.SizeQuote) string { return orUnknown(q.Price, price) })
	add("Too large for it", func(q *plan.SizeQuote) string {
		if len(q.Oversized) == 0 {
			return unknown
		}
		return count(guestsOf(q.Oversized), "guest")
	})
	add("Power", func(q *plan.SizeQuote) string { return orUnknown(q.Watts, power) })
	add("Limit", func(q *plan.SizeQuote) string { return limitName(q.LimitedBy) })
	for _, resource := range []string{inventory.VCPU, inventory.PCPU, inventory.MemoryMB, inventory.DiskGB, "ceph"} {
		add("Spare "+resourceName(resource), func(q *plan.SizeQuote) string { return leastSpare(q.Left, resource) })
	}
	add("Ceph can rebuild", canRebuild)
	each("A node’s logical CPUs", func(h *inventory.Host) string { return number(h.Cores) })
	each("A node’s RAM", func(h *inventory.Host) string { return mib(h.MemoryMB) })
	each("A node’s disks", disksOf)
	each("A node’s price", func(h *inventory.Host) string {
		if h.Price == 0 {
			return unknown
		}
		return price(h.Price)
	})
	return table
}

func orUnknown(amount *float64, show func(float64) string) string {
	if amount == nil {
		return unknown
	}
	return show(*amount)
}

func nodesToBuy(q *plan.SizeQuote) string {
	if q.Add == nil {
		return "none is enough"
	}
	if len(q.Order) < 2 {
		return number(*q.Add)
	}
	var counts []string
	for _, line := range q.Order {
		counts = append(counts, number(line.Add)+"\u00a0"+render.Printable(line.Node))
	}
	return strings.Join(counts, " + ")
}

func describeNodes(cloud *inventory.Cloud, q *plan.SizeQuote, of func(*inventory.Host) string) string {
	var figures []string
	for _, line := range q.Order {
		figures = append(figures, of(line.Model))
	}
	if len(figures) > 0 {
		return strings.Join(figures, " / ")
	}
	if node, err := cloud.Whole().Host(q.Node); err == nil {
		return of(node)
	}
	return unknown
}

// leastSpare is the share that stays free after the loss. Of Ceph's pools it takes the tightest.
func leastSpare(left []plan.Leftover, resource string) string {
	var shares []float64
	for _, l := range left {
		if l.Resource == resource && !l.GoesWithLoss() {
			shares = append(shares, l.Share())
		}
	}
	if len(shares) == 0 {
		return unknown
	}
	return percent(slices.Min(shares))
}

func canRebuild(q *plan.SizeQuote) string {
	switch {
	case q.Ceph == nil:
		return unknown
	case q.Unhealed != "" || !q.Ceph.HealFits:
		return "no"
	case !q.Ceph.SpaceJudged:
		return "if there is room"
	}
	return "yes"
}
