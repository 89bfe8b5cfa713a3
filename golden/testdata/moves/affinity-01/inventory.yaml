# generate 1 moves-affinity
hosts:
  - {name: node-0, ram_gb: 40, cores: 16, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-1, ram_gb: 40, cores: 8, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-2, ram_gb: 32, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-3, ram_gb: 32, cores: 12, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
server_groups:
  - {name: app, policy: affinity}
  - {name: lone, policy: affinity}
  - {name: split, policy: affinity}
  - {name: near, policy: soft-affinity}
instances:
  - {name: app0, host: node-1, flavor: s, group: app}
  - {name: app1, host: node-1, flavor: s, group: app}
  - {name: lone2, host: node-0, flavor: s, group: lone}
  - {name: split3, host: node-0, flavor: s, group: split}
  - {name: split4, host: node-1, flavor: s, group: split}
  - {name: near5, host: node-3, flavor: s, group: near}
  - {name: near6, host: node-2, flavor: s, group: near}
  - {name: vm7, host: node-2, flavor: m}
  - {name: vm8, host: node-2, flavor: m}
  - {name: vm9, host: node-2, flavor: m}
  - {name: vm10, host: node-1, flavor: s}
  - {name: vm11, host: node-0, flavor: s}
  - {name: vm12, host: node-1, flavor: m}
