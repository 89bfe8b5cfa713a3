# A netmask as the hint cidr, among random filters and extra specs.
hosts:
- name: h0
  ram_gb: 32
  cores: 8
  ip: 192.0.2.93
  hypervisor: {type: qemu, version: 8000001}
  cpu_info:
    vendor: AMD
    arch: x86_64
    features: [avx2, vmx]
    topology: {cores: 4, threads: 1}
  traits: [CUSTOM_B, HW_ARCH_X86_64, COMPUTE_STORAGE_BUS_SCSI, CUSTOM_A, COMPUTE_NET_VIF_MODEL_E1000]
  disk_gb: 900
- name: h1
  ram_gb: 48
  cores: 16
  ip: 192.0.2.229
  hypervisor: {type: qemu, version: 6002000}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [avx, aes]
    topology: {cores: 4, threads: 2}
  traits: [COMPUTE_STORAGE_BUS_SCSI, COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_B, COMPUTE_NET_VIF_MODEL_E1000, CUSTOM_A]
  disk_gb: 200
  cpu_allocation_ratio: 2.3
- name: h2
  ram_gb: 32
  cores: 16
  ip: 198.51.100.7
  hypervisor: {type: qemu, version: 8000001}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [vmx, avx]
    topology: {cores: 8, threads: 2}
  traits: [HW_ARCH_X86_64, CUSTOM_A, COMPUTE_GRAPHICS_MODEL_QXL, COMPUTE_NET_VIF_MODEL_E1000, CUSTOM_B]
  disk_gb: 900
  io_ops: 3
  metrics: {cpu.percent: 58, cpu.frequency: 3000, cpu.idle.percent: 7}
- name: h3
  ram_gb: 64
  cores: 8
  ip: 198.51.100.7
  hypervisor: {type: qemu, version: 8000001}
  cpu_info:
    vendor: Intel
    arch: x86_64
    features: [avx2, vmx]
    topology: {cores: 4, threads: 1}
  traits: [HW_ARCH_X86_64, COMPUTE_IMAGE_TYPE_RAW, COMPUTE_GRAPHICS_MODEL_QXL, CUSTOM_B, COMPUTE_STORAGE_BUS_SCSI]
  disk_gb: 900
  reserved_host_cpus: 2
  cpu_allocation_ratio: 1.0
  metrics: {cpu.percent: 58, cpu.frequency: 3000, cpu.idle.percent: 29}
aggregates:
- name: ag0
  hosts: [h0]
  metadata: {tier: '', instance_type: 'f1,f2,f3,f4,f5,f6,f7', ssd: 'false', gbps: ' 40 , 5'}
- name: ag1
  hosts: [h1]
  metadata: {'a:b': '1', max_io_ops_per_host: '9', hw_qemu_guest_agent: 'True', 'trait:CUSTOM_A': required}
- name: ag2
  hosts: [h0]
  metadata: {ssd: 'true', metrics_weight_multiplier: '-2', architecture: i686, hypervisor_type: qemu}
- name: ag3
  hosts: [h2]
  metadata: {os_distro: rhel, hw_cpu_cores: '2', architecture: i686, 'a:b': '1'}
- name: z1
  hosts: [h0, h1]
  metadata: {availability_zone: z1}
images:
- name: i0
  properties: {hypervisor_type: kvm, hw_qemu_guest_agent: 'yes'}
- name: i3
  properties: {hw_cpu_cores: '4'}
- name: i6
  properties: {hw_qemu_guest_agent: 'yes', img_hv_requested_version: ==8.0.1}
- name: i7
  properties: {img_hv_requested_version: ==8.0.1}
- name: i9
  properties: {hypervisor_type: lxc}
- name: i16
  properties: {hw_qemu_guest_agent: 'no', vm_mode: exe}
- name: i21
  properties: {architecture: x86_64}
- name: i25
  properties: {os_distro: rhel}
- name: i29
  properties: {hw_video_model: qxl}
server_groups:
- {name: affinity, policy: affinity}
- {name: anti-affinity, policy: anti-affinity}
- {name: soft-affinity, policy: soft-affinity}
- {name: soft-anti-affinity, policy: soft-anti-affinity}
instances:
- {name: old, host: h1, flavor: m1.small}
