# generate 5 moves-trace
hosts:
  - {name: node-0, ram_gb: 48, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-1, ram_gb: 48, cores: 16, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-2, ram_gb: 32, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-3, ram_gb: 40, cores: 8, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
server_groups:
  - {name: db, policy: anti-affinity}
  - {name: app, policy: affinity}
  - {name: apart, policy: soft-anti-affinity}
instances:
  - {name: db0, host: node-2, flavor: s, group: db}
  - {name: apart1, host: node-2, flavor: s, group: apart}
  - {name: vm2, host: node-3, flavor: s}
  - {name: vm3, host: node-2, flavor: m}
  - {name: vm4, host: node-2, flavor: s}
  - {name: vm5, host: node-0, flavor: s}
  - {name: vm6, host: node-1, flavor: m}
  - {name: vm7, host: node-1, flavor: l}
  - {name: vm8, host: node-3, flavor: l}
