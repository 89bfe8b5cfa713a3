package golden

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/novacalc/novacalc/internal/importer/rvtools/rvtoolstest"
)

// BenchmarkSizeExport sizes an RVTools workbook, with five very large guests besides, against three quotes.
// It compares each answer's CPU time with that of place, on the same guests and enough hosts for them.
func BenchmarkSizeExport(b *testing.B) {
	const (
		quotes = `hosts:
- {name: small, count: 0, ram_gb: 512, cores: 64, osds: 8, osd_size_tb: 3.84, price: 19000}
- {name: mid, count: %d, ram_gb: 1024, cores: 128, osds: 10, osd_size_tb: 7.68, price: 39000}
- {name: big, count: 0, ram_gb: 2048, cores: 256, osds: 12, osd_size_tb: 15.36, price: 88000}`
		apart = `hosts:
- {name: hci, count: 0, ram_gb: 1024, cores: 128, osds: 10, osd_size_tb: 7.68, price: 39000}
- {name: compute, count: 0, ram_gb: 1024, cores: 128, storage: ceph, price: 22000}
- {name: store, count: 0, ram_gb: 128, cores: 0, enabled: false, osds: 12, osd_size_tb: 7.68, price: 21000}`
		large = "requests: [{name: db, count: 5, flavor: {name: db, vcpus: 48, ram_mb: 262144}, volume_gb: 4000}]"
	)
	program, folder := buildNovacalc(b), b.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	for _, guests := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(guests), func(b *testing.B) {
			workbook, err := os.Create(filepath.Join(folder, "RVTools.xlsx"))
			if err == nil {
				err = errors.Join(rvtoolstest.WriteWorkbook(workbook, rvtoolstest.Estate(guests)...), workbook.Close())
			}
			if err != nil {
				b.Fatal(err)
			}
			var place time.Duration
			for _, question := range []struct {
				name, inventory string
				args            []string
			}{
				{"place", fmt.Sprintf(quotes, guests/40), []string{"place"}},
				{"size", fmt.Sprintf(quotes, 0), []string{"size"}},
				{"combine", fmt.Sprintf(quotes, 0), []string{"size", "--combine"}},
				{"combine-apart", apart, []string{"size", "--combine"}},
			} {
				b.Run(question.name, func(b *testing.B) {
					_, cpu := timeAnswer(b, program, append(question.args, "-i", write("quotes.yaml", question.inventory), write("large.yaml", large), workbook.Name())...)
					if question.name == "place" {
						place = cpu
					} else if place > 0 {
						b.ReportMetric(float64(cpu)/float64(place), "times-place")
					}
				})
			}
		})
	}
}
