# generate 1 moves-volumes
hosts:
  - {name: node-0, ram_gb: 32, cores: 8, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 90}
  - {name: node-1, ram_gb: 48, cores: 8, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 130}
  - {name: node-2, ram_gb: 48, cores: 16, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 130}
  - {name: node-3, ram_gb: 40, cores: 12, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, disk_gb: 170}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
  - {name: eph, vcpus: 2, ram_mb: 4096, disk_gb: 80, ephemeral_gb: 30}
instances:
  - {name: vm0, host: node-1, flavor: m}
  - {name: vm1, host: node-2, flavor: m, boot_from_volume: true}
  - {name: vm2, host: node-1, flavor: eph, boot_from_volume: true}
  - {name: vm3, host: node-0, flavor: m, boot_from_volume: true}
  - {name: vm4, host: node-0, flavor: m, boot_from_volume: true}
  - {name: vm5, host: node-3, flavor: m}
  - {name: vm6, host: node-1, flavor: l}
  - {name: vm7, host: node-3, flavor: l, boot_from_volume: true}
  - {name: vm8, host: node-3, flavor: l, boot_from_volume: true}
