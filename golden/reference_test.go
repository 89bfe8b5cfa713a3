package golden

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/novacalc/novacalc/cmd"
)

func TestReference(t *testing.T) {
	const page = "../docs/reference.md"
	var fresh, problems strings.Builder
	if status := cmd.Main([]string{"manual"}, nil, &fresh, &problems); status != 0 {
		t.Fatalf("exit status %d: %s", status, &problems)
	}
	if *update {
		writeText(t, page, fresh.String())
	}
	if diff := cmp.Diff(readText(t, page), fresh.String()); diff != "" {
		t.Errorf("the reference is stale; run `go test ./golden -run TestReference -update`:\n%s", diff)
	}
}
