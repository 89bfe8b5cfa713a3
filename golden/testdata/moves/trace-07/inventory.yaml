# generate 7 moves-trace
hosts:
  - {name: node-0, ram_gb: 40, cores: 24, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, numa: [{shared_cpus: 6, dedicated_cpus: 6, threads_per_core: 2, memory_mb: 20480, hugepages: {1GB: 6}}, {shared_cpus: 6, dedicated_cpus: 6, threads_per_core: 2, memory_mb: 20480, hugepages: {1GB: 6}}]}
  - {name: node-1, ram_gb: 40, cores: 24, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, numa: [{shared_cpus: 6, dedicated_cpus: 6, threads_per_core: 2, memory_mb: 20480, hugepages: {2MB: 3072}}, {shared_cpus: 6, dedicated_cpus: 6, threads_per_core: 2, memory_mb: 20480, hugepages: {2MB: 3072}}]}
  - {name: node-2, ram_gb: 48, cores: 28, reserved_host_memory_mb: 2048, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, numa: [{shared_cpus: 6, dedicated_cpus: 8, threads_per_core: 2, memory_mb: 24576, hugepages: {1GB: 6}}, {shared_cpus: 6, dedicated_cpus: 8, threads_per_core: 2, memory_mb: 24576, hugepages: {1GB: 6}}]}
  - {name: node-3, ram_gb: 48, cores: 24, reserved_host_memory_mb: 4096, cpu_allocation_ratio: 2.0, ram_allocation_ratio: 1.0, numa: [{shared_cpus: 6, dedicated_cpus: 6, threads_per_core: 2, memory_mb: 24576, hugepages: {1GB: 6}}, {shared_cpus: 6, dedicated_cpus: 6, threads_per_core: 2, memory_mb: 24576, hugepages: {1GB: 6}}]}
flavors:
  - {name: s, vcpus: 2, ram_mb: 4096, disk_gb: 20}
  - {name: m, vcpus: 4, ram_mb: 8192, disk_gb: 40}
  - {name: l, vcpus: 6, ram_mb: 14336, disk_gb: 60}
  - {name: pinned, vcpus: 4, ram_mb: 4096, disk_gb: 20, extra_specs: {'hw:cpu_policy': dedicated, 'hw:mem_page_size': small}}
  - {name: huge, vcpus: 2, ram_mb: 4096, disk_gb: 20, extra_specs: {'hw:mem_page_size': 1GB}}
  - {name: wide, vcpus: 4, ram_mb: 4096, disk_gb: 20, extra_specs: {'hw:cpu_policy': dedicated, 'hw:numa_nodes': '2', 'hw:mem_page_size': small}}
  - {name: large, vcpus: 2, ram_mb: 2048, disk_gb: 20, extra_specs: {'hw:mem_page_size': large}}
server_groups:
  - {name: db, policy: anti-affinity}
  - {name: app, policy: affinity}
  - {name: apart, policy: soft-anti-affinity}
instances:
  - {name: db0, host: node-3, flavor: s, group: db}
  - {name: apart1, host: node-0, flavor: s, group: apart}
  - {name: pinned2, host: node-0, flavor: pinned}
  - {name: large3, host: node-0, flavor: large}
  - {name: pinned4, host: node-1, flavor: pinned}
  - {name: large5, host: node-1, flavor: large}
  - {name: pinned6, host: node-2, flavor: pinned}
  - {name: huge7, host: node-2, flavor: huge}
  - {name: wide8, host: node-3, flavor: wide}
  - {name: huge9, host: node-3, flavor: huge}
  - {name: vm10, host: node-1, flavor: s}
  - {name: vm11, host: node-1, flavor: m}
  - {name: vm12, host: node-1, flavor: m}
