package nova

import (
	"strings"
	"testing"
)

// The versions and names are those of Nova's release notes, and the ratios those of nova/conf/compute.py at each tag.
func TestReleases(t *testing.T) {
	type facts struct {
		id             string
		cpu, ram       float64
		vgpu, overfull bool
	}
	for spellings, want := range map[string]facts{
		"12,Liberty":                         {"liberty", 16, 1.5, false, false},
		"20,train":                           {"train", 16, 1.5, false, false},
		"26,26.2.2,ZED":                      {"zed", 16, 1.5, false, false},
		"27,antelope,2023.1":                 {"2023.1", 4, 1, false, false},
		"28,bobcat,2023.2":                   {"2023.2", 4, 1, false, false},
		"29,caracal,2024.1":                  {"2024.1", 4, 1, true, false},
		"31,31.0,epoxy,2025.1,2025.1 Epoxy ": {"2025.1", 4, 1, true, false},
		"32,flamingo,2025.2":                 {"2025.2", 4, 1, true, true},
		"34,hibiscus,2026.2":                 {"2026.2", 4, 1, true, true},
	} {
		for text := range strings.SplitSeq(spellings, ",") {
			r, err := ParseRelease(text)
			cpu, ram := r.DefaultRatios()
			if got := (facts{r.String(), cpu, ram, r.Has(LiveVGPUs), r.Has(LeavingOverfullHosts)}); got != want || err != nil || !r.Stated() {
				t.Errorf("%s: %v, %v; want %v", text, got, err, want)
			}
		}
	}
	for _, text := range []string{"", "0", "11", "35", "2025", "2025.3", "2025.10", "2022.2", "2025.1 zed", "2.100"} {
		if r, err := ParseRelease(text); err == nil {
			t.Errorf("%q is read as %s", text, r)
		}
	}
	if unstated := Release(0); unstated.Stated() || unstated.String() != Newest.String() || !unstated.Has(ClaimAvoidsDevices) {
		t.Error("a release that is not stated must behave as the newest")
	}
}

// The pairs are those of Nova's rest_api_version_history.rst.
func TestReleasesOffering(t *testing.T) {
	for minor, want := range map[int]string{
		1: "liberty liberty", 53: "pike pike", 87: "ussuri victoria", 90: "xena yoga", 93: "zed zed", 94: "zed zed",
		95: "2023.1 2023.2", 96: "2024.1 2024.2", 100: "2025.1 2025.2", 103: "2026.1 2026.1", 120: "2026.2 2026.2",
	} {
		if first, last := ReleasesOffering(minor); first.String()+" "+last.String() != want {
			t.Errorf("2.%d: %s to %s, want %s", minor, first, last, want)
		}
	}
}
