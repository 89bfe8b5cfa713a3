package importer

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

var damageRounds = flag.Int("damage", 60, "how many times to damage each set of Ceph's files")

// Damage that keeps the syntax gets further than a fuzzer's does. It must give an error that
// names a file, or a cluster that can be stored and that no layout panics on.
func TestDamagedValues(t *testing.T) {
	value := regexp.MustCompile(`"[\w~.-]*"|-?[\d.]+`)
	replacements := strings.Fields(`0 -1 -7 1 3 0.5 99 65536 4294967295 1e19 null "" "x" "osd" "default~ssd" {} [] [null]`)
	random := rand.New(rand.NewPCG(1, 2))
	for _, names := range []string{
		"osd-dump.json osd-crush-dump.json", "osd-df-tree.json df.json config-dump.json", "osd-tree.json osd-pool-ls-detail.json", "osd-df-tree.txt df-detail.txt",
	} {
		whole := reefDown(t, names)
		order, spans := slices.Sorted(maps.Keys(whole)), map[string][][]int{}
		for name, text := range whole {
			spans[name] = value.FindAllStringIndex(text, -1)
		}
		for range *damageRounds {
			files, name := maps.Clone(whole), order[random.IntN(len(order))]
			span, with := spans[name][random.IntN(len(spans[name]))], replacements[random.IntN(len(replacements))]
			files[name] = files[name][:span[0]] + with + files[name][span[1]:]
			if err := readDamaged(files); err != nil && !strings.Contains(err.Error(), "reef-down/") && !strings.Contains(err.Error(), "which host") {
				t.Errorf("%s with %s after %q: %v", name, with, files[name][max(0, span[0]-30):span[0]], err)
			}
		}
	}
}

func readDamaged(files texts) error {
	c, err := ReadCeph(files.open(), nil)
	if err != nil {
		return err
	}
	if layout, err := ceph.NewLayout(c.Cluster); err == nil { // an error names what CRUSH does not run
		ceph.NewRoom(layout)
	}
	var text bytes.Buffer
	var problems diag.Problems
	problems.Add((&document.Document{Ceph: c.Section}).WriteJSON(&text))
	document.Read("inventory", &text, &problems)
	return problems.Err()
}
