package mip

import (
	"bufio"
	"io"
	"math"
	"strconv"
)

type term struct {
	factor   float64
	variable string
}

type row struct {
	name     string
	terms    []term
	relation string
	side     float64
}

type variable struct {
	name  string
	most  float64 // the least is 0
	whole bool
}

// program is a mixed-integer program to minimize.
type program struct {
	comments  []string
	objective []term
	rows      []row
	variables []variable
}

func (p *program) variable(name string, most float64, whole bool) string {
	p.variables = append(p.variables, variable{name, most, whole})
	return name
}

func (p *program) row(name string, terms []term, relation string, side float64) {
	if len(terms) > 0 {
		p.rows = append(p.rows, row{name, terms, relation, side})
	}
}

func (p *program) charge(factor float64, variable string) {
	if factor != 0 {
		p.objective = append(p.objective, term{factor, variable})
	}
}

// name makes x_3_7 and the like. No user's text is ever part of a name.
func name(prefix string, indexes ...int) string {
	for _, index := range indexes {
		prefix += "_" + strconv.Itoa(index)
	}
	return prefix
}

func number(value float64) string { return strconv.FormatFloat(value, 'g', 15, 64) }

// write gives the program in CPLEX's LP format, with the objective times scale.
func (p *program) write(w io.Writer, scale float64) error {
	out := bufio.NewWriter(w)
	// A bufio.Writer keeps its first error for Flush.
	put := func(words ...string) {
		for _, word := range words {
			_, _ = out.WriteString(word)
		}
	}
	sum := func(terms []term, scale float64) {
		const perLine = 5
		for i, t := range terms {
			if i > 0 && i%perLine == 0 {
				put("\n  ")
			}
			sign := " + "
			if t.factor < 0 {
				sign = " - "
			}
			put(sign, number(math.Abs(t.factor*scale)), " ", t.variable)
		}
	}
	for _, comment := range p.comments {
		put("\\ ", comment, "\n")
	}
	put("Minimize\n value:")
	sum(p.objective, scale)
	put("\nSubject To\n")
	for _, r := range p.rows {
		put(" ", r.name, ":")
		sum(r.terms, 1)
		put(" ", r.relation, " ", number(r.side), "\n")
	}
	put("Bounds\n")
	for _, v := range p.variables {
		put(" 0 <= ", v.name, " <= ", number(v.most), "\n")
	}
	put("General\n")
	for _, v := range p.variables {
		if v.whole {
			put(" ", v.name, "\n")
		}
	}
	put("End\n")
	return out.Flush()
}
