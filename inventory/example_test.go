package inventory_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

func ExampleLoad() {
	hosts := "hosts: [{name: hci, count: 2, ram_gb: 256, cores: 56, osds: 10}]"
	overlay := "hosts: [{name: hci-1, cpu_allocation_ratio: 4}]"
	cloud, err := inventory.Load(inventory.Input{Inventory: []inventory.File{
		{Name: "hosts.yaml", Data: strings.NewReader(hosts)},
		{Name: "overlay.yaml", Data: strings.NewReader(overlay)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, host := range cloud.Hosts {
		ratio := host.Settings.CPURatio
		fmt.Printf("%s: %d vCPUs at ratio %g (%s)\n", host.Name, host.Stock(inventory.VCPU).Capacity(), ratio.Value, ratio.Origin)
	}
	// Output:
	// hci-0: 460 vCPUs at ratio 8.214286 (calculator)
	// hci-1: 224 vCPUs at ratio 4 (inventory)
}
