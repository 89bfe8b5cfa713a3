package golden

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/cmd"
)

// storedAdvice holds version 1 of what rightsize writes. Never change it.
const storedAdvice = "testdata/stored/rightsize-v1/"

func TestStoredAdviceOpensWhole(t *testing.T) {
	run := func(args ...string) string {
		var stdout, stderr bytes.Buffer
		if status := cmd.Main(args, nil, &stdout, &stderr); status != 0 {
			t.Fatalf("%v: exit status %d: %s", args, status, &stderr)
		}
		return stdout.String()
	}
	kept := valuesIn(t, run("rightsize", storedAdvice+"advice.json", "-o", "json"))
	for _, value := range valuesIn(t, readText(t, storedAdvice+"advice.json")) {
		if !slices.Contains(kept, value) {
			t.Errorf("lost %s", value)
		}
	}
	// The full hosts get back 7 + 5 + 4 and 14 GiB.
	room := run("fit", "-i", storedAdvice+"cloud.yaml", "m1.medium", "--rightsize", storedAdvice+"advice.json", "-o", "csv")
	if !strings.Contains(room, "m1.medium,7,MEMORY_MB,rightsized") {
		t.Errorf("fit gives:\n%s", room)
	}
}
