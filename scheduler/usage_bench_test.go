package scheduler_test

import (
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// BenchmarkUsageOf50000OSDs loads the cloud each time, since a cloud keeps its layout.
func BenchmarkUsageOf50000OSDs(b *testing.B) {
	const text = "hosts: [{name: h, count: 5000, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4}]"
	for b.Loop() {
		cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{{Name: "cloud.yaml", Data: strings.NewReader(text)}}})
		if err != nil {
			b.Fatal(err)
		}
		if _, err := scheduler.Usage(cloud, scheduler.ByHost); err != nil {
			b.Fatal(err)
		}
	}
}
