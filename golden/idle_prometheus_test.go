//go:build prometheus

package golden

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	idleHistoryEnd   = "2025-03-17T00:00:00Z"
	idleHistoryHours = 14 * 24
)

// idleHistory is two weeks of counters in OpenMetrics, scraped every five minutes.
func idleHistory() string {
	end, _ := time.Parse(time.RFC3339, idleHistoryEnd)
	var text strings.Builder
	// A series' value rises at a rate a second; one that starts above 0 is a gauge.
	series := func(name, labels string, value float64, rate func(hour int) float64) {
		for n := range idleHistoryHours * 12 {
			if value += 300 * rate(n/12); n == 3000 && rate(0) > 0 {
				value = 0 // a reboot
			}
			fmt.Fprintf(&text, "%s{%s} %v %d\n", name, labels, value, end.Unix()-int64(idleHistoryHours*12-n)*300+10)
		}
	}
	steady := func(rate float64) func(int) float64 { return func(int) float64 { return rate } }
	nightly := func(hour int) float64 { return map[bool]float64{true: 0.8, false: 0.99}[hour%24 == 2] }
	for target, idle := range map[string]func(int) float64{"quiet.example:9100": steady(0.99), "192.0.2.7:9100": nightly, `odd\"|(name`: steady(0.99)} {
		at := `job="guests",instance="` + target + `"`
		for _, cpu := range []string{`,cpu="0"`, `,cpu="1"`} {
			series("node_cpu_seconds_total", at+cpu+`,mode="idle"`, 0, idle)
			series("node_cpu_seconds_total", at+cpu+`,mode="iowait"`, 0, steady(0.002))
			if !strings.HasPrefix(target, "odd") { // there, the reboot looks like use
				series("node_cpu_seconds_total", at+cpu+`,mode="system"`, 0, steady(0.001))
				series("node_cpu_seconds_total", at+cpu+`,mode="user"`, 0, func(hour int) float64 { return 0.997 - idle(hour) })
			}
		}
		series("node_network_transmit_bytes_total", at+`,device="lo"`, 0, steady(1e6))
		series("node_network_transmit_bytes_total", at+`,device="eth0"`, 0, steady(100))
		series("node_network_receive_bytes_total", at+`,device="eth0"`, 0, steady(200))
		series("node_context_switches_total", at, 0, steady(50))
		series("node_vmstat_pgpgin", at, 0, steady(1))
		series("node_vmstat_pgpgout", at, 0, steady(7))
		series("node_memory_MemTotal_bytes", at, 8000<<20, steady(0))
		series("node_memory_MemAvailable_bytes", at, 6000<<20, steady(0))
	}
	series("node_uname_info", `job="guests",instance="192.0.2.7:9100",nodename="nightly"`, 1, steady(0))
	for domain, written := range map[string]float64{`domain="instance-0000000a"`: 1024, `domain="instance-0000000b"`: 60 * 1024} {
		series("libvirt_domain_info_cpu_time_seconds_total", domain, 0, steady(0.08))
		series("libvirt_domain_info_virtual_cpus", domain, 4, steady(0))
		series("libvirt_domain_info_maximum_memory_bytes", domain, 16<<30, steady(0))
		series("libvirt_domain_memory_stats_rss_bytes", domain, 1<<30, steady(0))
		// Only the first has a balloon driver that reports.
		series("libvirt_domain_memory_stats_usable_bytes", domain, 12<<30, steady(map[bool]float64{true: -1}[written == 1024]))
		series("libvirt_domain_interface_stats_transmit_bytes_total", domain, 0, steady(10))
		series("libvirt_domain_interface_stats_receive_bytes_total", domain, 0, steady(20))
		series("libvirt_domain_block_stats_read_bytes_total", domain, 0, steady(2048))
		series("libvirt_domain_block_stats_write_bytes_total", domain+`,target_device="vda"`, 0, steady(written))
		series("libvirt_domain_block_stats_write_bytes_total", domain+`,target_device="vdb"`, 0, steady(written))
	}
	series("libvirt_domain_openstack_info", `domain="instance-0000000a",instance_name="archive",instance_id="id-a"`, 1, steady(0))
	series("libvirt_domain_info_meta", `domain="instance-0000000b",instance_name="db",uuid="id-b"`, 1, steady(0))
	// Three cells use one domain name. Only the earlier week shows that payroll's job is weekly.
	tuesdays := func(hour int) float64 { return map[bool]float64{true: 0.9, false: 0.001}[hour%168 == 26] }
	for cell, load := range map[string]func(int) float64{"sleepy": steady(0.001), "small": steady(0.6), "payroll": tuesdays} {
		at := `domain="instance-00000001",cell="` + cell + `"`
		series("libvirt_domain_info_cpu_time_seconds_total", at, 0, load)
		series("libvirt_domain_info_virtual_cpus", at, map[bool]float64{true: 32, false: 1}[cell == "sleepy"], steady(0))
		series("libvirt_domain_openstack_info", at+`,instance_name="`+cell+`",instance_id="id-`+cell+`"`, 1, steady(0))
	}
	return text.String() + "# EOF\n"
}

// idleServe starts a server on a free port of loopback, and waits until the path answers.
func idleServe(t *testing.T, path, program string, args ...string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address = listener.Addr().String()
	_ = listener.Close()
	command := exec.Command(program, append(args, "--web.listen-address="+address)...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	idleEventually(t, program+" answers", func() bool {
		reply, err := http.Get("http://" + address + path)
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return address
}

func idleEventually(t *testing.T, what string, holds func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestIdleFromPrometheus(t *testing.T) {
	u := idleUser{T: t, dir: t.TempDir()}
	data := filepath.Join(u.dir, "data")
	load := exec.Command("promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=2000h", u.write("history", idleHistory()), data)
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	exporter := idleServe(t, "/metrics", "prometheus-node-exporter", "--collector.disable-defaults",
		"--collector.cpu", "--collector.netdev", "--collector.stat", "--collector.vmstat", "--collector.uname")
	config := u.write("prometheus.yml", `scrape_configs: [{job_name: live, scrape_interval: 2s, static_configs: [{targets: ["`+exporter+`"]}]}]`)
	server := "http://" + idleServe(t, "/-/ready", "prometheus", "--config.file="+config, "--storage.tsdb.path="+data, "--storage.tsdb.retention.time=100y")
	classify := func(more ...string) (verdicts []string) {
		for _, guest := range u.ask(0, append([]string{"classify", "--prometheus", server, "--until", idleHistoryEnd}, more...)...).Guests {
			verdicts = append(verdicts, strings.Join([]string{guest.Name, guest.ID, guest.Status, guest.Evidence}, "; "))
		}
		return verdicts
	}

	u.expect(classify(), "archive; id-a; idle; no active hour", "db; id-b; busy; 168 active hours on 7 days (disk)",
		"nightly; ; busy; 7 active hours on 7 days (CPU)", `odd"|(name; ; idle; 1 active hour on 1 day (CPU)`,
		"payroll; id-payroll; busy; a job every 7 days, last run 5 days ago", "quiet.example; ; idle; no active hour",
		"sleepy; id-sleepy; idle; no active hour", "small; id-small; busy; 168 active hours on 7 days (CPU)")
	u.expect(classify("--prometheus-match", `cell="sleepy"`), "sleepy; id-sleepy; idle; no active hour")
	// Each index, in its unit.
	const sum = "cpu_idle + bytes_sent + bytes_received + paging_in + paging_out"
	u.expect(classify("--prometheus-match", `instance=~"quiet.*"`, "--rule", sum+" + iowait + context_switches > 0"),
		"quiet.example; ; idle; cpu_idle=0.99 bytes_sent=6000 bytes_received=12000 paging_in=60 paging_out=420 iowait=0.002 context_switches=3000")
	u.expect(classify("--prometheus-exporter", "libvirt", "--rule", sum+" > 0")[:1],
		"archive; id-a; idle; cpu_idle=0.98 bytes_sent=600 bytes_received=1200 paging_in=120 paging_out=120")

	// 20,160 steps are more than one query may have.
	long := u.ask(0, "classify", "--prometheus", server, "--until", idleHistoryEnd, "--window", "140d", "--prometheus-step", "10m",
		"--prometheus-match", `instance="192.0.2.7:9100"`).Guests[0]
	if long.ActiveHours != 14 || long.Samples != idleHistoryHours*6 {
		t.Errorf("a long range gave %+v", long)
	}

	// archive uses 4 GiB and a little, and quiet 2000 MiB; 15% and 512 MiB more are 5.1 and 2.7 GiB.
	sizes, _ := u.run(0, "", "rightsize", "--prometheus", server, "--until", idleHistoryEnd, "-o", "csv")
	for _, row := range []string{"archive,id-a,1,6144,4,16384,", "db,id-b,1,16384,4,16384,", "quiet.example,,1,3072,2,8000,", "small,id-small,1,,1,,"} {
		if !strings.Contains(sizes, "\n"+row) {
			t.Errorf("rightsize gives no row %s:\n%s", row, sizes)
		}
	}

	t.Run("authentication", func(t *testing.T) { idleTestAuthentication(t, server) })

	// The real exporter has every metric that is asked for.
	idleEventually(t, "the real node_exporter gives every index", func() bool {
		out, err := u.command("idle", "classify", "--prometheus", server, "--window", "1h", "--prometheus-step", "5s",
			"--rule", sum+" + iowait + context_switches > 0").Output()
		return err == nil && strings.Contains(string(out), "samples span only")
	})
	stdout, _ := u.run(0, "", "idle", "classify", "--prometheus", server, "--until", idleHistoryEnd, "-o", "prometheus")
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = strings.NewReader(stdout)
	if out, err := check.CombinedOutput(); err != nil || !strings.Contains(stdout, "novacalc_idle_status{") {
		t.Errorf("%v: %s\n%s", err, out, stdout)
	}
}

func idleTestAuthentication(t *testing.T, server string) {
	target, _ := url.Parse(server)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+":"+password == "ana:right" || r.Header.Get("Authorization") == "Bearer right" {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, "not hunter2")
	}))
	defer proxy.Close()
	u := idleUser{T: t, dir: t.TempDir()}
	for secret, status := range map[string]int{"right": 0, "hunter2": 2} {
		file := u.write("secret", secret+"\n")
		for _, flags := range [][]string{
			{proxy.URL, "--prometheus-token-file", file},
			{proxy.URL, "--prometheus-user", "ana", "--prometheus-password-file", file},
			{strings.Replace(proxy.URL, "//", "//ana:"+secret+"@", 1)},
		} {
			_, stderr := u.run(status, "", append([]string{"idle", "classify", "--until", idleHistoryEnd, "--window", "1h", "--prometheus"}, flags...)...)
			if strings.Contains(stderr, "hunter2") || status == 2 && !strings.Contains(stderr, "401; check the token") {
				t.Errorf("%q: %s", flags, stderr)
			}
		}
	}
}
