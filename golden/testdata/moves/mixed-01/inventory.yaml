# generate 1 moves-mixed
hosts:
  - {name: node-0, ram_gb: 40, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 90}
  - {name: node-1, ram_gb: 48, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 130}
  - {name: node-2, ram_gb: 48, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 130}
  - {name: node-3, ram_gb: 48, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 90}
aggregates:
  - {name: az1, hosts: [node-0, node-1], metadata: {availability_zone: az1}}
  - {name: az2, hosts: [node-2, node-3], metadata: {availability_zone: az2}}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
  - {name: eph, vcpus: 2, ram_mb: 4096, disk_gb: 80, ephemeral_gb: 30}
server_groups:
  - {name: db, policy: anti-affinity}
instances:
  - {name: pin0, host: node-0, flavor: m, availability_zone: az1}
  - {name: pin1, host: node-0, flavor: s, availability_zone: az1}
  - {name: pin2, host: node-0, flavor: s, availability_zone: az1}
  - {name: pin3, host: node-3, flavor: m, availability_zone: az2}
  - {name: pin4, host: node-3, flavor: s, availability_zone: az2}
  - {name: db5, host: node-1, flavor: s, group: db}
  - {name: db6, host: node-3, flavor: s, group: db}
  - {name: vm7, host: node-2, flavor: l, boot_from_volume: true}
  - {name: vm8, host: node-1, flavor: s, boot_from_volume: true}
  - {name: vm9, host: node-2, flavor: s, boot_from_volume: true}
  - {name: vm10, host: node-1, flavor: s}
  - {name: vm11, host: node-2, flavor: s, boot_from_volume: true}
  - {name: vm12, host: node-1, flavor: l, boot_from_volume: true}
  - {name: vm13, host: node-2, flavor: m, boot_from_volume: true}
