package rvtools

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/rvtools/rvtoolstest"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

type texts map[string]string

func (files texts) workload() (*document.Document, error) {
	var all Files
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := all.Add(&textfile.File{Name: name, Data: strings.NewReader(files[name])}); err != nil {
			return nil, err
		}
	}
	return all.Workload()
}

// yaml also checks that what is written loads.
func (files texts) yaml(t testing.TB) (string, error) {
	t.Helper()
	doc, err := files.workload()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	if err := doc.WriteYAML(&text); err != nil {
		t.Fatal(err)
	}
	cloud, err := inventory.Load(inventory.Input{Workload: []inventory.File{{Name: "workload", Data: strings.NewReader(text.String())}}})
	if err != nil || len(cloud.Requests) != len(doc.Requests) {
		t.Fatalf("it does not load: %v\n%s", err, text.String())
	}
	return text.String(), nil
}

const (
	infoFile, diskFile, hostFile = "RVTools_tabvInfo.csv", "RVTools_tabvDisk.csv", "RVTools_tabvHost.csv"

	info = "VM,Powerstate,Template,CPUs,Memory,Provisioned MiB,In Use MiB,Cluster,VM UUID\n" +
		"büro,poweredOn,False,4,8192,110592,20480,a,u1\ngold,poweredOff,True,2,4096,45056,10240,a,u2\nold,poweredOff,False,1,1024,11264,2048,a,u3\n"
	disks = "VM,Disk,Capacity MiB,VM UUID\nbüro,1,102400,u1\ngold,1,40960,u2\nold,1,10240,u3\n"
)

func rowsOf(text string) (rows [][]string) {
	for line := range strings.Lines(text) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), ","))
	}
	return rows
}

func workbook(t testing.TB, sheets ...rvtoolstest.Sheet) string {
	t.Helper()
	var data strings.Builder
	if err := rvtoolstest.WriteWorkbook(&data, sheets...); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func sheetOf(name, text string) rvtoolstest.Sheet {
	return rvtoolstest.Sheet{Name: name, Rows: slices.Values(rowsOf(text)), StyledTo: 500}
}

// streamed is written by another program, with its texts inside the cells and its rows from the third on.
func streamed(t testing.TB) string {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for name, text := range map[string]string{"vInfo": info, "vDisk": disks} {
		_, err := book.NewSheet(name)
		must(err)
		w, err := book.NewStreamWriter(name)
		must(err)
		for i, row := range rowsOf(text) {
			cells := make([]any, len(row))
			for j, cell := range row {
				if cells[j] = cell; cell == "True" || cell == "False" {
					cells[j] = cell == "True"
				}
			}
			must(w.SetRow(fmt.Sprint("Z", i+3), cells))
		}
		must(w.Flush())
	}
	data, err := book.WriteToBuffer()
	must(err)
	return data.String()
}

func TestEverySpellingGivesTheSameWorkload(t *testing.T) {
	want, err := texts{infoFile: info, diskFile: disks}.yaml(t)
	if err != nil {
		t.Fatal(err)
	}
	holds(t, want, `{name: "4c-8g", vcpus: 4, ram_mb: 8192}`, "volume_gb: 100,", "stored_gb: 10\n",
		"{kind: powered_on, guests: 1, vcpus: 4, ram_mb: 8192, disks_mb: 102400, provisioned_mb: 110592, in_use_mb: 20480}", "{kind: template, guests: 1,")
	with := func(pairs ...string) texts {
		r := strings.NewReplacer(pairs...)
		return texts{infoFile: r.Replace(info), diskFile: r.Replace(disks)}
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, info)
	_ = w.Close()
	for name, files := range map[string]texts{
		"MB and letter case": with("MiB", "mb ", "Powerstate", "PowerState", "poweredOn", "POWEREDON"),
		"German":             with(",", ";", "False", "FALSCH", "True", "WAHR", "8192", "8.192", "102400", "102.400", "ü", "\xfc", "\n", "\r\n"),
		"French":             with(",", ";", "False", "FAUX", "True", "VRAI", "8192", "8\u202f192", "110592", "110 592"),
		"grouped":            with("8192", `"8,192"`, "\n", "\r"),
		"BOM and title":      {infoFile: "\ufeffExport of vc1\n\n" + info + "Total,,,7,13312,166912,32768,,\n", diskFile: "sep=,\n" + disks + "Total,,153600,\n"},
		"database names": {
			infoFile: "vInfoVMName,vInfoPowerstate,vInfoTemplate,vInfoCPUs,vInfoMemory,vInfoProvisioned,vInfoInUse,vInfoCluster,vInfoUUID" + info[strings.Index(info, "\n"):],
			diskFile: "vDiskVMName,vDiskDisk,vDiskCapacityMiB,vDiskUUID" + disks[strings.Index(disks, "\n"):],
		},
		"renamed":      {"guests.csv": info, "disks.csv": disks},
		"other sheets": {infoFile: info, diskFile: disks, "RVTools_tabvPartition.csv": disks, "RVTools_tabdvPort.csv": "Port,Switch\n"},
		"gzip":         {infoFile + ".gz": packed.String(), diskFile: disks},
		"workbook":     {"a.xlsx": workbook(t, sheetOf("vDisk", disks), sheetOf("vInfo", info), sheetOf("My extract", info))},
		"old names":    {"a.xlsx": workbook(t, sheetOf("tabvInfo", info), sheetOf("tabvDisk", disks))},
		"inline texts": {"a.xlsx": streamed(t)},
	} {
		if got, err := files.yaml(t); got != want {
			t.Errorf("%s: %v\n%s\nwant:\n%s", name, err, got, want)
		}
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, found := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == found {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// guests is a vInfo with these further columns. Each row gives a name, its state and those cells.
func guests(columns string, rows ...string) string {
	return "CPUs,Memory,Template,VM,Powerstate," + columns + "\n2,4096,False," + strings.Join(rows, "\n2,4096,False,") + "\n"
}

func TestWhatCounts(t *testing.T) {
	const total = "Total disk capacity MiB"
	for name, c := range map[string]struct {
		files texts
		want  []string // ! marks what must not be there
	}{
		"kinds": {
			texts{infoFile: guests("SRM Placeholder,"+total, "vCLS (2),poweredOn,,1024", "vCLS-0a1b-2c,poweredOn,,1024", "vCLS-monitor,poweredOn,,1024",
				"dr,poweredOff,True,1024", "nap,suspended,,1025", "Total,poweredOn,,1024") + ",,False,blank,poweredOn,,3072\n"},
			[]string{"vcls, guests: 2", "srm_placeholder, guests: 1", "powered_on, guests: 2", "powered_off, guests: 1", "stored_gb: 5\n", "kind: no_size, guest: blank", "!name: blank"},
		},
		"shared and raw disks, and a clone's UUID": {
			texts{
				infoFile: guests("VM ID", "off,poweredOff,1", "a,poweredOn,2", "b,poweredOn,3"),
				diskFile: "VM ID,VM,Capacity MiB,Raw,Sharing mode,Shared Bus,Disk UUID,Disk Path\n1,off,10240,,sharingMultiWriter,,s,\n2,a,10240,,sharingMultiWriter,,s,/a\n" +
					"3,b,10240,,,physicalSharing,s,/b\n2,a,1024,,,,clone,/\n3,b,1024,,,,clone,/\n3,b,1,,,,x,\n3,b,512000,True,,,r,\n",
			},
			[]string{`a, flavor: "2c-4g", boot_from_volume: true, volume_gb: 11}`, "volume_gb: 2}", "!stored_gb", "disks_mb: 12289", "raw_disk, guest: b", "shared_disk, guest: b"},
		},
		"namesakes by id, within a vCenter": {
			texts{
				infoFile: guests("VM ID,VI SDK UUID", "web,poweredOn,vm-1,x", "web,poweredOn,vm-1,y", "web (2),poweredOn,vm-2,y"),
				diskFile: "VM,Capacity MiB,VM ID,VI SDK UUID\nweb,2048,vm-1,y\nweb,1024,vm-1,x\nweb (2),3072,vm-2,y\nweb,9999,vm-7,y\n",
			},
			[]string{`web, flavor: "2c-4g", boot_from_volume: true, volume_gb: 1}`, `"web (3)", flavor: "2c-4g", boot_from_volume: true, volume_gb: 2}`, "vDisk has disks of web, but"},
		},
		"namesakes without ids": {
			texts{infoFile: guests(total, "web,poweredOn,1024", "web,poweredOn,2048"), diskFile: "VM,Capacity MiB\nweb,1024\nweb,2048\n"},
			[]string{"volume_gb: 1}", "volume_gb: 2}", "cannot tell it from a namesake"},
		},
		"rows missing from vDisk": {
			texts{infoFile: guests("Disks,"+total, "a,poweredOn,2,5120", "b,poweredOn,1,9216"), diskFile: "VM,Capacity MiB\na,1024\nb,7168\n"},
			[]string{"volume_gb: 5}", "volume_gb: 7}", "5120 in vInfo, which counts", "7168 in vDisk, which counts"},
		},
		"no disk figure": {texts{infoFile: guests("Host", "a,poweredOn,h")}, []string{"kind: no_disks"}},
		"one export twice": {
			texts{"1/" + infoFile: info, "1/" + diskFile: disks, "2.xlsx": workbook(t, sheetOf("vInfo", info+info), sheetOf("vDisk", disks+disks))},
			[]string{"powered_on, guests: 1, vcpus: 4, ram_mb: 8192, disks_mb: 102400,", "stored_gb: 10\n", "counted once", "!(2)"},
		},
		"two exports pasted together": {
			texts{infoFile: info + info, diskFile: disks + disks}, []string{"powered_on, guests: 1, vcpus: 4, ram_mb: 8192, disks_mb: 102400,"},
		},
		"two vCenters with the same ids": {
			texts{
				"a_tabvInfo.csv": guests("VM ID,Host", "web,poweredOn,vm-1,h1"), "a_tabvDisk.csv": "VM,Capacity MB,VM ID\nweb,1024,vm-1\n",
				"b_tabvInfo.csv": guests("VM ID,Host", "web,poweredOn,vm-1,h2"), "b_tabvDisk.csv": "VM,Capacity MB,VM ID\nweb,2048,vm-1\n",
			},
			[]string{"volume_gb: 1}", "volume_gb: 2}", "!mismatch"},
		},
		"rules": {
			texts{infoFile: guests("Cluster,Cluster rule(s),Cluster rule name(s)", `a,poweredOn,x,"Affinity,Anti Affinity","near,far"`, "b,poweredOn,X,Anti Affinity,Far",
				"c,poweredOn,x,Affinity,near", "d,poweredOn,y,anti-affinity,far", "e,poweredOn,y,Affinity,near", "f,poweredOn,y,Affinity,near", "g,poweredOn,y,VM to Host Affinity,rack")},
			[]string{
				`a, flavor: "2c-4g", group: far,`, `b, flavor: "2c-4g", group: far,`, `c, flavor: "2c-4g", boot`, `d, flavor: "2c-4g", group: "far (2)",`,
				"{name: far, policy: anti-affinity}", "{name: near, policy: affinity}", "rule, guest: a", "rule, guest: g",
			},
		},
		"reservations and limits": {
			texts{infoFile: info, "RVTools_tabvCPU.csv": "VM,Reservation,Limit\nbüro,2000,-1\n", "RVTools_tabvMemory.csv": "VM,Reservation,Limit\nbüro,0,4096\n"},
			[]string{`detail: "2000 MHz"`, `detail: "4096 MiB of RAM"`},
		},
		"the load of hosts whose guests are known": { // 8 x 25% and 4 x 50%
			texts{
				infoFile: guests("Cluster,Host", "a,poweredOn,x,h1", "b,poweredOn,x,h2", "c,poweredOff,x,h2", "d,poweredOn,x,h4"),
				hostFile: "Host,Speed,HT Active,# Cores,CPU usage %\nh1,2000,True,8,25\nh2,3000,False,4,50%\nh3,2000,True,8,90\nh4,2000,True,8,\n",
			},
			[]string{"cpu: {hosts: 2, cores: 12, vcpus: 4, busy_cores: 4, busy_threads: 6, busy_mhz: 10000}"},
		},
		"systems": {
			texts{infoFile: guests("OS according to the configuration file,OS according to the VMware Tools", "a,poweredOn,Other,CentOS 7", "b,poweredOn,windows9Server64Guest,")},
			[]string{"{os_distro: centos, os_type: linux}", "{os_distro: windows, os_type: windows}", "!Other"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := c.files.yaml(t)
			if err != nil {
				t.Fatal(err)
			}
			holds(t, got, c.want...)
		})
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	changed := func(from, to string) texts { return texts{infoFile: strings.Replace(info, from, to, 1)} }
	book := workbook(t, sheetOf("vInfo", info))
	for want, files := range map[string]texts{
		`a.xlsx[vInfo]:1: the sheet vInfo lacks the column "Memory"`: {"a.xlsx": workbook(t, sheetOf("vInfo", strings.Replace(info, "Memory", "Mem", 1)))},
		`no sheet vInfo with the columns "VM", "Powerstate"`:         {"a.xlsx": workbook(t, sheetOf("Budget", "Item,Cost\n"))},
		`tabvInfo.csv:2: column "Memory" of vInfo: "lots" is not`:    changed("8192", "lots"),
		`"10.24" is not a whole number`:                              changed("8192", "10.24"),
		`"-4" is not from 0`:                                         changed(",4,", ",-4,"),
		`"Powerstate" of vInfo: "running" is not`:                    changed("poweredOn", "running"),
		`"Template" of vInfo: "maybe"`:                               changed("True", "maybe"),
		":2: the row does not fit":                                   changed(",a,", ",a,b,"),
		":3: the row does not fit":                                   {infoFile: guests("Notes", "z,poweredOn,", `a,poweredOn,"big`, `b,poweredOn,19"`)},
		"a quote is never closed":                                    changed("\nold", "\n\"old"),
		"may be cut off":                                             {infoFile: info[:len(info)-18]},
		"lists no guests":                                            {infoFile: "VM,Powerstate,CPUs,Memory\n"},
		"lacks the sheet vInfo":                                      {diskFile: disks},
		"cannot tell which vInfo":                                    {"a/" + infoFile: info, "b/" + infoFile: info, "c/" + diskFile: disks},
		"old .xls workbook":                                          {"a.xls": "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
		"cannot be read as a workbook":                               {"a.xlsx": book[:len(book)/2]},
		":100002: there are more than the limit of 100000 guests":    {infoFile: "VM,Powerstate,CPUs,Memory\n" + strings.Repeat("a,on,1,1\n", maxGuests+9)},
	} {
		if _, err := files.workload(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(info, disks, "Host,Cluster,# Cores,CPU usage %,# vCPUs\nh,a,8,20,4\n")
	f.Add(guests("Cluster rule(s),Cluster rule name(s),OS", "=1+1,poweredOn,Anti Affinity,\x1b[2J,*"), "VM,Capacity MiB,Raw,Path\n=1+1,1,1,a.vmdk\n", "")
	f.Fuzz(func(t *testing.T, info, disks, hosts string) {
		_, _ = texts{infoFile: info, diskFile: disks, hostFile: hosts}.yaml(t)
	})
}

// BenchmarkWorkbook sets the whole import against excelize, which only lists the rows.
func BenchmarkWorkbook(b *testing.B) {
	sheets := rvtoolstest.Estate(maxGuests)
	for i := range sheets {
		sheets[i].StyledTo = 1 << 20
	}
	files := texts{"a.xlsx": workbook(b, sheets...)}
	b.Run("novacalc", func(b *testing.B) {
		for b.Loop() {
			if doc, err := files.workload(); err != nil || len(doc.Requests) != maxGuests*9/10 {
				b.Fatal(err)
			}
		}
	})
	b.Run("excelize", func(b *testing.B) {
		for b.Loop() {
			if err := listRows(files["a.xlsx"]); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func listRows(data string) error {
	book, err := excelize.OpenReader(strings.NewReader(data), excelize.Options{RawCellValue: true})
	if err != nil {
		return err
	}
	for _, name := range book.GetSheetList() {
		rows, err := book.Rows(name)
		for err == nil && rows.Next() {
			_, err = rows.Columns(excelize.Options{RawCellValue: true})
		}
		if err != nil {
			return errors.Join(err, book.Close())
		}
	}
	return book.Close()
}
