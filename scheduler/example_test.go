package scheduler_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

func threeNodes(workload string) *inventory.Cloud {
	const hosts = "hosts: [{name: hci, count: 3, ram_gb: 256, cores: 56, osds: 10}]"
	cloud, err := inventory.Load(inventory.Input{
		Inventory: []inventory.File{{Name: "inventory.yaml", Data: strings.NewReader(hosts)}},
		Workload:  []inventory.File{{Name: "workload.yaml", Data: strings.NewReader(workload)}},
	})
	if err != nil {
		log.Fatal(err)
	}
	return cloud
}

func ExamplePlace() {
	cloud := threeNodes("requests: [{name: web, flavor: m1.large, count: 4}]")
	placement, err := scheduler.Place(cloud, cloud.Requests, scheduler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, guest := range placement.Guests {
		fmt.Println(guest.Name, *guest.Host)
	}
	// Output:
	// web-1 hci-0
	// web-2 hci-1
	// web-3 hci-2
	// web-4 hci-0
}

func ExampleFit() {
	cloud := threeNodes("requests: [{flavor: m1.small}]")
	room, err := scheduler.Fit(cloud, []inventory.Spec{cloud.Requests[0].Spec}, "", scheduler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(room.Flavors[0].Count, room.Flavors[0].LimitedBy)
	// Output: 273 MEMORY_MB
}
