package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
)

// field is what a column holds. Those from flavor on decide the guest's spec.
type field int

const (
	name field = iota
	id
	created
	deleted
	resized
	flavor
	vcpus
	ram
	disk
	project
	group
	zone
	fields
)

// headings are each field's own, and then those of Nova's tables and the client's lists.
var headings = [fields][]string{
	name:    {"name", "guest", "display_name", "server", "instance", "vm"},
	id:      {"id", "uuid"},
	created: {"created", "created_at"},
	deleted: {"deleted", "deleted_at", "terminated_at"},
	resized: {"resized", "resized_at"},
	flavor:  {"flavor", "flavour", "flavor_name"},
	vcpus:   {"vcpus", "vcpu", "cpus", "cores"},
	ram:     {"ram", "memory"},
	disk:    {"disk", "root"},
	project: {"project", "project_id", "project_name", "tenant", "tenant_id"},
	group:   {"group", "server_group"},
	zone:    {"zone", "availability_zone"},
}

// fieldOf reads a heading such as "Created At", "ram_gb" or "RAM (MiB)". It gives fields for an unknown one.
func fieldOf(heading string) (field, units.Unit) {
	stem, written := textfile.Heading(heading)
	stem = strings.ReplaceAll(stem, "_", "")
	for f, known := range headings {
		for _, own := range known {
			suffix, starts := strings.CutPrefix(stem, strings.ReplaceAll(own, "_", ""))
			if !starts {
				continue
			}
			if _, unit := units.CutUnit("1" + cmp.Or(suffix, written)); suffix == "" || unit != 0 && (field(f) == ram || field(f) == disk) {
				return field(f), unit
			}
		}
	}
	return fields, 0
}

func isHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { f, _ := fieldOf(cell); return f == created })
}

// columns says where each field is.
type columns struct {
	of     [fields]int // -1: nowhere
	unit   [fields]units.Unit
	unread []string
}

func newColumns(header []string) (*columns, error) {
	c := &columns{}
	for f := range c.of {
		c.of[f] = -1
	}
	for i, heading := range header {
		switch f, unit := fieldOf(heading); {
		case heading == "":
		case f == fields:
			// Without its deletes or resizes a trace would read well, and give another answer.
			if meant := diag.Nearest(heading, []string{"deleted", "resized"}); meant != "" && !slices.Contains(header, meant) {
				return nil, diag.UnknownName("column", heading, []string{meant})
			}
			c.unread = append(c.unread, heading)
		case c.has(f):
			return nil, fmt.Errorf("the columns %s and %s say the same thing; keep one", diag.Quote(header[c.of[f]]), diag.Quote(heading))
		default:
			c.of[f], c.unit[f] = i, unit
		}
	}
	c.unit[disk] = cmp.Or(c.unit[disk], units.InGiB)
	switch {
	case !c.has(flavor) && (!c.has(vcpus) || !c.has(ram)):
		return nil, fmt.Errorf("the header gives no size: it needs a column flavor, or both vcpus and ram_gb%s", c.others())
	case !c.has(deleted):
		return nil, fmt.Errorf("the header has no column deleted; add it, and leave it empty for a guest that still runs%s", c.others())
	case c.has(resized) && !c.has(name) && !c.has(id):
		return nil, fmt.Errorf("the header needs a column name or id, to say which guest is resized%s", c.others())
	}
	return c, nil
}

func (c *columns) others() string {
	if len(c.unread) == 0 {
		return ""
	}
	return " (not read: " + diag.Few(c.unread, 6) + ")"
}

func (c *columns) has(f field) bool { return c.of[f] >= 0 }

// cell is empty for a column that is missing, and for the usual ways to say "no value".
func (c *columns) cell(cells []string, f field) string {
	if c.of[f] < 0 || c.of[f] >= len(cells) {
		return ""
	}
	cell := cells[c.of[f]]
	if f > name && len(cell) <= len("none") && slices.Contains(blanks, strings.ToLower(cell)) {
		return ""
	}
	return cell
}

var blanks = []string{"-", "–", "—", "n/a", "na", "#n/a", "nan", "nat", "none", "null", `\n`}
