package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Gauge is one metric for node_exporter's textfile collector.
type Gauge struct {
	Name, Help string
	samples    []sample
}

type sample struct {
	value  float64
	labels []string
}

// Set adds a sample. Labels are pairs of name and value.
func (g *Gauge) Set(value float64, labels ...string) {
	g.samples = append(g.samples, sample{value, slices.Clone(labels)})
}

// Label gives every sample so far one more label.
func (g *Gauge) Label(name, value string) {
	for i := range g.samples {
		g.samples[i].labels = append(g.samples[i].labels, name, value)
	}
}

func (s sample) line(name string) string {
	labels := s.labels
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var pairs []string
	for i := 0; i+1 < len(labels); i += 2 {
		pairs = append(pairs, labels[i]+`="`+escape.Replace(strings.ToValidUTF8(labels[i+1], "?"))+`"`)
	}
	if len(pairs) > 0 {
		name += "{" + strings.Join(pairs, ",") + "}"
	}
	return name + " " + strconv.FormatFloat(s.value, 'f', -1, 64)
}

// WriteGauges writes Prometheus's text format, leaving out gauges without samples.
func WriteGauges(w io.Writer, gauges ...*Gauge) error {
	for _, g := range gauges {
		if len(g.samples) == 0 {
			continue
		}
		lines := make([]string, len(g.samples))
		for i, s := range g.samples {
			lines[i] = s.line(g.Name)
		}
		if _, err := fmt.Fprintf(w, "# HELP %s %s\n# TYPE %s gauge\n%s\n", g.Name, g.Help, g.Name, strings.Join(lines, "\n")); err != nil {
			return err
		}
	}
	return nil
}
