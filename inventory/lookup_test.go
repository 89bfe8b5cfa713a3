package inventory

import "testing"

const zonedCloud = hciHosts + `|
hosts:
  - {name: hci-0, rack: r1, labels: {tier: gold}, enabled: false}
  - {name: hci-1, rack: r1}
  - {name: gpu, ram_gb: 64, cores: 8, storage: local}
  - {name: next, count: 0, ram_gb: 512, cores: 96, osds: 4}
aggregates:
  - {name: az1, hosts: [hci-0, hci-2, next], metadata: {availability_zone: az1}}
  - {name: all-hci, hosts: [hci, "hci-*"]}
shared_pools: [{name: nfs, hosts: [hci-0], resources: {DISK_GB: 100}}]
ceph: {used_gb: 100}
instances:
  - {name: twin, id: t1, host: hci-0, flavor: m1.small}
  - {name: twin, id: t2, host: gpu, flavor: m1.small}
  - {name: only, id: o1, host: hci-1, flavor: m1.medium}
`

func TestSelect(t *testing.T) {
	cloud := mustLoad(t, zonedCloud)
	for _, c := range []struct {
		selectors []string
		want      string
	}{
		{[]string{"gpu", "hci-1", "gpu"}, "[[hci-1 gpu] <nil>]"},
		{[]string{"hci-[02]"}, "[[hci-0 hci-2] <nil>]"},
		{[]string{"rack=r1"}, "[[hci-0 hci-1] <nil>]"},
		{[]string{"zone=nova"}, "[[hci-1 gpu] <nil>]"},
		{[]string{"aggregate=all-hci"}, "[[hci-0 hci-1 hci-2] <nil>]"},
		{[]string{"label:tier=gold"}, "[[hci-0] <nil>]"},
		{[]string{"gpu", "rack=r2"}, `[[] unknown rack "r2"; did you mean "r1"?]`},
		{[]string{"next"}, `[[] "next" is a template (count: 0), not a host]`},
	} {
		hosts, err := cloud.Select(c.selectors...)
		expect(t, []any{hostNames(hosts), err}, c.want)
	}
}

func TestInstanceByNameOrID(t *testing.T) {
	cloud := mustLoad(t, zonedCloud)
	for ref, want := range map[string]string{
		"t2": "[1 <nil>]", "only": "[2 <nil>]",
		"twin": `[0 more than one guest is named "twin"; give the id of the one you mean]`,
		"olny": `[0 unknown guest "olny"; did you mean "only"?]`,
	} {
		i, err := cloud.Instance(ref)
		expect(t, []any{i, err}, want)
	}
}

func TestChangesLeaveTheOriginalAlone(t *testing.T) {
	cloud := mustLoad(t, zonedCloud)
	before := savedYAML(t, cloud)

	grown := cloud.WithAddedHosts(cloud.Hosts[0], 2).WithAddedHosts(cloud.Templates[0], 1)
	added, fromTemplate := grown.Hosts[5], grown.Hosts[6]
	expect(t, hostNames(grown.Hosts), "[hci-0 hci-1 hci-2 gpu hci-3 hci-4 next-0]")
	expect(t, []any{added.Index, added.Enabled, added.Zone, fromTemplate.Zone, fromTemplate.Settings.CPURatio.Origin}, "[5 true az1 az1 calculator]")
	expect(t, []any{grown.Aggregates[0].Hosts, grown.Pools[0].Hosts}, "[[hci-0 hci-2 next hci-3 hci-4 next-0] [hci-0 hci-3 hci-4]]")
	for _, h := range []*Host{grown.Hosts[0], added, fromTemplate, grown.Templates[0]} {
		expect(t, h.Aggregates[0] == grown.Aggregates[0], "true")
	}

	down := cloud.WithDown(cloud.Hosts[1:2])
	expect(t, []bool{down.Hosts[0].Up, down.Hosts[1].Up}, "[true false]")
	// Of the guests that go, only the one on a Ceph host, with 40 GiB, was in the pool.
	expect(t, *cloud.WithInstances(cloud.Instances[:1]).MeasuredGB(), "60")
	expect(t, savedYAML(t, cloud), before)
}

func TestFlavorsInsideGuestsAreTheCloudsOwn(t *testing.T) {
	cloud := mustLoad(t, plainHost+"instances: [{host: h, flavor: {name: gp.large, vcpus: 4, ram_mb: 8192}}, {host: h, flavor: m1.tiny}]")
	own, err := cloud.Flavor("gp.large")
	if listed := cloud.ListedFlavors(); err != nil || len(listed) != 2 || listed[1] != own {
		t.Errorf("listed %v, found %v, %v", listed, own, err)
	}
	if _, err := cloud.Flavor("m1.large"); err != nil {
		t.Error(err)
	}
	_, err = cloud.Flavor("nosuch")
	expect(t, err, `unknown flavor "nosuch"; choose from gp.large, m1.tiny`)
}
