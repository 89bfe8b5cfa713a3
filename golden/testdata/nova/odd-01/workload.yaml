# Multi-creates of guests with unequal NUMA cells.
flavors:
- name: f0
  vcpus: 1
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'hw:cpu_policy': dedicated, 'hw:mem_page_size': '2048', 'pci_passthrough:alias': 'a:1,b:2', 'hw:pci_numa_affinity_policy': socket}
- name: f1
  vcpus: 2
  ram_mb: 4096
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2'}
- name: f2
  vcpus: 5
  ram_mb: 3072
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:numa_cpus.0': 0-1, 'hw:numa_mem.0': '1024', 'hw:numa_cpus.1': 2-4, 'hw:numa_mem.1': '2048', 'hw:cpu_policy': dedicated, 'pci_passthrough:alias': 'a:2,c:2'}
- name: f3
  vcpus: 8
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:mem_page_size': large, 'pci_passthrough:alias': 'a:2'}
- name: f4
  vcpus: 4
  ram_mb: 6656
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:numa_cpus.0': 0-2, 'hw:numa_mem.0': '6144', 'hw:numa_cpus.1': 3-3, 'hw:numa_mem.1': '512'}
- name: f5
  vcpus: 7
  ram_mb: 6144
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:numa_cpus.0': 0-2, 'hw:numa_mem.0': '4096', 'hw:numa_cpus.1': 3-6, 'hw:numa_mem.1': '2048', 'hw:cpu_policy': dedicated, 'pci_passthrough:alias': 'a:2,c:2'}
- name: f6
  vcpus: 4
  ram_mb: 4096
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2'}
- name: f7
  vcpus: 4
  ram_mb: 1024
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'hw:cpu_policy': mixed, 'hw:cpu_dedicated_mask': '0,3'}
- name: f8
  vcpus: 8
  ram_mb: 10752
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '3', 'hw:numa_cpus.0': 0-2, 'hw:numa_mem.0': '512', 'hw:numa_cpus.1': 3-3, 'hw:numa_mem.1': '6144', 'hw:numa_cpus.2': 4-7, 'hw:numa_mem.2': '4096', 'hw:cpu_policy': dedicated}
- name: f9
  vcpus: 4
  ram_mb: 2560
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:numa_cpus.0': 0-0, 'hw:numa_mem.0': '512', 'hw:numa_cpus.1': 1-3, 'hw:numa_mem.1': '2048'}
- name: f10
  vcpus: 3
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'hw:cpu_policy': dedicated, 'hw:cpu_thread_policy': isolate, 'hw:emulator_threads_policy': share, 'hw:mem_page_size': 1GiB}
- name: f11
  vcpus: 7
  ram_mb: 10240
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '3', 'hw:numa_cpus.0': 0-3, 'hw:numa_mem.0': '2048', 'hw:numa_cpus.1': 4-4, 'hw:numa_mem.1': '4096', 'hw:numa_cpus.2': 5-6, 'hw:numa_mem.2': '4096', 'hw:cpu_policy': mixed, 'hw:cpu_realtime': 'yes', 'hw:cpu_realtime_mask': '0,6', 'hw:cpu_thread_policy': isolate, 'hw:emulator_threads_policy': isolate}
- name: f12
  vcpus: 3
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'hw:cpu_policy': dedicated, 'hw:cpu_thread_policy': isolate, 'hw:mem_page_size': any, 'pci_passthrough:alias': 'c:2'}
- name: f13
  vcpus: 3
  ram_mb: 6144
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '3', 'hw:cpu_policy': dedicated, 'resources_GPU:VGPU': '1'}
- name: f14
  vcpus: 2
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:cpu_policy': dedicated, 'hw:cpu_thread_policy': isolate, 'pci_passthrough:alias': 'b:2,a:1'}
- name: f15
  vcpus: 3
  ram_mb: 1024
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:numa_cpus.0': 0-0, 'hw:numa_mem.0': '512', 'hw:numa_cpus.1': 1-2, 'hw:numa_mem.1': '512', 'hw:mem_page_size': 2MB}
- name: f16
  vcpus: 2
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'resources:PCPU': '2', 'hw:cpu_thread_policy': require, 'pci_passthrough:alias': 'b:2', 'hw:pci_numa_affinity_policy': required}
- name: f17
  vcpus: 4
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'pci_passthrough:alias': 'c:1', 'hw:pci_numa_affinity_policy': required}
- name: f18
  vcpus: 8
  ram_mb: 4096
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'resources:PCPU': '8', 'hw:cpu_thread_policy': require, 'hw:mem_page_size': 2MB}
- name: f19
  vcpus: 1
  ram_mb: 512
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'resources:PCPU': '1', 'hw:cpu_thread_policy': require, 'hw:emulator_threads_policy': share}
- name: f20
  vcpus: 7
  ram_mb: 5120
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '3', 'hw:numa_cpus.0': 0-0, 'hw:numa_mem.0': '1024', 'hw:numa_cpus.1': 1-4, 'hw:numa_mem.1': '2048', 'hw:numa_cpus.2': 5-6, 'hw:numa_mem.2': '2048'}
- name: f21
  vcpus: 2
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:mem_page_size': '4'}
- name: f22
  vcpus: 8
  ram_mb: 3072
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '2', 'hw:numa_cpus.0': 0-3, 'hw:numa_mem.0': '1024', 'hw:numa_cpus.1': 4-7, 'hw:numa_mem.1': '2048'}
- name: f23
  vcpus: 2
  ram_mb: 2048
  disk_gb: 1
  extra_specs: {'hw:numa_nodes': '1', 'hw:mem_page_size': any, 'pci_passthrough:alias': 'c:1'}
- name: f24
  vcpus: 1
  ram_mb: 512
  disk_gb: 1
  extra_specs: {'resources1:VCPU': '1', 'resources2:MEMORY_MB': '512', group_policy: none}
- name: f25
  vcpus: 1
  ram_mb: 512
  disk_gb: 1
  extra_specs: {'pci_passthrough:alias': 'a:0'}
requests:
- {name: r0x, flavor: f0, image: i0, count: 3, atomic: false}
- {name: r1x, flavor: f1, image: i1, count: 3, atomic: true}
- {name: r2x, flavor: f2, image: i2, count: 4, atomic: true}
- {name: r3x, flavor: f3, image: i3, count: 3, atomic: false}
- {name: r4x, flavor: f4, image: i4, count: 3, atomic: false}
- {name: r5x, flavor: f5, image: i5, count: 1, atomic: false}
- {name: r6x, flavor: f6, image: i6, count: 2, atomic: false}
- {name: r7x, flavor: f7, image: i7, count: 2, atomic: true}
- {name: r8x, flavor: f8, image: i8, count: 4, atomic: true}
- {name: r9x, flavor: f9, image: i9, count: 1, atomic: false}
- {name: r10x, flavor: f10, image: i10, count: 4, atomic: true}
- {name: r11x, flavor: f11, image: i11, count: 4, atomic: false}
- {name: r12x, flavor: f12, image: i12, count: 4, atomic: false}
- {name: r13x, flavor: f13, image: i13, count: 3, atomic: false}
- {name: r14x, flavor: f14, image: i14, count: 2, atomic: false}
- {name: r15x, flavor: f15, image: i15, count: 4, atomic: true}
- {name: r16x, flavor: f16, image: i16, count: 1, atomic: false}
- {name: r17x, flavor: f17, image: i17, count: 4, atomic: true}
- {name: r18x, flavor: f18, image: i18, count: 2, atomic: false}
- {name: r19x, flavor: f19, image: i19, count: 1, atomic: false}
- {name: r20x, flavor: f20, image: i20, count: 4, atomic: true}
- {name: r21x, flavor: f21, image: i21, count: 4, atomic: false}
- {name: r22x, flavor: f22, image: i22, count: 1, atomic: false}
- {name: r23x, flavor: f23, image: i23, count: 4, atomic: true}
- {name: r24x, flavor: f24, image: i24, count: 2, atomic: false}
- {name: r25x, flavor: f25, image: i25, count: 2, atomic: true}
