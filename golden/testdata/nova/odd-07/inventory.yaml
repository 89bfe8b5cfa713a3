# A query on host_ip, among random filters and extra specs.
hosts:
- name: h0
  ram_gb: 64
  cores: 24
  ip: 192.0.2.189
  hypervisor: {type: qemu, version: 6002000}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [vmx, avx]
    topology: {cores: 8, threads: 1}
  traits: [CUSTOM_A, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_STORAGE_BUS_SCSI, CUSTOM_B, COMPUTE_NET_VIF_MODEL_E1000]
  reserved_host_disk_mb: 1500
  metrics: {cpu.percent: 57, cpu.frequency: 2100, cpu.idle.percent: 29}
- name: h1
  ram_gb: 48
  cores: 8
  ip: 192.0.2.149
  hypervisor: {type: qemu, version: 8000001}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [avx2, vmx]
    topology: {cores: 8, threads: 1}
  traits: [COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_B, CUSTOM_A, COMPUTE_STORAGE_BUS_SCSI, COMPUTE_NET_VIF_MODEL_E1000]
  disk_gb: 200
  reserved_host_cpus: 2
  failed_builds: 1
  cpu_allocation_ratio: 2.3
  supported_instances:
  - [x86_64, lxc, exe]
  metrics: {cpu.percent: 29, cpu.frequency: 2100, cpu.idle.percent: 56}
- name: h2
  ram_gb: 48
  cores: 16
  ip: 198.51.100.7
  hypervisor: {type: qemu, version: 8000001}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [vmx, avx2]
    topology: {cores: 8, threads: 2}
  traits: [HW_ARCH_X86_64, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_STORAGE_BUS_SCSI, CUSTOM_A, COMPUTE_GRAPHICS_MODEL_QXL]
  disk_gb: 400
  cpu_allocation_ratio: 2.3
  ram_allocation_ratio: 1.5
  supported_instances:
  - [x86_64, lxc, exe]
  metrics: {cpu.percent: 80, cpu.frequency: 2100, cpu.idle.percent: 56}
- name: h3
  ram_gb: 32
  cores: 16
  ip: 192.0.2.71
  hypervisor: {type: qemu, version: 6002000}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [avx2, avx]
    topology: {cores: 4, threads: 1}
  traits: [COMPUTE_NET_VIF_MODEL_E1000, COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_B, COMPUTE_IMAGE_TYPE_RAW, HW_ARCH_X86_64]
  disk_gb: 900
  cpu_allocation_ratio: 1.0
  metrics: {cpu.percent: 10, cpu.frequency: 3000, cpu.idle.percent: 7}
- name: h4
  ram_gb: 48
  cores: 24
  ip: 198.51.100.7
  hypervisor: {type: QEMU, version: 7002000}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [aes, avx]
    topology: {cores: 8, threads: 2}
  traits: [COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_A, COMPUTE_STORAGE_BUS_SCSI, CUSTOM_B, HW_ARCH_X86_64]
  disk_gb: 900
  supported_instances:
  - [aarch64, kvm, hvm]
  - [x86_64, qemu, hvm]
  metrics: {cpu.percent: 28, cpu.frequency: 3000, cpu.idle.percent: 29}
- name: h5
  ram_gb: 48
  cores: 24
  ip: 192.0.2.4
  hypervisor: {type: qemu, version: 6002000}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [avx, avx2]
    topology: {cores: 8, threads: 1}
  traits: [COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_B, COMPUTE_NET_VIF_MODEL_E1000, COMPUTE_STORAGE_BUS_SCSI, CUSTOM_A]
  disk_gb: 200
  metrics: {cpu.percent: 57, cpu.frequency: 3000, cpu.idle.percent: 29}
- name: h6
  ram_gb: 48
  cores: 16
  ip: 198.51.100.7
  hypervisor: {type: QEMU, version: 7002000}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [vmx, avx2]
    topology: {cores: 4, threads: 2}
  traits: [CUSTOM_A, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_STORAGE_BUS_SCSI, CUSTOM_B, COMPUTE_NET_VIF_MODEL_E1000]
  disk_gb: 200
  cpu_allocation_ratio: 2.3
  metrics: {cpu.percent: 58, cpu.frequency: 2100, cpu.idle.percent: 7}
aggregates:
- name: ag0
  hosts: [h2, h5]
  metadata: {filter_tenant_id: 'a,b', disk_weight_multiplier: '0', instance_type: m1.small, hw_cpu_cores: '2'}
- name: ag1
  hosts: [h5]
  metadata: {os_type: windows, build_failure_weight_multiplier: '1', filter_tenant_id: b, 'a:b': '1'}
- name: ag2
  hosts: [h5]
  metadata: {max_instances_per_host: '6', os_type: windows, max_io_ops_per_host: '2.0', soft_anti_affinity_weight_multiplier: '7'}
- name: ag3
  hosts: [h0, h2]
  metadata: {metrics_weight_multiplier: '0', instance_type: 'f1,f2,f3,f4,f5,f6,f7', 'a:b': '1', disk_weight_multiplier: '0'}
- name: z1
  hosts: [h0, h1]
  metadata: {availability_zone: z1}
images:
- name: i10
  properties: {hw_cpu_cores: '4'}
- name: i12
  properties: {architecture: x86_64}
- name: i13
  properties: {architecture: i686, hw_disk_bus: scsi}
- name: i16
  properties: {os_type: linux, hypervisor_type: QEMU}
- name: i17
  properties: {'trait:CUSTOM_A': required}
- name: i21
  properties: {hw_disk_bus: scsi, vm_mode: hvm}
- name: i23
  properties: {img_hv_requested_version: ==8.0.1}
- name: i24
  properties: {hypervisor_type: QEMU, os_type: linux}
- name: i25
  properties: {os_type: linux, 'trait:CUSTOM_A': required}
- name: i27
  properties: {img_hv_requested_version: '>=7.0', architecture: x86_64}
server_groups:
- {name: affinity, policy: affinity}
- {name: anti-affinity, policy: anti-affinity}
- {name: soft-affinity, policy: soft-affinity}
- {name: soft-anti-affinity, policy: soft-anti-affinity}
instances:
- {name: old, host: h1, flavor: m1.small}
