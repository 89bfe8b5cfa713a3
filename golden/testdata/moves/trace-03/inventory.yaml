# generate 3 moves-trace
hosts:
  - {name: node-0, ram_gb: 48, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-1, ram_gb: 48, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-2, ram_gb: 48, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-3, ram_gb: 32, cores: 8, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-4, ram_gb: 48, cores: 16, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
aggregates:
  - {name: az1, hosts: [node-0, node-1], metadata: {availability_zone: az1}}
  - {name: az2, hosts: [node-2, node-3, node-4], metadata: {availability_zone: az2}}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
server_groups:
  - {name: db, policy: anti-affinity}
  - {name: app, policy: affinity}
  - {name: apart, policy: soft-anti-affinity}
instances:
  - {name: db0, host: node-4, flavor: s, group: db}
  - {name: apart1, host: node-0, flavor: s, group: apart}
  - {name: pin2, host: node-1, flavor: m, availability_zone: az1}
  - {name: pin3, host: node-1, flavor: s, availability_zone: az1}
  - {name: pin4, host: node-0, flavor: s, availability_zone: az1}
  - {name: pin5, host: node-3, flavor: m, availability_zone: az2}
  - {name: pin6, host: node-2, flavor: m, availability_zone: az2}
  - {name: pin7, host: node-3, flavor: s, availability_zone: az2}
  - {name: vm8, host: node-4, flavor: l}
  - {name: vm9, host: node-0, flavor: l}
