package golden

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// BenchmarkReserve asks the questions that keep a reserve of realistic running clouds. It compares
// each answer's CPU time with that of usage on the same file, and with its own on a tenth of the hosts.
func BenchmarkReserve(b *testing.B) {
	program, smaller := buildNovacalc(b), map[string]time.Duration{}
	for _, hosts := range []int{50, 500, 5000} {
		cloud := runningCloud(b, hosts)
		var usage time.Duration
		for _, question := range []struct {
			name string
			args []string
		}{
			{"usage", []string{"usage"}},
			{"failover", []string{"failover"}},
			{"fit", []string{"fit", "c2.r4.d20", "--tolerate", "1"}},
			{"fit-every-flavor", []string{"fit", "--tolerate", "1"}},
			{"fit-two-hosts", []string{"fit", "c2.r4.d20", "--tolerate", "2"}},
			{"fit-rack", []string{"fit", "c2.r4.d20", "--tolerate", "1", "--domain", "rack"}},
			{"size", []string{"size", "--node", fmt.Sprintf("g3-%04d", hosts-1), fmt.Sprint("c4.r8.d20=", 19*hosts)}},
			{"forecast", []string{"forecast", "--growth", "5%"}},
			{"report", []string{"report", "--file", "-"}},
		} {
			b.Run(fmt.Sprintf("%d/%s", hosts, question.name), func(b *testing.B) {
				_, cpu := timeAnswer(b, program, append(question.args, "-i", cloud)...)
				if question.name == "usage" {
					usage = cpu
				} else if usage > 0 {
					b.ReportMetric(float64(cpu)/float64(usage), "times-usage")
				}
				if before := smaller[question.name]; before > 0 {
					b.ReportMetric(float64(cpu)/float64(before), "growth")
				}
				smaller[question.name] = cpu
			})
		}
	}
}

// runningCloud writes a cloud of three generations of hosts, with about 26 guests on each. NOVACALC_SEED chooses another.
func runningCloud(b *testing.B, hosts int) string {
	seed, path := cmp.Or(os.Getenv("NOVACALC_SEED"), "1"), filepath.Join(b.TempDir(), "cloud.json")
	text, err := exec.Command("scale/generate", strconv.Itoa(hosts), seed).Output()
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	return path
}
