package samples

import (
	"fmt"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/internal/idle"
)

func TestSizeColumns(t *testing.T) {
	for text, want := range map[string]string{
		"vcpus,ram_mb,ram_used_mb\n1,1,2,4096,1000":                                   "[2 4096 1000 NaN]",
		"CPU cores,Memory capacity provisioned [KB],Memory usage [KB]\n1,1,2,4.0E6,0": "[2 3906.25 0 NaN]",
		"RAM (GiB),memory_used_bytes\n1,1,4,1048576":                                  "[NaN 4096 1 NaN]",
		"Memory usage [%]\n1,1,25%":                                                   "[NaN NaN NaN 0.25]",
		"ram_used_mb,ram_mb\n1,1,,-1":                                                 "[NaN NaN NaN NaN]",
		"memory_rss_mb\n1,1,900":                                                      `[NaN NaN NaN NaN] [stdin: the column "memory_rss_mb" is not one`,
		"memory_used\n1,1,900":                                                        `stdin:1: column "memory_used": give its unit`,
		"ram_used_mb,Memory usage [KB]\n1,1,1,1":                                      "an earlier column gives the same",
		"ram_used_mb\n1,1,4294967296":                                                 `stdin:2: ram_used_mb: "4294967296" is too large`,
		"ram_used_mb\n1,1,50%":                                                        "is a percentage",
	} {
		// With no budget, each sample passes through the temporary file.
		var sizes idle.Sizes
		warnings, err := read(t.Context(), []string{"-"}, strings.NewReader("time,cpu_idle,"+text+"\n"), newSpool(idle.Window{Hours: 1, Sizes: true}, 0),
			func(h *idle.History) {
				for _, sample := range h.Samples() {
					sizes = sample.Sizes
				}
			})
		if got := fmt.Sprint(sizes, warnings, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
		if _, _, err := readAll(t, 0, "time,cpu_idle,"+text+"\n"); err != nil {
			t.Errorf("%q stops a reader that asks for no sizes: %v", text, err)
		}
	}
}
