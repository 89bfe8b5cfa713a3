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
		usableGB, usedGB float64
		note             string
	}{
		{three, true, 20000, 0, ""},
		{three + other("osd_size_gb: 6000"), true, 30000, 0, "other strands 30000 GiB"},
		{three + other("osd_size_gb: 6000, enabled: false"), true, 30000, 0, "other strands"},
		{three + other("osd_size_gb: 6000, up: false"), true, 20000, 0, "without the OSDs of other"},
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
		if space.Known != c.known || space.UsableGB != c.usableGB || space.UsedGB != c.usedGB || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s\ngives %+v, want %+v", c.cloud, space, c)
		}
	}
}

func TestMonitorsOutsideTheInventoryKeepQuorum(t *testing.T) {
	const hosts = "hosts: [{name: hci, count: 4, ram_gb: 256, cores: 56, osds: 10}]\n"
	for mons, want := range map[string]bool{"hci-0, ctl-0, ctl-1": true, "hci-0, ctl-0": false} {
		if loss := cephCloud(t, hosts+"ceph: {mons: ["+mons+"]}").CephPool().Lose([]int{0}, 0); loss.IOContinues != want {
			t.Errorf("monitors on %s: %+v", mons, loss)
		}
	}
}
