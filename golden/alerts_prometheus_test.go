//go:build prometheus

package golden

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func promtool(t *testing.T, stdin string, args ...string) {
	t.Helper()
	command := exec.Command("promtool", args...)
	command.Stdin = strings.NewReader(stdin)
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v: %s\n%s", args, err, out, stdin)
	}
}

// seriesOf asks every question that writes gauges, has promtool check them, and gives them as series that stay level.
func seriesOf(t *testing.T, cloud string) (series []map[string]string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cloud.yaml")
	if err := os.WriteFile(path, []byte(cloud), 0o600); err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, question := range []string{"usage", "audit", "failover", "fit small", "fit small --tolerate 1", "forecast small=1 --lead-time 8w"} {
		stdout, stderr, status := runCalculator(append(strings.Fields(question), "-i", path, "-o", "prometheus")...)
		if status > 1 || stdout == "" {
			t.Fatalf("%s: exit %d\n%s", question, status, stderr)
		}
		promtool(t, stdout, "check", "metrics")
		for line := range strings.Lines(stdout) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			space := strings.LastIndex(line, " ")
			name, value := line[:space], strings.TrimSpace(line[space:])
			if seen[name] {
				t.Errorf("%s repeats %s, which node_exporter would refuse", question, name)
			}
			seen[name] = true
			if value != "+Inf" {
				series = append(series, map[string]string{"series": name, "values": value + "+0x300"})
			}
		}
	}
	return series
}

func TestAlertRules(t *testing.T) {
	rules, err := filepath.Abs("../docs/examples/alerts.yml")
	if err != nil {
		t.Fatal(err)
	}
	promtool(t, "", "check", "rules", rules)

	const flavors = "flavors: [{name: small, vcpus: 1, ram_mb: 2048}, {name: large, vcpus: 1, ram_mb: 6144}]\n"
	const plain = "cores: 64, reserved_host_memory_mb: 0, ram_allocation_ratio: 1"
	const converged = "ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4"
	const guests = "instances: [{name: first, flavor: small, host: a}, {name: second, flavor: large, host: a}]\n"
	for name, c := range map[string]struct {
		cloud  string
		age    int // of the files, in hours, when the rules are judged
		firing []string
	}{
		"roomy":       {`hosts: [{name: 'a"b\c', count: 5, ` + converged + `}]`, 0, nil},
		"stale":       {`hosts: [{name: a, count: 5, ` + converged + `}]`, 4, []string{"AnswersAreStale"}},
		"three hosts": {`hosts: [{name: a, count: 3, ` + converged + `}]`, 0, []string{"CephCannotHeal"}},
		"min_size 3":  {`hosts: [{name: a, count: 5, ` + converged + "}]\nceph: {min_size: 3}", 0, []string{"FewGuestsFit", "LossStopsCeph"}},
		"needs a plan": {guests + `hosts: [{name: a, ram_gb: 8, ` + plain + `}, {name: b, ram_gb: 7, ` + plain + `}, {name: c, ram_gb: 3, ` + plain + `}]`,
			0, []string{"EvacuationNeedsPlan", "FewGuestsFit", "OrderDue"}},
		"full": {guests + `hosts: [{name: a, ram_gb: 8, ` + plain + `}, {name: b, ram_gb: 7, ` + plain + `}]`,
			0, []string{"FewGuestsFit", "LossStrandsGuests", "OrderDue"}},
	} {
		t.Run(name, func(t *testing.T) {
			written := map[string]string{"series": `node_textfile_mtime_seconds{file="novacalc-fit.prom"}`, "values": fmt.Sprintf("%d+0x300", (4-c.age)*3600)}
			firing := []any{}
			for _, alert := range c.firing {
				firing = append(firing, map[string]any{"labels": `{alertname="` + alert + `"}`, "value": 1})
			}
			suite, err := yaml.Marshal(map[string]any{"rule_files": []string{rules}, "tests": []any{map[string]any{
				"interval": "1m", "input_series": append(seriesOf(t, flavors+c.cloud), written),
				"promql_expr_test": []any{map[string]any{"expr": `count by (alertname) (ALERTS{alertstate="firing"})`, "eval_time": "4h", "exp_samples": firing}},
			}}})
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), "suite.yml")
			if err := os.WriteFile(path, suite, 0o600); err != nil {
				t.Fatal(err)
			}
			promtool(t, "", "test", "rules", path)
		})
	}
}
