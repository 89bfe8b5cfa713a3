package inventory_test

import (
	"strings"
	"testing"

	"github.com/novacalc/novacalc/inventory"
)

func cephCloud(t *testing.T, text string) *inventory.Cloud {
	cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{{Name: "cloud.yaml", Data: strings.NewReader(text)}}})
	if err != nil {
		t.Fatal(err)
	}
	return cloud
}

func TestCephSpace(t *testing.T) {
	const (
		node  = "ram_gb: 256, cores: 56, osds: 10"
		two   = "hosts:\n- {name: hci, count: 2, osd_size_gb: 2000, " + node + "}\n"
		three = two + "- {name: third, osd_size_gb: 2000, " + node + "}\n"
	)
	other := func(keys string) string { return "- {name: other, " + node + ", " + keys + "}\n" }
	for _, c := range []struct {
		cloud            string
		known            bool
		usableGB, usedGB float64 // usable with an ideal spread, which real Ceph stays under
		note             string
	}{
		{three, true, 20000, 0, ""},
		{three + other("osd_size_gb: 6000"), true, 30000, 0, "other strands 30000 GiB"},
		{three + other("osd_size_gb: 6000, enabled: false"), true, 30000, 0, "other strands"},
		{three + other("osd_size_gb: 6000, up: false"), true, 20000, 0, "without the OSDs that are down, on other"},
		{two + other("osd_size_gb: 2000, up: false"), true, 20000, 0, "degraded"},
		{two, true, 0, 0, "3 replicas need 3 failure domains (host) and the cloud has only 2"},
		{three + other("osd_type: hdd"), false, 0, 0, "give osd_size_gb for other"},
		{"ceph: {ec: {k: 2, m: 1}}\n" + three, true, 40000, 0, ""},
		{"ceph: {failure_domain: zone}\n" + three, true, 0, 0, "the cloud has only 1"},
		{"ceph: {used_gb: 700}\n" + three + "instances: [{name: g, host: third, flavor: m1.small}]", true, 20000, 700, ""},
		// Of a guest on local disks only its volume counts: 20 + 5.
		{three + "- {name: local, ram_gb: 64, cores: 8, storage: local}\n" +
			"instances: [{name: g, host: third, flavor: m1.small}, {name: h, host: local, flavor: m1.small, volume_gb: 5}]", true, 20000, 25, ""},
	} {
		space := cephCloud(t, c.cloud).CephSpace()
		notes := strings.Join(space.Notes, "\n")
		if space.Known != c.known || space.UsableGB > c.usableGB || space.UsableGB < 0.6*c.usableGB || space.UsedGB != c.usedGB || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s\ngives %+v, want %+v", c.cloud, space, c)
		}
	}
}

func TestMonitorsOutsideTheInventoryKeepQuorum(t *testing.T) {
	const hosts = "hosts: [{name: hci, count: 4, ram_gb: 256, cores: 56, osds: 10}]\n"
	for mons, want := range map[string]bool{"hci-0, ctl-0, ctl-1": true, "hci-0, ctl-0": false} {
		if loss := cephCloud(t, hosts+"ceph: {mons: ["+mons+"]}").CephAvailability().Lose([]int{0}); loss.IOContinues != want {
			t.Errorf("monitors on %s: %+v", mons, loss)
		}
	}
}

func TestCephStopsAssumeTheWorst(t *testing.T) {
	const (
		size  = "ram_gb: 256, cores: 56"
		racks = "hosts:\n- {name: a, count: 2, rack: r1, osds: 4, " + size + "}\n- {name: b, rack: r2, osds: 4, " + size + "}\n" +
			"- {name: c, rack: r3, osds: 4, " + size + "}\n- {name: compute, count: 2, storage: ceph, " + size + "}\n"
		mons     = "ceph: {failure_domain: rack, mons: [a-0, b, c]}\n"
		plain    = "hosts: [{name: h, count: 4, " + size + "}]\n"
		unlisted = "hosts: [{name: h, count: 4, storage: ceph, " + size + "}]\n"
	)
	for _, c := range []struct {
		cloud string
		hosts []int
		why   string
	}{
		{mons + racks, []int{0, 1, 4, 5}, ""},
		{mons + racks, []int{1, 2}, "min_size"},
		{"ceph: {failure_domain: rack}\n" + racks, []int{0, 4, 5}, ""},
		{"ceph: {failure_domain: rack}\n" + racks, []int{0, 1}, "no monitors are listed"},
		{mons + racks + "- {name: x, count: 2, osds: 4, " + size + "}\n", []int{6, 7}, "min_size"},
		{mons + racks + "- {name: x, rack: r3, osds: 4, osds_down: 1, " + size + "}\n", []int{0}, "down already"},
		{mons + racks + "- {name: x, rack: r3, osds: 4, osds_down: 1, " + size + "}\n", []int{3, 6}, ""},
		{"ceph: {failure_domain: rack, mons: [10.0.0.1, 10.0.0.2, d]}\n" + racks, []int{0}, ""},
		{"ceph: {failure_domain: rack, mons: [10.0.0.1, 10.0.0.2, d]}\n" + racks, []int{0, 1}, "no monitors are listed"},
		{"ceph: {failure_domain: rack, mons: [d, e, f], mons_down: f}\n" + racks, []int{0}, "no monitors are listed"},
		{"ceph: {failure_domain: rack, mons: []}\n" + racks, []int{0, 1}, ""},
		{"ceph: {mons: [a-0, b, c], mons_down: [c]}\n" + racks, []int{0}, "quorum needs 2 of the 3 monitors and has 1"},
		{"ceph: {mons: [a-0, b, c], mons_down: [c]}\n" + racks, []int{3}, ""},
		{mons + racks + "- {name: x, rack: r3, osds: 4, osd_size_gb: 0, " + size + "}\n", []int{1, 6}, "min_size"},
		{plain, []int{0, 1}, ""},
		{"captured_at: 2025-01-01\n" + plain, []int{0, 1}, "no host lists OSDs"},
		{"ceph: {used_gb: 5}\n" + plain, []int{0, 1}, "no host lists OSDs"},
		{"ceph: {external: false}\n" + plain, []int{0, 1}, "no host lists OSDs"},
		{"ceph: {external: false}\n" + plain + "---\nhosts: [{name: h, storage: local}]", []int{0, 1}, ""},
		{unlisted, []int{0}, ""},
		{unlisted, []int{0, 1}, "no host lists OSDs"},
		{"ceph: {external: true}\n" + unlisted, []int{0, 1, 2, 3}, ""},
		{"ceph: {external: true, mons: [h-0, h-1, h-2]}\n" + unlisted, []int{0, 1}, "quorum"},
	} {
		if why := cephCloud(t, c.cloud).CephStops().WhyNot(c.hosts); !strings.Contains(why, c.why) || (why == "") != (c.why == "") {
			t.Errorf("%s\nstopping %v: %q, want %q", c.cloud, c.hosts, why, c.why)
		}
	}
}
