# An alias asked for 0 times, among random NUMA and PCI guests.
hosts:
- name: h0
  cores: 20
  memory_mb: 32768
  cpu_allocation_ratio: 1.0
  ram_allocation_ratio: 1.0
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
  numa:
  - shared_cpus: 8
    dedicated_cpus: 12
    threads_per_core: 2
    memory_mb: 32768
    hugepages: {}
  pci:
  - {vendor_id: 10de, product_id: bbbb, device_type: type-PCI, count: 2}
  - {vendor_id: 10de, product_id: bbbb, device_type: type-PF, count: 1}
  - {vendor_id: 10de, product_id: aaaa, device_type: type-PF, count: 4}
  - {vendor_id: 10de, product_id: aaaa, numa_node: 0, device_type: type-PCI, count: 4}
  - {vendor_id: 10de, product_id: aaaa, device_type: type-PCI, count: 1}
  - {vendor_id: 10de, product_id: aaaa, device_type: type-VF, count: 2}
  - {vendor_id: 10de, product_id: bbbb, numa_node: 0, device_type: type-PCI, count: 4}
- name: h1
  cores: 16
  memory_mb: 32768
  cpu_allocation_ratio: 1.0
  ram_allocation_ratio: 1.5
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
- name: h2
  cores: 16
  memory_mb: 57344
  cpu_allocation_ratio: 1.0
  ram_allocation_ratio: 1.5
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
  numa:
  - shared_cpus: 0
    dedicated_cpus: 4
    threads_per_core: 2
    memory_mb: 24576
    hugepages: {}
  - shared_cpus: 2
    dedicated_cpus: 2
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {}
  - shared_cpus: 4
    dedicated_cpus: 4
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {}
  pci:
  - {vendor_id: 10de, product_id: bbbb, device_type: type-PCI, count: 2}
  - {vendor_id: 10de, product_id: bbbb, numa_node: 0, device_type: type-VF, count: 2}
- name: h3
  cores: 68
  memory_mb: 81920
  cpu_allocation_ratio: 1.5
  ram_allocation_ratio: 1.0
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
  numa:
  - shared_cpus: 4
    dedicated_cpus: 16
    threads_per_core: 2
    memory_mb: 32768
    hugepages: {}
  - shared_cpus: 8
    dedicated_cpus: 12
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {}
  - shared_cpus: 8
    dedicated_cpus: 12
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {}
  - shared_cpus: 4
    dedicated_cpus: 4
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {}
  pci:
  - {vendor_id: 10de, product_id: aaaa, numa_node: 1, device_type: type-PF, count: 3}
  - {vendor_id: 10de, product_id: aaaa, numa_node: 3, device_type: type-PCI, count: 1}
images:
- name: i0
  properties: {}
- name: i1
  properties: {}
- name: i2
  properties: {}
- name: i3
  properties: {}
- name: i4
  properties: {}
- name: i5
  properties: {}
- name: i6
  properties: {hw_cpu_thread_policy: require}
- name: i7
  properties: {}
- name: i8
  properties: {}
- name: i9
  properties: {}
- name: i10
  properties: {}
- name: i11
  properties: {}
- name: i12
  properties: {}
- name: i13
  properties: {}
- name: i14
  properties: {}
- name: i15
  properties: {}
- name: i16
  properties: {}
- name: i17
  properties: {}
- name: i18
  properties: {}
- name: i19
  properties: {}
- name: i20
  properties: {}
- name: i21
  properties: {}
- name: i22
  properties: {}
- name: i23
  properties: {}
- name: i24
  properties: {}
- name: i25
  properties: {}
release: 31
