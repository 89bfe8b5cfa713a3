# generate 1 moves-states
hosts:
  - {name: node-0, ram_gb: 40, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, hypervisor: {type: QEMU, version: 8002000}}
  - {name: node-1, ram_gb: 40, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-2, ram_gb: 48, cores: 16, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-3, ram_gb: 32, cores: 12, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-4, ram_gb: 32, cores: 12, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, hypervisor: {type: QEMU, version: 8002000}}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
instances:
  - {name: shutoff0, host: node-2, flavor: s, status: shutoff}
  - {name: shutoff1, host: node-2, flavor: s, status: shutoff}
  - {name: paused2, host: node-0, flavor: s, status: paused}
  - {name: error3, host: node-1, flavor: s, status: error}
  - {name: suspended4, host: node-0, flavor: s, status: suspended}
  - {name: away5, host: node-4, flavor: s, hints: {different_host: [shutoff0]}}
  - {name: beside6, host: node-2, flavor: s, hints: {same_host: [shutoff0]}}
  - {name: vm7, host: node-3, flavor: s}
  - {name: vm8, host: node-4, flavor: s}
  - {name: vm9, host: node-0, flavor: l}
  - {name: vm10, host: node-3, flavor: m}
  - {name: vm11, host: node-2, flavor: l}
  - {name: vm12, host: node-4, flavor: l}
  - {name: vm13, host: node-1, flavor: m}
