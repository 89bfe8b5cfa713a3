// Package rvtoolstest makes up RVTools exports, for tests and benchmarks.
package rvtoolstest

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Sheet is a header and its rows.
type Sheet struct {
	Name string
	Rows iter.Seq[[]string]
	// StyledTo is the last of the formatted, empty rows that follow.
	StyledTo int
}

type guest struct {
	name, state, uuid, cluster, host, os, rule string
	template                                   bool
	vcpus, ramMB                               int
	disksMB                                    []int
}

const guestsPerHost = 25

// guests are the same each time. One in ten is off, and one in twenty has an odd amount of RAM.
func guests(n int) iter.Seq[guest] {
	systems := []string{"Microsoft Windows Server 2019 (64-bit)", "Red Hat Enterprise Linux 8 (64-bit)", "Ubuntu Linux (64-bit)", "Other (64-bit)"}
	return func(yield func(guest) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(from ...int) int { return from[random.IntN(len(from))] }
		for i := range n {
			host := i / guestsPerHost
			g := guest{
				name: fmt.Sprintf("vm%06d", i), state: "poweredOn", uuid: fmt.Sprintf("42000000-0000-4000-8000-%012d", i),
				cluster: clusterOf(host), host: hostName(host), os: systems[random.IntN(len(systems))], vcpus: pick(1, 2, 2, 2, 2, 4, 4, 4, 6, 8, 8, 16),
			}
			if g.ramMB = g.vcpus * pick(1024, 2048, 2048, 4096, 4096, 8192); i%20 == 7 {
				g.ramMB += 4 * random.IntN(1000)
			}
			for g.disksMB = []int{1024 * pick(20, 40, 60, 100)}; random.IntN(2) == 0 && len(g.disksMB) < 6; {
				g.disksMB = append(g.disksMB, 1024*(1+random.IntN(300)))
			}
			switch {
			case i%10 == 9:
				g.state, g.template = "poweredOff", i%100 == 99
			case i%50 < 3:
				g.rule = fmt.Sprint("apart-", i/50)
			}
			if !yield(g) {
				return
			}
		}
	}
}

func hostName(i int) string { return fmt.Sprintf("esx%04d.example.com", i) }

func clusterOf(host int) string { return fmt.Sprint("cluster-", host/16) }

// Estate is an export of n guests, with vInfo as wide as a real one.
func Estate(n int) []Sheet {
	return []Sheet{{Name: "vInfo", Rows: info(n)}, {Name: "vDisk", Rows: disks(n)}, {Name: "vHost", Rows: hosts(n)}}
}

// widened adds columns that no reader needs.
func widened(columns int, header string, rows iter.Seq[[]string]) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		headings := strings.Split(header, ",")
		for len(headings) < columns {
			headings = append(headings, fmt.Sprint("Attribute ", len(headings)))
		}
		if !yield(headings) {
			return
		}
		for row := range rows {
			for len(row) < columns {
				row = append(row, []string{"False", "0", "notConfigured", ""}[len(row)%4])
			}
			if !yield(row) {
				return
			}
		}
	}
}

func info(n int) iter.Seq[[]string] {
	const header = "VM,Powerstate,Template,CPUs,Memory,Total disk capacity MiB,Provisioned MiB,In Use MiB,Cluster rule(s),Cluster rule name(s)," +
		"Datacenter,Cluster,Host,OS according to the configuration file,VM UUID,Annotation"
	return widened(90, header, func(yield func([]string) bool) {
		for g := range guests(n) {
			total, kind := 0, ""
			for _, mb := range g.disksMB {
				total += mb
			}
			if g.rule != "" {
				kind = "Anti Affinity"
			}
			if !yield([]string{
				g.name, g.state, strconv.FormatBool(g.template), strconv.Itoa(g.vcpus), strconv.Itoa(g.ramMB), strconv.Itoa(total), strconv.Itoa(total + g.ramMB),
				strconv.Itoa(total / 2), kind, g.rule, "dc", g.cluster, g.host, g.os, g.uuid, "What " + g.name + " is for, and who looks after it",
			}) {
				return
			}
		}
	})
}

func disks(n int) iter.Seq[[]string] {
	return widened(40, "VM,Disk,Capacity MiB,Raw,Sharing mode,Path,VM UUID", func(yield func([]string) bool) {
		for g := range guests(n) {
			for i, mb := range g.disksMB {
				if !yield([]string{g.name, fmt.Sprint("Hard disk ", i+1), strconv.Itoa(mb), "False", "sharingNone", fmt.Sprintf("[san] %s/%d.vmdk", g.name, i), g.uuid}) {
					return
				}
			}
		}
	})
}

func hosts(n int) iter.Seq[[]string] {
	return widened(70, "Host,Datacenter,Cluster,Speed,HT Active,# Cores,CPU usage %", func(yield func([]string) bool) {
		for i := range (n + guestsPerHost - 1) / guestsPerHost {
			if !yield([]string{hostName(i), "dc", clusterOf(i), "2400", "True", "32", strconv.Itoa(15 + i%20)}) {
				return
			}
		}
	})
}

// WriteWorkbook writes an xlsx file in which whole numbers are numbers and all else is a shared string.
func WriteWorkbook(to io.Writer, sheets ...Sheet) error {
	const (
		spreadsheet = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		relations   = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
		relation    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		override    = `<Override PartName="/xl/%s.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>`
	)
	w := &writer{book: zip.NewWriter(to), numbers: map[string]int{}}
	var list, links, types string
	for i, sheet := range sheets {
		path := fmt.Sprint("worksheets/sheet", i+1)
		list += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="s%[2]d"/>`, sheet.Name, i+1)
		links += fmt.Sprintf(`<Relationship Id="s%d" Type="%s/worksheet" Target="%s.xml"/>`, i+1, relation, path)
		types += fmt.Sprintf(override, path, "worksheet")
		w.start("xl/"+path+".xml", "<worksheet "+spreadsheet+"><sheetData>")
		w.rows(sheet)
		w.print("</sheetData></worksheet>")
	}
	w.start("xl/sharedStrings.xml", "<sst "+spreadsheet+">")
	for _, text := range w.shared {
		w.print(`<si><t xml:space="preserve">`)
		_ = xml.EscapeText(w.part, []byte(text)) // Flush reports it
		w.print("</t></si>")
	}
	w.print("</sst>")
	w.start("xl/workbook.xml", "<workbook "+spreadsheet+` xmlns:r="`+relation+`"><sheets>`+list+"</sheets></workbook>")
	w.start("xl/_rels/workbook.xml.rels", relations+links+`<Relationship Id="t" Type="`+relation+`/sharedStrings" Target="sharedStrings.xml"/></Relationships>`)
	w.start("_rels/.rels", relations+`<Relationship Id="b" Type="`+relation+`/officeDocument" Target="xl/workbook.xml"/></Relationships>`)
	w.start("[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`+
		types+fmt.Sprintf(override, "workbook", "sheet.main")+fmt.Sprintf(override, "sharedStrings", "sharedStrings")+"</Types>")
	if err := w.part.Flush(); err != nil {
		return err
	}
	return w.book.Close()
}

type writer struct {
	book    *zip.Writer
	part    *bufio.Writer
	shared  []string
	numbers map[string]int // in shared
}

// print, like start, leaves errors to the zip writer, which keeps the first.
func (w *writer) print(texts ...string) {
	for _, text := range texts {
		_, _ = w.part.WriteString(text)
	}
}

func (w *writer) start(name, text string) {
	if w.part != nil {
		_ = w.part.Flush()
	}
	part, err := w.book.Create(name)
	if err != nil {
		part = io.Discard
	}
	w.part = bufio.NewWriter(part)
	w.print(xml.Header, text)
}

func (w *writer) rows(sheet Sheet) {
	last := 0
	for row := range sheet.Rows {
		last++
		line := strconv.Itoa(last)
		w.print(`<row r="`, line, `">`)
		for i, text := range row {
			if text != "" {
				w.cell(column(i)+line, text)
			}
		}
		w.print("</row>")
	}
	for last++; last <= sheet.StyledTo; last++ {
		line := strconv.Itoa(last)
		w.print(`<row r="`, line, `"><c r="A`, line, `" s="0"/><c r="B`, line, `" s="0"/></row>`)
	}
}

func (w *writer) cell(reference, text string) {
	if strings.Trim(text, "0123456789") == "" {
		w.print(`<c r="`, reference, `"><v>`, text, "</v></c>")
		return
	}
	if _, known := w.numbers[text]; !known {
		w.numbers[text], w.shared = len(w.shared), append(w.shared, text)
	}
	w.print(`<c r="`, reference, `" t="s"><v>`, strconv.Itoa(w.numbers[text]), "</v></c>")
}

func column(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return column(i/26-1) + column(i%26)
}
