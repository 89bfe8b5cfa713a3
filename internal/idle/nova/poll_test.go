package nova

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/importer/openstack"
)

func TestSampleBetweenDiagnostics(t *testing.T) {
	read := func(second, busySeconds, bytes int64) reading {
		var d openstack.Diagnostics
		err := json.Unmarshal(fmt.Appendf(nil, `{"num_cpus": 2, "cpu_details": [{"time": %de9}, {"time": 5}],
			"nic_details": [{"rx_octets": %[2]d, "tx_octets": null}, {"rx_octets": %[2]d, "tx_octets": %[2]d}],
			"disk_details": [{"read_bytes": %[2]d, "write_bytes": 0}]}`, busySeconds, bytes), &d)
		if err != nil {
			t.Fatal(err)
		}
		return newReading(&d, time.Unix(second, 0))
	}
	before := read(0, 1000, 0)
	got, ok := read(120, 1060, 4096).since(before)
	if !ok || got.Sizes != (idle.Sizes{idle.VCPUs: 2}) || got.Values[idle.CPUIdle] != 0.75 || got.Values[idle.BytesReceived] != 4096 || got.Values[idle.PagingIn] != 2 || got.Values[idle.BytesSent] != 2048 {
		t.Errorf("got %v, %v", got, ok)
	}
	if got, ok := read(120, 1250, 0).since(before); !ok || got.Values[idle.CPUIdle] != 0 {
		t.Errorf("a little over full use gave %v, %v", got, ok)
	}
	if _, ok := read(120, 10, 4096).since(before); ok {
		t.Error("a restart gave a sample")
	}
	if _, ok := before.since(reading{}); ok {
		t.Error("a first reading gave a sample")
	}
}
