# A host's service in an extra spec, among random filters and extra specs.
hosts:
- name: h0
  ram_gb: 64
  cores: 8
  ip: 192.0.2.66
  hypervisor: {type: QEMU, version: 7002000}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [vmx, aes]
    topology: {cores: 4, threads: 2}
  traits: [COMPUTE_IMAGE_TYPE_RAW, CUSTOM_A, HW_ARCH_X86_64, COMPUTE_GRAPHICS_MODEL_QXL, COMPUTE_NET_VIF_MODEL_E1000]
  disk_gb: 900
  io_ops: 3
  failed_builds: 1
  cpu_allocation_ratio: 1.5
  metrics: {cpu.percent: 80, cpu.frequency: 2100, cpu.idle.percent: 7}
- name: h1
  ram_gb: 48
  cores: 24
  ip: 198.51.100.7
  hypervisor: {type: QEMU, version: 8000001}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [vmx, avx]
    topology: {cores: 4, threads: 2}
  traits: [COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_B, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_STORAGE_BUS_SCSI, COMPUTE_NET_VIF_MODEL_E1000]
  reserved_host_cpus: 2
  metrics: {cpu.percent: 58, cpu.frequency: 3000, cpu.idle.percent: 56}
- name: h2
  ram_gb: 48
  cores: 24
  ip: 192.0.2.101
  hypervisor: {type: QEMU, version: 6002000}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [vmx, avx2]
    topology: {cores: 4, threads: 2}
  traits: [CUSTOM_B, HW_ARCH_X86_64, COMPUTE_NET_VIF_MODEL_E1000, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_STORAGE_BUS_SCSI]
  disk_gb: 200
  enabled: false
  cpu_allocation_ratio: 2.3
  metrics: {cpu.percent: 28, cpu.frequency: 2100, cpu.idle.percent: 29}
- name: h3
  ram_gb: 64
  cores: 8
  ip: 192.0.2.4
  hypervisor: {type: qemu, version: 8000001}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [vmx, avx2]
    topology: {cores: 8, threads: 2}
  traits: [CUSTOM_A, COMPUTE_NET_VIF_MODEL_E1000, CUSTOM_B, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_STORAGE_BUS_SCSI]
  disk_gb: 900
  reserved_host_cpus: 2
  failed_builds: 1
  cpu_allocation_ratio: 2.3
  ram_allocation_ratio: 1.5
  metrics: {cpu.percent: 58, cpu.frequency: 2100, cpu.idle.percent: 56}
- name: h4
  ram_gb: 64
  cores: 24
  ip: 198.51.100.7
  hypervisor: {type: QEMU, version: 8000001}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [avx, avx2]
    topology: {cores: 4, threads: 1}
  traits: [COMPUTE_GRAPHICS_MODEL_QXL, COMPUTE_IMAGE_TYPE_RAW, CUSTOM_B, COMPUTE_NET_VIF_MODEL_E1000, HW_ARCH_X86_64]
  reserved_host_cpus: 2
  io_ops: 1
  cpu_allocation_ratio: 2.3
  ram_allocation_ratio: 1.5
  supported_instances:
  - [i686, qemu, hvm]
  metrics: {cpu.percent: 57, cpu.frequency: 3000, cpu.idle.percent: 56}
aggregates:
- name: ag0
  hosts: [h2, h3, h4]
  metadata: {build_failure_weight_multiplier: '1', os_type: windows, instance_type: m1.small, ssd: 'true,false'}
- name: ag1
  hosts: [h2]
  metadata: {instance_type: 'f1,f2,f3,f4,f5,f6,f7', disk_weight_multiplier: '4', 'a:b': '1', hw_qemu_guest_agent: 'True'}
- name: ag2
  hosts: [h3]
  metadata: {max_instances_per_host: '3,30', gbps: 1e1, 'a:b': '1', max_io_ops_per_host: '2.0'}
- name: ag3
  hosts: [h4, h3, h0]
  metadata: {hw_qemu_guest_agent: 'yes', hypervisor_type: qemu, ssd: 'true', soft_affinity_weight_multiplier: '5'}
- name: z1
  hosts: [h0, h1]
  metadata: {availability_zone: z1}
images:
- name: i2
  properties: {hw_disk_bus: virtio, img_hv_requested_version: '!=7.2.0'}
- name: i3
  properties: {hw_qemu_guest_agent: 'no'}
- name: i5
  properties: {hypervisor_type: QEMU}
- name: i7
  properties: {architecture: i686}
- name: i10
  properties: {hw_qemu_guest_agent: 'yes', hw_cpu_cores: '2'}
- name: i11
  properties: {hw_vif_model: e1000}
- name: i12
  properties: {hw_disk_bus: scsi, hw_qemu_guest_agent: 'yes'}
- name: i21
  properties: {architecture: x86_64, hw_video_model: qxl}
- name: i23
  properties: {hw_vif_model: e1000, os_distro: RHEL}
- name: i27
  properties: {hw_disk_bus: virtio}
- name: i28
  properties: {hw_video_model: qxl}
- name: i29
  properties: {hw_vif_model: e1000}
- name: i31
  properties: {vm_mode: exe}
server_groups:
- {name: affinity, policy: affinity}
- {name: anti-affinity, policy: anti-affinity}
- {name: soft-affinity, policy: soft-affinity}
- {name: soft-anti-affinity, policy: soft-anti-affinity}
instances:
- {name: old, host: h1, flavor: m1.small}
