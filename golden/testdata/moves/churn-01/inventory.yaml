# generate 1 moves-churn
hosts:
  - {name: node-0, ram_gb: 48, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-1, ram_gb: 48, cores: 8, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-2, ram_gb: 48, cores: 8, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-3, ram_gb: 48, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-4, ram_gb: 32, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
server_groups:
  - {name: db, policy: anti-affinity}
  - {name: app, policy: affinity}
instances:
  - {name: db0, host: node-2, flavor: s, group: db}
  - {name: db1, host: node-0, flavor: s, group: db}
  - {name: app2, host: node-3, flavor: s, group: app}
  - {name: vm3, host: node-3, flavor: s}
  - {name: vm4, host: node-2, flavor: l}
  - {name: vm5, host: node-3, flavor: m}
  - {name: vm6, host: node-2, flavor: s}
  - {name: vm7, host: node-4, flavor: s}
  - {name: vm8, host: node-0, flavor: m}
  - {name: vm9, host: node-1, flavor: m}
  - {name: vm10, host: node-2, flavor: m}
  - {name: vm11, host: node-4, flavor: m}
  - {name: vm12, host: node-0, flavor: m}
  - {name: vm13, host: node-0, flavor: l}
  - {name: vm14, host: node-1, flavor: s}
  - {name: vm15, host: node-1, flavor: l}
  - {name: vm16, host: node-0, flavor: s}
  - {name: vm17, host: node-1, flavor: m}
  - {name: vm18, host: node-0, flavor: s}
  - {name: vm19, host: node-4, flavor: s}
  - {name: vm20, host: node-3, flavor: l}
