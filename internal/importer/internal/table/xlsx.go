package table

import (
	"bytes"
	"slices"
)

// Workbook reads the visible sheets of an xlsx file, and names the filled
// sheets that are hidden or have no header.
func Workbook(name string, data []byte, known Known) (tables []*Table, skipped []string, err error) {
	sheets, err := bookSheets(name, bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, err
	}
	cells := 0
	for _, sheet := range sheets {
		rows := &grid{name: sheet.Name, cells: cells}
		if err := sheet.rows(rows.addCopy); err != nil {
			return nil, nil, err
		}
		if err := fillMerged(rows, sheet.merged); err != nil {
			return nil, nil, err
		}
		cells = rows.cells
		if found := rows.tables(sheet.Title, known); !sheet.hidden && len(found) > 0 {
			tables = append(tables, found...)
		} else if len(rows.rows) > 0 {
			skipped = append(skipped, sheet.Title)
		}
	}
	return tables, skipped, nil
}

// fillMerged repeats a cell that is merged downwards, such as a rack's, in each of its rows.
func fillMerged(into *grid, areas []area) error {
	for _, a := range areas {
		first, found := slices.BinarySearchFunc(into.rows, a.top, func(row Row, line int) int { return row.Line - line })
		if !found || into.rows[first].Cell(a.column-1) == "" {
			continue
		}
		for i := first + 1; i < len(into.rows) && into.rows[i].Line <= a.bottom; i++ {
			row := &into.rows[i]
			missing := max(0, a.column-len(row.Cells))
			if into.cells += missing + 1; into.cells > maxCells {
				return into.tooLarge(row.Line)
			}
			row.Cells = append(row.Cells, make([]string, missing)...)
			row.Cells[a.column-1] = into.rows[first].Cells[a.column-1]
		}
	}
	return nil
}
