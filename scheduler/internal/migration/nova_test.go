package migration

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
)

var recordedCases = flag.String("move-cases", "../../../golden/testdata/moves", "a directory of cases recorded by golden/oracle/moves.py")

func TestRecordedMoves(t *testing.T) {
	answers, err := filepath.Glob(filepath.Join(*recordedCases, "*", "expected.json"))
	if err != nil || len(answers) == 0 {
		t.Fatalf("no cases in %s: %v", *recordedCases, err)
	}
	for _, answer := range answers {
		folder := filepath.Dir(answer)
		t.Run(filepath.Base(folder), func(t *testing.T) { compareWithNova(t, folder) })
	}
}

type step struct{ Op, Guest, To, Host, Flavor, Name string }

// replay does with the engine what the oracle did with Nova.
type replay struct {
	*engine.Engine
	boots          int
	down, disabled map[*state.Host]bool
}

// compareWithNova reports only the first step that differs: the rest follow from it.
func compareWithNova(t *testing.T, folder string) {
	read := func(name string, into ...any) string {
		data, err := os.ReadFile(filepath.Join(folder, name))
		for _, value := range into {
			err = cmp.Or(err, json.Unmarshal(data, value, json.MatchCaseInsensitiveNames(true)))
		}
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var steps []step
	var requests []map[string]any
	var nova []struct{ Host, Error string }
	read("steps.json", &steps, &requests)
	read("expected.json", &nova)
	requests = slices.DeleteFunc(requests, func(step map[string]any) bool { return step["op"] != "boot" })
	for _, request := range requests {
		delete(request, "op")
	}
	workload, _ := json.Marshal(map[string]any{"requests": requests})
	// The cases state no release, so the oracle gave them the default ratios that 2025.1 has.
	cloud := testcloud.Load(t, "release: 2025.1\nzone_pins_known: true\n"+read("inventory.yaml"), read("nova.conf"), string(workload))
	e, err := engine.New(cloud, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e.Rules.HoldOverfull()
	r := &replay{Engine: e, down: map[*state.Host]bool{}, disabled: map[*state.Host]bool{}}
	for i, step := range steps {
		host := ""
		if h := r.apply(step); h != nil {
			host = h.Name
		}
		if host != nova[i].Host {
			t.Fatalf("step %d, %+v: to %q, but Nova says %+v", i+1, step, host, nova[i])
		}
	}
	t.Logf("%d steps agree", len(steps))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *replay) host(name string) *state.Host { return r.Hosts[must(r.Cloud.Host(name)).Index] }

// apply gives the host that the guest went to, if any.
func (r *replay) apply(s step) *state.Host {
	switch {
	case s.Op == "boot":
		r.boots++
		return r.Boot(must(r.Shape(r.Cloud.Requests[r.boots-1].Spec)), s.Name)
	case s.Host != "":
		h := r.host(s.Host)
		if s.Op == "down" || s.Op == "up" {
			r.down[h] = s.Op == "down"
		} else {
			r.disabled[h] = s.Op == "disable"
		}
		r.SetAvailable(h, !r.down[h] && !r.disabled[h])
		return nil
	case len(r.Named(s.Guest)) == 0:
		return nil
	}
	id := r.Named(s.Guest)[0]
	kind := map[string]state.MoveKind{"live-migrate": state.Live, "migrate": state.Cold, "resize": state.Cold, "evacuate": state.Evacuate}[s.Op]
	if s.Op == "delete" {
		r.Delete(id)
	} else if slices.Contains(r.Rules.Ways(id, r.down[r.Guests[id].Host]).Kinds, kind) && r.move(id, kind, s) {
		return r.Guests[id].Host
	}
	return nil
}

func (r *replay) move(id state.GuestID, kind state.MoveKind, s step) bool {
	if s.Op == "resize" {
		return r.resize(id, s.Flavor)
	}
	shape := *must(r.MoveShape(id, kind))
	shape.Weighers = slices.DeleteFunc(slices.Clone(shape.Weighers), func(w *state.Weigher) bool { return w.Name == rules.LikeCPUWeigher })
	switch {
	case s.To != "":
		return r.Move(id, &shape, r.host(s.To))
	case kind == state.Evacuate:
		return r.Evacuate(id, &shape)
	}
	return r.Relocate(id, &shape) != nil
}

func (r *replay) resize(id state.GuestID, name string) bool {
	flavor := must(r.Cloud.Flavor(name))
	return flavor != r.Guests[id].Flavor && r.Resize(id, must(r.ResizeShape(id, flavor))) != nil
}
