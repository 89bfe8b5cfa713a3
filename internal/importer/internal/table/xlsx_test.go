package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// sheetCells gives the rows of a workbook with this sheet and these shared strings.
func sheetCells(sheet, shared string) (string, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{
		"_rels/.rels":            `<R><Relationship Id="a" Type="x/officeDocument" Target="/xl/book.xml"/></R>`,
		"xl/book.xml":            `<w xmlns:r="r"><sheets><sheet name="S" r:id="s"/></sheets></w>`,
		"xl/_rels/book.xml.rels": `<R><Relationship Id="s" Type="x/worksheet" Target="S.xml"/><Relationship Id="t" Type="x/sharedStrings" Target="t.xml"/></R>`,
		"xl/s.xml":               sheet, "xl/t.xml": shared,
	} {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = part.Write([]byte(text))
	}
	_ = archive.Close()
	sheets, err := bookSheets("a.xlsx", bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		return "", err
	}
	var rows strings.Builder
	err = sheets[0].rows(func(row Row) error {
		_, err := fmt.Fprintf(&rows, "%d%q", row.Line, row.Cells[:min(len(row.Cells), 9)])
		return err
	})
	return rows.String(), err
}

const sharedStrings = `<sst><si><t>a &amp; b&#10;</t></si><si/><si><r><rPr><b/></rPr><t>ri</t></r>` + "\n" + `<r><t>ch</t></r><rPh><t>no</t></rPh></si></sst>`

var sheetForms = map[string]string{
	`<row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t='s'><v>2</v></c></row>`:      `2["" "a & b\n" "" "rich"]`,
	`<row/><x:row><x:c/><x:c s="1" t="inlineStr"><x:is><x:t>1 > 0</x:t></x:is></x:c></x:row>`:      `2["" "1 > 0"]`,
	`<row><c><f>A2*2</f><v>4</v></c><c><f>A2*3</f><v/></c><c r="D1" s="2"></c></row>`:              `1["4" "=A2*3"]`,
	`<!-- <row><c><v>1</v></c></row> --><row><c><v><![CDATA[<b>&amp;]]></v></c></row>`:             `1["<b>&amp;"]`,
	`<row r="1048576"><c t="str"><v>_x001B__x005F_x0041_</v></c></row>`:                            `1048576["\x1b_x0041_"]`,
	`<row><c t="b"><v>1</v></c><c t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c></row>`: `1["1" "ab"]`,
	`<row r="1048577"/>`:                     "more than 1048576 rows",
	`<row><c r="ZZZZ1"><v>1</v></c></row>`:   "more than 16384 columns",
	`<row><c t="s"><v>3</v></c></row>`:       "a text that it lacks",
	`<row><c><v><![CDATA[ is left open </v>`: "cut off",
}

func TestFormsOfASheet(t *testing.T) {
	for rows, want := range sheetForms {
		got, err := sheetCells("<worksheet><sheetData>"+rows+"</sheetData></worksheet>", sharedStrings)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %s, %v; want %s", rows, got, err, want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	for rows := range sheetForms {
		f.Add("<sheetData>"+rows+`</sheetData><mergeCell ref="A1:A3"/>`, sharedStrings)
	}
	f.Fuzz(func(t *testing.T, sheet, shared string) {
		if _, err := sheetCells(sheet, shared); err != nil && !strings.HasPrefix(err.Error(), "a.xlsx: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
