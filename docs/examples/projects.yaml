release: "2025.1"
hosts:
  - {name: hci, count: 3, ram_gb: 256, cores: 56, reserved_host_memory_mb: 32768}
projects:
  - {name: shop, quota: {instances: 50, cores: 100, ram_mb: 409600}}
  - {name: lab, quota: {instances: 100, cores: 800, ram_mb: 1048576}}
flavors:
  - {name: big, vcpus: 16, ram_mb: 65536, projects: [lab]}
instances:
  - {name: web, count: 20, host: hci-0, flavor: m1.large, project: shop}
  - {name: old, flavor: m1.xlarge, project: shop, status: shelved_offloaded}
  - {name: train, count: 2, host: hci-1, flavor: big, project: lab}
