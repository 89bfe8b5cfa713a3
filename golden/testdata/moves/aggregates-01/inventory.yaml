# generate 1 moves-aggregates
hosts:
  - {name: node-0, ram_gb: 48, cores: 12, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-1, ram_gb: 40, cores: 16, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-2, ram_gb: 48, cores: 12, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
  - {name: node-3, ram_gb: 48, cores: 16, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0}
aggregates:
  - {name: fast, hosts: [node-1, node-3], metadata: {ssd: 'true'}}
  - {name: own, hosts: [node-2], metadata: {filter_tenant_id: shop}}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
  - {name: fast, vcpus: 2, ram_mb: 6144, disk_gb: 20, extra_specs: {'aggregate_instance_extra_specs:ssd': 'true'}}
instances:
  - {name: ssd0, host: node-1, flavor: fast}
  - {name: ssd1, host: node-3, flavor: fast}
  - {name: ssd2, host: node-1, flavor: fast}
  - {name: shop3, host: node-2, flavor: m, project: shop}
  - {name: vm4, host: node-2, flavor: s}
  - {name: vm5, host: node-0, flavor: s}
  - {name: vm6, host: node-1, flavor: l}
  - {name: vm7, host: node-0, flavor: s}
  - {name: vm8, host: node-3, flavor: m}
  - {name: vm9, host: node-0, flavor: l}
  - {name: vm10, host: node-1, flavor: s}
  - {name: vm11, host: node-3, flavor: l}
