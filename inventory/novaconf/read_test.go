package novaconf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/internal/textfile"
)

func read(texts ...string) (*Config, error) {
	var files []textfile.File
	for i, text := range texts {
		files = append(files, textfile.File{Name: string(rune('a' + i)), Data: strings.NewReader(text)})
	}
	return Read(nova.Newest, files...)
}

// The expected values are oslo.config's. A | parts two files.
func TestReadsAsOsloConfig(t *testing.T) {
	reserve := func(c *Config) any { return c.ReservedHostMemoryMB }
	ratio := func(c *Config) any { return c.CPUAllocationRatio }
	filters := func(c *Config) any { return strings.Join(c.Filter.EnabledFilters, "+") }
	zone := func(c *Config) any { return c.DefaultScheduleZone }
	for _, c := range []struct {
		text string
		get  func(*Config) any
		want string
	}{
		{"", reserve, "512"},
		{"[DEFAULT]\r\n# a\r\n; b\r\nreserved_host_memory_mb: 010\r\n", reserve, "10"},
		{"[DEFAULT]\nreserved_host_memory_mb = '+75_000'", reserve, "75000"},
		{"[DEFAULT]\nreserved_host_memory_mb\u00a0=\u00a07", reserve, "7"},
		{"[DEFAULT]\nreserved_host_memory_mb = bad\n[x]\n[DEFAULT]\nreserved_host_memory_mb=2", reserve, "2"},
		{"[DEFAULT]\nreserved_host_memory_mb = 1|[DEFAULT]\nreserved_host_memory_mb = 2", reserve, "2"},
		{"[default]\nreserved_host_memory_mb = 1", reserve, "512"},
		{"[DEFAULT]\nreserved-host-memory-mb = 1", reserve, "512"},
		{"[DEFAULT]\ndebug = true\n reserved_host_memory_mb = 1", reserve, "512"},
		{"[DEFAULT]\ncpu_allocation_ratio = .5e1", ratio, "5"},
		{"[DEFAULT]\ncpu_allocation_ratio = 8|[DEFAULT]\ncpu_allocation_ratio =", ratio, "0"},
		{"[DEFAULT]\ncpu_allocation_ratio = $initial_cpu_allocation_ratio", ratio, "4"},
		{"[DEFAULT]\ncpu_allocation_ratio = ${metrics.weight_multiplier}\n[metrics]\nweight_multiplier=3", ratio, "3"},
		{"[DEFAULT]\ndefault_schedule_zone = a$$b\\$c$1 %(x)s", zone, "a$b$c$1 %(x)s"},
		{"[Filter_Scheduler]\nenabled_filters = A , B,\n  C,", filters, "A+B+C"},
		{"[filter_scheduler]\nenabled_filters = \"A\",\"B\"", filters, `A"+"B`},
		{"[filter_scheduler]\nenabled_filters =", filters, ""},
		{"[filter_scheduler]\nenabled_filters = New\n[DEFAULT]\nscheduler_default_filters = Old", filters, "New"},
		{"[filter_scheduler]\nenabled_filters = New|[DEFAULT]\nscheduler_default_filters = Old", filters, "Old"},
		{"[DEFAULT]\nram_weight_multiplier = -2", func(c *Config) any { return c.Filter.Multipliers["ram_weight_multiplier"] }, "-2"},
		{"[pci]\nalias = 1\nalias = 2|[DEFAULT]\npci_alias = 3", func(c *Config) any { return c.PCIAliases }, "[1 2 3]"},
		{"[metrics]\nrequired = OFF", func(c *Config) any { return c.Metrics.Required }, "false"},
		{"[compute]\ncpu_shared_set = 4-12,^8,15\ncpu_dedicated_set = 16-19", func(c *Config) any { return c.CPUSets }, "{9 4 20}"},
		{"[DEFAULT]\nvcpu_pin_set = 2-5\n[compute]\ncpu_shared_set = 0", func(c *Config) any { return c.CPUSets }, "{4 0 6}"},
		{
			"[DEFAULT]\nscheduler_driver = d\n[solver_scheduler]\nscheduler_solver_costs = A,B\nram_cost_multiplier = -1",
			func(c *Config) any {
				return []any{c.Scheduler.Driver, c.Solver.Costs, c.Solver.Multipliers["ram_cost_multiplier"]}
			},
			"[d [A B] -1]",
		},
	} {
		conf, err := read(strings.Split(c.text, "|")...)
		if got := fmt.Sprint(c.get(conf)); got != c.want || err != nil {
			t.Errorf("%q gave %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

func TestOrigin(t *testing.T) {
	conf, _ := read("[DEFAULT]\nreserved_host_cpus = 1", "\n[DEFAULT]\nscheduler_max_attempts = 5")
	if at, set := conf.Origin("scheduler", "max_attempts"); !set || at != (Origin{File: "b", Line: 3}) {
		t.Errorf("got %v, %v", at, set)
	}
	if _, set := conf.Origin("DEFAULT", "reserved_host_memory_mb"); set {
		t.Error("a default has an origin")
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"password = hunter2":                                           "a:1: Nova would refuse this file: a key stands before any section",
		"[DEFAULT]\nhunter2":                                           "a:2: Nova would refuse this file: the line is not key = value",
		"[DEFAULT]\n\n password = hunter2":                             "a:3: Nova would refuse this file: the line is indented",
		"[compute] # x":                                                "a section line must be [name]",
		"[DEFAULT]\nreserved_host_cpus = 5 # note":                     "no trailing comments",
		"[DEFAULT]\nreserved_host_cpus = 5\n password = hunter2":       "the indented line below it",
		"[DEFAULT]\nreserved_host_cpus = “5”":                          "curly quotes",
		"[DEFAULT]\nreserved_host_cpus = -1":                           "at least 0",
		"[DEFAULT]\nreserved_host_cpus =":                              "an empty number",
		"[DEFAULT]\nreserved_host_memory_mb = 75G":                     `Nova would refuse "75G"; write 76800`,
		"[DEFAULT]\nreserved_host_memory_mb = 75000.0":                 "write 75000",
		"[DEFAULT]\ncpu_allocation_ratio = 8,2":                        "write 8.2",
		"[DEFAULT]\ncpu_allocation_ratio = nan":                        "must be a number",
		"[DEFAULT]\ncpu_allocation_ratio = 1e400":                      "beyond the limit",
		"[DEFAULT]\ncpu_allocation_ratio = $cpu_allocation_ratio":      "go round in a circle",
		"[DEFAULT]\npassword = hunter2\nreserved_host_cpus=$password":  "names no option",
		"[DEFAULT]\nvcpu_pin_set = 9-1":                                "CPU numbers and ranges",
		"[DEFAULT]\nvcpu_pin_set = 1,^1":                               "leaves no CPU",
		"[filter_scheduler]\nenabled_filters = A,\n password=hunter2":  "the indented line below it",
		"[filter_scheduler]\nweight_classes =\n # password: hunter2":   "the indented line below it",
		"[metrics]\nweight_setting = a=1,\n password=hunter2":          "the indented line below it",
		"[pci]\nalias = {}\n password = hunter2":                       "the indented line below it",
		"[metrics]\nrequired = y":                                      "true or false",
		"[filter_scheduler]\nsoft_affinity_weight_multiplier = -1":     "at least 0",
		"[filter_scheduler]\nenabled_filters = A\n password = hunter2": "the indented line below it",
	} {
		_, err := read(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"[DEFAULT]\nreserved_host_memory = 75000":             "2 misnamed-option reserved_host_memory_mb",
		"[DEFAULT]\nCPU-Allocation-Ratio = 4":                 "2 misnamed-option cpu_allocation_ratio",
		"[filter_scheduler]\nscheduler_default_filters = A":   "2 misnamed-option enabled_filters",
		"[compute]\ncpu_allocation_ratio = 4":                 "2 wrong-section cpu_allocation_ratio",
		"[ DEFAULT ]\ncpu_allocation_ratio = 4":               "2 wrong-section cpu_allocation_ratio",
		"[filter-scheduler]\nenabled_filters = A":             "2 wrong-section enabled_filters",
		"[default]\ncpu_allocation_ratio = 4":                 "2 lower-case-default cpu_allocation_ratio",
		"[DEFAULT]\ndebug = true\n\tcpu_allocation_ratio = 4": "3 misread cpu_allocation_ratio",
		"[DEFAULT]\ndefault_schedule_zone = az1 # main":       "2 misread default_schedule_zone",
		"[filter_scheduler]\nenabled_filters = [A, B]":        "2 misread enabled_filters",
		"[DEFAULT]\ninitial_ram_allocation_ratio = 0.0":       "2 misread initial_ram_allocation_ratio",
		"[DEFAULT]\nscheduler_default_filters = A":            "2 old-name enabled_filters",
		"\ufeff[DEFAULT]": "1 refused ",
		"[compute]\ncpu_shared_set = 0-3\ncpu_dedicated_set = 3-7":       "3 refused cpu_dedicated_set",
		"[DEFAULT]\nreserved_host_cpus=2\n[compute]\ncpu_shared_set=0-3": "2 refused reserved_host_cpus",
		"[DEFAULT]\nvcpu_pin_set=2\n[compute]\ncpu_dedicated_set=3":      "2 refused vcpu_pin_set",

		"[metrics]\nweight_setting = a=1,\n b.c = -2.5\n[pci]\nalias = {\n \"name\": \"a\"}":                 "",
		"[cache]\ndriver = x\n[libvirt]\nvirt_type = kvm\n[DEFAULT]\ninternal_service_availability_zone = i": "",
	} {
		conf, err := read(text)
		var got []string
		for _, m := range conf.Mistakes {
			got = append(got, fmt.Sprint(m.Line, " ", m.Kind, " ", m.Option))
		}
		if strings.Join(got, ", ") != want || err != nil {
			t.Errorf("%q gave %q, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[DEFAULT]\nreserved_host_cpus = ${scheduler.max_attempts}\nvcpu_pin_set='1-4,^2'\n[compute]\ncpu_dedicated_set: 3\n")
	f.Add("[DEFAULT]\ncpu_allocation_ratio=1_0.5\n[filter_scheduler]\nenabled_filters = A,\n B\n[pci]\nalias = {}")
	f.Fuzz(func(t *testing.T, text string) {
		conf, err := read(text)
		if err == nil && (conf.ReservedHostCPUs < 0 || !(conf.CPUAllocationRatio >= 0 && conf.CPUAllocationRatio <= maxRatio)) {
			t.Errorf("accepted %+v", conf)
		}
	})
}
