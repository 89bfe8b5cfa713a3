package inventory

import (
	"slices"
	"strings"
	"testing"
)

func TestNewHostsAreSizedForTheirOwnGuests(t *testing.T) {
	const node = "hosts: [{name: node, ram_gb: 256, cores: 56, osds: 10}]\n"
	// Guests of 32 GiB: 204 / 32.2 = 6, and 1024 x (52 + 1.2) MB; at 50% busy, 46 / 0.5 / 56.
	const template = "---\nhosts: [{name: quote, count: 0, ram_gb: 256, cores: 56, osds: 10, "
	for _, c := range []struct {
		inventory string
		ramGB     float64
		reserveMB int64
		cpuRatio  float64
	}{
		{node + "guest: {cpu_util: 0.5}", 32, 54477, 1.642857},
		{node, 32, 54477, 8.214286},
		{node + "guest: {ram_gb: 2, cpu_util: 0.5}", 32, 75000, 1.642857},
		{node + "ceph: {mons: [node]}", 0, 75000, 8.214286},
		{node + "---\nhosts: [{name: node, reserved_host_memory_mb: 90000, cpu_allocation_ratio: 12}]", 32, 54477, 8.214286},
		{node + template + "reserved_host_memory_mb: 90000}]", 32, 90000, 8.214286},
		{node + template + "cpu_allocation_ratio: 3}]", 32, 54477, 3},
	} {
		cloud, err := Load(Input{Inventory: []File{{Name: "f", Data: strings.NewReader(c.inventory)}}})
		if err != nil {
			t.Fatal(err)
		}
		like := cloud.Hosts[0]
		if len(cloud.Templates) > 0 {
			like = cloud.Templates[0]
		}
		if c.ramGB > 0 {
			if like, err = cloud.NewNodeLike(like, c.ramGB); err != nil {
				t.Fatal(err)
			}
		}
		larger := cloud.WithAddedHosts(like, 1)
		var saved strings.Builder
		if err := larger.WriteYAML(&saved); err != nil {
			t.Fatal(err)
		}
		reread, err := Load(Input{Inventory: []File{{Name: "f", Data: strings.NewReader(saved.String())}}})
		if err != nil {
			t.Fatal(err)
		}
		for _, added := range []*Host{larger.Hosts[1], reread.Hosts[1], reread.Hosts[1].AsConfigured(reread.Conf)} {
			if s := added.Settings; s.ReservedMemoryMB.Value != c.reserveMB || s.CPURatio.Value != c.cpuRatio || added.Monitor {
				t.Errorf("%+v: got %+v, monitor %v", c, s, added.Monitor)
			}
		}
	}
}

func TestNovaConfSaysWhereDisksLive(t *testing.T) {
	const hosts = "hosts: [{name: hci, ram_gb: 256, cores: 56, osds: 10}, {name: plain, ram_gb: 64, cores: 8}, {name: own, ram_gb: 64, cores: 8, storage: local}]"
	for imagesType, want := range map[string][3]bool{"default": {true, false, false}, "rbd": {true, true, false}, "qcow2": {}} {
		cloud, err := loadWith(strings.NewReader(hosts), "[libvirt]\nimages_type = "+imagesType, FillIn)
		if err != nil {
			t.Fatal(err)
		}
		if got := [3]bool{cloud.Hosts[0].OnCeph, cloud.Hosts[1].OnCeph, cloud.Hosts[2].OnCeph}; got != want {
			t.Errorf("%s: on Ceph %v, want %v", imagesType, got, want)
		}
	}
}

func TestSavedHostsKeepTheirSettingsAndGuestsAreMeasuredAgain(t *testing.T) {
	cloud := mustLoad(t, hciHosts+"instances: [{name: a, host: hci-0, flavor: {vcpus: 4, ram_mb: 32768}}]")
	reread := mustLoad(t, savedYAML(t, cloud.WithInstances(slices.Repeat(cloud.Instances, 5))))
	s := reread.Hosts[2].Settings
	expect(t, []any{reread.Guest.RAMGB, s.ReservedMemoryMB.Value, s.ReservedMemoryMB.Origin, s.CPURatio.Origin}, "[32 75000 inventory calculator]")
}

func TestQuorumIsNotJudgedWithMonitorsOnUnknownHosts(t *testing.T) {
	pool := mustLoad(t, hciHosts+"ceph: {mons: [hci-0, hci-1, c], min_size: 1}").CephAvailability()
	one, two := pool.Lose([]int{0}), pool.Lose([]int{0, 1})
	expect(t, []bool{one.QuorumJudged, one.IOContinues, two.QuorumJudged, two.IOContinues}, "[false true true false]")
}

func TestOSDsOutsideThePoolAddNoSpace(t *testing.T) {
	cloud := mustLoad(t, "hosts: [{name: h, count: 4, ram_gb: 256, cores: 56, osds: 10, osd_size_gb: 100}]\n---\nhosts: [{name: h-3, osd_size_gb: 0}]")
	space := cloud.CephSpace()
	expect(t, []any{space.Known, space.Domains, space.RawGB, cloud.CephUnsized(), cloud.Hosts[3].Settings.ReservedMemoryMB.Value}, "[true 3 3000  75000]")
	expectReload(t, cloud)
}
