# generate 3 retries: no_numa_filter, apart, attempts
hosts:
  - {name: old-0, ram_gb: 96, cores: 24, disk_gb: 1100, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 8, dedicated_cpus: 4, threads_per_core: 2, memory_mb: 49152}, {shared_cpus: 8, dedicated_cpus: 4, threads_per_core: 2, memory_mb: 49152}], pci: [{vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 0}, {vendor_id: 10ee, product_id: '5004', count: 2, device_type: type-PCI, numa_node: 1}, {vendor_id: '8086', product_id: 154c, count: 8, device_type: type-VF, numa_node: 0}, {vendor_id: '8086', product_id: 154c, count: 8, device_type: type-VF, numa_node: 1}]}
  - {name: old-1, ram_gb: 96, cores: 24, disk_gb: 1100, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 8, dedicated_cpus: 4, threads_per_core: 2, memory_mb: 49152}, {shared_cpus: 8, dedicated_cpus: 4, threads_per_core: 2, memory_mb: 49152}], pci: [{vendor_id: '8086', product_id: 154c, count: 8, device_type: type-VF, numa_node: 1}, {vendor_id: '8086', product_id: 154c, count: 4, device_type: type-VF, numa_node: 0}]}
  - {name: big-0, ram_gb: 384, cores: 96, disk_gb: 3500, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 16, dedicated_cpus: 32, threads_per_core: 2, memory_mb: 196608}, {shared_cpus: 16, dedicated_cpus: 32, threads_per_core: 2, memory_mb: 196608}]}
  - {name: big-1, ram_gb: 384, cores: 96, disk_gb: 3500, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 16, dedicated_cpus: 32, threads_per_core: 2, memory_mb: 196608}, {shared_cpus: 16, dedicated_cpus: 32, threads_per_core: 2, memory_mb: 196608}], pci: [{vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 1}, {vendor_id: '8086', product_id: 154c, count: 8, device_type: type-VF, numa_node: 0}]}
  - {name: big-2, ram_gb: 384, cores: 96, disk_gb: 3500, cpu_allocation_ratio: 4.0, numa: [{shared_cpus: 16, dedicated_cpus: 32, threads_per_core: 2, memory_mb: 196608}, {shared_cpus: 16, dedicated_cpus: 32, threads_per_core: 2, memory_mb: 196608}], pci: [{vendor_id: 10ee, product_id: '5004', count: 4, device_type: type-PCI, numa_node: 1}, {vendor_id: 10ee, product_id: '5004', count: 2, device_type: type-PCI, numa_node: 0}]}
  - {name: edge-0, ram_gb: 64, cores: 16, disk_gb: 900, cpu_allocation_ratio: 2.0, numa: [{shared_cpus: 0, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 32768}, {shared_cpus: 0, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 32768}], pci: [{vendor_id: 15b3, product_id: 101d, count: 2, device_type: type-PF, numa_node: 1}, {vendor_id: 15b3, product_id: 101d, count: 1, device_type: type-PF, numa_node: 0}]}
  - {name: edge-1, ram_gb: 64, cores: 16, disk_gb: 900, cpu_allocation_ratio: 2.0, numa: [{shared_cpus: 0, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 32768}, {shared_cpus: 0, dedicated_cpus: 8, threads_per_core: 1, memory_mb: 32768}], pci: [{vendor_id: 15b3, product_id: 101d, count: 1, device_type: type-PF, numa_node: 0}]}
server_groups:
  - {name: apart, policy: anti-affinity}
  - {name: apart2, policy: anti-affinity}
  - {name: apart3, policy: anti-affinity}
instances:
  - {name: old-dns, host: old-1, flavor: m1.large, count: 4}
  - {name: old-log, host: big-0, flavor: m1.large, count: 5}
  - {name: old-etl, host: big-1, flavor: m1.large, count: 4}
release: 31
