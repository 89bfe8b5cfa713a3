package rvtools

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/units"
)

// sheet is a table whose columns are known.
type sheet struct {
	*table.Sheet
	columns
	kind   string // one of sheetNames, or empty
	header table.Row
}

// row reads the cells of one row, and records what is wrong with them.
type row struct {
	*sheet
	cells    table.Row
	problems *diag.Problems
	stop     error // ends the reading
}

// maxRows is what a workbook's sheet holds.
const maxRows = 1 << 20

var errTooManyProblems = errors.New("too many problems")

// each reads the rows that name something in the column key. A heading there starts a second export's rows.
func (s *sheet) each(key column, problems *diag.Problems, read func(*row)) {
	r, rows := &row{sheet: s, problems: problems}, 0
	var short []diag.Position // the first two rows that end early
	var last diag.Position
	err := s.Each(s.header, func(cells table.Row) error {
		switch r.cells = cells; {
		case r.text(key) == "" && r.text(colPowerstate) == "":
		case r.isHeader(key):
			s.header = table.Row{Line: cells.Line, Cells: slices.Clone(cells.Cells)}
			s.columns = columnsOf(s.header)
		case rows == maxRows:
			return r.at().Problemf("%s is past the limit of %d rows", s.kind, maxRows)
		case s.Title == "" && r.isBroken():
			problems.Add(r.at().Problemf("the row does not fit the header: a value holds a quote or a separator").WithFix("mend it, or export a workbook"))
		default:
			if rows, last = rows+1, r.at(); len(short) < 2 && len(cells.Cells) < len(s.header.Cells) && r.text(colPowerstate)+r.text(colCapacity) != "" {
				short = append(short, last)
			}
			read(r)
		}
		if problems.Full() {
			return errTooManyProblems
		}
		return r.stop
	})
	if !errors.Is(err, errTooManyProblems) {
		problems.Add(err)
	}
	if s.Title == "" && rows > 1 && len(short) == 1 && short[0] == last && err == nil {
		problems.Add(last.Problemf("only the last row is shorter than the header, so the file may be cut off").WithFix("copy the whole file again"))
	}
}

func (r *row) isHeader(key column) bool {
	name := strings.TrimPrefix(r.text(key), "\ufeff")
	return strings.EqualFold(name, r.header.Text(r.columns[key])) && len(columnsOf(r.cells)) > 1
}

// isBroken tells a CSV row whose cells have shifted, or whose open quote has swallowed the next rows.
func (r *row) isBroken() bool {
	for i, cell := range r.cells.Cells {
		if i >= len(r.header.Cells) && strings.TrimSpace(cell) != "" || strings.Contains(cell, "\n") && swallowedRow.MatchString(cell) {
			return true
		}
	}
	return false
}

var swallowedRow = regexp.MustCompile(`\n.*[,;\t]"?(poweredOn|poweredOff|suspended)"?[,;\t]`)

func (r *row) at() diag.Position { return diag.Position{File: r.Name, Line: r.cells.Line} }

func (r *row) check(c column, err error) {
	if err != nil {
		r.problems.Addf(r.at(), "column %s of %s: %v", diag.Quote(r.header.Text(r.columns[c])), r.kind, err)
	}
}

// text is a cell, cut to the length that Nova allows a name.
func (r *row) text(c column) string {
	const longest = 255
	text := r.fullText(c)
	if len(text) > longest {
		if runes := []rune(text); len(runes) > longest {
			return string(runes[:longest])
		}
	}
	return text
}

func (r *row) fullText(c column) string {
	if i, has := r.columns[c]; has {
		return r.cells.Text(i)
	}
	return ""
}

// kept is text that does not hold the rest of its row in memory.
func (r *row) kept(c column) string { return strings.Clone(r.text(c)) }

// absent stands for a number that is not given.
const absent = -1

var oneGroup = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// number reads a column of whole numbers, so 8.192 is 8192. RVTools writes -1 for none.
func (r *row) number(c column, most float64) int64 {
	text := r.text(c)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.Trim(text, "0123456789") != "" {
		if table.IsBlank(text) || text == "-1" {
			return absent
		} else if oneGroup.MatchString(text) {
			text = text[:len(text)-4] + text[len(text)-3:]
		}
		value, err = units.Size(text, units.InMiB)
	}
	switch {
	case err != nil:
	case value < 0 || value > most:
		err = fmt.Errorf("%s is not from 0 to %.0f", diag.Quote(text), most)
	case value != math.Trunc(value) && value < 1000 && c != colInUse && c != colProvisioned: // 10.240 that a spreadsheet took for 10.24
		err = fmt.Errorf("%s is not a whole number", diag.Quote(text))
	default:
		return int64(math.Ceil(value))
	}
	r.check(c, err)
	return absent
}

// Far beyond what vSphere allows.
const (
	mostCPUs   = 1e5
	mostRAMMB  = 1e9
	mostDiskMB = 1e10
)

// Excel translates TRUE and FALSE when it saves CSV.
var (
	trueWords  = strings.Fields("wahr vrai verdadero vero verdadeiro waar sant sann sand tosi prawda pravda igaz doğru adevărat истина")
	falseWords = strings.Fields("falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda hamis yanlış yanliş fals ложь")
)

// flag is false for an empty cell.
func (r *row) flag(c column) bool {
	word := strings.ToLower(r.text(c))
	if word == "false" || table.IsBlank(word) || slices.Contains(falseWords, word) {
		return false
	} else if slices.Contains(trueWords, word) {
		return true
	}
	value, err := units.Bool(r.text(c))
	r.check(c, err)
	return value
}
