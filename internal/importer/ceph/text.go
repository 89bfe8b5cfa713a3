package ceph

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/units"
)

var (
	treeHeader  = regexp.MustCompile(`^\s*ID\s+(CLASS\s+)?WEIGHT\s+(TYPE NAME|REWEIGHT)\b`)
	spaceHeader = regexp.MustCompile(`^\s*(--- RAW STORAGE ---|RAW STORAGE:)`)
	otherPlain  = regexp.MustCompile(`(?m)^(?:(pool \d+ '.*' (?:replicated|erasure) )|(\s*WHO\s+MASK\s+LEVEL\b))`)
	// A cell is a word, or a size with its unit.
	cell    = regexp.MustCompile(`\d[\d.]* ?(?:[KMGTPE]i)?B\b|\S+`)
	heading = regexp.MustCompile(`RAW USE\b|MAX AVAIL|QUOTA \w+|USED COMPR|UNDER COMPR|\S+`)
	number  = regexp.MustCompile(`^-?[\d.]+$`)
)

// line is a line of plain output, cut into cells.
type line struct {
	at     diag.Position
	cells  []string
	starts []int
}

// readPlain reads the tables of `ceph osd tree`, `osd df`, `osd df tree` and `df`, of which a file may hold several.
func readPlain(name string, text []byte) (outputs []*output, err error) {
	head := records.Head(text)
	if !bytes.Contains(head, []byte("WEIGHT")) && !bytes.Contains(head, []byte("STORAGE")) {
		return nil, refuseOtherPlain(name, head)
	}
	const mostLines = 500_000
	lines := strings.SplitN(strings.ReplaceAll(string(text), "\u00a0", " "), "\n", mostLines+1) // as pasted from a web page
	if len(lines) > mostLines {
		return nil, diag.Position{File: name}.Problemf("the file is past the limit of %d lines", mostLines)
	}
	isHeader := func(text string) bool { return treeHeader.MatchString(text) || spaceHeader.MatchString(text) }
	for start := slices.IndexFunc(lines, isHeader); start >= 0 && start < len(lines); {
		read, table := readPlainSpace, []line{cut(name, start, lines[start], heading)}
		if treeHeader.MatchString(lines[start]) {
			read = readPlainTree
		}
		for start++; start < len(lines) && !isHeader(lines[start]); start++ {
			if l := cut(name, start, lines[start], cell); len(l.cells) > 0 {
				table = append(table, l)
			}
		}
		o := &output{at: table[0].at, plain: true}
		if err := read(o, table); err != nil {
			return nil, err
		}
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func refuseOtherPlain(name string, head []byte) error {
	if !bytes.Contains(head, []byte("min_size ")) && !bytes.Contains(head, []byte("MASK")) {
		return nil
	}
	match, command := otherPlain.FindSubmatch(head), records.CephConfig
	switch {
	case match == nil:
		return nil
	case bytes.Contains(head, []byte("\nfsid ")):
		command = records.OSDDump
	case match[1] != nil:
		command = records.PoolList
	}
	return diag.Position{File: name}.Problemf("this output of Ceph is read only as JSON").WithFix("save `" + command + "`")
}

func cut(name string, index int, text string, pattern *regexp.Regexp) line {
	l := line{at: diag.Position{File: name, Line: index + 1}}
	for _, span := range pattern.FindAllStringIndex(text, 64) {
		l.cells, l.starts = append(l.cells, text[span[0]:span[1]]), append(l.starts, span[0])
	}
	return l
}

// cells gives a line's cells by their headings, and remembers whether any that was asked for is bad.
type cells struct {
	headings, values []string
	bad              bool
}

func (c *cells) text(heading string) string {
	i := slices.Index(c.headings, heading)
	if c.bad = c.bad || i >= len(c.values); i < 0 || c.bad {
		return ""
	}
	return c.values[i]
}

// amount is nil if there is no such column. A size is in bytes.
func (c *cells) amount(heading string) *amount {
	text := c.text(heading)
	if text == "" || strings.HasSuffix(text, "nan") {
		return nil
	}
	digits := strings.TrimRight(text, " KMGTPEiB")
	value, err := strconv.ParseFloat(digits, 64)
	if unit := strings.TrimSpace(text[len(digits):]); unit != "" {
		value *= math.Pow(1024, float64(strings.IndexByte("BKMGTPE", unit[0])))
	}
	if c.bad = c.bad || err != nil || !(value >= 0 && value < 1e20); c.bad {
		return nil
	}
	return new(amount(value))
}

// size is amount for a cell that must have its unit, so that a line which is cut short shows.
func (c *cells) size(heading string) *amount {
	c.bad = c.bad || c.text(heading) != "" && !strings.HasSuffix(c.text(heading), "B")
	return c.amount(heading)
}

// printsAs reports whether Ceph could have printed a size so. It shows one decimal below 10 of a unit, and else none.
func printsAs(gb, printed float64) bool {
	unit := math.Pow(1024, math.Floor(math.Log(printed*float64(units.InGiB))/math.Log(1024)+1e-9)) / float64(units.InGiB)
	if printed/unit < 10 {
		unit /= 10
	}
	return math.Abs(gb-printed) <= unit*0.51
}

// readPlainTree finds each line's parent by how far its type or name is indented.
func readPlainTree(o *output, table []line) error {
	type level struct{ indent, index int }
	var above []level
	headings := slices.DeleteFunc(table[0].cells, func(h string) bool { return h == "CLASS" || h == "NAME" })
	o.Stray = []node{}
	for _, l := range table[1:] {
		if l.cells[0] == "TOTAL" {
			o.Summary.KB = or((&cells{headings: []string{"", "SIZE"}, values: l.cells}).amount("SIZE"), 0) / 1024
			return nil
		}
		if !number.MatchString(l.cells[0]) { // a prompt or a warning
			continue
		}
		n, indent, ok := treeNode(headings, l)
		if !ok {
			return l.at.Problemf("this line of Ceph's tree is cut short or damaged").WithFix("save `" + records.OSDTree + "`")
		}
		if len(above) > 0 && (indent-above[0].indent)%4 != 0 {
			return l.at.Problemf("the tree has lost its indentation").WithFix("save `" + records.OSDTree + "`")
		}
		for len(above) > 0 && above[len(above)-1].indent >= indent {
			above = above[:len(above)-1]
		}
		if len(above) > 0 {
			parent := &o.Nodes[above[len(above)-1].index]
			parent.Children = append(parent.Children, *n.ID)
		}
		if *n.ID < 0 {
			above = append(above, level{indent, len(o.Nodes)})
		}
		o.Nodes = append(o.Nodes, n)
	}
	if slices.Contains(headings, "SIZE") || !isWhole(o.Nodes) {
		return table[len(table)-1].at.Problemf("Ceph's tree is cut off").WithFix("save the whole output again")
	}
	return nil
}

// isWhole checks a tree that has no line of totals: the items of its last root must come to that root's weight.
func isWhole(nodes []node) bool {
	weights := map[int]amount{}
	for _, n := range nodes {
		weights[*n.ID] = n.Weight
	}
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n node) bool {
		missing := n.Weight
		for _, child := range n.Children {
			missing -= weights[child]
		}
		return *n.ID < 0 && missing > 0.001*n.Weight+0.001
	})
}

func treeNode(headings []string, l line) (n node, indent int, ok bool) {
	id, err := strconv.Atoi(l.cells[0])
	n = node{ID: &id, Type: "osd"}
	values, starts := l.cells, l.starts
	if len(values) > 1 && !number.MatchString(values[1]) {
		n.Class = values[1]
		values, starts = slices.Delete(values, 1, 2), slices.Delete(starts, 1, 2)
	}
	if status := slices.Index(headings, "STATUS"); id < 0 && status >= 0 { // a bucket has none
		headings = slices.Delete(slices.Clone(headings), status, status+1)
	}
	c := &cells{headings: headings, values: values}
	n.Weight = or(c.amount("WEIGHT"), 0)
	name := slices.Index(headings, "TYPE")
	if name >= len(values) || id < 0 && (name < 0 || name+1 >= len(values)) {
		return n, 0, false
	} else if name >= 0 {
		indent = starts[name]
	}
	if id < 0 {
		n.Type, n.Name = values[name], values[name+1]
		return n, indent, err == nil && !c.bad
	}
	if n.Status = c.text("STATUS"); n.Status == "DNE" {
		n.Reweight = new(0.0)
		return n, indent, err == nil
	}
	n.Reweight, n.Affinity, n.KB = (*float64)(c.amount("REWEIGHT")), c.amount("PRI-AFF"), or(c.size("SIZE"), 0)/1024
	if percent := c.amount("%USE"); percent != nil { // it has more digits than RAW USE
		n.UsedKB = new(n.KB * *percent / 100)
	}
	return n, indent, err == nil && !c.bad
}

func readPlainSpace(o *output, table []line) error {
	o.Total = &totalSpace{}
	var headings []string
	for _, l := range table[1:] {
		switch c := (&cells{headings: headings, values: l.cells}); {
		case l.cells[0] == "TOTAL" && headings == nil:
			o.Total.Bytes = or((&cells{headings: []string{"", "SIZE"}, values: l.cells}).size("SIZE"), 0)
		case l.cells[0] == "POOL" && headings == nil:
			headings, o.Pools = heading.FindAllString(strings.Join(l.cells, " "), -1), []*row{}
		case headings != nil && len(l.cells) > 1 && slices.ContainsFunc(l.cells[1:], number.MatchString):
			for len(c.values) > len(headings) { // a name with spaces
				c.values = append([]string{c.values[0] + " " + c.values[1]}, c.values[2:]...)
			}
			r := &row{Name: c.values[0], ID: new(int(or(c.amount("ID"), 0))), PGNum: int64(min(or(c.amount("PGS"), 0), maxPGs))}
			r.Space = &poolSpace{Stored: c.size("STORED"), Used: or(c.size("USED"), 0), MaxAvail: c.size("MAX AVAIL")}
			if c.text("QUOTA BYTES") != "N/A" {
				r.Space.Quota = or(c.size("QUOTA BYTES"), 0)
			}
			if o.Pools = append(o.Pools, r); c.bad || r.Space.MaxAvail == nil {
				return l.at.Problemf("this line of `ceph df` is cut short or damaged").WithFix("save `" + records.CephDF + "`")
			}
		}
	}
	if len(o.Pools) == 0 && !slices.Contains(headings, "MAX AVAIL") || o.Total.Bytes == 0 {
		return table[len(table)-1].at.Problemf("the output of `ceph df` is cut off").WithFix("save the whole output again")
	}
	return nil
}
