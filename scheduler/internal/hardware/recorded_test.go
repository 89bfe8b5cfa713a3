package hardware

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

var fitsFile = flag.String("fits", "testdata/fits.jsonl.gz", "a recording made by golden/oracle/fits.py")

// recordedHost is one line of a recording: what Nova's own code did on one host.
type recordedHost struct {
	Seed int
	NUMA []struct {
		Shared    int   `json:"shared_cpus"`
		Dedicated int   `json:"dedicated_cpus"`
		Threads   int   `json:"threads_per_core"`
		MemoryMB  int64 `json:"memory_mb"`
		HugePages map[string]int64
	}
	PCI []struct {
		VendorID   string `json:"vendor_id"`
		ProductID  string `json:"product_id"`
		DeviceType string `json:"device_type"`
		NUMANode   *int   `json:"numa_node"`
		Count      int
	}
	CPURatio       float64 `json:"cpu_ratio"`
	RAMRatio       float64 `json:"ram_ratio"`
	Aliases        []string
	Pack, Filtered bool
	Guests         []recordedGuest
}

type recordedGuest struct {
	VCPUs      int64
	RAMMB      int64             `json:"ram_mb"`
	ExtraSpecs map[string]string `json:"extra_specs"`
	Properties map[string]string
	Demand     *struct { // nil: Nova refused flavor and image
		Resources           map[string]int64
		Required, Forbidden []string
	}
	Boot        *step
	MultiCreate []step `json:"multi_create"`
}

// step is the filters' verdicts and, if the guest got in, what the host has left.
type step struct {
	NUMA, PCI bool
	Left      string
}

func readRecording(t *testing.T) (hosts []recordedHost) {
	t.Helper()
	file, err := os.Open(*fitsFile)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var lines io.Reader = file
	if strings.HasSuffix(*fitsFile, ".gz") {
		if lines, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var host recordedHost
		if err := decoder.Decode(&host); err != nil {
			t.Fatal(err)
		}
		hosts = append(hosts, host)
	}
	if len(hosts) == 0 {
		t.Fatal("the recording is empty")
	}
	return hosts
}

// recordedRelease is the Nova of Debian 13, which golden/oracle/debian13 runs.
const recordedRelease = 31

func (r *recordedHost) build() (*Host, *novaconf.Config) {
	conf, _ := novaconf.Read(recordedRelease) // with no file it cannot fail
	conf.PCIAliases, conf.PackNUMACells = r.Aliases, r.Pack
	if r.Filtered {
		conf.Filter.EnabledFilters = []string{"NUMATopologyFilter"}
	}
	var facts inventory.Host
	facts.Settings.CPURatio.Value, facts.Settings.RAMRatio.Value = r.CPURatio, r.RAMRatio
	for _, cell := range r.NUMA {
		pages := map[int64]int64{}
		for size, count := range cell.HugePages {
			pages[map[string]int64{"2MB": 2048, "1GB": gibKB}[size]] = count
		}
		facts.NUMA = append(facts.NUMA, inventory.NUMACell{
			SharedCPUs: cell.Shared, DedicatedCPUs: cell.Dedicated, ThreadsPerCore: cell.Threads, MemoryMB: cell.MemoryMB, HugePages: pages,
		})
	}
	for _, pool := range r.PCI {
		node := -1
		if pool.NUMANode != nil {
			node = *pool.NUMANode
		}
		facts.PCI = append(facts.PCI, inventory.PCIPool{
			VendorID: pool.VendorID, ProductID: pool.ProductID, DeviceType: pool.DeviceType, Count: pool.Count, NUMANode: node,
		})
	}
	return NewHost(&facts, conf), conf
}

func (g *recordedGuest) spec() *inventory.Spec {
	return &inventory.Spec{
		Flavor: &inventory.Flavor{Name: "f", VCPUs: g.VCPUs, RAMMB: g.RAMMB, ExtraSpecs: g.ExtraSpecs},
		Image:  &inventory.Image{Name: "i", Properties: g.Properties},
	}
}

// left describes a host as the recording does.
func left(h *Host) string {
	var words []string
	for _, cell := range h.cells {
		var cores string
		for _, free := range cell.freeThreads {
			cores += strconv.Itoa(free)
		}
		var pages []string
		for _, pool := range cell.pages {
			pages = append(pages, fmt.Sprint(pool.freeKB/1024))
		}
		words = append(words, fmt.Sprintf("%d/%d/%s/%s", cell.usedSharedCPUs, cell.usedMemoryMB, cores, strings.Join(pages, "+")))
	}
	for _, pool := range h.pools {
		words = append(words, strconv.Itoa(pool.free))
	}
	return strings.Join(words, " ")
}

func verdicts(h *Host, r *Request) step {
	return step{NUMA: h.PassesNUMAFilter(r), PCI: h.PassesPCIFilter(r)}
}

func boot(h *Host, r *Request, filtered bool) step {
	got := verdicts(h, r)
	if assignment := h.Claim(r); assignment != nil && (got.NUMA || !filtered) {
		h.Take(assignment)
		got.Left = left(h)
	}
	return got
}

func multiCreate(h *Host, r *Request) (steps []step) {
	h = h.Clone()
	for range 3 {
		got := verdicts(h, r)
		if !got.NUMA || !got.PCI {
			return append(steps, got)
		}
		assignment := h.Tentative(r)
		h.Take(assignment)
		r, got.Left = r.After(assignment), left(h)
		steps = append(steps, got)
	}
	return steps
}

func TestFitsAreNovas(t *testing.T) {
	for _, recorded := range readRecording(t) {
		host, conf := recorded.build()
		for i, guest := range recorded.Guests {
			before := left(host)
			if difference := replay(host, conf, recorded.Filtered, &guest); difference != "" {
				t.Errorf("seed %d, guest %d (%d vCPUs, %d MiB, %v, %v) on %s: %s",
					recorded.Seed, i, guest.VCPUs, guest.RAMMB, guest.ExtraSpecs, guest.Properties, before, difference)
				break
			}
		}
	}
}

func replay(host *Host, conf *novaconf.Config, filtered bool, guest *recordedGuest) (difference string) {
	request, parseErr := Parse(guest.spec(), conf)
	demand, demandErr := guest.spec().Demand()
	err := errors.Join(parseErr, request.DevicesErr(), demandErr)
	if (err != nil) != (guest.Demand == nil) {
		return fmt.Sprintf("error %v, but Nova's demand is %v", err, guest.Demand)
	}
	if err != nil {
		return ""
	}
	if want := guest.Demand; !maps.Equal(demand.Total(), want.Resources) ||
		!slices.Equal(demand.Required, want.Required) || !slices.Equal(demand.Forbidden, want.Forbidden) {
		return fmt.Sprintf("demand %+v; Nova's is %+v", demand, want)
	}
	if guest.Boot == nil {
		if got := multiCreate(host, request); !slices.Equal(got, guest.MultiCreate) {
			return fmt.Sprintf("multi-create gives\n%+v, Nova\n%+v", got, guest.MultiCreate)
		}
	} else if got := boot(host, request, filtered); got != *guest.Boot {
		return fmt.Sprintf("boot gives\n%+v, Nova\n%+v", got, *guest.Boot)
	}
	return ""
}

// The laws are tried on the recording's hosts and guests, forced in until the hosts overflow.
func TestLaws(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, recorded := range readRecording(t) {
		host, conf := recorded.build()
		empty := host.Clone()
		var assignments []*Assignment
		for _, guest := range slices.Concat(recorded.Guests, recorded.Guests) {
			request, err := Parse(guest.spec(), conf)
			if err != nil || request.DevicesErr() != nil {
				continue
			}
			checkAnswersAgree(t, recorded.Seed, host, request)
			assignments = append(assignments, host.Force(request))
			host.Take(assignments[len(assignments)-1])
			if host.FreeDevices() < 0 || slices.ContainsFunc(host.cells, func(c hostCell) bool { return slices.Min(c.freeThreads) < 0 }) {
				t.Fatalf("seed %d: a CPU or device was given twice: %s", recorded.Seed, left(host))
			}
		}
		for _, i := range random.Perm(len(assignments)) {
			host.Release(assignments[i])
		}
		if !reflect.DeepEqual(host, empty) {
			t.Fatalf("seed %d: with every assignment given back, %s is left of %s", recorded.Seed, left(host), left(empty))
		}
	}
}

func checkAnswersAgree(t *testing.T, seed int, host *Host, request *Request) {
	t.Helper()
	before := host.Clone()
	admitted := host.Admits(request)
	if claimed := host.Claim(request) != nil; admitted != claimed {
		t.Errorf("seed %d: Admits is %v, Claim %v", seed, admitted, claimed)
	}
	if why := host.WhyNotNUMA(request); (why == Reason{}) != (admitted && host.PassesNUMAFilter(request)) {
		t.Errorf("seed %d: WhyNotNUMA gives %+v", seed, why)
	} else if why.Resource != "" && why.Wanted <= why.Free {
		t.Errorf("seed %d: %+v is no shortage", seed, why)
	}
	if why := host.WhyNotPCI(request); (why == Reason{}) != host.PassesPCIFilter(request) {
		t.Errorf("seed %d: WhyNotPCI gives %+v", seed, why)
	}
	if !reflect.DeepEqual(host, before) {
		t.Errorf("seed %d: asking changed the host", seed)
	}
}
