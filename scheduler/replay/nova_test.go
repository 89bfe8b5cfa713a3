package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

func TestRecordedTracesAgreeWithNova(t *testing.T) {
	folders, err := filepath.Glob("../../golden/testdata/moves/trace-*")
	if err != nil || len(folders) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { compareWithNova(t, folder) })
	}
}

type step struct {
	Op      string `json:"op"`
	Name    string `json:"name"`
	Guest   string `json:"guest"`
	Flavor  string `json:"flavor"`
	Project string `json:"project"`
	Group   string `json:"group"`
	Zone    string `json:"availability_zone"`
}

// asCSV puts the steps a minute apart.
func asCSV(steps []step) string {
	at := func(i int) string { return epoch.Add(time.Duration(i) * time.Minute).Format(time.RFC3339) }
	deleted := map[string]string{}
	for i, s := range steps {
		if s.Op == "delete" {
			deleted[s.Guest] = at(i)
		}
	}
	var text strings.Builder
	text.WriteString("name,flavor,project,group,zone,created,deleted,resized\n")
	for i, s := range steps {
		switch s.Op {
		case "boot":
			fmt.Fprintf(&text, "%s,%s,%s,%s,%s,%s,%s,\n", s.Name, s.Flavor, s.Project, s.Group, s.Zone, at(i), deleted[s.Name])
		case "resize":
			fmt.Fprintf(&text, "%s,%s,,,,,,%s\n", s.Guest, s.Flavor, at(i))
		}
	}
	return text.String()
}

// compareWithNova stops at the first step that differs: the rest follow from it.
func compareWithNova(t *testing.T, folder string) {
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(folder, name))) }
	var steps []step
	var nova []struct{ Host, Error string }
	if err := json.Unmarshal(read("steps.json"), &steps, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(read("expected.json"), &nova, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	// The cases state no release, so the oracle gave them the default ratios that 2025.1 has.
	cloud := testcloud.Load(t, "release: 2025.1\nzone_pins_known: true\n"+string(read("inventory.yaml")), string(read("nova.conf")), "")
	p := must(newSetup(cloud, traceOf(t, cloud, asCSV(steps)), scheduler.Options{}).newPlayer())
	done, refused := 0, 0
	err := p.play(t.Context(), func(e *trace.Event, o outcome) bool {
		host, want := "", nova[done]
		// A guest whose resize was refused may be asked for the flavor that it has kept.
		if o.host != nil && e.Op != trace.Delete && !strings.HasPrefix(want.Error, "CannotResizeToSameFlavor") {
			host = o.host.Name
		}
		if e.Op.String() != steps[done].Op || host != want.Host {
			t.Errorf("step %d, %+v: a %s to %q, but Nova says %+v", done+1, steps[done], e.Op, host, want)
		}
		if done++; o.refused != nil {
			refused++
		}
		return !t.Failed()
	})
	if err != nil || done != len(steps) {
		t.Fatalf("played %d of %d steps: %v", done, len(steps), err)
	}
	t.Logf("%d steps agree, of which %d are refused", done, refused)
}
