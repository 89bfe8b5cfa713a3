package importer

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/inventory"
)

// texts holds files by name.
type texts map[string]string

func (files texts) open() (opened []inventory.File) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		opened = append(opened, inventory.File{Name: name, Data: strings.NewReader(files[name])})
	}
	return opened
}

// imported gives the inventory as YAML, and the warnings.
func imported(files []inventory.File, live *records.Set) (yaml, notes string, err error) {
	set, _, err := readFiles(files, nil, false, readers)
	if err != nil {
		return "", "", err
	}
	result, err := build(live, set, "")
	if err != nil {
		return "", "", err
	}
	var text bytes.Buffer
	err = result.WriteYAML(&text)
	return text.String(), strings.Join(result.Warnings, "\n"), err
}

// importCase is some files and what importing them must give.
type importCase struct {
	name    string
	files   texts
	want    []string // parts of the inventory
	without []string // parts that neither it nor the notes have
	notes   []string
	problem string
}

func runCases(t *testing.T, cases []importCase) {
	t.Helper()
	for _, s := range cases {
		t.Run(s.name, func(t *testing.T) {
			yaml, notes, err := imported(s.files.open(), &records.Set{})
			if err != nil || s.problem != "" {
				if err == nil || s.problem == "" || !strings.Contains(err.Error(), s.problem) {
					t.Fatalf("error %v, want %q\n%s", err, s.problem, yaml)
				}
				return
			}
			holds(t, yaml, s.want...)
			holds(t, notes, s.notes...)
			for _, part := range s.without {
				if strings.Contains(yaml+notes, part) {
					t.Errorf("unwanted %q in:\n%s%s", part, yaml, notes)
				}
			}
		})
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	runCases(t, []importCase{
		{name: "empty", files: texts{"a": " \n"}, problem: "a: the file is empty"},
		{name: "prose", files: texts{"a": "Missing value auth-url required\n"}, problem: `it starts with "Missing value auth-url required"`},
		{name: "pasted text", files: texts{"a": "Host\u00a0\u00a0Cores\n"}, problem: "no-break spaces"},
		{name: "inventory", files: texts{"a": "version: 1\nhosts:\n  - {name: a, cores: 4, ram_gb: 8}\n"}, problem: "already an inventory"},
		{name: "another list", files: texts{"a": `[{"ID": "1", "Name": "net", "Subnets": []}]`}, problem: `the columns "ID, Name, Subnets"`},
		{name: "cut JSON", files: texts{"a": "[\n{\"Hypervisor Hostname\": \"a\"},\n{\"Hyp"}, problem: "a:3: the JSON is cut off"},
		{name: "cut table", files: texts{"a": "+------+-------+\n| Host | Cores |\n+------+-------+\n| a    | 4     |\n"}, problem: "a:4: the table has no closing border"},
		{name: "open quote", files: texts{"a": "Host,Cores\n\"a,4\nb,8\n"}, problem: "a:2: a quote is never closed"},
		{name: "plain lscpu", files: texts{"a": "Architecture:  x86_64\nCPU(s): 4\n"}, problem: "lscpu -J"},
		{name: "plain pools", files: texts{"a": "pool 1 'vms' replicated size 3 min_size 2\n"}, problem: "ceph osd pool ls detail -f json"},
		{name: "no workbook", files: texts{"a": "PK\x03\x04junk"}, problem: "cannot be read as a workbook"},
		{name: "wide", files: texts{"a": "Host,Cores\n" + strings.Repeat("a,", 2000)}, problem: "past the limit"},
	})
}
