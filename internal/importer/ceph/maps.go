package ceph

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// weightOne is 1.0 in CRUSH's fixed point, in which weights need five decimals.
const weightOne, weightDecimals = 0x10000, 5

type bucketType struct {
	ID   int    `json:"type_id"`
	Name string `json:"name"`
}

type bucket struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Type  string `json:"type_name"`
	Alg   string `json:"alg"`
	Items []struct {
		ID     int64  `json:"id"`
		Weight uint32 `json:"weight"`
	} `json:"items"`
}

type step struct {
	Op       string `json:"op"`
	Item     int    `json:"item"`
	ItemName string `json:"item_name"`
	Num      *int   `json:"num"`
	Type     string `json:"type"`
	Opcode   int    `json:"opcode"` // for the steps that Ceph's dump has no name for
	Arg      int    `json:"arg1"`
}

var opcodes = map[int]string{
	10: "set_choose_local_tries", 11: "set_choose_local_fallback_tries", 12: "set_chooseleaf_vary_r", 13: "set_chooseleaf_stable",
	14: "set_msr_descents", 15: "set_msr_collision_tries",
}

type tunables struct {
	LocalTries    int64 `json:"choose_local_tries"`
	FallbackTries int64 `json:"choose_local_fallback_tries"`
	TotalTries    int64 `json:"choose_total_tries"`
	DescendOnce   int64 `json:"chooseleaf_descend_once"`
	VaryR         int64 `json:"chooseleaf_vary_r"`
	Stable        int64 `json:"chooseleaf_stable"`
	StrawVersion  int64 `json:"straw_calc_version"`
}

type chooseArg struct {
	Bucket    int64      `json:"bucket_id"`
	WeightSet [][]amount `json:"weight_set"`
	IDs       []int64    `json:"ids"`
}

type upmap struct {
	PG       string `json:"pgid"`
	OSDs     []int  `json:"osds"`
	Primary  *int   `json:"primary_osd"`
	Mappings []struct {
		From int `json:"from"`
		To   int `json:"to"`
	} `json:"mappings"`
}

// newest is the first of the highest epoch, or nil.
func newest(outputs []*output) *output {
	if len(outputs) == 0 {
		return nil
	}
	return slices.MaxFunc(outputs, func(a, b *output) int { return cmp.Compare(or(a.Epoch, 0), or(b.Epoch, 0)) })
}

// chooseMaps takes the newest OSD map, and the CRUSH map that goes with it.
func (c *cluster) chooseMaps() error {
	c.section.Map = &document.CephMap{}
	if c.first != nil {
		c.section.Map.FSID = c.first.FSID
	}
	if c.osdMap = newest(c.parts[osdMapKind]); c.osdMap != nil {
		if c.osdMap.Epoch == nil || c.osdMap.OSDs == nil || c.osdMap.Pools == nil {
			return c.osdMap.at.Problemf("the OSD map lacks its epoch, osds or pools").WithFix("save the whole output again")
		}
		for _, o := range c.parts[osdMapKind] {
			if or(o.Epoch, 0) != *c.osdMap.Epoch {
				c.into.WarnAbout(o.at.File, "the OSD map is older than that of %s, which is taken", c.osdMap.at.File)
			}
		}
	}
	// A CRUSH dump has no epoch of its own; that in a report has the report's.
	rank := func(o *output) int {
		if o.Epoch == nil {
			return 1
		} else if c.osdMap != nil && *o.Epoch == *c.osdMap.Epoch {
			return 2
		}
		return 0
	}
	for _, o := range slices.SortedStableFunc(slices.Values(c.parts[crushKind]), func(a, b *output) int { return rank(b) - rank(a) }) {
		switch {
		case c.crush == nil:
			c.crush = o
		case reflect.DeepEqual([]any{o.Buckets, o.Rules, o.Tunables, o.ChooseArgs}, []any{c.crush.Buckets, c.crush.Rules, c.crush.Tunables, c.crush.ChooseArgs}):
		case rank(o) == rank(c.crush):
			return o.at.Problemf("the CRUSH map differs from that in %s", c.crush.at.File).WithFix(oneCluster)
		default:
			c.into.WarnAbout(o.at.File, "the CRUSH map differs from that in %s, which is taken", c.crush.at.File)
		}
	}
	if c.osdMap != nil {
		c.readOSDMap()
	}
	if c.crush != nil {
		return c.readCrushMap()
	}
	return nil
}

// Ceph sets these flags itself, and they never change.
var permanentFlags = []string{"sortbitwise", "recovery_deletes", "purged_snapdirs", "pglog_hardlimit"}

func (c *cluster) readOSDMap() {
	from, m := c.osdMap, c.section.Map
	m.Epoch, m.Release = from.Epoch, from.Release
	for _, flag := range from.Flags {
		if !slices.Contains(permanentFlags, flag) {
			m.Flags = append(m.Flags, flag)
		}
	}
	ratio := func(value float32) *float64 { return unless(min(max(rounded(float64(value), 6), 0), 1), 0) }
	c.section.NearfullRatio, c.section.BackfillfullRatio, c.section.FullRatio = ratio(from.Nearfull), ratio(from.Backfillfull), ratio(from.Full)
	var stretch struct {
		Enabled bool `json:"stretch_mode_enabled"`
		Type    int  `json:"stretch_mode_bucket"`
	}
	if json.Unmarshal(from.Stretch, &stretch) == nil && stretch.Enabled {
		m.StretchMode = cmp.Or(c.bucketTypes()[stretch.Type], "datacenter")
	}
}

// bucketTypes gives the types' names by id.
func (c *cluster) bucketTypes() map[int]string {
	if c.crush == nil {
		return maps.Collect(slices.All(strings.Fields("osd host chassis rack row pdu pod room datacenter zone region root")))
	}
	names := map[int]string{}
	for _, t := range c.crush.Types {
		names[t.ID] = t.Name
	}
	return names
}

func (c *cluster) readCrushMap() error {
	from, m := c.crush, c.section.Map
	t := from.Tunables
	if t == nil || from.Buckets == nil || from.Rules == nil {
		return from.at.Problemf("the CRUSH map lacks its buckets, rules or tunables").WithFix("save the whole output again")
	}
	if min(t.LocalTries, t.FallbackTries, t.TotalTries, t.VaryR) < 0 || max(t.LocalTries, t.FallbackTries, t.TotalTries) > 10_000 || t.VaryR > 32 {
		return from.at.Problemf("CRUSH's tunables are out of range")
	}
	m.Tunables = &document.CrushTunables{
		ChooseLocalTries: t.LocalTries, ChooseLocalFallbackTries: t.FallbackTries, ChooseTotalTries: t.TotalTries,
		ChooseleafDescendOnce: t.DescendOnce, ChooseleafVaryR: t.VaryR, ChooseleafStable: t.Stable, StrawCalcVersion: t.StrawVersion,
	}
	for _, b := range from.Buckets {
		if b.ID >= 0 || b.ID < -maxID || b.Name == "" || b.Type == "" {
			return from.at.Problemf("bucket %s lacks its negative id, its name or its type_name", diag.Quote(b.Name))
		}
		e := &document.CrushBucket{ID: &b.ID, Name: b.Name, Type: b.Type, Alg: or(unless(b.Alg, "straw2"), "")}
		for _, item := range b.Items {
			e.Items, e.Weights = append(e.Items, &item.ID), append(e.Weights, new(rounded(float64(item.Weight)/weightOne, weightDecimals)))
		}
		c.buckets[int(b.ID)], m.Buckets = e, append(m.Buckets, e)
	}
	for _, key := range slices.Sorted(maps.Keys(from.ChooseArgs)) {
		pool, err := strconv.ParseInt(strings.Replace(key, "18446744073709551615", "-1", 1), 10, 32) // as unsigned
		if err != nil {
			return from.at.Problemf("choose_args: %s is no pool's id", diag.Quote(key))
		}
		for _, arg := range from.ChooseArgs[key] {
			m.ChooseArgs = append(m.ChooseArgs, arg.entry(pool))
		}
	}
	return nil
}

func (a chooseArg) entry(pool int64) *document.CrushChooseArg {
	e := &document.CrushChooseArg{Pool: unless(pool, -1), Bucket: &a.Bucket}
	for _, id := range a.IDs {
		e.IDs = append(e.IDs, &id)
	}
	for _, weights := range a.WeightSet {
		row := []*float64{}
		for _, weight := range weights {
			row = append(row, new(rounded(float64(weight), weightDecimals)))
		}
		e.WeightSet = append(e.WeightSet, row)
	}
	return e
}

func (c *cluster) joinRules() {
	rules := c.parts[ruleKind]
	if c.crush != nil {
		rules = rowsOf(c.crush.at, c.crush.Rules)
	}
	osdType := c.bucketTypes()[0]
	for _, o := range rules {
		if o.kind() != ruleKind || c.rules[*o.row.RuleID] != nil {
			continue
		}
		id := *o.row.RuleID
		e := &document.CrushRule{ID: new(int64(id)), Name: cmp.Or(o.row.RuleName, fmt.Sprint("rule-", id))}
		for _, s := range o.row.Steps {
			if s.Type == osdType {
				s.Type = "osd"
			}
			if b := c.buckets[s.Item]; b != nil && s.ItemName == "" {
				s.ItemName = b.Name
			}
			e.Steps = append(e.Steps, s.text())
		}
		c.rules[id], c.section.Map.Rules = e, append(c.section.Map.Rules, e)
	}
}

func (s step) text() string {
	switch {
	case s.Op == "":
		return fmt.Sprint(cmp.Or(opcodes[s.Opcode], fmt.Sprint("opcode_", s.Opcode)), " ", s.Arg)
	case s.Op == "take":
		return "take " + s.ItemName
	case s.Num == nil:
		return s.Op
	}
	return strings.TrimSpace(fmt.Sprint(s.Op, " ", *s.Num, " ", s.Type))
}

// addUpmaps is for both maps: without CRUSH's, there is nothing for them to override.
func (c *cluster) addUpmaps() {
	if m := c.section.Map; m != nil && c.osdMap != nil && c.crush != nil {
		m.PGUpmap, m.PGUpmapItems, m.PGUpmapPrimaries = upmapLines(c.osdMap.Upmaps), upmapLines(c.osdMap.UpmapItems), upmapLines(c.osdMap.Primaries)
	}
}

func upmapLines(upmaps []upmap) (lines []string) {
	var line []byte
	add := func(osds ...int) {
		for _, osd := range osds {
			line = strconv.AppendInt(append(line, ' '), int64(osd), 10)
		}
	}
	for _, u := range upmaps {
		line = append(line[:0], u.PG...)
		if add(u.OSDs...); u.Primary != nil {
			add(*u.Primary)
		}
		for _, m := range u.Mappings {
			add(m.From, m.To)
		}
		if len(line) > len(u.PG) {
			lines = append(lines, string(line))
		}
	}
	return lines
}
