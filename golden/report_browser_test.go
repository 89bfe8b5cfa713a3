//go:build browser

package golden

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/novacalc/novacalc/cmd"
)

const darkMode = "--blink-settings=preferredColorScheme=0"

func exampleReport() []string {
	return []string{"-i", "../docs/examples/racks.yaml", "--growth", "4%", "--lead-time", "8w"}
}

func TestReportInBrowser(t *testing.T) {
	for name, args := range map[string][]string{
		"example": exampleReport(),
		"trouble": {"-i", "../docs/examples/busy.yaml", "--down", "hci-1", "--monthly", "m1.small=5", "--horizon", "5y"},
		"idle":    {"-i", "../docs/examples/idle/cloud.yaml", "--idle", "../docs/examples/idle/samples"},
	} {
		t.Run(name, func(t *testing.T) {
			page := reportPage(t, args...)
			light, dark := inspectReport(t, page), inspectReport(t, page, darkMode)
			if light.Background != "rgb(255, 255, 255)" || dark.Background == light.Background {
				t.Errorf("the background is %s, and in dark mode %s", light.Background, dark.Background)
			}
		})
	}
}

func TestReportKeepsNamesAsText(t *testing.T) {
	const name = `"'></title></style></svg><script>alert(1)</script><img src=/x onerror=alert(1)>{{.}}&amp;`
	long := strings.Repeat("W", 200)
	for _, hosts := range []int{3, 70} { // as tiles, and as squares
		inventory := filepath.Join(t.TempDir(), "cloud.yaml")
		writeText(t, inventory, fmt.Sprintf(`
hosts:
  - {name: %[1]q, rack: %[1]q, ram_gb: 256, cores: 56, osds: 10, osd_size_gb: 4000}
  - {name: %[2]q, rack: %[2]q, ram_gb: 256, cores: 56, osds: 10, osd_size_gb: 4000, count: %[3]d}
ceph: {pools: [{name: %[1]q, stored_gb: 900}, {name: %[2]q, stored_gb: 9, min_size: 1}]}
flavors: [{name: %[1]q, vcpus: 1, ram_mb: 4096}, {name: %[2]q, vcpus: 999, ram_mb: 4096}]
instances: [{name: %[1]q, host: %[1]q, flavor: %[1]q, movable: false}]
`, name, long, hosts))
		seen := inspectReport(t, reportPage(t, "-i", inventory, "--title", name, "--monthly", "m1.xlarge=100", "--node", name))
		if seen.Title != name || !slices.Contains(seen.Hosts, name) {
			t.Errorf("the title is %q and the hosts are %q", seen.Title, seen.Hosts)
		}
	}
}

func TestReportOfFiveThousandHosts(t *testing.T) {
	var text strings.Builder
	text.WriteString("hosts:\n")
	for rack := range 250 {
		fmt.Fprintf(&text, "  - {name: r%[1]d, rack: r%[1]d, count: 20, ram_gb: 256, cores: 56, osds: 10, osd_size_gb: 4000}\n", rack)
	}
	text.WriteString("instances: [{name: web, count: 20, host: r249-19, flavor: m1.large}]\n")
	inventory := filepath.Join(t.TempDir(), "cloud.yaml")
	writeText(t, inventory, text.String())
	page := reportPage(t, "-i", inventory)
	if seen := inspectReport(t, page); len(seen.Hosts) != 5000 || seen.Height > 8000 || len(page) > 1<<20 {
		t.Errorf("%d hosts are shown in %d pixels and %d bytes", len(seen.Hosts), seen.Height, len(page))
	}
}

func TestReportPrints(t *testing.T) {
	pdf := filepath.Join(t.TempDir(), "report.pdf")
	chromium(t, "--print-to-pdf="+pdf, serveReport(t, reportPage(t, exampleReport()...))+"/report.html")
	if sheets := len(regexp.MustCompile(`/Type /Page\b`).FindAllString(readText(t, pdf), -1)); sheets < 2 || sheets > 5 {
		t.Errorf("the example takes %d sheets", sheets)
	}
}

// TestReportScreenshot makes the README's picture when it is run with -update.
func TestReportScreenshot(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report.png")
	chromium(t, "--screenshot="+file, "--window-size=1040,1436", "--hide-scrollbars", "--disable-lcd-text",
		serveReport(t, reportPage(t, exampleReport()...))+"/report.html")
	picture := readText(t, file)
	if size, err := png.DecodeConfig(strings.NewReader(picture)); err != nil || size.Width != 1040 || len(picture) < 30<<10 {
		t.Fatalf("the screenshot is blank or broken: %d bytes, %d wide, %v", len(picture), size.Width, err)
	}
	if *update {
		writeText(t, "../docs/report.png", picture)
	}
}

func reportPage(t *testing.T, args ...string) []byte {
	t.Helper()
	var page, problems bytes.Buffer
	if status := cmd.Main(append([]string{"report"}, args...), nil, &page, &problems); status != 0 {
		t.Fatalf("exit status %d: %s", status, &problems)
	}
	return page.Bytes()
}

// seenReport is what testdata/report_probe.html finds.
type seenReport struct {
	Faults            []string
	Title, Background string
	Hosts             []string
	Height            int
}

// inspectReport fails the test for any fault of the page, on a desktop or a phone.
func inspectReport(t *testing.T, page []byte, flags ...string) (seen seenReport) {
	t.Helper()
	dom := chromium(t, append(flags, "--dump-dom", serveReport(t, page)+"/probe.html")...)
	_, found, _ := strings.Cut(dom, "<output>")
	found, _, _ = strings.Cut(found, "</output>")
	if err := json.Unmarshal([]byte(html.UnescapeString(found)), &seen); err != nil {
		t.Fatalf("the probe did not finish: %v\n%s", err, found)
	}
	for _, fault := range seen.Faults {
		t.Error(flags, fault)
	}
	return seen
}

// serveReport puts the page and the probe at one origin, so that one may read the other.
func serveReport(t *testing.T, page []byte) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/report.html":
			_, _ = w.Write(page) // the probe notices a page cut short
		case "/probe.html":
			http.ServeFile(w, r, "testdata/report_probe.html")
		default:
			t.Errorf("the page fetches %s", r.URL)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func chromium(t *testing.T, args ...string) string {
	t.Helper()
	// Not t.TempDir: Chromium's helpers may still write there for a moment after it ends.
	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(profile) }()
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // without which it refuses to start as root
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, "chromium", append(flags, args...)...)
	var log strings.Builder
	browser.Stderr = &log
	output, err := browser.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &log)
	}
	return string(output)
}
