package importer

import (
	"strconv"
	"strings"
	"testing"
)

const (
	osdTree = `{"nodes": [{"id": -1, "name": "default", "type": "root", "children": [-2, -4, -5]},
{"id": -2, "name": "r1", "type": "rack", "children": [-3]},
{"id": -3, "name": "hci-0", "type": "host", "children": [1, 0]},
{"id": 0, "type": "osd", "device_class": "ssd", "crush_weight": 2, "status": "up", "reweight": 1},
{"id": 1, "type": "osd", "device_class": "ssd", "crush_weight": 2, "status": "down", "reweight": 0},
{"id": -4, "name": "hci-1", "type": "host", "children": [2, 3]},
{"id": 2, "type": "osd", "crush_weight": 1, "status": "up", "reweight": 1},
{"id": 3, "type": "osd", "crush_weight": 1, "status": "destroyed", "reweight": 0},
{"id": -5, "name": "retired", "type": "host", "children": []}], "stray": [{"id": 9, "type": "osd"}]}`

	plainTree = `ID  CLASS  WEIGHT   TYPE NAME           STATUS  REWEIGHT  PRI-AFF
-1         5.00000  root default
-2         4.00000      rack r1
-3         4.00000          host hci-0
 0    ssd  2.00000              osd.0       up   1.00000  1.00000
 1    ssd  2.00000              osd.1     down         0  1.00000
-4         1.00000      host hci-1
 2         1.00000          osd.2           up   1.00000  1.00000
 9               0  osd.9                 down         0  1.00000
`
	ironicInventory = `"inventory": {"hostname": "localhost.localdomain", "cpu": {"count": 4}, "memory": {"physical_mb": 8192, "total": 8388608000},
"disks": [{"name": "/dev/sda", "size": 1073741824000, "rotational": true}, {"name": "/dev/sdb", "size": 536870912000, "rotational": true},
{"name": "/dev/sdc", "size": 536870912000, "rotational": true}, {"name": "/dev/nvme0n1", "size": 107374182400, "rotational": false}]}`
	ironicRest = `"cpus": 4, "memory_mb": 8192, "root_disk": {"name": "/dev/sda"}, "numa_topology": {"ram": [{"numa_node": 0, "size_kb": 8192000}],
"cpus": [{"numa_node": 0, "thread_siblings": [0, 2]}, {"numa_node": 0, "thread_siblings": [1, 3]}]}`

	ansibleFacts = `{"ansible_facts": {"ansible_hostname": "hci-0", "ansible_memtotal_mb": 257536, "ansible_processor_vcpus": 56, "ansible_processor_count": 2,
"ansible_devices": {"sda": {"sectors": "209715200", "partitions": {"sda1": {}}}, "loop0": {"sectors": "209715200"}, "dm-0": {"sectors": "209715200"},
"sdb": {"sectors": "209715200", "removable": "1"}, "nvme0n1": {"sectors": "2097152000", "sectorsize": "4096", "rotational": "0", "holders": ["ceph--a-osd--block"]}}}}`
	ansibleConsole = "[WARNING]: no python\n192.0.2.1 | SUCCESS => " + ansibleFacts + "\nhci-9 | UNREACHABLE! => {\"msg\": \"ssh\", \"unreachable\": true}\n"
)

func TestNodes(t *testing.T) {
	ironic := []string{"{name: n1, memory_mb: 8000, cores: 4, osds: 2, osd_type: hdd, osd_size_gb: 500, numa: [{shared_cpus: 4, threads_per_core: 2, memory_mb: 8000}]}"}
	ansible := []string{"{name: hci-0, memory_mb: 257536, cores: 56, osds: 1, osd_type: nvme, osd_size_gb: 1000}"}
	const online = `{"field": "On-line CPU(s) list:", "data": "0-13,28-41,55"}`
	runCases(t, []importCase{
		{name: "inspector", files: texts{"n1.json": "{" + ironicRest + "," + ironicInventory + "}"}, want: ironic, notes: []string{"n1: named after its file"}},
		{name: "TripleO", files: texts{"introspection-n1.json": `{"data": {` + ironicRest + "," + ironicInventory + "}}"}, want: ironic},
		{name: "Ironic's own", files: texts{"n1/inventory.json": `{"plugin_data": {` + ironicRest + "}," + ironicInventory + "}"}, want: ironic},
		{name: "memory_mb is 0", files: texts{"n": `{"memory_mb": 0, "cpus": 56, "inventory": {"memory": {"total": 274877906944}}}`}, want: []string{"memory_mb: 262144, cores: 56"}},
		{name: "a bad size", files: texts{"n.json": `{"inventory": {"memory": {"total": "n/a"}}}`}, problem: `n.json:1: inventory.memory.total: "n/a" is not a number`},
		{name: "a bad name", files: texts{"n.json": `{"inventory": {"memory": {}, "hostname": []}}`}, problem: "n.json:1: inventory.hostname cannot be a list"},
		{name: "no memory at all", files: texts{"n.json": `{"memory_mb": 0, "cpus": 56}`}, problem: "n.json:1: no size of RAM in memory_mb"},
		{name: "Ansible's tree", files: texts{"x": ansibleFacts}, want: ansible, notes: []string{"each spare disk is taken to be an OSD"}},
		{name: "Ansible's console", files: texts{"x": ansibleConsole}, want: ansible, notes: []string{"hci-9: Ansible could not gather facts"}},
		{name: "sectors of 4096 bytes", want: ansible, files: texts{"x": strings.Replace(ansibleFacts, `"2097152000"`, `262144000, "size": "1000.00 GB"`, 1)}},
		{name: "sectors of 512 beside that size", want: ansible, files: texts{"x": strings.Replace(ansibleFacts, `"2097152000"`, `"2097152000", "size": "1000.00 GB"`, 1)}},
		{name: "a fact cache", want: ansible, files: texts{"s1_hci-0": `{"__payload__": ` + strconv.Quote(ansibleFacts) + "}"}},
		{name: "unprefixed, in YAML", files: texts{"x": "hostname: a\nmemtotal_mb: 4096\nprocessor_vcpus: 2\n"}, want: []string{"{name: a, memory_mb: 4096, cores: 2}"}},
		{name: "a sheet's OSDs beat spare disks", files: texts{"x": ansibleFacts, "s": "Host,OSDs\nhci-0,0\n"}, want: []string{"cores: 56, osds: 0}"}},
		{name: "flat lscpu", files: texts{"lscpu-a.json": `{"lscpu": [{"field": "CPU(s):", "data": "56"}, ` + online + `]}`}, want: []string{"{name: a, cores: 29}"}, notes: []string{"a: RAM not known"}},
		{name: "nested lscpu", files: texts{"a.json": `{"lscpu": [{"field": "CPU(s):", "data": "56", "children": [` + online + `]}]}`, "s": "Host,RAM (GB)\na,64\n"},
			want: []string{"{name: a, memory_mb: 65536, cores: 29}"}, without: []string{"not known"}},
		{name: "offline CPUs do not count", files: texts{"x": ansibleFacts, "hci-0.json": `{"lscpu": [` + online + `]}`}, want: []string{"memory_mb: 257536, cores: 29"}},
		{name: "lscpu in another language", files: texts{"a.json": `{"lscpu": [{"field": "Processeur(s) :", "data": "56"}]}`}, problem: "LC_ALL=C"},
	})
}
