# Multi-creates of guests with unequal NUMA cells.
hosts:
- name: h0
  cores: 50
  memory_mb: 81920
  cpu_allocation_ratio: 1.5
  ram_allocation_ratio: 1.0
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
  numa:
  - shared_cpus: 4
    dedicated_cpus: 4
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {2MB: 2048}
  - shared_cpus: 0
    dedicated_cpus: 12
    threads_per_core: 2
    memory_mb: 32768
    hugepages: {2MB: 1024}
  - shared_cpus: 2
    dedicated_cpus: 12
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {2MB: 2048}
  - shared_cpus: 8
    dedicated_cpus: 8
    threads_per_core: 2
    memory_mb: 16384
    hugepages: {2MB: 3072}
- name: h1
  cores: 136
  memory_mb: 90112
  cpu_allocation_ratio: 1.5
  ram_allocation_ratio: 1.0
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
  numa:
  - shared_cpus: 16
    dedicated_cpus: 32
    threads_per_core: 4
    memory_mb: 24576
    hugepages: {1GB: 2, 2MB: 0}
  - shared_cpus: 16
    dedicated_cpus: 32
    threads_per_core: 4
    memory_mb: 32768
    hugepages: {1GB: 4, 2MB: 2048}
  - shared_cpus: 16
    dedicated_cpus: 8
    threads_per_core: 4
    memory_mb: 16384
    hugepages: {1GB: 2, 2MB: 0}
  - shared_cpus: 0
    dedicated_cpus: 16
    threads_per_core: 4
    memory_mb: 16384
    hugepages: {1GB: 4, 2MB: 0}
  pci:
  - {vendor_id: 10de, product_id: aaaa, numa_node: 1, device_type: type-PCI, count: 4}
  - {vendor_id: 10de, product_id: bbbb, numa_node: 1, device_type: type-VF, count: 4}
  - {vendor_id: 10de, product_id: aaaa, numa_node: 3, device_type: type-PF, count: 2}
  - {vendor_id: 10de, product_id: aaaa, numa_node: 0, device_type: type-VF, count: 3}
  - {vendor_id: 10de, product_id: aaaa, numa_node: 0, device_type: type-PCI, count: 1}
- name: h2
  cores: 52
  memory_mb: 40960
  cpu_allocation_ratio: 4.0
  ram_allocation_ratio: 0.9
  traits: [COMPUTE_SOCKET_PCI_NUMA_AFFINITY]
  numa:
  - shared_cpus: 16
    dedicated_cpus: 4
    threads_per_core: 4
    memory_mb: 24576
    hugepages: {1GB: 4, 2MB: 3072}
  - shared_cpus: 16
    dedicated_cpus: 16
    threads_per_core: 4
    memory_mb: 16384
    hugepages: {1GB: 6, 2MB: 3072}
  pci:
  - {vendor_id: 10de, product_id: bbbb, device_type: type-PF, count: 4}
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
  properties: {}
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
