package ceph

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/units"
)

const (
	defaultMemoryTargetGB = 4
	memoryTarget          = "osd_memory_target"
	autotune              = "osd_memory_target_autotune"
)

// config is `ceph config dump`, by section and then in the order of the options' names.
type config struct {
	sections map[string][]*row
	typeIDs  map[string]int
}

// daemon is what a section and a mask are matched against.
type daemon struct {
	sections []string // the widest first
	class    string
	location map[string]string
}

var anyOSD = daemon{sections: []string{"global", "osd"}}

func (o *osd) daemon() daemon {
	return daemon{[]string{"global", "osd", o.name()}, o.Class, o.location}
}

func (c *cluster) config() config {
	conf := config{map[string][]*row{}, map[string]int{}}
	for _, o := range c.parts[optionKind] {
		conf.sections[o.row.Section] = append(conf.sections[o.row.Section], o.row)
	}
	for _, options := range conf.sections {
		slices.SortStableFunc(options, func(a, b *row) int { return strings.Compare(a.Name, b.Name) })
	}
	for id, name := range c.bucketTypes() {
		conf.typeIDs[name] = max(conf.typeIDs[name], id)
	}
	return conf
}

// value is what a monitor would send a daemon, or empty. A later setting wins unless it directly follows
// a narrower mask of the same option. So osd/host:x beats osd.3, but only if no other option comes between them.
func (conf config) value(d daemon, name string) (value string) {
	var last string
	var narrowest int
	for _, section := range d.sections {
		for _, option := range conf.sections[section] {
			width, applies := conf.maskWidth(option.Mask, d)
			if !applies || option.Name == last && narrowest < width {
				continue
			}
			if last, narrowest = option.Name, width; last == name {
				value = option.Value
			}
		}
	}
	return value
}

// maskWidth grows with a bucket's type. A class is wider than any bucket, and no mask is widest.
func (conf config) maskWidth(mask string, d daemon) (width int, applies bool) {
	width = math.MaxInt
	for part := range strings.SplitSeq(mask, "/") {
		switch kind, name, _ := strings.Cut(part, ":"); {
		case kind == "":
		case kind == "class" && name == d.class:
			width = min(width, math.MaxInt-1)
		case kind != "class" && name == d.location[kind]:
			width = conf.typeIDs[kind]
		default:
			return 0, false
		}
	}
	return width, true
}

func (conf config) memoryTargetGB(d daemon) float64 {
	bytes, _ := units.Size(conf.value(d, memoryTarget), 1) // joinConfig has checked it
	return cmp.Or(gibibytes(amount(bytes)), defaultMemoryTargetGB)
}

func (conf config) isAutotuned(d daemon) bool {
	on, _ := units.Bool(conf.value(d, autotune)) // likewise
	return on
}

// joinConfig writes defaults too, so that they replace what an earlier import found.
func (c *cluster) joinConfig() error {
	for _, o := range c.parts[optionKind] {
		if err := checkOption(o.row); err != nil {
			return o.at.Problemf("%s cannot be %s", o.row.Name, diag.Quote(o.row.Value))
		}
	}
	if len(c.parts[optionKind]) == 0 {
		return nil
	}
	conf, s := c.config(), c.section
	setting := func(name, standard string) string {
		return cmp.Or(conf.value(daemon{sections: []string{"global", "mon", "mgr"}}, name), standard)
	}
	number := func(name, standard string) float64 {
		value, _ := strconv.ParseFloat(setting(name, standard), 64) // checked above
		return value
	}
	s.OSDMemoryTargetGB, s.Autotune = new(roundUp(conf.memoryTargetGB(anyOSD))), new(conf.isAutotuned(anyOSD))
	s.AutotuneRatio = new(min(number("mgr/cephadm/autotune_memory_target_ratio", "0.7"), 1))
	s.UpmapMaxDeviation = new(int64(max(number("mgr/balancer/upmap_max_deviation", "5"), 1)))
	s.TargetPGPerOSD = new(int64(max(number("mon_target_pg_per_osd", "100"), 1)))
	s.DownOutSubtreeLimit, s.Balancer = setting("mon_osd_down_out_subtree_limit", "rack"), setting("mgr/balancer/mode", "upmap")
	if active, _ := units.Bool(setting("mgr/balancer/active", "true")); !active || s.Balancer == "none" {
		s.Balancer = "off"
	}
	return nil
}

func checkOption(option *row) (err error) {
	var number float64
	most := 1e5
	switch option.Name {
	case memoryTarget:
		number, err = units.Size(option.Value, 1)
		most = 1e15
	case autotune, "mgr/balancer/active":
		_, err = units.Bool(option.Value)
	case "mgr/cephadm/autotune_memory_target_ratio", "mgr/balancer/upmap_max_deviation", "mon_target_pg_per_osd":
		number, err = strconv.ParseFloat(option.Value, 64)
	}
	if !(number >= 0 && number <= most) {
		return strconv.ErrRange
	}
	return err
}

// hostTargetGB is the mean of a host's OSDs, which keeps their sum. It is nil where the cluster's figure holds.
func (conf config) hostTargetGB(osds []*osd) *float64 {
	if len(osds) == 0 {
		return nil
	}
	var sum float64
	for _, o := range osds {
		sum += conf.memoryTargetGB(o.daemon())
	}
	return unless(roundUp(sum/float64(len(osds))), roundUp(conf.memoryTargetGB(anyOSD)))
}

func roundUp(gb float64) float64 { return math.Ceil(gb*100-1e-9) / 100 }
