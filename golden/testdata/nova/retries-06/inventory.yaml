# generate 13 retries: no_numa_filter, pages, apart
hosts:
  - {name: gen1-0, ram_gb: 128, cores: 32, disk_gb: 1800, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 6, dedicated_cpus: 10, threads_per_core: 2, memory_mb: 65536, hugepages: {1GB: 16}}, {shared_cpus: 6, dedicated_cpus: 10, threads_per_core: 2, memory_mb: 65536, hugepages: {1GB: 16}}]}
  - {name: gen1-1, ram_gb: 128, cores: 32, disk_gb: 1800, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 6, dedicated_cpus: 10, threads_per_core: 2, memory_mb: 65536, hugepages: {1GB: 16}}, {shared_cpus: 6, dedicated_cpus: 10, threads_per_core: 2, memory_mb: 65536, hugepages: {1GB: 16}}], pci: [{vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 0}, {vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 1}]}
  - {name: gen1-2, ram_gb: 128, cores: 32, disk_gb: 1800, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 6, dedicated_cpus: 10, threads_per_core: 2, memory_mb: 65536, hugepages: {1GB: 16}}, {shared_cpus: 6, dedicated_cpus: 10, threads_per_core: 2, memory_mb: 65536, hugepages: {1GB: 16}}]}
  - {name: old-0, ram_gb: 96, cores: 24, disk_gb: 1100, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 4, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 49152, hugepages: {2MB: 8192}}, {shared_cpus: 4, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 49152, hugepages: {2MB: 8192}}], pci: [{vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 0}]}
  - {name: old-1, ram_gb: 96, cores: 24, disk_gb: 1100, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 4, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 49152, hugepages: {2MB: 8192}}, {shared_cpus: 4, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 49152, hugepages: {2MB: 8192}}], pci: [{vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 1}, {vendor_id: 10ee, product_id: '5004', count: 2, device_type: type-PCI, numa_node: 0}]}
server_groups:
  - {name: apart, policy: anti-affinity}
  - {name: apart2, policy: anti-affinity}
  - {name: apart3, policy: anti-affinity}
release: 26
