//go:build browser

package golden

import (
	"bytes"
	"fmt"
	"html"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// widestProposal has more quotes than fit side by side, the widest table of an export, and every optional section.
func widestProposal(t *testing.T) []byte {
	quotes := filepath.Join(t.TempDir(), "quotes.yaml")
	text := "hosts:\n"
	for i := range 5 {
		text += fmt.Sprintf("  - {name: vendor-%d-poweredge-r7625-nvme, count: 0, ram_gb: %d, cores: 128, osds: 10, osd_size_tb: 15.36, price: 1234567.89, watts: 1100}\n", i, 512+256*i)
	}
	writeText(t, quotes, text)
	exports, _ := filepath.Glob("../docs/examples/vcenter/*.csv")
	return reportPage(t, append(exports, "-i", quotes, "m1.xlarge=700", "--flavors", "6", "--racks", "r1,r2,r3,r4,r5")...)
}

func TestProposalInBrowser(t *testing.T) {
	inspectReport(t, widestProposal(t))
	running := reportPage(t, "-i", "../docs/examples/racks.yaml", "m1.xlarge=200", "--racks", "rack-a,rack-d")
	if seen := inspectReport(t, running, darkMode); len(seen.Hosts) == 0 || seen.Background == "rgb(255, 255, 255)" {
		t.Errorf("the new hosts are %q, on %s", seen.Hosts, seen.Background)
	}
}

func TestProposalKeepsNamesAsText(t *testing.T) {
	const name = `"'></title></style></pre><script>alert(1)</script><img src=/x onerror=alert(1)>{{.}}&amp;`
	dir, long := t.TempDir(), strings.Repeat("W", 200)
	quotes, export := filepath.Join(dir, "quotes.yaml"), filepath.Join(dir, "RVTools_tabvInfo.csv")
	writeText(t, quotes, fmt.Sprintf(`
hosts:
  - {name: %[1]q, count: 0, rack: %[1]q, ram_gb: 256, cores: 56, osds: 10, osd_size_gb: 4000, price: 1}
  - {name: %[2]q, count: 0, rack: %[2]q, ram_gb: 256, cores: 56, osds: 10, osd_size_gb: 4000, price: 2}
ceph: {pools: [{name: %[1]q, use: [ephemeral, volumes]}, {name: %[2]q}]}
flavors: [{name: %[1]q, vcpus: 2, ram_mb: 4096, private: true}, {name: %[2]q, vcpus: 1, ram_mb: 512}]
`, name, long))
	cell := `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	writeText(t, export, "VM,Powerstate,Template,CPUs,Memory,Provisioned MiB,In Use MiB,Cluster\n"+
		cell+",poweredOn,False,2,4096,40960,100,"+cell+"\n"+long+",poweredOn,False,,,40960,100,c\n")
	page := reportPage(t, "-i", quotes, export, "--title", name, "--flavors", quotes)
	if seen := inspectReport(t, page); seen.Title != name || !slices.Contains(seen.Hosts, name+"-0") {
		t.Errorf("the title is %q and the hosts are %q", seen.Title, seen.Hosts)
	}
	if !strings.Contains(html.UnescapeString(string(page)), "<li>"+name+" (2 vCPUs") {
		t.Error("the guest that no flavor holds is not named")
	}
}

func TestProposalPrints(t *testing.T) {
	page := widestProposal(t)
	for _, paper := range []string{"A4", "letter"} {
		pdf := filepath.Join(t.TempDir(), "proposal.pdf")
		sized := bytes.Replace(page, []byte("</style>"), []byte("@page { size: "+paper+" }</style>"), 1)
		chromium(t, "--no-pdf-header-footer", "--print-to-pdf="+pdf, serveReport(t, sized)+"/report.html")
		printed, err := exec.Command("pdftotext", "-raw", pdf, "-").Output()
		if err != nil {
			t.Fatalf("reading the sheets takes pdftotext, of poppler-utils: %v", err)
		}
		sheets := strings.Split(strings.TrimSuffix(withoutSpace(string(printed)), "\f"), "\f")
		if len(sheets) < 3 || len(sheets) > 7 || !slices.ContainsFunc(sheets, func(sheet string) bool { return strings.HasPrefix(sheet, "Thesettingstodeploy") }) {
			t.Errorf("%s: %d sheets, and the settings must start one", paper, len(sheets))
		}
		for _, heading := range textsOf(page, `<h[23]>.*?</h[23]>|<p class="lead">[^<]*</p>`) {
			if slices.ContainsFunc(sheets, func(sheet string) bool { return strings.HasSuffix(sheet, heading) }) {
				t.Errorf("%s: a sheet ends with %s", paper, heading)
			}
		}
		for _, part := range textsOf(page, `(?s)<table.*?</table>|<pre>.*?</pre>`) {
			if !slices.ContainsFunc(sheets, func(sheet string) bool { return strings.Contains(sheet, part) }) {
				t.Errorf("%s: no one sheet has all of %s", paper, part)
			}
		}
	}
}

// textsOf gives the text of each element that matches, without white space.
func textsOf(page []byte, pattern string) (texts []string) {
	for _, element := range regexp.MustCompile(pattern).FindAllString(string(page), -1) {
		texts = append(texts, withoutSpace(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(element, ""))))
	}
	return texts
}

// withoutSpace keeps the form feed that ends a sheet.
func withoutSpace(text string) string {
	return strings.NewReplacer(" ", "", "\n", "", "\u00a0", "").Replace(text)
}
