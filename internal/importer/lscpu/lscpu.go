// Package lscpu reads the output of `lscpu -J`.
package lscpu

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/units"
)

// Reader reads lscpu's JSON, and refuses its plain output.
func Reader(into *records.Set) records.Reader {
	return records.Reader{
		Text: func(name string, text []byte) (bool, error) {
			if bytes.HasPrefix(bytes.TrimSpace(text), []byte("Architecture:")) {
				return false, diag.Position{File: name}.Problemf("this is lscpu's plain output").WithFix("save `lscpu -J`")
			}
			return false, nil
		},
		Object: func(d *records.Object) (bool, error) {
			if !d.Has("lscpu") {
				return false, nil
			}
			return true, readLscpu(d, into)
		},
		Optional: true,
	}
}

// field has children when lscpu wrote to a terminal.
type field struct {
	Field    string  `json:"field"`
	Data     any     `json:"data"`
	Children []field `json:"children"`
}

func flatten(fields []field, into map[string]string) {
	for _, f := range fields {
		name := strings.ToLower(strings.Trim(f.Field, ": "))
		switch data := f.Data.(type) {
		case string:
			into[name] = strings.TrimSpace(data)
		case float64:
			into[name] = strconv.FormatFloat(data, 'f', -1, 64)
		}
		flatten(f.Children, into)
	}
}

func readLscpu(d *records.Object, into *records.Set) error {
	var tree []field
	if err := d.DecodeKey(&tree, "lscpu"); err != nil {
		return err
	}
	fields := map[string]string{}
	flatten(tree, fields)
	cpus, err := units.Integer(fields["cpu(s)"])
	if online, ok := fields["on-line cpu(s) list"]; ok { // Nova counts these
		if cpus, err = countCPUs(online); err != nil {
			return d.At.Problemf("%s is not a list of CPUs", diag.Quote(online))
		}
	}
	if err != nil || cpus < 1 || cpus > 1e6 {
		return d.At.Problemf(`no count of CPUs in the field "CPU(s):"`).WithFix("save `LC_ALL=C lscpu -J`")
	}
	facts := records.HostFacts{Host: document.Host{Cores: &cpus}, At: d.At, Source: records.FromLscpu}
	facts.SetCPUInfo(fields["architecture"], strings.Fields(fields["flags"]))
	facts.SetCPUVendor(fields["vendor id"])
	into.AddMachine(facts, nil)
	return nil
}

// countCPUs counts a list such as 0-13,28-41.
func countCPUs(list string) (count int64, err error) {
	for span := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(span), "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 20)
		last, lastErr := strconv.ParseUint(to, 10, 20)
		if firstErr != nil || lastErr != nil || last < first {
			return 0, strconv.ErrSyntax
		}
		count += int64(last-first) + 1
	}
	return count, nil
}
