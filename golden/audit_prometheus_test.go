//go:build prometheus

package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPromtoolTakesAuditsGauges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cloud.yaml")
	const cloud = `
hosts: [{name: 'a"b\c', count: 2, ram_gb: 256, cores: 56, osds: 10, ram_allocation_ratio: 1.5}]
aggregates: [{name: x, hosts: [], metadata: {cpu_allocation_ratio: "2", ram_allocation_ratio: "2"}}]`
	if err := os.WriteFile(path, []byte(cloud), 0o600); err != nil {
		t.Fatal(err)
	}
	stdout, stderr, status := runCalculator("audit", "-i", path, "-o", "prometheus")
	if status != 1 || !strings.Contains(stdout, "novacalc_audit_setting_actual{") {
		t.Fatalf("exit %d\n%s%s", status, stdout, stderr)
	}
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = strings.NewReader(stdout)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v: %s\n%s", err, out, stdout)
	}
}
