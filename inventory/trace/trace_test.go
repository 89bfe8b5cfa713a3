package trace

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

const smallCloud = `
captured_at: 2025-02-01
hosts: [{name: h, ram_gb: 64, cores: 16}]
flavors: [{name: s, vcpus: 1, ram_mb: 1024}, {name: l, vcpus: 4, ram_mb: 8192}]
server_groups: [{name: db, policy: anti-affinity}]
`

func load(t testing.TB, text string) *inventory.Cloud {
	t.Helper()
	cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{{Name: "cloud.yaml", Data: strings.NewReader(text)}}})
	if err != nil {
		t.Fatal(err)
	}
	return cloud
}

func read(cloud *inventory.Cloud, text string) (*Trace, error) {
	return Read(inventory.File{Name: "t.csv", Data: strings.NewReader(text)}, cloud, units.AnyOrder)
}

// told gives each event as its operation's sign, its guest, its RAM in GiB and its day.
func told(t *testing.T, trace *Trace) string {
	t.Helper()
	var words []string
	err := trace.Each(func(e *Event) bool {
		words = append(words, fmt.Sprintf("%c%s:%d@%d", "+-~"[e.Op], e.Name, trace.Specs[e.Spec].Flavor.RAMMB/1024, e.Time().YearDay()))
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(words, " ")
}

const clean = `name,vcpus,ram_gb,created,deleted
a,1,1,2025-01-02,2025-01-13
b,4,8,2025-01-03,
a,1,1,2025-01-13,2025-01-13
c,4,8,2025-01-13,2025-02-01
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(clean)); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	cloud := load(t, smallCloud)
	for name, text := range map[string]string{
		"clean": clean, "gzip": zipped.String(), "no last comma": strings.Replace(clean, "03,\n", "03\n", 1),
		"spreadsheet": "\ufeffGuests of 2025\r\n\r\nName;Flavor;Created At;Deleted At\r\na;s;2/1/2025;13/1/2025\r\nb;l;3/1/2025;NULL\r\n;;;\r\na;s;13/1/2025;13/1/2025\r\nc;l;13/1/2025;1/2/2025\r\n",
		"unsorted":    "deleted\tcreated\tRAM (MiB)\tcores\tname\n1/13/25\t1/13/25\t1,024\t1\ta\n2/1/25\t1/13/25\t8192\t4\tc\n-\t1/3/25\t8192\t4\tb\n1/13/25\t1/2/25\t1 GB\t1\ta\n",
		"counted":     "name,flavor,created,deleted\na,s,1735776000000000,1736726400000\nb,l,45660,\na,s,1736726400,1736726400000000000\nc,l,45670.0,\"Feb 1st, 2025\"\n",
	} {
		trace, err := read(cloud, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got, want := told(t, trace), "+a:1@2 +b:8@3 -a:1@13 +a:1@13 -a:1@13 +c:8@13 -c:8@32"; got != want || trace.Events != 7 {
			t.Errorf("%s gave %d events: %s", name, trace.Events, got)
		}
	}
}

const withResizes = `name,flavor,group,created,deleted,resized
a,l,,,,2025-01-01
a,s,db,2025-01-01,2025-01-05,
a,s,,,,2025-01-05
b,s,,2025-01-02,2025-01-03,
c,s,,2025-01-06,,
c,l,,,,2025-01-08
a,s,,2025-01-07,,
`

func TestResizes(t *testing.T) {
	trace, err := read(load(t, smallCloud), withResizes)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := told(t, trace), "+a:1@1 ~a:8@1 +b:1@2 -b:1@3 -a:8@5 +c:1@6 +a:1@7 ~c:8@8"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	_ = trace.Each(func(e *Event) bool {
		if spec := trace.Specs[e.Spec]; e.Op == Resize && (spec.Group != nil) != (e.Name == "a") || e.Guest > 1 {
			t.Errorf("%+v has the group %v; only a has one, and at most two guests are alive", e, spec.Group)
		}
		return true
	})
}

func TestSplit(t *testing.T) {
	trace, err := read(load(t, smallCloud), strings.Replace(withResizes, "2025-01-01,2025-01-05", "2025-01-01,2025-01-09", 1))
	if err != nil {
		t.Fatal(err)
	}
	earlier, later, err := trace.Split()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := told(t, earlier)+" | "+told(t, later), "+a:1@1 ~a:8@1 +b:1@2 -b:1@3 ~a:1@5 | +a:1@1 ~a:8@1 ~a:1@5 +c:1@6 +a:1@7 ~c:8@8 -a:1@9"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBadTraces(t *testing.T) {
	const sized, named = "name,vcpus,ram_gb,created,deleted\n", "name,flavor,created,deleted,resized\n"
	cloud := load(t, smallCloud)
	for text, want := range map[string]string{
		"": "t.csv: found no header", sized: "t.csv: the trace has no guests",
		"name,created,deleted\n":                                "t.csv:1: the header gives no size",
		"name,flavor,created,ended\n":                           "t.csv:1: the header has no column deleted",
		"name,flavor,created,deleted,resize\n":                  `t.csv:1: unknown column "resize"; did you mean "resized"?`,
		"flavor,ram_gb,ram_mb,created,deleted\n":                "t.csv:1: the columns",
		"vcpus,ram,created,deleted\n1,2,2025-01-01,\n":          `t.csv:2: ram: "2" has no unit`,
		"vcpus,ram_mb,created,deleted\n1,1.024,2025-01-01,\n":   `t.csv:2: ram_mb: "1.024" could have a thousands separator`,
		"flavor,group,created,deleted\ns,web,2025-01-01,\n":     `t.csv:2: unknown server group "web"`,
		sized + "a,0,1,2025-01-01,\n":                           `t.csv:2: vcpus: "0" is not a size`,
		sized + "a,1,1e300,2025-01-01,\n":                       `t.csv:2: ram_gb: "1e300" is not a size`,
		sized + "a,1,1,5,2025-01-01,2025-01-02\n":               "t.csv:2: the row has 6 cells",
		sized + "\"a\nb\",1,1,2025-01-01,\n":                    "t.csv:2: the row has 1 cells and the header 5; a quote is not closed",
		sized + "a,1,1,2025-01-01":                              "t.csv:2: the row has 4 cells",
		sized + "a,1,1,2025-01-01,9999-12-31\n":                 "t.csv:2: deleted: \"9999-12-31\" is not between 1970 and 2200",
		sized + "a,1,1,13/01/2025,\nb,1,1,01/14/2025,\n":        `t.csv:3: created: "01/14/2025" is not a date that is day-first`,
		named + "a,s,2025-01-01,,2025-01-02\n":                  "t.csv:2: a resize is a row of its own",
		named + "a,s,2025-01-03,,\na,l,,,2025-01-02\n":          `t.csv:3: guest "a" is resized at 2025-01-02T00:00:00Z, when it does not run`,
		named + "a,s,20250101,,\na,s,20250101,,\na,l,,,45660\n": `t.csv:4: 2 guests named "a" run at`,
	} {
		if _, err := read(cloud, text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v\nwant %s", text, err, want)
		}
	}
}

func TestNoRunningGuestCountsTwice(t *testing.T) {
	cloud := load(t, smallCloud+`instances:
  - {name: same, host: h, flavor: s}
  - {name: renamed, id: id-1, host: h, flavor: s}
  - {name: reused, host: h, flavor: s}
  - {name: other-id, id: id-2, host: h, flavor: s}
  - {name: twin, id: id-3, host: h, flavor: s}
  - {name: twin, id: id-4, host: h, flavor: s}
  - {name: deleted-since, host: h, flavor: s}
`)
	trace, err := read(cloud, `name,id,flavor,created,deleted
same,,s,2025-01-01,
old-name,id-1,s,2025-01-01,
reused,,s,2025-01-01,2025-01-02
other-id,id-9,s,2025-01-01,
twin,,s,2025-01-01,
deleted-since,,s,2025-01-01,2025-03-01
`)
	if err != nil {
		t.Fatal(err)
	}
	var staying []string
	for _, guest := range trace.Base(cloud).Instances {
		staying = append(staying, guest.Name)
	}
	if got := strings.Join(staying, " "); got != "reused other-id twin" || trace.Listed != 4 {
		t.Errorf("%d are listed, and these stay: %s", trace.Listed, got)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{clean, withResizes, "id;RAM (GB);cores;disk_gb;zone;created;deleted\n1;1,5;2;20;az;1/13/25 3:04 PM +01:00;45700,5\n"} {
		f.Add(seed)
	}
	cloud := load(f, smallCloud+"instances: [{name: a, host: h, flavor: s}]")
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := read(cloud, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.csv") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		last, alive := trace.Start.UnixNano(), map[int32]bool{}
		err = trace.Each(func(e *Event) bool {
			flavor := trace.Specs[e.Spec].Flavor
			if e.Nanos < last || e.Time().After(trace.End) || alive[e.Guest] == (e.Op == Boot) || flavor.VCPUs < 1 || flavor.RAMMB < 1 || flavor.DiskGB < 0 {
				t.Fatalf("%+v of %+v comes after %d, with these alive: %v", e, flavor, last, alive)
			}
			last, alive[e.Guest] = e.Nanos, e.Op != Delete
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
